//! Every tool gives the same answer to "can I trust this page?"

use crate::scratch::{NONE, Scratch};

const DOUBTS: &str = "okf-front --standing --map '.doubts[]'";
const REVENUE: &str = "okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db";

fn tins() -> Scratch {
    let it = Scratch::wiki(&[
        ("tins", "A tin holds 100 grams. See [lids](lids.md).\n"),
        ("lids", "Lids are steel.\n"),
    ]);
    it.write("sources/spec.txt", "Each tin holds 100 grams.\n");
    it.ok("okf-pin wiki/tins.md --statement 'A tin holds 100 grams.' --evidence sources/spec.txt#L1-L1 -w");
    it.ok("okf-set --verify --by human:buyer wiki/tins.md -w");
    it
}

#[test]
fn each_doubt_reaches_front_search_pack_and_stale() {
    let dispute = r#"printf -- '---\ntype: Note\n---\nA tin holds 250 grams.\n' > wiki/faq.md; okf-pairs --map '.answer = {verdict: "hard"}' wiki | okf-flag -w || test $? = 1"#;
    for (change, doubt, rule) in [
        (
            "okf-set stale_after=2026-01-01 wiki/tins.md -w",
            "expired",
            "expired",
        ),
        (
            "echo 'They are round.' >> wiki/tins.md",
            "review-outdated",
            "review-outdated",
        ),
        (
            "echo 'Each tin holds 90 grams.' > sources/spec.txt",
            "evidence-changed",
            "source-changed",
        ),
        (dispute, "disputed", "disputed"),
        (
            "okf-set supersedes=tins.md wiki/lids.md -w",
            "superseded",
            "superseded",
        ),
    ] {
        let it = tins();
        assert_eq!(it.ok(&format!("{DOUBTS} wiki/tins.md")), NONE);
        assert!(it.text("okf-pack wiki/tins.md").contains("current"));
        it.ok(change);
        assert!(
            it.ok(&format!("{DOUBTS} wiki/tins.md"))
                .contains(&doubt.to_owned()),
            "{doubt}"
        );
        assert!(
            it.ok("okf-search tins -k 9 --map 'select(.id == \"tins\").doubts[]' wiki")
                .contains(&doubt.to_owned()),
            "{doubt}"
        );
        assert!(
            it.ok("okf-stale --map .rule wiki/tins.md")
                .contains(&rule.to_owned()),
            "{doubt}"
        );
        for pack in ["okf-pack wiki/tins.md", "okf-pack --toc wiki/tins.md"] {
            let packed = it.text(pack);
            let head = packed
                .lines()
                .find(|line| line.contains("wiki/tins.md ("))
                .unwrap();
            assert!(!head.contains("current"), "{head}");
        }
    }
}

#[test]
fn a_mild_flag_marks_its_statements_and_not_their_page() {
    let it = Scratch::wiki(&[
        ("tins", "A tin holds 100 grams. Lids are made of steel.\n"),
        ("faq", "A tin holds 250 grams.\n"),
    ]);
    it.ok("okf-pairs wiki | okf-flag -w");
    for tool in ["okf-front --standing wiki/tins.md", "okf-search lids wiki"] {
        assert_eq!(
            it.ok(&format!("{tool} --map '[.doubts, .disputed] | tojson'")),
            [r#"[[],["A tin holds 100 grams."]]"#]
        );
    }
    let pack = it.text("okf-pack wiki/tins.md");
    assert!(pack.contains("1 disputed statement)"), "{pack}");
    assert!(
        pack.contains("\nDisputed: A tin holds 100 grams.\n"),
        "{pack}"
    );
    assert_eq!(it.ok("okf-recall 'lids steel' --map '.doubts[]?'"), NONE);
    it.ok("okf-site --out public wiki");
    it.has("public/tins.html", "These may contradict each other");
    it.lacks("public/tins.html", "Disputed");
}

#[test]
fn a_flag_within_one_page_marks_both_statements() {
    let it = Scratch::wiki(&[("tins", "A tin holds 100 grams.\n\nA tin holds 250 grams.\n")]);
    it.ok("okf-pairs wiki | okf-flag -w");
    assert_eq!(
        it.ok("okf-front --standing --map '.disputed[]' wiki").len(),
        2
    );
    assert_eq!(
        it.ok("okf-recall 'tin grams' --map '.doubts[]'"),
        ["disputed", "disputed"]
    );
}

#[test]
fn a_mild_flag_keeps_a_query_from_being_attested() {
    let it = Scratch::shop();
    it.ok(r#"okf-set 'contradictions:=[{"with":"/conventions.md","statement":"Refunds count.","other_statement":"Refunds do not count.","severity":"soft","status":"unresolved"}]' wiki/computations/revenue.md -w"#);
    assert_eq!(
        it.ok(&format!("{DOUBTS} wiki/computations/revenue.md")),
        ["disputed"]
    );
}

#[test]
fn a_review_outlives_formatting_and_link_repair_and_nothing_else() {
    let it = tins();
    it.ok("okf-mv wiki/lids.md wiki/parts/lid.md -w; okf-mv wiki/tins.md wiki/gear/tins.md -w");
    let wrapped = it
        .read("wiki/gear/tins.md")
        .replace("holds 100", "holds\n100")
        .replace('\n', "\r\n");
    it.write("wiki/gear/tins.md", wrapped);
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), NONE);
    it.replace("wiki/gear/tins.md", "See", "Never see");
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), ["review-outdated"]);
}

#[test]
fn git_tells_whether_a_review_without_a_hash_still_holds() {
    let it = Scratch::wiki(&[]);
    it.page(
        "tins",
        "verified: { by: human:buyer, at: 2020-05-01T00:00:00Z }",
        "A tin holds 100 grams.\n",
    );
    it.commit();
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), NONE);
    it.replace("wiki/tins.md", "100", "900");
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), ["review-outdated"]);
    it.commit();
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), ["review-outdated"]);
}

#[test]
fn a_query_that_was_edited_after_its_review_is_not_trusted() {
    let it = Scratch::shop();
    let attest = format!("{REVENUE} | okf-attest --trust human-reviewed --map .code");
    it.ok("okf-set --verify --by human:finance-lead wiki/computations/revenue.md -w");
    assert_eq!(it.ok(&attest), ["ok"]);
    it.replace("wiki/computations/revenue.md", "= 'paid'", "<> 'lost'");
    assert_eq!(it.exits(1, &attest, ""), ["untrusted"]);
}

#[test]
fn a_reread_leaves_nothing_of_the_receipt_that_was_handed_over() {
    let it = Scratch::shop();
    let mut run = it.json(REVENUE).remove(0);
    it.write("engine", run["receipt"].to_string());
    run["receipt"]["result"] = serde_json::json!([31337]);
    it.write("forged", run.to_string());
    let verdict = it.text("okf-attest --reread 'cat engine' forged");
    assert!(
        verdict.contains("\"attested\"") && !verdict.contains("31337"),
        "{verdict}"
    );
}

#[test]
fn a_chain_of_replacements_leads_to_its_end_and_a_circle_ends() {
    let it = Scratch::wiki(&[]);
    for (id, next) in [("v1", "v2"), ("v2", "v3"), ("x", "y"), ("y", "x")] {
        it.page(id, &format!("superseded_by: /{next}.md"), "");
    }
    it.page("v3", "", "");
    assert_eq!(
        it.ok("okf-front --standing --map '.superseded_by // \"none\"' wiki"),
        ["v3", "v3", "none", "y", "x"]
    );
}

#[test]
fn a_page_whose_frontmatter_is_broken_is_never_current() {
    let it = Scratch::wiki(&[]);
    it.write("wiki/a.md", "---\nstatus: [deprecated\n---\nText.\n");
    assert_eq!(it.ok(&format!("{DOUBTS} wiki")), ["unreadable"]);
    assert!(!it.text("okf-pack wiki/a.md").contains("current"));
}

#[test]
fn a_statement_that_was_judged_is_a_doubt_until_it_is_mended() {
    let it = Scratch::new();
    it.ok("cp -R \"$CHECKOUT/tests/stored/0.1-ledgers/.\" .");
    let is_overtaken = || {
        it.ok(&format!("{DOUBTS} wiki/fee.md"))
            .contains(&"overtaken".to_owned())
    };
    assert_eq!(
        it.ok("okf-stale --only statement-overtaken --map .id wiki"),
        ["fee"]
    );
    let repair = "task=$(okf-todo --op repair wiki | okf-brief --map .task --format text); okf-brief wiki/fee.md";
    it.exits(
        1,
        &format!("{repair} | okf-submit --root wiki --task $task -w"),
        "refused",
    );
    assert!(is_overtaken());
    it.ok(&format!(
        "{repair} | sed 's/holds 12/once held 12/' | okf-submit --root wiki --task $task -w"
    ));
    assert!(!is_overtaken());

    let it = tins();
    it.ok(r#"okf-claims wiki | sed 's/}$/,"answer":{"verdict":"unsupported"}}/' | okf-flag -w"#);
    assert_eq!(it.ok(&format!("{DOUBTS} wiki/tins.md")), ["unsupported"]);
    it.replace(
        "wiki/tins.md",
        "\nA tin holds 100 grams.",
        "\nA tin holds tea.",
    );
    assert_eq!(
        it.ok(&format!("{DOUBTS} wiki/tins.md")),
        ["review-outdated"]
    );
    assert_eq!(it.ok("okf-front --map .trust wiki/tins.md"), ["unverified"]);
}

#[test]
fn a_shallow_clone_trusts_only_the_reviews_that_it_can_check() {
    let it = tins();
    let review = "verified: {by: 'human:ann', at: 2026-01-05T09:00:00Z}";
    it.page("old", review, "Refunds take 30 days.\n");
    it.commit();
    it.replace("wiki/old.md", "30", "90");
    it.commit();
    it.page("new", review, "Orders go daily.\n");
    it.commit();
    let standing = "okf-front --standing --map '[.trust, .doubts[]] | join(\" \")' ../flat/wiki/{tins,new,old}.md";
    assert_eq!(
        it.exits(
            0,
            &format!("git clone -q --depth 2 \"file://$PWD\" ../flat; {standing}"),
            "a shallow clone cannot check it"
        ),
        [
            "human-reviewed",
            "human-reviewed",
            "unverified review-unchecked"
        ]
    );
}

#[test]
fn a_move_does_not_bring_an_outdated_review_back() {
    let it = Scratch::wiki(&[]);
    it.page(
        "old",
        "verified: {by: 'human:ann', at: 2026-01-05T09:00:00Z}",
        "Refunds take 30 days.\n",
    );
    it.commit();
    it.replace("wiki/old.md", "30", "90");
    it.commit();
    assert_eq!(
        it.ok(&format!(
            "okf-mv wiki/old.md wiki/new.md -w >&2; {DOUBTS} wiki/new.md"
        )),
        ["review-outdated"]
    );
}
