//! The site says only what is so.

use crate::scratch::Scratch;

/// The web page of a note with this frontmatter.
fn shown(front: &str, body: &str) -> String {
    let it = Scratch::wiki(&[]);
    it.page("a", front, body);
    it.ok("okf-site --drafts --out public wiki");
    it.read("public/a.html")
}

#[test]
fn a_query_is_called_approved_only_if_a_person_stands_behind_it() {
    let it = Scratch::shop();
    let is_approved = |page: &str| {
        it.ok("okf-site --drafts --out public wiki");
        it.read(&format!("public/computations/{page}.html"))
            .contains("An approved query")
    };
    assert!(is_approved("revenue") && !is_approved("margin"));
    for change in [
        "status=deprecated",
        "status=draft",
        "status=rejected",
        "stale_after=2020-01-01",
        "runtime=postgres",
        "--unset verified",
    ] {
        it.ok(&format!(
            "git checkout -q wiki; okf-set {change} wiki/computations/revenue.md --by human:me -w"
        ));
        assert!(!is_approved("revenue"), "{change}");
    }
}

#[test]
fn an_actor_is_software_only_if_it_is_written_so() {
    for (by, words) in [
        ("Bob Smith", "Checked by Bob Smith."),
        ("team:finance", "Checked by team:finance."),
        (
            "process:nightly",
            "Checked by nightly (software), and not yet by a person.",
        ),
        ("agent/2.1", "Checked by agent"),
    ] {
        let page = shown(&format!("verified: {{by: '{by}'}}"), "Tea.");
        assert!(page.contains(words), "{by}");
        assert_eq!(page.contains("(software)"), by.contains(['/', 'p']), "{by}");
    }
}

#[test]
fn all_who_checked_the_present_text_are_named() {
    let it = Scratch::wiki(&[("a", "Tea.")]);
    let verify = |name: &str| it.ok(&format!("okf-set --verify --by human:{name} wiki/a.md -w"));
    verify("early");
    it.replace("wiki/a.md", "Tea.", "Green tea.");
    ["ann", "bo", "ann"]
        .map(verify)
        .iter()
        .for_each(|written| assert!(written.len() <= 1));
    it.ok("okf-site --out public wiki");
    let page = it.read("public/a.html");
    assert_eq!(
        ["ann", "bo", "early"].map(|name| page.matches(&format!("Checked by {name} ")).count()),
        [1, 1, 0]
    );
}

#[test]
fn an_author_and_a_date_are_taken_from_the_usual_keys() {
    let page = shown(
        "authors: [{name: Jane Doe}, '[[Al Roe]]']\nlast_updated: 2026-05-01",
        "Tea.",
    );
    assert!(page.contains("Last changed on 1 May 2026. It gives its author as Jane Doe, Al Roe."));
    assert!(!page.contains("does not say"));
}

#[test]
fn an_unresolved_ticket_is_no_contradiction() {
    for (front, body) in [
        ("", "The tap drips.\n\nStatus: Unresolved"),
        ("status: unresolved", "The tap drips."),
    ] {
        assert!(!shown(front, body).to_lowercase().contains("contradiction"));
    }
    assert!(
        shown("", "Contradiction severity: hard\nStatus: Unresolved")
            .contains("A contradiction is open")
    );
}

#[test]
fn an_embed_brings_its_warnings() {
    let it = Scratch::wiki(&[("a", "![[old]]\n\n![[soon]]")]);
    it.page("old", "status: deprecated\nstale_after: 2020-01-01", "Tea.");
    it.page("soon", "stale_after: 2030-01-01", "Tea.");
    it.ok("okf-site --out public wiki");
    [
        ">No longer in force<",
        ">Expired<",
        "data-expires=\"2030-01-01",
    ]
    .iter()
    .for_each(|words| it.has("public/a.html", words));
}

#[test]
fn figures_are_said_to_be_unchecked() {
    let it = Scratch::shop();
    it.page("a", "", "It was [12](/computations/revenue.md?year=2025).");
    it.ok("okf-site --out public wiki");
    it.has("public/a.html", "has not checked the figures");
}

#[test]
fn a_change_deep_in_long_evidence_is_shown() {
    let it = Scratch::wiki(&[]);
    it.write("wiki/okf.yaml", "root: true\npublish_sources: [sources]\n");
    it.write(
        "sources/log.txt",
        String::from_iter((1..=60).map(|at| format!("Crate {at} came whole.\n"))),
    );
    it.ok("printf '=== a\\nThe crates came whole.^[log.txt:1-60]\\n' | okf-submit --root wiki -w");
    it.commit();
    it.replace(
        "sources/log.txt",
        "Crate 50 came whole",
        "Crate 50 came broken",
    );
    it.ok("okf-site --review --out public wiki");
    it.has("public/a.html", "class=\"changed\">Crate 50 came whole");
    it.has(
        "public/a.html",
        "data-line=\"50\" class=\"changed\">Crate 50 came broken",
    );
    it.lacks("public/a.html", "Crate 20");
}

#[test]
fn the_home_page_has_one_count_of_lost_sources_and_no_zero() {
    let it = Scratch::wiki(&[
        ("a", "It is hot.^[gone.md:1] It is wet.^[gone.md:2]"),
        ("b", "Tea."),
    ]);
    it.ok("okf-site --out public wiki");
    let home = it.read("public/index.html");
    assert!(home.contains("<strong>1</strong> Source changed or gone"));
    assert_eq!(home.matches("<strong>").count(), 1);
    it.has(
        "public/a.html",
        "A source that it rests on has changed or gone.",
    );
}
