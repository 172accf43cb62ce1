//! The callers and the tests of some files.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Repository, Symbol, kinds};

/// How many tests of one file are named.
const MOST_CASES: usize = 2;

/// The other files that use those at `places`, those that use them most first.
pub fn of<'a>(repository: &'a Repository, places: &[usize]) -> Vec<User<'a>> {
    let mut users = users_of(repository, places);
    add_tests(repository, places, &mut users);
    let mut users = Vec::from_iter(users.into_iter().map(|(path, it)| User { path, ..it }));
    users.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    users
}

/// A file that uses some code, and the names that it uses.
#[derive(Default)]
pub struct User<'a> {
    pub path: &'a str,
    weight: f32,
    pub names: Vec<&'a str>,
    /// Of a test, its first cases.
    pub cases: Vec<&'a str>,
}

/// By the path of each file that uses some code.
type Users<'a> = BTreeMap<&'a str, User<'a>>;

/// The other files that use those at `places`.
fn users_of<'a>(repository: &'a Repository, places: &[usize]) -> Users<'a> {
    let mut users = Users::new();
    for &at in places {
        let name = |symbol: &usize| repository.files[at].symbols[*symbol].name.as_str();
        for (user, taken) in repository.users_of(at) {
            let usage = users.entry(&user.path).or_default();
            usage.weight += taken.weight;
            let mut seen = BTreeSet::new();
            let names = taken.symbols.iter().map(name).filter(|it| seen.insert(*it));
            usage.names.extend(names.take(3));
        }
    }
    let is_inside = |at: usize| places.contains(&at);
    users.retain(|path, _| !repository.position(path).is_some_and(is_inside));
    users
}

/// A test that runs the program imports nothing, and is known by its name: that of a file at `places`, or of a caller.
fn add_tests<'a>(repository: &'a Repository, places: &[usize], users: &mut Users<'a>) {
    let files = &repository.files;
    let has_word = |path: &str, word: &str| path.split(['/', '.', '-', '_']).any(|it| it == word);
    let is_case = |it: &&Symbol| it.is_test || it.split_name().1.to_lowercase().starts_with("test");
    let callers: Vec<(&str, f32)> = users
        .iter()
        .filter(|(path, _)| !kinds::is_test(path))
        .map(|(path, usage)| (*path, usage.weight))
        .collect();
    for test in files.iter().filter(|it| it.is_test() && !it.is_door()) {
        let word = kinds::tested_name(&test.path);
        let through_callers = callers
            .iter()
            .filter(|(path, _)| has_word(kinds::stem(path), word))
            .map(|(_, weight)| weight.min(3.0));
        let weight = if places.iter().any(|at| has_word(&files[*at].path, word)) {
            4.0
        } else {
            through_callers.fold(0.0, f32::max)
        };
        if weight > 0.0 || users.contains_key(test.path.as_str()) {
            let usage = users.entry(&test.path).or_default();
            usage.weight += weight;
            let cases = test.symbols.iter().filter(is_case).take(MOST_CASES);
            usage.cases.extend(cases.map(|case| case.split_name().1));
        }
    }
}
