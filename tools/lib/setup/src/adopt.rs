//! Taking a wiki that is there as it is.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use okf_bundle::debt::{self, Debt};
use okf_bundle::walk::Walk;
use okf_bundle::{Page, files};
use okf_stream::{Record, process};
use okf_text::limits;

use crate::installer::Installer;

/// The wiki that a project has already, as a path from it.
pub fn find_wiki(dir: &Path) -> Result<Option<String>> {
    let is_wiki = |folder: &Path| {
        okf_bundle::is_marked(folder)
            || folder.join(".claims").is_dir()
            || folder.join("WIKI.md").is_file()
    };
    if is_wiki(&dir.join("wiki")) {
        return Ok(Some("wiki".into()));
    }
    if is_wiki(dir) {
        return Ok(Some(".".into()));
    }
    if dir.join("wiki").is_dir() {
        return Ok(Some("wiki".into()));
    }
    let listing = std::fs::read_dir(dir)?.collect::<Result<Vec<_>, _>>()?;
    let names = listing
        .iter()
        .filter(|entry| is_wiki(&entry.path()))
        .filter_map(|entry| entry.file_name().into_string().ok());
    let names: Vec<String> = names
        .filter(|name| !name.contains(char::is_control))
        .collect();
    ensure!(
        names.len() < 2,
        "{} has several wikis ({}); run okf-init on one of them",
        dir.display(),
        names.join(", ")
    );
    Ok(names
        .into_iter()
        .next()
        .or_else(|| is_vault(dir).then(|| ".".into())))
}

/// A vault that was copied without its settings: mostly notes, many of which link by name.
fn is_vault(dir: &Path) -> bool {
    const SAMPLE: usize = 400;
    let walk = Walk::plain(
        dir,
        &okf_bundle::walk::Ignores::above(dir, dir, &[".gitignore"]),
    );
    let files: Vec<String> = walk
        .filter(|file| !file.starts_with("sources/"))
        .take(SAMPLE)
        .collect();
    let notes: Vec<&String> = files.iter().filter(|file| file.ends_with(".md")).collect();
    let links_by_name = |file: &&&String| {
        let page = Page::from_bytes(files::read(&dir.join(file), limits::PAGE));
        okf_bundle::field_links(&page)
            .iter()
            .chain(page.links())
            .any(|link| link.by_name)
    };
    let linking = notes.iter().filter(links_by_name).count();
    linking > 0 && linking * 4 >= notes.len() && notes.len() * 2 >= files.len()
}

/// Writes down what the gates would hold against the wiki today.
pub fn record_debt(root: &Path, installer: &mut Installer) -> Result<()> {
    let ask = |tool: &str, filter: &str| -> Result<Vec<Record>> {
        let mut command = process::sibling(tool);
        let output = command
            .args(["--format", "json", "--where", filter, "--root"])
            .arg(root)
            .arg("--")
            .arg(root)
            .output();
        let printed = output
            .with_context(|| format!("adopting a wiki needs {tool}"))?
            .stdout;
        Ok(serde_json::Deserializer::from_slice(&printed)
            .into_iter()
            .collect::<Result<_, _>>()?)
    };
    let mut debt = Debt::default();
    for finding in ask(
        "okf-lint",
        r#".severity == "error" and .rule != "contradiction-unresolved""#,
    )? {
        debt.add_finding(
            &finding.text("id").unwrap_or_default(),
            &finding.text("rule").unwrap_or_default(),
        );
    }
    for claim in ask(
        "okf-claims",
        r#".state == "stale" or .state == "unresolved""#,
    )? {
        debt.add_claim(&claim.text("claim").unwrap_or_default());
    }
    debt.render().map_or(Ok(()), |text| {
        installer.create(&root.join(debt::FILE), &text)
    })
}
