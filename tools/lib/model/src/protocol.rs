//! The three chat protocols. Each is a request to build and a stream of events to fold into one reply.

use std::sync::PoisonError;

use serde_json::{Value, json};

use crate::budget::Usage;
use crate::endpoint::{Endpoint, Provider, Server};
use crate::failure::{Failure, Remedy};
use crate::quirks::{JsonMode, Quirks};

/// One call.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub user: &'a str,
    pub schema: Option<&'a Value>,
    pub max_tokens: usize,
    /// The window, as far as it is known.
    pub window: Option<usize>,
    pub effort: Option<&'a str>,
}

impl Request<'_> {
    /// The size of the prompt.
    pub fn tokens(&self) -> usize {
        okf_text::tokens::count(self.system) + okf_text::tokens::count(self.user)
    }
}

/// What came back, also from a stream that then broke.
#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// Why the model stopped, in the server's word.
    pub stop: Option<String>,
    pub refusal: String,
    /// What a reasoning model thought aloud, which is paid for too.
    pub thinking: String,
    pub usage: Option<Usage>,
}

impl Reply {
    pub fn is_cut(&self) -> bool {
        matches!(
            self.stop.as_deref(),
            Some("length" | "max_tokens" | "model_context_window_exceeded")
        )
    }

    pub fn is_refused(&self) -> bool {
        !self.refusal.is_empty()
            || matches!(self.stop.as_deref(), Some("refusal" | "content_filter"))
    }

    fn add(&mut self, text: &Value, stop: &Value) {
        self.text += text.as_str().unwrap_or_default();
        self.stop = stop.as_str().map(str::to_owned).or(self.stop.take());
    }

    /// Counts are running totals, and an event may give only one of them.
    fn count(&mut self, input: Option<u64>, output: Option<u64>) {
        if input.or(output).is_some() {
            let usage = self.usage.get_or_insert_default();
            usage.input_tokens = usage.input_tokens.max(input.unwrap_or(0));
            usage.output_tokens = usage.output_tokens.max(output.unwrap_or(0));
        }
    }
}

/// Adds one event of a stream to the reply.
type Fold = fn(&mut Reply, &Value);

/// The address and the body of a call in the protocol of its server, and how its events are read.
fn prepare(
    endpoint: &Endpoint,
    server: Server,
    quirks: Quirks,
    request: &Request,
) -> (String, Value, Fold) {
    match (server, endpoint.provider) {
        (Server::Ollama, _) | (_, Provider::Ollama) => (
            endpoint.top("/api/chat"),
            ollama_request(endpoint, request),
            ollama_event,
        ),
        (_, Provider::OpenAi) => (
            format!("{}/chat/completions", endpoint.base),
            openai_request(endpoint, server, quirks, request),
            openai_event,
        ),
        (_, Provider::Anthropic) => (
            endpoint.top("/v1/messages"),
            anthropic_request(endpoint, request),
            anthropic_event,
        ),
    }
}

/// Makes one streaming call.
pub fn chat(
    endpoint: &Endpoint,
    server: Server,
    request: &Request,
    reply: &mut Reply,
) -> Result<(), Failure> {
    let known_quirks = || {
        endpoint
            .quirks
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    let quirks = *known_quirks();
    let (url, body, fold) = prepare(endpoint, server, quirks, request);
    let body = without_nulls(body);
    if let Err(mut failure) = endpoint.http.post(&url, &body, |event| fold(reply, event)) {
        let is_refused = matches!(failure.status, Some(400 | 422))
            && failure.remedy == Remedy::Skip
            && url.ends_with("/completions");
        if is_refused && let Some(next) = quirks.after(&failure.message, request.schema.is_some()) {
            // Another call may have learnt more in the meantime.
            let mut known = known_quirks();
            if *known == quirks {
                *known = next;
            }
            failure.remedy = Remedy::Reworded;
        }
        return Err(failure);
    }
    match reply.stop.as_deref() {
        None | Some("error" | "abort") => {
            Err(Failure::passing("the stream ended before the reply did"))
        }
        Some(_) => Ok(()),
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

fn messages(request: &Request) -> Value {
    let roles = [("system", request.system), ("user", request.user)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    roles
        .map(|(role, content)| json!({ "role": role, "content": content }))
        .collect()
}

fn openai_request(endpoint: &Endpoint, server: Server, quirks: Quirks, request: &Request) -> Value {
    let format = request.schema.filter(|_| quirks.json != JsonMode::Unasked).map(|schema| {
        if quirks.json == JsonMode::Object {
            return json!({ "type": "json_object" });
        }
        let schema = if server == Server::Other { without_bounds(schema) } else { schema.clone() };
        let strict = schema["type"] == "object" && is_closed(&schema);
        json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": strict, "schema": schema } })
    });
    json!({
        "model": endpoint.name,
        "messages": messages(request),
        "stream": true,
        "stream_options": quirks.asks_for_usage.then(|| json!({ "include_usage": true })),
        "max_completion_tokens": quirks.has_new_limit_key.then_some(request.max_tokens),
        "max_tokens": (!quirks.has_new_limit_key).then_some(request.max_tokens),
        "reasoning_effort": request.effort,
        "response_format": format,
    })
}

fn openai_event(reply: &mut Reply, event: &Value) {
    let choice = &event["choices"][0];
    // A server that does not stream sends the whole message.
    let part = choice.get("delta").unwrap_or(&choice["message"]);
    reply.add(&part["content"], &choice["finish_reason"]);
    let thought = part["reasoning_content"].as_str();
    reply.thinking += thought.or(part["reasoning"].as_str()).unwrap_or_default();
    reply.refusal += part["refusal"].as_str().unwrap_or_default();
    reply.count(
        event["usage"]["prompt_tokens"].as_u64(),
        event["usage"]["completion_tokens"].as_u64(),
    );
}

fn anthropic_request(endpoint: &Endpoint, request: &Request) -> Value {
    let format = request
        .schema
        .filter(|schema| is_closed(schema))
        .map(|schema| json!({ "type": "json_schema", "schema": without_bounds(schema) }));
    // Its levels start at `low`, and some of its models cannot be kept from thinking.
    let effort = request.effort.map(|effort| match effort {
        "none" | "minimal" => "low",
        level => level,
    });
    let config = (format.is_some() || effort.is_some())
        .then(|| without_nulls(json!({ "format": format, "effort": effort })));
    json!({
        "model": endpoint.name,
        "system": Some(request.system).filter(|system| !system.is_empty()),
        "messages": [{ "role": "user", "content": request.user }],
        "stream": true,
        "max_tokens": request.max_tokens,
        "output_config": config,
    })
}

fn anthropic_event(reply: &mut Reply, event: &Value) {
    reply.add(&event["delta"]["text"], &event["delta"]["stop_reason"]);
    let usage = event.get("usage").unwrap_or(&event["message"]["usage"]);
    let inputs = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ];
    let counts = inputs.iter().filter_map(|key| usage[key].as_u64());
    let input = counts.reduce(u64::saturating_add);
    reply.count(input, usage["output_tokens"].as_u64());
}

fn ollama_request(endpoint: &Endpoint, request: &Request) -> Value {
    json!({
        "model": endpoint.name,
        "messages": messages(request),
        "stream": true,
        "format": request.schema,
        "think": request.effort.map(|effort| if effort == "none" { json!(false) } else { json!(effort) }),
        // Without these two it drops the start of a long prompt, and says nothing.
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": request.window, "num_predict": request.max_tokens, "temperature": 0.2 },
    })
}

fn ollama_event(reply: &mut Reply, event: &Value) {
    reply.add(&event["message"]["content"], &event["done_reason"]);
    reply.count(
        event["prompt_eval_count"].as_u64(),
        event["eval_count"].as_u64(),
    );
}

/// Whether every object requires all its properties and allows no others, as hosted servers demand.
fn is_closed(schema: &Value) -> bool {
    let properties = schema["properties"].as_object();
    let required = schema["required"].as_array();
    let is_required = |name: &String| required.is_some_and(|names| names.contains(&json!(name)));
    let is_object = schema["type"] == "object" || properties.is_some();
    let is_strict = schema["additionalProperties"] == false
        && properties.is_some_and(|it| it.keys().all(is_required));
    let inner = properties.into_iter().flat_map(|it| it.values());
    (!is_object || is_strict) && inner.chain(schema.get("items")).all(is_closed)
}

/// Hosted servers refuse some bounds. They still hold, since the reply is validated here.
fn without_bounds(schema: &Value) -> Value {
    const BOUNDS: [&str; 9] = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
    ];
    match schema {
        Value::Object(fields) => {
            let kept = fields
                .iter()
                .filter(|(key, value)| !(BOUNDS.contains(&key.as_str()) && value.is_number()));
            kept.map(|(key, value)| (key.clone(), without_bounds(value)))
                .collect()
        }
        Value::Array(items) => items.iter().map(without_bounds).collect(),
        other => other.clone(),
    }
}
