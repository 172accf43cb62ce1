//! Where the links, images and embeds of a page lead in the site.

use std::ops::Range;

use okf_bundle::Page;
use okf_bundle::links::{self, State, Target};
use okf_text::markdown::{self, Link};
use okf_text::{paths, text};

use super::Body;
use super::blocks::{self, block_id};
use crate::evidence::without_folders;
use crate::html::{self, escape};
use crate::site::{folder_address, href};
use crate::{attachments, badge, evidence, trust};

/// The most pages that one page shows within itself, and that each of those does.
const MOST_EMBEDS: [usize; okf_evidence::seal::EMBED_DEPTH] = [30, 5];

pub enum Leads {
    To(String),
    /// To a page that lacks the heading.
    Near(String),
    /// To something that exists, and is not published.
    Withheld,
    Nowhere,
}

impl Leads {
    /// The tags around the words of a link.
    pub fn tags(&self) -> (String, &'static str) {
        match self {
            Leads::To(url) => (format!("<a href=\"{}\">", escape(url)), "</a>"),
            Leads::Near(url) => (
                format!(
                    "<a class=\"broken\" title=\"That page has no such section\" href=\"{url}\">"
                ),
                "</a>",
            ),
            Leads::Withheld => (
                "<span class=\"withheld\" title=\"Not published here\">".into(),
                "</span>",
            ),
            Leads::Nowhere => (
                "<span class=\"broken\" title=\"The wiki has no such page\">".into(),
                "</span>",
            ),
        }
    }

    pub fn around(&self, words: &str) -> String {
        let (opening, closing) = self.tags();
        format!("{opening}{}{closing}", escape(words))
    }
}

fn fragment_of(link: &Link) -> Option<String> {
    let (_, fragment) = links::split_href(&link.href, link.by_name)
        .1
        .split_once('#')?;
    Some(paths::decode(fragment.rsplit('#').next()?).into_owned()).filter(|it| !it.is_empty())
}

fn heading_of(page: &Page, fragment: &str) -> Option<usize> {
    let folded = text::fold_case(fragment.trim_start_matches("user-content-"));
    let body = page.body();
    let has_words = |words: &str| text::name_key(words) == text::name_key(fragment);
    let by_anchor = body.anchors().iter().position(|anchor| *anchor == folded);
    by_anchor.or_else(|| body.headings.iter().position(|it| has_words(&it.text)))
}

/// The id in the HTML of a page that a fragment means.
fn id_in(page: &Page, fragment: &str) -> Option<String> {
    if let Some(heading) = heading_of(page, fragment) {
        return Some(page.body().anchors().swap_remove(heading));
    }
    let in_html = page.body().html_ids.iter().map(String::as_str);
    let mut ids = in_html.chain(page.body_text().lines().filter_map(block_id));
    ids.find(|id| id.eq_ignore_ascii_case(fragment))
        .map(str::to_owned)
}

/// The part of a page that a link embeds: its body, a block or a section.
fn embedded_span(page: &Page, link: &Link) -> Option<Range<usize>> {
    match fragment_of(link) {
        None => Some(page.body_start..page.text.len()),
        Some(id) if id.starts_with('^') => blocks::with_id(page, &id),
        Some(heading) => {
            heading_of(page, &heading).map(|at| page.body().section(at, page.text.len()))
        }
    }
}

impl Body<'_> {
    pub fn resolve(&self, link: &Link) -> Option<Target> {
        self.printer.site.bundle.resolve(&self.entry.at.file, link)
    }

    pub fn leads(&self, link: &Link) -> Leads {
        let site = self.printer.site;
        let Some(target) = self.resolve(link) else {
            return Leads::Withheld;
        };
        match (target.state, site.number(&target.file)) {
            (State::External, _) => {
                html::web_address(&link.href).map_or(Leads::Withheld, Leads::To)
            }
            (State::Missing, _) => Leads::Nowhere,
            (State::MissingAnchor, Some(number)) => Leads::Near(site.link(self.host, number).href),
            (_, Some(number)) => {
                let id = fragment_of(link).and_then(|it| id_in(&site.entries[number].page, &it));
                let fragment = id.map_or(String::new(), |id| format!("#{}", paths::encode(&id)));
                Leads::To(site.link(self.host, number).href + &fragment)
            }
            _ if let Some(folder) = site.folder_at(&target.file) => {
                Leads::To(href(self.host, &folder_address(folder)))
            }
            _ => Leads::Withheld,
        }
    }

    /// The same for a link that is shown, which takes an attachment into the site.
    pub(super) fn follow(&self, link: &Link) -> Leads {
        let attached = || {
            let target = self
                .resolve(link)
                .filter(|it| matches!(it.state, State::Ok | State::Outside))?;
            let (file, bytes) = attachments::read(self.printer.site, self.entry, &target.file)?;
            let page = fragment_of(link).filter(|it| it.starts_with("page="));
            let page = page.map_or(String::new(), |it| {
                format!("#page={}", paths::encode(&it["page=".len()..]))
            });
            Some(Leads::To(self.offer(file, bytes) + &page))
        };
        match self.leads(link) {
            Leads::Withheld => attached().unwrap_or(Leads::Withheld),
            leads => leads,
        }
    }

    pub(super) fn wiki_link(&self, link: &Link) -> String {
        let words = if link.text == link.href {
            link.text.trim_start_matches('#').replace('#', " › ")
        } else {
            link.text.clone()
        };
        self.follow(link).around(&words)
    }

    pub(super) fn embed(&mut self, link: &Link) -> String {
        let (site, target) = (self.printer.site, self.resolve(link));
        let file = target.as_ref().map_or("", |it| &it.file);
        if site.withholds(file) {
            return Leads::Withheld.around("A page that is not published here");
        }
        let Some(number) = site.number(file) else {
            return self.embed_file(link);
        };
        self.embeds += 1;
        let entry = &site.entries[number];
        let span = embedded_span(&entry.page, link);
        let has_room = MOST_EMBEDS
            .get(self.depth)
            .is_some_and(|most| self.embeds <= *most);
        let is_itself = |span: &Range<usize>| {
            std::ptr::eq(entry, self.entry) && span.contains(&link.span.start)
        };
        let badges = badge::html(
            &trust::warnings(site, entry, &site.doubts(number)),
            site.expiry_to_come(entry),
        );
        let Some(span) = span.filter(|it| has_room && !is_itself(it)) else {
            return self.wiki_link(link) + &badges;
        };
        let mut embedded = Body::new(self.printer, entry);
        embedded.host = self.host;
        embedded.depth = self.depth + 1;
        let inner = embedded.render(span, &evidence::of_page(site, entry, self.host));
        self.files.get_mut().append(embedded.files.get_mut());
        let from = self.leads(link).around(&entry.title);
        format!("<div class=\"embed\"><p class=\"from\">From {from}{badges}</p>{inner}</div>")
    }

    /// An embed of something that is no page: a picture, or else its name.
    fn embed_file(&self, link: &Link) -> String {
        match self.picture(link) {
            Some(_) => self.image(
                link,
                if link.text == link.href {
                    ""
                } else {
                    &link.text
                },
            ),
            None => self.follow(link).around(without_folders(&link.href)),
        }
    }

    /// Notes what the addresses in the page's own HTML become.
    pub(super) fn allow_addresses_in_html(&mut self) {
        let page = &self.entry.page;
        let is_html = |link: &&Link| page.text[link.span.clone()].starts_with('<');
        for link in page.body().links.iter().filter(is_html) {
            if let Some(source) = self.picture(link) {
                self.addresses.insert(("src", link.href.clone()), source);
            } else if let Leads::To(url) | Leads::Near(url) = self.follow(link) {
                self.addresses.insert(("href", link.href.clone()), url);
            }
        }
    }
}

/// A Markdown link with this destination.
pub fn standard(href: &str) -> Link {
    Link {
        span: 0..0,
        destination: 0..0,
        href: href.to_owned(),
        text: String::new(),
        syntax: markdown::Syntax::Markdown,
        by_name: false,
    }
}
