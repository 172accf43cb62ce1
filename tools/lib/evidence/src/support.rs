//! The one judge of whether some lines bear a statement out, as far as code can tell.
//!
//! It is sure only of a figure, a date or a quotation that the lines lack, and of their own words with a negation added
//! or dropped. A name that they lack raises a doubt, which only a reader can settle. That a statement passes is no proof.

use okf_bundle::Page;
use okf_text::figures::{self, Date, Figure, Form};
use okf_text::negation::Polarity;
use okf_text::{analyse, markdown, text};

use crate::quote::Quotable;

/// What a statement is judged by.
#[derive(Clone, Default)]
pub struct Grounds {
    /// The cited lines.
    pub lines: String,
    /// What counts as part of them: the source's title and date, the headings above, and a table's head.
    pub setting: String,
}

impl Grounds {
    /// Adds the grounds of another citation.
    pub fn add(&mut self, other: &Grounds) {
        self.lines.extend([&other.lines, "\n\n"]);
        self.setting.extend([&other.setting, "\n"]);
    }
}

/// What speaks against a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A figure or a date that the lines lack, as the statement spells it.
    Figure(String),
    /// One that they have only with more digits, or that may be a count of things in them.
    Approximation(String),
    Quotation(String),
    Name(String),
    /// The lines' own words, with a negation added or dropped.
    Reversal,
    /// Other words, with a negation on one side only.
    Negation,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Fault::Figure(figure) | Fault::Approximation(figure) => {
                write!(formatter, "its evidence does not say {figure}")
            }
            Fault::Quotation(words) => write!(
                formatter,
                "its evidence does not have the words \"{words}\""
            ),
            Fault::Name(name) => write!(formatter, "its evidence does not name {name}"),
            Fault::Reversal => formatter.write_str("it adds or drops a negation"),
            Fault::Negation => {
                formatter.write_str("it or its evidence has a negation that the other lacks")
            }
        }
    }
}

/// How a statement stands to its evidence.
#[derive(Clone, Debug, PartialEq)]
pub enum Support {
    Passes,
    Doubtful(Fault),
    Unsupported(Fault),
}

impl Support {
    /// The name in records.
    pub fn name(&self) -> &'static str {
        match self {
            Support::Passes => "passes",
            Support::Doubtful(_) => "doubtful",
            Support::Unsupported(_) => "unsupported",
        }
    }

    /// What speaks against the statement, if anything does.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Support::Passes => None,
            Support::Doubtful(fault) | Support::Unsupported(fault) => Some(fault),
        }
    }

    /// The support of a statement that is worked out from its lines, and so need not stand in them.
    pub fn as_derived(self) -> Support {
        self.fault()
            .cloned()
            .map_or(Support::Passes, Support::Doubtful)
    }

    /// An error if the statement is certainly not borne out.
    pub fn accepted(self) -> Result<(), Fault> {
        if let Support::Unsupported(fault) = self {
            Err(fault)
        } else {
            Ok(())
        }
    }
}

/// Judges a statement, which is plain text.
pub fn check(statement: &str, grounds: &Grounds) -> Support {
    let lines = without_markup(&grounds.lines);
    let all = format!("{}\n\n{lines}", grounds.setting);
    let faults = [
        figure_faults(statement, &all),
        quotation_faults(statement, &all),
        Vec::from_iter(negation_fault(statement, &lines, &grounds.setting)),
        name_faults(statement, &all),
    ]
    .concat();
    let is_certain = |fault: &&Fault| {
        matches!(
            fault,
            Fault::Figure(_) | Fault::Quotation(_) | Fault::Reversal
        )
    };
    match (faults.iter().find(is_certain), faults.first()) {
        (Some(fault), _) => Support::Unsupported(fault.clone()),
        (None, Some(fault)) => Support::Doubtful(fault.clone()),
        (None, None) => Support::Passes,
    }
}

/// The lines of a text, from 1, that do hold what a statement's own lines lack.
pub fn lines_holding(fault: &Fault, text: &str) -> Vec<usize> {
    match fault {
        Fault::Figure(written) => {
            let holds = |line: &&str| figure_faults(written, &without_markup(line)).is_empty();
            (1..)
                .zip(text.lines())
                .filter(|(_, line)| holds(line))
                .map(|(number, _)| number)
                .take(5)
                .collect()
        }
        Fault::Quotation(words) => Quotable::new(text)
            .find_shortened(words)
            .into_iter()
            .map(|(from, _)| from)
            .take(5)
            .collect(),
        _ => Vec::new(),
    }
}

/// Emphasis and escapes may stand between a number and its sign or unit, and a reference mark is no figure.
fn without_markup(lines: &str) -> String {
    crate::quote::without_reference_marks(lines).replace(['*', '`', '\\'], "")
}

fn figure_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let stated = figures::read(statement);
    if stated.iter().all(|figure| figure.form == Form::Loose) {
        return Vec::new();
    }
    let mut known = figures::read(evidence);
    // In a row of a CSV file, `7,120` is two cells.
    let cells: Vec<Figure> = known
        .iter()
        .flat_map(|it| &it.parts)
        .flat_map(|part| figures::read(&part.to_string()))
        .collect();
    known.extend(cells);
    let has_number = |number: u32| {
        let is_in_date = |date: &Date| date.year == Some(number) || date.day == Some(number);
        known.iter().any(|it| {
            (it.unit.is_none() && it.numbers().any(|it| *it == number))
                || it.dates().any(is_in_date)
        })
    };
    let mut faults = Vec::new();
    for figure in stated.iter().filter(|figure| figure.form != Form::Loose) {
        let written = statement[figure.span.clone()].trim().to_owned();
        let is_known = known
            .iter()
            .any(|it| figure.equals(it) || figure.scales(it, evidence))
            || figure
                .dates()
                .any(|date| has_date(date, &known, evidence, &has_number))
            || (figure.unit.is_none() && written.parse().is_ok_and(has_number))
            || written
                .strip_suffix(":00")
                .is_some_and(|hour| hour.parse().is_ok_and(has_number))
            || (written.contains(' ')
                && !figure.parts.is_empty()
                && figure
                    .parts
                    .iter()
                    .all(|part| part.to_string().parse().is_ok_and(has_number)));
        if is_known {
            continue;
        }
        // "Three kinds" may count what the lines list, unless they give another number for the same noun.
        let noun = |text: &str, figure: &Figure| {
            analyse::terms(
                text[figure.span.end..]
                    .split_whitespace()
                    .next()
                    .unwrap_or_default(),
            )
        };
        let counted = noun(statement, figure);
        let has_rival = || {
            !counted.is_empty()
                && known
                    .iter()
                    .any(|it| it.form != Form::Loose && noun(evidence, it) == counted)
        };
        let may_be_count = figure.form == Form::Words
            && figure.unit.is_none()
            && figure.scale == 0
            && !has_rival();
        let is_hedged = HEDGES.iter().any(|hedge| {
            statement[..figure.span.start]
                .to_lowercase()
                .trim_end()
                .ends_with(hedge)
        });
        let is_rounded =
            (is_hedged || figure.scale > 0) && known.iter().any(|it| figure.rounds(it));
        faults.push(if may_be_count || is_rounded {
            Fault::Approximation(written)
        } else {
            Fault::Figure(written)
        });
    }
    faults
}

const HEDGES: [&str; 9] = [
    "about",
    "around",
    "roughly",
    "nearly",
    "almost",
    "approximately",
    "over",
    "than",
    "~",
];

/// Each part of a date may stand apart in the lines: the year in a heading, the day at one end of a range.
fn has_date(
    date: &Date,
    known: &[Figure],
    evidence: &str,
    has_number: &dyn Fn(u32) -> bool,
) -> bool {
    let is_bare = |number: u32| {
        known
            .iter()
            .any(|it| it.unit.is_none() && it.numbers().any(|it| *it == number))
    };
    let fits = |other: &Date| {
        let has_year = date
            .year
            .is_none_or(|year| other.year.map_or_else(|| has_number(year), |it| it == year));
        other.month == date.month
            && has_year
            && date
                .day
                .is_none_or(|day| other.day == Some(day) || is_bare(day))
    };
    let months = text::words(evidence)
        .filter(|(_, word)| text::is_month(word))
        .flat_map(|(_, month)| figures::read(&format!("{month} 2000")));
    let bare_months: Vec<Date> = months
        .flat_map(|it| {
            it.dates()
                .map(|date| Date {
                    year: None,
                    ..*date
                })
                .collect::<Vec<_>>()
        })
        .collect();
    let dates: Vec<&Date> = known.iter().flat_map(Figure::dates).collect();
    let is_only_named = |month: &&Date| {
        bare_months
            .iter()
            .filter(|it| it.month == month.month)
            .count()
            > dates.iter().filter(|it| it.month == month.month).count()
    };
    dates
        .iter()
        .copied()
        .chain(bare_months.iter().filter(is_only_named))
        .any(fits)
}

fn quotation_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let pieces: Vec<&str> = statement.split(['"', '“', '”']).collect();
    if pieces.len().is_multiple_of(2) {
        return Vec::new();
    }
    let quotable =
        std::cell::LazyCell::new(|| Quotable::of_page(&Page::plain(evidence.to_owned())));
    let quotations = pieces
        .into_iter()
        .skip(1)
        .step_by(2)
        .map(|words| words.trim_matches([' ', ',', ';', ':', '.', '!', '?']));
    let is_missing = |words: &&str| {
        words.contains(char::is_alphanumeric)
            && quotable
                .iter()
                .all(|form| form.find_shortened(words).is_empty())
    };
    // One word in quotation marks is a name or a term, more than a quotation.
    let fault = |words: &str| {
        if words.contains(' ') {
            Fault::Quotation(words.to_owned())
        } else {
            Fault::Name(words.to_owned())
        }
    };
    quotations.filter(is_missing).map(fault).collect()
}

/// Compares the statement with the sentence of the lines that shares the most words with it.
fn negation_fault(statement: &str, lines: &str, setting: &str) -> Option<Fault> {
    let stated = Polarity::of(statement);
    let paragraphs = lines
        .split("\n\n")
        .flat_map(|it| it.split("\n|"))
        .flat_map(|it| it.split("\n- "));
    let sentences: Vec<Polarity> = paragraphs
        .flat_map(|it| {
            markdown::sentences(it)
                .into_iter()
                .map(|span| Polarity::of(&it[span]))
        })
        .collect();
    let shared = |sentence: &Polarity| stated.terms().filter(|term| sentence.has(term)).count();
    // Of two that fit as well, the one that agrees is meant.
    let nearest = sentences
        .iter()
        .max_by_key(|it| (shared(it), it.has_negation == stated.has_negation))?;
    let around = Polarity::of(setting);
    let is_own_words = stated
        .terms()
        .all(|term| nearest.has(term) || around.has(term));
    // A statement that has little in common with any sentence is no paraphrase, and its negation says nothing.
    let is_paraphrase =
        shared(nearest) * 2 >= stated.terms().filter(|term| !around.has(term)).count();
    if stated.has_negation {
        let is_added = !nearest.has_negation
            && !sentences
                .iter()
                .any(|it| it.denied.iter().any(|term| stated.has(term)));
        // A heading such as "Not allowed", or a cell that says "no", negates what stands under it.
        let is_certain = is_own_words
            && !around.has_negation
            && !sentences
                .iter()
                .any(|it| it.has_negation && shared(it) == 0);
        return (is_added && is_paraphrase).then_some(if is_certain {
            Fault::Reversal
        } else {
            Fault::Negation
        });
    }
    // "It is red, not blue" bears out "It is red": only a denied word that the statement affirms is a dropped negation.
    let is_dropped = |term: &String| stated.has(term) && !nearest.affirmed.contains(term);
    if nearest.denied.iter().any(is_dropped) {
        return Some(if is_own_words {
            Fault::Reversal
        } else {
            Fault::Negation
        });
    }
    let covers_denial =
        nearest.has_negation && !is_own_words && shared(nearest) * 2 >= nearest.terms().count();
    covers_denial.then_some(Fault::Negation)
}

/// A name is a word with a capital that does not open the sentence, or that opens it with another such word.
fn name_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    const SHARED_START: usize = 5;
    const ADJECTIVE_ENDINGS: [&str; 6] = ["ian", "ean", "ican", "ish", "ese", "ern"];
    let known: Vec<String> = text::words(evidence)
        .map(|(_, word)| text::fold(word))
        .collect();
    let initials: String = text::words(evidence)
        .filter_map(|(_, word)| word.chars().next().filter(|c| c.is_uppercase()))
        .collect();
    let names: Vec<String> = text::words(evidence)
        .filter(|(_, word)| word.starts_with(char::is_uppercase))
        .map(|(_, word)| text::fold(word))
        .collect();
    // "China" is in "Chinese", and "US" in "United States".
    let is_known = |name: &str| {
        let folded = text::fold(name);
        let start = &folded[..folded.floor_char_boundary(SHARED_START)];
        let stem = analyse::stem(&folded);
        let has_root = |root: &str| names.iter().any(|it| it.starts_with(root));
        known.iter().any(|word| {
            *word == folded
                || (folded.len() >= SHARED_START && word.starts_with(start))
                || analyse::stem(word) == stem
        }) || folded.get(..SHARED_START - 1).is_some_and(has_root)
            || initials.contains(name.trim_end_matches('s'))
    };
    let words: Vec<_> = text::words(statement).collect();
    let is_capitalised = |at: usize| {
        words.get(at).is_some_and(|(_, word)| {
            word.starts_with(char::is_uppercase) && word.chars().count() > 1
        })
    };
    let opens = |at: usize| {
        at == 0 || statement[words[at - 1].0.end..words[at].0.start].contains([':', '|', '.'])
    };
    let is_name = |at: usize| {
        is_capitalised(at)
            && (!opens(at)
                || (is_capitalised(at + 1) && words[at + 1].0.start == words[at].0.end + 1))
    };
    let mut faults = Vec::new();
    let places: Vec<usize> = (0..words.len())
        .filter(|at| is_name(*at) && !analyse::is_stop_word(words[*at].1))
        .collect();
    // Lines often give only a part of a name, such as the surname.
    for name in places.chunk_by(|a, b| words[*b].0.start == words[*a].0.end + 1) {
        let has_date = |at: &usize| {
            text::is_month(words[*at].1)
                && figures::read(evidence)
                    .iter()
                    .any(|it| it.dates().next().is_some())
        };
        let abbreviated: String = name
            .iter()
            .filter_map(|at| words[*at].1.chars().next())
            .collect();
        let is_abbreviated = name.len() > 1
            && text::words(&evidence.replace('.', "")).any(|(_, word)| word == abbreviated);
        // "An Italian firm" describes a thing, which lines about Milan bear out with no such word.
        let is_adjective = matches!(name, [only] if ADJECTIVE_ENDINGS.iter().any(|end| words[*only].1.ends_with(end))
            && words.get(only + 1).is_some_and(|(_, next)| next.starts_with(char::is_lowercase) && !analyse::is_stop_word(next)));
        if !is_abbreviated
            && !is_adjective
            && !name.iter().any(|at| is_known(words[*at].1) || has_date(at))
        {
            faults.push(Fault::Name(
                statement[words[name[0]].0.start..words[name[name.len() - 1]].0.end].to_owned(),
            ));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_statement_gets_its_support() {
        for (lines, statement, support) in [
            (
                "The bridge cost 4 million pounds.",
                "The bridge cost £4,000,000.",
                "passes",
            ),
            (
                "The bridge cost 4 million pounds.",
                "The bridge cost 4 billion pounds.",
                "unsupported",
            ),
            (
                "Store it at **-18** degrees.",
                "It is stored at 18 degrees.",
                "unsupported",
            ),
            (
                "Uploads stop at 20 MB.",
                "Uploads stop at 20 GB.",
                "unsupported",
            ),
            (
                "Retries stop after 5 attempts.",
                "Retries stop after five attempts.",
                "passes",
            ),
            (
                "Retries stop after 5 attempts.",
                "Retries stop after three attempts.",
                "unsupported",
            ),
            ("We sell sencha and assam.", "We sell two teas.", "doubtful"),
            (
                "The town has 16 400 residents.",
                "The town has about 16,000 residents.",
                "doubtful",
            ),
            (
                "It opened on 2021-03-03.",
                "It opened in March 2021.",
                "passes",
            ),
            (
                "It opened on 3 March.",
                "It opened on 3 March 2019.",
                "passes",
            ),
            (
                "It opened on 3 March 2021.",
                "It opened on 4 March 2021.",
                "unsupported",
            ),
            ("Sencha,7,120", "Sencha has 120 tins.", "passes"),
            (
                "The tank holds litres [4] when full.",
                "The tank holds 4 litres.",
                "unsupported",
            ),
            (
                "She called it \"a slow start\".",
                "She called it \"a bad start\".",
                "unsupported",
            ),
            (
                "Dogs are not allowed on the beach.",
                "Dogs are allowed on the beach.",
                "unsupported",
            ),
            (
                "Gift cards can be refunded.",
                "Gift cards can't be refunded.",
                "unsupported",
            ),
            (
                "Gift cards do not expire.",
                "Gift cards never expire.",
                "passes",
            ),
            ("The door is red, not blue.", "The door is red.", "passes"),
            (
                "Tea is fine. Dogs are not allowed.",
                "Tea is fine.",
                "passes",
            ),
            (
                "Dogs are banned from the beach.",
                "Dogs may not use the beach.",
                "doubtful",
            ),
            (
                "The depot in Leeds closed.",
                "The Bristol depot closed.",
                "doubtful",
            ),
            ("Ovens go on at 5.", "The ovens go on at 5:00.", "passes"),
            (
                "Of 3 in all, assam and keemun are black.",
                "Two of them are black.",
                "doubtful",
            ),
            ("The U.N. met.", "The United Nations met.", "passes"),
            (
                "The depot in Milan closed.",
                "The Italian depot closed.",
                "passes",
            ),
            (
                "The depot closed.",
                "The depot of Harbour Tea closed.",
                "passes",
            ),
        ] {
            let grounds = Grounds {
                lines: lines.into(),
                setting: "Harbour Tea in 2019".into(),
            };
            assert_eq!(
                check(statement, &grounds).name(),
                support,
                "{statement}: {:?}",
                check(statement, &grounds)
            );
        }
    }
}
