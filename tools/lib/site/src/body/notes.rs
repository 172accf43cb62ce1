//! Footnotes. They and the buttons of claims share one row of numbers, in the order in which a reader meets them.

use std::collections::BTreeMap;

use okf_bundle::Page;
use okf_evidence::Checked;
use okf_text::markdown::Marker;
use okf_text::text;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Numbers {
    pub of_claims: Vec<usize>,
    /// By their labels, in lower case.
    of_notes: FxHashMap<String, usize>,
}

enum Mark<'a> {
    Claim(usize),
    Note(&'a Marker),
}

impl Numbers {
    /// `kept` are the markers that no button stands for.
    pub fn new(page: &Page, claims: &[&Checked], kept: &[&Marker]) -> Numbers {
        let label = |marker: &Marker| text::fold_case(&page.text[marker.label.clone()]);
        let notes = kept
            .iter()
            .filter(|it| it.is_footnote && page.body().footnote_of(&page.text, it).is_some());
        let mut marks = BTreeMap::from_iter(notes.map(|it| ((it.span.start, 0), Mark::Note(it))));
        for (at, claim) in claims.iter().enumerate() {
            let end = claim
                .sentence
                .as_ref()
                .map_or(usize::MAX, |it| it.end_of_words(&page.text));
            marks.insert((end, at + 1), Mark::Claim(at));
        }
        let mut numbers = Numbers {
            of_claims: vec![0; claims.len()],
            ..Numbers::default()
        };
        let mut last = 0;
        for mark in marks.into_values() {
            match mark {
                Mark::Note(marker) if numbers.of_notes.contains_key(&label(marker)) => continue,
                Mark::Note(marker) => _ = numbers.of_notes.insert(label(marker), last + 1),
                Mark::Claim(at) => numbers.of_claims[at] = last + 1,
            }
            last += 1;
        }
        // A note that only a button stands for goes by the number of that.
        for (claim, number) in claims.iter().zip(&numbers.of_claims) {
            for marker in claim.sentence.iter().flat_map(|it| it.markers) {
                numbers.of_notes.entry(label(marker)).or_insert(*number);
            }
        }
        numbers
    }

    /// None for a note to which nothing refers.
    pub fn of_note(&self, label: &str) -> Option<usize> {
        self.of_notes.get(&text::fold_case(label)).copied()
    }
}

/// The mark in the text. The first of a note is where its way back leads. The label of a note is never shown: it is often
/// the name of what it cites, which may be withheld.
pub fn mark(number: usize, is_first: bool) -> String {
    let id = if is_first {
        format!(" id=\"okf:mark-{number}\"")
    } else {
        String::new()
    };
    format!(
        "<a class=\"note-mark\"{id} href=\"#okf:note-{number}\" aria-label=\"Note {number}\">{number}</a>"
    )
}

/// What stands before and after the blocks of a note. Several may have the number of one button.
pub fn frame(number: usize, is_marked: bool) -> [String; 2] {
    let label = match is_marked {
        true => format!(
            "<a href=\"#okf:mark-{number}\" aria-label=\"Note {number}: back to the text\">{number}</a>"
        ),
        false => format!("<span>{number}</span>"),
    };
    let id = if is_marked {
        format!(" id=\"okf:note-{number}\"")
    } else {
        String::new()
    };
    [
        format!("<div class=\"note\"{id}>{label}<div>"),
        "</div></div>".to_owned(),
    ]
}
