//! Asking a hub, with the settings of its own clients. The token goes to the hub's origin and to no other.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use okf_stream::note;
use okf_text::text;
use ureq::http::{Method, Request, Uri};

use crate::endpoint::{is_on_this_machine, is_same_origin, variable};
use crate::failure::LONGEST_WAIT;
use crate::http::{agent_config, retry_after};

/// The header by which the hub says at which commit it has a file.
pub const COMMIT: &str = "x-repo-commit";
/// A mirror, a new name, the hub's cache and its storage are four.
const MOST_REDIRECTS: usize = 8;
/// As many as a call to a model gets by default.
const RETRIES: u32 = 4;

pub type Response = ureq::http::Response<ureq::Body>;

pub struct Access {
    /// With no final slash.
    pub address: String,
    token: Option<String>,
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|it| text::is_among("1 on yes true", &it.to_lowercase()))
}

/// `HF_TOKEN`, or else what `hf auth login` has kept.
fn token() -> Option<String> {
    let path = |name: &str| {
        let value = variable(name)?;
        match value.strip_prefix("~/") {
            Some(below) => Some(std::env::home_dir()?.join(below)),
            None => Some(PathBuf::from(value)),
        }
    };
    let kept = || {
        let cache =
            || path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let home = || path("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
        let file = path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?;
        let saved = std::fs::read_to_string(file).ok()?;
        Some(saved.trim_start_matches('\u{feff}').trim().to_owned())
    };
    variable("HF_TOKEN")
        .or_else(kept)
        .filter(|it| !it.is_empty())
}

impl Access {
    /// Fails if the user has forbidden downloads.
    pub fn open() -> Result<Access> {
        ensure!(!is_on("HF_HUB_OFFLINE"), "HF_HUB_OFFLINE is set");
        let address = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let is_wanted = !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN");
        Ok(Access {
            address: address.trim_end_matches('/').to_owned(),
            token: is_wanted.then(token).flatten(),
        })
    }

    /// Follows redirects. A `HEAD` stops at the first answer with a commit, since the storage behind that knows none.
    pub fn ask(&self, method: &Method, path: &str) -> Result<Response> {
        let mut url = format!("{}/{path}", self.address);
        for _ in 0..=MOST_REDIRECTS {
            let response = self.patiently(method, &url)?;
            let headers = response.headers();
            let is_final = !response.status().is_redirection()
                || (method == Method::HEAD && headers.contains_key(COMMIT));
            if is_final {
                return Ok(response);
            }
            let location = headers
                .get("location")
                .context("a redirect leads nowhere")?;
            url = redirected(&url, location.to_str()?)?;
        }
        bail!("its redirects do not end")
    }

    /// Waits for a hub that is busy.
    fn patiently(&self, method: &Method, url: &str) -> Result<Response> {
        let mut tries = 0;
        loop {
            let response = self.once(method, url)?;
            let status = response.status().as_u16();
            let wait = retry_after(&response).unwrap_or(Duration::from_millis(500 << tries));
            let may_pass = matches!(status, 408 | 429 | 500 | 502..=504);
            if !may_pass || tries == RETRIES || wait > LONGEST_WAIT {
                return Ok(response);
            }
            note(format!(
                "the hub answered {status}; trying again in {wait:?}"
            ));
            std::thread::sleep(wait);
            tries += 1;
        }
    }

    fn once(&self, method: &Method, url: &str) -> Result<Response> {
        let config = agent_config(is_on_this_machine(url))
            .max_redirects(0)
            .timeout_recv_response(Some(Duration::from_secs(300)));
        let mut request = Request::builder().method(method).uri(url);
        if let Some(token) = &self.token
            && is_same_origin(url, &self.address)
        {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        Ok(ureq::Agent::from(config.build()).run(request.body(())?)?)
    }

    /// What a user can do about a status. The hub answers 401 for a model that does not exist, too.
    pub fn advice(&self, status: u16) -> &'static str {
        match (status, &self.token) {
            (401 | 403, None) => {
                "; check the name, and for a private or gated model set HF_TOKEN or run `hf auth login`"
            }
            (401 | 403, Some(_)) => {
                "; check the name, and that the token in HF_TOKEN or from `hf auth login` may read it"
            }
            (429, _) => "; try again later",
            _ => "",
        }
    }
}

/// The address that a `location` names, seen from `url`.
fn redirected(url: &str, location: &str) -> Result<String> {
    let from: Uri = url.parse()?;
    let parts = from.scheme_str().zip(from.authority());
    let (scheme, authority) = parts.context("HF_ENDPOINT is not a URL")?;
    let next = if location.starts_with("//") {
        format!("{scheme}:{location}")
    } else if okf_bundle::links::has_scheme(location) {
        location.to_owned()
    } else if location.starts_with('/') {
        format!("{scheme}://{authority}{location}")
    } else {
        let (folder, _) = from.path().rsplit_once('/').unwrap_or_default();
        format!("{scheme}://{authority}{folder}/{location}")
    };
    ensure!(
        scheme != "https" || next.parse::<Uri>()?.scheme_str() == Some("https"),
        "a redirect leads from HTTPS to an address without it"
    );
    Ok(next)
}
