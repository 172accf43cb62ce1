//! A file that claims cite: split into lines once, and hashed only as far as is asked.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::version::{self, Block, CONTEXT, Hash, Shape};
use okf_bundle::Lines;

/// The byte-order mark.
const MARK: &[u8] = "\u{feff}".as_bytes();

/// The content of a source.
pub struct Source {
    /// The file, in UTF-8 if it is text. So a pin holds in whatever encoding it is saved.
    pub(crate) raw: Form,
    /// Its own bytes, if those are others. A pin that was made of them holds too.
    encoded: Option<Vec<u8>>,
    /// The same text with other line ends, or with or without a byte-order mark, as another checkout has it.
    others: OnceLock<Vec<Form>>,
    /// The text with its secrets masked, if it has any. Pins are of the file, and all that is shown is of this.
    masked: OnceLock<Option<Form>>,
    may_strike: OnceLock<bool>,
}

/// One spelling of a source. Lines count from 0 here.
pub(crate) struct Form {
    bytes: Vec<u8>,
    /// Where each line starts, and then where the last one ends.
    starts: Vec<usize>,
    whole: OnceLock<Hash>,
    /// For runs of one, two and three lines: where the runs with each hash start.
    runs: [OnceLock<FxHashMap<Hash, Vec<usize>>>; CONTEXT],
}

impl Source {
    /// A source with these bytes.
    pub fn new(bytes: Vec<u8>) -> Source {
        let (bytes, encoded) = match okf_text::encoding::decode(&bytes, None) {
            Ok(Cow::Owned(text)) => (text.into_bytes(), Some(bytes)),
            _ => (bytes, None),
        };
        Source {
            raw: Form::new(bytes),
            encoded,
            others: OnceLock::new(),
            masked: OnceLock::new(),
            may_strike: OnceLock::new(),
        }
    }

    /// The number of lines.
    pub fn line_count(&self) -> usize {
        self.raw.len()
    }

    /// Some lines as text with LF line ends and no secret, or with none all of them.
    pub fn text(&self, lines: Option<Lines>) -> Option<String> {
        // The whole is masked, since a line of a key or of a table is known only by those above it.
        let masked = self.masked.get_or_init(|| {
            match okf_text::secrets::mask(&String::from_utf8_lossy(&self.raw.bytes)) {
                Cow::Borrowed(_) => None,
                Cow::Owned(text) => Some(Form::new(text.into_bytes())),
            }
        });
        let form = masked.as_ref().unwrap_or(&self.raw);
        let bytes = match lines {
            Some((from, to)) => form.slice(from.checked_sub(1)?..to)?,
            None => &form.bytes,
        };
        let text = String::from_utf8_lossy(bytes.strip_prefix(MARK).unwrap_or(bytes));
        Some(okf_text::text::with_newline(&text, "\n"))
    }

    /// Whether some words stand in it, which is quicker to ask than for its text.
    pub fn mentions(&self, words: &str) -> bool {
        self.raw.bytes.contains_str(words)
    }

    /// One line as it is, for comparing and never for showing.
    pub(crate) fn line(&self, number: usize) -> Option<Cow<'_, str>> {
        let bytes = self.raw.slice(number.checked_sub(1)?..number)?;
        Some(String::from_utf8_lossy(
            bytes.strip_prefix(MARK).unwrap_or(bytes),
        ))
    }

    /// All of its [`text`](Source::text).
    pub(crate) fn whole_text(&self) -> String {
        self.text(None).unwrap_or_default()
    }

    /// The whole text as it is, secrets included, for comparing and never for showing.
    pub(crate) fn unmasked(&self) -> String {
        String::from_utf8_lossy(&self.raw.bytes).into_owned()
    }

    /// Whether it has anything like the mark of struck text. Few sources do, and the others need not be parsed for that.
    pub(crate) fn may_strike(&self) -> bool {
        let marks = [
            "~~",
            "</del>",
            "</s>",
            "</strike>",
            "</DEL>",
            "</S>",
            "</STRIKE>",
        ];
        *self
            .may_strike
            .get_or_init(|| marks.iter().any(|it| self.raw.bytes.contains_str(it)))
    }

    /// The token that pins some lines, or with none the whole file.
    pub fn pin(&self, lines: Option<Lines>) -> Option<String> {
        self.raw.token(lines)
    }

    /// Where the lines of a token stand unchanged: with the most of their context, and then nearest to line `hint`.
    pub fn find(&self, token: &str, hint: usize) -> Option<Lines> {
        let block = Block::of(token)?;
        if block.is_in_place(&self.raw, hint) {
            return Some((hint, hint - 1 + block.len()));
        }
        let best = block.copies(self).into_iter().min_by_key(|copy| {
            let distance = (copy.start + 1).abs_diff(hint);
            (std::cmp::Reverse(copy.context), distance)
        })?;
        Some((best.start + 1, best.start + block.len()))
    }

    /// The file as it is, and only then, if asked on, its other spellings.
    pub(crate) fn forms(&self) -> impl Iterator<Item = &Form> {
        std::iter::once(&self.raw)
            .chain(std::iter::once(()).flat_map(|()| self.others.get_or_init(|| self.respell())))
    }

    fn respell(&self) -> Vec<Form> {
        let Ok(text) = std::str::from_utf8(&self.raw.bytes) else {
            return Vec::new();
        };
        let unix = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let windows = unix.replace('\n', "\r\n");
        let marked = [&unix, &windows].map(|it| format!("\u{feff}{it}"));
        [unix, windows]
            .into_iter()
            .chain(marked)
            .filter(|other| other != text)
            .map(String::into_bytes)
            .chain(self.encoded.iter().flat_map(|it| with_each_newline(it)))
            .map(Form::new)
            .collect()
    }
}

/// Some bytes as they are, and as git may have given them to another checkout.
fn with_each_newline(bytes: &[u8]) -> [Vec<u8>; 3] {
    let unix = bytes.replace("\r\n", "\n");
    [bytes.to_vec(), unix.replace("\n", "\r\n"), unix]
}

impl Form {
    fn new(bytes: Vec<u8>) -> Form {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', &bytes).map(|at| at + 1));
        starts.extend((starts.last() != Some(&bytes.len())).then_some(bytes.len()));
        Form {
            bytes,
            starts,
            whole: OnceLock::new(),
            runs: Default::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn slice(&self, lines: Range<usize>) -> Option<&[u8]> {
        self.bytes
            .get(*self.starts.get(lines.start)?..*self.starts.get(lines.end)?)
    }

    pub fn hash(&self, lines: Range<usize>) -> Option<Hash> {
        self.slice(lines).map(version::hash)
    }

    /// The token for some lines, or for all of it. None if there are no such lines.
    pub fn token(&self, lines: Option<Lines>) -> Option<String> {
        let Some((from, end)) = lines else {
            return Some(version::file_token(self.whole_hash()));
        };
        let start = from.checked_sub(1).filter(|start| *start < end)?;
        let before = start.min(CONTEXT);
        let after = self.len().checked_sub(end)?.min(CONTEXT);
        let shape = Shape {
            selected_line_count: end - start,
            first_selected_line_hash: self.hash(start..from)?,
            last_selected_line_hash: self.hash(end - 1..end)?,
            preceding_context_line_count: before,
            preceding_context_hash: self.hash(start - before..start)?,
            following_context_line_count: after,
            following_context_hash: self.hash(end..end + after)?,
        };
        let hash = self.hash(start..end)?;
        Block { hash, shape }.token()
    }

    pub fn whole_hash(&self) -> Hash {
        *self.whole.get_or_init(|| version::hash(&self.bytes))
    }

    /// Whether these lines have this hash. The last line of a file gains a line end when text is added below it,
    /// and a block that is moved there may lose one; neither changes what it says.
    pub fn has(&self, lines: Range<usize>, hash: &Hash) -> bool {
        self.slice(lines).is_some_and(|bytes| {
            version::hash(bytes) == *hash || self.with_other_ending(bytes) == *hash
        })
    }

    fn with_other_ending(&self, bytes: &[u8]) -> Hash {
        let is_windows = self.slice(0..1).is_some_and(|line| line.ends_with(b"\r\n"));
        let newline: &[u8] = if is_windows { b"\r\n" } else { b"\n" };
        match bytes.strip_suffix(newline) {
            Some(unended) => version::hash(unended),
            None => version::hash(&[bytes, newline].concat()),
        }
    }

    /// Where the runs of `length` lines with this hash start.
    pub fn runs(&self, length: usize, hash: &Hash) -> &[usize] {
        let Some(index) = length.checked_sub(1).and_then(|at| self.runs.get(at)) else {
            return &[];
        };
        let index = index.get_or_init(|| self.index(length));
        index.get(hash).map_or(&[], Vec::as_slice)
    }

    /// For the hash of each run of `length` lines, where such runs start.
    fn index(&self, length: usize) -> FxHashMap<Hash, Vec<usize>> {
        let mut index = FxHashMap::<Hash, Vec<usize>>::default();
        let runs = (0..).map_while(|start| self.slice(start..start + length));
        for (start, bytes) in runs.enumerate() {
            index.entry(version::hash(bytes)).or_default().push(start);
            if !bytes.ends_with(b"\n") {
                let ended = self.with_other_ending(bytes);
                index.entry(ended).or_default().push(start);
            }
        }
        index
    }
}
