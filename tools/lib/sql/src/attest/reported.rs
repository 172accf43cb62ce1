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
    let Address { column, keys, .. } = address(run).unwrap_or_default();
    let of_row = period::asked_by(&keys);
    let mut asked = period::asked_by(&given);
    asked.retain(|it| !of_row.iter().any(|key| key.is_like(*it)));
    // A part of the year may also be picked by a column, a row or another value, or be what the query is about.
    let title = contract.page.title("");
    let is_whole_year = given.len() == 1
        && given[0].1.len() == 4
        && column.is_none()
        && !["quarter", "month"]
            .iter()
            .any(|it| title.to_lowercase().contains(it))
        && period::named_in(title).is_empty();
    if let Some((named, asked)) = period::clash(&named, &[asked, of_row].concat(), is_whole_year) {
        let reason = format!("the report says {named}, but the link asks for {asked}");
        verdict.object(
            Check::Parameters,
            Objection::refused("period-mismatch", reason),
        );
    }
}

/// In a table of links, a cell must not stand in the row or under the head of another cell of the result.
fn check_labels(run: &Record, address: &Address, result: &Rows) -> Result<(), Objection> {
    let Some([row, head]) = run.get::<[String; 2]>("labels") else {
        return Ok(());
    };
    let refused = |label: &str, own: &str| {
        Err(Objection::refused(
            "label-mismatch",
            format!("the table says `{label}`, but the link asks for `{own}`"),
        ))
    };
    for label in [&row, &head] {
        let named = table::named_by(label, &result.columns).map(|at| result.columns[at]);
        let is_said = |own: &str| {
            [&row, &head]
                .iter()
                .any(|it| table::named_by(it, &[own]).is_some())
        };
        if let Some(own) = address
            .column
            .as_deref()
            .filter(|own| named.is_some_and(|it| !it.eq_ignore_ascii_case(own)) && !is_said(own))
        {
            return refused(label, own);
        }
        for (key, own) in &address.keys {
            if !label.eq_ignore_ascii_case(own) && result.has_value(key, label) && !is_said(own) {
                return refused(label, own);
            }
        }
    }
    Ok(())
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
            .and_then(|it| check_labels(run, &it, &result).and_then(|()| result.pick(&it)))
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
