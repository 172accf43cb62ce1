//! A source's sentences as the blocks of a page.

use okf_bundle::Page;
use okf_evidence::Lines;
use okf_text::markdown::{self, escape, plain_text};
use okf_text::text;
use rustc_hash::FxHashSet;

use crate::inert::Scribe;
use crate::records::Shape;

/// A sentence on its way into a page.
pub struct Sentence {
    /// Markdown that is not yet safe to write; for a code block, the code.
    pub text: String,
    pub evidence: Vec<Lines>,
    pub shape: Shape,
}

/// A sentence as it will be written, and as it will be read back.
pub struct Unit {
    pub markdown: String,
    pub statement: String,
    pub key: String,
    pub evidence: Vec<Lines>,
}

/// A paragraph, list item, table row or code block.
pub struct Block {
    pub shape: Shape,
    pub units: Vec<Unit>,
}

/// Makes sentences safe and cites them with `mark`. Their statements come from parsing the result, as a reader will.
pub fn blocks(sentences: &[Sentence], mark: &str, scribe: &mut Scribe) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for sentence in sentences {
        let (mut shape, mut above) = (sentence.shape.clone(), String::new());
        let written = match &mut shape {
            Shape::Code { language } => vec![escape::code_block(language, &sentence.text)],
            Shape::Row { head } => {
                let cells = Scribe {
                    linked: FxHashSet::default(),
                    ..*scribe
                }
                .row(head, "");
                *head = format!(
                    "{cells}\n|{}\n",
                    "---|".repeat(cells.replace("\\|", "").matches('|').count() - 1)
                );
                above = head.clone();
                vec![scribe.row(&sentence.text, mark)]
            }
            _ => {
                let safe = scribe.inline(&sentence.text);
                markdown::sentences(&safe)
                    .into_iter()
                    .map(|span| escape::line_start(&safe[span]) + mark)
                    .collect()
            }
        };
        let unit = |markdown: String| {
            let statement = Page::plain(format!("{above}{markdown}"))
                .claimable()
                .pop()?
                .text;
            Some(Unit {
                markdown,
                key: text::statement_key(&statement),
                statement,
                evidence: sentence.evidence.clone(),
            })
        };
        let units: Vec<Unit> = written.into_iter().filter_map(unit).collect();
        let can_go_on = |block: &&mut Block| {
            !matches!(block.shape, Shape::Row { .. } | Shape::Code { .. })
                && block
                    .units
                    .last()
                    .is_some_and(|it| ends_sentence(&it.markdown))
        };
        match blocks
            .last_mut()
            .filter(|_| shape == Shape::Continued)
            .filter(can_go_on)
        {
            Some(block) => block.units.extend(units),
            None => blocks.push(Block { shape, units }),
        }
    }
    blocks
}

/// All of some blocks as Markdown, each after the line ends that part it from the one before.
pub fn render_all(blocks: &[Block]) -> String {
    let words = |block: &Block| {
        block
            .units
            .iter()
            .map(|unit| unit.markdown.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let written: Vec<Fresh> = blocks
        .iter()
        .filter(|it| !it.units.is_empty())
        .map(|it| (&it.shape, words(it)))
        .collect();
    render(&written, Run::None)
}

pub fn ends_sentence(markdown: &str) -> bool {
    markdown::sentences(&format!("{markdown} Next")).len() > 1
}

pub fn head_words(head: &str) -> String {
    plain_text(head.lines().next().unwrap_or_default())
}

pub fn marker(number: Option<u64>) -> String {
    number.map_or("-".to_owned(), |it| format!("{it}."))
}

/// A block of which nothing stands in the page, with its Markdown.
pub type Fresh<'a> = (&'a Shape, String);

/// What the next block can go on, with no blank line between them.
pub enum Run {
    None,
    /// With the column at which the text of each open item starts.
    List(Vec<usize>),
    /// With the words of its head.
    Table(String),
}

impl Run {
    pub fn takes(&self, shape: &Shape) -> bool {
        match (self, shape) {
            (Run::Table(words), Shape::Row { head }) => *words == head_words(head),
            (run, shape) => matches!((run, shape), (Run::List(_), Shape::Item { .. })),
        }
    }
}

/// Blocks as Markdown, each with the line ends that part it from the one before.
pub fn render(blocks: &[Fresh], mut run: Run) -> String {
    let mut markdown = String::new();
    for (shape, words) in blocks {
        let goes_on = run.takes(shape);
        let opening;
        (run, opening) = match shape {
            Shape::Item { depth, number } => {
                // An item whose parent is not here cannot be nested: four spaces would make it code.
                let mut indents = if let Run::List(indents) = run {
                    indents
                } else {
                    Vec::new()
                };
                indents.truncate(depth.saturating_sub(1));
                let opening = format!(
                    "{}{} ",
                    " ".repeat(indents.last().copied().unwrap_or(0)),
                    marker(*number)
                );
                indents.push(opening.len());
                (Run::List(indents), opening)
            }
            Shape::Row { head } => (
                Run::Table(head_words(head)),
                if goes_on { String::new() } else { head.clone() },
            ),
            Shape::Quotation => (Run::None, "> ".to_owned()),
            _ => (Run::None, String::new()),
        };
        markdown.extend([if goes_on { "\n" } else { "\n\n" }, &opening, words]);
    }
    markdown
}
