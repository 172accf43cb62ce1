//! The link graph as a drawing.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use okf_bundle::meta::Trust;
use okf_stream::Record;

/// Draws `link` and `page` records for Graphviz, or else for Mermaid. Fill shows trust; a red border, staleness.
pub fn picture(
    records: &[Record],
    roots: &mut okf_bundle::Roots,
    now: Timestamp,
    for_graphviz: bool,
) -> anyhow::Result<String> {
    let (mut numbers, mut edges, mut drawing) = (HashMap::new(), BTreeSet::new(), String::new());
    for record in records {
        let root = roots.named(record.text("root").as_deref())?;
        let mut node = |id: String, exists: bool| {
            let next = numbers.len();
            *numbers.entry((root.shown.clone(), id.clone())).or_insert_with(|| {
                let at = root.page(format!("{id}.md"));
                let page = (exists && root.path(&at.file).is_file()).then(|| at.read());
                let fill = match page.as_ref().map(|page| page.trust()) {
                    Some(Trust::HumanReviewed) => "#b7e4c7",
                    Some(Trust::MachineConfirmed) => "#bde0fe",
                    Some(Trust::Unverified) => "#e9ecef",
                    None => "#ffffff",
                };
                let border = if !exists || page.is_some_and(|page| page.is_stale(now)) { "#d00000" } else { "#6c757d" };
                let label: String = id.chars().map(|c| spell(c, for_graphviz)).collect();
                drawing += &if for_graphviz {
                    format!("  n{next} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{border}\"];\n")
                } else {
                    format!("  n{next}[\"{label}\"]\n  style n{next} fill:{fill},stroke:{border}\n")
                };
                next
            })
        };
        let Some(from) = record.text("id").map(|id| node(id, true)) else {
            continue;
        };
        let to = record
            .text("target")
            .map(|id| (id, true))
            .or(record.text("wanted").map(|id| (id, false)));
        edges.extend(
            to.map(|(id, exists)| (from, node(id, exists)))
                .filter(|(from, to)| from != to),
        );
    }
    drawing.extend(edges.iter().map(|(from, to)| {
        if for_graphviz {
            format!("  n{from} -> n{to};\n")
        } else {
            format!("  n{from} --> n{to}\n")
        }
    }));
    Ok(if for_graphviz {
        format!("digraph wiki {{\n  rankdir=LR;\n  node [shape=box, style=filled];\n{drawing}}}\n")
    } else {
        format!("flowchart LR\n{drawing}")
    })
}

/// Both languages take numeric entities in labels, which keeps every name plain text.
fn spell(c: char, for_graphviz: bool) -> String {
    match c {
        _ if c.is_alphanumeric() || " /-_.".contains(c) => c.to_string(),
        '\\' if for_graphviz => "\\\\".into(),
        _ => format!("{}#{};", if for_graphviz { "&" } else { "" }, u32::from(c)),
    }
}
