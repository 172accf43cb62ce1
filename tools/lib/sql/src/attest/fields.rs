//! Reading a receipt, under its usual names and dbt's.

use okf_text::yaml::Node;

use super::Objection;
use crate::contract::Contract;
use crate::dialect::Dialect;
use crate::receipt::failure;
use crate::value::Value;

const SAME_FIELDS: [[&str; 2]; 2] = [["job_id", "run_id"], ["executed_sql", "compiled_sql"]];
pub fn job(receipt: &Node) -> Option<&str> {
    SAME_FIELDS[0].iter().find_map(|key| receipt.text_of(key))
}

pub fn executed_sql(receipt: &Node) -> Result<&str, Objection> {
    match SAME_FIELDS[1]
        .iter()
        .filter_map(|key| receipt.get(key))
        .collect::<Vec<_>>()[..]
    {
        [a, b] if a != b => Err(Objection::refused(
            "sql-mismatch",
            "the receipt has two different queries",
        )),
        [Node::Text(sql), ..] => Ok(sql),
        _ => Err(Objection::refused(
            "receipt-incomplete",
            "the receipt has no `executed_sql`",
        )),
    }
}

/// Fails unless the run succeeded and the receipt has every field that the contract declares.
pub fn check_complete(contract: &Contract, receipt: &Node) -> Result<(), Objection> {
    if receipt.entries().is_empty() {
        return Err(Objection::refused(
            "receipt-missing",
            "the run has no receipt; pipe it through okf-run",
        ));
    }
    if let Some(failure) = failure(receipt) {
        return Err(Objection::refused("run-failed", failure));
    }
    let has = |key: &str| {
        receipt.get(key).is_some_and(|value| {
            value.text().is_some() || !matches!(value, Node::Text(_)) || key == "result"
        })
    };
    let declared = contract
        .page
        .front
        .get("executor")
        .and_then(|it| it.get("receipt"))
        .map(Node::words)
        .unwrap_or_default();
    let is_there = |field: &String| {
        has(field)
            || SAME_FIELDS
                .iter()
                .any(|names| names.contains(&field.as_str()) && names.iter().any(|name| has(name)))
    };
    declared
        .iter()
        .find(|field| !is_there(field))
        .map_or(Ok(()), |field| {
            Err(Objection::refused(
                "receipt-incomplete",
                format!("the receipt has no `{field}`"),
            ))
        })
}

/// Whether the engine bound the claimed values; false if the receipt does not say. `symbolic` are the parameters
/// that it had to bind, if that is known.
pub fn check_bindings(
    contract: &Contract,
    receipt: &Node,
    values: &[Value],
    symbolic: Option<&[usize]>,
) -> Result<bool, Objection> {
    let mismatch = |reason: String| Objection::refused("parameters-mismatch", reason);
    let bound: Vec<(&str, &Node)> = match receipt.get("parameters") {
        None => return Ok(symbolic.is_some_and(<[usize]>::is_empty) || values.is_empty()),
        Some(Node::Map(entries)) => entries
            .iter()
            .map(|(name, value)| (name.as_str(), value))
            .collect(),
        Some(list) => {
            let by_position = |at: usize| {
                contract
                    .parameters
                    .get(at)
                    .map_or("", |it| it.name.as_str())
            };
            list.items()
                .iter()
                .enumerate()
                .map(|(at, it)| {
                    it.text_of("name").map_or((by_position(at), it), |name| {
                        (name, it.get("value").unwrap_or(&Node::Null))
                    })
                })
                .collect()
        }
    };
    // Most engines report every value as a string. To SQLite, though, '2026' and 2026 are different values.
    let leniently = Dialect::named(&contract.runtime) != Some(Dialect::Sqlite);
    let mut seen = Vec::new();
    for (name, node) in bound {
        let index = crate::compare::parameter_of(
            &format!(":{}", name.trim_start_matches(['@', ':', '$'])),
            usize::MAX,
            &contract.parameters,
        );
        let index = index
            .ok_or_else(|| mismatch(format!("the run bound `{name}`, which is not a parameter")))?;
        if !Value::from_node(&contract.parameters[index].type_name, node, leniently)
            .is_ok_and(|it| it.equals(&values[index]))
        {
            return Err(mismatch(format!(
                "`{name}` is claimed to be {}, but the run bound {}",
                values[index],
                crate::figure::show(node)
            )));
        }
        seen.push(index);
    }
    let unbound = symbolic
        .unwrap_or_default()
        .iter()
        .find(|index| !seen.contains(index) && values[**index] != Value::Null);
    unbound.map_or(Ok(true), |index| {
        Err(mismatch(format!(
            "the run did not bind `{}`",
            contract.parameters[*index].name
        )))
    })
}
