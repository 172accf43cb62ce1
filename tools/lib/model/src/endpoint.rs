//! Which model, on which server, in which protocol.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::failure::{Failure, Remedy};
use crate::http::Http;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    OpenAi,
    Anthropic,
    Ollama,
}

/// What is really behind an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Server {
    /// Its other protocols cut a long prompt in silence, so its own is always used.
    Ollama,
    Llama {
        window: usize,
    },
    Other,
}

pub struct Endpoint {
    pub provider: Provider,
    pub name: String,
    /// With no final slash. For the OpenAI protocol it ends in the version; for the others it stops before that.
    pub base: String,
    pub is_local: bool,
    pub is_hosted: bool,
    pub http: Http,
    pub quirks: Mutex<crate::quirks::Quirks>,
    key: Option<String>,
    server: Mutex<Option<Server>>,
}

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// The address in `url_variable`, unless it was set for a model of another provider, whose server must not get this key.
pub fn address_for(model: &str, model_variable: &str, url_variable: &str) -> Option<String> {
    let provider = |model: &str| model.split(':').next().map(str::to_owned);
    let is_meant = variable(model_variable).is_none_or(|meant| provider(&meant) == provider(model));
    variable(url_variable).filter(|_| is_meant)
}

/// Whether an address needs no proxy.
pub fn is_on_this_machine(url: &str) -> bool {
    url.parse::<ureq::http::Uri>()
        .is_ok_and(|uri| uri.host().is_some_and(is_loopback))
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host == "localhost" || address.is_ok_and(|it| it.is_loopback() || it.is_unspecified())
}

impl Endpoint {
    pub fn new(model: &str, base_url: Option<String>, timeout: Duration) -> Result<Endpoint> {
        let (provider, name) = model
            .split_once(':')
            .filter(|(_, name)| !name.is_empty())
            .unwrap_or_default();
        let (provider, url_variable, key_variable, usual) = match provider {
            "openai" => (
                Provider::OpenAi,
                "OPENAI_BASE_URL",
                "OPENAI_API_KEY",
                "https://api.openai.com/v1",
            ),
            "anthropic" => (
                Provider::Anthropic,
                "ANTHROPIC_BASE_URL",
                "ANTHROPIC_API_KEY",
                "https://api.anthropic.com",
            ),
            "ollama" => (
                Provider::Ollama,
                "OLLAMA_HOST",
                "OLLAMA_API_KEY",
                "http://127.0.0.1:11434",
            ),
            _ => bail!(
                "the model `{model}` is not PROVIDER:NAME, with openai, anthropic, ollama or local as the provider"
            ),
        };
        let mut url = base_url
            .or_else(|| variable(url_variable))
            .unwrap_or_else(|| usual.to_owned());
        let key = variable(key_variable);
        if !url.contains("://") {
            // A key must not travel in the clear unless the user asks for that.
            let is_remote = url
                .split('/')
                .next()
                .and_then(|it| it.parse::<ureq::http::uri::Authority>().ok())
                .is_none_or(|it| !is_loopback(it.host()));
            url = match (
                key.is_some() && is_remote,
                provider == Provider::Ollama && !url.contains(':'),
            ) {
                (true, _) => format!("https://{url}"),
                (false, true) => format!("http://{url}:11434"),
                (false, false) => format!("http://{url}"),
            };
        }
        // The address may be shown in messages, so it is not repeated here.
        ensure!(
            !url.contains('@'),
            "the base URL holds a password; put the key in {key_variable}"
        );
        let uri: ureq::http::Uri = url
            .parse()
            .with_context(|| format!("`{url}` is not a URL"))?;
        let (host, url) = (
            uri.host().unwrap_or_default().trim_matches(['[', ']']),
            url.trim_end_matches('/'),
        );
        let is_local = is_loopback(host);
        let is_hosted = matches!(host, "api.openai.com" | "api.anthropic.com");
        let base = match provider {
            Provider::OpenAi if uri.path() == "/" => format!("{url}/v1"),
            Provider::OpenAi => url.to_owned(),
            _ => url
                .trim_end_matches("/v1")
                .trim_end_matches("/api")
                .to_owned(),
        };
        ensure!(
            key.as_ref()
                .is_none_or(|key| key.bytes().all(|it| it.is_ascii_graphic())),
            "{key_variable} holds a character that no key has"
        );
        let mut headers = Vec::from_iter(
            (provider == Provider::Anthropic)
                .then(|| ("anthropic-version", "2023-06-01".to_owned())),
        );
        headers.extend(key.clone().map(|key| {
            if provider == Provider::Anthropic {
                ("x-api-key", key)
            } else {
                ("authorization", format!("Bearer {key}"))
            }
        }));
        let http = Http::new(headers, timeout, is_local);
        let quirks = Mutex::new(crate::quirks::Quirks::usual(is_hosted));
        Ok(Endpoint {
            provider,
            quirks,
            name: name.to_owned(),
            base,
            is_local,
            is_hosted,
            http,
            key,
            server: Mutex::default(),
        })
    }

    /// The address of a path at the top of the server.
    pub fn top(&self, path: &str) -> String {
        format!("{}{path}", self.base.trim_end_matches("/v1"))
    }

    /// Asks the server what it is, once. A run that the cache answers never asks.
    pub fn server(&self) -> Result<Server, Failure> {
        let mut known = self.server.lock().unwrap_or_else(PoisonError::into_inner);
        let server = match *known {
            Some(server) => server,
            None if self.is_hosted && self.key.is_none() => {
                return Err(Failure::new(
                    Remedy::Stop,
                    "no key: set OPENAI_API_KEY or ANTHROPIC_API_KEY, or name a local server with --base-url",
                ));
            }
            None if self.is_hosted => Server::Other,
            None if self.provider == Provider::Ollama
                || self.http.probe(&self.top("/api/version"))?["version"].is_string() =>
            {
                Server::Ollama
            }
            None => {
                let window =
                    self.http.probe(&self.top("/props"))?["default_generation_settings"]["n_ctx"]
                        .as_u64();
                window.map_or(Server::Other, |window| Server::Llama {
                    window: window as usize,
                })
            }
        };
        Ok(*known.insert(server))
    }

    /// Servers repeat a key that they refuse. The short ones that local servers take are mere words.
    pub fn redact(&self, text: &str) -> String {
        self.key
            .as_ref()
            .filter(|key| key.len() >= 8)
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}
