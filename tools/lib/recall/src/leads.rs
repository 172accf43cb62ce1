//! From a question to the pages that it names, and from there to those that they link to or name, when they leave a
//! part of the question open.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::candidates::Candidates;
use crate::index::Match;

/// The pages that are followed, the statements of each, and the pages that one may lead to with none of the open words.
const PAGES: usize = 3;
const STATEMENTS: usize = 16;
const BLIND_LEADS: usize = 4;
/// The share of the best score that a page needs to be followed, unless the question names it.
const LEAST_SHARE: f32 = 0.8;
/// The share of the best score that a page has if the question may name it, and what is added as that gets surer.
const NAMED_SHARE: (f32, f32) = (0.5, 0.45);
/// The share of the gap to the page that led to it, which a statement closes if nothing else was named there.
const SHARE: f32 = 0.85;
/// What is left of that for an opening sentence which has none of the open words.
const BLIND_SHARE: f32 = 0.85;
/// How much less a sentence leads for fitting the question less, and for leading to many pages, as powers.
const FIT_POWER: f32 = 0.25;
const SPREAD_POWER: f32 = 0.25;
/// The statements that are shown for naming a page of the question, and the share of its score that they get.
const BACK_LEADS: usize = 2;
const BACK_SHARE: f32 = 0.5;
/// The share of the question that must be open for any page to be followed.
const OPEN_SHARE: f32 = 0.1;
/// The most pages that are read for this.
const MOST_TARGETS: usize = 20;

/// A page that is followed.
#[derive(Clone, Copy)]
struct Seed {
    page: usize,
    /// Its best statement.
    best: Match,
    is_named: bool,
}

/// A statement that links to a page or names it.
struct Lead {
    seed: Seed,
    from: usize,
    to: usize,
    share: f32,
}

pub fn follow(candidates: &mut Candidates) -> Result<()> {
    let named = candidates.library.hops.named_by(&candidates.question.text);
    candidates.read(named.keys().copied().take(MOST_TARGETS).collect())?;
    let own = candidates.statements.clone();
    let seeds = seeds(candidates, &named);
    let needed = candidates.question.needed();
    if seeds
        .first()
        .is_none_or(|top| candidates.question.share_of(needed & !top.best.had) < OPEN_SHARE)
    {
        return Ok(());
    }
    let mut leads: Vec<Lead> = seeds
        .iter()
        .flat_map(|seed| leads_of(candidates, *seed, &own[&seed.page]))
        .collect();
    leads.sort_by(|a, b| (b.seed.best.score * b.share).total_cmp(&(a.seed.best.score * a.share)));
    leads.truncate(MOST_TARGETS);
    candidates.read(leads.iter().map(|it| it.to).collect())?;
    let (own, mut blind) = (candidates.statements.clone(), BTreeMap::new());
    for lead in leads {
        let left = blind
            .entry(lead.seed.page)
            .or_insert(BLIND_LEADS * usize::from(lead.seed.is_named));
        raise(candidates, &own, &lead, left);
    }
    for seed in seeds.iter().filter(|it| it.is_named) {
        lead_back(candidates, seed);
    }
    Ok(())
}

/// The pages to follow. Each that the question names has its best statement raised, since a question that compares two
/// things needs both.
fn seeds(candidates: &mut Candidates, named: &BTreeMap<usize, f32>) -> Vec<Seed> {
    let all = candidates.statements.values().flatten();
    let top = all.fold(0.0, |top, it| it.score.max(top));
    let mut seeds = Vec::new();
    for (&page, statements) in &mut candidates.statements {
        let best = statements
            .iter_mut()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score));
        let Some(best) = best.filter(|it| it.score > 0.0) else {
            continue;
        };
        let sureness = named.get(&page);
        if let Some(sureness) = sureness {
            let share = NAMED_SHARE.0 + NAMED_SHARE.1 * sureness;
            best.score += (top - best.score) * share;
        }
        if sureness.is_some() || best.score >= LEAST_SHARE * top {
            seeds.push(Seed {
                page,
                best: *best,
                is_named: sureness.is_some(),
            });
        }
    }
    seeds.sort_by(|a, b| b.best.score.total_cmp(&a.best.score));
    seeds.truncate(PAGES);
    seeds
}

fn leads_of(candidates: &Candidates, seed: Seed, scored: &[Match]) -> Vec<Lead> {
    let (library, page) = (candidates.library, candidates.library.page(seed.page));
    let mut places: Vec<usize> = (0..scored.len())
        .filter(|at| scored[*at].score > 0.0)
        .collect();
    places.sort_by(|a, b| scored[*b].score.total_cmp(&scored[*a].score));
    let mut leads = Vec::<Lead>::new();
    for &from in places.iter().take(STATEMENTS) {
        let (text, span) = (&page.passages[from].text, page.backings[from].span.clone());
        let targets = library
            .hops
            .named_in(seed.page, text, page.page.body().links_in(span));
        let fit = (scored[from].score / scored[places[0]].score).powf(FIT_POWER);
        let share = SHARE * fit / targets.values().sum::<f32>().max(1.0).powf(SPREAD_POWER);
        for (to, sureness) in targets {
            if leads.iter().all(|known| known.to != to) {
                leads.push(Lead {
                    seed,
                    from,
                    to,
                    share: share * sureness.sqrt(),
                });
            }
        }
    }
    leads
}

/// Raises the best statements of other pages that name the seed. What is missing from a page is often said of it there.
fn lead_back(candidates: &mut Candidates, seed: &Seed) {
    let (library, mut naming) = (candidates.library, Vec::new());
    for (&page, statements) in candidates
        .statements
        .iter_mut()
        .filter(|it| *it.0 != seed.page)
    {
        let Some((at, best)) = statements
            .iter_mut()
            .enumerate()
            .max_by(|a, b| a.1.score.total_cmp(&b.1.score))
        else {
            continue;
        };
        let named = library
            .hops
            .named_in(page, &library.page(page).passages[at].text, []);
        naming.extend((best.score > 0.0 && named.contains_key(&seed.page)).then_some(best));
    }
    naming.sort_by(|a, b| b.score.total_cmp(&a.score));
    for found in naming.into_iter().take(BACK_LEADS) {
        found.score = found.score.max(seed.best.score * BACK_SHARE);
        found.needs_no_words = true;
    }
}

/// Raises the statement of the page led to that has the most of the open words, and the one that led there with it.
/// If none has any, it raises the first, while there are `blind` leads left.
fn raise(
    candidates: &mut Candidates,
    own: &BTreeMap<usize, Vec<Match>>,
    lead: &Lead,
    blind: &mut usize,
) {
    let (question, window, best) = (
        candidates.question,
        candidates.recall.window,
        lead.seed.best,
    );
    let open = question.needed() & !best.had;
    let Some(statements) = own.get(&lead.to) else {
        return;
    };
    let page = candidates.library.page(lead.to);
    let worth = |at: &usize| question.weight_of(statements[*at].said & open);
    let admitted = (0..statements.len()).filter(|at| window.admits(page.passages[*at].date));
    let Some(at) = admitted.rev().max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
        return;
    };
    let share = match worth(&at) > 0.0 {
        true => lead.share,
        false if *blind == 0 => return,
        false => {
            *blind -= 1;
            lead.share * BLIND_SHARE
        }
    };
    let score = statements[at].score + (best.score - statements[at].score).max(0.0) * share;
    for (page, place) in [(lead.to, at), (lead.seed.page, lead.from)] {
        if let Some(found) = candidates
            .statements
            .get_mut(&page)
            .map(|all| &mut all[place])
        {
            found.score = found.score.max(score);
            found.near |= best.had;
            found.needs_no_words = true;
        }
    }
}
