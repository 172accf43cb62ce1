//! Keeping every link on its target while files move.
//!
//! A link is resolved before the move and again after it. Only if the two disagree is it spelled anew, in the style
//! that it had. That also catches a name which a moved page would capture from another.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::catalog::{Disk, Store};
use okf_bundle::links::{self, Base, State, Target};
use okf_bundle::{Bundle, Page, sidecar};
use okf_stream::{note, parallel};
use okf_text::markdown::{self, Link, Syntax};
use okf_text::{paths, text};

use crate::Plan;
use crate::front::render;

/// A file and an anchor in it.
pub type Spot = (String, String);

pub struct Relinker<'a> {
    before: &'a Bundle,
    after: Bundle,
    /// Old and new paths of files and folders.
    moves: BTreeMap<String, String>,
    /// Headings that change their page or their anchor.
    anchors: BTreeMap<Spot, Spot>,
}

/// The disk as it will be.
struct Moved {
    disk: Disk,
    moves: BTreeMap<String, String>,
    origins: BTreeMap<String, String>,
}

impl Store for Moved {
    fn read(&self, file: &str) -> Result<Vec<u8>> {
        self.disk.read(self.origins.get(file).filter(|_| !self.disk.has(file)).map_or(file, String::as_str))
    }

    fn has(&self, path: &str) -> bool {
        self.origins.contains_key(path) || (!self.moves.contains_key(path) && self.disk.has(path))
    }
}

impl<'a> Relinker<'a> {
    pub fn new(before: &'a Bundle, moves: BTreeMap<String, String>, anchors: BTreeMap<Spot, Spot>) -> Relinker<'a> {
        let kept = before.files.iter().map(|file| moves.get(file).unwrap_or(file));
        let files = kept.chain(anchors.values().map(|(file, _)| file)).cloned().collect();
        let origins = moves.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
        let after = Bundle::with_store(
            &before.root,
            files,
            Moved { disk: Disk(before.root.clone()), moves: moves.clone(), origins },
        );
        Relinker { before, after, moves, anchors }
    }

    fn moved<'b>(&'b self, file: &'b str) -> &'b str {
        self.moves.get(file).map_or(file, String::as_str)
    }

    /// Plans the repair of every page but those that the caller rebuilds itself, and of every sidecar. Nothing is moved yet.
    pub fn repair_all(&self, plan: &mut Plan, except: &[&str]) -> Result<()> {
        let root = &self.before.root;
        let repair = |file: &'a str| -> Result<Option<(&str, String, String)>> {
            let page = self.before.read(file).noting_unreadable(&root.page(file));
            let text = self.repair(&page, file, self.moved(file)).with_context(|| root.show(file))?;
            let is_link = text != page.text && root.path(file).is_symlink();
            if is_link {
                note(format!("{}: a symbolic link, so its links are not repaired", root.show(file)));
            }
            Ok((text != page.text && !is_link).then_some((file, page.text, text)))
        };
        for repaired in
            parallel::map(self.before.pages().into_iter().filter(|file| !except.contains(file)).collect(), repair)
        {
            if let Some((file, old, new)) = repaired? {
                plan.replace(file, &old, new);
            }
        }
        sidecar::pages_with_sidecars(root).iter().try_for_each(|page| self.repair_evidence(plan, page))
    }

    /// Evidence may be pinned to a file of the bundle itself.
    fn repair_evidence(&self, plan: &mut Plan, page: &str) -> Result<()> {
        let Ok(mut claims) = sidecar::Sidecar::load(&plan.root, page).map_err(note) else { return Ok(()) };
        let (root, mut changed) = (&self.before.root, false);
        for evidence in claims.claims.iter_mut().flat_map(|claim| &mut claim.evidence) {
            let (resource, lines) = links::split_href(&evidence.resource, true);
            let file = resource
                .strip_prefix("repo://")
                .and_then(|path| root.file_of(&root.project.join(&*paths::decode(path))));
            if let Some(path) =
                file.and_then(|file| self.moves.get(&file)).and_then(|to| root.project_file_of(&root.path(to)))
            {
                evidence.resource = format!("{}{lines}", sidecar::resource_of(&path));
                changed = true;
            }
        }
        if changed { plan.write_sidecar(page, claims) } else { Ok(()) }
    }

    /// The text of a page that was at `from` and will be at `to`.
    pub fn repair(&self, page: &Page, from: &str, to: &str) -> Result<String> {
        let (fields, body) = (okf_bundle::field_links(page), page.body());
        let mut edits = self.repair_citations(page, from, to);
        for link in fields.iter().chain(&body.links).chain(&body.definitions) {
            if let Some(href) = self.new_href(page, link, from, to)? {
                ensure!(
                    !link.destination.is_empty(),
                    "line {}: cannot find where `{}` is spelled",
                    page.line_of(link.span.start),
                    link.href
                );
                edits.push((
                    link.destination.clone(),
                    if link.syntax == Syntax::Field { within_yaml(page, link, href) } else { href },
                ));
            }
        }
        let text = text::splice(&page.text, edits);
        let is_whole = fields.is_empty() || text == page.text || Page::parse(text.clone()).error.is_none();
        ensure!(is_whole, "the new name would break its frontmatter; put its links in quotes");
        Ok(text)
    }

    /// `^[file.md:3-9]` names a file in one of the folders of sources, or else as a field would.
    fn repair_citations(&self, page: &Page, from: &str, to: &str) -> Vec<(Range<usize>, String)> {
        let mut edits = Vec::new();
        for marker in page.body().markers.iter().filter(|marker| !marker.is_footnote) {
            let mut start = marker.label.start;
            for part in page.text[marker.label.clone()].split(',') {
                let name = part.split([':', '#']).next().unwrap_or_default().trim();
                let at = start + part.len() - part.trim_start().len();
                let moved = self
                    .before
                    .source_folders()
                    .iter()
                    .find_map(|folder| Some(paths::relative(folder, self.moves.get(&paths::join(folder, name))?)));
                let respelled = || {
                    let found = |bundle: &Bundle, page| {
                        bundle.field(page, name).filter(|it| matches!(it.state, State::Ok | State::Outside))
                    };
                    let file = self.moved(&found(self.before, from)?.file).to_owned();
                    found(&self.after, to)
                        .is_none_or(|it| it.file != file)
                        .then(|| paths::relative(paths::folder(to), &file))
                };
                edits.extend(
                    name.contains('.')
                        .then(|| moved.or_else(respelled))
                        .flatten()
                        .map(|new| (at..at + name.len(), new)),
                );
                start += part.len() + 1;
            }
        }
        edits
    }

    fn new_href(&self, page: &Page, link: &Link, from: &str, to: &str) -> Result<Option<String>> {
        let (path, rest) = links::split_href(&link.href, link.by_name);
        let resolve = |bundle: &Bundle, from: &str, path: &str| {
            bundle.resolve(from, &Link { href: path.to_owned(), text: String::new(), ..link.clone() })
        };
        let Some(old) = resolve(self.before, from, path) else { return Ok(None) };
        let is_missing = old.state == State::Missing;
        // A page that is yet to be written will be written where its folder has gone.
        let goes_along = || {
            self.moves
                .get(paths::folder(&old.file))
                .is_some_and(|folder| *folder == paths::folder(&paths::join(paths::folder(to), &paths::decode(path))))
        };
        if old.state == State::External || (is_missing && (old.base != Base::Page || from == to || goes_along())) {
            return Ok(None);
        }
        let fragment = rest.split_once('#').map(|(_, fragment)| markdown::anchor(&paths::decode(fragment)));
        let (file, new_rest) = match fragment.as_ref().and_then(|it| self.anchors.get(&(old.file.clone(), it.clone())))
        {
            Some((file, anchor)) if Some(anchor) != fragment.as_ref() => (file.as_str(), format!("#{anchor}")),
            Some((file, _)) => (file.as_str(), rest.to_owned()),
            None => (self.moved(&old.file), rest.to_owned()),
        };
        let is_untouched = from == to
            && file == old.file
            && old.file.ends_with(path.trim_start_matches(['.', '/']))
            && link.syntax == Syntax::Markdown
            && !matches!(old.base, Base::Name(_));
        let leads_there = |path: &str| {
            resolve(&self.after, to, path)
                .is_some_and(|it| it.file == file && (is_missing || it.state != State::Missing))
        };
        let (written_path, written_rest) = links::split_href(&page.text[link.destination.clone()], link.by_name);
        if is_untouched || leads_there(path) {
            return Ok((new_rest != rest).then(|| format!("{written_path}{new_rest}")));
        }
        let spellings = spellings(&self.before.root, &paths::decode(path), &old, file, to, link.by_name);
        let is_bracketed = page.text[..link.destination.start].ends_with('<');
        let encoded = spellings.into_iter().map(|plain| match link.syntax {
            _ if link.by_name => plain,
            _ if path.starts_with("repo://") => sidecar::resource_of(&plain),
            Syntax::Field if !path.contains('%') && !plain.contains(['#', '?', '%']) => plain,
            _ if is_bracketed && !plain.contains(['<', '>', '#', '?', '%', '\\', '&']) => plain,
            _ => paths::encode(&plain),
        });
        let fitting =
            encoded.filter(|it| !link.by_name || !it.contains(['[', ']', '|', '#'])).find(|it| leads_there(it));
        let new_path = fitting.with_context(|| {
            format!("line {}: a link of this kind cannot name {file}", page.line_of(link.span.start))
        })?;

        Ok(Some(new_path + if new_rest == rest { written_rest } else { &new_rest }))
    }
}

/// Ways to name `file` from the page `to`, the closest to what was `written` first.
fn spellings(root: &okf_bundle::Root, written: &str, old: &Target, file: &str, to: &str, by_name: bool) -> Vec<String> {
    let names_file = paths::name(written).to_lowercase().ends_with(".md")
        || !old.file.ends_with(".md")
        || (written.is_empty() && !by_name);
    let names_folder = !names_file && paths::is_index(&old.file) && paths::name(written) != "index";
    let short = if names_folder {
        paths::folder(file)
    } else if names_file {
        file
    } else {
        paths::id(file)
    };
    let spell = |file: &str| {
        let relative = paths::relative(paths::folder(to), file);
        let dotted =
            if written.starts_with("./") && !relative.starts_with('.') { format!("./{relative}") } else { relative };
        match &old.base {
            Base::Folder(_) if written.starts_with('/') => vec![format!("/{file}")],
            Base::Folder(folder) => vec![root.way(folder, file), dotted],
            _ if written.starts_with('.') => vec![dotted, file.to_owned()],
            Base::Name(_) if written.contains('/') => vec![file.to_owned(), dotted],
            _ if by_name || old.base != Base::Page => vec![paths::name(file).to_owned(), file.to_owned(), dotted],
            _ => vec![dotted],
        }
    };
    let slash = if written.ends_with('/') { "/" } else { "" };
    spell(short).into_iter().map(|path| path + slash).chain(spell(file)).collect()
}

/// A new destination, as it must be spelled where the old one stands in the frontmatter.
fn within_yaml(page: &Page, link: &Link, href: String) -> String {
    let line = page.text[..link.destination.start].rsplit('\n').next().unwrap_or_default();
    if line.matches('"').count() % 2 == 1 {
        href.replace('\\', "\\\\").replace('"', "\\\"")
    } else if line.trim_end_matches('[').ends_with('\'') {
        href.replace('\'', "''")
    } else if link.by_name {
        href
    } else {
        render::scalar(&href, true)
    }
}
