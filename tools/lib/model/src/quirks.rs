//! Where the servers that speak OpenAI's protocol differ, as learnt from what each one refuses.

/// How a reply is asked to be JSON. The schema is in the prompt and is checked here in any case.
#[derive(Clone, Copy, PartialEq)]
pub enum JsonMode {
    Schema,
    /// All that DeepSeek's chat endpoint knows.
    Object,
    Unasked,
}

/// The form of request that one server takes.
#[derive(Clone, Copy, PartialEq)]
pub struct Quirks {
    /// OpenAI's reasoning models refuse `max_tokens`. Mistral refuses the newer key, and some others ignore it.
    pub has_new_limit_key: bool,
    pub asks_for_usage: bool,
    pub json: JsonMode,
}

impl Quirks {
    /// The first form to try.
    pub fn usual(is_openai: bool) -> Quirks {
        Quirks {
            has_new_limit_key: is_openai,
            asks_for_usage: true,
            json: JsonMode::Schema,
        }
    }

    /// The form to try after a refusal in these words, unless they name nothing that could be said otherwise.
    /// Each step goes one way only, so the tries come to an end.
    pub fn after(self, refusal: &str, has_schema: bool) -> Option<Quirks> {
        let names = |keys: &[&str]| keys.iter().any(|key| refusal.contains(key));
        let mut next = self;
        next.has_new_limit_key |=
            names(&["max_tokens"]) && names(&["max_completion_tokens", "nsupported"]);
        next.asks_for_usage &= !names(&["stream_options"]);
        if has_schema && names(&["response_format", "json_schema", "json_object"]) {
            next.json = if self.json == JsonMode::Schema {
                JsonMode::Object
            } else {
                JsonMode::Unasked
            };
        }
        Some(next).filter(|next| *next != self)
    }
}
