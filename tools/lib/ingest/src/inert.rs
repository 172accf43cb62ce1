//! Markdown from a source or a model, made safe for a page: it keeps its emphasis, code and web links, and can
//! open no wiki link, citation, flag or HTML. The only links to pages are those made here, to pages that exist.

use std::collections::BTreeMap;

use okf_text::markdown::escape;
use okf_text::{paths, text};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most words in a name that is looked for.
const LONGEST_NAME: usize = 8;

/// The names by which prose may mention a page. One that two pages share names neither.
pub struct Mentions<'a> {
    pages: FxHashMap<String, Option<(&'a str, &'a str)>>,
    first_words: FxHashSet<String>,
}

impl<'a> Mentions<'a> {
    /// From names, each with the file of its page.
    pub fn new(names: impl Iterator<Item = (&'a str, &'a str)>) -> Mentions<'a> {
        let mut mentions = Mentions {
            pages: FxHashMap::default(),
            first_words: FxHashSet::default(),
        };
        for (name, file) in names
            .filter(|(name, _)| name.chars().count() > 1 && !okf_text::analyse::is_stop_word(name))
        {
            mentions.first_words.extend(
                text::words(name)
                    .next()
                    .map(|(_, word)| text::fold_case(word)),
            );
            let known = mentions
                .pages
                .entry(text::name_key(name))
                .or_insert(Some((name, file)));
            *known = known.filter(|(_, other)| *other == file);
        }
        mentions
    }

    /// The page that these words name. Capitals beyond the first must be as in the name, so that `IT` is not `it`.
    fn page(&self, words: &str) -> Option<&'a str> {
        let (name, file) = (*self.pages.get(&text::name_key(words))?)?;
        let is_acronym = !name.contains(' ')
            && !name.contains(char::is_lowercase)
            && name.contains(char::is_uppercase);
        let crosses_clause = words.contains([',', ';', '(', ':'])
            && !name.contains([',', ';', '(', ':'])
            || words.contains(". ");
        (!crosses_clause && (words == name || (!is_acronym && name.chars().count() > 3)))
            .then_some(file)
    }
}

/// The TeX between dollar signs, less any in which a Markdown reader could see a link, a citation, a flag or a comment.
fn formulas_in(line: &str) -> Vec<std::ops::Range<usize>> {
    let is_inert = |tex: &str| {
        !["[[", "[^", "^[", "](", "][", "%%", "`"]
            .iter()
            .any(|mark| tex.contains(mark))
            && escape::defuse_flags(tex) == tex
    };
    let events = Parser::new_ext(line, pulldown_cmark::Options::ENABLE_MATH).into_offset_iter();
    let spans = events
        .filter(|(event, _)| matches!(event, Event::InlineMath(_) | Event::DisplayMath(_)))
        .map(|(_, span)| span);
    spans
        .filter(|span| {
            line[span.clone()].contains(['\\', '_', '^']) && is_inert(&line[span.clone()])
        })
        .collect()
}

/// The page that records each source, by what the source is known by.
pub type SourcePages = BTreeMap<String, String>;

/// Writes the prose of one page, and links each other page the first time that it is mentioned.
pub struct Scribe<'a> {
    pub mentions: &'a Mentions<'a>,
    pub file: &'a str,
    pub linked: FxHashSet<String>,
    /// The pages of all sources, and the source that is being copied. Its links to others lead to their pages.
    pub source: (&'a SourcePages, &'a str),
}

impl Scribe<'_> {
    /// A line of Markdown, made safe. TeX is set aside meanwhile, since escapes would spoil it.
    pub fn inline(&mut self, markdown: &str) -> String {
        const STAND_IN: char = '\u{e000}';
        let line = text::one_line(markdown).replace(STAND_IN, "");
        let formulas = if line.contains('$') {
            formulas_in(&line)
        } else {
            Vec::new()
        };
        let set_aside = formulas
            .iter()
            .map(|span| (span.clone(), STAND_IN.to_string()));
        let mut safe = self.without_formulas(&text::splice(&line, set_aside.collect()));
        for span in formulas {
            safe = safe.replacen(STAND_IN, &line[span].replace('<', "\\lt "), 1);
        }
        safe
    }

    fn without_formulas(&mut self, markdown: &str) -> String {
        // The word in front keeps the text from opening a block.
        let source = format!("x {}", text::one_line(markdown));
        let (mut safe, mut open_links) = (String::new(), Vec::<Option<String>>::new());
        for event in TextMergeStream::new(Parser::new(&source)) {
            match event {
                Event::Text(words) if safe.is_empty() => {
                    safe = format!("x{}", self.linking(words.get(1..).unwrap_or_default()))
                }
                Event::Text(words) if open_links.is_empty() => safe += &self.linking(&words),
                Event::InlineHtml(tag) if tag.starts_with("<br") || tag.starts_with("<!--") => {
                    safe.push(' ')
                }
                Event::Text(words) | Event::InlineHtml(words) => safe += &escape::inline(&words),
                Event::Code(code) => safe += &escape::code(&code),
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => safe += "**",
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => safe += "*",
                Event::Start(Tag::Link { dest_url, .. })
                    if open_links.is_empty() && is_web_address(&dest_url) =>
                {
                    safe.push('[');
                    open_links.push(Some(format!("<{dest_url}>")));
                }
                Event::Start(Tag::Link { dest_url, .. })
                    if open_links.is_empty()
                        && let Some(page) = self.page_of_source(&dest_url) =>
                {
                    safe.push('[');
                    open_links.push(Some(paths::encode(&paths::relative(
                        paths::folder(self.file),
                        page,
                    ))));
                }
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) => open_links.push(None),
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    safe.extend(open_links.pop().flatten().map(|url| format!("]({url})")))
                }
                _ => {}
            }
        }
        escape::defuse_flags(
            &safe[1.min(safe.len())..]
                .trim()
                .replace("[^", "[\\^")
                .replace("\\[\\^", "\\[^"),
        )
    }

    fn page_of_source(&self, href: &str) -> Option<&String> {
        let (pages, own) = self.source;
        let path = paths::decode(okf_bundle::links::split_href(href, false).0);
        let page = pages
            .get(&paths::join(paths::folder(own), &path))
            .or_else(|| pages.get(&*path).filter(|_| path.contains(':')));
        page.filter(|page| *page != self.file)
    }

    fn linking(&mut self, prose: &str) -> String {
        let words: Vec<_> = text::words(prose).collect();
        let (mut safe, mut copied) = (String::new(), 0);
        for (at, (first, word)) in words.iter().enumerate() {
            let is_joined = |c: char| "-_/.[".contains(c);
            if first.start < copied
                || prose[..first.start].ends_with(is_joined)
                || !self.mentions.first_words.contains(&text::fold_case(word))
            {
                continue;
            }
            let ends = words[at..]
                .iter()
                .take(LONGEST_NAME)
                .rev()
                .map(|(last, _)| last.end);
            let is_whole = |end: &usize| {
                !(prose[*end..].starts_with(is_joined)
                    && prose[*end + 1..].starts_with(char::is_alphanumeric))
            };
            let Some((end, file)) = ends
                .filter(is_whole)
                .find_map(|end| Some((end, self.mentions.page(&prose[first.start..end])?)))
            else {
                continue;
            };
            safe += &escape::inline(&prose[copied..first.start]);
            let (name, is_first) = (
                &prose[first.start..end],
                file != self.file && self.linked.insert(file.to_owned()),
            );
            safe += &if is_first {
                escape::link(name, paths::folder(self.file), file)
            } else {
                escape::inline(name)
            };
            copied = end;
        }
        safe + &escape::inline(&prose[copied..])
    }

    /// A table row with a mark in its last cell.
    pub fn row(&mut self, row: &str, mark: &str) -> String {
        // A bar within a cell is escaped even inside code.
        let cells = row.trim().replace("\\|", "\u{fffc}");
        let cells = cells.strip_prefix('|').unwrap_or(&cells);
        let cells = cells
            .strip_suffix('|')
            .unwrap_or(cells)
            .split('|')
            .map(|cell| self.inline(cell).replace('\u{fffc}', "\\|"));
        format!("| {}{mark} |", cells.collect::<Vec<_>>().join(" | "))
    }
}

fn is_web_address(url: &str) -> bool {
    (url.starts_with("https://") || url.starts_with("http://"))
        && !url.contains(['<', '>', '\\', '|', '[', '^', '`'])
        && !url.contains("%%")
}
