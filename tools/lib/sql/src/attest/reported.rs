//! The checks that only the run of a report gets.

use okf_bundle::figure::Address;
use okf_stream::Record;

use okf_text::yaml::Node;

use super::rows::Rows;
use super::shown::{Beside, Judge};
use super::table;
use super::verdict::{Check, Objection, Verdict};
use crate::contract::Contract;
use crate::period::{self, Period};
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

/// The year, quarter or month that a sentence gives its figure must be the one that was asked for.
pub fn check_periods(contract: &Contract, run: &Record, values: &[Value], verdict: &mut Verdict) {
    let named = run.get::<Vec<String>>("periods").unwrap_or_default();
    let named: Vec<Period> = named.iter().filter_map(|it| Period::of_word(it)).collect();
    let parameters = contract.parameters.iter().zip(values);
    let given: Vec<_> = parameters
        .map(|(it, value)| (it.name.clone(), value.to_string()))
        .collect();
    // The key of a row is more particular than the parameters of the whole query.
    let keys = address(run).map_or(Vec::new(), |it| it.keys);
    let of_row = period::asked_by(&keys);
    let mut asked = period::asked_by(&given);
    asked.retain(|it| !of_row.iter().any(|key| key.is_like(*it)));
    if let Some((named, asked)) = period::clash(&named, &[asked, of_row].concat()) {
        let reason = format!("the report says {named}, but the link asks for {asked}");
        verdict.object(
            Check::Parameters,
            Objection::refused("period-mismatch", reason),
        );
    }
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
                let beside = Beside::read(
                    &run.text("beside").unwrap_or_default(),
                    run.get("direction"),
                );
                let corrected =
                    judge.amount(shown.text().unwrap_or_default(), &beside, cell, column)?;
                Ok((corrected.as_str().into(), Some(cell.clone())))
            }),
    };
    let (corrected, cell) = match outcome {
        Err(objection) if objection.code == "unit-mismatch" => {
            return verdict.record(Check::Unit, Err(objection));
        }
        outcome => {
            if let Some(shown) = judge.undeclared {
                let reason = format!(
                    "the report shows {shown} with a unit, and the computation declares none; give it a `unit`"
                );
                verdict.object(Check::Unit, Objection::unverifiable("unchecked", reason));
            } else if judge.has_unit {
                verdict.pass(Check::Unit);
            }
            verdict.record(Check::Result, outcome.map(|it| (it, true)))?
        }
    };
    verdict.corrected = Some(corrected);
    Ok(cell)
}
