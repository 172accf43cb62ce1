//! From text to search terms.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::language::Language;
use crate::text;

/// How a word stands to its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The next word of the text.
    Word,
    /// A whole `order_id`, after its parts; or a pair of characters in a script with no spaces.
    Compound,
}

/// Calls `emit` for each word, as it is spelled. Link destinations are left out.
pub fn scan(text: &str, mut emit: impl FnMut(&str, Part)) {
    static IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(&first) = bytes.get(at) {
        if !IN_WORD[usize::from(first)] {
            let opens_destination = first == b']' && bytes.get(at + 1) == Some(&b'(');
            at += 1 + if opens_destination {
                memchr::memchr3(b')', b'\n', b' ', &bytes[at..bytes.len().min(at + 500)])
                    .unwrap_or(0)
            } else {
                0
            };
            continue;
        }
        let start = at;
        at += alphanumeric_run(&bytes[at..]);
        if bytes
            .get(at)
            .is_some_and(|byte| IN_WORD[usize::from(*byte)])
        {
            at += bytes[at..]
                .iter()
                .take_while(|byte| IN_WORD[usize::from(**byte)])
                .count();
            scan_mixed(&text[start..at], &mut emit);
            if let Some(signs) = signs_at(bytes, at).filter(|_| bytes[at - 1].is_ascii_alphabetic())
            {
                emit(&text[at - 1..at + signs], Part::Compound);
            }
        } else if let Some(signs) = signs_at(bytes, at) {
            // `C++` is not `C`, but `Notepad++` is a notepad.
            if at - start > 1 || !first.is_ascii_alphabetic() {
                emit(&text[start..at], Part::Word);
                emit(&text[start..at + signs], Part::Compound);
            } else {
                emit(&text[start..at + signs], Part::Word);
            }
        } else {
            emit(&text[start..at], Part::Word);
            at += usize::from(bytes.get(at) == Some(&b' '));
        }
    }
}

/// The length of the `++` of `C++`, or the `#` of `C#`, if that stands at the end of a word.
#[inline]
fn signs_at(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'+', b'+', ..] => Some(2),
        [b'#', next, ..] if next.is_ascii_alphanumeric() => None,
        [b'#', ..] => Some(1),
        _ => None,
    }
}

/// How many ASCII letters and digits the bytes start with. Sixteen are tested at once, since a loop over single
/// bytes costs a mispredicted branch at the end of every word.
#[inline]
fn alphanumeric_run(bytes: &[u8]) -> usize {
    const EACH: u128 = u128::MAX / 255;
    const HIGH: u128 = EACH * 0x80;
    // In a byte below 128, adding 128 - n sets the high bit exactly if the byte is at least n.
    let within = |block: u128, first: u8, last: u8| {
        (block + EACH * u128::from(128 - first)) & !(block + EACH * u128::from(127 - last))
    };
    let mut length = 0;
    while let Some(block) = bytes[length..]
        .first_chunk()
        .map(|block| u128::from_le_bytes(*block))
    {
        let low = block & !HIGH;
        let others =
            (block | !(within(low | (EACH * 0x20), b'a', b'z') | within(low, b'0', b'9'))) & HIGH;
        if others != 0 {
            return length + others.trailing_zeros() as usize / 8;
        }
        length += 16;
    }
    length
        + bytes[length..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count()
}

fn scan_mixed(run: &str, emit: &mut impl FnMut(&str, Part)) {
    // Case and accents stay, since what they mean depends on the language.
    let plain: Cow<str> = match run.is_ascii() || unicode_normalization::is_nfkc(run) {
        true => run.into(),
        false => run.nfkc().collect(),
    };
    for (_, word) in text::words(&plain) {
        let (mut start, mut previous) = (0, None);
        for (at, c) in word.char_indices().filter(|(_, c)| text::is_syllable(*c)) {
            if start < at {
                emit(&word[start..at], Part::Word);
                previous = None;
            }
            start = at + c.len_utf8();
            emit(&word[at..start], Part::Word);
            if let Some(previous) = previous.replace(at) {
                emit(&word[previous..start], Part::Compound);
            }
        }
        if start < word.len() {
            emit(&word[start..], Part::Word);
        }
    }
    let identifiers = plain
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .map(|it| it.trim_matches('_'));
    identifiers
        .filter(|it| it.contains('_'))
        .for_each(|identifier| emit(identifier, Part::Compound));
}

/// The term for a word whose language is not known: that of the usual language of its script.
pub fn stem(word: &str) -> String {
    Language::ENGLISH.stem(word)
}

/// Whether such a word is too common to tell texts apart.
pub fn is_stop_word(word: &str) -> bool {
    Language::ENGLISH.is_stop_word(word)
}

/// The terms of such a text that carry meaning, in order.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    scan(text, |word, _| {
        terms.extend((!is_stop_word(word)).then(|| stem(word)))
    });
    terms
}

/// The share of the terms of a text that another has too.
pub fn share_in(text: &str, other: &str) -> f32 {
    let (own, theirs) = (terms(text), terms(other));
    let shared = own.iter().filter(|term| theirs.contains(term));
    shared.count() as f32 / own.len().max(1) as f32
}

/// BM25's usual setting for how soon repeats of a term stop counting.
pub const SATURATION: f32 = 1.2;

/// BM25's weight for a term that `with` of `total` texts have.
pub fn rarity(total: usize, with: usize) -> f32 {
    ((total.saturating_sub(with) as f32 + 0.5) / (with as f32 + 0.5)).ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_where_a_plain_loop_ends_it() {
        for (byte, at) in (0..=255u8).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut bytes = b"azAZ09mM".repeat(5);
            bytes[at] = byte;
            assert_eq!(
                alphanumeric_run(&bytes),
                bytes
                    .iter()
                    .take_while(|it| it.is_ascii_alphanumeric())
                    .count()
            );
        }
    }
}
