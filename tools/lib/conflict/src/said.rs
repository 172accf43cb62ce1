//! A statement as it was said, on its page and its day; and what that tells of two.

use okf_text::period::Period;
use rustc_hash::FxHashSet;

use crate::reading::{ANY_YEAR, Reading, Value};
use crate::telling::{Telling, Who};

/// A date so many days before its source's, or fewer, says when the news happened.
const NEWS_DAYS: i64 = 45;

/// One statement, with what its page adds to it.
#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub reading: &'a Reading,
    pub telling: &'a Telling,
    /// The terms of its page's title.
    pub title: &'a FxHashSet<String>,
    /// Whether its page is that of a person.
    pub is_of_person: bool,
    /// Whether it opens its page, which is where the present state is told.
    pub is_lead: bool,
    /// Whether its page already tells what it has replaced.
    pub has_replaced: bool,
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
        let opens = value.opens && !self.telling.is_once;
        value.is_date && (opens || is_news || (value.is_named() && self.telling.is_event))
    }

    /// The day that it names as that of which it tells.
    fn own_day(&self) -> Option<Period> {
        let year = self.occasion.map(|it| it.year).unwrap_or_default();
        let frames = self.reading.values.iter().filter(|it| self.is_frame(it));
        frames.filter_map(|it| it.period(year)).next()
    }

    /// When it was said, or else the day of which it tells.
    pub fn day(&self) -> Option<Period> {
        self.occasion.or_else(|| self.own_day())
    }

    /// Whether it is true of one day only. "It was built in 1974", said long after, states a date, and is not.
    pub fn is_of_its_day(&self) -> bool {
        let mut dates = self.reading.values.iter().filter(|it| it.is_date);
        let is_old = self.occasion.is_some() && dates.any(|it| !self.is_frame(it));
        (self.telling.is_event && !is_old) || self.telling.points
    }

    pub fn mentions(&self, term: &String) -> bool {
        self.telling.topic.contains(term) || self.telling.names.contains(term)
    }

    /// Its values that the other lacks, less those that only say when.
    fn own_values(&self, other: &Said) -> Vec<&Value> {
        let mut values = self.reading.values_not_in(other.reading);
        values.retain(|value| !self.is_frame(value));
        values
    }
}

/// Whether both tell of something that can happen again.
pub fn can_recur(sides: [Said; 2]) -> bool {
    (sides.iter()).all(|it| it.telling.is_event && !it.telling.may_be_once)
}

/// Whether each names a time that the other does not. A bare year counts only beside two figures: alone, it is as
/// often what is stated.
fn name_other_times(sides @ [a, b]: [Said; 2]) -> bool {
    let [Some((own, own_day)), Some((theirs, their_day))] =
        [(a, b), (b, a)].map(|(this, other)| {
            let values = this.reading.values_not_in(other.reading);
            let date = values.into_iter().find(|it| it.is_date)?;
            let year = this.occasion.or(other.occasion);
            Some((date, date.period(year.map_or(ANY_YEAR, |it| it.year))))
        })
    else {
        return false;
    };
    match own_day.zip(their_day) {
        Some((a, b)) => {
            let are_finer = [a, b]
                .iter()
                .all(|it| Period::new(it.year, None, None) != Some(*it));
            (a.is_after(b) || b.is_after(a)) && (are_finer || have_own_figures(sides))
        }
        None => own.rivals(theirs),
    }
}

/// Whether each has a figure, other than a date, that the other lacks.
fn have_own_figures([a, b]: [Said; 2]) -> bool {
    let has = |this: Said, other: Said| this.own_values(&other).iter().any(|it| !it.is_date);
    has(a, b) && has(b, a)
}

/// Whether the two seem to give figures for two things of a kind: two years, or "the day rate" and "the night rate".
pub fn are_of_two_things(sides @ [a, b]: [Said; 2]) -> bool {
    let phrases = a.telling.phrase.as_ref().zip(b.telling.phrase.as_ref());
    let states_a_time = |this: Said, other: Said| {
        let values = this.reading.values_not_in(other.reading);
        !this.telling.may_be_once && values.iter().any(|it| it.is_date && !it.opens)
    };
    let are_of_two_times = states_a_time(a, b) && states_a_time(b, a);
    have_own_figures(sides)
        && (are_of_two_times || phrases.is_some_and(|(a, b)| a[0] != b[0] && a[1] == b[1]))
}

/// Whether the two are the same but for the date that they open with, and tell of what happens only once.
pub fn date_one_event([a, b]: [Said; 2]) -> bool {
    let is_dated = |this: Said, other: Said| {
        let own = this.reading.values_not_in(other.reading);
        this.telling.is_once && matches!(own[..], [date] if date.opens)
    };
    a.reading.words == b.reading.words
        && a.reading.is_negated == b.reading.is_negated
        && is_dated(a, b)
        && is_dated(b, a)
}

/// Whether the two say the same of one subject, but for one word or one name in place of another.
pub fn differ_in_one_word(sides @ [a, b]: [Said; 2]) -> bool {
    let (own, theirs) = (&a.reading.words, &b.reading.words);
    let start = own.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let ends = own[start..].iter().rev().zip(theirs[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let is_one = |this: Said, other: Said| match &this.reading.words[start..] {
        rest if rest.len() == end => false,
        rest if rest.len() == end + 1 => this.mentions(&rest[0]) && !other.mentions(&rest[0]),
        rest => (rest[..rest.len() - end].iter()).all(|it| this.telling.names.contains(it)),
    };
    start > 0
        && [(a, b), (b, a)].into_iter().all(|(this, other)| {
            is_one(this, other)
                && !this.telling.is_of_many
                && !this.reading.is_negated
                && this.reading.values_not_in(other.reading).is_empty()
        })
        && !can_recur(sides)
        && !are_of_other_people(sides)
}

/// Whether the two tell of what happened on two different days.
pub fn are_of_other_days(sides @ [a, b]: [Said; 2]) -> bool {
    if can_recur(sides) && name_other_times(sides) {
        return true;
    }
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

/// Whether the two have different values for one kind of thing.
pub fn have_rival_values([a, b]: [Said; 2]) -> bool {
    let theirs = b.own_values(&a);
    let has_rival = |own: &&Value| theirs.iter().any(|value| value.rivals(own));
    a.own_values(&b).iter().any(has_rival)
}

/// Whether one gives someone an office of which the other speaks too. Two people cannot well have it at once.
pub fn share_an_office([a, b]: [Said; 2]) -> bool {
    let has_office =
        |this: Said, other: Said| this.telling.offices.iter().any(|it| other.mentions(it));
    has_office(a, b) || has_office(b, a)
}

/// Whether each opens with someone of whom the other knows nothing.
pub fn are_of_other_people([a, b]: [Said; 2]) -> bool {
    let is_stranger = |name: &[String], to: Said| {
        let is_of_page = !matches!(to.telling.who, Who::Named(_));
        !name
            .iter()
            .any(|it| to.mentions(it) || (is_of_page && to.title.contains(it)))
    };
    // Anna Berg is not Tom Berg, though either may be "Berg".
    let is_in_part_strange = |name: &[String], to: Said| name.iter().any(|it| !to.mentions(it));
    match (&a.telling.who, &b.telling.who) {
        (Who::Named(own), Who::Named(theirs)) => {
            is_in_part_strange(own, b) && is_in_part_strange(theirs, a)
        }
        (Who::Named(name), Who::Pronoun { .. }) => is_stranger(name, b),
        (Who::Pronoun { .. }, Who::Named(name)) => is_stranger(name, a),
        (Who::Pronoun { is_she: own }, Who::Pronoun { is_she: theirs }) => {
            let is_one_name = a.title.is_subset(b.title) || b.title.is_subset(a.title);
            own != theirs
                || (a.title.is_disjoint(b.title) && !std::ptr::eq(a.title, b.title))
                || (a.is_of_person && b.is_of_person && !is_one_name)
        }
        // A first word has its capital anyway, so "Ida pays" and "Tom pays" are known by what follows.
        _ => match (&a.telling.opening, &b.telling.opening) {
            (Some((own, next)), Some((theirs, their_next))) => {
                next == their_next && !b.mentions(own) && !a.mentions(theirs)
            }
            _ => false,
        },
    }
}
