//! Asking git. Each question is one process, however many files it is about.

mod history;
mod snapshot;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use okf_text::limits;

use crate::Root;
pub use history::{Commit, FileChange};
pub use snapshot::Staged;

/// A git work tree. Paths in and out start at its top.
pub struct Git {
    pub top: PathBuf,
    objects: Mutex<Option<Child>>,
}

impl Git {
    /// The work tree whose top is `top`.
    pub fn at(top: &Path) -> Git {
        Git { top: top.to_owned(), objects: Mutex::default() }
    }

    /// The work tree around a bundle.
    pub fn around(root: &Root) -> Result<Git> {
        root.work_tree.as_deref().map(Git::at).with_context(|| format!("{}: not in a git repository", root.shown))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        // A repository may come from a stranger, and its file-system monitor is a command.
        command.current_dir(&self.top).args([
            "--literal-pathspecs",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
        ]);
        command.env("GIT_OPTIONAL_LOCKS", "0").args(arguments);
        command
    }

    /// Runs git, and gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).stdin(Stdio::null()).output().context("cannot run git")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The commit that a revision names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let found =
            self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
        found.ok().map(|hash| hash.trim().to_owned())
    }

    /// The path of a file or folder from the top; empty for the top itself.
    pub fn path_of(&self, path: &Path) -> String {
        okf_text::paths::join("", &okf_text::paths::between(&self.top, path))
    }

    /// The files that git does not track and does not ignore.
    pub fn untracked(&self) -> Result<Vec<String>> {
        self.list(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// The files that differ from a revision, uncommitted and untracked ones included.
    pub fn changed_since(&self, revision: &str) -> Result<Vec<String>> {
        let tracked = match self.commit(revision) {
            Some(commit) => {
                self.list(&["diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", &commit, "--"])?
            }
            // Before the first commit, everything is new.
            None if revision == "HEAD" => self.list(&["ls-files", "-z"])?,
            None => anyhow::bail!("git knows no revision `{revision}`"),
        };
        Ok([tracked, self.untracked()?].concat())
    }

    /// The content of a blob, through one process that stays open.
    pub fn blob(&self, id: &str) -> Result<Vec<u8>> {
        let mut guard = self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        let mut child = match guard.take() {
            Some(child) => child,
            None => self
                .command(&["cat-file", "--batch"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?,
        };
        let content = read_blob(&mut child, id);
        match content {
            Ok(_) => *guard = Some(child),
            // Part of the answer is unread; closing the pipes ends the process.
            Err(_) => {
                drop(child.stdout.take());
                child.wait()?;
            }
        }
        content
    }
}

fn read_blob(child: &mut Child, id: &str) -> Result<Vec<u8>> {
    let (stdin, stdout) = child.stdin.as_mut().zip(child.stdout.as_mut()).context("no pipe to git")?;
    stdin.write_all(format!("{id}\n").as_bytes())?;
    let (mut reader, mut header) = (BufReader::new(stdout), String::new());
    reader.read_line(&mut header)?;
    let size: usize = header
        .split_whitespace()
        .nth(2)
        .and_then(|size| size.parse().ok())
        .with_context(|| format!("git has no object {id}"))?;
    limits::PAGE.check(size)?;
    let mut content = vec![0; size + 1];
    reader.read_exact(&mut content)?;
    content.pop();
    Ok(content)
}
