//! What was found to need no work, for as long as the files on which that rests do not change.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use okf_stream::user_cache;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::shelf::{build, is_settled, marks};

/// A thing that is checked, and the state of the files on which the outcome rests. It is taken before they are read.
#[derive(Clone, Copy)]
pub struct Stamp {
    name: u64,
    state: u64,
}

/// The things that one check has cleared. They are stored when it is dropped.
#[derive(Default)]
pub struct Cleared {
    /// None if nothing is kept.
    file: Option<PathBuf>,
    seed: u64,
    known: FxHashMap<u64, u64>,
    added: Mutex<Vec<(u64, u64)>>,
}

impl Cleared {
    /// What a kind of check has cleared in the wiki at `top`, which has so many things to check. The outcomes also
    /// depend on `state`.
    pub fn open(top: &Path, kind: &str, things: usize, state: u64) -> Cleared {
        let stored = || {
            let owner = xxh3_64(&[top.as_os_str().as_bytes(), kind.as_bytes()].join(&0));
            let file = user_cache::folder()?.join(format!("index/{owner:016x}.cleared"));
            let bytes = std::fs::read(&file).unwrap_or_default();
            Some(Cleared {
                seed: build(&std::env::current_exe().ok()?)? ^ state,
                known: postcard::from_bytes(&bytes).unwrap_or_default(),
                file: Some(file),
                added: Mutex::default(),
            })
        };
        let is_worthwhile = crate::Shelf::is_worthwhile(things * 20);
        is_worthwhile.then(stored).flatten().unwrap_or_default()
    }

    /// The stamp of a thing that rests on these files, of which some may be absent. None if it could not be trusted.
    pub fn stamp(&self, name: &str, files: impl Iterator<Item = PathBuf>) -> Option<Stamp> {
        self.file.as_ref()?;
        let now: Duration = SystemTime::UNIX_EPOCH.elapsed().ok()?;
        let mut hasher = Xxh3::with_seed(self.seed);
        for file in files {
            hasher.update(file.as_os_str().as_bytes());
            match rustix::fs::stat(&file) {
                Ok(stat) if is_settled(&stat, now) => hasher.update(marks(&stat).as_flattened()),
                Err(rustix::io::Errno::NOENT) => {}
                _ => return None,
            }
        }
        Some(Stamp {
            name: xxh3_64(name.as_bytes()),
            state: hasher.digest(),
        })
    }

    /// Whether the thing was cleared when its files were as they are now.
    pub fn has(&self, stamp: Option<Stamp>) -> bool {
        stamp.is_some_and(|it| self.known.get(&it.name) == Some(&it.state))
    }

    /// Notes that the thing needs no work.
    pub fn add(&self, stamp: Option<Stamp>) {
        if let (Some(stamp), Ok(mut added)) = (stamp, self.added.lock()) {
            added.push((stamp.name, stamp.state));
        }
    }
}

impl Drop for Cleared {
    fn drop(&mut self) {
        let added = self.added.get_mut().map(std::mem::take).unwrap_or_default();
        if let Some(file) = self.file.as_ref().filter(|_| !added.is_empty()) {
            self.known.extend(added);
            user_cache::keep(
                file,
                &postcard::to_allocvec(&self.known).unwrap_or_default(),
            );
        }
    }
}
