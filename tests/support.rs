//! One judge of support stands behind `okf-submit`, `okf-llm ask` and `okf-claims`. Its own cases are beside it.

use serde_json::json;

use crate::scratch::Scratch;
use crate::scripted_server::{Server, response};

const PLAYED: &str = "--exec 'cat >/dev/null; cat reply'";

fn with_source(text: &str) -> Scratch {
    let it =
        Scratch::wiki(&[]).with_model("", &Server::start(&[response("404 Not Found", "")]).url);
    it.write("sources/notes.md", text);
    it
}

/// Whether `okf-submit` takes a statement that cites the one line of a source. It may refuse only for its support.
fn is_taken(source: &str, statement: &str) -> bool {
    let it = with_source(source);
    it.write("reply", format!("=== depot\n{statement}^[notes.md:1]\n"));
    let ran = it.run("okf-submit --root wiki < reply");
    assert_eq!(
        ran.code,
        i32::from(ran.out.contains("sentence-unsupported")),
        "{ran:?}"
    );
    ran.code == 0
}

#[test]
fn a_claim_is_kept_by_the_value_of_its_figures_and_its_negation() {
    for (source, right, wrong) in [
        (
            "The depot took 7 thousand orders.",
            "It took 7,000 orders.",
            "It took 7 million orders.",
        ),
        (
            "The depot is kept at -4 degrees.",
            "It is kept at −4 degrees.",
            "It is kept at 4 degrees.",
        ),
        (
            "The depot has 12 500 shelves.",
            "It has 12,500 shelves.",
            "It has 12,600 shelves.",
        ),
        (
            "Vans are not parked in the depot.",
            "Vans are not parked in the depot.",
            "Vans are parked in the depot.",
        ),
        (
            "Deposits are non-refundable.",
            "Deposits are not refundable.",
            "Deposits are refundable.",
        ),
        (
            "The *depot* has 3 doors [12] in all.",
            "It has 3 doors.",
            "It has 12 doors.",
        ),
        (
            "Loads are ≤ 40 kg in the depot.",
            "Loads are at most 40 kg.",
            "Loads are at most 40 g.",
        ),
        (
            "A crate is 9 lb.",
            "A crate weighs 9 pounds.",
            "A crate is £9.",
        ),
        ("A crate is 9 CAD.", "A crate is $9.", "A crate is US$9."),
        (
            "Staff must never prop the gate.",
            "Staff must \"never … the gate\".",
            "It says \"Staff must … prop the gate\", and not more.",
        ),
    ] {
        assert_eq!(
            [is_taken(source, right), is_taken(source, wrong)],
            [true, false],
            "{source}"
        );
    }
}

#[test]
fn an_answer_cannot_take_its_figure_from_another_passage() {
    let it = with_source("");
    it.page(
        "depot",
        "",
        "The depot has 3 doors.\n\n## Yard\n\nThe yard has 8 gates.\n",
    );
    let answer = |text: &str| {
        let sentences = json!([{ "quote": "The depot has 3 doors.", "text": text }]);
        it.write(
            "reply",
            json!({ "known": true, "sentences": sentences }).to_string(),
        );
        it.ok(&format!(
            "okf-llm ask 'How many doors?' wiki --no-cache --map .answer {PLAYED}"
        ))
        .concat()
    };
    assert!(answer("It has 3 doors.").contains("3 doors"));
    assert!(!answer("It has 8 doors.").contains("8 doors"));
}

#[test]
fn a_repair_against_the_evidence_is_refused_and_asked_for_again() {
    for (before, now) in [
        ("The `gate` opens at 7.", "The `gate` opens at 9."),
        ("The `gate` is locked.", "The `gate` is not locked."),
    ] {
        let it = with_source(&format!("## Gate\n\n{before}\n"));
        it.write("reply", format!("=== gate\n{before}^[notes.md:3]\n"));
        it.ok("okf-init .; okf-submit --root wiki -w < reply");
        it.write("sources/notes.md", format!("## Gate\n\n{now}\n"));
        let refresh = format!("make refresh OKF_MODEL=m LLM_FLAGS=\"{PLAYED}\"");
        it.exits(2, &refresh, "sentence-unsupported");
        assert_eq!(it.ok("okf-claims --map .state wiki"), ["stale"]);
        it.write("reply", format!("=== gate\n{now}^[notes.md:3]\n"));
        it.ok(&refresh);
        it.has("wiki/gate.md", now);
        it.assert_sound();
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
