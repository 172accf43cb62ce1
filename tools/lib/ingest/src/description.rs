//! The sentence that describes a source: the first that is about this source, and could not stand in any other.

use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::records::{Section, Sentence, Shape};
use crate::{import, tex};

/// A description is looked for among so many statements, which reach past a long list of those present.
const OPENING: usize = 60;
/// A shorter sentence says too little.
const FEWEST_WORDS: usize = 5;
/// A sentence that so many sources have is a formula, however many others there are.
const MANY_SOURCES: usize = 3;
/// The label of a field, or the name of a speaker, has at most so many words.
const LONGEST_LABEL: usize = 4;

/// The headings and labels under which a document has its formalities.
const FORMALITIES: &str = "present|also present|members present|those present|absent|attendees|attendance|\
    in attendance|attending|participants|guests|apologies|apologies for absence|regrets|roll call|quorum|chair|\
    chaired by|secretary|minute taker|note taker|minutes by|call to order|welcome and apologies|\
    welcome and introductions|previous minutes|approval of minutes|approval of the minutes|declarations of interest|\
    next meeting|adjournment|from|to|cc|date|time|location|venue|author|authors|license|licence|copyright|disclaimer|\
    contents|table of contents|anwesend|teilnehmer|entschuldigt|presents|excuses|asistentes|aanwezig";
/// How greetings, thanks and notices start.
const OPENERS: &str = "hi|hello|hey|dear|greetings|good morning|good afternoon|good evening|welcome everyone|\
    welcome back|thanks|thank you|many thanks|i hope|hope you|hope this|hope all|good to|great to|nice to|take a look|\
    long time no|best regards|kind regards|sent from my|present were|also present|in attendance|attended by|\
    apologies were|apologies from|apologies for absence|copyright c|licensed under|spdx|last updated|skip to|\
    hallo|sehr geehrte|sehr geehrter|bonjour|hola";
/// Words that make a formality of any sentence.
const FORMULAS: &str = "minutes of the previous|minutes of the last|minutes from the previous|minutes from the last|\
    previous minutes|last meeting s minutes|minutes were approved|minutes were accepted|minutes were agreed|\
    called to order|called the meeting to order|opened the meeting|meeting opened|meeting was opened|meeting closed|\
    meeting was adjourned|welcomed everyone|quorum was|was quorate|sent apologies|sent his apologies|\
    sent her apologies|sent their apologies|no apologies|no declarations of interest|all rights reserved|\
    originated from outside|from an external sender|intended recipient|intended solely for|this email is confidential|uses cookies|we use cookies|to unsubscribe|\
    in your browser|permission is hereby granted|may not use this file";

/// In how many sources each sentence stands near the start.
#[derive(Default)]
pub struct Shared {
    sources: usize,
    /// By its words, and again by its pattern.
    counts: FxHashMap<(bool, String), usize>,
}

impl Shared {
    /// Counts the statements of one more source.
    pub fn add<'a>(&mut self, statements: impl Iterator<Item = &'a str>) {
        let keys = |statement| [false, true].map(|loosely| key(statement, loosely));
        for key in FxHashSet::from_iter(statements.take(OPENING).flat_map(keys)) {
            *self.counts.entry(key).or_default() += 1;
        }
        self.sources += 1;
    }

    fn has(&self, statement: &str, loosely: bool) -> bool {
        let count = self.counts.get(&key(statement, loosely));
        count.is_some_and(|&it| it >= MANY_SOURCES || (it > 1 && it * 2 > self.sources))
    }
}

/// The words of a sentence; `loosely`, without the numbers and months that are filled into a form.
fn key(statement: &str, loosely: bool) -> (bool, String) {
    let is_filled_in = |word: &str| word.starts_with(char::is_numeric) || text::is_month(word);
    let words = text::words(statement).map(|(_, word)| word);
    let kept = Vec::from_iter(words.filter(|word| !loosely || !is_filled_in(word)));
    (loosely, text::fold(&kept.join(" ")))
}

/// The first real sentence, which says more of a text than a file's name does. Prose goes before an item of a list, and
/// either before a sentence that other sources have with other figures.
pub fn of(sections: &[&Section], shared: &Shared) -> Option<String> {
    let all = sections.iter().flat_map(|section| {
        let is_formal = section.headings.last().is_some_and(|it| is_formality(it));
        section.claims.iter().map(move |it| (it, is_formal))
    });
    let opening = all.take(OPENING).filter(|(_, is_formal)| !is_formal);
    let is_own = |it: &&Sentence| !is_boilerplate(it) && !shared.has(&it.statement, false);
    let candidates = opening
        .map(|(it, _)| it)
        .filter(|it| is_real(it))
        .filter(is_own);
    let best = candidates.min_by_key(|it| {
        let is_item = matches!(it.shape, Shape::Item { .. });
        (shared.has(&it.statement, true), is_item)
    });
    Some(import::short(&best?.statement))
}

fn is_real(sentence: &Sentence) -> bool {
    !matches!(sentence.shape, Shape::Row { .. } | Shape::Code { .. })
        && !sentence.markdown.as_deref().is_some_and(tex::has_formula)
        && sentence.statement.split(' ').count() >= FEWEST_WORDS
        && sentence.statement.ends_with(['.', '。'])
}

fn is_formality(label: &str) -> bool {
    let (_, words) = key(label, true);
    FORMALITIES.split('|').any(|it| it == words) || has_formula(&words)
}

fn has_formula(words: &str) -> bool {
    let words = format!(" {words} ");
    FORMULAS
        .split('|')
        .any(|it| words.contains(&format!(" {it} ")))
}

fn is_boilerplate(sentence: &Sentence) -> bool {
    let statement = &sentence.statement;
    let labelled = statement.split_once(": ");
    let labelled = labelled.filter(|(label, _)| label.split(' ').count() <= LONGEST_LABEL);
    let (label, said) = labelled.unwrap_or(("", statement));
    let opens = |text: &str| {
        let words = key(text, false).1 + " ";
        let is_notice = words
            .strip_prefix("copyright ")
            .is_some_and(|it| it.starts_with(char::is_numeric));
        // "Thanks to the new oven" gives a cause.
        let is_cause = words.starts_with("thanks to ");
        is_notice
            || (!is_cause
                && OPENERS
                    .split('|')
                    .any(|it| words.starts_with(&format!("{it} "))))
    };
    let has_badge = |markdown: &str| markdown.starts_with("![") || markdown.contains("[![");
    is_formality(label)
        || opens(statement)
        || opens(said)
        || has_formula(&key(statement, false).1)
        || statement.contains('©')
        || sentence.markdown.as_deref().is_some_and(has_badge)
        || is_list_of_names(said)
}

/// In any language: several commas, and at most one word in five that starts with a small letter.
fn is_list_of_names(said: &str) -> bool {
    let words = Vec::from_iter(text::words(said).map(|(_, word)| word));
    let capitals = words.iter().filter(|it| it.starts_with(char::is_uppercase));
    said.matches([',', ';']).count() >= 2 && capitals.count() * 5 >= words.len() * 4
}
