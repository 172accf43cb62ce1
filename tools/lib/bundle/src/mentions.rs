//! Where a page names another, and does not link to it.

use okf_stream::parallel;
use okf_text::markdown::Spans;
use okf_text::mentions::{self, Names};
use okf_text::{paths, text};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{Bundle, Page, Place};

/// A `mention` record.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "mention")]
pub struct Mention<'a> {
    #[serde(flatten)]
    pub place: Place,
    pub line: usize,
    pub text: String,
    /// The id of the page that is named.
    pub target: &'a str,
}

/// The titles and aliases of a bundle's concepts, less the deprecated ones and those that only record a source.
pub struct Mentionable(Names);

impl Mentionable {
    /// Reads every concept.
    pub fn of(bundle: &Bundle) -> Mentionable {
        let keys = parallel::map_apart(&bundle.files, |file| {
            let page = paths::is_concept(file).then(|| bundle.read(file));
            let Some(page) = page.filter(|page| !page.has_stepped_down() && !page.records_source())
            else {
                return Vec::new();
            };
            let aliases = page.aliases();
            let names = aliases.iter().map(String::as_str).chain([page.title(file)]);
            names.flat_map(mentions::keys).collect()
        });
        let named = keys
            .into_iter()
            .enumerate()
            .flat_map(|(at, keys)| keys.into_iter().map(move |key| (key, at)));
        Mentionable(named.collect())
    }

    /// For a caller that has read them: each name with the file of its page.
    pub fn named<'a>(
        bundle: &Bundle,
        names: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Mentionable {
        let placed = names.filter_map(|(name, file)| Some((name, bundle.position(file)?)));
        Mentionable(
            placed
                .flat_map(|(name, at)| mentions::keys(name).map(move |key| (key, at)))
                .collect(),
        )
    }

    /// The first mention of each page that this one links to nowhere. A name that two pages share names neither.
    pub fn unlinked<'a>(&self, bundle: &'a Bundle, file: &str, page: &Page) -> Vec<Mention<'a>> {
        let body = page.body();
        let linked = bundle
            .links(file, page)
            .filter_map(|(_, target)| target.position);
        let mut settled: FxHashSet<usize> = linked.chain(bundle.position(file)).collect();
        let links = body.links.iter().map(|link| link.span.clone());
        let marks = body.markers.iter().map(|mark| mark.span.clone());
        let marked = Spans::new(links.chain(marks).collect());
        let mut found = Vec::new();
        for block in &body.blocks {
            for (span, pages) in self.0.find(&page.text[block.span.clone()]) {
                let span = block.span.start + span.start..block.span.start + span.end;
                let is_prose = [&marked, &body.hidden]
                    .iter()
                    .all(|it| it.overlapping(span.clone()).is_empty());
                // Part of a path, an address or an identifier.
                let is_joined = page.text[..span.start].ends_with(['/', '_', '.', '-', '@'])
                    || page.text[span.end..].starts_with(['/', '_', '@']);
                let crosses_clause = page.text[span.clone()].contains([';', '|']);
                if let [target] = pages
                    && is_prose
                    && !is_joined
                    && !crosses_clause
                    && settled.insert(*target)
                {
                    found.push(Mention {
                        place: bundle.root.page(file).place(),
                        line: page.line_of(span.start),
                        text: text::one_line(&page.text[span]),
                        target: paths::id(&bundle.files[*target]),
                    });
                }
            }
        }
        found
    }
}
