//! Which model, on which server, in which protocol.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::uri::{Authority, Uri};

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
    /// Its key and its token, as far as it has them.
    secrets: Vec<String>,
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
    url.parse::<Uri>()
        .is_ok_and(|uri| uri.host().is_some_and(is_loopback))
}

/// Whether two addresses have one scheme, host and port.
pub fn is_same_origin(a: &str, b: &str) -> bool {
    let origin = |url: &str| {
        let uri = url.parse::<Uri>().ok()?;
        let is_secure = uri.scheme_str()? == "https";
        let port = uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        Some((is_secure, uri.host()?.to_lowercase(), port))
    };
    origin(a).is_some_and(|a| Some(a) == origin(b))
}

/// A variable that holds a key.
fn secret(name: &str) -> Result<Option<String>> {
    let is_key = |key: &String| key.bytes().all(|byte| byte.is_ascii_graphic());
    let key = variable(name);
    ensure!(
        key.iter().all(is_key),
        "{name} holds a character that no key has"
    );
    Ok(key)
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host == "localhost" || address.is_ok_and(|it| it.is_loopback() || it.is_unspecified())
}

impl Provider {
    fn named(name: &str) -> Option<Provider> {
        match name {
            "openai" => Some(Provider::OpenAi),
            "anthropic" => Some(Provider::Anthropic),
            "ollama" => Some(Provider::Ollama),
            _ => None,
        }
    }

    fn key_variable(self) -> &'static str {
        match self {
            Provider::OpenAi => "OPENAI_API_KEY",
            Provider::Anthropic => "ANTHROPIC_API_KEY",
            Provider::Ollama => "OLLAMA_API_KEY",
        }
    }

    /// The address that the provider's own clients would use.
    fn usual_url(self) -> String {
        let (name, usual) = match self {
            Provider::OpenAi => ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
            Provider::Anthropic => ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            Provider::Ollama => ("OLLAMA_HOST", "http://127.0.0.1:11434"),
        };
        variable(name).unwrap_or_else(|| usual.to_owned())
    }

    /// An address with its scheme. A key must not travel in the clear unless the user asks for that.
    fn full_url(self, url: String, has_key: bool) -> String {
        let authority = url.split('/').next().unwrap_or_default();
        let is_local = authority
            .parse::<Authority>()
            .is_ok_and(|it| is_loopback(it.host()));
        if url.contains("://") {
            url
        } else if has_key && !is_local {
            format!("https://{url}")
        } else if self == Provider::Ollama && !url.contains(':') {
            format!("http://{url}:11434")
        } else {
            format!("http://{url}")
        }
    }

    /// Anthropic's bearer token. One that was set along with a gateway is that gateway's, and goes nowhere else.
    fn token_for(self, url: &str) -> Result<Option<String>> {
        let is_meant = variable("ANTHROPIC_BASE_URL").is_none_or(|gateway| {
            let [url, gateway] = [url.to_owned(), gateway].map(|it| self.full_url(it, true));
            is_same_origin(&url, &gateway)
        });
        match self {
            Provider::Anthropic if is_meant => secret("ANTHROPIC_AUTH_TOKEN"),
            _ => Ok(None),
        }
    }

    fn headers(self, key: Option<&str>, token: Option<&str>) -> Vec<(&'static str, String)> {
        let bearer = |secret: &str| ("authorization", format!("Bearer {secret}"));
        if self != Provider::Anthropic {
            return Vec::from_iter(key.map(bearer));
        }
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        headers.extend(token.map(bearer));
        headers
    }
}

impl Endpoint {
    pub fn new(model: &str, base_url: Option<String>, timeout: Duration) -> Result<Endpoint> {
        let (provider, name) = model.split_once(':').unwrap_or_default();
        let Some(provider) = Provider::named(provider).filter(|_| !name.is_empty()) else {
            bail!(
                "the model `{model}` is not PROVIDER:NAME, with openai, anthropic, ollama or local as the provider"
            );
        };
        let key_variable = provider.key_variable();
        let key = secret(key_variable)?;
        let url = base_url.unwrap_or_else(|| provider.usual_url());
        let token = provider.token_for(&url)?;
        let url = provider.full_url(url, key.is_some() || token.is_some());
        // The address may be shown in messages, so it is not repeated here.
        ensure!(
            !url.contains('@'),
            "the base URL holds a password; put the key in {key_variable}"
        );
        let uri = url.parse::<Uri>();
        let uri = uri.with_context(|| format!("`{url}` is not a URL"))?;
        let host = uri.host().unwrap_or_default();
        let is_local = is_loopback(host);
        let is_hosted = matches!(host, "api.openai.com" | "api.anthropic.com");
        let url = url.trim_end_matches('/');
        let base = match provider {
            Provider::OpenAi if uri.path() == "/" => &format!("{url}/v1"),
            Provider::OpenAi => url,
            _ => url.trim_end_matches("/v1").trim_end_matches("/api"),
        };
        let headers = provider.headers(key.as_deref(), token.as_deref());
        Ok(Endpoint {
            provider,
            name: name.to_owned(),
            base: base.to_owned(),
            is_local,
            is_hosted,
            http: Http::new(headers, timeout, is_local),
            quirks: Mutex::new(crate::quirks::Quirks::usual(is_hosted)),
            secrets: key.into_iter().chain(token).collect(),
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
            None if self.is_hosted && self.secrets.is_empty() => {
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
                let props = self.http.probe(&self.top("/props"))?;
                let window = props["default_generation_settings"]["n_ctx"].as_u64();
                window.map_or(Server::Other, |window| Server::Llama {
                    window: window as usize,
                })
            }
        };
        Ok(*known.insert(server))
    }

    /// Servers repeat a key that they refuse. The short ones that local servers take are mere words.
    pub fn redact(&self, text: &str) -> String {
        let keys = self.secrets.iter().filter(|key| key.len() >= 8);
        keys.fold(text.to_owned(), |text, key| text.replace(key, "[key]"))
    }
}
