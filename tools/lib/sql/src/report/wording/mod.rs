//! What the words around a figure say of it: its unit and scale, which way it went, and when.

mod direction;
mod periods;
mod units;

use std::ops::Range;

use anyhow::Result;
use okf_bundle::Page;
use okf_text::figures::Amount;
use okf_text::language::{Basis, Language, Usual};
use okf_text::markdown::{self, BlockKind, Spans, table};
use okf_text::text;
use serde::Serialize;

use crate::period;
pub use direction::Direction;

/// What stands for the figure itself in its sentence, and for any other. Unicode leaves both to private use.
const OWN: char = '\u{e000}';
const OTHER: char = '\u{e001}';
/// The short forms of reports whose point ends no sentence, though a capital follows: "excl. VAT".
const SHORTENED: &str = "incl excl inc exc ex adj est avg ca";
/// How far a sentence is followed on each side, in bytes.
const REACH: usize = 600;

/// The part of a run that comes from the words around its link.
#[derive(Default, Serialize)]
pub struct Wording {
    /// Each unit or scale, with `; ` between.
    #[serde(skip_serializing_if = "Option::is_none")]
    beside: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Direction>,
    /// The years, quarters and months that the figure is said to be of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    periods: Vec<String>,
    /// In a table: the first cell of its row, and the head of its column.
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<[String; 2]>,
    /// The tag of the report's language, unless that is English.
    #[serde(skip_serializing_if = "Option::is_none")]
    lang: Option<String>,
}

fn language_of(page: &Page) -> (Language, Option<String>) {
    let Usual { language, basis } = page.language(Usual::default());
    let set = page.front.text_of("lang").filter(|_| basis == Basis::Set);
    let tag = (language != Language::ENGLISH).then(|| set.unwrap_or(language.tag()).to_owned());
    (language, tag)
}

impl Wording {
    /// That of the figure at `link`, which is one of `figures`.
    pub fn around(
        page: &Page,
        link: &Range<usize>,
        shown: &str,
        figures: &Spans,
    ) -> Result<Wording> {
        let words = words_around(page, link, figures);
        let (language, lang) = language_of(page);
        let (before, after) = words.split_once(OWN).unwrap_or_default();
        let words = format!(
            "{}{OWN}{}",
            language.gloss(before).text,
            language.gloss_after_number(after)
        );
        let words = SHORTENED.split(' ').fold(words, |words, it| {
            words.replace(&format!(" {it}. "), &format!(" {it} "))
        });
        let (before, after) = words.split_once(OWN).unwrap_or_default();
        let labels = labels_at(page, link.start);
        let mut beside = units::beside(before, after)?;
        beside.extend(
            labels
                .iter()
                .flatten()
                .filter(|it| Amount::of_head(it).is_some())
                .cloned(),
        );

        let sentence = markdown::sentences(&words)
            .into_iter()
            .find(|it| it.contains(&before.len()));
        let sentence = sentence
            .filter(|_| labels.is_none())
            .map_or(&words[..], |it| &words[it]);
        let (before, after) = sentence.split_once(OWN).unwrap_or_default();
        let is_count = beside.is_empty() && Amount::read(shown).is_some_and(|it| !it.is_measured());
        let direction = direction::said(before, after, is_count);
        let head = labels.as_ref().map_or("", |[_, head]| head);
        let periods = periods::said(
            before,
            after,
            head,
            periods::above(page, link),
            direction.is_some(),
        );
        Ok(Wording {
            beside: (!beside.is_empty()).then(|| beside.join("; ")),
            direction,
            periods: periods.iter().map(ToString::to_string).collect(),
            labels,
            lang,
        })
    }

    /// That of the attested table at `span`. Its rows may be of any part of a year, so only years count.
    pub fn of_table<'a>(
        page: &Page,
        span: &Range<usize>,
        heads: impl Iterator<Item = &'a str>,
    ) -> Wording {
        let mut periods: Vec<_> = heads.flat_map(period::named_in).map(|(_, it)| it).collect();
        if periods.is_empty() {
            periods = periods::above(page, span);
        }
        periods.retain(|it| matches!(it, period::Period::Year(_)));
        Wording {
            periods: periods.iter().map(ToString::to_string).collect(),
            lang: language_of(page).1,
            ..Wording::default()
        }
    }
}

/// The text of a link's block as a reader sees it, with a sign for each figure.
fn words_around(page: &Page, link: &Range<usize>, figures: &Spans) -> String {
    let (text, body) = (&page.text, page.body());
    let block = body.blocks_in(0..link.start + 1).last();
    let block = block.filter(|it| it.span.contains(&link.start) && it.kind != BlockKind::Html);
    let whole = block.map_or_else(
        || text::whole_lines(text, link.clone()),
        |it| it.span.clone(),
    );
    let start = text.floor_char_boundary(whole.start.max(link.start.saturating_sub(REACH)));
    let end = text.floor_char_boundary(whole.end.max(link.end).min(link.end + REACH));
    let local = |span: &Range<usize>| span.start.max(start) - start..span.end.min(end) - start;
    let sign = |span: &Range<usize>| {
        (
            local(span),
            if span == link { OWN } else { OTHER }.to_string(),
        )
    };
    let mut edits: Vec<_> = figures.overlapping(start..end).iter().map(sign).collect();
    let others = body
        .links_in(start..end)
        .iter()
        .filter(|it| !figures.contains(it.span.start));
    edits.extend(others.map(|it| (local(&it.span), markdown::escape::inline(&it.text))));
    let markers = body
        .markers
        .iter()
        .filter(|it| (start..end).contains(&it.span.start));
    edits.extend(markers.map(|it| (local(&it.span), String::new())));
    let marked = text::splice(&text[start..end].replace([OWN, OTHER], "\u{fffd}"), edits);
    markdown::plain_text(&marked.replace("\n>", "\n"))
        .replace("~~", "")
        .replace("==", "")
}

/// The first cell of its row and the head of its column, if a place lies in a table.
fn labels_at(page: &Page, at: usize) -> Option<[String; 2]> {
    let above = page.body().blocks_in(0..at + 1);
    let row = above
        .last()
        .filter(|it| it.kind == BlockKind::TableRow && it.span.contains(&at))?;
    let head = above.iter().rfind(|it| it.kind == BlockKind::TableHead)?;
    let rows = table::rows(&page.text, &[head.clone(), row.clone()]);
    let column = rows
        .get(1)?
        .cells
        .iter()
        .position(|cell| cell.contains(&at))?;
    let words = |cell: &Range<usize>| table::words(&page.text[cell.clone()]);
    let first = rows[1].cells.first().filter(|_| column > 0);
    Some([
        first.map(words).unwrap_or_default(),
        words(rows[0].cells.get(column)?),
    ])
}

/// The words before a figure, back to a mark or to another figure.
fn clause_before(before: &str) -> &str {
    before
        .rsplit([',', ';', '|', OTHER])
        .next()
        .unwrap_or_default()
}
