//! Each reason of `okf-stale`.

use crate::scratch::{NONE, Scratch};

#[track_caller]
fn queue(it: &Scratch, flags: &str) -> Vec<String> {
    it.ok(&format!(
        r#"okf-stale --map '"\(.id):\(.line) \(.rule)"' wiki {flags}"#
    ))
}

#[test]
fn the_faults_planted_in_the_example() {
    let expected = [
        "guides/publishing:11 retired-term",
        "metrics/margin:7 review-outdated",
        "metrics/margin:8 expired",
    ];
    assert_eq!(queue(&Scratch::shop(), ""), expected);
}

#[test]
fn expiry_is_announced_and_handed_down_through_a_cycle() {
    let it = Scratch::wiki(&[]);
    it.page("a", "stale_after: 2026-07-20\nsources: [c.md]", "");
    it.page("b", "sources: [a.md]", "");
    it.page("c", "sources: [b.md]", "");
    assert_eq!(queue(&it, ""), NONE);
    assert_eq!(queue(&it, "--within 30d"), ["a:3 expired"]);
    assert_eq!(
        it.ok("okf-stale --now 2026-08-01 --map .rule wiki/c.md"),
        ["source-changed"]
    );
}

#[test]
fn a_source_is_newer_by_its_date_or_by_git_and_never_by_file_times() {
    let it = Scratch::wiki(&[]);
    it.write("notes.txt", "one\n");
    it.page("a", "sources: [{ resource: repo://notes.txt }]", "");
    it.commit();
    it.ok("touch -t 209901010000 notes.txt");
    assert_eq!(queue(&it, ""), NONE);
    it.write("notes.txt", "two\n");
    it.commit();
    it.page("b", "timestamp: 2026-01-01\nsources: [{ resource: 'https://x.example', last_modified: 2026-02-01 }]", "");
    assert_eq!(queue(&it, ""), ["a:3 source-changed", "b:4 source-changed"]);
}

#[test]
fn pinned_claims_know_better_than_dates() {
    let it = Scratch::wiki(&[("a", "One holds.\n")]);
    it.write("notes.txt", "one\ntwo\n");
    it.ok("okf-pin wiki/a.md --statement 'One holds.' --evidence notes.txt#L1 -w");
    it.commit();
    it.replace("notes.txt", "two", "three");
    assert_eq!(queue(&it, ""), NONE);
    it.replace("notes.txt", "one", "uno");
    assert_eq!(queue(&it, ""), ["a:6 source-changed"]);
}

#[test]
fn retired_terms_and_their_exemptions() {
    let exempt = "Ghost was retired in May.\n\nA ghost is no name, nor is Ghostwriter.\n\n- 2025-01-03: Posted on Ghost.\n\n## Changelog\n\nWe set up Ghost.\n";
    let it = Scratch::wiki(&[
        ("exempt", exempt),
        (
            "live",
            "We post on Ghost.\n\nMail goes through Postbox.\n\nSee [this](old.md).",
        ),
    ]);
    it.write("wiki/okf.yaml", "root: true\nretired: [Ghost]\n");
    it.page(
        "old",
        "title: Old mailer\naliases: [Postbox]\nstatus: deprecated",
        "Postbox posts to Ghost.",
    );
    it.write("wiki/log.md", "## 2026-01-01\n\n* Ghost is live.\n");
    it.write("docs/guide.txt", "Log in to Ghost.\n");
    let expected = [
        "../docs/guide.txt:1 retired-term",
        "live:4 retired-term",
        "live:6 retired-term",
        "live:8 relies-on-deprecated",
    ];
    assert_eq!(queue(&it, "--also docs/"), expected);
}

#[test]
fn a_changelog_that_has_overtaken_its_page() {
    let page = "## Architecture\n\nSessions are kept in Redis.\n\n## Changelog\n\n- 2026-03-01: Replaced Redis with Valkey.\n";
    let it = Scratch::wiki(&[("a", page), ("b", &page.replace("in Redis", "in Valkey"))]);
    assert_eq!(queue(&it, ""), ["a:6 changelog-drift"]);
}

#[test]
fn staleness_is_handed_down_in_every_style_of_citation() {
    let it = Scratch::wiki(&[
        ("a", "Said.[^1]\n\n[^1]: [[s]]"),
        ("b", "# Citations\n\n- [S](s.md)"),
        ("c", "Said.^[s.md]"),
    ]);
    it.page("s", "stale_after: 2020-01-01", "");
    assert_eq!(
        it.ok("okf-stale --only source-changed --map .id wiki"),
        ["a", "b", "c"]
    );
}
