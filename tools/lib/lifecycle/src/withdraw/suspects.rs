//! The words that may have come from a withdrawn source, and cite nothing to show it. A writer is to look at those.

use anyhow::Result;
use okf_bundle::wordings::{Spot, Wording};
use okf_bundle::{Author, Claims, Page, ledger};
use okf_compile::task::Op;
use okf_edit::front;
use okf_text::{limits, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Withdrawal;
use super::going::terms_of;

/// What stands in place of a reason that had the source's words.
const DECLINED: &str = "the reason went with a source that was withdrawn";
const OBJECTED: &str = "(The note went with a source that was withdrawn.)";

impl Withdrawal<'_> {
    pub(super) fn find_suspects(&mut self, pages: &[&String]) -> Result<()> {
        let bundle = &self.wiki.bundle;
        for file in pages.iter().filter(|it| !paths::is_conventions(it)) {
            let is_told = || {
                bundle
                    .read(file)
                    .wordings(file)
                    .iter()
                    .any(|it| self.going.is_told_by(&it.text))
            };
            if !self.doomed.contains(*file) && (self.affected.contains_key(*file) || is_told()) {
                self.examine(file)?;
            }
        }
        for page in ledger::pages_with_ledgers(&bundle.root) {
            let going = self.going;
            self.plan.edit_ledger(&page, |ledger| {
                let reasons = ledger
                    .declined
                    .values_mut()
                    .filter(|it| going.is_told_by(it));
                reasons.for_each(|it| DECLINED.clone_into(it));
                for objection in ledger
                    .objections
                    .values_mut()
                    .filter(|it| going.is_told_by(&it.note))
                {
                    let words = std::mem::replace(&mut objection.note, OBJECTED.to_owned());
                    self.account.notes.insert((page.clone(), words));
                }
            })?;
        }
        Ok(())
    }

    /// Notes the suspects of a page in its ledger. A person's words are only named.
    fn examine(&mut self, file: &str) -> Result<()> {
        let (mut page, claims) = (self.plan.page(file)?, self.plan.claims(file)?);
        let weakened = self.affected.get(file).cloned();
        let (mut suspects, is_affected) = (Vec::new(), weakened.is_some());
        if is_affected
            && page
                .front
                .text_of("description")
                .is_some_and(|it| self.is_taken_from_it(file, it))
        {
            self.plan
                .write(file, front::unset(&page.text, "description")?)?;
            page = self.plan.page(file)?;
            suspects.push(Wording {
                spot: Spot::Description,
                text: String::new(),
            });
        }
        let founded = founded_terms(&claims);
        let by_key = FxHashMap::from_iter(
            claims
                .all
                .iter()
                .map(|it| (ledger::statement_key(&it.statement), it)),
        );
        let is_persons_page =
            !is_affected && claims.all.iter().all(|it| it.author == Author::Person);
        for wording in page.wordings(file) {
            let claim = by_key
                .get(&wording.key())
                .filter(|_| wording.spot == Spot::Sentence);
            let may_be_its = match claim {
                _ if weakened
                    .as_ref()
                    .is_some_and(|it| it.contains(&wording.key())) =>
                {
                    true
                }
                Some(claim) if !claim.citations.is_empty() => false,
                Some(claim) if claim.author == Author::Person => {
                    self.going.is_told_by(&wording.text)
                }
                _ => self.may_be_its(&page, &wording, is_affected.then_some(&founded)),
            };
            match claim.map_or(is_persons_page, |it| it.author == Author::Person) {
                _ if !may_be_its => {}
                true => self.account.keep(file, wording.text),
                false => suspects.push(wording),
            }
        }
        self.account
            .suspects
            .extend(suspects.iter().map(|it| (file.to_owned(), it.spot.name())));
        self.plan.edit_ledger(file, |ledger| {
            let was_reviewed = (is_affected || !suspects.is_empty())
                && (page.verifications().next().is_some() || !ledger.objections.is_empty());
            if !suspects.is_empty() {
                // The same words make the same task, and whoever declined that had another source in mind.
                ledger
                    .declined
                    .retain(|task, _| !task.starts_with(Op::Repair.name()));
            }
            ledger.suspect.extend(suspects.iter().map(Wording::key));
            ledger.withdrawn_at = was_reviewed
                .then(|| self.stamp.at.to_string())
                .or(ledger.withdrawn_at.take());
        })
    }

    /// Whether a description is the source's own sentence, or one that has just gone from its page.
    fn is_taken_from_it(&self, file: &str, description: &str) -> bool {
        let is_it = |(page, statement): &(String, String)| {
            page == file && ledger::statement_key(statement) == ledger::statement_key(description)
        };
        self.going.is_quoted_by(description) || self.account.removed.iter().any(is_it)
    }

    /// In a page that drew on the source, prose may be its words retold, unless the `founded` terms of the page cover
    /// it. A name is no retelling, and needs one of the source's own.
    fn may_be_its(
        &self,
        page: &Page,
        wording: &Wording,
        founded: Option<&FxHashSet<String>>,
    ) -> bool {
        let Some(founded) = founded else {
            return self.going.is_told_by(&wording.text);
        };
        let mut unfounded = terms_of(&wording.text).filter(|it| !founded.contains(it));
        match wording.spot {
            Spot::Description | Spot::Sentence => {
                unfounded.next().is_some() || self.going.is_told_by(&wording.text)
            }
            Spot::Address | Spot::Markup => self.going.is_told_by(&wording.text),
            _ => {
                unfounded.any(|it| self.going.alone_gave(&it, page))
                    || self.going.is_told_by(&wording.text)
            }
        }
    }

    /// Names the lines with the source's words in the files that no task is about: logs, questions, and indexes that
    /// somebody else keeps.
    pub(super) fn name_other_files(&mut self) -> Result<()> {
        let bundle = self.plan.preview(&self.wiki.bundle);
        let is_kept = okf_rank::index::is_kept(&bundle);
        let is_other = |file: &&String| {
            *file == okf_compile::QUESTIONS
                || (paths::is_reserved(file) && !(is_kept && paths::is_index(file)))
        };
        for file in bundle.files.iter().filter(is_other) {
            let bytes = bundle.store.read(file)?;
            limits::PAGE.check(bytes.len())?;
            let page = Page::from_bytes(Ok(bytes));
            let own = page
                .text
                .lines()
                .filter(|it| okf_edit::log::derived_words(it).is_none());
            let told = own.filter(|line| self.going.is_told_by(line));
            told.for_each(|line| self.account.keep(file, line.to_owned()));
        }
        Ok(())
    }
}

/// The terms of the statements that still cite something.
fn founded_terms(claims: &Claims) -> FxHashSet<String> {
    let cited = claims.all.iter().filter(|it| !it.citations.is_empty());
    cited.flat_map(|it| terms_of(&it.statement)).collect()
}
