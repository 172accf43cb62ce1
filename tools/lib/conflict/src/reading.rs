//! One statement, taken apart into its values, its negation and its other words.

use std::ops::Range;

use okf_text::figures::{self, Figure, Form};
use okf_text::language::{Language, List};
use okf_text::period::Period;
use okf_text::{analyse, negation, text};

/// Comparing takes the square of the length, and nothing this long is one statement.
pub const LONGEST: usize = 4000;
/// What a number with a point and no unit counts.
pub const VERSION: &str = "version";
/// For a date whose year nothing tells. It has a 29 February.
pub const ANY_YEAR: i16 = 2000;
/// Words that come and go with the style of the writer.
const FILLERS: [&str; 8] = ["a", "an", "the", "do", "does", "did", "is", "are"];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
/// What stands before the first of these is the subject of a sentence.
const AUXILIARIES: [&str; 11] = [
    "is", "are", "was", "were", "has", "have", "had", "can", "will", "must", "may",
];

enum Content {
    Figure(Figure),
    /// A weekday, or a month with no day or year.
    Named(String),
}

/// A number or a date.
pub struct Value {
    content: Content,
    pub is_date: bool,
    /// Whether it says which thing is meant, as in "ticket 4411" and "the 2023 fair", and states nothing of it.
    pub names_a_thing: bool,
    /// What it measures, or else the term after it.
    pub counts: String,
    /// Whether it is a date that says when the rest held, as in "On 3 March, …" and "… as of 3 March".
    pub opens: bool,
    /// Its place in the statement. That of a weekday or a month is empty.
    pub span: Range<usize>,
    year: Option<i16>,
}

impl Value {
    fn equals(&self, other: &Value) -> bool {
        match (&self.content, &other.content) {
            (Content::Figure(own), Content::Figure(theirs)) => own.equals(theirs),
            (Content::Named(own), Content::Named(theirs)) => own == theirs,
            _ => false,
        }
    }

    /// A weekday or a month, by the start of its name.
    fn named(name: &str, opens: bool) -> Value {
        Value {
            content: Content::Named(name.chars().take(3).collect()),
            is_date: true,
            names_a_thing: false,
            counts: String::new(),
            opens,
            span: 0..0,
            year: None,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self.content, Content::Named(_))
    }

    /// The day, month or year that it is. `year` is for a date that names none.
    pub fn period(&self, year: i16) -> Option<Period> {
        let figure = match &self.content {
            Content::Figure(figure) => figure,
            Content::Named(name) => {
                let month = text::MONTHS
                    .iter()
                    .position(|it| it[..3].eq_ignore_ascii_case(name))?;
                return Period::new(year, Some(month as i8 + 1), None);
            }
        };
        match Vec::from_iter(figure.dates())[..] {
            [] => Period::new(self.year?, None, None),
            [date] => {
                let own = date.year.and_then(|it| it.try_into().ok());
                let day = date.day.and_then(|it| it.try_into().ok());
                Period::new(own.unwrap_or(year), date.month.try_into().ok(), day)
            }
            _ => None,
        }
    }

    /// Whether the two are of one kind, so that both cannot hold of one thing.
    pub fn rivals(&self, other: &Value) -> bool {
        let is_weekday = |it: &Value| it.is_named() && it.period(ANY_YEAR).is_none();
        match (self.is_date, other.is_date) {
            (true, true) => is_weekday(self) == is_weekday(other),
            (false, false) => self.counts == other.counts,
            _ => false,
        }
    }

    fn of(figure: Figure, statement: &str) -> Value {
        let written = &statement[figure.span.clone()];
        let is_year = written.len() == 4 && matches!(written.parse::<u16>(), Ok(1500..=2200));
        let is_date = is_year || figure.dates().next().is_some();
        let before = &statement[..figure.span.start];
        let after = &statement[figure.span.end..];
        let is_version = written.starts_with('v') || before.ends_with(" v");
        let next = analyse::terms(after.split_whitespace().next().unwrap_or_default()).pop();
        let is_dotted = written.contains('.') && !written.contains([' ', ',']);
        let measures = figure.unit.map(|unit| unit.measures());
        // Without a unit, what has a point is mostly a version, whatever follows it.
        let measures = measures.or(is_dotted.then_some(VERSION)).map(str::to_owned);
        Value {
            names_a_thing: (figure.form == Form::Name && !is_version)
                || (figure.unit.is_none() && is_a_name(before, after, is_date)),
            counts: measures.or(next).unwrap_or_default(),
            is_date,
            opens: is_date && says_when(before),
            span: figure.span.clone(),
            year: written.parse().ok().filter(|_| is_year),
            content: Content::Figure(figure),
        }
    }
}

/// Whether a date after these words says when a statement held. In "The fair opens on 3 March" it is what is stated.
fn says_when(before: &str) -> bool {
    const LEADS: [&str; 5] = ["as of", "as at", "since", "meeting of", "meeting on"];
    /// As in "On the weekend before 3 March".
    const OPENING_WORDS: usize = 5;
    let before = before.trim_end().to_lowercase();
    let words = Vec::from_iter(text::words(&before).map(|(_, word)| word));
    let opens = |first: &&str| {
        text::is_among(
            "after around as at before by from in on shortly since",
            first,
        )
    };
    (words.len() <= OPENING_WORDS && words.first().is_none_or(opens))
        || LEADS.iter().any(|lead| before.ends_with(lead))
}

/// Whether a bare number between these two texts names something. Where that is unclear it does, so that no flag is raised.
fn is_a_name(before: &str, after: &str, is_date: bool) -> bool {
    let earlier: Vec<&str> = text::words(before).map(|(_, word)| word).collect();
    let previous = earlier.last().copied().unwrap_or_default();
    let Some(next) = text::words(after).next().map(|(_, word)| word) else {
        // At the very end, it is what the statement says, unless it is a part of a name: "It replaces Runtime 12".
        return !is_date
            && earlier.len() > 1
            && before.trim_end().ends_with(char::is_alphabetic)
            && previous.starts_with(char::is_uppercase);
    };
    // In Chinese, Japanese and Korean, what follows a number says what it counts.
    if next.starts_with(text::is_syllable) {
        return before.trim_end().ends_with('第');
    }

    let is_noun = |word: &str| !word.is_empty() && !analyse::is_stop_word(word);
    let has_verb = earlier.iter().any(|word| AUXILIARIES.contains(word));
    let counts_next = next.ends_with('s') && !AUXILIARIES.contains(&next) && after.starts_with(' ');
    let closes_subject =
        AUXILIARIES.contains(&next) || after.trim_start().starts_with([':', '|', ',']);
    before.trim_end().ends_with('#')
        || previous.eq_ignore_ascii_case("the")
        || (is_noun(previous) && previous.starts_with(char::is_uppercase))
        || (!has_verb && closes_subject && (earlier.len() <= 3 || AUXILIARIES.contains(&next)))
        || (!has_verb && is_noun(previous) && earlier.len() <= 2 && !counts_next)
        || (is_date && earlier.len() <= 2)
}

#[derive(Default)]
pub struct Reading {
    /// As stems.
    pub words: Vec<String>,
    /// As search has them: with numbers, and without the commonest words.
    pub terms: Vec<String>,
    pub values: Vec<Value>,
    pub is_negated: bool,
    /// The words that stand right after a negation.
    pub denied: Vec<String>,
}

impl Reading {
    pub fn of(statement: &str) -> Reading {
        let statement = &statement[..statement.floor_char_boundary(LONGEST)];
        let mut reading = Reading {
            terms: analyse::terms(statement),
            ..Reading::default()
        };
        let language = Language::by_words(statement);
        let affirmed = reading.take_negations(statement, language);
        let gloss = language.gloss(&affirmed);
        let (statement, mut from) = (gloss.text.as_str(), 0);
        for figure in figures::read(statement) {
            // "One" is mostly no figure, but before a unit it is.
            if (figure.form == Form::Loose && figure.unit.is_none()) || figure.span.start < from {
                continue;
            }
            reading.take_words(&statement[from..figure.span.start], language);
            from = figure.span.end;
            let value = Value::of(figure, statement);
            let span = gloss.place(&value.span);
            reading.values.push(Value { span, ..value });
        }
        reading.take_words(&statement[from..], language);
        reading
    }

    /// Notes the negations of another language than English, and gives the statement with spaces in their places.
    fn take_negations(&mut self, statement: &str, language: Language) -> String {
        let spans = (!language.is_english()).then(|| language.negations(statement));
        let Some(spans) = spans.filter(|it| !it.is_empty()) else {
            return statement.to_owned();
        };
        self.is_negated = true;
        // Which word of its clause is denied cannot be told, but the nearest are the likeliest.
        for span in &spans {
            let after = analyse::terms(&statement[span.end..]).into_iter().next();
            self.denied
                .extend(after.or_else(|| analyse::terms(&statement[..span.start]).pop()));
        }
        let blanks = spans
            .into_iter()
            .map(|it| (it.clone(), " ".repeat(it.len())));
        text::splice(statement, blanks.collect())
    }

    fn take_words(&mut self, prose: &str, language: Language) {
        let mut spaced = negation::spelled_out(prose);
        if !language.is_english() {
            spaced = spaced.replace('\'', " ");
        }
        // An article is glossed as "one", and what joins a noun to a negation as "of".
        let is_filler = |word: &str| {
            language.lists(List::Fillers, word)
                || (!language.is_english() && text::is_among("one of", word))
        };
        let mut denies_next = false;
        let words = spaced.split_whitespace();
        for written in words.filter(|word| word.contains(char::is_alphanumeric)) {
            // The signs of `C++` and `C#` are a part of their names.
            let word = written
                .trim_start_matches(|c: char| !c.is_alphanumeric())
                .trim_end_matches(|c: char| !c.is_alphanumeric() && !"+#".contains(c));
            let lower = text::fold(word);
            let is_month = text::is_month(word) && (word != "May" || !self.words.is_empty());
            if is_month || WEEKDAYS.contains(&lower.trim_end_matches('s')) {
                let opens = self.values.is_empty() && says_when(&self.words.join(" "));
                self.values.push(Value::named(&lower, opens));
            } else if language.is_english() && negation::is_negation(&lower) {
                self.is_negated = true;
                denies_next = true;
                let rest = lower.strip_suffix("not").or(lower.strip_suffix("out"));
                self.words
                    .extend(rest.filter(|it| !it.is_empty()).map(str::to_owned));
            } else if !FILLERS.contains(&lower.as_str()) && !is_filler(&lower) {
                let stem = analyse::stem(&lower);
                if !analyse::is_stop_word(&lower) && std::mem::take(&mut denies_next) {
                    self.denied.push(stem.clone());
                }
                self.words.push(stem);
            }
        }
    }

    /// The values that are left once each has been matched with an equal one of the other's.
    pub fn values_not_in(&self, other: &Reading) -> Vec<&Value> {
        let mut unmatched: Vec<&Value> = other.values.iter().collect();
        let is_left = |value: &&Value| {
            let equal = unmatched.iter().position(|it| it.equals(value));
            equal.map(|at| unmatched.remove(at)).is_none()
        };
        self.values.iter().filter(is_left).collect()
    }

    pub fn words_not_in(&self, other: &Reading) -> usize {
        let own = self.words.iter().filter(|word| !other.words.contains(word));
        own.count()
    }

    /// Whether it denies a word that the other affirms.
    pub fn denies(&self, other: &Reading) -> bool {
        let is_affirmed = |word| other.words.contains(word) && !other.denied.contains(word);
        self.denied.iter().any(is_affirmed)
    }
}
