//! Each rule of `okf-lint`, and its settings.

use crate::scratch::{NONE, Scratch, note};

const RULES: &str = r#"okf-lint --level orphan=off --map '"\(.line) \(.rule)"' wiki"#;

#[track_caller]
fn found(file: &str, text: &str) -> Vec<String> {
    let it = Scratch::wiki(&[]);
    it.write(&format!("wiki/{file}"), text);
    it.ok(&format!("{RULES} || [ $? = 1 ]"))
}

#[test]
fn malformed_pages() {
    for (text, expected) in [
        ("# Title", "1 frontmatter-missing"),
        (
            "---\ntype: Note\ntitle: a: b\n---\n",
            "3 frontmatter-invalid",
        ),
        ("---\ntitle: a\n---\n", "1 type-missing"),
        ("---\ntitle: a\ntype: [a, b]\n---\n", "3 type-missing"),
        (
            "---\ntype: Attested Computation\nruntime: sqlite\n---\n",
            "2 computation-incomplete",
        ),
        ("\0a", "1 page-unreadable"),
    ] {
        assert_eq!(found("a.md", text), [expected]);
    }
}

#[test]
fn faults_in_fields() {
    for (front, expected) in [
        ("a: 1\na: 2", "4 key-duplicate"),
        ("stale_after: 05/01/2030", "3 lifecycle-malformed"),
        ("status: depracated", "3 lifecycle-malformed"),
        ("verified: 2026-01-01", "3 trust-malformed"),
        ("sources: [{ id: a }]", "3 source-malformed"),
        ("sources:\n  - { resource: /gone.md }", "4 link-missing"),
        (
            "generated: { by: a/1, at: 2026-01-01 }\nverified: { by: a/1, at: 2026-01-01 }",
            "4 self-verified",
        ),
        (
            "generated: { by: a/1, at: 2026-02-01 }\nverified: { by: b/1, at: 2026-01-01 }",
            "4 review-outdated",
        ),
        (
            "contradictions: [{ severity: soft, status: unresolved, at: 2026-01-01 }]",
            "3 contradiction-lingering",
        ),
        (
            "contradictedBy: [a, b, c, d, e, { slug: f, reason: r }]",
            "3 contradiction-lingering",
        ),
        (
            "audit: [{ statement: s, verdict: overreach }]",
            "3 claim-unsupported",
        ),
    ] {
        assert_eq!(found("a.md", &note(front, "")), [expected], "{front}");
    }
    let it = Scratch::wiki(&[]);
    it.page("a", "stale_after: 05/01/2030", "");
    assert!(it.text("okf-lint wiki").contains("ambiguous"));
}

#[test]
fn faults_in_bodies() {
    for (body, expected) in [
        ("---\ntype: Again\n---\n", "4 frontmatter-repeated"),
        ("```markdown\n# Title\n```\n", "4 body-fenced"),
        ("\n[x](gone.md)", "5 link-missing"),
        ("[x](#gone)", "4 anchor-missing"),
        ("Said.[^who]", "4 footnote-unsourced"),
        (
            "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
            "4 merge-marker",
        ),
    ] {
        assert_eq!(found("a.md", &note("", body)), [expected]);
    }
}

#[test]
fn a_hard_contradiction_in_every_spelling() {
    let is_hard = |front, body| {
        found("a.md", &note(front, body))
            .iter()
            .any(|it| it.ends_with("-unresolved"))
    };
    for (front, body) in [
        (
            "contradictions: [{ severity: hard, status: unresolved }]",
            "",
        ),
        ("contradictions: [{ severity: hard, status: resolved }]", ""),
        (
            "Contradiction severity: hard\nStatus: Unresolved — flagged for user review",
            "",
        ),
        ("contradiction-check: failed — it differs", ""),
        ("status: contradicted", ""),
        (
            "",
            "**Contradiction severity:** hard\n**Status:** Unresolved — flagged for user review",
        ),
        ("", "- Status: Unresolved"),
    ] {
        assert!(is_hard(front, body), "{front}{body}");
    }
    for (front, body) in [
        (
            "contradictions: [{ severity: hard, status: resolved, resolution: Corrected. }]",
            "",
        ),
        ("contradictedBy: [other]", ""),
        ("", "Contradiction severity: soft\nStatus: Unresolved"),
        (
            "",
            "Write `Status: Unresolved`, or \"Status: Unresolved\".\n\n> Status: Unresolved\n\n```\nStatus: Unresolved\n```",
        ),
    ] {
        assert!(!is_hard(front, body), "{front}{body}");
    }
}

#[test]
fn reserved_files() {
    assert_eq!(
        found("sub/index.md", "---\ntype: Index\n---\n"),
        ["2 index-structure"]
    );
    assert_eq!(
        found("log.md", "# Log\n## 22 May 2026\n"),
        ["2 log-structure"]
    );
    assert_eq!(
        found("log.md", "## 2026-01-01\n## 2026-02-01\n"),
        ["2 log-order"]
    );
    assert_eq!(
        found(
            "log.md",
            "---\ntype: Log\n---\n## [2026-05-22] ingest | title\n"
        ),
        NONE
    );
    assert_eq!(found(".claims/gone.json", "{}"), ["1 sidecar-orphan"]);
}

#[test]
fn only_errors_fail_unless_strict() {
    let it = Scratch::wiki(&[("a", "[[b]]"), ("b", "")]);
    it.write("wiki/index.md", "* [A](a.md)\n");
    assert_eq!(
        it.ok("okf-lint --map '.id + \" \" + .rule' wiki"),
        ["a orphan", "b index-incomplete"]
    );
    it.exits(1, "okf-lint --strict wiki", "");
    it.exits(1, "okf-lint --level orphan=error --where false wiki", "");
    it.write(
        "wiki/okf.yaml",
        "root: true\nrules: { orphan: off, index-incomplete: note }\n",
    );
    it.ok("okf-lint --strict wiki");
    it.write("wiki/okf.yaml", "root: true\nrules: { orfan: off }\n");
    it.exits(2, "okf-lint wiki", "no rule is called `orfan`");
}

#[test]
fn a_folder_adds_to_the_schemas_of_the_root() {
    let it = Scratch::wiki(&[("finance/a", "")]);
    it.page("b", "title: B", "");
    it.write(
        "wiki/okf.yaml",
        "root: true\nschemas:\n  '*': { required: [title] }\n",
    );
    it.write(
        "wiki/finance/okf.yaml",
        "schemas:\n  Note: { required: [owner] }\n  Metric: { required: [unit] }\n",
    );
    let messages = it.exits(
        1,
        "okf-lint --only schema-failed --map '.id + \" \" + .message' wiki",
        "",
    );
    assert_eq!(
        messages,
        [
            "finance/a \"owner\" is a required property",
            "finance/a \"title\" is a required property"
        ]
    );
}

#[test]
fn formats_for_ci() {
    let it = Scratch::wiki(&[("a,b", "[x](100%.md)")]);
    let annotation = it.text("okf-lint --format github wiki");
    assert!(annotation.starts_with(
        "::warning file=wiki/a%2Cb.md,line=4,title=link-missing::nothing is at `100%25.md`"
    ));
    let log: serde_json::Value =
        serde_json::from_str(&it.text("okf-lint --format sarif wiki")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "link-missing");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["region"]["startLine"],
        4
    );
}

#[test]
fn a_status_goes_with_the_severity_of_its_own_entry() {
    let entry = |severity: &str, status: &str| {
        format!(
            "- Contradiction severity: {severity}\n- Old: 30\n- New: 14\n- Status: {status}\n\n"
        )
    };
    for (body, errors) in [
        (entry("hard", "Unresolved") + &entry("soft", "Resolved"), 1),
        (entry("soft", "Unresolved") + &entry("hard", "Resolved"), 0),
        (
            "Status: Unresolved\nContradiction severity: soft\n\nOrderStatus: Unresolved"
                .to_owned(),
            0,
        ),
    ] {
        let found = Scratch::wiki(&[("a", &body)])
            .run("okf-lint --only contradiction-unresolved wiki")
            .out;
        assert_eq!(found.lines().count(), errors, "{body}");
    }
}

#[test]
fn sarif_names_its_tool_and_describes_each_rule() {
    let it = Scratch::wiki(&[("a", "Words.\n")]);
    for tool in ["okf-lint", "okf-stale"] {
        let log: serde_json::Value =
            serde_json::from_str(&it.text(&format!("{tool} --format sarif wiki"))).unwrap();
        let driver = &log["runs"][0]["tool"]["driver"];
        assert_eq!(driver["name"], tool);
        for rule in driver["rules"].as_array().unwrap() {
            let length = |key: &str| rule[key]["text"].as_str().unwrap().len();
            assert!(
                length("shortDescription") > 0 && (15..=1024).contains(&length("fullDescription")),
                "{rule}"
            );
        }
    }
}
