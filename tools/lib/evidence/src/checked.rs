//! The claims of a page, each with its sentence and the present state of its evidence.

use anyhow::Result;

use okf_bundle::{
    Bundle, Citation, Claim, Claims, Lines, Page, Placement, Resource, Root, Statement,
};
use okf_text::markdown::BlockKind;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::marks::{Cited, Mark, Reader};
use crate::quote::Quotable;
use crate::sentences::Sentences;
use crate::support::{self, Grounds, Support};
use crate::{Checker, Found, State};

/// A claim with its evidence checked.
pub struct Checked<'a> {
    pub claim: Claim,
    /// The sentence of the page that says it, or in which it ends.
    pub sentence: Option<Statement<'a>>,
    /// Its pinned citations, and then those that only the page has.
    pub pieces: Vec<Piece>,
    pub problem: Option<Problem>,
}

impl std::ops::Deref for Checked<'_> {
    type Target = Claim;

    fn deref(&self) -> &Claim {
        &self.claim
    }
}

/// What is wrong between a claim and its page.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    SentenceMissing,
    PageMissing,
}

/// One piece of evidence.
pub struct Piece {
    pub resource: Resource,
    pub found: Found,
    pub pinned: Option<Citation>,
    /// How the page itself cites it.
    pub(crate) mark: Option<Mark>,
}

impl Piece {
    /// Looks for the lines of a citation.
    pub fn of(checker: &Checker, root: &Root, citation: &Citation) -> Piece {
        Piece {
            resource: citation.resource.clone(),
            found: checker.check(root, citation),
            pinned: Some(citation.clone()),
            mark: None,
        }
    }

    /// Whether anything says what the evidence was, so that a change to it can be told.
    pub fn is_checkable(&self) -> bool {
        let is_exact = |mark: &Mark| mark.quote.is_some() || mark.lines.is_some();
        self.pinned.is_some() || self.mark.as_ref().is_some_and(is_exact)
    }

    /// Whether it was pinned, and has changed or gone since.
    pub fn is_lost(&self) -> bool {
        self.pinned.is_some() && self.found.state >= State::Stale
    }

    /// Its file with the lines that it has now, if it stands unchanged.
    pub fn standing_at(&self) -> Option<Resource> {
        let (file, lines) = (self.resource.file.clone(), self.found.lines);
        (self.found.state <= State::Moved).then_some(Resource { file, lines })
    }

    /// The name of the symbol as which it was cited.
    pub fn symbol(&self) -> Option<&str> {
        self.pinned.as_ref()?.symbol.as_deref()
    }

    /// The cited text as it is now.
    pub fn text(&self, checker: &Checker, root: &Root) -> Option<String> {
        let path = self.found.path.as_ref();
        let source = checker.source(root, path.filter(|_| self.found.reason.is_none())?);
        source.ok()?.text(self.found.lines)
    }

    /// Whether a mark says nothing that this does not.
    fn covers(&self, root: &Root, mark: &Mark) -> bool {
        let (Some(_), Cited::File(cited)) = (&self.pinned, &mark.cited) else {
            let is_same = |own: &Mark| {
                (&own.resource, own.lines, &own.quote) == (&mark.resource, mark.lines, &mark.quote)
            };
            return self.mark.as_ref().is_some_and(is_same);
        };
        let is_its_file = |path: std::path::PathBuf| {
            // A file that has moved cannot be looked up, so its name has to do.
            let is_named = || {
                [&path, &path.with_extension("")]
                    .iter()
                    .any(|it| it.ends_with(&mark.resource))
            };
            path == *cited || (!cited.exists() && is_named())
        };
        (self.found.path.as_ref() == Some(cited) || self.resource.path(root).is_ok_and(is_its_file))
            && [None, self.resource.lines, self.found.lines].contains(&mark.lines)
    }
}

impl<'a> Checked<'a> {
    /// Whether its evidence bears it out; none if there is none to read.
    pub fn support(&self, checker: &Checker, root: &Root) -> Option<Support> {
        let readable = self
            .pieces
            .iter()
            .filter(|it| it.found.state != State::Unresolved);
        let each: Vec<Grounds> = readable
            .filter_map(|it| checker.grounds(root, it.found.path.as_ref()?, it.found.lines))
            .collect();
        // What is missing may stand in a source that cannot be read here.
        let is_partial = each.len() < self.pieces.len();
        let support = support::check(&self.statement, &each.into_iter().reduce(Grounds::and)?);
        Some(if is_partial || self.is_derived {
            support.as_derived()
        } else {
            support
        })
    }

    /// The worst state of its evidence.
    pub fn state(&self) -> State {
        let states = self.pieces.iter().map(|piece| piece.found.state);
        states.max().unwrap_or(State::Unresolved)
    }

    /// Whether its evidence has changed or gone, or a judge has found that it does not bear the claim out.
    pub fn needs_repair(&self) -> bool {
        self.pieces.iter().any(Piece::is_lost) || self.verdicts.failed_audit.is_some()
    }

    /// Its sentence, if that says the claim and nothing more.
    pub fn own_sentence(&self) -> Option<&Statement<'a>> {
        let is_own = |it: &&Statement| okf_text::text::statement_key(&it.text) == self.key();
        self.sentence.as_ref().filter(is_own)
    }
}

/// The cited claims of a page, in its order; those that stand nowhere in it come last. `page` is none if it is gone.
pub fn claims_of<'a>(
    checker: &Checker,
    bundle: &Bundle,
    file: &str,
    page: Option<&'a Page>,
) -> Result<Vec<Checked<'a>>> {
    Ok(check(
        checker,
        bundle,
        &Claims::load(bundle, file, page)?,
        page,
    ))
}

/// As [`claims_of`], for claims that the caller has loaded.
pub fn check<'a>(
    checker: &Checker,
    bundle: &Bundle,
    claims: &Claims,
    page: Option<&'a Page>,
) -> Vec<Checked<'a>> {
    // Most pages of a large wiki cite nothing, and need not be parsed.
    let may_cite = |page: &&Page| {
        !claims.all.is_empty() || page.text.contains('^') || page.text.contains("itations")
    };
    let sentences = page.filter(may_cite).map(Sentences::of);
    let mut checked = Vec::new();
    // By the place of each sentence: the places in `checked` of the claims that it makes.
    let mut made_by = FxHashMap::<usize, Vec<usize>>::default();
    for claim in claims.all.iter().filter(|it| !it.citations.is_empty()) {
        let at = sentences.as_ref().and_then(|all| all.of_claim(claim));
        let is_detached = at.is_none() && claim.placement() != Placement::Loose;
        at.inspect(|at| made_by.entry(*at).or_default().push(checked.len()));
        checked.push(Checked {
            claim: claim.clone(),
            sentence: sentences
                .as_ref()
                .zip(at)
                .map(|(it, at)| it.all[at].clone()),
            pieces: claim
                .citations
                .iter()
                .map(|it| Piece::of(checker, &bundle.root, it))
                .collect(),
            problem: page.map_or(Some(Problem::PageMissing), |_| {
                is_detached.then_some(Problem::SentenceMissing)
            }),
        });
    }
    let Some((page, sentences)) = page.zip(sentences) else {
        return checked;
    };
    for (at, mark) in marks_of(bundle, &claims.page, page, &sentences.all) {
        let sentence = &sentences.all[at];
        let owners = made_by.entry(sentences.first_like(at)).or_insert_with(|| {
            checked.push(Checked {
                claim: claims.unpinned(&sentence.text),
                sentence: Some(sentence.clone()),
                pieces: Vec::new(),
                problem: None,
            });
            vec![checked.len() - 1]
        });
        add_mark(checker, &bundle.root, &mut checked, owners, mark);
    }
    checked.sort_by_key(|it| {
        it.sentence
            .as_ref()
            .map_or(page.text.len(), |it| it.span.start)
    });
    checked
}

/// What the page itself cites, each with the place of its sentence.
fn marks_of(
    bundle: &Bundle,
    file: &str,
    page: &Page,
    sentences: &[Statement],
) -> Vec<(usize, Mark)> {
    let (reader, body) = (Reader::new(bundle, file, page), page.body());
    let list = body
        .headings
        .iter()
        .position(|it| it.text.trim().eq_ignore_ascii_case("citations"));
    let list = list.map_or(0..0, |at| body.section(at, page.text.len()));
    let mut footnotes = FxHashMap::<&str, Vec<Mark>>::default();
    let mut marks = Vec::new();
    for (at, sentence) in sentences.iter().enumerate() {
        for marker in sentence.markers {
            let read = || reader.of_marker(marker);
            let own = match marker.is_footnote {
                true => footnotes
                    .entry(&page.text[marker.label.clone()])
                    .or_insert_with(read)
                    .clone(),
                false => read(),
            };
            marks.extend(own.into_iter().map(|mark| (at, mark)));
        }
        let Statement {
            span,
            block,
            text,
            markers,
        } = sentence;
        let opens_entry =
            list.contains(&span.start) && span.start == block.span.start && markers.is_empty();
        if opens_entry && (matches!(block.kind, BlockKind::Item(_)) || text.starts_with('[')) {
            marks.push((at, reader.of_entry(block.span.clone())));
        }
    }
    marks
}

/// Gives a mark to the piece that it stands for, among those of the claims at `owners`, or else makes it a piece.
fn add_mark(checker: &Checker, root: &Root, checked: &mut [Checked], owners: &[usize], mark: Mark) {
    for owner in owners {
        if let Some(piece) = checked[*owner]
            .pieces
            .iter_mut()
            .find(|it| it.covers(root, &mark))
        {
            let lines = || Quotable::new(&piece.text(checker, root).unwrap_or_default());
            if mark
                .quote
                .as_ref()
                .is_some_and(|quote| lines().find_shortened(quote).is_empty())
            {
                piece.found.state = piece.found.state.max(State::Stale);
            }
            piece.mark.get_or_insert(mark);
            return;
        }
    }
    let found = checker.with_original(root, find_unpinned(checker, root, &mark));
    let path = found
        .path
        .as_ref()
        .filter(|path| found.state != State::Unresolved || path.exists());
    let in_project = path.and_then(|path| Resource::of(root, path, mark.lines).ok());
    let as_written = || Resource {
        file: mark.resource.clone(),
        lines: mark.lines,
    };
    let resource = in_project.unwrap_or_else(as_written);
    checked[owners[0]].pieces.push(Piece {
        resource,
        found,
        pinned: None,
        mark: Some(mark),
    });
}

/// With no hash, only a quotation can tell whether the lines are still the same.
fn find_unpinned(checker: &Checker, root: &Root, mark: &Mark) -> Found {
    let path = match &mark.cited {
        Cited::Nothing => return Found::lost(None, "no source and no footnote has this label"),
        Cited::Elsewhere => {
            return Found {
                state: State::Unpinned,
                path: None,
                lines: None,
                reason: None,
            };
        }
        Cited::File(path) => path,
    };
    let source = match checker.source(root, path) {
        Ok(source) => source,
        Err(error) => return Found::lost(Some(path), error),
    };
    let exists = |(from, to): Lines| (1..=to).contains(&from) && to <= source.line_count();
    let whole = || Quotable::new(&source.text(None).unwrap_or_default());
    let places = mark
        .quote
        .as_ref()
        .map(|quote| whole().find_shortened(quote));
    match (places.as_deref(), mark.lines) {
        (Some(places), Some((from, to)))
            if exists((from, to)) && places.iter().any(|it| from <= it.0 && it.1 <= to) =>
        {
            Found::at(State::Fresh, path, mark.lines)
        }
        (Some([first, ..]), None) => Found::at(State::Fresh, path, Some(*first)),
        (Some([only]), Some(_)) => Found::at(State::Moved, path, Some(*only)),
        (_, Some(lines)) if !exists(lines) => Found::lost(
            Some(path),
            format!("no such lines; the file has {}", source.line_count()),
        ),
        (Some(_), lines) => Found::at(State::Stale, path, lines),
        (None, lines) => Found::at(State::Unpinned, path, lines),
    }
}
