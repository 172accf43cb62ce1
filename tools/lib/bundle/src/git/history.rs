//! Commits, and the files that they changed.

use anyhow::Result;
use jiff::Timestamp;

use super::Git;

/// One file's part in a commit, or in the uncommitted work.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// `A`, `M`, `D`, `R` or `T`, as git prints it.
    pub status: char,
    pub old_path: String,
    pub path: String,
    /// None for a file that is new.
    pub old_blob: Option<String>,
}

impl FileChange {
    /// A file that git does not track yet.
    pub fn added(path: String) -> FileChange {
        FileChange {
            status: 'A',
            old_path: path.clone(),
            path,
            old_blob: None,
        }
    }
}

/// A commit.
#[derive(Debug)]
pub struct Commit {
    pub hash: String,
    pub at: Timestamp,
    pub author: String,
    pub subject: String,
    /// The `Wiki-Op:` trailer.
    pub operation: Option<String>,
    pub changes: Vec<FileChange>,
}

/// The options that make git print changes as `changes` reads them.
const RAW: [&str; 5] = [
    "-z",
    "--raw",
    "--no-abbrev",
    "--find-renames",
    "--no-ext-diff",
];

impl Git {
    /// The commits that `arguments` select, newest first; none before the first commit.
    pub fn log(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        if self.commit("HEAD").is_none() {
            return Ok(Vec::new());
        }
        self.commits(&[&["--root", "--no-follow"], &RAW[..], arguments].concat())
    }

    /// Those that changed some lines of a file, as the last commit has them. They come with no changes.
    pub fn log_of_lines(
        &self,
        file: &str,
        (from, to): crate::Lines,
        arguments: &[&str],
    ) -> Result<Vec<Commit>> {
        let range = format!("-L{from},{to}:{file}");
        self.commits(
            &[
                &["-z", "--no-patch", "--no-ext-diff", "--no-textconv", &range],
                arguments,
            ]
            .concat(),
        )
    }

    fn commits(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        let format = "--format=%x01%H%x00%at%x00%an%x00%s%x00%(trailers:key=Wiki-Op,valueonly,separator=%x2c)";
        let printed = self.list(&[&["log", format], arguments].concat())?;
        let mut fields = printed.iter().map(String::as_str).peekable();
        let mut commits = Vec::new();
        while let Some(hash) = fields.next() {
            let Some(hash) = hash.trim_start().strip_prefix('\x01') else {
                continue;
            };
            let [seconds, author, subject, operation] =
                std::array::from_fn(|_| fields.next().unwrap_or_default().trim().to_owned());
            let at = Timestamp::from_second(seconds.parse()?)?;
            let operation = Some(operation).filter(|it| !it.is_empty());
            commits.push(Commit {
                hash: hash.to_owned(),
                at,
                author,
                subject,
                operation,
                changes: changes(&mut fields),
            });
        }
        Ok(commits)
    }

    /// The files that each of the last commits changed. It is quicker than the log, since it looks for no renames.
    pub fn files_of_last(&self, commits: usize) -> Result<Vec<Vec<String>>> {
        let most = format!("--max-count={commits}");
        let log = [
            "log",
            "-z",
            "--no-merges",
            "--no-renames",
            "--name-only",
            "--format=%x01",
            &most,
        ];
        let printed = self.run(&log)?;
        let files = |commit: &str| {
            let names = commit.split('\0').map(|it| it.trim_start_matches('\n'));
            names
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect()
        };
        Ok(printed.split('\x01').map(files).collect())
    }

    /// What `git diff` finds with these arguments.
    pub fn diff(&self, arguments: &[&str]) -> Result<Vec<FileChange>> {
        let printed = self.list(&[&["diff"], &RAW[..], arguments, &["--"]].concat())?;
        Ok(changes(&mut printed.iter().map(String::as_str).peekable()))
    }
}

fn changes<'a>(fields: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>) -> Vec<FileChange> {
    let mut changes = Vec::new();
    while let Some(header) = fields.next_if(|field| field.trim_start().starts_with(':')) {
        let words: Vec<&str> = header.split_whitespace().collect();
        let status = words.last().and_then(|word| word.chars().next());
        let status = status.unwrap_or('M');
        let old_path = fields.next().unwrap_or_default().to_owned();
        let path = if matches!(status, 'R' | 'C') {
            fields.next().unwrap_or_default().to_owned()
        } else {
            old_path.clone()
        };
        let old_blob = words.get(2).filter(|id| id.contains(|digit| digit != '0'));
        changes.push(FileChange {
            status,
            old_path,
            path,
            old_blob: old_blob.map(|id| (*id).to_owned()),
        });
    }
    changes
}
