//! Real models, in the process, from the folders that `model-servers` has fetched.

use super::setting;
use crate::scratch::{NONE, Scratch};

fn with_local_models() -> Scratch {
    let folder = |name: &str| format!("local:{}/{name}", setting("OKF_LIVE_FOLDERS"));
    let it = Scratch::wiki(&[]).with("HF_HUB_OFFLINE", "1");
    it.with("OKF_EMBED_MODEL", &folder("embedder"))
        .with("OKF_JUDGE_MODEL", &folder("judge"))
}

#[test]
#[ignore = "needs downloaded models"]
fn a_vector_is_that_of_sentence_transformers() {
    let it = with_local_models();
    let embedded = it
        .json("echo '{\"text\": \"Green tea is steamed.\"}' | okf-llm embed")
        .remove(0);
    let vector: Vec<f64> = serde_json::from_value(embedded["answer"].clone()).unwrap();
    // The start of what sentence-transformers gives for this text with all-MiniLM-L6-v2.
    let theirs = [-0.03692, -0.02913, 0.03241, -0.02728];
    assert!(
        vector.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4),
        "{:?}",
        &vector[..4]
    );
    assert_eq!(
        (vector.len(), embedded["revision"].as_str().map(str::len)),
        (384, Some(40))
    );
}

#[test]
#[ignore = "needs downloaded models"]
fn search_by_meaning_needs_no_server_and_sees_past_the_window() {
    let it = with_local_models();
    it.page(
        "refunds",
        "",
        "Customers are reimbursed when they send goods back.",
    );
    it.page("weather", "", "It rains a lot in autumn.");
    let search = "okf-search --semantic 'money return policy' -k 1 --map .id wiki";
    assert_eq!(it.ok(search), ["refunds"]);
    it.exits(0, search, "0 calls");
    it.write(
        "sources/call.txt",
        "The van has a flat tyre.\n\nLunch is at noon.\n",
    );
    let recall = |question: &str| {
        it.ok(&format!(
            "okf-recall --semantic '{question}' --limit 1 --map .text wiki"
        ))
    };
    assert_eq!(
        recall("which vehicle broke down?"),
        ["The van has a flat tyre."]
    );
    assert_eq!(
        recall("money return policy"),
        ["Customers are reimbursed when they send goods back."]
    );
    let filler = "Invoices are numbered in order. ".repeat(60);
    it.write(
        "long",
        ["cats", "ships"]
            .map(|end| format!("{{\"text\": \"{filler}And {end}.\"}}\n"))
            .concat(),
    );
    let vectors = it.ok("okf-llm embed --map .answer long");
    assert_ne!(vectors[0], vectors[1]);
}

#[test]
#[ignore = "needs downloaded models"]
fn a_local_judge_orders_the_queue_and_touches_no_page() {
    let it = with_local_models();
    it.page(
        "a",
        "title: Garden",
        "The garden is open to dogs.\n\nGuests drink tea on the lawn.\n",
    );
    it.page(
        "b",
        "title: Garden rules",
        "Dogs are banned from the garden.\n\nOn the lawn, tea is drunk by guests.\n",
    );
    let judged = "okf-pairs -k 1 wiki/a.md | okf-llm judge";
    assert_eq!(
        it.ok(&format!(
            "{judged} --map '.inference, .conflict > 0, .answer'"
        )),
        [
            "contradiction",
            "true",
            "null",
            "entailment",
            "false",
            "null"
        ]
    );
    assert_eq!(it.ok(&format!("{judged} | okf-flag --queue -w")), NONE);
    assert_eq!(
        it.ok("okf-todo --map '.questions[0].this[1]' wiki"),
        ["The garden is open to dogs."]
    );
}

#[test]
#[ignore = "needs downloaded models"]
fn a_local_audit_reads_long_evidence_to_its_end_and_verifies_nothing() {
    let it = with_local_models();
    it.write(
        "sources/tea.md",
        format!(
            "{}The shop is closed on Sundays.\n",
            "Tins stand on shelves.\n".repeat(120)
        ),
    );
    it.page("hours", "", "The shop is open on Sundays.^[tea.md]\n");
    let audit = "okf-claims wiki/hours.md | okf-llm audit --model \"$OKF_JUDGE_MODEL\"";
    assert_eq!(
        it.ok(&format!("{audit} --map .inference")),
        ["contradiction"]
    );
    assert_eq!(
        it.ok(&format!(
            "{audit} | okf-flag --queue -w; okf-todo --op judge --map .op wiki"
        )),
        ["judge"]
    );
    it.page(
        "long",
        "",
        &format!("{} end.^[tea.md]\n", "word ".repeat(900)),
    );
    it.exits(
        2,
        &audit.replace("hours", "long"),
        "does not fit the model's window",
    );
}
