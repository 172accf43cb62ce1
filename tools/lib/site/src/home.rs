//! The home page, with the wiki's health and its recent changes, and the feed of those.

use anyhow::Result;
use jiff::Timestamp;
use minijinja::context;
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
        let commits = git.log(&[
            "--max-count=200",
            "--",
            if folder.is_empty() { "." } else { &folder },
        ]);
        for commit in commits.map_err(okf_stream::note).unwrap_or_default() {
            for change in &commit.changes {
                // A first commit says when a page was put into git, and not when it was written.
                if let Some(number) = root
                    .file_of(&git.top.join(&change.path))
                    .and_then(|file| site.number(&file))
                    && (change.status != 'A' || changed[number].is_none())
                {
                    changed[number] = changed[number].max(Some(commit.at));
                }
            }
        }
    }
    let mut recent: Vec<_> = changed
        .into_iter()
        .zip(0..)
        .filter_map(|(at, number)| Some((at?, number)))
        .collect();
    recent.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    recent.truncate(IN_FEED);
    recent
}

pub fn write(printer: &Printer, tallies: &[Tally]) -> Result<()> {
    let site = printer.site;
    let badges: Vec<_> = (0..site.entries.len())
        .map(|number| site.badges(number))
        .collect();
    let doubts = [
        Doubt::Disputed,
        Doubt::EvidenceChanged,
        Doubt::ReviewOutdated,
        Doubt::Expired,
        Doubt::Superseded,
    ];
    // These are rare, and get a tile only when they hold.
    let rare = [Doubt::Overtaken, Doubt::Unsupported, Doubt::ReviewUnchecked].map(badge::badge_of);
    let rare = rare
        .into_iter()
        .filter(|badge| badges.iter().any(|it| it.contains(badge)));
    let mut health = Vec::new();
    for badge in [badge::CHECKED]
        .into_iter()
        .chain(doubts.map(badge::badge_of))
        .chain(rare)
    {
        let pages: Vec<usize> = (0..badges.len())
            .filter(|it| badges[*it].contains(&badge))
            .collect();
        let address = own_address("health", badge.text);
        if !pages.is_empty() {
            lists::write_pages(printer, &address, badge.text, &pages)?;
        }
        health.push(context! { badge, count => pages.len(), href => href(HOME, &address) });
    }
    let (top, recent) = (&site.folders[""], recent(site));
    let folders = top.folders.iter().map(|it| site.folder_item(HOME, it));
    let contents: Vec<_> = folders
        .chain(top.pages.iter().map(|it| site.item(HOME, *it)))
        .take(SHOWN)
        .collect();
    let mut central: Vec<usize> = (0..site.entries.len())
        .filter(|it| site.entries[*it].incoming.len() > 1)
        .collect();
    central.sort_by_key(|it| std::cmp::Reverse(site.entries[*it].incoming.len()));
    let changes = |most: usize| -> Vec<_> {
        let change = |(at, number): &(Timestamp, usize)| {
            context! { day => trust::day(*at), at => at.to_string(), link => site.item(HOME, *number) }
        };
        recent.iter().take(most).map(change).collect()
    };
    let view = context! {
        title => site.title,
        pages => site.entries.len(),
        claims => tallies.iter().map(|it| it.claims).sum::<usize>(),
        changed => tallies.iter().map(|it| it.changed).sum::<usize>(),
        has_more => top.folders.len() + top.pages.len() > SHOWN,
        central => central.iter().take(6).map(|it| site.item(HOME, *it)).collect::<Vec<_>>(),
        changes => changes(RECENT),
        health,
        contents,
    };
    printer.print("home.html", HOME, view)?;
    let base = site
        .options
        .url
        .as_ref()
        .map(|url| format!("{}/", url.trim_end_matches('/')));
    let updated = recent
        .first()
        .map_or(site.options.now, |(at, _)| *at)
        .to_string();
    let id = okf_text::text::slug(&site.title);
    printer.print(
        "feed.xml",
        "feed.xml",
        context! { changes => changes(IN_FEED), base, updated, id },
    )
}
