//! What is new: the pages that changed last, and the statements whose sources are the latest.

use std::cmp::Reverse;

use jiff::Timestamp;
use okf_bundle::Page;
use okf_bundle::git::Git;
use okf_text::period::Period;
use okf_text::time;
use serde::Serialize;

use crate::article::Tally;
use crate::site::Site;

/// How far back git is asked.
const MOST_COMMITS: usize = 200;
/// Under these, other tools and site generators say when a page was last changed.
const DATE_KEYS: [&str; 7] = [
    "last_updated",
    "lastUpdated",
    "last_modified",
    "last_modified_at",
    "lastmod",
    "modified",
    "date modified",
];

/// What happened to a page.
#[derive(Clone, Copy, Serialize)]
pub enum Event {
    New,
    Edited,
    Moved,
    /// Only the page tells, and it does not say which.
    Updated,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub number: usize,
    pub at: Timestamp,
    pub event: Event,
}

fn instant(page: &Page, key: &str) -> Option<Timestamp> {
    time::parse_instant(page.front.text_of(key)?).ok()
}

/// When a page says that it was last changed.
pub fn own_date(page: &Page) -> Option<Timestamp> {
    page.updated()
        .or_else(|| DATE_KEYS.iter().find_map(|key| instant(page, key)))
}

fn by_own_word(number: usize, page: &Page) -> Option<Change> {
    let created = ["created", "createdAt"]
        .iter()
        .find_map(|key| instant(page, key));
    let at = own_date(page).or(created)?;
    let event = match created {
        Some(created) if created >= at => Event::New,
        Some(_) => Event::Edited,
        None => Event::Updated,
    };
    Some(Change { number, at, event })
}

/// The files that git has seen change, the latest first, each with its status. What commits say may name any page.
fn in_git(site: &Site, git: &Git) -> anyhow::Result<Vec<(String, char, Timestamp)>> {
    let folder = git.path_of(&site.bundle.root.dir);
    let folder = if folder.is_empty() { "." } else { &folder };
    let mut commits = git.log(&[&format!("--max-count={MOST_COMMITS}"), "--", folder])?;
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let waiting = git
        .diff(&["HEAD"])?
        .into_iter()
        .map(|it| (it.path, it.status));
    let waiting = waiting.chain(git.untracked()?.into_iter().map(|it| (it, 'A')));
    let saved = waiting.filter_map(|(path, status)| {
        let at = Timestamp::try_from(git.top.join(&path).metadata().ok()?.modified().ok()?).ok()?;
        Some((path, status, at.min(site.options.now)))
    });
    let mut all = Vec::from_iter(saved);
    // The oldest commit of a shallow clone seems to add every page.
    let (ends, is_whole) = (git.shallow_ends(), commits.len() < MOST_COMMITS);
    let first = commits
        .last()
        .filter(|_| is_whole)
        .map(|it| it.hash.clone());
    commits.retain(|it| !ends.contains(&it.hash));
    for commit in commits {
        let status = |own: char| {
            if first.as_ref() == Some(&commit.hash) {
                FIRST
            } else {
                own
            }
        };
        all.extend(
            commit
                .changes
                .iter()
                .map(|it| (it.path.clone(), status(it.status), commit.at)),
        );
    }
    Ok(all)
}

/// The status of a file in the wiki's first commit, which says when it was put into git, and not when it was written.
const FIRST: char = '1';

/// The last change of each page, by git or else by its own word, the latest first.
pub fn changes(site: &Site) -> Vec<Change> {
    let root = &site.bundle.root;
    let own = site
        .entries
        .iter()
        .enumerate()
        .map(|(number, it)| by_own_word(number, &it.page));
    let mut last = Vec::from_iter(own.map(|it| it.filter(|it| it.at <= site.options.now)));
    if let Ok(git) = Git::around(root) {
        let mut seen = vec![false; last.len()];
        for (path, status, at) in in_git(site, &git)
            .map_err(okf_stream::note)
            .unwrap_or_default()
        {
            let number = root
                .file_of(&git.top.join(path))
                .and_then(|file| site.number(&file));
            let Some(number) = number.filter(|it| !std::mem::replace(&mut seen[*it], true)) else {
                continue;
            };
            let event = match status {
                FIRST if last[number].is_some() => continue,
                FIRST | 'A' | 'C' => Event::New,
                'R' => Event::Moved,
                _ => Event::Edited,
            };
            last[number] = Some(Change { number, at, event });
        }
    }
    let mut all = Vec::from_iter(last.into_iter().flatten());
    all.sort_by_key(|it| Reverse(it.at));
    all
}

pub fn has_begun(date: Period, now: Timestamp) -> bool {
    Period::of_field(&time::day(now)).is_some_and(|today| date <= today)
}

/// For each page that is in force, its newest statement with the date of its source, or else its own date. The latest first.
pub fn news(site: &Site, tallies: &[Tally]) -> Vec<(Period, usize, Option<String>)> {
    let of_page = |(number, tally): (usize, &Tally)| {
        let entry = Some(&site.entries[number]).filter(|it| !it.is_superseded())?;
        match tally.newest.clone() {
            Some((date, statement)) => Some((date, number, Some(statement))),
            None => entry
                .page
                .date(&entry.at.file)
                .filter(|it| has_begun(*it, site.options.now))
                .map(|it| (it, number, None)),
        }
    };
    let mut all = Vec::from_iter(tallies.iter().enumerate().filter_map(of_page));
    all.sort_by_key(|(date, ..)| Reverse(*date));
    all
}
