//! Texts to vectors. A text that is too long for the model is embedded in halves, never cut.

use okf_infer::Role;
use okf_text::{secrets, tokens};
use serde_json::{Value, json};

use crate::budget::Usage;
use crate::cache::Vectors;
use crate::client::{Answered, Backend, Client};
use crate::endpoint::{Provider, Server};
use crate::failure::{Failure, Remedy};

/// A vector for each text, and the tokens that they took.
type Embedded = (Vec<Vec<f32>>, u64);

/// What the model wants before a text, and the text.
type Prefixed<'a> = (&'a str, &'a str);

/// What a vector is cached by. Queries and documents share theirs only if the model is given the same for both.
fn key_of((prefix, text): &Prefixed) -> String {
    match *prefix {
        "" => (*text).to_owned(),
        _ => format!("{prefix}\0{text}"),
    }
}

impl Client {
    /// A vector for each text; none in a dry run.
    pub(crate) fn embed(
        &self,
        texts: &[(Role, &str)],
        stored: &Vectors,
    ) -> Result<Vec<Answered<Vec<f32>>>, Failure> {
        let prefix = |role: Role| self.local().map_or("", |local| local.prefixes.of(role));
        let texts = Vec::from_iter(texts.iter().map(|(role, text)| (prefix(*role), *text)));
        let found = Vec::from_iter(texts.iter().map(|text| stored.get(&key_of(text))));
        let unknown = texts.iter().zip(&found).filter(|(_, it)| it.is_none());
        let mut missing: Vec<Prefixed> = unknown.map(|(text, _)| *text).collect();
        self.budget.count_cached(texts.len() - missing.len());
        missing.sort_unstable();
        missing.dedup();
        let bare = Vec::from_iter(missing.iter().map(|(_, text)| *text));
        if self.is_dry_run() {
            if !missing.is_empty() {
                self.budget.pretend(Usage::of(count_tokens(&bare), 0));
            }
            return Ok(Vec::new());
        }
        let (new, used) = self.embed_masked(&missing)?;
        stored.keep(&Vec::from_iter(missing.iter().map(key_of)), &new);
        // Servers count a whole call, so each text gets its share by size.
        let size: u64 = bare.iter().map(|text| text.len() as u64).sum();
        let share = |text: &str| used.saturating_mul(text.len() as u64) / size.max(1);
        let answered = |(text, found): (&Prefixed, Option<Vec<f32>>)| {
            let (answer, input_tokens) = match missing.binary_search(text) {
                Ok(at) => (new[at].clone(), share(text.1)),
                Err(_) => (found.unwrap_or_default(), 0),
            };
            Answered {
                answer,
                model: self.label.clone(),
                revision: self.local().and_then(|local| local.revision()),
                usage: input_only(input_tokens),
            }
        };
        Ok(texts.iter().zip(found).map(answered).collect())
    }

    /// Embeds texts without their secrets.
    fn embed_masked(&self, texts: &[Prefixed]) -> Result<Embedded, Failure> {
        if texts.is_empty() {
            return Ok(Embedded::default());
        }
        let masked = Vec::from_iter(texts.iter().map(|(_, text)| secrets::mask(text)));
        let masked: Vec<&str> = masked.iter().map(AsRef::as_ref).collect();
        let Some(local) = self.local() else {
            return self.embed_in_pieces(&masked);
        };
        let usage = Usage::of(masked.iter().map(|text| text.len() / 4).sum(), 0);
        let texts = Vec::from_iter(texts.iter().map(|(prefix, _)| *prefix).zip(masked));
        let (vectors, used) = self.locally(usage, || local.embedder()?.embed(&texts))?;
        Ok((vectors, used as u64))
    }

    fn embed_in_pieces(&self, texts: &[&str]) -> Result<Embedded, Failure> {
        let server = self.server()?;
        let worst = Usage::of(texts.iter().map(|text| text.len() + 4).sum(), 0);
        let call = || {
            let result = self.request_vectors(server, texts);
            let used = match &result {
                Ok((_, used)) => input_only(*used),
                Err(failure) if failure.status.is_some() => Usage::default(),
                Err(_) => worst,
            };
            (used, result)
        };
        match (self.call(worst, call), texts) {
            (Err(failure), [text]) if failure.remedy == Remedy::Shorten && text.len() > 16 => {
                self.embed_halves(text)
            }
            (Err(failure), [_, _, ..]) if failure.remedy == Remedy::Shorten => {
                self.embed_singly(texts)
            }
            (result, _) => result,
        }
    }

    /// The mean of the vectors of the two halves of a text.
    fn embed_halves(&self, text: &str) -> Result<Embedded, Failure> {
        let (first, second) = okf_infer::halves(text);
        let (halves, used) = self.embed_in_pieces(&[first, second])?;
        let pairs = halves[0].iter().zip(&halves[1]);
        Ok((vec![pairs.map(|(a, b)| (a + b) / 2.0).collect()], used))
    }

    fn embed_singly(&self, texts: &[&str]) -> Result<Embedded, Failure> {
        let (mut vectors, mut total) = Embedded::default();
        for text in texts {
            let (vector, used) = self.embed_in_pieces(&[text])?;
            vectors.extend(vector);
            total += used;
        }
        Ok((vectors, total))
    }

    fn request_vectors(&self, server: Server, texts: &[&str]) -> Result<Embedded, Failure> {
        let (url, body, http) = match &self.backend {
            Backend::Server(it) if server == Server::Ollama => {
                let body = json!({ "model": it.name, "input": texts, "truncate": false });
                (it.top("/api/embed"), body, &it.http)
            }
            Backend::Server(it) if it.provider == Provider::OpenAi => {
                let body = json!({ "model": it.name, "input": texts });
                (format!("{}/embeddings", it.base), body, &it.http)
            }
            _ => {
                let message =
                    "embeddings need a local, openai: or ollama: model; set OKF_EMBED_MODEL";
                return Err(Failure::new(Remedy::Stop, message));
            }
        };
        let mut reply = Value::Null;
        http.post(&url, &body, |event| reply = event.clone())?;
        let vectors = vectors_in(&reply);
        let is_odd = |vector: &Vec<f32>| vector.is_empty() || vector.len() != vectors[0].len();
        if vectors.len() != texts.len() || vectors.iter().any(is_odd) {
            let message =
                "the server did not give one vector for each text; is this an embedding model?";
            return Err(Failure::new(Remedy::Stop, message));
        }
        let used = reply["prompt_eval_count"].as_u64();
        let used = used.or(reply["usage"]["prompt_tokens"].as_u64());
        Ok((vectors, used.unwrap_or_else(|| count_tokens(texts) as u64)))
    }
}

/// The vectors in a reply of Ollama's or OpenAI's form, in the order of their texts.
fn vectors_in(reply: &Value) -> Vec<Vec<f32>> {
    let list = reply.get("embeddings").unwrap_or(&reply["data"]);
    let mut items: Vec<&Value> = list.as_array().into_iter().flatten().collect();
    items.sort_by_key(|item| item["index"].as_u64());
    let vector = |item: &Value| {
        let numbers = item.get("embedding").unwrap_or(item).as_array()?;
        numbers.iter().map(|it| Some(it.as_f64()? as f32)).collect()
    };
    items.into_iter().filter_map(vector).collect()
}

fn count_tokens(texts: &[&str]) -> usize {
    texts.iter().map(|text| tokens::count(text)).sum()
}

fn input_only(input_tokens: u64) -> Usage {
    Usage {
        input_tokens,
        output_tokens: 0,
    }
}
