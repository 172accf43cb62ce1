//! What can be read off code without its grammar: where its definitions start, which is where it is best cut.

use okf_text::text::is_among;

const MODIFIERS: &str = "pub pub(crate) pub(super) export default async public protected private internal static final abstract unsafe extern open data sealed";
const KEYWORDS: &str = "fn def defp defmodule class struct enum trait interface type func function fun module object record const impl message service sub";
const COMMENT_MARKS: [&str; 9] = ["///", "//!", "//", "/**", "/*", "*/", "*", "#", "--"];

const DOCSTRING_MARKS: [&str; 2] = ["\"\"\"", "'''"];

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

fn is_comment(line: &str) -> bool {
    let is_after = |mark: &&str| {
        line.trim()
            .strip_prefix(mark)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    COMMENT_MARKS.iter().any(is_after)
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
            .take_while(|line| is_comment(line) || is_annotation(line))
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
