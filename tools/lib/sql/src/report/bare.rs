//! The amounts of a report that no computation stands behind.

use std::ops::Range;

use okf_bundle::Roots;
use okf_text::figures::{self, Figure, Form};
use okf_text::markdown::{BlockKind, Spans, plain_text};
use okf_text::text;
use serde::Serialize;

use super::Report;

/// The words before a number that names something, and counts nothing.
const LABELS: &str = "# § appendix asc chapter fig. figure form ftse ias ifrs iso item no. note page phase quarter s&p section step table version week";

/// An `amount` record.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "amount")]
pub struct BareAmount {
    report: String,
    report_line: usize,
    shown: String,
    /// The line that it stands in.
    text: String,
}

fn is_amount(prose: &str, figure: &Figure, is_heading: bool) -> bool {
    let (before, written, after) = (
        &prose[..figure.span.start],
        &prose[figure.span.clone()],
        &prose[figure.span.end..],
    );
    let is_measured = figure.unit.is_some() || figure.scale > 0;
    let is_year = written.len() == 4
        && written
            .parse()
            .is_ok_and(|year: u16| (1900..2200).contains(&year));
    let ends_years = written.len() == 2
        && before
            .trim_end_matches(['-', '–', '/'])
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()
            .is_some_and(|it| it.len() == 4);
    let is_ordinal = ["st", "nd", "rd", "th"]
        .iter()
        .any(|end| written.ends_with(end) || after.starts_with(end));
    let is_labelled = before.split_whitespace().last().is_some_and(|word| {
        LABELS
            .split(' ')
            .any(|it| it == word.trim_start_matches('(').to_lowercase())
    });
    let numbers_heading = is_heading
        && before.trim_matches(['#', ' ']).is_empty()
        && (after.starts_with(['.', ')']) || written.contains('.'));
    let is_number =
        figure.numbers().next().is_some() && (is_measured || figure.dates().next().is_none());
    match figure.form {
        Form::Digits => {
            is_number
                && (is_measured
                    || !(is_year || ends_years || is_ordinal || is_labelled || numbers_heading))
        }
        Form::Words => is_measured,
        Form::Loose | Form::Name => false,
    }
}

/// A figure with the signs that touch it.
fn with_signs(prose: &str, span: Range<usize>) -> &str {
    let is_sign = |c: char| "$€£¥₹+−%".contains(c);
    let start = prose[..span.start].trim_end_matches(is_sign).len();
    &prose[start..prose.len() - prose[span.end..].trim_start_matches(is_sign).len()]
}

impl Report {
    /// Every amount in its prose, headings and tables that is no figure.
    pub fn bare_amounts(&self, roots: &mut Roots) -> Vec<BareAmount> {
        let (page, body) = (&self.page, self.page.body());
        let figures = self
            .figures(roots)
            .into_iter()
            .filter(|it| it.computation.is_ok())
            .map(|it| it.span);
        // Of any other link only the words count.
        let destinations = body.links.iter().map(|link| {
            let words = page.text[link.span.clone()].rfind("](").unwrap_or(0);
            link.span.start + words..link.span.end
        });
        let markers = body.markers.iter().map(|it| it.span.clone());
        let skipped = Spans::new(figures.chain(destinations).chain(markers).collect());
        let blocks = body.blocks.iter().filter(|it| it.kind != BlockKind::Code);
        let mut pieces: Vec<(Range<usize>, bool)> =
            blocks.map(|it| (it.span.clone(), false)).collect();
        pieces.extend(body.headings.iter().map(|it| (it.span.clone(), true)));
        pieces.sort_by_key(|(span, _)| span.start);
        let mut amounts = Vec::new();
        for (span, is_heading) in pieces {
            let prose = &page.text[span.clone()];
            for figure in figures::read(prose)
                .into_iter()
                .filter(|it| is_amount(prose, it, is_heading))
            {
                let at = span.start + figure.span.start;
                let in_address = || {
                    prose[..figure.span.start]
                        .rsplit(char::is_whitespace)
                        .next()
                        .is_some_and(|word| word.contains("://") && !word.contains(')'))
                };
                let in_tag = || {
                    prose[..figure.span.start]
                        .rsplit_once('<')
                        .is_some_and(|(_, tag)| {
                            tag.starts_with(char::is_alphabetic) && !tag.contains('>')
                        })
                };
                if !skipped.contains(at) && !body.hidden.contains(at) && !in_address() && !in_tag()
                {
                    amounts.push(BareAmount {
                        report: self.name(),
                        report_line: page.line_of(at),
                        shown: with_signs(prose, figure.span).to_owned(),
                        text: text::shorten(
                            &plain_text(&page.text[text::whole_lines(&page.text, at..at)]),
                            200,
                        )
                        .into_owned(),
                    });
                }
            }
        }
        amounts
    }
}
