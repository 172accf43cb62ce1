//! Merging the generated lists of pages: an index, and the list on the page of a source.

use std::collections::BTreeMap;

use okf_bundle::Page;
use okf_text::text;

use super::Versions;

/// The heading above an entry, its title and its link.
type Key = (String, String, String);

fn entries(listing: &str) -> BTreeMap<Key, String> {
    let mut heading = "";
    let mut entries = BTreeMap::new();
    for line in listing.lines() {
        if line.starts_with("# ") {
            heading = line;
        } else if let Some(link) = Page::plain(line.to_owned()).links().first() {
            entries.insert(
                (
                    heading.to_owned(),
                    text::fold(&link.text),
                    link.href.clone(),
                ),
                line.to_owned(),
            );
        }
    }
    entries
}

/// The line of a folder, `* [a](a/index.md) - 3 pages`, as its link and its count.
fn counted(line: &str) -> Option<(&str, usize)> {
    let (link, count) = line
        .strip_suffix(" pages")
        .or(line.strip_suffix(" page"))?
        .rsplit_once(" - ")?;
    Some((link, count.parse().ok()?))
}

/// The entries of both sides, less those that either has removed, in the order in which `okf-index` writes them.
pub fn merge(versions: Versions<&str>, is_index: bool) -> String {
    let [base, ours, theirs] = versions.map(entries);
    let mut merged = BTreeMap::new();
    for key in ours.keys().chain(theirs.keys()) {
        let [was, own, other] = [&base, &ours, &theirs].map(|entries| entries.get(key));
        let line = match (
            own.and_then(|it| counted(it)),
            other.and_then(|it| counted(it)),
        ) {
            (Some((link, own)), Some((_, other))) => {
                let was = was.and_then(|it| counted(it)).map_or(0, |(_, count)| count);
                Some(format!(
                    "{link} - {}",
                    text::count((own + other).saturating_sub(was), "page")
                ))
            }
            _ => if own == was { other } else { own }.cloned(),
        };
        let rank = (key.0 == "# Other resources", key.0 == "# Subdirectories");
        merged.extend(line.map(|line| ((rank, key.clone()), line)));
    }
    if merged.is_empty() {
        return if versions[1].is_empty() {
            versions[2]
        } else {
            versions[1]
        }
        .to_owned();
    }
    let mut listing = if is_index {
        "\n"
    } else {
        "\n\nPages that draw on this source:\n\n"
    }
    .to_owned();
    let mut above = "";
    for ((_, (heading, ..)), line) in &merged {
        if std::mem::replace(&mut above, heading) != heading {
            listing += &format!("\n{heading}\n\n");
        }
        listing.extend([line, "\n"]);
    }
    listing + "\n"
}
