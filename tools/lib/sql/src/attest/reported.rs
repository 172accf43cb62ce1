//! The checks that only the run of a report gets.

use okf_bundle::figure::Address;
use okf_stream::Record;
use okf_text::figures::Amount;
use okf_text::yaml::Node;

use super::rows::Rows;
use super::shown::Judge;
use super::table;
use super::verdict::{Check, Objection, Verdict};
use crate::contract::Contract;
use crate::value::Value;

/// What the link of a figure asks for.
fn address(run: &Record) -> Result<Address, Objection> {
    Address::read(&run.text("href").unwrap_or_default())
        .map_err(|error| Objection::refused("values-invalid", error))
}

/// A reader sees the values in the link, so those must be the ones that ran.
pub fn check_values(contract: &Contract, run: &Record, values: &[Value]) -> Result<(), Objection> {
    if run.raw("report").is_none() || run.raw("href").is_none() {
        return Ok(());
    }
    let linked = contract
        .check_typed(&address(run)?.values)
        .map_err(|error| Objection::refused("values-invalid", error))?;
    let mut all = contract.parameters.iter().zip(linked.iter().zip(values));
    all.find(|(_, (linked, ran))| !linked.equals(ran)).map_or(
        Ok(()),
        |(parameter, (linked, ran))| {
            Err(Objection::refused(
                "parameters-mismatch",
                format!(
                    "the report says {} = {linked}, but the run had {ran}",
                    parameter.name
                ),
            ))
        },
    )
}

/// Checks an amount or a table, and gives the exact cell behind an amount.
pub fn check_shown(
    mut judge: Judge,
    run: &Record,
    shown: &Node,
    receipt: &Node,
    verdict: &mut Verdict,
) -> Result<Option<Node>, Objection> {
    let result = Rows::of(receipt);
    let outcome = match shown {
        Node::List(rows) => table::check(&mut judge, rows, &result).map(|table| (table, None)),
        _ => address(run)
            .and_then(|it| result.pick(&it))
            .and_then(|(cell, column)| {
                let beside = run.text("beside").and_then(|it| Amount::read(&it));
                let corrected = judge.amount(
                    shown.text().unwrap_or_default(),
                    beside.as_ref(),
                    cell,
                    column,
                )?;
                Ok((corrected.as_str().into(), Some(cell.clone())))
            }),
    };
    let (corrected, cell) = match outcome {
        Err(objection) if objection.code == "unit-mismatch" => {
            return verdict.record(Check::Unit, Err(objection));
        }
        outcome => {
            if let Some(is_checked) = judge.units_checked {
                verdict.record(Check::Unit, Ok(((), is_checked)))?;
            }
            verdict.record(Check::Result, outcome.map(|it| (it, true)))?
        }
    };
    verdict.corrected = Some(corrected);
    Ok(cell)
}
