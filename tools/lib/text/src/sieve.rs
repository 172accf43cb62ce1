//! Passing over the stretches of a text in which no wanted word can stand, many bytes at a time.

/// With more beginnings than this, it is quicker to look at every word.
const MOST_NEEDLES: usize = 12;
const BLOCK: usize = 32;

/// The first three bytes of some terms, in lower case. A zero stands for any byte.
#[derive(Default)]
pub struct Sieve(Vec<[u8; 3]>);

impl Sieve {
    /// Lets through the words that could stem to this term. The stemmer changes at most the last two letters that it keeps.
    pub fn add(&mut self, term: &str) {
        let kept = &term.as_bytes()[..term.len().saturating_sub(2).max(1).min(term.len())];
        let needle = std::array::from_fn(|at| kept.get(at).map_or(0, |byte| byte | 0x20));
        if self.0.len() <= MOST_NEEDLES && !self.0.contains(&needle) {
            self.0.push(needle);
        }
    }

    /// Whether a wanted word may start in a block. Any letter beyond ASCII may fold to one; quotes and dashes cannot.
    #[inline]
    fn stops(&self, block: &[u8; BLOCK + 2]) -> bool {
        let is_foreign =
            |at: usize| (block[at] >= 0xc0) & ((block[at] != 0xe2) | (block[at + 1] != 0x80));
        let starts = |needle: &[u8; 3]| {
            let fits = |at: usize, place: usize| {
                (needle[place] == 0) | (block[at + place] | 0x20 == needle[place])
            };
            (0..BLOCK).fold(false, |any, at| {
                any | (fits(at, 0) & fits(at, 1) & fits(at, 2))
            })
        };
        (0..BLOCK).fold(false, |any, at| any | is_foreign(at)) || self.0.iter().any(starts)
    }

    /// Calls `take` with stretches that hold all the wanted words. Each starts and ends at a space or a line end.
    pub fn sift(&self, text: &str, mut take: impl FnMut(&str)) {
        if self.0.len() > MOST_NEEDLES {
            return take(text);
        }
        let (bytes, mut done) = (text.as_bytes(), 0);
        while done < bytes.len() {
            let mut at = done;
            while bytes[at..]
                .first_chunk()
                .is_some_and(|block| !self.stops(block))
            {
                at += BLOCK;
            }
            let is_gap = |byte: &u8| matches!(byte, b' ' | b'\n');
            let start = bytes[done..at]
                .iter()
                .rposition(is_gap)
                .map_or(done, |gap| done + gap + 1);
            let after = bytes.len().min(at + BLOCK);
            done = bytes[after..]
                .iter()
                .position(is_gap)
                .map_or(bytes.len(), |gap| after + gap + 1);
            take(&text[start..done]);
        }
    }
}

/// About how many words a text has. A character of Chinese, Japanese or Korean counts as one.
pub fn count_words(text: &str) -> u32 {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() | (byte >= 0x80);
    let starts = |(before, byte): (&u8, &u8)| {
        u8::from((in_word(*byte) & !in_word(*before)) | (0xe3..=0xed).contains(byte))
    };
    let (bytes, next) = (
        text.as_bytes(),
        text.as_bytes().get(1..).unwrap_or_default(),
    );
    // Sums that fit a byte are added many at a time.
    let sums = bytes
        .chunks(192)
        .zip(next.chunks(192))
        .map(|(before, next)| before.iter().zip(next).map(starts).sum::<u8>());
    sums.map(u32::from).sum::<u32>() + u32::from(bytes.first().is_some_and(|byte| in_word(*byte)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyse::{stem, terms};

    #[test]
    fn no_spelling_of_a_term_is_passed_over() {
        let endings = [
            "", "s", "ying", "ies", "bility", "bilities", "ational", "ization", "ing", "ivity",
            "ously", "eedly",
        ];
        let mut words: Vec<String> = ["d", "sk", "a", "ho", "pos", "general"]
            .iter()
            .flat_map(|it| endings.map(|end| format!("{it}{end}")))
            .collect();
        words.extend(["Ｃａｆé", "ﬁnal", "退款", "C++", "ORDER_ID", "“Quoted”"].map(String::from));
        for (word, margin) in words
            .iter()
            .flat_map(|word| [0, 15, 16, 40].map(|margin| (word, margin)))
        {
            let text = format!("{}{word}{}", "0 ".repeat(margin), " 0".repeat(40 - margin));
            for term in terms(word) {
                let (mut sieve, mut found) = (Sieve::default(), Vec::new());
                sieve.add(&term);
                sieve.sift(&text, |stretch| found.extend(terms(stretch)));
                assert!(found.contains(&term), "{word} as {}", stem(word));
            }
        }
    }
}
