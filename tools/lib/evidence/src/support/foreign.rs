//! What speaks against a statement where it or its lines are not in English.
//!
//! Figures, dates and names are judged on the glosses of both, so the two may be in different languages. The rest is
//! judged on their own words.

use okf_text::language::{Gloss, Language, List, Trait};
use okf_text::{figures, negation, relative, text};

use super::spellings::minding_marks;
use super::times::Times;
use super::tongues::{language_of_lines, language_of_statement};
use super::values::figure_faults;
use super::{Fault, Grounds, Said, clauses, denials, names, negations, without_markup, words};

pub(super) struct Foreign<'a> {
    statement: &'a str,
    language: Language,
    grounds: &'a Grounds,
    /// What each of them said without its markup, and in which language.
    lines: Vec<(String, Language)>,
}

impl<'a> Foreign<'a> {
    /// None if all is in English, down to its digits.
    pub fn of(statement: &'a str, grounds: &'a Grounds) -> Option<Foreign<'a>> {
        let lines = grounds.said.iter().map(|said| {
            let text = without_markup(&said.text);
            let language = match grounds.is_code {
                true => Language::ENGLISH,
                false => language_of_lines(
                    clauses::without_label(&text, said),
                    said.language,
                    statement,
                ),
            };
            (text, language)
        });
        let lines = Vec::from_iter(lines);
        let language = language_of_statement(
            statement,
            grounds.language,
            if grounds.is_code { &[] } else { &lines },
        );
        let is_plain = |text: &str, language: Language| {
            language.is_english()
                && (text.is_ascii() || !language.gloss(text).has_figures_of_its_own())
        };
        let is_english =
            is_plain(statement, language) && lines.iter().all(|it| is_plain(&it.0, it.1));
        (!is_english).then_some(Foreign {
            statement,
            language,
            grounds,
            lines,
        })
    }

    /// `all` is the lines after their `setting`.
    pub fn faults(&self, setting: &str, all: &str) -> Vec<Fault> {
        let is_one_language = self.lines.iter().all(|it| it.1.is_like(self.language));
        let mut quotations = words::quotation_faults(self.statement, all);
        for fault in quotations.iter_mut().filter(|_| !is_one_language) {
            *fault = Fault::Unsure(format!(
                "is in another language, and {}",
                fault.without_subject()
            ));
        }
        let mut languages = self.lines.iter().map(|it| it.1).chain([self.language]);
        if let Some(unchecked) = languages.find(|it| !it.is_checked()) {
            let is_copy = self
                .lines
                .iter()
                .any(|it| has_sentence(&it.0, self.statement));
            quotations.extend((!is_copy).then_some(Fault::Unchecked(unchecked)));
            return quotations;
        }
        let (values, names) = self.faults_of_gloss(setting, all);
        let negations = match is_one_language {
            true => [
                denials::fault(self.language, self.statement, &self.joined(), setting),
                negations::prefix_fault(self.language, self.statement, all),
            ],
            false => [self.negation_across(), None],
        };
        [
            values,
            quotations,
            negations.into_iter().flatten().collect(),
            names,
        ]
        .concat()
    }

    fn joined(&self) -> String {
        Vec::from_iter(self.lines.iter().map(|it| it.0.as_str())).join("\n\n")
    }

    /// With no words in common, all that can be told is whether each side has a negation.
    fn negation_across(&self) -> Option<Fault> {
        let is_denied = self.lines.iter().any(|it| negation::is_in(it.1, &it.0));
        (negation::is_in(self.language, self.statement) != is_denied).then_some(Fault::Negation)
    }

    /// The faults of figures and times, and those of names.
    fn faults_of_gloss(&self, setting: &str, all: &str) -> (Vec<Fault>, Vec<Fault>) {
        let gloss = self.language.gloss(self.statement);
        let glossed = |(said, (text, language)): (&Said, &(String, Language))| Said {
            text: language.gloss(text).text,
            ..said.clone()
        };
        let said = Vec::from_iter(self.grounds.said.iter().zip(&self.lines).map(glossed));
        let usual = self.lines.first().map_or(self.language, |it| it.1);
        let setting = setting.lines().map(|it| usual.gloss(it).text + "\n");
        let evidence =
            String::from_iter(setting.chain(said.iter().map(|it| format!("\n{}\n", it.text))));
        let clauses = clauses::of_lines(&said);
        let times = Times::judge(&gloss.text, &clauses, &evidence, self.grounds.date);
        let figures = figure_faults(&gloss.text, &evidence, &times.settled).into_iter();
        let figures = figures.map(|it| minding_marks(it, &evidence, &['.', ',']));
        let values = figures.chain(times.faults).map(|it| it.unglossed(&gloss));

        let mut settled = times.settled;
        settled.extend(figures::read(&gloss.text).into_iter().map(|it| it.span));
        let evidence = format!("{evidence}\n{all}");
        let mut names =
            names::name_faults(&gloss.text, &evidence, &settled, &clauses, self.grounds);
        names.retain(|it| matches!(it, Fault::Name(name) if self.is_name(name)));
        names.extend(lacking_day(&gloss.text, &evidence, &settled));
        let names = names.into_iter().map(|it| it.unglossed(&gloss));
        (values.collect(), names.collect())
    }

    /// Where every noun has a capital, only the word before it tells a name.
    fn is_name(&self, name: &str) -> bool {
        let before = self.statement.split(name).next().unwrap_or_default();
        let is_led =
            |(_, word): (_, &str)| self.language.lists(List::BeforeNames, &word.to_lowercase());
        self.language.has(Trait::Names) || text::words(before).last().is_some_and(is_led)
    }
}

/// A month or a day of the week that a gloss names, and that of its lines does not.
fn lacking_day(
    statement: &str,
    evidence: &str,
    settled: &[std::ops::Range<usize>],
) -> Option<Fault> {
    let is_day = |word: &str| {
        text::MONTHS.contains(&word) || (word.ends_with("day") && relative::is_weekday(word))
    };
    let mut days = text::words(statement)
        .filter(|(span, word)| is_day(word) && !settled.iter().any(|it| it.contains(&span.start)));
    let (_, day) = days.find(|(_, day)| !names::has_name(evidence, day))?;
    Some(Fault::Name(day.to_owned()))
}

/// Whether a statement is one of the sentences of some lines. After a short word, a point may not have ended one.
fn has_sentence(lines: &str, statement: &str) -> bool {
    let key =
        |it: &str| text::statement_key(it.trim_start_matches(['>', ' ']).trim_start_matches("- "));
    let is_in = |block: &str| {
        let follows_short_word = |start: usize| {
            let before = block[..start].trim_end().strip_suffix('.');
            before
                .and_then(|it| it.rsplit(' ').next())
                .is_some_and(|it| it.chars().count() <= 4)
        };
        let mut sentences = okf_text::markdown::sentences(block).into_iter();
        sentences
            .any(|it| key(&block[it.clone()]) == key(statement) && !follows_short_word(it.start))
    };
    lines.split("\n\n").chain(lines.lines()).any(is_in) || key(lines) == key(statement)
}

impl Fault {
    /// The same in the words that a gloss was made from. What makes a time certain is known only of English.
    fn unglossed(self, gloss: &Gloss) -> Fault {
        let written = |it: String| gloss.as_written(&it).map_or(it, |it| it.trim().to_owned());
        match self {
            Fault::Figure(it) => Fault::Figure(written(it)),
            Fault::Approximation(it) => Fault::Approximation(written(it)),
            Fault::Mark(it) => Fault::Mark(written(it)),
            Fault::Name(it) => Fault::Name(written(it)),
            Fault::Time {
                stated, worked_out, ..
            } => Fault::Time {
                stated: written(stated),
                worked_out,
                is_certain: false,
            },
            other => other,
        }
    }

    fn without_subject(&self) -> String {
        self.to_string().replacen("its evidence ", "", 1)
    }
}
