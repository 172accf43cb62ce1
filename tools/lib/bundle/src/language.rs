//! The usual language of a wiki, and that of one page.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::Read;
use std::path::Path;

use okf_text::language::{Language, Usual};
use okf_text::paths;
use rustc_hash::FxBuildHasher;

use crate::config::Config;
use crate::{Page, Root, sources};

/// How the paragraph of the conventions starts that gives a wiki's purpose.
pub const PURPOSE: &str = "Purpose: ";
/// So many files speak for a wiki, each by so many of its first bytes.
const SAMPLES: usize = 9;
const BYTES: u64 = 4000;
/// They are looked for among so many, from so many folders.
const TRIED: usize = 200;
const FOLDERS: usize = 24;

impl Page {
    /// Its language: the one under `lang`, or else that of its words, given what is usual in its wiki.
    pub fn language(&self, usual: Usual) -> Usual {
        let words = Some(self.body_text()).filter(|it| !it.trim().is_empty());
        let words = words.or_else(|| self.description()).unwrap_or_default();
        usual.within(words, self.front.text_of("lang"))
    }

    /// The BCP 47 tag of that language, which the caller has `told` already.
    pub fn language_tag(&self, root: &Root, told: Language) -> String {
        let own = self
            .front
            .text_of("lang")
            .filter(|it| Language::tagged(it).is_some());
        match own {
            Some(own) => as_tag(own),
            None if told == root.language().language => root.language_tag(),
            None => told.tag().to_owned(),
        }
    }
}

/// The language that `okf.yaml` sets, or else that of most of its `pages`. A wiki with none yet goes by the words in which
/// its owner gave its purpose, and then by its sources. None if nothing tells.
pub(crate) fn of_wiki<'a>(root: &Root, pages: impl Iterator<Item = &'a str>) -> Option<Usual> {
    if let Some(language) = set_in(root).as_deref().and_then(Language::tagged) {
        return Some(Usual::set(language));
    }
    let of_folder = |folder: &str, extensions: &[&str]| {
        let top = root.path(folder);
        commonest(
            &top,
            some_files(&top, extensions).iter().map(String::as_str),
        )
    };
    let told = commonest(&root.dir, pages)
        .or_else(|| of_purpose(root))
        .or_else(|| of_folder(&sources::sources_folder(root), &["md", "txt"]))
        .or_else(|| of_folder(sources::references_folder(root), &["txt"]));
    told.map(Usual::detected)
}

fn set_in(root: &Root) -> Option<String> {
    Config::in_folder(&root.dir).ok()?.language
}

impl Root {
    /// The BCP 47 tag of its usual language, with any country that `okf.yaml` names.
    pub fn language_tag(&self) -> String {
        set_in(self).map_or_else(|| self.language().language.tag().to_owned(), as_tag)
    }
}

fn as_tag(written: impl AsRef<str>) -> String {
    written.as_ref().trim().replace('_', "-")
}

/// The files are taken in the order of their hashes, so a new one seldom changes which are read.
fn commonest<'a>(top: &Path, files: impl Iterator<Item = &'a str>) -> Option<Language> {
    let mut files = Vec::from_iter(files.map(|it| (FxBuildHasher.hash_one(it), it)));
    if files.len() > TRIED {
        files.select_nth_unstable(TRIED);
        files.truncate(TRIED);
    }
    files.sort_unstable();
    files.retain(|(_, it)| !paths::is_reserved(it) && !paths::is_conventions(it));
    let pages = files
        .into_iter()
        .filter_map(|(_, it)| start_of(&top.join(it)));
    // What we write on the page of a source is English.
    let texts = pages
        .filter(|it| !it.records_source())
        .map(|it| it.body_text().to_owned());
    Language::commonest(&Vec::from_iter(texts.take(SAMPLES)))
}

fn of_purpose(root: &Root) -> Option<Language> {
    const FEWEST_BYTES: usize = 16;
    let conventions = paths::CONVENTIONS
        .iter()
        .find_map(|it| start_of(&root.path(it)))?;
    let purpose = conventions
        .text
        .lines()
        .find_map(|it| it.strip_prefix(PURPOSE));
    let purpose = purpose.unwrap_or(conventions.body_text());
    Language::commonest(&[purpose.to_owned()]).filter(|_| purpose.len() >= FEWEST_BYTES)
}

/// The files in the folders nearest the top, as paths from it. Unlike a walk, it says nothing of what it cannot read.
pub(crate) fn some_files(top: &Path, extensions: &[&str]) -> Vec<String> {
    let (mut folders, mut files) = (VecDeque::from([String::new()]), Vec::new());
    for _ in 0..FOLDERS {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        let mut below = Vec::new();
        for entry in std::fs::read_dir(top.join(&folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            if kind.is_dir() && !name.starts_with('.') {
                below.push(format!("{folder}{name}/"));
            } else if kind.is_file()
                && paths::extension(&name).is_some_and(|it| extensions.contains(&it))
            {
                files.push(format!("{folder}{name}"));
            }
        }
        below.sort_unstable();
        folders.extend(below);
    }
    files
}

fn start_of(path: &Path) -> Option<Page> {
    let mut bytes = Vec::new();
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(BYTES).read_to_end(&mut bytes).ok()?;
    Some(Page::parse(String::from_utf8_lossy(&bytes).into_owned()))
}
