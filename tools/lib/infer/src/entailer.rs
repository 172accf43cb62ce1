//! Whether a premise bears a hypothesis out, by a classifier that was trained for that, or by asking FLAN-T5.

use std::path::Path;

use anyhow::{Context, Result};
use ndarray::Axis;
use serde::{Deserialize, Serialize};

use crate::encoder::{Config, Encoder, Family};
use crate::folder::{self, WEIGHTS_FILE, Weights};
use crate::layers::{Linear, Matrix, gelu, softmax, spans};
use crate::sequences::{self, Cutter, Sequence, look_up};
use crate::t5::{self, T5};

const LABELS: [&str; 3] = ["entailment", "neutral", "contradiction"];
/// The first token of T5's answer for each label.
const ANSWERS: [&str; 3] = ["▁yes", "▁it", "▁no"];
const T5_WINDOW: usize = 512;

/// How likely each relation is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Inference {
    pub entailment: f32,
    pub neutral: f32,
    pub contradiction: f32,
}

impl Inference {
    /// From -1, for a hypothesis that follows, to 1, for one that is contradicted.
    pub fn conflict(&self) -> f32 {
        self.contradiction - self.entailment
    }

    /// The likeliest relation.
    pub fn label(&self) -> &'static str {
        let likeliest = [self.entailment, self.neutral, self.contradiction]
            .into_iter()
            .zip(LABELS)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        likeliest.map_or("", |(_, label)| label)
    }
}

enum Model {
    Classifier {
        encoder: Encoder,
        pooler: Linear,
        activation: fn(f32) -> f32,
        /// With its outputs in the order of `LABELS`.
        output: Linear,
    },
    Prompted {
        t5: T5,
        end: usize,
    },
}

/// An inference model.
pub struct Entailer {
    cutter: Cutter,
    model: Model,
}

impl Entailer {
    /// Loads the model in a folder.
    pub fn open(folder: &Path) -> Result<Entailer> {
        let bytes = folder::read(folder, WEIGHTS_FILE)?;
        let weights = Weights::parse(&bytes)?;
        if folder::optional_json(folder, "config.json")?["model_type"] == "t5" {
            Entailer::prompted(folder, &weights)
        } else {
            Entailer::classifier(folder, &weights)
        }
    }

    fn prompted(folder: &Path, weights: &Weights) -> Result<Entailer> {
        let config: t5::Config = folder::json(folder, "config.json")?;
        let cutter = Cutter::open(folder, T5_WINDOW - 1)?;
        let answers: Option<Vec<usize>> = ANSWERS.iter().map(|word| cutter.id(word)).collect();
        let t5 = T5::load(
            &config,
            weights,
            &answers.context("its tokenizer has no yes and no")?,
        )?;
        Ok(Entailer {
            cutter,
            model: Model::Prompted {
                t5,
                end: config.eos_token_id,
            },
        })
    }

    fn classifier(folder: &Path, weights: &Weights) -> Result<Entailer> {
        let config: Config = folder::json(folder, "config.json")?;
        let place = |label: &&str| {
            config
                .id2label
                .values()
                .position(|it| it.eq_ignore_ascii_case(label))
        };
        let order: Option<Vec<usize>> = LABELS.iter().map(place).collect();
        let order = order.context(
            "it is no inference model: its labels are not entailment, neutral and contradiction",
        )?;
        let (pooler, output) = match config.model_type {
            Family::Bert | Family::DebertaV2 => ("pooler.dense", "classifier"),
            Family::Roberta | Family::Mpnet => ("classifier.dense", "classifier.out_proj"),
        };
        let width = config.hidden_size;
        let output = weights.linear(output, width, config.id2label.len())?;
        let model = Model::Classifier {
            encoder: Encoder::load(&config, weights)?,
            pooler: weights.linear(pooler, width, width)?,
            activation: if config.model_type == Family::DebertaV2 {
                gelu
            } else {
                f32::tanh
            },
            output: Linear {
                weight: output.weight.select(Axis(0), &order),
                bias: output.bias.select(Axis(0), &order),
            },
        };
        Ok(Entailer {
            cutter: Cutter::open(folder, config.window())?,
            model,
        })
    }

    /// Judges each premise with its hypothesis. A premise past the window is read in parts, and the part that says
    /// most counts. A hypothesis that does not fit is an error of its pair alone.
    pub fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Result<Inference>>> {
        let mut texts = Vec::new();
        let mut failures = Vec::new();
        for (premise, hypothesis) in pairs {
            let (sequences, failure) = match self.cut(premise, hypothesis) {
                Ok(sequences) => (sequences, None),
                Err(error) => (Vec::new(), Some(error)),
            };
            texts.push(sequences);
            failures.push(failure);
        }
        let by_text = sequences::map(&texts, |batch| self.run(batch))?;
        let result = |(parts, failure): (Vec<Inference>, Option<anyhow::Error>)| match failure {
            Some(error) => Err(error),
            None => parts
                .into_iter()
                .min_by(|a, b| a.neutral.total_cmp(&b.neutral))
                .context("it has no text"),
        };
        Ok(by_text.into_iter().zip(failures).map(result).collect())
    }

    fn cut(&self, premise: &str, hypothesis: &str) -> Result<Vec<Sequence>> {
        let Model::Prompted { end, .. } = self.model else {
            return self.cutter.cut((premise, hypothesis), true);
        };
        let question = format!(
            "Based on the paragraph above can we conclude that \"{hypothesis}\"? OPTIONS: - yes - it is not possible to tell - no"
        );
        let mut sequences = self.cutter.cut((premise, question.as_str()), false)?;
        sequences.iter_mut().for_each(|it| it.ids.push(end));
        Ok(sequences)
    }

    fn run(&self, batch: &[&Sequence]) -> Result<Vec<Inference>> {
        let mut scores: Matrix = match &self.model {
            Model::Prompted { t5, .. } => t5.run(batch)?,
            Model::Classifier {
                encoder,
                pooler,
                activation,
                output,
            } => {
                let (rows, lengths) = encoder.run(batch)?;
                let firsts = look_up(&rows, spans(&lengths).map(|span| span.start))?;
                output.apply(&pooler.apply(&firsts).mapv_into(activation))
            }
        };
        scores.rows_mut().into_iter().for_each(softmax);
        let inference = |row: ndarray::ArrayView1<f32>| Inference {
            entailment: row[0],
            neutral: row[1],
            contradiction: row[2],
        };
        Ok(scores.rows().into_iter().map(inference).collect())
    }
}
