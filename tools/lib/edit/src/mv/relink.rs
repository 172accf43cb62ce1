//! Keeping every link on its target while files move.
//!
//! A link is resolved before the move and again after it. Only if the two disagree is it spelled anew, in the style
//! that it had. That also catches a name which a moved page would capture from another.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::catalog::{Disk, Store};
use okf_bundle::links::{self, Base, State, Target};
use okf_bundle::{Bundle, Page, files, ledger, sidecar};
use okf_bundle::{Citation, Resource};
use okf_stream::{note, parallel, trouble};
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
        self.disk.read(
            self.origins
                .get(file)
                .filter(|_| !self.disk.has(file))
                .map_or(file, String::as_str),
        )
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
        let kept = before
            .files
            .iter()
            .map(|file| moves.get(file).unwrap_or(file));
        let files = kept
            .chain(anchors.values().map(|(file, _)| file))
            .cloned()
            .collect();
        let origins = moves
            .iter()
            .map(|(from, to)| (to.clone(), from.clone()))
            .collect();
        let after = Bundle::with_store(
            &before.root,
            files,
            Moved {
                disk: Disk(before.root.clone()),
                moves: moves.clone(),
                origins,
            },
        );
        Relinker {
            before,
            after,
            moves,
            anchors,
        }
    }

    fn moved<'b>(&'b self, file: &'b str) -> &'b str {
        self.moves.get(file).map_or(file, String::as_str)
    }

    /// Plans the repair of every page but those that the caller rebuilds itself, and of every sidecar. Nothing is moved yet.
    pub fn repair_all(&self, plan: &mut Plan, except: &[&str]) -> Result<()> {
        let root = &self.before.root;
        let repair = |file: &'a str| -> Result<Option<(&str, String, String)>> {
            let page = self.before.read(file);
            ensure_unconcerned(
                self.before,
                file,
                &page,
                self.moves
                    .keys()
                    .chain(self.anchors.keys().map(|(file, _)| file)),
            )?;
            let text = self
                .repair(&page, file, self.moved(file))
                .with_context(|| root.show(file))?;
            let is_link = text != page.text && root.path(file).is_symlink();
            if is_link {
                note(format!(
                    "{}: a symbolic link, so its links are not repaired",
                    root.show(file)
                ));
            }
            Ok((text != page.text && !is_link).then_some((file, page.text, text)))
        };
        for repaired in parallel::map(
            self.before
                .pages()
                .into_iter()
                .filter(|file| !except.contains(file))
                .collect(),
            repair,
        ) {
            if let Some((file, old, new)) = repaired? {
                plan.replace(file, &old, new);
            }
        }
        for file in self
            .before
            .files
            .iter()
            .filter(|file| file.ends_with(".canvas") && !root.path(file).is_symlink())
        {
            let json = plan.read(file)?.unwrap_or_default();
            plan.write(
                file,
                super::canvas::repair(self, &json, file).with_context(|| root.show(file))?,
            )?;
        }
        self.before.ensure_all_read()?;
        for page in ledger::pages_with_ledgers(root) {
            plan.edit_ledger(&page, |ledger| {
                for candidate in ledger.candidates.values_mut() {
                    candidate.with =
                        paths::id(self.moved(&format!("{}.md", candidate.with))).to_owned();
                }
            })?;
        }
        sidecar::pages_with_sidecars(root)
            .iter()
            .try_for_each(|page| self.repair_evidence(plan, page))
    }

    /// Evidence may be pinned to a file of the bundle itself.
    fn repair_evidence(&self, plan: &mut Plan, page: &str) -> Result<()> {
        let root = &self.before.root;
        let new_file = |citation: &Citation| {
            let to = self
                .moves
                .get(&root.file_of(&citation.resource.path(root).ok()?)?)?;
            Some(Resource::of(root, &root.path(to), None).ok()?.file)
        };
        match sidecar::Sidecar::load(self.before, page) {
            Err(error) if files::is_disk_failure(&error) => return Err(error),
            Err(error) => trouble(format!("{error:#}; its evidence is not repaired")),
            Ok(stored)
                if stored
                    .claims
                    .iter()
                    .flat_map(|it| &it.citations)
                    .any(|it| new_file(it).is_some()) =>
            {
                let mut claims = plan.claims(page)?;
                for citation in claims.all.iter_mut().flat_map(|it| &mut it.citations) {
                    if let Some(file) = new_file(citation) {
                        citation.resource.file = file;
                    }
                }
                plan.save_claims(&claims)?;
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
            if let Some(href) = self.new_href(page, link, from, to)? {
                ensure!(
                    !link.destination.is_empty(),
                    "line {}: cannot find where `{}` is spelled",
                    page.line_of(link.span.start),
                    link.href
                );
                edits.push((
                    link.destination.clone(),
                    if link.syntax == Syntax::Field {
                        within_yaml(page, link, href)
                    } else {
                        href
                    },
                ));
            }
        }
        let text = text::splice(&page.text, edits);
        let is_whole =
            fields.is_empty() || text == page.text || Page::parse(text.clone()).error.is_none();
        ensure!(
            is_whole,
            "the new name would break its frontmatter; put its links in quotes"
        );
        // A `[[name]]` is among the words of a page, and here it changes with no change of meaning.
        if text != page.text
            && page
                .front_text()
                .contains(okf_bundle::fingerprint::PAGE_KEY)
        {
            return Ok(text.replace(
                &page.fingerprint(),
                &Page::parse(text.clone()).fingerprint(),
            ));
        }
        Ok(text)
    }

    /// `^[file.md:3-9]` names a file in one of the folders of sources, or else as a field would.
    fn repair_citations(&self, page: &Page, from: &str, to: &str) -> Vec<(Range<usize>, String)> {
        let mut edits = Vec::new();
        for marker in page
            .body()
            .markers
            .iter()
            .filter(|marker| !marker.is_footnote)
        {
            let mut start = marker.label.start;
            for part in page.text[marker.label.clone()].split(',') {
                let name = part.split([':', '#']).next().unwrap_or_default().trim();
                let at = start + part.len() - part.trim_start().len();
                let moved = self.before.source_folders().iter().find_map(|folder| {
                    Some(paths::relative(
                        folder,
                        self.moves.get(&paths::join(folder, name))?,
                    ))
                });
                let respelled = || {
                    let found = |bundle: &Bundle, page| {
                        bundle
                            .field(page, name)
                            .filter(|it| matches!(it.state, State::Ok | State::Outside))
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

    /// Where a file, and the heading or block that `rest` names after its `#`, will be.
    pub fn follow(&self, file: &str, rest: &str) -> (String, String) {
        let fragment = rest
            .split_once('#')
            .map(|(_, fragment)| paths::decode(fragment))
            .unwrap_or_default();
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
            Some((file, _)) if is_path => (
                file.clone(),
                format!("#{}", rest.rsplit('#').next().unwrap_or_default()),
            ),
            Some((file, _)) => (file.clone(), rest.to_owned()),
            None => (self.moved(file).to_owned(), rest.to_owned()),
        }
    }

    fn new_href(&self, page: &Page, link: &Link, from: &str, to: &str) -> Result<Option<String>> {
        let (path, rest) = links::split_href(&link.href, link.by_name);
        let resolve = |bundle: &Bundle, from: &str, path: &str| {
            bundle.resolve(
                from,
                &Link {
                    href: path.to_owned(),
                    text: String::new(),
                    ..link.clone()
                },
            )
        };
        let Some(old) = resolve(self.before, from, path) else {
            return Ok(None);
        };
        let is_missing = old.state == State::Missing;
        // A page that is yet to be written will be written where its folder has gone.
        let goes_along = || {
            self.moves
                .get(paths::folder(&old.file))
                .is_some_and(|folder| {
                    *folder == paths::folder(&paths::join(paths::folder(to), &paths::decode(path)))
                })
        };
        if old.state == State::External
            || (is_missing && (old.base != Base::Page || from == to || goes_along()))
        {
            return Ok(None);
        }
        let (file, new_rest) = self.follow(&old.file, rest);
        let file = file.as_str();
        let is_untouched = from == to
            && file == old.file
            && old.file.ends_with(path.trim_start_matches(['.', '/']))
            && link.syntax == Syntax::Markdown
            && !matches!(old.base, Base::Name(_));
        let leads_there = |path: &str| {
            resolve(&self.after, to, path)
                .is_some_and(|it| it.file == file && (is_missing || it.state != State::Missing))
        };
        let (written_path, written_rest) =
            links::split_href(&page.text[link.destination.clone()], link.by_name);
        if is_untouched || leads_there(path) {
            return Ok((new_rest != rest).then(|| format!("{written_path}{new_rest}")));
        }
        let spellings = spellings(
            &self.before.root,
            &paths::decode(path),
            &old,
            file,
            to,
            link.by_name,
        );
        let is_bracketed = page.text[..link.destination.start].ends_with('<');
        let encoded = spellings.into_iter().map(|plain| match link.syntax {
            _ if link.by_name => plain,
            _ if path.starts_with("repo://") => Resource::in_project(&plain).file,
            Syntax::Field if !path.contains('%') && !plain.contains(['#', '?', '%']) => plain,
            _ if is_bracketed && !plain.contains(['<', '>', '#', '?', '%', '\\', '&']) => plain,
            _ => paths::encode(&plain),
        });
        let fitting = encoded
            .filter(|it| !link.by_name || !it.contains(['[', ']', '|', '#']))
            .find(|it| leads_there(it));
        let new_path = fitting.with_context(|| {
            format!(
                "line {}: a link of this kind cannot name {file}",
                page.line_of(link.span.start)
            )
        })?;

        Ok(Some(
            new_path
                + if new_rest == rest {
                    written_rest
                } else {
                    &new_rest
                },
        ))
    }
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
    let content = bundle
        .store
        .read(file)
        .map(|bytes| letters(&String::from_utf8_lossy(&bytes)));
    let may_link = content.map_or(true, |content| {
        files.any(|it| content.contains(&letters(paths::name(paths::id(it)))))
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
    root: &okf_bundle::Root,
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
    spell(short)
        .into_iter()
        .map(|path| path + slash)
        .chain(spell(file))
        .collect()
}

/// A new destination, as it must be spelled where the old one stands in the frontmatter.
fn within_yaml(page: &Page, link: &Link, href: String) -> String {
    let line = page.text[..link.destination.start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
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
