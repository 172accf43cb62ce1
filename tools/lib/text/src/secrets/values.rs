//! Whether some characters could be a secret, or only stand for one.

use super::MASK;

/// The words of which a manual or a program makes its stand-ins, and those that describe a field.
const STAND_INS: &str = "your my the a an example sample dummy fake test placeholder here insert enter replace change \
    changeme me password passwd passphrase pass pwd secret secrets token key value string str text varchar char none null \
    nil undefined true false yes no required optional hidden unknown empty blank default same see below above env \
    environment variable option bytes boolean object foo bar user admin new old reset forgot missing invalid incorrect \
    wrong correct description type name length policy manager unset pending tbd todo confirm input field";

/// Whether it is one character over and over, or has a gap, as `xxxxxxxx` and `abc...xyz` do.
pub fn is_filler(value: &str) -> bool {
    let mut kinds: Vec<char> = value.chars().filter(|c| !"-_\\".contains(*c)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds.len() < 3
        || ["xxxxx", "XXXXX", "***", "\\*\\*", "...", "…", "•••", MASK]
            .iter()
            .any(|it| value.contains(it))
}

/// Whether it names or describes a secret, as `<password>`, `$DB_PASSWORD` and `your-password` do.
pub fn is_placeholder(value: &str) -> bool {
    let value = value.trim_start_matches('\\');
    let is_variable = |name: &str| {
        name.bytes()
            .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || b"_\\%".contains(&it))
    };
    let is_bracketed =
        [('<', '>'), ('[', ']'), ('(', ')'), ('{', '}')]
            .iter()
            .any(|(open, close)| {
                value.starts_with(*open) && (value.contains(*close) || !is_mixed(&value[1..]))
            });
    let is_reference = ["${", "$(", "{{", "%(", "%s", "&lt;", "://"]
        .iter()
        .any(|it| value.contains(it))
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name) || !is_mixed(name))
        || ["/", "./", "~/"].iter().any(|it| value.starts_with(it));
    let lower = value.to_lowercase();
    let mut words = lower
        .split(|c: char| !c.is_alphabetic())
        .filter(|it| !it.is_empty())
        .peekable();
    // `dbPassword` and `my-secret` name one, and `topsecret` is one.
    let is_name_of_one = ["passw", "secret"].iter().any(|it| lower.contains(it))
        && !value.bytes().all(|it| it.is_ascii_lowercase());
    let is_wording = !is_mixed(value)
        && words.peek().is_some()
        && (is_name_of_one
            || lower.starts_with("your")
            || words.all(|word| STAND_INS.split_whitespace().any(|it| it == word)));
    is_filler(value) || is_bracketed || is_reference || is_wording
}

/// Whether a plain word says what a password is like, as in "the password is case-sensitive". No dictionary is at hand,
/// so it goes by the usual endings.
pub fn is_description(word: &str) -> bool {
    const ENDINGS: &str =
        "ed ing ive able ible ent ant al ous ory ary ate thy ly ful less ic ect id own wise";
    const OTHERS: &str = "strong simple unique secure insecure random private stolen written chosen hidden forgotten \
        enough longer shorter stronger weaker complex common obsolete inside elsewhere nothing itself compulsory";
    let word = word.to_lowercase();
    ENDINGS.split(' ').any(|it| word.ends_with(it))
        || OTHERS.split_whitespace().any(|it| it == word)
}

/// Whether it has letters with digits or signs among them, as no word has.
pub fn is_mixed(value: &str) -> bool {
    let is_odd = |c: char| c.is_ascii_digit() || "!@#$%^&*+=?~".contains(c);
    value.contains(|c: char| c.is_alphabetic())
        && value.trim_end_matches(['!', '?']).contains(is_odd)
}

/// Whether a machine has drawn it: it changes between digits, small letters and capitals more often than a name does.
pub fn is_random(value: &str) -> bool {
    const SHORTEST: usize = 12;
    let bytes = value.as_bytes();
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let changes = bytes.windows(2).filter(is_change).count();
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let longest_piece = value
        .split(['-', '_', '.', '/'])
        .map(str::len)
        .max()
        .unwrap_or(0);
    let is_irregular = if has_digit {
        (changes >= 3 && changes * 8 >= bytes.len()) || (changes > 0 && longest_piece >= 20)
    } else {
        changes >= 6 && changes * 5 >= bytes.len()
    };
    bytes.len() >= SHORTEST
        && bytes
            .iter()
            .all(|it| it.is_ascii_alphanumeric() || b"+/=_-.~:\\%".contains(it))
        && is_irregular
        && !is_filler(value)
        && !value.contains("://")
        // Neither the name of a resource or a type, nor the address of a contract.
        && (longest_piece >= 8 || value.contains(|c: char| c.is_ascii_uppercase()))
        && !(value.len() < 24 && ["Token", "Secret", "Key"].iter().any(|it| value.contains(it)))
        && !(value.starts_with("0x") && value.len() == 42)
}
