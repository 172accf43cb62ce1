//! Who wrote a page, who checked it, and what speaks against it, in plain words.

use jiff::Timestamp;
use okf_bundle::Page;
use okf_bundle::audience::Audience;
use okf_bundle::meta::{Trust, Verification};
use okf_evidence::Doubt;
use okf_evidence::review::Review;
use serde::Serialize;

use crate::badge::{self, Badge, Tone};
use crate::entry::Entry;
use crate::site::{Anchor, Site};

pub fn day(at: Timestamp) -> String {
    at.strftime("%-d %B %Y").to_string()
}

/// Whether an actor is written as the format has programs: `process:NAME`, or `PRODUCER/VERSION`.
fn is_software(actor: &str) -> bool {
    actor.starts_with("process:") || (actor.contains('/') && !actor.contains([' ', ':']))
}

/// An actor in words. One that has neither of the format's forms may be anyone.
pub fn who(actor: &str) -> String {
    match actor.strip_prefix("human:") {
        Some(name) => format!("{name} (a person)"),
        None if is_software(actor) => {
            format!("{} (software)", actor.trim_start_matches("process:"))
        }
        None => actor.to_owned(),
    }
}

fn by_on(actor: &str, at: Option<Timestamp>) -> String {
    let when = at.map_or(String::new(), |at| format!(" on {}", day(at)));
    format!("by {}{when}", who(actor))
}

/// A sentence in the head of a page.
#[derive(Serialize)]
pub struct Remark {
    tone: Tone,
    text: String,
    link: Option<Anchor>,
    /// The instant from which the script is to say something else, and what.
    later: Option<(String, String)>,
}

impl Remark {
    fn new(tone: Tone, text: impl Into<String>) -> Remark {
        Remark {
            tone,
            text: text.into(),
            link: None,
            later: None,
        }
    }
}

fn is_draft(site: &Site, entry: &Entry) -> bool {
    entry.page.audience(site.options.now) == Audience::Draft
}

/// All that speaks against a page with these doubts, for where its head is not seen.
pub fn warnings(site: &Site, entry: &Entry, doubts: &[Doubt]) -> Vec<Badge> {
    let badges = doubts.iter().copied().map(badge::badge_of);
    badges
        .chain(is_draft(site, entry).then_some(badge::DRAFT))
        .collect()
}

/// Whether a person has approved the page as it is, and nothing speaks against it. A status of the wiki's own may.
pub fn is_approved(site: &Site, number: usize) -> bool {
    let entry = &site.entries[number];
    entry.standing.reviews.trust() == Trust::HumanReviewed
        && okf_text::text::is_among("stable approved", entry.page.status())
        && warnings(site, entry, &site.doubts(number)).is_empty()
}

/// `authors` are those that its frontmatter names, and `lacks_source` says that a source of a claim was not found.
pub fn remarks(
    site: &Site,
    number: usize,
    authors: Option<String>,
    lacks_source: bool,
) -> Vec<Remark> {
    let entry = &site.entries[number];
    let mut remarks = vec![on_writing(&entry.page, authors)];
    remarks.extend(on_checking(entry));
    if is_draft(site, entry) {
        remarks.push(Remark::new(Tone::Warn, "It is a draft."));
    }
    let mut doubts = site.doubts(number);
    doubts.extend(lacks_source.then_some(Doubt::EvidenceChanged));
    remarks.extend(on_expiry(&entry.page, doubts.contains(&Doubt::Expired)));
    for (doubt, text) in WARNINGS {
        if doubts.contains(&doubt) {
            remarks.push(Remark::new(Tone::Warn, text));
        }
    }
    if doubts.contains(&Doubt::Superseded) {
        remarks.push(on_successor(site, entry));
    }
    remarks
}

/// What has changed is not quoted, since that may name a page which is withheld.
const WARNINGS: [(Doubt, &str); 6] = [
    (
        Doubt::SentBack,
        "A reviewer has sent it back, and it is not mended yet.",
    ),
    (
        Doubt::Corrected,
        "Something that it says rests on lines that have been corrected, and is not mended yet.",
    ),
    (
        Doubt::EvidenceChanged,
        "A source that it rests on has changed or gone.",
    ),
    (
        Doubt::Overtaken,
        "Something that it says has been overtaken, and is not corrected yet.",
    ),
    (
        Doubt::Unsupported,
        "Something that it says was found not to follow from its source.",
    ),
    (
        Doubt::Unreadable,
        "The record of its checks cannot be read, so some of this may be missing.",
    ),
];

fn on_writing(page: &Page, authors: Option<String>) -> Remark {
    let changed = crate::recent::own_date(page).map(|at| format!("Last changed on {}. ", day(at)));
    let text = match (page.generated_by(), authors, changed) {
        (Some(actor), ..) => format!("Written {}.", by_on(actor, page.updated())),
        (None, Some(authors), changed) => format!(
            "{}It gives its author as {authors}.",
            changed.unwrap_or_default()
        ),
        (None, None, Some(changed)) => format!("{changed}It does not say by whom."),
        (None, None, None) => "It does not say who wrote it.".into(),
    };
    Remark::new(Tone::Plain, text)
}

/// One for each who has checked the page as it is. If nobody has, one for the last who checked an earlier text.
fn on_checking(entry: &Entry) -> Vec<Remark> {
    let reviews = &entry.standing.reviews;
    let mut all: Vec<(Verification, &Review)> =
        entry.page.verifications().zip(reviews.each()).collect();
    let holds = |review: &Review| *review < Review::OutOfSight;
    all.sort_by_key(|(it, review)| std::cmp::Reverse((it.trust(), holds(review), it.at)));
    let has_person = all.iter().any(|(it, _)| it.trust() == Trust::HumanReviewed);
    let is_all_software = all.iter().all(|(it, _)| is_software(it.by));
    let mut named = Vec::new();
    let mut remarks = Vec::new();
    for (check, review) in all {
        if named.contains(&check.by) || (!named.is_empty() && !holds(review)) {
            continue;
        }
        named.push(check.by);
        let (tone, caveat) = match review {
            Review::Outdated(_) => (Tone::Warn, ", but it has been changed since"),
            Review::OutOfSight => (Tone::Warn, ", but it may have been changed since"),
            _ if check.trust() == Trust::HumanReviewed => (Tone::Good, ""),
            _ if !has_person && is_all_software => (Tone::Plain, ", and not yet by a person"),
            _ => (Tone::Plain, ""),
        };
        remarks.push(Remark::new(
            tone,
            format!("Checked {}{caveat}.", by_on(check.by, check.at)),
        ));
    }
    remarks.extend(
        named
            .is_empty()
            .then(|| Remark::new(Tone::Plain, "Nobody has checked it yet.")),
    );
    remarks
}

fn on_expiry(page: &Page, has_expired: bool) -> Option<Remark> {
    const UNREADABLE: &str = "Its date of expiry cannot be read, so it counts as expired.";
    let expired = |at| format!("It expired on {}.", day(at));
    Some(match page.stale_after()? {
        Ok(at) if has_expired => Remark::new(Tone::Warn, expired(at)),
        // With no script, this must stay true after that day.
        Ok(at) => Remark {
            later: Some((at.to_string(), expired(at))),
            ..Remark::new(Tone::Plain, format!("Its date of expiry is {}.", day(at)))
        },
        Err(_) => Remark::new(Tone::Warn, UNREADABLE),
    })
}

fn on_successor(site: &Site, entry: &Entry) -> Remark {
    match site.successor(entry) {
        Some(number) => Remark {
            link: Some(site.link(&entry.address, number)),
            ..Remark::new(Tone::Warn, "It has been replaced by")
        },
        None => Remark::new(Tone::Warn, "It is no longer in force."),
    }
}
