//! Cited sentences that a person has edited by hand.

use okf_bundle::{Claim, Page, Statement};
use okf_text::text;
use rustc_hash::FxHashSet;

/// How alike two sentences must be, from 0 to 1, for one to be the other in a person's words.
const ALIKE: f64 = 0.5;

/// Whether a sentence may be another, edited.
pub fn is_rewording(new: &str, old: &str) -> bool {
    strsim::sorensen_dice(new, old) >= ALIKE
}

/// The claims whose sentences have left a page, each with the sentence that it has become, if there is one: the most
/// alike of those that no claim stands for, and that still have its mark or most of its words.
pub fn reworded<'a>(
    page: &'a Page,
    claims: &'a [Claim],
) -> Vec<(&'a Claim, Option<Statement<'a>>)> {
    let detached = crate::detached(page, claims);
    if detached.is_empty() {
        return Vec::new();
    }
    let pinned = claims.iter().filter(|it| !it.citations.is_empty());
    let claimed = FxHashSet::from_iter(pinned.map(Claim::key));
    let mut free = page.statements();
    free.retain(|it| !claimed.contains(&text::statement_key(&it.text)));
    let with_heir = |claim: &'a Claim| {
        let is_its_label = |label: &str| {
            page.sources()
                .any(|it| it.id == Some(label) && it.resource.is_some_and(|it| claim.cites(it)))
        };
        let may_be_heir = |it: &&Statement| {
            it.markers
                .iter()
                .any(|mark| is_its_label(&page.text[mark.label.clone()]))
                || is_rewording(&it.text, &claim.statement)
        };
        let likeness = |it: &Statement| strsim::sorensen_dice(&it.text, &claim.statement);
        let heir = free
            .iter()
            .filter(may_be_heir)
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        (claim, heir.cloned())
    };
    detached.into_iter().map(with_heir).collect()
}
