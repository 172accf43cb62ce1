//! Code in a brief: its map, its key symbols whole, its callers and its tests.

use std::collections::BTreeMap;

use anyhow::Result;
use okf_bundle::{Lines, Resource};
use okf_ingest::source::path_of;
use okf_outline::{File, Repository, kinds, map, parts};
use okf_text::markdown::escape;
use okf_text::{text, tokens};

use super::reading::numbered;
use super::{Brief, related};

/// A longer symbol is shown by its head, and its members stand for themselves.
const LONGEST_SYMBOL: usize = 90;
/// What is shown of a file that has no symbols.
const OPENING_LINES: usize = 60;
const MOST_USERS: usize = 10;
/// How many tests of one file are named.
const MOST_CASES: usize = 2;

impl Brief<'_> {
    fn text_of(&self, file: &str) -> Option<String> {
        let root = self.wiki.root();
        self.checker
            .source(root, &path_of(root, file))
            .ok()?
            .text(None)
    }

    fn add_map(&mut self, files: &[&File], budget: usize) {
        self.add(&format!(
            "# The map, by what is most referred to\n\n{}",
            escape::code_block("", &map::within(files, budget))
        ));
    }

    pub(super) fn overview(&mut self) {
        let (wiki, repository) = (self.wiki, self.wiki.repository());
        let all = parts::of(repository);
        let mut lines: Vec<String> = Vec::new();
        for part in &all {
            let said = part
                .files
                .iter()
                .map(|at| &repository.files[*at])
                .filter(|it| !it.doc.is_empty());
            // The file at the door of a folder speaks for it.
            let said = said
                .min_by_key(|it| !it.is_door())
                .map_or(String::new(), |it| {
                    format!(". {}: {}", it.path, okf_outline::summary(&it.doc))
                });
            lines.push(text::one_line(&format!(
                "{}, {}{said}",
                crate::code::name_of(wiki, part, &all),
                text::count(part.files.len(), "file")
            )));
        }
        let listed = lines.join("\n");
        let listed = tokens::split(&listed, self.room / 4);
        self.add(&format!(
            "# The parts, by rank\n\n{}",
            escape::code_block("", listed.first().unwrap_or(&""))
        ));
        let readme = ["README.md", "README.rst", "README", "readme.md"]
            .into_iter()
            .find_map(|it| Some((it, self.text_of(it)?)));
        if let Some((name, whole)) = readme {
            let shown = tokens::split(&whole, self.room / 4)
                .first()
                .map_or(0, |it| it.lines().count());
            self.add_within(
                &format!("# Source `{name}`\n\n{}", numbered(&whole, &[(1, shown)])),
                self.room,
            );
        }
        let files: Vec<&File> = repository.files.iter().filter(|it| !it.is_test()).collect();
        self.add_map(&files, self.room * 2 / 3);
        self.add_titles(
            &wiki
                .pages()
                .filter(|it| !it.is_deprecated)
                .take(40)
                .collect::<Vec<_>>(),
        );
    }

    pub(super) fn part(&mut self, paths: &[String]) -> Result<()> {
        let repository = self.wiki.repository();
        let places: Vec<usize> = paths
            .iter()
            .filter_map(|it| repository.position(it))
            .collect();
        let files: Vec<&File> = places.iter().map(|at| &repository.files[*at]).collect();
        let texts: Vec<String> = files
            .iter()
            .map(|it| self.text_of(&it.path).unwrap_or_default())
            .collect();
        self.add_map(&files, self.room / 4);
        self.add_users(&places);
        let resources: Vec<String> = paths
            .iter()
            .map(|it| Resource::in_project(it).file)
            .collect();
        let about: Vec<&str> = files
            .iter()
            .flat_map(|it| [it.path.as_str(), &it.doc])
            .collect();
        let mut related = related::pages(self.wiki, &about.join(" "), &resources)?;
        related.truncate(20);
        self.add_titles(&related);

        let candidates = key_lines(&files, &texts);
        let render = |count: usize| {
            let mut by_file = BTreeMap::<usize, Vec<Lines>>::new();
            candidates[..count]
                .iter()
                .for_each(|(file, lines)| by_file.entry(*file).or_default().push(*lines));
            let source = |(at, ranges): (usize, Vec<Lines>)| {
                format!(
                    "# Source {}\n\n{}\n\n",
                    escape::code(&files[at].path),
                    numbered(&texts[at], &joined(ranges))
                )
            };
            by_file.into_iter().map(source).collect::<String>()
        };
        let counts: Vec<usize> = (1..=candidates.len().min(self.room)).collect();
        let shown =
            render(counts.partition_point(|count| {
                tokens::fits(&render(*count), self.room.saturating_sub(1))
            }));
        self.add(&shown);
        Ok(())
    }

    /// The files outside a part that use it, with the names that they use.
    fn add_users(&mut self, places: &[usize]) {
        let repository = self.wiki.repository();
        let mut users = Users::new();
        for &at in places {
            for (user, taken) in repository.users_of(at) {
                let (weight, names) = users.entry(&user.path).or_default();
                *weight += taken.weight;
                names.extend(
                    taken
                        .symbols
                        .iter()
                        .take(3)
                        .map(|own| repository.files[at].symbols[*own].name.as_str()),
                );
            }
        }
        users.retain(|path, _| {
            repository
                .position(path)
                .is_none_or(|at| !places.contains(&at))
        });
        add_tests(repository, places, &mut users);
        let mut users: Vec<_> = users.into_iter().collect();
        users.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        for (heading, wants_tests) in [("Its callers", false), ("Its tests", true)] {
            let chosen = users
                .iter()
                .filter(|(path, _)| kinds::is_test(path) == wants_tests)
                .take(MOST_USERS);
            let line = |(path, (_, names)): &(&str, (f32, Vec<&str>))| {
                text::one_line(&format!(
                    "{path}  {}",
                    names[..names.len().min(5)].join(", ")
                ))
            };
            let lines: Vec<String> = chosen.map(line).collect();
            if !lines.is_empty() {
                self.add_within(
                    &format!(
                        "# {heading}\n\n{}",
                        escape::code_block("", &lines.join("\n"))
                    ),
                    self.room / 8,
                );
            }
        }
    }
}

/// By the path of each file that uses some code: how much it does, and the names that it uses.
type Users<'a> = BTreeMap<&'a str, (f32, Vec<&'a str>)>;

/// A test that runs the program imports nothing, and is known by its name: that of a file at `places`, or of a caller.
fn add_tests<'a>(repository: &'a Repository, places: &[usize], users: &mut Users<'a>) {
    let has_word = |path: &str, word: &str| path.split(['/', '.', '-', '_']).any(|it| it == word);
    let callers: Vec<(&str, f32)> = users
        .iter()
        .filter(|(path, _)| !kinds::is_test(path))
        .map(|(path, (weight, _))| (*path, *weight))
        .collect();
    for test in repository
        .files
        .iter()
        .filter(|it| it.is_test() && !it.is_door())
    {
        let word = kinds::tested_name(&test.path);
        let is_named_here = places
            .iter()
            .any(|at| has_word(&repository.files[*at].path, word));
        let through_callers = callers
            .iter()
            .filter(|(path, _)| has_word(kinds::stem(path), word))
            .map(|(_, weight)| weight.min(3.0));
        let weight = if is_named_here {
            4.0
        } else {
            through_callers.fold(0.0, f32::max)
        };
        if weight > 0.0 || users.contains_key(test.path.as_str()) {
            let (sum, names) = users.entry(&test.path).or_default();
            *sum += weight;
            let cases = test
                .symbols
                .iter()
                .filter(|it| it.is_test || it.split_name().1.to_lowercase().starts_with("test"));
            names.splice(..0, cases.take(MOST_CASES).map(|it| it.split_name().1));
        }
    }
}

/// The lines that are worth showing, the best first, each with the place of its file. Whole files come last.
fn key_lines(files: &[&File], texts: &[String]) -> Vec<(usize, Lines)> {
    let mut ranked = Vec::<(f32, usize, Lines)>::new();
    for (at, file) in files.iter().enumerate() {
        let mut own: Vec<(f32, Lines)> = Vec::new();
        for symbol in file.symbols.iter().filter(|it| !it.is_test) {
            let (first, last) = symbol.span();
            let has_members = file
                .symbols
                .iter()
                .any(|it| it.lines.0 > symbol.lines.0 && it.lines.1 <= last);
            let lines = match last - first {
                length if length <= LONGEST_SYMBOL => (first, last),
                _ if has_members => (first, symbol.head_end.min(first + LONGEST_SYMBOL / 3)),
                _ => (first, first + LONGEST_SYMBOL),
            };
            // What is most used is often a one-line helper, of which the map says all. The main flow is in long functions.
            let most = if matches!(symbol.sort.as_str(), "constant" | "variable") {
                3.0
            } else {
                40.0
            };
            own.push((
                symbol.rank.powf(0.25) * ((lines.1 - lines.0) as f32).min(most),
                lines,
            ));
        }
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.extend(
            own.into_iter()
                .zip(1u32..)
                .map(|((worth, lines), place)| (worth / (place as f32).sqrt(), at, lines)),
        );
        ranked.extend(file.symbols.is_empty().then_some((
            file.rank.powf(0.25),
            at,
            (1, OPENING_LINES),
        )));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let whole = texts
        .iter()
        .enumerate()
        .map(|(at, text)| (at, (1, text.lines().count())));
    ranked
        .into_iter()
        .map(|(_, at, lines)| (at, lines))
        .chain(whole)
        .collect()
}

/// In order, with those that overlap or nearly touch as one.
fn joined(mut ranges: Vec<Lines>) -> Vec<Lines> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let joins = next.0 <= kept.1 + 3;
        kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
        joins
    });
    ranges
}
