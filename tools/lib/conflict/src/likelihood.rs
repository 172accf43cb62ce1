//! How much a pair is worth a reader's time, as far as code can tell. It is no probability.
//!
//! It is how alike the two are in their topic, times what speaks for a conflict. Likeness alone finds statements that
//! agree, and most of all those that were copied from each other.

use crate::said::{self, Said};
use crate::signals::Signal;

/// The weight of a term that only one side has. Its own rarity is known only if a statement with it was looked up, and a
/// pair is to weigh the same in every scan.
const TERM: f64 = 0.6;
/// Sharing less than this may be chance, however short the statements are.
const ENOUGH_SHARED: f64 = 3.0 * TERM;
/// News has overtaken something on its page, so less is enough to tell what.
const ENOUGH_FOR_NEWS: f64 = 2.5 * TERM;
/// What it adds that the earlier statement opens the page. On a short page, that alone is just worth asking.
const OF_LEAD: f64 = 0.9 * TERM;
/// What is left of that on a longer page, and of a word of the title, which any statement of the page may have.
const OF_A_GUESS: f64 = 0.25;
/// Only a pair that code flags is sure.
const ALMOST_SURE: f64 = 0.99;
/// About the cosine of two wordings of one fact.
const FULL_COSINE: f64 = 0.83;

/// How two statements stand to each other in the wiki.
#[derive(Clone, Copy, PartialEq)]
pub enum Nearness {
    TwoPages,
    OnePage,
    /// They are of one page, and of one source or none, so their writer has probably seen both.
    OneHand,
}

/// What is known of two statements.
pub struct Clues<'a> {
    pub sides: [Said<'a>; 2],
    pub signals: &'a [Signal],
    pub nearness: Nearness,
    /// Whether both are whole sentences.
    pub is_prose: bool,
    /// Whether one is news, and its page had few states that it can have replaced.
    pub is_page_short: bool,
    /// The cosine of their embeddings, if there are any.
    pub cosine: Option<f32>,
}

/// The terms of two statements, by their weights.
#[derive(Default)]
struct Overlap {
    topics: f64,
    /// Shared names, and what one says of the title of the other's page.
    names: f64,
    /// What each has alone.
    own: [f64; 2],
}

fn weight(holds: bool, weight: f64) -> f64 {
    if holds { weight } else { 1.0 }
}

impl Clues<'_> {
    /// From 0 to 1. `rarity` is 1 for a term that only one statement has.
    pub fn likelihood(&self, rarity: impl Fn(&str) -> f64) -> f64 {
        let of_words = self.likeness(&self.overlap(rarity)).min(1.0);
        let likeness = match self.cosine.map(|it| f64::from(it.max(0.0)) / FULL_COSINE) {
            // News is often told in none of the old words.
            Some(cosine) if self.is_news_of_its_page() => of_words.midpoint(cosine).max(cosine),
            Some(cosine) => of_words.sqrt() * cosine.powi(2),
            None => of_words,
        };
        if likeness == 0.0 {
            return 0.0;
        }
        // Whoever reads the source will see most of these anyway, but two figures are easily read past.
        let has_figures =
            self.signals.contains(&Signal::Number) && said::have_rival_values(self.sides);
        let of_import = if has_figures { 0.75 } else { 0.6 };
        let weighed = likeness.min(1.0)
            * self.opposition()
            * self.at_one_time()
            * weight(self.leans_elsewhere(), 0.3)
            * weight(self.signals.contains(&Signal::OtherSubject), 0.5)
            * weight(!self.is_news() && said::are_of_two_things(self.sides), 0.4)
            * weight(self.signals.contains(&Signal::Imported), of_import)
            * weight(!self.is_prose, 0.6);
        (weighed.min(ALMOST_SURE) * 1e3).round() / 1e3
    }

    fn overlap(&self, rarity: impl Fn(&str) -> f64) -> Overlap {
        let ([a, b], mut overlap) = (self.sides, Overlap::default());
        // The names are then what the two disagree on.
        let has_rival_names = self.has_rival_holders();
        for (side, (this, other)) in [(a, b), (b, a)].into_iter().enumerate() {
            let topics = this.telling.topic.iter().map(|term| (term, false));
            for (term, is_name) in topics.chain(this.telling.names.iter().map(|it| (it, true))) {
                let is_implied = self.nearness == Nearness::TwoPages && other.title.contains(term);
                let is_of_title = self.is_news_of_its_page() && this.title.contains(term);
                // A shared term is met from both sides.
                let shared = || rarity(term) / 2.0 * weight(is_of_title, OF_A_GUESS);
                match (other.mentions(term), is_name) {
                    (true, false) => overlap.topics += shared(),
                    (true, true) => overlap.names += shared(),
                    _ if is_implied => overlap.names += TERM,
                    (_, true) if has_rival_names => {}
                    _ => overlap.own[side] += TERM * weight(is_name, 0.5),
                }
            }
        }
        overlap
    }

    /// The share of their topics that the two have in common. Names add to that, and are nothing without it.
    fn likeness(&self, &Overlap { topics, names, own }: &Overlap) -> f64 {
        let [a, b] = self.sides.map(|it| it.reading);
        // As "It rose from 40 to 55 euros" does.
        let names_old_value = self.is_news() && a.values_not_in(b).len() < a.values.len();
        let hints = [
            said::have_rival_values(self.sides),
            self.has_rival_holders(),
            names_old_value,
        ];
        let hinted = hints.into_iter().filter(|it| *it).count() as f64 * TERM;
        if self.is_news_of_its_page() {
            let of_lead = f64::from(self.in_order()[0].is_lead)
                * OF_LEAD
                * weight(!self.is_page_short, OF_A_GUESS);
            return (topics + names + hinted + of_lead) / ENOUGH_FOR_NEWS;
        }
        if topics == 0.0 {
            return 0.0;
        }
        let shared = topics + names.min(topics);
        let share = shared / ((shared + own[0]) * (shared + own[1])).sqrt();
        share * ((shared + share * hinted) / ENOUGH_SHARED).min(1.0)
    }

    fn has_rival_holders(&self) -> bool {
        said::are_of_other_people(self.sides) && said::share_an_office(self.sides)
    }

    fn is_news(&self) -> bool {
        self.signals.contains(&Signal::Change)
    }

    /// Whether one tells of a change, and the other of how things stood on that page before.
    fn is_news_of_its_page(&self) -> bool {
        let [earlier, later] = self.in_order();
        self.is_news()
            && self.nearness != Nearness::TwoPages
            && !earlier.telling.is_event
            && !later.has_replaced
    }

    /// The two, the earlier first.
    fn in_order(&self) -> [Said<'_>; 2] {
        let [a, b] = self.sides;
        if a.day() < b.day() { [a, b] } else { [b, a] }
    }

    /// Whether one is about the subject of its own page, of which the other has no word.
    fn leans_elsewhere(&self) -> bool {
        let [a, b] = self.sides;
        let is_about_other = |this: Said, other: Said| {
            let is_known = |term| other.mentions(term) || other.title.contains(term);
            this.telling.leans && !this.title.is_empty() && !this.title.iter().any(is_known)
        };
        is_about_other(a, b) || is_about_other(b, a)
    }

    /// What speaks for a conflict: 1 for a good reason, and 0 if there can be none.
    fn opposition(&self) -> f64 {
        let [this, other] = self.sides;
        if said::are_of_other_people(self.sides) {
            let is_one_matter = self.is_news() || said::share_an_office(self.sides);
            return if is_one_matter { 0.8 } else { 0.0 };
        }
        let [a, b] = self.sides.map(|it| it.reading);
        let own_words = [a.words_not_in(b), b.words_not_in(a)];
        let has_own_name = |a: Said, b: Said| a.telling.names.iter().any(|it| !b.mentions(it));
        let is_dated_apart = this.day().zip(other.day()).is_some_and(|(a, b)| a != b);
        let is_one_hand = self.nearness == Nearness::OneHand;
        let is_denial = this.telling.denies != other.telling.denies;
        let reworded = 1.0 - 0.8 * copied_share(&a.terms, &b.terms);
        if self.is_news() {
            1.0
        } else if said::have_rival_values(self.sides) {
            // Two figures are so much better a clue than any other that less likeness will do.
            let is_figure = self.signals.contains(&Signal::Number);
            weight(is_figure, 1.25) * weight(is_one_hand, 0.5)
        } else if is_denial && (a.denies(b) || b.denies(a)) {
            reworded.max(0.6) * weight(is_one_hand, 0.6)
        } else if is_one_hand || own_words.contains(&0) {
            0.1
        } else if is_dated_apart && has_own_name(this, other) && has_own_name(other, this) {
            0.8
        } else if own_words == [1, 1] && a.words.len() == b.words.len() && self.signals.is_empty() {
            // One word in place of another may be its opposite.
            0.6
        } else if is_denial || self.signals.contains(&Signal::Number) {
            0.8 * reworded
        } else {
            0.6 * reworded
        }
    }

    /// How far the two claim to hold at one time. What happened on one day stays true whatever happens on another.
    fn at_one_time(&self) -> f64 {
        let [a, b] = self.sides;
        let are_dated = a.day().and(b.day()).is_some();
        match (said::are_of_other_days(self.sides), self.is_news()) {
            (true, true) => 0.6,
            (true, false) => 0.0,
            (false, true) => weight(self.in_order()[0].telling.is_event, 0.4),
            (false, false) => weight(are_dated && a.is_of_its_day() != b.is_of_its_day(), 0.4),
        }
    }
}

/// How many of the shorter text's pairs of neighbouring terms the other has too.
fn copied_share(a: &[String], b: &[String]) -> f64 {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let is_copied = |own: &&[String]| longer.windows(2).any(|theirs| theirs == *own);
    let copied = shorter.windows(2).filter(is_copied).count();
    copied as f64 / shorter.len().saturating_sub(1).max(1) as f64
}
