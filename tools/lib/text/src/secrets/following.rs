//! The value that follows a label: what may stand between the two, and where the value ends.

use super::labels::{Label, Tie};
use super::{Secret, run_end, values};

/// What may stand between a label and its value in a sentence.
const VERBS: &str = "is was to be now ist lautet est es é è is: to: now:";
/// What gives a label its value, the longer first.
const OPERATORS: [&str; 10] = [":=", "::", "=>", "=", ":", "：", "|", "是", "为", "は"];
/// What stands between the two in a call, a list of settings, a row or a note. Little else says that a value follows.
const BRIDGES: [&str; 8] = ["(", ",", ";", "\t", "- ", "– ", "\"value\":", "value:"];
/// No password is longer, nor what leads to it. It keeps a line of nothing but labels linear.
pub const LONGEST: usize = 200;

/// The secret after a label that ends at `end`.
pub fn secret(text: &str, end: usize, label: Label) -> Option<Secret> {
    let near = &text[end..text.floor_char_boundary(end + LONGEST)];
    let place = |rest: &str| end + near.len() - rest.len();
    let rest = near.trim_start_matches(['"', '\'', '`', '*', '\\', ']']);
    let spaced = rest.trim_start_matches([' ', '\u{a0}']);
    let assigned = OPERATORS.iter().find_map(|it| spaced.strip_prefix(it));
    // Go has the type after the name, and C the brackets of a string.
    let assigned = assigned.or_else(|| {
        ["string =", "[] ="]
            .iter()
            .find_map(|it| spaced.strip_prefix(it))
    });
    if let Some(value) = assigned.or(near.strip_prefix('>').filter(|it| it.contains("</"))) {
        // `password: str = "…"`
        let typed = || {
            value
                .lines()
                .next()?
                .split_once(" = ")
                .filter(|(kind, _)| kind.len() < 20)
        };
        return value_at(text, place(value), label, Tie::Assigned)
            .or_else(|| {
                value_at(
                    text,
                    place(&value[typed()?.0.len() + 3..]),
                    label,
                    Tie::Assigned,
                )
            })
            .or_else(|| value_at(text, place(past_break(value)?), label, Tie::Adjacent))
            .or_else(|| {
                // A formatter puts a long string in brackets, on a line of its own.
                let inner = value.trim_start().strip_prefix('(')?.trim_start();
                let is_quoted = inner.starts_with(['"', '\'']);
                is_quoted.then(|| value_at(text, place(inner), label, Tie::Assigned))?
            });
    }
    let mut bridged = spaced;
    for _ in 0..2 {
        let Some(value) = BRIDGES.iter().find_map(|it| {
            bridged
                .trim_start_matches([' ', '\r', '\n'])
                .strip_prefix(it)
        }) else {
            break;
        };
        let is_quoted = value.trim_start().starts_with(['"', '\'']);
        let is_cell = !value.starts_with(' ') || !bridged.starts_with([',', ';']);
        let is_value = is_quoted || (is_cell && !bridged.starts_with('('));
        if let Some(secret) =
            value_at(text, place(value), label, Tie::Adjacent).filter(|_| is_value)
        {
            return Some(secret);
        }
        bridged = value;
    }
    // A term of a list of definitions stands alone, above its value.
    let is_alone = text[text.floor_char_boundary(end.saturating_sub(30))..end]
        .rsplit('\n')
        .next()
        .is_some_and(|it| it.split(' ').count() <= 2);
    if let Some(value) = past_break(rest).filter(|_| is_alone && spaced.starts_with(['\r', '\n'])) {
        let secret = value_at(text, place(value), label, Tie::Adjacent)?;
        return text[secret.span.end..]
            .lines()
            .next()
            .is_none_or(|it| it.trim().is_empty())
            .then_some(secret);
    }
    let words = Some(spaced).filter(|it| it.len() < rest.len())?;
    value_at(text, place(words), label, Tie::Adjacent).or_else(|| said(text, place(words), label))
}

/// What follows the end of a line or a cell, if a text starts with nothing else.
fn past_break(text: &str) -> Option<&str> {
    let rest = text
        .trim_start_matches([' ', '*', '>', '|', '-', '\\'])
        .trim_start_matches("<br>");
    let rest = rest.trim_start().trim_start_matches(": ");
    (rest.len() < text.trim_start_matches(' ').len()).then_some(rest)
}

/// The value of "the password for the guest network is", or "the password has been changed to".
fn said(text: &str, mut at: usize, label: Label) -> Option<Secret> {
    const MOST_WORDS: usize = 8;
    let is_verb = |word: &str| VERBS.split(' ').any(|it| it == word);
    let limit = text.floor_char_boundary(at + LONGEST);
    for number in 0..MOST_WORDS {
        let (word, after) = text[at..limit].split_once([' ', '\n'])?;
        let word = word.trim_end();
        // Only a value may stand on the next line. Other words there may be the next key of some frontmatter.
        let ends_line = text[..limit - after.len()].ends_with('\n');
        let goes_on = "for of on at has had will changed set reset für du de"
            .split(' ')
            .any(|it| it == word);
        let may_open = goes_on || is_verb(word) || word.starts_with(['(', '[']);
        if (number == 0 && !may_open)
            || word.is_empty()
            || word.ends_with(['.', ',', ';', '?', '!'])
        {
            return None;
        }
        at = limit - after.len();
        if (is_verb(word) || word.ends_with(':'))
            && let Some(secret) = value_at(text, at, label, Tie::Said)
        {
            return Some(secret);
        }
        if ends_line {
            break;
        }
    }
    None
}

/// The secret that starts at `at`, after any spaces and emphasis.
pub fn value_at(text: &str, at: usize, label: Label, tie: Tie) -> Option<Secret> {
    const QUOTES: [(&str, &str); 9] = [
        ("\\\"", "\\\""),
        ("\"", "\""),
        ("'", "'"),
        ("b\"", "\""),
        ("b'", "'"),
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
    let rest = text[at..text.floor_char_boundary(at + longest)]
        .trim_start_matches([' ', '\t', '\u{a0}', '*']);
    let start = text.floor_char_boundary(at + longest) - rest.len();
    let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) else {
        return unquoted(text, start..start + rest.len(), label, tie);
    };
    let inner = rest[open.len()..]
        .split(['\n', '\r'])
        .next()?
        .split_once(close)?
        .0;
    // In `"Password: " + name + "…"` the quote closes a string. Words in quotes are more often a message.
    let is_phrase = inner.starts_with(char::is_lowercase) || inner.split(' ').any(values::is_mixed);
    let is_value = inner.trim() == inner
        && (!inner.contains(' ')
            || (tie != Tie::Adjacent && is_phrase && inner.starts_with(char::is_alphanumeric)));
    // A sentence puts the name of a setting between backticks.
    let is_delimited = *open != "`" || !inner.contains(['_', '.']);
    let span = start + open.len()..start + open.len() + inner.len();
    label
        .secret(text, span, tie, is_delimited)
        .filter(|_| is_value)
}

fn unquoted(text: &str, reach: std::ops::Range<usize>, label: Label, tie: Tie) -> Option<Secret> {
    let (start, rest) = (reach.start, &text[reach]);
    let lead = text[..start].trim_end_matches([' ', '\t', '\u{a0}', '*']);
    // After a colon, one word that ends its line is the value whatever marks it has, unless it closes a call.
    let sole = &rest[..run_end(rest, 0, |byte| !byte.is_ascii_whitespace())];
    let is_sole = tie == Tie::Assigned
        && lead.ends_with(':')
        && rest[sole.len()..]
            .lines()
            .next()
            .is_none_or(|it| it.trim().is_empty());
    if is_sole
        && sole.contains(['(', ';'])
        && sole.is_ascii()
        && !sole.ends_with([')', ',', ';', '(', '"'])
    {
        return label.secret(text, start..start + sole.len(), Tie::Adjacent, false);
    }
    let value =
        rest[..unquoted_length(rest)].trim_end_matches(['.', ',', ':', ')', ']', '}', '*', '\\']);
    let after = rest[value.len()..].trim_start_matches([' ', '\t', '*']);
    let ends_line =
        after.is_empty() || after.starts_with(['\n', '\r', '|', '<']) || after.starts_with("\\n");
    let is_delimited = match tie {
        // A program's `password = given` has a variable on the right, and a shell's `PGPASSWORD=given` has none.
        Tie::Assigned if lead.ends_with("WORD=") => true,
        Tie::Assigned => {
            ends_line
                && !lead.ends_with(" =")
                && !lead.ends_with("PWD=")
                && !values::is_description(value)
        }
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
    let is_next_key = tie == Tie::Adjacent && after.starts_with([':', '=']);
    label
        .secret(text, start..start + value.len(), tie, is_delimited)
        .filter(|_| !is_next_key && !is_code(lead, value, after))
}

/// Whether a value with no quotes is a call, a variable or a type.
fn is_code(lead: &str, value: &str, after: &str) -> bool {
    let is_word = value.chars().all(char::is_alphabetic);
    let is_operand = lead.ends_with(" =") || (lead.ends_with('=') && after.starts_with([')', ',']));
    value.contains(['(', '['])
        || value.starts_with(['=', '&', ':'])
        || (value.contains(['.', '_']) && value.len() < 20 && !values::is_mixed(value))
        || (is_operand
            && value.starts_with(char::is_lowercase)
            && (value.contains("password") || value.contains("self.")))
        || (is_word
            && value.len() < 20
            && lead.ends_with("password:")
            && value.contains(char::is_uppercase))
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
