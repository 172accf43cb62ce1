//! Taking the claims on a withdrawn source out of one page.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::{Author, Citation, Claim, Claims, Page, Statement, ledger};
use okf_edit::{cite, front, prose};
use okf_evidence::support::Support;
use okf_evidence::{Checked, Piece};
use okf_text::markdown::BlockKind;
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::Withdrawal;
use super::going::terms_of;

/// The fields that describe a page or keep its books, and are nothing once it says nothing.
const USUAL_FIELDS: &str = "alias aliases audit contradictions created date description draft drafted generated private related resource sources \
    stale_after status summary tags timestamp title type updated verified written_by";
/// What an audit says of a statement that needed the source. It does not quote what the statement now lacks.
const UNFOUNDED: &str =
    "a source was withdrawn, and what is left of its evidence does not bear it out";

impl Withdrawal<'_> {
    pub(super) fn is_going(&self, citation: &Citation) -> bool {
        citation
            .resource
            .path(&self.plan.root)
            .is_ok_and(|it| self.going.has(&it))
    }

    /// Whether an entry under the `sources` of a page names one that goes.
    fn is_listed(&self, file: &str, entry: &Node) -> bool {
        let resource = okf_bundle::meta::Source::of(entry).resource;
        let target = resource.and_then(|it| self.wiki.bundle.field(file, it));
        target.is_some_and(|it| self.going.has(&self.plan.root.path(&it.file)))
    }

    /// Plans a page without the sentences that rest on the source alone, and without any citation of it.
    pub(super) fn remove_claims(&mut self, file: &str) -> Result<()> {
        let bundle = &self.wiki.bundle;
        let page = bundle.read(file);
        let stored = Claims::load(bundle, file, Some(&page))?;
        let uncited = okf_evidence::uncite(bundle, file, &page, &|path| self.going.has(path));
        let is_cited = stored
            .all
            .iter()
            .flat_map(|it| &it.citations)
            .any(|it| self.is_going(it));
        if !is_cited
            && uncited.edits.is_empty()
            && !page.sources().any(|it| self.is_listed(file, it.entry))
        {
            return Ok(());
        }
        let (page, mut claims) = (self.plan.page(file)?, self.plan.claims(file)?);
        let (mut removed, mut weakened) = (BTreeSet::new(), BTreeSet::new());
        for checked in okf_evidence::check(&self.checker, bundle, &claims, Some(&page)) {
            self.settle(
                file,
                &page,
                checked,
                &mut claims,
                [&mut removed, &mut weakened],
            );
        }
        claims.all.retain(|it| !removed.contains(&it.key()));
        let sentences = page.claimable();
        let doomed = Vec::from_iter(
            sentences
                .iter()
                .filter(|it| removed.contains(&text::statement_key(&it.text))),
        );
        let mut edits = prose::removals(&page, &doomed);
        let is_apart = |(span, _): &(std::ops::Range<usize>, String)| {
            doomed.iter().all(|it| !it.span.contains(&span.start))
        };
        edits.extend(uncited.edits.into_iter().filter(is_apart));
        let listed = page.sources().filter(|it| self.is_listed(file, it.entry));
        let labels = Vec::from_iter(
            listed
                .filter_map(|it| it.id)
                .map(str::to_owned)
                .chain(uncited.labels),
        );
        let text = cite::drop_unused_footnotes(text::splice(&page.text, edits), &labels);
        let text = front::remove(&text, "sources", |entry| self.is_listed(file, entry))?;
        let text = without_emptied_headings(&page, text);
        if !doomed.is_empty()
            && has_nothing_left(file, &Page::parse(text.clone()), &claims.all)
            && !self.has_own_field(&page)
        {
            self.doomed.insert(file.to_owned());
            return Ok(());
        }
        self.plan.write(
            file,
            if doomed.is_empty() {
                text
            } else {
                self.stamp.generated(&text)?
            },
        )?;
        self.affected
            .entry(file.to_owned())
            .or_default()
            .extend(weakened);
        self.plan.save_claims(&claims)
    }

    /// Whether a page has a field that may be a person's own note: not a usual one, and with words that are not the source's.
    fn has_own_field(&self, page: &Page) -> bool {
        let is_own = |(key, value): &(String, Node)| {
            !text::is_among(USUAL_FIELDS, key)
                && !key.starts_with("x-okf-")
                && terms_of(&front::render::flow(value)).any(|it| !self.going.has_term(&it))
        };
        page.front.entries().iter().any(is_own)
    }

    /// Decides what becomes of one claim. Its key goes among those that are `removed`, or that have lost some evidence.
    fn settle(
        &mut self,
        file: &str,
        page: &Page,
        mut checked: Checked,
        claims: &mut Claims,
        [removed, weakened]: [&mut BTreeSet<String>; 2],
    ) {
        let goes = |piece: &Piece| {
            piece.pinned.as_ref().is_some_and(|it| self.is_going(it))
                || piece
                    .found
                    .path
                    .as_ref()
                    .is_some_and(|it| self.going.has(it))
        };
        let gone = Vec::from_iter(checked.pieces.extract_if(.., |it| goes(it)));
        let Some(claim) = claims
            .all
            .iter_mut()
            .find(|it| it.id == checked.id)
            .filter(|_| !gone.is_empty())
        else {
            return;
        };
        claim
            .citations
            .retain(|own| gone.iter().all(|it| it.pinned.as_ref() != Some(own)));
        let is_persons = checked.author == Author::Person && checked.sentence.is_some();
        if is_persons {
            self.account.keep(file, claim.statement.clone());
        }
        if checked.pieces.is_empty() {
            (claim.is_derived, claim.verdicts) = (false, Default::default());
            if !is_persons {
                removed.insert(claim.key());
                self.account
                    .removed
                    .push((file.to_owned(), claim.statement.clone()));
            }
            return;
        }
        self.account
            .weakened
            .push((file.to_owned(), claim.statement.clone()));
        match checked.support(&self.checker, &self.plan.root, Some(page)) {
            None | Some(Support::Passes) => {}
            Some(Support::Doubtful(_)) => claim.verdicts.is_doubtful = true,
            Some(Support::Unsupported(_)) => {
                claim.fail_audit("unsupported", UNFOUNDED, &self.stamp.by)
            }
        }
        if claim.verdicts.failed_audit.is_some() || self.going.is_told_by(&claim.statement) {
            weakened.insert(ledger::statement_key(&claim.statement));
        }
    }
}

/// The text of a page without the headings that had something below them, and have nothing now.
fn without_emptied_headings(old: &Page, text: String) -> String {
    let is_empty = |page: &Page, at: usize| {
        page.body()
            .blocks_in(page.body().section(at, page.text.len()))
            .is_empty()
    };
    let were_empty = old
        .body()
        .headings
        .iter()
        .enumerate()
        .filter(|(at, _)| is_empty(old, *at));
    let were_empty = Vec::from_iter(were_empty.map(|(_, heading)| &heading.text));
    let page = Page::parse(text);
    let mut edits = Vec::new();
    for (at, heading) in page.body().headings.iter().enumerate() {
        if is_empty(&page, at) && !were_empty.contains(&&heading.text) {
            let lines = text::whole_lines(&page.text, heading.span.clone());
            let below = page.text[lines.end..].trim_start_matches(['\r', '\n']);
            edits.push((lines.start..page.text.len() - below.len(), String::new()));
        }
    }
    text::splice(&page.text, edits)
}

/// Whether a page says nothing any more. A writer's bare links to other pages say nothing.
fn has_nothing_left(file: &str, page: &Page, claims: &[Claim]) -> bool {
    let is_bare_link = |it: &Statement| {
        let linked: usize = page
            .body()
            .links_in(it.span.clone())
            .iter()
            .map(|link| text::words(&link.text).count())
            .sum();
        let key = text::statement_key(&it.text);
        linked >= text::words(&it.text).count()
            && claims
                .iter()
                .any(|claim| claim.author != Author::Person && claim.key() == key)
    };
    let is_markup = |it: &okf_text::markdown::Block| {
        it.kind == BlockKind::Html && !page.text[it.span.clone()].starts_with("<!-- okf:")
    };
    let stands_alone = page.is_computation() || page.records_table() || paths::is_conventions(file);
    !stands_alone
        && !page.body_text().contains("![")
        && !page.body().blocks.iter().any(is_markup)
        && page.claimable().iter().all(is_bare_link)
}
