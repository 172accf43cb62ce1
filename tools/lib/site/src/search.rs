//! The files that the script searches: words in shards, and a file of text for each page.
//!
//! Each is a script that hands over its data, since a page opened from `file://` may not fetch.

use anyhow::Result;
use okf_stream::parallel;
use okf_text::analyse::{self, SATURATION};
use okf_text::text;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::out::Out;
use crate::site::{OWN, Site};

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

/// `texts` has the words that a reader sees on each page.
pub fn write(site: &Site, texts: &[String], out: &Out) -> Result<()> {
    let usual_length =
        texts.iter().map(String::len).sum::<usize>().max(1) as f32 / texts.len().max(1) as f32;
    let count = |number: usize| -> Result<FxHashMap<String, f32>> {
        let (entry, link) = (&site.entries[number], site.item("", number));
        let body = format!(
            "{} {}",
            link.description,
            text::shorten(&texts[number], MOST_TEXT)
        );
        hand_over(
            out,
            &format!("{}/{number}", number / 1000),
            &(&link.title, &link.href, body.trim(), &link.badges),
        )?;
        let in_body = 1.0 / (0.25 + 0.75 * texts[number].len() as f32 / usual_length);
        let names = [entry.page.aliases(), entry.page.tags()].concat().join(" ");
        // A word is more of a short title than of a long one.
        let in_title = 4.0 + 24.0 / text::words(&link.title).count().max(1) as f32;
        let mut counts = FxHashMap::<String, f32>::default();
        for (field, weight) in [
            (&link.title, in_title),
            (&names, 2.0),
            (&link.description, 1.5),
            (&texts[number], in_body),
        ] {
            words(field, |word| match counts.get_mut(word) {
                Some(count) => *count += weight,
                None => _ = counts.insert(word.to_owned(), weight),
            });
        }
        Ok(counts)
    };
    let mut postings = FxHashMap::<String, Vec<(usize, f32)>>::default();
    for numbers in (0..texts.len()).collect::<Vec<_>>().chunks(2048) {
        for (counts, &number) in parallel::map(numbers.to_vec(), count)
            .into_iter()
            .zip(numbers)
        {
            counts?
                .into_iter()
                .for_each(|(word, count)| postings.entry(word).or_default().push((number, count)));
        }
    }
    let mut postings: Vec<_> = postings.into_iter().collect();
    // The order in which JavaScript compares strings.
    postings.sort_unstable_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    let (mut shards, mut size) = (Vec::<Vec<(String, Vec<usize>)>>::new(), SHARD_BYTES);
    for (word, mut pages) in postings {
        let rarity = analyse::rarity(texts.len(), pages.len()) + 0.1;
        pages.sort_by(|a, b| b.1.total_cmp(&a.1));
        pages.truncate(MOST_PAGES);
        let score =
            |count: f32| (100.0 * rarity * count / (count + 3.0 * SATURATION)).ceil() as usize;
        if size >= SHARD_BYTES {
            shards.push(Vec::new());
            size = 0;
        }
        size += word.len() + 8 + 9 * pages.len();
        if let Some(shard) = shards.last_mut() {
            shard.push((
                word,
                pages
                    .into_iter()
                    .flat_map(|(number, count)| [number, score(count)])
                    .collect(),
            ));
        }
    }
    hand_over(
        out,
        "shards",
        &shards.iter().map(|shard| &shard[0].0).collect::<Vec<_>>(),
    )?;
    shards
        .iter()
        .enumerate()
        .try_for_each(|(number, shard)| hand_over(out, &format!("words-{number}"), shard))
}
