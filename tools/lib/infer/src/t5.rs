//! FLAN-T5, as far as the first word of its answer.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::folder::Weights;
use crate::layers::{Attention, Linear, Matrix, Norm, Packed};
use crate::positions::Biases;
use crate::sequences::{Sequence, look_up};

/// What is needed of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    d_model: usize,
    d_ff: usize,
    d_kv: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: usize,
    layer_norm_epsilon: f32,
    relative_attention_max_distance: usize,
    feed_forward_proj: String,
    decoder_start_token_id: usize,
    pub eos_token_id: usize,
}

/// Each step of a block reads a normed copy of the rows, and adds to them.
struct Block {
    own: (Norm, Attention),
    /// In the decoder, attention to what the encoder gave.
    cross: Option<(Norm, Attention)>,
    norm: Norm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

pub struct T5 {
    words: Matrix,
    biases: Biases,
    encoder: (Vec<Block>, Norm),
    decoder: (Vec<Block>, Norm),
    start: usize,
    /// The rows of the output layer for the words that may be answered.
    answers: Matrix,
}

impl T5 {
    pub fn load(config: &Config, weights: &Weights, answers: &[usize]) -> Result<T5> {
        let is_known =
            config.feed_forward_proj == "gated-gelu" && config.d_model > 0 && config.num_heads > 0;
        ensure!(is_known, "only the FLAN variant of T5 can be run here");
        let width = config.d_model;
        let inner = config.d_kv.saturating_mul(config.num_heads);
        let norm = |name: &str| {
            anyhow::Ok(Norm {
                centres: false,
                ..weights.norm(name, width, config.layer_norm_epsilon)?
            })
        };
        let attention = |layer: &str, kind: &str| {
            let linear =
                |part: &str| weights.linear(&format!("{layer}.{kind}.{part}"), width, inner);
            let output = weights.linear(&format!("{layer}.{kind}.o"), inner, width)?;
            let attention = Attention {
                query: linear("q")?,
                key: linear("k")?,
                value: linear("v")?,
                output,
                heads: config.num_heads,
                scale: 1.0,
            };
            anyhow::Ok((norm(&format!("{layer}.layer_norm"))?, attention))
        };
        let block = |stack: &str, number: usize| {
            let layer = |at: usize| format!("{stack}.block.{number}.layer.{at}");
            let is_decoder = stack == "decoder";
            let last = layer(if is_decoder { 2 } else { 1 });
            anyhow::Ok(Block {
                own: attention(&layer(0), "SelfAttention")?,
                cross: is_decoder
                    .then(|| attention(&layer(1), "EncDecAttention"))
                    .transpose()?,
                norm: norm(&format!("{last}.layer_norm"))?,
                gate: weights.linear(&format!("{last}.DenseReluDense.wi_0"), width, config.d_ff)?,
                up: weights.linear(&format!("{last}.DenseReluDense.wi_1"), width, config.d_ff)?,
                down: weights.linear(&format!("{last}.DenseReluDense.wo"), config.d_ff, width)?,
            })
        };
        let stack = |name: &str, depth: usize| {
            let blocks = (0..depth)
                .map(|number| block(name, number))
                .collect::<Result<_>>()?;
            anyhow::Ok((blocks, norm(&format!("{name}.final_layer_norm"))?))
        };
        let table = weights.table(
            "encoder.block.0.layer.0.SelfAttention.relative_attention_bias",
            config.num_heads,
        )?;
        Ok(T5 {
            words: weights.table("shared", width)?,
            biases: Biases {
                table,
                farthest: config.relative_attention_max_distance,
            },
            encoder: stack("encoder", config.num_layers)?,
            decoder: stack("decoder", config.num_decoder_layers)?,
            start: config.decoder_start_token_id,
            answers: look_up(&weights.table("lm_head", width)?, answers.iter().copied())?,
        })
    }

    /// For each sequence, a row with the score of each answer.
    pub fn run(&self, batch: &[&Sequence]) -> Result<Matrix> {
        let lengths: Vec<usize> = batch.iter().map(|it| it.ids.len()).collect();
        let words = look_up(
            &self.words,
            batch.iter().flat_map(|it| it.ids.iter().copied()),
        )?;
        let read = self.through(&self.encoder, words, &lengths, None);
        let starts = look_up(&self.words, batch.iter().map(|_| self.start))?;
        let read = Packed {
            rows: &read,
            lengths: &lengths,
        };
        let answered = self.through(&self.decoder, starts, &vec![1; batch.len()], Some(read));
        Ok(answered.dot(&self.answers.t()))
    }

    /// The decoder's own biases are not needed, since its one token can attend only to itself.
    fn through(
        &self,
        (blocks, last): &(Vec<Block>, Norm),
        mut rows: Matrix,
        lengths: &[usize],
        read: Option<Packed>,
    ) -> Matrix {
        for block in blocks {
            let (norm, attention) = &block.own;
            let texts = Packed {
                rows: &norm.apply(rows.clone()),
                lengths,
            };
            attention.output.add_to(
                &mut rows,
                &attention.mix(texts, texts, |head, scores| self.biases.add(head, scores)),
            );
            if let Some(((norm, attention), read)) = block.cross.as_ref().zip(read) {
                let texts = Packed {
                    rows: &norm.apply(rows.clone()),
                    lengths,
                };
                attention
                    .output
                    .add_to(&mut rows, &attention.mix(texts, read, |_, _| ()));
            }
            let normed = block.norm.apply(rows.clone());
            let gated = block.gate.apply(&normed).mapv_into(gelu_by_tanh) * block.up.apply(&normed);
            block.down.add_to(&mut rows, &gated);
        }
        last.apply(rows)
    }
}

/// The approximation that T5 was trained with.
fn gelu_by_tanh(x: f32) -> f32 {
    let inner = (2.0 / std::f32::consts::PI).sqrt() * (x + 0.044_715 * x * x * x);
    x / (1.0 + (-2.0 * inner).exp())
}
