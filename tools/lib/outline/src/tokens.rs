//! A text of code as its grammar reads it, so that two versions can be compared by what they do.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::File;

/// The argument by which `okf-code` reads a path and a text as JSON from stdin, and prints their [`Tokens`].
pub const FLAG: &str = "--tokens";

type Lines = (usize, usize);

/// A word, a sign or a literal.
#[derive(Serialize, Deserialize)]
pub struct Token {
    pub lines: Lines,
    pub text: String,
    /// How deep it lies in the syntax tree, and how deep it parts from the token before. Between them they say all that
    /// indentation and brackets do.
    pub depth: usize,
    pub joint: usize,
}

/// A comment, a docstring or an annotation.
#[derive(Serialize, Deserialize)]
pub struct Remark {
    pub lines: Lines,
    pub text: String,
    pub is_type: bool,
}

/// All that stands in one text, less its layout.
#[derive(Default, Serialize, Deserialize)]
pub struct Tokens {
    /// Its symbols. It has no imports and no ranks.
    pub outline: File,
    pub code: Vec<Token>,
    pub remarks: Vec<Remark>,
}

fn touches(a: Lines, b: Lines) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}

impl Tokens {
    /// Has `okf-code` read a text as the file at a path. With no grammar for that, it has nothing.
    pub fn read(path: &str, text: &str) -> Result<Tokens> {
        crate::ask(FLAG, ".".as_ref(), &(path, text), Duration::from_secs(60))
    }

    /// The code on some lines.
    pub fn code_on(&self, lines: Lines) -> &[Token] {
        let start = self.code.partition_point(|it| it.lines.1 < lines.0);
        let end = self.code.partition_point(|it| it.lines.0 <= lines.1);
        self.code.get(start..end).unwrap_or_default()
    }

    /// The remarks on some lines.
    pub fn remarks_on(&self, lines: Lines) -> impl Iterator<Item = &Remark> {
        let all = self.remarks.iter();
        all.filter(move |it| touches(it.lines, lines))
    }
}

/// The names in a type, in one order and one spelling: `Optional[List[int]]` has those of `list[int] | None`.
pub fn type_names(annotation: &str) -> Vec<String> {
    let names = okf_text::identifiers::names(annotation);
    let telling = names
        .filter(|it| !crate::kinds::is_among("t te typing abc cabc collections Union Any", it));
    let mut names = Vec::from_iter(telling.map(|it| match it {
        "Optional" => "None".to_owned(),
        "List" | "Dict" | "Set" | "FrozenSet" | "Tuple" | "Type" => it.to_lowercase(),
        _ => it.to_owned(),
    }));
    names.extend(annotation.matches("[]").map(|_| "Array".to_owned()));
    names.sort_unstable();
    names
}

/// Whether two runs of tokens are the same code. What the first is joined to lies outside them.
pub fn are_alike(a: &[Token], b: &[Token]) -> bool {
    let is_like = |(at, (a, b)): (usize, (&Token, &Token))| {
        a.text == b.text && a.depth == b.depth && (at == 0 || a.joint == b.joint)
    };
    a.len() == b.len() && a.iter().zip(b).enumerate().all(is_like)
}
