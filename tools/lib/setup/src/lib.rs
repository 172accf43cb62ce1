//! Starting a project: the folders, Makefile, commit hook and guide that `okf-init` writes.
//!
//! It only ever adds, so it is safe in a repository that exists. The files themselves are under `templates/`.
//!
//! ```
//! let project = tempfile::tempdir()?;
//! crate::init(project.path())?;
//! assert!(project.path().join("wiki/conventions.md").is_file());
//! # anyhow::Ok(())
//! ```

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use okf_bundle::git::Git;
use okf_stream::note;
use okf_text::text;

const MAKEFILE: &str = include_str!("templates/wiki.mk");
const GUIDE: &str = include_str!("templates/guide.md");
const HOOK: &str = include_str!("templates/pre-commit.sh");

/// Sets up a project in `dir`, and says which files it wrote.
pub fn init(dir: &Path) -> Result<()> {
    for folder in ["sources", "wiki"] {
        fs::create_dir_all(dir.join(folder)).with_context(|| dir.join(folder).display().to_string())?;
    }
    let mut made = Made(Vec::new());
    let is_new = fs::read_dir(dir.join("wiki"))?.next().is_none();
    made.create(&dir.join("sources/.gitkeep"), "", 0o666)?;
    made.create(&dir.join("wiki/okf.yaml"), include_str!("templates/okf.yaml"), 0o666)?;
    made.create(&dir.join("wiki/conventions.md"), include_str!("templates/conventions.md"), 0o666)?;
    if is_new {
        made.create(&dir.join("wiki/index.md"), include_str!("templates/index.md"), 0o666)?;
    }
    let is_ours = |path: &Path, mark: &str| fs::read_to_string(path).is_ok_and(|text| text.contains(mark));
    let theirs = ["GNUmakefile", "makefile", "Makefile"]
        .iter()
        .any(|name| dir.join(name).exists() && !is_ours(&dir.join(name), "okf-draft"));
    let (makefile, make) = if theirs { ("okf.mk", "make -f okf.mk ") } else { ("Makefile", "make ") };
    made.create(&dir.join(makefile), MAKEFILE, 0o666)?;
    let guide = GUIDE.replace("make ", make);
    for name in ["AGENTS.md", "CLAUDE.md"] {
        made.add_guide(&dir.join(name), &guide)?;
    }

    let git = Git::at(dir);
    if git.run(&["rev-parse", "--git-dir"]).is_err() {
        git.run(&["init", "--quiet"])?;
    }
    let ask = |arguments: &[&str]| git.run(arguments).map(|answer| answer.trim_end_matches('\n').to_owned());
    let (hooks, prefix) =
        (dir.join(ask(&["rev-parse", "--git-path", "hooks"])?), ask(&["rev-parse", "--show-prefix"])?);
    let wiki = format!("'./{}wiki'", prefix.replace('\'', r"'\''"));
    let hook = HOOK.replace("'wiki'", &wiki);
    fs::create_dir_all(&hooks)?;
    let is_taken = hooks.join("pre-commit").symlink_metadata().is_ok() && !is_ours(&hooks.join("pre-commit"), &wiki);
    let path = hooks.join(if is_taken { "pre-commit.okf" } else { "pre-commit" });
    if made.create(&path, &hook, 0o777)? && is_taken {
        note(format!("there is a commit hook already; call {} from it", path.display()));
    }
    made.0.iter().for_each(|path| note(format!("wrote {}", path.display())));
    let next = format!("next, put documents in sources/ and run `{make}ingest`");
    note(if made.0.is_empty() { "everything is in place already" } else { &next });
    Ok(())
}

struct Made(Vec<PathBuf>);

impl Made {
    /// Says whether the file was new.
    fn create(&mut self, path: &Path, text: &str, mode: u32) -> Result<bool> {
        match File::options().write(true).create_new(true).mode(mode).open(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            file => {
                file.and_then(|mut file| file.write_all(text.as_bytes())).with_context(|| path.display().to_string())?
            }
        }
        self.0.push(path.to_owned());
        Ok(true)
    }

    fn add_guide(&mut self, path: &Path, guide: &str) -> Result<()> {
        // One of the two files is often a link to the other.
        if self.create(path, guide, 0o666)? || path.is_symlink() {
            return Ok(());
        }
        let old = fs::read_to_string(path).with_context(|| path.display().to_string())?;
        if !old.contains("<!-- okf:guide -->") {
            let added = text::with_newline(
                &format!("{}\n{guide}", if old.ends_with('\n') { "" } else { "\n" }),
                text::newline_of(&old),
            );
            File::options().append(true).open(path)?.write_all(added.as_bytes())?;
            self.0.push(path.to_owned());
        }
        Ok(())
    }
}
