//! A page: its text, split into frontmatter and body.

use std::ops::Range;
use std::sync::OnceLock;

use okf_text::markdown::{Body, Link, skim};
use okf_text::yaml::{self, Node};

use crate::files;

/// Why a page, or its frontmatter, could not be read.
#[derive(Clone, Debug)]
pub struct PageError {
    pub line: usize,
    pub message: String,
    /// Whether even the body is out of reach.
    pub unreadable: bool,
}

impl PageError {
    /// The message, less the line in front of it.
    pub fn cause(&self) -> &str {
        self.message
            .strip_prefix(&format!("line {}: ", self.line))
            .unwrap_or(&self.message)
    }
}

/// The version of OKF by which a page is read, where the versions differ.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Version {
    /// 0.2 and earlier, and any wiki that declares none.
    #[default]
    Stable,
    /// The draft of 0.3, and later.
    Draft,
}

/// The bytes of text for each count in `Page::lines_before`.
const STRETCH: usize = 1024;

/// The content of a page. Offsets count from the first byte of the file.
#[derive(Clone)]
pub struct Page {
    /// The file as it is, byte-order mark and line ends included.
    pub text: String,
    /// The frontmatter; null if there is none or it is invalid.
    pub front: Node,
    /// The YAML between the two fences.
    pub front_span: Option<Range<usize>>,
    pub body_start: usize,
    pub error: Option<PageError>,
    pub version: Version,
    body: OnceLock<Body>,
    skimmed_links: OnceLock<Option<Vec<Link>>>,
    /// The line ends before each stretch of the text. Counting them is much quicker than finding each.
    lines_before: OnceLock<Vec<usize>>,
}

/// The lines above and below frontmatter.
struct Fences {
    opening: Range<usize>,
    closing: Option<Range<usize>>,
}

impl Fences {
    /// None unless the first line with anything on it is `---`.
    fn find(text: &str, from: usize) -> Option<Fences> {
        let span = |(at, line): (usize, &str)| at..at + line.len();
        let mut lines = okf_text::text::lines_with_offsets(text, from);
        let first = lines.find(|(_, line)| !line.trim().is_empty());
        let opening = first.filter(|(_, line)| line.trim_end() == "---")?;
        let closing = lines.find(|(_, line)| matches!(line.trim_end(), "---" | "..."));
        Some(Fences {
            opening: span(opening),
            closing: closing.map(span),
        })
    }
}

impl Page {
    /// The page for the outcome of reading a file.
    pub fn from_bytes(bytes: anyhow::Result<Vec<u8>>) -> Page {
        let (line, message) = match bytes.map(files::decode) {
            Ok(Ok(text)) => return Page::parse(text),
            Ok(Err(error)) => (error.line, error.to_string()),
            Err(error) => (1, format!("{error:#}")),
        };
        Page {
            error: Some(PageError {
                line,
                message,
                unreadable: true,
            }),
            ..Page::plain(String::new())
        }
    }

    /// The page, to be read by this version of the format.
    pub fn under(self, version: Version) -> Page {
        Page { version, ..self }
    }

    /// A text that is all body.
    pub fn plain(text: String) -> Page {
        let body_start = text.len() - text.trim_start_matches('\u{feff}').len();
        let (body, skimmed_links, lines_before) = Default::default();
        Page {
            text,
            front: Node::Null,
            front_span: None,
            body_start,
            error: None,
            version: Version::Stable,
            body,
            skimmed_links,
            lines_before,
        }
    }

    /// Splits a text, and reads its frontmatter.
    pub fn parse(text: String) -> Page {
        let mut page = Page::plain(text);
        let Some(Fences { opening, closing }) = Fences::find(&page.text, page.body_start) else {
            return page;
        };
        let start = opening.end;
        let parsed = match &closing {
            Some(closing) => yaml::parse_mapping(&page.text[start..closing.start]),
            None => Err(yaml::Error {
                line: 0,
                message: "the frontmatter is never closed with `---`".into(),
            }),
        };
        // Below blank lines, dashes open frontmatter only if frontmatter follows; otherwise they are a rule.
        let has_keys = parsed.as_ref().is_ok_and(|it| !it.entries().is_empty());
        if opening.start > page.body_start && !has_keys {
            return page;
        }
        match parsed {
            Ok(front) => page.front = front,
            Err(error) => {
                let line = page.line_of(opening.start) + error.line;
                page.error = Some(PageError {
                    line,
                    message: format!("line {line}: {}", error.message),
                    unreadable: false,
                });
            }
        }
        if let Some(closing) = closing {
            (page.front_span, page.body_start) = (Some(start..closing.start), closing.end);
        }
        page
    }

    /// Whether the file could be read as text.
    pub fn is_readable(&self) -> bool {
        self.error.as_ref().is_none_or(|error| !error.unreadable)
    }

    /// Everything after the frontmatter.
    pub fn body_text(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// The YAML of the frontmatter.
    pub fn front_text(&self) -> &str {
        self.front_span.clone().map_or("", |span| &self.text[span])
    }

    /// The structure of the body, parsed on first use.
    pub fn body(&self) -> &Body {
        self.body
            .get_or_init(|| Body::scan(&self.text, self.body_start))
    }

    /// The links of the body. Most pages need not be parsed for that.
    pub fn links(&self) -> &[Link] {
        let skim = || match self.body.get() {
            Some(_) => None,
            None => skim::links(&self.text, self.body_start),
        };
        let skimmed = self.skimmed_links.get_or_init(skim).as_ref();
        skimmed.unwrap_or_else(|| &self.body().links)
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let count = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let before = self.lines_before.get_or_init(|| {
            let sums = bytes.chunks(STRETCH).scan(0, |sum, stretch| {
                *sum += count(stretch);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        before[offset / STRETCH] + count(&bytes[offset - offset % STRETCH..offset]) + 1
    }

    /// The line of a top-level frontmatter key, or 1.
    pub fn line_of_key(&self, key: &str) -> usize {
        match (&self.front_span, yaml::line_of_key(self.front_text(), key)) {
            (Some(span), Some(line)) => self.line_of(span.start) + line - 1,
            _ => 1,
        }
    }

    /// The line on which `value` first stands under a top-level key, or else the key's.
    pub fn line_of_value(&self, key: &str, value: &str) -> usize {
        let first = self.line_of_key(key);
        let last = self.line_of(self.body_start);
        let mut lines = self.text.lines().enumerate().take(last).skip(first - 1);
        let found = lines.find(|(_, line)| line.contains(value));
        found.map_or(first, |(index, _)| index + 1)
    }

    /// The line end that the file uses.
    pub fn newline(&self) -> &'static str {
        okf_text::text::newline_of(&self.text)
    }
}
