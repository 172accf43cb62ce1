//! Following the best statements to the pages that they link to or name, when they leave a part of the question open.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::candidates::Candidates;
use crate::index::Match;

/// The pages that are followed, and how many statements of each besides its first.
const PAGES: usize = 3;
const STATEMENTS: usize = 3;
/// The share of the best score that a page needs to be followed.
const LEAST_SHARE: f32 = 0.5;
/// The share of the gap to the statement that led to it, which a statement closes if nothing else was named there.
const SHARE: f32 = 0.85;
/// What is left of that for an opening sentence which has none of the open words.
const BLIND_SHARE: f32 = 0.8;
/// The most pages that are read for this.
const MOST_TARGETS: usize = 20;

/// A statement that links to a page or names it.
struct Lead {
    from: (usize, usize),
    /// The best statement of its page.
    best: Match,
    to: usize,
    share: f32,
}

pub fn follow(candidates: &mut Candidates) -> Result<()> {
    let best_of = |(page, all): (&usize, &Vec<Match>)| {
        Some((
            *page,
            *all.iter().max_by(|a, b| a.score.total_cmp(&b.score))?,
        ))
    };
    let mut pages: Vec<(usize, Match)> = candidates.statements.iter().filter_map(best_of).collect();
    pages.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let needed = candidates.question.needed();
    let Some(&(_, top)) = pages.first().filter(|(_, top)| needed & !top.had != 0) else {
        return Ok(());
    };
    pages.retain(|(_, best)| best.score > LEAST_SHARE * top.score);
    let of_page = |&(page, best): &(usize, Match)| leads_of(candidates, page, best);
    let mut leads: Vec<Lead> = pages.iter().take(PAGES).flat_map(of_page).collect();
    leads.sort_by(|a, b| (b.best.score * b.share).total_cmp(&(a.best.score * a.share)));
    leads.truncate(MOST_TARGETS);
    candidates.read(leads.iter().map(|it| it.to).collect())?;
    let own = candidates.statements.clone();
    for lead in leads {
        raise(candidates, &own, &lead);
    }
    Ok(())
}

fn leads_of(candidates: &Candidates, number: usize, best: Match) -> Vec<Lead> {
    let (library, scored) = (candidates.library, &candidates.statements[&number]);
    let page = library.page(number);
    let mut places: Vec<usize> = (0..scored.len())
        .filter(|at| scored[*at].score > 0.0)
        .collect();
    places.sort_by(|a, b| scored[*b].score.total_cmp(&scored[*a].score));
    let mut leads = Vec::new();
    for (rank, at) in places.into_iter().enumerate() {
        if rank >= STATEMENTS && at > 0 {
            continue;
        }
        let (text, span) = (&page.passages[at].text, page.backings[at].span.clone());
        let targets = library
            .hops
            .named_in(number, text, page.page.body().links_in(span));
        // A sentence that leads everywhere says little about any one place.
        let share = SHARE * (scored[at].score / best.score).sqrt()
            / targets.values().sum::<f32>().max(1.0).powf(0.25);
        let lead = |(to, sureness): (usize, f32)| Lead {
            from: (number, at),
            best,
            to,
            share: share * sureness,
        };
        leads.extend(targets.into_iter().map(lead));
    }
    leads
}

/// Raises the statement of the page led to that has the most of the open words, and the one that led there with it.
fn raise(candidates: &mut Candidates, own: &BTreeMap<usize, Vec<Match>>, lead: &Lead) {
    let (question, window) = (candidates.question, candidates.recall.window);
    let open = question.needed() & !lead.best.had;
    let Some(statements) = own.get(&lead.to) else {
        return;
    };
    let page = candidates.library.page(lead.to);
    let worth = |at: &usize| question.weight_of(statements[*at].said & open);
    let admitted = (0..statements.len()).filter(|at| window.admits(page.passages[*at].date));
    let Some(at) = admitted.rev().max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
        return;
    };
    let share = lead.share * if worth(&at) > 0.0 { 1.0 } else { BLIND_SHARE };
    let score = statements[at].score + (lead.best.score - statements[at].score).max(0.0) * share;
    let near = statements[at].had | own[&lead.from.0][lead.from.1].had;
    for (page, at) in [(lead.to, at), lead.from] {
        if let Some(found) = candidates.statements.get_mut(&page).map(|all| &mut all[at]) {
            found.score = found.score.max(score);
            found.near |= near;
        }
    }
}
