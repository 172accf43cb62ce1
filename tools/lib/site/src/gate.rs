//! What the owner has chosen to publish. Every page, picture and line of a source is let in here, or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use okf_bundle::audience::{self, Audience};
use okf_bundle::config::{Config, Globs};
use okf_bundle::git::Git;
use okf_bundle::{Bundle, Ledger, Page, sources, walk};
use okf_evidence::Checker;
use okf_stream::{Cache, note};
use okf_text::{paths, text};

use crate::entry::Entry;
use crate::{Options, comments};

/// Why a page or an attachment is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Private,
    Unreadable,
    Ignored,
    Draft,
    Suspect,
    Import,
    Unlisted,
    NotChosen,
    Log,
    LoneIndex,
    // The rest are about attachments.
    HiddenFile,
    SourceFile,
    OtherKind,
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Reason::Private => "marked private",
            Reason::Unreadable => "whose frontmatter cannot be read, and may say private",
            Reason::Ignored => "that git ignores",
            Reason::Draft => "in draft, which --drafts publishes",
            Reason::Suspect => {
                "with words that may be those of a withdrawn source, until its repair is done"
            }
            Reason::Import => {
                "with the text of a source, which --imports publishes if `publish_sources` lists it"
            }
            Reason::Unlisted => {
                "made of a source that is gone, or that `publish_sources` in okf.yaml does not list"
            }
            Reason::NotChosen => "by --where or --limit",
            Reason::Log => "in the form of a log, which may name any page",
            Reason::LoneIndex => "called index.md, in a folder with no other published page",
            Reason::HiddenFile => "beyond the wiki, private or ignored",
            Reason::SourceFile => {
                "among the sources, which --imports publishes if `publish_sources` lists it"
            }
            Reason::OtherKind => "of a kind that is not published",
        }
    }
}

pub struct Gate<'a> {
    bundle: &'a Bundle,
    checker: &'a Checker,
    pub options: &'a Options,
    listed: Globs,
    /// The files and folders that git ignores.
    ignored: rustc_hash::FxHashSet<PathBuf>,
    /// The places of sources that lie within the wiki.
    raw: Vec<PathBuf>,
    /// With the Digital Garden plugin, a note is private until it says `dg-publish: true`.
    is_garden: bool,
    audiences: Cache<String, Audience>,
    cascades: Cache<String, Audience>,
    texts: Cache<PathBuf, Option<Vec<String>>>,
    /// The files that the wiki has taken in as sources.
    recorded: OnceLock<Vec<PathBuf>>,
    left_out: Mutex<BTreeMap<Reason, BTreeSet<String>>>,
}

impl<'a> Gate<'a> {
    pub fn new(bundle: &'a Bundle, checker: &'a Checker, options: &'a Options) -> Result<Gate<'a>> {
        let root = &bundle.root;
        let mut ignored = rustc_hash::FxHashSet::default();
        if let Ok(git) = Git::around(root) {
            // A project in an ignored folder is none of that repository's business.
            let listed = git.ignored()?.into_iter().map(|it| git.top.join(it));
            ignored.extend(listed.filter(|it| !root.project.starts_with(it)));
        }
        let mut raw = okf_ingest::source::usual_places(root)?;
        raw.retain(|place| !root.dir.starts_with(place));
        raw.push(root.path("raw"));
        Ok(Gate {
            bundle,
            checker,
            options,
            listed: Config::in_folder(&root.dir)?.publish_sources,
            ignored,
            raw,
            is_garden: root.path(".obsidian/plugins/digitalgarden").is_dir(),
            audiences: Cache::default(),
            cascades: Cache::default(),
            texts: Cache::default(),
            recorded: OnceLock::new(),
            left_out: Mutex::default(),
        })
    }

    pub fn leave_out(&self, reason: Reason, path: String) {
        let mut all = self.left_out.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(reason).or_default().insert(path);
    }

    /// Says what was left out, a line for each reason.
    pub fn account(&self) {
        const MOST_NAMED: usize = 5;
        for (reason, paths) in &*self.left_out.lock().unwrap_or_else(PoisonError::into_inner) {
            let named = Vec::from_iter(paths.iter().take(MOST_NAMED).cloned()).join(", ");
            let more = if paths.len() > MOST_NAMED {
                ", …"
            } else {
                ""
            };
            let noun = if *reason < Reason::HiddenFile {
                "page"
            } else {
                "linked file"
            };
            let count = text::count(paths.len(), noun);
            note(format!(
                "left out {count} {}: {named}{more}",
                reason.words()
            ));
        }
    }

    fn audience(&self, file: &str, page: &Page) -> Audience {
        if self.is_garden && page.front.get("dg-publish").is_none() {
            return Audience::Private;
        }
        page.audience(self.options.now).max(self.of_folders(file))
    }

    /// The audience of a file by where it lies.
    fn of_folders(&self, file: &str) -> Audience {
        let cascade = |folder: &str| {
            *self.cascades.get(folder.to_owned(), || {
                let read = |name: &str| {
                    let file = paths::join(folder, name);
                    self.bundle.position(&file).map(|_| self.bundle.read(&file))
                };
                let section = read("_index.md").map(|it| it.cascaded_audience(self.options.now));
                // In Hugo, the other files in the folder of an `index.md` are parts of that page.
                let leaf = read("index.md")
                    .filter(|_| !folder.is_empty())
                    .map(|it| it.audience(self.options.now));
                section.max(leaf).unwrap_or(Audience::Everyone)
            })
        };
        paths::folders_above(file)
            .map(cascade)
            .fold(audience::of_path(file), Audience::max)
    }

    /// Whether a page of the wiki is private, or may be. It need not be among those that were given.
    pub fn is_private(&self, file: &str) -> bool {
        let read = || {
            let page = self.bundle.read(file);
            if page.error.is_some() {
                Audience::Private
            } else {
                self.audience(file, &page)
            }
        };
        file.ends_with(".md")
            && !paths::is_index(file)
            && self.bundle.position(file).is_some()
            && *self.audiences.get(file.to_owned(), read) == Audience::Private
    }

    fn is_ignored(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.ignored.contains(it))
    }

    /// Whether a file that a page shows, such as a picture or a query, may be published with it.
    pub fn lets_file(&self, path: &Path) -> bool {
        let root = &self.bundle.root;
        // A link must not lead round the gate.
        let real = || {
            let real = path.canonicalize().ok()?;
            let project = root.project.canonicalize().ok()?;
            Some(root.project.join(real.strip_prefix(project).ok()?))
        };
        let is_in_private_place = |file: String| audience::of_path(&file) == Audience::Private;
        let is_let = |path: &Path| {
            !self.is_ignored(path)
                && !walk::is_ignored(root, path)
                && !root.project_file_of(path).is_some_and(is_in_private_place)
                && !root
                    .file_of(path)
                    .is_some_and(|file| self.is_private(&file))
        };
        is_let(path) && real().is_none_or(|real| is_let(&real))
    }

    /// Why a file that a page links to is not to be published whole.
    pub fn reason_against_attachment(&self, entry: &Entry, file: &str) -> Option<Reason> {
        let (root, path) = (&self.bundle.root, self.bundle.root.path(file));
        let recorded = self.recorded.get_or_init(|| {
            let records = sources::moves::records_on_disk(root);
            records
                .iter()
                .map(|it| sources::path_of(root, &it.source))
                .collect()
        });
        let cited = entry
            .page
            .sources()
            .filter_map(|it| self.bundle.field(&entry.at.file, it.resource?));
        let is_source = self.raw.iter().any(|place| path.starts_with(place))
            || recorded.contains(&path)
            || cited.into_iter().any(|it| it.file == file)
            || self.checker.page_of_copy(root, &path).is_some();
        let is_listed = self.options.imports
            && !self.options.no_evidence
            && self.location(&path).is_some_and(|it| self.listed.fit(&it));
        // A folder may be private by its index, and a link may lead anywhere.
        let is_hidden = paths::leaves(file)
            || file.split('/').any(|it| it.starts_with('.'))
            || path.is_symlink()
            || self.of_folders(file) > self.widest()
            || !self.lets_file(&path)
            || root
                .withdrawn()
                .keeps_out(root, &sources::Found::at(&sources::file_of(root, &path)));
        match () {
            () if is_source && !is_listed => Some(Reason::SourceFile),
            () if is_hidden => Some(Reason::HiddenFile),
            () => None,
        }
    }

    /// The narrowest audience whose pages are published.
    fn widest(&self) -> Audience {
        match self.options.drafts {
            true => Audience::Draft,
            false => Audience::Everyone,
        }
    }

    /// Why a page is not to be published, whatever was asked for.
    pub fn reason_against(&self, file: &str, page: &Page) -> Option<Reason> {
        let path = self.bundle.root.path(file);
        let is_hidden =
            self.bundle.position(file).is_none() || (path.is_symlink() && !self.lets_file(&path));
        match self.audience(file, page) {
            Audience::Private => Some(Reason::Private),
            _ if page.error.is_some() => Some(Reason::Unreadable),
            _ if is_hidden || self.is_ignored(&path) => Some(Reason::Ignored),
            Audience::Draft if !self.options.drafts => Some(Reason::Draft),
            _ if Ledger::load(self.bundle, file)
                .is_ok_and(|it| !it.suspects(file, page).is_empty()) =>
            {
                Some(Reason::Suspect)
            }
            _ => self.reason_against_source(&path, page),
        }
    }

    /// A page may be a source, or be made of the very words of one.
    fn reason_against_source(&self, path: &Path, page: &Page) -> Option<Reason> {
        let root = &self.bundle.root;
        let is_shown = |resource: Option<&str>| {
            let path = resource.and_then(|it| okf_bundle::Resource::parse(it).path(root).ok());
            path.is_some_and(|path| self.lines_of(&path).is_some())
        };
        let is_copied = page.is_section_page();
        let is_listed = if page.records_source() {
            // Even one that is no import has the title of its source.
            if !self.options.imports && !page.is_deprecated() {
                return Some(Reason::Import);
            }
            is_shown(page.front.text_of("resource"))
        } else if is_copied && page.sources().next().is_none() {
            // The overview of some modules has a line of each.
            return (!self.options.imports).then_some(Reason::Import);
        } else if is_copied {
            page.sources().all(|it| is_shown(it.resource))
        } else {
            !self.raw.iter().any(|place| path.starts_with(place)) || self.lines_of(path).is_some()
        };
        (!is_listed).then_some(Reason::Unlisted)
    }

    /// The path of a source from the project, given the file that claims are pinned to. None if it cannot be told.
    pub fn location(&self, path: &Path) -> Option<String> {
        let root = &self.bundle.root;
        match self.checker.page_of_copy(root, path) {
            Some(page) => self.checker.original_of(root, &page),
            None => Some(sources::file_of(root, path)),
        }
    }

    /// What a reader is told that a source is called. The folders of one beyond the project are the owner's own affair.
    pub fn name_of(&self, path: &Path) -> String {
        match self.location(path) {
            Some(file) if paths::leaves(&file) => paths::name(&file).to_owned(),
            Some(file) => file,
            None => "An exported page".to_owned(),
        }
    }

    /// The lines of a source as a reader may see them, if `publish_sources` lists it and it is still there.
    pub fn lines_of(&self, path: &Path) -> Arc<Option<Vec<String>>> {
        self.texts.get(path.to_owned(), || {
            let root = &self.bundle.root;
            let file = self
                .location(path)
                .filter(|it| !self.options.no_evidence && self.listed.fit(it))?;
            let is_let = self.lets_file(path) && self.lets_file(&sources::path_of(root, &file));
            let is_current = is_let && self.checker.change_behind(root, path).is_none();
            let text = is_current.then(|| {
                self.checker
                    .corrected_text(root, path, &okf_evidence::overruled::Overruled::label)
            })??;
            let text = if okf_outline::kinds::is_code(&file) {
                text
            } else {
                let page = Page::parse(text);
                (page.audience(self.options.now) <= self.widest() && page.error.is_none())
                    .then(|| comments::blanked(&page.text))?
            };
            Some(text.lines().map(str::to_owned).collect())
        })
    }
}
