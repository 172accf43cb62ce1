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
    let [base, ours, theirs] = versions.map(|text| match text {
        "" => Some(Value::Null),
        _ => serde_json::from_str(text).ok(),
    });
    let merged = merged([&base?, &ours?, &theirs?], true)?;
    Some(serde_json::to_string_pretty(&merged).ok()? + "\n")
}

/// Our frontmatter with their changes; none if both sides changed one value.
pub fn frontmatter(pages: &Versions<Page>) -> Option<String> {
    let [base_page, our_page, their_page] = pages;
    let tree = |page: &Page| serde_json::to_value(&page.front).unwrap_or_default();
    let [base, ours, theirs] = pages.each_ref().map(tree);
    let merged = merged([&base, &ours, &theirs], false)?;
    let mut text = our_page.text[..our_page.body_start].to_owned();
    let entries = pages[1..].iter().flat_map(|page| page.front.entries());
    for (key, _) in entries.filter(|(key, _)| merged[key] != ours[key]) {
        let value = if merged[key] == theirs[key] {
            their_page.front.get(key).cloned()
        } else {
            Some(okf_stream::json::parse(&merged[key].to_string()).ok()?)
        };
        text = front::edit(&text, &[front::Step::Key(key)], value.as_ref()).ok()?;
    }
    // A comment is no part of the tree. Where a new one would be lost, the lines are merged instead.
    let lines = pages[1..].iter().flat_map(|page| page.front_text().lines());
    let is_kept =
        |comment: &str| text.contains(comment) || base_page.front_text().contains(comment);
    lines.filter_map(comment_in).all(is_kept).then_some(text)
}

fn comment_in(line: &str) -> Option<&str> {
    let whole_line = line.trim().strip_prefix('#');
    whole_line.or_else(|| Some(line.split_once(" #")?.1))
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
            merged_list([base, ours, theirs], prefers_ours)
        }
        _ => prefers_ours.then(|| if ours.is_null() { theirs } else { ours }.clone()),
    }
}

/// Merges lists item by item: ours in their order, and then those that only they have.
fn merged_list(lists: Versions<&Value>, prefers_ours: bool) -> Option<Value> {
    // An item with an id is the same item, whatever else of it has changed.
    let identity = |item: &Value| item.get("id").unwrap_or(item).to_string();
    let lists = lists.map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
    let by_identity =
        lists.map(|items| BTreeMap::from_iter(items.iter().map(|it| (identity(it), it))));
    let [_, ours, theirs] = lists;
    let mut seen = BTreeSet::new();
    let mut list = Vec::new();
    for id in ours.iter().chain(theirs).map(identity) {
        if seen.insert(id.clone()) {
            let versions = by_identity.each_ref().map(|items| items.get(&id).copied());
            let item = merged(versions.map(|it| it.unwrap_or(&Value::Null)), prefers_ours)?;
            list.extend(Some(item).filter(|item| !item.is_null()));
        }
    }
    Some(list.into())
}
