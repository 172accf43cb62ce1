//! The files that the script searches: a dictionary in shards, and the text of each page in pieces.
//!
//! Words are stemmed and weighed here, by the code of `okf-search`, so `assets/ranking.js` has only to add scores up. Each
//! file is a script that hands over its data, since a page opened from `file://` may not fetch.

mod dictionary;
mod postings;
mod visible;

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::sources::SourcePage;
use okf_rank::search::resource_hash;
use okf_rank::search::weights::{DEPRECATED_SHARE, READ_SHARE};
use okf_stream::parallel;
use okf_text::hash::sha256;
use okf_text::language::List;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use crate::out::Out;
use crate::site::{OWN, Site};
use postings::Postings;
pub use visible::Visible;

/// The files of so many pages share a folder.
const PAGES_IN_FOLDER: usize = 1000;

/// The name of a file of data, and its JSON.
type File = (String, String);

/// `pages` has what a reader sees of each page.
pub fn write(site: &Site, pages: &[Visible], out: &Out) -> Result<()> {
    let postings = Postings::of(site, pages);
    let (languages, endings) = (postings.languages.clone(), dictionary::endings(&postings));
    let (firsts, shards) = dictionary::shards(postings);
    let stop = languages.iter().flat_map(|it| it.stop_words());
    let asking = languages.iter().flat_map(|it| it.list(List::Asking));
    let index = json!({
        "pages": pages.len(),
        "firsts": firsts,
        "endings": endings,
        "stop": BTreeSet::from_iter(stop.map(text::fold)),
        "asking": BTreeSet::from_iter(asking.map(text::fold)),
        "replaced": replaced(site),
        "sources": sources(site),
        "shares": { "replaced": DEPRECATED_SHARE, "source": READ_SHARE },
    });
    let mut files = vec![("index".to_owned(), index.to_string())];
    files.extend(
        (0..)
            .zip(shards)
            .map(|(at, it)| (format!("words/{at}"), it)),
    );
    let texts = parallel::map(pages.iter().enumerate().collect(), |(number, it)| {
        pieces(site, number, it)
    });
    files.extend(texts.into_iter().flatten());
    // A tab that was opened on an earlier site must not mix its files with these.
    let hashes = parallel::map(files.iter().collect(), |(_, data)| sha256(data));
    let version = &sha256(hashes.concat())[..12];
    let write = |(name, data): File| hand_over(out, &format!("{version}/{name}"), &data);
    parallel::map(files, write)
        .into_iter()
        .collect::<Result<()>>()?;
    hand_over(out, "version", &json!(version).to_string())
}

fn hand_over(out: &Out, name: &str, data: &str) -> Result<()> {
    let script = format!("okfLoaded(\"{name}\",{data})");
    out.write(&format!("{OWN}/search/{name}.js"), script)
}

/// A piece of a page's text, with all that a result shows.
#[derive(Serialize)]
struct Piece<'a> {
    link: &'a crate::site::Anchor,
    folder: &'a str,
    /// Those of the body, and those of the frontmatter. The title is neither.
    lines: Vec<&'a str>,
    fields: Vec<&'a str>,
}

fn pieces(site: &Site, number: usize, page: &Visible) -> Vec<File> {
    let (link, folder) = (
        &site.item("", number),
        paths::folder(&site.entries[number].at.file),
    );
    let file = |(at, lines): (usize, &Vec<visible::Line>)| {
        let lines = &lines[usize::from(at == 0).min(lines.len())..];
        let texts = |is_body: bool| {
            let own = lines.iter().filter(|it| it.is_of_body() == is_body);
            own.map(|it| it.text.as_str()).collect()
        };
        let data = json!(Piece {
            link,
            folder,
            lines: texts(true),
            fields: texts(false)
        });
        (
            format!("{}/{number}-{at}", number / PAGES_IN_FOLDER),
            data.to_string(),
        )
    };
    page.pieces.iter().enumerate().map(file).collect()
}

/// The pages that are superseded, each with its successor if that is published.
fn replaced(site: &Site) -> Vec<(usize, Option<usize>)> {
    let all = site.entries.iter().enumerate();
    let replaced = all.filter(|(_, it)| it.is_superseded());
    replaced
        .map(|(number, it)| (number, site.successor(it)))
        .collect()
}

/// The pages of sources, each with the pages that were written from it.
fn sources(site: &Site) -> Vec<(usize, Vec<usize>)> {
    let mut citing = FxHashMap::<u32, Vec<usize>>::default();
    let mut records = Vec::new();
    for (number, entry) in site.entries.iter().enumerate() {
        if let Some(record) = SourcePage::of(&entry.at.file, &entry.page) {
            records.extend(record.resource.map(|it| (number, resource_hash(&it))));
        } else if !entry.page.is_section_page() {
            for resource in entry.page.sources().filter_map(|it| it.resource) {
                citing
                    .entry(resource_hash(resource))
                    .or_default()
                    .push(number);
            }
        }
    }
    let with_pages = |(number, hash)| Some((number, citing.remove(&hash)?));
    records.into_iter().filter_map(with_pages).collect()
}
