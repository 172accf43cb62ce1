//! Word, PowerPoint and Excel files, OpenDocument, RTF and EPUB, through `anydoc`.

use std::sync::{Mutex, PoisonError};

use anydoc::Format;
use anyhow::Result;
use okf_ingest::source::convert::{Converted, Facts};
use okf_text::markdown::{self, escape};
use okf_text::{paths, text};

use crate::draft::Draft;
use crate::package::{Package, elements};

/// `anydoc` does not say where a slide starts, so each is given a first paragraph of this word, which is taken out again.
const SLIDE_MARK: &str = "OKFSLIDESTART";

/// What `anydoc` skips, it tells only to the log.
struct Warnings(Mutex<Vec<String>>);
static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));

impl log::Log for Warnings {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.target().starts_with("anydoc")
    }

    fn log(&self, record: &log::Record) {
        let message = record.args().to_string();
        // The pictures were left out on purpose.
        if self.enabled(record.metadata())
            && !message.contains("image")
            && !message.contains("media/")
        {
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(message);
        }
    }

    fn flush(&self) {}
}

pub fn read(bytes: &[u8], format: Format) -> Result<Converted> {
    if log::set_logger(&WARNINGS).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let package = Package::open(bytes)?;
    let prepared = match (&package, format) {
        (Some(package), Format::Pptx) => Some(package.repacked(with_slide_mark)?),
        (Some(package), Format::Excel) if package.part("workbook.xml").is_some() => {
            Some(package.repacked(with_all_shown)?)
        }
        _ => None,
    };
    let markdown = anydoc::to_markdown_bytes(prepared.as_deref().unwrap_or(bytes), format)?;
    let markdown = crate::equations::tidy(&markdown);
    let mut draft = Draft::default();
    match format {
        Format::Pptx => add_slides(&mut draft, &markdown),
        Format::Excel | Format::Ods => add_sheets(&mut draft, &markdown, package.as_ref()),
        _ => draft.add(&markdown),
    }
    if let Some(package) = &package {
        add_comments(&mut draft, package);
        describe(&mut draft.converted, package);
    }
    draft.converted.warnings =
        std::mem::take(&mut WARNINGS.0.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(draft.converted)
}

fn with_slide_mark(name: &str, xml: &str) -> String {
    if !paths::folder(name).ends_with("/slides") {
        return xml.to_owned();
    }
    let drawing = "http://schemas.openxmlformats.org/drawingml/2006/main";
    let shape = format!(
        r#"<p:sp><p:txBody xmlns:a="{drawing}"><a:p><a:r><a:t>{SLIDE_MARK}</a:t></a:r></a:p></p:txBody></p:sp>"#
    );
    xml.replacen("<p:spTree>", &format!("<p:spTree>{shape}"), 1)
}

/// Rows that a filter hides, and hidden columns and sheets, are still what the workbook says.
fn with_all_shown(_: &str, xml: &str) -> String {
    let hiding = [
        " hidden=\"1\"",
        " hidden=\"true\"",
        " state=\"hidden\"",
        " state=\"veryHidden\"",
    ];
    hiding
        .iter()
        .fold(xml.to_owned(), |xml, attribute| xml.replace(attribute, ""))
}

fn add_slides(draft: &mut Draft, markdown: &str) {
    let mut slides = vec![String::new()];
    for line in markdown.split_inclusive('\n') {
        match slides.last_mut() {
            Some(slide) if !line.contains(SLIDE_MARK) => slide.push_str(line),
            _ => slides.push(String::new()),
        }
    }
    for (number, slide) in slides.iter().enumerate() {
        if number > 0 {
            draft.start(format!("slide {number}"));
        }
        draft.add(slide);
    }
}

/// Each of several sheets comes under a heading with its name, and a single one under none.
fn add_sheets(draft: &mut Draft, markdown: &str, package: Option<&Package>) {
    let blocks: Vec<String> = markdown
        .split("\n\n")
        .map(|block| with_its_head(block).unwrap_or(block.to_owned()))
        .collect();
    let markdown = &blocks.join("\n\n");
    let named = package
        .and_then(|it| it.part("workbook.xml"))
        .map(|xml| elements(xml, "sheet"))
        .unwrap_or_default();
    if let [only] = named.as_slice() {
        draft.start(format!(
            "sheet {}",
            only.attributes.get("name").map_or("1", String::as_str)
        ));
    }
    let mut from = 0;
    for heading in markdown::Body::scan(markdown, 0).headings {
        draft.add(&markdown[from..heading.span.start]);
        draft.start(format!("sheet {}", heading.text));
        from = heading.span.start;
    }
    draft.add(&markdown[from..]);
}

/// A sheet with a title above its columns comes as a table with a blank head. The first row that fills most columns is
/// made its head, and those above it become text.
fn with_its_head(table: &str) -> Option<String> {
    let lines: Vec<&str> = table.lines().collect();
    let [blank, rule, rows @ ..] = lines.as_slice() else {
        return None;
    };
    let filled = |row: &str| {
        row.trim_matches('|')
            .split(" | ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    if !blank.starts_with('|') || blank.contains(|c| c != '|' && c != ' ') {
        return None;
    }
    let width = blank.matches('|').count() - 1;
    let head = rows.iter().position(|row| filled(row).len() * 2 > width)?;
    // A row with figures is data, and then the sheet has no head.
    if filled(rows[head])
        .iter()
        .any(|cell| cell.parse::<f64>().is_ok() && cell.len() != "2026".len())
    {
        return None;
    }
    let notes = rows[..head]
        .iter()
        .map(|row| filled(row).join(" "))
        .filter(|note| !note.is_empty());
    let notes: String = notes
        .map(|note| escape::line_start(&note) + "\n\n")
        .collect();
    Some(format!(
        "{notes}{}\n{rule}\n{}",
        rows[head],
        rows[head + 1..].join("\n")
    ))
}

/// What reviewers wrote in the margin of a document, or on the cells of a sheet.
fn add_comments(draft: &mut Draft, package: &Package) {
    let parts = package
        .0
        .iter()
        .filter(|(name, _)| paths::name(name).starts_with("comment"));
    let mut list = String::new();
    for comment in parts
        .flat_map(|(_, xml)| elements(xml, "comment"))
        .filter(|it| !it.text.trim().is_empty())
    {
        let by = ["author", "ref"]
            .iter()
            .find_map(|key| comment.attributes.get(*key))
            .map_or(String::new(), |by| format!("{by}: "));
        list += &format!(
            "- {}\n",
            escape::inline(&text::one_line(&(by + &comment.text)))
        );
    }
    if !list.is_empty() {
        draft.start("comments");
        draft.add(&format!("## Comments\n\n{list}"));
    }
}

/// All three kinds of package describe themselves in Dublin Core.
fn describe(converted: &mut Converted, package: &Package) {
    let Some(xml) = ["docProps/core.xml", ".opf", "meta.xml"]
        .iter()
        .find_map(|ending| package.part(ending))
    else {
        return;
    };
    let first = |names: &[&str]| {
        names
            .iter()
            .flat_map(|name| elements(xml, name))
            .map(|it| text::one_line(&it.text))
            .find(|it| !it.is_empty())
    };
    // A template leaves its own title behind, so the one that the reader sees comes first.
    let is_book = package.part(".opf").is_some();
    converted.title = first(&["title"]).filter(|title| {
        (is_book || !converted.text.starts_with("# ")) && title != "PowerPoint Presentation"
    });
    let date = first(&["modified", "date", "created", "creation-date"])
        .map(|it| it.chars().take(10).collect());
    converted.facts = Facts {
        date,
        author: first(&["initial-creator", "creator"]),
        url: None,
    };
    if let Some(blurb) = first(&["description"]).filter(|_| is_book) {
        converted.text += &format!(
            "\n## About this book\n\n{}\n",
            escape::line_start(&escape::inline(&blurb))
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_above_the_columns_is_not_their_head() {
        let table = "|  |  |  |\n|---|---|---|\n| Stock |  |  |\n|  |  |  |\n| Tea | Tins | 2026 |\n| Assam | 4 | 7 |";
        let mended = "Stock\n\n| Tea | Tins | 2026 |\n|---|---|---|\n| Assam | 4 | 7 |";
        assert_eq!(super::with_its_head(table).as_deref(), Some(mended));
        assert_eq!(
            super::with_its_head("|  |  |\n|---|---|\n| Assam | 4 |"),
            None
        );
    }
}
