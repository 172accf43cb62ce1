//! What a search also looks for in technical text: the parts of `camelCase`, and version numbers.

/// A further spelling under which a text is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra<'a> {
    /// `Invoice`, of `fetchInvoiceTotals`.
    Hump { part: &'a str, whole: &'a str },
    /// `3.10.2`, or with `is_whole` unset its beginning, `3.10`.
    Dotted { number: &'a str, is_whole: bool },
}

/// Whether the middle one of three bytes starts a part of a name, or is a dot between digits. It has no branch.
#[inline]
fn is_joint(before: u8, byte: u8, after: u8) -> bool {
    let is_hump = byte.is_ascii_uppercase()
        & (before.is_ascii_lowercase()
            | (before.is_ascii_uppercase() & after.is_ascii_lowercase()));
    is_hump | ((byte == b'.') & before.is_ascii_digit() & after.is_ascii_digit())
}

/// The first joint from `from` on. Blocks with none, which are most, are tested at once.
fn next_joint(bytes: &[u8], from: usize) -> Option<usize> {
    const BLOCK: usize = 32;
    let mut at = from.max(1);
    while let Some(block) = bytes
        .get(at - 1..)
        .and_then(<[u8]>::first_chunk::<{ BLOCK + 2 }>)
    {
        if (0..BLOCK).fold(false, |any, it| {
            any | is_joint(block[it], block[it + 1], block[it + 2])
        }) {
            break;
        }
        at += BLOCK;
    }
    (at..bytes.len()).find(|&at| {
        is_joint(
            bytes[at - 1],
            bytes[at],
            bytes.get(at + 1).copied().unwrap_or(0),
        )
    })
}

/// The numbers of a text that have commas between their thousands, each with its place.
pub fn grouped_numbers(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, String)> {
    let (bytes, mut done) = (text.as_bytes(), 0);
    let digits_at = |at: usize| {
        bytes[at..]
            .iter()
            .take_while(|it| it.is_ascii_digit())
            .count()
    };
    memchr::memchr_iter(b',', bytes).filter_map(move |comma| {
        let before = bytes[..comma]
            .iter()
            .rev()
            .take(4)
            .take_while(|it| it.is_ascii_digit())
            .count();
        if comma < done || !(1..=3).contains(&before) {
            return None;
        }
        done = comma;
        while bytes.get(done) == Some(&b',') && digits_at(done + 1) == 3 {
            done += 4;
        }
        let span = comma - before..done;
        (done > comma).then(|| (span.clone(), text[span].replace(',', "")))
    })
}

/// Calls `emit` for each extra of a text.
pub fn scan<'a>(text: &'a str, mut emit: impl FnMut(Extra<'a>)) {
    let (bytes, mut from) = (text.as_bytes(), 0);
    while let Some(joint) = next_joint(bytes, from) {
        let is_dotted = bytes[joint] == b'.';
        let belongs = |byte: &&u8| {
            if is_dotted {
                byte.is_ascii_digit() || **byte == b'.'
            } else {
                byte.is_ascii_alphabetic()
            }
        };
        let start = joint - bytes[..joint].iter().rev().take_while(belongs).count();
        from = joint + bytes[joint..].iter().take_while(belongs).count();
        let whole = text[start..from].trim_matches('.');
        if whole.len() > 80 {
            continue;
        }
        if is_dotted {
            for (end, _) in whole.match_indices('.').skip(1) {
                emit(Extra::Dotted {
                    number: &whole[..end],
                    is_whole: false,
                });
            }
            emit(Extra::Dotted {
                number: whole,
                is_whole: true,
            });
        } else {
            humps(whole, &mut emit);
        }
    }
}

/// Calls `emit` for each word of a text, and for each part of its names.
pub fn each_word(text: &str, mut emit: impl FnMut(&str)) {
    crate::analyse::scan(text, |word, _| emit(word));
    scan(text, |extra| {
        if let Extra::Hump { part, .. } = extra {
            emit(part);
        }
    });
}

/// The words of a text as a program would have them: `max_size` is one.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    all.filter(|it| !it.is_empty())
}

/// Whether one of the [`names`] of a text is this one. Most texts lack it, and are not split.
pub fn has_name(text: &str, name: &str) -> bool {
    text.contains(name) && names(text).any(|it| it == name)
}

/// Whether a word is spelled as only a name in code is: `max_size` or `maxSize`.
pub fn is_code(word: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.contains(char::is_alphabetic)
        && (word.contains('_') || word.as_bytes().windows(2).any(has_hump))
}

fn humps<'a>(whole: &'a str, emit: &mut impl FnMut(Extra<'a>)) {
    let (bytes, mut start) = (whole.as_bytes(), 0);
    for at in 1..=bytes.len() {
        // The `s` of `URLs` starts nothing.
        let after = bytes
            .get(at + 1)
            .copied()
            .filter(|_| at + 2 < bytes.len())
            .unwrap_or(0);
        if at == bytes.len() || is_joint(bytes[at - 1], bytes[at], after) {
            if at - start > 1 && at - start < whole.len() {
                emit(Extra::Hump {
                    part: &whole[start..at],
                    whole,
                });
            }
            start = at;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extras_are_found_wherever_they_lie_in_a_block() {
        for margin in 0..70 {
            let text = format!(
                "{}é getHTTPServer, URLs and v3.10.2.{}",
                " ".repeat(margin),
                " ".repeat(70 - margin)
            );
            let mut found = Vec::new();
            scan(
                &text,
                |(Extra::Hump { part: it, .. } | Extra::Dotted { number: it, .. })| found.push(it),
            );
            assert_eq!(found, ["get", "HTTP", "Server", "3.10", "3.10.2"]);
        }
    }
}
