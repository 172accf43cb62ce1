//! Code in a brief: its map, its key symbols whole, its callers and its tests.

use std::collections::BTreeMap;

use anyhow::Result;
use okf_bundle::{Lines, Resource};
use okf_ingest::source::path_of;
use okf_outline::parts::{self, Part};
use okf_outline::users::{self, User};
use okf_outline::{File, kinds, map};

use okf_text::text;

use super::key_lines::{self, KeyLines};
use super::reading::excerpt;
use super::{Brief, fenced_under, related};
use crate::wiki::Wiki;

/// Once so many key symbols have been too long for what is left, the brief is full.
const MOST_SKIPPED: usize = 12;
/// How many callers are listed, and how many tests.
const MOST_USERS: usize = 10;

impl Brief<'_> {
    fn text_of(&self, file: &str) -> Option<String> {
        self.text_at(&path_of(self.wiki.root(), file))
    }

    fn add_map(&mut self, files: &[&File], budget: usize) {
        let mut tokens = budget;
        let map = |tokens| {
            fenced_under(
                "The map, by what is most referred to",
                &map::within(files, tokens),
            )
        };
        while tokens > 0 && !self.add_within(&map(tokens), budget) {
            tokens = tokens * 3 / 4;
        }
    }

    pub(super) fn overview(&mut self) {
        let (wiki, repository) = (self.wiki, self.wiki.repository());
        let all = parts::of(repository);
        let lines = Vec::from_iter(all.iter().map(|part| describe(wiki, part, &all))).join("\n");
        let listed = self.meter.opening(&lines, self.room / 4);
        self.add(&fenced_under("The parts, by rank", listed));
        let readme = ["README.md", "README.rst", "README", "readme.md"]
            .into_iter()
            .find_map(|name| Some((name, self.text_of(name)?)));
        if let Some((name, whole)) = readme {
            let shown = self.meter.opening(&whole, self.room / 4).lines().count();
            self.add_if_fits(&excerpt(name, &whole, &[(1, shown)]));
        }
        let files: Vec<&File> = repository.files.iter().filter(|it| !it.is_test()).collect();
        self.add_map(&files, self.room * 2 / 3);
        self.add_titles(&Vec::from_iter(wiki.current_pages().take(40)));
    }

    pub(super) fn part(&mut self, paths: &[String]) -> Result<()> {
        let repository = self.wiki.repository();
        let places = Vec::from_iter(paths.iter().filter_map(|path| repository.position(path)));
        let files: Vec<&File> = places.iter().map(|at| &repository.files[*at]).collect();
        let read = |file: &&File| self.text_of(&file.path).unwrap_or_default();
        let texts: Vec<String> = files.iter().map(read).collect();
        self.add_map(&files, self.room / 5);
        self.add_users(&places);
        let resources = Vec::from_iter(paths.iter().map(|path| Resource::in_project(path).file));
        let docs = files.iter().flat_map(|it| [it.path.as_str(), &it.doc]);
        let about = Vec::from_iter(docs).join(" ");
        let mut related = related::pages(self.wiki, &about, &resources);
        related.truncate(20);
        self.add_titles(&related);
        self.add_key_lines(&files, &texts);
        Ok(())
    }

    /// As many of the key lines of some files as there is room for.
    fn add_key_lines(&mut self, files: &[&File], texts: &[String]) {
        let render = |chosen: &BTreeMap<usize, Vec<Lines>>| {
            let source = |(at, ranges): (&usize, &Vec<Lines>)| {
                excerpt(
                    &files[*at].path,
                    &texts[*at],
                    &key_lines::joined(ranges.clone()),
                ) + "\n\n"
            };
            chosen.iter().map(source).collect::<String>()
        };
        let (mut chosen, mut skipped) = (BTreeMap::<usize, Vec<Lines>>::new(), 0);
        for KeyLines { file, ranges } in key_lines::of(files, texts) {
            let mut more = chosen.clone();
            more.entry(file).or_default().extend(ranges);
            match self.fits(&render(&more), self.room) {
                true => chosen = more,
                false if skipped == MOST_SKIPPED => break,
                false => skipped += 1,
            }
        }
        self.add(&render(&chosen));
    }

    /// The files outside a part that use it, with the names that they use.
    fn add_users(&mut self, places: &[usize]) {
        let line = |user: &User| {
            let names = Vec::from_iter(user.cases.iter().chain(&user.names).copied().take(5));
            text::one_line(&format!("{}  {}", user.path, names.join(", ")))
        };
        let users = users::of(self.wiki.repository(), places).into_iter();
        let (tests, callers): (Vec<_>, Vec<_>) = users.partition(|it| kinds::is_test(it.path));
        for (heading, users) in [("Its callers", callers), ("Its tests", tests)] {
            let lines: Vec<String> = users.iter().take(MOST_USERS).map(line).collect();
            if !lines.is_empty() {
                self.add_within(&fenced_under(heading, &lines.join("\n")), self.room / 8);
            }
        }
    }
}

/// One line on a part: its name, its size, and what it says of itself.
fn describe(wiki: &Wiki, part: &Part, all: &[Part]) -> String {
    let name = crate::code::name_of(wiki, part, all);
    let mut line = format!("{name}, {}", text::count(part.files.len(), "file"));
    let files = part.files.iter().map(|at| &wiki.repository().files[*at]);
    let documented = files.filter(|file| !file.doc.is_empty());
    // The file at the door of a folder speaks for it.
    if let Some(file) = documented.min_by_key(|file| !file.is_door()) {
        line += &format!(". {}: {}", file.path, okf_outline::summary(&file.doc));
    }
    text::one_line(&line)
}
