//! Lists of pages: folders, tags and backlinks, each cut into web pages of one size.

use anyhow::Result;
use minijinja::context;
use okf_stream::parallel;
use okf_text::text;

use crate::body::Body;
use crate::site::{Anchor, OWN, Tag, folder_address, href, own_address, tag_address, top_address};
use crate::templates::Printer;
use crate::{badge, trust};

const ITEMS: usize = 100;
/// A few alphabets. Chinese has too many initials, and gets one for each few parts of a list.
const MOST_LETTERS: usize = 60;

#[derive(Clone, Copy)]
enum Item<'a> {
    Folder(&'a str),
    Page(usize),
    Tag(&'a Tag),
}

struct List<'a> {
    printer: &'a Printer<'a>,
    /// That of its first part.
    address: &'a str,
    title: &'a str,
    items: Vec<Item<'a>>,
    /// As HTML.
    preface: Option<String>,
}

impl List<'_> {
    fn address_of(&self, part: usize) -> String {
        match part {
            0 => self.address.to_owned(),
            _ => own_address("lists", &format!("{} {part}", self.address)),
        }
    }

    fn anchor(&self, item: Item, from: &str) -> Anchor {
        match item {
            Item::Folder(name) => self.printer.site.folder_item(from, name),
            Item::Page(number) => self.printer.site.item(from, number),
            Item::Tag(tag) => Anchor {
                title: tag.name.clone(),
                href: href(from, &tag_address(&tag.name)),
                description: text::count(tag.pages.len(), "page"),
                ..Anchor::default()
            },
        }
    }

    /// Each initial, with the place of the first item that has it.
    fn letters(&self) -> Vec<(String, usize)> {
        let initial = |(at, item): (usize, &Item)| {
            let title = match item {
                Item::Folder(_) => return None,
                Item::Page(number) => &self.printer.site.entries[*number].title,
                Item::Tag(tag) => &tag.name,
            };
            let first = text::fold(title)
                .chars()
                .next()
                .filter(|it| it.is_alphabetic());
            Some((
                first.map_or("#".to_owned(), |it| it.to_uppercase().collect()),
                at,
            ))
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut letters = Vec::from_iter(self.items.iter().enumerate().filter_map(initial));
        letters.retain(|(letter, _)| seen.insert(letter.clone()));
        let step = letters.len().div_ceil(MOST_LETTERS).max(1);
        letters.into_iter().step_by(step).collect()
    }

    fn write(&self) -> Result<()> {
        let parts = self.items.len().div_ceil(ITEMS).max(1);
        let letters = if parts > 1 {
            self.letters()
        } else {
            Vec::new()
        };
        for part in 0..parts {
            let from = &self.address_of(part);
            let to = |other: usize| href(from, &self.address_of(other));
            let is_offered =
                |other: &usize| *other == 0 || other + 1 == parts || other.abs_diff(part) <= 2;
            let places = part * ITEMS..self.items.len().min((part + 1) * ITEMS);
            let id = |at: usize| {
                letters
                    .iter()
                    .any(|it| it.1 == at)
                    .then(|| format!("okf:item-{at}"))
            };
            let view = context! {
                title => self.title,
                preface => self.preface.as_ref().filter(|_| part == 0),
                items => Vec::from_iter(places.map(|at| (id(at), self.anchor(self.items[at], from)))),
                letters => Vec::from_iter(letters.iter().map(|(letter, at)| (letter, format!("{}#okf:item-{at}", to(at / ITEMS))))),
                parts => Vec::from_iter((0..parts).filter(is_offered).map(|it| (it + 1, (it != part).then(|| to(it))))),
                previous => part.checked_sub(1).map(to),
                next => (part + 1 < parts).then(|| to(part + 1)),
            };
            self.printer.print("list.html", from, view)?;
        }
        Ok(())
    }
}

/// What a person wrote in the index of a folder, as HTML.
pub fn preface(printer: &Printer, folder: &str) -> Option<String> {
    let entry = printer.site.folders.get(folder)?.preface.as_ref()?;
    let span = entry.page.body_start..entry.page.text.len();
    let warnings = trust::warnings(printer.site, entry, &entry.standing.doubts);
    let badges = badge::html(&warnings, printer.site.expiry_to_come(entry));
    let head = if badges.is_empty() {
        badges
    } else {
        format!("<p>{badges}</p>")
    };
    Some(head + &Body::new(printer, entry).render(span, &[]))
}

pub fn write_pages(printer: &Printer, address: &str, title: &str, pages: &[usize]) -> Result<()> {
    let items = pages.iter().copied().map(Item::Page).collect();
    List {
        printer,
        address,
        title,
        items,
        preface: None,
    }
    .write()
}

pub fn write_all(printer: &Printer) -> Result<()> {
    let site = printer.site;
    for (name, folder) in &site.folders {
        // The top has its preface on the home page.
        let (address, title, preface) = &match name.is_empty() {
            true => (top_address(), "All pages".to_owned(), None),
            false => (
                folder_address(name),
                site.folder_item("", name).title,
                preface(printer, name),
            ),
        };
        let inner = folder.folders.iter().map(|it| Item::Folder(it));
        let items = inner
            .chain(folder.pages.iter().copied().map(Item::Page))
            .collect();
        List {
            printer,
            address,
            title,
            items,
            preface: preface.clone(),
        }
        .write()?;
    }
    write_tags(printer)
}

/// Writes the list of each tag's pages, and that of the tags: the commonest first, unless it is long enough for letters.
fn write_tags(printer: &Printer) -> Result<()> {
    let mut tags = Vec::from_iter(printer.site.tags.values());
    match tags.len() > ITEMS {
        true => tags.sort_by_cached_key(|it| text::fold(&it.name)),
        false => tags.sort_by_key(|it| std::cmp::Reverse(it.pages.len())),
    }
    let (address, items) = (
        &format!("{OWN}/tags.html"),
        tags.iter().copied().map(Item::Tag).collect(),
    );
    List {
        printer,
        address,
        title: "Tags",
        items,
        preface: None,
    }
    .write()?;
    let of_tag = |tag: &Tag| {
        write_pages(
            printer,
            &tag_address(&tag.name),
            &format!("Tagged {}", tag.name),
            &tag.pages,
        )
    };
    parallel::map(tags, of_tag).into_iter().collect()
}
