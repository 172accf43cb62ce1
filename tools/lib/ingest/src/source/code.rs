//! What can be read off code without its grammar: where its definitions start, which is where it is best cut.

use okf_text::text::is_among;

/// What may stand before the keyword of a definition.
const MODIFIERS: &str = "pub pub(crate) pub(super) export default async public protected private internal static final abstract unsafe extern open data sealed";
/// What opens a definition, in one language or another.
const KEYWORDS: &str = "fn def defp defmodule class struct enum trait interface type func function fun module object record const impl message service sub";
/// What opens a line that may look like the head of a function, and is none.
const STATEMENTS: &str = "if for while switch else return catch do try";
/// What opens a line of a comment.
const COMMENT_MARKS: [&str; 9] = ["///", "//!", "//", "/**", "/*", "*/", "*", "#", "--"];
/// What opens a docstring, and closes it.
const DOCSTRING_MARKS: [&str; 2] = ["\"\"\"", "'''"];

/// Whether a line opens a definition, at the top of a file or one level in.
fn is_definition(line: &str) -> bool {
    let indent = line.len() - line.trim_start().len();
    let words = line.split_whitespace();
    let mut words = words.skip_while(|word| is_among(MODIFIERS, word));
    let keyword = words.next().unwrap_or_default();
    let name = words.next().unwrap_or_default();
    let is_declared = is_among(KEYWORDS, keyword.split('<').next().unwrap_or_default())
        && name.starts_with(|c: char| c.is_alphabetic() || "_(".contains(c))
        && (indent == 0 || keyword != "const");
    let is_statement = is_among(STATEMENTS, keyword.trim_end_matches('('));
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
    let after = |mark| line.trim().strip_prefix(mark);
    let mut rests = COMMENT_MARKS.into_iter().filter_map(after);
    rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
}

fn is_annotation(line: &str) -> bool {
    line.trim_start().starts_with("#[") || line.trim_start().starts_with('@')
}

/// Each definition: the first line of what stands above it and belongs to it, and its own line, both from 0.
pub fn definitions(lines: &[&str]) -> Vec<(usize, usize)> {
    let belongs = |line: &&&str| is_comment(line) || is_annotation(line);
    let mut definitions = Vec::new();
    let mut in_docstring = false;
    for (at, line) in lines.iter().enumerate() {
        if !in_docstring && is_definition(line) {
            let above = lines[..at].iter().rev().take_while(belongs).count();
            definitions.push((at - above, at));
        }
        let marks = DOCSTRING_MARKS.iter().flat_map(|mark| line.matches(mark));
        in_docstring ^= marks.count() % 2 == 1;
    }
    definitions
}
