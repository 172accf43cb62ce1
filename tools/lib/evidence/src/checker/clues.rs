//! Telling a block that has moved from its twin, and from an edit of it.

use std::ops::Range;
use std::path::Path;

use okf_bundle::{Citation, Lines};

use crate::Source;
use crate::history::History;
use crate::locate::{self, Copy};
use crate::version::Block;

/// Where pinned lines are in a text, and whether they have changed. Git is not asked, so every clone finds the same.
/// They can start only at a line, counted from 0, for which `may_start` holds.
pub fn follow_within(
    source: &Source,
    pinned: &Citation,
    may_start: impl Fn(usize) -> bool,
) -> Option<(Lines, bool)> {
    let (block, hint) = (Block::of(&pinned.version)?, pinned.resource.lines?.0 - 1);
    let mut copies = block.copies(source);
    copies.retain(|it| may_start(it.start));
    let clues = Clues::of(&block, hint, source, None, Path::new(""));
    let at_hint = copies.iter().copied().find(|it| it.start == hint);
    let surest = best_copy(&copies).filter(|copy| copy.context == 2);
    let (span, has_changed) = match surest
        .or(at_hint)
        .or_else(|| clues.own_copy(&block, &copies))
    {
        Some(copy) => (block.at(copy.start), false),
        None => (clues.between.or_else(|| block.likeliest(source))?, true),
    };
    (!span.is_empty() && may_start(span.start)).then_some(((span.start + 1, span.end), has_changed))
}

/// What a file and its history tell of a block that is not where it was pinned.
#[derive(Default)]
pub struct Clues {
    /// What stands between its two contexts.
    pub between: Option<Range<usize>>,
    /// Whether that looks like an edit of it.
    is_replaced: bool,
    /// Where git's diff leads.
    pub by_diff: Option<Range<usize>>,
    pub is_edit: bool,
    /// How many copies the file had when the block was last seen.
    old_copies: Option<usize>,
}

impl Clues {
    pub fn of(
        block: &Block,
        hint: usize,
        source: &Source,
        history: Option<&History>,
        pinned: &Path,
    ) -> Clues {
        let follow = |old: &Source| {
            let start = original(block, old, hint)?;
            let trace = locate::follow_diff(old, block.at(start), source);
            Some((trace, block.copies(old).len()))
        };
        let last_seen = history.and_then(|history| history.search(pinned, follow));
        let (trace, old_copies) = last_seen.map(|(_, followed)| followed).unzip();
        let between = block.between_contexts(source);
        let is_like =
            |span: &Range<usize>| span.len() == block.len() || block.resembles(source, span);
        Clues {
            is_replaced: between.as_ref().is_some_and(is_like),
            between,
            is_edit: trace.as_ref().is_some_and(|it| it.is_edit),
            by_diff: trace.map(|it| it.span),
            old_copies,
        }
    }

    /// A backup or a quotation of the old text in another file must not hide an edit that was made in place.
    pub fn is_backup(&self, copy: Copy) -> bool {
        copy.context > 0 && self.between.as_ref().is_some_and(|span| !span.is_empty())
    }

    /// The copy that is the block on the move. One that was always there is its twin.
    pub fn own_copy(&self, block: &Block, copies: &[Copy]) -> Option<Copy> {
        let is_twin = |copy: &Copy| match self.old_copies {
            Some(before) => before > copies.len() || (self.is_edit && copy.context == 0),
            None => copy.context == 0 && self.is_replaced,
        };
        let is_followed = |copy: &Copy| self.by_diff == Some(block.at(copy.start));
        let followed = copies.iter().copied().find(is_followed);
        followed.or(best_copy(copies).filter(|copy| !is_twin(copy)))
    }
}

/// The only copy, or the only one with the most context.
pub fn best_copy(copies: &[Copy]) -> Option<Copy> {
    match copies {
        [first, second, ..] if second.context >= first.context => None,
        _ => copies.first().copied(),
    }
}

/// Where the block stood in an old version. Without any of its context, a copy may be of a time after it changed.
pub fn original(block: &Block, old: &Source, hint: usize) -> Option<usize> {
    let copies = block.copies(old);
    let at_hint = copies.iter().find(|copy| copy.start == hint).copied();
    at_hint
        .or_else(|| best_copy(&copies).filter(|copy| copy.context > 0))
        .map(|copy| copy.start)
}
