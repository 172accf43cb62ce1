//! The figures of a report: finding them, making a run of each, and writing in what was attested.

mod bare;
mod fill;
mod slips;
mod wording;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use okf_bundle::figure::Address;
use okf_bundle::links::{has_scheme, split_href};
use okf_bundle::{Bundles, Page, PageRef, Roots, files};
use okf_stream::{Cache, Record, trouble};
use okf_text::markdown::{Link, Spans, table};
use okf_text::yaml::Node;
use okf_text::{limits, paths, text};
use serde::Serialize;

use crate::bind::{self, Bound};

pub use bare::BareAmount;
pub use fill::Filler;
pub(crate) use wording::Direction;
use wording::Wording;

/// A Markdown file, in a wiki or not.
pub struct Report {
    path: PathBuf,
    page: Page,
    /// The wiki is listed only for a link by name.
    bundles: Bundles,
}

/// An amount or a table that claims to come from a computation.
struct Figure {
    line: usize,
    href: String,
    /// The link, or the comment with its table.
    span: Range<usize>,
    /// The text of the link, or the rows of the table with its head first.
    shown: Node,
    /// Where each piece of `shown` is spelled.
    places: Vec<Range<usize>>,
    wording: Wording,
    computation: Result<PageRef>,
}

/// What a run says of the figure that it is for.
#[derive(Serialize)]
struct Origin<'a> {
    shown: &'a Node,
    #[serde(flatten)]
    wording: &'a Wording,
    href: &'a str,
    report: &'a str,
    report_line: usize,
}

impl Report {
    /// Reads a report.
    pub fn read(path: &Path) -> Result<Report> {
        let text =
            files::read_text(path, limits::PAGE).with_context(|| path.display().to_string())?;
        Ok(Report {
            path: path.to_owned(),
            page: Page::parse(text),
            bundles: Bundles::default(),
        })
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The file that a link names, as it would be found from a page of the wiki.
    fn target(&self, roots: &mut Roots, written: &str) -> PathBuf {
        let decoded = paths::decode(written);
        let file = if decoded.ends_with(".md") {
            decoded.into_owned()
        } else {
            format!("{decoded}.md")
        };
        let beside = self.path.parent().unwrap_or(Path::new("")).join(&file);
        let in_project = file.strip_prefix("repo://");
        if in_project.is_none() && !file.starts_with('/') {
            return beside;
        }
        let wikis = [roots.of(&self.path, None), roots.for_new_pages()]
            .into_iter()
            .flatten();
        let mut paths = wikis.map(|root| {
            in_project.map_or_else(|| root.path(&file[1..]), |it| root.project.join(it))
        });
        paths.find(|it| it.exists()).unwrap_or(beside)
    }

    /// The file that `[[name]]` means, in the report's own wiki or else in the project's.
    fn named(&self, roots: &mut Roots, name: &str) -> Option<PathBuf> {
        let own = roots.locate(&self.path, None).ok();
        let own = own
            .filter(|at| okf_bundle::is_root(&at.root.dir))
            .map(|at| (at.root, at.file));
        let link = okf_text::markdown::wiki_link(&format!("[[{name}]]"), 0)?;
        let mut wikis = own
            .into_iter()
            .chain(roots.for_new_pages().map(|root| (root, String::new())));
        wikis.find_map(|(root, from)| {
            let target = self.bundles.of(&root).resolve(&from, &link)?;
            target
                .position
                .map(|_| PathBuf::from(root.show(&target.file)))
        })
    }

    /// The computation that a link leads to. None for any other link. One that is meant for a computation and misses
    /// is an error, or a slip in a path would let a figure go unchecked.
    fn computation(&self, roots: &mut Roots, link: &Link) -> Option<Result<PageRef>> {
        let (path, rest) = split_href(&link.href, false);
        let is_elsewhere = path.is_empty() || (has_scheme(path) && !path.starts_with("repo://"));
        if (is_elsewhere && !link.by_name) || self.page.text[link.span.clone()].starts_with('!') {
            return link
                .is_table_mark()
                .then(|| Err(anyhow!("`{}` is no page of a wiki", link.href)));
        }
        let target = match link.by_name {
            true => self.named(roots, path).unwrap_or_default(),
            false => self.target(roots, path),
        };
        let is_meant = link.is_table_mark() || rest.starts_with('?');
        if !target.exists() {
            return (is_meant || path.ends_with(".md"))
                .then(|| Err(anyhow!("nothing is at `{path}`")));
        }
        let page = Page::from_bytes(files::read(&target, limits::PAGE));
        (is_meant || page.error.is_some() || page.is_computation())
            .then(|| roots.locate(&target, None))
    }

    /// The figure of a link that has the form of one.
    fn figure(&self, link: &Link, label: Range<usize>, computation: Result<PageRef>) -> Figure {
        let (text, body) = (&self.page.text, self.page.body());
        let mut figure = Figure {
            line: self.page.line_of(link.span.start),
            href: link.href.clone(),
            span: link.span.clone(),
            shown: link.text.trim().into(),
            places: vec![label],
            wording: Wording::default(),
            computation,
        };
        if link.is_table_mark() {
            let rows = table::rows(text, body.blocks_in(link.span.end..text.len()));
            let width = rows.first().map_or(0, |head| head.cells.len());
            let cells = |row: &table::Row| -> Vec<Range<usize>> {
                (0..width)
                    .map(|at| {
                        row.cells
                            .get(at)
                            .cloned()
                            .unwrap_or(row.span.end..row.span.end)
                    })
                    .collect()
            };
            let words =
                |row| Node::texts(cells(row).into_iter().map(|cell| table::words(&text[cell])));
            figure.shown = Node::List(rows.iter().map(words).collect());
            let heads = figure.shown.items().first().map_or(&[][..], Node::items);
            figure.wording =
                Wording::of_table(&self.page, &link.span, heads.iter().filter_map(Node::text));
            figure.places = rows.iter().flat_map(cells).collect();
            figure.span.end = rows.last().map_or(link.span.end, |last| last.span.end);
            let is_next = |head: &table::Row| {
                text[link.span.end..head.span.start]
                    .trim_matches([' ', '\t', '\r', '\n', '>'])
                    .is_empty()
            };
            if !rows.first().is_some_and(is_next) {
                figure.computation = Err(anyhow!("no table follows the comment"));
            }
        }
        figure
    }

    /// A link with its words, and where those are spelled. The scan of a page leaves out the words of `<a href>`.
    fn labelled(&self, link: &Link) -> (Link, Range<usize>) {
        let (text, span) = (&self.page.text, link.span.clone());
        let written = &text[span.clone()];
        let is_tag = written
            .get(..2)
            .is_some_and(|it| it.eq_ignore_ascii_case("<a"))
            && written[2..].starts_with(char::is_whitespace);
        if !is_tag {
            let start = written.find('|').filter(|_| link.by_name).unwrap_or(0) + 1;
            let end = written.find(']').unwrap_or(1).max(start);
            let words = if link.by_name {
                table::words(&link.text)
            } else {
                link.text.clone()
            };
            return (
                Link {
                    text: words,
                    ..link.clone()
                },
                span.start + start..span.start + end,
            );
        }
        let closing = text[span.end..].match_indices("</").find(|(at, _)| {
            text[span.end + at + 2..]
                .get(..2)
                .is_some_and(|it| it.eq_ignore_ascii_case("a>"))
        });
        let label = span.end..span.end + closing.map_or(0, |(at, _)| at);
        let words = table::words(&text[label.clone()]);
        (
            Link {
                span: span.start..label.end,
                href: link.href.replace("&amp;", "&"),
                text: words,
                ..link.clone()
            },
            label,
        )
    }

    /// Every figure, in order.
    fn figures(&self, roots: &mut Roots) -> Vec<Figure> {
        let misspelled = |(at, why): (usize, &'static str)| Figure {
            line: self.page.line_of(at),
            href: String::new(),
            span: at..at,
            shown: Node::Null,
            places: Vec::new(),
            wording: Wording::default(),
            computation: Err(anyhow!(why)),
        };
        let mut figures: Vec<Figure> = slips::misspelled(&self.page)
            .into_iter()
            .map(misspelled)
            .collect();
        let links = self
            .page
            .body()
            .links
            .iter()
            .map(|link| self.labelled(link));
        for (link, label) in links {
            if link.has_form_of_figure() {
                figures.extend(
                    self.computation(roots, &link)
                        .map(|it| self.figure(&link, label, it)),
                );
            } else if let Some(fault) = self.unchecked_number(roots, &link) {
                figures.push(self.figure(&link, label, Err(fault)));
            }
        }
        figures.sort_by_key(|figure| figure.span.start);
        let spans = Spans::new(figures.iter().map(|it| it.span.clone()).collect());
        for figure in figures.iter_mut().filter(|it| it.computation.is_ok()) {
            match figure
                .shown
                .text()
                .map(|shown| Wording::around(&self.page, &figure.span, shown, &spans))
            {
                Some(Ok(wording)) => figure.wording = wording,
                Some(Err(error)) => figure.computation = Err(error),
                None => {}
            }
        }
        figures
    }

    /// Why a link is refused that leads to a computation, and shows a number that is not an amount alone.
    fn unchecked_number(&self, roots: &mut Roots, link: &Link) -> Option<anyhow::Error> {
        let computation =
            slips::shows_number(link, "").then(|| self.computation(roots, link))??;
        // Any page may be missing, or be linked to by a name with a number in it.
        let is_meant = match computation {
            Ok(at) => slips::shows_number(link, at.read().title(&at.file)),
            Err(_) => link.href.contains('?'),
        };
        let words = text::shorten(&link.text, 60);
        is_meant.then(|| anyhow!("the number in `{words}` cannot be checked; make the amount the whole text of the link"))
    }

    /// A `run` for each figure. One that cannot be bound has an `error`, so that it is refused further down the pipe.
    pub fn runs(&self, roots: &mut Roots) -> Vec<Record> {
        let (name, contracts) = (self.name(), Cache::default());
        let run = |figure: Figure| {
            let origin = Origin {
                shown: &figure.shown,
                wording: &figure.wording,
                href: &figure.href,
                report: &name,
                report_line: figure.line,
            };
            let bound = figure.computation.and_then(|at| {
                let address = Address::read(&figure.href)?;
                ensure!(
                    address.column.is_none() || figure.shown.text().is_some(),
                    "a table is attested whole, so it names no cell"
                );
                let contract = contracts.get(at.path(), || bind::load(&at));
                Bound::new(
                    &at,
                    contract
                        .as_ref()
                        .as_ref()
                        .map_err(|error| anyhow!("{error:#}"))?,
                    &address.values,
                )
            });
            let record = bound.map(|it| Record::of(&it)).unwrap_or_else(|error| {
                trouble(format!("{name}:{}: {error:#}", figure.line));
                Record::of(&Node::mapping([
                    ("kind", "run"),
                    ("error", &format!("{error:#}")),
                ]))
            });
            record.with(&origin)
        };
        self.figures(roots).into_iter().map(run).collect()
    }
}
