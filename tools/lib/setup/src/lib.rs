//! Starting a project: the folders, Makefile, commit hook, merge driver and guide that `okf-init` writes.
//!
//! It only adds, or renews what is still as a release wrote it, so it is safe in a repository that exists. The files
//! themselves are under `templates/`.
//!
//! ```
//! let project = tempfile::tempdir()?;
//! okf_setup::init(project.path(), false)?;
//! assert!(project.path().join("wiki/conventions.md").is_file());
//! # anyhow::Ok(())
//! ```

mod adopt;
mod code;
mod git;
mod installer;
mod released;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use okf_stream::note;

use installer::Installer;
use released::{ABOUT, Fitting};

const MAKEFILE: &str = include_str!("templates/wiki.mk");
const GUIDE: &str = include_str!("templates/guide.md");
const SKILL: &str = include_str!("templates/skill.md");
/// Where Claude Code and Codex look for the skills of a project.
const SKILL_FOLDERS: [&str; 2] = [".claude/skills/okf-wiki", ".agents/skills/okf-wiki"];

/// Sets up a project in `dir`, and says which files it wrote. With `update`, it gives a diff for each that it left.
pub fn init(dir: &Path, update: bool) -> Result<String> {
    fs::create_dir_all(dir).with_context(|| dir.display().to_string())?;
    let existing = adopt::find_wiki(dir)?;
    let wiki = existing.as_deref().unwrap_or("wiki");
    let is_ours =
        |name: &str| fs::read_to_string(dir.join(name)).is_ok_and(|it| it.contains("okf-draft"));
    let is_taken = ["GNUmakefile", "makefile", "Makefile"]
        .iter()
        .any(|it| dir.join(it).exists() && !is_ours(it));
    let (makefile, make) = if is_taken {
        ("okf.mk", "make -f okf.mk ")
    } else {
        ("Makefile", "make ")
    };
    let (mut installer, root) = (Installer::new(update), dir.join(wiki));
    git::ensure_repository(dir)?;
    let code = start_wiki(dir, wiki, existing.is_none(), &mut installer)?;
    if existing.is_some() && !is_ours(makefile) {
        let shown = if wiki == "." { dir } else { &root }.display();
        note(format!(
            "adopted the existing wiki in {shown}; no page was changed"
        ));
        adopt::record_debt(&root, &mut installer)?;
    }
    let fitting = Fitting {
        wiki: wiki.to_owned(),
        make,
        for_hook: git::quoted_for_hook(dir, wiki)?,
        // Another tool's indexes, or a vault's lack of any, stay as they are.
        keeps_indexes: fs::read_to_string(root.join("index.md"))
            .is_ok_and(|it| it.contains("<!-- okf:index")),
    };
    installer.install(&dir.join(makefile), MAKEFILE, &fitting, 0o666)?;
    let guide = GUIDE.replace(ABOUT[0], ABOUT[usize::from(!code.is_empty())]);
    for name in ["AGENTS.md", "CLAUDE.md"] {
        installer.add_guide(&dir.join(name), &guide, &fitting)?;
    }
    for folder in SKILL_FOLDERS {
        installer.install(&dir.join(folder).join("SKILL.md"), SKILL, &fitting, 0o666)?;
    }
    git::set_up(dir, &fitting, &mut installer)?;
    Ok(installer.finish(&match code.join(", ") {
        none if none.is_empty() => format!("next, put documents in sources/ and run `{make}ingest`"),
        code => format!("the wiki is about {code}; next, ask your agent to follow AGENTS.md, or run `{make}ingest`"),
    }))
}

/// Writes the wiki's own first files, where it lacks them. Gives the places of the code that it is about.
fn start_wiki(
    dir: &Path,
    wiki: &str,
    is_new: bool,
    installer: &mut Installer,
) -> Result<Vec<String>> {
    let (root, is_vault) = (dir.join(wiki), wiki == ".");
    // The scripts of a vault are not what it is about, and an owner who has settings has chosen the sources.
    let listed = okf_bundle::config::Config::in_folder(&root)
        .map(|it| it.sources)
        .unwrap_or_default();
    let mut code = if is_vault {
        Vec::new()
    } else {
        code::places(dir, wiki)
    };
    code.retain(|it| !root.join("okf.yaml").exists() || listed.contains(it));
    let (sources, conventions) = match code.is_empty() {
        true => (String::new(), include_str!("templates/conventions.md")),
        false => (
            code::setting(&code),
            include_str!("templates/code-conventions.md"),
        ),
    };
    installer.create(&dir.join("sources/.gitkeep"), "")?;
    let project = if is_vault && !root.join(".claims").exists() {
        "project: .\n"
    } else {
        ""
    };
    installer.create(
        &root.join("okf.yaml"),
        &format!("{}{project}{sources}", include_str!("templates/okf.yaml")),
    )?;
    let is_content =
        |it: fs::DirEntry| it.path().is_dir() || it.path().extension().is_some_and(|it| it == "md");
    if is_new || !fs::read_dir(&root)?.flatten().any(is_content) {
        installer.create(&root.join("conventions.md"), conventions)?;
        installer.create(&root.join("index.md"), include_str!("templates/index.md"))?;
    }
    if is_vault {
        installer.add_lines(
            &root.join(".okfignore"),
            "/sources/\n/AGENTS.md\n/CLAUDE.md\n",
        )?;
    }
    Ok(code)
}
