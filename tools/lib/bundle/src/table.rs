//! The page of a table or a view: what it is called in queries, and which columns it lists.

use std::collections::BTreeMap;
use std::ops::Range;

use okf_text::markdown::{BlockKind, Heading, table};
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::Page;

/// The key that holds the name of the table, as a query would give it in full.
pub const NAME_KEY: &str = "table";
/// The key that is `partial` if the table may have more columns than the page lists.
pub const COLUMNS_KEY: &str = "columns";

/// What `okf-schema` last wrote in a page, so that it can tell its own words from a person's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Catalogued {
    /// The name by which the database is known: that of the first file that it was read from.
    pub database: String,
    /// The key of the page's description.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The key of each column's description.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub comments: BTreeMap<String, String>,
    /// Whether the page is deprecated because the table went away.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gone: bool,
    /// Whether it is a materialised view, which PostgreSQL's `information_schema` does not list.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub materialized: bool,
}

/// Whether a `type` is that of a table, as `Table` and `BigQuery View` are.
pub fn is_type(concept_type: &str) -> bool {
    let last = concept_type.trim().rsplit(' ').next().unwrap_or_default();
    last.eq_ignore_ascii_case("table") || last.eq_ignore_ascii_case("view")
}

/// The parts of a name as `table` holds it. One that is more than a word stands in double quotes.
pub fn spell_name(parts: &[String]) -> String {
    let spell = |part: &String| match part.contains(['.', '"']) {
        true => format!("\"{}\"", part.replace('"', "\"\"")),
        false => part.clone(),
    };
    parts.iter().map(spell).collect::<Vec<_>>().join(".")
}

fn read_name(spelled: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = spelled.split(|c| {
        is_quoted ^= c == '"';
        c == '.' && !is_quoted
    });
    let unquoted = |part: &str| {
        let inner = part.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        inner.map_or_else(|| part.to_owned(), |it| it.replace("\"\"", "\""))
    };
    parts.map(unquoted).collect()
}

/// The project, dataset and table in an address of BigQuery's API or console.
fn bigquery_name(resource: &str) -> Option<Vec<String>> {
    let after = |marks: &[&str]| {
        let rest = marks
            .iter()
            .find_map(|mark| Some(resource.split_once(mark)?.1))?;
        Some(paths::decode(rest.split(['/', '&', '?', '#']).next()?).into_owned())
    };
    resource.contains("bigquery").then_some(())?;
    Some(vec![
        after(&["/projects/", "?p=", "&p="])?,
        after(&["/datasets/", "?d=", "&d="])?,
        after(&["/tables/", "?t=", "&t="])?,
    ])
}

/// The name of the table that a page is about, with its database and schema if the page gives them.
pub fn name(file: &str, page: &Page) -> Option<Vec<String>> {
    page.concept_type().filter(|it| is_type(it))?;
    let stated = page.front.text_of(NAME_KEY).map(read_name);
    let stated = stated.or_else(|| bigquery_name(page.front.text_of("resource")?));
    Some(stated.unwrap_or_else(|| read_name(paths::name(paths::id(file)))))
}

/// A column as a page lists it.
pub struct Listed {
    pub name: String,
    /// Its whole lines.
    pub lines: Range<usize>,
    pub data_type: Option<Range<usize>>,
    pub description: Option<Range<usize>>,
    /// The cells under any other heads.
    pub others: Vec<Range<usize>>,
}

/// Which cells of a table's rows hold what. The first has the name.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub data_type: Option<usize>,
    pub description: Option<usize>,
}

/// A table or a list of columns.
pub struct Listing {
    /// None for a list.
    pub layout: Option<Layout>,
    /// Where the first column's line starts, or would.
    pub start: usize,
    pub columns: Vec<Listed>,
}

impl Layout {
    /// That of a table with this head, if it is one of columns.
    fn of(text: &str, head: &table::Row) -> Option<Layout> {
        let words = |cell: &Range<usize>| table::words(&text[cell.clone()]).to_lowercase();
        let heads: Vec<String> = head.cells.iter().map(words).collect();
        let find = |words: &[&str]| {
            let has_one = |head: &String| words.iter().any(|word| head.contains(word));
            heads.iter().position(has_one)
        };
        find(&["column", "field", "name"]).filter(|at| *at == 0)?;
        Some(Layout {
            width: heads.len(),
            data_type: find(&["type"]).filter(|at| *at > 0),
            description: find(&["description", "meaning", "comment", "note"]).filter(|at| *at > 0),
        })
    }

    /// The column that a row lists.
    fn listed(self, text: &str, row: &table::Row) -> Option<Listed> {
        let cell = |at: Option<usize>| row.cells.get(at?).cloned();
        let written = &text[cell(Some(0))?];
        let data_type = cell(self.data_type);
        // A row of bold words alone heads a group of columns.
        if written.starts_with("**") && data_type.as_ref().is_some_and(Range::is_empty) {
            return None;
        }
        let mut name = table::words(written);
        if !written.starts_with('`') {
            name = name.replace('*', "");
        }
        let is_other = |at: &usize| ![self.data_type, self.description].contains(&Some(*at));
        let others = (1..row.cells.len()).filter(is_other);
        Some(Listed {
            name,
            lines: text::whole_lines(text, row.span.clone()),
            data_type,
            description: cell(self.description),
            others: others.map(|at| row.cells[at].clone()).collect(),
        })
    }
}

fn from_rows(text: &str, rows: &[table::Row]) -> Option<Listing> {
    let (head, body) = rows.split_first()?;
    let layout = Layout::of(text, head)?;
    let columns = body.iter().filter_map(|row| layout.listed(text, row));
    let rule_start = text::whole_lines(text, head.span.clone()).end;
    let rule = text[rule_start..].split_inclusive('\n').next();
    Some(Listing {
        layout: Some(layout),
        start: rule_start + rule.map_or(0, str::len),
        columns: columns.collect(),
    })
}

/// An item such as ``- `id`: the number on the invoice``.
fn from_item(text: &str, span: Range<usize>) -> Option<Listed> {
    let item = &text[span.clone()];
    let (name, rest) = ["**", "`"]
        .iter()
        .find_map(|mark| item.strip_prefix(mark)?.split_once(mark))
        .or_else(|| {
            // With no marks around the name, a type in capitals must follow it.
            item.split_once(": ").filter(|(name, rest)| {
                !name.contains(' ') && rest.bytes().take_while(u8::is_ascii_uppercase).count() > 2
            })
        })?;
    let description = span.end - rest.trim_start_matches([':', ' ', '-', '–', '—']).len()..span.end;
    let name = name.trim_matches(['`', ':']).to_owned();
    Some(Listed {
        name,
        lines: text::whole_lines(text, span),
        data_type: None,
        description: Some(description),
        others: Vec::new(),
    })
}

/// The section that lists the columns.
pub fn schema_section(page: &Page) -> Option<Range<usize>> {
    let is_schema = |heading: &Heading| {
        let name = heading.text.trim().to_lowercase();
        matches!(name.as_str(), "schema" | "columns" | "fields")
    };
    let heading = page.body().headings.iter().position(is_schema)?;
    Some(page.body().section(heading, page.text.len()))
}

/// The tables of columns under `# Schema`, and then the list of them.
pub fn listings(page: &Page) -> Vec<Listing> {
    let blocks = schema_section(page).map_or(&[][..], |section| page.body().blocks_in(section));
    let heads = (0..blocks.len()).filter(|at| blocks[*at].kind == BlockKind::TableHead);
    let mut listings: Vec<Listing> = heads
        .filter_map(|at| from_rows(&page.text, &table::rows(&page.text, &blocks[at..])))
        .collect();
    let items = blocks
        .iter()
        .filter(|it| matches!(it.kind, BlockKind::Item(_)) && it.depth == 1);
    let columns: Vec<Listed> = items
        .filter_map(|it| from_item(&page.text, it.span.clone()))
        .collect();
    if let Some(start) = columns.first().map(|it| it.lines.start) {
        listings.push(Listing {
            layout: None,
            start,
            columns,
        });
    }
    listings
}
