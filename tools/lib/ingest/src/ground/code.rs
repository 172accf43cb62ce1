//! With no model: what a chunk of code says of itself.

use okf_text::markdown::{escape, sentences};
use okf_text::text;

use crate::records::{Claim, Shape};
use crate::source::code::{definitions, description, docstring_mark, signature};

const ITEM: Shape = Shape::Item {
    depth: 1,
    number: None,
};

/// The file's own doc and each definition with its first sentence, as far as they start within some lines.
pub fn of_symbols(file: &okf_outline::File, (from, to): okf_evidence::Lines) -> Vec<Claim> {
    let own_doc = file
        .doc_lines
        .filter(|(first, _)| (from..=to).contains(first) && !file.doc.is_empty())
        .map(|lines| Claim {
            markdown: Some(escape::prose_with_code(&file.doc)),
            ..Claim::new(file.doc.clone(), lines, Shape::Paragraph)
        });
    let claim = |symbol: &okf_outline::Symbol| {
        let (outer, said) = (symbol.split_name().0, okf_outline::summary(&symbol.doc));
        let spell = |code: &dyn Fn(&str) -> String, said: &str| {
            // Methods of two classes may have one signature, and each is a claim of its own.
            let within = if outer.is_empty() {
                String::new()
            } else {
                format!(" in {}", code(outer))
            };
            format!(
                "{}{within}{}{said}",
                code(&symbol.signature),
                if said.is_empty() { "" } else { ": " }
            )
        };
        Claim {
            markdown: Some(spell(&escape::code, &escape::prose_with_code(said))),
            ..Claim::new(
                spell(&str::to_owned, said),
                (symbol.first, symbol.head_end),
                ITEM,
            )
        }
    };
    let here = file
        .symbols
        .iter()
        .filter(|it| !it.is_test && (from..=to).contains(&it.lines.0));
    own_doc.into_iter().chain(here.map(claim)).collect()
}

/// The same for a language with no grammar, going by the look of its lines.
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
        let span = (first_line + start, first_line + at + length - 1 + below.1);
        claims.push(Claim {
            markdown: Some(format!("{}{said}", escape::code(&signature))),
            ..Claim::new(format!("{signature}{said}"), span, ITEM)
        });
    }
    claims
}
