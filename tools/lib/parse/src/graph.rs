//! Which file refers to which symbol, and the ranks that follow from that.
//!
//! There are no types here, so a name counts for a symbol only if its file is within reach: imported, in the same
//! package, or handed on by an imported file that only gathers others.

use std::collections::{BTreeMap, BTreeSet};

use okf_outline::kinds::stem;
use okf_outline::{File, Use};
use okf_stream::parallel;
use rustc_hash::FxHashMap;

use crate::language::Language;
use crate::tags::hash;

/// PageRank's usual chance of following a reference.
const DAMPING: f32 = 0.85;
/// What an import is worth, beside one use of a name.
const IMPORT: f32 = 0.5;

/// What one file refers to.
pub struct Referring {
    pub names: Vec<(u32, u32)>,
    /// The files that it imports.
    pub imported: BTreeSet<usize>,
    /// Those that it can see without naming each: the others of its package, and those of packages that it imports.
    pub visible: Vec<usize>,
}

/// A name that is short and plain, such as `get`, is as likely a method of something else.
fn sureness(name: &str, is_member: bool) -> f32 {
    let is_plain = name.len() < 8 && !name.contains('_') && !name.contains(char::is_uppercase);
    if is_plain && is_member { 0.1 } else { 1.0 }
}

/// Sets the `uses` and `rank` of each file, and the `rank` of each symbol.
pub fn connect(files: &mut [File], referring: &[Referring]) {
    let by_name = |file: &File| {
        let mut named = FxHashMap::<u32, Vec<usize>>::default();
        let symbols = file
            .symbols
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_test && !it.is_minor());
        symbols.for_each(|(at, it)| named.entry(hash(it.split_name().1)).or_default().push(at));
        named
    };
    let defined = parallel::map(files.iter().collect(), by_name);
    let mut bodies = FxHashMap::<&str, Vec<usize>>::default();
    for (at, file) in files
        .iter()
        .enumerate()
        .filter(|(_, it)| Language::of(&it.path).is_some_and(Language::is_c))
    {
        bodies.entry(stem(&file.path)).or_default().push(at);
    }
    let edges_of = |from: usize| {
        let Referring {
            names,
            imported,
            visible,
        } = &referring[from];
        let mut reach: BTreeSet<usize> = imported
            .iter()
            .chain(visible)
            .copied()
            .chain([from])
            .collect();
        for &other in imported {
            if files[other].is_door() {
                reach.extend(&referring[other].imported);
            }
            // What a header declares is defined in the file of its name.
            reach.extend(bodies.get(stem(&files[other].path)).into_iter().flatten());
        }
        let mut edges = Vec::<(usize, usize, f32)>::new();
        for (name, count) in names {
            let among = |file: usize| {
                defined[file]
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(move |symbol| (file, *symbol))
            };
            let mut meant: Vec<(usize, usize)> = reach.iter().copied().flat_map(among).collect();
            // A file's own function hides those of others.
            if meant
                .iter()
                .any(|(file, at)| *file == from && !files[from].symbols[*at].name.contains('.'))
            {
                meant.retain(|(file, _)| *file == from);
            }
            for &(file, at) in &meant {
                let (outer, own) = files[file].symbols[at].split_name();
                edges.push((
                    file,
                    at,
                    (*count as f32).sqrt() * sureness(own, !outer.is_empty()) / meant.len() as f32,
                ));
            }
        }
        edges.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut uses: BTreeMap<usize, Use> = imported
            .iter()
            .map(|&file| {
                (
                    file,
                    Use {
                        file,
                        weight: IMPORT,
                        symbols: Vec::new(),
                    },
                )
            })
            .collect();
        for &(file, symbol, weight) in edges.iter().filter(|(.., weight)| *weight >= 0.4) {
            let taken = uses.entry(file).or_insert(Use {
                file,
                weight: 0.0,
                symbols: Vec::new(),
            });
            taken.weight += weight;
            taken.symbols.push(symbol);
        }
        uses.remove(&from);
        (edges, uses.into_values().collect::<Vec<Use>>())
    };
    let (edges, uses): (Vec<_>, Vec<_>) = parallel::map((0..files.len()).collect(), edges_of)
        .into_iter()
        .unzip();
    files
        .iter_mut()
        .zip(uses)
        .for_each(|(file, uses)| file.uses = uses);
    let ranks = page_rank(files);
    for (file, rank) in files.iter_mut().zip(&ranks) {
        file.rank = *rank;
        // So that those which nothing refers to have an order too.
        let share = 0.1 * rank / file.chief_symbols().count().max(1) as f32;
        for it in &mut file.symbols {
            let is_shown = it.is_public && !it.is_minor();
            it.rank = if is_shown { share } else { share / 10.0 };
        }
    }
    for (from, edges) in edges.iter().enumerate() {
        let total: f32 = edges.iter().map(|(.., weight)| weight).sum();
        for &(file, symbol, weight) in edges {
            files[file].symbols[symbol].rank +=
                ranks[from] * weight / total.max(1.0) * if file == from { 0.2 } else { 1.0 };
        }
    }
}

/// A reader starts at any file, the larger and the less of a test the likelier, and follows what it uses.
fn page_rank(files: &[File]) -> Vec<f32> {
    let appeal: Vec<f32> = files
        .iter()
        .map(|it| (it.bytes as f32 + 1.0).sqrt() * if it.is_test() { 0.1 } else { 1.0 })
        .collect();
    let total: f32 = appeal.iter().sum();
    let start: Vec<f32> = appeal.iter().map(|it| it / total).collect();
    let mut ranks = start.clone();
    for _ in 0..30 {
        let mut next = vec![0.0; files.len()];
        for (file, rank) in files.iter().zip(&ranks) {
            // A file with one slight use does not hand all its rank to that.
            let weights = file.uses.iter().map(|it| it.weight).sum::<f32>() + 2.0;
            file.uses
                .iter()
                .for_each(|it| next[it.file] += DAMPING * rank * it.weight / weights);
        }
        let rest = 1.0 - next.iter().sum::<f32>();
        ranks = next
            .iter()
            .zip(&start)
            .map(|(followed, start)| followed + rest * start)
            .collect();
    }
    ranks
}
