//! Keeping every link on its target while files move.
//!
//! A link is resolved before the move and again after it. Only if the two disagree is it spelled anew, in the style
//! that it had. That also catches a name which a moved page would capture from another.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use okf_bundle::catalog::{Disk, Store};
use okf_bundle::links::{self, Base, State, Target};
use okf_bundle::{
    Bundle, Citation, Claim, Page, Resource, Root, files, fingerprint, ledger, sidecar,
};
use okf_stream::{note, parallel, trouble};
use okf_text::markdown::{self, Link, Syntax};
use okf_text::{paths, text};

use crate::front::render;
use crate::{Plan, Splice};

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
        match self.origins.get(file) {
            Some(origin) if !self.disk.has(file) => self.disk.read(origin),
            _ => self.disk.read(file),
        }
    }

    fn has(&self, path: &str) -> bool {
        self.origins.contains_key(path) || (!self.moves.contains_key(path) && self.disk.has(path))
    }
}

impl<'a> Relinker<'a> {
    pub fn new(
        before: &'a Bundle,
        moves: BTreeMap<String, String>,
        anchors: BTreeMap<Spot, Spot>,
    ) -> Relinker<'a> {
        let kept = before.files.iter().map(|it| moves.get(it).unwrap_or(it));
        let made = anchors.values().map(|(file, _)| file);
        let files = kept.chain(made).cloned().collect();
        let origins = moves.iter().map(|(from, to)| (to.clone(), from.clone()));
        let store = Moved {
            disk: Disk(before.root.clone()),
            moves: moves.clone(),
            origins: origins.collect(),
        };
        let after = Bundle::with_store(&before.root, files, store);
        Relinker {
            before,
            after,
            moves,
            anchors,
        }
    }

    /// The wiki as it was before some moves that have been made.
    pub fn before(now: &Bundle, moves: &BTreeMap<String, String>) -> Bundle {
        let back = moves.iter().map(|(old, new)| (new.clone(), old.clone()));
        Relinker::new(now, back.collect(), BTreeMap::new()).after
    }

    fn moved<'b>(&'b self, file: &'b str) -> &'b str {
        self.moves.get(file).map_or(file, String::as_str)
    }

    /// Plans the repair of every page but those that the caller rebuilds itself, and of every sidecar. Nothing is moved yet.
    pub fn repair_all(&self, plan: &mut Plan, except: &[&str]) -> Result<()> {
        let root = &self.before.root;
        let mut pages = self.before.pages();
        pages.retain(|file| !except.contains(file));
        for (file, repaired) in parallel::map(pages, |file| (file, self.repair_file(file))) {
            if let Some((old, new)) = repaired? {
                plan.replace(file, &old, new);
            }
        }
        for file in &self.before.files {
            if file.ends_with(".canvas") && !root.path(file).is_symlink() {
                let json = plan.read(file)?.unwrap_or_default();
                let repaired = super::canvas::repair(self, &json, file);
                plan.write(file, repaired.with_context(|| root.show(file))?)?;
            }
        }
        self.before.ensure_all_read()?;
        for page in ledger::pages_with_ledgers(root) {
            plan.edit_ledger(&page, |ledger| {
                let paired = ledger.candidates.values_mut().map(|it| &mut it.with);
                for id in paired.chain(ledger.superseded.values_mut().map(|it| &mut it.page)) {
                    *id = paths::id(self.moved(&format!("{id}.md"))).to_owned();
                }
            })?;
        }
        for page in sidecar::pages_with_sidecars(root) {
            self.repair_evidence(plan, &page)?;
        }
        Ok(())
    }

    /// The old and the new text of a page, if it is to be written.
    fn repair_file(&self, file: &str) -> Result<Option<(String, String)>> {
        let root = &self.before.root;
        let page = self.before.read(file);
        let losing_anchors = self.anchors.keys().map(|(file, _)| file);
        let concerned = self.moves.keys().chain(losing_anchors);
        ensure_unconcerned(self.before, file, &page, concerned)?;
        let repaired = self.repair(&page, file, self.moved(file));
        let text = repaired.with_context(|| root.show(file))?;
        if text == page.text {
            return Ok(None);
        }
        if root.path(file).is_symlink() {
            let shown = root.show(file);
            note(format!(
                "{shown}: a symbolic link, so its links are not repaired"
            ));
            return Ok(None);
        }
        Ok(Some((page.text, text)))
    }

    /// Evidence may be pinned to a file of the bundle itself.
    fn repair_evidence(&self, plan: &mut Plan, page: &str) -> Result<()> {
        let root = &self.before.root;
        let new_file = |citation: &Citation| {
            let from = root.file_of(&citation.resource.path(root).ok()?)?;
            let to = self.moves.get(&from)?;
            Some(Resource::of(root, &root.path(to), None).ok()?.file)
        };
        let cites_moved = |claim: &Claim| claim.citations.iter().any(|it| new_file(it).is_some());
        match sidecar::Sidecar::load(self.before, page) {
            Err(error) if files::is_disk_failure(&error) => return Err(error),
            Err(error) => trouble(format!("{error:#}; its evidence is not repaired")),
            Ok(stored) if stored.claims.iter().any(cites_moved) => {
                let mut claims = plan.claims(page)?;
                for citation in claims.all.iter_mut().flat_map(|it| &mut it.citations) {
                    if let Some(file) = new_file(citation) {
                        citation.resource.file = file;
                    }
                }
                plan.store_claims(&claims, false)?;
            }
            Ok(_) => {}
        }
        Ok(())
    }

    /// The text of a page that was at `from` and will be at `to`.
    pub fn repair(&self, page: &Page, from: &str, to: &str) -> Result<String> {
        let (fields, body) = (okf_bundle::field_links(page), page.body());
        let mut edits = self.repair_citations(page, from, to);
        for link in fields.iter().chain(&body.links).chain(&body.definitions) {
            let Some(mut href) = self.new_href(page, link, from, to)? else {
                continue;
            };
            ensure!(
                !link.destination.is_empty(),
                "line {}: cannot find where `{}` is spelled",
                page.line_of(link.span.start),
                link.href
            );
            if link.syntax == Syntax::Field {
                href = within_yaml(page, link, href);
            }
            edits.push((link.destination.clone(), href));
        }
        let text = text::splice(&page.text, edits);
        if text == page.text {
            return Ok(text);
        }
        let repaired = || Page::parse(text.clone());
        ensure!(
            fields.is_empty() || repaired().error.is_none(),
            "the new name would break its frontmatter; put its links in quotes"
        );
        // A `[[name]]` is among the words of a page, and here it changes with no change of meaning.
        if page.front_text().contains(fingerprint::PAGE_KEY) {
            return Ok(text.replace(&page.fingerprint(), &repaired().fingerprint()));
        }
        Ok(text)
    }

    /// The edits to the names in marks such as `^[file.md:3-9]`.
    fn repair_citations(&self, page: &Page, from: &str, to: &str) -> Vec<Splice> {
        let mut edits = Vec::new();
        for marker in page.body().markers.iter().filter(|it| !it.is_footnote) {
            let mut start = marker.label.start;
            for part in page.text[marker.label.clone()].split(',') {
                let name = part.split([':', '#']).next().unwrap_or_default().trim();
                let at = start + part.len() - part.trim_start().len();
                if name.contains('.')
                    && let Some(new) = self.new_cited_name(name, from, to)
                {
                    edits.push((at..at + name.len(), new));
                }
                start += part.len() + 1;
            }
        }
        edits
    }

    /// A mark names a file in one of the folders of sources, or else as a field would.
    fn new_cited_name(&self, name: &str, from: &str, to: &str) -> Option<String> {
        for folder in self.before.source_folders() {
            if let Some(moved) = self.moves.get(&paths::join(folder, name)) {
                return Some(paths::relative(folder, moved));
            }
        }
        let found = |bundle: &Bundle, page| {
            let target = bundle.field(page, name)?;
            matches!(target.state, State::Ok | State::Outside).then_some(target.file)
        };
        let old = found(self.before, from)?;
        let file = self.moved(&old);
        let is_lost = found(&self.after, to).as_deref() != Some(file);
        is_lost.then(|| paths::relative(paths::folder(to), file))
    }

    /// Where a file, and the heading or block that `rest` names after its `#`, will be.
    pub fn follow(&self, file: &str, rest: &str) -> (String, String) {
        let (_, fragment) = rest.split_once('#').unwrap_or_default();
        let fragment = paths::decode(fragment);
        let is_path = fragment.contains('#') && !self.anchors.is_empty();
        let anchor = match fragment.starts_with('^') {
            true => text::fold_case(&fragment),
            false if is_path => {
                anchor_at_path(&self.before.read(file), &fragment).unwrap_or_default()
            }
            false => markdown::anchor(&fragment),
        };
        match self.anchors.get(&(file.to_owned(), anchor.clone())) {
            Some((file, new)) if *new != anchor => (file.clone(), format!("#{new}")),
            // The headings above it may have stayed behind.
            Some((file, _)) if is_path => {
                let last = rest.rsplit('#').next().unwrap_or_default();
                (file.clone(), format!("#{last}"))
            }
            Some((file, _)) => (file.clone(), rest.to_owned()),
            None => (self.moved(file).to_owned(), rest.to_owned()),
        }
    }

    /// What a link must say instead, if its page goes from `from` to `to`. None if it can stay.
    fn new_href(&self, page: &Page, link: &Link, from: &str, to: &str) -> Result<Option<String>> {
        let (path, rest) = links::split_href(&link.href, link.by_name);
        let Some(old) = resolve_as(self.before, from, link, path) else {
            return Ok(None);
        };
        let is_missing = old.state == State::Missing;
        let is_left_alone =
            || old.base != Base::Page || from == to || self.goes_along(&old, path, to);
        if old.state == State::External || (is_missing && is_left_alone()) {
            return Ok(None);
        }
        let (file, new_rest) = self.follow(&old.file, rest);
        let is_untouched = from == to
            && file == old.file
            && old.file.ends_with(path.trim_start_matches(['.', '/']))
            && link.syntax == Syntax::Markdown
            && !matches!(old.base, Base::Name(_));
        let leads_there = |path: &str| {
            resolve_as(&self.after, to, link, path)
                .is_some_and(|new| new.file == file && (is_missing || new.state != State::Missing))
        };
        let written = &page.text[link.destination.clone()];
        let (written_path, written_rest) = links::split_href(written, link.by_name);
        if is_untouched || leads_there(path) {
            return Ok((new_rest != rest).then(|| format!("{written_path}{new_rest}")));
        }
        let plain = paths::decode(path);
        let new_path = spellings(&self.before.root, &plain, &old, &file, to, link.by_name)
            .into_iter()
            .filter_map(|spelling| encoded(page, link, path, spelling))
            .find(|path| leads_there(path));
        let new_path = new_path.with_context(|| {
            let line = page.line_of(link.span.start);
            format!("line {line}: a link of this kind cannot name {file}")
        })?;
        let keeps_rest = new_rest == rest;
        let rest = if keeps_rest { written_rest } else { &new_rest };
        Ok(Some(new_path + rest))
    }

    /// A page that is yet to be written will be written where its folder has gone.
    /// This says whether `path` leads there from `to`.
    fn goes_along(&self, missing: &Target, path: &str, to: &str) -> bool {
        self.moves
            .get(paths::folder(&missing.file))
            .is_some_and(|folder| {
                let file = paths::join(paths::folder(to), &paths::decode(path));
                folder == paths::folder(&file)
            })
    }
}

/// Where a link of this kind would lead, if it had this path.
fn resolve_as(bundle: &Bundle, from: &str, link: &Link, path: &str) -> Option<Target> {
    let link = Link {
        href: path.to_owned(),
        text: String::new(),
        ..link.clone()
    };
    bundle.resolve(from, &link)
}

/// A plain path, as it must be written in the link that had the path `old`. None if it cannot be.
fn encoded(page: &Page, link: &Link, old: &str, plain: String) -> Option<String> {
    if link.by_name {
        return (!plain.contains(['[', ']', '|', '#'])).then_some(plain);
    }
    let is_bracketed = page.text[..link.destination.start].ends_with('<');
    Some(match link.syntax {
        _ if old.starts_with("repo://") => Resource::in_project(&plain).file,
        Syntax::Field if !old.contains('%') && !plain.contains(['#', '?', '%']) => plain,
        _ if is_bracketed && !plain.contains(['<', '>', '#', '?', '%', '\\', '&']) => plain,
        _ => paths::encode(&plain),
    })
}

/// The anchor of the heading that `Section#Subsection` names.
fn anchor_at_path(page: &Page, path: &str) -> Option<String> {
    let headings = &page.body().headings;
    let mut after = 0;
    for name in path.split('#') {
        after += 1 + headings[after..]
            .iter()
            .position(|it| text::name_key(&it.text) == text::name_key(name))?;
    }
    page.body().anchors().into_iter().nth(after - 1)
}

/// Fails if a page that is no UTF-8 text may link to one of these files, going by their names among its bytes.
pub fn ensure_unconcerned<'a>(
    bundle: &Bundle,
    file: &str,
    page: &Page,
    mut files: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let Some(error) = page.error.as_ref().filter(|error| error.unreadable) else {
        return Ok(());
    };
    let letters = |text: &str| {
        text.to_lowercase()
            .replace("%20", "")
            .replace(|c: char| !c.is_ascii_alphanumeric(), "")
    };
    let may_link = bundle.store.read(file).map_or(true, |bytes| {
        let content = letters(&String::from_utf8_lossy(&bytes));
        files.any(|file| content.contains(&letters(paths::name(paths::id(file)))))
    });
    let shown = bundle.root.show(file);
    ensure!(
        !may_link,
        "nothing is changed, since {shown} may link there and cannot be read: {}",
        error.message
    );
    note(format!("{shown}: skipped: {}", error.message));
    Ok(())
}

/// Ways to name `file` from the page `to`, the closest to what was `written` first.
fn spellings(
    root: &Root,
    written: &str,
    old: &Target,
    file: &str,
    to: &str,
    by_name: bool,
) -> Vec<String> {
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
        let dotted = if written.starts_with("./") && !relative.starts_with('.') {
            format!("./{relative}")
        } else {
            relative
        };
        match &old.base {
            Base::Folder(_) if written.starts_with('/') => vec![format!("/{file}")],
            Base::Folder(folder) => vec![root.way(folder, file), dotted],
            _ if written.starts_with('.') => vec![dotted, file.to_owned()],
            Base::Name(_) if written.contains('/') => vec![file.to_owned(), dotted],
            _ if by_name || old.base != Base::Page => {
                vec![paths::name(file).to_owned(), file.to_owned(), dotted]
            }
            _ => vec![dotted],
        }
    };
    let slash = if written.ends_with('/') { "/" } else { "" };
    let shortened = spell(short).into_iter().map(|path| path + slash);
    shortened.chain(spell(file)).collect()
}

/// A new destination, as it must be spelled where the old one stands in the frontmatter.
fn within_yaml(page: &Page, link: &Link, href: String) -> String {
    let before = &page.text[..link.destination.start];
    let line = before.rsplit('\n').next().unwrap_or_default();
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
