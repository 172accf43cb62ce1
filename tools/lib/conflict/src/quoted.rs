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

    /// Plans every page without its flags on those, open or closed, and every ledger without its pairs. Gives the
    /// statements that one of them had overtaken, by their keys in the ledger, each after its page.
    pub fn forget(&self, plan: &mut Plan, bundle: &Bundle) -> Result<Vec<(String, String)>> {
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
            if bundle.read(file).front.list(KEY).iter().any(quotes) {
                let text = front::remove(&plan.page(file)?.text, KEY, quotes)?;
                plan.write(file, text)?;
            }
        }
        let (is_gone, mut standing_again) = (
            |id: &str| self.pages.contains(&format!("{id}.md")),
            Vec::new(),
        );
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
                standing_again.extend(freed.map(|(key, _)| (page.clone(), key)));
            })?;
        }
        Ok(standing_again)
    }
}
