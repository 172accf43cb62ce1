//! Findings for GitHub Actions and for SARIF readers.

use okf_stream::Record;
use serde_json::{Value, json};

/// The values of `--format` for a tool that prints findings.
pub const NAMES: [&str; 5] = ["json", "text", "paths", "github", "sarif"];

/// Ends the output of a tool, after rendering the findings if the format asks for that.
pub fn finish(
    tool: &str,
    mut output: okf_stream::Output,
    format: Option<&str>,
) -> anyhow::Result<okf_stream::Exit> {
    let findings = output.take_for_own_format();
    match format {
        Some("github") => output.write_text(&github(&findings)),
        Some("sarif") => output.write_text(&sarif(tool, &findings)),
        _ => {}
    }
    output.finish()
}

fn text(finding: &Record, key: &str) -> String {
    finding.text(key).unwrap_or_default()
}

/// Workflow commands, which GitHub shows as annotations.
fn github(findings: &[Record]) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Record| {
        let level = text(finding, "severity").replace("note", "notice");
        let (file, line) = (
            property(&text(finding, "path")),
            finding.get::<usize>("line").unwrap_or(1),
        );
        let message = data(&format!(
            "{} ({})",
            text(finding, "message"),
            text(finding, "hint")
        ));
        format!(
            "::{level} file={file},line={line},title={}::{message}\n",
            property(&text(finding, "rule"))
        )
    };
    findings.iter().map(command).collect()
}

/// A SARIF 2.1.0 log. GitHub demands both descriptions of a rule, and takes only one log under each tool's name.
fn sarif(tool: &str, findings: &[Record]) -> String {
    let rule = |rule: &&crate::rules::Rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.name.replace('-', " ") },
            "fullDescription": { "text": rule.description() },
            "help": { "text": rule.hint },
        })
    };
    let rules: Vec<Value> = crate::rules::ALL.iter().map(rule).collect();
    let result = |finding: &Record| {
        let uri = okf_bundle::Resource::in_project(&text(finding, "path"))
            .file
            .replacen("repo://", "", 1);
        let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": finding.get::<usize>("line").unwrap_or(1) } });
        json!({
            "ruleId": text(finding, "rule"),
            "level": text(finding, "severity"),
            "message": { "text": format!("{} ({})", text(finding, "message"), text(finding, "hint")) },
            "locations": [{ "physicalLocation": place }],
        })
    };
    let driver = json!({ "name": tool, "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = json!({ "tool": { "driver": driver }, "results": findings.iter().map(result).collect::<Vec<_>>() });
    format!(
        "{:#}\n",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
    )
}
