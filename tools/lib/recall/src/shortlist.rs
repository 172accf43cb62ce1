//! The pages of a large wiki that some questions may be about. Counting a page's words is far cheaper than cutting it
//! into statements, so only these are cut.

use okf_bundle::Bundle;
use okf_cache::postings::{self, Counter, Posting};
use okf_cache::{Fact, Shelf};
use okf_rank::search::{WHOLE, count};
use okf_stream::parallel;
use okf_text::analyse::{self, SATURATION};
use okf_text::vocabulary::Vocabulary;
use rustc_hash::FxHashSet;

use crate::question::Question;

/// A wiki of up to so many pages is cut whole, and of a larger one so many.
const MOST: usize = 200;
/// The most pages for one question.
const MOST_EACH: usize = 12;
/// How far length is evened out. It is little, since the statement that matters may stand in a page about much else.
const LENGTH_SHARE: f32 = 0.4;

/// Places among `pages`, in order. The best page of each question comes before the second best of any.
pub fn of(
    bundle: &Bundle,
    pages: &[&str],
    questions: &[Question],
    vocabulary: &Vocabulary,
) -> Vec<usize> {
    if pages.len() <= MOST {
        return (0..pages.len()).collect();
    }
    let describe = |number: usize, counter: &mut Counter| {
        let page = bundle.read(pages[number]);
        counter.speak(page.language(bundle.root.language()).language);
        count(counter, page.title(pages[number]), [WHOLE, 0]);
        page.aliases()
            .iter()
            .for_each(|alias| count(counter, alias, [WHOLE, 0]));
        count(counter, page.body_text(), [WHOLE, 0]);
        counter.end_text();
        Fact {
            value: page.body_text().len() as f32,
            lasts: page.is_readable(),
        }
    };
    // Short runs are soon stored again after an edit, and long ones are quicker to count where nothing is stored.
    let shelf = match Shelf::is_worthwhile_for_sources(pages.len()) {
        true => Shelf::of_sources(
            &bundle.root.dir,
            &format!("page words {:?}", bundle.root.language()),
            pages,
            0,
        ),
        false => Shelf::none(pages),
    };
    let gathered = postings::gather(&shelf, vocabulary, describe);
    let usual = (gathered.facts.iter().sum::<f32>() / pages.len() as f32).max(1.0);
    let lengths = Vec::from_iter(
        gathered
            .facts
            .iter()
            .map(|it| 1.0 - LENGTH_SHARE + LENGTH_SHARE * it / usual),
    );
    let ranked = parallel::map(questions.iter().collect(), |it| {
        best(it, &gathered.postings, &lengths)
    });
    let by_rank =
        (0..MOST_EACH).flat_map(|rank| ranked.iter().filter_map(move |it| it.get(rank).copied()));
    let mut seen = FxHashSet::default();
    let mut chosen = Vec::from_iter(by_rank.filter(|page| seen.insert(*page)).take(MOST));
    chosen.sort_unstable();
    chosen
}

/// By BM25, the best first.
fn best(question: &Question, postings: &[Vec<Posting>], lengths: &[f32]) -> Vec<usize> {
    let mut scores = vec![0.0f32; lengths.len()];
    let words = question.words.iter().filter(|word| !word.is_of_date);
    for list in words
        .flat_map(|word| &word.terms)
        .map(|term| &postings[*term as usize])
    {
        let rarity = analyse::rarity(lengths.len(), list.len().max(1));
        for Posting { text, weights } in list {
            let times = f32::from(weights[0]) / f32::from(WHOLE) / lengths[*text as usize];
            scores[*text as usize] += rarity * times / (times + SATURATION);
        }
    }
    let mut pages = Vec::from_iter((0..scores.len()).filter(|page| scores[*page] > 0.0));
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    if pages.len() > MOST_EACH {
        pages.select_nth_unstable_by(MOST_EACH, order);
        pages.truncate(MOST_EACH);
    }
    pages.sort_unstable_by(order);
    pages
}
