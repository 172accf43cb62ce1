//! A sentence that is confirmed as it was, though a name that it gives has left its lines.

use std::collections::BTreeSet;

use okf_bundle::{Page, Root, Statement};
use okf_text::{identifiers, markdown};

use super::said::{self, has_name};
use crate::{Checker, Piece};

/// The names that a statement gives, and that its lines lack now.
#[derive(Default)]
pub struct Lacking {
    /// Those that they had.
    pub left: Vec<String>,
    /// Those that they may have had, where git does not have the old text.
    pub unknown: Vec<String>,
}

/// What stands in code marks, and what is spelled as only code is.
fn names_in(page: &Page, statement: &Statement) -> BTreeSet<String> {
    let marked = markdown::code_spans(&page.text[statement.span.clone()]).join(" ");
    let bare = identifiers::names(&statement.text).filter(|it| identifiers::is_code(it));
    let all = identifiers::names(&marked)
        .chain(said::flags(&marked))
        .chain(bare);
    all.map(str::to_owned).collect()
}

impl Checker {
    /// What the `new` evidence of a statement lacks, given the `old`.
    pub fn names_lacking(
        &self,
        root: &Root,
        (page, statement): (&Page, &Statement),
        old: &[Piece],
        new: &[Piece],
    ) -> Lacking {
        let (mut names, mut lacking) = (names_in(page, statement), Lacking::default());
        let is_lost_code =
            |it: &&Piece| it.is_lost() && okf_outline::kinds::is_code(&it.resource.file);
        for pinned in old
            .iter()
            .filter(is_lost_code)
            .filter_map(|it| it.pinned.as_ref())
        {
            let (stretch, text) = (self.as_pinned(root, pinned), self.said_before(root, pinned));
            let is_missing = |name: &String| {
                let was_code = stretch.as_ref().is_some_and(|it| it.has_name(name));
                text.as_ref().is_none_or(|it| has_name(it, name))
                    && !new
                        .iter()
                        .any(|it| self.still_has(root, it, name, was_code))
            };
            let list = if text.is_some() {
                &mut lacking.left
            } else {
                &mut lacking.unknown
            };
            list.extend(names.extract_if(.., is_missing));
        }
        lacking
    }

    /// A name that was in the code has left it even if a comment still remembers it.
    fn still_has(&self, root: &Root, piece: &Piece, name: &str, was_code: bool) -> bool {
        let place = format!(
            "{} {}",
            piece.resource.name(),
            piece.symbol().unwrap_or_default()
        );
        has_name(&place, name)
            || match was_code.then(|| self.as_found(root, piece)).flatten() {
                Some(now) => now.has_name(name),
                None => piece.text(self, root).is_some_and(|it| has_name(&it, name)),
            }
    }
}
