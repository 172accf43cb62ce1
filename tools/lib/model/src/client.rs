//! From a question to a valid answer: the cache, the budget, retries, and asking again.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use okf_stream::{note, process};
use okf_text::{text, tokens};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Task;
use crate::budget::{Budget, Caps, Usage};
use crate::cache::Cache;
use crate::endpoint::{Endpoint, Server, address_for, variable};
use crate::failure::{Failure, Remedy};
use crate::local::Local;
use crate::prompt::Question;
use crate::protocol::{self, Reply, Request};

/// How often an invalid reply is asked for again.
const CORRECTIONS: usize = 2;
/// What a chat template may add to a prompt, in tokens.
const TEMPLATE: usize = 200;
/// After this many calls in a row that fail in the same words, the fault is not in the records.
const MOST_ALIKE: usize = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Which model is called, and the bounds on its calls.
#[derive(Clone, Default)]
pub struct ModelOptions {
    /// openai:NAME, anthropic:NAME or ollama:NAME [default: $OKF_MODEL]
    pub model: Option<String>,
    /// The server [default: $OKF_BASE_URL, or the provider's]
    pub base_url: Option<String>,
    /// Ask this command instead: prompt on stdin, reply on stdout
    pub exec: Option<String>,
    /// The model's window in tokens; Ollama is set to it
    pub context: Option<usize>,
    /// The longest reply
    pub max_tokens: usize,
    /// How hard a reasoning model thinks, such as low or high
    pub effort: Option<String>,
    /// Calls at once [default: 4, or 1 on this machine]
    pub jobs: Option<u16>,
    /// The time limit for one call
    pub timeout: Duration,
    /// How often a failed call is tried again
    pub retries: u32,
    /// Neither read nor keep answers
    pub no_cache: bool,
    /// Only estimate calls, tokens and cost
    pub dry_run: bool,
    pub caps: Caps,
}

pub(crate) enum Backend {
    Server(Box<Endpoint>),
    Command(String),
    Local(Box<Local>),
}

/// A model, and all that one run has learnt and spent on it. Threads share it.
pub struct Client {
    /// The `model` of records.
    pub(crate) label: String,
    pub(crate) backend: Backend,
    pub(crate) budget: Budget,
    pub(crate) cache: Cache,
    options: ModelOptions,
    /// Set once no call can succeed.
    stopped: OnceLock<Failure>,
    is_crowded: AtomicBool,
    turn: Mutex<()>,
    /// The words of the last failure, and how many calls in a row have ended in them.
    streak: Mutex<(String, usize)>,
}

/// Says what is wrong with an answer, in words for the model.
pub(crate) type Check<'a> = &'a dyn Fn(&Value) -> Result<(), String>;

/// What is added to a record.
#[derive(Serialize, Deserialize)]
pub(crate) struct Answered<T = Value> {
    pub answer: T,
    pub model: String,
    /// Of a local model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    pub usage: Usage,
}

impl Backend {
    /// With its label, and where it is. Embedding and judging have variables of their own, for other models.
    fn choose(options: &ModelOptions, task: Task) -> Result<(String, String, Backend)> {
        if let Some(command) = &options.exec {
            let program = command.split_whitespace().find(|word| !word.contains('='));
            let usual = || {
                format!(
                    "exec:{}",
                    okf_text::paths::name(program.unwrap_or_default())
                )
            };
            return Ok((
                options.model.clone().unwrap_or_else(usual),
                command.clone(),
                Backend::Command(command.clone()),
            ));
        }
        let (model_variable, url_variable, example) = match task {
            Task::Embed => ("OKF_EMBED_MODEL", "OKF_EMBED_BASE_URL", "local"),
            Task::Judge if variable("OKF_JUDGE_MODEL").is_some() => {
                ("OKF_JUDGE_MODEL", "OKF_JUDGE_BASE_URL", "local")
            }
            _ => ("OKF_MODEL", "OKF_BASE_URL", "ollama:qwen3"),
        };
        let model = options
            .model
            .clone()
            .or_else(|| variable(model_variable))
            .or_else(|| variable("OKF_MODEL"));
        let model = model.with_context(|| {
            format!("no model: set {model_variable} or --model to PROVIDER:NAME, such as {example}")
        })?;
        if let Some(local) = Local::named(&model, task, options.dry_run)? {
            return Ok((
                format!("local:{}", local.name),
                local.revision().unwrap_or_default(),
                Backend::Local(Box::new(local)),
            ));
        }
        let url = options
            .base_url
            .clone()
            .or_else(|| address_for(&model, model_variable, url_variable));
        let url = url.or_else(|| address_for(&model, "OKF_MODEL", "OKF_BASE_URL"));
        let endpoint = Endpoint::new(&model, url, options.timeout)?;
        Ok((
            model,
            endpoint.base.clone(),
            Backend::Server(Box::new(endpoint)),
        ))
    }
}

impl Client {
    /// Opens no connection yet, unless a local model must be downloaded.
    pub fn new(options: &ModelOptions, task: Task) -> Result<Client> {
        let (label, place, backend) = Backend::choose(options, task)?;
        // llama.cpp answers to any name, so the address is part of what a model is.
        let cache = Cache::open(&format!("{label}\0{place}"), !options.no_cache);
        let (stopped, is_crowded, turn) = Default::default();
        Ok(Client {
            label,
            backend,
            budget: Budget::new(&options.caps)?,
            cache,
            options: options.clone(),
            stopped,
            is_crowded,
            turn,
            streak: Mutex::default(),
        })
    }

    pub(crate) fn local(&self) -> Option<&Local> {
        if let Backend::Local(local) = &self.backend {
            Some(local)
        } else {
            None
        }
    }

    /// Does one batch on a local model, as one call within the caps.
    pub(crate) fn locally<T>(
        &self,
        usage: Usage,
        work: impl Fn() -> Result<T>,
    ) -> Result<T, Failure> {
        self.call(usage, || {
            (
                usage,
                work().map_err(|error| Failure::new(Remedy::Stop, error)),
            )
        })
    }

    pub(crate) fn jobs(&self) -> usize {
        let is_remote = matches!(&self.backend, Backend::Server(endpoint) if !endpoint.is_local);
        self.options
            .jobs
            .map_or(if is_remote { 4 } else { 1 }, usize::from)
    }

    /// Whether no further call can succeed: a cap is reached, or the server is gone.
    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.options.dry_run
    }

    /// Says what the run has spent.
    pub(crate) fn close(&self) {
        note(self.budget.summary(self.options.dry_run));
    }

    pub(crate) fn server(&self) -> Result<Server, Failure> {
        match &self.backend {
            Backend::Server(endpoint) => self.persist(|| endpoint.server()),
            Backend::Command(_) | Backend::Local(_) => Ok(Server::Other),
        }
    }

    /// The window, as far as it is known.
    pub(crate) fn window(&self, server: Server) -> Option<usize> {
        match server {
            Server::Ollama => self.options.context.or(Some(protocol::OLLAMA_WINDOW)),
            Server::Llama { window } => Some(
                self.options
                    .context
                    .map_or(window, |named| named.min(window)),
            ),
            Server::Other => self.options.context,
        }
    }

    /// The answer to a question; none in a dry run.
    pub(crate) fn answer(&self, question: &Question) -> Result<Option<Answered>, Failure> {
        self.checked_answer(question, &|_| Ok(()))
    }

    /// An answer that `check` accepts. One that it refuses goes back with the reason, and is never kept.
    pub(crate) fn checked_answer(
        &self,
        question: &Question,
        check: Check,
    ) -> Result<Option<Answered>, Failure> {
        let key = format!(
            "{}\0{}\0{}",
            question.system,
            question.user,
            self.options.effort.as_deref().unwrap_or_default()
        );
        let cached = self
            .cache
            .answer(&key)
            .and_then(|json| serde_json::from_str::<Answered>(&json).ok());
        if cached
            .as_ref()
            .is_some_and(|it| self.options.dry_run || check(&it.answer).is_ok())
        {
            self.budget.count_cached(1);
            return Ok(cached.filter(|_| !self.options.dry_run));
        }
        if self.options.dry_run {
            self.budget
                .pretend(Usage::of(tokens::count(&key), self.options.max_tokens));
            return Ok(None);
        }
        let answered = self.answer_afresh(question, check)?;
        self.cache
            .keep_answer(&key, &serde_json::json!(answered).to_string());
        Ok(Some(answered))
    }

    pub(crate) fn answer_afresh(
        &self,
        question: &Question,
        check: Check,
    ) -> Result<Answered, Failure> {
        let (mut user, mut usage, mut fault) =
            (question.user.clone(), Usage::default(), String::new());
        let window = self.window(self.server()?);
        for _ in 0..=CORRECTIONS {
            // Some servers refuse a limit that the window has no room for.
            let room = window.map(|it| {
                it.saturating_sub(tokens::count(&question.system) + tokens::count(&user) + TEMPLATE)
            });
            let (schema, effort) = (
                question.schema.map(|it| &it.json),
                self.options.effort.as_deref(),
            );
            let request = Request {
                system: &question.system,
                user: &user,
                schema,
                max_tokens: room
                    .filter(|it| *it > 0)
                    .map_or(self.options.max_tokens, |it| {
                        it.min(self.options.max_tokens)
                    }),
                context: self.options.context,
                effort,
            };
            let reply = self.complete(&request)?;
            usage = usage.plus(reply.usage.unwrap_or_default());
            let said = self.redact(&reply.text);
            match question
                .read(&said)
                .and_then(|answer| check(&answer).map(|()| answer))
            {
                Ok(answer) => {
                    return Ok(Answered {
                        answer,
                        model: self.label.clone(),
                        revision: None,
                        usage,
                    });
                }
                Err(error) => {
                    // At about four characters a token, the faults take an eighth of the window at most.
                    let most = if question.schema.is_some() {
                        400
                    } else {
                        window.map_or(6000, |it| (it / 2).min(6000))
                    };
                    fault = text::shorten(&error, most).into_owned();
                }
            }
            // Faults in free text name its lines, so the model needs to see it again, if the window has room for that.
            let shown = format!(
                "\n\nYour earlier reply:\n{}",
                okf_text::markdown::escape::code_block("", &said)
            );
            let has_room = |window: usize| {
                tokens::count(&question.user)
                    + 2 * tokens::count(&shown)
                    + tokens::count(&fault)
                    + TEMPLATE
                    < window
            };
            let shows = question.schema.is_none() && window.is_none_or(has_room);
            user = format!(
                "{}{}\n\nAn earlier reply was rejected: {fault}\nReply again, without that fault.",
                question.user,
                if shows { &shown } else { "" }
            );
        }
        Err(Failure::new(
            Remedy::Skip,
            format!(
                "no valid reply in {} tries: {fault}{}",
                CORRECTIONS + 1,
                if question.schema.is_some() {
                    "; okf-llm doctor tests structured output"
                } else {
                    ""
                }
            ),
        ))
    }

    /// A reply that the model finished of its own accord.
    fn complete(&self, request: &Request) -> Result<Reply, Failure> {
        let server = self.server()?;
        let prompt_tokens = || tokens::count(request.system) + tokens::count(request.user);
        let window = self
            .window(server)
            .map_or("the window".to_owned(), |window| {
                format!("the window of {window} tokens")
            });
        let widen = if matches!(server, Server::Llama { .. }) {
            "start the server with a larger -c"
        } else {
            "raise --context"
        };
        let overflow = |detail: &str| {
            let advice = format!("{widen}, or send less (okf-chunk --budget)");
            Failure::new(
                Remedy::Shorten,
                format!(
                    "the prompt of about {} tokens does not fit {window}: {advice}{detail}",
                    prompt_tokens()
                ),
            )
        };
        if self
            .options
            .context
            .is_some_and(|context| prompt_tokens() > context)
        {
            return Err(overflow(""));
        }
        // No tokenizer makes more tokens than there are bytes. A server may show the schema to the model once more.
        let worst = Usage::of(
            request.system.len() * 2 + request.user.len() + TEMPLATE,
            request.max_tokens,
        );
        let call = || {
            let mut reply = Reply::default();
            let result = self.send(server, request, &mut reply);
            let used = match (&result, reply.usage) {
                (Err(failure), _) if failure.status.is_some() => Usage::default(),
                // A call that broke off may have gone on to its limit, in thought or on the server.
                (Err(_), _) => Usage::of(prompt_tokens(), request.max_tokens),
                (Ok(()), Some(usage)) => usage,
                (Ok(()), None) => Usage::of(
                    prompt_tokens(),
                    tokens::count(&reply.text) + tokens::count(&reply.thinking),
                ),
            };
            reply.usage = Some(used);
            (used, result.map(|()| reply))
        };
        let reply = self.call(worst, call);
        let reply = reply.map_err(|it| {
            if it.remedy == Remedy::Shorten {
                overflow(&format!(" ({})", it.message))
            } else {
                it
            }
        })?;
        let Usage {
            input_tokens,
            output_tokens,
        } = reply.usage.unwrap_or_default();
        let fault = if reply.is_refused() {
            format!(
                "the model refused: {}",
                text::shorten(
                    &self.redact(&format!("{}{}", reply.refusal, reply.text)),
                    200
                )
            )
        } else if reply.is_cut() && reply.text.trim().is_empty() {
            format!(
                "the model used all {output_tokens} tokens for thinking, and gave no reply: lower --effort (low or none), or raise --max-tokens"
            )
        } else if reply.is_cut() {
            let sizes = format!("after {output_tokens} tokens, on a prompt of {input_tokens}");
            format!(
                "the reply was cut off {sizes}: raise --max-tokens (now {}), or if {window} is full, {widen}",
                request.max_tokens
            )
        } else {
            return Ok(reply);
        };
        Err(Failure::new(Remedy::Skip, fault))
    }

    fn send(&self, server: Server, request: &Request, reply: &mut Reply) -> Result<(), Failure> {
        match &self.backend {
            Backend::Server(endpoint) => protocol::chat(endpoint, server, request, reply),
            Backend::Local(_) => Err(Failure::new(
                Remedy::Stop,
                "a local model cannot be prompted",
            )),
            Backend::Command(command) => {
                let prompt = format!("{}\n\n{}\n", request.system, request.user)
                    .trim_start()
                    .to_owned();
                let printed = process::shell(command, prompt, self.options.timeout)
                    .and_then(process::Finished::success);
                printed
                    .map(|text| reply.text = text)
                    .map_err(|error| Failure::new(Remedy::Skip, error.context("--exec")))
            }
        }
    }

    fn redact(&self, text: &str) -> String {
        if let Backend::Server(endpoint) = &self.backend {
            endpoint.redact(text)
        } else {
            text.to_owned()
        }
    }

    /// Makes a paid call, within the caps and with retries. Some services report an empty account or a bad key as a
    /// fault of the request, so a run stops once several calls in a row have failed alike.
    pub(crate) fn call<T>(
        &self,
        worst: Usage,
        call: impl Fn() -> (Usage, Result<T, Failure>),
    ) -> Result<T, Failure> {
        let result = self.persist(|| self.budget.spend(worst, &call));
        let mut streak = self.streak.lock().unwrap_or_else(PoisonError::into_inner);
        match &result {
            Err(failure)
                if failure.remedy == Remedy::Shorten
                    || failure.message.contains("content_filter") => {}
            Err(failure) if failure.message == streak.0 => streak.1 += 1,
            Err(failure) => *streak = (failure.message.clone(), 1),
            Ok(_) => *streak = Default::default(),
        }
        if streak.1 >= MOST_ALIKE {
            self.stopped.get_or_init(|| {
                Failure::new(
                    Remedy::Stop,
                    format!(
                        "not sent, after {MOST_ALIKE} calls that failed alike: {}",
                        streak.0
                    ),
                )
            });
        }
        result
    }

    /// Tries until it works, waiting longer each time.
    pub(crate) fn persist<T>(
        &self,
        attempt: impl Fn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut tries = 0;
        loop {
            if let Some(failure) = self.stopped.get() {
                return Err(failure.clone());
            }
            let turn = self
                .is_crowded
                .load(Ordering::Relaxed)
                .then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner));
            let failure = match attempt() {
                Ok(result) => return Ok(result),
                Err(failure) if failure.remedy == Remedy::Reworded => continue,
                Err(failure) => Failure {
                    message: self.redact(&failure.message),
                    ..failure
                },
            };
            drop(turn);
            // The slots of a local server share one window, and it answers 500 when they fill it together.
            let is_local =
                matches!(&self.backend, Backend::Server(endpoint) if !endpoint.is_hosted);
            self.is_crowded.fetch_or(
                is_local
                    && matches!(failure.status, None | Some(500))
                    && failure.message.contains("ontext"),
                Ordering::Relaxed,
            );
            let back_off = Duration::from_millis(250 << tries.min(8));
            let wait = match failure.remedy {
                Remedy::Retry(Some(asked)) if asked > LONGEST_WAIT => {
                    let message = format!(
                        "{}; it asks for a pause of {asked:?}, so run again after that",
                        failure.message
                    );
                    return Err(self
                        .stopped
                        .get_or_init(|| Failure::new(Remedy::Stop, message))
                        .clone());
                }
                Remedy::Retry(asked) if tries < self.options.retries => {
                    asked.unwrap_or(back_off * 2)
                }
                Remedy::Reconnect if tries < self.options.retries.min(2) => back_off,
                Remedy::Reconnect | Remedy::Stop => {
                    return Err(self.stopped.get_or_init(|| failure).clone());
                }
                _ => return Err(failure),
            };
            note(format!("{}; trying again in {wait:?}", failure.message));
            std::thread::sleep(wait);
            tries += 1;
        }
    }
}
