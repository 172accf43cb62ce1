//! Splitting an oversize index into a tree of small ones.
//!
//! A shard is an `index.md` in a folder under `index.d/`. Under that name every reader of the format takes it for an
//! index: no concept, and no source of inbound links.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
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
) -> Result<(Vec<Entry>, Files)> {
    let any_shard = paths::join(folder, &format!("{SHARD_FOLDER}/_"));
    let mut layout = Layout {
        folder,
        any_shard,
        room: budget.saturating_sub(FRAME),
        names: BTreeSet::new(),
        shards: Vec::new(),
    };
    let sized = parallel::map(entries, |entry| layout.size(entry));
    let too_small = || format!("a budget of {budget} tokens is too small for this index");
    ensure!(sized.iter().all(|it| it.tokens <= layout.room), too_small());
    let mut level = Vec::new();
    for (topic, entries) in topics(sized) {
        let runs = layout.runs(&entries);
        level.extend(runs.iter().enumerate().map(|(at, run)| {
            layout.shard(vec![topic.clone()], run, (runs.len() > 1).then_some(at))
        }));
    }
    let top = |level: &[Sized]| level.iter().map(|it| it.entry.clone()).collect::<Vec<_>>();
    while !tokens::fits(&listing(&top(&level), folder), top_room.saturating_sub(3)) {
        let runs = layout.runs(&level);
        ensure!(runs.len() < level.len(), too_small());
        let topics_of = |run: &[Sized]| {
            run.iter()
                .flat_map(|it| it.topics.clone())
                .fold(Vec::new(), |mut all, it| {
                    all.extend((all.last() != Some(&it)).then_some(it));
                    all
                })
        };
        level = runs
            .iter()
            .map(|run| layout.shard(topics_of(run), run, Some(1)))
            .collect();
    }
    Ok((top(&level), layout.shards))
}

/// Groups by type, then by the first tag that enough pages share. A page is placed by its own tags, not by how
/// they rank, so that a new page seldom moves others.
fn topics(entries: Vec<Sized>) -> Vec<(String, Vec<Sized>)> {
    let mut topics = Vec::new();
    let mut by_type = BTreeMap::<String, Vec<Sized>>::new();
    entries
        .into_iter()
        .for_each(|it| by_type.entry(it.entry.group.clone()).or_default().push(it));
    let (is_one_type, mut few) = (by_type.len() == 1, Vec::new());
    for (name, entries) in by_type {
        if entries.len() < FEWEST && !is_one_type {
            few.extend(entries);
            continue;
        }
        let mut uses = BTreeMap::<&String, usize>::new();
        entries
            .iter()
            .flat_map(|it| &it.entry.tags)
            .for_each(|tag| *uses.entry(tag).or_default() += 1);
        let tells_apart = |tag: &&String| (2 * FEWEST..entries.len() * 3 / 4).contains(&uses[*tag]);
        let mut by_tag = BTreeMap::<Option<&String>, Vec<Sized>>::new();
        entries.iter().for_each(|it| {
            by_tag
                .entry(it.entry.tags.iter().find(tells_apart))
                .or_default()
                .push(it.clone())
        });
        let mut rest: Vec<Sized> = by_tag
            .extract_if(.., |tag, entries| tag.is_none() || entries.len() < FEWEST)
            .flat_map(|it| it.1)
            .collect();
        rest.sort_by(|a, b| (&a.entry.key, &a.entry.target).cmp(&(&b.entry.key, &b.entry.target)));
        let rest_name = if by_tag.is_empty() {
            name.clone()
        } else {
            format!("{name}, other topics")
        };
        topics.extend(by_tag.into_iter().filter_map(|(tag, entries)| {
            Some((
                if is_one_type {
                    tag?.clone()
                } else {
                    format!("{name}: {}", tag?)
                },
                entries,
            ))
        }));
        topics.push((rest_name, rest));
    }
    let few_types: BTreeSet<&str> = few.iter().map(|it| it.entry.group.as_str()).collect();
    topics.push((few_types.into_iter().collect::<Vec<_>>().join(", "), few));
    topics.retain(|(_, entries)| !entries.is_empty());
    topics
}

impl Layout<'_> {
    /// Measures an entry, shortening its description and then its title until two such would fit a shard.
    fn size(&self, mut entry: Entry) -> Sized {
        let mut tokens = tokens::count(&entry.line(&self.any_shard));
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
            entries
                .chunk_by(|a, b| a.entry.group == b.entry.group)
                .map(|it| tokens::count(&it[0].entry.group) + 3)
                .sum::<usize>()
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
        let (pages, is_leaf) = (
            run.iter().map(|it| it.pages).sum(),
            run[0].topics.is_empty(),
        );
        let start = if part.is_some_and(|at| at > 0) {
            text::shorten(&range.0, 12).into_owned()
        } else {
            String::new()
        };
        let wanted = text::slug(&format!(
            "{} {} {start}",
            if is_leaf { "" } else { "from" },
            text::shorten(&topics[0], 30)
        ));
        let mut numbered = (1..).map(|number| {
            if number == 1 {
                wanted.clone()
            } else {
                format!("{wanted}-{number}")
            }
        });
        let name = numbered
            .find(|name| self.names.insert(name.clone()))
            .unwrap_or_default();
        let folder = paths::join(self.folder, &format!("{SHARD_FOLDER}/{name}"));
        let entries: Vec<Entry> = run.iter().map(|it| it.entry.clone()).collect();
        self.shards.push((
            format!("{folder}/index.md"),
            format!(
                "<!-- {MARKER} -->\n\n{}\n<!-- /{MARKER} -->\n",
                listing(&entries, &folder)
            ),
        ));

        let between = |first: &str, last: &str| {
            format!(
                "{} … {}",
                text::shorten(first, 28).trim_end_matches('…'),
                text::shorten(last, 28).trim_end_matches('…')
            )
        };
        let (title, about) = match topics.as_slice() {
            [only] if part.is_none() => (only.clone(), String::new()),
            [only] => (
                format!("{only}: {}", between(&range.0, &range.1)),
                String::new(),
            ),
            _ => (
                between(&topics[0], &topics[topics.len() - 1]),
                format!(
                    ": {}",
                    topics
                        .iter()
                        .map(|it| it.rsplit(": ").next().unwrap_or(it))
                        .collect::<Vec<_>>()
                        .join(", ")
                ),
            ),
        };
        let description = escape::prose(&format!("{pages} listed{}", text::shorten(&about, 400)));
        Sized {
            topics,
            pages,
            range,
            ..self.size(Entry::new(
                SHARDS,
                &title,
                &format!("{folder}/index.md"),
                description,
            ))
        }
    }
}
