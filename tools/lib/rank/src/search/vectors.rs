//! How near each document is to each query, by their embeddings.

use anyhow::Result;
use okf_bundle::Page;
use okf_cache::{Run, Shelf};
use okf_stream::parallel;
use okf_text::{hash, text, tokens};

use super::Corpus;
use crate::semantic::{self, Embedder};

/// Small enough for the window of any embedding model in common use.
const PIECE_TOKENS: usize = 350;

/// For each document, its cosine with each query: that of its nearest piece.
pub fn cosines(queries: &[String], corpus: &Corpus, embedder: &Embedder) -> Result<Vec<Vec<f32>>> {
    // A name does not tell one model from another, but the vector that it gives a fixed text does.
    let probe = Shelf::is_worthwhile(corpus.pages.len()).then(|| "Which model is this?".to_owned());
    let mut wanted = Vec::new();
    let texts = queries.iter().cloned().chain(probe);
    embedder.embed(texts, |vector| wanted.push(vector))?;
    let probed = wanted.split_off(queries.len().min(wanted.len()));
    let model = hash::sha256(format!("{probed:?}"));
    let (mut cosines, mut outcome) = (Vec::new(), Ok(()));
    corpus.by_shelf(&format!("vectors {model}"), |shelf, numbers| {
        let runs = shelf.runs();
        let stored = |run: &Run| {
            let rows = shelf.get(run, &[0, 1])?;
            Some(nearest(&wanted, run, &rows[0], &rows[1]))
        };
        let mut found = parallel::map(runs.iter().collect(), stored);
        let numbered = runs.iter().enumerate();
        let missing: Vec<_> = numbered.filter(|(at, _)| found[*at].is_none()).collect();
        let store = |at: usize, owners: Vec<u8>, vectors: Vec<u8>| {
            found[at] = Some(nearest(&wanted, &runs[at], &owners, &vectors));
            shelf.put(&runs[at], &[(0, owners), (1, vectors)]);
        };
        if outcome.is_ok() && !missing.is_empty() {
            outcome = embed_runs(corpus, numbers.start, &missing, embedder, store);
        }
        cosines.extend(found.into_iter().flatten().flatten());
    });
    outcome.map(|()| cosines)
}

/// Hands `take` each run's vectors end to end, and for each vector the place in the run of its document.
fn embed_runs(
    corpus: &Corpus,
    first: usize,
    runs: &[(usize, &Run)],
    embedder: &Embedder,
    mut take: impl FnMut(usize, Vec<u8>, Vec<u8>),
) -> Result<()> {
    let (sent, received) = std::sync::mpsc::channel();
    let documents = runs
        .iter()
        .flat_map(|(at, run)| run.files.clone().zip(0u32..).map(move |it| (*at, it)));
    let texts = documents.flat_map(move |(run, (file, owner))| {
        let pieces = pieces(&corpus.read(first + file), &corpus.at(first + file).file);
        pieces.iter().for_each(|_| _ = sent.send((run, owner)));
        pieces
    });
    let mut filling = None::<(usize, Vec<u8>, Vec<u8>)>;
    embedder.embed(texts, |vector| {
        let Ok((run, owner)) = received.recv() else {
            return;
        };
        if let Some((full, owners, vectors)) = filling.take_if(|(at, ..)| *at != run) {
            take(full, owners, vectors);
        }
        let (_, owners, vectors) = filling.get_or_insert((run, Vec::new(), Vec::new()));
        owners.extend(owner.to_le_bytes());
        vectors.extend(vector.iter().flat_map(|it| it.to_le_bytes()));
    })?;
    if let Some((last, owners, vectors)) = filling {
        take(last, owners, vectors);
    }
    Ok(())
}

fn nearest(queries: &[Vec<f32>], run: &Run, owners: &[u8], vectors: &[u8]) -> Vec<Vec<f32>> {
    let mut cosines = vec![vec![f32::MIN; queries.len()]; run.files.len()];
    let owners = owners.as_chunks().0;
    let size = (vectors.len() / owners.len().max(1)).max(1);
    let mut vector = Vec::new();
    for (owner, bytes) in owners.iter().zip(vectors.chunks(size)) {
        vector.clear();
        vector.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let owner = u32::from_le_bytes(*owner) as usize;
        for (best, query) in cosines[owner].iter_mut().zip(queries) {
            *best = best.max(semantic::dot(query, &vector));
        }
    }
    cosines
}

/// The pieces in which a page is embedded, each headed by its title. There is always one.
fn pieces(page: &Page, file: &str) -> Vec<String> {
    let title = text::shorten(page.title(file), 200);
    let description = page.description().unwrap_or_default();
    let prose = text::with_newline(&format!("{description}\n{}", page.body_text()), "\n");
    let pieces = tokens::split(prose.trim(), PIECE_TOKENS);
    if pieces.is_empty() {
        return vec![title.into_owned()];
    }
    let headed = |piece: &str| format!("{title}\n{}", piece.trim());
    pieces.into_iter().map(headed).collect()
}
