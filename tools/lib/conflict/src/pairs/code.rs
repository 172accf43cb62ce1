//! Which code a statement is about. Two functions may do opposite things, and two sentences say so with no conflict.

use okf_bundle::Claim;
use okf_text::markdown;

#[derive(Default)]
pub struct CodeSubject {
    /// The symbols that it cites or rests on, each with its file.
    cited: Vec<(String, String)>,
    /// What it has in code marks.
    names: Vec<String>,
    /// Whether it opens with the first of those.
    opens_with_name: bool,
}

/// Whether two names are of one thing, or of a type and its member.
fn are_akin(a: &str, b: &str) -> bool {
    let holds = |whole: &str, part: &str| {
        whole.starts_with(&format!("{part}.")) || whole.ends_with(&format!(".{part}"))
    };
    a == b || holds(a, b) || holds(b, a)
}

impl CodeSubject {
    /// That of a statement as it is written.
    pub fn of(markdown: &str) -> CodeSubject {
        let bare = |span: &String| {
            span.split('(')
                .next()
                .unwrap_or_default()
                .replace("::", ".")
        };
        CodeSubject {
            cited: Vec::new(),
            names: markdown::code_spans(markdown).iter().map(bare).collect(),
            opens_with_name: markdown.trim_start_matches("The ").starts_with('`'),
        }
    }

    pub fn cite(&mut self, claim: &Claim) {
        let symbols = claim
            .citations
            .iter()
            .filter_map(|it| Some((it.resource.file.clone(), it.symbol.clone()?)));
        self.cited.extend(symbols);
    }

    /// The names that it is known to be about: those that it cites, or else the one that it opens with.
    fn subjects(&self) -> impl Iterator<Item = &String> {
        let first = self.names.first().filter(|_| self.opens_with_name);
        self.cited.iter().map(|(_, it)| it).chain(first)
    }

    /// Whether the two cite just the same symbols, whatever their pages are about.
    pub fn is_one_with(&self, other: &CodeSubject) -> bool {
        !self.cited.is_empty() && self.cited == other.cited
    }

    /// Whether the two are about different symbols. One of them must cite one, or it may be no code at all.
    pub fn is_apart_from(&self, other: &CodeSubject) -> bool {
        let is_known = |it: &CodeSubject| it.subjects().next().is_some();
        if (self.cited.is_empty() && other.cited.is_empty()) || !is_known(self) || !is_known(other)
        {
            return false;
        }
        let cite_one = self.cited.iter().any(|a| {
            other
                .cited
                .iter()
                .any(|b| a.0 == b.0 && are_akin(&a.1, &b.1))
        });
        // Each has its own `run`, so a name that both cite in their own files does not join them.
        let is_own = |of: &CodeSubject, name: &str| of.cited.iter().any(|it| are_akin(&it.1, name));
        let speaks_of = |a: &CodeSubject, b: &CodeSubject| {
            let first = a.names.first().filter(|it| !is_own(a, it));
            first.is_some_and(|name| b.subjects().any(|it| are_akin(it, name)))
        };
        !cite_one && !speaks_of(self, other) && !speaks_of(other, self)
    }
}
