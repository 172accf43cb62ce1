//! The sources in a brief, with their lines numbered.

use anyhow::{Result, ensure};
use okf_evidence::Lines;
use okf_ingest::source::Document;
use okf_stream::Refusal;
use okf_text::markdown::{self, BlockKind, escape};
use okf_text::{paths, text, tokens};

use super::{Brief, mentions, recorded_texts, related};
use crate::task::{Reading, Task};
use crate::{passages, wiki};

/// Some lines with their numbers. Blank ones are left out.
pub(super) fn numbered(text: &str, ranges: &[Lines]) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let range = |&(from, to): &Lines| {
        let shown = (from.max(1)..=to.min(lines.len()))
            .filter(|number| !lines[number - 1].trim().is_empty());
        shown
            .map(|number| format!("{number} {}\n", lines[number - 1].trim_end()))
            .collect::<String>()
    };
    escape::code_block(
        "",
        &ranges.iter().map(range).collect::<Vec<_>>().join("…\n"),
    )
}

impl Brief<'_> {
    /// The sources, as far as they fit, and then the pages that they bear on. What does not fit stays unread.
    pub(super) fn read(&mut self, reads: &mut Vec<Reading>) -> Result<()> {
        let mut taken = self.wiki.catalogue.blank();
        let mut about = String::new();
        let mut resources = Vec::new();
        for (at, reading) in reads.iter_mut().enumerate() {
            let source = self.wiki.open_source(&reading.found, &mut taken)?;
            ensure!(
                source.document.hash == reading.hash,
                Refusal(format!(
                    "{} has changed; run okf-todo again",
                    reading.found.location()
                ))
            );
            wiki::assume(&self.checker, self.wiki.root(), &source)?;
            let all = passages::of(&source.document.text);
            let mut due: Vec<_> = all
                .iter()
                .filter(|it| {
                    reading
                        .lines
                        .iter()
                        .any(|lines| passages::overlap(*lines, it.lines))
                })
                .collect();
            let is_whole = due.len() == all.len();
            let mut shown = self.source(&source.document, &reading.lines, is_whole);
            while !tokens::fits(&shown, self.room * 4 / 5) && due.len() > 1 {
                due.truncate(due.len() * 3 / 4);
                reading.lines = passages::ranges(due.iter().copied());
                shown = self.source(&source.document, &reading.lines, false);
            }
            if !self.add_within(&shown, self.room) {
                ensure!(
                    at > 0,
                    "{}: not one passage fits this brief; raise --budget",
                    reading.found.location()
                );
                break;
            }
            about += &shown;
            resources.push(source.resource);
        }
        reads.truncate(resources.len());
        self.add_related(&about, &resources)
    }

    fn source(&self, document: &Document, lines: &[Lines], is_whole: bool) -> String {
        let name = escape::code(&self.wiki.source_name(&document.found.file, &document.title));
        let facts = [
            ("title", Some(&document.title)),
            ("date", document.facts.date.as_ref()),
            ("author", document.facts.author.as_ref()),
        ];
        let facts: Vec<String> = facts
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} {}", escape::code(value?))))
            .collect();
        let warnings: String = document
            .warnings
            .iter()
            .map(|it| format!(" Not all could be read: {}.", escape::inline(it)))
            .collect();
        let mut ranges = lines.to_vec();
        let mut extent = "";
        if !is_whole {
            // A changed line means little without the heading or the table's head above it.
            let outline = &document.outline;
            let headings = &outline.body().headings;
            let heads: Vec<usize> = outline
                .body()
                .blocks
                .iter()
                .filter(|it| it.kind == BlockKind::TableHead)
                .map(|it| outline.line_of(it.span.start))
                .collect();
            for (from, _) in lines {
                let above = markdown::enclosing(
                    &headings
                        [..headings.partition_point(|it| outline.line_of(it.span.start) < *from)],
                );
                let head = document
                    .table
                    .as_ref()
                    .and_then(|table| table.rows.get(table.head))
                    .map(|row| row.line);
                let is_row = document
                    .text
                    .lines()
                    .nth(from - 1)
                    .is_some_and(|line| line.starts_with('|'));
                let head = head.or(heads.iter().copied().rfind(|line| is_row && line < from));
                let context = above
                    .iter()
                    .map(|it| outline.line_of(it.span.start))
                    .chain(head)
                    .map(|line| (line, line));
                ranges.extend(
                    context.filter(|it| !lines.iter().any(|own| passages::overlap(*own, *it))),
                );
            }
            ranges.sort_unstable();
            ranges.dedup();
            extent = if lines.is_empty() {
                " Lines were cut from it, and none added, so decline."
            } else {
                " Only the lines to be read now are shown, with the headings above them."
            };
        }
        format!(
            "# Source {name}\n\nThe file gives its {}.{extent}{warnings}\n\n{}",
            facts.join(", "),
            numbered(&document.text, &ranges)
        )
    }

    /// What the sources say of a name, and the sentences that link to it.
    pub(super) fn write(&mut self, task: &Task) -> Result<()> {
        let name = task.name.as_deref().unwrap_or_default();
        let folded = text::fold_case(paths::name(name)).replace('-', " ");
        let is_about = |text: &str| mentions(&text::fold_case(text).replace('-', " "), &folded) > 0;
        let mut said = String::from("# What pages say of it\n\n");
        for file in task.pages.iter().take(10) {
            let page = self.wiki.bundle.read(file);
            let sentences = page
                .statements()
                .into_iter()
                .filter(|it| is_about(&page.text[it.span.clone()]))
                .take(2);
            said.extend(sentences.map(|it| {
                format!(
                    "- {}: {}\n",
                    escape::code(paths::id(file)),
                    escape::code(&it.text)
                )
            }));
        }
        self.add_within(&said, self.room / 4);
        for (source, text) in recorded_texts(self.wiki) {
            let lines: Vec<&str> = text.lines().collect();
            let all = passages::of(&text);
            let found = passages::ranges(
                all.iter()
                    .filter(|it| is_about(&lines[it.lines.0 - 1..it.lines.1].join(" ")))
                    .take(8),
            );
            if !found.is_empty() {
                self.add_within(
                    &format!(
                        "# Source {}\n\n{}",
                        escape::code(&source),
                        numbered(&text, &found)
                    ),
                    self.room / 2,
                );
            }
        }
        self.add_titles(&related::pages(self.wiki, &format!("{name} {said}"), &[])?);
        Ok(())
    }
}
