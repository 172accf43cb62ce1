//! From a question to a valid answer: the cache, the budget, retries, and asking again.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use okf_stream::{note, process};
use okf_text::language::Language;
use okf_text::markdown::escape;
use okf_text::{paths, text, tokens};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Task;
use crate::budget::{Budget, Caps, Usage};
use crate::cache::Cache;
use crate::endpoint::{Endpoint, Server, address_for, variable};
use crate::failure::{Failure, LONGEST_WAIT, Remedy};
use crate::local::Local;
use crate::prompt::Question;
use crate::protocol::{self, Reply, Request};
use crate::room::{TEMPLATE, worst_of};

/// How often an invalid reply is asked for again.
const CORRECTIONS: usize = 2;
/// After this many calls in a row that fail in the same words, the fault is not in the records.
const MOST_ALIKE: usize = 5;

/// Which model is called, and the bounds on its calls.
#[derive(Clone, Default)]
pub struct ModelOptions {
    /// openai:NAME, anthropic:NAME or ollama:NAME [default: $OKF_MODEL]
    pub model: Option<String>,
    /// The server [default: $OKF_BASE_URL, or the provider's]
    pub base_url: Option<String>,
    /// The language of the texts, by which `local` chooses
    pub language: Language,
    /// Ask this command instead: prompt on stdin, reply on stdout
    pub exec: Option<String>,
    /// The model's window in tokens; Ollama is set to it
    pub context: Option<usize>,
    /// The longest reply [default: by the task]
    pub max_tokens: Option<usize>,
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
    pub(crate) options: ModelOptions,
    pub(crate) task: Task,
    /// The window that Ollama is set to for briefs.
    pub(crate) compile_window: OnceLock<usize>,
    /// The limit that the server took after a reply was cut off; 0 until then.
    pub(crate) longer_limit: AtomicUsize,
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
            let usual = format!("exec:{}", paths::name(program.unwrap_or_default()));
            let label = options.model.clone().unwrap_or(usual);
            return Ok((label, command.clone(), Backend::Command(command.clone())));
        }
        let (model_variable, url_variable, example) = match task {
            Task::Embed => ("OKF_EMBED_MODEL", "OKF_EMBED_BASE_URL", "local"),
            Task::Judge if variable("OKF_JUDGE_MODEL").is_some() => {
                ("OKF_JUDGE_MODEL", "OKF_JUDGE_BASE_URL", "local")
            }
            _ => ("OKF_MODEL", "OKF_BASE_URL", "ollama:qwen3"),
        };
        let model = options.model.clone().or_else(|| variable(model_variable));
        let model = model.or_else(|| variable("OKF_MODEL")).with_context(|| {
            format!("no model: set {model_variable} or --model to PROVIDER:NAME, such as {example}")
        })?;
        if let Some(local) = Local::named(&model, task, options)? {
            let label = format!("local:{}", local.name);
            let revision = local.revision().unwrap_or_default();
            return Ok((label, revision, Backend::Local(Box::new(local))));
        }
        let url = options.base_url.clone();
        let url = url.or_else(|| address_for(&model, model_variable, url_variable));
        let url = url.or_else(|| address_for(&model, "OKF_MODEL", "OKF_BASE_URL"));
        let endpoint = Box::new(Endpoint::new(&model, url, options.timeout)?);
        Ok((model, endpoint.base.clone(), Backend::Server(endpoint)))
    }
}

impl Client {
    /// Opens no connection yet, unless a local model must be downloaded.
    pub fn new(options: &ModelOptions, task: Task) -> Result<Client> {
        let (label, place, backend) = Backend::choose(options, task)?;
        // llama.cpp answers to any name, so the address is part of what a model is.
        let cache = Cache::open(&format!("{label}\0{place}"), !options.no_cache);

        Ok(Client {
            label,
            backend,
            budget: Budget::new(&options.caps)?,
            cache,
            options: options.clone(),
            task,
            compile_window: OnceLock::new(),
            longer_limit: AtomicUsize::new(0),
            stopped: OnceLock::new(),
            is_crowded: AtomicBool::new(false),
            turn: Mutex::default(),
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
        let stop = |error| Failure::new(Remedy::Stop, error);
        self.call(usage, || (usage, work().map_err(stop)))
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
        let effort = self.options.effort.as_deref().unwrap_or_default();
        let key = format!("{}\0{}\0{effort}", question.system, question.user);
        let cached = self.cache.answer(&key);
        let cached = cached.and_then(|json| serde_json::from_str::<Answered>(&json).ok());
        if let Some(cached) = cached
            && (self.is_dry_run() || check(&cached.answer).is_ok())
        {
            self.budget.count_cached(1);
            return Ok((!self.is_dry_run()).then_some(cached));
        }
        if self.is_dry_run() {
            let worst = Usage::of(tokens::count(&key), self.first_limit());
            self.budget.pretend(worst);
            return Ok(None);
        }
        let answered = self.answer_afresh(question, check)?;
        let json = serde_json::json!(answered).to_string();
        self.cache.keep_answer(&key, &json);
        Ok(Some(answered))
    }

    pub(crate) fn answer_afresh(
        &self,
        question: &Question,
        check: Check,
    ) -> Result<Answered, Failure> {
        let window = self.window(self.server()?);
        // At about four characters a token, the faults take an eighth of the window at most.
        let (longest_fault, advice) = match question.schema {
            Some(_) => (400, "; okf-llm doctor tests structured output"),
            None => (window.map_or(6000, |window| (window / 2).min(6000)), ""),
        };
        let mut user = question.user.clone();
        let mut usage = Usage::default();
        let mut fault = String::new();
        for _ in 0..=CORRECTIONS {
            let reply = self.reply(question, &user, window)?;
            usage = usage.plus(reply.usage.unwrap_or_default());
            let said = self.redact(&reply.text);
            let answer = question.read(&said);
            match answer.and_then(|answer| check(&answer).map(|()| answer)) {
                Ok(answer) => {
                    return Ok(Answered {
                        answer,
                        model: self.label.clone(),
                        revision: None,
                        usage,
                    });
                }
                Err(error) => fault = text::shorten(&error, longest_fault).into_owned(),
            }
            user = correction(question, &said, &fault, window);
        }
        let tries = CORRECTIONS + 1;
        let message = format!("no valid reply in {tries} tries: {fault}{advice}");
        Err(Failure::new(Remedy::Skip, message))
    }

    /// A reply that the model finished of its own accord.
    pub(crate) fn complete(&self, request: &Request) -> Result<Reply, Failure> {
        let server = self.server()?;

        let window = match self.window(server) {
            Some(size) => format!("the window of {size} tokens"),
            None => "the window".to_owned(),
        };
        let widen = if matches!(server, Server::Llama { .. }) {
            "start the server with a larger -c"
        } else {
            "raise --context"
        };
        let overflow = |detail: &str| {
            let advice = format!("{widen}, or send less (okf-chunk --budget)");
            let prompt = format!("the prompt of about {} tokens", request.tokens());
            let message = format!("{prompt} does not fit {window}: {advice}{detail}");
            Failure::new(Remedy::Shorten, message)
        };
        let context = self.options.context;
        if context.is_some_and(|context| request.tokens() > context) {
            return Err(overflow(""));
        }
        let reply = self.call(worst_of(request), || self.send(server, request));
        let reply = reply.map_err(|failure| match failure.remedy {
            Remedy::Shorten => overflow(&format!(" ({})", failure.message)),
            _ => failure,
        })?;
        match self.unfinished(&reply, request, &format!("if {window} is full, {widen}")) {
            Some(fault) if reply.is_cut() => Err(Failure::new(Remedy::Lengthen, fault)),
            Some(fault) => Err(Failure::new(Remedy::Skip, fault)),
            None => Ok(reply),
        }
    }

    /// Why a reply is not one that the model finished.
    fn unfinished(&self, reply: &Reply, request: &Request, widen: &str) -> Option<String> {
        let usage = reply.usage.unwrap_or_default();
        let (input, output) = (usage.input_tokens, usage.output_tokens);
        if reply.is_refused() {
            let said = self.redact(&format!("{}{}", reply.refusal, reply.text));
            Some(format!("the model refused: {}", text::shorten(&said, 200)))
        } else if reply.is_cut() && reply.text.trim().is_empty() {
            Some(format!(
                "the model used all {output} tokens for thinking, and gave no reply: lower --effort (low or none), or raise --max-tokens"
            ))
        } else {
            let most = request.max_tokens;
            let sizes = format!("after {output} tokens, on a prompt of {input}");
            let advice = format!("raise --max-tokens (now {most}), or {widen}");
            reply
                .is_cut()
                .then(|| format!("the reply was cut off {sizes}: {advice}"))
        }
    }

    /// One call, with what it has cost.
    fn send(&self, server: Server, request: &Request) -> (Usage, Result<Reply, Failure>) {
        let mut reply = Reply::default();
        let result = match &self.backend {
            Backend::Server(endpoint) => protocol::chat(endpoint, server, request, &mut reply),
            Backend::Command(command) => self.exec(command, request).map(|text| reply.text = text),
            Backend::Local(_) => Err(Failure::new(
                Remedy::Stop,
                "a local model cannot be prompted",
            )),
        };
        let written = || tokens::count(&reply.text) + tokens::count(&reply.thinking);
        let used = match (&result, reply.usage) {
            (Err(failure), _) if failure.status.is_some() => Usage::default(),
            // A call that broke off may have gone on to its limit, in thought or on the server.
            (Err(_), _) => Usage::of(request.tokens(), request.max_tokens),
            (Ok(()), Some(usage)) => usage,
            (Ok(()), None) => Usage::of(request.tokens(), written()),
        };
        reply.usage = Some(used);
        (used, result.map(|()| reply))
    }

    fn exec(&self, command: &str, request: &Request) -> Result<String, Failure> {
        let prompt = format!("{}\n\n{}\n", request.system, request.user);
        let prompt = prompt.trim_start().to_owned();
        process::shell(command, prompt, self.options.timeout)
            .and_then(process::Finished::success)
            .map_err(|error| Failure::new(Remedy::Skip, error.context("--exec")))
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
            let words = &streak.0;
            let message = format!("not sent, after {MOST_ALIKE} calls that failed alike: {words}");
            self.stop(Failure::new(Remedy::Stop, message));
        }
        result
    }

    /// Ends the run. Every later call fails with the first failure that did so.
    fn stop(&self, failure: Failure) -> Failure {
        self.stopped.get_or_init(|| failure).clone()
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
            let is_crowded = self.is_crowded.load(Ordering::Relaxed);
            let turn = is_crowded.then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner));
            let mut failure = match attempt() {
                Ok(result) => return Ok(result),
                Err(failure) if failure.remedy == Remedy::Reworded => continue,
                Err(failure) => failure,
            };
            drop(turn);
            failure.message = self.redact(&failure.message);
            self.is_crowded
                .fetch_or(self.is_from_crowding(&failure), Ordering::Relaxed);
            let wait = self.wait_after(&failure, tries)?;
            note(format!("{}; trying again in {wait:?}", failure.message));
            std::thread::sleep(wait);
            tries += 1;
        }
    }

    /// The slots of a local server share one window, and it answers 500 when they fill it together.
    fn is_from_crowding(&self, failure: &Failure) -> bool {
        matches!(&self.backend, Backend::Server(endpoint) if !endpoint.is_hosted)
            && matches!(failure.status, None | Some(500))
            && failure.message.contains("ontext")
    }

    /// How long to wait before one more try, if there is to be one.
    fn wait_after(&self, failure: &Failure, tries: u32) -> Result<Duration, Failure> {
        let back_off = Duration::from_millis(250 << tries.min(8));
        let retries = self.options.retries;
        match failure.remedy {
            Remedy::Retry(Some(asked)) if asked > LONGEST_WAIT => {
                let advice = format!("it asks for a pause of {asked:?}, so run again after that");
                let message = format!("{}; {advice}", failure.message);
                Err(self.stop(Failure::new(Remedy::Stop, message)))
            }
            Remedy::Retry(asked) if tries < retries => Ok(asked.unwrap_or(back_off * 2)),
            Remedy::Reconnect if tries < retries.min(2) => Ok(back_off),
            Remedy::Reconnect | Remedy::Stop => Err(self.stop(failure.clone())),
            _ => Err(failure.clone()),
        }
    }
}

/// The question once more, with the fault of the last reply. Faults in free text name its lines, so the model needs to
/// see that again, if the window has room for it and for a new one.
fn correction(question: &Question, said: &str, fault: &str, window: Option<usize>) -> String {
    let user = &question.user;
    let mut shown = format!("\n\nYour earlier reply:\n{}", escape::code_block("", said));
    let needed = || tokens::count(user) + 2 * tokens::count(&shown) + tokens::count(fault);
    if question.schema.is_some() || window.is_some_and(|window| needed() + TEMPLATE >= window) {
        shown.clear();
    }
    format!(
        "{user}{shown}\n\nAn earlier reply was rejected: {fault}\nReply again, without that fault."
    )
}
