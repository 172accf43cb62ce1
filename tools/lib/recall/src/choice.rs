//! Choosing among the candidates: nothing twice, nothing without what replaces it, and no more than the budget holds.

use anyhow::{Result, ensure};
use okf_text::{analyse, text, tokens};
use rustc_hash::FxHashSet;

use crate::answer::{Answer, Shown};
use crate::candidates::{At, Candidate, Candidates};
use crate::passage::Passage;
use crate::question::Words;
use crate::verdict::Verdict;
use crate::{Purpose, excerpt};

/// No text has more bytes than this to a token, to speak of.
const BYTES_PER_TOKEN: usize = 6;
/// After the first choice that does not fit, so many more are tried.
const FURTHER_TRIES: usize = 6;
/// A later passage may be on the subject of the best if it has this share of its words.
const SUBJECT_SHARE: f32 = 0.4;
/// A line with this share of the best score is shown beside its claim, if that has left out a figure or most of it.
const STRONG_SHARE: f32 = 0.7;
/// A claim stands for a line though it lacks words of the question that the line has, up to this share of them.
const LACKING_SHARE: f32 = 0.25;

/// The answer that these candidates give.
pub fn answer(candidates: &Candidates) -> Result<Answer> {
    let verdict = Verdict::of(candidates);
    let mut chooser = Chooser {
        candidates,
        taken: FxHashSet::default(),
        texts: FxHashSet::default(),
        group: Vec::new(),
    };
    let (mut groups, mut bytes) = (Vec::new(), 0);
    let mut waiting = in_order(candidates, &verdict).into_iter();
    let room = candidates.recall.budget.saturating_mul(BYTES_PER_TOKEN);
    while groups.len() < verdict.most
        && (bytes < room || groups.len() < FURTHER_TRIES)
        && let Some(candidate) = waiting.next()
    {
        let group = chooser.group_for(candidate);
        bytes += group.iter().map(|it| it.text.len()).sum::<usize>();
        groups.extend((!group.is_empty()).then_some(group));
    }
    let is_kept_back = |it: &&Candidate| it.found.score >= verdict.lowest_floor && !verdict.is_miss;
    let mut rest = candidates.ranked.iter().take_while(is_kept_back);
    let has_more = rest.any(|it| !chooser.group_for(*it).is_empty());
    fitted(Answer::new(candidates, &verdict, has_more), &groups)
}

/// The candidates that are good enough, the best first. The newest on the subject of the best are never the ones left out.
fn in_order(candidates: &Candidates, verdict: &Verdict) -> Vec<Candidate> {
    let Candidates {
        question, ranked, ..
    } = candidates;
    let mut order: Vec<Candidate> = ranked
        .iter()
        .copied()
        .take_while(|it| it.found.score >= verdict.floor)
        .collect();
    let Some(best) = ranked
        .first()
        .filter(|_| !verdict.is_miss && question.time.is_none())
    else {
        return order;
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
    let (with_all, with_some) = (newest(1.0), newest(SUBJECT_SHARE));
    order.splice(1..1, with_some);
    order.splice(0..0, with_all);
    order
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
            .filter(|_| passage.is_row || self.candidates.question.is_for_news());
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
        for opponent in candidates.opponents(page, place) {
            self.take_statement(opponent);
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
        let is_strong = ranked.first().is_some_and(|best| {
            self.candidates.get(line.at).found.score >= STRONG_SHARE * best.found.score
        });
        let drops_much = dropped.len() * 3 > terms.len() * 2
            || dropped
                .iter()
                .any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        dropped.is_empty() || !(lacks_words || (is_strong && drops_much))
    }
}
