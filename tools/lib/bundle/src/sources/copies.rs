//! Which files only repeat another source, as a second download does.

use std::sync::OnceLock;

use okf_stream::{Cache, parallel};
use rustc_hash::FxHashMap;

use super::moves::bytes_of;
use super::{Found, content};
use crate::Root;

/// Tells the copies among the files that no page records. A file is read only once one of its size is asked about.
pub struct Copies {
    /// The sources that pages record, by each hash that those have.
    recorded: FxHashMap<String, Vec<Found>>,
    /// The files whose hashes are not on record, by their size. Each list has the one that stands for all in front.
    others: FxHashMap<u64, Vec<Found>>,
    /// The recorded sources by the size that they have now, since one may have been edited before it was copied.
    sized: OnceLock<FxHashMap<u64, Vec<Found>>>,
    by_hash: Cache<u64, FxHashMap<String, Vec<usize>>>,
    is_thorough: bool,
}

impl Copies {
    /// `sources` are all the files, each with the hashes that a page has of it, if one records it. A search that
    /// `is_thorough` reads every file, and so also finds two new ones that differ only in their line ends.
    pub fn among<'a>(
        root: &Root,
        sources: impl Iterator<Item = (Found, Option<Vec<&'a str>>)>,
        is_thorough: bool,
    ) -> Copies {
        let mut copies = Copies {
            recorded: FxHashMap::default(),
            others: FxHashMap::default(),
            sized: OnceLock::new(),
            by_hash: Cache::default(),
            is_thorough,
        };
        let mut sources = Vec::from_iter(sources.filter(|(found, _)| found.exported.is_none()));
        // `a (1).md` is the copy of `a.md`.
        sources.sort_by_key(|(found, hashes)| (hashes.is_none(), found.file.len()));
        for (found, hashes) in sources {
            for hash in hashes.iter().flatten() {
                copies
                    .recorded
                    .entry((*hash).to_owned())
                    .or_default()
                    .push(found.clone());
            }
            if hashes.is_none_or(|it| it.is_empty()) {
                let size = copies.size_of(root, &found);
                copies.others.entry(size).or_default().push(found);
            }
        }
        copies
    }

    fn size_of(&self, root: &Root, found: &Found) -> u64 {
        if self.is_thorough {
            return 0;
        }
        let in_archive = |_| found.read(root).map_or(0, |it| it.len() as u64);
        found
            .path(root)
            .metadata()
            .map_or_else(in_archive, |it| it.len())
    }

    /// The source of which a file that no page records is a copy.
    pub fn original_of(&self, root: &Root, found: &Found) -> Option<&Found> {
        let hashes =
            content::hashes_of(&bytes_of(root, found).filter(|_| found.exported.is_none())?);
        let recorded = hashes
            .iter()
            .find_map(|hash| self.recorded_as(root, found, hash));
        let hash = hashes.last()?;
        recorded
            .or_else(|| self.edited_to(root, found, hash))
            .or_else(|| self.first_like(root, found, hash))
    }

    /// The recorded source whose file has this hash now.
    fn edited_to(&self, root: &Root, found: &Found, hash: &String) -> Option<&Found> {
        let size = |it: &Found| Some(it.path(root).metadata().ok()?.len());
        let sized = self.sized.get_or_init(|| {
            let mut sized = FxHashMap::<u64, Vec<Found>>::default();
            for (size, found) in self
                .recorded
                .values()
                .flatten()
                .filter_map(|it| Some((size(it)?, it)))
            {
                sized.entry(size).or_default().push(found.clone());
            }
            sized
        });
        let is_original = |it: &&Found| {
            !content::are_of_other_days(&it.file, &found.file)
                && bytes_of(root, it).is_some_and(|it| content::hashes_of(&it).contains(hash))
        };
        sized
            .get(&size(found)?)?
            .iter()
            .filter(is_original)
            .min_by_key(|it| &it.file)
    }

    /// The source whose page has this hash of its file or its text, unless it has changed since.
    pub fn recorded_as(&self, root: &Root, found: &Found, hash: &str) -> Option<&Found> {
        let is_unchanged = |original: &Found| {
            let now = bytes_of(root, original).map(|it| content::hashes_of(&it));
            now.iter().flatten().any(|it| {
                self.recorded
                    .get(it)
                    .is_some_and(|all| all.contains(original))
            })
        };
        let mut originals = self.recorded.get(hash)?.iter();
        originals.find(|it| !content::are_of_other_days(&it.file, &found.file) && is_unchanged(it))
    }

    fn first_like(&self, root: &Root, found: &Found, hash: &str) -> Option<&Found> {
        let size = self.size_of(root, found);
        let peers = self.others.get(&size).filter(|peers| peers.len() > 1)?;
        let by_hash = self.by_hash.get(size, || {
            let hashes =
                parallel::map_apart(peers, |it| content::hashes_of(&bytes_of(root, it)?).pop());
            let mut by_hash = FxHashMap::<String, Vec<usize>>::default();
            for (at, hash) in hashes.into_iter().enumerate() {
                by_hash
                    .entry(hash.unwrap_or_default())
                    .or_default()
                    .push(at);
            }
            by_hash
        });
        let mut alike = by_hash.get(hash)?.iter().map(|at| &peers[*at]);
        alike
            .find(|it| !content::are_of_other_days(&it.file, &found.file))
            .filter(|it| *it != found)
    }
}
