//! Two questions for a pull request: which pages its diff makes untrue, and which new public code no page covers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use okf_bundle::git::{FileChange, Git};
use okf_bundle::{Author, Bundle, Ledger, Lines, sidecar};
use okf_evidence::{Checker, Piece, Source, State};
use okf_outline::{Repository, Symbol, foreign, kinds};
use okf_stream::{parallel, trouble};
use okf_text::{paths, text};

use crate::rules::{CODE_UNCOVERED, DIFF_OUTDATES, NAME_GONE, SOURCE_CHANGED};
use crate::{Finding, Settings, Severity};

/// What differs between the files as they are and the commit at which they left a revision.
pub struct Diff<'a> {
    bundle: &'a Bundle,
    git: Git,
    /// By the absolute path that each file has, and had.
    changes: BTreeMap<PathBuf, FileChange>,
}

/// The lines of each file that pages cite.
type Cited = BTreeMap<PathBuf, Vec<Lines>>;

/// The public names that the changed files had before the diff.
#[derive(Default)]
struct OldNames {
    /// Those that are still in their file, by that file.
    stayed: BTreeMap<String, BTreeSet<String>>,
    /// A name that has left one file and turned up in another has only moved.
    left: BTreeSet<String>,
}

impl OldNames {
    /// `copies` has the name of each file in `before`, with the one that it has `now`.
    fn new(before: &Repository, now: &Repository, copies: &[(String, &String)]) -> OldNames {
        let mut names = OldNames::default();
        for (copy, file) in copies {
            let stayed = names.stayed.entry((*file).clone()).or_default();
            let old = before.file(copy).into_iter().flat_map(|it| &it.symbols);
            for symbol in old.filter(|symbol| symbol.is_public) {
                let mut current = now.file(file).into_iter().flat_map(|it| &it.symbols);
                match current.any(|other| other.name == symbol.name) {
                    true => stayed.insert(symbol.name.clone()),
                    false => names.left.insert(symbol.name.clone()),
                };
            }
        }
        names
    }

    fn has(&self, file: &str, name: &str) -> bool {
        self.stayed.get(file).is_some_and(|it| it.contains(name)) || self.left.contains(name)
    }
}

/// What the diff does to a piece of evidence, as in `changes main.rs#L3-L9`.
fn effect_on(piece: &Piece) -> String {
    let verb = match piece.found.state {
        State::Unresolved => "removes",
        _ => "changes",
    };
    let name = piece.resource.name();
    match (piece.symbol(), piece.resource.lines) {
        (Some(symbol), _) => format!("{verb} {name}#{symbol}"),
        (None, Some((from, to))) => format!("{verb} {name}#L{from}-L{to}"),
        (None, None) => format!("{verb} {name}"),
    }
}

/// Whether a finding keeps a diff from passing.
pub fn fails(finding: &Finding) -> bool {
    finding.rule == &DIFF_OUTDATES && finding.severity > Severity::Note
}

/// Whether it only tells of new code, which is no fault of the diff unless the owner makes it one.
pub fn is_aside(finding: &Finding) -> bool {
    finding.rule == &CODE_UNCOVERED && finding.severity == Severity::Note
}

impl<'a> Diff<'a> {
    /// What the revision has gained since the two parted is no part of this diff.
    pub fn since(bundle: &'a Bundle, revision: &str) -> Result<Diff<'a>> {
        let git = Git::around(&bundle.root)?;
        let commit = git
            .commit(revision)
            .with_context(|| format!("git knows no revision `{revision}`"))?;
        // A shallow clone has no common ancestor to find.
        let base = git.run(&["merge-base", &commit, "HEAD"]).unwrap_or(commit);
        let mut all = git.diff(&[base.trim()])?;
        all.extend(git.untracked()?.into_iter().map(FileChange::added));
        let both_names =
            |it: &FileChange| [&it.old_path, &it.path].map(|path| (git.top.join(path), it.clone()));
        Ok(Diff {
            bundle,
            changes: all.iter().flat_map(both_names).collect(),
            git,
        })
    }

    /// Adds its findings to others. Where it has one for a page, that takes the place of `source-changed` and `name-gone`.
    pub fn add_to(
        &self,
        mut findings: Vec<Finding>,
        settings: &Settings,
        covers: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<Finding>> {
        let checker = Checker::default();
        let (mut own, mut cited) = (Vec::new(), Cited::new());
        let examined = parallel::map(self.bundle.concepts(), |file| self.examine(&checker, file));
        for (found, explained) in examined {
            own.extend(found.into_iter().filter(|it| covers(&it.file)));
            for (path, lines) in explained {
                cited.entry(path).or_default().push(lines);
            }
        }
        if settings.wants(&CODE_UNCOVERED) {
            own.extend(self.uncovered(&cited)?);
        }
        let mut own = settings.grade(own);
        let pages: BTreeSet<&String> = own.iter().map(|it| &it.file).collect();
        findings.retain(|it| {
            ![&SOURCE_CHANGED, &NAME_GONE].contains(&it.rule) || !pages.contains(&it.file)
        });
        own.extend(findings);
        Ok(own)
    }

    fn before(&self, path: &PathBuf) -> Option<Vec<u8>> {
        let blob = self.changes.get(path)?.old_blob.as_ref()?;
        self.git.blob(blob).ok()
    }

    /// The findings of one page, and the lines that it explains.
    fn examine(&self, checker: &Checker, file: &str) -> (Vec<Finding>, Vec<(PathBuf, Lines)>) {
        let page = self.bundle.read(file);
        let (mut findings, mut cited) = (Vec::new(), Vec::new());
        if page.is_deprecated() {
            return (findings, cited);
        }
        let is_written = !page.records_source() && !page.is_drafted();
        let claims = okf_evidence::claims_of(checker, self.bundle, file, Some(&page));
        for claim in claims.map_err(trouble).unwrap_or_default() {
            let found = claim.pieces.iter().map(|piece| &piece.found);
            let standing = found.filter(|found| is_written && found.state != State::Unresolved);
            cited.extend(standing.filter_map(|found| Some((found.path.clone()?, found.lines?))));
            let is_harmed = |it: &&Piece| {
                // A refresh renews the page of a module.
                let is_of_module =
                    claim.author == Author::Import && kinds::is_code(&it.resource.file);
                !is_of_module
                    && self.undoes(file, it)
                    && checker.unharmed(&self.bundle.root, &claim, it).is_none()
            };
            let Some(piece) = claim.pieces.iter().find(is_harmed) else {
                continue;
            };
            let sentence = claim.sentence.as_ref();
            let line = sentence.map_or(1, |sentence| page.line_of(sentence.span.start));
            let effect = effect_on(piece);
            let shown = text::shorten(&claim.statement, 120);
            let message = format!("the diff {effect}, on which this rests: {shown}");
            findings.push(DIFF_OUTDATES.at(file, line, message));
        }
        let ledger = Ledger::load(self.bundle, file).unwrap_or_default();
        for gone in checker.names_gone(&self.bundle.root, &ledger.names, &page) {
            let path = self.bundle.root.project.join(&gone.file);
            if self.changes.keys().any(|it| it.starts_with(&path)) {
                let message = format!(
                    "with the diff, {}: {}",
                    gone.why,
                    text::shorten(&gone.statement, 120)
                );
                findings.push(DIFF_OUTDATES.at(file, page.line_of(gone.start), message));
            }
        }
        (findings, cited)
    }

    /// Evidence that had changed before the diff began is not its doing.
    fn undoes(&self, page: &str, piece: &Piece) -> bool {
        let root = &self.bundle.root;
        let path = piece.resource.path(root).ok();
        let Some(path) = path.filter(|path| self.changes.contains_key(path)) else {
            return false;
        };
        let Some(pinned) = &piece.pinned else {
            // With no pin, all that can be said is that the file has changed and the page has not.
            return !self.changes.contains_key(&root.path(page));
        };
        let stood = || {
            let Some(old) = self.before(&path).map(Source::new) else {
                return false;
            };
            match piece.resource.lines {
                Some((from, _)) => old.find(&pinned.version, from).is_some(),
                None => old.pin(None).as_ref() == Some(&pinned.version),
            }
        };
        let is_new = || {
            let sidecar = root.path(&sidecar::file_of(page));
            let lacks_pin = |old: Vec<u8>| !String::from_utf8_lossy(&old).contains(&pinned.version);
            self.changes.contains_key(&sidecar) && self.before(&sidecar).is_none_or(lacks_pin)
        };
        piece.found.state >= State::Stale && (stood() || is_new())
    }

    /// The changed files that are the project's own code: those under `sources:`, if that lists any.
    fn changed_code(&self) -> Result<Vec<String>> {
        let root = &self.bundle.root;
        let listed = okf_bundle::config::Config::in_folder(&root.dir)?.sources;
        let is_listed = |file: &str| {
            let is_within = |source: &String| paths::is_within(file, &paths::join("", source));
            listed.is_empty() || listed.iter().any(is_within)
        };
        let is_own = |file: &String| {
            kinds::is_code(file)
                && !kinds::is_test(file)
                && !foreign::is_foreign(&root.project, file)
                && is_listed(file)
        };
        let changed = self.changes.keys();
        let files = changed.filter_map(|path| root.project_file_of(path));
        Ok(files.filter(is_own).collect())
    }

    /// The outline of the changed code as it is, and the public names that it had.
    fn outlines(&self) -> Result<(Repository, OldNames)> {
        let project = &self.bundle.root.project;
        let files = self.changed_code()?;
        let earlier = tempfile::tempdir()?;
        let mut copies = Vec::new();
        for (number, file) in files.iter().enumerate() {
            if let Some(bytes) = self.before(&project.join(file)) {
                let name = format!("{number}-{}", paths::name(file));
                std::fs::write(earlier.path().join(&name), bytes)?;
                copies.push((name, file));
            }
        }
        let copied = Vec::from_iter(copies.iter().map(|(name, _)| name));
        let before = Repository::read(earlier.path(), &copied)?;
        let present = Vec::from_iter(files.iter().filter(|file| project.join(file).is_file()));
        let now = Repository::read(project, &present)?;
        let old_names = OldNames::new(&before, &now, &copies);
        Ok((now, old_names))
    }

    fn uncovered(&self, cited: &Cited) -> Result<Vec<Finding>> {
        let root = &self.bundle.root;
        let (now, old_names) = self.outlines()?;
        let mut findings = Vec::new();
        for file in &now.files {
            let path = root.project.join(&file.path);
            let is_new = |it: &&Symbol| it.is_public && !old_names.has(&file.path, &it.name);
            let is_cited = |symbol: &Symbol| {
                let mut ranges = cited.get(&path).into_iter().flatten();
                ranges.any(|(from, to)| *from <= symbol.lines.1 && symbol.first <= *to)
            };
            let mut told = BTreeSet::new();
            for symbol in file.chief_symbols().filter(is_new) {
                // The members of a new type go with it.
                let is_member = told.contains(symbol.split_name().0);
                if told.insert(symbol.name.as_str()) && !is_member && !is_cited(symbol) {
                    let shown = paths::between(&root.dir, &path);
                    let message = format!("no page covers the new {} {}", symbol.sort, symbol.name);
                    findings.push(CODE_UNCOVERED.at(&shown, symbol.lines.0, message));
                }
            }
        }
        Ok(findings)
    }
}
