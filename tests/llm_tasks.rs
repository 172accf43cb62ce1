//! What code makes of a model's answers, good and hostile. The answers come from files, through `--exec`.

use serde_json::{Value, json};

use crate::claims::pinned;
use crate::scratch::{NONE, Scratch};
use crate::scripted_server::{Server, response};

/// The stage for a task, with this answer to every question. The prompts collect in the file `asked`.
fn answering(it: &mut Scratch, task: &str, model: &str, answer: &Value) -> String {
    let unused = Server::start(&[response("404 Not Found", "")]);
    *it = std::mem::replace(it, Scratch::new()).with_model("", &unused.url);
    it.write(&format!("{task}.json"), answer.to_string());
    format!("okf-llm {task} --no-cache --model {model} --exec 'cat >> asked; cat {task}.json'")
}

#[test]
fn an_audit_verifies_a_page_unless_a_claim_fails_or_the_model_wrote_it() {
    for (model, verdict, trust) in [
        ("auditor", "supported", "machine-confirmed"),
        ("auditor", "overreach", "unverified"),
        ("writer", "supported", "unverified"),
    ] {
        let mut it = pinned();
        it.ok("okf-set generated.by=okf-llm/openai:writer wiki/a.md -w");
        let audit = answering(
            &mut it,
            "audit",
            model,
            &json!({ "reason": "Why.", "verdict": verdict }),
        );
        it.ok(&format!(
            "okf-claims --evidence wiki | {audit} | okf-flag -w"
        ));
        it.has("asked", "line 10\nline 11");
        assert_eq!(it.ok("okf-front --map .trust wiki"), [trust]);
        assert_eq!(
            it.ok("okf-lint --only claim-unsupported wiki").len(),
            usize::from(verdict == "overreach")
        );
    }
}

#[test]
fn an_answer_cites_lines_of_the_pages_given_or_is_not_known() {
    let mut it = Scratch::shop();
    let mut ask = |quote: &str, rest: &str| {
        let stage = answering(
            &mut it,
            "ask",
            "m",
            &json!({ "known": true, "sentences": [{ "quote": quote, "text": "In 30 days." }] }),
        );
        it.ok(&format!(
            "okf-search refund wiki | {stage} 'How long?' {rest}"
        ))
    };
    assert_eq!(
        ask("within 30 days", "--map '.citations[] | .id, .line'"),
        ["policies/refunds", "13"]
    );
    assert_eq!(
        ask("within 90 days", "--map .answer"),
        ["The wiki does not know."]
    );
    ask(
        "within 30 days",
        "--page | okf-put --root wiki answers/how-long -w",
    );
    it.has("wiki/answers/how-long.md", "In 30 days.[^1]");
    assert_eq!(it.ok("okf-lint --level orphan=off wiki/answers"), NONE);
}

#[test]
fn a_printed_prompt_serves_as_ones_own() {
    let mut it = Scratch::shop();
    let judge = answering(
        &mut it,
        "judge",
        "m",
        &json!({ "reason": "Why.", "verdict": "soft" }),
    );
    let own = judge.replacen("judge", "run --prompt mine", 1);
    assert_eq!(
        it.ok(&format!(
            "okf-llm judge --print-prompt > mine; okf-pairs --limit 1 wiki | {own} --map '.kind, .answer.verdict'"
        )),
        ["pair", "soft"]
    );
}
