//! Rewriting what the CommonMark parser finds: links, headings, callouts, code, formulas and diagrams.

use okf_text::{markdown, paths, text};
use pulldown_cmark::{
    CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
};

use super::links::standard;
use super::{Body, Leads, Section, code, drawn};
use crate::html::{self, escape};

const OPTIONS: Options = Options::ENABLE_TABLES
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

/// The kind and the title's start, if a quotation opens as `[!warning] Title` does.
fn callout<'a>(after: &'a [Event]) -> Option<(&'a str, &'a str)> {
    let [Event::Start(Tag::Paragraph), Event::Text(first), ..] = after else {
        return None;
    };
    let (kind, title) = first.strip_prefix("[!")?.split_once(']')?;
    Some((kind, title.trim_start_matches(['+', '-']).trim_start()))
}

impl Body<'_> {
    pub(super) fn events<'m>(&mut self, markdown: &'m str) -> Vec<Event<'m>> {
        let page = &self.entry.page;
        let (headings, anchors) = (&page.body().headings, page.body().anchors());
        let has_title = headings.first().is_some_and(|it| {
            it.level == 1 && text::name_key(&it.text) == text::name_key(&self.entry.title)
        });
        // The title is the only heading of the first level.
        let top = headings
            .iter()
            .skip(usize::from(has_title))
            .map(|it| it.level)
            .min()
            .unwrap_or(2);
        let level_of = |level| {
            (level as usize + 2).saturating_sub(top).clamp(2, 5) + usize::from(self.is_embedded)
        };
        let levels = [1, 2, 3, 4, 5, 6].map(|level: u8| level_of(level));

        let mut events = TextMergeStream::new(Parser::new_ext(markdown, OPTIONS))
            .collect::<Vec<_>>()
            .into_iter();
        let (mut written, mut open_links, mut heading, mut is_in_callout_title) =
            (Vec::new(), Vec::new(), 0, false);
        while let Some(event) = events.next() {
            let rewritten = match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    heading += 1;
                    let id = anchors
                        .get(heading - 1)
                        .filter(|it| !self.is_embedded && !it.is_empty());
                    if heading == 1 && has_title && (!self.is_embedded || level as usize == 1) {
                        self.title_id = id.cloned();
                        text_until(&mut events, TagEnd::Heading(level));
                        continue;
                    }
                    let level = levels[level as usize - 1];
                    if let Some(id) = id.filter(|_| level <= 3) {
                        let title = heading_words(&headings[heading - 1].text);
                        self.sections.push(Section {
                            level,
                            href: format!("#{}", paths::encode(id)),
                            title,
                        });
                    }
                    raw(format!(
                        "<h{level}{}>",
                        id.map_or(String::new(), |id| format!(" id=\"{id}\""))
                    ))
                }
                Event::End(TagEnd::Heading(level)) => {
                    raw(format!("</h{}>\n", levels[level as usize - 1]))
                }
                Event::Start(Tag::BlockQuote(_))
                    if let Some((kind, title)) = callout(events.as_slice()) =>
                {
                    let tone = match kind.to_lowercase().as_str() {
                        "tip" | "hint" | "success" | "check" | "done" => "good",
                        "warning" | "important" | "attention" | "question" | "caution" => "warn",
                        "danger" | "error" | "failure" | "bug" => "bad",
                        _ => "",
                    };
                    let is_bare = title.is_empty()
                        && matches!(
                            events.as_slice().get(2),
                            Some(Event::SoftBreak | Event::End(_))
                        );
                    let title = if is_bare {
                        okf_ingest::source::name_in_words(&kind.to_lowercase())
                    } else {
                        title.to_owned()
                    };
                    events.nth(1);
                    is_in_callout_title = true;
                    raw(format!(
                        "<blockquote class=\"callout {tone}\"><p class=\"callout-title\">{}",
                        escape(&title)
                    ))
                }
                Event::SoftBreak | Event::HardBreak if std::mem::take(&mut is_in_callout_title) => {
                    raw("</p><p>")
                }
                Event::End(TagEnd::Paragraph) => {
                    is_in_callout_title = false;
                    event
                }
                Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }) => {
                    let scheme = if link_type == LinkType::Email {
                        "mailto:"
                    } else {
                        ""
                    };
                    // Its words tell whether it is a figure, whose fragment is no anchor.
                    let words = text_until(&mut events.as_slice().iter().cloned(), TagEnd::Link);
                    let link = markdown::Link {
                        text: words,
                        ..standard(&format!("{scheme}{dest_url}"))
                    };
                    let leads = self.leads(&link);
                    if let Leads::To(url) | Leads::Near(url) = &leads {
                        self.addresses.insert(("href", url.clone()), url.clone());
                    }
                    let (opening, closing) = leads.tags();
                    open_links.push(closing.to_owned());
                    raw(opening)
                }
                Event::End(TagEnd::Link) => raw(open_links.pop().unwrap_or_default()),
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let (link, words) =
                        (standard(&dest_url), text_until(&mut events, TagEnd::Image));
                    // A badge: links cannot be nested.
                    let is_words = !open_links.is_empty() && self.picture(&link).is_none();
                    let html = if is_words {
                        escape(if words.is_empty() { "Picture" } else { &words })
                    } else {
                        self.image(&link, &words)
                    };
                    raw(self.stand_in(html))
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = if let CodeBlockKind::Fenced(info) = &kind {
                        info.split([' ', ',', '{']).next()
                    } else {
                        None
                    };
                    let (language, source) = (
                        language.unwrap_or_default().to_lowercase(),
                        text_until(&mut events, TagEnd::CodeBlock),
                    );
                    let drawn = match language.as_str() {
                        "mermaid" => drawn::diagram(&source),
                        "math" => drawn::formula(&source, true),
                        _ => None,
                    };
                    raw(self.stand_in(drawn.unwrap_or_else(|| code::block(&language, &source))))
                }
                Event::InlineMath(ref tex) | Event::DisplayMath(ref tex) => {
                    let formula = drawn::formula(tex, matches!(event, Event::DisplayMath(_)));
                    raw(self.stand_in(
                        formula.unwrap_or_else(|| format!("<code>${}$</code>", escape(tex))),
                    ))
                }
                Event::TaskListMarker(is_done) => {
                    let (sign, name) = if is_done {
                        ("☑", "done")
                    } else {
                        ("☐", "to do")
                    };
                    raw(self.stand_in(format!(
                        "<span role=\"img\" aria-label=\"{name}\">{sign}</span> "
                    )))
                }
                Event::FootnoteReference(label) => {
                    let label = note_id(&label);
                    self.addresses
                        .insert(("href", format!("#{label}")), format!("#{label}"));
                    Event::FootnoteReference(label.into())
                }
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    Event::Start(Tag::FootnoteDefinition(note_id(&label).into()))
                }
                Event::Text(words)
                    if open_links.is_empty() && (words.contains("://") || words.contains("==")) =>
                {
                    raw(decorated(&words))
                }
                Event::InlineHtml(ref tag) if tag.starts_with(&self.opening) => {
                    written.push(event);
                    events.next().unwrap_or(Event::SoftBreak)
                }
                Event::Html(_) | Event::InlineHtml(_) => {
                    self.has_html = true;
                    event
                }
                _ => event,
            };
            written.push(rewritten);
        }
        written
    }
}

/// The label of a footnote is often the name of what it cites, which may be withheld.
fn note_id(label: &str) -> String {
    format!(
        "note-{}",
        &okf_text::hash::sha256(text::fold_case(label))[..8]
    )
}

/// A heading less the marks of its wiki links and citations.
fn heading_words(heading: &str) -> String {
    let links = heading
        .match_indices("[[")
        .filter_map(|(at, _)| markdown::wiki_link(heading, at));
    let plain = text::splice(heading, links.map(|link| (link.span, link.text)).collect());
    plain
        .split("^[")
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}

/// Text with its bare addresses linked, and its `==highlights==` marked.
fn decorated(words: &str) -> String {
    let linked = words.split_inclusive(char::is_whitespace).map(|word| {
        let start = word.find("http").unwrap_or(0);
        let bare = word[start..]
            .trim_end()
            .trim_end_matches(['.', ',', ';', ':', ')', '!', '?', '"', '\'']);
        match html::web_address(bare).filter(|_| bare.contains("://")) {
            Some(url) => [
                escape(&word[..start]),
                Leads::To(url).around(bare),
                escape(&word[start + bare.len()..]),
            ]
            .concat(),
            None => escape(word),
        }
    });
    let linked: String = linked.collect();
    let pieces: Vec<&str> = linked.split("==").collect();
    let is_tight = |piece: &&str| !piece.is_empty() && piece.trim() == *piece;
    if pieces.len().is_multiple_of(2)
        || words.contains("://")
        || !pieces.iter().skip(1).step_by(2).all(is_tight)
    {
        return linked;
    }
    pieces
        .iter()
        .enumerate()
        .map(|(at, piece)| {
            if at % 2 == 1 {
                format!("<mark>{piece}</mark>")
            } else {
                (*piece).to_owned()
            }
        })
        .collect()
}
