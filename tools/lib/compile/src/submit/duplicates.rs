//! Pages to which a reply gives the title or an alias of another.

use okf_bundle::names::Names;
use okf_ingest::catalogue::Entry;
use okf_text::{paths, text};

use super::Answer;
use super::draft::Draft;
use super::findings::{DUPLICATE, Findings, OUTDATED};

/// Only a name that a page did not have before counts. Of two new pages with one name, the later is at fault.
/// `all` are the pages as they will be, those of the drafts first.
pub fn check(answer: &Answer, drafts: &[&Draft], all: &[&Entry], findings: &mut Findings) {
    let names = Names::new(name_keys(all));
    let exists = |at: usize| drafts.get(at).is_none_or(|it| it.before.page.is_some());
    for (at, (draft, entry)) in drafts.iter().zip(all).enumerate() {
        let comes_first = |&other: &usize| other < at || (other > at && exists(other));
        let mut namesakes = new_names(draft, entry).flat_map(|name| names.all(name));
        let Some(twin) = namesakes.find(comes_first).map(|other| &all[other].file) else {
            continue;
        };
        let page = answer.wiki.bundle.read(twin);
        let is_newer = answer.has_changed(twin, page.is_readable().then_some(&page));
        let rule = if is_newer { OUTDATED } else { DUPLICATE };
        let why = format!("{} has that title or alias already", paths::id(twin));
        findings.add(rule, &draft.file, draft.line, why);
    }
}

/// The keys of the names of each page. One that is deprecated has given its names up.
pub fn name_keys(entries: &[&Entry]) -> Vec<Vec<String>> {
    let keys = |entry: &&Entry| match entry.is_deprecated {
        true => Vec::new(),
        false => entry.name_keys(),
    };
    entries.iter().map(keys).collect()
}

/// The aliases and the title of a page, less those that it had before.
fn new_names<'a>(draft: &Draft, entry: &'a Entry) -> impl Iterator<Item = &'a String> {
    let old = draft.before.page.as_ref();
    let had = old.map_or(Vec::new(), |old| old.name_keys(&draft.file));
    let names = entry.aliases.iter().chain([&entry.title]);
    names.filter(move |name| !had.contains(&text::name_key(name)))
}
