//! `okf-attest`: the verdict on a run.

mod definition;
mod fields;
mod reported;
mod rows;
mod shown;
mod table;
mod verdict;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use okf_bundle::PageRef;
use okf_bundle::meta::Trust;
use okf_evidence::{Assessor, Standing};
use okf_stream::{Cache, Record, process};
use okf_text::limits;
use okf_text::yaml::Node;

use crate::compare::{self, Comparison};
use crate::contract::Contract;
use crate::dialect::Dialect;
use crate::value::Value;
use crate::{dbt, figure, lex, receipt};
pub use verdict::{ALLOWABLE, Verdict};
use verdict::{Check, Objection};

/// What the user asks of a run.
#[derive(Clone, Default)]
pub struct Demands {
    /// The figure about to be shown
    pub value: Option<String>,
    /// Print only the figure, and only if it attests
    pub print_value: bool,
    /// Correct the blanks and outdated figures of a report, and do not refuse them
    pub fill: bool,
    /// Also refuse a run with no figure to check, the first cell of several, and a review that has only a date
    pub strict: bool,
    /// The codes that are to pass
    pub allow: Vec<&'static str>,
    /// Demand human-reviewed or machine-confirmed, with a review newer than the content
    pub trust: Option<Trust>,
    /// Fetch the receipt again with this command, and trust that one
    pub reread: Option<String>,
    /// Judge other runtimes with this command; exit 0 attests
    pub attester: Option<String>,
    /// dbt's manifest.json, for ref() and source()
    pub dbt_manifest: Option<PathBuf>,
    /// The engine behind dbt [default: the manifest's]
    pub dialect: Option<Dialect>,
    /// The time limit for each command
    pub timeout: Duration,
    pub now: Timestamp,
}

/// Judges runs. Each contract is read once, from the bundle and never from the record.
pub struct Attester {
    demands: Demands,
    manifest: Option<dbt::Manifest>,
    contracts: Cache<PathBuf, Result<Contract, String>>,
    assessor: Assessor,
    standings: Cache<PathBuf, Standing>,
}

impl Attester {
    /// Fails if the manifest cannot be read.
    pub fn new(demands: Demands) -> Result<Attester> {
        let manifest = demands
            .dbt_manifest
            .as_deref()
            .map(dbt::Manifest::read)
            .transpose()?;
        Ok(Attester {
            assessor: Assessor::new(demands.now),
            standings: Cache::default(),
            demands,
            manifest,
            contracts: Cache::default(),
        })
    }

    /// The verdict on one run of the computation `at`.
    pub fn attest(&self, at: Result<PageRef>, run: &Record) -> Verdict {
        let mut verdict = Verdict::new(at.as_ref().ok().map(PageRef::place));
        // A figure that could not be bound has no page.
        let unbound = run
            .error()
            .filter(|_| at.is_err() && run.raw("report").is_some());
        if let Some(error) = unbound {
            return verdict.close(Some(Objection::refused("run-failed", error)), &[]);
        }
        let objection = at
            .map_err(|error| Objection::unverifiable("contract-invalid", error))
            .and_then(|at| self.judge(&at, run, &mut verdict))
            .err();
        verdict.close(objection, &self.demands.allow)
    }

    fn judge(&self, at: &PageRef, run: &Record, verdict: &mut Verdict) -> Result<(), Objection> {
        if let Some(error) = run.error() {
            return Err(Objection::refused("run-failed", error));
        }
        if run
            .text("verdict")
            .is_some_and(|earlier| earlier == "refused")
        {
            return Err(Objection::refused(
                "run-failed",
                format!(
                    "refused earlier: {}",
                    run.text("reason").unwrap_or_default()
                ),
            ));
        }
        let contract = self.contracts.get(at.root.path(&at.file), || {
            Contract::load(at).map_err(|error| format!("{}: {error:#}", at.path()))
        });
        let contract = contract
            .as_ref()
            .as_ref()
            .map_err(|error| Objection::unverifiable("contract-invalid", error))?;
        let standing = self.standings.get(at.root.path(&at.file), || {
            self.assessor.standing(at, &contract.page)
        });
        definition::check(&contract.page, &standing, &self.demands, verdict);
        let values =
            receipt::field(run, "values").and_then(|values| contract.check(&values, false));
        let values = verdict.record(
            Check::Parameters,
            values
                .map(|it| (it, false))
                .map_err(|error| Objection::refused("values-invalid", error)),
        )?;
        let receipt = self.receipt(run)?;
        verdict.receipt = self.demands.reread.is_some().then(|| receipt.clone());
        fields::check_complete(contract, &receipt)?;
        // Every check is made, so that the verdict shows all that is wrong; the first to fail gives the code.
        let provenance = self.provenance(contract, run, &receipt, &values);
        let symbolic = verdict.record(Check::Sql, provenance.map(|it| (it, true)));
        let bindings =
            fields::check_bindings(contract, &receipt, &values, symbolic.as_deref().ok());
        let bindings = reported::check_values(contract, run, &values).and(bindings);
        let bindings = verdict.record(
            Check::Parameters,
            bindings.map(|is_checked| (is_checked, is_checked)),
        );
        if matches!(bindings, Ok(false)) {
            let why = "the receipt does not say what was bound; have the executor add `parameters`";
            verdict.object(Check::Parameters, Objection::unverifiable("unchecked", why));
        }
        reported::check_periods(contract, run, &values, verdict);
        let figure = self.figure(contract, run, &receipt, verdict);
        symbolic.and(bindings)?;
        verdict.value = figure?;
        Ok(())
    }

    fn receipt(&self, run: &Record) -> Result<Node, Objection> {
        let given = receipt::field(run, "receipt")
            .map_err(|error| Objection::refused("receipt-incomplete", error))?;
        let Some(command) = &self.demands.reread else {
            return Ok(given);
        };
        let job = fields::job(&given).ok_or_else(|| {
            Objection::refused(
                "receipt-incomplete",
                "the receipt has no job id to read again",
            )
        })?;
        // The command gets the id and no result, so that it cannot hand back what the caller claimed.
        let mut question = Record::default().with(&Node::mapping([("job_id", job)]));
        question.set("receipt", &Node::mapping([("job_id", job)]));
        question.set("path", &run.text("path"));
        let fresh = receipt::ask_for_receipt(command, &question, self.demands.timeout)
            .map_err(|error| Objection::unverifiable("reread-failed", error))?;
        match fields::job(&fresh) {
            Some(other) if other != job => Err(Objection::refused(
                "reread-failed",
                format!("asked for job {job}, and got job {other}"),
            )),
            _ => Ok(fresh),
        }
    }

    /// The parameters that the engine had to bind, if what ran is what is sanctioned.
    fn provenance(
        &self,
        contract: &Contract,
        run: &Record,
        receipt: &Node,
        values: &[Value],
    ) -> Result<Vec<usize>, Objection> {
        let is_dbt = contract.runtime.eq_ignore_ascii_case("dbt");
        let behind_dbt = || {
            self.demands
                .dialect
                .or_else(|| self.manifest.as_ref()?.dialect())
                .unwrap_or(Dialect::Unknown)
        };
        let Some(dialect) = Dialect::named(&contract.runtime).or_else(|| is_dbt.then(behind_dbt))
        else {
            return self.ask_attester(
                contract,
                run,
                receipt,
                format!("no built-in check knows the runtime `{}`", contract.runtime),
            );
        };
        let mismatch = |reason: String| Objection::refused("sql-mismatch", reason);
        let executed = fields::executed_sql(receipt)?;
        limits::SQL
            .check(executed.len())
            .map_err(|error| Objection::refused("limit", error))?;
        let rendered = match is_dbt
            .then(|| dbt::render(&contract.code, self.manifest.as_ref(), &contract.parameters))
            .transpose()
        {
            Ok(rendered) => rendered,
            Err(error) => return self.ask_attester(contract, run, receipt, error.to_string()),
        };
        let sanctioned = lex::lex(rendered.as_ref().unwrap_or(&contract.code), dialect, 1);
        if rendered.as_ref().is_none_or(|it| *it == contract.code)
            && executed.trim_ascii() == contract.code.trim_ascii()
        {
            let holes = sanctioned.map(|tokens| {
                compare::find_holes(&tokens, &contract.parameters)
                    .into_iter()
                    .flatten()
                    .collect()
            });
            return Ok(holes.unwrap_or_else(|_| (0..values.len()).collect()));
        }
        let mut sanctioned = sanctioned.map_err(|cause| {
            mismatch(format!(
                "only its exact text can attest, since in the sanctioned SQL {cause}"
            ))
        })?;
        if is_dbt && dbt::has_hole_in_name(&sanctioned) {
            return self.ask_attester(contract, run, receipt, "a var() is part of a name".into());
        }
        dbt::fill_strings(
            if is_dbt { &mut sanctioned } else { &mut [] },
            &contract.parameters,
            values,
        )
        .map_err(|error| Objection::refused("values-invalid", error))?;
        let executed = lex::lex(executed, dialect, 1).map_err(mismatch)?;
        compare::check_nesting(&sanctioned)
            .and(compare::check_nesting(&executed))
            .map_err(|error| Objection::refused("limit", error))?;
        Comparison {
            dialect,
            parameters: &contract.parameters,
            values,
        }
        .run(&sanctioned, &executed)
        .map_err(mismatch)
    }

    /// Leaves provenance to the user's own command. The `attester` that a page names is never run.
    fn ask_attester(
        &self,
        contract: &Contract,
        run: &Record,
        receipt: &Node,
        why: String,
    ) -> Result<Vec<usize>, Objection> {
        let command = self.demands.attester.as_ref().ok_or_else(|| {
            Objection::unverifiable("runtime-unsupported", format!("{why}; pass --attester"))
        })?;
        let mut question = run.clone();
        question.set("runtime", &contract.runtime);
        question.set("sql", &contract.code);
        question.set("receipt", receipt);
        let finished = process::shell(command, format!("{question}\n"), self.demands.timeout)
            .map_err(|error| Objection::unverifiable("attester-failed", error))?;
        let said: Record = serde_json::from_str(&finished.stdout).unwrap_or_default();
        let reason = said.text("reason").unwrap_or_else(|| {
            format!(
                "the attester said no: {}",
                okf_text::text::shorten(finished.stdout.trim(), 200)
            )
        });
        match finished.status.code() {
            Some(0) if said.raw("ok").is_none_or(|ok| ok.get() == "true") => Ok(Vec::new()),
            Some(0 | 1) => Err(Objection::refused("attester-refused", reason)),
            _ => Err(Objection::unverifiable(
                "attester-failed",
                format!("the attester failed ({})", finished.status),
            )),
        }
    }

    /// Checks what is to be shown: an exact value, what a report shows, or both.
    fn figure(
        &self,
        contract: &Contract,
        run: &Record,
        receipt: &Node,
        verdict: &mut Verdict,
    ) -> Result<Option<Node>, Objection> {
        let shown = receipt::field(run, "shown")
            .map_err(|error| Objection::refused("value-mismatch", error))?;
        // The `value` of a report's run is the cell that an earlier verdict found.
        if shown == Node::Null || self.demands.value.is_some() {
            let fidelity = self
                .fidelity(run, receipt)
                .map_err(|reason| Objection::refused("value-mismatch", reason));
            let figure = verdict.record(
                Check::Result,
                fidelity.map(|figure| (figure.clone(), figure.is_some())),
            )?;
            if shown == Node::Null {
                let is_one_of_several = rows::Rows::of(receipt).width() > 1
                    && figure.as_ref().is_some_and(|it| it.text().is_some());
                let gap = match figure {
                    None => Some(verdict::NO_FIGURE),
                    Some(_) => is_one_of_several.then_some(
                        "the result has several cells, and nothing says which is the figure",
                    ),
                };
                if let Some(gap) = gap.filter(|_| self.demands.strict) {
                    verdict.object(Check::Result, Objection::unverifiable("unchecked", gap));
                }
                return Ok(figure);
            }
        }
        let judge = shown::Judge {
            contract,
            language: run
                .text("lang")
                .and_then(|it| it.parse().ok())
                .unwrap_or_default(),
            fills: self.demands.fill,
            undeclared: None,
            has_unit: false,
        };
        reported::check_shown(judge, run, &shown, receipt, verdict)
    }

    /// The figure that may be shown; none if nobody named one.
    fn fidelity(&self, run: &Record, receipt: &Node) -> Result<Option<Node>, String> {
        let result = receipt.get("result").unwrap_or(&Node::Null);
        // With one column, a flat list is so many rows.
        let rows = rows::Rows::of(receipt).rows.len();
        let one_figure = || match rows {
            0 | 1 => Ok(()),
            _ => Err(format!(
                "the result has {rows} rows, so it is not one figure"
            )),
        };
        let recorded = receipt::field(run, "value").map_err(|error| format!("{error:#}"))?;
        let shown: Vec<Node> = self
            .demands
            .value
            .as_deref()
            .map(Node::from)
            .into_iter()
            .chain(Some(recorded).filter(|it| *it != Node::Null))
            .collect();
        shown
            .iter()
            .try_for_each(|shown| figure::check(shown, result))?;
        if self.demands.print_value || shown.iter().any(|it| it.text().is_some()) {
            one_figure()?;
        }
        match shown.into_iter().next() {
            None if self.demands.print_value => Some(figure::of(result)?)
                .filter(|it| **it != Node::Null)
                .cloned()
                .map(Some)
                .ok_or_else(|| "the run gave null".to_owned()),
            shown => Ok(shown),
        }
    }
}
