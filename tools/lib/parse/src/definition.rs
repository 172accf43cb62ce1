//! From a tagged node to its symbol: its whole name, its lines, its signature, and whether it is public.

use okf_outline::Symbol;
use okf_text::text;
use tree_sitter::Node;

use crate::docs;
use crate::language::Language;

/// What a definition stands in.
pub struct Outer {
    name: String,
    is_public: bool,
    is_test: bool,
    is_module: bool,
    /// Whether its members are public without saying so.
    is_open: bool,
}

impl Outer {
    /// Whether a function in it sets up its fields.
    pub fn is_made_by(&self, function: &Symbol) -> bool {
        !self.is_module
            && ["__init__", "__post_init__", "constructor"].contains(&function.split_name().1)
    }
}

pub struct Definition<'a> {
    pub language: Language,
    pub source: &'a str,
    pub node: Node<'a>,
    pub name: Node<'a>,
    pub sort: &'a str,
    pub outer: Option<&'a Outer>,
    /// If the file is a module that says what it exports: the names that it exports apart from their definitions.
    pub exports: Option<&'a [&'a str]>,
}

/// The last line of a node that has code. A block of Python runs on over the comments below it.
fn last_line(mut node: Node) -> usize {
    let last_child = |node: &Node<'_>| {
        (0..node.child_count())
            .rev()
            .find(|at| node.child(*at as _).is_some_and(|it| !it.is_extra()))
    };
    while let Some(child) = last_child(&node).and_then(|at| node.child(at as _)) {
        node = child;
    }
    docs::lines_of(node).1
}

/// `a::B<T>::c` as `a.B.c`.
fn dotted(written: &str) -> String {
    let (path, operator) = written
        .find("operator")
        .map_or((written, ""), |at| written.split_at(at));
    let mut depth = 0usize;
    let outside_brackets = |c: &char| {
        let was = depth;
        depth = if "<[".contains(*c) {
            depth + 1
        } else {
            depth.saturating_sub(usize::from(">]".contains(*c)))
        };
        was == 0 && depth == 0
    };
    let plain: String = path.chars().filter(outside_brackets).collect();
    let last_word = plain
        .rsplit([' ', '&', '*', '\n'])
        .next()
        .unwrap_or_default();
    let name = last_word.replace("::", ".").replace(".prototype.", ".") + &text::one_line(operator);
    if name.is_empty() {
        text::one_line(written)
    } else {
        name
    }
}

impl<'a> Definition<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// The statement that it is the heart of. The tags of C point at a declarator, and those of JavaScript inside an `export`.
    fn whole(&self) -> Option<Node<'a>> {
        let mut whole = self.node;
        if self.node.kind() == "function_declarator" {
            while whole.kind().ends_with("_declarator") {
                whole = whole.parent()?;
            }
            ["function_definition", "declaration", "field_declaration"]
                .contains(&whole.kind())
                .then_some(())?;
        }
        const WRAPPERS: [&str; 9] = [
            "export_statement",
            "ambient_declaration",
            "template_declaration",
            "lexical_declaration",
            "variable_declaration",
            "expression_statement",
            "type_declaration",
            "const_declaration",
            "var_declaration",
        ];
        let wraps = |parent: &Node| {
            let is_group = parent.kind().ends_with("_declaration")
                && parent.kind() != "template_declaration"
                && parent.start_position().row < whole.start_position().row;
            WRAPPERS.contains(&parent.kind()) && !is_group
        };
        let wrappers = std::iter::successors(Some(whole), |node| {
            (self.language != Language::Python || node.kind() == "assignment")
                .then(|| node.parent())?
                .filter(wraps)
        });
        wrappers.last()
    }

    /// From the start of the statement, less its annotations, to the start of its body.
    fn head(&self, whole: Node) -> std::ops::Range<usize> {
        let holder = ["value", "right"]
            .iter()
            .find_map(|field| self.node.child_by_field_name(field));
        let declared = (self.node.kind() == "function_declarator").then(|| {
            std::iter::successors(Some(self.node), Node::parent)
                .find(|it| !it.kind().ends_with("_declarator"))
        });
        let body = [Some(self.node), holder, declared.flatten()]
            .into_iter()
            .flatten()
            .find_map(|it| it.child_by_field_name("body"));
        let is_tuple = |body: &Node| body.kind() == "ordered_field_declaration_list";
        let mut end = body
            .filter(|it| !is_tuple(it))
            .map_or(whole.end_byte(), |it| it.start_byte());
        if let Some(before) = std::iter::successors(body, Node::prev_sibling)
            .skip(1)
            .find(|it| !it.is_extra())
        {
            end = end.min(if body.is_some_and(|it| is_tuple(&it)) {
                end
            } else {
                before.end_byte()
            });
        } else if body.is_none() {
            let rest = self
                .source
                .get(self.name.end_byte()..end)
                .unwrap_or_default();
            let ends =
                |c: char| c == '{' || (c == '\n' && !matches!(self.sort, "function" | "method"));
            end = rest.find(ends).map_or(end, |at| self.name.end_byte() + at);
        }
        let is_annotation = |it: &Node| {
            it.is_extra() || it.kind().ends_with("annotation") || it.kind() == "decorator"
        };
        let mut walker = whole.walk();
        let parts: Vec<Node> = whole.children(&mut walker).collect();
        let mut leaves = parts.iter().flat_map(|it| {
            if it.kind() == "modifiers" {
                it.children(&mut it.walk()).collect()
            } else {
                vec![*it]
            }
        });
        let start = leaves
            .find(|it| !is_annotation(it))
            .map_or(whole.start_byte(), |it| it.start_byte());
        start..end.max(start)
    }

    pub fn symbol(&self) -> Option<Symbol> {
        let whole = self.whole()?;
        let head = self.head(whole);
        let written = self.source.get(head.clone())?;
        let signature = text::one_line(&written[..written.floor_char_boundary(2000)])
            .replace("( ", "(")
            .replace(", )", ")")
            .replace(" )", ")");
        let signature =
            text::shorten(signature.trim_end_matches([':', ';', ' ', '=', '\\']), 300).into_owned();
        let mut own = dotted(self.text(self.name));
        if self.sort == "scope" && self.language == Language::Rust {
            own = own.rsplit('.').next()?.to_owned();
        }
        let receiver = self
            .node
            .child_by_field_name("receiver")
            .and_then(|it| it.named_child(0)?.child_by_field_name("type"));
        let outer_name = receiver
            .map(|it| dotted(self.text(it)))
            .or(self.outer.map(|it| it.name.clone()));
        let name = outer_name.map_or(own.clone(), |outer| format!("{outer}.{own}"));
        let is_member = name.contains('.') && !self.outer.is_some_and(|it| it.is_module);
        let sort = match self.sort {
            "function" | "method" if self.language.is_c() && !written_has_body(whole) => {
                "declaration"
            }
            "function" if is_member => "method",
            "variable" if is_member => "field",
            "attribute" => "field",
            "variable" if self.language != Language::Go && !own.contains(char::is_lowercase) => {
                "constant"
            }
            sort => sort,
        };
        let above = docs::above(self.language, whole, self.source);
        let docstring = self
            .node
            .child_by_field_name("body")
            .filter(|_| self.language == Language::Python)
            .and_then(|it| docs::docstring(it, self.source));
        let first_line = docs::lines_of(whole).0
            + self
                .source
                .get(whole.start_byte()..head.start)?
                .matches('\n')
                .count();
        let is_test = self.outer.is_some_and(|it| it.is_test) || above.marks_test;
        Some(Symbol {
            is_public: !is_test
                && self.outer.is_none_or(|it| it.is_public)
                && self.is_public(whole, &own, &signature),
            sort: sort.to_owned(),
            lines: (first_line, last_line(whole).max(first_line)),
            first: above.first_line,
            head_end: docstring.as_ref().map_or(
                first_line + written.trim_end().matches('\n').count(),
                |(_, lines)| lines.1,
            ),
            docstring: docstring.as_ref().map(|(_, lines)| *lines),
            doc: docstring.map_or(above.doc, |(doc, _)| doc),
            rank: 0.0,
            name,
            signature,
            is_test,
        })
    }

    fn is_public(&self, whole: Node, own: &str, signature: &str) -> bool {
        let says = |word: &str| {
            signature
                .split('(')
                .next()
                .unwrap_or_default()
                .split(' ')
                .any(|it| it == word)
        };
        let is_open = self.outer.is_some_and(|it| it.is_open);
        match self.language {
            _ if self.sort == "variant" => true,
            Language::Python => !own.starts_with('_') || own == "__init__",
            Language::Go => own.starts_with(char::is_uppercase),
            Language::Rust if self.sort == "macro" => self.source[..whole.start_byte()]
                .trim_end()
                .ends_with("#[macro_export]"),
            Language::Rust => self.sort == "scope" || is_open || signature.starts_with("pub "),
            Language::Java => says("public") || says("protected") || (is_open && !says("private")),
            Language::C | Language::Cpp if self.outer.is_none() => !says("static"),
            Language::C | Language::Cpp => {
                let access = std::iter::successors(Some(whole), Node::prev_named_sibling)
                    .take(500)
                    .find(|it| it.kind() == "access_specifier");
                access.map_or(is_open, |it| self.text(it) != "private")
            }
            _ if own.starts_with(['_', '#']) || says("private") => false,
            _ if says("export") || self.outer.is_some_and(|it| !it.is_module) => true,
            _ => self.exports.is_none_or(|it| it.contains(&own)),
        }
    }

    pub fn as_outer(&self, symbol: &Symbol) -> Outer {
        Outer {
            name: symbol.name.clone(),
            is_public: symbol.is_public,
            is_test: symbol.is_test,
            is_module: self.sort == "module",
            is_open: matches!(self.sort, "trait" | "interface")
                || (self.sort == "struct" && self.language.is_c()),
        }
    }
}

fn written_has_body(whole: Node) -> bool {
    let inner = if whole.kind() == "template_declaration" {
        whole.children(&mut whole.walk()).last()
    } else {
        Some(whole)
    };
    inner.is_some_and(|it| it.kind() == "function_definition")
}
