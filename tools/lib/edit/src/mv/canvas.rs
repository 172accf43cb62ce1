//! Obsidian's canvases, whose cards show files and hold Markdown.

use anyhow::{Context, Result};
use okf_bundle::Page;
use okf_text::text;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Relinker;

#[derive(Deserialize)]
struct Canvas<'a> {
    #[serde(borrow, default)]
    nodes: Vec<Card<'a>>,
}

/// The values stay as they were spelled, so that each can be replaced in its place.
#[derive(Deserialize)]
struct Card<'a> {
    #[serde(borrow)]
    file: Option<&'a RawValue>,
    subpath: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
}

/// The text of a canvas that was at `from`, with each card on the file or heading that it showed.
pub fn repair(relinker: &Relinker, json: &str, from: &str) -> Result<String> {
    if json.trim().is_empty() {
        return Ok(json.to_owned());
    }
    let canvas: Canvas =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).context("not a canvas")?;
    let read = |raw: &RawValue| serde_json::from_str::<String>(raw.get()).unwrap_or_default();
    let mut edits = Vec::new();
    let mut replace = |raw: &RawValue, new: &str| {
        if read(raw) != new {
            let start = raw.get().as_ptr().addr() - json.as_ptr().addr();
            let span = start..start + raw.get().len();
            edits.push((span, serde_json::json!(new).to_string()));
        }
    };
    for card in &canvas.nodes {
        if let Some(raw) = card.file {
            let rest = card.subpath.map(read).unwrap_or_default();
            let (file, rest) = relinker.follow(&read(raw), &rest);
            replace(raw, &file);
            if let Some(subpath) = card.subpath {
                replace(subpath, &rest);
            }
        }
        if let Some(raw) = card.text {
            let (to, _) = relinker.follow(from, "");
            replace(raw, &relinker.repair(&Page::plain(read(raw)), from, &to)?);
        }
    }
    Ok(text::splice(json, edits))
}
