//! Forgetting statements wherever flags and ledgers quote them.

use std::collections::BTreeSet;

use anyhow::Result;
use okf_bundle::contradiction::KEY;
use okf_bundle::{Bundle, ledger};
use okf_edit::{Plan, front};
use okf_text::text;
use okf_text::yaml::Node;

/// What must not be quoted any more.
pub struct Quoted<'a> {
    /// The pages that go.
    pub pages: &'a BTreeSet<String>,
    /// The keys of the statements that go.
    pub statements: BTreeSet<String>,
}

/// What went with the quotations, each thing after its page.
#[derive(Default)]
pub struct Forgotten {
    /// The statements that one of them had overtaken, by their keys in the ledger.
    pub standing_again: Vec<(String, String)>,
    /// What people wrote when they closed those flags.
    pub resolutions: BTreeSet<(String, String)>,
}

impl Quoted<'_> {
    /// A flag on two whole pages has a title in front of the description.
    fn has(&self, quotation: &str) -> bool {
        let whole = [
            quotation,
            quotation.split_once(": ").map_or("", |(_, rest)| rest),
        ];
        whole
            .iter()
            .any(|it| !it.is_empty() && self.statements.contains(&text::statement_key(it)))
    }

    /// Plans every page without its flags on those, open or closed, and every ledger without its pairs.
    pub fn forget(&self, plan: &mut Plan, bundle: &Bundle) -> Result<Forgotten> {
        let mut forgotten = Forgotten::default();
        for file in bundle
            .concepts()
            .into_iter()
            .filter(|it| !self.pages.contains(*it))
        {
            let quotes = |flag: &Node| {
                flag.text_of("with")
                    .is_some_and(|with| self.pages.contains(&bundle.flagged_page(file, with)))
                    || ["statement", "other_statement"]
                        .iter()
                        .filter_map(|key| flag.text_of(key))
                        .any(|it| self.has(it))
            };
            let page = bundle.read(file);
            let flags = Vec::from_iter(page.front.list(KEY).iter().filter(|it| quotes(it)));
            let by_people = flags.iter().filter(|it| {
                it.text_of("resolved_by")
                    .is_some_and(|by| by.starts_with("human:"))
            });
            forgotten
                .resolutions
                .extend(by_people.filter_map(|it| {
                    Some((file.to_owned(), it.text_of("resolution")?.to_owned()))
                }));
            if !flags.is_empty() {
                let text = front::remove(&plan.page(file)?.text, KEY, quotes)?;
                plan.write(file, text)?;
            }
        }
        let is_gone = |id: &str| self.pages.contains(&format!("{id}.md"));
        for page in ledger::pages_with_ledgers(&bundle.root)
            .into_iter()
            .filter(|it| !self.pages.contains(it))
        {
            plan.edit_ledger(&page, |ledger| {
                ledger.candidates.retain(|_, it| {
                    !is_gone(&it.with) && !it.statements.iter().flatten().any(|it| self.has(it))
                });
                let freed = ledger
                    .superseded
                    .extract_if(.., |_, it| is_gone(&it.page) || self.has(&it.statement));
                forgotten
                    .standing_again
                    .extend(freed.map(|(key, _)| (page.clone(), key)));
            })?;
        }
        Ok(forgotten)
    }
}
