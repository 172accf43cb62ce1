//! Reading the citations that stand in a page, in any of the styles in use.

use std::ops::Range;
use std::path::PathBuf;

use okf_bundle::links::{self, State as LinkState, Target};
use okf_bundle::{Bundle, Page};
use okf_text::markdown::{Footnote, Marker, plain_text};
use okf_text::paths;

use okf_bundle::Lines;
use okf_bundle::resource::parse_lines;

/// What a citation names.
#[derive(Clone, Debug, PartialEq)]
pub enum Cited {
    /// An absolute path, which may not exist.
    File(PathBuf),
    /// A URL, or a source described in words.
    Elsewhere,
    Nothing,
}

/// One source that a page cites, as the page spells it.
#[derive(Clone, Debug)]
pub struct Mark {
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
    pub fn of_marker(&self, marker: &Marker) -> Vec<Mark> {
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
                let mark = self.named(resource, self.bundle.field(self.file, resource));
                let fields = || {
                    self.field_links
                        .get_or_init(|| okf_bundle::field_links(self.page))
                };
                let listed = mark
                    .lines
                    .and_then(|_| fields().iter().find(|it| it.href == resource));
                Mark {
                    lines_span: listed.and_then(|link| self.lines_in(link)),
                    ..mark
                }
            }
            None => footnote().map_or_else(
                || Mark {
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

    fn named(&self, resource: &str, target: Option<Target>) -> Mark {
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
        Mark {
            resource,
            cited,
            lines,
            name_span: None,
            lines_span: None,
            quote: None,
        }
    }

    /// `[^1]: [[source]] §3 L142-143 — "quote"`, and looser ones.
    fn of_footnote(&self, footnote: &Footnote) -> Mark {
        let start = footnote.span.start
            + self.page.text[footnote.span.clone()]
                .find("]:")
                .map_or(0, |at| at + 2);
        self.of_entry(start..footnote.span.end)
    }

    /// The source that a footnote or an item under `# Citations` gives: its first link, else a path, else its words.
    pub fn of_entry(&self, span: Range<usize>) -> Mark {
        let text = &self.page.text;
        let (mut mark, after) = match self.page.body().links_in(span.clone()).first() {
            Some(link) => {
                let mut mark = self.named(&link.href, self.bundle.resolve(self.file, link));
                mark.lines_span = mark.lines.and_then(|_| self.lines_in(link));
                let name = link.destination.start
                    ..link.destination.start
                        + links::split_href(&text[link.destination.clone()], true)
                            .0
                            .len();
                mark.name_span = (!name.is_empty()).then_some((
                    name,
                    if link.by_name {
                        Spelling::WikiLink
                    } else {
                        Spelling::Link
                    },
                ));
                (mark, link.span.end.min(span.end))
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
        if mark.cited != Cited::Elsewhere {
            self.add_lines_and_quote(&mut mark, after..span.end);
        }
        mark
    }

    /// Reads what follows the name of a source: `§3 L142-143 — "quote"`.
    fn add_lines_and_quote(&self, mark: &mut Mark, span: Range<usize>) {
        let rest = &self.page.text[span.clone()];
        let (head, quoted) = rest.split_once(['"', '“']).unwrap_or((rest, ""));
        if let Some(at) = head.find(" L").map(|at| at + 1) {
            let word = head[at..]
                .split([' ', ',', ';', ':', ')', '\r', '\n'])
                .next();
            let word = word.unwrap_or_default().trim_end_matches('.');
            if let Some(lines) = parse_lines(word) {
                mark.lines = Some(lines);
                mark.lines_span = Some(span.start + at..span.start + at + word.len());
            }
        }
        // Other quotation marks in a footnote may hold a title.
        let is_quote = mark.lines.is_some() || head.trim_end().ends_with(['—', '–', '-']);
        let closed = quoted.split_once("\" (").or(quoted.split_once("” ("));
        let closed = closed
            .or(quoted.rsplit_once(['"', '”']))
            .filter(|_| is_quote);
        mark.quote = closed.map(|(quote, _)| quote.to_owned());
    }

    /// `a.md:1-5, 12, b.md#L3-L9`. None if the label is not such a list.
    fn inline_list(&self, label: Range<usize>) -> Option<Vec<Mark>> {
        let (mut marks, mut next) = (Vec::<Mark>::new(), label.start);
        for piece in self.page.text[label].split([',', ';']) {
            let (part, start) = (piece.trim(), next + piece.len() - piece.trim_start().len());
            let end = start + part.len();
            next += piece.len() + 1;
            marks.push(match (parse_lines(part), marks.last()) {
                (Some(lines), Some(last)) => Mark {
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
                        None if !marks.is_empty() => continue,
                        source => source?,
                    };
                    Mark {
                        lines,
                        lines_span,
                        name_span: Some((start..start + name.len(), Spelling::Source)),
                        ..source
                    }
                }
            });
        }
        Some(marks)
    }

    /// The bundle path of the source with this name, if there is one.
    fn find_source(&self, name: &str) -> Option<String> {
        let bundle = self.bundle;
        let mut places = bundle
            .source_folders()
            .iter()
            .map(|it| paths::join(it, name));
        let exists = |file: &String| {
            bundle.position(file).is_some() || (paths::leaves(file) && bundle.store.has(file))
        };
        places.find(exists).or_else(|| {
            // An exporter that renames its sources lists them by their old names, with links to the new.
            let listed = self.page.body().links.iter().rfind(|it| it.text == name);
            let listed = listed.and_then(|link| bundle.resolve(self.file, link));
            let target = listed.or_else(|| bundle.field(self.file, name))?;
            matches!(target.state, LinkState::Ok | LinkState::Outside).then_some(target.file)
        })
    }

    fn raw_source(&self, name: &str, has_lines: bool) -> Option<Mark> {
        let is_extension = |it: &&str| {
            (1..=8).contains(&it.len())
                && (it.starts_with(|c: char| c.is_ascii_lowercase())
                    || it.eq_ignore_ascii_case("md"))
                && it.chars().all(char::is_alphanumeric)
        };
        let has_extension = paths::extension(name).filter(is_extension).is_some();
        (has_extension || has_lines).then_some(())?;
        let bundle = self.bundle;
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
            Cited::File(bundle.root.path(&self.find_source(name).or_else(expected)?))
        };
        Some(Mark {
            cited,
            ..self.named(name, None)
        })
    }
}
