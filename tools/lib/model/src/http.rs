//! One server: JSON out, lines back. The key goes to this address and to no other.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use serde_json::Value;
use ureq::http::Response;

use crate::failure::{Failure, Remedy};

/// No reply is larger, so a server that never stops cannot fill the memory.
const LARGEST_REPLY: u64 = 128 << 20;
/// How the lines of a server-sent event start that carry no data.
const OTHER_FIELDS: [&str; 4] = ["event:", "id:", "retry:", ":"];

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
        let timeout = self.timeout.min(Duration::from_secs(10));
        let config = self.signed(self.agent.get(url)).config();
        let request = config.timeout_global(Some(timeout)).build();
        let mut response = request.call().map_err(|error| self.failure(error))?;
        match response.body_mut().read_to_string() {
            Ok(body) if response.status() == 200 => {
                Ok(serde_json::from_str(&body).unwrap_or_default())
            }
            _ => Ok(Value::Null),
        }
    }

    /// Posts `body`, and hands `take` each JSON value of the reply: server-sent events, JSON lines or one document.
    pub fn post(&self, url: &str, body: &Value, take: impl FnMut(&Value)) -> Result<(), Failure> {
        let request = self.signed(self.agent.post(url));
        let request = request.content_type("application/json");
        let sent = request.send(body.to_string());
        let response = sent.map_err(|error| self.failure(error))?;
        let (status, wait) = (response.status().as_u16(), retry_after(&response));
        let mut reader = BufReader::new(response.into_body().into_reader().take(LARGEST_REPLY));
        if status != 200 {
            let mut said = String::new();
            // The status says enough where the body is lost.
            let _ = reader.read_to_string(&mut said);
            return Err(Failure::from_server(Some(status), &said, wait));
        }
        self.read_values(reader, take)
    }

    fn read_values(
        &self,
        reader: impl BufRead,
        mut take: impl FnMut(&Value),
    ) -> Result<(), Failure> {
        let mut hand_over = |json: &str| parse_event(json).map(|event| take(&event));
        let mut unparsed = String::new();
        for line in reader.lines() {
            let line = line.map_err(|error| self.failure(error.into()))?;
            match line.strip_prefix("data:").map(str::trim) {
                Some("[DONE]") => break,
                Some(json) => hand_over(json)?,
                None if OTHER_FIELDS.iter().any(|field| line.starts_with(field)) => {}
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
        if is_tls(&error) {
            let advice = "add its authority to the system's store or SSL_CERT_FILE, or write http:// if it has no TLS";
            let message = format!("no trusted connection to the server ({error}); {advice}");
            Failure::unsent(Remedy::Stop, message)
        } else if is_unreachable(&error) {
            let message =
                format!("cannot reach the server ({error}); is it running at --base-url?");
            Failure::unsent(Remedy::Reconnect, message)
        } else if let ureq::Error::Timeout(_) = error {
            let limit = self.timeout;
            let message = format!("timed out: no whole reply within {limit:?}; raise --timeout");
            Failure::passing(message)
        } else {
            Failure::passing(format!("the connection failed: {error}"))
        }
    }
}

/// One JSON value of a reply, unless it reports an error.
fn parse_event(json: &str) -> Result<Value, Failure> {
    let garbled = |error| format!("the server sent something that is not JSON: {error}");
    let event: Value = serde_json::from_str(json).map_err(|it| Failure::passing(garbled(it)))?;
    match event["error"] {
        Value::Null => Ok(event),
        _ => Err(Failure::from_server(None, json, None)),
    }
}

fn is_tls(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Rustls(_) | ureq::Error::Tls(_) => true,
        ureq::Error::Io(cause) => matches!(
            cause.get_ref().and_then(|inner| inner.downcast_ref()),
            Some(rustls::Error::InvalidCertificate(_) | rustls::Error::InvalidMessage(_))
        ),
        _ => false,
    }
}

fn is_unreachable(error: &ureq::Error) -> bool {
    use ureq::Error::{ConnectionFailed, HostNotFound, Io, Timeout};
    match error {
        Timeout(ureq::Timeout::Connect) | HostNotFound | ConnectionFailed => true,
        Io(cause) => cause.kind() == std::io::ErrorKind::ConnectionRefused,
        _ => false,
    }
}

/// The pause that a response asks for.
pub fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let seconds = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok()
    };
    let until = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(header("retry-after")?).ok()?;
        jiff::Timestamp::now().duration_until(date).try_into().ok()
    };
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(until)
}
