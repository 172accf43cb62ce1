//! `okf-pack`: as much of some pages as a budget allows, and an account of the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;
use okf_bundle::{Page, PageRef, Passage};
use okf_evidence::{Assessor, Doubt};
use okf_text::markdown::escape;
use okf_text::text::{self, shell_word};
use okf_text::{analyse, paths, secrets, tokens};
use rustc_hash::FxHashSet;

use crate::symbols;

/// What to pack, and how.
pub struct Pack {
    /// The best first.
    pages: Vec<PageRef>,
    budget: usize,
    /// Only one line for each page.
    toc: bool,
    assessor: Assessor,
}

/// Past this many pages, too few are shown for it to be worth reading all of them for their successors.
const MOST_FOLLOWED: usize = 200;

/// A text that is being filled. Its parts are counted one by one, which overcounts a little and never under.
struct Filling {
    text: String,
    left: usize,
    /// How many pages have been given in some form.
    done: usize,
    /// The first page that was not given whole.
    first_cut: Option<usize>,
}

/// A page, or a passage of a source in the shape of one.
fn read_masked(at: &PageRef) -> Page {
    match Passage::named_by(at) {
        Some(passage) => Page::plain(escape::code_block("", &secrets::mask(&passage.text))),
        None => at.read_masked().without_line_links(),
    }
}

impl Filling {
    /// Adds some form of the next page, if that leaves `spare` tokens.
    fn add(&mut self, part: &str, spare: usize) -> bool {
        let fits = tokens::fits(part, self.left.saturating_sub(spare));
        if fits {
            self.left = self.left.saturating_sub(tokens::count(part));
            self.text += part;
            self.done += 1;
        }
        fits
    }
}

impl Pack {
    /// A pack of these pages, the best first. A page that has been replaced comes after its successor.
    pub fn new(given: &[PageRef], budget: usize, toc: bool, now: Timestamp) -> Pack {
        let assessor = Assessor::new(now);
        let mut pages = Vec::new();
        for (index, at) in given.iter().enumerate() {
            let successor = (index < MOST_FOLLOWED && Passage::named_by(at).is_none())
                .then(|| assessor.successor(at, &at.read()))
                .flatten();
            pages.extend(successor.map(|file| PageRef { file, ..at.clone() }));
            pages.push(at.clone());
        }
        if pages.len() > given.len() {
            let mut seen = FxHashSet::default();
            pages.retain(|at| seen.insert((at.path(), Passage::named_by(at).map(|it| it.lines))));
        }
        Pack {
            pages,
            budget,
            toc,
            assessor,
        }
    }

    /// The Markdown. It is an error if the budget cannot even hold the count of the pages.
    pub fn render(&self) -> Result<String> {
        // Most often everything fits, and then nothing need be kept back for an account of the rest.
        let everything = self.fill(0, false);
        if everything.done == self.pages.len() && everything.first_cut.is_none() {
            return Ok(everything.text);
        }
        let mut reserve = tokens::count(&self.account(0, 0, self.budget / 2));
        loop {
            let filling = self.fill(reserve, true);
            let first_cut = filling.first_cut.unwrap_or(filling.done);
            let account = self.account(filling.done, first_cut, filling.left + reserve);
            let gap = if filling.text.is_empty() { "" } else { "\n\n" };
            let text = [filling.text.trim_end(), gap, &account].concat();
            match tokens::count(&text).saturating_sub(self.budget) {
                0 => return Ok(text),
                over if filling.done > 0 => reserve += over + 4,
                _ => bail!(
                    "--budget {} is too small even to say what was left out; give at least {}",
                    self.budget,
                    tokens::count(&text)
                ),
            }
        }
    }

    fn fill(&self, reserve: usize, shares_out: bool) -> Filling {
        let mut filling = Filling {
            text: String::new(),
            left: self.budget.saturating_sub(reserve),
            done: 0,
            first_cut: None,
        };
        while let Some(at) = self.pages.get(filling.done).filter(|_| !self.toc) {
            let spare = shares_out.then(|| self.room_for_lines(filling.done));
            if !filling.add(&self.whole(at, &read_masked(at)), spare.unwrap_or(0)) {
                break;
            }
        }
        filling.first_cut = (filling.done < self.pages.len()).then_some(filling.done);
        if shares_out {
            self.add_sections(&mut filling);
            self.add_lines(&mut filling);
        }
        filling
    }

    /// A line for each of the others says more than the end of one page does, so some room is kept for them.
    fn room_for_lines(&self, done: usize) -> usize {
        ((self.pages.len() - done - 1) * 40).min(self.budget / 5)
    }

    fn add_sections(&self, filling: &mut Filling) {
        // Among many pages in no order of merit, a part of one says less than the lines that it would displace.
        let mut records = self.pages.iter().filter_map(|at| at.record.as_ref());
        let is_ranked = records.any(|record| record.raw("score").is_some());
        if self.toc || (!is_ranked && self.pages.len() - filling.done > 5) {
            return;
        }
        while let Some(at) = self.pages.get(filling.done) {
            let spare = self.room_for_lines(filling.done);
            let mut room = filling.left.saturating_sub(spare);
            // The first of several takes half, so that the next has its turn.
            if filling.done + 1 < self.pages.len() && room > 400 {
                room /= 2;
            }
            let sections = self.best_sections(at, &read_masked(at), room);
            if !sections.is_some_and(|sections| filling.add(&sections, 0)) {
                break;
            }
        }
    }

    fn add_lines(&self, filling: &mut Filling) {
        for at in &self.pages[filling.done..] {
            if !filling.add(&self.line(at, &read_masked(at)), 0) {
                break;
            }
        }
    }

    /// The tier that still holds, the status, and `current` or else what speaks against the page.
    /// Beside that comes a line for each of its statements that is disputed or corrected.
    fn standing(&self, at: &PageRef, page: &Page) -> (String, Vec<String>) {
        // A review is of the page as it is on disk.
        let is_masked = page.text.contains(secrets::MASK);
        let unmasked = is_masked.then(|| at.read());
        let on_disk = unmasked.as_ref().unwrap_or(page);
        let standing = self.assessor.standing(at, on_disk);
        let word = |doubt: &Doubt| match (doubt, &standing.successor, &page.error) {
            (Doubt::Expired, ..) => "stale".to_owned(),
            (Doubt::Superseded, Some(id), _) => {
                let path = at.root.show(&format!("{id}.md"));
                format!("superseded by {}", text::one_line(&path))
            }
            (Doubt::Unreadable, _, Some(error)) => {
                format!("unreadable, {}", escape::inline(&error.message))
            }
            _ => doubt.name().to_owned(),
        };
        let mut doubts: Vec<String> = standing.doubts.iter().map(word).collect();
        if !standing.disputed.is_empty() && !standing.doubts.contains(&Doubt::Disputed) {
            doubts.push(text::count(standing.disputed.len(), "disputed statement"));
        }
        let doubts = if doubts.is_empty() {
            "current".to_owned()
        } else {
            doubts.join(", ")
        };
        let tier = standing.reviews.trust().name();
        let words = format!("{tier}, {}, {doubts}", escape::inline(page.status()));
        let start =
            |statement: &str| escape::inline(&text::shorten(&text::one_line(statement), 160));
        let disputed = standing
            .disputed
            .iter()
            .map(|it| format!("Disputed: {}", start(it)));
        let corrected = standing.corrected.iter().map(|it| {
            format!(
                "Its source was corrected: {} The correction: {}",
                start(&it.statement),
                escape::inline(&it.correction)
            )
        });
        (words, disputed.chain(corrected).collect())
    }

    /// The path of a page, and its standing in brackets; and those lines.
    fn label(&self, at: &PageRef, page: &Page) -> (String, Vec<String>) {
        let path = text::one_line(&at.path());
        match Passage::named_by(at).map(|passage| passage.lines) {
            Some((from, to)) => (format!("{path}:{from}-{to} (source)"), Vec::new()),
            None => {
                let (standing, warnings) = self.standing(at, page);
                (format!("{path} ({standing})"), warnings)
            }
        }
    }

    /// The label, and the title and the description unless the body has them, and the lines that warn of statements.
    fn header(&self, at: &PageRef, page: &Page) -> String {
        let heading = page.body().headings.first();
        let title =
            Some(page.title(&at.file)).filter(|title| heading.is_none_or(|it| it.text != *title));
        let description = page
            .description()
            .filter(|it| !page.body_text().contains(it));
        let (label, warnings) = self.label(at, page);
        let mut header = format!("==> {label} <==");
        for line in title.into_iter().chain(description) {
            header += &format!("\n{}", escape::line_start(&escape::inline(line)));
        }
        header.extend(warnings.iter().map(|it| format!("\n{it}")));
        header
    }

    fn whole(&self, at: &PageRef, page: &Page) -> String {
        let named = symbols::named(at, page, &self.assessor);
        let body = text::with_newline(
            named
                .as_ref()
                .unwrap_or(page)
                .body_text()
                .trim_matches(['\r', '\n']),
            "\n",
        );
        format!("{}\n\n{body}\n\n", self.header(at, page))
    }

    fn line(&self, at: &PageRef, page: &Page) -> String {
        let description = page.description().map_or(String::new(), |words| {
            format!(": {}", escape::inline(&text::shorten(words, 160)))
        });
        let title = escape::inline(&text::shorten(page.title(&at.file), 100));
        format!("- {} {title}{description}\n", self.label(at, page).0)
    }

    /// The sections that best answer the search which found the page, else its first ones, in their own order.
    fn best_sections(&self, at: &PageRef, page: &Page, room: usize) -> Option<String> {
        let mut shown = self.header(at, page) + "\n(Only some sections are shown.)\n\n";
        let mut left = room.saturating_sub(tokens::count(&shown));
        if left < 20 {
            return None;
        }
        let named = symbols::named(at, page, &self.assessor);
        let page = named.as_ref().unwrap_or(page);
        let mut pieces = pieces(page, left.max(100));
        sort_by_worth(&mut pieces, at, page);
        pieces.truncate(200);
        pieces.retain(|(_, piece)| {
            let rest = left.checked_sub(tokens::count(piece) + 1);
            left = rest.unwrap_or(left);
            rest.is_some()
        });
        pieces.sort_unstable();
        for (_, piece) in &pieces {
            shown.extend([&text::with_newline(piece.trim(), "\n"), "\n\n"]);
        }
        (!pieces.is_empty()).then_some(shown)
    }

    /// Counts of the pages from `done` on, by folder as finely as `room` allows, and the command that shows more.
    fn account(&self, done: usize, first_cut: usize, room: usize) -> String {
        let rest = &self.pages[done..];
        let factor = if self.toc && rest.is_empty() { 1 } else { 4 };
        let budget = self.budget.saturating_mul(factor).max(4000);
        let command = self.command_for(&self.pages[first_cut..], budget);
        let closing = format!("More: {}\n", escape::code(&command));
        let mut folders = BTreeMap::<String, usize>::new();
        for at in rest {
            let folder = at.root.show(paths::folder(&at.file));
            *folders.entry(folder).or_default() += 1;
        }
        let depths = folders.keys().map(|folder| folder.split('/').count());
        let Some(deepest) = depths.max() else {
            return closing;
        };
        let count = text::count(rest.len(), "page");
        for depth in (1..=deepest).rev() {
            let lines = folder_lines(&folders, depth);
            let account = format!("{count} not shown:\n{lines}\n{closing}");
            if tokens::fits(&account, room) {
                return account;
            }
        }
        format!("{count} not shown. {closing}")
    }

    /// The command that shows the pages which were cut: a few of them whole, and more as a table of contents.
    fn command_for(&self, cut: &[PageRef], budget: usize) -> String {
        if cut.iter().any(|at| Passage::named_by(at).is_some()) {
            // No operand names some lines of a source.
            return format!("… | okf-pack --budget {budget}");
        }
        let [first, _, _, _, ..] = cut else {
            let paths: Vec<_> = cut.iter().map(|at| shell_word(&at.path())).collect();
            return format!("okf-pack --budget {budget} {}", paths.join(" "));
        };
        let pack = format!("okf-pack --toc --budget {budget}");
        if let Some(query) = query_of(first) {
            let query = shell_word(&text::one_line(&query));
            let root = shell_word(&first.root.shown);
            return format!("okf-search {query} -k {} {root} | {pack}", self.pages.len());
        }
        let holds_all = |folder: &&str| cut.iter().all(|at| paths::is_within(&at.file, folder));
        let folder = paths::folders_above(&first.file).find(holds_all);
        let folder = first.root.show(folder.unwrap_or_default());
        format!("{pack} {}", shell_word(&folder))
    }
}

/// The query of the search that found a page.
fn query_of(at: &PageRef) -> Option<String> {
    at.record.as_ref()?.text("query")
}

/// The sections of a page in pieces of about `size` tokens, each with its offset. Those with no prose are left out.
fn pieces(page: &Page, size: usize) -> Vec<(usize, &str)> {
    let is_prose = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
    let headings = page
        .body()
        .headings
        .iter()
        .map(|heading| heading.span.start);
    let mut pieces = Vec::new();
    let mut start = page.body_start;
    for end in headings.chain([page.text.len()]) {
        for piece in tokens::split_roughly(&page.text[start..end], size) {
            if piece.lines().any(is_prose) {
                pieces.push((start, piece));
            }
            start += piece.len();
        }
        start = end;
    }
    pieces
}

/// Puts first the piece with the line that a search found, and then those with the most of its terms.
fn sort_by_worth(pieces: &mut [(usize, &str)], at: &PageRef, page: &Page) {
    let wanted = analyse::terms(&query_of(at).unwrap_or_default());
    let best_line = at.record.as_ref().and_then(|it| it.get::<usize>("line"));
    pieces.sort_by_cached_key(|&(start, piece)| {
        let lines = || page.line_of(start)..=page.line_of(start + piece.trim_end().len());
        let has_line = best_line.is_some_and(|line| lines().contains(&line));
        let terms = match wanted.is_empty() {
            true => Vec::new(),
            false => analyse::terms(piece),
        };
        let found = wanted.iter().filter(|term| terms.contains(term));
        Reverse((has_line, found.count()))
    });
}

/// A line for each folder with its count of pages. Those deeper than `depth` count for the one above.
fn folder_lines(folders: &BTreeMap<String, usize>, depth: usize) -> String {
    let mut merged = BTreeMap::<String, usize>::new();
    for (folder, count) in folders {
        let names: Vec<&str> = folder.split('/').take(depth).collect();
        *merged.entry(names.join("/")).or_default() += count;
    }
    let line =
        |(folder, count): (String, usize)| format!("- {}/: {count}\n", text::one_line(&folder));
    merged.into_iter().map(line).collect()
}
