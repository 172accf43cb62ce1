//! Finding a file by its name, as `[[wiki links]]` do, and guessing what a broken link meant.

use rustc_hash::FxHashMap;

use crate::links::Matched;
use crate::{Bundle, paths, text};

/// Positions of files, by the key of a name.
pub(crate) struct NameIndex(FxHashMap<String, Vec<usize>>);

impl NameIndex {
    pub(crate) fn new(names: impl Iterator<Item = (String, usize)>) -> NameIndex {
        let mut index = FxHashMap::<String, Vec<usize>>::default();
        for (key, position) in names {
            let positions = index.entry(key).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
        NameIndex(index)
    }

    fn get(&self, name: &str) -> &[usize] {
        self.0.get(&text::name_key(name)).map_or(&[], Vec::as_slice)
    }
}

/// All names, sorted from the front and from the back. A name with one typo is a neighbour in one of the two orders.
pub(crate) struct Suggestions([Vec<(String, usize)>; 2]);

impl Suggestions {
    pub(crate) fn new(names: &NameIndex) -> Suggestions {
        Suggestions([false, true].map(|backwards| {
            let mut sorted: Vec<_> =
                names.0.iter().map(|(key, positions)| (oriented(key, backwards), positions[0])).collect();
            sorted.sort_unstable();
            sorted
        }))
    }

    fn nearest(&self, name: &str) -> Option<usize> {
        const NEIGHBOURS: usize = 3;
        const LEAST_LIKENESS: f64 = 0.7;
        let key = text::name_key(name);
        let candidates = self.0.iter().zip([false, true]).flat_map(|(sorted, backwards)| {
            let key = oriented(&key[..key.floor_char_boundary(200)], backwards);
            let at = sorted.partition_point(|(other, _)| *other < key);
            let near = &sorted[at.saturating_sub(NEIGHBOURS)..sorted.len().min(at + NEIGHBOURS)];
            near.iter().map(move |(other, position)| (strsim::normalized_levenshtein(&key, other), *position))
        });
        candidates
            .filter(|it| it.0 >= LEAST_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
            .map(|it| it.1)
    }
}

fn oriented(key: &str, backwards: bool) -> String {
    if backwards { key.chars().rev().collect() } else { key.to_owned() }
}

impl Bundle {
    /// The file that `name` means to a page in `folder`, how it matched, and whether others fitted as well.
    pub(crate) fn find_by_name(&self, folder: &str, name: &str) -> Option<(usize, Matched, bool)> {
        let wanted = text::fold_case(paths::id(name).trim_start_matches('/'));
        let namesakes = self.names().get(paths::name(&wanted));
        let id = |position: usize| text::fold_case(paths::id(&self.files[position]));
        let beside = paths::join(&text::fold_case(folder), &wanted);
        let ending = format!("/{wanted}");
        let fitting = namesakes.iter().filter_map(|&position| {
            let id = id(position);
            let rank = [id == wanted && !name.starts_with('.'), id == beside, id.ends_with(&ending)]
                .iter()
                .position(|fits| *fits)?;
            let file = &self.files[position];
            Some((rank, !paths::id(file).ends_with(paths::id(name)), file.matches('/').count(), file.len(), position))
        });
        let (best, fits) =
            fitting.fold((None, 0), |(best, fits), it| (Some(best.map_or(it, |best| it.min(best))), fits + 1));
        if let Some((.., position)) = best {
            let matched = if wanted.contains('/') { Matched::Path } else { Matched::Name };
            return Some((position, matched, fits > 1 && matched == Matched::Name));
        }
        let whole = text::name_key(&wanted);
        let by_slug: Vec<usize> =
            namesakes.iter().copied().filter(|&it| text::name_key(&id(it)).ends_with(&whole)).collect();
        match (by_slug.as_slice(), by_slug.is_empty().then(|| self.titles().get(name))) {
            ([only], _) => Some((*only, Matched::Slug, false)),
            (_, Some([only])) => {
                let file = &self.files[*only];
                let is_title = text::name_key(self.read(file).title(file)) == text::name_key(name);
                Some((*only, if is_title { Matched::Title } else { Matched::Alias }, false))
            }
            _ => None,
        }
    }

    /// The file that a link to the missing `wanted` most likely meant.
    pub fn likely_target(&self, wanted: &str) -> Option<&str> {
        let name = paths::name(paths::id(wanted));
        let shared_ending = |file: &str| {
            paths::id(file).rsplit('/').zip(paths::id(wanted).rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let namesakes = self.names().get(name).iter().take(1000).rev();
        let namesake = namesakes.max_by_key(|&&position| shared_ending(&self.files[position])).copied();
        namesake.or_else(|| self.suggestions().nearest(name)).map(|position| self.files[position].as_str())
    }
}
