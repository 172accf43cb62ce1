//! One file: parsing it, and nesting what its query finds.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use okf_outline::Symbol;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use tree_sitter::{
    Node, ParseOptions, Parser, QueryCursor, QueryCursorOptions, StreamingIterator, Tree,
};

use crate::definition::{Definition, Outer};
use crate::language::Language;
use crate::{docs, imports};

/// Recovering from syntax errors can take quadratic time.
const PATIENCE: Duration = Duration::from_secs(20);

/// All that one file says by itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Tags {
    pub bytes: usize,
    pub is_generated: bool,
    pub doc: String,
    pub doc_lines: Option<(usize, usize)>,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<imports::Written>,
    /// The hash of each name that it refers to, and how often it does.
    pub references: Vec<(u32, u32)>,
}

pub fn hash(name: &str) -> u32 {
    (FxBuildHasher.hash_one(name) >> 16) as u32
}

/// A node that the query has something to say of.
struct Tagged<'a> {
    node: Node<'a>,
    name: Option<Node<'a>>,
    /// A sort of definition, `scope` or `local`.
    role: &'a str,
    pattern: usize,
}

pub fn read(language: Language, source: &str) -> Result<(Tags, Tree)> {
    let deadline = Instant::now() + PATIENCE;
    let goes_on = || {
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let readable = language.is_c().then(|| crate::macros::hide(source));
    let (mut parser, query, bytes) = (
        Parser::new(),
        language.query()?,
        readable.as_deref().unwrap_or(source.as_bytes()),
    );
    parser.set_language(&language.grammar())?;
    let too_slow = || format!("it could not be read in {PATIENCE:?}");
    let mut parse = |bytes: &[u8]| {
        let mut parsing = |_: &_| goes_on();
        let options = Some(ParseOptions::new().progress_callback(&mut parsing));
        parser
            .parse_with_options(
                &mut |at, _| bytes.get(at..).unwrap_or_default(),
                None,
                options,
            )
            .with_context(too_slow)
    };
    let mut tree = parse(bytes)?;
    if matches!(language, Language::Python) && tree.root_node().has_error() {
        tree = parse(&crate::continuations::make_explicit(source))
            .ok()
            .filter(|it| !it.root_node().has_error())
            .unwrap_or(tree);
    }
    let (mut tags, mut exports) = (Tags::default(), Vec::new());
    let (mut tagged, mut references) = (
        BTreeMap::<_, Tagged>::new(),
        FxHashMap::<u32, u32>::default(),
    );
    let (mut cursor, mut matching) = (QueryCursor::new(), |_: &_| goes_on());
    let options = QueryCursorOptions::new().progress_callback(&mut matching);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), bytes, options);
    let text = |node: Node| source.get(node.byte_range()).unwrap_or_default();
    while let Some(found) = matches.next() {
        let captures = || {
            found
                .captures()
                .iter()
                .map(|it| (query.capture_names()[it.index as usize], it.node))
        };
        let name = captures()
            .find(|(capture, _)| *capture == "name")
            .map(|(_, node)| node);
        for (capture, node) in captures() {
            let (kind, sort) = capture.split_once('.').unwrap_or((capture, capture));
            match kind {
                "use" => *references.entry(hash(text(node))).or_default() += 1,
                "reference" => *references.entry(hash(name.map_or("", text))).or_default() += 1,
                "export" => exports.push(text(node)),
                "import" => tags.imports.extend(imports::written(
                    language,
                    text(node),
                    node.start_position().row + 1,
                    sort == "path",
                )),
                "definition" | "scope" | "local" if capture != "local.scope" => {
                    let key = (
                        node.start_byte(),
                        std::cmp::Reverse(node.end_byte()),
                        kind != "definition",
                        node.id(),
                        // One statement may define several values. In a script, a later pattern may make one a function.
                        name.filter(|_| {
                            !language.is_script()
                                && ["field", "constant", "variable"].contains(&sort)
                        })
                        .map(|it| it.start_byte()),
                    );
                    if tagged
                        .get(&key)
                        .is_none_or(|other| other.pattern < found.pattern_index)
                    {
                        tagged.insert(
                            key,
                            Tagged {
                                node,
                                name,
                                role: sort,
                                pattern: found.pattern_index,
                            },
                        );
                    }
                }
                _ => {}
            }
        }
    }
    goes_on().continue_value().with_context(too_slow)?;
    tags.references = references.into_iter().collect();
    tags.references.sort_unstable();
    tags.symbols = nested(language, source, &exports, tagged.into_values());
    (tags.doc, tags.doc_lines) = docs::of_file(language, tree.root_node(), source)
        .map_or_else(Default::default, |(doc, lines)| (doc, Some(lines)));
    drop(matches);
    Ok((tags, tree))
}

/// The symbols among some nodes, which come outermost first.
fn nested<'a>(
    language: Language,
    source: &str,
    exports: &[&str],
    tagged: impl Iterator<Item = Tagged<'a>>,
) -> Vec<Symbol> {
    let (mut symbols, mut open, mut hidden_until) =
        (Vec::<Symbol>::new(), Vec::<(usize, Outer)>::new(), 0);
    let has_exports =
        language.is_script() && source.lines().any(|line| line.starts_with("export "));
    // The end of the last constructor, and the fields that have been met. Only the first setting of one defines it.
    let (mut constructor_until, mut fields) = (0, rustc_hash::FxHashSet::default());
    for Tagged {
        node, name, role, ..
    } in tagged
    {
        let is_hidden = match role {
            "attribute" => node.start_byte() >= constructor_until,
            _ => node.start_byte() < hidden_until || role == "none",
        };
        if is_hidden {
            continue;
        }
        let Some(name) = name.filter(|it| role != "local" && !it.is_missing()) else {
            hidden_until = node.end_byte();
            continue;
        };
        open.retain(|(end, _)| *end > node.start_byte());
        let definition = Definition {
            language,
            source,
            node,
            name,
            sort: role,
            outer: open.last().map(|(_, it)| it),
            exports: has_exports.then_some(exports),
        };
        let Some(symbol) = definition.symbol() else {
            continue;
        };
        if symbol.sort == "field" && !fields.insert(symbol.name.clone()) {
            continue;
        }
        match role {
            "function" | "method" => {
                hidden_until = node.end_byte();
                if open.last().is_some_and(|(_, it)| it.is_made_by(&symbol)) {
                    constructor_until = hidden_until;
                }
            }
            "type" | "constant" | "variable" | "macro" | "field" | "attribute" | "variant" => {}
            _ if open.len() >= okf_text::limits::NESTING => hidden_until = node.end_byte(),
            _ => open.push((node.end_byte(), definition.as_outer(&symbol))),
        }
        symbols.extend((role != "scope").then_some(symbol));
    }
    // The members of a type are public only if the type is.
    let private: rustc_hash::FxHashSet<String> = symbols
        .iter()
        .filter(|it| !it.is_public)
        .map(|it| it.name.clone())
        .collect();
    if matches!(language, Language::Rust | Language::Go) {
        symbols
            .iter_mut()
            .for_each(|it| it.is_public &= !private.contains(it.split_name().0));
    }
    symbols
}
