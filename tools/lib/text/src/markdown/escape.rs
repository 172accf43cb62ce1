//! Writing text into Markdown so that it stays text.

use crate::{paths, text};

/// Escapes whatever could open a link, citation, comment, tag or emphasis. Line ends become spaces.
pub fn inline(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 8);
    let (mut before, mut chars) = (' ', text.chars().peekable());
    while let Some(c) = chars.next() {
        let after = chars.peek().copied().unwrap_or('\0');
        let is_special = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' => true,
            '<' => after != ' ',
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '&' => after.is_ascii_alphabetic() || after == '#',
            '%' | '~' => after == c || before == c,
            // At the end it would join a link or a mark that follows.
            '^' | '!' => after == '\0',
            _ => false,
        };
        if is_special {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
        before = c;
    }
    escaped
}

/// Keeps inline Markdown from opening a heading, list, quote or rule at the start of a line.
pub fn line_start(markdown: &str) -> String {
    let (digits, rest) = markdown.split_at(markdown.bytes().take_while(u8::is_ascii_digit).count());
    let opens_list =
        rest.starts_with(['.', ')']) && (rest.len() == 1 || rest[1..].starts_with(' '));
    let opens_block = if digits.is_empty() {
        rest.starts_with(['#', '>', '-', '+', '=', '~'])
    } else {
        opens_list
    };
    if opens_block {
        format!("{digits}\\{rest}")
    } else {
        markdown.to_owned()
    }
}

/// A heading line, without its line end.
pub fn heading(level: usize, title: &str) -> String {
    format!(
        "{} {}",
        "#".repeat(level),
        prose(&text::one_line(title)).replace('#', "\\#")
    )
}

fn backticks(code: &str, least: usize) -> String {
    "`".repeat(
        code.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(least - 1)
            + 1,
    )
}

/// A code span.
pub fn code(code: &str) -> String {
    let (fence, pad) = (
        backticks(code, 1),
        if code.contains('`') { " " } else { "" },
    );
    format!(
        "{fence}{pad}{}{pad}{fence}",
        code.replace(char::is_control, " ")
    )
}

/// A fenced code block, without a final line end.
pub fn code_block(language: &str, code: &str) -> String {
    let language: String = language
        .chars()
        .take_while(|c| c.is_alphanumeric() || "+-#".contains(*c))
        .collect();
    let fence = backticks(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

/// A link from a page in `folder` to a file of the same bundle.
pub fn link(label: &str, folder: &str, file: &str) -> String {
    let label = prose(&text::one_line(label));
    // `[^` would open a footnote.
    let guard = if label.starts_with('^') { "\\" } else { "" };
    format!(
        "[{guard}{label}]({})",
        paths::encode(&paths::relative(folder, file))
    )
}

/// As `inline`, and the words of a contradiction flag are shown as code, so that they do not raise one.
pub fn prose(text: &str) -> String {
    defuse_flags(&inline(text))
}

/// Puts the label of each `Status: Unresolved` outside code into code.
pub fn defuse_flags(markdown: &str) -> String {
    let marks: Vec<usize> = super::labels::unresolved_marks(markdown).collect();
    if marks.is_empty() {
        return markdown.to_owned();
    }
    let code = super::Body::scan(markdown, 0).hidden;
    let labels = marks
        .into_iter()
        .filter(|at| !code.contains(*at))
        .map(|at| at..at + "status".len());
    text::splice(
        markdown,
        labels
            .map(|label| (label.clone(), format!("`{}`", &markdown[label])))
            .collect(),
    )
}

/// A table of cells that are inline Markdown already. The first row is its head, and short rows are filled up.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<&str> = (0..width)
            .map(|at| row.get(at).map_or("", String::as_str))
            .collect();
        table += &format!("| {} |\n", cells.join(" | "));
        if index == 0 {
            table += &format!("|{}\n", "---|".repeat(width));
        }
    }
    table
}

/// As `prose`, for text whose writer put code between backticks.
pub fn prose_with_code(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) || text.contains("``") {
        return prose(text);
    }
    text.split('`')
        .enumerate()
        .map(|(at, piece)| {
            if at % 2 == 1 {
                code(piece)
            } else {
                prose(piece)
            }
        })
        .collect()
}
