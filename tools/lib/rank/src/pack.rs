//! `okf-pack`: as much of some pages as a budget allows, and an account of the rest.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;
use okf_bundle::{Page, PageRef};
use okf_evidence::{Assessor, Doubt};
use okf_text::markdown::escape;
use okf_text::text::{self, shell_word};
use okf_text::{analyse, paths, tokens};
use rustc_hash::FxHashSet;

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

/// A page for a model's context. Masking comes before cutting, which could part a secret from its label.
fn read_masked(at: &PageRef) -> Page {
    let page = at.read();
    match okf_text::secrets::mask(&page.text) {
        std::borrow::Cow::Owned(text) => Page::parse(text).under(page.version),
        std::borrow::Cow::Borrowed(_) => page,
    }
}

impl Filling {
    /// Adds a part if it leaves `spare` tokens.
    fn add(&mut self, part: &str, spare: usize) -> bool {
        let fits = tokens::fits(part, self.left.saturating_sub(spare));
        if fits {
            self.left = self.left.saturating_sub(tokens::count(part));
            self.text += part;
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
            let successor = (index < MOST_FOLLOWED)
                .then(|| assessor.successor(at, &at.read()))
                .flatten();
            pages.extend(successor.map(|file| PageRef { file, ..at.clone() }));
            pages.push(at.clone());
        }
        if pages.len() > given.len() {
            let mut seen = FxHashSet::default();
            pages.retain(|at| seen.insert(at.path()));
        }
        Pack {
            pages,
            budget,
            toc,
            assessor,
        }
    }

    /// The pages, successors included.
    pub fn pages(&self) -> &[PageRef] {
        &self.pages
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
            let account = self.account(
                filling.done,
                filling.first_cut.unwrap_or(filling.done),
                filling.left + reserve,
            );
            let text = [
                filling.text.trim_end(),
                if filling.text.is_empty() { "" } else { "\n\n" },
                &account,
            ]
            .concat();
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
        // A line for each of the others says more than the end of one page does, so some room is kept for them.
        let for_lines = |done: usize| {
            if shares_out {
                ((self.pages.len() - done - 1) * 40).min(self.budget / 5)
            } else {
                0
            }
        };
        while let Some(at) = self.pages.get(filling.done).filter(|_| !self.toc) {
            let page = read_masked(at);
            let whole = format!(
                "{}\n\n{}\n\n",
                self.header(at, &page),
                text::with_newline(page.body_text().trim_matches(['\r', '\n']), "\n")
            );
            if !filling.add(&whole, for_lines(filling.done)) {
                break;
            }
            filling.done += 1;
        }
        filling.first_cut = (filling.done < self.pages.len()).then_some(filling.done);
        if !shares_out {
            return filling;
        }
        // Among many pages in no order of merit, a part of one says less than the lines that it would displace.
        let is_ranked = self.pages.iter().any(|at| {
            at.record
                .as_ref()
                .is_some_and(|it| it.raw("score").is_some())
        });
        let gives_sections = !self.toc && (is_ranked || self.pages.len() - filling.done <= 5);
        while let Some(at) = self.pages.get(filling.done).filter(|_| gives_sections) {
            let room = filling.left.saturating_sub(for_lines(filling.done));
            // The first of several takes half, so that the next has its turn.
            let room = if filling.done + 1 < self.pages.len() && room > 400 {
                room / 2
            } else {
                room
            };
            if !self
                .best_sections(at, &read_masked(at), room)
                .is_some_and(|sections| filling.add(&sections, 0))
            {
                break;
            }
            filling.done += 1;
        }
        while self
            .pages
            .get(filling.done)
            .is_some_and(|at| filling.add(&self.line(at, &read_masked(at)), 0))
        {
            filling.done += 1;
        }
        filling
    }

    /// The tier that still holds, the status, and `current` or else what speaks against the page.
    fn standing(&self, at: &PageRef, page: &Page) -> String {
        // A review is of the page as it is on disk.
        let unmasked = page
            .text
            .contains(okf_text::secrets::MASK)
            .then(|| at.read());
        let standing = self
            .assessor
            .standing(at, unmasked.as_ref().unwrap_or(page));
        let word = |doubt: &Doubt| match (doubt, &standing.successor, &page.error) {
            (Doubt::Expired, ..) => "stale".to_owned(),
            (Doubt::Superseded, Some(id), _) => {
                format!(
                    "superseded by {}",
                    text::one_line(&at.root.show(&format!("{id}.md")))
                )
            }
            (Doubt::Unreadable, _, Some(error)) => {
                format!("unreadable, {}", escape::inline(&error.message))
            }
            _ => doubt.name().to_owned(),
        };
        let doubts: Vec<String> = standing.doubts.iter().map(word).collect();
        let doubts = if doubts.is_empty() {
            "current".to_owned()
        } else {
            doubts.join(", ")
        };
        format!(
            "{}, {}, {doubts}",
            standing.reviews.trust().name(),
            escape::inline(page.status())
        )
    }

    fn header(&self, at: &PageRef, page: &Page) -> String {
        let title = page.title(&at.file);
        let about = [
            Some(title).filter(|title| {
                page.body()
                    .headings
                    .first()
                    .is_none_or(|it| it.text != *title)
            }),
            page.description()
                .filter(|it| !page.body_text().contains(it)),
        ];
        let about: String = about
            .into_iter()
            .flatten()
            .map(|line| format!("\n{}", escape::line_start(&escape::inline(line))))
            .collect();
        format!(
            "==> {} ({}) <=={about}",
            text::one_line(&at.path()),
            self.standing(at, page)
        )
    }

    fn line(&self, at: &PageRef, page: &Page) -> String {
        let description = page.description().map_or(String::new(), |it| {
            format!(": {}", escape::inline(&text::shorten(it, 160)))
        });
        format!(
            "- {} ({}) {}{description}\n",
            text::one_line(&at.path()),
            self.standing(at, page),
            escape::inline(&text::shorten(page.title(&at.file), 100))
        )
    }

    /// The sections that best answer the search which found the page, else its first ones, in their own order.
    fn best_sections(&self, at: &PageRef, page: &Page, room: usize) -> Option<String> {
        let header = format!(
            "{}\n(Only some sections are shown.)\n\n",
            self.header(at, page)
        );
        let mut left = room
            .checked_sub(tokens::count(&header))
            .filter(|left| *left >= 20)?;
        let starts: Vec<usize> = [page.body_start]
            .into_iter()
            .chain(page.body().headings.iter().map(|it| it.span.start))
            .chain([page.text.len()])
            .collect();
        let sections = starts
            .windows(2)
            .map(|pair| (pair[0], &page.text[pair[0]..pair[1]]));
        let pieces = sections.flat_map(|(start, section)| {
            tokens::split_roughly(section, left.max(100))
                .into_iter()
                .scan(start, |at, piece| {
                    Some((std::mem::replace(at, *at + piece.len()), piece))
                })
        });
        let wanted = analyse::terms(
            &at.record
                .as_ref()
                .and_then(|record| record.text("query"))
                .unwrap_or_default(),
        );
        let best_line = at
            .record
            .as_ref()
            .and_then(|record| record.get::<usize>("line"));
        let worth = |(start, piece): &(usize, &str)| {
            let has_line = best_line.is_some_and(|line| {
                (page.line_of(*start)..=page.line_of(start + piece.trim_end().len()))
                    .contains(&line)
            });
            let terms = if wanted.is_empty() {
                Vec::new()
            } else {
                analyse::terms(piece)
            };
            std::cmp::Reverse((
                has_line,
                wanted.iter().filter(|term| terms.contains(term)).count(),
            ))
        };
        let has_prose = |piece: &str| {
            piece
                .lines()
                .any(|line| !line.trim().is_empty() && !line.starts_with('#'))
        };
        let mut pieces: Vec<(usize, &str)> = pieces.filter(|(_, piece)| has_prose(piece)).collect();
        pieces.sort_by_cached_key(worth);
        pieces.truncate(200);
        pieces.retain(|(_, piece)| {
            left.checked_sub(tokens::count(piece) + 1)
                .inspect(|rest| left = *rest)
                .is_some()
        });
        pieces.sort_unstable();
        (!pieces.is_empty()).then(|| {
            pieces.iter().fold(header, |shown, (_, piece)| {
                shown + &text::with_newline(piece.trim(), "\n") + "\n\n"
            })
        })
    }

    /// Counts of the pages from `done` on, by folder as finely as `room` allows, and the command that shows more.
    fn account(&self, done: usize, first_cut: usize, room: usize) -> String {
        let rest: Vec<String> = self.pages[done..]
            .iter()
            .map(|at| at.root.show(paths::folder(&at.file)))
            .collect();
        let mut folders = BTreeMap::<&str, usize>::new();
        rest.iter()
            .for_each(|folder| *folders.entry(folder).or_default() += 1);
        let cut = &self.pages[first_cut..];
        let more = self
            .budget
            .saturating_mul(if self.toc && rest.is_empty() { 1 } else { 4 })
            .max(4000);
        let command = match cut {
            [first, _, _, _, ..] => {
                let holds_all =
                    |folder: &&str| cut.iter().all(|at| paths::is_within(&at.file, folder));
                let folder = paths::folders_above(&first.file)
                    .find(holds_all)
                    .unwrap_or_default();
                match first
                    .record
                    .as_ref()
                    .and_then(|record| record.text("query"))
                {
                    Some(query) => {
                        let (query, root) = (
                            shell_word(&text::one_line(&query)),
                            shell_word(&first.root.shown),
                        );
                        format!(
                            "okf-search {query} -k {} {root} | okf-pack --toc --budget {more}",
                            self.pages.len()
                        )
                    }
                    None => format!(
                        "okf-pack --toc --budget {more} {}",
                        shell_word(&first.root.show(folder))
                    ),
                }
            }
            _ => format!(
                "okf-pack --budget {more} {}",
                cut.iter()
                    .take(3)
                    .map(|at| shell_word(&at.path()))
                    .collect::<Vec<_>>()
                    .join(" ")
            ),
        };
        let closing = format!("More: {}\n", escape::code(&command));
        let mut depth = folders
            .keys()
            .map(|folder| folder.matches('/').count() + 1)
            .max()
            .unwrap_or(0);
        while depth > 0 {
            let mut merged = BTreeMap::<String, usize>::new();
            folders.iter().for_each(|(folder, count)| {
                *merged
                    .entry(folder.split('/').take(depth).collect::<Vec<_>>().join("/"))
                    .or_default() += count
            });
            let lines: String = merged
                .iter()
                .map(|(folder, count)| format!("- {}/: {count}\n", text::one_line(folder)))
                .collect();
            let account = format!(
                "{} not shown:\n{lines}\n{closing}",
                text::count(rest.len(), "page")
            );
            if tokens::fits(&account, room) {
                return account;
            }
            depth -= 1;
        }
        if rest.is_empty() {
            closing
        } else {
            format!("{} not shown. {closing}", text::count(rest.len(), "page"))
        }
    }
}
