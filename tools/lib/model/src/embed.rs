//! Texts to vectors. A text that is too long for the model is embedded in halves, never cut.

use okf_text::tokens;
use serde_json::{Value, json};

use crate::budget::Usage;
use crate::cache::Vectors;
use crate::client::{Answered, Backend, Client};
use crate::endpoint::{Provider, Server};
use crate::failure::{Failure, Remedy};

type Embedded = (Vec<Vec<f32>>, u64);

impl Client {
    /// A vector for each text; none in a dry run.
    pub(crate) fn embed(
        &self,
        texts: &[&str],
        stored: &Vectors,
    ) -> Result<Vec<Answered<Vec<f32>>>, Failure> {
        let found: Vec<Option<Vec<f32>>> = texts.iter().map(|text| stored.get(text)).collect();
        let mut missing: Vec<&str> = texts
            .iter()
            .zip(&found)
            .filter(|(_, vector)| vector.is_none())
            .map(|(text, _)| *text)
            .collect();
        self.budget.count_cached(texts.len() - missing.len());
        missing.sort_unstable();
        missing.dedup();
        if self.is_dry_run() {
            if !missing.is_empty() {
                self.budget.pretend(Usage::of(
                    missing.iter().map(|text| tokens::count(text)).sum(),
                    0,
                ));
            }
            return Ok(Vec::new());
        }
        let (new, used) = if missing.is_empty() {
            Embedded::default()
        } else {
            let masked: Vec<_> = missing
                .iter()
                .map(|it| okf_text::secrets::mask(it))
                .collect();
            self.embed_in_pieces(&Vec::from_iter(masked.iter().map(AsRef::as_ref)))?
        };
        stored.keep(&missing, &new);
        // Servers count a whole call, so each text gets its share by size.
        let share = |text: &str| {
            used.saturating_mul(text.len() as u64)
                / missing.iter().map(|it| it.len() as u64).sum::<u64>().max(1)
        };
        let answered = |(text, found): (&&str, Option<Vec<f32>>)| {
            let (answer, input_tokens) = missing.binary_search(text).map_or_else(
                |_| (found.unwrap_or_default(), 0),
                |at| (new[at].clone(), share(text)),
            );
            Answered {
                answer,
                model: self.label.clone(),
                revision: self.local().and_then(|it| it.revision()),
                usage: Usage {
                    input_tokens,
                    output_tokens: 0,
                },
            }
        };
        Ok(texts.iter().zip(found).map(answered).collect())
    }

    fn embed_in_pieces(&self, texts: &[&str]) -> Result<Embedded, Failure> {
        if let Some(local) = self.local() {
            let usage = Usage::of(texts.iter().map(|text| text.len() / 4).sum(), 0);
            let (vectors, used) = self.locally(usage, || local.embedder()?.embed(texts))?;
            return Ok((vectors, used as u64));
        }
        let server = self.server()?;
        let worst = Usage::of(texts.iter().map(|text| text.len() + 4).sum(), 0);
        let call = || {
            let result = self.request_vectors(server, texts);
            let used = match &result {
                Ok((_, used)) => Usage {
                    input_tokens: *used,
                    output_tokens: 0,
                },
                Err(failure) if failure.status.is_some() => Usage::default(),
                Err(_) => worst,
            };
            (used, result)
        };
        match (self.call(worst, call), texts) {
            (Err(failure), [text]) if failure.remedy == Remedy::Shorten && text.len() > 16 => {
                let middle = text.floor_char_boundary(text.len() / 2);
                let (first, second) = text.split_at(
                    text[..middle]
                        .rfind(' ')
                        .filter(|at| *at > middle / 2)
                        .unwrap_or(middle),
                );
                let (halves, used) = self.embed_in_pieces(&[first, second])?;
                Ok((
                    vec![
                        halves[0]
                            .iter()
                            .zip(&halves[1])
                            .map(|(a, b)| (a + b) / 2.0)
                            .collect(),
                    ],
                    used,
                ))
            }
            (Err(failure), [_, _, ..]) if failure.remedy == Remedy::Shorten => {
                let each: Vec<Embedded> = texts
                    .iter()
                    .map(|text| self.embed_in_pieces(&[text]))
                    .collect::<Result<_, _>>()?;
                Ok((
                    each.iter()
                        .flat_map(|(vectors, _)| vectors.clone())
                        .collect(),
                    each.iter().map(|(_, used)| used).sum(),
                ))
            }
            (result, _) => result,
        }
    }

    fn request_vectors(&self, server: Server, texts: &[&str]) -> Result<Embedded, Failure> {
        let (url, body, endpoint) = match &self.backend {
            Backend::Server(it) if server == Server::Ollama => (
                it.top("/api/embed"),
                json!({ "model": it.name, "input": texts, "truncate": false }),
                it,
            ),
            Backend::Server(it) if it.provider == Provider::OpenAi => (
                format!("{}/embeddings", it.base),
                json!({ "model": it.name, "input": texts }),
                it,
            ),
            _ => {
                return Err(Failure::new(
                    Remedy::Stop,
                    "embeddings need a local, openai: or ollama: model; set OKF_EMBED_MODEL",
                ));
            }
        };
        let mut reply = Value::Null;
        endpoint
            .http
            .post(&url, &body, |event| reply = event.clone())?;
        let mut listed: Vec<&Value> = reply
            .get("embeddings")
            .unwrap_or(&reply["data"])
            .as_array()
            .into_iter()
            .flatten()
            .collect();
        listed.sort_by_key(|item| item["index"].as_u64());
        let numbers = |item: &Value| {
            item.get("embedding")
                .unwrap_or(item)
                .as_array()?
                .iter()
                .map(|it| Some(it.as_f64()? as f32))
                .collect()
        };
        let vectors: Vec<Vec<f32>> = listed.into_iter().filter_map(numbers).collect();
        if vectors.len() != texts.len()
            || vectors
                .iter()
                .any(|vector| vector.is_empty() || vector.len() != vectors[0].len())
        {
            return Err(Failure::new(
                Remedy::Stop,
                "the server did not give one vector for each text; is this an embedding model?",
            ));
        }
        let used = reply["prompt_eval_count"]
            .as_u64()
            .or(reply["usage"]["prompt_tokens"].as_u64());
        Ok((
            vectors,
            used.unwrap_or_else(|| texts.iter().map(|text| tokens::count(text) as u64).sum()),
        ))
    }
}
