//! What `okf-pin` is asked to do, gathered page by page from its operands or its input.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::walk::Walk;
use okf_bundle::{Claim, PageRef, Roots, sidecar};
use okf_stream::{Record, input, note, trouble};
use okf_text::{paths, text};

/// What to do about a claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Only follow evidence that moved.
    Follow,
    /// Follow it, and pin what has no hash.
    Pin,
    /// Accept changed evidence too.
    Confirm,
    Retract,
}

/// An order for one claim of a page, or for all of them.
pub struct Request {
    /// The id or the statement.
    pub claim: Option<String>,
    pub order: Order,

    /// The evidence as it was shown to whoever decided.
    pub shown: Vec<String>,
}

/// The requests for one page.
pub type Requests = (PageRef, Vec<Request>);

impl Request {
    /// The request that a record makes. One that is no `claim` record stands for its whole page.
    fn of_record(record: &Record, order: Order) -> Result<Request> {
        if let Some(error) = record.error() {
            bail!("failed earlier: {error}");
        }
        let evidence: Vec<Record> = record.get("evidence").unwrap_or_default();
        let shown = evidence.iter().filter_map(|it| it.text("text")).collect();
        Ok(Request {
            claim: record.text("claim"),
            order,
            shown,
        })
    }

    /// What is left of a request if the user has `named` some claims.
    fn narrowed(self, named: &[String]) -> Vec<Request> {
        let for_one = |claim: &String| Request {
            claim: Some(claim.clone()),
            order: self.order,
            shown: Vec::new(),
        };
        match &self.claim {
            _ if named.is_empty() => vec![self],
            Some(claim) if named.contains(claim) => vec![self],
            Some(_) => Vec::new(),
            None => named.iter().map(for_one).collect(),
        }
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
    order: Order,
) -> Result<Vec<Requests>> {
    let is_id = |word: &PathBuf| word.to_string_lossy().starts_with("claim_") && !word.exists();
    let (ids, operands): (Vec<_>, Vec<_>) = operands.iter().cloned().partition(is_id);
    let ids = ids.iter().map(|id| id.to_string_lossy().into_owned());
    let named: Vec<String> = ids.chain(claim).collect();
    let mut by_page = BTreeMap::<String, Requests>::new();
    let usage = "name a page, or pipe claims in from okf-claims";
    for input in input::paths_or_stdin(&operands, usage)? {
        let mut gather = || -> Result<()> {
            let record = input.record.clone().unwrap_or_default();
            for at in pages_meant(roots, &input)? {
                let request = Request::of_record(&record, order)?;
                let (_, requests) = by_page.entry(at.path()).or_insert((at, Vec::new()));
                requests.extend(request.narrowed(&named));
            }
            Ok(())
        };
        gather()
            .with_context(|| input.path.display().to_string())
            .unwrap_or_else(trouble);
    }
    Ok(by_page.into_values().collect())
}

/// The pages of a folder, or one page. That may be gone, and have left its sidecar behind.
fn pages_meant(roots: &mut Roots, input: &input::Named) -> Result<Vec<PageRef>> {
    let root = input.record.as_ref().and_then(|it| it.text("root"));
    let at = roots.locate(&input.path, root.as_deref())?;
    if input.path.is_dir() {
        let files = Walk::bundle(&at.root, &at.file).filter(|it| paths::is_concept(it));
        return Ok(files.map(|file| at.root.page(file)).collect());
    }
    let exists = input.path.exists() || at.root.path(&sidecar::file_of(&at.file)).exists();
    if paths::is_concept(&at.file) && exists {
        return Ok(vec![at]);
    }
    ensure!(input.is_from_stdin, "no such page");
    let path = input.path.display();
    note(format!("{path}: skipped, not a page of the wiki"));
    Ok(Vec::new())
}
