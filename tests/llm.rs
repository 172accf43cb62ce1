//! `okf-llm` when things go wrong. `live/models.rs` has it against real servers.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::scratch::{DUMMY_KEY, NONE, Scratch};
use crate::scripted_server::{HANG, Server, response, streamed};

const RUN: &str = "okf-llm run --prompt prompt --schema schema --map '.error // .answer.n'";

fn good() -> String {
    streamed(r#"{"n": 1}"#, "stop")
}

fn against(script: &[String]) -> (Scratch, Server) {
    let server = Server::start(script);
    let it = Scratch::new().with_model("openai:test", &server.url);
    it.write("prompt", "Count {{.word}}.");
    it.write(
        "schema",
        r#"{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}"#,
    );
    it.write("one", "{\"word\": \"a\"}\n");
    it.write(
        "three",
        "{\"word\": \"a\"}\n{\"word\": \"b\"}\n{\"word\": \"c\"}\n",
    );
    (it, server)
}

#[test]
fn no_model_is_a_clear_error() {
    against(&[good()]).0.exits(
        2,
        &format!("OKF_MODEL= {RUN} one"),
        "no model: set OKF_MODEL",
    );
}

#[test]
fn passing_faults_are_tried_again() {
    for fault in [
        response("429 Too Many Requests\r\nretry-after-ms: 10", "{}"),
        response("529 Overloaded\r\nretry-after: 0", ""),
        response(
            "200 OK",
            "data: {\"error\": {\"type\": \"overloaded_error\"}}\n\n",
        ),
        response(
            "200 OK",
            "data: {\"choices\": [{\"delta\": {\"content\": \"{\\\"n\\\": 2}\"}}]}\n\n",
        ),
        response("200 OK", "data: {not json\n\n"),
        HANG.into(),
    ] {
        let (it, server) = against(&[fault.clone(), good()]);
        assert_eq!(
            it.exits(0, &format!("{RUN} --timeout 2s one"), "trying again"),
            ["1"],
            "{fault}"
        );
        assert_eq!(server.requests().len(), 2);
    }
}

#[test]
fn an_invalid_reply_is_asked_for_again_with_its_fault() {
    let (it, server) = against(&[
        streamed("Sure!", "stop"),
        streamed(r#"{"n": "one"}"#, "stop"),
        good(),
    ]);
    assert_eq!(
        it.exits(
            0,
            &format!("{RUN} one"),
            "3 calls, 0 cached; 90 tokens in, 30 out"
        ),
        ["1"]
    );
    let requests = server.requests();
    assert!(
        requests[1].contains("it is not JSON")
            && requests[2].contains("is not of type")
            && !requests[2].contains("not JSON")
    );
}

#[test]
fn a_lasting_fault_is_that_records_error_and_names_its_remedy() {
    for (fault, remedy) in [
        (
            streamed("{\"n\":", "length"),
            "cut off after 10 tokens, on a prompt of 30: raise --max-tokens",
        ),
        (streamed("No.", "content_filter"), "the model refused"),
        (
            response(
                "400 Bad Request",
                r#"{"error": {"code": "context_length_exceeded"}}"#,
            ),
            "okf-chunk --budget",
        ),
    ] {
        let (it, _server) = against(&[fault, good()]);
        let printed = it.exits(2, &format!("{RUN} three"), remedy);
        assert!(
            printed[0].contains(remedy) && printed[1..] == ["1", "1"],
            "{printed:?}"
        );
    }
}

#[test]
fn a_fault_of_the_account_stops_the_run_and_the_key_is_never_shown() {
    for fault in [
        response("401 Unauthorized", &format!("bad key {DUMMY_KEY}")),
        response("429 Too Many Requests", "insufficient_quota"),
    ] {
        let (it, server) = against(&[fault]);
        let ran = it.run(&format!("{RUN} three"));
        assert_eq!(
            (ran.code, ran.out.lines().count(), server.requests().len()),
            (2, 3, 1)
        );
        assert!(
            server.requests()[0].contains(DUMMY_KEY) && !(ran.out + &ran.err).contains(DUMMY_KEY)
        );
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(&[good()]);
    let (it, _server) = against(&[response(
        &format!("307 Temporary Redirect\r\nlocation: {}/v1", elsewhere.url),
        "",
    )]);
    it.exits(2, &format!("{RUN} one"), "redirects are not followed");
    assert_eq!(elsewhere.requests(), NONE);
}

#[test]
fn a_killed_run_resumes_without_paying_twice() {
    let (it, server) = against(&[good(), HANG.into(), good()]);
    let mut child = it
        .command(&format!("exec {RUN} three"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    while server.requests().len() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        it.exits(0, &format!("{RUN} three"), "2 calls, 1 cached"),
        ["1", "1", "1"]
    );
    it.exits(1, &format!("grep -r {DUMMY_KEY} ~/.cache"), "");
}

#[test]
fn caps_are_never_passed_however_many_jobs_run() {
    for (flags, calls) in [
        ("--max-calls 2", 2),
        ("--max-total-tokens 100", 0),
        (
            "--max-tokens 10 --price-in 0 --price-out 1000000 --max-cost 15",
            1,
        ),
    ] {
        let (it, server) = against(&[good()]);
        it.exits(2, &format!("{RUN} -j 3 {flags} three"), "not sent");
        assert_eq!(server.requests().len(), calls, "{flags}");
    }
}

#[test]
fn a_dry_run_and_an_oversize_prompt_send_nothing() {
    let (it, server) = against(&[good()]);
    assert_eq!(
        it.exits(0, &format!("{RUN} --dry-run three"), "would make 3 calls"),
        NONE
    );
    it.exits(
        2,
        &format!("{RUN} --context 10 one"),
        "does not fit the window of 10 tokens",
    );
    assert_eq!(server.requests(), NONE);
}

#[test]
fn answers_keep_the_order_of_their_records() {
    let (it, _server) = against(&[good()]);
    let slow_first = "okf-llm run --prompt prompt -j 3 --map .answer --exec 'read -r l; [ \"$l\" != \"Count a.\" ] || sleep 0.3; echo $l' three";
    assert_eq!(it.ok(slow_first), ["Count a.", "Count b.", "Count c."]);
}

#[test]
fn a_setting_that_a_compatible_server_refuses_is_given_up() {
    let (it, server) = against(&[
        response(
            "400 Bad Request",
            r#"{"error": {"message": "response_format is unavailable"}}"#,
        ),
        good(),
    ]);
    assert_eq!(it.ok(&format!("{RUN} three")), ["1", "1", "1"]);
    let asks_for_schema: Vec<bool> = server
        .requests()
        .iter()
        .map(|it| it.contains("json_schema"))
        .collect();
    assert_eq!(asks_for_schema, [true, false, false, false]);
    assert!(
        server
            .requests()
            .iter()
            .all(|it| !it.contains("max_completion_tokens"))
    );
}

#[test]
fn a_refusal_that_every_record_would_meet_stops_the_run() {
    for fault in [
        response(
            "400 Bad Request",
            r#"{"error": {"message": "Your credit balance is too low."}}"#,
        ),
        response("501 Not Implemented", ""),
        response("429 Too Many Requests\r\nretry-after: 900", ""),
    ] {
        let (it, server) = against(std::slice::from_ref(&fault));
        it.write(
            "many",
            (0..30)
                .map(|n| format!("{{\"word\": {n}}}\n"))
                .collect::<String>(),
        );
        assert_eq!(it.exits(2, &format!("{RUN} many"), "").len(), 30);
        assert_eq!(server.requests().len(), 1, "{fault}");
    }
}

#[test]
fn a_call_that_breaks_off_counts_in_full_against_the_cap() {
    let (it, server) = against(&[response(
        "200 OK",
        "data: {\"choices\": [{\"delta\": {\"reasoning_content\": \"Hm\"}}]}\n\n",
    )]);
    it.exits(
        2,
        &format!("{RUN} --retries 0 --max-tokens 400 --max-total-tokens 1000 three"),
        "--max-total-tokens",
    );
    assert!(server.requests().len() < 3);
}

#[test]
fn the_address_of_one_provider_never_gets_the_key_of_another() {
    let (it, chat) = against(&[good()]);
    let embedder = Server::start(&[response(
        "200 OK",
        r#"{"data": [{"index": 0, "embedding": [1, 0]}]}"#,
    )]);
    let it = it
        .with("OKF_MODEL", "anthropic:test")
        .with("OKF_EMBED_MODEL", "openai:test")
        .with("OPENAI_BASE_URL", &embedder.url);
    it.ok("echo '{\"text\": \"tea\"}' | okf-llm embed");
    assert_eq!((chat.requests().len(), embedder.requests().len()), (0, 1));
}

#[test]
fn a_command_that_fails_is_quoted_and_one_that_times_out_leaves_nothing_running() {
    let (it, _server) = against(&[good()]);
    it.exits(
        2,
        "okf-llm run --prompt prompt --retries 0 --exec 'echo Please sign in; exit 1' one",
        "Please sign in",
    );
    // The pipe to `cat` stays open for as long as anything that the command started lives.
    it.run(
        "okf-llm run --prompt prompt --retries 0 --timeout 0.3s --exec '(sleep 5; touch late) & wait' one 2>&1 | cat",
    );
    assert!(!it.path("late").exists());
}
