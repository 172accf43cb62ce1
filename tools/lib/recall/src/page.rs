//! A page as passages: its statements, each with its evidence and what speaks against it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use okf_bundle::ledger::Successor;
use okf_bundle::{Author, Bundle, Claim, Claims, Lines, Page, PageRef, Statement, contradiction};
use okf_evidence::report::EvidenceRecord;
use okf_evidence::{Assessor, Checked, Doubt, Piece, Standing, State};
use okf_ingest::catalogue::{IMPORT, LISTING};
use okf_ingest::module::NEIGHBOURS;
use okf_stream::{Record, trouble};
use okf_text::markdown::{self, BlockKind};
use okf_text::period::Period;
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;

use crate::passage::{Head, Passage, Shape, Tie};
use crate::sources::Sources;
use crate::words;

/// The fields that are about a page, and not about its subject.
const BOOKKEEPING: &str = "alias aliases audit categories chunks contradictions cssclasses created date drafted \
    generated id modified okf_version private publish sources stale_after status superseded_by supersedes tags title \
    type updated verified written_by";

/// Where a statement is cited from.
pub struct Cited {
    /// The number of the source, if it is one that is searched.
    pub source: Option<usize>,
    /// The path that opens it, or else its address.
    pub path: String,
    /// Where they are now. None for a whole file.
    pub lines: Option<Lines>,
    /// Whether the lines still say what they did.
    pub stands: bool,
    pub is_pinned: bool,
    pub record: Record,
}

/// What a page knows of a statement, besides its words.
#[derive(Default)]
pub struct Backing {
    pub span: Range<usize>,
    pub key: String,
    pub cited: Vec<Cited>,
    pub doubts: Vec<Doubt>,
    pub successor: Option<Successor>,
    /// The statements that it is flagged as contradicting, each with its page.
    pub opponents: Vec<(String, String)>,
    is_copy: bool,
}

/// A page, read.
pub struct Statements {
    pub at: PageRef,
    pub page: Page,
    pub title: String,
    pub passages: Vec<Passage>,
    /// One for each passage.
    pub backings: Vec<Backing>,
    standing: OnceLock<Standing>,
}

impl Statements {
    /// Reads a page. What an import copied from a source that is at hand is left out: the source says it.
    pub fn read(
        at: &PageRef,
        is_import: bool,
        assessor: &Assessor,
        sources: &Sources,
    ) -> Statements {
        let page = without_regions(at.read_masked(), is_import);
        let bundle = assessor.bundle(&at.root);
        let (mut passages, mut backings) = laid_out(&page, &at.file);
        let mut reader = Reader {
            at,
            sources,
            passages: &mut passages,
            backings: &mut backings,
        };
        match Claims::load(&bundle, &at.file, Some(&page)) {
            Ok(claims) => {
                reader.take_verdicts(&claims);
                let checked =
                    okf_evidence::check(assessor.checker(), &bundle, &claims, Some(&page));
                checked.iter().for_each(|claim| reader.take_claim(claim));
            }
            Err(error) => {
                trouble(error);
                reader
                    .backings
                    .iter_mut()
                    .for_each(|it| it.doubts.push(Doubt::Unreadable));
            }
        }
        reader.take_flags(&bundle, &page);
        let own = passages
            .into_iter()
            .zip(backings)
            .filter(|(_, it)| !it.is_copy);
        let (mut passages, backings): (Vec<Passage>, _) = own.unzip();
        if let Some(first) = passages.first_mut() {
            first.tie = Tie::None;
        }
        Statements {
            at: at.clone(),
            title: page.title(&at.file).to_owned(),
            page,
            passages,
            backings,
            standing: OnceLock::new(),
        }
    }

    /// The names under which all its statements stand.
    pub fn names(&self) -> String {
        let names = self.page.aliases().into_iter().chain([self.title.clone()]);
        Vec::from_iter(names).join("\n")
    }

    /// It may need git, so it is worked out only for a page that is shown.
    pub fn standing(&self, assessor: &Assessor) -> &Standing {
        self.standing
            .get_or_init(|| assessor.standing(&self.at, &self.at.read()))
    }

    /// The place of a statement among the passages.
    pub fn find(&self, statement: &str) -> Option<usize> {
        let key = text::statement_key(statement);
        self.backings.iter().position(|it| it.key == key)
    }
}

/// The page of a source less what a tool wrote there: the pages that it lists, and the text of a source that is at hand.
/// The lines keep their numbers.
fn without_regions(page: Page, is_import: bool) -> Page {
    if !page.records_source() {
        return page;
    }
    let names = [LISTING, NEIGHBOURS]
        .into_iter()
        .chain(is_import.then_some(IMPORT));
    let blank = |name: &str| {
        let start = page.text.find(&format!("<!-- {name} -->"))?;
        let end = page
            .text
            .rfind(&format!("<!-- /{name} -->"))
            .filter(|end| *end > start)?;
        Some((
            start..end,
            "\n".repeat(page.text[start..end].matches('\n').count()),
        ))
    };
    Page::parse(text::splice(&page.text, names.filter_map(blank).collect())).under(page.version)
}

/// The statements of a page and then its fields, with nothing known of their evidence yet.
fn laid_out(page: &Page, file: &str) -> (Vec<Passage>, Vec<Backing>) {
    let (date, title) = (page.date(file), page.title(file));
    let (mut passages, mut backings) = (Vec::<Passage>::new(), Vec::new());
    let (statements, mut lead) = (page.claimable(), None);
    for (at, statement) in statements.iter().enumerate() {
        let Statement { span, block, .. } = statement;
        let is_item = matches!(block.kind, BlockKind::Item(_) | BlockKind::Code);
        let mut under = headings_above(page, span.start, title);
        let table = page
            .body()
            .head_of(block)
            .filter(|_| block.kind == BlockKind::TableRow);
        under.extend(table.map(|head| {
            head_at(
                page,
                head.span.start,
                markdown::plain_text(&page.text[head.span.clone()]).trim_matches(['|', ' ']),
            )
        }));
        let lines = (
            page.line_of(span.start),
            page.line_of(span.end.max(span.start + 1) - 1),
        );
        lead = lead
            .filter(|it: &Head| is_item && under.last().is_none_or(|above| above.line < it.line));
        under.extend(lead.clone());
        if !is_item && statement.text.ends_with(':') {
            lead = Some(head_at(page, span.start, &statement.text));
        }
        let before = passages
            .last()
            .filter(|it| table.is_none() && *it.under == *under);
        let tie = before.map_or(Tie::None, |it| {
            Tie::after(
                &it.text,
                statements[at - 1].block.span == block.span
                    && (words::goes_on(&statement.text) || it.text.ends_with('?')),
            )
        });
        let (text, shape) = (
            statement.text.clone(),
            if table.is_some() {
                Shape::Row
            } else {
                Shape::Prose
            },
        );
        backings.push(Backing {
            span: span.clone(),
            key: text::statement_key(&text),
            ..Backing::default()
        });
        passages.push(Passage {
            lines,
            text,
            under: Arc::from(under),
            speaker: None,
            date,
            tie,
            shape,
        });
    }
    for (key, text) in fields(page, passages.is_empty()) {
        let line = page.line_of_key(key);
        backings.push(Backing {
            key: text::statement_key(&text),
            ..Backing::default()
        });
        passages.push(Passage {
            lines: (line, line),
            text,
            date,
            ..Passage::default()
        });
    }
    (passages, backings)
}

fn head_at(page: &Page, offset: usize, text: &str) -> Head {
    Head {
        line: page.line_of(offset),
        text: text.trim().to_owned(),
        is_heading: false,
    }
}

fn headings_above(page: &Page, offset: usize, title: &str) -> Vec<Head> {
    let headings = &page.body().headings;
    let above =
        markdown::enclosing(&headings[..headings.partition_point(|it| it.span.start < offset)]);
    let own = above.into_iter().filter(|it| it.text.trim() != title);
    own.map(|it| Head {
        is_heading: true,
        ..head_at(page, it.span.start, &it.text)
    })
    .collect()
}

/// Each field that says something of the subject, as `key: value`. A description sums up the body, if there is one.
fn fields(page: &Page, has_no_body: bool) -> Vec<(&str, String)> {
    let is_telling = |key: &str| match key {
        "description" | "summary" => has_no_body,
        _ => !text::is_among(BOOKKEEPING, key) && !key.starts_with("x-"),
    };
    let mut fields = Vec::new();
    for (key, _) in page
        .front
        .entries()
        .iter()
        .filter(|(key, _)| is_telling(key) && !page.records_source())
    {
        let values: Vec<&str> = page.front.list(key).iter().filter_map(Node::text).collect();
        let value = text::one_line(&values.join(", "))
            .replace("[[", "")
            .replace("]]", "");
        fields.extend((!value.is_empty()).then(|| (key.as_str(), format!("{key}: {value}"))));
    }
    fields
}

/// Joins what is stored of a page to its statements.
struct Reader<'a> {
    at: &'a PageRef,
    sources: &'a Sources,
    passages: &'a mut [Passage],
    backings: &'a mut [Backing],
}

impl Reader<'_> {
    fn take_verdicts(&mut self, claims: &Claims) {
        if !claims.has_verdicts() {
            return;
        }
        let pinned: FxHashMap<String, &Claim> =
            claims.all.iter().map(|it| (it.key(), it)).collect();
        for (backing, passage) in self.backings.iter_mut().zip(self.passages.iter()) {
            let verdicts = match pinned.get(&backing.key) {
                Some(claim) => claim.verdicts.clone(),
                None => claims.unpinned(&passage.text).verdicts,
            };
            backing
                .doubts
                .extend(verdicts.is_doubtful.then_some(Doubt::Doubtful));
            backing
                .doubts
                .extend(verdicts.failed_audit.map(|_| Doubt::Unsupported));
            backing.successor = verdicts.successor;
        }
    }

    fn take_claim(&mut self, claim: &Checked) {
        let start = claim.sentence.as_ref().map(|it| it.span.start);
        let in_body = self
            .backings
            .partition_point(|it| !it.span.is_empty() && Some(it.span.start) < start);
        let Some(backing) = self
            .backings
            .get_mut(in_body)
            .filter(|it| Some(it.span.start) == start)
        else {
            return;
        };
        let passage = &mut self.passages[in_body];
        let mut dates = Vec::new();
        for piece in &claim.pieces {
            let cited = Cited::of(piece, self.at, self.sources);
            dates.push(
                cited
                    .date(self.sources)
                    .or_else(|| piece.pinned.as_ref()?.date.as_deref()?.parse().ok()),
            );
            backing
                .doubts
                .extend((!cited.stands).then_some(Doubt::EvidenceChanged));
            backing.is_copy |= claim.author == Author::Import && cited.source.is_some();
            backing.cited.push(cited);
        }
        backing.doubts.extend(
            claim
                .verdicts
                .failed_audit
                .as_ref()
                .map(|_| Doubt::Unsupported),
        );
        passage.date = dates.into_iter().flatten().max().or(passage.date);
    }

    /// A flag that names no statement is about them all.
    fn take_flags(&mut self, bundle: &Bundle, page: &Page) {
        for flag in contradiction::open_flags(page) {
            let key = flag.statement.as_deref().map(text::statement_key);
            let other = flag.with.map_or(self.at.file.clone(), |it| {
                bundle.flagged_page(&self.at.file, &it)
            });
            let is_its = |it: &&mut Backing| key.as_ref().is_none_or(|key| it.key.contains(key));
            for backing in self.backings.iter_mut().filter(is_its) {
                backing
                    .doubts
                    .extend(flag.other_statement.is_none().then_some(Doubt::Disputed));
                backing
                    .opponents
                    .extend(flag.other_statement.clone().map(|it| (other.clone(), it)));
            }
        }
    }
}

impl Cited {
    fn of(piece: &Piece, at: &PageRef, sources: &Sources) -> Cited {
        let file = piece
            .found
            .path
            .clone()
            .or_else(|| piece.resource.path(&at.root).ok());
        let source = file
            .as_deref()
            .and_then(|path| sources.at(&paths::normalise(path)));
        let path = match (source, file) {
            (Some(source), _) => sources.all[source].path(),
            (None, Some(file)) => at.root.show_path(&file),
            (None, None) => piece.resource.name(),
        };
        Cited {
            source,
            path,
            lines: piece.found.lines.or(piece.resource.lines),
            stands: piece.found.state < State::Stale || !piece.is_checkable(),
            is_pinned: piece.pinned.is_some(),
            record: Record::of(&EvidenceRecord::new(&at.root, piece, None)),
        }
    }

    /// The passages of the index that it cites. A whole file is cited for no line in particular.
    pub fn passages(&self, sources: &Sources) -> Range<usize> {
        let place = self.source.zip(self.lines);
        place.map_or(0..0, |(source, lines)| {
            sources.index.at_lines(source, lines)
        })
    }

    fn date(&self, sources: &Sources) -> Option<Period> {
        let source = self.source.filter(|_| self.stands)?;
        let passages = match self.passages(sources) {
            none if none.is_empty() => sources.index.files[source].clone(),
            some => some,
        };
        sources.index.traits[passages]
            .iter()
            .filter_map(|it| it.date)
            .max()
    }
}
