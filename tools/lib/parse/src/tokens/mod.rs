//! A file as its [`Tokens`]: what the code does, apart from what is only said of it, and from its layout.

mod annotations;
mod layout;

use okf_outline::kinds::is_among;
use okf_outline::tokens::{Remark, Token, Tokens};
use tree_sitter::{Node, Tree};

use crate::docs;
use crate::language::Language;

/// So many of the nodes around one tell what it is.
const ABOVE: usize = 3;

/// What a node is to the walk.
enum Role {
    Remark {
        is_type: bool,
    },
    Layout,
    /// Its children count, and it does not.
    Wrapper,
    /// A token with this spelling.
    Leaf(String),
    Branch,
}

/// A node in its place.
struct Spot<'a> {
    language: Language,
    source: &'a str,
    node: Node<'a>,
    /// The nearest nodes that it stands in, the innermost first. Tree-sitter finds a parent only by a search from the root.
    above: Vec<Node<'a>>,
    depth: usize,
    /// Whether a framework reads the annotations here, and acts on them.
    is_obeyed: bool,
}

pub fn read(language: Language, source: &str, tree: &Tree) -> Tokens {
    let (mut tokens, mut joint) = (Tokens::default(), 0);
    let mut waiting = vec![Spot {
        language,
        source,
        node: tree.root_node(),
        above: Vec::new(),
        depth: 0,
        is_obeyed: false,
    }];
    while let Some(spot) = waiting.pop() {
        let (lines, depth) = (docs::lines_of(spot.node), spot.depth);
        joint = joint.min(depth);
        match spot.role() {
            Role::Layout => {}
            Role::Remark { is_type } => {
                let text = spot.text(spot.node).to_owned();
                tokens.remarks.push(Remark {
                    lines,
                    text,
                    is_type,
                });
            }
            Role::Leaf(text) => {
                tokens.code.push(Token {
                    lines,
                    text,
                    depth,
                    joint,
                });
                joint = depth;
            }
            Role::Wrapper => waiting.extend(spot.children(depth).into_iter().rev()),
            Role::Branch => waiting.extend(spot.children(depth + 1).into_iter().rev()),
        }
    }
    tokens
}

impl<'a> Spot<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// The kind of the node so many steps further out than its parent.
    fn kind_above(&self, steps: usize) -> &'a str {
        self.above.get(steps).map_or("", Node::kind)
    }

    fn children(&self, depth: usize) -> Vec<Spot<'a>> {
        let above = [self.node].into_iter().chain(self.above.iter().copied());
        let (above, is_obeyed) = (Vec::from_iter(above.take(ABOVE)), self.is_obeyed_within());
        let spot = |node| Spot {
            node,
            above: above.clone(),
            depth,
            is_obeyed,
            ..*self
        };
        self.node
            .children(&mut self.node.walk())
            .map(spot)
            .collect()
    }

    fn role(&self) -> Role {
        let (node, kind) = (self.node, self.node.kind());
        let is_directive = node.is_extra() && self.text(node).starts_with("//go:");
        let is_quoted = ["string", "char_literal", "character_literal", "regex"]
            .iter()
            .any(|it| kind.contains(it));
        match self.role_in_annotation() {
            _ if node.is_missing() => Role::Layout,
            // What could not be parsed has no structure to compare.
            _ if node.is_error() || is_directive => Role::Leaf(self.spelling()),
            _ if docs::is_comment(&node) || self.is_docstring() => Role::Remark { is_type: false },
            Some(role) => role,
            None if self.is_wrapper() => Role::Wrapper,
            None if self.is_layout() => Role::Layout,
            None if node.child_count() == 0 || (is_quoted && kind != "concatenated_string") => {
                Role::Leaf(self.spelling())
            }
            None => Role::Branch,
        }
    }

    /// A statement of Python that is only a string does nothing, wherever it stands.
    fn is_docstring(&self) -> bool {
        let is_plain = |it: Node| it.kind() == "string" && !self.text(it).starts_with(['f', 'F']);
        self.language == Language::Python
            && self.node.kind() == "expression_statement"
            && self.node.child_count() == 1
            && self.node.child(0).is_some_and(is_plain)
    }
}
