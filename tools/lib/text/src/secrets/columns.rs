//! Secrets that are known by the head of their column, and files that are nothing else.

use std::ops::Range;

use super::Secret;
use super::labels::{Label, Tie};

/// No head of a table is longer.
const LONGEST_HEAD: usize = 4000;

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
        let words = head[cell].trim_matches('*');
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
}

impl Tables {
    /// Adds the secrets of the table in whose head `at` lies. False if it lies in none.
    pub fn find_below(&mut self, text: &str, at: usize, found: &mut Vec<Secret>) -> bool {
        if self.head.contains(&at) {
            return true;
        }
        let ends_cell = text[at..]
            .trim_start_matches([' ', '"', '*', '`'])
            .starts_with(['|', ',', ';', '\t', '\r', '\n']);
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
        let is_rule = next.contains('|')
            && next.contains('-')
            && next.chars().all(|c| "|-: >\r\n".contains(c));
        let Some(separator) = is_rule
            .then_some('|')
            .or_else(|| separator_of(head, next).filter(|_| start == 0))
        else {
            return false;
        };
        self.head = start..start + head.len();
        let labels = labels(head, separator);
        let rows = crate::text::lines_with_offsets(text, self.head.end).skip(usize::from(is_rule));
        for (offset, row) in rows.take_while(|(_, row)| !is_rule || row.contains('|')) {
            for (cell, label) in cells(row, separator).into_iter().zip(&labels) {
                let is_one_word = !row[cell.clone()].contains(' ');
                let span = offset + cell.start..offset + cell.end;
                found.extend(
                    label
                        .filter(|_| is_one_word)
                        .and_then(|it| it.secret(text, span, Tie::Assigned, true)),
                );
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
            let first = head
                .lines()
                .find(|it| !it.trim().is_empty() && !it.starts_with("sep="))
                .unwrap_or_default();
            [',', ';', '\t']
                .iter()
                .any(|it| labels(first, *it).contains(&Some(Label::Password)))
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
