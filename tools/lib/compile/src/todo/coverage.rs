//! `okf-todo --coverage` for documents: how much of each is cited, passed over, left or not read yet.

use anyhow::Result;
use okf_bundle::{Lines, files};
use okf_evidence::Source;
use okf_ingest::source::{Document, Found, Skipped};
use okf_stream::{note, trouble};
use serde::Serialize;

use super::read::{Citations, cited_lines};
use crate::passages;
use crate::wiki::Wiki;

/// What has become of a line.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Cited,
    /// A writer has said that it has nothing worth keeping.
    PassedOver,
    /// A writer has seen it, and neither cited it nor said why not.
    Left,
    Unread,
}

/// A `coverage` record of one source. The shares are of its text less the headings, from 0 to 1.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "coverage")]
pub struct SourceCoverage {
    path: String,
    of: &'static str,
    /// The share that is cited.
    share: f64,
    passed_over: f64,
    left: f64,
    unread: f64,
    left_lines: Vec<Lines>,
    summary: String,
    #[serde(skip)]
    left_texts: Vec<(usize, String)>,
}

/// A `passage` record of a line that was left.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "passage")]
struct LeftLine<'a> {
    from: &'static str,
    path: &'a str,
    lines: Lines,
    text: &'a str,
}

/// One for each source that has text. They are read one at a time.
pub fn coverage(wiki: &Wiki) -> impl Iterator<Item = SourceCoverage> {
    let citations = Citations::default();
    let originals = wiki
        .sources()
        .into_iter()
        .filter(|it| wiki.original_of(it).is_none());
    originals.filter_map(move |found| {
        let path = wiki.root().show_path(&found.path(wiki.root()));
        match lines_of(wiki, &found, &citations) {
            Ok(lines) => return (!lines.is_empty()).then(|| SourceCoverage::of(path, lines)),
            Err(error) if error.is::<Skipped>() => {}
            Err(error) if files::is_disk_failure(&error) => trouble(format!("{path}: {error}")),
            Err(error) => note(format!("{path}: it cannot be read: {error:#}")),
        }
        None
    })
}

/// The lines of a source that say something, each with its number and its fate.
fn lines_of(
    wiki: &Wiki,
    found: &Found,
    citations: &Citations,
) -> Result<Vec<(usize, String, Fate)>> {
    let document = Document::open(wiki.root(), found, &wiki.converters)?;
    let known = wiki.catalogue.references.get(&found.file);
    let ledger = wiki.reading_of(&document)?;
    let texts: Vec<&str> = document.text.lines().collect();
    let mut fates = vec![None; texts.len()];
    let mut give = |(from, to): Lines, fate| {
        let own = fates.iter_mut().take(to).skip(from.saturating_sub(1));
        own.for_each(|it| *it = fate);
    };
    for passage in passages::of(&document.text) {
        let fate = match &passage.key {
            key if ledger.skipped.contains(key) => Fate::PassedOver,
            key if ledger.read.contains(key) => Fate::Left,
            _ => Fate::Unread,
        };
        give(passage.lines, Some(fate));
    }
    let source = Source::new(document.evidence());
    let cited = known
        .iter()
        .flat_map(|it| cited_lines(wiki, (found, it), &source, citations));
    cited
        .flatten()
        .for_each(|lines| give(lines, Some(Fate::Cited)));
    let outline = &document.outline;
    give(
        (1, outline.text[..outline.body_start].lines().count()),
        None,
    );
    for heading in &outline.body().headings {
        let line = outline.line_of(heading.span.start);
        give((line, line), None);
    }
    let lines = (1..).zip(texts).zip(fates);
    let telling = lines.filter(|((_, text), _)| text.contains(char::is_alphanumeric));
    Ok(telling
        .filter_map(|((line, text), fate)| Some((line, text.to_owned(), fate?)))
        .collect())
}

impl SourceCoverage {
    fn of(path: String, lines: Vec<(usize, String, Fate)>) -> SourceCoverage {
        let whole: usize = lines.iter().map(|(_, text, _)| text.len()).sum();
        let percent = |fate: Fate| {
            let own = lines.iter().filter(|it| it.2 == fate);
            (100.0 * own.map(|(_, text, _)| text.len()).sum::<usize>() as f64 / whole as f64)
                .round()
        };
        let [cited, passed_over, left, unread] =
            [Fate::Cited, Fate::PassedOver, Fate::Left, Fate::Unread].map(percent);
        let runs = lines
            .chunk_by(|a, b| a.2 == b.2)
            .filter(|run| run[0].2 == Fate::Left);
        SourceCoverage {
            path,
            of: "source",
            share: cited / 100.0,
            passed_over: passed_over / 100.0,
            left: left / 100.0,
            unread: unread / 100.0,
            left_lines: runs.map(|run| (run[0].0, run[run.len() - 1].0)).collect(),
            summary: format!(
                "{cited}% cited, {passed_over}% passed over, {left}% left, {unread}% not read"
            ),
            left_texts: lines
                .into_iter()
                .filter(|it| it.2 == Fate::Left)
                .map(|it| (it.0, it.1))
                .collect(),
        }
    }

    /// A record for each line that was left.
    pub fn left(&self) -> impl Iterator<Item = impl Serialize> {
        self.left_texts.iter().map(|(line, text)| LeftLine {
            from: "source",
            path: &self.path,
            lines: (*line, *line),
            text,
        })
    }
}
