//! Splitting an oversize index into a tree of small ones.
//!
//! A shard is an `index.md` in a folder under `index.d/`. Under that name every reader of the format takes it for an
//! index: no concept, and no source of inbound links.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use okf_cache::Memo;
use okf_stream::parallel;
use okf_text::hash::fixed_hash;
use okf_text::markdown::{escape, plain_text};
use okf_text::paths::{self, SHARD_FOLDER};
use okf_text::{text, tokens};

use super::existing::MARKER;
use super::{Entry, listing};

/// The fewest pages that make a topic of their own.
const FEWEST: usize = 8;
/// Room for the markers and the heading of a shard.
const FRAME: usize = 45;
const SHARDS: &str = "Contents";

/// An entry with its size in tokens, and for a shard, the topics and the number of entries below it.
#[derive(Clone)]
struct Sized {
    entry: Entry,
    tokens: usize,
    topics: Vec<String>,
    pages: usize,
    /// The titles of the first and the last page below it.
    range: (String, String),
}

/// Bundle paths, each with its text.
type Files = Vec<(String, String)>;

struct Layout<'a> {
    folder: &'a str,
    /// The folder of some shard: all lie equally deep, so links from any of them are equally long.
    any_shard: String,
    room: usize,
    names: BTreeSet<String>,
    shards: Files,
}

/// The entries for the folder's own index, within `top_room` tokens, and the files of its shards.
pub(super) fn lay_out(
    folder: &str,
    entries: Vec<Entry>,
    top_room: usize,
    budget: usize,
    top: &Path,
) -> Result<(Vec<Entry>, Files)> {
    // Each new page lays all the others out again, and counting is most of that.
    let memo = Memo::open(top, &format!("lines of {folder}"), entries.len());
    let any_shard = paths::join(folder, &format!("{SHARD_FOLDER}/_"));
    let mut layout = Layout {
        folder,
        any_shard,
        room: budget.saturating_sub(FRAME),
        names: BTreeSet::new(),
        shards: Vec::new(),
    };
    let sized = parallel::map(entries, |entry| layout.size(entry, &memo));
    let too_small = || format!("a budget of {budget} tokens is too small for this index");
    ensure!(sized.iter().all(|it| it.tokens <= layout.room), too_small());
    let mut level = Vec::new();
    for (topic, entries) in topics(sized) {
        let runs = layout.runs(&entries);
        level.extend(runs.iter().enumerate().map(|(at, run)| {
            layout.shard(vec![topic.clone()], run, (runs.len() > 1).then_some(at))
        }));
    }
    let top_room = top_room.saturating_sub(3);
    while !tokens::fits(&listing(&entries_of(&level), folder), top_room) {
        let runs = layout.runs(&level);
        ensure!(runs.len() < level.len(), too_small());
        let shard = |run| layout.shard(topics_of(run), run, Some(1));
        level = runs.into_iter().map(shard).collect();
    }
    Ok((entries_of(&level), layout.shards))
}

fn entries_of(run: &[Sized]) -> Vec<Entry> {
    run.iter().map(|sized| sized.entry.clone()).collect()
}

/// The topics of some shards. One that goes on through several is named once.
fn topics_of(run: &[Sized]) -> Vec<String> {
    let mut topics: Vec<_> = run.iter().flat_map(|shard| shard.topics.clone()).collect();
    topics.dedup();
    topics
}

/// Groups by type, then by the first tag that enough pages share. A page is placed by its own tags, not by how
/// they rank, so that a new page seldom moves others.
fn topics(entries: Vec<Sized>) -> Vec<(String, Vec<Sized>)> {
    let mut topics = Vec::new();
    let mut by_type = BTreeMap::<String, Vec<Sized>>::new();
    for sized in entries {
        let group = sized.entry.group.clone();
        by_type.entry(group).or_default().push(sized);
    }
    let is_one_type = by_type.len() == 1;
    let mut few = Vec::new();
    for (name, entries) in by_type {
        if entries.len() < FEWEST && !is_one_type {
            few.extend(entries);
            continue;
        }
        let (by_tag, rest) = split_by_tag(&entries);
        let rest_name = match by_tag.is_empty() {
            true => name.clone(),
            false => format!("{name}, other topics"),
        };
        for (tag, entries) in by_tag {
            let topic = match is_one_type {
                true => tag.clone(),
                false => format!("{name}: {tag}"),
            };
            topics.push((topic, entries));
        }
        topics.push((rest_name, rest));
    }
    let few_types: BTreeSet<&str> = few.iter().map(|it| it.entry.group.as_str()).collect();
    topics.push((few_types.into_iter().collect::<Vec<_>>().join(", "), few));
    topics.retain(|(_, entries)| !entries.is_empty());
    topics
}

/// The entries under each tag that makes a topic of its own, and the rest.
fn split_by_tag(entries: &[Sized]) -> (BTreeMap<&String, Vec<Sized>>, Vec<Sized>) {
    let mut uses = BTreeMap::<&String, usize>::new();
    for tag in entries.iter().flat_map(|sized| &sized.entry.tags) {
        *uses.entry(tag).or_default() += 1;
    }
    let tells_apart = |tag: &&String| (2 * FEWEST..entries.len() * 3 / 4).contains(&uses[*tag]);
    let mut by_tag = BTreeMap::<&String, Vec<Sized>>::new();
    let mut rest = Vec::new();
    for sized in entries {
        match sized.entry.tags.iter().find(tells_apart) {
            Some(tag) => by_tag.entry(tag).or_default().push(sized.clone()),
            None => rest.push(sized.clone()),
        }
    }
    let too_few = by_tag.extract_if(.., |_, entries| entries.len() < FEWEST);
    rest.extend(too_few.flat_map(|(_, entries)| entries));
    rest.sort_by(|a, b| (&a.entry.key, &a.entry.target).cmp(&(&b.entry.key, &b.entry.target)));
    (by_tag, rest)
}

/// The two ends of a range, for a title.
fn between(first: &str, last: &str) -> String {
    let short = |end| text::shorten(end, 28).trim_end_matches('…').to_owned();
    format!("{} … {}", short(first), short(last))
}

impl Layout<'_> {
    /// Measures an entry, shortening its description and then its title until two such would fit a shard.
    fn size(&self, mut entry: Entry, memo: &Memo) -> Sized {
        let mut tokens = memo.counted(&entry.line(&self.any_shard), tokens::count);
        while tokens > self.room / 2
            && (!entry.description.is_empty() || entry.title.chars().count() > 16)
        {
            let halve = |text: &str| text::shorten(text, text.chars().count() / 2).into_owned();
            match entry.description.len() {
                0 => entry.title = halve(&entry.title),
                1..20 => entry.description.clear(),
                _ => entry.description = escape::prose(&halve(&plain_text(&entry.description))),
            }
            tokens = tokens::count(&entry.line(&self.any_shard));
        }
        Sized {
            range: (entry.title.clone(), entry.title.clone()),
            entry,
            tokens,
            topics: Vec::new(),
            pages: 1,
        }
    }

    /// Cuts entries into runs that fit. Each cut falls at the entry near the middle whose name hashes lowest,
    /// so it stays where it is when entries come and go around it.
    fn runs<'b>(&self, entries: &'b [Sized]) -> Vec<&'b [Sized]> {
        let headings = || {
            let groups = entries.chunk_by(|a, b| a.entry.group == b.entry.group);
            let sizes = groups.map(|group| tokens::count(&group[0].entry.group) + 3);
            sizes.sum::<usize>()
        };
        let size: usize = entries.iter().map(|it| it.tokens).sum();
        if entries.len() < 2 || (size <= self.room && size + headings() <= self.room + 10) {
            return vec![entries];
        }
        let margin = (entries.len() / 5).max(1);
        let cut = (margin..=entries.len() - margin)
            .min_by_key(|at| fixed_hash(&entries[*at].entry.target))
            .unwrap_or(1);
        [self.runs(&entries[..cut]), self.runs(&entries[cut..])].concat()
    }

    /// Writes a shard, and gives the entry that leads to it. `part` is its place among several of one topic.
    fn shard(&mut self, topics: Vec<String>, run: &[Sized], part: Option<usize>) -> Sized {
        let range = (run[0].range.0.clone(), run[run.len() - 1].range.1.clone());
        let name = self.claim_name(&topics[0], &run[0], part);
        let folder = paths::join(self.folder, &format!("{SHARD_FOLDER}/{name}"));
        let file = format!("{folder}/index.md");
        let listing = listing(&entries_of(run), &folder);
        let text = format!("<!-- {MARKER} -->\n\n{listing}\n<!-- /{MARKER} -->\n");
        self.shards.push((file.clone(), text));

        let title = match topics.as_slice() {
            [only] if part.is_none() => only.clone(),
            [only] => format!("{only}: {}", between(&range.0, &range.1)),
            _ => between(&topics[0], &topics[topics.len() - 1]),
        };
        let tags = topics.iter().filter_map(|topic| topic.rsplit(": ").next());
        let about = match topics.len() {
            1 => String::new(),
            _ => format!(": {}", Vec::from_iter(tags).join(", ")),
        };
        let pages = run.iter().map(|sized| sized.pages).sum();
        let description = escape::prose(&format!("{pages} listed{}", text::shorten(&about, 400)));
        let sized = self.size(
            Entry::new(SHARDS, &title, &file, description),
            &Memo::default(),
        );
        Sized {
            topics,
            pages,
            range,
            ..sized
        }
    }

    /// A name that no other shard has, for the one that starts with `first`.
    fn claim_name(&mut self, topic: &str, first: &Sized, part: Option<usize>) -> String {
        let is_leaf = first.topics.is_empty();
        let from = if is_leaf { "" } else { "from" };
        let start = match part {
            Some(1..) => text::shorten(&first.range.0, 12),
            _ => "".into(),
        };
        let wanted = text::slug(&format!("{from} {} {start}", text::shorten(topic, 30)));
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let mut candidates = std::iter::once(wanted.clone()).chain(numbered);
        let name = candidates.find(|name| self.names.insert(name.clone()));
        name.unwrap_or_default()
    }
}
