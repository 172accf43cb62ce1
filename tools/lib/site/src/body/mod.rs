//! The body of a page as HTML.
//!
//! What CommonMark lacks is first replaced in the text by stand-ins (`marks.rs`). The rest is parsed, and its events are
//! rewritten (`events.rs`). HTML that the page itself has is then cleaned, and only after that do the stand-ins become
//! our own HTML, so a page can neither spoil nor imitate it.

pub mod blocks;
mod code;
mod drawn;
mod events;
mod figures;
mod highlights;
mod links;
mod marks;
mod notes;
mod pictures;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use okf_evidence::Checked;
use okf_text::hash::sha256;
use okf_text::markdown::emphasis;
use serde::Serialize;

use crate::entry::Entry;
use crate::evidence::Evidence;
use crate::html;
use crate::site::href;
use crate::templates::Printer;
pub use code::{block as code_block, language as code_language};
pub use events::heading_words;
pub use links::{Leads, standard as standard_link};

/// A heading, for the table of contents.
#[derive(Serialize)]
pub struct Section {
    level: usize,
    href: String,
    title: String,
}

pub struct Body<'a> {
    printer: &'a Printer<'a>,
    entry: &'a Entry,
    /// The file of the site that it is shown in.
    host: &'a str,
    /// How many pages it is shown within.
    depth: usize,
    /// What a stand-in starts with. It holds the hash of the page, so the page cannot hold it.
    opening: String,
    fragments: Vec<String>,
    addresses: HashMap<(&'static str, String), String>,
    /// The pictures and attachments that it may show, each with its file in the site.
    files: RefCell<Vec<(String, Vec<u8>)>>,
    has_html: bool,
    embeds: usize,
    pub numbers: notes::Numbers,
    pub sections: Vec<Section>,
    /// The id of the heading that the title stands for.
    pub title_id: Option<String>,
}

impl<'a> Body<'a> {
    pub fn new(printer: &'a Printer<'a>, entry: &'a Entry) -> Body<'a> {
        Body {
            printer,
            entry,
            host: &entry.address,
            depth: 0,
            opening: format!("<data value=\"{}-", &sha256(&entry.page.text)[..24]),
            fragments: Vec::new(),
            addresses: HashMap::new(),
            files: RefCell::default(),
            has_html: false,
            embeds: 0,
            numbers: notes::Numbers::default(),
            sections: Vec::new(),
            title_id: None,
        }
    }

    /// A part of the page's text. Each claim gets a button that opens its evidence.
    pub fn render(&mut self, span: Range<usize>, claims: &[(Checked, Evidence)]) -> String {
        let markdown = self.with_stand_ins(span, claims);
        let markdown = emphasis::padded(&markdown);
        let mut rendered = String::with_capacity(markdown.len() * 3 / 2);
        pulldown_cmark::html::push_html(&mut rendered, self.events(&markdown).into_iter());
        if matches!(markdown, std::borrow::Cow::Owned(_)) {
            rendered = emphasis::unpadded(&rendered);
        }
        if rendered.contains(" style=\"text-align: ") {
            // Cleaning leaves no `style`.
            for cell in ["<td", "<th"] {
                rendered = rendered.replace(
                    &format!("{cell} style=\"text-align: "),
                    &format!("{cell} align=\""),
                );
            }
        }
        if self.has_html {
            self.allow_addresses_in_html();
            rendered = html::clean(&rendered, std::mem::take(&mut self.addresses));
        }
        let rendered = (rendered + &self.figures())
            .replace("<table>", "<div class=\"wide\" tabindex=\"0\"><table>")
            .replace("</table>", "</table></div>");
        let mut pieces = rendered.split(&self.opening);
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once("\"></data>").unwrap_or(("", piece));
            let number = number.parse::<usize>().ok();
            let fragment = number.and_then(|number| self.fragments.get(number));
            whole.extend([fragment.map_or("", String::as_str), rest]);
        }
        if !self.is_embedded() {
            self.write_files_of(&whole);
        }
        whole
    }

    /// The address of a file that is to be written if it is still referred to once the page is cleaned.
    fn offer(&self, file: String, bytes: Vec<u8>) -> String {
        let address = href(self.host, &file);
        self.files.borrow_mut().push((file, bytes));
        address
    }

    fn write_files_of(&self, html: &str) {
        for (file, bytes) in self.files.take() {
            if html.contains(&html::escape(&href(self.host, &file))) {
                self.printer
                    .out
                    .write(&file, bytes)
                    .unwrap_or_else(okf_stream::trouble);
            }
        }
    }

    fn is_embedded(&self) -> bool {
        self.depth > 0
    }

    /// The stand-in for some HTML of ours. Within an attribute its quotes would be escaped, so it is never replaced there.
    fn stand_in(&mut self, html: String) -> String {
        self.fragments.push(html);
        format!("{}{}\"></data>", self.opening, self.fragments.len() - 1)
    }
}
