//! The sources in a brief, with their lines numbered.

use anyhow::{Result, ensure};
use okf_bundle::resource::overlap;
use okf_bundle::{Ledger, Lines};
use okf_ingest::source::Document;
use okf_stream::Refusal;
use okf_text::markdown::{self, BlockKind, escape};
use okf_text::{paths, text, tokens};

use super::{Brief, mentions, recorded_texts, related};
use crate::passages::{self, Passage};
use crate::task::{Reading, Task};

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

/// Some lines with the headings and the table's head above them, without which a changed line means little.
fn with_context(document: &Document, lines: &[Lines]) -> Vec<Lines> {
    let (outline, body) = (&document.outline, document.outline.body());
    let heads = body
        .blocks
        .iter()
        .filter(|it| it.kind == BlockKind::TableHead);
    let heads: Vec<usize> = heads.map(|it| outline.line_of(it.span.start)).collect();
    let of_csv = document
        .table
        .as_ref()
        .and_then(|table| Some(table.rows.get(table.head)?.line));
    let mut ranges = lines.to_vec();
    for (from, _) in lines {
        let above = &body.headings[..body
            .headings
            .partition_point(|it| outline.line_of(it.span.start) < *from)];
        let above = markdown::enclosing(above)
            .into_iter()
            .map(|it| outline.line_of(it.span.start));
        let is_row = document
            .text
            .lines()
            .nth(from - 1)
            .is_some_and(|it| it.starts_with('|'));
        let head = of_csv.or(heads.iter().copied().rfind(|line| is_row && line < from));
        let context = above.chain(head).map(|line| (line, line));
        ranges.extend(context.filter(|it| !lines.iter().any(|own| overlap(*own, *it))));
    }
    ranges.sort_unstable();
    ranges.dedup();
    ranges
}

impl Brief<'_> {
    /// The sources, as far as they fit, and then the pages that they bear on. What does not fit stays unread.
    pub(super) fn read(&mut self, reads: &mut Vec<Reading>) -> Result<()> {
        let (mut new_pages, mut about, mut resources) =
            (self.wiki.catalogue.new_files(), String::new(), Vec::new());
        for reading in reads.iter_mut() {
            let (source, name) = (
                self.wiki
                    .open_source(&reading.found, &mut new_pages, &self.checker)?,
                reading.found.location().to_owned(),
            );
            ensure!(
                source.document.hash == reading.hash,
                Refusal(format!("{name} has changed; run okf-todo again"))
            );
            let shown = self.fitted(
                &source.document,
                reading,
                &Ledger::load(&self.wiki.bundle, &source.page)?,
            );
            // Only the first source is shown in a piece of a passage.
            if (reading.stops_at.is_some() && !resources.is_empty())
                || !self.add_within(&shown, self.room)
            {
                ensure!(
                    !resources.is_empty(),
                    "{name}: nothing of it fits this brief; raise --budget"
                );
                break;
            }
            about += &shown;
            resources.push(source.resource.file);
        }
        reads.truncate(resources.len());
        self.add_related(&about, &resources)
    }

    /// As much of a source as leaves room for some pages. The reading is cut down to that.
    fn fitted(&self, document: &Document, reading: &mut Reading, ledger: &Ledger) -> String {
        let (all, most) = (passages::of(&document.text), self.room * 4 / 5);
        let mut due: Vec<&Passage> = all
            .iter()
            .filter(|it| it.is_within(&reading.lines))
            .collect();
        let read_already = due
            .first()
            .and_then(|it| ledger.begun.get(&it.key))
            .copied();
        loop {
            reading.lines = passages::ranges(due.iter().copied());
            let (extent, lines) = match due.len() {
                0 => (
                    " Lines were cut from it, and none added, so decline.",
                    Vec::new(),
                ),
                count if count == all.len() => ("", reading.lines.clone()),
                _ => (
                    " Only the lines to be read now are shown, with the headings above them.",
                    with_context(document, &reading.lines),
                ),
            };
            let shown = self.head_of(document, extent) + &numbered(&document.text, &lines);
            match due[..] {
                _ if read_already.is_none() && tokens::fits(&shown, most) => return shown,
                [] => return shown,
                [only] => {
                    return self.piece_of(document, only, read_already.unwrap_or(0), reading, most);
                }
                _ => due.truncate(due.len() * 3 / 4),
            }
        }
    }

    /// What fits in `most` tokens of a passage that is too long for that, from its byte `start` on.
    fn piece_of(
        &self,
        document: &Document,
        passage: &Passage,
        start: usize,
        reading: &mut Reading,
        most: usize,
    ) -> String {
        let head = self.head_of(
            document,
            " Only a piece of a long passage is shown. Cite it by its lines all the same.",
        );
        let (from, to) = passage.lines;
        let whole = Vec::from_iter(document.text.lines().take(to).skip(from - 1)).join("\n");
        let (before, rest) = whole.split_at(whole.floor_char_boundary(start));
        // Line numbers cost tokens too.
        let budget = (most.saturating_sub(tokens::count(&head)) * 3 / 4).max(1);
        let piece = tokens::split(&rest[..rest.floor_char_boundary(budget * 8)], budget)
            .first()
            .copied()
            .unwrap_or_default();
        reading.stops_at = (piece.len() < rest.len()).then_some(before.len() + piece.len());
        let above = "\n".repeat(from - 1 + before.matches('\n').count());
        head + &numbered(&(above + piece), &[passage.lines])
    }

    fn head_of(&self, document: &Document, extent: &str) -> String {
        let name = escape::code(&self.wiki.source_name(&document.found.file, &document.title));
        let facts = [
            ("title", Some(&document.title)),
            ("date", document.facts.date.as_ref()),
            ("author", document.facts.author.as_ref()),
        ];
        let facts = facts
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} {}", escape::code(value?))));
        let warnings = document
            .warnings
            .iter()
            .map(|it| format!(" Not all could be read: {}.", escape::inline(it)));
        let (facts, warnings) = (
            Vec::from_iter(facts).join(", "),
            String::from_iter(warnings),
        );
        format!("# Source {name}\n\nThe file gives its {facts}.{extent}{warnings}\n\n")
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
