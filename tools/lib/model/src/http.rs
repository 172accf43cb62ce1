//! One server: JSON out, lines back. The key goes to this address and to no other.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use serde_json::Value;
use ureq::http::Response;

use crate::failure::{Failure, Remedy};

/// No reply is larger, so a server that never stops cannot fill the memory.
const LARGEST_REPLY: u64 = 128 << 20;

pub struct Http {
    agent: ureq::Agent,
    headers: Vec<(&'static str, String)>,
    timeout: Duration,
}

/// The settings that every connection shares.
pub fn agent_config(is_local: bool) -> ureq::config::ConfigBuilder<ureq::typestate::AgentScope> {
    // It fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "the provider with post-quantum algorithms takes minutes to build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // The system's store has a company's own authority, and obeys SSL_CERT_FILE.
    let tls = ureq::tls::TlsConfig::builder().root_certs(ureq::tls::RootCerts::PlatformVerifier);
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .tls_config(tls.build())
        .max_idle_connections(0)
        .timeout_connect(Some(Duration::from_secs(15)))
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
}

impl Http {
    pub fn new(headers: Vec<(&'static str, String)>, timeout: Duration, is_local: bool) -> Http {
        let config = agent_config(is_local)
            .max_redirects(0)
            .timeout_global(Some(timeout));
        Http {
            agent: config.build().into(),
            headers,
            timeout,
        }
    }

    fn signed<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        self.headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, value)
        })
    }

    /// The JSON at an address that only some servers have. It is an error only if nothing answers at all.
    pub fn probe(&self, url: &str) -> Result<Value, Failure> {
        let request = self
            .signed(self.agent.get(url))
            .config()
            .timeout_global(Some(self.timeout.min(Duration::from_secs(10))));
        let mut response = request
            .build()
            .call()
            .map_err(|error| self.failure(error))?;
        let body = response
            .body_mut()
            .read_to_string()
            .ok()
            .filter(|_| response.status() == 200);
        Ok(body
            .and_then(|body| serde_json::from_str(&body).ok())
            .unwrap_or_default())
    }

    /// Posts `body`, and hands `take` each JSON value of the reply: server-sent events, JSON lines or one document.
    pub fn post(
        &self,
        url: &str,
        body: &Value,
        mut take: impl FnMut(&Value),
    ) -> Result<(), Failure> {
        let request = self
            .signed(self.agent.post(url))
            .content_type("application/json");
        let response = request
            .send(body.to_string())
            .map_err(|error| self.failure(error))?;
        let (status, wait) = (response.status().as_u16(), retry_after(&response));
        let mut reader = BufReader::new(response.into_body().into_reader().take(LARGEST_REPLY));
        let mut unparsed = String::new();
        if status != 200 {
            // The status says enough where the body is lost.
            let _ = reader.read_to_string(&mut unparsed);
            return Err(Failure::from_server(Some(status), &unparsed, wait));
        }
        let mut hand_over = |json: &str| {
            let garbled = |error| {
                Failure::new(
                    Remedy::Retry(None),
                    format!("the server sent something that is not JSON: {error}"),
                )
            };
            let event: Value = serde_json::from_str(json).map_err(garbled)?;
            event["error"]
                .is_null()
                .then(|| take(&event))
                .ok_or_else(|| Failure::from_server(None, json, None))
        };
        for line in reader.lines() {
            let line = line.map_err(|error| self.failure(error.into()))?;
            match line.strip_prefix("data:").map(str::trim) {
                Some("[DONE]") => break,
                Some(json) => hand_over(json)?,
                None if ["event:", "id:", "retry:", ":"]
                    .iter()
                    .any(|field| line.starts_with(field)) => {}
                None if unparsed.is_empty() && line.starts_with('{') && line.ends_with('}') => {
                    hand_over(&line)?
                }
                None => unparsed += line.trim(),
            }
        }
        if unparsed.is_empty() {
            Ok(())
        } else {
            hand_over(&unparsed)
        }
    }

    fn failure(&self, error: ureq::Error) -> Failure {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Timeout};
        let unreachable = |error: &ureq::Error| {
            // Status 0 stands for a request that never left.
            Failure {
                status: Some(0),
                ..Failure::new(
                    Remedy::Reconnect,
                    format!("cannot reach the server ({error}); is it running at --base-url?"),
                )
            }
        };
        let is_tls = match &error {
            ureq::Error::Rustls(_) | ureq::Error::Tls(_) => true,
            Io(cause) => cause.get_ref().is_some_and(|inner| {
                matches!(
                    inner.downcast_ref(),
                    Some(rustls::Error::InvalidCertificate(_) | rustls::Error::InvalidMessage(_))
                )
            }),
            _ => false,
        };
        match &error {
            _ if is_tls => {
                let advice = "add its authority to the system's store or SSL_CERT_FILE, or write http:// if it has no TLS";
                Failure {
                    status: Some(0),
                    ..Failure::new(
                        Remedy::Stop,
                        format!("no trusted connection to the server ({error}); {advice}"),
                    )
                }
            }
            Timeout(ureq::Timeout::Connect) | HostNotFound | ConnectionFailed => {
                unreachable(&error)
            }
            Io(cause) if cause.kind() == std::io::ErrorKind::ConnectionRefused => {
                unreachable(&error)
            }
            Timeout(_) => Failure::new(
                Remedy::Retry(None),
                format!(
                    "timed out: no whole reply within {:?}; raise --timeout",
                    self.timeout
                ),
            ),
            _ => Failure::new(
                Remedy::Retry(None),
                format!("the connection failed: {error}"),
            ),
        }
    }
}

fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let seconds = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok()
    };
    let until = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(header("retry-after")?)
            .ok()?;
        jiff::Timestamp::now().duration_until(date).try_into().ok()
    };
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(until)
}
