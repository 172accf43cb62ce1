//! Why a call gave no answer, sorted by what can be done about it.

use std::time::Duration;

use okf_text::text;
use serde_json::Value;

/// A server that asks for a longer pause ends the run.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The words by which servers say that the input is too long.
const OVERFLOW: [&str; 8] = [
    "exceed_context_size",
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "too large to process",
    "maximum input length",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Try again, after as long as the server asked for.
    Retry(Option<Duration>),
    /// Try again, and give up on the whole run if that never helps.
    Reconnect,
    /// The request has been reworded for this server, so try again at once.
    Reworded,
    /// The input is larger than the model's window.
    Shorten,
    /// The reply was cut off at its limit.
    Lengthen,
    /// This record cannot be answered; others may be.
    Skip,
    /// No record can be answered.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub remedy: Remedy,
    pub message: String,
    /// The HTTP status. A call that was turned away with one cost no tokens.
    pub status: Option<u16>,
}

impl Failure {
    pub fn new(remedy: Remedy, message: impl std::fmt::Display) -> Failure {
        Failure {
            remedy,
            message: format!("{message:#}"),
            status: None,
        }
    }

    /// The failure of a request that never left, for which status 0 stands.
    pub(crate) fn unsent(remedy: Remedy, message: String) -> Failure {
        Failure {
            status: Some(0),
            ..Failure::new(remedy, message)
        }
    }

    /// A failure that may pass, with no word on how long to wait.
    pub(crate) fn passing(message: impl std::fmt::Display) -> Failure {
        Failure::new(Remedy::Retry(None), message)
    }

    /// Reads an error that a server sent, as a response with `status` or in the middle of a stream.
    pub fn from_server(status: Option<u16>, body: &str, wait: Option<Duration>) -> Failure {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = &json["error"];
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(body);
        let said = text::shorten(&text::one_line(said), 400).into_owned();
        let (remedy, advice) = diagnose(status, body, wait);
        let when = status.map_or("broke off its reply".to_owned(), |status| {
            format!("answered {status}")
        });
        Failure {
            remedy,
            message: format!("the server {when}: {said}{advice}"),
            status,
        }
    }
}

/// What can be done about an error of a server, and the advice that goes after its words.
fn diagnose(status: Option<u16>, body: &str, wait: Option<Duration>) -> (Remedy, &'static str) {
    let says = |words: &str| body.to_lowercase().contains(words);
    match status {
        _ if says("insufficient_quota") || says("credit balance is too low") => {
            (Remedy::Stop, "; the account is out of credit")
        }
        // llama.cpp says this when requests that each fit alone fill its window together.
        _ if says("context size has been exceeded") => (Remedy::Retry(None), ""),
        _ if status != Some(429) && OVERFLOW.iter().any(|words| says(words)) => {
            (Remedy::Shorten, "")
        }
        Some(413) => (Remedy::Shorten, ""),
        Some(401..=403) => (
            Remedy::Stop,
            "; check the key in OPENAI_API_KEY, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN or OLLAMA_API_KEY",
        ),
        Some(501 | 505) => (Remedy::Stop, ""),
        Some(404) => (Remedy::Stop, "; check --model and --base-url"),
        Some(300..=399) => (
            Remedy::Stop,
            "; redirects are not followed, so give the final address as --base-url",
        ),
        None if says("invalid_request_error") => (Remedy::Skip, ""),
        None | Some(408 | 409 | 429 | 500..) => (Remedy::Retry(wait), ""),
        Some(_) => (Remedy::Skip, ""),
    }
}
