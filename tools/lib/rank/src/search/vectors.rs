//! How near each piece of some files is to each query, by their embeddings.

use anyhow::Result;
use okf_bundle::Page;
use okf_cache::{Run, Shelf};
use okf_stream::parallel;
use okf_text::{hash, text, tokens};

use super::Corpus;
use crate::semantic::{self, Embedder, Role};

/// Small enough for the window of any embedding model in common use.
const PIECE_TOKENS: usize = 350;

/// The texts that are embedded for a file, given its place on a shelf.
type Pieces<'a> = &'a (dyn Fn(usize) -> Vec<String> + Sync);

/// The vectors of some queries, against which texts are held.
pub struct Compass<'a> {
    embedder: &'a Embedder,
    queries: Vec<Vec<f32>>,
    model: String,
}

impl<'a> Compass<'a> {
    /// Embeds the queries. `may_store` says whether any shelf that it is used with keeps vectors.
    pub fn new(embedder: &'a Embedder, queries: &[String], may_store: bool) -> Result<Compass<'a>> {
        // A name does not tell one model from another, but the vector that it gives a fixed text does. It is a document, as
        // all that is stored is, so that another prefix gives another shelf.
        let probe = may_store.then(|| (Role::Document, "Which model is this?".to_owned()));
        let asked = queries.iter().map(|query| (Role::Query, query.clone()));
        let mut vectors = Vec::new();
        embedder.embed_as(asked.chain(probe), |it| vectors.push(it))?;
        let probed = vectors.split_off(queries.len().min(vectors.len()));
        Ok(Compass {
            embedder,
            queries: vectors,
            model: hash::sha256(format!("{probed:?}")),
        })
    }

    /// The kind of shelf for these vectors of this model.
    pub fn kind(&self, vectors: &str) -> String {
        format!("{vectors} {}", self.model)
    }

    /// For each file, piece after piece, the cosine with each query.
    pub fn cosines(&self, shelf: &Shelf, pieces: Pieces) -> Result<Vec<Vec<f32>>> {
        let runs = shelf.runs();
        let stored = |run: &Run| {
            let rows = shelf.get(run, &[0, 1])?;
            Some(self.of_run(run, &rows[0], &rows[1]))
        };
        let mut found = parallel::map(runs.iter().collect(), stored);
        let numbered = runs.iter().enumerate();
        let missing: Vec<_> = numbered.filter(|(at, _)| found[*at].is_none()).collect();
        let store = |at: usize, owners: Vec<u8>, vectors: Vec<u8>| {
            found[at] = Some(self.of_run(&runs[at], &owners, &vectors));
            shelf.put(&runs[at], &[(0, owners), (1, vectors)]);
        };
        if !missing.is_empty() {
            self.embed_runs(&missing, pieces, store)?;
        }
        let or_none =
            |(found, run): (Option<_>, &Run)| found.unwrap_or_else(|| self.of_run(run, &[], &[]));
        Ok(found.into_iter().zip(runs).flat_map(or_none).collect())
    }

    /// Hands `take` each run's vectors end to end, and for each vector the place in the run of its file.
    fn embed_runs(
        &self,
        runs: &[(usize, &Run)],
        pieces: Pieces,
        mut take: impl FnMut(usize, Vec<u8>, Vec<u8>),
    ) -> Result<()> {
        let (sent, received) = std::sync::mpsc::channel();
        let files = runs
            .iter()
            .flat_map(|(at, run)| run.files.clone().zip(0u32..).map(move |it| (*at, it)));
        let texts = files.flat_map(move |(run, (file, owner))| {
            let pieces = pieces(file);
            pieces.iter().for_each(|_| _ = sent.send((run, owner)));
            pieces
        });
        let mut filling = None::<(usize, Vec<u8>, Vec<u8>)>;
        self.embedder.embed(texts, |vector| {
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

    fn of_run(&self, run: &Run, owners: &[u8], vectors: &[u8]) -> Vec<Vec<f32>> {
        let mut cosines = vec![Vec::new(); run.files.len()];
        let owners = owners.as_chunks().0;
        let size = (vectors.len() / owners.len().max(1)).max(1);
        let mut vector = Vec::new();
        for (owner, bytes) in owners.iter().zip(vectors.chunks(size)) {
            vector.clear();
            vector.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
            let each = self.queries.iter().map(|it| semantic::dot(it, &vector));
            cosines[u32::from_le_bytes(*owner) as usize].extend(each);
        }
        cosines
    }
}

/// For each document, its cosine with each query: that of its nearest piece.
pub fn of_documents(compass: &Compass, corpus: &Corpus) -> Result<Vec<Vec<f32>>> {
    let count = compass.queries.len().max(1);
    let nearest = |cosines: Vec<f32>| {
        let of_query = |query| cosines.iter().copied().skip(query).step_by(count);
        Vec::from_iter((0..count).map(|query| of_query(query).fold(f32::MIN, f32::max)))
    };
    let mut all = Ok(Vec::new());
    corpus.by_shelf(&compass.kind("vectors"), |shelf, numbers| {
        let Ok(known) = &mut all else { return };
        let of_file = |at: usize| {
            pieces(
                &corpus.read(numbers.start + at).without_line_links(),
                &corpus.at(numbers.start + at).file,
            )
        };
        match compass.cosines(shelf, &of_file) {
            Ok(cosines) => known.extend(cosines.into_iter().map(nearest)),
            Err(error) => all = Err(error),
        }
    });
    all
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
