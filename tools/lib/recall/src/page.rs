//! A page that has been read for a question: its statements, each with its evidence and what speaks against it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use okf_bundle::ledger::Successor;
use okf_bundle::sources::corrections::Correction;
use okf_bundle::{Author, Bundle, Claim, Claims, Ledger, Lines, Page, PageRef, contradiction};
use okf_evidence::code::names;
use okf_evidence::report::EvidenceRecord;
use okf_evidence::{Assessor, Checked, Doubt, Piece, Standing, State};
use okf_stream::{Record, trouble};
use okf_text::period::Period;
use okf_text::{analyse, paths, text};
use rustc_hash::FxHashMap;

use crate::page_text;
use crate::passage::{Passage, Tie};
use crate::sources::Sources;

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
    pub is_implied: bool,
    pub symbol: Option<String>,
    pub record: Record,
}

/// What a page knows of a statement, besides its words.
#[derive(Default)]
pub struct Backing {
    pub span: Range<usize>,
    pub key: String,
    pub cited: Vec<Cited>,
    /// The sources that it names in code marks, each perhaps with a symbol.
    pub named: Vec<(usize, Option<String>)>,
    pub doubts: Vec<Doubt>,
    pub successor: Option<Successor>,
    /// What overrules its lines.
    pub correction: Option<Arc<Correction>>,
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
    /// The passages of the sources that an import copied into it.
    pub copied: Vec<Range<usize>>,
    history: Range<usize>,
    standing: OnceLock<Standing>,
}

impl Backing {
    /// A passage of which nothing more is known yet.
    fn none((passage, span): (Passage, Range<usize>)) -> (Passage, Backing) {
        let key = text::statement_key(&passage.text);
        (
            passage,
            Backing {
                span,
                key,
                ..Backing::default()
            },
        )
    }
}

impl Statements {
    /// Reads a page. What an import copied from a source that is at hand is left out: the source says it.
    pub fn read(
        at: &PageRef,
        is_import: bool,
        assessor: &Assessor,
        sources: &Sources,
    ) -> Statements {
        let page = page_text::without_regions(at.read_masked(), is_import);
        let bundle = assessor.bundle(&at.root);

        let (mut passages, mut backings): (Vec<_>, Vec<_>) = page_text::passages(&page, &at.file)
            .into_iter()
            .map(Backing::none)
            .unzip();
        let mut reader = Reader {
            at,
            sources,
            passages: &mut passages,
            backings: &mut backings,
        };
        reader.take_claims(assessor, &bundle, &page);
        reader.take_flags(&bundle, &page);
        let copies = backings
            .iter()
            .filter(|it| it.is_copy)
            .flat_map(|it| &it.cited);
        let copied = copies.map(|it| it.passages(sources)).collect();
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
            history: page.history(),
            copied,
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

    /// Whether a statement stands under `History`.
    pub fn is_history(&self, place: usize) -> bool {
        self.history.contains(&self.backings[place].span.start)
    }

    /// The statement outside the history that has the most terms of a text, with their share.
    pub fn most_like(&self, text: &str) -> Option<(usize, f32)> {
        let present = (0..self.passages.len()).filter(|at| !self.is_history(*at));
        let shares = present.map(|at| (at, analyse::share_in(text, &self.passages[at].text)));
        shares
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|it| it.1 > 0.0)
    }

    /// The place of a statement among the passages.
    pub fn find(&self, statement: &str) -> Option<usize> {
        let key = text::statement_key(statement);
        self.backings.iter().position(|it| it.key == key)
    }
}

/// Joins what is stored of a page to its statements.
struct Reader<'a> {
    at: &'a PageRef,
    sources: &'a Sources,
    passages: &'a mut [Passage],
    backings: &'a mut [Backing],
}

impl Reader<'_> {
    fn take_claims(&mut self, assessor: &Assessor, bundle: &Bundle, page: &Page) {
        let Ok(claims) = Claims::load(bundle, &self.at.file, Some(page)).map_err(trouble) else {
            let all = self.backings.iter_mut();
            return all.for_each(|it| it.doubts.push(Doubt::Unreadable));
        };
        self.take_verdicts(&claims);
        let ledger = Ledger::load(bundle, &self.at.file).unwrap_or_default();
        for suspect in ledger.suspects(&self.at.file, page) {
            let key = text::statement_key(&suspect.text);
            let own = self.backings.iter_mut().filter(|it| it.key == key);
            own.for_each(|it| it.doubts.push(Doubt::Unsupported));
        }
        for claim in okf_evidence::check(assessor.checker(), bundle, &claims, Some(page)) {
            self.take_claim(&claim);
        }
        self.take_names(assessor, &ledger, page);
    }

    fn take_names(&mut self, assessor: &Assessor, ledger: &Ledger, page: &Page) {
        for (start, file, symbol) in names::given(ledger, page) {
            let source = self.sources.at(&self.at.root.project.join(file));
            let own = self.backings.iter_mut().find(|it| it.span.start == start);
            let Some((own, source)) = own.zip(source) else {
                continue;
            };
            // Of several that are called so, the one that it cites is meant.
            let mut cited = own
                .cited
                .iter()
                .filter_map(|it| it.symbol.as_ref().zip(symbol.as_ref()));
            if !cited.any(|(whole, name)| okf_outline::is_called(whole, name)) {
                own.named.push((source, symbol));
            }
        }
        for gone in assessor
            .checker()
            .names_gone(&self.at.root, &ledger.names, page)
        {
            let own = self
                .backings
                .iter_mut()
                .filter(|it| it.span.start == gone.start);
            own.for_each(|it| it.doubts.push(Doubt::EvidenceChanged));
        }
    }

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
            if let Some(correction) = &piece.found.correction {
                backing.doubts.push(Doubt::Corrected);
                backing.correction = Some(correction.clone());
            }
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
        let flags = contradiction::open_flags(page);
        for flag in flags
            .iter()
            .flat_map(|it| bundle.flagged_statements(&self.at.file, it))
        {
            let (key, other) = (
                flag.statement.as_deref().map(text::statement_key),
                flag.other,
            );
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
        let mut record = Record::of(&EvidenceRecord::new(&at.root, piece, None));
        record.set("path", &path);
        Cited {
            source,
            path,
            lines: piece.found.lines.or(piece.resource.lines),
            stands: piece.found.state < State::Stale || !piece.is_checkable(),
            is_pinned: piece.pinned.is_some(),
            is_implied: piece.is_implied(),
            symbol: piece.symbol().map(str::to_owned),
            record,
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
