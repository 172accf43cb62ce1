//! What `okf-pin` is asked to do, gathered page by page from its operands or its input.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use okf_bundle::walk::Walk;
use okf_bundle::{PageRef, Roots, sidecar};
use okf_stream::{Record, input, note, trouble};
use okf_text::{paths, text};
use serde::Deserialize;

use crate::Claim;

/// What to do about a claim.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Order {
    /// Only follow evidence that moved.
    #[serde(skip)]
    Follow,
    /// Follow it, and pin what has no hash.
    #[serde(skip)]
    Pin,
    /// Accept changed evidence too.
    Confirm,
    /// Accept it, with a new statement.
    Reword {
        statement: String,
    },
    Retract,
}

/// An order for one claim of a page, or for all of them.
pub struct Request {
    /// The id or the statement.
    pub claim: Option<String>,
    pub order: Order,
    /// The model that gave the order.
    pub model: Option<String>,
    /// The evidence as it was shown to whoever decided.
    pub shown: Vec<String>,
}

/// The requests for one page.
pub type Requests = (PageRef, Vec<Request>);

impl Request {
    /// The request that a `claim` record makes: its answer from `okf-llm repair`, or else `order`.
    fn of_record(record: &Record, order: &Order) -> Result<Request> {
        ensure!(
            record.error().is_none(),
            "failed earlier: {}",
            record.error().unwrap_or_default()
        );
        let answer = record
            .raw("answer")
            .map(|answer| serde_json::from_str(answer.get()))
            .transpose()
            .context("not an answer of okf-llm repair")?;
        let shown = record
            .get::<Vec<Record>>("evidence")
            .unwrap_or_default()
            .iter()
            .filter_map(|it| it.text("text"))
            .collect();
        Ok(Request {
            claim: record.text("claim"),
            order: answer.unwrap_or_else(|| order.clone()),
            model: record.text("model"),
            shown,
        })
    }

    pub(super) fn concerns(&self, claim: &Claim) -> bool {
        self.claim.as_ref().is_none_or(|it| {
            *it == claim.id
                || (!it.starts_with("claim_")
                    && text::statement_key(it) == text::statement_key(&claim.statement))
        })
    }
}

/// The requests for each page. `claim` narrows those that a page or a folder makes to one id or statement.
pub fn requests(
    roots: &mut Roots,
    operands: &[PathBuf],
    claim: Option<String>,
    order: &Order,
) -> Result<Vec<Requests>> {
    let (ids, operands): (Vec<_>, Vec<_>) = operands
        .iter()
        .cloned()
        .partition(|it| it.to_string_lossy().starts_with("claim_") && !it.exists());
    let named: Vec<Option<String>> = ids
        .iter()
        .map(|id| id.to_string_lossy().into_owned())
        .chain(claim)
        .map(Some)
        .collect();
    let mut by_page = BTreeMap::<String, Requests>::new();
    for input::Named {
        path,
        record,
        is_from_stdin,
    } in input::paths_or_stdin(&operands, "name a page, or pipe claims in from okf-claims")?
    {
        let mut gather = || -> Result<()> {
            let at = roots.locate(
                &path,
                record
                    .as_ref()
                    .and_then(|record| record.text("root"))
                    .as_deref(),
            )?;
            let is_known = paths::is_concept(&at.file)
                && (path.exists() || at.root.path(&sidecar::file_of(&at.file)).exists());
            let pages = if path.is_dir() {
                Walk::bundle(&at.root, &at.file)
                    .filter(|file| paths::is_concept(file))
                    .map(|file| at.root.page(file))
                    .collect()
            } else if is_known {
                vec![at]
            } else {
                ensure!(is_from_stdin, "no such page");
                note(format!(
                    "{}: skipped, not a page of the wiki",
                    path.display()
                ));
                return Ok(());
            };
            for at in pages {
                let request =
                    Request::of_record(record.as_ref().unwrap_or(&Record::default()), order)?;
                let requests = &mut by_page.entry(at.path()).or_insert((at, Vec::new())).1;
                if request.claim.is_some() || named.is_empty() {
                    requests.extend(
                        (named.is_empty() || named.contains(&request.claim)).then_some(request),
                    );
                } else {
                    requests.extend(named.iter().map(|claim| Request {
                        claim: claim.clone(),
                        order: order.clone(),
                        model: None,
                        shown: Vec::new(),
                    }));
                }
            }
            Ok(())
        };
        gather()
            .with_context(|| path.display().to_string())
            .unwrap_or_else(trouble);
    }
    Ok(by_page.into_values().collect())
}
