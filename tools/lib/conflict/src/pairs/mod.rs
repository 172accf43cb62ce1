//! `okf-pairs`: for each statement, the others that are likeliest to conflict with it.

mod duplicates;
mod inverted;

use anyhow::Result;
use okf_bundle::{Bundle, Page, PageRef, Place, contradiction};
use okf_rank::semantic::{self, Embedder};
use okf_stream::{Cache, Output, parallel};
use okf_text::analyse::{self, Vocabulary};
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::signals::{self, Signal};
pub use duplicates::duplicates;
use inverted::Inverted;

/// The share of embeddings in a blended score. Sentences are short, so their words say less than a page's do.
const SEMANTIC_SHARE: f32 = 0.75;

/// A `pair` record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename = "pair")]
pub struct Pair {
    #[serde(default)]
    pub root: String,
    #[serde(flatten)]
    pub this: Side,
    pub other: Side,
    #[serde(default)]
    pub score: f64,
    #[serde(default)]
    pub signals: Vec<Signal>,
}

/// One of the two statements.
#[derive(Clone, Serialize, Deserialize)]
pub struct Side {
    pub path: String,
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub line: Option<usize>,
    pub statement: String,
}

impl Side {
    fn new(bundle: &Bundle, file: &str, title: &str, line: Option<usize>, statement: &str) -> Side {
        let Place { path, id, .. } = bundle.root.page(file).place();
        Side {
            path,
            id,
            title: title.to_owned(),
            line,
            statement: statement.to_owned(),
        }
    }
}

/// What a page asserts.
#[derive(Default)]
struct Assertions {
    title: String,
    /// The title, if the page has one that says what its statements are about.
    subject: String,
    statements: Vec<Assertion>,
}

struct Assertion {
    line: usize,
    text: String,
    /// The labels of the sources that it cites.
    cites: String,
}

impl Assertions {
    /// Deprecated pages assert nothing, and neither do the pages that only record a source, nor lists of links.
    fn of(page: &Page, file: &str) -> Assertions {
        if page.is_deprecated() || page.records_source() {
            return Assertions::default();
        }
        let is_link = |span: &std::ops::Range<usize>| {
            page.body()
                .links_in(span.start..span.start + 1)
                .iter()
                .any(|link| link.span.end + 1 >= span.end)
        };
        let is_sentence = |text: &str| {
            text.split(' ').nth(2).is_some()
                || text.contains(text::is_unspaced)
                || text.contains(|c: char| c.is_ascii_digit())
        };
        let statements = page
            .statements()
            .into_iter()
            .filter(|it| is_sentence(&it.text) && !is_link(&it.span))
            .map(|it| {
                let cites = it
                    .markers
                    .iter()
                    .map(|marker| &page.text[marker.label.clone()])
                    .collect();
                Assertion {
                    line: page.line_of(it.span.start),
                    text: it.text,
                    cites,
                }
            });
        let title = page.title(file).to_owned();
        let is_named = page.front.get("title").is_some()
            || !page.body().headings.is_empty()
            || title.contains(char::is_alphabetic);
        Assertions {
            subject: if is_named {
                title.clone()
            } else {
                String::new()
            },
            title,
            statements: statements.collect(),
        }
    }

    /// A statement with its subject in front, since it may only say "it".
    fn in_context(&self, index: usize) -> String {
        [
            self.subject.as_str(),
            if self.subject.is_empty() { "" } else { ": " },
            self.statements[index].text.as_str(),
        ]
        .concat()
    }
}

/// Prints the `k` best candidates for each statement of `given`, from the whole bundle.
pub fn conflicts(
    bundle: &Bundle,
    given: &[PageRef],
    k: usize,
    embedder: Option<&Embedder>,
    output: &mut Output,
) -> Result<()> {
    let concepts = bundle.concepts();
    let cache = Cache::<usize, Assertions>::default();
    let read = |page: usize| {
        cache.get(page, || {
            Assertions::of(&bundle.read(concepts[page]), concepts[page])
        })
    };
    let given: Vec<usize> = given
        .iter()
        .filter_map(|at| concepts.binary_search(&at.file.as_str()).ok())
        .collect();
    let terms = parallel::map(given.clone(), |page| {
        let assertions = read(page);
        (0..assertions.statements.len())
            .map(|index| (page, index, analyse::terms(&assertions.in_context(index))))
            .collect::<Vec<_>>()
    });
    let mut vocabulary = Vocabulary::default();
    let numbered = |(page, index, terms): (usize, usize, Vec<String>)| {
        (
            page,
            index,
            terms.into_iter().map(|term| vocabulary.add(term)).collect(),
        )
    };
    let queries: Vec<(usize, usize, Vec<u32>)> =
        terms.into_iter().flatten().map(numbered).collect();
    if queries.is_empty() {
        return Ok(());
    }
    let in_context = |file: &str| {
        let assertions = Assertions::of(&bundle.read(file), file);
        (0..assertions.statements.len())
            .map(|index| assertions.in_context(index))
            .collect::<Vec<_>>()
    };
    let inverted = Inverted::build(&vocabulary, &concepts, |file| {
        let Assertions {
            subject,
            statements,
            ..
        } = Assertions::of(&bundle.read(file), file);
        (subject, statements.into_iter().map(|it| it.text).collect())
    });
    let mut vectors = Vec::new();
    if let Some(embedder) = embedder {
        embedder.embed(
            concepts.iter().flat_map(|file| in_context(file)),
            |vector| vectors.push(vector),
        )?;
        anyhow::ensure!(
            vectors.len() == inverted.size(),
            "the pages changed while they were being read"
        );
    }
    output.each(std::iter::once(queries), |(page, index, terms), records| {
        let (own, mut ranked) = (read(page), inverted.rank(&terms));
        if let Some(vector) = vectors.get(inverted.number(page, index)) {
            ranked = blended(
                &ranked,
                &vectors
                    .iter()
                    .map(|other| semantic::dot(vector, other))
                    .collect::<Vec<_>>(),
                inverted.numbers_of(page),
            );
        }
        let this = &own.statements[index];
        let candidates = ranked.into_iter().filter_map(|(number, score)| {
            let (other_page, other_index) = inverted.place(number);
            let others = read(other_page);
            let other = others.statements.get(other_index)?;
            // Within one page, only what two different sources say can disagree unnoticed.
            let is_apart = other_page != page
                || (!this.cites.is_empty() && !other.cites.is_empty() && this.cites != other.cites);
            (is_apart && text::statement_key(&other.text) != text::statement_key(&this.text)).then(
                || Pair {
                    root: bundle.root.shown.clone(),
                    this: Side::new(
                        bundle,
                        concepts[page],
                        &own.title,
                        Some(this.line),
                        &this.text,
                    ),
                    other: Side::new(
                        bundle,
                        concepts[other_page],
                        &others.title,
                        Some(other.line),
                        &other.text,
                    ),
                    score: (f64::from(score) * 1e3).round() / 1e3,
                    signals: signals::of(&this.text, &other.text),
                },
            )
        });
        // A near twin is the best candidate there is, even where the titles of the pages pull others ahead of it.
        let mut pairs: Vec<Pair> = candidates.take(k.saturating_add(5)).collect();
        drop_false_twins(&mut pairs);
        pairs.sort_by_key(|pair| !signals::is_conflict(&pair.signals));
        pairs.iter().take(k).for_each(|pair| records.push(pair));
    });
    Ok(())
}

/// Statements that only say "it" are each about their own page. So is one that many pages fill in differently.
fn drop_false_twins(pairs: &mut [Pair]) {
    const PRONOUNS: [&str; 7] = ["It", "Its", "They", "Their", "He", "She", "This"];
    const TEMPLATE: usize = 3;
    let twins = pairs
        .iter()
        .filter(|pair| signals::is_conflict(&pair.signals));
    let fillings: rustc_hash::FxHashSet<String> = twins
        .map(|pair| text::statement_key(&pair.other.statement))
        .collect();
    for Pair {
        this,
        other,
        signals,
        ..
    } in pairs
    {
        let has_pronoun = this
            .statement
            .split(' ')
            .next()
            .is_some_and(|word| PRONOUNS.contains(&word));
        if fillings.len() >= TEMPLATE
            || (has_pronoun && analyse::terms(&this.title) != analyse::terms(&other.title))
        {
            signals::set_apart(signals);
        }
    }
}

fn blended(
    ranked: &[(usize, f32)],
    cosines: &[f32],
    own: std::ops::Range<usize>,
) -> Vec<(usize, f32)> {
    let (mut scores, mut cosines) = (vec![0.0; cosines.len()], cosines.to_vec());
    // The statement itself would set the top of both scales.
    ranked
        .iter()
        .filter(|(number, _)| !own.contains(number))
        .for_each(|(number, score)| scores[*number] = *score);
    let best_other = cosines
        .iter()
        .enumerate()
        .filter(|(number, _)| !own.contains(number))
        .fold(0.0, |best, (_, it)| it.max(best));
    cosines[own]
        .iter_mut()
        .for_each(|it| *it = it.min(best_other));
    semantic::blend(&mut scores, &cosines, SEMANTIC_SHARE);
    inverted::best(scores.into_iter().enumerate().collect())
}

/// The open flags of a page as pairs, for another review.
pub fn flagged(bundle: &Bundle, at: &PageRef) -> Vec<Pair> {
    let page = at.read();
    let side = |page: &Page, file: &str, statement: Option<String>| {
        let statement =
            statement.unwrap_or_else(|| page.description().unwrap_or(page.title(file)).to_owned());
        let standing = page
            .statements()
            .into_iter()
            .find(|it| text::statement_key(&it.text) == text::statement_key(&statement));
        Side::new(
            bundle,
            file,
            page.title(file),
            standing.map(|it| page.line_of(it.span.start)),
            &statement,
        )
    };
    let pair = |flag: contradiction::Flag| {
        let other = flag
            .with
            .as_deref()
            .map_or(at.file.clone(), |with| bundle.flagged_page(&at.file, with));
        let other_page = if bundle.position(&other).is_some() && paths::is_concept(&other) {
            bundle.read(&other)
        } else {
            Page::plain(String::new())
        };
        let signals = vec![Signal::Flagged, Signal::Severity(flag.severity)];
        Pair {
            root: bundle.root.shown.clone(),
            this: side(&page, &at.file, flag.statement),
            other: side(&other_page, &other, flag.other_statement),
            score: 1.0,
            signals,
        }
    };
    contradiction::open_flags(&page)
        .into_iter()
        .map(pair)
        .collect()
}
