//! One sorted dictionary of all that a search looks up, cut into shards.
//!
//! Its keys are words, `=NAME` for the pages that are called so, and `@STEM` for the places of a term, which only a phrase
//! needs. A browser has no stemmer, so each form of a word is a key too, and leads to its stem.

use std::cmp::Reverse;

use okf_stream::parallel;
use okf_text::analyse::SATURATION;
use okf_text::language::{Language, List};
use okf_text::text;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::postings::{Posting, Postings, Term};

/// The pages that are listed for one word. A word that more have tells little.
const MOST_PAGES: usize = 10_000;
/// The ways from a form to its stem that the script may try on a word which no page has.
const MOST_ENDINGS: usize = 200;
const SMALLEST_SHARD: usize = 4000;

/// A number is written as any number of leading digits and one last, of which JSON need escape none.
const LAST: (u8, usize) = (b'#', 56);
const LEADING: (u8, usize) = (b']', 32);
/// The highest score is the highest number of two digits.
const STEPS: f32 = (LAST.1 * LEADING.1 - 1) as f32;

#[derive(Default, Serialize)]
struct Entry {
    /// The terms that this spelling belongs to, unless that is only its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stems: Vec<String>,
    /// The other spellings of this term.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forms: Vec<String>,
    /// How many pages have it, if not all are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    /// As `numbersIn` in the script reads them.
    #[serde(skip_serializing_if = "String::is_empty")]
    list: String,
}

fn push(digits: &mut String, number: usize) {
    let leading = number / LAST.1;
    for power in (0..leading.checked_ilog(LEADING.1).map_or(0, |it| it + 1)).rev() {
        let digit = leading / LEADING.1.pow(power) % LEADING.1;
        digits.push(char::from(LEADING.0 + digit as u8));
    }
    digits.push(char::from(LAST.0 + (number % LAST.1) as u8));
}

/// For each page: how far it is from the last, its score and its piece.
fn pages(postings: &[Posting]) -> String {
    let (mut digits, mut last) = (String::new(), 0);
    for it in postings {
        push(&mut digits, it.page - std::mem::replace(&mut last, it.page));
        push(
            &mut digits,
            (it.score / (SATURATION + 1.0) * STEPS).round() as usize,
        );
        push(&mut digits, it.piece.unwrap_or(0));
    }
    digits
}

/// For each of the same pages: how far each place is from the last, and then a zero.
fn places(postings: &[Posting]) -> String {
    let mut digits = String::new();
    for posting in postings {
        let mut last = 0;
        for &place in &posting.places {
            push(
                &mut digits,
                place
                    .saturating_sub(std::mem::replace(&mut last, place))
                    .max(1) as usize,
            );
        }
        push(&mut digits, 0);
    }
    digits
}

fn entries_of(
    (
        stem,
        Term {
            forms,
            mut postings,
        },
    ): (String, Term),
) -> [(String, Entry); 2] {
    let total = Some(postings.len()).filter(|it| *it > MOST_PAGES);
    if total.is_some() {
        postings.sort_by(|a, b| b.score.total_cmp(&a.score));
        postings.truncate(MOST_PAGES);
        postings.sort_by_key(|it| it.page);
    }
    let of_places = (
        format!("@{stem}"),
        Entry {
            list: places(&postings),
            ..Entry::default()
        },
    );
    let forms = forms.into_iter().collect();
    [
        (
            stem,
            Entry {
                stems: Vec::new(),
                forms,
                total,
                list: pages(&postings),
            },
        ),
        of_places,
    ]
}

fn entries(postings: Postings) -> Vec<(String, Entry)> {
    let of_terms = parallel::map(postings.terms.into_iter().collect(), entries_of);
    let mut all = FxHashMap::from_iter(of_terms.into_iter().flatten());
    let spelled = all
        .iter()
        .flat_map(|(stem, it)| it.forms.iter().map(|form| (form.clone(), stem.clone())));
    for (form, stem) in Vec::from_iter(spelled) {
        all.entry(form).or_default().stems.push(stem);
    }
    for (key, entry) in &mut all {
        entry.forms.retain(|it| it != key);
        entry.stems.sort();
        if entry.stems == [key.as_str()] {
            entry.stems.clear();
        }
    }
    for (name, postings) in postings.names {
        all.entry(format!("={name}")).or_default().list = pages(&postings);
    }
    let mut all = Vec::from_iter(all);
    // The order in which JavaScript compares strings.
    all.sort_unstable_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    all
}

/// The bytes at the start of two texts that are the same letters.
fn shared(a: &str, b: &str) -> usize {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
    same.map(|(it, _)| it.len_utf8()).sum()
}

/// The shards as JSON, after the least key that each may have.
pub fn shards(postings: Postings) -> (Vec<String>, Vec<String>) {
    let all = parallel::map(entries(postings), |it| {
        (serde_json::json!(it).to_string(), it.0)
    });
    // A search loads the list of shards and a few of them, so both grow with the root of the whole.
    let bytes: usize = all.iter().map(|(json, _)| json.len()).sum();
    let most = (3 * bytes).isqrt().max(SMALLEST_SHARD);
    let (mut firsts, mut shards, mut last) = (vec![String::new()], vec![String::new()], "");
    for (json, key) in &all {
        if shards
            .last()
            .is_some_and(|it| !it.is_empty() && it.len() + json.len() > most)
        {
            firsts.push(key[..key.ceil_char_boundary(shared(last, key) + 1)].to_owned());
            shards.push(String::new());
        }
        let at = shards.len() - 1;
        shards[at].extend([json, ","]);
        last = key;
    }
    (firsts, shards.iter().map(|it| format!("[{it}]")).collect())
}

/// What the stemmer most often took from the end of a word, each with what it put there.
pub fn endings(postings: &Postings) -> Vec<(String, String)> {
    // A small wiki has too few forms to learn from.
    const ENGLISH: &str = "walks walked walking boxes hoped hoping study studies studied studying quickly darkness useful \
        agreement management connection connections organisation operation operations";
    let of_language = |it: &Language| {
        let (language, words) = (*it, it.stop_words().chain(it.list(List::Common)));
        let words = words.chain(
            ENGLISH
                .split_whitespace()
                .filter(move |_| language.is_english()),
        );
        words.map(move |word| (text::fold(word), language.stem(word)))
    };
    let samples = Vec::from_iter(postings.languages.iter().flat_map(of_language));
    let own = postings
        .terms
        .iter()
        .flat_map(|(stem, term)| term.forms.iter().map(move |form| (form, stem)));
    let mut counts = FxHashMap::<(&str, &str), usize>::default();
    for (form, stem) in own
        .chain(samples.iter().map(|(form, stem)| (form, stem)))
        .filter(|(form, stem)| form != stem)
    {
        let same = shared(form, stem);
        *counts.entry((&form[same..], &stem[same..])).or_default() += usize::from(same > 1);
    }
    let mut all = Vec::from_iter(counts.into_iter().filter(|(_, count)| *count > 0));
    all.sort_by_key(|(ending, count)| (Reverse(*count), *ending));
    let commonest = all.into_iter().take(MOST_ENDINGS);
    commonest
        .map(|((cut, put), _)| (cut.to_owned(), put.to_owned()))
        .collect()
}
