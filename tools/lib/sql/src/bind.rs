//! `okf-bind`: giving values to the parameters of a computation.

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{PageRef, Place};
use okf_text::yaml::Node;
use serde::Serialize;

use crate::contract::{Contract, Parameter};

/// A `run` record, before it has run.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "run")]
pub struct Bound {
    #[serde(flatten)]
    place: Place,
    runtime: String,
    parameters: Vec<Parameter>,
    values: Node,
    sql: String,
}

/// The run of a computation with these `NAME=VALUE`s. The SQL is the sanctioned text, untouched: values travel beside it.
pub fn bind(at: &PageRef, assignments: &[String]) -> Result<Bound> {
    let contract = load(at)?;
    let mut given = Vec::<(String, String)>::new();
    for assignment in assignments {
        let (name, text) = assignment
            .split_once('=')
            .with_context(|| format!("`{assignment}`: expected NAME=VALUE"))?;
        ensure!(
            given.iter().all(|(other, _)| other != name),
            "`{name}` is given twice"
        );
        given.push((name.to_owned(), text.to_owned()));
    }
    Bound::new(at, &contract, &given)
}

/// The contract of a computation, or why it has none.
pub(crate) fn load(at: &PageRef) -> Result<Contract> {
    Contract::load(at).with_context(|| at.path())
}

impl Bound {
    pub(crate) fn new(
        at: &PageRef,
        contract: &Contract,
        given: &[(String, String)],
    ) -> Result<Bound> {
        let values = contract.check_typed(given).with_context(|| at.path())?;
        if let Some(parameter) = contract.given_in_vain(&values) {
            bail!(
                "{}: the query has no placeholder for `{}`, so the figure would not be of that value",
                at.path(),
                parameter.name
            );
        }
        Ok(Bound {
            place: at.place(),
            runtime: contract.runtime.clone(),
            parameters: contract.parameters.clone(),
            values: contract.named(&values),
            sql: contract.code.clone(),
        })
    }
}

/// Fails unless the page is a computation that takes these values.
pub fn check_values(
    at: &PageRef,
    page: okf_bundle::Page,
    given: &[(String, String)],
) -> Result<()> {
    Contract::of(at, page)?.check_typed(given).map(drop)
}
