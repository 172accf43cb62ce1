//! What a statement is about and how it is told: its topic, its names, and whether it is an event, a state or a change.
//!
//! The lists of words are English. In another language every statement is a state, and nothing is a change.

use std::sync::LazyLock;

use okf_text::language::Language;
use okf_text::{analyse, negation, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reading::{self, Reading};

/// What a word does in a statement, if it is no part of the topic or tells the tense.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// It says when, or who said so, or next to nothing.
    Frame,
    /// It means another day each time that it is said.
    Pointer,
    Change,
    /// It tells of a change if "to", "from" or "by" follows, and else has other senses: "raised £400", "a power cut".
    Shift,
    /// It tells of a change, unless it is upkeep ("the lamp was replaced") or describes ("the revised rules").
    Exchange,
    Present,
    /// It is past, and what it did goes on holding.
    Settling,
    Past,
}

/// The words of each use, in lower case.
const WORDS: [(Use, &str); 8] = [
    (
        Use::Frame,
        "after ago all any around before both during each earlier early every last late later month months more most \
         one only other over per recent recently same shortly since some still them through under until up week \
         weekend weeks year years day days monday tuesday wednesday thursday friday saturday sunday mondays tuesdays \
         wednesdays thursdays fridays saturdays sundays according longer says him because out",
    ),
    (Use::Pointer, "next today tomorrow tonight yesterday"),
    (
        Use::Change,
        "abandoned abolished again anymore cancelled canceled ceased deferred discontinued doubled halved henceforth \
         instead now postponed quit relocated renamed reopened replaces rescheduled resigned retired reversed \
         scrapped stopped succeeded succeeds withdrawn withdrew",
    ),
    (Use::Exchange, "changed moved replaced revised switched"),
    (
        Use::Shift,
        "changes cut decreased dropped extended fell increased lowered moves raised reduced rises risen rose shortened",
    ),
    (
        Use::Present,
        "am are can cannot do does has have is must shall should will would",
    ),
    (
        Use::Settling,
        "adopted agreed appointed became chose chosen decided elected resolved scheduled set voted",
    ),
    (
        Use::Past,
        "ate began bought broke brought came did drank drew drove fed felt flew found gave got had heard held kept \
         lost made met paid ran rode said sang sank sat saw sent slept sold spent spoke stood swam taught thought \
         threw told took was went were won wrote",
    ),
];
/// The same, by word.
static USES: LazyLock<FxHashMap<&str, Use>> = LazyLock::new(|| {
    let each =
        |(its, words): (Use, &'static str)| words.split_whitespace().map(move |it| (it, its));
    WORDS.into_iter().flat_map(each).collect()
});
/// Two words that tell of a change only together.
const CHANGES: [(&str, &str); 7] = [
    ("take takes taken took handed", "over"),
    ("stand stands stood step steps stepped", "down"),
    ("called", "off"),
    ("go goes gone went", "up down"),
    ("is are", "back"),
    ("brought", "forward"),
    ("no any", "more longer"),
];
/// These verbs go with any topic, or tell only that something was said.
const LIGHT: &str = "agreed confirmed cost costs decided get gets got made make makes mentioned noted put reported \
    resolved said take taken takes told took voted";
/// What these tell happens to a thing only once.
const ONCE: &str = "abolished assassinated baptised baptized born built buried christened coined commissioned \
    composed consecrated constructed created crowned debuted dedicated demolished designed destroyed died discovered \
    disbanded dissolved enacted erected established executed expired filmed first formed founded graduated \
    inaugurated incorporated introduced invented killed launched married merged murdered originally originated \
    patented premiered published ratified released retired sank sunk unveiled";
/// These depend on the thing: a museum opened once, and a shop opened late on many days.
const PERHAPS_ONCE: &str = "acquired announced arose began begun bought closed completed ended finished fought \
    happened held hired issued joined occurred opened painted place purchased registered signed started written \
    wrote";
/// One who does this to one thing may well do it to another.
const OF_MANY: &str = "also contain contains enjoy enjoys has have include includes know knows like likes love \
    loves offer offers own owns play plays provide provides see sell sells speak speaks support supports";
/// An office follows one of these, or "is the".
const INSTALLING: &str = "appointed as became elected remains";
/// As in "is the club's treasurer".
const OFFICE_WORDS: usize = 4;

/// Whom a statement opens with.
#[derive(Default, PartialEq)]
pub enum Who {
    #[default]
    Nobody,
    /// "He" or "she", which is the person of the page.
    Pronoun { is_she: bool },
    /// The terms of the name.
    Named(Vec<String>),
}

#[derive(Default)]
pub struct Telling {
    /// The terms that say what it is about: no dates, no figures and no names. Each is there once.
    pub topic: Vec<String>,
    pub names: Vec<String>,
    /// The terms of the topic that someone is said to be: "is the treasurer".
    pub offices: Vec<String>,
    /// The term of its first word, if that may be a name, and the word after it.
    pub opening: Option<(String, String)>,
    /// Its first two words after an article, of which the first may say which is meant: "the training budget".
    pub phrase: Option<[String; 2]>,
    pub who: Who,
    /// Whether it opens with a word such as "it", and so is about the subject of its page.
    pub leans: bool,
    /// Whether it has a negation outside its conditions and asides.
    pub denies: bool,
    /// Whether it tells of something that happened and is over.
    pub is_event: bool,
    /// Whether that cannot happen again, so that another date is a conflict.
    pub is_once: bool,
    /// Whether that is so, or may be.
    pub may_be_once: bool,
    /// Whether it names one of many, as "She speaks French" does.
    pub is_of_many: bool,
    /// Whether it has a word such as "next", and so is about another thing on another day.
    pub points: bool,
    /// Whether it says that something is no longer as it was.
    pub is_change: bool,
}

/// "Ida", but not "GPU" or "MLflow", which are terms of a trade.
fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase)
}

/// The names in some statements: the words that have a capital within a sentence, and never lack it.
pub fn names_in<'a>(statements: impl Iterator<Item = &'a str>) -> FxHashSet<String> {
    let (mut names, mut plain) = (FxHashSet::default(), FxHashSet::default());
    for (span, word) in statements.flat_map(text::words) {
        if !is_capitalised(word) {
            plain.insert(word);
        } else if span.start > 0 {
            names.insert(word);
        }
    }
    names.retain(|name| !plain.contains(name.to_lowercase().as_str()));
    names.into_iter().map(str::to_owned).collect()
}

fn add_terms(to: &mut Vec<String>, word: &str) {
    for term in analyse::terms(word) {
        if !to.contains(&term) {
            to.push(term);
        }
    }
}

impl Telling {
    /// `known` are the names of its page, which tell whether its first word is one.
    pub fn of(statement: &str, reading: &Reading, known: &FxHashSet<String>) -> Telling {
        let statement = &statement[..statement.floor_char_boundary(reading::LONGEST)];
        let (spans, words): (Vec<_>, Vec<_>) = text::words(statement).unzip();
        let lower = Vec::from_iter(words.iter().map(|word| text::fold(word)));
        let mut telling = Telling {
            leans: words
                .first()
                .is_some_and(|it| text::is_among("it its they their this these", it)),
            denies: denies(statement),
            phrase: phrase_of(statement),
            ..Telling::tense_of(&words, &lower)
        };
        for (at, (word, folded)) in words.iter().zip(&lower).enumerate() {
            if telling.topic.is_empty()
                && telling.who == Who::Nobody
                && text::is_among("he his she her", word)
            {
                let is_she = text::is_among("she her", word);
                telling.who = Who::Pronoun { is_she };
            }
            let is_figure = reading
                .values
                .iter()
                .any(|it| it.span.contains(&spans[at].start));
            if is_figure || is_beside_topic(word, folded) {
                continue;
            }
            let goes_on = || words.get(1).is_some_and(|next| is_capitalised(next));
            let is_name = is_capitalised(word) && (at > 0 || known.contains(*word) || goes_on());
            let is_office = opens_office(&lower[at.saturating_sub(OFFICE_WORDS)..at]);
            let is_second_name = is_office && !telling.names.is_empty();
            if is_name && !follows_article(&words[..at]) && !is_second_name {
                telling.take_name(word, at > 0 && is_capitalised(words[at - 1]));
            } else {
                add_terms(&mut telling.topic, word);
                if is_office {
                    add_terms(&mut telling.offices, word);
                }
            }
            if at == 0 {
                telling.opening = analyse::terms(word).pop().zip(lower.get(1).cloned());
            }
        }
        telling
    }

    /// `goes_on` is whether the word before it has a capital too.
    fn take_name(&mut self, word: &str, goes_on: bool) {
        add_terms(&mut self.names, word);
        match &mut self.who {
            _ if !self.topic.is_empty() => {}
            Who::Named(terms) if goes_on => add_terms(terms, word),
            Who::Nobody => self.who = Who::Named(analyse::terms(word)),
            Who::Named(_) | Who::Pronoun { .. } => {}
        }
    }

    fn tense_of(written: &[&str], words: &[String]) -> Telling {
        let has = |wanted: Use| {
            words
                .iter()
                .any(|it| USES.get(it.as_str()) == Some(&wanted))
        };
        // After an article such a word describes, as in "the agreed fee".
        let is_regular_past = |(at, word): (usize, &String)| {
            let has_article = at > 0 && text::is_among("a an the", &words[at - 1]);
            word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed") && !has_article
        };
        let is_past = has(Use::Past) || words.iter().enumerate().any(is_regular_past);
        // With a capital, "may" is a month.
        let holds = has(Use::Present) || written.contains(&"may");
        let has_one_of = |list| words.iter().any(|it| text::is_among(list, it));
        Telling {
            is_event: is_past && !holds && !has(Use::Settling),
            points: has(Use::Pointer),
            is_once: is_past && has_one_of(ONCE),
            may_be_once: is_past && (has_one_of(ONCE) || has_one_of(PERHAPS_ONCE)),
            is_of_many: has_one_of(OF_MANY),
            is_change: (0..words.len()).any(|at| tells_of_change(words, at)),
            ..Telling::default()
        }
    }
}

/// Whether the word at this place says that something is no longer as it was.
fn tells_of_change(words: &[String], at: usize) -> bool {
    let is = |list, at: usize| words.get(at).is_some_and(|it| text::is_among(list, it));
    let follows = |list| at > 0 && is(list, at - 1);
    let leads_to = |list| (at + 1..words.len()).any(|later| is(list, later));
    match USES.get(words[at].as_str()) {
        Some(Use::Change) => true,
        Some(Use::Shift) => !is("back down off", at + 1) && leads_to("to from by"),
        Some(Use::Exchange) if follows("was were be") => leads_to("to from by with"),
        Some(Use::Exchange) => !follows("a an the"),
        _ if words[at] == "back" && follows("put") => is("to until by", at + 1),
        _ => (CHANGES.iter()).any(|(first, second)| is(second, at) && follows(first)),
    }
}

fn phrase_of(statement: &str) -> Option<[String; 2]> {
    let mut words = statement.split_whitespace();
    words.next().filter(|it| text::is_among("a an the", it))?;
    let phrase = [words.next()?, words.next()?].map(text::fold);
    (!analyse::is_stop_word(&phrase[1])).then_some(phrase)
}

fn denies(statement: &str) -> bool {
    const SUBORDINATE: &str =
        "although because if since so that unless when where whether which while who";
    let language = Language::by_words(statement);
    if !language.is_english() {
        return negation::is_in(language, statement);
    }
    let spelled = negation::spelled_out(statement);
    spelled.split([',', ';']).any(|clause| {
        let outside = clause.split('(').next().unwrap_or_default();
        let mut main =
            text::words(outside).take_while(|(_, word)| !text::is_among(SUBORDINATE, word));
        main.any(|(_, word)| negation::is_negation(&text::fold(word)))
    })
}

/// What has an article is a thing and no person, with capitals or without: "the club's Safety Officer".
fn follows_article(before: &[&str]) -> bool {
    let is_article = |word: &&&str| text::is_among("a an the our s", word);
    let mut back = before.iter().rev();
    back.find(|word| is_article(word) || !is_capitalised(word))
        .is_some_and(|it| is_article(&it))
}

/// Whether an office may follow these words.
fn opens_office(before: &[String]) -> bool {
    let is_the = |two: &[String]| two[0] == "is" && text::is_among("the our", &two[1]);
    before.windows(2).any(is_the)
        || before
            .last()
            .is_some_and(|it| text::is_among(INSTALLING, it))
}

fn is_beside_topic(word: &str, folded: &str) -> bool {
    let is_topic = |its: &Use| matches!(its, Use::Past | Use::Settling);
    analyse::is_stop_word(folded)
        || text::is_month(word)
        || word.starts_with(|c: char| c.is_ascii_digit())
        || negation::is_negation(folded)
        || USES.get(folded).is_some_and(|its| !is_topic(its))
        || text::is_among(LIGHT, folded)
}
