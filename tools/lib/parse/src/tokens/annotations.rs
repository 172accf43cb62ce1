//! The types that a running program does not know of, and the marks that only speak to a compiler.

use okf_outline::tokens::type_names;
use okf_text::identifiers;
use tree_sitter::Node;

use super::{Role, Spot, is_among};
use crate::language::Language;

/// The attributes and annotations that change nothing.
const INERT: &str = "Override SuppressWarnings override allow expect inline must_use doc";
/// The casts of TypeScript.
const CASTS: &str = "as_expression satisfies_expression non_null_expression";
/// How the names of the base classes end whose annotations are their fields.
const MODELS: [&str; 7] = [
    "Model",
    "Settings",
    "Schema",
    "Struct",
    "NamedTuple",
    "TypedDict",
    "Base",
];
/// The decorators, as in `@app.get`, that read the annotations of their function.
const READERS: &str = "get post put patch delete websocket api_route command callback tool register validate_call inject";

impl Spot<'_> {
    /// None unless it is an annotation, or a part of a cast that is not its value.
    pub(super) fn role_in_annotation(&self) -> Option<Role> {
        let (node, is_python) = (self.node, self.language == Language::Python);
        let remark = || Role::Remark { is_type: true };
        let of_type = || match self.is_obeyed {
            true => Role::Leaf(type_names(self.text(node)).join(" ")),
            false => remark(),
        };
        match node.kind() {
            // A call in a type, as in `Annotated[int, Field(gt=0)]`, is run and obeyed.
            "type" if is_python && node.is_named() => {
                let is_part = is_among(
                    "type_alias_statement type_parameter union_type",
                    self.kind_above(0),
                );
                (!is_part && !has_call(self.text(node))).then(of_type)
            }
            // In an interface or an alias, the types are all that there is.
            "type_annotation" => {
                let is_all = self
                    .above
                    .iter()
                    .any(|it| is_among("interface_body object_type", it.kind()));
                (!is_all).then(of_type)
            }
            "decorated_definition" => (self.first_decorator(node)? == "overload").then(remark),
            // `self.size: int`. In a class, a bare name would declare a field.
            "assignment" if is_python => {
                let is_bare = node.child_by_field_name("right").is_none();
                (is_bare && node.child(0)?.kind() == "attribute").then(remark)
            }
            "decorator" | "marker_annotation" | "annotation" | "attribute_item" => {
                is_among(INERT, name_of_mark(self.text(node))).then(remark)
            }
            _ => self.role_in_cast(),
        }
    }

    /// A cast does nothing to its value.
    fn role_in_cast(&self) -> Option<Role> {
        let is_cast = |node: &Node| {
            let callee = || node.child_by_field_name("function");
            node.kind() == "call"
                && callee().is_some_and(|it| is_among("t.cast typing.cast cast", self.text(it)))
        };
        let is_first_of = |parent: &Node| parent.named_child(0) == Some(self.node);
        let is_type = match &self.above[..] {
            [call, ..] if is_cast(call) && self.node.kind() == "argument_list" => {
                return Some(Role::Wrapper);
            }
            [call, ..] if is_cast(call) => return Some(Role::Layout),
            [list, call, ..] if is_cast(call) => Some(is_first_of(list)),
            [cast, ..] if is_among(CASTS, cast.kind()) => Some(!is_first_of(cast)),
            _ => None,
        };
        match is_type {
            Some(_) if !self.node.is_named() => Some(Role::Layout),
            Some(true) => Some(Role::Remark { is_type: true }),
            _ => {
                (is_cast(&self.node) || is_among(CASTS, self.node.kind())).then_some(Role::Wrapper)
            }
        }
    }

    fn first_decorator(&self, holder: Node) -> Option<&str> {
        let first = holder.child(0).filter(|it| it.kind() == "decorator")?;
        Some(name_of_mark(self.text(first)))
    }

    /// Whether the annotations of its children are obeyed: the fields of a data class or a model, the parameters of a
    /// route, and those of a constructor whose arguments are injected.
    pub(super) fn is_obeyed_within(&self) -> bool {
        let holders = || [self.node].into_iter().chain(self.above.first().copied());
        let is_holder = |it: &Node| {
            *it == self.node || is_among("decorated_definition export_statement", it.kind())
        };
        let decorators = || {
            let parts = holders()
                .filter(is_holder)
                .flat_map(|it| Vec::from_iter(it.children(&mut it.walk())));
            parts
                .filter(|it| it.kind() == "decorator")
                .map(|it| self.text(it))
        };
        let field = |name: &str| {
            self.node
                .child_by_field_name(name)
                .map_or("", |it| self.text(it))
        };
        match self.node.kind() {
            "class_definition" | "class_declaration" => {
                let mut bases = identifiers::names(field("superclasses"));
                decorators().next().is_some()
                    || bases.any(|base| MODELS.iter().any(|it| base.ends_with(it)))
            }
            "function_definition" => decorators()
                .any(|it| is_among(READERS, name_of_mark(it)) && !it.starts_with("@click.")),
            "method_definition" => self.is_obeyed && field("name") == "constructor",
            "block" | "statement_block" => {
                self.is_obeyed && self.kind_above(0) == "class_definition"
            }
            _ => self.is_obeyed,
        }
    }
}

/// `get`, of `@app.get("/")`.
fn name_of_mark(mark: &str) -> &str {
    let mut pieces = mark
        .trim_start_matches(['@', '#', '['])
        .split(|c: char| "(]=".contains(c) || c.is_whitespace());
    pieces
        .next()
        .and_then(|it| it.rsplit('.').next())
        .unwrap_or_default()
}

fn has_call(code: &str) -> bool {
    let mut brackets = code.match_indices('(');
    brackets.any(|(at, _)| code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
}
