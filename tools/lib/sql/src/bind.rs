//! `okf-bind`: giving values to the parameters of a computation.

use anyhow::{Context, Result, ensure};
use okf_bundle::{PageRef, Place};
use okf_stream::note;
use okf_text::yaml::Node;
use serde::Serialize;

use crate::contract::{Contract, Parameter};
use crate::dialect::Dialect;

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

/// The contract of a computation, with a note on each parameter that its query does not use.
pub(crate) fn load(at: &PageRef) -> Result<Contract> {
    let contract = Contract::load(at).with_context(|| at.path())?;
    if let Some(tokens) = Dialect::named(&contract.runtime)
        .and_then(|dialect| crate::lex::lex(&contract.code, dialect, 1).ok())
    {
        let used = crate::compare::find_holes(&tokens, &contract.parameters);
        for (_, unused) in contract
            .parameters
            .iter()
            .enumerate()
            .filter(|(index, _)| !used.contains(&Some(*index)))
        {
            note(format!(
                "{}: the query has no placeholder for `{}`, so its value changes nothing",
                at.path(),
                unused.name
            ));
        }
    }
    Ok(contract)
}

impl Bound {
    pub(crate) fn new(
        at: &PageRef,
        contract: &Contract,
        given: &[(String, String)],
    ) -> Result<Bound> {
        Ok(Bound {
            place: at.place(),
            runtime: contract.runtime.clone(),
            parameters: contract.parameters.clone(),
            values: contract.named(&contract.check_typed(given).with_context(|| at.path())?),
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
