//! `okf-pin`.

use crate::claims::{numbered, pinned};
use crate::scratch::{NONE, Scratch};

const STATES: &str = "okf-claims --map .state wiki";

#[test]
fn a_new_claim_gets_its_sidecar_source_and_footnote() {
    let it = pinned();
    it.has("wiki/a.md", "sources:\n  - { id: s, resource: repo://sources/s.txt }\n");
    it.has("wiki/a.md", "five attempts.[^s]\n\nNobody has checked this.\n\n[^s]: s.txt\n");
    let sidecar: serde_json::Value = serde_json::from_str(&it.read("wiki/.claims/a.json")).unwrap();
    let keys = |value: &serde_json::Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(&sidecar), "schemaVersion pageVersion claims");
    assert_eq!(keys(&sidecar["claims"][0]), "id statement evidence");
    assert_eq!(sidecar["claims"][0]["id"].as_str().unwrap().len(), "claim_".len() + 32);
    it.assert_sound();
}

#[test]
fn a_quote_finds_its_lines_or_is_refused() {
    let it = Scratch::wiki(&[("a", "")]);
    it.write("sources/s.txt", "Intro.\nWe don’t retry\n  more than 30 times.\nIntro.\n");
    let pin =
        |quote: &str| format!("cd sources; okf-pin ../wiki/a.md --statement S --evidence s.txt --quote \"{quote}\" -w");
    it.exits(1, &pin("more than 3"), "not there");
    it.exits(2, &pin("Intro"), "line 1 and at line 4");
    it.ok(&pin("don't retry more than 30"));
    it.has("wiki/.claims/a.json", "repo://sources/s.txt#L2-L3");
}

#[test]
fn inline_citations_are_pinned_and_follow_their_lines() {
    let it = Scratch::wiki(&[("a", "One.^[s.md:5-6, 9] Two.^[s.md#L7-L8]\n")]);
    it.write("sources/s.md", numbered("line", 1..=12));
    assert_eq!(it.ok(&format!("okf-claims wiki | okf-pin -w > /dev/null; {STATES}")), ["fresh", "fresh"]);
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
    assert_eq!(it.ok(&format!("okf-claims wiki | okf-pin --confirm -w; {STATES}")), ["fresh"]);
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
    it.replace("wiki/.claims/a.json", "\"claims\": [", "\"sections\":[1],   \"claims\":[");
    assert_eq!(it.ok("okf-pin wiki"), NONE);
    it.ok("sed -i 1d sources/s.txt; okf-pin wiki -w");
    it.has("wiki/.claims/a.json", "\"sections\"");
    it.has("wiki/.claims/a.json", "#L9-L10");
}
