//! The structure of a Markdown body, with the place of everything in the file, so that it can be edited in place.

mod blocks;
pub mod emphasis;
pub mod escape;
mod gist;
pub mod labels;
mod marks;
pub mod plain;
mod sentences;
pub mod skim;
pub mod table;

use std::ops::Range;

pub use gist::gist;
pub use marks::wiki_link;
pub use sentences::{code_spans, may_be_one_sentence, plain_text, sentences};
use serde::Serialize;

/// What opens the comment that links a table to its computation.
pub const ATTEST_MARK: &str = "okf:attest";

/// How a link was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Markdown,
    Wiki,
    Field,
}

/// A link as it stands in the page.
#[derive(Clone, Debug)]
pub struct Link {
    pub span: Range<usize>,
    /// Where the destination is spelled: for a reference link, in its definition. Empty if it was not found.
    pub destination: Range<usize>,
    /// The destination, with its anchor.
    pub href: String,
    pub text: String,
    pub syntax: Syntax,
    /// Whether it names a page, as `[[…]]` does, and not a path.
    pub by_name: bool,
}

impl Link {
    /// Whether it is the comment that links a table to its computation.
    pub fn is_table_mark(&self) -> bool {
        self.text == ATTEST_MARK
    }

    /// Whether it is a picture or an embed, given the text of its page.
    pub fn is_shown_in(&self, text: &str) -> bool {
        let (before, own) = text.split_at(self.span.start);
        before.ends_with('!') || own.starts_with('!') || own.starts_with("<img")
    }

    /// Whether it is a report's figure, should it lead to a computation.
    pub fn has_form_of_figure(&self) -> bool {
        self.syntax != Syntax::Field
            && self.text != self.href
            && (self.is_table_mark() || crate::figures::Amount::read(&self.text).is_some())
    }

    /// A Markdown or HTML link, with no text yet.
    fn standard(span: Range<usize>, destination: Range<usize>, href: String) -> Link {
        Link {
            span,
            destination,
            href,
            text: String::new(),
            syntax: Syntax::Markdown,
            by_name: false,
        }
    }
}

/// A heading, as plain text.
#[derive(Clone, Debug)]
pub struct Heading {
    pub span: Range<usize>,
    pub level: usize,
    pub text: String,
}

/// What kind of leaf a block is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    Paragraph,
    /// The first paragraph of a list item, with its number in an ordered list.
    Item(Option<u64>),
    TableHead,
    TableRow,
    Code,
    Html,
}

/// A leaf of the document.
#[derive(Clone, Debug)]
pub struct Block {
    pub span: Range<usize>,
    pub kind: BlockKind,
    /// The number of lists around it.
    pub depth: usize,
    pub quoted: bool,
}

/// A citation mark: `[^label]` or `^[label]`.
#[derive(Clone, Debug)]
pub struct Marker {
    pub span: Range<usize>,
    pub label: Range<usize>,
    pub is_footnote: bool,
}

/// The definition of a footnote.
#[derive(Clone, Debug)]
pub struct Footnote {
    pub span: Range<usize>,
    pub label: String,
}

/// Everything that one pass over a body finds. Each list is in the order of the file.
#[derive(Clone, Default, Debug)]
pub struct Body {
    pub links: Vec<Link>,
    /// The `[label]: destination` lines, used or not.
    pub definitions: Vec<Link>,
    pub headings: Vec<Heading>,
    /// The leaves outside footnote definitions.
    pub blocks: Vec<Block>,
    pub markers: Vec<Marker>,
    pub footnotes: Vec<Footnote>,
    /// The `id` and `name` attributes of HTML tags.
    pub html_ids: Vec<String>,
    /// Code and comments: nothing in them is a link, a citation or a flag.
    pub hidden: Spans,
    /// Comments alone.
    pub comments: Spans,
}

impl Body {
    /// Scans `text` from `start` on.
    pub fn scan(text: &str, start: usize) -> Body {
        let mut body = blocks::scan(text, start);
        marks::scan_links(text, start, &mut body);
        marks::scan_markers(text, start, &mut body);
        body
    }

    /// The span of the section under a heading, the heading and its subsections included.
    pub fn section(&self, index: usize, text_length: usize) -> Range<usize> {
        let heading = &self.headings[index];
        let next = self.headings[index + 1..]
            .iter()
            .find(|it| it.level <= heading.level);
        heading.span.start..next.map_or(text_length, |next| next.span.start)
    }

    /// The heading that has this text or this anchor. It is an error if several have the text.
    pub fn heading_named(&self, name: &str) -> anyhow::Result<Option<usize>> {
        let key = crate::text::name_key(name);
        let same: Vec<usize> = (0..self.headings.len())
            .filter(|&at| crate::text::name_key(&self.headings[at].text) == key)
            .collect();
        let by_anchor = self.anchors().iter().position(|anchor| anchor == name);
        anyhow::ensure!(
            same.len() < 2 || by_anchor.is_some(),
            "several headings are called `{name}`; name one by its anchor, such as `{}-1`",
            anchor(name)
        );
        Ok(by_anchor.or(same.first().copied()))
    }

    /// The footnote that has the label of a marker.
    pub fn footnote_of(&self, text: &str, marker: &Marker) -> Option<&Footnote> {
        let label = crate::text::fold_case(&text[marker.label.clone()]);
        self.footnotes
            .iter()
            .find(|it| crate::text::fold_case(&it.label) == label)
    }

    /// The head of the table that a block is a row of.
    pub fn head_of(&self, row: &Block) -> Option<&Block> {
        let above = (row.kind == BlockKind::TableRow).then(|| self.blocks_in(0..row.span.start))?;
        above.iter().rfind(|it| it.kind == BlockKind::TableHead)
    }

    /// The blocks that start within a span.
    pub fn blocks_in(&self, span: Range<usize>) -> &[Block] {
        let after = |offset| {
            self.blocks
                .partition_point(|block| block.span.start < offset)
        };
        &self.blocks[after(span.start)..after(span.end)]
    }

    /// The links that start within a span.
    pub fn links_in(&self, span: Range<usize>) -> &[Link] {
        let after = |offset| self.links.partition_point(|link| link.span.start < offset);
        &self.links[after(span.start)..after(span.end)]
    }

    /// The anchor of each heading, as GitHub makes them: repeats get `-1`, `-2` and so on.
    pub fn anchors(&self) -> Vec<String> {
        let mut seen = rustc_hash::FxHashMap::<String, usize>::default();
        let numbered = |heading: &Heading| {
            let plain = anchor(&heading.text);
            let repeats = seen
                .entry(plain.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            if *repeats == 0 {
                plain
            } else {
                format!("{plain}-{repeats}")
            }
        };
        self.headings.iter().map(numbered).collect()
    }
}

/// Of the headings above a place, those whose sections it lies in, outermost first.
pub fn enclosing(above: &[Heading]) -> Vec<&Heading> {
    let mut chain: Vec<&Heading> = Vec::new();
    for heading in above.iter().rev() {
        if chain.last().is_none_or(|inner| heading.level < inner.level) {
            chain.push(heading);
        }
        if heading.level == 1 {
            break;
        }
    }
    chain.reverse();
    chain
}

/// The anchor that GitHub gives a heading.
pub fn anchor(heading: &str) -> String {
    let mut anchor = crate::text::fold_case(heading.trim()).replace(' ', "-");
    anchor.retain(|c| crate::text::is_word_char(c) || c == '-' || c == '_');
    anchor
}

/// The info string and the content of a code block, given its whole lines.
pub fn code_of(text: &str, block: &Block) -> (String, String) {
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
    let lines = &text[crate::text::whole_lines(text, block.span.clone())];
    let is_fenced = text[block.span.clone()]
        .trim_start()
        .starts_with(['`', '~'])
        && (block.depth > 0 || !lines.starts_with("    "));
    // Out of its list, a deeply indented fence would read as indented code, fence and all.
    let margin = if is_fenced {
        lines.len() - lines.trim_start_matches(' ').len()
    } else {
        0
    };
    let outdent = |line| {
        str::get(line, ..margin)
            .filter(|it| it.trim_matches(' ').is_empty())
            .map_or(line, |_| &line[margin..])
    };
    let alone: String = lines
        .trim_start_matches('\u{feff}')
        .split_inclusive('\n')
        .map(outdent)
        .collect();
    let (mut info, mut code) = (String::new(), String::new());
    for event in Parser::new(&alone) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(found))) => info = found.to_string(),
            Event::Text(piece) => code += &piece,
            _ => {}
        }
    }
    (info, code.replace("\r\n", "\n"))
}

/// Spans in order, none overlapping.
#[derive(Clone, Default, Debug)]
pub struct Spans(Vec<Range<usize>>);

impl Spans {
    /// Sorts spans, and joins those that overlap.
    pub fn new(mut spans: Vec<Range<usize>>) -> Spans {
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps {
                kept.end.max(next.end)
            } else {
                kept.end
            };
            overlaps
        });
        Spans(spans)
    }

    /// The span that holds `offset`.
    pub fn around(&self, offset: usize) -> Option<&Range<usize>> {
        self.0
            .get(self.0.partition_point(|span| span.end <= offset))
            .filter(|span| span.start <= offset)
    }

    /// The spans that share a byte with `span`.
    pub fn overlapping(&self, span: Range<usize>) -> &[Range<usize>] {
        let from = &self.0[self.0.partition_point(|it| it.end <= span.start)..];
        &from[..from.partition_point(|it| it.start < span.end)]
    }

    /// Whether a span holds `offset`.
    pub fn contains(&self, offset: usize) -> bool {
        self.around(offset).is_some()
    }
}
