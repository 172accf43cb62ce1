//! Lists of pages: folders, tags and backlinks, each cut into web pages of one size.

use anyhow::Result;
use minijinja::context;
use okf_stream::parallel;
use okf_text::text;

use crate::site::{Anchor, OWN, folder_address, href, own_address, top_address};
use crate::templates::Printer;

const ITEMS: usize = 100;

/// Writes a list whose first part is at `address`. `item` gives the item at a place, as seen from a file.
fn write(
    printer: &Printer,
    address: &str,
    title: &str,
    count: usize,
    item: impl Fn(&str, usize) -> Anchor,
) -> Result<()> {
    let parts = count.div_ceil(ITEMS).max(1);
    let address_of = |part: usize| {
        if part == 0 {
            address.to_owned()
        } else {
            own_address("lists", &format!("{address} {part}"))
        }
    };
    for part in 0..parts {
        let from = address_of(part);
        // Steps that double reach any part in a few clicks.
        let is_offered = |other: &usize| {
            *other == 0 || other + 1 == parts || other.abs_diff(part).count_ones() <= 1
        };
        let offer = |other: usize| {
            let link = (other != part).then(|| href(&from, &address_of(other)));
            (other + 1, link)
        };
        let places = part * ITEMS..count.min((part + 1) * ITEMS);
        let items: Vec<Anchor> = places.map(|at| item(&from, at)).collect();
        let parts: Vec<_> = (0..parts).filter(is_offered).map(offer).collect();
        printer.print("list.html", &from, context! { title, items, parts })?;
    }
    Ok(())
}

pub fn write_pages(printer: &Printer, address: &str, title: &str, pages: &[usize]) -> Result<()> {
    write(printer, address, title, pages.len(), |from, at| {
        printer.site.item(from, pages[at])
    })
}

pub fn write_all(printer: &Printer) -> Result<()> {
    let site = printer.site;
    for (name, folder) in &site.folders {
        let inner: Vec<&String> = folder.folders.iter().collect();
        let (address, title) = match name.is_empty() {
            true => (top_address(), "All pages".to_owned()),
            false => (folder_address(name), site.folder_item("", name).title),
        };
        let item = |from: &str, at: usize| match inner.get(at) {
            Some(inner) => site.folder_item(from, inner),
            None => site.item(from, folder.pages[at - inner.len()]),
        };
        let count = inner.len() + folder.pages.len();
        write(printer, &address, &title, count, item)?;
    }
    write_tags(printer)
}

/// Writes the list of tags, the commonest first, and the list of each one's pages.
fn write_tags(printer: &Printer) -> Result<()> {
    let mut tags: Vec<(&String, &Vec<usize>)> = printer.site.tags.iter().collect();
    tags.sort_by_key(|(_, pages)| std::cmp::Reverse(pages.len()));
    let address = format!("{OWN}/tags.html");
    write(printer, &address, "Tags", tags.len(), |from, at| Anchor {
        title: tags[at].0.clone(),
        href: href(from, &own_address("tags", tags[at].0)),
        description: text::count(tags[at].1.len(), "page"),
        badges: Vec::new(),
    })?;
    let of_tag = |(tag, pages): (&String, &Vec<usize>)| {
        let address = own_address("tags", tag);
        write_pages(printer, &address, &format!("Tagged {tag}"), pages)
    };
    parallel::map(tags, of_tag).into_iter().collect()
}
