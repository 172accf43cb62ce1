//! Secrets that are known by the head of their column, and files that are nothing else.

use std::ops::Range;

use super::labels::{Label, Tie};
use super::{Secret, values};

/// No head of a table is longer.
pub const LONGEST_HEAD: usize = 4000;

/// A spreadsheet may have a title and a date above its head.
const MOST_ABOVE_HEAD: usize = 4;

/// The cells of a line, less the spaces and quotes around each. A separator within quotes is text.
fn cells(line: &str, separator: char) -> Vec<Range<usize>> {
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, c) in line.char_indices().chain([(line.len(), separator)]) {
        is_quoted ^= c == '"' && separator != '|';
        if c == separator && (at == line.len() || !(is_quoted || line[..at].ends_with('\\'))) {
            let is_around = |c: char| c.is_whitespace() || "\"`\u{feff}".contains(c);
            let from = at - line[start..at].trim_start_matches(is_around).len();
            cells.push(from..from + line[from..at].trim_end_matches(is_around).len());
            start = at + 1;
        }
    }
    cells
}

/// The label that is the head of each column. A sentence that ends in one is no head.
fn labels(head: &str, separator: char) -> Vec<Option<Label>> {
    let label = |cell: Range<usize>| {
        // "Password (prod):"
        let words = head[cell].split(" (").next()?.trim_matches(['*', ':']);
        Label::ending(words).filter(|_| words.split(' ').count() <= 3)
    };
    cells(head, separator).into_iter().map(label).collect()
}

/// What parts the cells of a CSV file, if this line is the head of one and the next has as many.
fn separator_of(head: &str, next: &str) -> Option<char> {
    [',', ';', '\t'].into_iter().find(|separator| {
        let heads = cells(head, *separator);
        let is_name = |cell: &Range<usize>| head[cell.clone()].split(' ').count() <= 4;
        heads.len() > 1 && heads.iter().all(is_name) && heads.len() <= cells(next, *separator).len()
    })
}

/// Reads the tables of one text, each once.
#[derive(Default)]
pub struct Tables {
    /// The last head that was read.
    head: Range<usize>,
    /// Where its rows end.
    end: usize,
}

impl Tables {
    /// Adds the secrets of the table in whose head `at` lies. False if it lies in none.
    pub fn find_below(&mut self, text: &str, at: usize, found: &mut Vec<Secret>) -> bool {
        if at < self.end {
            return self.head.contains(&at);
        }
        let ends_cell = text[at..]
            .trim_start_matches([' ', '"', '*', '`'])
            .starts_with(['|', ',', ';', '\t', '\r', '\n', '(']);
        let near = text.floor_char_boundary(at.saturating_sub(LONGEST_HEAD));
        let Some(start) =
            ends_cell.then(|| text[near..at].rfind('\n').map_or(near, |it| near + it + 1))
        else {
            return false;
        };
        let mut nearby =
            text[start..text.floor_char_boundary(at + 2 * LONGEST_HEAD)].split_inclusive('\n');
        let (Some(head), Some(next)) = (nearby.next(), nearby.next()) else {
            return false;
        };
        let is_rule = |line: &str| {
            line.contains('|')
                && line.contains('-')
                && line.chars().all(|c| "|-: >\r\n".contains(c))
        };
        let mut above = text[near..start].lines().rev();
        // A converter gives a table that has no head an empty one, and the real head is then its first row.
        let is_first_row = above.next().is_some_and(is_rule)
            && above
                .next()
                .is_some_and(|it| !it.contains(char::is_alphanumeric));
        let is_markdown = is_rule(next) || is_first_row;
        let may_be_csv = near == 0
            && text[..start]
                .lines()
                .filter(|it| it.contains([',', ';', '\t']))
                .count()
                < MOST_ABOVE_HEAD;
        let csv = || {
            separator_of(head, next)
                .filter(|it| may_be_csv && (start == 0 || cells(head, *it).len() > 2))
        };
        let Some(separator) = is_markdown.then_some('|').or_else(csv) else {
            return false;
        };
        self.head = start..start + head.len();
        self.end = self.head.end;
        let labels = labels(head, separator);
        let rows = crate::text::lines_with_offsets(text, self.head.end);
        for (offset, row) in rows.take_while(|(_, row)| !is_markdown || row.contains('|')) {
            self.end = offset + row.len();
            for (cell, label) in cells(row, separator).into_iter().zip(&labels) {
                let value = &row[cell.clone()];
                let label = label.filter(|_| !value.contains(' '));
                let span = offset + cell.start..offset + cell.end;
                found.extend(label.and_then(|it| {
                    it.secret(text, span, Tie::Assigned, !values::is_description(value))
                }));
            }
        }
        true
    }
}

/// Whether a file that starts so is what a browser or a password manager exports. Its notes are as secret as its
/// passwords, so masking a column would not do.
pub fn lists_passwords(name: &str, bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(16 << 10)]);
    let has = |marks: &[&str]| marks.iter().all(|it| head.contains(it));
    match crate::paths::extension(name)
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        "csv" | "tsv" => {
            let lines = head
                .lines()
                .filter(|it| !it.trim().is_empty() && !it.starts_with("sep="));
            lines
                .take(MOST_ABOVE_HEAD)
                .enumerate()
                .any(|(number, line)| {
                    let is_head = |labels: Vec<Option<Label>>| {
                        labels.contains(&Some(Label::Password))
                            && (number == 0
                                || (labels.len() > 2 && !line.contains(char::is_numeric)))
                    };
                    [',', ';', '\t'].iter().any(|it| is_head(labels(line, *it)))
                })
        }
        // Bitwarden, Proton Pass, Firefox, and any list of logins.
        "json" => {
            has(&["\"encrypted\"", "\"items\""])
                || has(&["\"logins\"", "\"encryptedPassword\""])
                || (head.matches("\"password\"").count() > 1
                    && has(&["\"username\"", "\"url\""])
                    && !has(&["\"role\""]))
        }
        "xml" => has(&["<KeePassFile"]),
        _ => false,
    }
}
