//! Secrets that say what they are: tokens with their issuer's prefix, private keys, and passwords in addresses.

use std::sync::LazyLock;

use memchr::memmem;

use super::{MASK, Secret, run_end, values};

/// What a token is called, the least length of what follows its prefix, and its prefixes. The forms are those that the
/// issuers document, and that the rules of Gitleaks look for.
const ISSUED: &[(&str, usize, &str)] = &[
    ("a GitHub token", 30, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    (
        "a GitLab token",
        20,
        "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941",
    ),
    ("an AWS key", 16, "AKIA ASIA ABIA ACCA ABSK"),
    ("an Alibaba key", 16, "LTAI"),
    ("a Google key", 24, "AIza GOCSPX- ya29."),
    (
        "a Slack token",
        16,
        "xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp-",
    ),
    (
        "a key for payments",
        16,
        "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- FLWSECK_TEST- FLWSECK-",
    ),
    ("a Shopify token", 32, "shpat_ shpca_ shppa_ shpss_"),
    (
        "a key for a model",
        20,
        "sk- gsk_ xai- pplx- hf_ r8_ nvapi- api_org_ pcsk_ tvly- lsv2_",
    ),
    (
        "a token for a package registry",
        30,
        "npm_ pypi- rubygems_ CLOJARS_ AKCp dckr_pat_",
    ),
    (
        "a token for a cloud",
        30,
        "dapi dop_v1_ doo_v1_ dor_v1_ fo1_ fm2_ HRKU- pul- pscale_tkn_ pscale_pw_ pscale_oauth_ sbp_ sb_secret_ nfp_ tskey- cfut_ fm1a_ fm1r_ tk-us- bedrock-api-key-",
    ),
    (
        "a token for a vault",
        24,
        "hvs. hvb. dp.pt. dp.st. ops_ AGE-SECRET-KEY-1",
    ),
    ("a key for mail", 32, "SG. xkeysib- xsmtpsib-"),
    (
        "a token for a service",
        26,
        "ATATT3 ATCTT3 lin_api_ ntn_ secret_ figd_ PMAK- glc_ glsa_ sntrys_ sntryu_ NRAK- NRII- dt0c01. sgp_ squ_ sqp_ sqa_ pnu_ rdme_ tfp_ shippo_live_ shippo_test_ duffel_live_ duffel_test_ EZAK EZTK p8e- fio-u- eyJrIjoi ico- s-s4t2 SK",
    ),
    ("a JSON web token", 30, "eyJ"),
];

/// No token is shorter, with its prefix.
const SHORTEST: usize = 20;
const KEY_OPENS: &str = "-----BEGIN ";

/// What a token is made of. A converter puts a backslash before its underscores.
fn is_token_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut at) = ([false; 256], 0);
        while at < 256 {
            let byte = at as u8;
            table[at] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'\\');
            at += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

pub fn find(text: &str, found: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    let mut start = 0;
    // Looking back from the far end of the shortest token passes over ordinary words unread.
    while let Some(window) = bytes.get(start..start + SHORTEST) {
        match window.iter().rposition(|byte| !is_token_byte(*byte)) {
            Some(gap) => start += gap + 1,
            None => {
                let end = run_end(text, start + SHORTEST, is_token_byte);
                find_in_run(text, start..end, found);
                start = end;
            }
        }
    }
    for at in memchr::memchr_iter(b'@', bytes) {
        found.extend(password_before(text, at));
    }
    let mut looked_to = 0;
    for at in memmem::find_iter(bytes, KEY_OPENS) {
        if at >= looked_to {
            looked_to = private_key(text, at, found);
        }
    }
}

fn find_in_run(text: &str, run: std::ops::Range<usize>, found: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    // Most long runs are the words of a name or a path, in small letters.
    let telling = |byte: &u8| usize::from(byte.is_ascii_digit() | byte.is_ascii_uppercase());
    if bytes[run.clone()].iter().map(telling).sum::<usize>() < 4 {
        return;
    }
    let mut at = run.start;
    while at + SHORTEST <= run.end {
        match starts_word(bytes, at).then(|| token_at(text, at)).flatten() {
            Some(secret) => {
                at = secret.span.end;
                found.push(secret);
            }
            // The next word starts after a mark, or within the two characters that follow one.
            None if at >= 2
                && (bytes[at - 2..=at].contains(&b'%') || bytes[at - 1..=at].contains(&b'\\')) =>
            {
                at += 1
            }
            None => at = run_end(text, at, |it| it.is_ascii_alphanumeric()).max(at + 1),
        }
    }
}

/// A word also starts after the `\n` of a JSON string, and after the `%3D` of an address.
fn starts_word(bytes: &[u8], at: usize) -> bool {
    bytes[at].is_ascii_alphabetic()
        && match bytes[..at] {
            [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', _, _] | [] => true,
            [.., last] => !last.is_ascii_alphanumeric(),
        }
}

fn token_at(text: &str, start: usize) -> Option<Secret> {
    type Prefix = (&'static str, usize, &'static str);
    static PREFIXES: LazyLock<Vec<Vec<Prefix>>> = LazyLock::new(|| {
        let mut by_initial = vec![Vec::new(); 256];
        for (kind, least, prefixes) in ISSUED {
            for prefix in prefixes.split(' ') {
                by_initial[usize::from(prefix.as_bytes()[0])].push((*kind, *least, prefix));
            }
        }
        by_initial
    });
    let candidates = &PREFIXES[usize::from(text.as_bytes()[start])];
    candidates.iter().find_map(|&(kind, least, prefix)| {
        let body = start + escaped_prefix(&text.as_bytes()[start..], prefix)?;
        let end = body_end(text, body, prefix);
        let written = &text[body..end];
        let fits = match prefix {
            "AKIA" | "ASIA" | "ABIA" | "ACCA" => {
                written.len() == 16 && !written.contains(|c: char| c.is_lowercase() || c == '_')
            }
            "SK" => written.len() == 32 && written.bytes().all(|it| it.is_ascii_hexdigit()),
            "eyJ" => written.matches('.').count() >= 2,
            // These also start ordinary names.
            "sk-" | "hf_" | "npm_" | "pypi-" | "secret_" | "ops_" | "dapi" | "xai-" | "pul-"
            | "ico-" | "SG." => {
                values::is_random(written) && written.split('-').any(|piece| piece.len() >= 12)
            }
            _ => true,
        };
        (fits && written.len() >= least && !values::is_filler(written)).then_some(Secret {
            span: start..end,
            kind,
        })
    })
}

/// The length of a prefix at the start of some bytes, which may have a backslash before its marks.
fn escaped_prefix(bytes: &[u8], prefix: &str) -> Option<usize> {
    prefix.bytes().try_fold(0, |at, wanted| {
        let at = at + usize::from(bytes.get(at) == Some(&b'\\') && !wanted.is_ascii_alphanumeric());
        (bytes.get(at) == Some(&wanted)).then_some(at + 1)
    })
}

fn body_end(text: &str, start: usize, prefix: &str) -> usize {
    /// Past this it is data, and a run of prefixes would be read again for each.
    const LONGEST: usize = 8192;
    let has_dots = prefix.ends_with('.') || matches!(prefix, "eyJ" | "glpat-" | "glrt-");
    let is_base64 = matches!(
        prefix,
        "ABSK" | "fm2_" | "glc_" | "sntrys_" | "ops_" | "ATATT3" | "ATCTT3"
    );
    let bytes = &text.as_bytes()[..text.len().min(start + LONGEST)];
    let mut end = start;
    loop {
        end += match bytes[end..] {
            [byte, ..] if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') => 1,
            [b'+' | b'/' | b'=', ..] if is_base64 => 1,
            [b'\\', b'_' | b'-', ..] => 2,
            [b'.', next, ..]
                if has_dots && (next.is_ascii_alphanumeric() || b"_-\\".contains(&next)) =>
            {
                1
            }
            _ => return end,
        };
    }
}

/// The password of `scheme://user:password@host`, given the place of the `@`.
fn password_before(text: &str, at: usize) -> Option<Secret> {
    const LONGEST: usize = 300;
    let before = &text[text.floor_char_boundary(at.saturating_sub(LONGEST))..at];
    let address = before
        .rsplit(|c: char| c.is_whitespace() || "\"<>`".contains(c))
        .next()?;
    let (_, login) = address
        .rsplit_once("://")
        .or(address.rsplit_once(":\\/\\/"))?;
    let token = Some(("", login))
        .filter(|_| login.len() >= 20 && !login.contains('/') && values::is_random(login));
    let (user, password) = login.split_once(':').or(token)?;
    // In `https://host:8080/@name` the colon stands before a port.
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_path = user.contains(['/', '?', '#', ';'])
        || (after_port.len() < password.len() && after_port.starts_with(['/', '?', ';']));
    (!is_path && password.len() >= 3 && !values::is_placeholder(password)).then_some(Secret {
        span: at - password.len()..at,
        kind: "a password in an address",
    })
}

/// Adds the lines of a key in PEM form, if one opens at `at`. Gives the place up to which it has looked.
fn private_key(text: &str, at: usize, found: &mut Vec<Secret>) -> usize {
    /// More than any key, with the markup that a converter puts around its lines.
    const LONGEST: usize = 20_000;
    /// The lines of a key are of 64 or 70 characters, but for the last.
    const FULL_LINE: usize = 40;
    let rest = &text[at + KEY_OPENS.len()..text.floor_char_boundary(at + LONGEST)];
    let name = rest
        .bytes()
        .take_while(|byte| byte.is_ascii_uppercase() || *byte == b' ')
        .count();
    if !rest[..name].contains("PRIVATE KEY") {
        return at;
    }
    let start = at + KEY_OPENS.len() + name;
    let closing = rest[name..].find("-----END ");
    let limit = start + closing.unwrap_or(rest.len() - name);
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let (mut next, mut follows_full_line) = (start, false);
    while next < limit {
        let from =
            next + usize::from(text.as_bytes()[next - 1] == b'\\' && text.as_bytes()[next] == b'n');
        let end = run_end(text, from, is_base64).min(limit);
        let is_full = end >= from + FULL_LINE;
        if end > from && (is_full || follows_full_line) && &text[from..end] != MASK {
            found.push(Secret {
                span: from..end,
                kind: "a private key",
            });
            // With no closing line, the first short one is the last.
            if !is_full && closing.is_none() {
                return end;
            }
            follows_full_line = true;
        }
        next = end.max(next) + 1;
    }
    limit
}

/// Whether a file is a private key, and not a text that quotes one.
pub fn is_private_key(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]);
    let first = head
        .trim_start_matches('\u{feff}')
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default();
    first.starts_with("PuTTY-User-Key-File")
        || (first.starts_with(KEY_OPENS) && first.contains("PRIVATE KEY"))
}
