//! The one answer to "can I trust this page?"

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use okf_bundle::contradiction::{self, Flag};
use okf_bundle::objection::Objection;
use okf_bundle::{Bundle, Bundles, Ledger, Page, PageRef, Root, files, sidecar};
use okf_stream::{Cache, Record, parallel, trouble};
use okf_text::{paths, secrets};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::code::names::Gone;
use crate::provenance::{Corrected, Provenance, Sources};
use crate::review::Reviews;
use crate::{Checker, audit, marks};

/// A reason not to take a page at its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Expired,
    ReviewOutdated,
    /// A shallow clone cannot tell whether its review holds.
    ReviewUnchecked,
    /// A person has sent it back, and it has been neither changed nor approved since.
    SentBack,
    EvidenceChanged,
    /// Lines that it cites have been overruled by a correction.
    Corrected,
    /// A judge has found that a later statement replaces one of its own.
    Overtaken,
    /// A judge has found that the evidence does not bear one of its statements out.
    Unsupported,
    /// Of one statement: code doubts that its lines bear it out, and no judge has looked yet.
    Doubtful,
    /// Of a page: a flag is open that is hard, or names no statement. Of a statement: any flag on it is.
    Disputed,
    Superseded,
    /// Its frontmatter, its ledger or the whole file cannot be read, so none of the others can be ruled out.
    Unreadable,
}

impl Doubt {
    /// The name in records.
    pub fn name(self) -> &'static str {
        match self {
            Doubt::Expired => "expired",
            Doubt::ReviewOutdated => "review-outdated",
            Doubt::ReviewUnchecked => "review-unchecked",
            Doubt::SentBack => "sent-back",
            Doubt::EvidenceChanged => "evidence-changed",
            Doubt::Corrected => "corrected",
            Doubt::Overtaken => "overtaken",
            Doubt::Unsupported => "unsupported",
            Doubt::Doubtful => "doubtful",
            Doubt::Disputed => "disputed",
            Doubt::Superseded => "superseded",
            Doubt::Unreadable => "unreadable",
        }
    }
}

impl Serialize for Doubt {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// All that bears on whether a page can be trusted. As a record it is `doubts`, and any `superseded_by`,
/// `disputed` and `corrected`.
#[derive(Default, Serialize)]
pub struct Standing {
    pub doubts: Vec<Doubt>,
    /// The id of the page to read in its place.
    #[serde(rename = "superseded_by", skip_serializing_if = "Option::is_none")]
    pub successor: Option<String>,
    /// Its statements that a mild flag is open on. They put no other in doubt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disputed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrected: Vec<Corrected>,
    #[serde(skip)]
    pub reviews: Reviews,
    /// What has changed in its sources, each with its line in the page.
    #[serde(skip)]
    pub changes: Vec<(usize, String)>,
    /// The paths and symbols that it names, and that are no longer there.
    #[serde(skip)]
    pub gone: Vec<Gone>,
    /// Its open flags.
    #[serde(skip)]
    pub flags: Vec<Flag>,
    /// Its statements that have been judged overtaken.
    #[serde(skip)]
    pub overtaken: Vec<String>,
    /// The notes with which it was sent back, if no person has approved it since.
    #[serde(skip)]
    pub objections: Vec<Objection>,
}

impl Standing {
    /// The record of the page with its doubts, and with the tier of the reviews that still count.
    pub fn onto(&self, record: Record) -> Record {
        let mut record = record.with(self);
        record.set("trust", &self.reviews.trust());
        record
    }
}

/// What a page hands down to those that cite it.
struct Legacy {
    is_overtaken: bool,
    cited: Vec<String>,
}

/// Works out the standing of pages. The wiki is listed, and git is asked, only when a page gives cause.
pub struct Assessor {
    now: Timestamp,
    bundles: Bundles,
    provenance: Provenance,
    legacies: Cache<PathBuf, Legacy>,
    /// For each root, the pages that another says it `supersedes`, each with that other.
    replaced: Cache<PathBuf, FxHashMap<String, String>>,
}

impl Assessor {
    /// An assessor for whom the time is `now`.
    pub fn new(now: Timestamp) -> Assessor {
        Assessor {
            now,
            bundles: Bundles::default(),
            provenance: Provenance::default(),
            legacies: Cache::default(),
            replaced: Cache::default(),
        }
    }

    /// The checker that it uses, which has read the sources of the pages seen so far.
    pub fn checker(&self) -> &Checker {
        &self.provenance.checker
    }

    /// The bundle at a root, which is listed only once.
    pub fn bundle(&self, root: &Arc<Root>) -> Arc<Bundle> {
        self.bundles.of(root)
    }

    /// The standing of a page in the work tree.
    pub fn standing(&self, at: &PageRef, page: &Page) -> Standing {
        self.assess(at, page, &|| self.bundles.of(&at.root))
    }

    /// The standing of a page in a bundle that the caller has listed.
    pub fn standing_in(&self, bundle: &Bundle, file: &str, page: &Page) -> Standing {
        self.assess(&bundle.root.page(file), page, &|| bundle)
    }

    fn assess<B: Deref<Target = Bundle>>(
        &self,
        at: &PageRef,
        page: &Page,
        bundle: &dyn Fn() -> B,
    ) -> Standing {
        let reviews = Reviews::of(at, page, Some(self.checker()));
        let flags = contradiction::open_flags(page);
        let has_sidecar = !files::is_missing(&at.root.path(&sidecar::file_of(&at.file)));
        let has_sources =
            has_sidecar || page.sources().next().is_some() || marks::may_stand_in(page);
        let Sources {
            changes, corrected, ..
        } = if has_sources {
            self.changes(&bundle(), &at.file, page)
        } else {
            Sources::default()
        };
        let successor = self.find_successor(at, page, bundle);
        let ledger = Ledger::load(&Bundle::unlisted(&at.root), &at.file).map_err(trouble);
        let names = ledger.iter().map(|it| &it.names);
        let gone =
            Vec::from_iter(names.flat_map(|it| self.checker().names_gone(&at.root, it, page)));
        let overtaken = ledger.iter().flat_map(|ledger| ledger.overtaken(page));
        let overtaken: Vec<String> = overtaken.map(|(statement, _)| statement).collect();
        let objections = Vec::from_iter(ledger.iter().flat_map(|it| it.open_objections(page)));
        let is_superseded = page.has_stepped_down() || successor.is_some();
        let tests = [
            (Doubt::Expired, page.is_stale(self.now)),
            (Doubt::ReviewOutdated, reviews.outdated().is_some()),
            (Doubt::ReviewUnchecked, reviews.is_out_of_sight()),
            (
                Doubt::SentBack,
                objections.iter().any(|it| it.is_unheeded(page)),
            ),
            (
                Doubt::EvidenceChanged,
                !changes.is_empty() || !gone.is_empty(),
            ),
            (Doubt::Corrected, !corrected.is_empty()),
            (Doubt::Overtaken, !overtaken.is_empty()),
            (Doubt::Unsupported, !audit::unsupported(at, page).is_empty()),
            (
                Doubt::Disputed,
                flags.iter().any(|it| disputes_all(it, page)),
            ),
            (Doubt::Superseded, is_superseded),
            (Doubt::Unreadable, page.error.is_some() || ledger.is_err()),
        ];
        let holding = tests.into_iter().filter(|(_, holds)| *holds);
        Standing {
            doubts: holding.map(|(doubt, _)| doubt).collect(),
            successor: successor.map(|file| paths::id(&file).to_owned()),
            disputed: disputed(&flags, &at.file, bundle),
            corrected,
            reviews,
            changes,
            gone,
            flags,
            overtaken,
            objections,
        }
    }

    /// What has changed in the sources of a page, and in those of the pages that it cites.
    fn changes(&self, bundle: &Bundle, file: &str, page: &Page) -> Sources {
        let mut sources = self.provenance.check(bundle, file, page);
        for (source, line) in &sources.cited {
            if self.is_overtaken(bundle, source, file) {
                sources
                    .changes
                    .push((*line, format!("its source {source} is itself stale")));
            }
        }
        sources
    }

    /// Whether a page, or any that it rests on, has expired or lost its evidence. Pages may cite each other in a circle.
    fn is_overtaken(&self, bundle: &Bundle, start: &str, citing: &str) -> bool {
        let mut seen = FxHashSet::from_iter([citing.to_owned(), start.to_owned()]);
        let mut waiting = vec![start.to_owned()];
        while let Some(file) = waiting.pop() {
            let work_out = || self.legacy(bundle, &file);
            let legacy = self.legacies.get(bundle.root.path(&file), work_out);
            if legacy.is_overtaken {
                return true;
            }
            let cited = legacy.cited.iter().cloned();
            waiting.extend(cited.filter(|file| seen.insert(file.clone())));
        }
        false
    }

    fn legacy(&self, bundle: &Bundle, file: &str) -> Legacy {
        let page = bundle.read(file);
        let sources = if page.is_deprecated() {
            Sources::default()
        } else {
            self.provenance.check(bundle, file, &page)
        };
        Legacy {
            is_overtaken: page.is_stale(self.now) || !sources.changes.is_empty(),
            cited: sources.cited.into_iter().map(|(file, _)| file).collect(),
        }
    }

    /// Spares the search for `supersedes` in every page, for a caller that has just read them all.
    pub fn note_successors(&self, root: &Arc<Root>, superseding: &[String]) {
        self.replaced.get(root.dir.clone(), || {
            if superseding.is_empty() {
                FxHashMap::default()
            } else {
                replaced_by(&self.bundles.of(root), superseding)
            }
        });
    }

    /// The page at the end of the chain of replacements that starts at this one.
    pub fn successor(&self, at: &PageRef, page: &Page) -> Option<String> {
        self.find_successor(at, page, &|| self.bundles.of(&at.root))
    }

    fn find_successor<B: Deref<Target = Bundle>>(
        &self,
        at: &PageRef,
        page: &Page,
        bundle: &dyn Fn() -> B,
    ) -> Option<String> {
        let replaced = self.replaced.get(at.root.dir.clone(), || {
            let bundle: &Bundle = &bundle();
            replaced_by(bundle, &may_supersede(bundle))
        });
        let next = |file: &str, page: &Page| {
            let key = page.front.get("superseded_by");
            let named = key.and_then(|_| bundle().named_under(file, page, "superseded_by").pop());
            named.or_else(|| replaced.get(file).cloned())
        };
        let mut chain = vec![next(&at.file, page)?];
        while let Some(last) = chain.last()
            && let Some(file) = next(last, &bundle().read(last))
        {
            if file == at.file || chain.contains(&file) {
                break;
            }
            chain.push(file);
        }
        chain.pop()
    }
}

/// A sanctioned query is one definition, and its figures rest on all that its page says.
fn disputes_all(flag: &Flag, page: &Page) -> bool {
    !flag.is_of_statements() || page.is_computation()
}

/// The statements of a page that its mild flags name, each once.
fn disputed<B: Deref<Target = Bundle>>(
    flags: &[Flag],
    file: &str,
    bundle: &dyn Fn() -> B,
) -> Vec<String> {
    let mild = flags.iter().filter(|flag| flag.is_of_statements());
    let sides = mild.flat_map(|flag| bundle().flagged_statements(file, flag));
    let statements = sides.filter_map(|side| side.statement).map(secrets::masked);
    Vec::from_iter(BTreeSet::from_iter(statements))
}

/// The pages that have the word `supersedes` anywhere, which is quicker to tell than what their frontmatter says.
fn may_supersede(bundle: &Bundle) -> Vec<String> {
    let with_word = |file: &&str| {
        let bytes = bundle.store.read(file).ok()?;
        memchr::memmem::find(&bytes, b"supersedes").map(|_| (*file).to_owned())
    };
    let found = parallel::map_apart(&bundle.concepts(), with_word);
    found.into_iter().flatten().collect()
}

/// The pages that these say they supersede, each with the one that says so.
fn replaced_by(bundle: &Bundle, superseding: &[String]) -> FxHashMap<String, String> {
    let mut replaced = FxHashMap::default();
    for file in superseding {
        for old in bundle.named_under(file, &bundle.read(file), "supersedes") {
            replaced.insert(old, file.clone());
        }
    }
    replaced
}
