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
            let key = (
                heading.to_owned(),
                text::fold(&link.text),
                link.href.clone(),
            );
            entries.insert(key, line.to_owned());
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

/// The line of one entry; none if it goes. The count of a folder takes in what each side has added.
fn merged_line(lines: Versions<Option<&String>>) -> Option<String> {
    let [base, ours, theirs] = lines;
    match lines.map(|line| counted(line?)) {
        [was, Some((link, own)), Some((_, other))] => {
            let was = was.map_or(0, |(_, count)| count);
            let pages = text::count((own + other).saturating_sub(was), "page");
            Some(format!("{link} - {pages}"))
        }
        _ if ours == base => theirs.cloned(),
        _ => ours.cloned(),
    }
}

/// The entries of both sides, less those that either has removed, in the order in which `okf-index` writes them.
pub fn merge(versions: Versions<&str>, is_index: bool) -> String {
    let [base, ours, theirs] = versions.map(entries);
    let mut merged = BTreeMap::new();
    for key in ours.keys().chain(theirs.keys()) {
        let line = merged_line([&base, &ours, &theirs].map(|entries| entries.get(key)));
        let rank = (key.0 == "# Other resources", key.0 == "# Subdirectories");
        merged.extend(line.map(|line| ((rank, key.clone()), line)));
    }
    if merged.is_empty() {
        let [_, ours, theirs] = versions;
        return if ours.is_empty() { theirs } else { ours }.to_owned();
    }
    let mut listing = String::from("\n");
    if !is_index {
        listing += "\nPages that draw on this source:\n\n";
    }
    let mut above = "";
    for ((_, (heading, ..)), line) in &merged {
        if std::mem::replace(&mut above, heading) != heading {
            listing += &format!("\n{heading}\n\n");
        }
        listing.extend([line, "\n"]);
    }
    listing + "\n"
}
