//! Secrets that are known by the words in front of them: `DB_PASSWORD=…`, `"api_key": "…"`, "the password is …".

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Secret, columns, following, run_end, values};

/// A piece of each label, in the ways in which it is written. Few enough pieces are searched for sixteen bytes at a time.
const STEMS: &str = "pass Pass PASS pwd Pwd PWD ecret ECRET oken OKEN key Key KEY earer Basic ?sig &sig hooks redential \
    _PW _pw pw: PW: auth\" curl mysql docker telegram IDENTIFIED \
    ennwort ontrase senha Senha achtwoord ароль 密码 密碼 パスワード 비밀번호";
const PASSWORDS: &str = "password passwd passphrase passcode passwort kennwort pwd contraseña senha wachtwoord \
    пароль 密码 密碼 パスワード 비밀번호";
/// What makes a key a secret one. A table, a cache and a keyboard have keys too.
const SECRET_KEYS: &str = "api access secret private auth account licence license master signing encryption client app \
    service subscription shared session admin";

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
        if (ends(PASSWORDS) && !words.ends_with("1password")) || words.ends_with("mot de passe") {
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
            // In quotes, a key may have any marks.
            Label::Key if is_delimited && value.len() >= 20 && !values::is_placeholder(value) => {
                let unmarked = value.replace(
                    |c: char| c.is_ascii_punctuation() && !"-_./".contains(c),
                    "",
                );
                (values::is_random(&unmarked), "a key or a token")
            }
            Label::Key => (values::is_random(value), "a key or a token"),
            Label::Password => (is_password(value, tie, is_delimited), "a password"),
        };
        is_secret.then_some(Secret { span, kind })
    }
}

/// `is_delimited` if the value is all that stands in its quotes, its cell or the rest of its line.
fn is_password(value: &str, tie: Tie, is_delimited: bool) -> bool {
    let length = value.chars().count();
    if length < 4
        || values::is_placeholder(value)
        || (tie != Tie::Assigned && is_mail(value))
        || is_something_else(value)
    {
        return false;
    }
    let is_number = value.bytes().all(|it| it.is_ascii_digit());
    let is_phrase = value.split('-').count() >= 4;
    let is_mixed = values::is_mixed(value) && length >= 6;
    match tie {
        Tie::Assigned => is_mixed || is_phrase || (is_delimited && length >= 6),
        Tie::Said => is_mixed || is_phrase || (length >= 6 && (is_delimited || is_number)),
        Tie::Adjacent => is_mixed && !value.contains(['=', '?', '#', ' ']),
    }
}

/// What is said of passwords, and has digits: "8-character", "SHA-256", a date.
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
    is_measure || is_method || crate::time::parse_instant(value).is_ok()
}

fn is_mail(value: &str) -> bool {
    let domain = value
        .split_once('@')
        .and_then(|(_, host)| host.rsplit_once('.'));
    domain.is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|it| it.is_ascii_lowercase()))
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
        let is_of_key =
            ["oken", "key", "Key", "earer", "ecret", "redential"].contains(&&text[stem.range()]);
        if stem.start() < looked_to || (is_of_key && !may_lead_to_key(text, stem.end())) {
            continue;
        }
        let stem_end = stem.end() - usize::from(text[stem.range()].ends_with(['"', ':']));
        let mut end = run_end(text, stem_end, |byte| {
            byte.is_ascii_lowercase()
                || (byte.is_ascii_uppercase() && text.as_bytes()[stem_end - 1].is_ascii_uppercase())
        });
        end += if text[end..].starts_with("ña") {
            "ña".len()
        } else {
            0
        };
        let words = &text[text.floor_char_boundary(stem.start().saturating_sub(24))..end];
        let secret = in_address_or_command(text, words, end).or_else(|| {
            let (label, end, is_plain) = label_at(text, words, end)?;
            let is_head = tables.find_below(text, end, found);
            // The next head is no value, and `password_type: simple` has none.
            let secret = following::secret(text, end, label)?;
            let value = &text[secret.span.clone()];
            ((is_plain && !is_head)
                || label == Label::Key
                || (values::is_mixed(value) && value.len() >= 8))
                .then_some(secret)
        });
        looked_to = secret.as_ref().map_or(end, |it| it.span.end);
        found.extend(secret);
    }
}

/// Prose is full of tokens and keys. This spares the work on those that no digit or capital follows, and no column.
fn may_lead_to_key(text: &str, end: usize) -> bool {
    const REACH: usize = 96;
    let near = &text.as_bytes()[end..text.len().min(end + REACH)];
    let is_change = |(a, b): (&u8, &u8)| {
        u8::from(
            (a.is_ascii_alphabetic() & b.is_ascii_digit())
                | (a.is_ascii_lowercase() & b.is_ascii_uppercase()),
        )
    };
    let next = near.iter().find(|it| !b"s \"*`".contains(it));
    near.iter()
        .zip(near.iter().skip(1))
        .map(is_change)
        .sum::<u8>()
        > 0
        || next.is_some_and(|it| {
            *it == b'|' || (end < columns::LONGEST_HEAD && b",;\t\r\n(".contains(it))
        })
}

/// The label that some words end in, where it ends with any suffix such as `_PROD`, and whether it has none.
fn label_at(text: &str, words: &str, end: usize) -> Option<(Label, usize, bool)> {
    /// These make it the name of something else than the secret.
    const OTHER_THINGS: &str = "id ids name file path dir url uri type scope policy hash digest version count length field expiry arn ref";
    let near = &text.as_bytes()[end..text.len().min(end + 24)];
    let length = near
        .iter()
        .take_while(|it| it.is_ascii_alphanumeric() || b"_-\\".contains(it))
        .count();
    let suffix = text[end..end + length].trim_end_matches('\\');
    let rest = &text[end + suffix.len()..];
    let is_assigned = rest
        .trim_start_matches(['"', '\'', ' ', '\\'])
        .starts_with([':', '=']);
    let is_other = || {
        let last = suffix.rsplit(['_', '-']).next().unwrap_or_default();
        crate::text::is_among(OTHER_THINGS, last)
    };
    if rest.starts_with(['.', '/']) || (!suffix.is_empty() && (!is_assigned || is_other())) {
        return None;
    }
    // These are too short to be labels anywhere but in settings, where `MAPS_KEY` is a secret whatever it is the key of.
    let short = || match words.rsplit(|c: char| !c.is_ascii_alphabetic()).next()? {
        "pass" | "Pass" | "PASS" | "PW" | "pw" => Some(Label::Password),
        "KEY" if !words.contains("PUBLI") => Some(Label::Key),
        "key" if words.ends_with("?key") || words.ends_with("&key") => Some(Label::Key),
        "auth" => Some(Label::Key),
        _ => None,
    };
    match Label::ending(words) {
        Some(label) => Some((label, end + suffix.len(), suffix.is_empty())),
        None => Some((is_assigned.then(short)??, end + suffix.len(), false)),
    }
}

/// The secret part of a webhook's address, a signed address, a header or a command.
fn in_address_or_command(text: &str, words: &str, end: usize) -> Option<Secret> {
    let line = || {
        text[end..text.floor_char_boundary(end + following::LONGEST)]
            .lines()
            .next()
    };
    let after = |marks: &[&str]| {
        marks
            .iter()
            .find_map(|mark| Some(end + line()?.find(mark)? + mark.len()))
    };
    let password = |start: usize| following::value_at(text, start, Label::Password, Tie::Adjacent);
    let key = |start: usize| {
        let span = start..run_end(text, start, |it| {
            it.is_ascii_alphanumeric() || b"+/=%_-:\\".contains(&it)
        });
        Label::Key.secret(text, span, Tie::Assigned, false)
    };
    match words.rsplit(|c: char| !c.is_ascii_alphabetic()).next()? {
        "hooks" if text[end..].starts_with(".slack.com/") => {
            key(after(&["/services/", "/workflows/", "/triggers/"])?)
        }
        "webhooks" if words.ends_with("/api/webhooks") && text[end..].starts_with('/') => {
            key(end + 1)
        }
        "Basic" if words.contains("uthorization") && text[end..].starts_with(' ') => key(end + 1),
        "sig" if text[end..].starts_with('=') => key(end + 1),
        "telegram" => key(after(&[".org/bot"])?),
        "curl" => {
            let user = after(&[" -u ", " --user "])?;
            password(
                user + text[user..]
                    .split_inclusive([' ', ':'])
                    .next()
                    .filter(|it| it.ends_with(':'))?
                    .len(),
            )
        }
        "mysql" | "mysqldump" | "sshpass" => password(after(&[" -p"])?),
        "docker" if text[end..].starts_with(" login") => password(after(&[" -p "])?),
        "IDENTIFIED" => following::value_at(text, after(&[" BY "])?, Label::Password, Tie::Said),
        _ => None,
    }
}
