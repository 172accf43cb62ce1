//! Runs of files, their stamps, and what is stored for each.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use okf_stream::parallel;
use okf_stream::user_cache::{self, is_turned_off};
use rustix::fs::{AtFlags, Stat};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::database::Database;

/// Below this many pages, reading them all is about as quick as checking a cache: see okf-figures(7).
const USUAL_THRESHOLD: usize = 2000;
/// The files in a run, on average. An edit costs the reading of one run, and a query a row of each.
const RUN: u64 = 256;
const COSTLY_RUN: u64 = 2;
const SOURCES_RUN: u64 = 32;

/// Files that are stored together. Runs start at names chosen by their hash, so a new file changes one run.
pub struct Run {
    pub files: Range<usize>,
    /// None if what is read of it now must not be trusted later.
    stamp: Option<u64>,
}

/// What was worked out from one file.
pub struct Fact<T> {
    pub value: T,
    /// False if the reading had something to say on stderr, which the next run must say again.
    pub lasts: bool,
}

impl<T> Fact<T> {
    /// A fact that holds until its file changes.
    pub fn lasting(value: T) -> Fact<T> {
        Fact { value, lasts: true }
    }
}

/// One kind of fact about a sorted list of files.
pub struct Shelf<'a> {
    files: &'a [&'a str],
    runs: Vec<Run>,
    database: Option<Mutex<Database>>,
}

impl<'a> Shelf<'a> {
    /// Whether a cache is used for this many pages.
    pub fn is_worthwhile(pages: usize) -> bool {
        let named = std::env::var("OKF_INDEX_FROM")
            .ok()
            .and_then(|it| it.parse().ok());
        !is_turned_off() && pages >= named.unwrap_or(USUAL_THRESHOLD)
    }

    /// The same for files that each cost as much as twenty pages, as sources do.
    pub fn is_worthwhile_for_sources(files: usize) -> bool {
        Shelf::is_worthwhile(files * 20)
    }

    /// A shelf that keeps nothing.
    pub fn none(files: &'a [&'a str]) -> Shelf<'a> {
        Shelf::unkept(files, RUN)
    }

    /// The same for a few costly files, which are worked on side by side.
    pub fn in_parallel(files: &'a [&'a str]) -> Shelf<'a> {
        Shelf::unkept(files, SOURCES_RUN)
    }

    /// The runs are what is worked on in parallel.
    fn unkept(files: &'a [&'a str], run: u64) -> Shelf<'a> {
        let runs = cut(files, run)
            .into_iter()
            .map(|files| Run { files, stamp: None });
        Shelf {
            files,
            runs: runs.collect(),
            database: None,
        }
    }

    /// The shelf for pages below `top`, if there are enough. `kind` names the facts, and all else that they depend on.
    pub fn open(top: &Path, kind: &str, files: &'a [&'a str]) -> Shelf<'a> {
        let stored =
            Shelf::is_worthwhile(files.len()).then(|| Shelf::stored(top, kind, files, RUN, 0));
        stored.flatten().unwrap_or_else(|| Shelf::none(files))
    }

    /// As `open`, for facts that cost fifty times what reading a page does.
    pub fn open_costly(top: &Path, kind: &str, files: &'a [&'a str]) -> Shelf<'a> {
        let stored = Shelf::is_worthwhile(files.len() * 50)
            .then(|| Shelf::stored(top, kind, files, COSTLY_RUN, 0));
        stored.flatten().unwrap_or_else(|| Shelf::none(files))
    }

    /// As `open`, for sources, each of which costs as much as twenty pages. Their facts also depend on `state`.
    pub fn of_sources(top: &Path, kind: &str, files: &'a [&'a str], state: u64) -> Shelf<'a> {
        let stored = Shelf::is_worthwhile_for_sources(files.len())
            .then(|| Shelf::stored(top, kind, files, SOURCES_RUN, state));
        stored
            .flatten()
            .unwrap_or_else(|| Shelf::unkept(files, COSTLY_RUN))
    }

    /// A shelf for a few files that are each very large. Their facts also depend on `state`.
    pub fn of_large(top: &Path, kind: &str, files: &'a [&'a str], state: u64) -> Shelf<'a> {
        Shelf::stored(top, kind, files, 1, state).unwrap_or_else(|| Shelf::none(files))
    }

    fn stored(
        top: &Path,
        kind: &str,
        files: &'a [&'a str],
        run: u64,
        state: u64,
    ) -> Option<Shelf<'a>> {
        let program = std::env::current_exe().ok().filter(|_| !is_turned_off())?;
        let owner = [
            top.as_os_str().as_bytes(),
            program.file_name()?.as_bytes(),
            kind.as_bytes(),
        ];
        let name = format!(
            "{}/{:016x}.sqlite",
            user_cache::FACTS,
            xxh3_64(&owner.join(&0))
        );
        let database = Database::open(user_cache::folder()?.join(name))?;
        let build = build(&program)?;
        let folder = std::fs::File::open(top).ok()?;
        let now = SystemTime::now()
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?;
        let stamp = |range: &Range<usize>| {
            let mut hasher = Xxh3::with_seed(build ^ state);
            for file in &files[range.clone()] {
                let stat = rustix::fs::statat(&folder, *file, AtFlags::empty()).ok();
                hasher.update(file.as_bytes());
                hasher.update(marks(&stat.filter(|stat| is_settled(stat, now))?).as_flattened());
            }
            Some(hasher.digest())
        };
        let runs = parallel::map(cut(files, run), |files| Run {
            stamp: stamp(&files),
            files,
        });
        Some(Shelf {
            files,
            runs,
            database: Some(Mutex::new(database)),
        })
    }

    /// The files, as they were given.
    pub fn files(&self) -> &'a [&'a str] {
        self.files
    }

    /// The runs, in order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Whether `put` would store anything for this run.
    pub fn keeps(&self, run: &Run) -> bool {
        run.stamp.is_some()
    }

    /// What was stored in these slots of a run, if none of its files has changed since.
    pub fn get(&self, run: &Run, slots: &[u32]) -> Option<Vec<Vec<u8>>> {
        let stamp = run.stamp?;
        self.database
            .as_ref()?
            .lock()
            .ok()?
            .get(self.files[run.files.start], stamp, slots)
    }

    /// Stores all the slots of a run.
    pub fn put(&self, run: &Run, rows: &[(u32, Vec<u8>)]) {
        if let (Some(stamp), Some(Ok(mut database))) =
            (run.stamp, self.database.as_ref().map(Mutex::lock))
        {
            database.put(
                (self.files[run.files.start], self.files[run.files.end - 1]),
                stamp,
                rows,
            );
        }
    }

    /// A fact for each file. `work` is given the place of each file whose fact is not stored.
    pub fn map<T>(&self, work: impl Fn(usize) -> Fact<T> + Sync) -> Vec<T>
    where
        T: Serialize + DeserializeOwned + Send,
    {
        let of_run = |run: &Run| -> Vec<T> {
            if let Some(stored) = self
                .get(run, &[0])
                .and_then(|rows| postcard::from_bytes(&rows[0]).ok())
            {
                return stored;
            }
            let facts = parallel::map(run.files.clone().collect(), &work);
            let lasts = self.keeps(run) && facts.iter().all(|fact| fact.lasts);
            let values: Vec<T> = facts.into_iter().map(|fact| fact.value).collect();
            if lasts && let Ok(bytes) = postcard::to_allocvec(&values) {
                self.put(run, &[(0, bytes)]);
            }
            values
        };
        parallel::map(self.runs.iter().collect(), of_run)
            .into_iter()
            .flatten()
            .collect()
    }
}

/// What tells a program from any other build, which may work facts out in another way.
pub(crate) fn build(program: &Path) -> Option<u64> {
    let built = program.metadata().ok()?;
    Some(built.size() ^ built.mtime().cast_unsigned().rotate_left(32) ^ built.ino())
}

fn cut(files: &[&str], usual: u64) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for (at, file) in files.iter().enumerate() {
        match runs.last_mut() {
            Some(run)
                if !xxh3_64(file.as_bytes()).is_multiple_of(usual)
                    && run.len() < 3 * usual as usize =>
            {
                run.end += 1
            }
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// What any change to a file changes. The time of the inode cannot be set back, as that of the content can.
#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
pub(crate) fn marks(stat: &Stat) -> [[u8; 8]; 6] {
    let numbers = [
        stat.st_size as u64,
        stat.st_ino as u64,
        stat.st_mtime as u64,
        stat.st_mtime_nsec as u64,
        stat.st_ctime as u64,
        stat.st_ctime_nsec as u64,
    ];
    numbers.map(u64::to_le_bytes)
}

/// A file that changed within the last tick of its file system's clock could change again, and keep its times.
pub(crate) fn is_settled(stat: &Stat, now: Duration) -> bool {
    let tick = Duration::from_millis(if stat.st_ctime_nsec == 0 { 2000 } else { 100 });
    let changed = Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32);
    changed + tick < now
}
