//! The places in the code that an answer names.

use okf_bundle::resource::spell_lines;
use okf_text::markdown::escape;
use okf_text::text;

use crate::answer::Shown;

/// File by file, the best first. Each place is headed as a reply or `--about` would name it.
pub fn section(places: &[&Shown]) -> String {
    let mut in_order = places.to_vec();
    in_order.sort_by_key(|own| places.iter().position(|it| it.path == own.path));
    let mut lines = Vec::new();
    for place in in_order {
        let (path, range) = (&place.path, spell_lines(place.lines));
        lines.push(text::one_line(&match &place.symbol {
            Some(name) => format!("# {path}#{name}, {range}"),
            None => format!("# {path}, {range}"),
        }));
        lines.extend(
            place
                .code
                .iter()
                .map(|(number, line)| format!("{number} {line}")),
        );
    }
    format!(
        "## In the code\n{}",
        escape::code_block("", &lines.join("\n"))
    )
}
