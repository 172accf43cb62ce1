//! A statement as it was said, on its page and its day; and what that tells of two.

use okf_text::period::Period;
use rustc_hash::FxHashSet;

use crate::reading::{Reading, Value};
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
        value.is_date && (value.opens || is_news || (value.is_named() && self.telling.is_event))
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
    match (&a.telling.who, &b.telling.who) {
        (Who::Named(own), Who::Named(theirs)) => is_stranger(own, b) && is_stranger(theirs, a),
        (Who::Named(name), Who::Pronoun { .. }) => is_stranger(name, b),
        (Who::Pronoun { .. }, Who::Named(name)) => is_stranger(name, a),
        (Who::Pronoun { is_she: own }, Who::Pronoun { is_she: theirs }) => {
            own != theirs || a.title.is_disjoint(b.title)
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
