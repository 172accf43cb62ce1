//! A source's sentences as the blocks of a page.

use okf_bundle::Page;
use okf_evidence::Lines;
use okf_text::markdown::{self, escape};
use okf_text::text;
use rustc_hash::FxHashSet;

use super::inert::Scribe;
use super::wording::Sentence;
use crate::records::Shape;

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
                let cells = Scribe { linked: FxHashSet::default(), ..*scribe }.row(head, "");
                *head = format!("{cells}\n|{}\n", "---|".repeat(cells.replace("\\|", "").matches('|').count() - 1));
                above = head.clone();
                vec![scribe.row(&sentence.text, mark)]
            }
            _ => {
                let safe = scribe.inline(&sentence.text);
                markdown::sentences(&safe).into_iter().map(|span| escape::line_start(&safe[span]) + mark).collect()
            }
        };
        let unit = |markdown: String| {
            let statement = Page::plain(format!("{above}{markdown}")).claimable().pop()?.text;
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
                && block.units.last().is_some_and(|it| ends_sentence(&it.markdown))
        };
        match blocks.last_mut().filter(|_| shape == Shape::Continued).filter(can_go_on) {
            Some(block) => block.units.extend(units),
            None => blocks.push(Block { shape, units }),
        }
    }
    blocks
}

pub fn ends_sentence(markdown: &str) -> bool {
    markdown::sentences(&format!("{markdown} Next")).len() > 1
}
