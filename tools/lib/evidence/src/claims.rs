//! The claims of a page: its sidecar and its citations joined, and checked.

use anyhow::Result;
use okf_bundle::sidecar::{self, Sidecar, Tie};
use okf_bundle::{Bundle, Ledger, Page, Root, Statement, ledger};
use okf_text::markdown::BlockKind;
use okf_text::text;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::citations::{Citation, Cited, Reader};
use crate::quote::Quotable;
use crate::support::{self, Grounds, Support};
use crate::{Checker, Found, State, resource};

/// A statement with its evidence checked.
pub struct Claim<'a> {
    pub id: String,
    pub statement: String,
    /// The sentence of the page that says it, or in which it ends.
    pub sentence: Option<Statement<'a>>,
    pub pieces: Vec<Piece>,
    pub problem: Option<Problem>,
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
    pub resource: String,
    pub found: Found,
    pub pinned: Option<sidecar::Evidence>,
    /// How the page itself cites it.
    pub(crate) citation: Option<Citation>,
}

impl Piece {
    /// Whether anything says what the evidence was, so that a change to it can be told.
    pub fn is_checkable(&self) -> bool {
        self.pinned.is_some()
            || self
                .citation
                .as_ref()
                .is_some_and(|it| it.quote.is_some() || it.lines.is_some())
    }
}

impl Claim<'_> {
    /// Whether its evidence bears it out; none if there is none to read. A page's ledger says what is only worked out.
    pub fn support(&self, checker: &Checker, root: &Root, ledger: &Ledger) -> Option<Support> {
        let readable = self
            .pieces
            .iter()
            .filter(|piece| piece.found.state != State::Unresolved);
        let mut each = readable
            .filter_map(|piece| {
                checker.grounds(root, piece.found.path.as_ref()?, piece.found.lines)
            })
            .peekable();
        each.peek()?;
        let mut grounds = Grounds::default();
        let mut count = 0;
        for other in each {
            grounds.add(&other);
            count += 1;
        }
        let support = support::check(&self.statement, &grounds);
        // What is missing may stand in a source that cannot be read here.
        let is_partial = count < self.pieces.len();
        Some(
            if is_partial
                || ledger
                    .derived
                    .contains(&ledger::statement_key(&self.statement))
            {
                support.as_derived()
            } else {
                support
            },
        )
    }
    /// The worst state of its evidence.
    pub fn state(&self) -> State {
        self.pieces
            .iter()
            .map(|piece| piece.found.state)
            .max()
            .unwrap_or(State::Unresolved)
    }
}

/// The statements of a page, by what they say.
pub(crate) struct Sentences<'a> {
    pub all: Vec<Statement<'a>>,
    keys: Vec<String>,
    first_with_key: FxHashMap<String, usize>,
    /// The keys joined, and where each ends.
    joined: std::cell::OnceCell<(String, Vec<usize>)>,
}

impl<'a> Sentences<'a> {
    pub fn of(page: &'a Page) -> Sentences<'a> {
        let all = page.claimable();
        let keys: Vec<String> = all
            .iter()
            .map(|sentence| text::statement_key(&sentence.text))
            .collect();
        let first_with_key = keys
            .iter()
            .cloned()
            .enumerate()
            .rev()
            .map(|(at, key)| (key, at))
            .collect();
        Sentences {
            all,
            keys,
            first_with_key,
            joined: Default::default(),
        }
    }

    /// A sentence that has been added to is no longer the one that was pinned.
    fn of_claim(&self, claim: &sidecar::Claim) -> Option<usize> {
        self.find(
            &claim.statement,
            matches!(claim.tie(), Tie::Drafted | Tie::Pinned),
        )
    }

    /// The sentence that is this statement; failing that, unless `exactly`, the one in which the statement ends.
    pub fn find(&self, statement: &str, exactly: bool) -> Option<usize> {
        let exact = |key: &str| self.first_with_key.get(key).copied();
        let key = text::statement_key(statement);
        exact(&key).or_else(|| {
            let key = text::statement_key(&okf_text::markdown::plain_text(statement));
            let (joined, ends) = self.joined.get_or_init(|| {
                let ends = self.keys.iter().scan(0, |end, key| {
                    Some(*end + key.len() + 1).inspect(|next| *end = *next)
                });
                (self.keys.join("."), ends.collect())
            });
            let mut ends_of_matches = joined
                .match_indices(&key)
                .map(|(at, _)| at + key.len())
                .filter(|_| !exactly && key.len() >= 8);
            exact(&key).or_else(|| {
                ends_of_matches
                    .find(|end| !joined[*end..].starts_with(|c: char| c.is_ascii_digit()))
                    .map(|end| ends.partition_point(|it| *it <= end))
            })
        })
    }
}

/// The claims of a page, in its order; those that stand nowhere in it come last. `page` is none if it is gone.
pub fn claims_of<'a>(
    checker: &Checker,
    bundle: &Bundle,
    file: &str,
    page: Option<&'a Page>,
) -> Result<Vec<Claim<'a>>> {
    Ok(join(
        checker,
        bundle,
        file,
        page,
        Sidecar::load(&bundle.root, file)?,
    ))
}

/// As [`claims_of`], with this sidecar in place of the one on disk.
pub fn join<'a>(
    checker: &Checker,
    bundle: &Bundle,
    file: &str,
    page: Option<&'a Page>,
    sidecar: Sidecar,
) -> Vec<Claim<'a>> {
    let may_cite = |page: &&Page| {
        !sidecar.claims.is_empty() || page.text.contains('^') || page.text.contains("itations")
    };
    let sentences = page.filter(may_cite).map(Sentences::of);
    let (mut claims, mut claim_at) = (Vec::new(), FxHashMap::<usize, Vec<usize>>::default());
    for claim in sidecar.claims {
        let at = sentences
            .as_ref()
            .and_then(|sentences| sentences.of_claim(&claim));
        let problem = if page.is_none() {
            Some(Problem::PageMissing)
        } else {
            (at.is_none() && claim.tie() != Tie::Loose).then_some(Problem::SentenceMissing)
        };
        let piece = |it: sidecar::Evidence| Piece {
            resource: it.resource.clone(),
            found: checker.check(&bundle.root, &it),
            pinned: Some(it),
            citation: None,
        };
        if let Some(at) = at {
            claim_at.entry(at).or_default().push(claims.len());
        }
        let sentence = sentences
            .as_ref()
            .zip(at)
            .map(|(sentences, at)| sentences.all[at].clone());
        claims.push(Claim {
            id: claim.id,
            statement: claim.statement,
            sentence,
            pieces: claim.evidence.into_iter().map(piece).collect(),
            problem,
        });
    }
    let (Some(page), Some(sentences)) = (page, sentences) else {
        return claims;
    };
    let reader = Reader::new(bundle, file, page);
    let list = page
        .body()
        .headings
        .iter()
        .position(|it| it.text.trim().eq_ignore_ascii_case("citations"))
        .map(|at| page.body().section(at, page.text.len()));
    let mut by_label = FxHashMap::<(bool, &str), Vec<Citation>>::default();
    for (sentence, key) in sentences.all.iter().zip(&sentences.keys) {
        let mut citations = Vec::new();
        for marker in sentence.markers {
            let label = (marker.is_footnote, &page.text[marker.label.clone()]);
            citations.extend(if label.0 {
                by_label
                    .entry(label)
                    .or_insert_with(|| reader.of_marker(marker))
                    .clone()
            } else {
                reader.of_marker(marker)
            });
        }
        let is_listed = list
            .as_ref()
            .is_some_and(|list| list.contains(&sentence.span.start))
            && sentence.span.start == sentence.block.span.start
            && sentence.markers.is_empty();
        if is_listed
            && (matches!(sentence.block.kind, BlockKind::Item(_)) || sentence.text.starts_with('['))
        {
            citations.push(reader.of_entry(sentence.block.span.clone()));
        }
        for citation in citations {
            let owners = claim_at
                .entry(sentences.first_with_key[key])
                .or_insert_with(|| {
                    let (id, statement) = (
                        sidecar::Claim::id_for(Tie::Pinned, file, &sentence.text),
                        sentence.text.clone(),
                    );
                    claims.push(Claim {
                        id,
                        statement,
                        sentence: Some(sentence.clone()),
                        pieces: Vec::new(),
                        problem: None,
                    });
                    vec![claims.len() - 1]
                });
            let pinned = owners.iter().find_map(|&owner| {
                Some((
                    owner,
                    claims[owner]
                        .pieces
                        .iter()
                        .position(|it| covers(bundle, it, &citation))?,
                ))
            });
            match pinned {
                Some((owner, piece)) => {
                    let piece = &mut claims[owner].pieces[piece];
                    let is_misquoted = |quote: &String| {
                        Quotable::new(&piece.text(checker, &bundle.root).unwrap_or_default())
                            .find_shortened(quote)
                            .is_empty()
                    };
                    if citation.quote.as_ref().is_some_and(is_misquoted) {
                        piece.found.state = piece.found.state.max(State::Stale);
                    }
                    piece.citation.get_or_insert(citation);
                }
                None => claims[owners[0]]
                    .pieces
                    .push(unpinned(checker, bundle, citation)),
            }
        }
    }
    claims.sort_by_key(|claim| {
        claim
            .sentence
            .as_ref()
            .map_or(usize::MAX, |sentence| sentence.span.start)
    });
    claims
}

/// Whether a citation says nothing that this piece of evidence does not.
fn covers(bundle: &Bundle, piece: &Piece, citation: &Citation) -> bool {
    let (Some(_), Cited::File(cited)) = (&piece.pinned, &citation.cited) else {
        return piece.citation.as_ref().is_some_and(|it| {
            (&it.resource, it.lines, &it.quote)
                == (&citation.resource, citation.lines, &citation.quote)
        });
    };
    if citation.lines.is_none() && piece.found.path.as_ref() == Some(cited) {
        return true;
    }
    resource::parse(&bundle.root, &piece.resource).is_ok_and(|(path, lines)| {
        let is_same_file = path == *cited
            || piece.found.path.as_ref() == Some(cited)
            || (!cited.exists()
                && [&path, &path.with_extension("")]
                    .iter()
                    .any(|it| it.ends_with(&citation.resource)));
        is_same_file && [None, lines, piece.found.lines].contains(&citation.lines)
    })
}

fn unpinned(checker: &Checker, bundle: &Bundle, citation: Citation) -> Piece {
    let found = match &citation.cited {
        Cited::Nothing => Found::lost(None, "no source and no footnote has this label"),
        Cited::Elsewhere => Found {
            state: State::Unpinned,
            path: None,
            lines: None,
            reason: None,
        },
        Cited::File(path) => match checker.source(&bundle.root, path) {
            Err(error) => Found::lost(Some(path), error),
            Ok(source) => {
                let exists = |(from, to): crate::Lines| {
                    (1..=to).contains(&from) && to <= source.line_count()
                };
                let places = citation.quote.as_ref().map(|quote| {
                    Quotable::new(&source.text(None).unwrap_or_default()).find_shortened(quote)
                });
                match (places.as_deref(), citation.lines) {
                    (Some(places), Some((from, to)))
                        if exists((from, to))
                            && places.iter().any(|it| from <= it.0 && it.1 <= to) =>
                    {
                        Found::at(State::Fresh, path, citation.lines)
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
        },
    };
    let found = checker.with_original(&bundle.root, found);
    let lines = citation
        .lines
        .map_or(String::new(), |(from, to)| format!("#L{from}-L{to}"));
    let in_project = found
        .path
        .as_ref()
        .filter(|path| found.state != State::Unresolved || path.exists())
        .and_then(|path| resource::spell(&bundle.root, path, None).ok());
    Piece {
        resource: in_project.unwrap_or_else(|| citation.resource.clone()) + &lines,
        found,
        pinned: None,
        citation: Some(citation),
    }
}

/// The claims whose sentence stood in the page when they were pinned, and does not now.
pub fn detached<'a>(page: &Page, sidecar: &'a Sidecar) -> Vec<&'a sidecar::Claim> {
    let sentences = Sentences::of(page);
    let tied = sidecar
        .claims
        .iter()
        .filter(|claim| claim.tie() != Tie::Loose);
    tied.filter(|claim| sentences.of_claim(claim).is_none())
        .collect()
}
