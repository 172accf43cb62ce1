//! The grammars. Each is asked with its own tag query, and then with ours from `queries/`, which adds imports and what
//! the tags leave out. Of two patterns that match one node, the later counts.
//!
//! Ours capture `@definition.SORT` with `@name`; `@definition.none` to undo a tag; `@scope` with `@name` for what only
//! lends its name to its members; `@local` for what has no symbols inside; `@import`; `@export` for a name that is made
//! public apart from its definition; and `@use` for a reference. An `attribute` is a field if a constructor sets it.

use std::sync::OnceLock;

use okf_text::paths;
use tree_sitter::Query;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
}

impl Language {
    /// A `.h` may be C or C++, and the grammar of C++ reads both.
    pub fn of(path: &str) -> Option<Language> {
        Some(match paths::extension(path)? {
            "rs" => Language::Rust,
            "py" | "pyi" => Language::Python,
            "js" | "jsx" | "mjs" | "cjs" => Language::JavaScript,
            "ts" | "mts" | "cts" => Language::TypeScript,
            "tsx" => Language::Tsx,
            "go" => Language::Go,
            "java" => Language::Java,
            "c" => Language::C,
            "h" | "cc" | "cpp" | "cxx" | "hpp" | "hh" | "hxx" => Language::Cpp,
            _ => return None,
        })
    }

    pub fn is_script(self) -> bool {
        matches!(
            self,
            Language::JavaScript | Language::TypeScript | Language::Tsx
        )
    }

    pub fn is_c(self) -> bool {
        matches!(self, Language::C | Language::Cpp)
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Language::Rust => tree_sitter_rust::LANGUAGE,
            Language::Python => tree_sitter_python::LANGUAGE,
            Language::JavaScript => tree_sitter_javascript::LANGUAGE,
            Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Language::Go => tree_sitter_go::LANGUAGE,
            Language::Java => tree_sitter_java::LANGUAGE,
            Language::C => tree_sitter_c::LANGUAGE,
            Language::Cpp => tree_sitter_cpp::LANGUAGE,
        }
        .into()
    }

    fn patterns(self) -> String {
        let (script, c) = (
            include_str!("../queries/javascript.scm"),
            include_str!("../queries/c.scm"),
        );
        let sources: &[&str] = match self {
            Language::Rust => &[
                tree_sitter_rust::TAGS_QUERY,
                include_str!("../queries/rust.scm"),
            ],
            Language::Python => &[
                tree_sitter_python::TAGS_QUERY,
                include_str!("../queries/python.scm"),
            ],
            Language::JavaScript => &[
                tree_sitter_javascript::TAGS_QUERY,
                // The grammar of TypeScript has another name for this.
                "(field_definition property: (_) @name) @definition.field",
                script,
            ],
            Language::TypeScript | Language::Tsx => &[
                tree_sitter_javascript::TAGS_QUERY,
                tree_sitter_typescript::TAGS_QUERY,
                script,
                include_str!("../queries/typescript.scm"),
            ],
            Language::Go => &[
                tree_sitter_go::TAGS_QUERY,
                include_str!("../queries/go.scm"),
            ],
            Language::Java => &[
                tree_sitter_java::TAGS_QUERY,
                include_str!("../queries/java.scm"),
            ],
            Language::C => &[tree_sitter_c::TAGS_QUERY, c],
            Language::Cpp => &[
                tree_sitter_cpp::TAGS_QUERY,
                c,
                include_str!("../queries/cpp.scm"),
            ],
        };
        sources.join("\n")
    }

    /// Compiled when the first file of the language is read.
    pub fn query(self) -> anyhow::Result<&'static Query> {
        static QUERIES: [OnceLock<Result<Query, String>>; 9] = [const { OnceLock::new() }; 9];
        let compile =
            || Query::new(&self.grammar(), &self.patterns()).map_err(|error| error.to_string());
        QUERIES[self as usize]
            .get_or_init(compile)
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error}"))
    }
}
