//! BERT and its family: RoBERTa, MPNet and DeBERTa 3. They differ in how they are told of positions, and in their names
//! for the same weights.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::folder::Weights;
use crate::layers::{Attention, Linear, Matrix, Norm, Packed, gelu};
use crate::positions::{Biases, Disentangled};
use crate::sequences::{Sequence, look_up};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
    Mpnet,
    DebertaV2,
}

/// What is needed of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    pub model_type: Family,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    max_position_embeddings: usize,
    hidden_act: String,
    layer_norm_eps: f32,
    #[serde(default)]
    share_att_key: bool,
    position_embedding_type: Option<String>,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
}

impl Config {
    /// RoBERTa and MPNet keep their first two positions for padding.
    fn first_position(&self) -> usize {
        if matches!(self.model_type, Family::Roberta | Family::Mpnet) {
            2
        } else {
            0
        }
    }

    pub fn window(&self) -> usize {
        self.max_position_embeddings
            .saturating_sub(self.first_position())
    }
}

struct Layer {
    attention: Attention,
    distances: Option<Disentangled>,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    norm: Norm,
}

pub struct Encoder {
    words: Matrix,
    positions: Option<Matrix>,
    first_position: usize,
    segments: Option<Matrix>,
    norm: Norm,
    biases: Option<Biases>,
    layers: Vec<Layer>,
}

impl Encoder {
    pub fn load(config: &Config, weights: &Weights) -> Result<Encoder> {
        let width = config.hidden_size;
        let heads = config.num_attention_heads;
        let is_deberta = config.model_type == Family::DebertaV2;
        let is_known = config.hidden_act == "gelu"
            && config
                .position_embedding_type
                .as_ref()
                .is_none_or(|it| it == "absolute")
            && (!is_deberta || (config.share_att_key && !weights.has("encoder.conv.conv")));
        ensure!(
            is_known && width > 0 && width.is_multiple_of(heads),
            "this variant of its architecture cannot be run here"
        );

        let optional = |name: &str, columns: usize| {
            weights
                .has(name)
                .then(|| weights.table(name, columns))
                .transpose()
        };
        let norm = |name: &str| weights.norm(name, width, config.layer_norm_eps);
        let distances = match is_deberta {
            true => Some(
                norm("encoder.LayerNorm")?.apply(weights.table("encoder.rel_embeddings", width)?),
            ),
            false => None,
        };
        let layer = |number| Layer::load(config, weights, number, distances.as_ref());
        Ok(Encoder {
            words: weights.table("embeddings.word_embeddings", width)?,
            positions: optional("embeddings.position_embeddings", width)?.filter(|_| !is_deberta),
            first_position: config.first_position(),
            segments: optional("embeddings.token_type_embeddings", width)?,
            norm: norm("embeddings.LayerNorm")?,
            biases: optional("encoder.relative_attention_bias", heads)?.map(|table| Biases {
                table,
                farthest: 128,
            }),
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
        })
    }

    /// A row for each token of each sequence, and the length of each.
    pub fn run(&self, batch: &[&Sequence]) -> Result<(Matrix, Vec<usize>)> {
        let lengths: Vec<usize> = batch.iter().map(|it| it.ids.len()).collect();
        let mut rows = look_up(
            &self.words,
            batch.iter().flat_map(|it| it.ids.iter().copied()),
        )?;
        if let Some(table) = &self.positions {
            rows += &look_up(
                table,
                lengths
                    .iter()
                    .flat_map(|length| 0..*length)
                    .map(|at| at + self.first_position),
            )?;
        }
        if let Some(table) = &self.segments {
            rows += &look_up(
                table,
                batch
                    .iter()
                    .flat_map(|it| &it.segments)
                    .map(|it| (*it).min(table.nrows() - 1)),
            )?;
        }
        rows = self.norm.apply(rows);
        for layer in &self.layers {
            let texts = Packed {
                rows: &rows,
                lengths: &lengths,
            };
            let mixed = layer.attention.mix(texts, texts, |head, scores| {
                self.biases.iter().for_each(|it| it.add(head, scores));
                layer.distances.iter().for_each(|it| it.add(head, scores));
            });
            layer.attention.output.add_to(&mut rows, &mixed);
            rows = layer.attention_norm.apply(rows);
            let widened = layer.up.apply(&rows).mapv_into(gelu);
            layer.down.add_to(&mut rows, &widened);
            rows = layer.norm.apply(rows);
        }
        Ok((rows, lengths))
    }
}

impl Layer {
    fn load(
        config: &Config,
        weights: &Weights,
        number: usize,
        distances: Option<&Matrix>,
    ) -> Result<Layer> {
        let width = config.hidden_size;
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let [query, key, value, output, attention_norm] = match config.model_type {
            Family::Mpnet => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
            Family::DebertaV2 => [
                "self.query_proj",
                "self.key_proj",
                "self.value_proj",
                "output.dense",
                "output.LayerNorm",
            ],
            _ => [
                "self.query",
                "self.key",
                "self.value",
                "output.dense",
                "output.LayerNorm",
            ],
        }
        .map(|part| name(&format!("attention.{part}")));
        let square = |name: &str| weights.linear(name, width, width);
        // DeBERTa adds up three kinds of score.
        let kinds = if distances.is_some() { 3 } else { 1 };
        let heads = config.num_attention_heads;
        let attention = Attention {
            query: square(&query)?,
            key: square(&key)?,
            value: square(&value)?,
            output: square(&output)?,
            heads,
            scale: ((kinds * width / heads) as f32).sqrt().recip(),
        };
        let distances = distances.map(|rows| Disentangled {
            keys: attention.key.apply(rows),
            queries: attention.query.apply(rows) * attention.scale,
            farthest: config.max_position_embeddings,
        });
        Ok(Layer {
            attention,
            distances,
            attention_norm: weights.norm(&attention_norm, width, config.layer_norm_eps)?,
            up: weights.linear(&name("intermediate.dense"), width, config.intermediate_size)?,
            down: weights.linear(&name("output.dense"), config.intermediate_size, width)?,
            norm: weights.norm(&name("output.LayerNorm"), width, config.layer_norm_eps)?,
        })
    }
}
