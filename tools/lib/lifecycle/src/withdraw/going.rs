//! The sources that are withdrawn: their files, their hashes and their words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use okf_bundle::sources::corrections::Tie;
use okf_bundle::sources::{self, Found, content, withdrawn};
use okf_bundle::{Citation, Page, Resource, Root, Roots, files, sidecar};
use okf_compile::wiki::Wiki;
use okf_edit::Plan;
use okf_evidence::overruled::place;
use okf_evidence::{Checker, Source};
use okf_ingest::catalogue::Reference;
use okf_ingest::source::{Document, name_in_words};
use okf_stream::parallel;
use okf_text::{analyse, limits, paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::naming;

/// A shorter word, or a figure of fewer digits, turns up by chance.
const SHORTEST_TELLING: usize = 3;
/// A source that has this share of another's words may be a version of it, unless those are only a few.
const ALIKE_PERCENT: usize = 80;
const FEWEST_ALIKE: usize = 10;

/// One source that is withdrawn.
pub struct Leaving {
    pub found: Found,
    hashes: BTreeSet<String>,
    /// What it says now, and what it said when it was last imported.
    text: String,
}

/// All the sources of one withdrawal.
pub struct Going {
    /// By what each is known by.
    pub sources: BTreeMap<String, Leaving>,
    /// The files that have them, and their copies.
    pub files: Vec<Found>,
    /// The kept copies of their texts that no page names, since somebody has deleted that.
    pub stray_copies: Vec<String>,
    /// The absolute path of each file that a claim on them may cite.
    paths: FxHashSet<PathBuf>,
    terms: FxHashSet<String>,
    /// Those of their terms that each other source has too, by its resource, and those that none has.
    shared: FxHashMap<String, FxHashSet<String>>,
    telling: FxHashSet<String>,
    /// Their texts, as statements are compared.
    key: String,
}

/// Where the wiki keeps the text of a source, or kept it until that was gone.
pub fn copy_of(root: &Root, source: &str, known: &Reference) -> Option<String> {
    let beside = || {
        known
            .is_gone
            .then(|| format!("{}.txt", paths::id(&known.page)))
    };
    known.copy(root, source).or_else(beside)
}

/// The terms of a text that may tell where it came from.
pub fn terms_of(words: &str) -> impl Iterator<Item = String> {
    let is_long =
        |word: &str| word.chars().count() >= SHORTEST_TELLING || word.contains(text::is_unspaced);
    let mut terms = Vec::new();
    analyse::scan(words, |word, _| {
        terms.extend((is_long(word) && !analyse::is_stop_word(word)).then(|| analyse::stem(word)))
    });
    terms.into_iter()
}

impl Leaving {
    fn read(wiki: &Wiki, found: Found) -> Leaving {
        let root = &wiki.bundle.root;
        let record = wiki
            .catalogue
            .references
            .get(&found.file)
            .map(|it| it.record(&found.file));
        let mut hashes =
            BTreeSet::from_iter(record.iter().flat_map(|it| it.hashes()).map(str::to_owned));
        let bytes = found
            .read(root)
            .ok()
            .filter(|it| !it.trim_ascii().is_empty());
        hashes.extend(bytes.iter().flat_map(|it| content::hashes_of(it)));
        let mut text = record
            .and_then(|it| sources::kept_text(root, &it))
            .unwrap_or_default();
        if let Some(document) = Document::open(root, &found, &wiki.converters)
            .ok()
            .filter(|it| !it.text.trim().is_empty())
        {
            hashes.insert(withdrawn::hash_of_words(&document.text));
            text = [text, document.title, document.text].join("\n");
        }
        text = [text, name_in_words(found.location())].join("\n");
        Leaving {
            found,
            hashes,
            text,
        }
    }
}

impl Going {
    /// The sources that some words name, those that have the same content, and the corrections of any of them.
    pub fn named(wiki: &Wiki, roots: &Roots, words: &[PathBuf]) -> Result<Going> {
        let (root, mut waiting) = (&wiki.bundle.root, Vec::new());
        for word in words {
            let named = naming::sources_named(wiki, roots, word)?;
            ensure!(
                named.iter().all(|it| is_known(wiki, it)),
                "{}: no such source",
                word.display()
            );
            waiting.extend(named);
        }
        let mut sources = BTreeMap::new();
        while let Some(found) = waiting.pop() {
            if !sources.contains_key(&found.file) {
                let leaving = Leaving::read(wiki, found);
                waiting.extend(kin_of(wiki, &leaving));
                sources.insert(leaving.found.file.clone(), leaving);
            }
        }
        let said = Vec::from_iter(sources.values().map(|it| it.text.as_str())).join("\n");
        let mut going = Going {
            files: files_of(wiki, &sources),
            stray_copies: stray_copies_of(wiki, &sources),
            sources,
            paths: FxHashSet::default(),
            terms: terms_of(&said).collect(),
            shared: FxHashMap::default(),
            telling: FxHashSet::default(),
            key: text::statement_key(&said),
        };
        let files = going.files.iter().map(|it| it.path(root));
        let records = going.records(wiki).flat_map(|(source, known)| {
            copy_of(root, source, known)
                .into_iter()
                .chain([known.page.clone()])
        });
        let kept = records.chain(going.stray_copies.clone());
        going.paths = files.chain(kept.map(|it| root.path(&it))).collect();
        going.paths.extend(going.former_paths(wiki));
        going.shared = going.terms_of_others(wiki);
        going.telling = &going.terms - &going.shared.values().flatten().cloned().collect();
        Ok(going)
    }

    /// Those that have pages.
    pub fn records<'a>(
        &'a self,
        wiki: &'a Wiki,
    ) -> impl Iterator<Item = (&'a String, &'a Reference)> {
        self.sources
            .keys()
            .filter_map(|it| wiki.catalogue.references.get_key_value(it))
    }

    /// The missing files whose cited lines they have. With its page deleted, nothing else tells that a source was renamed.
    fn former_paths(&self, wiki: &Wiki) -> Vec<PathBuf> {
        let (root, references) = (&wiki.bundle.root, &wiki.catalogue.references);
        let texts = Vec::from_iter(
            self.sources
                .values()
                .filter_map(|it| it.found.read(root).ok())
                .map(Source::new),
        );
        let former = |it: &Citation| {
            let path = it
                .resource
                .path(root)
                .ok()
                .filter(|it| files::is_missing(it))?;
            let is_theirs = !references.contains_key(&it.resource.name())
                && texts.iter().any(|text| place::in_other(text, it).is_some());
            is_theirs.then_some(path)
        };
        let of_page = |page: String| {
            let claims = sidecar::Sidecar::load(&wiki.bundle, &page)
                .unwrap_or_default()
                .claims;
            Vec::from_iter(
                claims
                    .iter()
                    .flat_map(|it| &it.citations)
                    .filter_map(former),
            )
        };
        parallel::map(sidecar::pages_with_sidecars(root), of_page).concat()
    }

    fn terms_of_others(&self, wiki: &Wiki) -> FxHashMap<String, FxHashSet<String>> {
        let root = &wiki.bundle.root;
        let others = wiki
            .catalogue
            .references
            .iter()
            .filter(|(source, _)| !self.sources.contains_key(*source));
        let shared = |(_, known): (&String, &Reference)| {
            let path = Resource::parse(known.resource.as_ref()?).path(root).ok()?;
            let text = Checker::default().source(root, &path).ok()?.text(None)?;
            let shared = terms_of(&text).filter(|it| self.terms.contains(it));
            Some((known.resource.clone()?, shared.collect()))
        };
        parallel::map(others.collect(), shared)
            .into_iter()
            .flatten()
            .collect()
    }

    /// The sources that stay, and have nearly all the words of one of them.
    pub fn look_alikes<'a>(&self, wiki: &'a Wiki) -> Vec<&'a String> {
        let own = Vec::from_iter(
            self.sources
                .values()
                .map(|it| FxHashSet::from_iter(terms_of(&it.text))),
        );
        let is_alike = |known: &Reference| {
            let shared = known.resource.as_ref().and_then(|it| self.shared.get(it));
            let has_most = |own: &FxHashSet<String>| {
                shared.is_some_and(|it| {
                    it.intersection(own).count() * 100
                        >= own.len().max(FEWEST_ALIKE) * ALIKE_PERCENT
                })
            };
            own.iter().any(has_most)
        };
        wiki.catalogue
            .references
            .iter()
            .filter(|(_, it)| is_alike(it))
            .map(|(source, _)| source)
            .collect()
    }

    /// Whether a file is one of theirs: a source, a copy, a kept text or a page.
    pub fn has(&self, path: &Path) -> bool {
        self.paths.contains(&paths::normalise(path))
    }

    /// Whether a text has a word that only they had.
    pub fn is_told_by(&self, words: &str) -> bool {
        terms_of(words).any(|it| self.telling.contains(&it))
    }

    /// Whether they have a term.
    pub fn has_term(&self, term: &str) -> bool {
        self.terms.contains(term)
    }

    /// Whether they have a term, and none of the sources that a page still cites does.
    pub fn alone_gave(&self, term: &str, page: &Page) -> bool {
        let mut others = page
            .sources()
            .filter_map(|it| self.shared.get(it.resource?));
        self.terms.contains(term) && !others.any(|it| it.contains(term))
    }

    /// Whether a text stands in them word for word.
    pub fn is_quoted_by(&self, words: &str) -> bool {
        self.is_told_by(words)
            && self
                .key
                .contains(&text::statement_key(words.trim_end_matches('…')))
    }

    /// Plans all that is left of them: their hashes. Their corrections are untied, and so are those that they are.
    pub fn leave_hashes(&self, plan: &mut Plan) -> Result<()> {
        for (source, leaving) in &self.sources {
            let file = withdrawn::file_for(source);
            let before = plan.read(&file)?.unwrap_or_default();
            let lines = before
                .lines()
                .map(str::to_owned)
                .chain(leaving.hashes.iter().map(|it| format!("sha256:{it}")));
            plan.write(
                &file,
                BTreeSet::from_iter(lines)
                    .into_iter()
                    .map(|it| it + "\n")
                    .collect(),
            )?;
        }
        for (file, _) in Tie::all(&plan.root) {
            let tie = plan.read(&file)?.map(|it| Tie::parse(&it)).transpose()?;
            if tie.is_some_and(|it| {
                [it.source, it.correction]
                    .iter()
                    .any(|it| self.sources.contains_key(it))
            }) {
                plan.delete(&file)?;
            }
        }
        Ok(())
    }
}

fn files_of(wiki: &Wiki, going: &BTreeMap<String, Leaving>) -> Vec<Found> {
    let has_hash = |hash: &String| going.values().any(|it| it.hashes.contains(hash));
    // It may also be a copy of what a source said before it was edited.
    let is_copy = |it: &&Found| {
        wiki.catalogue.current(&it.file).is_none()
            && it
                .read(&wiki.bundle.root)
                .is_ok_and(|it| content::hashes_of(&it).iter().any(has_hash))
    };
    let own = going.values().map(|it| &it.found);
    own.chain(wiki.every_source().filter(is_copy))
        .cloned()
        .collect()
}

fn stray_copies_of(wiki: &Wiki, going: &BTreeMap<String, Leaving>) -> Vec<String> {
    let (bundle, root) = (&wiki.bundle, &wiki.bundle.root);
    let named = FxHashSet::from_iter(
        wiki.catalogue
            .references
            .iter()
            .filter_map(|(source, it)| copy_of(root, source, it)),
    );
    let is_theirs = |file: &&String| {
        let hash = files::read_text(&root.path(file), limits::PAGE)
            .map(|it| withdrawn::hash_of_words(&it));
        hash.is_ok_and(|hash| going.values().any(|it| it.hashes.contains(&hash)))
    };
    let is_stray = |file: &&String| {
        file.ends_with(".txt")
            && paths::is_within(file, sources::references_folder(root))
            && !named.contains(*file)
    };
    bundle
        .files
        .iter()
        .filter(is_stray)
        .filter(is_theirs)
        .cloned()
        .collect()
}

/// Whether a source is there, or the wiki has anything of it. A slip of the hand must not cost the journal.
fn is_known(wiki: &Wiki, found: &Found) -> bool {
    let (root, resource) = (&wiki.bundle.root, Resource::in_project(&found.file).file);
    let cites = |page: &String| {
        sidecar::Sidecar::load(&wiki.bundle, page)
            .is_ok_and(|it| it.claims.iter().any(|it| it.cites(&resource)))
    };
    wiki.catalogue.references.contains_key(&found.file)
        || !found.read(root).is_err_and(|it| files::is_absent(&it))
        || root.path(&withdrawn::file_for(&found.file)).exists()
        || sidecar::pages_with_sidecars(root).iter().any(cites)
}

/// The sources that go with one: those with the same content, and its corrections, which restate its lines.
fn kin_of(wiki: &Wiki, leaving: &Leaving) -> Vec<Found> {
    let is_same = |(source, known): &(&String, &Reference)| {
        known
            .record(source)
            .hashes()
            .any(|it| leaving.hashes.contains(it))
    };
    let same = wiki
        .catalogue
        .references
        .iter()
        .filter(is_same)
        .map(|(source, _)| source);
    let all = wiki.bundle.root.corrections();
    // One that a copy has inherited still corrects that.
    let is_only_its = |correction: &String| {
        let mut places = all
            .iter()
            .filter(|it| it.tie.correction == *correction)
            .map(|it| &it.tie.source);
        places.all(|source| {
            *source == leaving.found.file || all.iter().any(|it| it.tie.correction == *source)
        })
    };
    let corrections = all
        .iter()
        .filter(|it| it.tie.source == leaving.found.file)
        .map(|it| &it.tie.correction);
    let is_correction = all.iter().any(|it| it.tie.correction == leaving.found.file);
    let corrections = corrections.filter(|it| !is_correction && is_only_its(it));
    let found = |file: &String| {
        wiki.every_source()
            .find(|it| it.file == *file)
            .cloned()
            .unwrap_or_else(|| Found::at(file))
    };
    same.chain(corrections).map(found).collect()
}
