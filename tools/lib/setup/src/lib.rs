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

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use okf_stream::note;
use okf_text::text;

use installer::Installer;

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
    let root = dir.join(wiki);
    let is_ours = |name: &str| {
        fs::read_to_string(dir.join(name)).is_ok_and(|text| text.contains("okf-draft"))
    };
    let is_taken = ["GNUmakefile", "makefile", "Makefile"]
        .iter()
        .any(|name| dir.join(name).exists() && !is_ours(name));
    let (makefile, make) = if is_taken {
        ("okf.mk", "make -f okf.mk ")
    } else {
        ("Makefile", "make ")
    };
    let is_adopting = existing.is_some() && !is_ours(makefile);
    let mut installer = Installer::new(update);

    git::ensure_repository(dir)?;
    // The scripts of a vault are not what it is about, and an owner who has settings has chosen the sources.
    let listed = okf_bundle::config::Config::in_folder(&root)
        .map(|it| it.sources)
        .unwrap_or_default();
    let mut code = if wiki == "." {
        Vec::new()
    } else {
        code::places(dir, wiki)
    };
    code.retain(|it| !root.join("okf.yaml").exists() || listed.contains(it));
    let sources = if code.is_empty() {
        String::new()
    } else {
        code::setting(&code)
    };
    installer.create(&dir.join("sources/.gitkeep"), "")?;
    let project = if wiki == "." && !root.join(".claims").exists() {
        "project: .\n"
    } else {
        ""
    };
    installer.create(
        &root.join("okf.yaml"),
        &format!("{}{project}{sources}", include_str!("templates/okf.yaml")),
    )?;
    if existing.is_none()
        || fs::read_dir(&root)?
            .flatten()
            .all(|it| it.path().extension().is_none_or(|it| it != "md") && !it.path().is_dir())
    {
        installer.create(
            &root.join("conventions.md"),
            if code.is_empty() {
                include_str!("templates/conventions.md")
            } else {
                include_str!("templates/code-conventions.md")
            },
        )?;
        installer.create(&root.join("index.md"), include_str!("templates/index.md"))?;
    }
    if wiki == "." {
        installer.add_lines(
            &root.join(".okfignore"),
            "/sources/\n/AGENTS.md\n/CLAUDE.md\n",
        )?;
    }
    if is_adopting {
        note(format!(
            "adopted the existing wiki in {}; no page was changed",
            if wiki == "." { dir } else { &root }.display()
        ));
        adopt::record_debt(&root, &mut installer)?;
    }

    // Another tool's indexes, or a vault's lack of any, stay as they are.
    let keeps_indexes = fs::read_to_string(root.join("index.md"))
        .is_ok_and(|index| index.contains("<!-- okf:index"));
    let for_make = wiki.replace('$', "$$").replace('#', "\\#");
    let fit = |rules: &str| {
        let rules = rules.replace("WIKI ?= wiki", &format!("WIKI ?= {for_make}"));
        if keeps_indexes {
            rules
        } else {
            rules.replace("INDEX_TOKENS ?= 2000", "INDEX_TOKENS ?=")
        }
    };
    let earlier = [
        include_str!("templates/0.1/wiki.mk").to_owned(),
        fit(include_str!("templates/without-site/wiki.mk")),
        fit(include_str!("templates/without-code/wiki.mk")),
        fit(include_str!("templates/without-review/wiki.mk")),
    ];
    installer.install(&dir.join(makefile), &fit(MAKEFILE), &earlier, 0o666)?;
    let fill = |text: &str| {
        text.replace("make ", make)
            .replace("WIKI/", &format!("{}/", text::shell_word(wiki)))
            .replace("WIKI", &text::shell_word(wiki))
    };
    let guide = if code.is_empty() {
        fill(GUIDE)
    } else {
        fill(&GUIDE.replace(
            "is compiled from `sources/`.",
            "explains this project's code. Once that has changed, start with `make refresh`.",
        ))
    };
    for name in ["AGENTS.md", "CLAUDE.md"] {
        installer.add_guide(
            &dir.join(name),
            &guide,
            &[
                include_str!("templates/0.1/guide.md").replace("make ", make),
                fill(include_str!("templates/without-site/guide.md")),
            ],
        )?;
    }
    for folder in SKILL_FOLDERS {
        installer.install(
            &dir.join(folder).join("SKILL.md"),
            &fill(SKILL),
            &[
                fill(include_str!("templates/without-site/skill.md")),
                fill(include_str!("templates/without-review/skill.md")),
            ],
            0o666,
        )?;
    }
    git::set_up(dir, wiki, &mut installer)?;
    Ok(installer.finish(&match code.as_slice() {
        [] => format!("next, put documents in sources/ and run `{make}ingest`"),
        _ => format!(
            "the wiki is about {}; next, ask your agent to follow AGENTS.md, or run `{make}ingest`",
            code.join(", ")
        ),
    }))
}
