//! Some statements of a page in their sections, with its lead and its headings. Each has a number, by which a reply
//! can change it alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use okf_bundle::{Bundle, Claims, Page, Statement};
use okf_text::markdown::{self, BlockKind};
use okf_text::{paths, text};

use crate::briefed::Numbered;

/// How many bytes are shown of a lead, of that of a page that matters most, of one statement, of a description, and of
/// the headings with nothing under them.
const LEAD: usize = 120;
const LONG_LEAD: usize = 400;
const STATEMENT: usize = 1000;
const DESCRIPTION: usize = 200;
const HEADINGS: usize = 300;
/// About what its number and a share of a date and a heading add to a statement.
const MARGIN: usize = 16;

/// A part of a page.
pub struct Excerpt {
    pub file: String,
    pub page: Page,
    /// Places among the page's `claimable`.
    chosen: BTreeSet<usize>,
    /// The date of each statement that has one, by its key.
    dates: BTreeMap<String, String>,
    /// For each place, about what showing it costs. Code is not shown.
    sizes: Vec<Option<usize>>,
    /// For each place, whether it means little without the sentence before.
    leans: Vec<bool>,
    /// The places that stand under `History`.
    history: Vec<usize>,
}

impl Excerpt {
    /// Only the start of the lead.
    pub fn of(bundle: &Bundle, file: &str) -> Result<Excerpt> {
        let page = bundle.read(file);
        let claims = Claims::load(bundle, file, Some(&page))?.all;
        let dated = claims
            .iter()
            .filter_map(|it| Some((it.key(), it.date()?.to_owned())));
        let (all, history) = (page.claimable(), page.history());
        let size = |it: &Statement| {
            (it.block.kind != BlockKind::Code).then(|| it.text.len().min(STATEMENT) + MARGIN)
        };
        Ok(Excerpt {
            file: file.to_owned(),
            chosen: lead_of(&page, &all, LEAD).collect(),
            dates: dated.collect(),
            leans: (0..all.len())
                .map(|at| {
                    at > 0
                        && all[at - 1].block.span == all[at].block.span
                        && okf_recall::leans_back(&all[at].text)
                })
                .collect(),
            sizes: all.iter().map(size).collect(),
            history: (0..all.len())
                .filter(|at| history.contains(&all[*at].span.start))
                .collect(),
            page: page.clone(),
        })
    }

    /// About what a statement would add. Nothing, if it is shown already or cannot be.
    pub fn size_of(&self, at: usize) -> usize {
        let own = self
            .with_antecedent(at)
            .filter(|at| !self.chosen.contains(at));
        own.filter_map(|at| self.sizes[at]).sum()
    }

    /// A statement that can be shown, after the one that says what its "it" is.
    fn with_antecedent(&self, at: usize) -> impl Iterator<Item = usize> {
        let first = at - usize::from(self.leans.get(at) == Some(&true));
        (first..=at).filter(|at| self.sizes.get(*at).is_some_and(Option::is_some))
    }

    /// Shows more of the lead, which is where a page says how things stand.
    pub fn show_lead(&mut self) {
        self.chosen
            .extend(lead_of(&self.page, &self.page.claimable(), LONG_LEAD));
    }

    pub fn is_history(&self, at: usize) -> bool {
        self.history.binary_search(&at).is_ok()
    }

    /// Shows a statement too.
    pub fn choose(&mut self, at: usize) {
        self.chosen.extend(Vec::from_iter(self.with_antecedent(at)));
    }

    /// Its text. Its statements are added to those that have numbers.
    pub fn render(&self, numbered: &mut Vec<Numbered>) -> String {
        let (page, all) = (&self.page, self.page.claimable());
        let mut lines = vec![self.head()];
        let (mut section, mut table, mut date, mut seen) = (None, None, None, BTreeSet::new());
        for (at, statement) in self.chosen.iter().map(|at| (*at, &all[*at])) {
            let heading = heading_of(page, statement);
            if let Some(heading) = heading.filter(|_| heading != section) {
                let past = if self.is_history(at) && !is_history(page, heading) {
                    " (in the history)"
                } else {
                    ""
                };
                lines.push(format!(
                    "#{}{past}",
                    page.body().headings[heading].text.trim()
                ));
                seen.insert(heading);
            }
            let head = page
                .body()
                .head_of(statement.block)
                .map(|it| it.span.clone());
            if let Some(head) = head.clone().filter(|_| head != table) {
                lines.push(markdown::plain_text(&page.text[head]));
            }
            (section, table) = (heading, head);
            numbered.push(Numbered::at(&self.file, &all, at));
            let own = self.dates.get(&text::statement_key(&statement.text));
            if own != std::mem::replace(&mut date, own) {
                lines.push(format!("({})", own.map_or("no date", String::as_str)));
            }
            lines.push(format!("{} {{{}}}", words_of(statement), numbered.len()));
        }
        lines.extend(self.other_headings(&seen));
        lines
            .iter()
            .map(|line| text::one_line(line) + "\n")
            .collect()
    }

    fn head(&self) -> String {
        let title = text::shorten(self.page.title(&self.file), DESCRIPTION);
        let description = text::shorten(self.page.description().unwrap_or_default(), DESCRIPTION);
        format!("{}: {title}. {description}", paths::id(&self.file))
    }

    fn other_headings(&self, seen: &BTreeSet<usize>) -> Option<String> {
        let (page, history) = (&self.page, self.page.history());
        let titles = usize::from(page.opening_heading().is_some());
        let headings = page.body().headings.iter().enumerate().skip(titles);
        let is_entry = |at: usize, start: usize| history.contains(&start) && !is_history(page, at);
        let others =
            headings.filter(|(at, it)| !seen.contains(at) && !is_entry(*at, it.span.start));
        let others = Vec::from_iter(others.map(|(_, it)| format!("#{}", it.text.trim()))).join(" ");
        (!others.is_empty()).then(|| format!("Also {}", text::shorten(&others, HEADINGS)))
    }
}

/// The places of the first statements of a page's lead, as many as fit so many bytes, and at least one.
fn lead_of(page: &Page, all: &[Statement], most: usize) -> Range<usize> {
    let lead = all
        .iter()
        .take_while(|it| heading_of(page, it).is_none() && it.block.kind == BlockKind::Paragraph);
    let mut bytes = 0;
    let is_near_start = |(at, it): &(usize, &Statement)| {
        bytes += it.text.len();
        *at == 0 || bytes <= most
    };
    0..lead.enumerate().take_while(is_near_start).count()
}

fn words_of(statement: &Statement) -> String {
    let words = text::shorten(&statement.text, STATEMENT);
    match statement.block.kind {
        BlockKind::TableRow => format!("| {words} |"),
        BlockKind::Item(_) => format!("- {words}"),
        _ => words.into_owned(),
    }
}

fn is_history(page: &Page, heading: usize) -> bool {
    let history = page.history();
    !history.is_empty() && page.body().headings[heading].span.start == history.start
}

/// The place of the heading that a statement stands under, unless that is the title.
fn heading_of(page: &Page, statement: &Statement) -> Option<usize> {
    let above = page
        .body()
        .headings
        .partition_point(|it| it.span.start < statement.span.start);
    above
        .checked_sub(1)
        .filter(|at| *at > 0 || page.opening_heading().is_none())
}
