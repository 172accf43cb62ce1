//! `.okf-state/`: the lock, and a folder for each run with the files that it replaced.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, STATE_FOLDER, files};
use okf_text::limits;
use serde::{Deserialize, Serialize};

use crate::guard;

/// The age, total size and number of runs past which the oldest are pruned. Each write lists the runs, and so few take
/// less time to list than one file takes to sync.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const KEPT_BYTES: u64 = 256 << 20;
const KEPT_RUNS: usize = 250;
/// What a folder or the smallest file takes on most disks.
const BLOCK: u64 = 4096;

/// The name of the manifest in the folder of a run.
pub const MANIFEST: &str = "run.json";
/// The version of the manifest's format.
pub const VERSION: u32 = 1;

/// What one run of the writer did.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub at: String,
    /// The number of the run that this one reverted.
    pub undoes: Option<u64>,
    pub changes: Vec<Logged>,
    /// The old content of the nth file is kept as `old/n`.
    pub files: Vec<Replaced>,
    pub made_folders: Vec<String>,
}

/// A change, as the log tells it.
#[derive(Serialize, Deserialize)]
pub struct Logged {
    pub op: String,
    pub by: String,
    pub summary: String,
    pub files: Vec<String>,
}

impl Manifest {
    /// Whether the run withdraws a source, and so must leave no trace.
    pub fn withdraws(&self) -> bool {
        self.changes.iter().any(|it| it.op == crate::WITHDRAW)
    }
}

/// The hashes of a file before and after a run; none where there was no file.
#[derive(Serialize, Deserialize)]
pub struct Replaced {
    pub file: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// A finished run. Its folder is named `<number>-<bytes kept>`, so that pruning opens no file.
pub struct Run {
    pub number: u64,
    bytes: u64,
    pub dir: PathBuf,
}

/// Where the folder of a run keeps the old content of its nth file.
pub fn kept_file(dir: &Path, index: usize) -> PathBuf {
    dir.join(format!("old/{index}"))
}

/// Reads the manifest in a run's folder.
pub fn manifest(dir: &Path) -> Result<Manifest> {
    let path = dir.join(MANIFEST);
    let shown = || path.display().to_string();
    let bytes = files::read(&path, limits::LINE).with_context(shown)?;
    let manifest: Manifest = serde_json::from_slice(&bytes).with_context(shown)?;
    ensure!(
        manifest.version == VERSION,
        "{}: written by a later release",
        path.display()
    );
    Ok(manifest)
}

/// Waits for the lock on a bundle. It is held until the file is closed, which a kill does too.
pub fn lock(root: &Root) -> Result<File> {
    let state = root.path(STATE_FOLDER);
    for name in ["", "lock", "runs", "pending", "pending/old", ".gitignore"] {
        let path: PathBuf = state.join(name).components().collect();
        guard::ensure_no_link(root, &path)?;
    }
    let take = || -> std::io::Result<File> {
        fs::create_dir_all(state.join("runs"))?;
        let lock = File::options()
            .create(true)
            .append(true)
            .open(state.join("lock"))?;
        lock.lock()?;
        if !fs::metadata(state.join(".gitignore")).is_ok_and(|it| it.len() > 0) {
            fs::write(state.join(".gitignore"), "*\n")?;
        }
        Ok(lock)
    };
    take().with_context(|| format!("cannot lock {}", root.shown))
}

/// The finished runs, newest first.
pub fn runs(root: &Root) -> std::io::Result<Vec<Run>> {
    let listing: Vec<fs::DirEntry> = match fs::read_dir(root.path(STATE_FOLDER).join("runs")) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        listing => listing?.collect::<Result<_, _>>()?,
    };
    let run = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        entry.file_type().ok().filter(|kind| kind.is_dir())?;
        let (number, bytes) = name.split_once('-')?;
        Some(Run {
            number: number.parse().ok()?,
            bytes: bytes.parse().ok()?,
            dir: entry.path(),
        })
    };
    let mut runs: Vec<Run> = listing.into_iter().filter_map(run).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.number));
    Ok(runs)
}

/// The room that a file takes in the journal. Most are small, so their lengths alone would say far too little.
pub fn room_for(length: u64) -> u64 {
    length.div_ceil(BLOCK).saturating_mul(BLOCK)
}

/// Makes a run of a folder whose files take so much room. Gives all the runs, newest first.
pub fn add_run(root: &Root, folder: &Path, room: u64) -> std::io::Result<Vec<Run>> {
    let mut runs = runs(root)?;
    let number = runs.first().map_or(0, |run| run.number).saturating_add(1);
    // The folder itself, `old` and `new`.
    let bytes = room.saturating_add(3 * BLOCK);
    let name = format!("{number:08}-{bytes}");
    let dir = root.path(STATE_FOLDER).join("runs").join(name);
    fs::rename(folder, &dir)?;
    runs.insert(0, Run { number, bytes, dir });
    Ok(runs)
}

/// Drops the oldest runs past the limits of age, size and number. The newest always stays, so that it can be undone.
pub fn prune(mut runs: Vec<Run>) -> std::io::Result<()> {
    let mut bytes = runs
        .iter()
        .map(|run| run.bytes)
        .fold(0, u64::saturating_add);
    while let Some(oldest) = runs.pop().filter(|_| !runs.is_empty()) {
        let finished = fs::metadata(&oldest.dir)?.modified()?;
        let age = finished.elapsed().unwrap_or_default();
        if age < KEPT_FOR && bytes <= KEPT_BYTES && runs.len() < KEPT_RUNS {
            break;
        }
        fs::remove_dir_all(&oldest.dir)?;
        bytes = bytes.saturating_sub(oldest.bytes);
    }
    Ok(())
}

/// Drops every run, and all else in the folder but the lock, which the caller holds. Any of it may quote a source.
pub fn erase(root: &Root) -> std::io::Result<()> {
    let state = root.path(STATE_FOLDER);
    // The oldest first, so that what a kill leaves can still be undone in order.
    for run in runs(root)?.iter().rev() {
        fs::rename(&run.dir, state.join(format!("erased-{}", run.number)))?;
    }
    for entry in fs::read_dir(&state)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        }
    }
    fs::create_dir(state.join("runs"))
}

/// The texts that a file had before each run that changed it, newest first, as far as they are kept.
pub fn versions(root: &Root, file: &str) -> impl Iterator<Item = String> {
    runs(root)
        .unwrap_or_default()
        .into_iter()
        .filter_map(move |run| {
            let index = manifest(&run.dir)
                .ok()?
                .files
                .iter()
                .position(|it| it.file == file)?;
            files::read_text(&kept_file(&run.dir, index), limits::PAGE).ok()
        })
}
