//! Tables. One that only lays the page out becomes plain blocks. One of data becomes a full grid, in which a cell that
//! spans several stands in each of them, so that every value is under its own heading.

use anyhow::Result;
use dom_query::{Document, NodeRef, Selection};
use okf_text::markdown::escape;
use okf_text::{limits, text};

const MARK: char = '\u{e001}';
/// The widest span that is believed, as in browsers.
const WIDEST: usize = 1000;

/// Takes the tables of data out of the page, leaves a numbered mark for each, and gives their Markdown.
pub fn take_out(page: &Document, convert: &dyn Fn(&str) -> Result<String>) -> Result<Vec<String>> {
    let mut grids = Vec::new();
    // Which tables hold others must be known before any is taken out.
    let tables: Vec<(NodeRef, bool)> = page
        .select("table")
        .nodes()
        .iter()
        .map(|table| (*table, is_layout(table)))
        .collect();
    for (table, is_layout) in tables.into_iter().rev() {
        let rows = rows_of(&table);
        if is_layout {
            let cells = rows.iter().flat_map(NodeRef::element_children);
            for node in cells
                .chain(rows.iter().copied())
                .chain(table.element_children())
                .chain([table])
            {
                node.rename("div");
            }
            continue;
        }
        let caption = table
            .element_children()
            .into_iter()
            .find(|it| it.has_name("caption"));
        let caption = caption.map_or(String::new(), |it| it.inner_html().to_string());
        let grid = grid_of(&rows, &|html| Ok(put_back_inline(&convert(html)?, &grids)))?;
        table.replace_with_html(format!(
            "<p>{caption}</p><p>{MARK}{}{MARK}</p>",
            grids.len()
        ));
        grids.push(grid);
    }
    Ok(grids.iter().map(|grid| escape::table(grid)).collect())
}

fn rows_of<'a>(table: &NodeRef<'a>) -> Vec<NodeRef<'a>> {
    let children = table.element_children().into_iter().flat_map(|it| {
        if it.has_name("tr") {
            vec![it]
        } else {
            it.element_children()
        }
    });
    children.filter(|it| it.has_name("tr")).collect()
}

fn is_layout(table: &NodeRef) -> bool {
    let rows = rows_of(table);
    let cells: Vec<NodeRef> = rows.iter().flat_map(NodeRef::element_children).collect();
    let has_headers = cells.iter().any(|cell| cell.has_name("th"));
    matches!(table.attr("role").as_deref(), Some("presentation" | "none"))
        || cells.len() <= 1
        || (!has_headers
            && Selection::from(*table)
                .select("h1, h2, h3, h4, table, pre")
                .exists())
}

fn grid_of(rows: &[NodeRef], convert: &dyn Fn(&str) -> Result<String>) -> Result<Vec<Vec<String>>> {
    let mut grid: Vec<Vec<Option<String>>> = vec![Vec::new(); rows.len()];
    let mut size = 0;
    for (top, row) in rows.iter().enumerate() {
        for cell in row.element_children() {
            let span = |key: &str| {
                cell.attr(key)
                    .and_then(|it| it.trim().parse::<usize>().ok())
            };
            let width = span("colspan").unwrap_or(1).clamp(1, WIDEST);
            let height = span("rowspan")
                .map_or(1, |it| if it == 0 { rows.len() } else { it })
                .min(rows.len() - top);
            let left = grid[top]
                .iter()
                .position(Option::is_none)
                .unwrap_or(grid[top].len());
            let words = text::one_line(&convert(&cell.inner_html())?)
                .replace("\\|", "|")
                .replace('|', "\\|");
            size += (words.len() + 3) * width * height;
            limits::PAGE.check(size)?;
            // A title across the whole table is said once.
            let is_title = left == 0 && row.element_children().len() == 1;
            for covered in &mut grid[top..top + height] {
                covered.resize(covered.len().max(left + width), None);
                covered[left..left + width].fill(Some(if is_title {
                    String::new()
                } else {
                    words.clone()
                }));
                covered[left] = Some(words.clone());
            }
        }
    }
    let mut grid: Vec<Vec<String>> = grid
        .into_iter()
        .map(|row| row.into_iter().map(Option::unwrap_or_default).collect())
        .collect();
    let is_head = |row: &&NodeRef| {
        let cells = row.element_children();
        row.parent().is_some_and(|it| it.has_name("thead"))
            || cells
                .iter()
                .all(|it| it.has_name("th") || it.text().trim().is_empty())
    };
    // Markdown has one row of heads, so several are joined; and with none, the first row must not pass for it.
    let heads: Vec<Vec<String>> = grid
        .drain(
            ..rows
                .iter()
                .take_while(is_head)
                .count()
                .min(rows.len().saturating_sub(1)),
        )
        .collect();
    let head = |column: usize| {
        let mut words: Vec<&str> = heads
            .iter()
            .filter_map(|row| row.get(column))
            .map(String::as_str)
            .collect();
        words.dedup();
        words.join(" ").trim().to_owned()
    };
    grid.insert(
        0,
        (0..heads.iter().map(Vec::len).max().unwrap_or(0))
            .map(head)
            .collect(),
    );
    Ok(grid)
}

/// A table within a cell can only be its words.
fn put_back_inline(markdown: &str, grids: &[Vec<Vec<String>>]) -> String {
    let words = |number: &str| {
        Some(
            grids
                .get(number.parse::<usize>().ok()?)?
                .iter()
                .map(|row| row.join(" "))
                .collect::<Vec<_>>()
                .join("; "),
        )
    };
    markdown
        .split(MARK)
        .enumerate()
        .map(|(at, piece)| {
            words(piece)
                .filter(|_| at % 2 == 1)
                .unwrap_or(piece.to_owned())
        })
        .collect()
}

/// Each line of a table gets the indent or the quotation mark that stands before its mark.
pub fn put_back(markdown: &str, tables: &[String]) -> String {
    let line = |line: &str| {
        let mut parts = line.splitn(3, MARK);
        let before = parts.next()?;
        let table = tables.get(parts.next()?.parse::<usize>().ok()?)?;
        let margin = before.replace(|c: char| c != '>', " ");
        Some(format!(
            "{before}{}{}",
            table.trim_end().replace('\n', &format!("\n{margin}")),
            parts.next()?
        ))
    };
    markdown
        .lines()
        .map(|it| line(it).unwrap_or(it.to_owned()))
        .collect::<Vec<_>>()
        .join("\n")
}
