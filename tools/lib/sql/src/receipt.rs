//! Getting a receipt, and telling whether it reports a failure.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use okf_stream::{Record, process};
use okf_text::yaml::Node;

const SUCCESSES: [&str; 8] = [
    "ok",
    "done",
    "success",
    "succeeded",
    "successful",
    "complete",
    "completed",
    "finished",
];

/// A value of a record, with its numbers as they were spelled.
pub(crate) fn field(record: &Record, key: &str) -> Result<Node> {
    record
        .raw(key)
        .map_or(Ok(Node::Null), |raw| okf_stream::json::parse(raw.get()))
        .with_context(|| format!("`{key}`"))
}

/// Runs a command on a run, and reads the receipt that it prints, alone or within the run.
pub(crate) fn ask_for_receipt(command: &str, run: &Record, timeout: Duration) -> Result<Node> {
    let printed = process::shell(command, format!("{run}\n"), timeout)?.success()?;
    let answer = okf_stream::json::parse(printed.trim_start_matches('\u{feff}'))
        .context("the command did not print one JSON object")?;
    ensure!(
        !answer.entries().is_empty(),
        "the command did not print a receipt"
    );
    Ok(answer.get("receipt").unwrap_or(&answer).clone())
}

/// What the receipt says went wrong.
pub fn failure(receipt: &Node) -> Option<String> {
    let is_set = |node: &&Node| {
        !node.items().is_empty()
            && **node != Node::Map(Vec::new())
            && node.flag() != Some(false)
            && !matches!(node, Node::Text(text) if text.is_empty())
    };
    let error = ["error", "errors", "errorResult", "error_message", "failed"]
        .iter()
        .find_map(|key| receipt.get(key).filter(is_set));
    let status = ["status", "state"].iter().find_map(|key| {
        receipt
            .text_of(key)
            .filter(|it| !SUCCESSES.contains(&it.to_lowercase().as_str()))
    });
    let says_no = ["ok", "success", "jobComplete"]
        .iter()
        .any(|key| receipt.get(key).and_then(Node::flag) == Some(false))
        || receipt.text_of("exit_code").is_some_and(|code| code != "0");
    let within = receipt
        .get("status")
        .filter(|status| !status.entries().is_empty())
        .and_then(failure);
    error
        .map(crate::figure::show)
        .or(status.map(|it| format!("its status is {it}")))
        .or(within)
        .or(says_no.then(|| "it says that it failed".to_owned()))
}
