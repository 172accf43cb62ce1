//! What was found to need no work, for as long as the files on which that rests do not change.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use crate::Memo;
use crate::shelf::{is_settled, marks};

/// A thing that is checked, and the state of the files on which the outcome rests. It is taken before they are read.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    name: &'a str,
    state: u64,
}

/// The things that one check has cleared.
pub struct Cleared {
    memo: Memo,
    state: u64,
}

impl Cleared {
    /// What a kind of check has cleared in the wiki at `top`, which has so many things to check. The outcomes also
    /// depend on `state`.
    pub fn open(top: &Path, kind: &str, things: usize, state: u64) -> Cleared {
        let memo = Memo::open(top, kind, things);
        Cleared { memo, state }
    }

    /// The stamp of a thing that rests on these files, of which some may be absent. None if it could not be trusted.
    pub fn stamp<'a>(
        &self,
        name: &'a str,
        files: impl Iterator<Item = PathBuf>,
    ) -> Option<Stamp<'a>> {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .ok()
            .filter(|_| self.memo.keeps())?;
        let mut hasher = Xxh3::with_seed(self.state);
        for file in files {
            hasher.update(file.as_os_str().as_bytes());
            match rustix::fs::stat(&file) {
                Ok(stat) if is_settled(&stat, now) => hasher.update(marks(&stat).as_flattened()),
                Err(rustix::io::Errno::NOENT) => {}
                _ => return None,
            }
        }
        let state = hasher.digest();
        Some(Stamp { name, state })
    }

    /// Whether the thing was cleared when its files were as they are now.
    pub fn has(&self, stamp: Option<Stamp>) -> bool {
        stamp.is_some_and(|it| self.memo.get(it.name) == Some(it.state))
    }

    /// Notes that the thing needs no work.
    pub fn add(&self, stamp: Option<Stamp>) {
        stamp.inspect(|it| self.memo.put(it.name, it.state));
    }
}
