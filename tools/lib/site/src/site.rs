//! The pages that are published, and how they hang together.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use okf_bundle::contradiction::Flag;
use okf_bundle::meta::Trust;
use okf_bundle::{Bundle, Claims, PageRef, Root};
use okf_evidence::{Assessor, Checked, Doubt};
use okf_stream::parallel;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::badge::{self, Badge};
use crate::entry::{self, Entry};
use crate::gate::{Gate, Reason};
use crate::{Options, reserved};

/// The folder of all that is not a page or a folder of the wiki.
pub const OWN: &str = "-";

/// A folder with published pages in or below it.
#[derive(Default)]
pub struct Folder {
    pub folders: BTreeSet<String>,
    /// In the order of their titles.
    pub pages: Vec<usize>,
    pub total: usize,
    /// What a person wrote in its index.
    pub preface: Option<Entry>,
}

/// A tag in any case, as the first of its pages spells it.
pub struct Tag {
    pub name: String,
    pub pages: Vec<usize>,
}

pub struct Site<'a> {
    pub options: &'a Options,
    pub title: String,
    pub bundle: &'a Bundle,
    pub assessor: &'a Assessor,
    pub gate: &'a Gate<'a>,
    /// In the order of their titles.
    pub entries: Vec<Entry>,
    pub folders: BTreeMap<String, Folder>,
    /// By their names in lower case.
    pub tags: BTreeMap<String, Tag>,
    /// For each page, the other pages that have an open flag against it.
    pub flagged_by: FxHashMap<usize, BTreeSet<usize>>,
    numbers: FxHashMap<String, usize>,
}

/// A link as templates show it. Its `href` is encoded, and so needs no escaping.
#[derive(Clone, Default, Serialize)]
pub struct Anchor {
    pub title: String,
    pub href: String,
    pub description: String,
    /// What a reader should know before trusting the page, in a word or two.
    pub badges: Vec<Badge>,
    /// When the script is to add that the page has expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
}

/// The address of the list of all pages.
pub fn top_address() -> String {
    format!("{OWN}/pages.html")
}

/// The way from one file of the site to another, as a URL.
pub fn href(from: &str, to: &str) -> String {
    paths::encode(&paths::relative(paths::folder(from), to))
}

/// A file of ours for a name that may be too long, or differ from another only in case.
pub fn own_address(kind: &str, name: &str) -> String {
    format!("{OWN}/{kind}/{}.html", &okf_text::hash::sha256(name)[..16])
}

pub fn tag_address(tag: &str) -> String {
    own_address("tags", &text::fold_case(tag))
}

pub fn folder_address(folder: &str) -> String {
    paths::join(folder, "index.html")
}

/// The name of the project's folder, or of the wiki's own if that is a vault or is not in git.
fn default_title(root: &Root) -> String {
    let stands_alone = root.dir.join(".obsidian").is_dir() || root.work_tree.is_none();
    let folder = if stands_alone {
        &root.dir
    } else {
        &root.project
    };
    let name = folder.file_name().unwrap_or("Wiki".as_ref());
    okf_ingest::source::name_in_words(&name.to_string_lossy())
}

impl<'a> Site<'a> {
    pub fn read(
        bundle: &'a Bundle,
        assessor: &'a Assessor,
        gate: &'a Gate<'a>,
        mut given: Vec<PageRef>,
    ) -> Site<'a> {
        let options = gate.options;
        given.retain(entry::has_place_for);
        let indexes = Vec::from_iter(given.extract_if(.., |at| paths::is_index(&at.file)));
        let admit = |at: PageRef| {
            let page = bundle.read(&at.file).noting_unreadable(&at);
            entry::admit(at, page, bundle, assessor, gate)
        };
        let mut entries = Vec::new();
        for admitted in parallel::map(given, admit) {
            let has_room = options.limit.is_none_or(|most| entries.len() < most);
            match admitted {
                Ok(entry) if has_room => entries.push(entry),
                Ok(entry) => gate.leave_out(Reason::NotChosen, entry.at.path()),
                Err((reason, path)) => gate.leave_out(reason, path),
            }
        }
        entries.sort_by_cached_key(|entry| (text::fold(&entry.title), entry.address.clone()));
        let files = entries.iter().map(|entry| entry.at.file.clone());
        let title = options.title.clone();
        let mut site = Site {
            options,
            title: title.unwrap_or_else(|| default_title(&bundle.root)),
            numbers: files.zip(0..).collect(),
            bundle,
            assessor,
            gate,
            entries,
            folders: BTreeMap::from([(String::new(), Folder::default())]),
            tags: BTreeMap::new(),
            flagged_by: FxHashMap::default(),
        };
        site.connect();
        site.arrange();
        for at in indexes {
            if let Err((reason, path)) = site.add_preface(at) {
                gate.leave_out(reason, path);
            }
        }
        site
    }

    /// Has the prose of an index open the list of its folder.
    fn add_preface(&mut self, at: PageRef) -> Result<(), (Reason, String)> {
        let whole = self.bundle.read(&at.file).noting_unreadable(&at);
        let against = self.gate.reason_against(&at.file, &whole);
        let Some(page) = reserved::prose_of(self, &at.file, whole) else {
            return Ok(());
        };
        against.map_or(Ok(()), |reason| Err((reason, at.path())))?;
        let mut entry = entry::admit(at, page, self.bundle, self.assessor, self.gate)?;
        let name = paths::folder(&entry.at.file).to_owned();
        // Only a heading that repeats this is left out.
        entry.title = if name.is_empty() {
            self.title.clone()
        } else {
            self.folder_item("", &name).title
        };
        let folder = self.folders.get_mut(&name);
        let folder = folder.ok_or_else(|| (Reason::LoneIndex, entry.at.path()))?;
        folder.preface = Some(entry);
        Ok(())
    }

    /// Notes the links between the pages, in both directions.
    fn connect(&mut self) {
        let targets = |(number, entry): (usize, &Entry)| -> BTreeSet<usize> {
            let links = self.bundle.links(&entry.at.file, &entry.page);
            let linked = links.filter_map(|(_, target)| self.number(&target.file));
            linked.filter(|other| *other != number).collect()
        };
        let outgoing = parallel::map(self.entries.iter().enumerate().collect(), targets);
        for (number, targets) in outgoing.into_iter().enumerate() {
            for &target in &targets {
                self.entries[target].incoming.push(number);
            }
            self.entries[number].outgoing = targets.into_iter().collect();
        }
    }

    /// Lists each page under its folders, its tags and the pages that it flags.
    fn arrange(&mut self) {
        for (number, entry) in self.entries.iter().enumerate() {
            let mut inner = None::<&str>;
            for name in paths::folders_above(&entry.at.file) {
                let folder = self.folders.entry(name.to_owned()).or_default();
                folder.total += 1;
                match inner.replace(name) {
                    Some(inner) => _ = folder.folders.insert(inner.to_owned()),
                    None => folder.pages.push(number),
                }
            }
            for name in entry.page.tags() {
                let tag = self.tags.entry(text::fold_case(&name));
                let pages = &mut tag
                    .or_insert(Tag {
                        name,
                        pages: Vec::new(),
                    })
                    .pages;
                pages.extend(Some(number).filter(|it| pages.last() != Some(it)));
            }
            for flag in &entry.standing.flags {
                if let Some(other) = self.flagged(entry, flag) {
                    self.flagged_by.entry(other).or_default().insert(number);
                }
            }
        }
    }

    /// The number of the page that one of an entry's flags is against, if that is published.
    pub fn flagged(&self, entry: &Entry, flag: &Flag) -> Option<usize> {
        let with = flag.with.as_ref()?;
        self.number(&self.bundle.flagged_page(&entry.at.file, with))
    }

    /// The number of the page that has replaced one, if that is published.
    pub fn successor(&self, entry: &Entry) -> Option<usize> {
        self.number(&format!("{}.md", entry.standing.successor.as_ref()?))
    }

    /// When a page expires, if that may lie between the day of building and that of reading.
    pub fn expiry_to_come(&self, entry: &Entry) -> Option<Timestamp> {
        let at = entry.page.stale_after()?.ok();
        at.filter(|at| *at > self.options.now)
    }

    /// The number of a page, if it is published.
    pub fn number(&self, file: &str) -> Option<usize> {
        self.numbers.get(file).copied()
    }

    /// The folder that a link to it or to its index means, if that has published pages.
    pub fn folder_at<'f>(&self, target: &'f str) -> Option<&'f str> {
        let folder = if paths::is_index(target) {
            paths::folder(target)
        } else {
            target
        };
        self.folders.contains_key(folder).then_some(folder)
    }

    /// Whether a file is a page of the wiki that is not published.
    pub fn withholds(&self, file: &str) -> bool {
        let is_page = || {
            self.bundle.position(file).is_some()
                || (!paths::leaves(file) && self.bundle.store.has(file))
        };
        file.ends_with(".md") && self.number(file).is_none() && is_page()
    }

    /// The claims of a published page, whose statements may be shown.
    pub fn claims<'e>(&self, entry: &'e Entry) -> Vec<Checked<'e>> {
        let file = &entry.at.file;
        let Ok(mut claims) = Claims::load(self.bundle, file, Some(&entry.page)) else {
            return Vec::new();
        };
        entry.removed.follow(&mut claims.all, &entry.page);
        let checker = self.assessor.checker();
        let claims = okf_evidence::check(checker, self.bundle, &claims, Some(&entry.page));
        // A claim whose sentence has been taken out of the page is not the page's to publish.
        let claims = claims.into_iter().filter(|claim| claim.problem.is_none());
        let quoted = |mut checked: Checked<'e>| {
            if checked.sentence.is_none() {
                checked.claim.statement = entry.removed.quote(&checked.statement)?;
            }
            Some(checked)
        };
        claims.filter_map(quoted).collect()
    }

    /// A link to a page, with only its title.
    pub fn link(&self, from: &str, number: usize) -> Anchor {
        let entry = &self.entries[number];
        Anchor {
            title: entry.title.clone(),
            href: href(from, &entry.address),
            ..Anchor::default()
        }
    }

    /// What speaks against a page. A flag on either side of a pair counts for both, and a mild one only for its statements.
    pub fn doubts(&self, number: usize) -> Vec<Doubt> {
        let standing = &self.entries[number].standing;
        let mut doubts = standing.doubts.clone();
        doubts
            .retain(|it| *it != Doubt::Disputed || standing.flags.iter().any(|flag| !flag.is_bare));
        let disputes_all = |other: &usize| {
            let flagger = &self.entries[*other];
            let mut flags = flagger.standing.flags.iter();
            flags.any(|it| !it.is_of_statements() && self.flagged(flagger, it) == Some(number))
        };
        let mut flaggers = self.flagged_by.get(&number).into_iter().flatten();
        if flaggers.any(disputes_all) && !doubts.contains(&Doubt::Disputed) {
            doubts.push(Doubt::Disputed);
        }
        doubts
    }

    /// What a reader should know before trusting a page.
    pub fn badges(&self, number: usize) -> Vec<Badge> {
        let is_checked = self.entries[number].standing.reviews.trust() == Trust::HumanReviewed;
        let doubts = self.doubts(number).into_iter().map(badge::badge_of);
        let checked = is_checked.then_some(badge::CHECKED);
        checked.into_iter().chain(doubts).collect()
    }

    /// A link to a page, as an item of a list.
    pub fn item(&self, from: &str, number: usize) -> Anchor {
        let description = self.entries[number].page.description();
        Anchor {
            description: text::shorten(&text::one_line(description.unwrap_or_default()), 200)
                .into_owned(),
            badges: self.badges(number),
            expires: self
                .expiry_to_come(&self.entries[number])
                .map(|it| it.to_string()),
            ..self.link(from, number)
        }
    }

    /// A link to a folder, with the number of pages in it.
    pub fn folder_item(&self, from: &str, folder: &str) -> Anchor {
        let title = match paths::name(folder) {
            "" => "Home".to_owned(),
            // It may be short for something, as `api` is.
            name if name.len() <= 3 || name.starts_with(|c: char| c.is_ascii_digit()) => {
                name.to_owned()
            }
            name => okf_ingest::source::name_in_words(&format!("{name}.md")),
        };
        let description = text::count(self.folders.get(folder).map_or(0, |it| it.total), "page");
        Anchor {
            title,
            href: href(from, &folder_address(folder)),
            description,
            ..Anchor::default()
        }
    }
}
