//! Hiding from the grammars of C and C++ what only a preprocessor can read. Every byte keeps its place.

use std::ops::Range;

use okf_text::text::lines_with_offsets;

/// The words of a macro that stands alone on its line, and opens or closes something.
const BRACKETING: [&str; 5] = ["BEGIN", "END", "DECLS", "NAMESPACE", "Q"];

fn is_macro(word: &str) -> bool {
    word.len() > 2
        && word
            .bytes()
            .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
}

/// The macro in `class EXPORT Name {`, which the grammar would take for the name, or one such as `Q_OBJECT`.
fn marker(line: &str) -> Option<Range<usize>> {
    let words: Vec<&str> = line.split_whitespace().take(4).collect();
    let word = match words[..] {
        [only] if only.split('_').any(|it| BRACKETING.contains(&it)) && only.contains('_') => only,
        ["class" | "struct", first, name, ref rest @ ..] => {
            // `struct TAG name;` is a variable.
            let opens_body = name.ends_with(['{', ':'])
                || rest
                    .first()
                    .is_none_or(|it| it.starts_with(['{', ':']) || *it == "final");
            (opens_body
                && name.starts_with(char::is_alphabetic)
                && name != "final"
                && !name.ends_with([';', ',']))
            .then_some(first)?
        }
        _ => return None,
    };
    let start = line.find(word).filter(|_| is_macro(word))?;
    Some(start..start + word.len())
}

/// A conditional that is being read.
#[derive(Default)]
struct Conditional {
    /// How many more braces its first branch opens than it closes.
    opened: isize,
    opening: Range<usize>,
    /// Where its other branches start.
    others: Option<usize>,
}

/// The source as a grammar can read it. Of branches that each open the same brace, only the first is left.
pub fn hide(source: &str) -> Vec<u8> {
    let (mut hidden, mut open) = (Vec::new(), Vec::<Conditional>::new());
    for (at, line) in lines_with_offsets(source, 0) {
        let (span, directive) = (
            at..at + line.len(),
            line.trim_start().strip_prefix('#').map(str::trim_start),
        );
        match directive {
            Some(it) if it.starts_with("if") => open.push(Conditional {
                opening: span,
                ..Conditional::default()
            }),
            Some(it) if it.starts_with("el") => open
                .last_mut()
                .into_iter()
                .for_each(|it| _ = it.others.get_or_insert(at)),
            Some(it) if it.starts_with("endif") => {
                let Some(closed) = open.pop().filter(|it| it.opened != 0) else {
                    continue;
                };
                hidden.extend([closed.opening, closed.others.unwrap_or(at)..span.end]);
                open.last_mut()
                    .into_iter()
                    .filter(|it| it.others.is_none())
                    .for_each(|it| it.opened += closed.opened);
            }
            Some(_) => {}
            None => {
                hidden.extend(marker(line).map(|it| at + it.start..at + it.end));
                if let Some(conditional) = open.last_mut().filter(|it| it.others.is_none()) {
                    let count = |brace: &str| {
                        line.matches(brace).count() as isize
                            - line.matches(&format!("'{brace}'")).count() as isize
                    };
                    conditional.opened += count("{") - count("}");
                }
            }
        }
    }
    let mut bytes = source.as_bytes().to_vec();
    for span in hidden {
        bytes[span]
            .iter_mut()
            .filter(|it| **it != b'\n')
            .for_each(|it| *it = b' ');
    }
    bytes
}
