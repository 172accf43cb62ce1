//! A number for each of many names, in one file.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use okf_stream::user_cache;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::shelf::build;

/// Past so many names, those that one run did not add are forgotten.
const MOST: usize = 1_000_000;

/// What one kind of work gave for one wiki. What is added is stored when it is dropped.
#[derive(Default)]
pub struct Memo {
    /// None if nothing is kept.
    file: Option<PathBuf>,
    build: u64,
    known: FxHashMap<u64, u64>,
    added: Mutex<Vec<(u64, u64)>>,
}

impl Memo {
    /// The memo of the wiki at `top`, if it has enough `things` to be worth one.
    pub fn open(top: &Path, kind: &str, things: usize) -> Memo {
        let stored = || {
            let owner = xxh3_64(&[top.as_os_str().as_bytes(), kind.as_bytes()].join(&0));
            let file =
                user_cache::folder()?.join(format!("{}/{owner:016x}.memo", user_cache::FACTS));
            let build = build(&std::env::current_exe().ok()?)?;
            let bytes = std::fs::read(&file).unwrap_or_default();
            // The hash at its start is of the build too, so that neither another's file nor a damaged one is believed.
            let whole = bytes
                .split_first_chunk()
                .filter(|(hash, rest)| u64::from_le_bytes(**hash) == xxh3_64(rest) ^ build);
            Some(Memo {
                known: whole
                    .and_then(|(_, rest)| postcard::from_bytes(rest).ok())
                    .unwrap_or_default(),
                file: Some(file),
                build,
                added: Mutex::default(),
            })
        };
        let is_worthwhile = crate::Shelf::is_worthwhile_for_sources(things);
        is_worthwhile.then(stored).flatten().unwrap_or_default()
    }

    pub(crate) fn keeps(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn get(&self, name: &str) -> Option<u64> {
        self.known.get(&xxh3_64(name.as_bytes())).copied()
    }

    pub(crate) fn put(&self, name: &str, number: u64) {
        if let (true, Ok(mut added)) = (self.keeps(), self.added.lock()) {
            added.push((xxh3_64(name.as_bytes()), number));
        }
    }

    /// What `count` gives for a text, which must depend on nothing else.
    pub fn counted(&self, text: &str, count: fn(&str) -> usize) -> usize {
        self.get(text).map(|it| it as usize).unwrap_or_else(|| {
            let number = count(text);
            self.put(text, number as u64);
            number
        })
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        let added = self.added.get_mut().map(std::mem::take).unwrap_or_default();
        let Some(file) = self.file.as_ref().filter(|_| !added.is_empty()) else {
            return;
        };
        if self.known.len() > MOST {
            self.known.clear();
        }
        self.known.extend(added);
        let rest = postcard::to_allocvec(&self.known).unwrap_or_default();
        user_cache::keep(
            file,
            &[&(xxh3_64(&rest) ^ self.build).to_le_bytes(), &rest[..]].concat(),
        );
    }
}
