//! How much a pair is worth a reader's time, as far as code can tell. It is no probability.
//!
//! It is how alike the two are in their topic, times what speaks for a conflict. Likeness alone finds statements that
//! agree, and most of all those that were copied from each other.

use okf_text::period::Period;
use rustc_hash::FxHashSet;

use crate::reading::{Reading, Value};
use crate::signals::Signal;
use crate::telling::{Telling, Who};

/// The weight of a term that only one side has. Its own rarity is known only if a statement with it was looked up, and a
/// pair is to weigh the same in every scan.
const USUAL_RARITY: f64 = 0.6;
/// Sharing less than so many usual terms may be chance, however short the statements are.
const ENOUGH_SHARED: f64 = 3.0;
const ENOUGH_FOR_NEWS: f64 = 2.5;
/// About the cosine of two wordings of one fact.
const FULL_COSINE: f64 = 0.83;
/// A date so many days before its source's, or fewer, says when the news happened.
const NEWS_DAYS: i64 = 45;

/// One statement, with what its page adds to it.
#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub reading: &'a Reading,
    pub telling: &'a Telling,
    /// The terms of its page's title.
    pub title: &'a FxHashSet<String>,
    /// Whether it opens its page, which is where the present state is told.
    pub is_lead: bool,
    /// The day on which it was said, or of which its page or section tells.
    pub occasion: Option<Period>,
}

impl Said<'_> {
    /// Whether a value only says when the statement held, and is not what it states.
    pub fn is_frame(&self, value: &Value) -> bool {
        let is_news = self.occasion.is_some_and(|said| {
            value.period(said.year).is_some_and(|day| {
                let reach = if self.telling.is_event { NEWS_DAYS } else { 0 };
                !day.is_after(said) && said.first_day() - day.last_day() <= reach
            })
        });
        value.is_date && (value.opens || is_news || (value.is_named() && self.telling.is_event))
    }

    /// The day that it names as that of which it tells.
    fn own_day(&self) -> Option<Period> {
        let year = self.occasion.map(|it| it.year).unwrap_or_default();
        let frames = self.reading.values.iter().filter(|it| self.is_frame(it));
        frames.filter_map(|it| it.period(year)).next()
    }

    /// When it was said, or else the day of which it tells.
    fn day(&self) -> Option<Period> {
        self.occasion.or_else(|| self.own_day())
    }

    /// Whether it is true of one day only. "It was built in 1974", said long after, states a date, and is not.
    fn is_of_its_day(&self) -> bool {
        let mut dates = self.reading.values.iter().filter(|it| it.is_date);
        let is_old = self.occasion.is_some() && dates.any(|it| !self.is_frame(it));
        (self.telling.is_event && !is_old) || self.telling.points
    }

    fn mentions(&self, term: &String) -> bool {
        self.telling.topic.contains(term) || self.telling.names.contains(term)
    }

    /// Its values that the other lacks, less those that only say when.
    fn own_values(&self, other: &Said) -> Vec<&Value> {
        let mut values = self.reading.values_not_in(other.reading);
        values.retain(|value| !self.is_frame(value));
        values
    }
}

/// Whether the two tell of what happened on two different days.
pub fn are_of_other_days([a, b]: [Said; 2]) -> bool {
    let [own, theirs] = [a, b].map(|it| it.own_day().or(it.occasion));
    let days = own.zip(theirs);
    a.is_of_its_day()
        && b.is_of_its_day()
        && days.is_some_and(|(a, b)| a.is_after(b) || b.is_after(a))
}

/// Whether one tells of a change, and was said after the other.
pub fn is_news([a, b]: [Said; 2]) -> bool {
    let follows = |this: Said, other: Said| {
        let days = this.day().zip(other.day());
        this.telling.is_change && days.is_some_and(|(own, theirs)| own.is_after(theirs))
    };
    follows(a, b) || follows(b, a)
}

/// How two statements stand to each other in the wiki.
#[derive(Clone, Copy, PartialEq)]
pub enum Nearness {
    TwoPages,
    /// They are of one page, and one writer took them from one source or none.
    OneHand,
    OnePage,
}

/// What is known of two statements.
pub struct Clues<'a> {
    pub sides: [Said<'a>; 2],
    pub signals: &'a [Signal],
    pub nearness: Nearness,
    /// Whether both are whole sentences.
    pub is_prose: bool,
    /// The cosine of their embeddings, if there are any.
    pub cosine: Option<f32>,
}

impl Clues<'_> {
    /// From 0 to 1. `rarity` is 1 for a term that only one statement has.
    pub fn likelihood(&self, rarity: impl Fn(&str) -> f64) -> f64 {
        let likeness = match (self.likeness(rarity), self.cosine) {
            // News is often told in none of the old words.
            (of_words, Some(cosine)) if self.is_news_of_its_page() => {
                of_words.max(f64::from(cosine) / FULL_COSINE).min(1.0)
            }
            (0.0, _) => return 0.0,
            (of_words, Some(cosine)) => {
                (of_words.sqrt() * (f64::from(cosine.max(0.0)) / FULL_COSINE).powi(2)).min(1.0)
            }
            (of_words, None) => of_words,
        };
        let weight = |holds: bool, weight: f64| if holds { weight } else { 1.0 };
        let is_other_subject = self.signals.contains(&Signal::OtherSubject);
        let weighed = likeness
            * self.opposition()
            * self.at_one_time()
            * self.on_one_subject()
            * weight(is_other_subject, 0.5)
            * weight(!self.is_prose, 0.6);
        (weighed * 1e3).round() / 1e3
    }

    /// The share of their topics that the two have in common. Names add to that, and are nothing without it.
    fn likeness(&self, rarity: impl Fn(&str) -> f64) -> f64 {
        let [a, b] = self.sides;
        let is_one_page = self.nearness != Nearness::TwoPages;
        // A statement need not repeat the title of its page.
        let is_implied = |term: &String, by: &Said| !is_one_page && by.title.contains(term);
        let (mut topics, mut names, mut own) = (0.0, 0.0, [0.0; 2]);
        for (side, (this, other)) in [(a, b), (b, a)].into_iter().enumerate() {
            for term in &this.telling.topic {
                match (other.mentions(term), is_implied(term, &other)) {
                    (true, _) => topics += rarity(term) / 2.0,
                    (_, true) => names += USUAL_RARITY,
                    _ => own[side] += USUAL_RARITY,
                }
            }
            for term in &this.telling.names {
                match (other.mentions(term), is_implied(term, &other)) {
                    (true, _) => names += rarity(term) / 2.0,
                    (_, true) => names += USUAL_RARITY,
                    _ => own[side] += USUAL_RARITY / 2.0,
                }
            }
        }
        let hints = [self.has_rival_value(), self.names_old_value()];
        let hinted = hints.into_iter().filter(|it| *it).count() as f64 * USUAL_RARITY;
        if self.is_news_of_its_page() {
            // Something on the page is out of date, and any clue tells what.
            let of_lead = if self.earlier().is_lead {
                0.9 * USUAL_RARITY
            } else {
                0.0
            };
            return ((topics + names + hinted + of_lead) / (ENOUGH_FOR_NEWS * USUAL_RARITY))
                .min(1.0);
        }
        if topics == 0.0 {
            return 0.0;
        }
        let shared = topics + f64::min(names, topics);
        let share = shared / ((shared + own[0]) * (shared + own[1])).sqrt();
        share * ((shared + hinted) / (ENOUGH_SHARED * USUAL_RARITY)).min(1.0)
    }

    /// Whether the two have different values for one kind of thing.
    fn has_rival_value(&self) -> bool {
        let [a, b] = self.sides;
        let theirs = b.own_values(&a);
        let has_rival = |own: &&Value| theirs.iter().any(|value| value.rivals(own));
        a.own_values(&b).iter().any(has_rival)
    }

    /// As "It rose from 40 to 55 euros" does.
    fn names_old_value(&self) -> bool {
        let [a, b] = self.sides;
        let shared = a.reading.values.len() - a.reading.values_not_in(b.reading).len();
        self.is_news() && shared > 0
    }

    fn is_news(&self) -> bool {
        self.signals.contains(&Signal::Change)
    }

    /// Whether one tells of a change, and the other of how things stood on that page before.
    fn is_news_of_its_page(&self) -> bool {
        self.is_news() && self.nearness != Nearness::TwoPages && !self.earlier().telling.is_event
    }

    fn earlier(&self) -> Said<'_> {
        let [a, b] = self.sides;
        if a.day() < b.day() { a } else { b }
    }

    /// On two pages, how far the two are about one subject, going by whether either names that of the other's page.
    fn on_one_subject(&self) -> f64 {
        let [a, b] = self.sides;
        let names = |this: Said, other: Said| {
            other
                .title
                .iter()
                .any(|it| this.mentions(it) || this.title.contains(it))
        };
        let is_untitled = a.title.is_empty() || b.title.is_empty();
        match [(a, b), (b, a)].map(|(this, other)| (this.telling.leans, names(other, this))) {
            _ if self.nearness != Nearness::TwoPages || is_untitled => 1.0,
            [(true, false), _] | [_, (true, false)] => 0.3,
            [(_, false), (_, false)] => 0.8,
            _ => 1.0,
        }
    }

    fn are_of_other_people(&self) -> bool {
        let [a, b] = self.sides;
        let is_stranger = |name: &[String], to: &Said| {
            !name.iter().any(|it| {
                to.mentions(it)
                    || (to.title.contains(it) && !matches!(to.telling.who, Who::Named(_)))
            })
        };
        match (&a.telling.who, &b.telling.who) {
            (Who::Named(own), Who::Named(theirs)) => {
                is_stranger(own, &b) && is_stranger(theirs, &a)
            }
            (Who::Named(name), Who::Pronoun { .. }) => is_stranger(name, &b),
            (Who::Pronoun { .. }, Who::Named(name)) => is_stranger(name, &a),
            (Who::Pronoun { is_she: own }, Who::Pronoun { is_she: theirs }) => {
                own != theirs || a.title.is_disjoint(b.title)
            }
            _ => false,
        }
    }

    /// Whether both speak of one office or thing, which two people cannot well have at once.
    fn share_an_office(&self) -> bool {
        let [a, b] = self.sides.map(|it| it.telling);
        a.singled.iter().any(|it| b.singled.contains(it))
    }

    /// What speaks for a conflict, from 0 to 1.
    fn opposition(&self) -> f64 {
        let [a, b] = self.sides.map(|it| it.reading);
        let own_words = [a.words_not_in(b), b.words_not_in(a)];
        let has_own_name =
            |[this, other]: [Said; 2]| this.telling.names.iter().any(|it| !other.mentions(it));
        let [first, second] = self.sides;
        let is_dated_apart = first.day().zip(second.day()).is_some_and(|(a, b)| a != b);
        let copied = 1.0 - 0.8 * copied_share(&a.terms, &b.terms);
        if self.are_of_other_people() {
            return if self.is_news() || self.share_an_office() {
                0.8
            } else {
                0.0
            };
        }
        let is_one_hand = self.nearness == Nearness::OneHand;
        if self.is_news() {
            1.0
        } else if self.has_rival_value() {
            if is_one_hand { 0.6 } else { 1.0 }
        } else if a.is_negated != b.is_negated && (a.denies(b) || b.denies(a)) {
            copied.max(0.6) * if is_one_hand { 0.5 } else { 0.9 }
        } else if is_one_hand || own_words.contains(&0) {
            0.1
        } else if own_words == [1, 1] && a.words.len() == b.words.len() && self.signals.is_empty() {
            // One word in place of another may be its opposite.
            0.6
        } else if is_dated_apart && has_own_name([first, second]) && has_own_name([second, first]) {
            0.8
        } else if a.is_negated != b.is_negated {
            0.75 * copied
        } else {
            0.6 * copied
        }
    }

    /// How far the two claim to hold at one time. What happened on one day stays true whatever happens on another.
    fn at_one_time(&self) -> f64 {
        let [a, b] = self.sides;
        match (are_of_other_days(self.sides), self.is_news()) {
            (true, true) => 0.6,
            (false, true) if self.earlier().telling.is_event => 0.4,
            (true, false) => 0.0,
            (false, false)
                if a.day().zip(b.day()).is_some() && a.is_of_its_day() != b.is_of_its_day() =>
            {
                0.4
            }
            _ => 1.0,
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
