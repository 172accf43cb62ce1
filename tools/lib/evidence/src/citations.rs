//! Reading the citations that stand in a page, in any of the styles in use.

use std::ops::Range;
use std::path::PathBuf;

use okf_bundle::links::{self, State as LinkState, Target};
use okf_bundle::{Bundle, Page};
use okf_text::markdown::{Footnote, Marker, plain_text};
use okf_text::paths;

use crate::Lines;
use crate::resource::parse_lines;

/// What a citation names.
#[derive(Clone, Debug, PartialEq)]
pub enum Cited {
    /// An absolute path, which may not exist.
    File(PathBuf),
    /// A URL, or a source described in words.
    Elsewhere,
    Nothing,
}

/// One source that a mark cites.
#[derive(Clone, Debug)]
pub struct Citation {
    /// As written, less the lines.
    pub resource: String,
    pub cited: Cited,
    pub lines: Option<Lines>,
    /// Where and how the page spells the file's name, if that is in the mark or its footnote.
    pub name_span: Option<(Range<usize>, Spelling)>,
    /// Where the page spells the lines.
    pub lines_span: Option<Range<usize>>,
    pub quote: Option<String>,
}

/// How a citation names its file.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    /// By its path in a folder of sources.
    Source,
    Link,
    WikiLink,
}

/// Reads the citations of one page.
pub struct Reader<'a> {
    pub bundle: &'a Bundle,
    pub file: &'a str,
    pub page: &'a Page,
    field_links: std::cell::OnceCell<Vec<okf_text::markdown::Link>>,
}

impl<'a> Reader<'a> {
    pub fn new(bundle: &'a Bundle, file: &'a str, page: &'a Page) -> Reader<'a> {
        Reader {
            bundle,
            file,
            page,
            field_links: Default::default(),
        }
    }

    /// The sources that a mark cites. `^[inferred]` and an inline footnote cite none.
    pub fn of_marker(&self, marker: &Marker) -> Vec<Citation> {
        let label = &self.page.text[marker.label.clone()];
        if !marker.is_footnote {
            return self.inline_list(marker.label.clone()).unwrap_or_default();
        }
        let resource = self
            .page
            .sources()
            .find(|source| source.id == Some(label))
            .and_then(|source| source.resource);
        let footnote = || {
            self.page
                .body()
                .footnotes
                .iter()
                .find(|footnote| footnote.label.eq_ignore_ascii_case(label))
        };
        vec![match resource {
            Some(resource) => {
                let citation = self.named(resource, self.bundle.field(self.file, resource));
                let fields = || {
                    self.field_links
                        .get_or_init(|| okf_bundle::field_links(self.page))
                };
                let listed = citation
                    .lines
                    .and_then(|_| fields().iter().find(|it| it.href == resource));
                Citation {
                    lines_span: listed.and_then(|link| self.lines_in(link)),
                    ..citation
                }
            }
            None => footnote().map_or_else(
                || Citation {
                    cited: Cited::Nothing,
                    ..self.named(&format!("[^{label}]"), None)
                },
                |it| self.of_footnote(it),
            ),
        }]
    }

    /// The `L3-L9` at the end of a link.
    fn lines_in(&self, link: &okf_text::markdown::Link) -> Option<Range<usize>> {
        self.page.text[link.destination.clone()]
            .rfind("#L")
            .map(|at| link.destination.start + at + 1..link.destination.end)
    }

    fn named(&self, resource: &str, target: Option<Target>) -> Citation {
        let cited = match target.filter(|target| target.state != LinkState::External) {
            Some(target) => Some(self.bundle.root.path(&target.file))
                .filter(|path| !path.is_dir())
                .map_or(Cited::Elsewhere, Cited::File),
            None => Cited::Elsewhere,
        };
        let (path, rest) = links::split_href(resource, true);
        let lines = rest
            .strip_prefix("#L")
            .and_then(parse_lines)
            .filter(|_| cited != Cited::Elsewhere);
        let resource = if lines.is_some() { path } else { resource }.to_owned();
        Citation {
            resource,
            cited,
            lines,
            name_span: None,
            lines_span: None,
            quote: None,
        }
    }

    /// `[^1]: [[source]] §3 L142-143 — "quote"`, and looser ones.
    fn of_footnote(&self, footnote: &Footnote) -> Citation {
        let start = footnote.span.start
            + self.page.text[footnote.span.clone()]
                .find("]:")
                .map_or(0, |at| at + 2);
        self.of_entry(start..footnote.span.end)
    }

    /// The source that a footnote or an item under `# Citations` gives: its first link, else a path, else its words.
    pub fn of_entry(&self, span: Range<usize>) -> Citation {
        let text = &self.page.text;
        let (mut citation, after) = match self.page.body().links_in(span.clone()).first() {
            Some(link) => {
                let mut citation = self.named(&link.href, self.bundle.resolve(self.file, link));
                citation.lines_span = citation.lines.and_then(|_| self.lines_in(link));
                let name = link.destination.start
                    ..link.destination.start
                        + links::split_href(&text[link.destination.clone()], true)
                            .0
                            .len();
                citation.name_span = (!name.is_empty()).then_some((
                    name,
                    if link.by_name {
                        Spelling::WikiLink
                    } else {
                        Spelling::Link
                    },
                ));
                (citation, link.span.end.min(span.end))
            }
            None => {
                let words = plain_text(&text[span.clone()]);
                let first = words
                    .split([' ', ','])
                    .find(|word| word.contains("://"))
                    .or(words.split([' ', ',']).next())
                    .unwrap_or_default();
                let target =
                    paths::extension(first).and_then(|_| self.bundle.field(self.file, first));
                (
                    self.named(if target.is_some() { first } else { &words }, target),
                    span.start,
                )
            }
        };
        if citation.cited != Cited::Elsewhere {
            let rest = &text[after..span.end];
            let (head, quoted) = rest.split_once(['"', '“']).unwrap_or((rest, ""));

            for (at, _) in head.match_indices(" L").take(1) {
                let word = head[at + 1..]
                    .split([' ', ',', ';', ':', ')', '\r', '\n'])
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches('.');
                if let Some(lines) = parse_lines(word) {
                    (citation.lines, citation.lines_span) = (
                        Some(lines),
                        Some(after + at + 1..after + at + 1 + word.len()),
                    );
                }
            }
            // Other quotation marks in a footnote may hold a title.
            let is_quote = citation.lines.is_some() || head.trim_end().ends_with(['—', '–', '-']);
            let closed = quoted
                .split_once("\" (")
                .or(quoted.split_once("” ("))
                .or(quoted.rsplit_once(['"', '”']));
            citation.quote = closed
                .filter(|_| is_quote)
                .map(|(quote, _)| quote.to_owned());
        }
        citation
    }

    /// `a.md:1-5, 12, b.md#L3-L9`. None if the label is not such a list.
    fn inline_list(&self, label: Range<usize>) -> Option<Vec<Citation>> {
        let (mut citations, mut next) = (Vec::<Citation>::new(), label.start);
        for piece in self.page.text[label].split([',', ';']) {
            let (part, start) = (piece.trim(), next + piece.len() - piece.trim_start().len());
            let end = start + part.len();
            next += piece.len() + 1;
            citations.push(match (parse_lines(part), citations.last()) {
                (Some(lines), Some(last)) => Citation {
                    lines: Some(lines),
                    lines_span: Some(start..end),
                    name_span: None,
                    ..last.clone()
                },
                _ => {
                    let ranged = part
                        .rsplit_once([':', '#'])
                        .and_then(|(name, lines)| Some((name, parse_lines(lines)?)));
                    let name = ranged.map_or_else(|| links::split_href(part, true).0, |it| it.0);
                    let (lines, lines_span) = (
                        ranged.map(|it| it.1),
                        ranged.map(|_| start + name.len() + 1..end),
                    );
                    let source = match self.raw_source(name, lines.is_some()) {
                        // A page number, say.
                        None if !citations.is_empty() => continue,
                        source => source?,
                    };
                    Citation {
                        lines,
                        lines_span,
                        name_span: Some((start..start + name.len(), Spelling::Source)),
                        ..source
                    }
                }
            });
        }
        Some(citations)
    }

    fn raw_source(&self, name: &str, has_lines: bool) -> Option<Citation> {
        let is_extension = |it: &&str| {
            (1..=8).contains(&it.len())
                && (it.starts_with(|c: char| c.is_ascii_lowercase())
                    || it.eq_ignore_ascii_case("md"))
                && it.chars().all(char::is_alphanumeric)
        };
        let has_extension = paths::extension(name).filter(is_extension).is_some();
        (has_extension || has_lines).then_some(())?;
        let bundle = self.bundle;
        let mut places = bundle
            .source_folders()
            .iter()
            .map(|folder| paths::join(folder, name));
        // An exporter that renames its sources lists them by their old names, with links to the new.
        let listed = || {
            self.page
                .body()
                .links
                .iter()
                .rfind(|link| link.text == name)
                .and_then(|link| bundle.resolve(self.file, link))
        };
        let found = places
            .find(|file| {
                bundle.position(file).is_some() || (paths::leaves(file) && bundle.store.has(file))
            })
            .or_else(|| {
                listed()
                    .or_else(|| bundle.field(self.file, name))
                    .filter(|it| matches!(it.state, LinkState::Ok | LinkState::Outside))
                    .map(|it| it.file)
            });
        // With a space in it, a name that is no file is taken for the prose of an inline footnote.
        let expected = || {
            (has_extension && !name.contains(' ')).then(|| {
                paths::join(
                    bundle
                        .source_folders()
                        .first()
                        .map_or("sources", String::as_str),
                    name,
                )
            })
        };
        let cited = if links::has_scheme(name) {
            Cited::Elsewhere
        } else {
            Cited::File(bundle.root.path(&found.or_else(expected)?))
        };
        Some(Citation {
            cited,
            ..self.named(name, None)
        })
    }
}
