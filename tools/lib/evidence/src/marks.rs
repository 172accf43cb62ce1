//! Reading the citations that stand in a page, in any of the styles in use.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;

use okf_bundle::links::{self, State as LinkState, Target};
use okf_bundle::resource::parse_lines;
use okf_bundle::{Bundle, Lines, Page, Statement};
use okf_text::markdown::{BlockKind, Footnote, Link, Marker, plain_text};
use okf_text::paths;
use rustc_hash::FxHashMap;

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

/// False if a page surely has neither a mark nor a list of citations. It is not parsed for that.
pub fn may_stand_in(page: &Page) -> bool {
    page.text.contains('^') || page.text.contains("itations")
}

/// What it takes for a page to cease to cite some files.
#[derive(Default)]
pub struct Uncited {
    pub edits: Vec<(Range<usize>, String)>,
    /// The labels of the footnotes whose marks go.
    pub labels: Vec<String>,
}

/// Takes the files for which `goes` holds out of all the marks of a page.
pub fn uncite(
    bundle: &Bundle,
    file: &str,
    page: &Page,
    goes: &dyn Fn(&std::path::Path) -> bool,
) -> Uncited {
    let (reader, mut footnotes, mut uncited) = (
        Reader::new(bundle, file, page),
        FxHashMap::default(),
        Uncited::default(),
    );
    let spelled = |mark: &Mark| match mark.lines {
        Some(lines) => format!(
            "{}:{}",
            mark.resource,
            okf_bundle::resource::spell_lines(lines)
        ),
        None => mark.resource.clone(),
    };
    for marker in &page.body().markers {
        let marks = reader.of_marker(marker, &mut footnotes);
        let staying = marks
            .iter()
            .filter(|it| !matches!(&it.cited, Cited::File(path) if goes(path)));
        match Vec::from_iter(staying.map(spelled)) {
            staying if staying.len() == marks.len() => continue,
            staying if staying.is_empty() => {
                uncited.edits.push((marker.span.clone(), String::new()))
            }
            staying => uncited
                .edits
                .push((marker.label.clone(), staying.join(", "))),
        }
        uncited.labels.extend(
            marker
                .is_footnote
                .then(|| page.text[marker.label.clone()].to_owned()),
        );
    }
    uncited
}

/// Reads the citations of one page.
pub struct Reader<'a> {
    bundle: &'a Bundle,
    file: &'a str,
    page: &'a Page,
    field_links: OnceCell<Vec<Link>>,
}

impl<'a> Reader<'a> {
    pub fn new(bundle: &'a Bundle, file: &'a str, page: &'a Page) -> Reader<'a> {
        Reader {
            bundle,
            file,
            page,
            field_links: OnceCell::new(),
        }
    }

    /// What the page itself cites, each with the place of its sentence.
    pub fn of_sentences(&self, sentences: &[Statement]) -> Vec<(usize, Mark)> {
        let list = self.list_of_citations();
        let mut footnotes = FxHashMap::<&str, Mark>::default();
        let mut marks = Vec::new();
        for (at, sentence) in sentences.iter().enumerate() {
            for marker in sentence.markers {
                let own = self.of_marker(marker, &mut footnotes);
                marks.extend(own.into_iter().map(|mark| (at, mark)));
            }
            let (start, block) = (sentence.span.start, &sentence.block);
            let opens_entry = list.contains(&start) && start == block.span.start;
            let is_entry =
                matches!(block.kind, BlockKind::Item(_)) || sentence.text.starts_with('[');
            if opens_entry && is_entry && sentence.markers.is_empty() {
                marks.push((at, self.of_entry(block.span.clone())));
            }
        }
        marks
    }

    /// The span of the section `# Citations`, which is empty if there is none.
    fn list_of_citations(&self) -> Range<usize> {
        let body = self.page.body();
        let mut titles = body.headings.iter().map(|heading| heading.text.trim());
        let at = titles.position(|title| title.eq_ignore_ascii_case("citations"));
        at.map_or(0..0, |at| body.section(at, self.page.text.len()))
    }

    /// The sources that a mark cites. `^[inferred]` and an inline footnote cite none. Each label is read only once.
    fn of_marker(&self, marker: &Marker, known: &mut FxHashMap<&'a str, Mark>) -> Vec<Mark> {
        if !marker.is_footnote {
            return self.inline_list(marker.label.clone()).unwrap_or_default();
        }
        let label = &self.page.text[marker.label.clone()];
        let mark = known.entry(label).or_insert_with(|| self.of_label(label));
        vec![mark.clone()]
    }

    /// What `[^label]` cites: the entry under `sources` with that id, or else what its footnote gives.
    fn of_label(&self, label: &str) -> Mark {
        let source = self.page.source_with_id(label);
        if let Some(resource) = source.and_then(|source| source.resource) {
            return self.of_listed(resource);
        }
        let mut footnotes = self.page.body().footnotes.iter();
        match footnotes.find(|footnote| footnote.label.eq_ignore_ascii_case(label)) {
            Some(footnote) => self.of_footnote(footnote),
            None => Mark {
                cited: Cited::Nothing,
                ..self.named(&format!("[^{label}]"), None)
            },
        }
    }

    /// The `resource` of an entry under `sources`.
    fn of_listed(&self, resource: &str) -> Mark {
        let mut mark = self.named(resource, self.bundle.field(self.file, resource));
        if mark.lines.is_some() {
            let read = || okf_bundle::field_links(self.page);
            let links = self.field_links.get_or_init(read);
            let link = links.iter().find(|link| link.href == resource);
            mark.lines_span = link.and_then(|link| self.lines_in(link));
        }
        mark
    }

    /// The `L3-L9` at the end of a link.
    fn lines_in(&self, link: &Link) -> Option<Range<usize>> {
        let at = self.page.text[link.destination.clone()].rfind("#L")?;
        Some(link.destination.start + at + 1..link.destination.end)
    }

    fn named(&self, resource: &str, target: Option<Target>) -> Mark {
        let target = target.filter(|target| target.state != LinkState::External);
        let cited = match target.map(|target| self.bundle.root.path(&target.file)) {
            Some(path) if !path.is_dir() => Cited::File(path),
            _ => Cited::Elsewhere,
        };
        let (path, rest) = links::split_href(resource, true);
        let lines = rest.strip_prefix("#L").and_then(parse_lines);
        let lines = lines.filter(|_| cited != Cited::Elsewhere);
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
        let Range { start, end } = footnote.span;
        let label = self.page.text[start..end].find("]:").map_or(0, |at| at + 2);
        self.of_entry(start + label..end)
    }

    /// The source that a footnote or an item under `# Citations` gives: its first link, else a path, else its words.
    fn of_entry(&self, span: Range<usize>) -> Mark {
        let (mut mark, after) = match self.page.body().links_in(span.clone()).first() {
            Some(link) => (self.of_link(link), link.span.end.min(span.end)),
            None => (self.of_words(&self.page.text[span.clone()]), span.start),
        };
        if mark.cited != Cited::Elsewhere {
            self.add_lines_and_quote(&mut mark, after..span.end);
        }
        mark
    }

    fn of_link(&self, link: &Link) -> Mark {
        let mut mark = self.named(&link.href, self.bundle.resolve(self.file, link));
        mark.lines_span = mark.lines.and_then(|_| self.lines_in(link));
        let Range { start, end } = link.destination;
        let (name, _) = links::split_href(&self.page.text[start..end], true);
        let spelling = if link.by_name {
            Spelling::WikiLink
        } else {
            Spelling::Link
        };
        mark.name_span = (!name.is_empty()).then_some((start..start + name.len(), spelling));
        mark
    }

    /// An entry with no link. It names its source by a URL, by a path as its first word, or only in words.
    fn of_words(&self, entry: &str) -> Mark {
        let plain = plain_text(entry);
        let words = || plain.split([' ', ',']);
        let url = words().find(|word| word.contains("://"));
        let first = url.or(words().next()).unwrap_or_default();
        let target = paths::extension(first).and_then(|_| self.bundle.field(self.file, first));
        self.named(if target.is_some() { first } else { &plain }, target)
    }

    /// Reads what follows the name of a source: `§3 L142-143 — "quote"`.
    fn add_lines_and_quote(&self, mark: &mut Mark, span: Range<usize>) {
        let rest = &self.page.text[span.clone()];
        let (head, quoted) = rest.split_once(['"', '“']).unwrap_or((rest, ""));
        if let Some(at) = head.find(" L").map(|at| at + 1) {
            let mut words = head[at..].split([' ', ',', ';', ':', ')', '\r', '\n']);
            let word = words.next().unwrap_or_default().trim_end_matches('.');
            if let Some(lines) = parse_lines(word) {
                mark.lines = Some(lines);
                mark.lines_span = Some(span.start + at..span.start + at + word.len());
            }
        }
        // Other quotation marks in a footnote may hold a title.
        let is_quote = mark.lines.is_some() || head.trim_end().ends_with(['—', '–', '-']);
        let closed = quoted.split_once("\" (").or(quoted.split_once("” ("));
        let closed = closed.or(quoted.rsplit_once(['"', '”']));
        mark.quote = closed
            .filter(|_| is_quote)
            .map(|(quote, _)| quote.to_owned());
    }

    /// `a.md:1-5, 12, b.md#L3-L9`. None if the label is not such a list.
    fn inline_list(&self, label: Range<usize>) -> Option<Vec<Mark>> {
        let mut marks = Vec::<Mark>::new();
        let mut next = label.start;
        for piece in self.page.text[label].split([',', ';']) {
            let part = piece.trim();
            let start = next + piece.len() - piece.trim_start().len();
            next += piece.len() + 1;
            if let (Some(lines), Some(last)) = (parse_lines(part), marks.last()) {
                marks.push(Mark {
                    lines: Some(lines),
                    lines_span: Some(start..start + part.len()),
                    name_span: None,
                    ..last.clone()
                });
                continue;
            }
            match self.inline_source(part, start) {
                Some(mark) => marks.push(mark),
                None if marks.is_empty() => return None,
                // A page number, say.
                None => {}
            }
        }
        Some(marks)
    }

    /// One name in such a list, with any lines. It stands at `start` in the page.
    fn inline_source(&self, part: &str, start: usize) -> Option<Mark> {
        let (name, lines) = match part.rsplit_once([':', '#']) {
            Some((name, lines)) if let Some(lines) = parse_lines(lines) => (name, Some(lines)),
            _ => (links::split_href(part, true).0, None),
        };
        let name_end = start + name.len();
        Some(Mark {
            resource: name.to_owned(),
            cited: self.raw_source(name, lines.is_some())?,
            lines,
            name_span: Some((start..name_end, Spelling::Source)),
            lines_span: lines.map(|_| name_end + 1..start + part.len()),
            quote: None,
        })
    }

    /// The bundle path of the source with this name, if there is one.
    fn find_source(&self, name: &str) -> Option<String> {
        let bundle = self.bundle;
        let folders = bundle.source_folders();
        let mut places = folders.iter().map(|folder| paths::join(folder, name));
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

    /// What a name in an inline list cites. None if it is no name of a source.
    fn raw_source(&self, name: &str, has_lines: bool) -> Option<Cited> {
        let is_extension = |it: &&str| {
            (1..=8).contains(&it.len())
                && (it.starts_with(|c: char| c.is_ascii_lowercase())
                    || it.eq_ignore_ascii_case("md"))
                && it.chars().all(char::is_alphanumeric)
        };
        let has_extension = paths::extension(name).filter(is_extension).is_some();
        if !has_extension && !has_lines {
            return None;
        }
        if links::has_scheme(name) {
            return Some(Cited::Elsewhere);
        }
        // With a space in it, a name that is no file is taken for the prose of an inline footnote.
        let expected = || {
            let folder = self.bundle.source_folders().first();
            let file = paths::join(folder.map_or("sources", String::as_str), name);
            (has_extension && !name.contains(' ')).then_some(file)
        };
        let file = self.find_source(name).or_else(expected)?;
        Some(Cited::File(self.bundle.root.path(&file)))
    }
}
