//! Whether some claims stand for the line that they cite, or have dropped what a question wants of it.

use okf_text::{analyse, text};

use crate::candidates::{At, Candidate, Candidates};
use crate::passage::Passage;
use crate::{excerpt, words};

/// Claims stand for any line but the strongest: those with these shares of the scores of the best line, and of the best
/// passage of all.
const STRONG_SHARE: (f32, f32) = (0.85, 0.5);
/// Such a line is shown if its claims lack this share of its words of the question. It is also if they have dropped a
/// figure, an exception, the name or the reason that is asked for, or most of it.
const LACKING_SHARE: f32 = 0.25;

fn is_strong(candidates: &Candidates, line: At) -> bool {
    let best = candidates.ranked.first().map_or(0.0, |it| it.found.score);
    let score = candidates.get(line).found.score;
    score >= STRONG_SHARE.0 * candidates.best_line && score >= STRONG_SHARE.1 * best
}

/// The terms of the words that have a capital within a sentence.
fn names(prose: &str) -> impl Iterator<Item = String> {
    let is_within = |at: usize| {
        prose[..at]
            .trim_end()
            .ends_with(|c: char| c.is_alphanumeric() || c == ',')
    };
    let names = text::words(prose)
        .filter(move |(span, word)| word.starts_with(char::is_uppercase) && is_within(span.start));
    names.flat_map(|(_, word)| analyse::terms(word))
}

pub fn by(
    candidates: &Candidates,
    claims: &[Candidate],
    passage: &Passage,
    line: &Candidate,
) -> bool {
    let Candidates {
        question, library, ..
    } = candidates;
    let said = line.found.said & question.needed();

    if said == 0 || !is_strong(candidates, line.at) {
        return true;
    }
    let mut claimed = String::new();
    for claim in claims {
        if let At::Page(page, place) = claim.at {
            let page = library.page(page);
            claimed += &format!("{}. {} ", page.title, page.passages[place].text);
        }
    }
    let speaker = passage.speaker.as_deref().unwrap_or_default();
    let known = analyse::terms(&format!("{claimed} {} {speaker}", question.text));
    let sentences = excerpt::matching(&passage.text, question, library.vocabulary);
    let terms = analyse::terms(&sentences);
    let dropped: Vec<&String> = terms.iter().filter(|term| !known.contains(term)).collect();

    let lacking = claims
        .iter()
        .fold(said, |lacking, it| lacking & !it.found.had);
    let lacks_words = question.weight_of(lacking) > LACKING_SHARE * question.weight_of(said);
    let asked = analyse::terms(&question.text);
    let has_own_name = names(&claimed).any(|name| !asked.contains(&name));
    let drops_name = !has_own_name && names(&sentences).any(|name| dropped.contains(&&name));
    let drops_much = dropped.len() * 3 > terms.len() * 2
        || dropped
            .iter()
            .any(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        || words::adds_exception(&sentences, &claimed)
        || words::adds_reason(&question.text, &sentences, &claimed)
        || (words::asks_for_name(&question.text) && drops_name);
    dropped.is_empty() || !(lacks_words || drops_much)
}
