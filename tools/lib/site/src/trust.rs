//! Who wrote a page, who checked it, and what speaks against it, in plain words.

use jiff::Timestamp;
use okf_bundle::Page;
use okf_bundle::audience::Audience;
use okf_bundle::contradiction::{Flag, Severity};
use okf_bundle::meta::Trust;
use okf_evidence::Doubt;
use serde::Serialize;

use crate::badge::Tone;
use crate::site::{Anchor, Entry, Site};

pub fn day(at: Timestamp) -> String {
    at.strftime("%-d %B %Y").to_string()
}

fn by_on(actor: &str, at: Option<Timestamp>) -> String {
    let who = match actor.strip_prefix("human:") {
        Some(name) => format!("{name} (a person)"),
        None => format!("{} (software)", actor.trim_start_matches("process:")),
    };
    let when = at.map_or(String::new(), |at| format!(" on {}", day(at)));
    format!("by {who}{when}")
}

/// A sentence in the head of a page.
#[derive(Serialize)]
pub struct Remark {
    tone: Tone,
    text: String,
    link: Option<Anchor>,
}

impl Remark {
    fn new(tone: Tone, text: impl Into<String>) -> Remark {
        Remark {
            tone,
            text: text.into(),
            link: None,
        }
    }
}

pub fn remarks(site: &Site, number: usize) -> Vec<Remark> {
    let entry = &site.entries[number];
    let mut remarks = vec![on_writing(&entry.page), on_checking(entry)];
    if entry.page.audience(site.options.now) == Audience::Draft {
        remarks.push(Remark::new(Tone::Warn, "It is a draft."));
    }
    let doubts = site.doubts(number);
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
const WARNINGS: [(Doubt, &str); 5] = [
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

fn on_writing(page: &Page) -> Remark {
    let text = match (page.generated_by(), page.updated()) {
        (Some(actor), at) => format!("Written {}.", by_on(actor, at)),
        (None, Some(at)) => format!("Last changed on {}. It does not say by whom.", day(at)),
        (None, None) => "It does not say who wrote it.".into(),
    };
    Remark::new(Tone::Plain, text)
}

fn on_checking(entry: &Entry) -> Remark {
    let checks = entry.page.verifications();
    let Some(best) = checks.max_by_key(|check| (check.trust(), check.at)) else {
        return Remark::new(Tone::Plain, "Nobody has checked it yet.");
    };
    let reviews = &entry.standing.reviews;
    let (tone, caveat) = match best.trust() {
        _ if reviews.outdated().is_some() => (Tone::Warn, ", but it has been changed since"),
        _ if reviews.is_out_of_sight() => (Tone::Warn, ", but it may have been changed since"),
        Trust::HumanReviewed => (Tone::Good, ""),
        _ => (Tone::Plain, ", and not yet by a person"),
    };
    let by = by_on(best.by, best.at);
    Remark::new(tone, format!("Checked {by}{caveat}."))
}

fn on_expiry(page: &Page, has_expired: bool) -> Option<Remark> {
    const UNREADABLE: &str = "Its date of expiry cannot be read, so it counts as expired.";
    Some(match page.stale_after()? {
        Ok(at) if has_expired => Remark::new(Tone::Warn, format!("It expired on {}.", day(at))),
        Ok(at) => Remark::new(Tone::Plain, format!("It is due for review on {}.", day(at))),
        Err(_) => Remark::new(Tone::Warn, UNREADABLE),
    })
}

fn on_successor(site: &Site, entry: &Entry) -> Remark {
    let successor = entry.standing.successor.as_ref();
    match successor.and_then(|id| site.number(&format!("{id}.md"))) {
        Some(number) => Remark {
            link: Some(site.link(&entry.address, number)),
            ..Remark::new(Tone::Warn, "It has been replaced by")
        },
        None => Remark::new(Tone::Warn, "It is no longer in force."),
    }
}

/// A contradiction, from the side of one page.
#[derive(PartialEq, Serialize)]
pub struct Dispute {
    heading: &'static str,
    own: Option<String>,
    theirs: Option<String>,
    /// The title and address of the other page, unless that is withheld or unknown.
    other: Option<(String, String)>,
}

/// The open flags of a page, and those that other pages have against it.
pub fn disputes(site: &Site, number: usize, from: &str) -> Vec<Dispute> {
    let entry = &site.entries[number];
    let quote = |page: usize, statement: &Option<String>| {
        site.entries[page].removed.quote(statement.as_ref()?)
    };
    let dispute = |flag: &Flag, other: Option<usize>, own, theirs| {
        let link = other.map(|other| site.link(from, other));
        Dispute {
            heading: match flag.severity {
                Severity::Hard => "These cannot both be true",
                Severity::ScopeMismatch => "These may hold for different cases",
                Severity::Soft => "These may contradict each other",
            },
            own: quote(number, own),
            theirs: other.and_then(|other| quote(other, theirs)),
            other: link.map(|link| (link.title, link.href)),
        }
    };
    let mut disputes = Vec::new();
    for flag in &entry.standing.flags {
        let other = site.flagged(entry, flag);
        disputes.push(dispute(flag, other, &flag.statement, &flag.other_statement));
    }
    let flaggers = site.flagged_by.get(&number).into_iter().flatten();
    for &other in flaggers.filter(|other| **other != number) {
        let flagger = &site.entries[other];
        let flags = flagger.standing.flags.iter();
        for flag in flags.filter(|flag| site.flagged(flagger, flag) == Some(number)) {
            let mirrored = dispute(flag, Some(other), &flag.other_statement, &flag.statement);
            if !disputes.contains(&mirrored) {
                disputes.push(mirrored);
            }
        }
    }
    disputes
}
