//! Rewriting what the CommonMark parser finds: links, headings, callouts, code, formulas and diagrams.

use okf_text::{markdown, paths, text};
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
};

use super::links::standard;
use super::{Body, Leads, Section, code, code_language, drawn, highlights, notes};
use crate::html::{self, escape};

pub(super) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

fn raw<'a>(html: impl Into<String>) -> Event<'a> {
    Event::InlineHtml(html.into().into())
}

/// The text up to an end tag.
fn text_until<'a>(events: &mut impl Iterator<Item = Event<'a>>, end: TagEnd) -> String {
    let mut words = String::new();
    for event in events.take_while(|event| *event != Event::End(end)) {
        if let Event::Text(text) | Event::Code(text) = event {
            words += &text;
        }
    }
    words
}

/// The kind, and the sign of folding with the title's start, if a quotation opens as `[!warning] Title` does.
fn callout<'a>(after: &'a [Event]) -> Option<(&'a str, &'a str)> {
    let [Event::Start(Tag::Paragraph), Event::Text(first), ..] = after else {
        return None;
    };
    first.strip_prefix("[!")?.split_once(']')
}

impl Body<'_> {
    pub(super) fn events<'m>(&mut self, markdown: &'m str) -> Vec<Event<'m>> {
        let headings = &self.entry.page.body().headings;
        let has_title = headings.first().is_some_and(|first| {
            first.level == 1 && text::name_key(&first.text) == text::name_key(&self.entry.title)
        });
        // The title is the only heading of the first level.
        let others = headings.iter().skip(usize::from(has_title));
        let parsed = TextMergeStream::new(Parser::new_ext(markdown, OPTIONS));
        let mut rewriter = Rewriter {
            rest: highlights::marked(parsed.collect()).into_iter(),
            written: Vec::new(),
            anchors: self.entry.page.body().anchors(),
            has_title,
            top_level: others.map(|heading| heading.level).min().unwrap_or(2),
            headings_seen: 0,
            open_links: Vec::new(),
            open_quotations: Vec::new(),
            open_title: None,
            open_note: None,
            notes: Vec::new(),
            marked_notes: Vec::new(),
            body: self,
        };
        while let Some(event) = rewriter.rest.next() {
            let rewritten = rewriter.rewrite(event);
            rewriter.written.extend(rewritten);
        }
        rewriter.finish()
    }
}

/// One pass over the events of a body.
struct Rewriter<'b, 'a, 'm> {
    body: &'b mut Body<'a>,
    rest: std::vec::IntoIter<Event<'m>>,
    written: Vec<Event<'m>>,
    /// The id of each heading.
    anchors: Vec<String>,
    /// Whether the first heading only repeats the title.
    has_title: bool,
    /// The highest level among the other headings.
    top_level: usize,
    headings_seen: usize,
    /// The closing tag of each link that is open.
    open_links: Vec<&'static str>,
    /// The same for quotations and callouts, and for the title of one.
    open_quotations: Vec<&'static str>,
    open_title: Option<&'static str>,
    /// The number of the footnote that is open, and where it starts in `written`.
    open_note: Option<(Option<usize>, usize)>,
    /// The footnotes, which are shown last.
    notes: Vec<(usize, Vec<Event<'m>>)>,
    marked_notes: Vec<usize>,
}

impl<'m> Rewriter<'_, '_, 'm> {
    /// What an event becomes, if anything. It may use up some that follow it.
    fn rewrite(&mut self, event: Event<'m>) -> Option<Event<'m>> {
        Some(match event {
            Event::Start(tag) => self.start(tag)?,
            Event::End(TagEnd::Heading(level)) => raw(format!("</h{}>\n", self.shown_level(level))),
            Event::End(TagEnd::Link) => raw(self.open_links.pop().unwrap_or_default()),
            Event::End(TagEnd::BlockQuote(_)) => {
                raw(self.open_quotations.pop().unwrap_or_default())
            }
            Event::End(TagEnd::Paragraph) => self.open_title.take().map_or(event, raw),
            Event::SoftBreak | Event::HardBreak if let Some(closing) = self.open_title.take() => {
                raw(format!("{closing}<p>"))
            }
            Event::End(TagEnd::FootnoteDefinition) => {
                let (number, start) = self.open_note.take()?;
                let blocks = self.written.split_off(start);
                self.notes.push((number?, blocks));
                return None;
            }
            Event::InlineMath(tex) => self.stand_in(drawn::formula(&tex, false)),
            Event::DisplayMath(tex) => self.stand_in(drawn::formula(&tex, true)),
            Event::TaskListMarker(is_done) => self.stand_in(checkbox(is_done)),
            Event::FootnoteReference(label) => {
                let number = self.body.numbers.of_note(&label)?;
                let is_first = !self.marked_notes.contains(&number);
                self.marked_notes.push(number);
                self.stand_in(notes::mark(number, is_first))
            }
            Event::Text(words)
                if self.open_links.is_empty()
                    && (words.contains("://") || words.contains("www.")) =>
            {
                raw(String::from_iter(
                    words.split_inclusive(char::is_whitespace).map(linked),
                ))
            }
            Event::InlineHtml(ref tag)
                if [highlights::OPENING, highlights::CLOSING].contains(&&**tag) =>
            {
                event
            }
            Event::InlineHtml(ref tag) if tag.starts_with(&self.body.opening) => {
                self.written.push(event);
                self.rest.next().unwrap_or(Event::SoftBreak)
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                self.body.has_html = true;
                event
            }
            _ => event,
        })
    }

    fn start(&mut self, tag: Tag<'m>) -> Option<Event<'m>> {
        Some(match tag {
            Tag::Heading { level, .. } => self.heading(level)?,
            Tag::BlockQuote(_) => self.callout().unwrap_or_else(|| {
                self.open_quotations.push("</blockquote>\n");
                Event::Start(tag)
            }),
            Tag::Link {
                link_type,
                dest_url,
                ..
            } => match link_type {
                LinkType::Email => self.link(&format!("mailto:{dest_url}")),
                _ => self.link(&dest_url),
            },
            Tag::Image { dest_url, .. } => self.image(&dest_url),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.code_block(&info),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.code_block(""),
            Tag::FootnoteDefinition(label) => {
                self.open_note = Some((self.body.numbers.of_note(&label), self.written.len()));
                return None;
            }
            _ => Event::Start(tag),
        })
    }

    /// All that was written, and then the footnotes by their numbers.
    fn finish(mut self) -> Vec<Event<'m>> {
        self.notes.sort_by_key(|(number, _)| *number);
        for (number, blocks) in std::mem::take(&mut self.notes) {
            let is_marked = self.marked_notes.contains(&number);
            self.marked_notes.retain(|it| *it != number);
            let [before, after] = notes::frame(number, is_marked).map(|it| self.stand_in(it));
            self.written
                .extend([before].into_iter().chain(blocks).chain([after]));
        }
        self.written
    }

    fn stand_in(&mut self, html: String) -> Event<'m> {
        raw(self.body.stand_in(html))
    }

    /// Keeps an address of ours through the cleaning of the page's own HTML.
    fn allow_href(&mut self, url: String) {
        self.body.addresses.insert(("href", url.clone()), url);
    }

    fn shown_level(&self, level: HeadingLevel) -> usize {
        let below_title = (level as usize + 2).saturating_sub(self.top_level);
        below_title.clamp(2, 5) + usize::from(self.body.is_embedded())
    }

    /// The opening tag of a heading. One that the title stands for is left out whole.
    fn heading(&mut self, level: HeadingLevel) -> Option<Event<'m>> {
        let number = self.headings_seen;
        self.headings_seen += 1;
        let is_embedded = self.body.is_embedded();
        let anchor = self.anchors.get(number);
        let id = anchor.filter(|id| !is_embedded && !id.is_empty());
        if number == 0 && self.has_title && (!is_embedded || level == HeadingLevel::H1) {
            self.body.title_id = id.cloned();
            text_until(&mut self.rest, TagEnd::Heading(level));
            return None;
        }
        let level = self.shown_level(level);
        let Some(id) = id else {
            return Some(raw(format!("<h{level}>")));
        };
        if level <= 3 {
            let href = format!("#{}", paths::encode(id));
            let title = heading_words(&self.body.entry.page.body().headings[number].text);
            self.body.sections.push(Section { level, href, title });
        }
        Some(raw(format!("<h{level} id=\"{id}\">")))
    }

    /// The opening of a callout, if the quotation that starts here is one.
    fn callout(&mut self) -> Option<Event<'m>> {
        let after = self.rest.as_slice();
        let (kind, title) = callout(after)?;
        let (kind, fold) = (kind.to_lowercase(), title.chars().next());
        let title = title.trim_start_matches(['+', '-']).trim_start();
        let tone = match kind.as_str() {
            "tip" | "hint" | "success" | "check" | "done" => "good",
            "warning" | "important" | "attention" | "question" | "caution" => "warn",
            "danger" | "error" | "failure" | "bug" => "bad",
            _ => "",
        };
        let ends_line = matches!(after.get(2), Some(Event::SoftBreak | Event::End(_)));
        let title = if title.is_empty() && ends_line {
            escape(&okf_ingest::source::name_in_words(&kind))
        } else {
            escape(title)
        };
        self.rest.nth(1);
        let ([whole, head], [end_of_whole, end_of_head]) = match fold {
            Some('-') => (["details", "summary"], ["</details>\n", "</summary>"]),
            Some('+') => (["details open", "summary"], ["</details>\n", "</summary>"]),
            _ => (["blockquote", "p"], ["</blockquote>\n", "</p>"]),
        };
        self.open_quotations.push(end_of_whole);
        self.open_title = Some(end_of_head);
        Some(raw(format!(
            "<{whole} class=\"callout {tone}\"><{head} class=\"callout-title\">{title}"
        )))
    }

    fn link(&mut self, href: &str) -> Event<'m> {
        let mut link = standard(href);
        // Its words tell whether it is a figure, whose fragment is no anchor.
        link.text = text_until(&mut self.rest.as_slice().iter().cloned(), TagEnd::Link);
        let leads = self.body.follow(&link);
        let (opening, closing) = leads.tags();
        if let Leads::To(url) | Leads::Near(url) = leads {
            self.allow_href(url);
        }
        self.open_links.push(closing);
        raw(opening)
    }

    fn image(&mut self, href: &str) -> Event<'m> {
        let link = standard(href);
        let words = text_until(&mut self.rest, TagEnd::Image);
        // A badge: links cannot be nested.
        let is_words = !self.open_links.is_empty() && self.body.picture(&link).is_none();
        let html = if is_words {
            escape(if words.is_empty() { "Picture" } else { &words })
        } else {
            self.body.image(&link, &words)
        };
        self.stand_in(html)
    }

    /// `info` is what follows the opening fence.
    fn code_block(&mut self, info: &str) -> Event<'m> {
        let language = code_language(info);
        let source = text_until(&mut self.rest, TagEnd::CodeBlock);
        let drawn = match language.as_str() {
            "mermaid" => drawn::diagram(&source),
            "math" => Some(drawn::formula(&source, true)),
            _ => None,
        };
        self.stand_in(drawn.unwrap_or_else(|| code::block(&language, &source)))
    }
}

fn checkbox(is_done: bool) -> String {
    let (sign, name) = match is_done {
        true => ("☑", "done"),
        false => ("☐", "to do"),
    };
    format!("<span role=\"img\" aria-label=\"{name}\">{sign}</span> ")
}

/// A heading less the marks of its wiki links and citations.
pub fn heading_words(heading: &str) -> String {
    let links = heading
        .match_indices("[[")
        .filter_map(|(at, _)| markdown::wiki_link(heading, at));
    let plain = text::splice(heading, links.map(|link| (link.span, link.text)).collect());
    let words = plain.split("^[").next().unwrap_or_default();
    words.trim().to_owned()
}

/// A word as HTML, with a link if it holds a bare address.
fn linked(word: &str) -> String {
    let (before, rest) = word.split_at(word.find("http").or(word.find("www.")).unwrap_or(0));
    let punctuation = ['.', ',', ';', ':', ')', '!', '?', '"', '\''];
    let bare = rest.trim_end().trim_end_matches(punctuation);
    let has_host = bare.starts_with("www.") && !before.ends_with(char::is_alphanumeric);
    let whole = if has_host {
        format!("http://{bare}")
    } else {
        bare.to_owned()
    };
    match html::web_address(&whole).filter(|_| whole.contains("://")) {
        Some(url) => escape(before) + &Leads::To(url).around(bare) + &escape(&rest[bare.len()..]),
        None => escape(word),
    }
}
