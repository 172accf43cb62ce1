//! A page with all the prose of a reply in place: which claims it has now, and how it is stored.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::{Author, Claim, Page, Placement};
use okf_edit::{Plan, cite, front};
use okf_ingest::catalogue::Entry;
use okf_text::markdown::Heading;
use okf_text::{analyse, text};
use rustc_hash::FxHashMap;

use super::Submission;
use super::draft::{Draft, Sent};
use super::findings::{Findings, MALFORMED, quoting};

/// A sentence says the same as an earlier one if it has this share of its terms.
const REWORDED_SHARE: f32 = 0.7;

/// A draft whose sentences are final.
pub struct Composed {
    pub draft: Draft,
    /// The claims that the page has now, in its order.
    pub claims: Vec<Claim>,
}

impl Composed {
    /// A sentence that was sent and is not there refuses the reply.
    pub fn new(draft: Draft, findings: &mut Findings) -> Composed {
        let (order, times) = count_sentences(&draft.page);
        let is_absent = |claim: &Claim| !times.contains_key(&claim.key());
        if let Some(Sent { claim, line }) = draft.sent.iter().find(|it| is_absent(&it.claim)) {
            let why = "a later part replaces this, or an open comment hides it";
            let message = quoting(why, &claim.statement);
            findings.add(MALFORMED, &draft.file, *line, message);
        }
        refuse_returns(&draft, &times, findings);
        let mut sent = FxHashMap::<String, Vec<&Claim>>::default();
        for Sent { claim, .. } in &draft.sent {
            sent.entry(claim.key()).or_default().push(claim);
        }
        let mut claims = Vec::new();
        for key in &order {
            let own = sent.remove(key).unwrap_or_default();
            // A sentence may stand twice, and be sent in only one of its places.
            let unsent = draft.before.claim(key).filter(|_| times[key] > own.len());
            claims.extend(joined(own.into_iter().chain(unsent)));
        }
        claims.extend(unspoken(&draft).into_iter().filter(is_absent));
        claims.extend(edited_by_hand(&draft, &times).into_iter().filter(is_absent));
        Composed { draft, claims }
    }

    /// Plans the page and its claims.
    pub fn store(mut self, submission: &Submission, plan: &mut Plan) -> Result<Entry> {
        self.settle_citations()?;
        self.mend_overtaken();
        let Composed { mut draft, claims } = self;
        // A page that says what it said before keeps its stamp.
        let text = if says_the_same(&draft) {
            draft.page.text.clone()
        } else {
            let Submission { stamp, model, .. } = submission;
            stamp.by_model(&draft.page.text, *model)?
        };
        let newline = draft.before.page.as_ref().map_or("\n", Page::newline);
        plan.write(&draft.file, text::with_newline(&text, newline))?;
        draft.before.claims.all = claims;
        plan.save_claims(&draft.before.claims)?;
        Ok(Entry::read(&draft.file, &draft.page))
    }

    /// Gives each mark its footnote, and drops the footnotes and `sources` that only claims which are gone brought in.
    fn settle_citations(&mut self) -> Result<()> {
        let Composed { draft, claims } = self;
        let marked = marked_labels(&draft.page);
        let is_kept = |label: &&str| marked.contains(label) || is_own_remark(draft, label, claims);
        let (kept, unused): (Vec<&str>, Vec<&str>) = draft.before.labels().partition(is_kept);
        let unused: Vec<String> = unused.into_iter().map(str::to_owned).collect();
        let missing = missing_footnotes(draft, &kept, &marked);
        if !missing.is_empty() {
            draft.page = Page::parse(cite::with_footnotes(&draft.page, &missing.join("\n")));
        }
        if !unused.is_empty() {
            draft.edit(|page| cite::drop_unused(page.to_owned(), &unused, claims))?;
        }
        // A page is its source's own words, and as private as those, for as long as one of them is left.
        if !draft.only_adds && claims.iter().all(|claim| claim.author != Author::Import) {
            draft.edit(|page| front::unset(page, "drafted"))?;
        }
        Ok(())
    }

    /// A statement that has been overtaken is mended by a move to another section, such as the history. There it
    /// keeps what replaced it, also in other words, so that it is never recalled alone.
    fn mend_overtaken(&mut self) {
        let Some(old) = &self.draft.before.page else {
            return;
        };
        let before = self.draft.before.claims.all.iter();
        let overtaken = Vec::from_iter(before.filter(|it| it.verdicts.successor.is_some()));
        if overtaken.is_empty() {
            return;
        }
        let history = self.draft.page.keys_in_history();
        let kept: BTreeSet<String> = self.claims.iter().map(Claim::key).collect();
        for claim in &mut self.claims {
            let key = claim.key();
            if !history.contains(&key) {
                let is_overtaken = claim.verdicts.successor.is_some();
                if is_overtaken && heading_of(old, claim) != heading_of(&self.draft.page, claim) {
                    claim.verdicts.successor = None;
                }
            } else if self.draft.before.claim(&key).is_none() {
                let is_reworded = |it: &&&Claim| !kept.contains(&it.key()) && rewords(claim, it);
                let former = overtaken.iter().find(is_reworded);
                claim.verdicts.successor = former.and_then(|it| it.verdicts.successor.clone());
            }
        }
    }
}

/// One wording is one claim, so it cannot both have been replaced and hold again.
fn refuse_returns(draft: &Draft, times: &FxHashMap<String, usize>, findings: &mut Findings) {
    let history = LazyCell::new(|| draft.page.keys_in_history());
    for Sent { claim, line } in draft
        .sent
        .iter()
        .filter(|it| it.claim.verdicts.successor.is_some())
    {
        let key = claim.key();
        let past = history.iter().filter(|it| **it == key).count();
        if past > 0 && times.get(&key).is_some_and(|all| *all > past) {
            let why = "the history has these very words as replaced; say it otherwise, such as with \"again\"";
            findings.add(
                MALFORMED,
                &draft.file,
                *line,
                quoting(why, &claim.statement),
            );
        }
    }
}

/// Whether a claim says what an overtaken one did. What replaced that has most of the same words, and is not it.
fn rewords(claim: &Claim, overtaken: &Claim) -> bool {
    let share_of = |statement: &str| analyse::share_in(statement, &claim.statement);
    let of_old = share_of(&overtaken.statement);
    let successor = overtaken.verdicts.successor.as_ref();
    of_old >= REWORDED_SHARE && successor.is_some_and(|it| share_of(&it.statement) < of_old)
}

/// The keys of the sentences of a page, each once and in their order, and how often each stands there.
fn count_sentences(page: &Page) -> (Vec<String>, FxHashMap<String, usize>) {
    let mut order = Vec::new();
    let mut times = FxHashMap::<String, usize>::default();
    for sentence in page.claimable() {
        let key = text::statement_key(&sentence.text);
        if !times.contains_key(&key) {
            order.push(key.clone());
        }
        *times.entry(key).or_default() += 1;
    }
    (order, times)
}

/// The first of some claims, with the citations of them all.
fn joined<'a>(mut claims: impl Iterator<Item = &'a Claim>) -> Option<Claim> {
    let mut first = claims.next()?.clone();
    for citation in claims.flat_map(|claim| &claim.citations) {
        first.cite(citation.clone());
    }
    Some(first)
}

/// The claims that are no sentence of the page, such as OpenWiki's, and still hold. No writer is asked to repeat those.
fn unspoken(draft: &Draft) -> Vec<Claim> {
    let before = &draft.before;
    let is_kept = |claim: &&Claim| {
        let is_unspoken = claim.placement() != Placement::Sentence && !before.has_sentence(claim);
        is_unspoken && !draft.retracted.contains(&claim.key())
    };
    let mut kept: Vec<Claim> = before.claims.all.iter().filter(is_kept).cloned().collect();
    if !kept.is_empty() {
        let detached = okf_evidence::detached(&draft.page, &kept);
        let ids: Vec<String> = detached.iter().map(|claim| claim.id.clone()).collect();
        kept.retain(|claim| !ids.contains(&claim.id));
    }
    kept
}

/// The claims whose sentences a person has edited, where the page still has what they made of them. Such a claim is all
/// that ties the sentence to its lines.
fn edited_by_hand(draft: &Draft, times: &FxHashMap<String, usize>) -> Vec<Claim> {
    let before = &draft.before;
    let edited = before
        .page
        .iter()
        .flat_map(|page| okf_evidence::reworded(page, &before.claims.all));
    let is_sent_anew = |key: &String| {
        draft
            .sent
            .iter()
            .any(|it| it.claim.key() == *key && !it.claim.citations.is_empty())
    };
    let stands = |heir: &okf_bundle::Statement| {
        Some(text::statement_key(&heir.text))
            .is_some_and(|key| times.contains_key(&key) && !is_sent_anew(&key))
    };
    let kept = edited.filter(|(claim, heir)| {
        claim.placement() == Placement::Sentence
            && heir.as_ref().is_some_and(stands)
            && !draft.retracted.contains(&claim.key())
    });
    kept.map(|(claim, _)| claim.clone()).collect()
}

fn says_the_same(draft: &Draft) -> bool {
    let was_said = |sent: &Sent| draft.before.claim(&sent.claim.key()).is_some();
    let is_same = |old: &Page| old.fingerprint() == draft.page.fingerprint();
    draft.sent.iter().all(was_said) && draft.before.page.as_ref().is_some_and(is_same)
}

fn marked_labels(page: &Page) -> BTreeSet<&str> {
    let marks = page.body().markers.iter();
    marks.map(|mark| &page.text[mark.label.clone()]).collect()
}

/// Whether an old footnote is someone's own text, which only goes with the sentences that it belonged to.
fn is_own_remark(draft: &Draft, label: &str, claims: &[Claim]) -> bool {
    let keys = draft.before.sentences_marked(label);
    let is_source = draft.page.source_with_id(label).is_some();
    !is_source && (keys.is_empty() || claims.iter().any(|claim| keys.contains(&&claim.key())))
}

/// The definitions that a page lacks: those of the old footnotes that are `kept`, then the new that are `marked`.
fn missing_footnotes(draft: &Draft, kept: &[&str], marked: &BTreeSet<&str>) -> Vec<String> {
    let defined = &draft.page.body().footnotes;
    let is_missing = |label: &str| defined.iter().all(|footnote| footnote.label != label);
    let mut missing = Vec::new();
    for label in kept.iter().filter(|label| is_missing(label)) {
        let old = draft.before.footnote(label);
        missing.extend(old.map(|old| text::with_newline(old, "\n")));
    }
    for (label, link) in &draft.footnotes {
        let is_new = marked.contains(label.as_str()) && draft.before.footnote(label).is_none();
        if is_new && is_missing(label) {
            missing.push(format!("[^{label}]: {link}"));
        }
    }
    missing
}

/// The heading under which a claim stands.
fn heading_of(page: &Page, claim: &Claim) -> Option<String> {
    let mut sentences = page.statements().into_iter();
    let sentence = sentences.find(|it| text::statement_key(&it.text) == claim.key())?;
    let is_above = |it: &&Heading| it.span.start < sentence.span.start && it.level > 1;
    let heading = page.body().headings.iter().rfind(is_above)?;
    Some(text::name_key(&heading.text))
}
