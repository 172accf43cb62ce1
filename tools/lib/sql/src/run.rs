//! `okf-run`: executing a run, and adding its receipt.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use okf_bundle::{PageRef, Roots};
use okf_stream::Record;
use okf_text::limits;
use okf_text::yaml::Node;

use crate::contract::Contract;
use crate::dialect::Dialect;
use crate::receipt::{ask_for_receipt, failure, field};
use crate::value::Value;

/// What executes a run.
pub enum Engine {
    Sqlite(PathBuf),
    /// A shell command that reads a run and prints a receipt.
    Command(String),
}

/// The page of the computation that a run names.
pub fn locate(roots: &mut Roots, run: &Record) -> Result<PageRef> {
    roots.locate(
        run.text("path").context("the run has no `path`")?,
        run.text("root").as_deref(),
    )
}

/// What the runs of a report have in common if they are one query. Any other run is executed each time that it is given.
pub fn query_key(run: &Record) -> Option<String> {
    run.raw("report")?;
    Some(
        ["root", "path", "values", "sql"]
            .map(|key| run.raw(key).map_or("", |raw| raw.get()))
            .join("\n"),
    )
}

impl Engine {
    /// The receipt of a run. Its values are checked again, since a record may have been edited on its way here.
    pub fn execute(&self, at: &PageRef, run: &Record, timeout: Duration) -> Result<Node> {
        let contract = Contract::load(at)?;
        let values = contract.check(&field(run, "values")?, false)?;
        let sql = run.text("sql").unwrap_or_else(|| contract.code.clone());
        limits::SQL.check(sql.len())?;
        match self {
            Engine::Sqlite(database) => {
                ensure!(
                    Dialect::named(&contract.runtime) == Some(Dialect::Sqlite),
                    "its runtime is {}, not sqlite; use --exec",
                    contract.runtime
                );
                crate::sqlite::run(database, &contract, &sql, &values, timeout)
            }
            Engine::Command(command) => {
                let mut run = run.clone();
                // An executor that knew the figure could hand it back.
                for key in ["receipt", "shown"] {
                    run.remove(key);
                }
                run.set("runtime", &contract.runtime);
                run.set("parameters", &contract.parameters);
                let values: Vec<Value> = values.iter().map(Value::for_executor).collect();
                run.set("values", &contract.named(&values));
                run.set("sql", &sql);
                let receipt = ask_for_receipt(command, &run, timeout)?;
                failure(&receipt).map_or(Ok(receipt), |failure| Err(anyhow::anyhow!(failure)))
            }
        }
    }
}
