//! Jupyter notebooks: their prose, their code, and what the code printed.

use anyhow::{Context, Result};
use okf_ingest::source::convert::Converted;
use okf_text::markdown::escape;
use serde_json::Value;

use crate::draft::Draft;

/// A text is stored whole, or as a list of its lines.
fn text_of(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn read(json: &str) -> Result<Converted> {
    let notebook: Value = serde_json::from_str(json).context("not a whole notebook")?;
    let cells = notebook["cells"]
        .as_array()
        .context("not a notebook of format 4: it has no cells")?;
    let about = &notebook["metadata"];
    let language = about["language_info"]["name"]
        .as_str()
        .or(about["kernelspec"]["language"].as_str())
        .unwrap_or_default();
    let mut draft = Draft::default();
    let listing = |language: &str, code: &str| {
        if code.trim().is_empty() {
            String::new()
        } else {
            escape::code_block(language, code)
        }
    };
    for (index, cell) in cells.iter().enumerate() {
        draft.start(format!("cell {}", index + 1));
        let source = text_of(&cell["source"]);
        draft.add(&if cell["cell_type"] == "markdown" {
            source
        } else {
            listing(language, &source)
        });
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let data = &output["data"];
            draft.add(&match output["ename"].as_str() {
                Some(error) => listing("text", &format!("{error}: {}", text_of(&output["evalue"]))),
                None if !data["text/markdown"].is_null() => text_of(&data["text/markdown"]),
                None => listing(
                    "text",
                    &(text_of(&output["text"]) + &text_of(&data["text/plain"])),
                ),
            });
        }
    }
    draft.converted.title = about["title"].as_str().map(str::to_owned);
    draft.converted.facts.author = about["authors"][0]["name"].as_str().map(str::to_owned);
    Ok(draft.converted)
}
