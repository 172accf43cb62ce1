//! The open contradictions of a page, each with both its sides.

use okf_bundle::contradiction::{Flag, Severity};
use serde::Serialize;

use crate::review::controls::Controls;
use crate::site::{Anchor, Site};

/// A contradiction, from the side of one page.
#[derive(Serialize)]
pub struct Dispute {
    heading: &'static str,
    pub own: Option<String>,
    pub theirs: Option<String>,
    /// The other page, unless that is withheld or unknown.
    other: Option<Anchor>,
    #[serde(skip)]
    pub other_number: Option<usize>,
    /// Whether the flag names another page at all.
    has_other: bool,
    #[serde(skip)]
    pub is_hard: bool,
    /// The same from both sides.
    #[serde(skip)]
    pub key: String,
    pub controls: Option<Controls>,
}

/// The open flags of a page, and those that other pages have against it.
pub fn of_page(site: &Site, number: usize, from: &str) -> Vec<Dispute> {
    let flags_of = |page: usize| {
        site.entries[page]
            .standing
            .flags
            .iter()
            .map(move |it| (page, it))
    };
    let flaggers = site.flagged_by.get(&number).into_iter().flatten();
    let theirs = flaggers.flat_map(|other| flags_of(*other));
    let against =
        theirs.filter(|(page, flag)| site.flagged(&site.entries[*page], flag) == Some(number));
    let mut disputes = Vec::<Dispute>::new();
    for (holder, flag) in flags_of(number)
        .filter(|(_, it)| !it.is_bare)
        .chain(against)
    {
        let dispute = Dispute::of(site, number, holder, flag, from);
        if disputes.iter().all(|it| it.key != dispute.key) {
            disputes.push(dispute);
        }
    }
    disputes
}

impl Dispute {
    /// A flag that stands in the page `holder`, as the page `number` shows it.
    fn of(site: &Site, number: usize, holder: usize, flag: &Flag, from: &str) -> Dispute {
        let quote = |page: Option<usize>, statement: &Option<String>| {
            site.entries[page?].removed.quote(statement.as_ref()?)
        };
        let pages = [Some(holder), site.flagged(&site.entries[holder], flag)];
        let mut sides = [
            (pages[0], quote(pages[0], &flag.statement)),
            (pages[1], quote(pages[1], &flag.other_statement)),
        ];
        let key = format!(
            "{:?} {}",
            [pages[0].min(pages[1]), pages[0].max(pages[1])],
            flag.key()
        );
        // What may not be quoted cannot be chosen.
        let is_whole = sides[0].1.is_some() == flag.statement.is_some()
            && sides[1].1.is_some() == flag.other_statement.is_some();
        let controls = pages[1]
            .filter(|_| is_whole)
            .and_then(|other| Controls::of_flag(site, [holder, other], flag));
        if holder != number {
            sides.reverse();
        }
        let [(_, own), (other_number, theirs)] = sides;
        Dispute {
            heading: match flag.severity {
                Severity::Hard => "These cannot both be true",
                Severity::ScopeMismatch => "These may hold for different cases",
                Severity::Soft => "These may contradict each other",
            },
            other: other_number.map(|other| site.link(from, other)),
            has_other: flag.with.is_some(),
            is_hard: flag.severity == Severity::Hard,
            own,
            theirs,
            other_number,
            key,
            controls,
        }
    }
}
