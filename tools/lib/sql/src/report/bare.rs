//! The amounts of a report that no computation stands behind.

use std::ops::Range;

use okf_bundle::Roots;
use okf_text::figures::{self, Amount, Figure, Form};
use okf_text::markdown::{BlockKind, Spans, plain_text};
use okf_text::text::{self, is_among};
use serde::Serialize;

use super::Report;
use crate::period::Period;

/// The words before a number that names something, and counts nothing.
const LABELS: &str = "# § appendix asc chapter fig. figure form ftse ias ifrs iso item no. note page phase quarter s&p section soc step table tier top version week";

/// The words before a year. After any other, as in "we took 2000 orders", four digits are an amount.
const YEAR_LEADS: &str = "in of for since from to until till through by during on than vs versus over against with before \
    after between and or the a our its year fiscal calendar fy early late mid spring summer autumn fall winter quarter \
    half h1 h2 ©";
/// What marks the amount before it as typed on purpose, in brackets or in a comment.
const NOT_FROM_DATA: &str = "not from the data";
/// Prose spells out small counts, as in "two reasons", and those are no figures of a report.
const MOST_IN_PASSING: u8 = 12;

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

/// `head` is that of the table in whose body it stands.
fn is_amount(
    prose: &str,
    figure: &Figure,
    is_heading: bool,
    head: Option<&str>,
    years: &[&str],
) -> bool {
    let (before, written, after) = (
        &prose[..figure.span.start],
        &prose[figure.span.clone()],
        &prose[figure.span.end..],
    );
    let is_measured = figure.unit.is_some() || figure.scale > 0;
    let lead = before
        .rsplit([' ', '\n'])
        .find(|it| !it.is_empty())
        .unwrap_or_default()
        .trim_matches(['*', '_']);
    // After "Orders:", or in a cell, it is what its label says.
    let label = match lead {
        "|" if before.trim() != "|" => head,
        _ if lead.ends_with(':') => Some(lead),
        _ => None,
    };
    let is_dated = |label: &str| {
        ["year", "date", "since", "period"]
            .iter()
            .any(|it| label.to_lowercase().contains(it))
    };
    let has_year_lead = (!lead.ends_with(char::is_alphabetic) && label.is_none_or(is_dated))
        || is_among(YEAR_LEADS, lead)
        || Period::of_word(lead).is_some();
    let is_year = Period::of_word(written).is_some()
        && (is_heading || has_year_lead || years.contains(&written));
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
    let opens_block = before.trim_matches(['#', '*', '_', ' ']).is_empty();
    let numbers_heading = opens_block
        && ((is_heading && written.contains('.'))
            || after.starts_with(". ")
            || after.starts_with(')'));
    let numbers_point = written.len() == 1
        && before.ends_with('(')
        && after.starts_with(") ")
        && !before.contains('|');
    // "30-day retention", "24/7", "1–30 June"
    let is_in_name = written.contains("-day")
        || written.contains("-month")
        || format!("{written}{after}").starts_with("24/7")
        || (written == "7" && before.ends_with("24/"))
        || after.strip_prefix(['–', '-']).is_some_and(|it| {
            figures::read(it)
                .first()
                .is_some_and(|it| it.span.start == 0 && it.numbers().next().is_none())
        });
    let is_number = !is_in_name
        && !numbers_point
        && figure.numbers().next().is_some()
        && (is_measured || figure.dates().next().is_none());
    match figure.form {
        Form::Digits => {
            is_number
                && (is_measured
                    || !(is_year || ends_years || is_ordinal || is_labelled || numbers_heading))
        }
        Form::Words => {
            is_measured || (!is_ordinal && figure.numbers().any(|it| *it > MOST_IN_PASSING))
        }
        Form::Loose | Form::Name => false,
    }
}

/// A figure with the signs that touch it.
fn with_signs(prose: &str, span: Range<usize>) -> &str {
    let is_sign = |c: char| "$€£¥₹+−%".contains(c);
    let start = prose[..span.start].trim_end_matches(is_sign).len();
    &prose[start..prose.len() - prose[span.end..].trim_start_matches(is_sign).len()]
}

/// Whether what follows a text lies within a web address or a tag.
fn is_in_markup(before: &str) -> bool {
    let word = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let tag = before.rsplit_once('<').unwrap_or_default().1;
    (word.contains("://") && !word.contains(')'))
        || (tag.starts_with(char::is_alphabetic) && !tag.contains('>'))
}

/// Whether the mark follows an amount, before any other does.
fn is_marked(after: &str) -> bool {
    let after = text::one_line(after).to_lowercase();
    after.contains(&format!("({NOT_FROM_DATA})"))
        || after.contains(&format!("<!-- {NOT_FROM_DATA} -->"))
}

/// Code is not prose, unless it is money or a percentage that has only been set in that type.
fn is_only_set_as_code(code: &str) -> bool {
    code.starts_with('`') && Amount::read(code.trim_matches('`')).is_some_and(|it| it.is_measured())
}

impl Report {
    /// Every amount in its prose, headings, tables and footnotes that is no figure, and is not marked as none.
    pub fn bare_amounts(&self, roots: &mut Roots) -> Vec<BareAmount> {
        let (page, body) = (&self.page, self.page.body());
        let figures = self.figures(roots);
        let asked = figures
            .iter()
            .flat_map(|it| text::words(&it.href))
            .map(|(_, word)| word);
        let years: Vec<&str> = asked.filter(|it| Period::of_word(it).is_some()).collect();
        let figures = figures
            .iter()
            .filter(|it| it.computation.is_ok())
            .map(|it| it.span.clone());
        // Of any other link only the words count.
        let destinations = body.links.iter().map(|link| {
            let written = &page.text[link.span.clone()];
            match written.find('|').filter(|_| link.by_name) {
                Some(bar) => link.span.start..link.span.start + bar,
                None if link.by_name || written.starts_with('<') => link.span.clone(),
                None => {
                    link.span.start
                        + written
                            .rfind("](")
                            .or(written.rfind("]["))
                            .unwrap_or(written.len())..link.span.end
                }
            }
        });
        let markers = body.markers.iter().map(|it| it.span.clone());
        let skipped = Spans::new(figures.chain(destinations).chain(markers).collect());
        let blocks = body.blocks.iter().filter(|it| it.kind != BlockKind::Code);
        let mut pieces: Vec<(Range<usize>, bool)> =
            blocks.map(|it| (it.span.clone(), false)).collect();
        pieces.extend(body.headings.iter().map(|it| (it.span.clone(), true)));
        for footnote in &body.footnotes {
            let label = page.text[footnote.span.clone()].find("]:").unwrap_or(0);
            pieces.push((footnote.span.start + label..footnote.span.end, false));
        }
        let front = text::lines_with_offsets(&page.text[..page.body_start], 0);
        let shown = front.filter(|(_, line)| {
            ["title:", "description:", "summary:"]
                .iter()
                .any(|it| line.starts_with(it))
        });
        pieces.extend(shown.map(|(at, line)| (at..at + line.len(), true)));
        pieces.sort_by_key(|(span, _)| span.start);
        let language = page.language(Default::default()).language;
        let (mut amounts, mut last_head) = (Vec::new(), None);
        for (span, is_heading) in pieces {
            let prose = &page.text[span.clone()];
            match body
                .blocks_in(span.start..span.start + 1)
                .first()
                .map(|it| it.kind)
            {
                Some(BlockKind::TableHead) => last_head = Some(prose),
                Some(BlockKind::TableRow) => {}
                _ => last_head = None,
            }
            let head = last_head.filter(|it| !std::ptr::eq(*it, prose));
            let mut found = language.gloss(prose).figures();
            found.retain(|figure| {
                let at = span.start + figure.span.start;
                let is_hidden = body
                    .hidden
                    .around(at)
                    .is_some_and(|it| !is_only_set_as_code(&page.text[it.clone()]));
                is_amount(prose, figure, is_heading, head, &years)
                    && !skipped.contains(at)
                    && !is_hidden
                    && !is_in_markup(&prose[..figure.span.start])
            });
            let mut ends_at = prose.len();
            let mut is_marked_too = false;
            let mut unmarked = Vec::new();
            for figure in found.iter().rev() {
                let after = &prose[figure.span.end..ends_at.max(figure.span.end)];
                // The mark covers both ends of a range, and does not reach past a figure.
                let is_range = ["-", "–", "to"].contains(&after.trim());
                is_marked_too = is_marked(after.split("](").next().unwrap_or_default())
                    || (is_range && is_marked_too);
                unmarked.extend((!is_marked_too).then_some(figure));
                ends_at = figure.span.start;
            }
            for figure in unmarked.into_iter().rev() {
                let at = span.start + figure.span.start;
                let line = plain_text(&page.text[text::whole_lines(&page.text, at..at)]);
                amounts.push(BareAmount {
                    report: self.name(),
                    report_line: page.line_of(at),
                    shown: with_signs(prose, figure.span.clone()).to_owned(),
                    text: text::shorten(&line, 200).into_owned(),
                });
            }
        }
        amounts
    }
}
