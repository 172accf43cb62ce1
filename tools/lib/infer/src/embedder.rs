//! The vector of a text, as sentence-transformers makes it.

use std::path::Path;

use anyhow::{Result, ensure};
use ndarray::{Array1, Axis};

use crate::encoder::{Config, Encoder};
use crate::folder::{self, WEIGHTS_FILE, Weights};
use crate::layers::spans;
use crate::sequences::{self, Cutter, Sequence};

/// An embedding model.
pub struct Embedder {
    cutter: Cutter,
    encoder: Encoder,
    /// Whether a text's vector is that of its first token, and not the mean of all.
    takes_first: bool,
    width: usize,
}

impl Embedder {
    /// Loads the model in a folder.
    pub fn open(folder: &Path) -> Result<Embedder> {
        let config: Config = folder::json(folder, "config.json")?;
        let has_dense_layer = folder::optional_json(folder, "modules.json")?
            .to_string()
            .contains("Dense");
        let pooling = folder::optional_json(folder, "1_Pooling/config.json")?;
        let takes_first =
            pooling["pooling_mode_cls_token"] == true || pooling["pooling_mode"] == "cls";
        let takes_mean = pooling.is_null()
            || pooling["pooling_mode_mean_tokens"] == true
            || pooling["pooling_mode"] == "mean";
        ensure!(
            !has_dense_layer && takes_first != takes_mean,
            "only a model that pools by the mean or by its first token can be run here"
        );
        let trained =
            folder::optional_json(folder, "sentence_bert_config.json")?["max_seq_length"].as_u64();
        let window = trained.map_or(config.window(), |trained| {
            config.window().min(trained as usize)
        });
        let bytes = folder::read(folder, WEIGHTS_FILE)?;
        let weights = Weights::parse(&bytes)?;
        ensure!(
            !weights.has("classifier") && !weights.has("classifier.out_proj"),
            "it is a classifier, and gives no embeddings"
        );
        let encoder = Encoder::load(&config, &weights)?;
        Ok(Embedder {
            cutter: Cutter::open(folder, window)?,
            encoder,
            takes_first,
            width: config.hidden_size,
        })
    }

    /// A unit vector for each text after its prefix, and the tokens in all. A text past the window is embedded in parts,
    /// which count by their lengths.
    pub fn embed(&self, texts: &[(&str, &str)]) -> Result<(Vec<Vec<f32>>, usize)> {
        let texts = texts
            .iter()
            .map(|(prefix, text)| self.parts(prefix, text.trim()))
            .collect::<Result<Vec<_>>>()?;
        let joined = |parts: Vec<Array1<f32>>| {
            let sum = parts
                .into_iter()
                .fold(Array1::<f32>::zeros(self.width), |sum, part| sum + part);
            (&sum / sum.dot(&sum).sqrt().max(f32::MIN_POSITIVE)).to_vec()
        };
        let vectors = sequences::map(&texts, |batch| self.pooled(batch))?
            .into_iter()
            .map(joined)
            .collect();
        Ok((vectors, texts.iter().flatten().map(|it| it.ids.len()).sum()))
    }

    /// The tokenizer would leave the prefix to the first part alone, so a text that has one is halved until it fits.
    fn parts(&self, prefix: &str, text: &str) -> Result<Vec<Sequence>> {
        let parts = self.cutter.cut(format!("{prefix}{text}"), true)?;
        if prefix.is_empty() || parts.len() == 1 {
            return Ok(parts);
        }
        let (first, second) = halves(text);
        ensure!(!first.is_empty(), "its prompt fills its window");
        let mut parts = self.parts(prefix, first.trim())?;
        parts.extend(self.parts(prefix, second.trim())?);
        Ok(parts)
    }

    /// The vector of each sequence, times its length.
    fn pooled(&self, batch: &[&Sequence]) -> Result<Vec<Array1<f32>>> {
        let (rows, lengths) = self.encoder.run(batch)?;
        let pooled = |span: std::ops::Range<usize>| match self.takes_first {
            true => &rows.row(span.start) * span.len() as f32,
            false => rows.slice_axis(Axis(0), span.into()).sum_axis(Axis(0)),
        };
        Ok(spans(&lengths).map(pooled).collect())
    }
}

/// A text cut near its middle, between words if it can be.
pub fn halves(text: &str) -> (&str, &str) {
    let middle = text.floor_char_boundary(text.len() / 2);
    let space = text[..middle].rfind(' ').filter(|at| *at > middle / 2);
    text.split_at(space.unwrap_or(middle))
}
