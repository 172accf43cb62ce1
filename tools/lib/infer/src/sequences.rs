//! Texts as tokens, and sharing them out among the cores.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ndarray::Axis;
use rayon::prelude::*;
use tokenizers::{EncodeInput, Tokenizer, TruncationParams, TruncationStrategy};

use crate::folder;
use crate::layers::Matrix;

/// The tokens in one matrix: enough that each weight is used often once it is in the processor's cache.
const BATCH: usize = 768;

/// At least one token, and no more than the model's window.
pub struct Sequence {
    pub ids: Vec<usize>,
    /// Whether each token is of the first text or of the second.
    pub segments: Vec<usize>,
}

pub struct Cutter {
    tokenizer: Tokenizer,
    window: usize,
}

impl Cutter {
    pub fn open(folder: &Path, window: usize) -> Result<Cutter> {
        const NARROWEST: usize = 16;
        ensure!(
            window >= NARROWEST,
            "a window of {window} tokens is too narrow"
        );
        // `from_bytes` is generic, and would compile the whole parser again here.
        let described = String::from_utf8(folder::read(folder, "tokenizer.json")?);
        let mut tokenizer = (described.context("tokenizer.json")?.parse::<Tokenizer>())
            .map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        let splitting = TruncationParams {
            max_length: window,
            strategy: TruncationStrategy::OnlyFirst,
            ..Default::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(splitting))
            .map_err(|error| anyhow!(error))?;
        Ok(Cutter { tokenizer, window })
    }

    pub fn id(&self, token: &str) -> Option<usize> {
        self.tokenizer.token_to_id(token).map(|id| id as usize)
    }

    /// A text or a pair, in as many sequences as it takes. The second of a pair stands whole in each of them.
    pub fn cut<'a>(
        &self,
        input: impl Into<EncodeInput<'a>>,
        adds_marks: bool,
    ) -> Result<Vec<Sequence>> {
        let too_long = |_| {
            anyhow!(
                "the statement does not fit the model's window of {} tokens",
                self.window
            )
        };
        let first = self
            .tokenizer
            .encode_fast(input, adds_marks)
            .map_err(too_long)?;
        let widen = |ids: &[u32]| ids.iter().map(|id| *id as usize).collect();
        let mut sequences = Vec::new();
        for part in [&first].into_iter().chain(first.get_overflowing()) {
            ensure!(
                (1..=self.window).contains(&part.len()),
                "the text has no token, or does not fit the model's window"
            );
            sequences.push(Sequence {
                ids: widen(part.get_ids()),
                segments: widen(part.get_type_ids()),
            });
        }
        Ok(sequences)
    }
}

/// Some rows of a table.
pub fn look_up(table: &Matrix, rows: impl Iterator<Item = usize>) -> Result<Matrix> {
    let rows: Vec<usize> = rows.collect();
    ensure!(
        rows.iter().all(|row| *row < table.nrows()),
        "the tokenizer does not fit the model"
    );
    Ok(table.select(Axis(0), &rows))
}

/// Runs `work`, which gives one result for each sequence of a batch, on all cores. The results come back by text.
pub fn map<T: Send>(
    texts: &[Vec<Sequence>],
    work: impl Fn(&[&Sequence]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<Vec<T>>> {
    let tokens: usize = texts.iter().flatten().map(|it| it.ids.len()).sum();
    let most = BATCH.min(tokens.div_ceil(rayon::current_num_threads()));
    let mut batches: Vec<Vec<&Sequence>> = Vec::new();
    let mut filled = 0;
    for sequence in texts.iter().flatten() {
        match batches.last_mut() {
            Some(batch) if filled < most => batch.push(sequence),
            _ => {
                batches.push(vec![sequence]);
                filled = 0;
            }
        }
        filled += sequence.ids.len();
    }
    let results = batches
        .par_iter()
        .with_max_len(1)
        .map(|batch| work(batch))
        .collect::<Result<Vec<_>>>()?;
    let mut results = results.into_iter().flatten();
    Ok(texts
        .iter()
        .map(|text| results.by_ref().take(text.len()).collect())
        .collect())
}
