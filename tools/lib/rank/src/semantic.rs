//! Embeddings, from `okf-llm embed` as a child process: that tool alone uses the network, and it keeps the cache.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use okf_stream::process;
use okf_text::language::Language;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The model that gives embeddings. What is not named here, `okf-llm` takes from its variables.
#[derive(Clone, Default)]
pub struct Embedder {
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// That of the wiki, by which `local` chooses.
    pub language: Language,
}

/// Some models want one prefix before what is asked, and another before what may answer it.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Query,
    Document,
}

#[derive(Deserialize)]
struct Embedded {
    #[serde(default)]
    answer: Vec<f32>,
}

impl Embedder {
    /// The same for a wiki in some language.
    pub fn speaking(&self, language: Language) -> Embedder {
        Embedder {
            language,
            ..self.clone()
        }
    }

    /// Hands `take` the unit vector of each document, in order. Vectors are not held here: there may be millions.
    pub fn embed(
        &self,
        texts: impl Iterator<Item = String> + Send,
        take: impl FnMut(Vec<f32>),
    ) -> Result<()> {
        self.embed_as(texts.map(|text| (Role::Document, text)), take)
    }

    /// The same for texts of either role.
    pub fn embed_as(
        &self,
        texts: impl Iterator<Item = (Role, String)> + Send,
        mut take: impl FnMut(Vec<f32>),
    ) -> Result<()> {
        let mut command = process::sibling("okf-llm");
        command.args(["embed", "--format", "json"]);
        command
            .args(self.model.iter().map(|it| format!("--model={it}")))
            .args(self.base_url.iter().map(|it| format!("--base-url={it}")));
        command
            .args((!self.language.is_english()).then(|| format!("--lang={}", self.language.tag())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot run okf-llm")?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.context("no pipe to okf-llm")?;
        let read = std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut stdin, mut texts) = (BufWriter::new(stdin), texts);
                texts.try_for_each(|(role, text)| {
                    writeln!(stdin, "{}", json!({ "text": text, "embed_as": role }))
                })
            });
            BufReader::new(stdout).lines().try_for_each(|line| {
                let mut vector = serde_json::from_str::<Embedded>(&line?)?.answer;
                let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
                vector.iter_mut().for_each(|it| *it /= length);
                take(vector);
                anyhow::Ok(())
            })
        });
        ensure!(child.wait()?.success(), "--semantic: okf-llm embed failed");
        read
    }
}

/// The dot product; for unit vectors, their cosine.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Eight sums side by side, which the compiler may keep in one register; a single sum it may not reorder.
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a_blocks
        .iter()
        .zip(b_blocks)
        .fold([0.0; 8], |sums, (a, b)| {
            std::array::from_fn(|at| sums[at] + a[at] * b[at])
        });
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales both kinds of score to run from 0 to 1, and mixes them. `share` is that of the cosines.
pub fn blend(lexical: &mut [f32], cosines: &[f32], share: f32) {
    let scale = |scores: &[f32]| {
        let (low, high) = scores.iter().fold((f32::MAX, f32::MIN), |(low, high), it| {
            (low.min(*it), high.max(*it))
        });
        move |score: f32| {
            if high > low {
                (score - low) / (high - low)
            } else {
                f32::from(high > 0.0)
            }
        }
    };
    let (scale_lexical, scale_cosine) = (scale(lexical), scale(cosines));
    for (score, cosine) in lexical.iter_mut().zip(cosines) {
        *score = (1.0 - share) * scale_lexical(*score) + share * scale_cosine(*cosine);
    }
}
