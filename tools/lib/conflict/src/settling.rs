//! How a person settles a contradiction: with an explanation, or by choosing the side that holds.

use anyhow::{Context, Result, ensure};
use okf_bundle::contradiction::{self, Flag};
use okf_bundle::{Bundle, PageRef};
use okf_edit::{Change, Plan, Stamp};

use crate::flags::{Conflict, close, is_between};
use crate::lifecycle::{self, Ruling, State};

fn is_to_close(flag: &Flag) -> bool {
    let state = match flag.open {
        true => State::Open(flag.severity),
        false => State::Resolved,
    };
    lifecycle::next(state, Ruling::Settled) == lifecycle::Step::Close
}

/// Plans that the open flags between two pages are closed, or only those with a `key`. Gives how many they are.
pub fn close_between(
    plan: &mut Plan,
    bundle: &Bundle,
    [page, other]: [&str; 2],
    key: Option<&str>,
    because: &str,
    stamp: &Stamp,
) -> Result<usize> {
    let mut closed = 0;
    for (own, theirs) in [(page, other), (other, page)] {
        let Some(mut text) = plan.read(own)? else {
            continue;
        };
        let flags = contradiction::listed_flags(&plan.page(own)?);
        for (at, flag) in flags.iter().enumerate() {
            let is_meant = key.is_none_or(|key| key == flag.key());
            if is_between(bundle, flag, own, theirs) && is_meant && is_to_close(flag) {
                text = close(&text, at, because, stamp).with_context(|| plan.root.show(own))?;
                closed += 1;
            }
        }
        plan.write(own, text)?;
    }
    Ok(closed)
}

/// Closes the open flags between two pages, with an explanation. One of the two may be gone by now.
pub fn resolve(
    page: &PageRef,
    other: &PageRef,
    because: &str,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    ensure!(!because.trim().is_empty(), "--because needs an explanation");
    let (bundle, mut plan) = (Bundle::open(&page.root), Plan::new(&page.root));
    let files = [page.file.as_str(), &other.file];
    ensure!(
        close_between(&mut plan, &bundle, files, None, because, stamp)? > 0,
        "no flag is open between {} and {}; okf-pairs --flagged lists those that are",
        page.path(),
        other.path()
    );
    let (own, theirs) = (page.id(), other.id());
    let summary = format!("resolve the contradiction between {own} and {theirs}");
    Ok(plan.into_change(summary))
}

/// Plans that one of the two statements of a flag counts as overtaken by the other, which makes it a writer's task.
/// Gives false if the flag is about a page as a whole, so that the writer must be told in another way.
pub fn overrule(plan: &mut Plan, files: [&str; 2], flag: &Flag, loser: usize) -> Result<bool> {
    let (Some(own), Some(theirs)) = (&flag.statement, &flag.other_statement) else {
        return Ok(false);
    };
    let sides = [
        (files[0].to_owned(), own.clone()),
        (files[1].to_owned(), theirs.clone()),
    ];
    let is_claimed = plan.claims(files[loser])?.find(&sides[loser].1).is_some();
    let conflict = Conflict::ruled(sides, Ruling::Superseded(loser), "");
    if !is_claimed {
        // Someone may have mended the sentence by hand.
        return Ok(!conflict.stands(plan)?);
    }
    conflict.note_superseded(plan, loser).map(|()| true)
}
