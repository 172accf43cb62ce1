//! A text as the words and figures that it shows, with no layout or markup, so that two readings can be compared.

use std::ops::Range;

use okf_bundle::Lines;
use okf_text::hash::fixed_hash;
use okf_text::language::Language;
use okf_text::{markdown, text};

/// What is markup, or cannot be seen.
const UNSEEN: &str = "*`\\\u{ad}\u{200b}\u{200c}\u{200d}\u{2060}\u{feff}";
/// Hyphens, dashes and the minus sign, of which readers give one for another.
const DASHES: &str = "-‐‑‒–—−";
/// What says nothing, unless it is part of a figure.
const PUNCTUATION: &str = ".,:;!?'\"‘’“”„«»()[]_|•·…。、，：；";
/// What a reader may put between the parts of a heading.
const JOINERS: &str = "-/";
/// So much of a changed line is shown, with so many words before the change.
const EXAMPLE: usize = 50;
const LEAD: usize = 3;

/// The hash of each word, figure and sign of a text.
pub struct Words {
    pub all: Vec<u64>,
    /// Where the words of each line start, and then where the last ones end.
    starts: Vec<usize>,
}

impl Words {
    /// Those of some Markdown.
    pub fn of(markdown: &str) -> Words {
        Words::of_lines(markdown.lines().map(shown))
    }

    /// Those of a file as it was saved, which may have them in strings of JSON.
    pub fn of_raw(text: &str) -> Words {
        Words::of_lines(text.lines().map(unescaped))
    }

    fn of_lines(lines: impl Iterator<Item = String>) -> Words {
        let (mut all, mut starts) = (Vec::new(), vec![0]);
        for line in lines {
            // Every second part is struck out, and a struck word is another word.
            let parts = line
                .split("~~")
                .filter(|_| line.contains(char::is_alphanumeric));
            for (part, is_struck) in parts.zip([0, 1].into_iter().cycle()) {
                scan(part, |word| all.push(fixed_hash(word) ^ is_struck));
            }
            starts.push(all.len());
        }
        Words { all, starts }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The places of the words of some lines.
    pub fn on(&self, (from, to): Lines) -> Range<usize> {
        let start = |line: usize| self.starts[line.min(self.line_count())];
        start(from.saturating_sub(1).min(to))..start(to)
    }

    /// Those of some lines that have any words.
    pub fn filled(&self, (from, to): Lines) -> impl Iterator<Item = usize> {
        (from..=to.min(self.line_count())).filter(|it| !self.on((*it, *it)).is_empty())
    }

    /// The words of one line.
    pub fn line(&self, line: usize) -> &[u64] {
        &self.all[self.on((line, line))]
    }

    /// The line of a word, from 1.
    pub fn line_of(&self, word: usize) -> usize {
        self.starts.partition_point(|start| *start <= word)
    }
}

/// The hashes of the numbers in a sentence, and those of its other words.
pub fn of_sentence(sentence: &str) -> [Vec<u64>; 2] {
    let mut both = [Vec::new(), Vec::new()];
    scan(sentence, |word| {
        both[usize::from(!word.ends_with(is_digit))].push(fixed_hash(word))
    });
    both
}

/// The hashes of the signs and the negations in a line. One of those that is added changes what the rest says.
pub fn qualifiers(line: &str) -> Vec<u64> {
    let mut found = Vec::new();
    scan(&shown(line), |word| {
        let is_sign = !word.contains(char::is_alphanumeric) && !JOINERS.contains(word);
        found.extend(
            (is_sign || Language::checked().any(|it| it.negates(word))).then(|| fixed_hash(word)),
        )
    });
    found
}

/// Two lines that differ, each from just before the first word that does.
pub fn where_they_part(lines: [&str; 2]) -> [String; 2] {
    let shown = lines.map(shown);
    let [a, b] = shown
        .each_ref()
        .map(|it| Vec::from_iter(it.split(' ').filter(|it| *it != "|")));
    let is_same = |(a, b): &(&&str, &&str)| of_sentence(a) == of_sentence(b);
    let start = a
        .iter()
        .zip(&b)
        .take_while(is_same)
        .count()
        .saturating_sub(LEAD);
    [a, b].map(|it| text::shorten(&it[start..].join(" "), EXAMPLE).into_owned())
}

fn is_letter(c: char) -> bool {
    text::is_word_char(c) && !is_digit(c) && !text::is_unspaced(c)
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// What a line of Markdown shows.
fn shown(line: &str) -> String {
    let is_mark =
        |word: &&str| word.trim().chars().all(|c| "#>".contains(c)) || ["- ", "+ "].contains(word);
    let marks = line.split_inclusive(' ').take_while(is_mark);
    let line = &line[marks.map(str::len).sum()..];
    let mut cells = Vec::from_iter(line.split('|').map(str::trim));
    // A merged cell stands in each of its columns. A figure that does so says more than it did.
    cells.dedup_by(|a, b| a == b && !a.contains(is_digit));
    markdown::plain_text(&cells.join(" | "))
}

/// A line with the escapes of JSON spelled out, and the `&` that Slack escapes too.
fn unescaped(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    while let Some(at) = rest.find('\\') {
        plain += &rest[..at];
        let read = |length: usize| {
            let quoted = format!("\"{}\"", rest.get(at..at + length)?);
            Some((serde_json::from_str::<String>(&quoted).ok()?, length))
        };
        // `\n`, `\u00e9`, or a pair of those.
        let (meant, length) = [2, 6, 12]
            .into_iter()
            .find_map(read)
            .unwrap_or((" ".into(), 1));
        plain += &meant;
        rest = &rest[at + length..];
    }
    (plain + rest).replace("&amp;", "&")
}

/// The characters of a line with one dash for all. A word is the same with a hyphen, also one from the end of a line.
fn characters(line: &str) -> Vec<char> {
    let mut chars = Vec::new();
    for c in line.chars().filter(|c| !UNSEEN.contains(*c)) {
        match chars[..] {
            [.., letter, '-' | '‐' | '‑'] if is_letter(letter) && is_letter(c) => {
                _ = chars.pop()
            }
            [.., letter, '-' | '‐', ' '] if is_letter(letter) && c.is_lowercase() => {
                chars.truncate(chars.len() - 2)
            }
            _ => {}
        }
        chars.push(c);
    }
    let one_dash = |c: char| if DASHES.contains(c) { '-' } else { c };
    chars.into_iter().map(one_dash).collect()
}

/// Gives each run of letters, each number with its sign and separators, and each symbol.
fn scan(line: &str, mut take: impl FnMut(&str)) {
    let chars = characters(line);
    let mut word = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |it| chars[it]);
        let after = chars.get(at + 1).copied().unwrap_or(' ');
        let is_separator = is_digit(before) && ".,:'’_-".contains(c) && is_digit(after);
        // `-640`, `.5`, and the `(640)` of accounts.
        let is_sign = !before.is_alphanumeric() && "-.(".contains(c) && is_digit(after);
        let goes_on = match word.chars().last() {
            Some(last) if is_letter(last) => is_letter(c),
            Some(last) if is_digit(last) => is_digit(c) || is_separator,
            Some(_) => is_digit(c),
            None => true,
        };
        if !goes_on {
            take(&std::mem::take(&mut word));
        }
        let is_hyphen = c == '-' && !is_digit(before) && (is_letter(before) || is_letter(after));
        if is_letter(c) || is_digit(c) || is_separator || is_sign {
            word.push(c);
        } else if !c.is_whitespace() && !PUNCTUATION.contains(c) && !is_hyphen {
            take(c.encode_utf8(&mut [0; 4]));
        }
    }
    if !word.is_empty() {
        take(&word);
    }
}
