//! The room that a call has: the model's window, and the limit of its reply.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use crate::Task;
use crate::budget::Usage;
use crate::client::{Backend, Client};
use crate::endpoint::{Server, variable};
use crate::failure::{Failure, Remedy};
use crate::prompt::Question;
use crate::protocol::{Reply, Request};

/// What a chat template may add to a prompt, in tokens.
pub const TEMPLATE: usize = 200;
/// On most machines Ollama's own window is 4,096, which is too small for a chunk with its answer.
const OLLAMA_WINDOW: usize = 8192;
/// A whole brief, what a model thinks about it, and the reply.
const OLLAMA_COMPILE_WINDOW: usize = 32_768;
/// The limits that are tried for a reply that was cut off. Thinking counts against them, and OpenAI advises room for
/// 25,000 tokens of it. Older models refuse a limit above 16,384.
const LONGER_REPLIES: [usize; 2] = [32_000, 16_000];

/// A limit for replies that every model takes.
fn usual_limit(task: Task) -> usize {
    if task == Task::Compile { 8192 } else { 4096 }
}

/// The most that a call can cost. No tokenizer makes more tokens than there are bytes, and a server may show the schema
/// to the model once more.
pub fn worst_of(request: &Request) -> Usage {
    let most_input = request.system.len() * 2 + request.user.len() + TEMPLATE;
    Usage::of(most_input, request.max_tokens)
}

/// Ollama takes any window that it is asked for, and uses no more than the model was trained on.
pub fn trained_window(shown: &Value) -> Option<usize> {
    let mut facts = shown["model_info"].as_object()?.iter();
    let (_, length) = facts.find(|(key, _)| key.ends_with(".context_length"))?;
    Some(length.as_u64().filter(|length| *length > 0)? as usize)
}

/// The window that the user has given a model of Ollama's, or all of them.
fn chosen_window(shown: &Value) -> Option<usize> {
    let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
    let own = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
    own.or_else(|| variable("OLLAMA_CONTEXT_LENGTH")?.parse().ok())
}

/// A request with this limit, or with what its window has room for: some servers refuse more.
fn limited<'a>(request: &Request<'a>, limit: usize) -> Request<'a> {
    let left = |window: usize| window.saturating_sub(request.tokens() + TEMPLATE);
    let room = request.window.map(left).filter(|room| *room > 0);
    Request {
        max_tokens: limit.min(room.unwrap_or(limit)),
        ..*request
    }
}

impl Client {
    /// The window, as far as it is known.
    pub(crate) fn window(&self, server: Server) -> Option<usize> {
        let named = self.options.context;
        match server {
            Server::Ollama => named.or_else(|| Some(self.ollama_window())),
            Server::Llama { window } => Some(window.min(named.unwrap_or(window))),
            Server::Other => named,
        }
    }

    fn ollama_window(&self) -> usize {
        if self.task != Task::Compile {
            return OLLAMA_WINDOW;
        }
        *self.compile_window.get_or_init(|| {
            // If the server or the model is not there, the first call says so.
            let shown = self.shown_by_ollama().unwrap_or_default();
            let chosen = chosen_window(&shown).map(|chosen| chosen.max(OLLAMA_WINDOW));
            let wanted = chosen.unwrap_or(OLLAMA_COMPILE_WINDOW);
            wanted.min(trained_window(&shown).unwrap_or(wanted))
        })
    }

    /// What Ollama says of the model.
    pub(crate) fn shown_by_ollama(&self) -> Result<Value, Failure> {
        let mut shown = Value::Null;
        if let Backend::Server(endpoint) = &self.backend {
            let (url, body) = (endpoint.top("/api/show"), json!({ "model": endpoint.name }));
            endpoint.http.post(&url, &body, |it| shown = it.clone())?;
        }
        Ok(shown)
    }

    /// The most tokens in a reply at the start of a run.
    pub(crate) fn first_limit(&self) -> usize {
        self.options.max_tokens.unwrap_or(usual_limit(self.task))
    }

    /// A whole reply. One to a brief that is cut off at a limit of ours is asked for again with more room, which the rest
    /// of the run keeps. To start with that much would fail on older models, and under a small cap.
    pub(crate) fn reply(
        &self,
        question: &Question,
        user: &str,
        window: Option<usize>,
    ) -> Result<Reply, Failure> {
        let unlimited = Request {
            system: &question.system,
            user,
            schema: question.schema.map(|schema| &schema.json),
            max_tokens: usize::MAX,
            window,
            effort: self.options.effort.as_deref(),
        };
        let usual = limited(&unlimited, self.first_limit());
        let is_affordable = |request: &Request| self.budget.has_room_for(worst_of(request));
        let learnt = limited(&unlimited, self.longer_limit.load(Ordering::Relaxed));
        let is_learnt = learnt.max_tokens > usual.max_tokens && is_affordable(&learnt);
        let first = if is_learnt { learnt } else { usual };
        let may_lengthen = self.task == Task::Compile && self.options.max_tokens.is_none();
        let cut = match self.complete(&first) {
            Err(cut) if cut.remedy == Remedy::Lengthen && may_lengthen => cut,
            result => return result,
        };
        for limit in LONGER_REPLIES {
            let longer = limited(&unlimited, limit);
            if longer.max_tokens <= first.max_tokens || !is_affordable(&longer) {
                continue;
            }
            match self.complete(&longer) {
                Err(it) if matches!(it.status, Some(400 | 422)) || it.remedy == Remedy::Shorten => {
                }
                result => {
                    self.longer_limit.store(limit, Ordering::Relaxed);
                    return result;
                }
            }
        }
        Err(cut)
    }
}
