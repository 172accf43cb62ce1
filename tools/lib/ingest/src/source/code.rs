//! What can be read off code without its grammar: where its definitions start, and what their comments say.

use okf_text::text;

const MODIFIERS: &str = "pub pub(crate) pub(super) export default async public protected private internal static final abstract unsafe extern open data sealed";
const KEYWORDS: &str = "fn def defp defmodule class struct enum trait interface type func function fun module object record const impl message service sub";
const COMMENT_MARKS: [&str; 9] = ["///", "//!", "//", "/**", "/*", "*/", "*", "#", "--"];

const DOCSTRING_MARKS: [&str; 2] = ["\"\"\"", "'''"];

pub fn docstring_mark(line: &str) -> Option<&'static str> {
    DOCSTRING_MARKS
        .into_iter()
        .find(|mark| line.trim_start().starts_with(mark))
}

/// The signature that starts at the first line, on one line and without its body, and how many lines it takes.
pub fn signature(lines: &[&str]) -> (String, usize) {
    let (mut written, mut depth) = (String::new(), 0usize);
    for (at, line) in lines.iter().take(20).enumerate() {
        for c in line.trim().chars() {
            match c {
                '{' if depth == 0 => return (written, at + 1),
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            written.push(c);
        }
        if depth == 0 {
            return (written, at + 1);
        }
        written.push(' ');
    }
    (written, lines.len().min(20))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether a line opens a definition, at the top of a file or one level in.
fn is_definition(line: &str) -> bool {
    let indent = line.len() - line.trim_start().len();
    let mut words = line
        .split_whitespace()
        .skip_while(|word| is_among(MODIFIERS, word));
    let (keyword, name) = (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    );
    let is_declared = is_among(KEYWORDS, keyword.split('<').next().unwrap_or_default())
        && name.starts_with(|c: char| c.is_alphabetic() || "_(".contains(c))
        && (indent == 0 || keyword != "const");
    let is_statement = is_among(
        "if for while switch else return catch do try",
        keyword.trim_end_matches('('),
    );
    let is_method =
        line.trim_start().starts_with("public ") || line.trim_start().starts_with("async ");
    let may_be_function =
        (indent == 0 || is_method) && keyword.starts_with(char::is_alphabetic) && !is_statement;
    let is_function = may_be_function
        && line.contains('(')
        && !line.contains('=')
        && line.trim_end().ends_with('{');
    indent <= 4
        && !line.starts_with("\t\t")
        && (is_declared || is_function || (indent == 0 && keyword.eq_ignore_ascii_case("create")))
}

/// The words of a line that is a comment.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    let words = COMMENT_MARKS
        .iter()
        .find_map(|mark| line.strip_prefix(mark))
        .filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
    Some(words.trim_end_matches("*/").trim())
}

fn is_annotation(line: &str) -> bool {
    line.trim_start().starts_with("#[") || line.trim_start().starts_with('@')
}

/// Each definition: the first line of what stands above it and belongs to it, and its own line, both from 0.
pub fn definitions(lines: &[&str]) -> Vec<(usize, usize)> {
    let above = |at: usize| {
        lines[..at]
            .iter()
            .rev()
            .take_while(|line| comment(line).is_some() || is_annotation(line))
            .count()
    };
    let mut in_docstring = false;
    let is_code = |at: &usize| {
        let toggles = DOCSTRING_MARKS
            .iter()
            .map(|mark| lines[*at].matches(mark).count())
            .sum::<usize>()
            % 2
            == 1;
        in_docstring ^= toggles;
        in_docstring == toggles
    };
    (0..lines.len())
        .filter(is_code)
        .filter(|at| is_definition(lines[*at]))
        .map(|at| (at - above(at), at))
        .collect()
}

/// The first paragraph of the comment or docstring that starts at a line, and how many lines that takes.
pub fn description(lines: &[&str]) -> (String, usize) {
    let mark = lines.first().and_then(|line| docstring_mark(line));
    let mut words = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match mark.map_or_else(
            || comment(line),
            |mark| Some(line.trim().trim_start_matches(mark).trim_end_matches(mark)),
        ) {
            Some("") if at == 0 => words.push(""),
            None | Some("") => break,
            Some(said) => words.push(said),
        }
        if mark.is_some_and(|mark| line.matches(mark).count() > usize::from(at == 0)) {
            break;
        }
    }
    (text::one_line(&words.join(" ")), words.len())
}
