//! The one way by which a page's text enters the site: without comments, secrets and the names of private pages.

use std::ops::Range;

use okf_bundle::Claim;
use okf_bundle::{Bundle, Page};
use okf_stream::note;
use okf_text::markdown::{self, Link};
use okf_text::yaml::Node;
use okf_text::{paths, secrets, text};

use crate::comments;
use crate::gate::Gate;

/// What a reader sees in place of a private page's name.
const PRIVATE: &str = "(a private page)";
/// Taking a comment out can put the halves of another together, but not so often by chance.
const MOST_ROUNDS: usize = 8;

/// What was taken out of a page. Its sidecar, its flags and its tasks quote the page as it was.
#[derive(Default)]
pub struct Removed {
    /// The comments, as the key of one statement.
    comments: String,
    names: Vec<String>,
}

impl Removed {
    fn without_names(&self, statement: &str) -> String {
        let masked = secrets::mask(statement).into_owned();
        self.names
            .iter()
            .fold(masked, |it, name| it.replace(name, PRIVATE))
    }

    /// A statement that is quoted from the page, as it may be published. None if it stands in a comment.
    pub fn quote(&self, statement: &str) -> Option<String> {
        let statement = comments::without(&self.without_names(statement));
        let key = text::statement_key(&statement);
        (!key.is_empty() && !self.comments.contains(&key)).then_some(statement)
    }

    /// Whether a comment has come in since an earlier text, which may then have had its words in the open.
    pub fn hides_more_than(&self, earlier: &Removed) -> bool {
        !earlier.comments.contains(&self.comments)
    }

    /// Rewords claims as their sentences have been, so that they are still found in the page.
    pub fn follow(&self, claims: &mut [Claim], page: &Page) {
        let standing = std::cell::LazyCell::new(|| {
            let sentences = page.claimable().into_iter();
            let keys = sentences.map(|sentence| text::statement_key(&sentence.text));
            keys.collect::<rustc_hash::FxHashSet<_>>()
        });
        for claim in claims {
            let reworded = self.without_names(&claim.statement);
            if reworded != claim.statement
                && !standing.contains(&text::statement_key(&claim.statement))
            {
                claim.statement = reworded;
            }
        }
    }
}

struct Cleaner<'a> {
    bundle: &'a Bundle,
    gate: &'a Gate<'a>,
    file: &'a str,
    removed: Removed,
}

/// The page as it may be published.
pub fn page(bundle: &Bundle, gate: &Gate, file: &str, page: Page) -> (Page, Removed) {
    let mut cleaner = Cleaner {
        bundle,
        gate,
        file,
        removed: Removed::default(),
    };
    // Sources are not published, and each claim has its evidence beside it.
    let page = page.without_line_links();
    let version = page.version;
    let mut text = secrets::mask(&page.text);
    // The import writes the comments of a source as text.
    if page.records_source() || page.is_drafted() {
        text = text.replace("\\%\\%", "%%").into();
    }
    let page = if text == page.text {
        page
    } else {
        Page::parse(text.into_owned())
    };
    let header = Vec::from_iter(page.foreign_header().map(|span| (span, String::new())));
    let page = cleaner.without_comments(edited(page, header));
    let mut page = cleaner.without_private_names(page).under(version);
    page.front = cleaner.front(&page.front);
    (page, cleaner.removed)
}

fn edited(page: Page, edits: Vec<(Range<usize>, String)>) -> Page {
    if edits.is_empty() {
        page
    } else {
        Page::parse(text::splice(&page.text, edits))
    }
}

impl Cleaner<'_> {
    fn without_comments(&mut self, mut page: Page) -> Page {
        for _ in 0..MOST_ROUNDS {
            let found = comments::of_page(&page);
            let found = found.overlapping(0..page.text.len());
            let Some(last) = found.last() else {
                return page;
            };
            let rest = &page.text[last.clone()];
            let is_open = |inner: &str| last.end == page.text.len() && !inner.contains("%%");
            if rest.strip_prefix("%%").is_some_and(is_open) {
                let path = self.bundle.root.show(self.file);
                note(format!(
                    "{path}: a `%%` is never closed, so all that follows it is left out"
                ));
            }
            for comment in found {
                let words = page.text[comment.clone()].trim_start_matches("<!--");
                self.removed.comments += &text::statement_key(&markdown::plain_text(words));
            }
            let edits = found.iter().map(|it| (it.clone(), String::new())).collect();
            page = edited(page, edits);
        }
        Page::parse(page.text[..page.body_start].to_owned())
    }

    /// The private page that a link leads to.
    fn private_target(&self, link: &Link) -> Option<String> {
        let target = self.bundle.resolve(self.file, link)?;
        (target.file.ends_with(".md") && self.gate.is_private(&target.file)).then_some(target.file)
    }

    /// Whether a link shows the name of a private page. Other words are its author's own, and stay.
    fn names_private(&self, link: &Link) -> bool {
        self.private_target(link).is_some_and(|file| {
            let (words, page) = (text::name_key(&link.text), self.bundle.read(&file));
            words.is_empty()
                || link.text == link.href
                || [paths::name(paths::id(&file)), paths::name(&file)]
                    .iter()
                    .any(|it| text::name_key(it) == words)
                || page.name_keys(&file).contains(&words)
        })
    }

    fn without_private_names(&mut self, page: Page) -> Page {
        let (text, body) = (&page.text, page.body());
        let mut edits = Vec::new();
        // A footnote gives the title of what it cites, and may quote it.
        for footnote in &body.footnotes {
            let links = body.links_in(footnote.span.clone());
            if links.iter().any(|link| self.private_target(link).is_some()) {
                let blank = format!("[^{}]: {PRIVATE}\n\n", footnote.label);
                edits.push((footnote.span.clone(), blank));
            }
        }
        for link in &body.links {
            let is_embed = text[..link.span.start].ends_with('!') && link.by_name;
            // The scan has no words for a link in HTML, and leaves those outside its span.
            let is_html = text[link.span.clone()].starts_with('<');
            if !is_html
                && (self.names_private(link) || (is_embed && self.private_target(link).is_some()))
            {
                let start = link.span.start - usize::from(is_embed);
                edits.push((start..link.span.end, PRIVATE.to_owned()));
                if !link.text.is_empty() {
                    self.removed.names.push(link.text.clone());
                }
            }
        }
        edited(page, edits)
    }

    fn front(&self, node: &Node) -> Node {
        match node {
            Node::Text(words) => {
                let words = comments::without(words);
                // A value that is only a link is left out whole where it is shown.
                let links = words
                    .match_indices("[[")
                    .filter_map(|(at, _)| markdown::wiki_link(&words, at));
                let named = links.filter(|link| {
                    link.span.len() < words.trim().len() && self.names_private(link)
                });
                let edits = named.map(|link| (link.span, PRIVATE.to_owned()));
                Node::Text(text::splice(&words, edits.collect()))
            }
            Node::List(items) => Node::List(items.iter().map(|it| self.front(it)).collect()),
            Node::Map(entries) => {
                let entry =
                    |(key, value): &(String, Node)| (comments::without(key), self.front(value));
                let cleaned = entries.iter().map(entry);
                Node::Map(cleaned.filter(|(key, _)| !key.is_empty()).collect())
            }
            Node::Null | Node::Literal(_) => node.clone(),
        }
    }
}
