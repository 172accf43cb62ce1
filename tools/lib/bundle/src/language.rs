//! The usual language of a wiki, and that of one page.

use std::collections::VecDeque;
use std::io::Read;
use std::path::{Path, PathBuf};

use okf_text::hash::fixed_hash;
use okf_text::language::{Language, Usual};
use okf_text::paths;

use crate::config::Config;
use crate::{Page, Root, sources};

/// How the paragraph of the conventions starts that gives a wiki's purpose.
pub const PURPOSE: &str = "Purpose: ";
/// So many files speak for a wiki, from so many folders at most, each by so many of its first bytes.
const SAMPLES: usize = 9;
const FOLDERS: usize = 24;
const BYTES: u64 = 4000;

impl Page {
    /// Its language: the one under `lang`, or else that of its words, given what is usual in its wiki.
    pub fn language(&self, usual: Usual) -> Usual {
        let words = Some(self.body_text()).filter(|it| !it.trim().is_empty());
        let words = words.or_else(|| self.description()).unwrap_or_default();
        usual.within(words, self.front.text_of("lang"))
    }

    /// The BCP 47 tag of that language.
    pub fn language_tag(&self, root: &Root) -> String {
        let own = self
            .front
            .text_of("lang")
            .filter(|it| Language::tagged(it).is_some());
        match (own, self.language(root.language())) {
            (Some(own), _) => as_tag(own),
            (None, told) if told == root.language() => root.language_tag(),
            (None, told) => told.language.tag().to_owned(),
        }
    }

    fn is_of_a_source(&self) -> bool {
        self.front.get("source").is_some() && self.concept_type() == Some("Reference")
    }
}

/// The language that `okf.yaml` sets, or else that of most pages. A wiki with none yet goes by the words in which its
/// owner gave its purpose, and then by its sources. None if nothing tells.
pub(crate) fn of_wiki(root: &Root) -> Option<Usual> {
    if let Some(language) = set_in(root).as_deref().and_then(Language::tagged) {
        return Some(Usual::set(language));
    }
    let sources = || root.path(&sources::sources_folder(root));
    let kept = || root.path(sources::references_folder(root));
    let told = commonest(&root.dir, &["md"])
        .or_else(|| of_purpose(root))
        .or_else(|| commonest(&sources(), &["md", "txt"]))
        .or_else(|| commonest(&kept(), &["txt"]));
    told.map(Usual::guessed)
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

fn commonest(top: &Path, extensions: &[&str]) -> Option<Language> {
    let files = some_files(top, extensions).into_iter();
    // What we write on the page of a source is English.
    let pages = files
        .filter_map(|it| start_of(&it))
        .filter(|it| !it.is_of_a_source());
    let texts = pages.map(|it| it.body_text().to_owned());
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

/// The files nearest the top, in the order of their names' hashes. That is the same on any disk, and a new page seldom
/// changes which come first.
fn some_files(top: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let (mut folders, mut files) = (VecDeque::from([top.to_owned()]), Vec::new());
    for _ in 0..FOLDERS {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        let (mut below, mut own) = (Vec::new(), Vec::new());
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            let (_, extension) = name.rsplit_once('.').unwrap_or_default();
            if kind.is_dir() && !name.starts_with('.') {
                below.push(name);
            } else if kind.is_file() && extensions.contains(&extension) {
                own.push((fixed_hash(&name), name));
            }
        }
        if own.len() > 2 * SAMPLES {
            own.select_nth_unstable(2 * SAMPLES);
            own.truncate(2 * SAMPLES);
        }
        own.retain(|(_, name)| !paths::is_reserved(name) && !paths::is_conventions(name));
        files.extend(
            own.into_iter()
                .map(|(hash, name)| (hash, folder.join(name))),
        );
        below.sort_unstable();
        folders.extend(below.into_iter().map(|it| folder.join(it)));
    }
    files.sort_unstable();
    files.into_iter().map(|(_, path)| path).collect()
}

fn start_of(path: &Path) -> Option<Page> {
    let mut bytes = Vec::new();
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(BYTES).read_to_end(&mut bytes).ok()?;
    Some(Page::parse(String::from_utf8_lossy(&bytes).into_owned()))
}
