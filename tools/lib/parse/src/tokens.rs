//! A file as its [`Tokens`]: what the code does, apart from what is only said of it, and from its layout.

use okf_outline::tokens::{Remark, Token, Tokens};
use tree_sitter::{Node, Tree};

use crate::docs;
use crate::language::Language;

/// The attributes and annotations that only speak to a compiler or a linter.
const INERT: &str = "Override SuppressWarnings Nullable NonNull Nonnull NotNull override allow expect inline must_use doc";
/// The lists of Python that are the same with and without brackets.
const BRACKETS_ARE_FREE: &str = "tuple tuple_pattern with_clause import_from_statement";

/// The casts of TypeScript.
const CASTS: &str = "as_expression satisfies_expression non_null_expression";

/// What a node is to the walk.
enum Role {
    Remark {
        is_type: bool,
    },
    Layout,
    /// Its children count, and it does not.
    Wrapper,
    Leaf,
    Branch,
}

struct Walker<'a> {
    language: Language,
    source: &'a str,
}

pub fn read(language: Language, source: &str, tree: &Tree) -> Tokens {
    let (walker, mut tokens) = (Walker { language, source }, Tokens::default());
    // Each node comes with its parent, which tree-sitter finds only by a search from the root.
    let mut waiting = vec![(tree.root_node(), Vec::new(), 0)];
    let mut joint = 0;
    while let Some((node, above, depth)) = waiting.pop() {
        joint = joint.min(depth);
        let (lines, text) = (docs::lines_of(node), walker.text(node));
        let role = walker.role(node, &above);
        match role {
            Role::Layout => {}
            Role::Remark { is_type } => tokens.remarks.push(Remark {
                lines,
                text: text.to_owned(),
                is_type,
            }),
            Role::Leaf => {
                tokens.code.push(Token {
                    lines,
                    text: walker.spelling(node),
                    depth,
                    joint,
                });
                joint = depth;
            }
            Role::Wrapper | Role::Branch => {
                let depth = depth + usize::from(matches!(role, Role::Branch));
                let above = Vec::from_iter([node].into_iter().chain(above).take(3));
                let children = Vec::from_iter(node.children(&mut node.walk()));
                let with_place = |child| (child, above.clone(), depth);
                waiting.extend(children.into_iter().rev().map(with_place));
            }
        }
    }
    tokens
}

impl<'a> Walker<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// `above` are the nearest nodes that it stands in, the innermost first.
    fn role(&self, node: Node, above: &[Node]) -> Role {
        let (kind, text) = (node.kind(), self.text(node));
        let parent = above.first().map_or("", Node::kind);
        let is_quoted = ["string", "char_literal", "character_literal", "regex"]
            .iter()
            .any(|it| kind.contains(it) && kind != "concatenated_string");
        match kind {
            _ if node.is_missing() => Role::Layout,
            // What could not be parsed has no structure to compare.
            _ if node.is_error() || text.starts_with("//go:") && node.is_extra() => Role::Leaf,
            _ if docs::is_comment(&node) || self.is_docstring(node) => {
                Role::Remark { is_type: false }
            }
            _ if self.is_annotation(node, above) => Role::Remark { is_type: true },
            "line_continuation" => Role::Layout,
            "parenthesized_expression" | "typed_parameter" | "decorated_definition" => {
                Role::Wrapper
            }
            // A cast does nothing to its value.
            _ if self.is_cast(node) || is_among(CASTS, kind) => Role::Wrapper,
            "argument_list" if above.first().is_some_and(|it| self.is_cast(*it)) => Role::Wrapper,
            _ if self.is_of_cast(node, above) => Role::Layout,
            _ if !node.is_named() && self.is_layout(node, parent) => Role::Layout,
            _ if is_quoted || node.child_count() == 0 => Role::Leaf,
            _ => Role::Branch,
        }
    }

    /// A statement of Python that is only a string does nothing, wherever it stands.
    fn is_docstring(&self, node: Node) -> bool {
        let is_plain = |it: Node| it.kind() == "string" && !self.text(it).starts_with(['f', 'F']);
        self.language == Language::Python
            && node.kind() == "expression_statement"
            && node.child_count() == 1
            && node.child(0).is_some_and(is_plain)
    }

    fn is_cast(&self, node: Node) -> bool {
        let callee = || node.child_by_field_name("function");
        node.kind() == "call"
            && callee().is_some_and(|it| is_among("t.cast typing.cast cast", self.text(it)))
    }

    /// Whether it is what only makes a cast of its value.
    fn is_of_cast(&self, node: Node, above: &[Node]) -> bool {
        match above {
            [call, ..] if self.is_cast(*call) => true,
            [_, call, ..] if self.is_cast(*call) => !node.is_named(),
            [cast, ..] => is_among(CASTS, cast.kind()) && !node.is_named(),
            [] => false,
        }
    }

    /// Whether it is a type that the running program does not know of, or a mark for a compiler.
    fn is_annotation(&self, node: Node, above: &[Node]) -> bool {
        let is_type_of_cast = match above {
            [list, call, ..] if self.is_cast(*call) => {
                list.kind() == "argument_list" && list.named_child(0) == Some(node)
            }
            [cast, ..] => {
                is_among(CASTS, cast.kind()) && node.is_named() && cast.named_child(0) != Some(node)
            }
            [] => false,
        };
        match (self.language, node.kind()) {
            // A call in a type, as in `Annotated[int, Field(gt=0)]`, is run and obeyed.
            (Language::Python, "type") => {
                !has_call(self.text(node))
                    && above.first().is_some_and(|it| {
                        !is_among("type_alias_statement type_parameter union_type", it.kind())
                    })
            }
            _ if is_type_of_cast => true,
            (Language::Python, "decorated_definition") => node.child(0).is_some_and(|it| {
                is_among(
                    "@overload @t.overload @typing.overload",
                    self.text(it).trim(),
                )
            }),
            // `self.size: int`. In a class, a bare name would declare a field.
            (Language::Python, "assignment") => {
                node.child_by_field_name("right").is_none()
                    && node.child(0).is_some_and(|it| it.kind() == "attribute")
            }
            // In an interface or an alias, the types are all that there is.
            (_, "type_annotation") => !above
                .iter()
                .any(|it| is_among("interface_body object_type", it.kind())),
            (_, "decorator" | "marker_annotation" | "annotation" | "attribute_item") => {
                let name = self.text(node).trim_start_matches(['@', '#', '[']);
                let name = name.split(['(', ']', ' ']).next().unwrap_or_default();
                is_among(INERT, name.rsplit('.').next().unwrap_or_default())
            }
            _ => false,
        }
    }

    /// Whether a sign could be there or not, and the code be the same.
    fn is_layout(&self, node: Node, parent: &str) -> bool {
        let is_python = self.language == Language::Python;
        let next = || {
            std::iter::successors(node.next_sibling(), Node::next_sibling)
                .find(|it| !it.is_extra())
                .map(|it| it.kind())
        };
        match node.kind() {
            "\n" => true,
            "(" | ")" if parent == "parenthesized_expression" => true,
            "(" if is_python && next() == Some(")") => false,
            "(" | ")" => is_python && is_among(BRACKETS_ARE_FREE, parent),
            ":" | "->" => is_python && next() == Some("type"),
            ";" => (is_python || self.language.is_script()) && parent != "for_statement",
            // `a[1,]` is no `a[1]`.
            "," => parent != "subscript" && next().is_none_or(|it| is_among(") ] } >", it)),
            _ => false,
        }
    }

    /// Its text, with one kind of quotation mark where the language has two.
    fn spelling(&self, node: Node) -> String {
        let text = self.text(node).replace("\r\n", "\n");
        let has_both = self.language == Language::Python || self.language.is_script();
        match text
            .find(['"', '\''])
            .filter(|_| has_both && node.kind() == "string")
        {
            Some(start) => {
                let mark = &text[start..=start];
                let is_triple = text[start..].starts_with(&mark.repeat(3));
                let marks = if is_triple { 3 } else { 1 };
                let inner = text.get(start + marks..text.len().saturating_sub(marks));
                format!("{}\"{}\"", &text[..start], inner.unwrap_or(&text))
            }
            None => text,
        }
    }
}

fn has_call(code: &str) -> bool {
    let mut brackets = code.match_indices('(');
    brackets.any(|(at, _)| code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// Unlike the one for words, it minds the case.
fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}
