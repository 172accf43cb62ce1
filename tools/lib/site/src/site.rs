//! The pages that are published, and how they hang together.

use okf_bundle::contradiction::Flag;
use okf_bundle::meta::{PageRecord, Trust};
use okf_bundle::{Bundle, Claims, Page, PageRef, Root};
use okf_evidence::{Assessor, Checked, Doubt, Standing};
use okf_stream::{parallel, trouble};
use okf_text::{paths, text};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

use crate::Options;
use crate::badge::{self, Badge};
use crate::clean::{self, Removed};
use crate::gate::{self, Gate, Reason};

/// The folder of all that is not a page or a folder of the wiki.
pub const OWN: &str = "-";

/// A published page.
pub struct Entry {
    pub at: PageRef,
    /// As it may be published, and not as it is on disk.
    pub page: Page,
    pub removed: Removed,
    pub title: String,
    /// Its file in the site.
    pub address: String,
    pub standing: Standing,
    /// The published pages that it links to, and those that link to it.
    pub outgoing: Vec<usize>,
    pub incoming: Vec<usize>,
}

/// A folder with published pages in or below it.
#[derive(Default)]
pub struct Folder {
    pub folders: BTreeSet<String>,
    /// In the order of their titles.
    pub pages: Vec<usize>,
    pub total: usize,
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
    pub tags: BTreeMap<String, Vec<usize>>,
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

pub fn folder_address(folder: &str) -> String {
    paths::join(folder, "index.html")
}

/// Whether the site can have a page at this path. An index or a log names pages that may be withheld, and the site has
/// lists of its own.
fn has_place_for(at: &PageRef) -> bool {
    let is_taken = paths::is_within(&at.file, OWN);
    if is_taken {
        trouble(format!(
            "{}: left out, since the site keeps its own files in `{OWN}/`",
            at.path()
        ));
    }
    paths::is_concept(&at.file) && !is_taken
}

/// Whether `--where` chooses a page. It sees all that `okf-front --standing` prints, or a filter such as
/// `.type != "Memo"` would be true of every page.
fn is_chosen(options: &Options, at: &PageRef, page: &Page, standing: &Standing) -> bool {
    options.filter.as_ref().is_none_or(|filter| {
        let record = at.record.clone().unwrap_or_default();
        let record = standing.onto(record.with(&PageRecord::new(at, page, options.now)));
        let chosen = filter.accepts(record.to_string().as_bytes());
        chosen
            .map_err(|error| trouble(format!("{}: --where: {error:#}", at.path())))
            .unwrap_or(false)
    })
}

/// A page as it is published, or else why it is not, with its path.
fn admit(
    at: PageRef,
    bundle: &Bundle,
    assessor: &Assessor,
    gate: &Gate,
) -> Result<Entry, (Reason, String)> {
    let page = bundle.read(&at.file).noting_unreadable(&at);
    let pass_gate = |page: &Page| match gate.reason_against(&at.file, page) {
        Some(reason) => Err((reason, at.path())),
        None => Ok(()),
    };
    pass_gate(&page)?;
    let standing = assessor.standing_in(bundle, &at.file, &page);
    if !is_chosen(gate.options, &at, &page, &standing) {
        return Err((Reason::NotChosen, at.path()));
    }
    let had_front = page.front_span.is_some();
    let (page, removed) = clean::page(bundle, gate, &at.file, page);
    // Frontmatter below a comment becomes frontmatter only now.
    if !had_front {
        pass_gate(&page)?;
    }
    Ok(Entry {
        title: text::one_line(page.title(&at.file)),
        address: format!("{}.html", at.id()),
        outgoing: Vec::new(),
        incoming: Vec::new(),
        at,
        page,
        removed,
        standing,
    })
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
        given.retain(has_place_for);
        let (mut entries, mut left_out) = (Vec::new(), Vec::new());
        for admitted in parallel::map(given, |at| admit(at, bundle, assessor, gate)) {
            let has_room = options.limit.is_none_or(|most| entries.len() < most);
            match admitted {
                Ok(entry) if has_room => entries.push(entry),
                Ok(entry) => left_out.push((Reason::NotChosen, entry.at.path())),
                Err(why) => left_out.push(why),
            }
        }
        gate::account_for(left_out);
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
        site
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
            for tag in entry.page.tags() {
                self.tags.entry(tag).or_default().push(number);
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

    /// The number of a page, if it is published.
    pub fn number(&self, file: &str) -> Option<usize> {
        self.numbers.get(file).copied()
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
        let mut doubts = self.entries[number].standing.doubts.clone();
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
            description: text::shorten(description.unwrap_or_default(), 200).into_owned(),
            badges: self.badges(number),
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
            badges: Vec::new(),
        }
    }
}
