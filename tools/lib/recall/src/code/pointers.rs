//! The places that a question names outright: by a path, a module or a frame of a traceback.

use okf_outline::kinds;
use okf_text::{identifiers, paths};
use rustc_hash::FxHashMap;

use super::Index;

/// A name that so many files have points at none.
const MOST_NAMESAKES: usize = 3;

pub struct Pointer {
    pub file: usize,
    /// The symbol, if its name or a line of it stands beside the path.
    pub passage: Option<usize>,
    /// From 0 to 1.
    pub sureness: f32,
    /// Whether it has the number of a line, as a frame does.
    pub has_line: bool,
}

/// The steps of a path or a module, less its extension and its `__init__`.
fn steps(path: &str) -> Vec<&str> {
    let bare = paths::extension(path).filter(|_| kinds::is_code(path));
    let bare = &path[..path.len() - bare.map_or(0, |it| it.len() + 1)];
    let mut steps = Vec::from_iter(
        bare.split(['/', '\\', '.', ':'])
            .filter(|it| !it.is_empty()),
    );
    steps.pop_if(|it| *it == "__init__");
    steps
}

/// What a text points at, among the files with these paths. Of the frames of a traceback, the deepest comes first.
pub fn of(text: &str, paths: &[&str], index: &Index) -> Vec<Pointer> {
    let mut by_stem = FxHashMap::<&str, Vec<usize>>::default();
    let is_path = |c: char| c.is_alphanumeric() || "_-./\\".contains(c);
    let mut pointers = Vec::new();
    for line in text.lines() {
        let words = line
            .split(|c| !is_path(c))
            .map(|it| it.trim_end_matches('.'));
        for word in words.filter(|it| it.contains(['.', '/']) && it.len() < 500) {
            if by_stem.is_empty() {
                for (file, path) in paths.iter().enumerate() {
                    by_stem
                        .entry(steps(path).pop().unwrap_or_default())
                        .or_default()
                        .push(file);
                }
            }
            let files = files_for(word, paths, &by_stem);
            for &file in &files {
                let after = &line[word.as_ptr().addr() - line.as_ptr().addr() + word.len()..];
                let number = number_in(after);
                pointers.push(Pointer {
                    file,
                    passage: symbol_for(file, &line.replace(word, " "), number, index),
                    has_line: number.is_some(),
                    sureness: 1.0 / files.len() as f32,
                });
            }
        }
    }
    // Python alone prints the deepest last.
    if text.contains(".py\", line ") || text.contains("most recent call last") {
        pointers.reverse();
    }
    pointers
}

/// The files whose paths end most like a word. A module may be followed by a name in it, and needs its package.
fn files_for(word: &str, paths: &[&str], by_stem: &FxHashMap<&str, Vec<usize>>) -> Vec<usize> {
    let (own, is_file) = (steps(word), kinds::is_code(word));
    let ends = (1..=own.len()).rev().take(if is_file { 1 } else { 3 });
    let fitting = |end: usize| {
        let shared = |file: &usize| {
            let theirs = steps(paths[*file]);
            let shared = theirs
                .iter()
                .rev()
                .zip(own[..end].iter().rev())
                .take_while(|(a, b)| a == b)
                .count();
            // `/usr/lib/json/utils.py` is not our `app/utils.py`.
            let is_enough = shared > 1 || (is_file && (end == 1 || theirs.len() == 1));
            let is_like = !is_file || paths::extension(word) == paths::extension(paths[*file]);
            (is_enough && is_like).then_some((shared, *file))
        };
        let all = Vec::from_iter(by_stem.get(own[end - 1])?.iter().filter_map(shared));
        let most = all.iter().map(|it| it.0).max()?;
        Some(Vec::from_iter(
            all.into_iter().filter(|it| it.0 == most).map(|it| it.1),
        ))
    };
    let mut found = ends.filter_map(fitting);
    found
        .next()
        .filter(|it| it.len() <= MOST_NAMESAKES)
        .unwrap_or_default()
}

/// The number of the line that follows a path.
fn number_in(after: &str) -> Option<usize> {
    let number = after
        .trim_start_matches(['"', '\'', ',', ' ', ':', '#', '(', 'L'])
        .trim_start_matches("line ");
    number
        .split(|c: char| !c.is_alphanumeric())
        .next()?
        .parse()
        .ok()
}

/// The symbol of a file that a line names. Its number may be of another version, so it only chooses among namesakes,
/// unless no name is given.
fn symbol_for(file: usize, line: &str, number: Option<usize>, index: &Index) -> Option<usize> {
    let names = Vec::from_iter(identifiers::names(
        line.trim_start().trim_start_matches("File "),
    ));
    let has_name = |(_, name): &(usize, &str)| names.contains(&okf_outline::own_name(name));
    let distance = |(at, name): &(usize, &str)| {
        let (from, to) = index.entries[*at].lines();
        let given = name.split('.').filter(|it| names.contains(it)).count();
        (
            std::cmp::Reverse(given),
            number.map(|it| it.abs_diff(it.clamp(from, to.max(from)))),
        )
    };
    let named = index.named(file).filter(has_name).min_by_key(distance);
    named
        .map(|it| it.0)
        .or_else(|| index.around(file, (number?, number?)))
}
