//! The home page, with the wiki's health and its recent changes, and the feed of those.

use anyhow::Result;
use jiff::Timestamp;
use minijinja::{Value, context};
use okf_bundle::git::Git;
use okf_evidence::Doubt;

use crate::article::Tally;
use crate::site::{Site, href, own_address};
use crate::templates::Printer;
use crate::{badge, lists, trust};

const HOME: &str = "index.html";
const SHOWN: usize = 24;
const RECENT: usize = 8;
const IN_FEED: usize = 40;

/// The pages that changed last, by git or else by their own word. What commits say is left out: it may name any page.
fn recent(site: &Site) -> Vec<(Timestamp, usize)> {
    let root = &site.bundle.root;
    let mut changed: Vec<Option<Timestamp>> =
        site.entries.iter().map(|it| it.page.updated()).collect();
    if let Ok(git) = Git::around(root) {
        let folder = git.path_of(&root.dir);
        let folder = if folder.is_empty() { "." } else { &folder };
        let commits = git.log(&["--max-count=200", "--", folder]);
        for commit in commits.map_err(okf_stream::note).unwrap_or_default() {
            for change in &commit.changes {
                // A first commit says when a page was put into git, and not when it was written.
                if let Some(file) = root.file_of(&git.top.join(&change.path))
                    && let Some(number) = site.number(&file)
                    && (change.status != 'A' || changed[number].is_none())
                {
                    changed[number] = changed[number].max(Some(commit.at));
                }
            }
        }
    }
    let numbered = changed.into_iter().zip(0..);
    let dated = numbered.filter_map(|(at, number)| Some((at?, number)));
    let mut recent: Vec<_> = dated.collect();
    recent.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    recent.truncate(IN_FEED);
    recent
}

/// The tiles that count the pages with each badge. Writes the list that each leads to.
fn health(printer: &Printer) -> Result<Vec<Value>> {
    let numbers = 0..printer.site.entries.len();
    let badges: Vec<_> = numbers.clone().map(|it| printer.site.badges(it)).collect();
    let doubts = [
        Doubt::Disputed,
        Doubt::EvidenceChanged,
        Doubt::ReviewOutdated,
        Doubt::Expired,
        Doubt::Superseded,
    ];
    // These are rare, and get a tile only when they hold.
    let rare = [Doubt::Overtaken, Doubt::Unsupported, Doubt::ReviewUnchecked].map(badge::badge_of);
    let mut all = vec![badge::CHECKED];
    all.extend(doubts.map(badge::badge_of));
    all.extend_from_slice(&rare);
    let mut tiles = Vec::new();
    for badge in all {
        let has_badge = |number: &usize| badges[*number].contains(&badge);
        let pages: Vec<usize> = numbers.clone().filter(has_badge).collect();
        let address = own_address("health", badge.text);
        if !pages.is_empty() {
            lists::write_pages(printer, &address, badge.text, &pages)?;
        } else if rare.contains(&badge) {
            continue;
        }
        tiles.push(context! { badge, count => pages.len(), href => href(HOME, &address) });
    }
    Ok(tiles)
}

fn changes(site: &Site, recent: &[(Timestamp, usize)], most: usize) -> Vec<Value> {
    let change = |(at, number): &(Timestamp, usize)| {
        context! { day => trust::day(*at), at => at.to_string(), link => site.item(HOME, *number) }
    };
    recent.iter().take(most).map(change).collect()
}

pub fn write(printer: &Printer, tallies: &[Tally]) -> Result<()> {
    let site = printer.site;
    let health = health(printer)?;
    let recent = recent(site);
    let top = &site.folders[""];
    let folders = top.folders.iter().map(|name| site.folder_item(HOME, name));
    let pages = top.pages.iter().map(|number| site.item(HOME, *number));
    let contents: Vec<_> = folders.chain(pages).take(SHOWN).collect();
    let backlinks = |number: &usize| site.entries[*number].incoming.len();
    let mut central = Vec::from_iter((0..site.entries.len()).filter(|it| backlinks(it) > 1));
    central.sort_by_key(|number| std::cmp::Reverse(backlinks(number)));
    let view = context! {
        title => site.title,
        pages => site.entries.len(),
        claims => tallies.iter().map(|it| it.claims).sum::<usize>(),
        changed => tallies.iter().map(|it| it.changed).sum::<usize>(),
        has_more => top.folders.len() + top.pages.len() > SHOWN,
        central => central.iter().take(6).map(|it| site.item(HOME, *it)).collect::<Vec<_>>(),
        changes => changes(site, &recent, RECENT),
        health,
        contents,
    };
    printer.print("home.html", HOME, view)?;
    write_feed(printer, &recent)
}

fn write_feed(printer: &Printer, recent: &[(Timestamp, usize)]) -> Result<()> {
    let site = printer.site;
    let view = context! {
        changes => changes(site, recent, IN_FEED),
        base => site.options.url.as_ref().map(|url| format!("{}/", url.trim_end_matches('/'))),
        updated => recent.first().map_or(site.options.now, |(at, _)| *at).to_string(),
        id => okf_text::text::slug(&site.title),
    };
    printer.print("feed.xml", "feed.xml", view)
}
