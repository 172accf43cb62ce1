//! `okf-attest --fill`: the report with the attested figures in it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, Roots};
use okf_stream::{Record, Refusal};
use okf_text::markdown::escape;
use okf_text::text;
use okf_text::yaml::Node;

use super::{Figure, Report};
use crate::attest::Verdict;
use crate::figure::show;
use crate::receipt::field;

/// Gathers the verdicts on one report.
#[derive(Default)]
pub struct Filler {
    report: Option<String>,
    /// What each figure should show, by its line, its destination and what it shows now.
    attested: HashMap<(usize, String, String), Node>,
}

/// The texts of an amount or a table, in the order of the file.
fn pieces(shown: &Node) -> Vec<&str> {
    match shown {
        Node::List(items) => items.iter().flat_map(pieces).collect(),
        cell => vec![cell.text().unwrap_or_default()],
    }
}

impl Filler {
    /// Takes the verdict on one figure.
    pub fn add(&mut self, run: &Record, verdict: &Verdict) -> Result<()> {
        let report = run
            .text("report")
            .context("--fill needs the runs of okf-bind --report")?;
        ensure!(
            *self.report.get_or_insert_with(|| report.clone()) == report,
            "--fill takes the runs of one report"
        );
        let key = (
            run.get("report_line").unwrap_or_default(),
            run.text("href").unwrap_or_default(),
            show(&field(run, "shown")?),
        );
        self.attested
            .extend(verdict.corrected.clone().map(|it| (key, it)));
        Ok(())
    }

    /// The report, every figure of which must have been attested.
    pub fn finish(self, roots: &mut Roots) -> Result<String> {
        let report = Report::read(Path::new(self.report.as_deref().unwrap_or_default()))?;
        let (mut edits, mut wanted) = (Vec::new(), Vec::new());
        for figure in report.figures(roots) {
            let attested =
                self.attested
                    .get(&(figure.line, figure.href.clone(), show(&figure.shown)));
            let attested = attested.with_context(|| {
                format!(
                    "{}:{}: no run attests this figure; was the report changed, or a run left out?",
                    report.name(),
                    figure.line
                )
            })?;
            edits.extend(report.edits(&figure, attested));
            wanted.push(show(attested));
        }
        // What is printed is read again, so that it cannot say anything but what was attested.
        let filled = Report {
            page: Page::parse(text::splice(&report.page.text, edits)),
            ..report
        };
        let found = filled.figures(roots);
        let differs = (0..wanted.len().max(found.len()))
            .find(|at| found.get(*at).map(|it| show(&it.shown)).as_ref() != wanted.get(*at));
        if let Some(at) = differs {
            let line = found.get(at).or(found.last()).map_or(1, |it| it.line);
            anyhow::bail!(
                "{}:{line}: the figure cannot be written here; spell it as [AMOUNT](PATH)",
                filled.name()
            );
        }
        if let Some(at) = super::slips::blank_left(&filled.page) {
            let (name, line) = (filled.name(), filled.page.line_of(at));
            anyhow::bail!(Refusal(format!(
                "{name}:{line}: a blank is left; it must be the whole text of a link to a computation"
            )));
        }
        Ok(filled.page.text)
    }
}

impl Report {
    fn edits(&self, figure: &Figure, attested: &Node) -> Vec<(Range<usize>, String)> {
        let text = &self.page.text;
        // Emphasis around an amount stays.
        let respelled = |place: &Range<usize>, old: &str, new: &str| match text[place.clone()]
            .find(old)
            .filter(|_| !old.is_empty())
        {
            Some(at) => (
                place.start + at..place.start + at + old.len(),
                escape::inline(new),
            ),
            None => (place.clone(), escape::inline(new)),
        };
        let (old, new) = (pieces(&figure.shown), pieces(attested));
        if old.len() == new.len() {
            let cells = figure
                .places
                .iter()
                .zip(old.iter().zip(&new))
                .filter(|(_, (old, new))| old != new);
            return cells
                .map(|(place, (old, new))| respelled(place, old, new))
                .collect();
        }
        // One row of blanks stands for all rows.
        let width = figure
            .shown
            .items()
            .first()
            .map_or(1, |head| head.items().len().max(1));
        let lines = text::whole_lines(text, figure.span.end..figure.span.end);
        let row = |cells: &[&str]| {
            let blanks = figure.places.iter().zip(&old).skip(width).zip(cells);
            let edits = blanks.map(|((place, old), new)| respelled(place, old, new));
            let edits =
                edits.map(|(span, new)| (span.start - lines.start..span.end - lines.start, new));
            text::splice(&text[lines.clone()], edits.collect())
                .trim_end()
                .to_owned()
                + self.page.newline()
        };
        vec![(lines.clone(), new.chunks(width).skip(1).map(row).collect())]
    }
}
