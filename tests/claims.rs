//! `okf-claims`.

use serde_json::json;

use crate::scratch::{NONE, Scratch};

const STATES: &str = "okf-claims --map '[.state, .evidence[0].lines] | tojson' wiki";

pub fn numbered(name: &str, lines: std::ops::RangeInclusive<usize>) -> String {
    lines.map(|line| format!("{name} {line}\n")).collect()
}

/// A committed page whose one claim rests on lines 10 and 11 of twenty.
pub fn pinned() -> Scratch {
    let it = Scratch::wiki(&[(
        "a",
        "Retries stop after five attempts.\n\nNobody has checked this.\n",
    )]);
    it.write("sources/s.txt", numbered("line", 1..=20));
    it.ok("okf-pin wiki/a.md --statement 'Retries stop after five attempts.' --evidence 'sources/s.txt#L10-L11' -w");
    it.commit();
    it
}

#[test]
fn the_token_is_openwikis() {
    let it = Scratch::wiki(&[("a", "")]);
    it.write("f", "a\nb\nc\nd\ne\nf");
    it.ok("okf-pin wiki/a.md --statement S --evidence 'f#L2-L3' -w");
    it.has("wiki/.claims/a.json", "\"repo-lines-v1:sha256:bb9ead4c391dab4c05bd498dafac47a54f8b212625f2124a911202cc6ea61d27:\
        eyJzZWxlY3RlZExpbmVDb3VudCI6MiwiZmlyc3RTZWxlY3RlZExpbmVIYXNoIjoiMDI2MzgyOTk4OWI2ZmQ5NTRmNzJiYWFmMmZjNjRiYzJlMmYwMWQ2OTJk\
        NGRlNzI5ODZlYTgwOGY2ZTk5ODEzZiIsImxhc3RTZWxlY3RlZExpbmVIYXNoIjoiYTNhNWU3MTVmMGNjNTc0YTczYzNmOWJlYmI2YmMyNGYzMmZmZDViNjdi\
        Mzg3MjQ0YzJjOTA5ZGE3NzlhMTQ3OCIsInByZWNlZGluZ0NvbnRleHRMaW5lQ291bnQiOjEsInByZWNlZGluZ0NvbnRleHRIYXNoIjoiODc0MjhmYzUyMjgw\
        M2QzMTA2NWU3YmNlM2NmMDNmZTQ3NTA5NjYzMWU1ZTA3YmJkN2EwZmRlNjBjNGNmMjVjNyIsImZvbGxvd2luZ0NvbnRleHRMaW5lQ291bnQiOjMsImZvbGxv\
        d2luZ0NvbnRleHRIYXNoIjoiYTcxZWExZTJlNGIwMWRmOThiNTJhOTk1MTcwMmQ5ZTI0ZTdhNWQ3M2ZhOTZlMmJkMDBkYjgyMzMwMTcyYTE2MSJ9\"");
}

#[test]
fn each_edit_of_a_source_gives_its_state() {
    for (edit, state) in [
        (":", r#"["fresh",[10,11]]"#),
        ("sed -i 's/$/\\r/' s.txt", r#"["fresh",[10,11]]"#),
        ("sed -i 1,3d s.txt", r#"["moved",[7,8]]"#),
        ("git mv s.txt t.txt", r#"["moved",[10,11]]"#),
        ("mv s.txt t.txt", r#"["moved",[10,11]]"#),
        (
            "sed -n 10,11p s.txt > t.txt; sed -i 10,11d s.txt",
            r#"["moved",[1,2]]"#,
        ),
        ("sed -i '10s/$/!/' s.txt", r#"["stale",[10,11]]"#),
        ("sed -i.bak '10,11s/$/!/' s.txt", r#"["stale",[10,11]]"#),
        ("sed -i.bak '8,13s/$/!/' s.txt", r#"["stale",[10,11]]"#),
        (
            "sed -n 10,11p s.txt > t.txt; sed -i '10,11s/$/!/' s.txt",
            r#"["stale",[10,11]]"#,
        ),
        ("sed -i '1d;8,13s/$/!/' s.txt", r#"["stale",[9,10]]"#),
        (
            "git mv s.txt t.txt; sed -i '11s/$/!/' t.txt; git commit -qam Edit",
            r#"["stale",[10,11]]"#,
        ),
        ("sed -i 10,11d s.txt", r#"["unresolved",null]"#),
        ("rm s.txt", r#"["unresolved",null]"#),
    ] {
        assert_eq!(
            pinned().ok(&format!("(cd sources; {edit}); {STATES}")),
            [state],
            "{edit}"
        );
    }
}

#[test]
fn a_copy_that_was_always_there_does_not_hide_an_edit() {
    let it = Scratch::wiki(&[("a", "")]);
    it.write(
        "s",
        [
            numbered("top", 1..=4),
            "limit = 5\n".into(),
            numbered("mid", 1..=8),
            "limit = 5\n".into(),
        ]
        .concat(),
    );
    it.ok("okf-pin wiki/a.md --statement S --evidence 's#L5' -w; sed -i 5s/5/6/ s; cp s edited; sed -i 5s/6/5/ s");
    it.commit();
    assert_eq!(
        it.ok(&format!("cp edited s; {STATES}")),
        [r#"["stale",[5,5]]"#]
    );
}

#[test]
fn every_citation_style_gives_the_same_record() {
    let it = Scratch::wiki(&[]);
    it.write("sources/s.md", "one\ntwo  words\nthree\n");
    for (front, body, states) in [
        (
            "sources: [{id: s, resource: ../sources/s.md}]",
            "Said.[^s]\n\n[^s]: S\n",
            "unpinned",
        ),
        ("", "# Citations\n\n- [S](../sources/s.md)\n", "unpinned"),
        (
            "",
            "Said.^[s.md] So.^[s.md:2] Too.^[s.md#L1-L3] Guess.^[inferred] Aside.^[just a remark]",
            "unpinned unpinned unpinned",
        ),
        (
            "",
            "Said.^[s.md:1-2, 9] Gone.^[gone.md:1] `Shown.^[s.md]`",
            "unresolved unresolved",
        ),
        (
            "",
            "Said.[^1]\n\n[^1]: [[s]] §3 L2-3 — \"two words three\"\n",
            "fresh",
        ),
        (
            "",
            "Said.[^1]\n\n[^1]: [[s]] L1-1 — \"two words\"\n",
            "moved",
        ),
        (
            "",
            "Said.[^1]\n\n[^1]: [[s]] L2-2 — \"four words\"\n",
            "stale",
        ),
        ("", "Said.[^1]\n\n[^1]: [[s]] L2: \"four words\"\n", "stale"),
        (
            "",
            "Said.[^1]\n\n[^1]: [[s]] L1-3 — \"one … three\" (see \"counting\")\n",
            "fresh",
        ),
        (
            "",
            "Said.^[s.md#part] So.^[s.md, p. 3]",
            "unpinned unpinned",
        ),
        (
            "",
            "Said.[^1] So.[^2]\n\n[^1]: [[s]]\n",
            "unpinned unresolved",
        ),
    ] {
        it.page("a", front, body);
        assert_eq!(
            it.ok("okf-claims --map .state wiki").join(" "),
            states,
            "{body}"
        );
    }
}

#[test]
fn evidence_shows_what_changed() {
    let it = pinned();
    it.replace("sources/s.txt", "line 11", "eleven");
    let texts = it.ok("okf-claims --evidence --map '.evidence[0] | .before, .text' wiki");
    assert_eq!(texts, ["line 10\nline 11\n", "line 10\neleven\n"]);
    assert_eq!(
        it.ok("git diff --name-only | okf-claims --source - --map .id wiki"),
        ["a"]
    );
    assert_eq!(it.ok("okf-claims --source other.txt wiki"), NONE);
}

#[test]
fn coverage_counts_what_is_not_cited() {
    let it = pinned();
    assert_eq!(
        it.ok("okf-claims --uncited --map .statement wiki"),
        ["Nobody has checked this."]
    );
    assert_eq!(
        it.json("okf-claims --summary --map '[.coverage, .states.fresh]' wiki"),
        [json!([0.5, 1])]
    );
}

#[test]
fn make_reads_the_rules_whatever_the_names() {
    let it = Scratch::wiki(&[("a b", "")]);
    it.write("sources/$(x) #1: 5%=y.txt", "text\n");
    it.ok("okf-pin 'wiki/a b.md' --statement S --evidence sources/*.txt -w; okf-claims --deps wiki > claims.d");
    it.write("Makefile", "include claims.d\n%.md:\n\t@echo reread\n");
    it.ok("touch -t 202001010000 sources/*; make -q 'wiki/a b.md'");
    assert_eq!(
        it.ok("touch -t 201901010000 wiki/*.md; make 'wiki/a b.md'"),
        ["reread"]
    );
}

#[test]
fn a_claim_that_lost_its_sentence_or_its_page_is_reported() {
    let it = pinned();
    it.replace(
        "wiki/a.md",
        "Retries stop after five attempts.[^s]",
        "It is false that retries stop after five attempts.",
    );
    assert_eq!(
        it.ok("okf-claims --map .problem wiki; rm wiki/a.md; okf-claims --map .problem wiki"),
        ["sentence-missing", "page-missing"]
    );
}

#[test]
fn a_broken_sidecar_is_trouble() {
    let it = pinned();
    it.write("wiki/.claims/a.json", "{");
    it.exits(
        2,
        "okf-claims wiki",
        "wiki/.claims/a.json: not a claims sidecar",
    );
}
