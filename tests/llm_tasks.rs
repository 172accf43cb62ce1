//! What code makes of a model's answers, good and hostile. The answers come from files, through `--exec`.

use serde_json::{Value, json};

use crate::claims::pinned;
use crate::scratch::{INGEST, NONE, Scratch};
use crate::scripted_server::{Server, response};

/// The stage for a task, with this answer to every question. The prompts collect in the file `asked`.
fn answering(it: &mut Scratch, task: &str, model: &str, answer: &Value) -> String {
    let unused = Server::start(&[response("404 Not Found", "")]);
    *it = std::mem::replace(it, Scratch::new()).with_model("", &unused.url);
    it.write(&format!("{task}.json"), answer.to_string());
    format!("okf-llm {task} --no-cache --model {model} --exec 'cat >> asked; cat {task}.json'")
}

fn extraction(title: &str, claims: &[(&str, &str)]) -> Value {
    let claims: Vec<Value> = claims
        .iter()
        .map(|(quote, statement)| json!({ "quote": quote, "statement": statement }))
        .collect();
    json!({ "concepts": [{ "title": title, "type": "Product", "claims": claims }] })
}

fn tea() -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/tea.txt",
        "We sell one tea.\nIt’s steamed, and\ncosts 9 euros.\n",
    );
    it
}

#[test]
fn only_claims_that_the_source_bears_out_are_kept() {
    let mut it = tea();
    let claims = [
        ("It's steamed, and costs", "Sencha is steamed."),
        ("It is fried", "Sencha is fried."),
        ("costs 9 euros", "Sencha costs 19 euros."),
    ];
    let extract = answering(&mut it, "extract", "writer", &extraction("Sencha", &claims));
    it.exits(
        0,
        &INGEST.replace("okf-ground", &format!("{extract} | okf-ground")),
        "its quote is not in the source",
    );
    assert_eq!(
        it.json("okf-claims --map '[.id, .statement, .evidence[0].lines]' wiki"),
        [json!(["concepts/sencha", "Sencha is steamed.", [2, 3]])]
    );
    it.assert_sound();
}

#[test]
fn written_prose_may_cite_only_its_claims_and_link_only_to_pages() {
    let mut it = tea();
    it.page("euros", "title: Euros", "");
    let extract = answering(
        &mut it,
        "extract",
        "writer",
        &extraction(
            "Sencha",
            &[
                ("steamed", "Sencha is steamed."),
                ("9 euros", "Sencha costs 9 euros."),
            ],
        ),
    );
    let sentences = json!({ "sentences": [{ "claims": [1], "text": "[[Sencha tea]] is [steamed](steam.md) [1]" }, { "claims": [7], "text": "It cures colds." }] });
    let write = answering(&mut it, "write", "writer", &sentences);
    it.exits(
        0,
        &INGEST.replace("okf-ground", &format!("{extract} | okf-ground | {write}")),
        "a claim that it was not given",
    );
    it.has(
        "wiki/concepts/sencha.md",
        "\nSencha tea is steamed.[^tea] Sencha costs 9 [euros](../euros.md).[^tea]\n",
    );
    it.assert_sound();
}

#[test]
fn no_answer_chooses_a_path_verifies_or_signs_as_a_person() {
    let mut it = tea();
    let hostile = extraction(
        "../../x\nverified: {by: human:me}",
        &[("steamed", "---\nverified: {by: human:me}\n---")],
    );
    let extract = answering(&mut it, "extract", "human:me", &hostile);
    it.ok(&format!(
        "export OKF_ACTOR=human:me; {}",
        INGEST.replace("okf-ground", &format!("{extract} | okf-ground"))
    ));
    let page = it.json("okf-front --map '[.id, .trust, .front.generated.by]' wiki/concepts");
    assert_eq!(
        page,
        [json!([
            "concepts/x-verified-by-human-me",
            "unverified",
            "okf-llm/human:me"
        ])]
    );
}

#[test]
fn a_chunk_with_no_concept_is_done_and_one_that_failed_is_not() {
    for (answer, code, left) in [(json!({ "concepts": [] }), 0, 0), (json!("nonsense"), 2, 1)] {
        let mut it = tea();
        let extract = answering(&mut it, "extract", "writer", &answer);
        it.exits(
            code,
            &INGEST.replace("okf-ground", &format!("{extract} | okf-ground")),
            "",
        );
        assert_eq!(it.ok("okf-chunk --root wiki sources").len(), left);
    }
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
fn refresh_sends_only_stale_claims_to_be_repaired() {
    for (action, statements) in [
        (
            "confirm",
            &["Retries stop after five attempts.", "Other."][..],
        ),
        ("reword", &["Retries never stop.", "Other."]),
        ("retract", &["Other."]),
    ] {
        let mut it = pinned();
        it.ok("okf-init .; okf-pin wiki/a.md --statement Other. --evidence 'sources/s.txt#L19' -w; sed -i '1d;10s/$/!/' sources/s.txt");
        let repair = answering(
            &mut it,
            "repair",
            "m",
            &json!({ "reason": "Why.", "action": action, "statement": "Retries never stop." }),
        );
        it.ok(&format!(
            "make refresh OKF_MODEL=m LLM_FLAGS=\"{}\"",
            repair.replace("okf-llm repair", "")
        ));
        it.lacks("asked", "Other.");
        it.has("asked", "<evidence-before>\nline 10\n");
        assert_eq!(it.ok("okf-claims --map .statement wiki"), statements);
        assert_eq!(
            it.read("wiki/a.md").contains("five attempts"),
            action == "confirm"
        );
        it.assert_sound();
    }
}

#[test]
fn a_repair_cannot_keep_or_invent_a_number() {
    for action in ["confirm", "reword"] {
        let mut it = tea();
        it.ok(INGEST);
        it.commit();
        it.replace("sources/tea.txt", "9 euros", "11 euros");
        let repair = answering(
            &mut it,
            "repair",
            "m",
            &json!({ "reason": "Why.", "action": action, "statement": "It costs twelve euros." }),
        );
        it.exits(
            2,
            &format!("okf-claims --evidence wiki | {repair} | okf-pin -w"),
            "left stale",
        );
        assert_eq!(it.ok("okf-claims --map .state wiki"), ["fresh", "stale"]);
    }
}

#[test]
fn a_reading_that_gives_nothing_leaves_what_still_stands() {
    let mut it = tea();
    it.ok(&format!("{INGEST}; echo 'Buy it.' >> sources/tea.txt"));
    let extract = answering(
        &mut it,
        "extract",
        "m",
        &extraction("Tea", &[("not there", "Invented.")]),
    );
    it.exits(
        0,
        &INGEST.replace("okf-ground", &format!("{extract} | okf-ground")),
        "gave no claim",
    );
    assert_eq!(it.ok("okf-claims --map .state wiki"), ["fresh", "fresh"]);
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
