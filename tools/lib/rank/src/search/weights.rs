//! What a word counts for in each part of a page, and how that becomes a score. The site's search goes by the same.

use okf_bundle::Page;
use okf_text::analyse::{self, SATURATION};
use okf_text::identifiers::{self, Extra};

/// What one mention is worth. The first number is in the body, where length counts against it.
pub type Weights = [u16; 2];

/// The weight that counts as one mention.
pub const WHOLE: u16 = 4;
pub const BODY: Weights = [WHOLE, 0];
const TITLE: Weights = [0, 12];
const ALIAS: Weights = [0, 8];
const TAG: Weights = [0, 8];
const FILE_NAME: Weights = [0, 6];
const DESCRIPTION: Weights = [0, 6];
pub const HEADING: Weights = [0, 4];
pub const OTHER_FIELD: Weights = [0, 2];

/// BM25's usual setting for how far length is evened out.
const LENGTH_SHARE: f32 = 0.75;
/// What a page that is superseded keeps of its score.
pub const DEPRECATED_SHARE: f32 = 0.5;
/// What a source keeps of its score, or of that of the best page made from it if that is less.
pub const READ_SHARE: f32 = 0.5;

/// The ways in which a query can be just what a page is called.
#[derive(Clone, Copy)]
pub enum Name {
    Title,
    File,
    Alias,
}

impl Name {
    /// The share of the best score that the page then earns.
    pub fn bonus(self) -> f32 {
        match self {
            Name::Title => 1.0,
            Name::File => 0.2,
            Name::Alias => 0.3,
        }
    }
}

/// Calls `take` with each name of a page, its tags and its description. A file name that only spells the title is none.
pub fn head(
    page: &Page,
    title: &str,
    aliases: &[String],
    file_name: Option<&str>,
    mut take: impl FnMut(&str, Weights),
) {
    take(title, TITLE);
    take(&aliases.join("\n"), ALIAS);
    take(&page.tags().join("\n"), TAG);
    take(page.description().unwrap_or_default(), DESCRIPTION);
    take(file_name.unwrap_or_default(), FILE_NAME);
}

/// Calls `add` with the words of a text, the parts of its names in camelCase, and its version numbers.
#[inline]
pub fn words(text: &str, each: Weights, mut add: impl FnMut(&str, Weights)) {
    analyse::scan(text, |word, _| add(word, each));
    identifiers::scan(text, |extra| match extra {
        Extra::Hump { part, .. } => add(part, each.map(|weight| weight / 2)),
        Extra::Dotted { number, .. } => add(number, each),
    });
}

/// Calls `add` with `8400` for each `8,400` of a text.
pub fn numbers(text: &str, each: Weights, mut add: impl FnMut(&str, Weights)) {
    identifiers::grouped_numbers(text).for_each(|(_, digits)| add(&digits, each));
}

/// What the mentions of a term earn, before its rarity, in a page that is `length` times as long as is usual.
#[inline]
pub fn score(weights: Weights, length: f32) -> f32 {
    let [body, other] = weights.map(|it| f32::from(it) / f32::from(WHOLE));
    let count = other + body / (1.0 - LENGTH_SHARE + LENGTH_SHARE * length);
    count * (SATURATION + 1.0) / (count + SATURATION)
}
