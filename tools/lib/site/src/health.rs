//! How many pages have each badge, and the list of each.

use anyhow::Result;
use minijinja::{Value, context};
use okf_evidence::Doubt;

use crate::article::Tally;
use crate::badge::{self, Badge};
use crate::lists;
use crate::site::{href, own_address};
use crate::templates::Printer;

/// The tiles of the badges that any page has. Writes the list that each leads to.
pub fn tiles(printer: &Printer, from: &str, tallies: &[Tally]) -> Result<Vec<Value>> {
    let (site, changed) = (printer.site, badge::badge_of(Doubt::EvidenceChanged));
    let mut all = vec![(badge::CHECKED, Vec::new())];
    for (number, tally) in tallies.iter().enumerate() {
        let mut own = site.badges(number);
        // A source that was never pinned casts no doubt when it goes, but the page says that it is not found.
        own.extend((tally.changed > 0 && !own.contains(&changed)).then(|| changed.clone()));
        for badge in own {
            match all.iter_mut().find(|(other, _)| *other == badge) {
                Some((_, pages)) => pages.push(number),
                None => all.push((badge, vec![number])),
            }
        }
    }
    // Those are counted on the day of reading.
    all.retain(|(badge, pages)| !pages.is_empty() && *badge != badge::badge_of(Doubt::Expired));
    let tile = |(badge, pages): (Badge, Vec<usize>)| {
        let address = own_address("health", badge.text);
        lists::write_pages(printer, &address, badge.text, &pages)?;
        Ok(context! { badge, count => pages.len(), href => href(from, &address) })
    };
    all.into_iter().map(tile).collect()
}

/// How many pages have expired, and when the others will, for the script to count on. Writes the list of both.
pub fn expiring(printer: &Printer, from: &str) -> Result<Option<Value>> {
    let site = printer.site;
    let pages = Vec::from_iter(
        (0..site.entries.len()).filter(|it| site.entries[*it].page.stale_after().is_some()),
    );
    if pages.is_empty() {
        return Ok(None);
    }
    let to_come = Vec::from_iter(pages.iter().filter_map(|it| {
        Some(
            site.expiry_to_come(&site.entries[*it])?
                .as_second()
                .to_string(),
        )
    }));
    let address = own_address("health", "Expired");
    lists::write_pages(printer, &address, "Pages with a date of expiry", &pages)?;
    Ok(Some(
        context! { count => pages.len() - to_come.len(), to_come => to_come.join(" "), href => href(from, &address) },
    ))
}
