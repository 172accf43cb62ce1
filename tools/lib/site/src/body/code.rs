//! Highlighted code, in the few classes that the style sheet colours.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::html::escape;

/// Longer code is shown plain, since highlighting is the slowest part of a build.
const LONGEST: usize = 20_000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "remark"),
        ("string", "string"),
        ("constant", "constant"),
        ("keyword.operator", ""),
        ("keyword", "keyword"),
        ("storage", "keyword"),
        ("entity.name", "name"),
        ("support.function", "name"),
    ];
    classes
        .into_iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class)))
        .collect()
});

/// The language that the words after an opening fence name.
pub fn language(info: &str) -> String {
    let name = info.split([' ', ',', '{']).next();
    name.unwrap_or_default().to_lowercase()
}

pub fn block(language: &str, code: &str) -> String {
    let inner = (code.len() <= LONGEST)
        .then(|| highlighted(language, code))
        .flatten()
        .unwrap_or_else(|| escape(code));
    format!("<pre tabindex=\"0\"><code>{inner}</code></pre>\n")
}

fn class_of(scope: &Scope) -> Option<&'static str> {
    let found = CLASSES.iter().find(|(outer, _)| outer.is_prefix_of(*scope));
    found.map(|(_, class)| *class)
}

fn highlighted(language: &str, code: &str) -> Option<String> {
    let nearest = match language {
        "" | "text" | "txt" => return None,
        "ts" | "tsx" | "jsx" | "typescript" => "js",
        "shell" | "console" => "sh",
        other => other,
    };
    let mut parser = ParseState::new(SYNTAXES.find_syntax_by_token(nearest)?);
    let mut stack = ScopeStack::new();
    let mut runs = Vec::<(&str, String)>::new();
    for line in code.split_inclusive('\n') {
        let changes = parser.parse_line(line, &SYNTAXES).ok()?;
        for (piece, change) in ScopeRegionIterator::new(&changes, line) {
            stack.apply(change).ok()?;
            let class = stack.as_slice().iter().find_map(class_of).unwrap_or("");
            match runs.last_mut() {
                Some((last, run)) if *last == class || piece.is_empty() => *run += piece,
                _ => runs.push((class, piece.to_owned())),
            }
        }
    }
    let span = |(class, run): &(&str, String)| match *class {
        "" => escape(run),
        class => format!("<span class=\"{class}\">{}</span>", escape(run)),
    };
    Some(runs.iter().map(span).collect())
}
