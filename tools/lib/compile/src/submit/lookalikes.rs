//! Text that looks like a citation and is none, such as `[handbook.md:3]` or `(source: Handbook)`.
//!
//! A reader would take its sentence for checked. So it refuses the reply, unless the sentence has a real citation too.

use std::ops::Range;

use okf_text::markdown::{BlockKind, Link};
use okf_text::{paths, text};
use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::findings::{Findings, PARAGRAPH_UNCITED, UNRESOLVED};
use super::links::Linker;
use super::prose::Prose;
use crate::reply::{self, lines_at_start};
use crate::wiki::Wiki;

/// A shorter paragraph with no citation is most likely a pointer to another page.
const SHORTEST_UNCITED: usize = 120;
/// With lines after it, a name with one of these is meant as a citation even if it is misspelled.
const DOCUMENTS: &str = "md txt pdf docx html csv eml";
/// What announces a source in brackets, or before a colon.
const LEADS: &str = "source sources src cite citation ref";
const BRACKETS: [(&str, &str); 5] = [
    ("[", "]"),
    ("(", ")"),
    ("{", "}"),
    ("【", "】"),
    ("<sup>", "</sup>"),
];

/// The names by which prose might point at the sources, in lower case.
pub struct Lookalikes {
    /// The names of the files of documents. Of one with spaces, the last word.
    documents: FxHashSet<String>,
    /// The keys of their titles, and of their names less the extension.
    titles: FxHashSet<String>,
}

impl Lookalikes {
    pub fn new(wiki: &Wiki) -> Lookalikes {
        let files: Vec<String> = wiki
            .sources()
            .iter()
            .map(|it| text::fold_case(paths::name(it.location())))
            .collect();
        let stems = files
            .iter()
            .map(|it| it.rsplit_once('.').map_or(it.as_str(), |(stem, _)| stem));
        let titles = wiki
            .catalogue
            .references
            .values()
            .map(|it| it.title.trim_start_matches("Source: "));
        Lookalikes {
            titles: stems.chain(titles).map(text::name_key).collect(),
            documents: files
                .iter()
                .filter(|it| it.contains('.'))
                .flat_map(|it| it.rsplit(' ').next())
                .map(str::to_owned)
                .collect(),
        }
    }

    /// Reports each one in what some prose adds to its page, and warns of each long paragraph that cites nothing.
    pub fn check(&self, prose: &Prose, draft: &Draft, linker: &Linker, findings: &mut Findings) {
        let (page, body) = (&prose.page, prose.page.body());
        let is_new =
            |span: &Range<usize>| !draft.before.text().contains(page.text[span.clone()].trim());
        let sentences = page
            .statements()
            .into_iter()
            .map(|it| (it.span, !it.markers.is_empty()));
        let others = body.blocks.iter().filter(|it| {
            matches!(
                it.kind,
                BlockKind::TableHead | BlockKind::Html | BlockKind::Code
            )
        });
        let others = others
            .map(|it| &it.span)
            .chain(body.headings.iter().map(|it| &it.span))
            .chain(body.comments.overlapping(0..prose.end));
        for (span, is_cited) in sentences
            .chain(others.map(|it| (it.clone(), false)))
            .filter(|(span, _)| is_new(span))
        {
            let (words, code) =
                readable(prose, &span, |link| linker.leads_to_page(link, &draft.file));
            let in_code = || code.iter().find_map(|it| self.in_code(it));
            let found = broken_mark(&words)
                .or_else(|| (!is_cited).then(|| self.in_prose(&words).or_else(in_code))?);
            if let Some(found) = found {
                let why = format!(
                    "`{}` looks like a citation, and cannot be checked",
                    text::shorten(&text::one_line(found), 60)
                );
                findings.add(UNRESOLVED, &draft.file, prose.line(span.start), why);
            }
        }
        for block in body
            .blocks
            .iter()
            .filter(|it| it.kind == BlockKind::Paragraph && it.span.len() > SHORTEST_UNCITED)
        {
            let written = &page.text[block.span.clone()];
            if !written.contains('^') && is_new(&block.span) {
                let why = format!(
                    "it cites nothing: {}",
                    text::shorten(&text::one_line(written), 60)
                );
                findings.add(
                    PARAGRAPH_UNCITED,
                    &draft.file,
                    prose.line(block.span.start),
                    why,
                );
            }
        }
    }

    /// Code may name files, and lines of code too. Only a document's lines, or a whole mark, are out of place there.
    fn in_code<'a>(&self, code: &'a str) -> Option<&'a str> {
        let is_cited = |(name, before, after): &(&str, &str, &str)| {
            let is_known = self.documents.contains(&text::fold_case(paths::name(name)));
            let is_marked = before.trim_end_matches('~').ends_with("^[") || before.ends_with("[^");
            let has_lines = lines_at_start(after, false).is_some();
            (is_known && is_marked)
                || (has_lines && is_known && !code.contains('\n'))
                || (is_marked && okf_outline::kinds::is_code(name))
        };
        names_in(code).find(is_cited).map(|(name, ..)| name)
    }

    fn in_prose<'a>(&self, words: &'a str) -> Option<&'a str> {
        let is_pointer = |(name, before, after): &(&str, &str, &str)| {
            let file = text::fold_case(paths::name(name));
            let is_file = okf_outline::kinds::is_code(&file)
                || paths::extension(&file).is_some_and(|it| text::is_among(DOCUMENTS, it));
            // "The budget: 40 euros" points at no line of budget.md.
            let has_lines = lines_at_start(after, false).is_some()
                && (is_file || !after.trim_start_matches('*').starts_with(": "));
            let lead = before
                .trim_end_matches([' ', '*'])
                .strip_suffix(':')
                .and_then(|it| text::words(it).last());
            let is_announced =
                before.ends_with('^') || lead.is_some_and(|(_, word)| text::is_among(LEADS, word));
            let is_title = self.titles.contains(&text::name_key(name));
            self.documents.contains(&file)
                || (is_file && has_lines)
                || (is_title && (has_lines || is_announced))
        };
        let named = names_in(words).find(is_pointer).map(|(name, ..)| name);
        let superscript = || {
            words
                .find(['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'])
                .filter(|at| words[..*at].ends_with(['.', ',']))
        };
        named
            .or_else(|| self.in_brackets(words))
            .or_else(|| superscript().map(|at| &words[at..]))
    }

    fn in_brackets<'a>(&self, words: &'a str) -> Option<&'a str> {
        let groups = BRACKETS.iter().flat_map(|(opening, closing)| {
            let closed = move |(at, _): (usize, &str)| {
                Some((
                    *opening,
                    at,
                    words[at + opening.len()..].split_once(closing)?,
                ))
            };
            words.match_indices(opening).map_while(closed)
        });
        let is_citation = |(opening, at, (inner, after)): &(&str, usize, (&str, &str))| {
            let is_square = matches!(*opening, "[" | "【")
                || (*opening == "<sup>" && !words[..*at].ends_with(char::is_alphanumeric));
            let first = text::words(inner).next().map_or("", |(_, word)| word);
            // `items[1] is` has an index, and `[0, 1]` is an interval.
            let is_index = words[..*at].ends_with(char::is_alphanumeric) && after.starts_with(' ');
            let is_numbered = first.len() < 4
                && first.starts_with(|c| ('1'..='9').contains(&c))
                && !is_index
                && (inner.contains('†') || !inner.contains(char::is_alphabetic));
            let is_announced = text::is_among(LEADS, first)
                && (is_square || inner[first.len()..].starts_with(':'));
            let name = inner
                .trim_start_matches(['@', '^'])
                .trim_start_matches("see ");
            let is_title = self.titles.contains(&text::name_key(name))
                && (is_square || name.len() < inner.len());
            let has_lines = text::words(inner).any(|(span, word)| {
                let is_word_for_lines = text::is_among("line lines", word)
                    || word
                        .strip_prefix('L')
                        .is_some_and(|it| is_square && it.parse::<u32>().is_ok());
                is_word_for_lines
                    && lines_at_start(&inner[span.start..], true)
                        .is_some_and(|(_, rest)| rest.is_empty())
            });
            (is_square && (is_numbered || inner.starts_with('@')))
                || is_announced
                || is_title
                || has_lines
        };
        groups
            .into_iter()
            .find(is_citation)
            .map(|(.., (inner, _))| inner)
    }
}

/// The start of a mark that is never closed, or that Markdown does not read as one.
fn broken_mark(words: &str) -> Option<&str> {
    let at = words.find('^').filter(|_| reply::has_mark(words))?;
    Some(&words[words.floor_char_boundary(at.saturating_sub(1))..])
}

/// Each run of characters that may name a file, with what stands before and after it.
fn names_in(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_in_name = |c: char| text::is_word_char(c) || "._-/%".contains(c);
    let starts = text
        .match_indices(is_in_name)
        .map(|(at, _)| at)
        .filter(move |at| !text[..*at].ends_with(is_in_name));
    starts.map(move |start| {
        let run = text[start..]
            .split(|c| !is_in_name(c))
            .next()
            .unwrap_or_default();
        let name = run.trim_end_matches(['.', '_', '-']);
        (
            name.trim_start_matches('_'),
            &text[..start],
            &text[start + name.len()..],
        )
    })
}

/// Some prose less its marks and its code, and that code. A link that may lead to a source is spelled out, and any
/// other is only its words.
fn readable<'a>(
    prose: &'a Prose,
    span: &Range<usize>,
    leads_to_page: impl Fn(&Link) -> bool,
) -> (String, Vec<&'a str>) {
    let (text, body) = (&prose.page.text, prose.page.body());
    let within = |inner: &Range<usize>| {
        inner.start.clamp(span.start, span.end)..inner.end.clamp(span.start, span.end)
    };
    let code = body
        .hidden
        .overlapping(span.clone())
        .iter()
        .filter(|it| !body.comments.contains(it.start))
        .map(within);
    let code: Vec<Range<usize>> = code.collect();
    let link = |link: &Link| {
        let before = &text[..link.span.start];
        // A name with no page yet is a link all the same, unless it trails a sentence as a citation does.
        let is_awaited = link.by_name
            && !link.href.contains([':', '#', '.'])
            && !before.trim_end_matches(' ').ends_with(['.', '(']);
        let is_plain = leads_to_page(link)
            || is_awaited
            || before.ends_with('!')
            || text[link.span.clone()].starts_with('!');
        (
            within(&link.span),
            if is_plain {
                "a link".to_owned()
            } else {
                format!("[{}] [{}]", link.text, paths::decode(&link.href))
            },
        )
    };
    let marks = body
        .markers
        .iter()
        .map(|it| &it.span)
        .filter(|it| span.contains(&it.start));
    let blanked = code
        .iter()
        .cloned()
        .chain(marks.map(within))
        .map(|it| (it, " ".to_owned()));
    let edits = blanked.chain(body.links_in(span.clone()).iter().map(link));
    let edits = edits.map(|(it, new)| (it.start - span.start..it.end - span.start, new));
    let words = text::splice(&text[span.clone()], edits.collect()).replace('\\', "");
    (words, code.into_iter().map(|it| &text[it]).collect())
}
