//! With no model: what a chunk of code says of itself.

use okf_text::markdown::{escape, sentences};
use okf_text::text;

use crate::records::{Claim, Shape};
use crate::source::code::{definitions, description, docstring_mark, signature};

/// What a chunk of code says of itself: the file's opening comment, and each definition with its first sentence.
pub fn claims(code: &str, first_line: usize) -> Vec<Claim> {
    let lines: Vec<&str> = code.lines().collect();
    let (definitions, mut claims) = (definitions(&lines), Vec::new());
    let top = lines
        .iter()
        .take_while(|line| {
            line.starts_with("#!/") || line.starts_with("# -*-") || line.trim().is_empty()
        })
        .count();
    let (opening, length) = description(&lines[top..]);
    let is_licence = ["copyright", "license", "licence"]
        .iter()
        .any(|word| opening.to_lowercase().contains(word));
    if first_line == 1
        && !opening.is_empty()
        && !is_licence
        && definitions.first().is_none_or(|(start, _)| *start > top)
    {
        let span = (top + 1, top + length);
        claims.push(Claim {
            markdown: Some(opening.clone()),
            ..Claim::new(opening, span, Shape::Paragraph)
        });
    }
    for (start, at) in definitions {
        if lines[start..at]
            .iter()
            .any(|line| matches!(line.trim(), "#[test]" | "#[cfg(test)]"))
        {
            continue;
        }
        let (signature, length) = signature(&lines[at..]);
        let has_docstring = lines
            .get(at + length)
            .is_some_and(|line| docstring_mark(line).is_some());
        let below = if has_docstring {
            description(&lines[at + length..])
        } else {
            Default::default()
        };
        let said = if below.1 > 0 {
            below.0
        } else {
            description(&lines[start..at]).0
        };
        let said = sentences(&said)
            .first()
            .map_or(String::new(), |span| format!(": {}", &said[span.clone()]));
        let signature = signature.replace("( ", "(").replace(", )", ")");
        let signature = text::shorten(signature.trim_end_matches([':', ';', ' ']), 200);
        let (span, shape) = (
            (first_line + start, first_line + at + length - 1 + below.1),
            Shape::Item {
                depth: 1,
                number: None,
            },
        );
        claims.push(Claim {
            markdown: Some(format!("{}{said}", escape::code(&signature))),
            ..Claim::new(format!("{signature}{said}"), span, shape)
        });
    }
    claims
}
