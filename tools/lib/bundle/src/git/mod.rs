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

/// Those of `git rev-parse --local-env-vars` that name a repository, less their `GIT_`.
const REPOSITORY_VARIABLES: &str = "DIR WORK_TREE IMPLICIT_WORK_TREE INDEX_FILE COMMON_DIR OBJECT_DIRECTORY \
    ALTERNATE_OBJECT_DIRECTORIES GRAFT_FILE SHALLOW_FILE PREFIX";

/// A git work tree. Paths in and out start at its top.
pub struct Git {
    pub top: PathBuf,
    objects: Mutex<Option<Child>>,
}

impl Git {
    /// The work tree whose top is `top`.
    pub fn at(top: &Path) -> Git {
        Git {
            top: top.to_owned(),
            objects: Mutex::default(),
        }
    }

    /// The work tree around a bundle.
    pub fn around(root: &Root) -> Result<Git> {
        let git = root.work_tree.as_deref().map(Git::at);
        git.with_context(|| format!("{}: not in a git repository", root.shown))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.top).arg("--literal-pathspecs");
        // A repository may come from a stranger, and its file-system monitor is a command.
        command.args(["-c", "core.fsmonitor=false"]);
        command.args(["-c", "log.showSignature=false"]);
        command.env("GIT_OPTIONAL_LOCKS", "0").args(arguments);
        if self.inherits_another_repository() {
            for variable in REPOSITORY_VARIABLES.split(' ') {
                command.env_remove(format!("GIT_{variable}"));
            }
        }
        command
    }

    /// A hook is told by variables which repository and index are meant. They must stay for the hook's own repository,
    /// since `commit -a` stages into a temporary index, and must go for any other, such as a submodule.
    fn inherits_another_repository(&self) -> bool {
        let named = |variable| std::env::var_os(variable).map(|path| self.top.join(path));
        let index_folder =
            named("GIT_INDEX_FILE").and_then(|index| index.parent().map(Path::to_owned));
        let Some(inherited) = named("GIT_DIR").or(index_folder) else {
            return false;
        };
        let dot_git = self.top.join(".git");
        let pointer = std::fs::read_to_string(&dot_git).unwrap_or_default();
        let own = pointer
            .strip_prefix("gitdir: ")
            .map_or(dot_git, |path| self.top.join(path.trim_end()));
        let is_scratch_folder = inherited.is_dir() && !inherited.join("HEAD").exists();
        !is_scratch_folder && inherited.canonicalize().ok() != own.canonicalize().ok()
    }

    /// What git tracks and has not put on disk: empty submodules, and what a sparse checkout leaves out.
    pub fn not_checked_out(&self) -> Result<Vec<PathBuf>> {
        let mut left_out = Vec::new();
        for entry in self.list(&["ls-files", "-z", "--stage", "-t"])? {
            let Some((about, file)) = entry.split_once('\t') else {
                continue;
            };
            let path = self.top.join(file);
            let is_empty_submodule = about.contains(" 160000 ") && !path.join(".git").exists();
            if is_empty_submodule || about.starts_with('S') {
                left_out.push(path);
            }
        }
        Ok(left_out)
    }

    /// Runs git, and gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).stdin(Stdio::null()).output();
        let output = output.context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let printed = self.run(arguments)?;
        Ok(printed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The commit that a revision names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let found = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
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

    /// The files that git tracks, or would on `git add`.
    pub fn kept(&self) -> Result<Vec<String>> {
        self.list(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ])
    }

    /// The files and whole folders that git ignores, by any of its settings.
    pub fn ignored(&self) -> Result<Vec<String>> {
        self.list(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])
    }

    /// The commits at which a shallow clone is cut off. Git shows each as if it had added every file.
    pub fn shallow_ends(&self) -> Vec<String> {
        let file = self
            .run(&["rev-parse", "--git-path", "shallow"])
            .unwrap_or_default();
        let listed = std::fs::read_to_string(self.top.join(file.trim_end())).unwrap_or_default();
        listed.lines().map(str::to_owned).collect()
    }

    /// The files that differ from a revision, uncommitted and untracked ones included.
    pub fn changed_since(&self, revision: &str) -> Result<Vec<String>> {
        let tracked = match self.commit(revision) {
            Some(commit) => self.list(&[
                "diff",
                "-z",
                "--name-only",
                "--no-renames",
                "--no-ext-diff",
                &commit,
                "--",
            ])?,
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
    let pipes = child.stdin.as_mut().zip(child.stdout.as_mut());
    let (stdin, stdout) = pipes.context("no pipe to git")?;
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
