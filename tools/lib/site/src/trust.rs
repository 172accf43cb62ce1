//! Who wrote a page, who checked it, and what speaks against it, in plain words.

use jiff::Timestamp;
use okf_bundle::contradiction::{Flag, Severity};
use okf_bundle::meta::Trust;
use okf_evidence::Doubt;
use serde::Serialize;

use crate::badge::Tone;
use crate::site::{Anchor, Site};

pub fn day(at: Timestamp) -> String {
    at.strftime("%-d %B %Y").to_string()
}

fn by_on(actor: &str, at: Option<Timestamp>) -> String {
    let who = match actor.strip_prefix("human:") {
        Some(name) => format!("{name} (a person)"),
        None => format!("{} (software)", actor.trim_start_matches("process:")),
    };
    format!(
        "by {who}{}",
        at.map_or(String::new(), |at| format!(" on {}", day(at)))
    )
}

/// A sentence in the head of a page.
#[derive(Serialize)]
pub struct Remark {
    tone: Tone,
    text: String,
    link: Option<Anchor>,
}

pub fn remarks(site: &Site, number: usize) -> Vec<Remark> {
    let (entry, mut remarks) = (&site.entries[number], Vec::new());
    let (page, standing) = (&entry.page, &entry.standing);
    let mut say = |tone, text: String| {
        remarks.push(Remark {
            tone,
            text,
            link: None,
        })
    };
    say(
        Tone::Plain,
        match (page.generated_by(), page.updated()) {
            (Some(actor), at) => format!("Written {}.", by_on(actor, at)),
            (None, Some(at)) => format!("Last changed on {}. It does not say by whom.", day(at)),
            (None, None) => "It does not say who wrote it.".into(),
        },
    );
    let best = page.verifications().max_by_key(|it| (it.trust(), it.at));
    match best.map(|it| (it.trust(), by_on(it.by, it.at))) {
        Some((_, by)) if standing.reviews.outdated().is_some() => {
            say(
                Tone::Warn,
                format!("Checked {by}, but it has been changed since."),
            );
        }
        Some((_, by)) if standing.reviews.is_out_of_sight() => {
            say(
                Tone::Warn,
                format!("Checked {by}, but it may have been changed since."),
            );
        }
        Some((Trust::HumanReviewed, by)) => say(Tone::Good, format!("Checked {by}.")),
        Some((_, by)) => say(
            Tone::Plain,
            format!("Checked {by}, and not yet by a person."),
        ),
        None => say(Tone::Plain, "Nobody has checked it yet.".into()),
    }
    if page.audience(site.options.now) == okf_bundle::audience::Audience::Draft {
        say(Tone::Warn, "It is a draft.".into());
    }
    let doubts = site.doubts(number);
    match page.stale_after() {
        Some(Ok(at)) if doubts.contains(&Doubt::Expired) => {
            say(Tone::Warn, format!("It expired on {}.", day(at)))
        }
        Some(Ok(at)) => say(Tone::Plain, format!("It is due for review on {}.", day(at))),
        Some(Err(_)) => say(
            Tone::Warn,
            "Its date of expiry cannot be read, so it counts as expired.".into(),
        ),
        None => {}
    }
    // What has changed is not quoted, since that may name a page which is withheld.
    for (doubt, text) in [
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
    ] {
        if doubts.contains(&doubt) {
            say(Tone::Warn, text.into());
        }
    }
    if doubts.contains(&Doubt::Superseded) {
        let link = standing
            .successor
            .as_ref()
            .and_then(|id| site.number(&format!("{id}.md")));
        let text = if link.is_some() {
            "It has been replaced by"
        } else {
            "It is no longer in force."
        };
        remarks.push(Remark {
            tone: Tone::Warn,
            text: text.into(),
            link: link.map(|it| site.link(&entry.address, it)),
        });
    }
    remarks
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
    let other_of = |from: usize, flag: &Flag| {
        site.number(
            &site
                .bundle
                .flagged_page(&site.entries[from].at.file, flag.with.as_ref()?),
        )
    };
    let dispute =
        |flag: &Flag, other: Option<usize>, [own, theirs]: [&Option<String>; 2]| Dispute {
            heading: match flag.severity {
                Severity::Hard => "These cannot both be true",
                Severity::ScopeMismatch => "These may hold for different cases",
                Severity::Soft => "These may contradict each other",
            },
            own: own.as_ref().and_then(|it| entry.removed.quote(it)),
            theirs: other
                .zip(theirs.as_ref())
                .and_then(|(other, it)| site.entries[other].removed.quote(it)),
            other: other
                .map(|it| site.link(from, it))
                .map(|it| (it.title, it.href)),
        };
    let own = entry.standing.flags.iter();
    let mut disputes: Vec<Dispute> = own
        .map(|it| {
            dispute(
                it,
                other_of(number, it),
                [&it.statement, &it.other_statement],
            )
        })
        .collect();
    for &other in site
        .flagged_by
        .get(&number)
        .into_iter()
        .flatten()
        .filter(|it| **it != number)
    {
        for flag in site.entries[other]
            .standing
            .flags
            .iter()
            .filter(|it| other_of(other, it) == Some(number))
        {
            let mirrored = dispute(flag, Some(other), [&flag.other_statement, &flag.statement]);
            if !disputes.contains(&mirrored) {
                disputes.push(mirrored);
            }
        }
    }
    disputes
}
