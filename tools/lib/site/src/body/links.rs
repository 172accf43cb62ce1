//! Where the links, images and embeds of a page lead in the site.

use base64::Engine;
use okf_bundle::Page;
use okf_bundle::links::{self, State, Target};
use okf_stream::trouble;
use okf_text::markdown::{self, Link};
use okf_text::{limits, paths, text};

use super::Body;
use super::marks::block_id;
use crate::html::{self, escape};
use crate::site::{OWN, folder_address, href};

/// The most pages that one page shows within itself.
const MOST_EMBEDS: usize = 30;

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
    let by_words = || {
        page.body()
            .headings
            .iter()
            .position(|it| text::name_key(&it.text) == text::name_key(fragment))
    };
    page.body()
        .anchors()
        .iter()
        .position(|it| *it == folded)
        .or_else(by_words)
}

/// The id in the HTML of a page that a fragment means.
fn id_in(page: &Page, fragment: &str) -> Option<String> {
    let heading = heading_of(page, fragment).map(|at| page.body().anchors().swap_remove(at));
    let mut others = page
        .body()
        .html_ids
        .iter()
        .map(String::as_str)
        .chain(page.body_text().lines().filter_map(block_id));
    heading.or_else(|| {
        others
            .find(|it| it.eq_ignore_ascii_case(fragment))
            .map(str::to_owned)
    })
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
        let folder = if paths::is_index(&target.file) {
            paths::folder(&target.file)
        } else {
            &target.file
        };
        match (target.state, site.number(&target.file)) {
            (State::External, _) => {
                html::web_address(&link.href).map_or(Leads::Withheld, Leads::To)
            }
            (State::Missing, _) => Leads::Nowhere,
            (State::MissingAnchor, Some(number)) => Leads::Near(site.link(self.host, number).href),
            (_, Some(number)) => {
                let id = fragment_of(link).and_then(|it| id_in(&site.entries[number].page, &it));
                Leads::To(
                    site.link(self.host, number).href
                        + &id.map_or(String::new(), |id| format!("#{}", paths::encode(&id))),
                )
            }
            _ if site.folders.contains_key(folder) => {
                Leads::To(href(self.host, &folder_address(folder)))
            }
            _ => Leads::Withheld,
        }
    }

    /// The `src` of a picture in the project, which is copied into the site. One on the web is never fetched.
    pub(super) fn picture(&self, link: &Link) -> Option<String> {
        let root = &self.printer.site.bundle.root;
        let target = self
            .resolve(link)
            .filter(|it| matches!(it.state, State::Ok | State::Outside))?;
        let extension = paths::extension(&target.file)?.to_ascii_lowercase();
        let is_picture = ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "svg"]
            .contains(&extension.as_str());
        let read = is_picture.then(|| {
            let path = root.path(&target.file);
            anyhow::ensure!(
                self.printer.site.gate.lets_file(&path),
                "it is private, or git ignores it"
            );
            root.read_named(&path, limits::PAGE)
        })?;
        let bytes = read
            .map_err(|error| {
                okf_stream::note(format!("{}: left out: {error}", root.show(&target.file)))
            })
            .ok()?;
        if extension == "svg" {
            let drawing = crate::comments::without_html(&String::from_utf8_lossy(&bytes));
            return Some(svg_source(drawing.as_bytes()));
        }
        let file = format!(
            "{OWN}/pictures/{}.{extension}",
            &okf_text::hash::sha256(&bytes)[..16]
        );
        self.printer.out.write(&file, bytes).map_err(trouble).ok()?;
        Some(href(self.host, &file))
    }

    /// A picture or, if it cannot be shown, its words.
    pub(super) fn image(&self, link: &Link, words: &str) -> String {
        let words = if words.is_empty() {
            paths::name(&link.href)
        } else {
            words
        };
        match self.picture(link) {
            Some(source) => format!(
                "<img src=\"{source}\" alt=\"{}\" loading=\"lazy\">",
                escape(words)
            ),
            None => self
                .leads(link)
                .around(&format!("Picture: {}", text::shorten(words, 80))),
        }
    }

    pub(super) fn wiki_link(&self, link: &Link) -> String {
        let words = if link.text == link.href {
            link.text.trim_start_matches('#').replace('#', " › ")
        } else {
            link.text.clone()
        };
        self.leads(link).around(&words)
    }

    pub(super) fn embed(&mut self, link: &Link) -> String {
        let (site, target) = (self.printer.site, self.resolve(link));
        let file = target.as_ref().map_or("", |it| &it.file);
        if site.withholds(file) {
            return Leads::Withheld.around("A page that is not published here");
        }
        let Some(number) = site.number(file) else {
            // After the bar may come a size, and no words.
            let words = if link.text.contains(|c: char| c.is_alphabetic() && c != 'x') {
                &link.text
            } else {
                ""
            };
            return self.picture(link).map_or_else(
                || {
                    self.leads(link)
                        .around(crate::evidence::without_folders(&link.href))
                },
                |_| self.image(link, words),
            );
        };
        self.embeds += 1;
        let (entry, page) = (&site.entries[number], &site.entries[number].page);
        let span = match fragment_of(link) {
            None => Some(page.body_start..page.text.len()),
            Some(id) if id.starts_with('^') => page
                .body()
                .blocks
                .iter()
                .map(|it| it.span.clone())
                .find(|it| block_id(&page.text[it.clone()]) == Some(&id)),
            Some(heading) => {
                heading_of(page, &heading).map(|at| page.body().section(at, page.text.len()))
            }
        };
        let Some(span) = span.filter(|_| !self.is_embedded && self.embeds <= MOST_EMBEDS) else {
            return self.wiki_link(link);
        };
        let inner = Body {
            host: self.host,
            is_embedded: true,
            ..Body::new(self.printer, entry)
        }
        .render(span, &[]);
        format!(
            "<div class=\"embed\"><p class=\"from\">From {}</p>{inner}</div>",
            self.leads(link).around(&entry.title)
        )
    }

    /// Notes what the addresses in the page's own HTML become.
    pub(super) fn allow_addresses_in_html(&mut self) {
        let page = &self.entry.page;
        for link in page
            .body()
            .links
            .iter()
            .filter(|link| page.text[link.span.clone()].starts_with('<'))
        {
            if let Some(source) = self.picture(link) {
                self.addresses.insert(("src", link.href.clone()), source);
            } else if let Leads::To(url) | Leads::Near(url) = self.leads(link) {
                self.addresses.insert(("href", link.href.clone()), url);
            }
        }
    }
}

/// As a file of the site an SVG could be opened alone, and would then run its scripts.
pub fn svg_source(svg: &[u8]) -> String {
    format!(
        "data:image/svg+xml;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(svg)
    )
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
