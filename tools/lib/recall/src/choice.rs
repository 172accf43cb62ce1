//! Choosing among the candidates: nothing twice, nothing without what replaces it, and no more than the budget holds.

use anyhow::{Result, ensure};
use okf_text::{analyse, text, tokens};
use rustc_hash::FxHashSet;

use crate::answer::{Answer, Shown};
use crate::candidates::{At, Candidate, Candidates};
use crate::passage::{Passage, Shape};
use crate::question::Words;
use crate::verdict::Verdict;
use crate::{Purpose, excerpt, words};

/// No text has more bytes than this to a token, to speak of.
const BYTES_PER_TOKEN: usize = 6;
/// About what the date and the place of a passage add to it.
const FRAME_BYTES: usize = 40;
/// After the first choice that does not fit, so many more are tried.
const FURTHER_TRIES: usize = 6;
/// A later passage may be on the subject of the best if it has this share of its words.
const SUBJECT_SHARE: f32 = 0.4;
/// A line with this share of the best score is shown beside its claim, if that has left out a figure or most of it.
const STRONG_SHARE: f32 = 0.7;
/// A claim stands for a line though it lacks words of the question that the line has, up to this share of them.
const LACKING_SHARE: f32 = 0.25;
/// Below this share of the best score, it does so whatever it lacks.
const FAIR_SHARE: f32 = 0.6;

/// The answer that these candidates give.
pub fn answer(candidates: &Candidates) -> Result<Answer> {
    let verdict = Verdict::of(candidates);
    let mut chooser = Chooser {
        candidates,
        taken: FxHashSet::default(),
        texts: FxHashSet::default(),
        group: Vec::new(),
    };
    let (mut groups, mut bytes, mut seen, mut weaker) = (Vec::new(), 0, 0, Vec::new());
    let room = candidates.recall.budget.saturating_mul(BYTES_PER_TOKEN);
    let newest = newest(candidates, &verdict);
    let ranked = candidates.ranked.iter().map(|it| (*it, false));
    let mut order: Vec<(Candidate, bool)> = ranked.collect();
    for (place, candidate) in newest {
        order.insert(place, (candidate, true));
    }
    for (candidate, is_newest) in order {
        if groups.len() >= verdict.most || (bytes >= room && groups.len() >= FURTHER_TRIES) {
            break;
        }
        if !is_newest
            && !verdict.is_worth(
                candidates.question,
                &candidate.found,
                seen,
                bytes as f32 / room as f32,
            )
        {
            weaker.extend(verdict.may_be_worth(&candidate.found).then_some(candidate));
            continue;
        }
        let group = chooser.group_for(candidate);
        seen |= candidate.found.had;
        bytes += group
            .iter()
            .map(|it| it.text.len() + FRAME_BYTES)
            .sum::<usize>();
        groups.extend((!group.is_empty()).then_some(group));
    }
    let has_more = weaker
        .into_iter()
        .any(|it| !chooser.group_for(it).is_empty());
    fitted(Answer::new(candidates, &verdict, has_more), &groups)
}

/// The newest passages on the subject of the best, which are never the ones left out, each with its place in the order.
fn newest(candidates: &Candidates, verdict: &Verdict) -> Vec<(usize, Candidate)> {
    let Candidates {
        question, ranked, ..
    } = candidates;
    let Some(best) = ranked
        .first()
        .filter(|_| !verdict.is_miss && question.time.is_none())
    else {
        return Vec::new();
    };
    let subject = best.found.had & question.needed();
    let newest = |share: f32| {
        let is_on_subject = |it: &&Candidate| {
            it.found.said & subject != 0
                && question.weight_of(it.found.had & subject) >= share * question.weight_of(subject)
        };
        let later = ranked
            .iter()
            .rev()
            .filter(is_on_subject)
            .filter(|it| it.date > best.date);
        later.max_by_key(|it| it.date).copied()
    };
    let placed = |(place, share)| Some((place, newest(share)?));
    [(1, SUBJECT_SHARE), (0, 1.0)]
        .into_iter()
        .filter_map(placed)
        .collect()
}

/// The answer with as many of the groups as its budget holds.
fn fitted(mut answer: Answer, groups: &[Vec<Shown>]) -> Result<Answer> {
    let mut fits_with = |chosen: &[usize], has_more: bool| {
        answer.passages = chosen.iter().flat_map(|at| groups[*at].clone()).collect();
        answer.is_cut = has_more;
        tokens::fits(&answer.markdown(), answer.budget)
    };
    let all: Vec<usize> = (0..groups.len()).collect();
    if fits_with(&all, false) {
        return Ok(answer);
    }
    let count = all.partition_point(|last| fits_with(&all[..=*last], true));
    let mut chosen = all[..count].to_vec();
    for next in (count + 1..groups.len()).take(FURTHER_TRIES) {
        // It was left out in favour of the group that did not fit, which it may repeat or depend on.
        let stands_alone = groups[next].iter().all(|it| it.replaced_by.is_none());
        chosen.push(next);
        if !stands_alone || !fits_with(&chosen, true) {
            chosen.pop();
        }
    }
    let fits = fits_with(&chosen, true);
    let least = tokens::count(&answer.markdown());
    ensure!(
        fits,
        "--budget {} is too small even to say what was left out; give at least {least}",
        answer.budget
    );
    Ok(answer)
}

struct Chooser<'a> {
    candidates: &'a Candidates<'a>,
    taken: FxHashSet<At>,
    /// What has been shown, each with the words of the question that it had there. A sentence under another heading
    /// that the question names is another fact.
    texts: FxHashSet<(String, Words)>,
    /// What is shown together or not at all.
    group: Vec<Shown>,
}

impl Chooser<'_> {
    /// What must be added to show a candidate. It is nothing if that has been said.
    fn group_for(&mut self, candidate: Candidate) -> Vec<Shown> {
        match candidate.at {
            At::Source(line) => self.take_line(line, candidate),
            At::Page(..) if self.candidates.recall.purpose == Purpose::Writer => {}
            At::Page(..) => self.take_statement(candidate.at),
        }
        std::mem::take(&mut self.group)
    }

    fn is_new(&mut self, passage: &Passage, candidate: &Candidate) -> bool {
        let heads = passage
            .under
            .iter()
            .filter(|_| passage.shape == Shape::Row || self.candidates.question.is_for_news());
        let said: String = heads
            .map(|it| it.text.as_str())
            .chain([&*passage.text])
            .collect();
        let above = candidate.found.had & !candidate.found.said;
        self.texts.insert((text::statement_key(&said), above))
    }

    fn take_statement(&mut self, at: At) {
        let (candidates, At::Page(page, place)) = (self.candidates, at) else {
            return;
        };
        let candidate = candidates.get(at);
        if !candidates.recall.window.admits(candidate.date) || !self.taken.insert(at) {
            return;
        }
        if !self.is_new(&candidates.library.page(page).passages[place], &candidate) {
            return;
        }
        if let Some(successor) = candidates.replacement(page, place).and_then(|it| it.at) {
            self.take_statement(successor);
        }
        self.group.push(candidates.show_statement(page, place));
        self.take_antecedent(page, place);
        for opponent in candidates.opponents(page, place) {
            self.take_statement(opponent);
        }
    }

    /// "It relaxes him" comes with the sentence before it. In the lead of a page, "it" is what the title names.
    fn take_antecedent(&mut self, page: usize, place: usize) {
        let statements = self.candidates.library.page(page);
        let passage = &statements.passages[place];
        let is_first = self.group.len() == 1;
        if is_first
            && passage.tie.is_close()
            && !passage.under.is_empty()
            && words::points_back(&passage.text)
        {
            self.take_statement(At::Page(page, place - 1));
        }
    }

    fn take_line(&mut self, line: usize, candidate: Candidate) {
        let candidates = self.candidates;
        let is_first_time = self.taken.insert(candidate.at);
        let Some((source, passage)) = is_first_time
            .then(|| candidates.library.sources.passage(line))
            .flatten()
        else {
            return;
        };
        let mut claims: Vec<Candidate> = candidates
            .citing
            .get(&line)
            .into_iter()
            .flatten()
            .map(|at| candidates.get(*at))
            .collect();
        claims.retain(|it| candidates.recall.window.admits(it.date));
        claims.sort_by(Candidate::order);
        // The line is as much out of date as a claim that says the same.
        let is_replaced = |it: &&Candidate| matches!(it.at, At::Page(page, place) if candidates.replacement(page, place).is_some());
        let replaced: Vec<At> = claims.iter().filter(is_replaced).map(|it| it.at).collect();
        if candidates.recall.purpose != Purpose::Writer {
            replaced.iter().for_each(|at| self.take_statement(*at));
            if self.is_caught(&passage, &candidate, &claims) {
                return;
            }
        }
        if self.is_new(&passage, &candidate) {
            self.group.push(candidates.show_line(
                source,
                passage,
                &candidate,
                !replaced.is_empty(),
            ));
        }
    }

    /// Whether the claims on a line say what it has for this question. If one more is needed for that, it is taken.
    fn is_caught(&mut self, passage: &Passage, line: &Candidate, claims: &[Candidate]) -> bool {
        let (mut shown, others): (Vec<Candidate>, Vec<Candidate>) =
            claims.iter().partition(|it| self.taken.contains(&it.at));
        if !shown.is_empty() && self.say_as_much(&shown, passage, line) {
            return true;
        }
        let Some(next) = others.first() else {
            return false;
        };
        shown.push(*next);
        let is_caught = self.say_as_much(&shown, passage, line);
        if is_caught {
            self.take_statement(next.at);
        }
        is_caught
    }

    fn say_as_much(&self, claims: &[Candidate], passage: &Passage, line: &Candidate) -> bool {
        let Candidates {
            question,
            library,
            ranked,
            ..
        } = self.candidates;
        let said = line.found.said & question.needed();
        if said == 0 {
            return true;
        }
        let mut known = format!(
            "{} {}",
            question.text,
            passage.speaker.as_deref().unwrap_or_default()
        );
        for claim in claims {
            if let At::Page(page, place) = claim.at {
                let page = library.page(page);
                known += &format!(" {} {}", page.title, page.passages[place].text);
            }
        }
        let known = analyse::terms(&known);
        let terms = analyse::terms(&excerpt::matching(
            &passage.text,
            question,
            library.vocabulary,
        ));
        let dropped: Vec<&String> = terms.iter().filter(|term| !known.contains(term)).collect();
        let lacking = claims
            .iter()
            .fold(said, |lacking, it| lacking & !it.found.had);
        let lacks_words = question.weight_of(lacking) > LACKING_SHARE * question.weight_of(said);
        let strength = self.candidates.get(line.at).found.score
            / ranked.first().map_or(1.0, |best| best.found.score);
        let drops_much = dropped.len() * 3 > terms.len() * 2
            || dropped
                .iter()
                .any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        dropped.is_empty()
            || !((lacks_words && strength >= FAIR_SHARE)
                || (drops_much && strength >= STRONG_SHARE))
    }
}
