//! The sources in a brief, with their lines numbered.

use anyhow::{Result, ensure};
use okf_bundle::resource::overlap;
use okf_bundle::{Ledger, Lines};
use okf_ingest::source::Document;
use okf_stream::Refusal;
use okf_text::markdown::{self, BlockKind, Heading, escape};
use okf_text::{paths, text, tokens};

use super::{Brief, fenced_under, mentions, opening, recorded_texts, related};
use crate::passages::{self, Passage};
use crate::task::{Reading, Task, Unanswered};

/// For a name that has no page: how many of the pages that link to it are quoted, and how many sentences of each.
const MOST_LINKING: usize = 10;
const MOST_SENTENCES: usize = 2;
/// How many passages of one source are shown for such a name.
const MOST_PASSAGES: usize = 8;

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
    let shown: Vec<String> = ranges.iter().map(range).collect();
    escape::code_block("", &shown.join("…\n"))
}

/// Some lines of a source with their numbers, under the name by which a reply cites it.
pub(super) fn excerpt(name: &str, text: &str, ranges: &[Lines]) -> String {
    let name = escape::code(name);
    format!("# Source {name}\n\n{}", numbered(text, ranges))
}

/// Some lines with the headings and the table's head above them, without which a changed line means little.
fn with_context(document: &Document, lines: &[Lines]) -> Vec<Lines> {
    let (outline, body) = (&document.outline, document.outline.body());
    let blocks = body.blocks.iter();
    let heads = blocks.filter(|block| block.kind == BlockKind::TableHead);
    let heads: Vec<usize> = heads.map(|head| outline.line_of(head.span.start)).collect();
    let table = document.table.as_ref();
    let of_csv = table.and_then(|table| Some(table.rows.get(table.head)?.line));
    let line_of = |heading: &Heading| outline.line_of(heading.span.start);
    let mut ranges = lines.to_vec();
    for (from, _) in lines {
        let above = &body.headings[..body.headings.partition_point(|it| line_of(it) < *from)];
        let above = markdown::enclosing(above).into_iter().map(line_of);
        let first_line = document.text.lines().nth(from - 1);
        let is_row = first_line.is_some_and(|line| line.starts_with('|'));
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
        let wiki = self.wiki;
        let mut new_pages = wiki.catalogue.new_files();
        let mut about = String::new();
        let mut resources = Vec::new();
        for reading in reads.iter_mut() {
            let source = wiki.open_source(&reading.found, &mut new_pages, &self.checker)?;
            let name = reading.found.location().to_owned();
            ensure!(
                source.document.hash == reading.hash,
                Refusal(format!("{name} has changed; run okf-todo again"))
            );
            let ledger = Ledger::load(&wiki.bundle, &source.page)?;
            let shown = self.fitted(&source.document, reading, &ledger);
            let is_first = resources.is_empty();
            // Only the first source is shown in a piece of a passage.
            if (reading.stops_at.is_some() && !is_first) || !self.add_if_fits(&shown) {
                ensure!(
                    !is_first,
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
        let most = self.room * 4 / 5;
        let all = passages::of(&document.text);
        let mut due = Vec::from_iter(all.iter().filter(|it| it.is_within(&reading.lines)));
        let begun = due.first().and_then(|first| ledger.begun.get(&first.key));
        let read_already = begun.copied();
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
        let extent = " Only a piece of a long passage is shown. Cite it by its lines all the same.";
        let head = self.head_of(document, extent);
        let (from, to) = passage.lines;
        let whole = Vec::from_iter(document.text.lines().take(to).skip(from - 1)).join("\n");
        let (before, rest) = whole.split_at(whole.floor_char_boundary(start));
        // Line numbers cost tokens too.
        let budget = (most.saturating_sub(tokens::count(&head)) * 3 / 4).max(1);
        let piece = opening(&rest[..rest.floor_char_boundary(budget * 8)], budget);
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
        let facts = Vec::from_iter(facts).join(", ");
        let warning = |what: &String| format!(" Not all could be read: {}.", escape::inline(what));
        let warnings: String = document.warnings.iter().map(warning).collect();
        format!("# Source {name}\n\nThe file gives its {facts}.{extent}{warnings}\n\n")
    }

    /// A question that no page answers, the lines that do, and the pages that they bear on.
    pub(super) fn answer(&mut self, asked: &Unanswered) -> Result<()> {
        let wiki = self.wiki;
        let mut about = format!("{}\nExpected: {}", asked.question, asked.expect.join("; "));
        self.add(&fenced_under("The question", &about));
        let (mut new_pages, mut resources) = (wiki.catalogue.new_files(), Vec::new());
        for (found, lines) in &asked.lines {
            let source = wiki.open_source(found, &mut new_pages, &self.checker)?;
            let shown =
                self.head_of(&source.document, "") + &numbered(&source.document.text, lines);
            ensure!(
                self.add_if_fits(&shown),
                "{}: its lines do not fit this brief; raise --budget",
                found.location()
            );
            about += &shown;
            resources.push(source.resource.file);
        }
        self.add_related(&about, &resources)
    }

    /// What the sources say of a name, and the sentences that link to it.
    pub(super) fn write(&mut self, task: &Task) -> Result<()> {
        let name = task.name.as_deref().unwrap_or_default();
        let folded = text::fold_case(paths::name(name)).replace('-', " ");
        let is_about = |text: &str| mentions(&text::fold_case(text).replace('-', " "), &folded) > 0;
        let mut said = String::from("# What pages say of it\n\n");
        for file in task.pages.iter().take(MOST_LINKING) {
            let page = self.wiki.bundle.read(file);
            let id = escape::code(paths::id(file));
            let statements = page.statements().into_iter();
            let naming = statements.filter(|it| is_about(&page.text[it.span.clone()]));
            for statement in naming.take(MOST_SENTENCES) {
                said += &format!("- {id}: {}\n", escape::code(&statement.text));
            }
        }
        self.add_within(&said, self.room / 4);
        for (source, text) in recorded_texts(self.wiki) {
            let lines: Vec<&str> = text.lines().collect();
            let names_it = |it: &&Passage| is_about(&lines[it.lines.0 - 1..it.lines.1].join(" "));
            let all = passages::of(&text);
            let found = passages::ranges(all.iter().filter(names_it).take(MOST_PASSAGES));
            if !found.is_empty() {
                self.add_within(&excerpt(&source, &text, &found), self.room / 2);
            }
        }
        self.add_titles(&related::pages(self.wiki, &format!("{name} {said}"), &[])?);
        Ok(())
    }
}
