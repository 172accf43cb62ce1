//! Having the wiki follow sources that have moved: their pages, the claims on them, and their corrections.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use okf_bundle::sources::corrections::Tie;
use okf_bundle::sources::moves::Moves;
use okf_bundle::sources::{CHUNKS, IS_RECORD, SourcePage, archive, content};
use okf_bundle::{Bundle, Page, Resource, Root};
use okf_edit::{Plan, front, mv};
use okf_text::markdown::escape;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogue::{Catalogue, Reference};
use crate::recorded::Recorded;
use crate::source::convert::Converters;
use crate::source::{self, Document, Found};
use crate::{heading, import};

/// One source that has moved.
struct Move<'a> {
    old: &'a str,
    new: &'a Found,
    known: &'a Reference,
}

/// Whether a source is read, dated and pinned at its new place just as it was at its old one.
pub(crate) fn changes_nothing(old: &str, new: &Found) -> bool {
    let is_own_file = |file: &str| {
        !paths::leaves(file)
            && !file
                .split('/')
                .rev()
                .skip(1)
                .any(|it| archive::is_archive(it.as_ref()))
    };
    new.exported.is_none()
        && paths::extension(old) == paths::extension(&new.file)
        && is_own_file(old) == is_own_file(&new.file)
        && content::day_of(old) == content::day_of(&new.file)
}

/// Plans all that names a source which has moved. The catalogue has followed those moves already.
pub fn follow(
    plan: &mut Plan,
    bundle: &Bundle,
    catalogue: &Catalogue,
    moves: &Moves,
) -> Result<()> {
    let root = &bundle.root;
    let of_entry = |(old, new)| Move::new(catalogue, old, new);
    let all = Vec::from_iter(moves.0.iter().filter_map(of_entry));
    let (mut files, mut reopened) = (BTreeMap::new(), Vec::new());
    for moved in &all {
        files.extend(moved.files(root));
        if !changes_nothing(moved.old, moved.new) {
            let source = moved
                .reopen(root)
                .with_context(|| moved.new.location().to_owned())?;
            files.extend(moved.change_of_resource(root, &source));
            reopened.push((moved, source));
        }
    }
    let by_page = FxHashMap::from_iter(all.iter().map(|it| (it.known.page.as_str(), it)));
    let taken = FxHashSet::from_iter(all.iter().map(|it| &it.new.file));
    let amend = |file: &str, page: Page| match by_page.get(file) {
        Some(moved) => moved.renamed(page),
        // It records a source that once had this name, and is gone.
        None if SourcePage::of(file, &page).is_some_and(|it| taken.contains(&it.source)) => {
            front::unset(&front::unset(&page.text, IS_RECORD)?, CHUNKS).map(Page::parse)
        }
        None => Ok(page),
    };
    mv::follow(plan, bundle, files.clone(), &amend)?;
    for (moved, source) in &reopened {
        moved.settle(plan, catalogue, source)?;
    }
    follow_ties(plan, moves, &files)
}

/// The bundle path of a file of the project.
fn file_in(root: &Root, file: &str) -> String {
    paths::between(&root.dir, &source::path_of(root, file))
}

fn follow_ties(plan: &mut Plan, moves: &Moves, files: &BTreeMap<String, String>) -> Result<()> {
    let root = plan.root.clone();
    for (file, mut tie) in Tie::all(&root) {
        for name in [&mut tie.correction, &mut tie.source] {
            moves.0.get(name).inspect(|new| name.clone_from(&new.file));
        }
        let resource = &mut tie.overrules.resource;
        if let Some(new) = files.get(&file_in(&root, &resource.name())) {
            *resource = Resource::of(&root, &root.path(new), resource.lines)?;
        }
        plan.write(&file, tie.render()?)?;
    }
    Ok(())
}

impl<'a> Move<'a> {
    fn new(catalogue: &'a Catalogue, old: &'a String, new: &'a Found) -> Option<Move<'a>> {
        Some(Move {
            old,
            new,
            known: catalogue.references.get(&new.file)?,
        })
    }

    /// The old and the new bundle path of its file, unless that now lies in an archive.
    fn files(&self, root: &Root) -> Option<(String, String)> {
        let is_on_disk = archive::around(&self.new.path(root)).is_none();
        is_on_disk.then(|| (file_in(root, self.old), file_in(root, self.new.location())))
    }

    fn reopen(&self, root: &Root) -> Result<Recorded> {
        let document = Document::open(root, self.new, &Converters::downstream()?)?;
        let has_copy = self.known.copy(root, self.old).is_some();
        Recorded::new(
            root,
            document,
            self.known.page.clone(),
            has_copy.then_some(self.known),
        )
    }

    /// The bundle paths of the file that claims were pinned to, and of the one that they will be, if those are two.
    fn change_of_resource(&self, root: &Root, source: &Recorded) -> Option<(String, String)> {
        let old = self
            .known
            .resource
            .as_ref()
            .filter(|it| **it != source.resource.file)?;
        Some((
            file_in(root, &Resource::parse(old).name()),
            file_in(root, &source.resource.name()),
        ))
    }

    /// Keeps a text of the source if it now needs one, and none if not. Its claims get the dates that it now gives.
    fn settle(&self, plan: &mut Plan, catalogue: &Catalogue, source: &Recorded) -> Result<()> {
        match (self.known.copy(&plan.root, self.old), &source.copy) {
            (Some(copy), None) => plan.delete(&copy)?,
            (None, Some(copy)) => plan.write(copy, source.document.text.clone())?,
            _ => {}
        }
        for page in catalogue.citing(self.known) {
            let mut claims = plan.claims(&page.file)?;
            let citations = claims.all.iter_mut().flat_map(|it| &mut it.citations);
            for citation in citations.filter(|it| {
                source.find(it) == it.resource.lines && it.resource.file == source.resource.file
            }) {
                *citation = source.placed(citation.clone());
            }
            plan.save_claims(&claims)?;
        }
        Ok(())
    }

    /// The page of the source, with its new name wherever the import wrote the old one.
    fn renamed(&self, page: Page) -> Result<Page> {
        let (old, new) = (
            source::path_as_title(self.old),
            source::path_as_title(self.new.location()),
        );
        let mut text = front::set(&page.text, "source", self.new.file.as_str())?;
        if let Some(said) = page.description().filter(|it| heading::is_placeholder(it)) {
            text = front::set(&text, "description", said.replacen(old, new, 1).as_str())?;
        }
        let title = page.title(&self.known.page);
        let named = |file: &str| {
            [
                source::path_as_title(file).to_owned(),
                source::name_in_words(file),
            ]
        };
        let mut names = named(self.old).into_iter().zip(named(self.new.location()));
        if let Some((old, new)) =
            names.find(|(old, new)| old != new && title.trim_start_matches(heading::PREFIX) == old)
        {
            text = heading::with_title(text, &title.replacen(&old, &new, 1))?;
        }
        let footnote = |file| {
            format!(
                "\n[^{}]: {}",
                import::LABEL,
                escape::inline(paths::name(file))
            )
        };
        let at = text
            .rfind(&footnote(old))
            .map(|at| at..at + footnote(old).len());
        Ok(Page::parse(text::splice(
            &text,
            Vec::from_iter(at.map(|it| (it, footnote(new)))),
        ))
        .under(page.version))
    }
}
