//! PDF, through `pdf-inspector`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use okf_ingest::source::convert::{Converted, HINT};
use okf_text::paths;

use crate::draft::Draft;

pub fn read(bytes: &[u8]) -> Result<Converted> {
    let mut options = pdf_inspector::PdfOptions::default();
    options.markdown.include_page_numbers = true;
    // What looks like a page number or a running head may be a figure in a table, or a row that every page has.
    options.markdown.remove_page_numbers = false;
    options.markdown.strip_headers_footers = false;
    options.markdown.detect_underline = false;
    let read =
        pdf_inspector::process_pdf_mem_with_options(bytes, options).context("not a whole PDF")?;
    let mut pages = pages_of(read.markdown.as_deref().unwrap_or_default());
    // A first look takes a page with little text for a scan, and then gives none of it.
    let doubted: Vec<u32> = (0..read.page_count)
        .filter(|page| !pages.contains_key(&(page + 1)))
        .collect();
    let mut scans = Vec::new();
    if !doubted.is_empty() {
        for page in pdf_inspector::extract_pages_markdown_mem(bytes, Some(&doubted))?.pages {
            if page.markdown.trim().is_empty() {
                scans.push((page.page + 1).to_string());
            } else {
                pages.insert(page.page + 1, page.markdown);
            }
        }
    }
    ensure!(
        !pages.is_empty(),
        "the PDF has no text, so it may be a scan; {HINT}"
    );
    let mut draft = Draft::default();
    for (number, markdown) in pages {
        draft.start(format!("page {number}"));
        draft.add(&markdown);
    }
    let mut converted = draft.converted;
    if !scans.is_empty() {
        converted.warnings.push(format!(
            "no text on page {}, which may be a scan; {HINT}",
            scans.join(", ")
        ));
    }
    if read.has_encoding_issues {
        converted.warnings.push(
            "some of its fonts do not say which letters they show, so words may be garbled".into(),
        );
    }
    // Printer drivers give the name of the file that was printed as the title.
    let is_title = |title: &String| {
        title.contains(' ') && paths::extension(title).is_none_or(|it| it.len() > 4)
    };
    converted.title = read.title.filter(is_title);
    converted.facts.author = read.author.filter(|author| !author.trim().is_empty());
    converted.facts.date = creation_day(bytes);
    Ok(converted)
}

/// The text of each page that has some, from Markdown in which `<!-- Page 2 -->` starts one.
fn pages_of(markdown: &str) -> BTreeMap<u32, String> {
    let mut pages = BTreeMap::<u32, String>::new();
    let mut number = 1;
    for line in markdown.split_inclusive('\n') {
        match line
            .trim()
            .strip_prefix("<!-- Page ")
            .and_then(|rest| rest.strip_suffix(" -->")?.parse().ok())
        {
            Some(next) => number = next,
            None => pages.entry(number).or_default().push_str(line),
        }
    }
    pages.retain(|_, text| !text.trim().is_empty());
    pages
}

/// The day in `/CreationDate (D:20260301…)`, where the file has that outside a compressed stream.
fn creation_day(bytes: &[u8]) -> Option<String> {
    let after = &bytes[memchr::memmem::rfind(bytes, b"/CreationDate")? + "/CreationDate".len()..];
    let digits = after.trim_ascii_start().strip_prefix(b"(D:")?.get(..8)?;
    Some(
        jiff::civil::Date::strptime("%Y%m%d", digits)
            .ok()?
            .to_string(),
    )
}
