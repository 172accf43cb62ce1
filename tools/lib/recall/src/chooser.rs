//! What must be added to an answer to show one more candidate: nothing twice, and nothing without what goes with it.

use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::Shown;
use crate::candidates::{At, Candidate, Candidates};
use crate::passage::{Passage, Shape};
use crate::question::Words;
use crate::{Purpose, caught, words};

/// The most other places that are named for one text.
const MOST_REPEATS: usize = 3;
/// The most passages that are shown of what stands in the place of lost evidence.
const MOST_CHANGED: usize = 2;

/// A statement of the history comes with the one that has this share of its terms, which may say how things stand now.
const PRESENT_SHARE: f32 = 0.5;

/// A text that has been shown.
struct Said {
    path: String,
    line: usize,
    /// The line of what it stands under there.
    head: Option<usize>,
    /// The words of the question that it has from its setting.
    above: Words,
    repeats: Vec<String>,
}

/// What two spellings of one text share. A mail may quote it.
fn key(said: &str) -> String {
    let lines = said.lines().map(|line| line.trim_start_matches(['>', ' ']));
    text::statement_key(&String::from_iter(lines))
}

pub struct Chooser<'a> {
    candidates: &'a Candidates<'a>,
    taken: FxHashSet<At>,
    said: FxHashMap<String, Vec<Said>>,
    /// What is shown together or not at all.
    group: Vec<Shown>,
}

impl<'a> Chooser<'a> {
    pub fn new(candidates: &'a Candidates) -> Chooser<'a> {
        Chooser {
            candidates,
            taken: FxHashSet::default(),
            said: FxHashMap::default(),
            group: Vec::new(),
        }
    }

    /// What must be added to show a candidate. It is nothing if that has been said.
    pub fn group_for(&mut self, candidate: Candidate) -> Vec<Shown> {
        match candidate.at {
            At::Source(line) => self.take_line(line, candidate),
            At::Page(..) if self.candidates.recall.purpose == Purpose::Writer => {}
            At::Page(..) => self.take_statement(candidate.at),
        }
        std::mem::take(&mut self.group)
    }

    /// Names the other places that were found for the words of a passage.
    pub fn add_repeats(&self, shown: &mut Shown) {
        let mut all = self.said.get(&key(&shown.text)).into_iter().flatten();
        let own = all.find(|it| it.path == shown.path && it.line == shown.lines.0);
        shown.also = own.map(|it| it.repeats.clone()).unwrap_or_default();
    }

    /// Whether a passage says something new. The same sentence does so under another heading of one file, or under a
    /// name that the question has. Otherwise its place is noted with the first.
    fn is_new(&mut self, path: String, passage: &Passage, candidate: &Candidate) -> bool {
        let is_entry = |text: &str| {
            passage.speaker.is_some()
                || (passage.date.is_some() && text.contains(|c: char| c.is_ascii_digit()))
        };
        let head = passage
            .under
            .last()
            .filter(|it| !is_entry(&it.text))
            .map(|it| it.line);
        let above = candidate.found.had & !candidate.found.said;
        let is_same = |it: &&mut Said| {
            (it.above == above || passage.shape == Shape::Envelope)
                && (it.path != path || it.head == head || passage.shape == Shape::Listing)
        };
        let all = self.said.entry(key(&passage.text)).or_default();
        let line = passage.lines.0;
        if let Some(first) = all.iter_mut().find(is_same) {
            let is_known =
                matches!(candidate.at, At::Source(at) if self.candidates.citing.contains_key(&at));
            first.repeats.extend(
                (first.repeats.len() < MOST_REPEATS && !is_known).then(|| format!("{path}:{line}")),
            );
            return false;
        }
        all.push(Said {
            path,
            line,
            head,
            above,
            repeats: Vec::new(),
        });
        true
    }

    fn take_statement(&mut self, at: At) {
        let (candidates, At::Page(number, place)) = (self.candidates, at) else {
            return;
        };
        let (candidate, page) = (candidates.get(at), candidates.library.page(number));
        let passage = &page.passages[place];
        if !candidates.recall.window.admits(candidate.date)
            || !self.taken.insert(at)
            || !self.is_new(page.at.path(), passage, &candidate)
        {
            return;
        }
        let successors = candidates.replacement(number, place).into_iter();
        successors
            .flat_map(|it| it.at)
            .for_each(|it| self.take_statement(it));
        self.group.push(candidates.show_statement(number, place));
        self.take_what_follows(number, place);
    }

    /// Takes what a statement that has just been taken is not understood without.
    fn take_what_follows(&mut self, number: usize, place: usize) {
        let (candidates, page) = (self.candidates, self.candidates.library.page(number));
        let passage = &page.passages[place];
        // "It relaxes him" comes with the sentence before. In the lead of a page, "it" is what the title names.
        let points_back = passage.tie.is_close()
            && !passage.under.is_empty()
            && words::points_back(&passage.text);
        if let Some(before) = place
            .checked_sub(1)
            .filter(|_| points_back && self.group.len() == 1)
        {
            self.take_statement(At::Page(number, before));
        }
        let present = page
            .is_history(place)
            .then(|| page.most_like(&passage.text));
        if let Some((now, _)) = present
            .flatten()
            .filter(|(_, share)| *share >= PRESENT_SHARE)
        {
            self.take_statement(At::Page(number, now));
        }
        let opponents = candidates.opponents(number, place).into_iter();
        opponents
            .flat_map(|it| it.at)
            .for_each(|it| self.take_statement(it));
        let changed = page.backings[place].cited.iter().filter(|it| !it.stands);
        for line in changed
            .flat_map(|it| it.passages(&candidates.library.sources))
            .take(MOST_CHANGED)
        {
            let now = candidates.get(At::Source(line));
            if candidates.recall.window.admits(now.date) {
                self.take_line(line, now);
            }
        }
    }

    fn take_line(&mut self, line: usize, candidate: Candidate) {
        let candidates = self.candidates;
        let read = self
            .taken
            .insert(candidate.at)
            .then(|| candidates.library.sources.passage(line));
        let Some((source, passage)) = read.flatten() else {
            return;
        };
        let citing = candidates.citing.get(&line).into_iter().flatten();
        let mut claims: Vec<Candidate> = citing.map(|at| candidates.get(*at)).collect();
        claims.retain(|it| candidates.recall.window.admits(it.date));
        claims.sort_by(Candidate::order);
        // The line is as much out of date as a claim that says the same.
        let is_replaced = |at: &At| match *at {
            At::Page(page, place) => candidates.replacement(page, place).is_some(),
            At::Source(_) => false,
        };
        let replaced: Vec<At> = claims.iter().map(|it| it.at).filter(is_replaced).collect();
        if candidates.recall.purpose != Purpose::Writer {
            replaced.iter().for_each(|at| self.take_statement(*at));
            if self.is_caught(&passage, &candidate, &claims) {
                return;
            }
        }
        if self.is_new(source.path(), &passage, &candidate) {
            let shown = candidates.show_line(source, passage, &candidate, !replaced.is_empty());
            self.group.push(shown);
        }
    }

    /// Whether the claims on a line say what it has for this question. If one more is needed for that, it is taken.
    fn is_caught(&mut self, passage: &Passage, line: &Candidate, claims: &[Candidate]) -> bool {
        let (mut shown, others): (Vec<Candidate>, Vec<Candidate>) =
            claims.iter().partition(|it| self.taken.contains(&it.at));
        if !shown.is_empty() && caught::by(self.candidates, &shown, passage, line) {
            return true;
        }
        let Some(next) = others.first() else {
            return false;
        };
        shown.push(*next);
        let is_caught = caught::by(self.candidates, &shown, passage, line);
        if is_caught {
            self.take_statement(next.at);
        }
        is_caught
    }
}
