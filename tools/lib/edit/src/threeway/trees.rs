//! Merging frontmatter, sidecars and ledgers as trees.

use std::collections::{BTreeMap, BTreeSet};

use okf_bundle::Page;
use serde_json::Value;

use super::Versions;
use crate::front;

/// Keys that each side sets anew whenever it writes. Either side's value will do, and the later is taken.
const STAMPS: [&str; 3] = ["generated", "pageVersion", "verification"];

/// A sidecar or a ledger; none if a version is no JSON.
pub fn json(versions: Versions<&str>) -> Option<String> {
    let [base, ours, theirs] = versions.map(|it| {
        if it.is_empty() {
            Some(Value::Null)
        } else {
            serde_json::from_str(it).ok()
        }
    });
    let merged = merged([&base?, &ours?, &theirs?], true)?;
    Some(serde_json::to_string_pretty(&merged).ok()? + "\n")
}

/// Our frontmatter with their changes; none if both sides changed one value.
pub fn frontmatter(pages: &Versions<Page>) -> Option<String> {
    let [base, ours, theirs] = pages
        .each_ref()
        .map(|page| serde_json::to_value(&page.front).unwrap_or_default());
    let merged = merged([&base, &ours, &theirs], false)?;
    let mut text = pages[1].text[..pages[1].body_start].to_owned();
    for (key, _) in pages[1]
        .front
        .entries()
        .iter()
        .chain(pages[2].front.entries())
        .filter(|(key, _)| merged[key] != ours[key])
    {
        let value = if merged[key] == theirs[key] {
            pages[2].front.get(key).cloned()
        } else {
            Some(okf_stream::json::parse(&merged[key].to_string()).ok()?)
        };
        text = front::edit(&text, &[front::Step::Key(key)], value.as_ref()).ok()?;
    }
    // A comment is no part of the tree. Where a new one would be lost, the lines are merged instead.
    let lines = pages[1..].iter().flat_map(|page| page.front_text().lines());
    let mut comments = lines.filter_map(|line| {
        line.trim()
            .strip_prefix('#')
            .or_else(|| Some(line.split_once(" #")?.1))
    });
    comments
        .all(|it| text.contains(it) || pages[0].front_text().contains(it))
        .then_some(text)
}

/// Null stands for a value that is not there. Where both sides set a scalar, ours wins if `prefers_ours`.
fn merged([base, ours, theirs]: Versions<&Value>, prefers_ours: bool) -> Option<Value> {
    match (ours, theirs) {
        _ if ours == theirs || theirs == base => Some(ours.clone()),
        _ if ours == base => Some(theirs.clone()),
        (Value::Object(own), Value::Object(other)) => {
            let mut entries = serde_json::Map::new();
            for key in own.keys().chain(other.keys()) {
                let value = match STAMPS.contains(&key.as_str()) {
                    true if theirs[key]["at"].as_str() > ours[key]["at"].as_str() => {
                        theirs[key].clone()
                    }
                    true => ours[key].clone(),
                    false => merged([&base[key], &ours[key], &theirs[key]], prefers_ours)?,
                };
                entries.extend((!value.is_null()).then(|| (key.clone(), value)));
            }
            Some(entries.into())
        }
        (Value::Array(_), Value::Array(_) | Value::Null) | (Value::Null, Value::Array(_)) => {
            // An item with an id is the same item, whatever else of it has changed.
            let identity = |item: &Value| item.get("id").unwrap_or(item).to_string();
            let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
            let by_identity = [base, ours, theirs].map(|list| {
                items(list)
                    .into_iter()
                    .map(|item| (identity(&item), item))
                    .collect::<BTreeMap<_, _>>()
            });
            let mut seen = BTreeSet::new();
            let mut list = Vec::new();
            for id in items(ours)
                .iter()
                .chain(&items(theirs))
                .map(identity)
                .filter(|id| seen.insert(id.clone()))
            {
                let item = merged(
                    by_identity
                        .each_ref()
                        .map(|items| items.get(&id).unwrap_or(&Value::Null)),
                    prefers_ours,
                )?;
                list.extend(Some(item).filter(|item| !item.is_null()));
            }
            Some(list.into())
        }
        _ => prefers_ours.then(|| if ours.is_null() { theirs } else { ours }.clone()),
    }
}
