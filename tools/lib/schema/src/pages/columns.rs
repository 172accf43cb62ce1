//! Bringing the list of columns in a page into line with its table, cell by cell.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use okf_bundle::table::{self, Layout, Listed};
use okf_bundle::{Page, ledger};
use okf_edit::region;
use okf_text::markdown::escape;
use okf_text::text;

use crate::model::{Column, Table};

pub const EMPTY_TABLE: &str = "| Column | Type | Description |\n|---|---|---|";
const FORMER: &str = "Former columns";

/// Text for a cell. Even within code a bar would end it.
pub fn prose(words: &str) -> String {
    let line = text::one_line(words);
    if line.contains('|') {
        escape::prose(&line)
    } else {
        escape::prose_with_code(&line)
    }
}

fn name(column: &Column) -> String {
    escape::code(&column.name).replace('|', "\\|")
}

fn data_type(column: &Column) -> String {
    if column.data_type.contains(['<', '[']) {
        escape::code(&column.data_type).replace('|', "\\|")
    } else {
        escape::prose(&column.data_type)
    }
}

fn line(column: &Column, layout: Option<Layout>) -> String {
    let Some(layout) = layout else {
        let words: Vec<String> = [data_type(column), prose(&column.comment)]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect();
        return format!("- {}: {}", escape::code(&column.name), words.join(", "))
            .trim_end_matches([':', ' '])
            .to_owned();
    };
    let cell = |at| match Some(at) {
        Some(0) => name(column),
        at if at == layout.data_type => data_type(column),
        at if at == layout.description => prose(&column.comment),
        _ => String::new(),
    };
    format!(
        "| {} |",
        (0..layout.width).map(cell).collect::<Vec<_>>().join(" | ")
    )
}

/// Edits one page.
struct Update<'a> {
    page: &'a Page,
    /// The key of what was last written as each column's description.
    ours: &'a BTreeMap<String, String>,
    edits: Vec<(Range<usize>, String)>,
}

impl Update<'_> {
    /// The description of a column, if it is a person's.
    fn written(&self, listed: &Listed) -> Option<&str> {
        let words = &self.page.text[listed.description.clone()?];
        (!words.is_empty() && self.ours.get(&listed.name) != Some(&ledger::key(words)))
            .then_some(words)
    }

    fn renew(&mut self, listed: &Listed, column: &Column) {
        let plain = |it: &str| it.to_lowercase().replace(['`', '*', '\\', ' '], "");
        // A person may have added a remark, as in `int (in cents)`.
        let says_it = |cell: &str| {
            let cuts = [" (", ", ", " - ", " — "]
                .into_iter()
                .flat_map(|mark| cell.match_indices(mark));
            let mut types = cuts
                .filter(|(at, _)| {
                    cell[*at..].contains(char::is_alphabetic) && !cell.contains(['<', '\''])
                })
                .map(|(at, _)| &cell[..at])
                .chain([cell]);
            types.any(|it| plain(it) == plain(&column.data_type))
        };
        let cell = listed
            .data_type
            .clone()
            .filter(|it| !column.data_type.is_empty() && !says_it(&self.page.text[it.clone()]));
        self.edits.extend(cell.map(|it| (it, data_type(column))));
        // An export that has no comments says nothing against those of an earlier one.
        if self.written(listed).is_none() && !column.comment.is_empty() {
            self.edits.extend(
                listed
                    .description
                    .clone()
                    .map(|it| (it, prose(&column.comment))),
            );
        }
    }
}

/// The text of a page that lists the columns of a table. What a person wrote of one that is gone moves further down.
pub fn update(page: &Page, table: &Table, ours: &BTreeMap<String, String>) -> String {
    let listings = table::listings(page);
    let Some(main) = listings.first() else {
        let text = match table::schema_section(page) {
            Some(section) => {
                region::insert_blocks(&page.text, below_heading(page, section.start), EMPTY_TABLE)
            }
            None => region::insert_blocks(
                &page.text,
                region::end_of_prose(page, page.body_start..page.text.len()),
                &format!("# Schema\n\n{EMPTY_TABLE}"),
            ),
        };
        let page = Page::parse(text);
        return if table::listings(&page).is_empty() {
            page.text
        } else {
            update(&page, table, ours)
        };
    };
    let mut update = Update {
        page,
        ours,
        edits: Vec::new(),
    };
    let mut unclaimed = HashMap::<String, Vec<&Listed>>::new();
    for listed in listings
        .iter()
        .filter(|it| it.layout.is_some() == main.layout.is_some())
        .flat_map(|it| &it.columns)
    {
        unclaimed
            .entry(listed.name.to_lowercase())
            .or_default()
            .push(listed);
    }
    let mut at = main.start;
    for column in &table.columns {
        let alike = unclaimed
            .entry(text::one_line(&column.name).to_lowercase())
            .or_default();
        let found = alike
            .iter()
            .position(|it| it.name == column.name)
            .or((!alike.is_empty()).then_some(0))
            .map(|it| alike.remove(it));
        if let Some(listed) = found {
            update.renew(listed, column);
            at = if main
                .columns
                .last()
                .is_some_and(|last| listed.lines.end <= last.lines.end)
            {
                listed.lines.end
            } else {
                at
            };
        } else {
            let opening = if page.text[..at].ends_with('\n') {
                ""
            } else {
                page.newline()
            };
            let closing = if opening.is_empty() {
                page.newline()
            } else {
                ""
            };
            update.edits.push((
                at..at,
                [opening, &line(column, main.layout), closing].concat(),
            ));
        }
    }
    let mut former = Vec::new();
    let is_field = |listed: &Listed| {
        listed.name.split_once('.').is_some_and(|(whole, _)| {
            table
                .columns
                .iter()
                .any(|it| it.name.eq_ignore_ascii_case(whole))
        })
    };
    for listed in main
        .columns
        .iter()
        .filter(|it| !table.is_partial && !is_field(it))
    {
        if unclaimed
            .get(&listed.name.to_lowercase())
            .is_some_and(|left| left.iter().any(|it| it.lines == listed.lines))
        {
            let others = listed
                .others
                .iter()
                .map(|it| &page.text[it.clone()])
                .filter(|it| !it.is_empty());
            let words: Vec<&str> = update.written(listed).into_iter().chain(others).collect();
            former.extend(
                (!words.is_empty())
                    .then(|| format!("- {}: {}", escape::code(&listed.name), words.join("; "))),
            );
            update.edits.push((listed.lines.clone(), String::new()));
        }
    }
    keep_former(text::splice(&page.text, update.edits), &former)
}

fn below_heading(page: &Page, start: usize) -> usize {
    let heading = page
        .body()
        .headings
        .iter()
        .find(|it| it.span.start == start);
    text::whole_lines(
        &page.text,
        heading.map_or(start..start, |it| it.span.clone()),
    )
    .end
}

fn keep_former(text: String, items: &[String]) -> String {
    if items.is_empty() {
        return text;
    }
    let (page, list) = (Page::parse(text), items.join("\n"));
    match page.body().headings.iter().position(|it| it.text == FORMER) {
        Some(at) => region::insert_blocks(
            &page.text,
            region::end_of_prose(&page, page.body().section(at, page.text.len())),
            &list,
        ),
        None => region::insert_blocks(
            &page.text,
            region::end_of_prose(&page, page.body_start..page.text.len()),
            &format!("# {FORMER}\n\n{list}"),
        ),
    }
}
