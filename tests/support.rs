//! One judge of support stands behind grounding, answering, repairing and `okf-claims`. Its own cases are beside it.

use serde_json::json;

use crate::scratch::{INGEST, Scratch};
use crate::scripted_server::{Server, response};

const PLAYED: &str = "--exec 'cat >/dev/null; cat reply'";

fn with_source(text: &str) -> Scratch {
    let it =
        Scratch::wiki(&[]).with_model("", &Server::start(&[response("404 Not Found", "")]).url);
    it.write("sources/notes.md", text);
    it
}

/// The first line of the evidence that `okf-ground` finds for what a model has extracted; none if it drops the claim.
fn grounded(source: &str, quote: &str, statement: &str) -> Option<String> {
    let it = with_source(source);
    let concept = json!({ "title": "Depot", "type": "Concept", "claims": [{ "quote": quote, "statement": statement }] });
    it.write("reply", json!({ "concepts": [concept] }).to_string());
    it.ok(&format!("okf-chunk --root wiki sources | okf-llm extract {PLAYED} | okf-ground --map '.claims[]?.lines[0]'"))
        .pop()
}

#[test]
fn a_claim_is_kept_by_the_value_of_its_figures_and_its_negation() {
    for (source, quote, right, wrong) in [
        (
            "The depot took 7 thousand orders.",
            "took 7 thousand",
            "It took 7,000 orders.",
            "It took 7 million orders.",
        ),
        (
            "The depot is kept at -4 degrees.",
            "kept at -4",
            "It is kept at −4 degrees.",
            "It is kept at 4 degrees.",
        ),
        (
            "The depot has 12 500 shelves.",
            "12 500 shelves",
            "It has 12,500 shelves.",
            "It has 12,600 shelves.",
        ),
        (
            "Vans are not parked in the depot.",
            "parked in the depot",
            "Vans are not parked in the depot.",
            "Vans are parked in the depot.",
        ),
        (
            "The *depot* has 3 doors [12] in all.",
            "depot has 3 doors in all",
            "It has 3 doors.",
            "It has 12 doors.",
        ),
        (
            "Loads are ≤ 40 kg in the depot.",
            "Loads are <= 40 kg",
            "Loads are at most 40 kg.",
            "Loads are at most 40 g.",
        ),
    ] {
        assert_eq!(
            [
                grounded(source, quote, right),
                grounded(source, quote, wrong)
            ],
            [Some("1".into()), None],
            "{source}"
        );
    }
}

#[test]
fn a_quote_that_stands_twice_is_taken_where_its_subject_is() {
    assert_eq!(
        grounded(
            "The van is for sale.\n\nThe crane is for sale.\n",
            "is for sale",
            "The crane is for sale."
        ),
        Some("3".into())
    );
}

#[test]
fn an_answer_cannot_take_its_figure_from_another_passage() {
    let it = with_source("");
    it.page(
        "depot",
        "",
        "The depot has 3 doors.\n\n## Yard\n\nThe yard has 8 gates.\n",
    );
    it.write(
        "reply",
        json!({ "known": true, "sentences": [{ "quote": "The depot has 3 doors.", "text": "It has 8 doors." }] })
            .to_string(),
    );
    assert!(
        !it.run(&format!("okf-llm ask 'How many doors?' wiki {PLAYED}"))
            .out
            .contains("8 doors")
    );
}

#[test]
fn a_repair_against_the_evidence_is_refused_and_asked_for_again() {
    for (before, now) in [
        ("The `gate` opens at 7.", "The `gate` opens at 9."),
        ("The `gate` is locked.", "The `gate` is not locked."),
    ] {
        let it = with_source(&format!("## Gate\n\n{before}\n"));
        it.ok(INGEST);
        it.write("sources/notes.md", format!("## Gate\n\n{now}\n"));
        let repair = format!("okf-claims --evidence wiki | okf-llm repair {PLAYED} | okf-pin -w");
        it.write(
            "reply",
            json!({ "reason": "Alike.", "action": "confirm", "statement": "" }).to_string(),
        );
        it.exits(2, &repair, "");
        assert_eq!(it.ok("okf-claims --map .state wiki"), ["stale"]);
        it.write(
            "reply",
            json!({ "reason": "Changed.", "action": "reword", "statement": now }).to_string(),
        );
        it.ok(&repair);
        it.has("wiki/concepts/gate.md", now);
    }
}

#[test]
fn the_claims_of_any_wiki_are_judged_with_their_headings_and_table_heads() {
    let it = with_source("# Prices in 2026\n\n| Tea | EUR |\n|---|---|\n| Assam | 6 |\n");
    let statements = [
        "In 2026 Assam cost 6 EUR.",
        "In Bremen, Assam cost 6 EUR.",
        "In 2025 Assam cost 6 EUR.",
    ];
    it.page(
        "assam",
        "",
        &statements
            .map(|it| format!("{it}^[notes.md:5]\n\n"))
            .concat(),
    );
    assert_eq!(
        it.ok("okf-claims --support --map .support wiki"),
        ["passes", "doubtful", "unsupported"]
    );
}
