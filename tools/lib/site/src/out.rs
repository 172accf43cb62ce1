//! The folder of the site. A list in it names each file before that is written, so only our own are ever replaced or removed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use okf_bundle::{Root, files};
use okf_text::{limits, paths};

const LIST: &str = ".okf-site";

pub struct Out {
    folder: PathBuf,
    /// What an earlier run left.
    earlier: Vec<String>,
    written: Mutex<(File, BTreeSet<String>)>,
}

/// Every file below a folder, hidden ones too.
fn files_below(top: &Path, folder: &str, found: &mut Vec<String>) -> Result<()> {
    for entry in fs::read_dir(top.join(folder))? {
        let entry = entry?;
        let file = paths::join(folder, &entry.file_name().to_string_lossy());
        let kind = entry.file_type()?;
        ensure!(!kind.is_symlink(), "it holds {file}, a symbolic link");
        if kind.is_dir() {
            files_below(top, &file, found)?
        } else {
            found.push(file)
        }
    }
    Ok(())
}

/// The list is published with the site, so it has hashes and not names.
fn line_for(file: &str) -> String {
    format!("{}\n", &okf_text::hash::sha256(file)[..24])
}

impl Out {
    pub fn open(folder: &Path, root: Option<&Root>) -> Result<Out> {
        Out::claim(folder, root).with_context(|| format!("--out {}", folder.display()))
    }

    fn claim(folder: &Path, root: Option<&Root>) -> Result<Out> {
        let absolute = std::path::absolute(folder)?;
        let real = absolute.ancestors().find_map(|above| {
            let real = above.canonicalize().ok()?;
            Some(real.join(absolute.strip_prefix(above).ok()?))
        });
        let folder = paths::normalise(&real.unwrap_or(absolute));
        if let Some(root) = root {
            ensure!(
                !folder.starts_with(root.dir.canonicalize()?),
                "it lies in the wiki; name a folder beside that"
            );
        }
        fs::create_dir_all(&folder)?;
        let mut earlier = Vec::new();
        files_below(&folder, "", &mut earlier)?;
        let listed = match earlier.extract_if(.., |file| file == LIST).next() {
            Some(list) => files::read_text(&folder.join(list), limits::LINE)?,
            None => String::new(),
        };
        let listed: BTreeSet<&str> = listed.lines().collect();
        for file in &earlier {
            ensure!(
                listed.contains(line_for(file).trim_end()),
                "it holds {file}, which okf-site did not write; name an empty folder"
            );
        }
        let list = File::options()
            .create(true)
            .append(true)
            .open(folder.join(LIST))?;
        Ok(Out {
            folder,
            earlier,
            written: Mutex::new((list, BTreeSet::new())),
        })
    }

    /// Writes a file, unless this run has already.
    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(file);
        let write = || {
            let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
            if !written.1.insert(file.to_owned()) {
                return Ok(());
            }
            written.0.write_all(line_for(file).as_bytes())?;
            drop(written);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(&path, content)
        };
        write().with_context(|| path.display().to_string())
    }

    /// Removes what was not written again.
    pub fn finish(&self) -> Result<()> {
        let (_, written) = &*self.written.lock().unwrap_or_else(PoisonError::into_inner);
        for file in self.earlier.iter().filter(|file| !written.contains(*file)) {
            fs::remove_file(self.folder.join(file)).with_context(|| file.clone())?;
            let above = paths::folders_above(file).filter(|it| !it.is_empty());
            // Removal stops at the first folder that still holds something.
            above
                .into_iter()
                .all(|folder| fs::remove_dir(self.folder.join(folder)).is_ok());
        }
        let list: String = written.iter().map(|file| line_for(file)).collect();
        Ok(fs::write(self.folder.join(LIST), list)?)
    }
}
