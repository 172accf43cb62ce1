//! What a formatter may change: brackets, commas, semicolons and quotation marks that make no difference.

use tree_sitter::Node;

use super::{Spot, is_among};
use crate::language::Language;

/// The lists of Python that are the same with and without brackets.
const BRACKETS_ARE_FREE: &str = "tuple tuple_pattern with_clause import_from_statement";
/// The lists in which a last comma makes a tuple of one item.
const COMMA_TELLS: &str = "subscript tuple_pattern pattern_list token_tree";

impl Spot<'_> {
    /// Whether it adds nothing to its children. Brackets end an optional chain, so they count around one.
    pub(super) fn is_wrapper(&self) -> bool {
        match self.node.kind() {
            "parenthesized_expression" => self.only_groups(self.node),
            "formal_parameters" => self.kind_above(0) == "arrow_function",
            kind => is_among(
                "typed_parameter required_parameter decorated_definition",
                kind,
            ),
        }
    }

    fn only_groups(&self, brackets: Node) -> bool {
        !self.language.is_script() || !self.text(brackets).contains("?.")
    }

    /// Whether a sign could be there or not, and the code be the same.
    pub(super) fn is_layout(&self) -> bool {
        let (is_python, parent) = (self.language == Language::Python, self.kind_above(0));
        let next = || {
            let mut later = std::iter::successors(self.node.next_sibling(), Node::next_sibling);
            later.find(|it| !it.is_extra()).map(|it| it.kind())
        };
        let is_only_comma = || {
            self.above.first().is_some_and(|list| {
                list.children(&mut list.walk())
                    .filter(|it| it.kind() == ",")
                    .count()
                    == 1
            })
        };
        match self.node.kind() {
            "\n" | "line_continuation" => true,
            "(" | ")" if parent == "parenthesized_expression" => true,
            "(" | ")" if parent == "formal_parameters" => self.kind_above(1) == "arrow_function",
            "(" if is_python && next() == Some(")") => false,
            "(" | ")" => is_python && is_among(BRACKETS_ARE_FREE, parent),
            ":" | "->" => is_python && next() == Some("type"),
            ";" => {
                (is_python || self.language.is_script())
                    && (0..2).all(|it| self.kind_above(it) != "for_statement")
            }
            "," if next().is_none_or(|it| is_among(") ] } >", it)) => {
                !is_among(COMMA_TELLS, parent) || !is_only_comma()
            }
            _ => false,
        }
    }

    /// Its text, with one kind of quotation mark where the language has two.
    pub(super) fn spelling(&self) -> String {
        let text = self.text(self.node).replace("\r\n", "\n");
        let has_both = self.language == Language::Python || self.language.is_script();
        let Some(start) = text
            .find(['"', '\''])
            .filter(|_| has_both && self.node.kind() == "string")
        else {
            return text;
        };
        let (prefix, quoted) = text.split_at(start);
        let marks = if quoted.starts_with(&quoted[..1].repeat(3)) {
            3
        } else {
            1
        };
        let inner = quoted
            .get(marks..quoted.len().saturating_sub(marks))
            .unwrap_or(quoted);
        let is_key = self.kind_above(0) == "pair"
            && self.language.is_script()
            && self.node.prev_sibling().is_none();
        match prefix.trim_matches(['u', 'U']) {
            _ if is_key && inner.starts_with(char::is_alphabetic) => inner.to_owned(),
            prefix if prefix.contains(['r', 'R']) || inner.contains("\\\\") => {
                format!("{prefix}\"{inner}\"")
            }
            prefix => format!(
                "{prefix}\"{}\"",
                inner.replace("\\'", "'").replace("\\\"", "\"")
            ),
        }
    }
}
