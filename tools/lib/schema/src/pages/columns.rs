//! Bringing the list of columns in a page into line with its table, cell by cell.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use okf_bundle::table::{self, Layout, Listed, Listing};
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
        if let Some(cell) = &listed.data_type
            && !column.data_type.is_empty()
            && !says_it(&self.page.text[cell.clone()])
        {
            self.edits.push((cell.clone(), data_type(column)));
        }
        // An export that has no comments says nothing against those of an earlier one.
        if self.written(listed).is_none()
            && !column.comment.is_empty()
            && let Some(cell) = &listed.description
        {
            self.edits.push((cell.clone(), prose(&column.comment)));
        }
    }

    /// Adds a line, even at the end of a text that has no last line break.
    fn insert(&mut self, at: usize, line: &str) {
        let newline = self.page.newline();
        let text = if self.page.text[..at].ends_with('\n') {
            [line, newline]
        } else {
            [newline, line]
        };
        self.edits.push((at..at, text.concat()));
    }

    /// Removes a column that is gone, and returns an item with what a person wrote of it.
    fn remove(&mut self, listed: &Listed) -> Option<String> {
        self.edits.push((listed.lines.clone(), String::new()));
        let others = listed.others.iter().map(|it| &self.page.text[it.clone()]);
        let others = others.filter(|cell| !cell.is_empty());
        let words: Vec<&str> = self.written(listed).into_iter().chain(others).collect();
        (!words.is_empty())
            .then(|| format!("- {}: {}", escape::code(&listed.name), words.join("; ")))
    }
}

/// The listed columns that no column of the table has matched yet, by their names in lower case.
struct Unclaimed<'a>(HashMap<String, Vec<&'a Listed>>);

impl<'a> Unclaimed<'a> {
    /// Those of the listings that have the same form as the main one, a table or a list.
    fn new(listings: &'a [Listing], main: &Listing) -> Unclaimed<'a> {
        let is_alike = |listing: &&Listing| listing.layout.is_some() == main.layout.is_some();
        let mut by_name = HashMap::<String, Vec<&Listed>>::new();
        for listed in listings.iter().filter(is_alike).flat_map(|it| &it.columns) {
            let name = listed.name.to_lowercase();
            by_name.entry(name).or_default().push(listed);
        }
        Unclaimed(by_name)
    }

    /// Takes the one that stands for a column: at best, one that is spelled in the same case.
    fn claim(&mut self, name: &str) -> Option<&'a Listed> {
        let alike = self.0.get_mut(&text::one_line(name).to_lowercase())?;
        let exact = alike.iter().position(|listed| listed.name == name);
        (!alike.is_empty()).then(|| alike.remove(exact.unwrap_or(0)))
    }

    fn has(&self, listed: &Listed) -> bool {
        let alike = self.0.get(&listed.name.to_lowercase());
        alike.is_some_and(|left| left.iter().any(|other| other.lines == listed.lines))
    }
}

/// Whether a name such as `address.city` is that of a field within a column.
fn is_field(table: &Table, name: &str) -> bool {
    let mut columns = table.columns.iter();
    name.split_once('.')
        .is_some_and(|(whole, _)| columns.any(|it| it.name.eq_ignore_ascii_case(whole)))
}

/// The text of a page with a new section after all its prose.
fn with_section(page: &Page, title: &str, body: &str) -> String {
    let end = region::end_of_prose(page, page.body_start..page.text.len());
    region::insert_blocks(&page.text, end, &format!("# {title}\n\n{body}"))
}

fn with_empty_table(page: &Page) -> String {
    let Some(section) = table::schema_section(page) else {
        return with_section(page, "Schema", EMPTY_TABLE);
    };
    region::insert_blocks(&page.text, below_heading(page, section.start), EMPTY_TABLE)
}

/// The text of a page that lists the columns of a table. What a person wrote of one that is gone moves further down.
pub fn update(page: &Page, table: &Table, ours: &BTreeMap<String, String>) -> String {
    let listings = table::listings(page);
    let Some(main) = listings.first() else {
        let page = Page::parse(with_empty_table(page));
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
    let mut unclaimed = Unclaimed::new(&listings, main);
    let main_end = main.columns.last().map(|last| last.lines.end);
    let mut at = main.start;
    for column in &table.columns {
        let Some(listed) = unclaimed.claim(&column.name) else {
            update.insert(at, &line(column, main.layout));
            continue;
        };
        update.renew(listed, column);
        if main_end.is_some_and(|end| listed.lines.end <= end) {
            at = listed.lines.end;
        }
    }
    let mut former = Vec::new();
    for listed in &main.columns {
        if !table.is_partial && !is_field(table, &listed.name) && unclaimed.has(listed) {
            former.extend(update.remove(listed));
        }
    }
    keep_former(text::splice(&page.text, update.edits), &former)
}

fn below_heading(page: &Page, start: usize) -> usize {
    let mut spans = page.body().headings.iter().map(|heading| &heading.span);
    let span = spans.find(|span| span.start == start).cloned();
    text::whole_lines(&page.text, span.unwrap_or(start..start)).end
}

fn keep_former(text: String, items: &[String]) -> String {
    if items.is_empty() {
        return text;
    }
    let page = Page::parse(text);
    let list = items.join("\n");
    let Some(at) = page.body().headings.iter().position(|it| it.text == FORMER) else {
        return with_section(&page, FORMER, &list);
    };
    let end = region::end_of_prose(&page, page.body().section(at, page.text.len()));
    region::insert_blocks(&page.text, end, &list)
}
