//! Text that looks like a citation and is none, such as `[handbook.md:3]` or `(source: Handbook)`.
//!
//! A reader would take its sentence for checked. So it refuses the reply, unless the sentence has a real citation too.

use std::ops::Range;

use okf_outline::kinds::is_code;
use okf_text::markdown::{BlockKind, Link};
use okf_text::{paths, text};
use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::findings::{Findings, PARAGRAPH_UNCITED, UNRESOLVED};
use super::links::Linker;
use super::prose::{Edit, Prose};
use super::sources::title_of;
use crate::reply::{self, lines_at_start};
use crate::wiki::Wiki;

/// A shorter paragraph with no citation is most likely a pointer to another page.
const SHORTEST_UNCITED: usize = 120;
/// With lines after it, a name with one of these is meant as a citation even if it is misspelled.
const DOCUMENTS: &str = "md txt pdf docx html csv eml";
/// What announces a source in brackets, or before a colon.
const LEADS: &str = "source sources src cite citation ref";
/// What announces a place in a source.
const PLACES: &str = "p pp page pages section sec chapter ch paragraph para slide";
/// What a citation may stand between.
const BRACKETS: [(&str, &str); 5] = [
    ("[", "]"),
    ("(", ")"),
    ("{", "}"),
    ("【", "】"),
    ("<sup>", "</sup>"),
];

/// The marks of footnotes in print.
const SUPERSCRIPTS: [char; 9] = ['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
/// So much of what was found is quoted.
const LONGEST_EXCERPT: usize = 60;

/// The names by which prose might point at the sources, in lower case.
pub struct Lookalikes {
    /// The names of the files of documents. Of one with spaces, the last word.
    documents: FxHashSet<String>,
    /// The keys of their titles, and of their names less the extension.
    titles: FxHashSet<String>,
}

impl Lookalikes {
    pub fn new(wiki: &Wiki) -> Lookalikes {
        let mut documents = FxHashSet::default();
        let mut titles = FxHashSet::default();
        for source in wiki.sources() {
            let file = text::fold_case(paths::name(source.location()));
            let stem = file.rsplit_once('.').map(|(stem, _)| stem);
            titles.insert(text::name_key(stem.unwrap_or(&file)));
            if stem.is_some() {
                documents.extend(file.rsplit(' ').next().map(str::to_owned));
            }
        }
        let known = wiki.catalogue.references.values();
        titles.extend(known.map(title_of).map(text::name_key));
        Lookalikes { documents, titles }
    }

    /// Reports each one in what some prose adds to its page, and warns of each long paragraph that cites nothing.
    pub fn check(&self, prose: &Prose, draft: &Draft, linker: &Linker, findings: &mut Findings) {
        let leads_to_page = |link: &Link| linker.leads_to_page(link, &draft.file);
        for (span, is_cited) in stretches(prose) {
            if !prose.is_new(&span, &draft.before) {
                continue;
            }
            let (words, code) = readable(prose, &span, leads_to_page);
            if let Some(found) = self.find(&words, &code, is_cited) {
                let found = excerpt(found);
                let why = format!("`{found}` looks like a citation, and cannot be checked");
                findings.add(UNRESOLVED, &draft.file, prose.line(span.start), why);
            }
        }
        warn_of_uncited(prose, draft, findings);
    }

    /// The first one in some words and their code. Beside a real citation, only a broken mark counts.
    fn find<'a>(&self, words: &'a str, code: &[&'a str], is_cited: bool) -> Option<&'a str> {
        if is_cited {
            return broken_mark(words);
        }
        broken_mark(words)
            .or_else(|| self.in_prose(words))
            .or_else(|| self.in_brackets(words))
            .or_else(|| superscript(words))
            .or_else(|| code.iter().find_map(|code| self.in_code(code)))
    }

    fn is_title(&self, name: &str) -> bool {
        self.titles.contains(&text::name_key(name))
    }

    /// Code may name files, and lines of code too. Only a document's lines, or a whole mark, are out of place there.
    fn in_code<'a>(&self, code: &'a str) -> Option<&'a str> {
        let is_cited = |name: &Name| {
            if self.documents.contains(&name.file()) {
                name.is_in_mark() || (name.has_lines() && !code.contains('\n'))
            } else {
                name.is_in_mark() && is_code(name.text)
            }
        };
        names_in(code).find(is_cited).map(|name| name.text)
    }

    fn in_prose<'a>(&self, words: &'a str) -> Option<&'a str> {
        let is_pointer = |name: &Name| {
            let file = name.file();
            let is_document =
                paths::extension(&file).is_some_and(|it| text::is_among(DOCUMENTS, it));
            let is_file = is_document || is_code(&file);
            // "The budget: 40 euros" points at no line of budget.md.
            let has_lines = name.has_lines() && (is_file || !name.is_label());
            self.documents.contains(&file)
                || (is_file && has_lines)
                || (self.is_title(name.text) && (has_lines || name.is_announced()))
        };
        names_in(words).find(is_pointer).map(|name| name.text)
    }

    fn in_brackets<'a>(&self, words: &'a str) -> Option<&'a str> {
        let is_citation = |group: &Group| {
            (group.is_square() && (group.is_numbered() || group.inner.starts_with('@')))
                || group.is_announced()
                || group.name().is_some_and(|name| self.is_title(name))
                || group
                    .name_before_place()
                    .is_some_and(|name| self.is_title(name))
                || group.ends_in_lines()
        };
        groups_in(words).find(is_citation).map(|group| group.inner)
    }
}

/// A run of characters that may name a file, with what stands before and after it.
struct Name<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

fn names_in(text: &str) -> impl Iterator<Item = Name<'_>> {
    let is_in_name = |c: char| text::is_word_char(c) || "._-/%".contains(c);
    let places = text.match_indices(is_in_name).map(|(at, _)| at);
    let starts = places.filter(move |at| !text[..*at].ends_with(is_in_name));
    starts.map(move |start| {
        let (before, rest) = text.split_at(start);
        let run = rest.split(|c| !is_in_name(c)).next().unwrap_or_default();
        let name = run.trim_end_matches(['.', '_', '-']);
        Name {
            before,
            text: name.trim_start_matches('_'),
            after: &rest[name.len()..],
        }
    })
}

impl Name<'_> {
    /// Less its folders, and in lower case.
    fn file(&self) -> String {
        text::fold_case(paths::name(self.text))
    }

    /// `^[name` or `[^name`.
    fn is_in_mark(&self) -> bool {
        self.before.trim_end_matches('~').ends_with("^[") || self.before.ends_with("[^")
    }

    /// `^name` or `Source: name`.
    fn is_announced(&self) -> bool {
        let before_colon = self.before.trim_end_matches([' ', '*']).strip_suffix(':');
        let lead = before_colon.and_then(|before| text::words(before).last());
        self.before.ends_with('^') || lead.is_some_and(|(_, word)| text::is_among(LEADS, word))
    }

    /// `name:3` or `name, line 3`.
    fn has_lines(&self) -> bool {
        lines_at_start(self.after, false).is_some()
    }

    /// `name: and so on`.
    fn is_label(&self) -> bool {
        self.after.trim_start_matches('*').starts_with(": ")
    }
}

/// What stands within a pair of [`BRACKETS`], and around them.
struct Group<'a> {
    before: &'a str,
    opening: &'a str,
    inner: &'a str,
    after: &'a str,
}

fn groups_in(words: &str) -> impl Iterator<Item = Group<'_>> {
    BRACKETS.into_iter().flat_map(move |(opening, closing)| {
        words.match_indices(opening).map_while(move |(at, _)| {
            let (inner, after) = words[at + opening.len()..].split_once(closing)?;
            Some(Group {
                before: &words[..at],
                opening,
                inner,
                after,
            })
        })
    })
}

impl Group<'_> {
    fn follows_word(&self) -> bool {
        self.before.ends_with(char::is_alphanumeric)
    }

    /// Whether its brackets are those in which citations usually stand. An exponent's are not.
    fn is_square(&self) -> bool {
        matches!(self.opening, "[" | "【") || (self.opening == "<sup>" && !self.follows_word())
    }

    fn first_word(&self) -> &str {
        text::words(self.inner).next().map_or("", |(_, word)| word)
    }

    /// `[3]` or `【3†source】`.
    fn is_numbered(&self) -> bool {
        let first = self.first_word();
        // `items[1] is` has an index, and `[0, 1]` is an interval.
        let is_index = self.follows_word() && self.after.starts_with(' ');
        let is_ordinal = first.len() < 4 && first.starts_with(|c| ('1'..='9').contains(&c));
        let is_bare = self.inner.contains('†') || !self.inner.contains(char::is_alphabetic);
        is_ordinal && is_bare && !is_index
    }

    /// `[source 2]`, `(source: Handbook)` or `\cite{handbook}`.
    fn is_announced(&self) -> bool {
        let first = self.first_word();
        let (_, rest) = self.inner.split_once(first).unwrap_or_default();
        let is_tex = self.opening == "{" && self.before.ends_with("cite");
        is_tex || (text::is_among(LEADS, first) && (self.is_square() || rest.starts_with(':')))
    }

    /// The name that it points to, as `[Handbook]` and `(see Handbook)` do, and `(Handbook)` does not.
    fn name(&self) -> Option<&str> {
        let name = self.inner.trim_start_matches(['@', '^']);
        let name = name.trim_start_matches("see ");
        (self.is_square() || name.len() < self.inner.len()).then_some(name)
    }

    /// The name in `(Handbook, p. 3)`, `[Handbook §2]` or `[Rules (1).md:3]`.
    fn name_before_place(&self) -> Option<&str> {
        let (name, place) = self.inner.split_at(self.inner.find([',', ':', '§', '#'])?);
        let file = name
            .rsplit_once('.')
            .filter(|(_, it)| text::is_among(DOCUMENTS, it));
        let is_named = text::words(place)
            .next()
            .is_some_and(|(_, it)| text::is_among(PLACES, it));
        let is_place = is_named || place.contains('§') || file.is_some();
        is_place.then_some(file.map_or(name, |(stem, _)| stem))
    }

    /// `(Handbook, lines 3-9)` or `[L3]`.
    fn ends_in_lines(&self) -> bool {
        text::words(self.inner).any(|(span, word)| {
            let number = word.strip_prefix('L').filter(|_| self.is_square());
            let is_short_form = number.is_some_and(|number| number.parse::<u32>().is_ok());
            let lines = || lines_at_start(&self.inner[span.start..], true);
            (is_short_form || text::is_among("line lines", word))
                && lines().is_some_and(|(_, rest)| rest.is_empty())
        })
    }
}

/// The start of a mark that is never closed, or that Markdown does not read as one.
fn broken_mark(words: &str) -> Option<&str> {
    let at = words.find('^').filter(|_| reply::has_mark(words))?;
    Some(&words[words.floor_char_boundary(at.saturating_sub(1))..])
}

/// A raised digit that follows a clause, and so is no exponent.
fn superscript(words: &str) -> Option<&str> {
    let (before, rest) = words.split_at(words.find(SUPERSCRIPTS)?);
    before.ends_with(['.', ',']).then_some(rest)
}

fn excerpt(found: &str) -> String {
    text::shorten(&text::one_line(found), LONGEST_EXCERPT).into_owned()
}

fn warn_of_uncited(prose: &Prose, draft: &Draft, findings: &mut Findings) {
    for block in &prose.page.body().blocks {
        let written = prose.written(&block.span);
        let is_long = block.kind == BlockKind::Paragraph && written.len() > SHORTEST_UNCITED;
        if is_long && !written.contains('^') && prose.is_new(&block.span, &draft.before) {
            let why = format!("it cites nothing: {}", excerpt(written));
            let line = prose.line(block.span.start);
            findings.add(PARAGRAPH_UNCITED, &draft.file, line, why);
        }
    }
}

/// The sentences of some prose and all its other text, each with whether it has a real citation.
fn stretches(prose: &Prose) -> Vec<(Range<usize>, bool)> {
    use BlockKind::{Code, Html, TableHead};
    let body = prose.page.body();
    let sentences = prose.page.statements().into_iter();
    let sentences = sentences.map(|sentence| (sentence.span, !sentence.markers.is_empty()));
    let blocks = body.blocks.iter();
    let others = blocks
        .filter(|block| matches!(block.kind, TableHead | Html | Code))
        .map(|block| &block.span)
        .chain(body.headings.iter().map(|heading| &heading.span))
        .chain(body.comments.overlapping(0..prose.end))
        .map(|span| (span.clone(), false));
    sentences.chain(others).collect()
}

/// Some prose less its marks and its code, and that code. A link that may lead to a source is spelled out, and any
/// other is only its words.
fn readable<'a>(
    prose: &'a Prose,
    span: &Range<usize>,
    leads_to_page: impl Fn(&Link) -> bool,
) -> (String, Vec<&'a str>) {
    let body = prose.page.body();
    let whole = prose.written(span);
    let place = |at: usize| at.clamp(span.start, span.end) - span.start;
    let within = |inner: &Range<usize>| place(inner.start)..place(inner.end);
    let mut code = Vec::new();
    let mut edits: Vec<Edit> = Vec::new();
    for hidden in body.hidden.overlapping(span.clone()) {
        if !body.comments.contains(hidden.start) {
            code.push(&whole[within(hidden)]);
            edits.push((within(hidden), " ".to_owned()));
        }
    }
    for mark in &body.markers {
        if span.contains(&mark.span.start) {
            edits.push((within(&mark.span), " ".to_owned()));
        }
    }
    for link in body.links_in(span.clone()) {
        let words = if leads_to_page(link) || is_plain(prose, link) {
            "a link".to_owned()
        } else {
            format!("[{}] [{}]", link.text, paths::decode(&link.href))
        };
        edits.push((within(&link.span), words));
    }
    (text::splice(whole, edits).replace('\\', ""), code)
}

/// Whether a link is no citation by its very form.
fn is_plain(prose: &Prose, link: &Link) -> bool {
    let before = &prose.page.text[..link.span.start];
    let is_embed = before.ends_with('!') || prose.written(&link.span).starts_with('!');
    // A name with no page yet is a link all the same, unless it trails a sentence as a citation does.
    let is_name = link.by_name && !link.href.contains([':', '#', '.']);
    is_embed || (is_name && !before.trim_end_matches(' ').ends_with(['.', '(']))
}
