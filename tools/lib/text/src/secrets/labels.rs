//! Secrets that are known by the words in front of them: `DB_PASSWORD=…`, `"api_key": "…"`, "the password is …".

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Secret, columns, run_end, values};

/// A piece of each label, in the ways in which it is written. Few enough pieces are searched for sixteen bytes at a time.
const STEMS: &str = "pass Pass PASS pwd Pwd PWD ecret ECRET oken OKEN key Key KEY earer Basic sig= hooks curl redential \
    ennwort ontrase enha achtwoord ароль 密码 密碼 パスワード 비밀번호";
const PASSWORDS: &str = "password passwd passphrase passcode passwort kennwort pwd _pass -pass contraseña senha wachtwoord \
    пароль 密码 密碼 パスワード 비밀번호";
/// What makes a key a secret one. A table, a cache and a keyboard have keys too.
const SECRET_KEYS: &str = "api access secret private auth account licence license master signing encryption client app \
    service subscription shared session admin";
/// What may stand between a label and its value in a sentence.
const VERBS: &str = "is was to be now ist lautet est es é è is: to: now:";
/// No label, and no password, is longer. It keeps a line of nothing but labels linear.
const LONGEST: usize = 200;

/// What a label announces.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// People choose it, so it may look like anything.
    Password,
    /// A machine drew it.
    Key,
}

/// How surely a value belongs to its label.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// By `=` or `:`, or by its column.
    Assigned,
    /// By a verb.
    Said,
    /// It is merely the next word.
    Adjacent,
}

impl Label {
    /// The label that some words end in.
    pub fn ending(words: &str) -> Option<Label> {
        let words = words.to_lowercase().replace('\\', "");
        let ends = |endings: &str| endings.split_whitespace().any(|it| words.ends_with(it));
        let last = words.rsplit([' ', '"', '\'']).next().unwrap_or_default();
        let is_secret_key = || {
            let before = words
                .trim_end_matches("key")
                .trim_end_matches([' ', '_', '-', '.']);
            SECRET_KEYS
                .split_whitespace()
                .any(|it| before.ends_with(it))
        };
        if ends(PASSWORDS) || words.ends_with("mot de passe") {
            Some(Label::Password)
        } else if ["page", "public", "publishable"]
            .iter()
            .any(|it| last.contains(it))
        {
            None
        } else {
            (ends("secret token bearer credential credentials") || (ends("key") && is_secret_key()))
                .then_some(Label::Key)
        }
    }

    /// The secret, if the value at `span` is one.
    pub fn secret(
        self,
        text: &str,
        span: Range<usize>,
        tie: Tie,
        is_delimited: bool,
    ) -> Option<Secret> {
        let value = &text[span.clone()];
        let (is_secret, kind) = match self {
            Label::Key => (values::is_random(value), "a key or a token"),
            Label::Password => (is_password(value, tie, is_delimited), "a password"),
        };
        is_secret.then_some(Secret { span, kind })
    }
}

/// `is_delimited` if the value is all that stands in its quotes, its cell or the rest of its line.
fn is_password(value: &str, tie: Tie, is_delimited: bool) -> bool {
    let length = value.chars().count();
    if length < 4 || values::is_placeholder(value) || is_something_else(value) {
        return false;
    }
    let is_number = value.bytes().all(|it| it.is_ascii_digit());
    let is_phrase = value.split('-').count() >= 4;
    let is_mixed = values::is_mixed(value) && length >= 6;
    match tie {
        Tie::Assigned => is_mixed || is_phrase || (is_delimited && (is_number || length >= 6)),
        Tie::Said => is_mixed || is_phrase || (length >= 6 && (is_delimited || is_number)),
        Tie::Adjacent => is_mixed && !value.contains(['=', '?', '#', ' ']),
    }
}

/// What is said of passwords, and has digits: "8-character", "SHA-256", a date, an address.
fn is_something_else(value: &str) -> bool {
    let lower = value.to_lowercase();
    let after_digits = lower.trim_start_matches(|c: char| c.is_ascii_digit() || c == '+');
    let is_measure = after_digits.len() < lower.len()
        && after_digits
            .strip_prefix('-')
            .is_some_and(|it| it.chars().all(char::is_alphabetic));
    let is_method = [
        "sha",
        "md",
        "aes",
        "base",
        "utf",
        "argon",
        "pbkdf",
        "rsa",
        "oauth",
        "scram-sha",
    ]
    .iter()
    .any(|name| {
        lower.strip_prefix(name).is_some_and(|rest| {
            let version = rest
                .trim_start_matches('-')
                .split('-')
                .next()
                .unwrap_or_default();
            version.len() <= 3 && version.starts_with(|c: char| c.is_ascii_digit())
        })
    });
    let is_mail = lower.split_once('@').is_some_and(|(_, host)| {
        host.rsplit_once('.')
            .is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|it| it.is_ascii_lowercase()))
    });
    is_measure || is_method || is_mail || crate::time::parse_instant(value).is_ok()
}

pub fn find(text: &str, found: &mut Vec<Secret>) {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostFirst)
            .build(STEMS.split_whitespace())
            .ok()
    });
    let mut looked_to = 0;
    let mut tables = columns::Tables::default();
    for stem in FINDER.iter().flat_map(|finder| finder.find_iter(text)) {
        if stem.start() < looked_to {
            continue;
        }
        let mut end = run_end(text, stem.end(), |byte| byte.is_ascii_alphabetic());
        end += if text[end..].starts_with("ña") {
            "ña".len()
        } else {
            0
        };
        looked_to = end;
        let start = text.floor_char_boundary(stem.start().saturating_sub(24));
        let words = &text[start..end];
        if words.ends_with("curl") {
            found.extend(within_curl(text, end));
        } else if let Some(secret) = within_address_or_header(text, words, stem.end()) {
            looked_to = secret.span.end;
            found.push(secret);
        } else if may_lead_to_value(&text[end..])
            && let Some(label) = label_of(words, &text[end..])
            && !tables.find_below(text, end, found)
            && let Some(secret) = value_after(text, end, label)
        {
            looked_to = secret.span.end;
            found.push(secret);
        }
    }
}

/// The password of `curl -u name:password`, given where the command's name ends.
fn within_curl(text: &str, end: usize) -> Option<Secret> {
    let line = text[end..text.floor_char_boundary(end + LONGEST)]
        .lines()
        .next()?;
    let (_, rest) = line.split_once(" -u ").or(line.split_once(" --user "))?;
    let colon = rest.split(' ').next()?.find(':')?;
    value_at(
        text,
        end + line.len() - rest.len() + colon + 1,
        Label::Password,
        Tie::Assigned,
    )
}

/// Spares the work on a label that ends its line, or is only a part of a name.
fn may_lead_to_value(rest: &str) -> bool {
    !rest.starts_with(['.', '_', '-', '/', '('])
}

fn label_of(words: &str, rest: &str) -> Option<Label> {
    let is_assigned = rest.trim_start_matches(['"', '\'']).starts_with([':', '=']);
    // In a file of settings, `MAPS_KEY` is a secret whatever it is the key of.
    let is_variable = is_assigned && words.ends_with("_KEY") && !words.contains("PUBLI");
    let is_short = is_assigned
        && words
            .rsplit([' ', '\n', '"'])
            .next()
            .is_some_and(|it| it.eq_ignore_ascii_case("pass"));
    let is_short = is_short
        && rest
            .split_whitespace()
            .take(2)
            .any(|it| values::is_mixed(it.trim_start_matches('=')));
    Label::ending(words)
        .or(is_variable.then_some(Label::Key))
        .or(is_short.then_some(Label::Password))
}

/// The secret part of a webhook's address, of a signed one, or of `Authorization: Basic`.
fn within_address_or_header(text: &str, words: &str, end: usize) -> Option<Secret> {
    let rest = &text[end..];
    let start = if words.ends_with("hooks")
        && let Some(path) = [
            ".slack.com/services/",
            ".slack.com/workflows/",
            ".slack.com/triggers/",
        ]
        .iter()
        .find(|it| rest.starts_with(*it))
    {
        end + path.len()
    } else if (words.ends_with("/api/webhooks") && rest.starts_with('/'))
        || (words.ends_with("Basic") && words.contains("uthorization") && rest.starts_with(' '))
    {
        end + 1
    } else if text[..end].ends_with("&sig=") || text[..end].ends_with("?sig=") {
        end
    } else {
        return None;
    };
    let span = start..run_end(text, start, |it| {
        it.is_ascii_alphanumeric() || b"+/=%_-\\".contains(&it)
    });
    Label::Key.secret(text, span, Tie::Assigned, true)
}

/// The value that follows a label which ends at `end`.
fn value_after(text: &str, end: usize, label: Label) -> Option<Secret> {
    let line = &text[end..text.floor_char_boundary(end + LONGEST)];
    let line = line.split(['\n', '\r']).next()?;
    let rest = line.trim_start_matches(['"', '\'', '`', '*', '\\', ']']);
    let place = |rest: &str| end + line.len() - rest.len();
    let operator = [":=", "=>", "=", ":", "：", "|", "是", "为", "は"]
        .iter()
        .find_map(|it| rest.trim_start().strip_prefix(it));
    if let Some(value) = operator.or(line.strip_prefix('>').filter(|it| it.contains("</"))) {
        return value_at(text, place(value), label, Tie::Assigned);
    }
    let mut rest = rest.strip_prefix([' ', '\t'])?;
    if let Some(secret) = value_at(text, place(rest), label, Tie::Adjacent) {
        return Some(secret);
    }
    // "The password for the guest network is", "the password has been changed to"
    let first = rest.split(' ').next()?;
    let goes_on = "for of on at has had will changed set reset für du de"
        .split(' ')
        .any(|it| it == first);
    let most_words = if goes_on || first.starts_with(['(', '[']) || is_verb(first) {
        8
    } else {
        0
    };
    for _ in 0..most_words {
        let (word, after) = rest.split_once(' ')?;
        if word.ends_with(['.', ',', ';', '?', '!']) {
            return None;
        }
        if (is_verb(word) || word.ends_with(':'))
            && let Some(secret) = value_at(text, place(after), label, Tie::Said)
        {
            return Some(secret);
        }
        rest = after;
    }
    None
}

fn is_verb(word: &str) -> bool {
    VERBS.split_whitespace().any(|it| it == word)
}

/// The secret that starts at `at`, after any spaces and emphasis.
fn value_at(text: &str, at: usize, label: Label, tie: Tie) -> Option<Secret> {
    const QUOTES: [(&str, &str); 7] = [
        ("\\\"", "\\\""),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("“", "”"),
        ("‘", "’"),
        ("「", "」"),
    ];
    let longest = if label == Label::Key {
        40 * LONGEST
    } else {
        LONGEST
    };
    let start = run_end(text, at, |byte| b" \t*".contains(&byte));
    let rest = &text[start..text.floor_char_boundary(start + longest)];
    if let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) {
        let inner = rest[open.len()..]
            .split(['\n', '\r'])
            .next()?
            .split_once(close)?
            .0;
        // In `"Password: " + name + "…"` the quote closes a string. Words in quotes are more often a message.
        let is_value = inner.trim() == inner
            && (!inner.contains(' ')
                || (tie != Tie::Adjacent
                    && !inner.starts_with(|c: char| c.is_uppercase() || !c.is_alphanumeric())));
        // A sentence puts the name of a setting between backticks.
        let is_delimited = *open != "`" || !inner.contains(['_', '.']);
        let span = start + open.len()..start + open.len() + inner.len();
        return label
            .secret(text, span, tie, is_delimited)
            .filter(|_| is_value);
    }
    let word = &rest[..unquoted_length(rest)];
    let value = word.trim_end_matches(['.', ',', ':', ')', ']', '}', '*', '\\']);
    let is_code = value.contains(['(', '['])
        || (value.contains(['.', '_']) && !values::is_mixed(value))
        || value.starts_with(['=', '&', ':']);
    let after = rest[value.len()..].trim_start_matches([' ', '\t', '*']);
    let ends_line =
        after.is_empty() || after.starts_with(['\n', '\r', '|', '<']) || after.starts_with("\\n");
    let lead = text[..at].trim_end();
    let is_delimited = match tie {
        // A program's `password = given` has a variable on the right, and a shell's `PGPASSWORD=given` has none.
        Tie::Assigned if lead.ends_with("WORD=") => true,
        Tie::Assigned => ends_line && !lead.ends_with(" =") && !values::is_description(value),
        Tie::Said => {
            let ends_sentence =
                ends_line || after.starts_with(['.', '"', '^']) || after.starts_with("[^");
            ends_sentence
                && lead.ends_with(" is")
                && !value.contains('-')
                && !values::is_description(value)
        }
        Tie::Adjacent => false,
    };
    label
        .secret(text, start..start + value.len(), tie, is_delimited)
        .filter(|_| !is_code)
}

/// Where a value with no quotes ends: at a space, at markup, or at the next setting of a connection string or a query.
fn unquoted_length(rest: &str) -> usize {
    let starts_setting = |after: &str| {
        let name = after
            .bytes()
            .take(30)
            .take_while(|it| it.is_ascii_alphabetic() || *it == b'_')
            .count();
        name > 1 && after[name..].starts_with('=')
    };
    let is_end = |(at, c): &(usize, char)| match c {
        '&' | ',' => starts_setting(&rest[at + 1..]),
        '\\' => rest[at + 1..].starts_with(['n', '"']),
        '[' => rest[at + 1..].starts_with('^'),
        '^' => rest[at + 1..].starts_with('['),
        '<' => *at > 0,
        _ => c.is_whitespace() || "\"'`;|。，、）".contains(*c) || crate::text::is_unspaced(*c),
    };
    rest.char_indices()
        .find(is_end)
        .map_or(rest.len(), |(at, _)| at)
}
