//! The files that the script searches: words in shards, and a file of text for each page.
//!
//! Each is a script that hands over its data, since a page opened from `file://` may not fetch.

use anyhow::Result;
use okf_bundle::Page;
use okf_stream::parallel;
use okf_text::analyse::{self, SATURATION};
use okf_text::text;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::out::Out;
use crate::site::{Anchor, OWN, Site};

const SHARD_BYTES: usize = 24_000;
/// The pages that are listed for one word. A word that more have tells little.
const MOST_PAGES: usize = 2000;
/// The characters of a page in which a snippet is looked for.
const MOST_TEXT: usize = 12_000;

/// The words of a text, cut as `wordsOf` in the script cuts them.
fn words(text: &str, mut take: impl FnMut(&str)) {
    for (_, word) in text::words(&text::fold(text)) {
        for piece in word.split_inclusive(text::is_unspaced) {
            let (spaced, unspaced) =
                piece.split_at(piece.trim_end_matches(text::is_unspaced).len());
            [spaced, unspaced]
                .into_iter()
                .filter(|it| (1..=40).contains(&it.len()))
                .for_each(&mut take);
        }
    }
}

fn hand_over(out: &Out, name: &str, data: &impl Serialize) -> Result<()> {
    out.write(
        &format!("{OWN}/search/{name}.js"),
        format!("okfLoaded(\"{name}\",{})", serde_json::to_string(data)?),
    )
}

/// The pages that have a word, each with the weight of its mentions there.
type Pages = Vec<(usize, f32)>;
/// Words, each with the numbers and the scores of its pages by turns.
type Shard = Vec<(String, Vec<usize>)>;

/// `texts` has the words that a reader sees on each page.
pub fn write(site: &Site, texts: &[String], out: &Out) -> Result<()> {
    let total_length: usize = texts.iter().map(String::len).sum();
    let usual_length = total_length.max(1) as f32 / texts.len().max(1) as f32;
    let count = |number: usize| {
        let (link, text) = (site.item("", number), &texts[number]);
        let body = format!("{} {}", link.description, text::shorten(text, MOST_TEXT));
        let shown = (&link.title, &link.href, body.trim(), &link.badges);
        hand_over(out, &format!("{}/{number}", number / 1000), &shown)?;
        anyhow::Ok(weigh(&site.entries[number].page, &link, text, usual_length))
    };
    let mut postings = FxHashMap::<String, Pages>::default();
    for numbers in Vec::from_iter(0..texts.len()).chunks(2048) {
        let counted = parallel::map(numbers.to_vec(), count);
        for (counts, &number) in counted.into_iter().zip(numbers) {
            for (word, count) in counts? {
                postings.entry(word).or_default().push((number, count));
            }
        }
    }
    let shards = shards(postings.into_iter().collect(), texts.len());
    let first_words: Vec<_> = shards.iter().map(|shard| &shard[0].0).collect();
    hand_over(out, "shards", &first_words)?;
    for (number, shard) in shards.iter().enumerate() {
        hand_over(out, &format!("words-{number}"), shard)?;
    }
    Ok(())
}

/// The words of a page, each with the weight of its mentions.
fn weigh(page: &Page, link: &Anchor, body: &str, usual_length: f32) -> FxHashMap<String, f32> {
    let mut counts = FxHashMap::<String, f32>::default();
    let mut count = |field: &str, weight: f32| {
        words(field, |word| match counts.get_mut(word) {
            Some(count) => *count += weight,
            None => _ = counts.insert(word.to_owned(), weight),
        });
    };
    // A word is more of a short title than of a long one.
    let in_title = 4.0 + 24.0 / text::words(&link.title).count().max(1) as f32;
    count(&link.title, in_title);
    count(&[page.aliases(), page.tags()].concat().join(" "), 2.0);
    count(&link.description, 1.5);
    count(body, 1.0 / (0.25 + 0.75 * body.len() as f32 / usual_length));
    counts
}

/// Sorts the words of `total` pages, and cuts them into shards of about one size.
fn shards(mut postings: Vec<(String, Pages)>, total: usize) -> Vec<Shard> {
    // The order in which JavaScript compares strings.
    postings.sort_unstable_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    let (mut shards, mut shard, mut size) = (Vec::new(), Shard::new(), 0);
    for (word, mut pages) in postings {
        let rarity = analyse::rarity(total, pages.len()) + 0.1;
        pages.sort_by(|a, b| b.1.total_cmp(&a.1));
        pages.truncate(MOST_PAGES);
        let scored = |(number, count): (usize, f32)| {
            let score = 100.0 * rarity * count / (count + 3.0 * SATURATION);
            [number, score.ceil() as usize]
        };
        size += word.len() + 8 + 9 * pages.len();
        shard.push((word, pages.into_iter().flat_map(scored).collect()));
        if size >= SHARD_BYTES {
            shards.push(std::mem::take(&mut shard));
            size = 0;
        }
    }
    shards.extend((!shard.is_empty()).then_some(shard));
    shards
}
