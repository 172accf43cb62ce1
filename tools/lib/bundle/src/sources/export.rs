//! Exports of Notion and Confluence. Each export has new paths, so a page is known by the id in its file's name.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use okf_stream::Cache;
use okf_text::{markdown, paths, text};

use super::archive;
use crate::links::{has_scheme, split_href};

/// Whether a source is known by its id in such an export, and not by a path.
pub fn is_export_key(file: &str) -> bool {
    file.starts_with("notion:") || file.starts_with("confluence:")
}

/// `Refunds 1590…aa7d` as its title and its id. A database has a second file with all its rows, which ends in `_all`.
pub fn split_notion_name(stem: &str) -> Option<(&str, &str)> {
    let (title, id) = stem.trim_end_matches("_all").rsplit_once(' ')?;
    (id.len() == 32 && id.bytes().all(|it| it.is_ascii_hexdigit())).then_some((title, id))
}

fn notion_key(path: &str) -> Option<String> {
    let name = paths::name(path);
    let (stem, extension) = name.rsplit_once('.')?;
    match (split_notion_name(stem), extension) {
        (Some((_, id)), "html" | "md") => Some(format!("notion:{id}")),
        (Some((_, id)), "csv") => Some(format!("notion:{id}.csv")),
        _ => split_notion_name(paths::name(paths::folder(path)))
            .map(|(_, page)| format!("notion:{page}/{name}")),
    }
}

/// The key of a file that is attached to a page whose folder has no id, as Notion has exported them since late 2025.
fn attachment_key(path: &Path) -> Option<String> {
    static PAGE_IDS: LazyLock<Cache<PathBuf, Option<String>>> = LazyLock::new(Cache::default);
    let folder = path.parent()?;
    let id = PAGE_IDS.get(folder.to_owned(), || id_beside(folder));
    Some(format!(
        "notion:{}/{}",
        id.as_deref()?,
        path.file_name()?.to_str()?
    ))
}

/// The id of the one page that lies beside a folder, and has its name.
fn id_beside(folder: &Path) -> Option<String> {
    let title = folder.file_name()?.to_str()?;
    let id_of = |name: String| {
        let stem = name.strip_suffix(".md").or(name.strip_suffix(".html"))?;
        split_notion_name(stem)
            .filter(|(own, _)| *own == title)
            .map(|(_, id)| id.to_owned())
    };
    let mut ids = archive::names_starting_as(folder)
        .into_iter()
        .filter_map(id_of);
    ids.next().filter(|first| ids.all(|other| other == *first))
}

/// The key of what a link of a Notion page leads to. A file in a folder with no id is attached to that page itself.
fn notion_link_key(path: &str, own_key: &str) -> Option<String> {
    let (folder, name) = path.split_once('/').unwrap_or_default();
    let is_attached =
        !matches!(folder, "" | "." | "..") && !name.contains('/') && !own_key.contains(['/', '.']);
    notion_key(path).or_else(|| is_attached.then(|| format!("{own_key}/{name}")))
}

/// `Title_9273401.html`, or `9273401.html` where the title is not ASCII.
fn confluence_key(path: &str) -> Option<String> {
    let stem = paths::name(path).strip_suffix(".html")?;
    let id = stem.rsplit('_').next()?;
    (id.len() >= 4 && id.bytes().all(|it| it.is_ascii_digit())).then(|| format!("confluence:{id}"))
}

/// What a file is to an export.
pub enum Role {
    Page(String),
    /// Notion's list of the files, which names the export itself and so differs each time.
    Manifest,
    None,
}

pub fn role_of(path: &Path) -> Role {
    let name = path.to_string_lossy();
    if let Some(key) = notion_key(&name).or_else(|| attachment_key(path)) {
        return Role::Page(key);
    }
    let key = confluence_key(&name);
    if key.is_none() && paths::name(&name) != "index.html" {
        return Role::None;
    }
    // A file that cannot be read fails again, and is named, when it is opened as a source.
    let bytes = archive::read(path).unwrap_or_default();
    let html = String::from_utf8_lossy(&bytes);
    let (_, rest) = html.split_once("<title>").unwrap_or_default();
    let (title, _) = rest.split_once("</title>").unwrap_or_default();
    match key {
        _ if title.starts_with("Export-") && html.contains("Workspace identifier") => {
            Role::Manifest
        }
        _ if !html.contains("aui-page-panel") || !html.contains("id=\"main-content\"") => {
            Role::None
        }
        Some(key) => Role::Page(key),
        None => Role::Page(format!("confluence:{}", text::slug(title))),
    }
}

/// The Markdown of an exported page, with each link to another page leading to that page's key.
pub fn with_keyed_links(markdown: &str, own_key: &str) -> String {
    let body = markdown::Body::scan(markdown, 0);
    let mut edits = Vec::new();
    let key_of = |path: &str| match own_key.starts_with("notion:") {
        true => notion_link_key(path, own_key),
        false => confluence_key(path),
    };
    for link in &body.links {
        if link.by_name || link.destination.is_empty() || has_scheme(&link.href) {
            continue;
        }
        if let Some(key) = key_of(&paths::decode(split_href(&link.href, false).0)) {
            let href = paths::encode(&key).replacen("%3A", ":", 1);
            edits.push((link.destination.clone(), href));
        }
    }
    text::splice(markdown, edits)
}
