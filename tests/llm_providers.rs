//! What each provider is sent: its keys, its levels of effort, its window and the room for a reply.

use serde_json::{Value, json};

use crate::scratch::{DUMMY_KEY, Scratch};
use crate::scripted_server::{Server, response, streamed};

const RUN: &str = "echo 'Say {{.a}}.' > p; echo '{\"a\": 1}' | okf-llm run --prompt p --no-cache";
const REPLY: &str = "=== !decline nothing new";

fn body(request: &str) -> Value {
    serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
}

fn anthropic() -> Server {
    let event = json!({ "delta": { "text": "One.", "stop_reason": "end_turn" } });
    Server::start(&[response("200 OK", &format!("data: {event}\n\n"))])
}

fn with_two_sources(model: &str, server: &Server) -> Scratch {
    let it = Scratch::new().with_model(model, &server.url);
    it.ok("okf-init .; echo 'Tea is green.' > sources/a.txt; echo 'Tins are red.' > sources/b.txt");
    it
}

#[test]
fn anthropic_gets_its_lowest_effort_for_none() {
    let server = anthropic();
    let it = Scratch::new().with_model("anthropic:m", &server.url);
    it.ok(&format!("{RUN} --effort none; {RUN} --effort high"));
    let efforts = server.requests().into_iter();
    let efforts = efforts.map(|it| body(&it)["output_config"]["effort"].clone());
    assert_eq!(Vec::from_iter(efforts), ["low", "high"]);
}

#[test]
fn a_gateways_token_goes_to_that_gateway_alone() {
    let (gateway, other) = (anthropic(), anthropic());
    let it = Scratch::new()
        .with("OKF_MODEL", "anthropic:m")
        .with("ANTHROPIC_BASE_URL", &gateway.url)
        .with("ANTHROPIC_AUTH_TOKEN", DUMMY_KEY);
    it.ok(&format!("{RUN}; {RUN} --base-url {}", other.url));
    assert!(gateway.requests()[0].contains(&format!("authorization: Bearer {DUMMY_KEY}")));
    assert_eq!(other.requests().len(), 1);
    assert!(!other.all_requests().concat().contains(DUMMY_KEY));
}

#[test]
fn a_cut_reply_to_a_brief_gets_more_room_for_the_rest_of_the_run() {
    for (most, flags, code, limits) in [
        (128_000, "", 0, &[8192, 32_000, 32_000][..]),
        (16_384, "", 0, &[8192, 32_000, 16_000, 16_000]),
        (128_000, "--max-tokens 9000", 2, &[9000, 9000]),
        (
            128_000,
            "--max-total-tokens 30000",
            0,
            &[8192, 16_000, 16_000],
        ),
    ] {
        let server =
            Server::answering(
                move |request, _| match body(request)["max_tokens"].as_u64() {
                    None => response("404 Not Found", ""),
                    Some(limit) if limit > most => response("400 Bad", "max_tokens is too large"),
                    Some(..12_000) => streamed("", "length"),
                    Some(_) => streamed(REPLY, "stop"),
                },
            );
        let it = with_two_sources("openai:m", &server);
        it.exits(code, &format!("okf-llm compile --loop wiki {flags}"), "");
        let asked = server.requests().into_iter();
        let asked = asked.map(|it| body(&it)["max_tokens"].clone());
        assert_eq!(Vec::from_iter(asked), limits, "{flags}");
    }
}

#[test]
fn ollama_compiles_in_a_window_that_holds_the_brief_and_the_reply() {
    for (trained, parameters, window) in [
        (131_072, "", 32_768),
        (131_072, "stop \"x\"\nnum_ctx        65536", 65_536),
        (8192, "", 8192),
    ] {
        let server = Server::answering(move |request, _| {
            let shown =
                json!({ "parameters": parameters, "model_info": { "m.context_length": trained } });
            let said = json!({ "message": { "content": REPLY }, "done_reason": "stop" });
            let answer = if request.contains(" /api/show ") {
                shown
            } else {
                said
            };
            response("200 OK", &answer.to_string())
        });
        with_two_sources("ollama:m", &server).ok("okf-llm compile --loop wiki");
        let options = &body(server.requests().last().unwrap())["options"];
        assert_eq!(options["num_ctx"], window);
        assert!(options["num_predict"].as_u64().unwrap() < window);
    }
}
