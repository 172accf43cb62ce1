//! A symbol that has grown past its pinned lines: by a decorator above it, or in Python by more of its body.

use okf_bundle::{Citation, Lines};
use okf_text::paths;

use crate::version::Block;
use crate::{Found, Source, State};

/// Evidence that was cited as a symbol is stale once that has more lines, even if the old ones stand as they were.
pub(crate) fn with_growth(found: Found, pinned: &Citation, source: &Source) -> Found {
    let is_python = matches!(paths::extension(&pinned.resource.file), Some("py" | "pyi"));
    let grown = found
        .lines
        .and_then(|own| grown(own, pinned, source, is_python));
    match grown {
        Some(lines) => Found {
            state: State::Stale,
            lines: Some(lines),
            ..found
        },
        None => found,
    }
}

fn grown((from, to): Lines, pinned: &Citation, source: &Source, is_python: bool) -> Option<Lines> {
    let line = |number: usize| source.line(number);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = indent(&line(from)?);
    let is_mark = |it: &str| {
        let bare = it.trim();
        indent(it) == depth
            && (bare.starts_with('@') || bare.starts_with("#["))
            && !bare.ends_with([';', ',', '}', '{'])
    };
    let marks = (1..from)
        .rev()
        .take_while(|at| line(*at).is_some_and(|it| is_mark(&it)));
    // A mark that stood there when the lines were pinned is another symbol's.
    let is_new = |_: &usize| {
        let context = |token: &str| Some(Block::of(token)?.shape.preceding_context_hash);
        let pins = source.forms().filter_map(|it| it.token(Some((from, to))));
        pins.map(|it| context(&it))
            .all(|it| it != context(&pinned.version))
    };
    let first = marks.last().filter(is_new).unwrap_or(from);
    let below = (to + 1..).map_while(|at| Some((at, line(at).filter(|_| is_python)?)));
    let code = below.filter(|(_, it)| !it.trim().is_empty() && !it.trim_start().starts_with('#'));
    let last = code.take_while(|(_, it)| indent(it) > depth).last();
    Some((first, last.map_or(to, |(at, _)| at))).filter(|it| *it != (from, to))
}
