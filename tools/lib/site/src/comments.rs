//! Where the comments of a text are: Obsidian's, HTML's and Liquid's, and those within diagrams and formulas.

use std::ops::Range;

use okf_bundle::Page;
use okf_ingest::catalogue::LISTING;
use okf_text::markdown::{self, Block, BlockKind, Spans};
use okf_text::text;

use crate::body::{blocks, code_language};

/// Those of Obsidian, HTML, Kramdown, MDX and CriticMarkup.
const FENCES: [(&str, &str); 5] = [
    ("%%", "%%"),
    ("<!--", "-->"),
    ("{::comment}", "{:/"),
    ("{/*", "*/}"),
    ("{>>", "<<}"),
];

/// Liquid's `{% comment %}…{% endcomment %}` and `{% # … %}`, with any spaces and dashes.
fn of_liquid(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let (mut comments, mut open) = (Vec::new(), None);
    let mut at = span.start;
    while let Some((before, rest)) = text[at..span.end].split_once("{%") {
        let Some((tag, _)) = rest.split_once("%}") else {
            break;
        };
        let start = at + before.len();
        at = start + tag.len() + 4;
        match tag.trim_matches(|c: char| c == '-' || c.is_whitespace()) {
            "comment" => _ = open.get_or_insert(start),
            "endcomment" => comments.extend(open.take().map(|from| from..at)),
            name if name.starts_with('#') => comments.push(start..at),
            _ => {}
        }
    }
    comments
}

/// The comments that open within `span`, where `is_live` says that one can. Whatever closes one counts, also in code.
fn fenced(text: &str, span: Range<usize>, is_live: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut comments = of_liquid(text, span.clone());
    comments.retain(|it| is_live(it.start));
    for (open, close) in FENCES {
        let mut at = span.start;
        while let Some(start) = text[at..span.end].find(open).map(|it| at + it) {
            at = start + open.len();
            if !is_live(start) {
                continue;
            }
            let Some(length) = text[at..span.end].find(close) else {
                // Obsidian hides all that follows a comment which is never closed. In `100%%` there is none.
                if open == "%%" && !text[..start].ends_with(|c: char| c.is_ascii_digit()) {
                    comments.push(start..span.end);
                }
                break;
            };
            at += length + close.len();
            at += ["comment}", "}"]
                .iter()
                .find(|it| close == "{:/" && text[at..span.end].starts_with(*it))
                .map_or(0, |it| it.len());
            comments.push(start..at);
        }
    }
    comments
}

/// In Mermaid `%%` hides the rest of its line, and in TeX `%` does.
fn to_line_ends(text: &str, span: Range<usize>, sign: &str) -> Vec<Range<usize>> {
    let comment = |(start, line): (usize, &str)| {
        let mut signs = line.match_indices(sign).map(|(at, _)| at);
        let at = signs.find(|at| {
            !line[..*at].ends_with('\\') && !line[..*at].ends_with(|c: char| c.is_ascii_digit())
        })?;
        let is_setting =
            line[at..].starts_with("%%{") || line[..at].ends_with('}') && line[at..].trim() == "%%";
        let end = line.trim_end().len().max(at);
        (!is_setting).then_some(start + at..start + end)
    };
    text::lines_with_offsets(&text[..span.end], span.start)
        .filter_map(comment)
        .collect()
}

fn in_diagram(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let lines = text::lines_with_offsets(&text[..span.end], span.start);
    let alone: Vec<usize> = lines
        .filter(|(_, line)| line.trim() == "%%")
        .map(|(at, _)| at)
        .collect();
    let between = alone.chunks_exact(2).map(|pair| pair[0]..pair[1]);
    let of_html = fenced(text, span.clone(), |at| !text[at..].starts_with('%'));
    between
        .chain(of_html)
        .chain(to_line_ends(text, span, "%%"))
        .collect()
}

/// The comments of a page's body, less the two kinds that the site itself reads.
pub fn of_page(page: &Page) -> Spans {
    let (text, body) = (&page.text, page.body());
    let is_live = |at: usize| {
        // A path may end in a backslash, so it takes `\%\%` to escape Obsidian's sign.
        let is_escaped = text[..at].ends_with("<code>")
            || (text[..at].ends_with('\\') && !text[at..].starts_with('%'));
        !is_escaped && (!body.hidden.contains(at) || body.comments.contains(at))
    };
    let mut comments = fenced(text, page.body_start..text.len(), is_live);
    // Where a backslash has put the scan's pairs out of step, its comments are the text between ours.
    let is_in_step = !text.contains("\\%%");
    let scanned = body.comments.overlapping(0..text.len()).iter().cloned();
    comments.extend(scanned.filter(|span| is_in_step || text[span.start..].starts_with('<')));
    // `[//]: # (A remark)`
    for definition in &body.definitions {
        if definition.href == "#" && text[definition.span.clone()].starts_with("[//]") {
            comments.push(definition.span.clone());
        }
    }
    for block in &body.blocks {
        if text[block.span.clone()].contains(['%', '<']) {
            comments.extend(in_block(page, block));
        }
    }
    let formulas = blocks::formulas(page).into_iter();
    comments.extend(formulas.flat_map(|it| to_line_ends(text, it.start..it.end - 2, "%")));
    comments.retain(|span| !is_ours(page, span));
    Spans::new(comments)
}

/// The comments that only a block of its kind can have.
fn in_block(page: &Page, block: &Block) -> Vec<Range<usize>> {
    let (text, span) = (&page.text, block.span.clone());
    if block.kind != BlockKind::Code {
        return in_formulas(page, span);
    }
    match code_language(&markdown::code_of(text, block).0).as_str() {
        "mermaid" => in_diagram(text, span),
        "math" => to_line_ends(text, span, "%"),
        // The Admonition plugin shows such a block as Markdown.
        name if name.starts_with("ad-") => fenced(text, span, |_| true),
        _ => Vec::new(),
    }
}

/// The comments between each pair of `$$`.
fn in_formulas(page: &Page, span: Range<usize>) -> Vec<Range<usize>> {
    let signs = page.text[span.clone()].match_indices("$$");
    let signs: Vec<usize> = signs.map(|(at, _)| span.start + at).collect();
    let formulas = signs.chunks_exact(2).map(|pair| pair[0]..pair[1]);
    let live = formulas.filter(|formula| !page.body().hidden.contains(formula.start));
    live.flat_map(|formula| to_line_ends(&page.text, formula, "%"))
        .collect()
}

/// Whether a comment marks a listing, or a table of figures.
fn is_ours(page: &Page, span: &Range<usize>) -> bool {
    let inner = page.text[span.clone()].trim_start_matches("<!-- ");
    let link = page.body().links_in(span.clone()).first();
    inner.trim_start_matches('/').strip_suffix(" -->") == Some(LISTING)
        || link.is_some_and(|link| link.span == *span && link.is_table_mark())
}

fn without_those(text: &str, is_live: impl Fn(usize) -> bool) -> String {
    let comments = Spans::new(fenced(text, 0..text.len(), is_live));
    let edits = comments.overlapping(0..text.len()).iter();
    text::splice(text, edits.map(|it| (it.clone(), String::new())).collect())
}

/// A value of frontmatter, or a statement, without its comments.
pub fn without(words: &str) -> String {
    without_those(words, |_| true)
}

/// An SVG picture without its comments.
pub fn without_html(markup: &str) -> String {
    without_those(markup, |at| markup[at..].starts_with('<'))
}

/// Whether some lines may start or end within a comment, so that [`blanked`] cannot tell which words it has.
pub fn may_be_cut(lines: &str) -> bool {
    lines.matches("%%").count() % 2 == 1
        || lines.matches("<!--").count() != lines.matches("-->").count()
}

/// The text of a source without its comments. Every line keeps its number.
pub fn blanked(source: &str) -> String {
    let page = Page::plain(source.to_owned());
    let mut comments = of_page(&page).overlapping(0..source.len()).to_vec();
    // Its lines are shown as they are, so nothing says that an indented one is code.
    for (start, line) in text::lines_with_offsets(source, 0) {
        let end = start + line.len();
        let is_closed =
            |span: &Range<usize>| span.end < end || line.trim_end().ends_with(['%', '>']);
        let in_line = fenced(source, start..end, |_| true);
        comments.extend(in_line.into_iter().filter(is_closed));
    }
    let comments = Spans::new(comments);
    let line_ends = |span: &Range<usize>| {
        let count = source[span.clone()].matches('\n').count();
        (span.clone(), "\n".repeat(count))
    };
    let edits = comments.overlapping(0..source.len()).iter().map(line_ends);
    text::splice(source, edits.collect())
}
