//! `okf-pin`.

use crate::claims::{numbered, pinned};
use crate::scratch::{NONE, Scratch};

const STATES: &str = "okf-claims --map .state wiki";

#[test]
fn a_new_claim_gets_its_sidecar_source_and_footnote() {
    let it = pinned();
    it.has(
        "wiki/a.md",
        "sources:\n  - { id: s, resource: repo://sources/s.txt }\n",
    );
    it.has(
        "wiki/a.md",
        "five attempts.[^s]\n\nNobody has checked this.\n\n[^s]: s.txt · [L10-L11](../sources/s.txt#L10-L11)\n",
    );
    let sidecar: serde_json::Value = serde_json::from_str(&it.read("wiki/.claims/a.json")).unwrap();
    let keys = |value: &serde_json::Value| {
        value
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(keys(&sidecar), "schemaVersion pageVersion claims");
    assert_eq!(keys(&sidecar["claims"][0]), "id statement evidence");
    assert_eq!(
        sidecar["claims"][0]["id"].as_str().unwrap().len(),
        "claim_".len() + 32
    );
    it.assert_sound();
}

#[test]
fn a_quote_finds_its_lines_or_is_refused() {
    let it = Scratch::wiki(&[("a", "")]);
    it.write(
        "sources/s.txt",
        "Intro.\nWe don’t retry\n  more than 30 times.\nIntro.\n",
    );
    let pin = |quote: &str| {
        format!(
            "cd sources; okf-pin ../wiki/a.md --statement S --evidence s.txt --quote \"{quote}\" -w"
        )
    };
    ["more than 3", "0 times", "try more"]
        .iter()
        .for_each(|cut| _ = it.exits(1, &pin(cut), "not there"));
    it.exits(2, &pin("Intro"), "line 1 and at line 4");
    it.ok(&pin("don't retry more than 30"));
    it.has("wiki/.claims/a.json", "repo://sources/s.txt#L2-L3");
}

#[test]
fn inline_citations_are_pinned_and_follow_their_lines() {
    let it = Scratch::wiki(&[("a", "One.^[s.md:5-6, 9] Two.^[s.md#L7-L8]\n")]);
    it.write("sources/s.md", numbered("line", 1..=12));
    assert_eq!(
        it.ok(&format!(
            "okf-claims wiki | okf-pin -w > /dev/null; {STATES}"
        )),
        ["fresh", "fresh"]
    );
    it.ok("sed -i 1,2d sources/s.md; okf-claims wiki | okf-pin -w");
    it.has("wiki/a.md", "One.^[s.md:3-4, 7] Two.^[s.md#L5-L6]\n");
    it.assert_sound();
}

#[test]
fn a_renamed_source_is_followed_in_the_page_too() {
    let it = pinned();
    it.ok("git mv sources/s.txt sources/t.txt; okf-claims wiki | okf-pin -w");
    it.has("wiki/a.md", "resource: repo://sources/t.txt");
    it.assert_sound();
}

#[test]
fn only_confirm_accepts_changed_evidence() {
    let it = pinned();
    it.replace("sources/s.txt", "line 10", "ten");
    assert_eq!(it.ok("okf-claims wiki | okf-pin"), NONE);
    assert_eq!(
        it.ok(&format!("okf-claims wiki | okf-pin --confirm -w; {STATES}")),
        ["fresh"]
    );
}

#[test]
fn a_retracted_claim_leaves_a_persons_sentence() {
    let it = pinned();
    it.ok("okf-pin wiki/a.md --retract --statement 'Retries stop after five attempts.' -w");
    it.has("wiki/a.md", "five attempts.\n");
    it.lacks("wiki/a.md", "[^s]");
    assert_eq!(it.ok(STATES), NONE);
}

#[test]
fn a_sidecar_keeps_its_bytes_or_at_least_its_unknown_keys() {
    let it = pinned();
    it.replace(
        "wiki/.claims/a.json",
        "\"claims\": [",
        "\"sections\":[1],   \"claims\":[",
    );
    assert_eq!(it.ok("okf-pin wiki"), NONE);
    it.ok("sed -i 1d sources/s.txt; okf-pin wiki -w");
    it.has("wiki/.claims/a.json", "\"sections\"");
    it.has("wiki/.claims/a.json", "#L9-L10");
}

#[test]
fn every_style_of_citation_follows_a_source_that_moves() {
    let it = Scratch::wiki(&[]);
    let footnotes = "[^1]: [[s]] L5 — \"line 5\"\n[^2]: [S](../sources/s.md#L6)\n";
    it.page(
        "a",
        "sources: [{ id: s, resource: '../sources/s.md#L7' }]",
        &format!("One.[^1] Two.[^2] Three.[^s]\n\n{footnotes}"),
    );
    it.write("sources/s.md", numbered("line", 1..=12));
    it.ok("okf-pin wiki -w; sed -i 1d sources/s.md; okf-pin wiki -w");
    it.has("wiki/a.md", "s.md#L6' }");
    it.commit();
    it.ok("git mv sources/s.md sources/t.md; okf-pin wiki -w");
    it.has(
        "wiki/a.md",
        "[^1]: [[t]] L4 — \"line 5\"\n[^2]: [S](../sources/t.md#L5)\n",
    );
    it.assert_sound();
    it.replace("wiki/a.md", "\"line 5\"", "\"line 9\"");
    assert_eq!(it.ok(STATES), ["stale", "fresh", "fresh"]);
}

#[test]
fn pinning_again_replaces_lost_evidence_and_keeps_the_rest() {
    let it = pinned();
    let again = |lines: &str| {
        format!(
            "okf-pin wiki/a.md --statement 'Retries stop after five attempts.' --evidence 'sources/s.txt#{lines}' -w > /dev/null"
        )
    };
    let evidence = "okf-claims --map '.evidence[].state' wiki";
    assert_eq!(
        it.ok(&format!(
            "sed -i 1,4d sources/s.txt; {}; {evidence}",
            again("L10-L11")
        )),
        ["moved", "fresh"]
    );
    assert_eq!(
        it.ok(&format!(
            "sed -i 6,11d sources/s.txt; {}; {evidence}",
            again("L1")
        )),
        ["fresh"]
    );
}

#[test]
fn rewording_a_stale_sentence_does_not_confirm_it() {
    let it = Scratch::wiki(&[("a", "It takes 30 days.^[s.md:5]\n")]);
    it.write("sources/s.md", numbered("line", 1..=12));
    it.ok("okf-pin wiki -w; sed -i 5s/5/five/ sources/s.md; sed -i s/takes/needs/ wiki/a.md");
    assert_eq!(
        it.exits(0, "okf-pin wiki", "not pinned without --confirm"),
        NONE
    );
}

#[test]
fn a_claim_keeps_all_that_is_known_of_it_through_every_editor() {
    let it = crate::compile::project();
    it.write(
        "sources/a.md",
        "---\ndate: 3 March 2026\n---\nA pot holds 2 cups.\n",
    );
    it.write("src/pot.py", "def pour(cup):\n    return cup.fill()\n");
    let reply = "=== a\nIt is ours.\n\n## Pot\n\nTwo pots hold 4 cups.^[~a.md:4] Pouring fills it.^[src/pot.py#pour]\n=== c\nSo is this.\n";
    crate::compile::accept(&it, "", reply);
    it.ok("sed -i 's/fill()/fill(1)/' src/pot.py; okf-pin wiki --confirm -w
           okf-mv 'wiki/a.md#Pot' wiki/b.md -w; okf-mv --merge wiki/b.md wiki/c.md -w; okf-mv wiki/c.md wiki/d.md -w");
    assert!(
        it.text("okf-brief wiki/d.md")
            .contains("4 cups.^[~a.md:4] Pouring fills it.^[src/pot.py#pour]")
    );
    assert_eq!(
        it.ok("okf-claims --map '.author, .date // empty' wiki"),
        ["agent", "2026-03-03", "agent"]
    );
    assert_eq!(it.ok("okf-todo --op judge --map .path wiki"), ["wiki/d.md"]);
    it.lacks("wiki/.ledger/a.json", "symbols");
    it.assert_sound();
}

#[test]
fn what_openwiki_binds_to_the_claims_goes_when_those_change() {
    let it = pinned();
    it.replace(
        "wiki/.claims/a.json",
        "\"claims\": [",
        "\"sections\": [], \"bindings\": [], \"claims\": [",
    );
    it.exits(
        0,
        "okf-pin wiki/a.md --statement Other. --evidence sources/s.txt -w",
        "`bindings` goes",
    );
    it.lacks("wiki/.claims/a.json", "sections");
}
