//! The CommonMark pass: blocks, headings, standard links and HTML.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Block, BlockKind, Body, Footnote, Heading, Link, Spans};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS);

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    body: Body,
    /// The inline events since the last block boundary. A tight list item has no paragraph event of its own.
    run: Option<Range<usize>>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Set from the start of an item until its first block.
    item: Option<BlockKind>,
    quotes: usize,
    /// Above zero within headings, table rows, code and footnote definitions, whose text is no paragraph.
    enclosed: usize,
    heading: Option<Heading>,
    /// Open links, each with the end of its text so far.
    links: Vec<(Link, usize)>,
    html: Vec<Range<usize>>,
}

pub(super) fn scan(text: &str, start: usize) -> Body {
    let mut scanner = Scanner {
        text,
        ..Scanner::default()
    };
    let mut events = Parser::new_ext(&text[start..], OPTIONS).into_offset_iter();
    let shift = |span: &Range<usize>| span.start + start..span.end + start;
    let defined_at = |span: Range<usize>| {
        text[span.clone()]
            .find("]:")
            .map_or(0..0, |at| destination(text, span.start + at + 2..span.end))
    };
    while let Some((event, span)) = events.next() {
        let definition = match &event {
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) if !id.is_empty() => events
                .reference_definitions()
                .get(id)
                .map(|it| defined_at(shift(&it.span))),
            _ => None,
        };
        scanner.take(event, shift(&span), definition);
    }
    for (label, it) in events.reference_definitions().iter() {
        let link = Link::standard(
            shift(&it.span),
            defined_at(shift(&it.span)),
            it.dest.to_string(),
        );
        scanner.body.definitions.push(Link {
            text: label.to_owned(),
            ..link
        });
    }
    scanner.body.definitions.sort_by_key(|link| link.span.start);
    for span in std::mem::take(&mut scanner.html) {
        scan_html(text, span, &mut scanner.body);
    }
    scanner.body
}

impl Scanner<'_> {
    fn take(&mut self, event: Event, span: Range<usize>, definition: Option<Range<usize>>) {
        match event {
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    ..
                },
            ) => {
                self.inline(span.clone(), "");
                let href = if link_type == LinkType::Email {
                    format!("mailto:{dest_url}")
                } else {
                    dest_url.into_string()
                };
                self.links.push((
                    Link::standard(span.clone(), definition.unwrap_or(0..0), href),
                    span.start,
                ));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.close_link(),
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong)
            | Event::FootnoteReference(_) => self.inline(span, ""),
            Event::Text(piece) => self.inline(span, &piece),
            Event::SoftBreak | Event::HardBreak => self.inline(span, " "),
            Event::Code(piece) => {
                self.body.hidden.0.push(span.clone());
                self.inline(span, &piece);
            }
            Event::InlineHtml(_) => {
                self.html.push(span.clone());
                self.inline(span, "");
            }
            Event::Start(tag) => self.open(tag, span),
            Event::End(tag) => self.close(tag),
            _ => self.end_run(),
        }
    }

    fn inline(&mut self, span: Range<usize>, piece: &str) {
        if let Some((link, text_end)) = self.links.last_mut() {
            link.text += piece;
            *text_end = span.end;
        }
        if let Some(heading) = &mut self.heading {
            heading.text += piece;
        }
        if self.enclosed == 0 {
            // The event for an escaped character leaves out its backslash.
            let start = span.start - usize::from(self.text[..span.start].ends_with('\\'));
            let run = self.run.get_or_insert(start..span.end);
            run.end = run.end.max(span.end);
        }
    }

    fn close_link(&mut self) {
        let Some((mut link, text_end)) = self.links.pop() else {
            return;
        };
        let rest = self
            .text
            .get(text_end..link.span.end)
            .filter(|rest| link.destination.is_empty() && rest.ends_with(')'));
        if let Some(at) = rest.and_then(|rest| rest.find("](")) {
            link.destination = destination(self.text, text_end + at + 2..link.span.end - 1);
        }
        if let Some((outer, text_end)) = self.links.last_mut() {
            outer.text += &link.text;
            *text_end = link.span.end;
        }
        self.body.links.push(link);
    }

    fn end_run(&mut self) {
        if let Some(span) = self.run.take() {
            let kind = self.item.take().unwrap_or(BlockKind::Paragraph);
            self.push(span, kind);
        }
    }

    fn push(&mut self, span: Range<usize>, kind: BlockKind) {
        if self.enclosed == 0 {
            self.body.blocks.push(Block {
                span,
                kind,
                depth: self.lists.len(),
                quoted: self.quotes > 0,
            });
        }
    }

    fn open(&mut self, tag: Tag, span: Range<usize>) {
        self.end_run();
        let encloses = encloses(tag.to_end());
        match tag {
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(|next| next.replace((*next)? + 1));
                self.item = Some(BlockKind::Item(number));
            }
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::Heading { level, .. } => {
                self.heading = Some(Heading {
                    span,
                    level: level as usize,
                    text: String::new(),
                })
            }
            Tag::TableHead => self.push(span, BlockKind::TableHead),
            Tag::TableRow => self.push(span, BlockKind::TableRow),
            Tag::CodeBlock(_) => {
                self.body.hidden.0.push(span.clone());
                self.push(span, BlockKind::Code);
            }
            Tag::HtmlBlock => {
                self.html.push(span.clone());
                self.push(span, BlockKind::Html);
            }
            Tag::FootnoteDefinition(label) => self.body.footnotes.push(Footnote {
                span,
                label: label.into_string(),
            }),
            _ => {}
        }
        self.enclosed += usize::from(encloses);
    }

    fn close(&mut self, tag: TagEnd) {
        self.end_run();
        self.enclosed = self.enclosed.saturating_sub(usize::from(encloses(tag)));
        match tag {
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::Item => self.item = None,
            TagEnd::BlockQuote(_) => self.quotes = self.quotes.saturating_sub(1),
            TagEnd::Heading(_) => self.body.headings.extend(self.heading.take()),
            _ => {}
        }
    }
}

fn encloses(tag: TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Heading(_)
            | TagEnd::TableHead
            | TagEnd::TableRow
            | TagEnd::CodeBlock
            | TagEnd::FootnoteDefinition
    )
}

/// The destination at the start of `within`, less its angle brackets and title.
fn destination(text: &str, within: Range<usize>) -> Range<usize> {
    let rest = text
        .get(within.clone())
        .unwrap_or_default()
        .trim_start_matches([' ', '\t', '\r', '\n', '>']);
    let start = within.end - rest.len();
    match rest.strip_prefix('<') {
        Some(inner) => start + 1..start + 1 + inner.find('>').unwrap_or(inner.len()),
        None => {
            start
                ..start
                    + rest
                        .bytes()
                        .position(|byte| byte.is_ascii_whitespace())
                        .unwrap_or(rest.len())
        }
    }
}

/// Finds the comments, anchors and links of a piece of HTML.
fn scan_html(text: &str, span: Range<usize>, body: &mut Body) {
    let mut at = span.start;
    while let Some(start) = text[at..span.end].find('<').map(|found| at + found) {
        let rest = &text[start..span.end];
        let closer = [
            ("<!--", "-->"),
            ("<pre", "</pre>"),
            ("<code", "</code>"),
            ("<script", "</script>"),
        ]
        .into_iter()
        .find(|it| rest.starts_with(it.0));
        let closer = closer.map_or(">", |it| it.1);
        at = rest
            .find(closer)
            .map_or(span.end, |length| start + length + closer.len());
        match closer {
            ">" => scan_attributes(text, start..at, body),
            "-->" => {
                body.comments.0.push(start..at);
                body.links.extend(attested_by(text, start..at));
            }
            _ => body.hidden.0.push(start..at),
        }
    }
}

/// The link in `<!-- okf:attest PATH -->`.
fn attested_by(text: &str, comment: Range<usize>) -> Option<Link> {
    let inner = text[comment.clone()]
        .strip_prefix("<!--")?
        .strip_suffix("-->")?;
    let after = inner
        .trim_start()
        .strip_prefix(super::ATTEST_MARK)
        .filter(|it| it.starts_with(char::is_whitespace))?;
    let (href, start) = (
        after.trim(),
        comment.end - "-->".len() - after.trim_start().len(),
    );
    let link = Link::standard(comment, start..start + href.len(), href.to_owned());
    Some(Link {
        text: super::ATTEST_MARK.to_owned(),
        ..link
    })
}

fn scan_attributes(text: &str, tag: Range<usize>, body: &mut Body) {
    let mut at = tag.start;
    while let Some((before, after)) = text[at..tag.end].split_once('=') {
        let name = before
            .trim_end()
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let after = after.trim_start();
        let quote = after.chars().next().filter(|c| matches!(c, '"' | '\''));
        let start = tag.end - after.len() + usize::from(quote.is_some());
        let ends = |c: char| quote.map_or(c.is_whitespace() || c == '>', |quote| c == quote);
        at = text[start..tag.end]
            .find(ends)
            .map_or(tag.end, |length| start + length);
        let value = text[start..at].to_owned();
        match name.to_ascii_lowercase().as_str() {
            "id" | "name" => body.html_ids.push(value),
            "href" | "src" => body
                .links
                .push(Link::standard(tag.clone(), start..at, value)),
            _ => {}
        }
    }
}

/// The spans of the text within which no sentence ends: emphasis, links and code.
pub(super) fn unbreakable(text: &str) -> Spans {
    let spans = Parser::new(text)
        .into_offset_iter()
        .filter_map(|(event, span)| {
            matches!(
                event,
                Event::Code(_)
                    | Event::Start(
                        Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }
                    )
            )
            .then_some(span)
        });
    Spans::new(spans.collect())
}
