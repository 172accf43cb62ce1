//! Two questions for a pull request: which pages its diff makes untrue, and which new public code no page covers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use okf_bundle::git::{FileChange, Git};
use okf_bundle::{Bundle, Lines, sidecar};
use okf_evidence::{Checker, Piece, Source, State};
use okf_outline::{File, Repository, Symbol, kinds};
use okf_stream::{parallel, trouble};
use okf_text::{paths, text};

use crate::rules::{CODE_UNCOVERED, DIFF_OUTDATES, SOURCE_CHANGED};
use crate::{Finding, Settings};

/// What differs between the files as they are and the commit at which they left a revision.
pub struct Diff<'a> {
    bundle: &'a Bundle,
    git: Git,
    /// By the absolute path that each file has, and had.
    changes: BTreeMap<PathBuf, FileChange>,
}

/// The lines of each file that pages cite.
type Cited = BTreeMap<PathBuf, Vec<Lines>>;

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

    /// Adds its findings to others. Where it has one for a page, that takes the place of `source-changed`.
    pub fn add_to(
        &self,
        mut findings: Vec<Finding>,
        settings: &Settings,
        covers: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<Finding>> {
        let checker = Checker::default();
        let (mut own, mut cited) = (Vec::new(), Cited::new());
        for (found, lines) in
            parallel::map(self.bundle.concepts(), |file| self.examine(&checker, file))
        {
            own.extend(found.into_iter().filter(|it| covers(&it.file)));
            lines
                .into_iter()
                .for_each(|(path, lines)| cited.entry(path).or_default().push(lines));
        }
        if settings.wants(&CODE_UNCOVERED) {
            own.extend(self.uncovered(&cited)?);
        }
        let mut own = settings.grade(own);
        let pages: BTreeSet<&String> = own.iter().map(|it| &it.file).collect();
        findings.retain(|it| it.rule != &SOURCE_CHANGED || !pages.contains(&it.file));
        own.extend(findings);
        Ok(own)
    }

    fn before(&self, path: &PathBuf) -> Option<Vec<u8>> {
        self.git
            .blob(self.changes.get(path)?.old_blob.as_ref()?)
            .ok()
    }

    /// The findings of one page, and the lines that it explains.
    fn examine(&self, checker: &Checker, file: &str) -> (Vec<Finding>, Vec<(PathBuf, Lines)>) {
        let page = self.bundle.read(file);
        let (mut findings, mut cited) = (Vec::new(), Vec::new());
        if page.is_deprecated() {
            return (findings, cited);
        }
        let is_written = !page.records_source() && !page.is_drafted();
        for claim in okf_evidence::claims_of(checker, self.bundle, file, Some(&page))
            .map_err(trouble)
            .unwrap_or_default()
        {
            let standing = claim
                .pieces
                .iter()
                .filter(|it| is_written && it.found.state != State::Unresolved);
            cited.extend(standing.filter_map(|it| Some((it.found.path.clone()?, it.found.lines?))));
            let Some(piece) = claim.pieces.iter().find(|it| self.undoes(file, it)) else {
                continue;
            };
            let place = match (piece.symbol(), piece.resource.lines) {
                (Some(symbol), _) => format!("{}#{symbol}", piece.resource.name()),
                (None, Some((from, to))) => format!("{}#L{from}-L{to}", piece.resource.name()),
                (None, None) => piece.resource.name(),
            };
            let line = claim
                .sentence
                .as_ref()
                .map_or(1, |it| page.line_of(it.span.start));
            let verb = if piece.found.state == State::Unresolved {
                "removes"
            } else {
                "changes"
            };
            findings.push(DIFF_OUTDATES.at(
                file,
                line,
                format!(
                    "the diff {verb} {place}, on which this rests: {}",
                    text::shorten(&claim.statement, 120)
                ),
            ));
        }
        (findings, cited)
    }

    /// Evidence that had changed before the diff began is not its doing.
    fn undoes(&self, page: &str, piece: &Piece) -> bool {
        let root = &self.bundle.root;
        let Some((path, lines)) = piece
            .resource
            .path(root)
            .ok()
            .map(|path| (path, piece.resource.lines))
            .filter(|(path, _)| self.changes.contains_key(path))
        else {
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
            lines.map_or_else(
                || old.pin(None).as_ref() == Some(&pinned.version),
                |(from, _)| old.find(&pinned.version, from).is_some(),
            )
        };
        let is_new = || {
            let sidecar = root.path(&sidecar::file_of(page));
            self.changes.contains_key(&sidecar)
                && self
                    .before(&sidecar)
                    .is_none_or(|old| !String::from_utf8_lossy(&old).contains(&pinned.version))
        };
        piece.found.state >= State::Stale && (stood() || is_new())
    }

    /// The changed files that are the project's own code: those under `sources:`, if that lists any.
    fn changed_code(&self) -> Result<Vec<String>> {
        let root = &self.bundle.root;
        let listed = okf_bundle::config::Config::in_folder(&root.dir)?.sources;
        let is_listed = |file: &str| {
            listed.is_empty()
                || listed
                    .iter()
                    .any(|it| paths::is_within(file, &paths::join("", it)))
        };
        let is_own = |file: &String| {
            kinds::is_code(file)
                && !kinds::is_test(file)
                && !kinds::is_foreign(file)
                && is_listed(file)
        };
        Ok(self
            .changes
            .keys()
            .filter_map(|path| root.project_file_of(path))
            .filter(is_own)
            .collect())
    }

    fn uncovered(&self, cited: &Cited) -> Result<Vec<Finding>> {
        let (root, files) = (&self.bundle.root, self.changed_code()?);
        let earlier = tempfile::tempdir()?;
        let mut were_there = Vec::new();
        for (number, file) in files.iter().enumerate() {
            if let Some(bytes) = self.before(&root.project.join(file)) {
                let name = format!("{number}-{}", paths::name(file));
                std::fs::write(earlier.path().join(&name), bytes)?;
                were_there.push((name, file));
            }
        }
        let before = Repository::read(
            earlier.path(),
            &were_there.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        )?;
        let now = Repository::read(
            &root.project,
            &files
                .iter()
                .filter(|it| root.project.join(it).is_file())
                .collect::<Vec<_>>(),
        )?;
        let has = |file: Option<&File>, name: &str| {
            file.is_some_and(|it| it.symbols.iter().any(|it| it.name == name))
        };
        // A name that has left one file and turned up in another has only moved.
        let (mut stayed, mut left) = (BTreeSet::new(), BTreeSet::new());
        for (name, file) in &were_there {
            for symbol in before
                .file(name)
                .iter()
                .flat_map(|it| &it.symbols)
                .filter(|it| it.is_public)
            {
                match has(now.file(file), &symbol.name) {
                    true => stayed.insert((file.as_str(), symbol.name.as_str())),
                    false => left.insert(symbol.name.as_str()),
                };
            }
        }
        let mut findings = Vec::new();
        for file in &now.files {
            let path = root.project.join(&file.path);
            let is_new =
                |name: &str| !stayed.contains(&(file.path.as_str(), name)) && !left.contains(name);
            let is_cited = |it: &Symbol| {
                cited
                    .get(&path)
                    .into_iter()
                    .flatten()
                    .any(|(from, to)| *from <= it.lines.1 && it.first <= *to)
            };
            let mut told = BTreeSet::new();
            for symbol in file
                .symbols
                .iter()
                .filter(|it| it.is_public && is_new(&it.name))
            {
                // The members of a new type go with it.
                let is_member = told.contains(symbol.split_name().0);
                if told.insert(symbol.name.as_str()) && !is_member && !is_cited(symbol) {
                    let message = format!("no page covers the new {} {}", symbol.sort, symbol.name);
                    findings.push(CODE_UNCOVERED.at(
                        &paths::between(&root.dir, &path),
                        symbol.lines.0,
                        message,
                    ));
                }
            }
        }
        Ok(findings)
    }
}
