//! `okf-llm doctor`: whether a set-up works, before a long run depends on it.

use anyhow::{Context, Result};
use okf_stream::{Output, trouble};
use serde::Serialize;

use crate::client::Backend;
use crate::endpoint::Server;
use crate::{Client, Prompt, room};

/// A chunk of the usual size, with its instructions and its answer.
const NEEDED_WINDOW: usize = 2048;

/// About as long as a chunk, so that a model which thinks past its limit on real work does so here too.
const TRIAL: &str = "---
schema: { type: object, additionalProperties: false, required: [colour], properties: { colour: { type: string, enum: [red, green, blue] } } }
---
{{[range(1; 50)] | map(\"Bed \\(.) of the garden was raked, sown and watered in spring.\") | join(\" \")}}
The lawn is green. Which colour is the lawn?";

#[derive(Serialize)]
#[serde(tag = "kind", rename = "finding")]
struct Check {
    path: String,
    rule: &'static str,
    ok: bool,
    severity: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<usize>,
}

/// Prints a finding for each of reachability, the window and structured output. One that fails is trouble.
pub fn doctor(client: &Client, output: &mut Output) {
    let mut report = |rule, window, result: Result<String>| {
        let ok = result.is_ok();
        let message = result.unwrap_or_else(|error| format!("{error:#}"));
        if !ok {
            trouble(format!("{rule}: {message}"));
        }
        output.print(&Check {
            path: client.label.clone(),
            rule,
            ok,
            severity: if ok { "note" } else { "error" },
            message,
            window,
        });
        output.flush();
    };
    let server = client.server().map_err(anyhow::Error::from);
    let found = server.and_then(|server| Ok((server, trained_window(client, server)?)));
    let (server, trained) = match found {
        Ok(found) => found,
        Err(error) => return report("reachable", None, Err(error)),
    };
    report("reachable", None, Ok(described(client, server)));
    let window = client.window(server);
    let window = window.map(|window| window.min(trained.unwrap_or(window)));
    report("window", window, check_window(window));
    report("structured-output", None, trial(client));
    client.close();
}

fn described(client: &Client, server: Server) -> String {
    let Backend::Server(endpoint) = &client.backend else {
        return "a command".to_owned();
    };
    let base = &endpoint.base;
    match server {
        Server::Ollama => format!("Ollama at {base}, in its own protocol, which cuts no prompt"),
        Server::Llama { .. } => format!("llama.cpp at {base}"),
        Server::Other => base.clone(),
    }
}

fn check_window(window: Option<usize>) -> Result<String> {
    match window {
        Some(window) if window < NEEDED_WINDOW => {
            anyhow::bail!("{window} tokens is too few: widen it to {NEEDED_WINDOW}")
        }
        Some(window) => Ok(format!("{window} tokens")),
        None => Ok("the server does not say; --context has longer prompts refused here".into()),
    }
}

fn trial(client: &Client) -> Result<String> {
    let prompt = Prompt::parse(TRIAL)?;
    let question = prompt.question("{}")?.context("no question")?;
    let answered = client.answer_afresh(&question, &|_| Ok(()))?;
    Ok(format!("a valid reply: {}", answered.answer))
}

fn trained_window(client: &Client, server: Server) -> Result<Option<usize>> {
    if server != Server::Ollama {
        return Ok(None);
    }
    let shown = client.persist(|| client.shown_by_ollama())?;
    Ok(room::trained_window(&shown))
}
