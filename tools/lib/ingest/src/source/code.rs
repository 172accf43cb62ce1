//! What can be read off code in any language: where its definitions start, and what their comments say.

use okf_bundle::markdown::{escape, sentences};
use okf_bundle::text;

use crate::records::{Claim, Shape};

const EXTENSIONS: &str = "rs py js jsx mjs cjs ts tsx go c h cc cpp hpp cs java kt scala swift rb php sh bash zsh lua pl r sql ex exs erl hs ml zig dart vue svelte tf proto mk";
const MODIFIERS: &str = "pub pub(crate) pub(super) export default async public protected private internal static final abstract unsafe extern open data sealed";
const KEYWORDS: &str = "fn def defp defmodule class struct enum trait interface type func function fun module object record const impl message service sub";
const COMMENT_MARKS: [&str; 9] = ["///", "//!", "//", "/**", "/*", "*/", "*", "#", "--"];

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

pub fn is_code(name: &str, extension: &str, text: &str) -> bool {
    is_among(EXTENSIONS, extension) || matches!(name, "Makefile" | "Dockerfile") || text.starts_with("#!/")
}

/// Whether a line opens a definition, at the top of a file or one level in.
fn is_definition(line: &str) -> bool {
    let indent = line.len() - line.trim_start().len();
    let mut words = line.split_whitespace().skip_while(|word| is_among(MODIFIERS, word));
    let (keyword, name) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_declared = is_among(KEYWORDS, keyword)
        && name.starts_with(|c: char| c.is_alphabetic() || "_(".contains(c))
        && (indent == 0 || keyword != "const");
    let is_statement = is_among("if for while switch else return catch do try", keyword.trim_end_matches('('));
    let may_be_function = (indent == 0 || line.trim_start().starts_with("public "))
        && keyword.starts_with(char::is_alphabetic)
        && !is_statement;
    let is_function = may_be_function && line.contains('(') && !line.contains('=') && line.trim_end().ends_with('{');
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
    let above =
        |at: usize| lines[..at].iter().rev().take_while(|line| comment(line).is_some() || is_annotation(line)).count();
    (0..lines.len()).filter(|at| is_definition(lines[*at])).map(|at| (at - above(at), at)).collect()
}

/// The first paragraph of the comment or docstring that starts at a line, and how many lines that takes.
fn description(lines: &[&str]) -> (String, usize) {
    let is_docstring = lines.first().is_some_and(|line| line.trim_start().starts_with("\"\"\""));
    let mut words = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match if is_docstring { Some(line.trim().trim_matches('"')) } else { comment(line) } {
            Some("") if at == 0 => words.push(""),
            None | Some("") => break,
            Some(said) => words.push(said),
        }
        if is_docstring && line.matches("\"\"\"").count() > usize::from(at == 0) {
            break;
        }
    }
    (text::one_line(&words.join(" ")), words.len())
}

/// What a chunk of code says of itself: the file's opening comment, and each definition with its first sentence.
pub fn claims(code: &str, first_line: usize) -> Vec<Claim> {
    let lines: Vec<&str> = code.lines().collect();
    let (definitions, mut claims) = (definitions(&lines), Vec::new());
    let top = lines.iter().take_while(|line| line.starts_with("#!/") || line.trim().is_empty()).count();
    let (opening, length) = description(&lines[top..]);
    let is_licence = ["copyright", "license", "licence"].iter().any(|word| opening.to_lowercase().contains(word));
    if first_line == 1
        && !opening.is_empty()
        && !is_licence
        && definitions.first().is_none_or(|(start, _)| *start > top)
    {
        let span = (top + 1, top + length);
        claims.push(Claim { markdown: Some(opening.clone()), ..Claim::new(opening, span, Shape::Paragraph) });
    }
    for (start, at) in definitions {
        let below = if lines.get(at + 1).is_some_and(|line| line.contains("\"\"\"")) {
            description(&lines[at + 1..])
        } else {
            Default::default()
        };
        let said = if below.1 > 0 { below.0 } else { description(&lines[start..at]).0 };
        let said = sentences(&said).first().map_or(String::new(), |span| format!(": {}", &said[span.clone()]));
        let signature = lines[at].trim().split(" {").next().unwrap_or_default().trim_end_matches([':', ';', ' ']);
        let signature = text::shorten(signature, 200);
        let (span, shape) = ((first_line + start, first_line + at + below.1), Shape::Item { depth: 1, number: None });
        claims.push(Claim {
            markdown: Some(format!("{}{said}", escape::code(&signature))),
            ..Claim::new(format!("{signature}{said}"), span, shape)
        });
    }
    claims
}
