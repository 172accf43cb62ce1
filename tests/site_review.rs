//! A review on the site, and `okf-review`. The answers are taken from the forms of the pages, as the script takes them.

use serde_json::{Value, json};

use crate::scratch::{NONE, Scratch};
use crate::site::{aged_shop, files_with};

pub const LAND: &str = "okf-review --root wiki review.json -w";

/// The answers that a page of the site offers of one kind, each with what a reviewer typed.
fn offered(it: &Scratch, page: &str, kind: &str, typed: Value) -> Vec<Value> {
    it.ok("okf-site --review --out public wiki");
    let html = it.read(&format!("public/{page}.html"));
    let values = html
        .split("data-answer=\"")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap());
    let all = values.map(|it| {
        serde_json::from_str::<Value>(&it.replace("&quot;", "\"").replace("&#x2f;", "/")).unwrap()
    });
    let mut all = Vec::from_iter(all.filter(|it| it["answer"] == kind));
    all.iter_mut().for_each(|it| {
        it.as_object_mut()
            .unwrap()
            .extend(typed.as_object().unwrap().clone())
    });
    all
}

pub fn answer(it: &Scratch, page: &str, kind: &str, typed: Value) -> Value {
    offered(it, page, kind, typed).remove(0)
}

pub fn save(it: &Scratch, by: &str, answers: &[Value]) {
    let file = json!({ "kind": "review", "by": by, "answers": answers });
    it.write("review.json", serde_json::to_string_pretty(&file).unwrap());
}

fn tasks(it: &Scratch) -> Vec<String> {
    it.ok("okf-todo wiki --map .op")
}

fn doubts(it: &Scratch, page: &str) -> Value {
    it.json(&format!("okf-front --standing wiki/{page}.md"))[0]["doubts"].clone()
}

/// Sends a reply to the one repair that there is.
fn repair(it: &Scratch, reply: &str) -> String {
    it.write("reply.md", reply);
    it.text("okf-todo --op repair wiki | okf-brief > brief; okf-submit --root wiki --task $(okf-todo --op repair wiki --map .task --format text) -w < reply.md; cat brief")
}

#[test]
fn two_people_approve_one_page_and_a_file_may_land_twice() {
    let it = Scratch::wiki(&[("a", "Tea.")]).with("OKF_ACTOR", "agent/1");
    let approval = [answer(&it, "a", "approve", json!({}))];
    for by in ["Ida: the\nfirst #1", "Bo"] {
        save(&it, by, &approval);
        it.ok(LAND);
    }
    it.exits(0, LAND, "landed before: approve a.md");
    let page = &it.json("okf-front --standing wiki/a.md")[0];
    assert_eq!(
        [
            &page["trust"],
            &page["front"]["verified"][0]["by"],
            &page["front"]["verified"][2]
        ],
        [
            &json!("human-reviewed"),
            &json!("human:Ida: the first #1"),
            &Value::Null
        ]
    );
    it.exits(2, &format!("{LAND} --by agent/1"), "must name a person");
    it.ok("okf-apply --undo wiki");
    it.lacks("wiki/a.md", "Bo");
}

#[test]
fn an_answer_to_what_has_changed_is_refused_and_the_rest_land() {
    for (old, new) in [
        ("Tea", "Coffee"),
        ("(b.md)", "(c.md)"),
        ("stable", "draft"),
        ("[tea]", "[pots]"),
    ] {
        let it = Scratch::wiki(&[("b", "Pots.")]);
        it.page("a", "status: stable\ntags: [tea]", "Tea, and [more](b.md).");
        let note = json!({ "note": "Wrong." });
        save(
            &it,
            "Ida",
            &[
                answer(&it, "a", "approve", json!({})),
                answer(&it, "a", "send-back", note),
                answer(&it, "b", "approve", json!({})),
            ],
        );
        it.replace("wiki/a.md", old, new);
        it.ok("sed -i 's/$/\\r/' wiki/b.md");
        it.exits(
            1,
            LAND,
            "refused: approve a.md: the page has changed since it was shown",
        );
        it.lacks("wiki/a.md", "Ida");
        it.has("wiki/b.md", "human:Ida");
        assert_eq!(tasks(&it), NONE);
    }
}

#[test]
fn an_edited_query_is_not_approved_unseen() {
    let it = Scratch::wiki(&[]);
    it.write(
        "wiki/q.md",
        "---\ntype: Attested Computation\nruntime: sqlite\ncomputation: q.sql\n---\nA sum.\n",
    );
    it.write("wiki/q.sql", "SELECT 1");
    save(&it, "Ida", &[answer(&it, "q", "approve", json!({}))]);
    it.write("wiki/q.sql", "SELECT 2");
    it.exits(1, LAND, "has changed since");
}

#[test]
fn an_expired_page_needs_a_day_to_come() {
    let it = Scratch::wiki(&[("b", "Pots.")]);
    it.page("a", "stale_after: 2026-01-01", "Tea.");
    for (page, typed, why) in [
        ("a", json!({}), "it needs a new date"),
        ("a", json!({ "until": "2026-07-01" }), "that day has come"),
        ("a", json!({ "until": "1/2/2030" }), "not of the form"),
        ("b", json!({ "until": "2030-01-02" }), "no date of expiry"),
    ] {
        save(&it, "Ida", &[answer(&it, page, "approve", typed)]);
        it.exits(1, LAND, why);
    }
    save(
        &it,
        "Ida",
        &[answer(
            &it,
            "-/review",
            "approve",
            json!({ "until": "2030-01-02" }),
        )],
    );
    it.ok(&format!("{LAND}; {LAND}"));
    assert_eq!((tasks(&it).len(), doubts(&it, "a")), (0, json!([])));
}

#[test]
fn a_page_that_is_sent_back_goes_to_the_writer_and_returns() {
    let it = Scratch::wiki(&[]);
    it.ok("printf '=== a\\nWe open at nine.\\n' | okf-submit --root wiki -w");
    let unaware = answer(&it, "a", "approve", json!({}));
    save(
        &it,
        "Ida",
        &[answer(
            &it,
            "a",
            "send-back",
            json!({ "note": "It is ten.\n```\n=== b\n<b>" }),
        )],
    );
    it.ok(&format!("{LAND}; {LAND}"));
    assert_eq!(
        (tasks(&it), doubts(&it, "a")),
        (vec!["repair".into()], json!(["sent-back"]))
    );
    it.ok("okf-site --out public wiki");
    it.has("public/a.html", "A reviewer has sent it back");
    assert_eq!(files_with(&it, "it is ten"), NONE);
    save(&it, "Bo", &[unaware]);
    it.exits(1, LAND, "been sent back since");

    assert!(
        repair(&it, "=== !replace 1\nWe open at ten.\n").contains("````\nIt is ten.\n```\n=== b")
    );
    assert_eq!(
        (tasks(&it), doubts(&it, "a")),
        (vec!["review".into()], json!([]))
    );
    save(&it, "Bo", &[answer(&it, "-/review", "approve", json!({}))]);
    ["&lt;b&gt;", "<del>nine.</del>", "<ins>ten.</ins>"]
        .iter()
        .for_each(|words| it.has("public/-/review.html", words));
    it.ok(LAND);
    assert_eq!(tasks(&it), NONE);
}

#[test]
fn a_note_outlives_a_refusal_a_move_and_a_merge() {
    let it = Scratch::wiki(&[("a", "We open at nine."), ("c", "We close at six.")]);
    save(
        &it,
        "Ida",
        &[answer(
            &it,
            "a",
            "send-back",
            json!({ "note": "It is ten." }),
        )],
    );
    it.ok(&format!(
        "{LAND}; okf-mv wiki/a.md wiki/b.md -w; okf-mv --merge wiki/b.md wiki/c.md -w"
    ));
    assert!(repair(&it, "=== !decline The sign says nine.\n").contains("It is ten."));
    assert_eq!(
        (tasks(&it), doubts(&it, "c")),
        (vec!["review".into()], json!(["sent-back"]))
    );
    it.ok("okf-site --review --out public wiki");
    it.has(
        "public/-/review.html",
        "the writer has declined: The sign says nine.",
    );
    it.ok("okf-set --verify --by human:me wiki/c.md -w");
    assert_eq!((tasks(&it).len(), doubts(&it, "c")), (0, json!([])));
}

#[test]
fn the_side_that_loses_becomes_a_repair() {
    let it = aged_shop();
    it.ok("git checkout -q sources; sed -i 's/severity: soft/severity: hard/' wiki/policies/refunds.md wiki/guides/support.md");
    let [first, second, both] = offered(&it, "policies/refunds", "choose", json!({}))
        .try_into()
        .unwrap();
    save(&it, "Ida", &[both]);
    it.exits(1, LAND, "it needs a note");
    save(&it, "Ida", &[first]);
    it.ok(&format!("{LAND}; {LAND}"));
    it.has("wiki/guides/support.md", "resolved_by: human:Ida");
    assert_eq!(
        [
            doubts(&it, "policies/refunds"),
            doubts(&it, "guides/support")
        ],
        [json!([]), json!(["overtaken"])]
    );
    save(&it, "Bo", &[second]);
    it.exits(1, LAND, "it has been settled since");
    assert!(repair(&it, "=== !retract guides/support\nCustomers can return\n").contains("30 days"));
    assert_eq!(it.ok("okf-todo wiki --where '.op != \"review\"'"), NONE);
}

#[test]
fn several_corrections_land_as_one_change() {
    let it = aged_shop();
    let correction = |page: &str, statement: &str| {
        answer(&it, page, "correct", json!({ "statement": statement }))
    };
    let answers = [
        correction("policies/gift-cards", "Gift cards expire after five years."),
        correction("guides/support", "Complaints go to the owner."),
        correction("policies/wholesale", "There is no wholesale."),
    ];
    save(&it, "Ida", &answers);
    it.ok("okf-review --root wiki review.json > changes; test $(wc -l < changes) = 1; okf-apply changes");
    it.exits(0, LAND, "landed before: correct sources/handbook.md");
    assert_eq!(it.ok("okf-claims --corrections wiki").len(), 3);
    assert_eq!(
        doubts(&it, "policies/gift-cards"),
        json!(["evidence-changed", "corrected"])
    );
    it.ok("grep -l 'author: human:Ida' sources/corrections/*");

    it.replace("sources/handbook.md", "never expire", "do not expire");
    let affirmed = offered(
        &it,
        "-/review",
        "correct",
        json!({ "statement": "Gift cards expire after five years." }),
    );
    it.has("public/-/review.html", "Does this correction still hold?");
    save(&it, "Ida", &affirmed[..1]);
    it.ok(LAND);
    assert_eq!(it.ok("okf-todo --op review wiki --where .correction"), NONE);
    save(&it, "Bo", &answers[..1]);
    it.exits(1, LAND, "those lines have changed");
}

#[test]
fn the_file_can_write_nothing_else() {
    let it = aged_shop();
    let good = answer(&it, "policies/gift-cards", "approve", json!({}));
    let correct = answer(
        &it,
        "policies/gift-cards",
        "correct",
        json!({ "statement": "No." }),
    );
    let send_back = answer(&it, "policies/gift-cards", "send-back", json!({}));
    let with = |answer: &Value, key: &str, value: Value| {
        let mut answer = answer.clone();
        answer[key] = value;
        answer
    };
    let before = [it.tree("wiki"), it.tree("sources")];
    for (code, answer, why) in [
        (2, with(&good, "text", json!("Hi.")), "unknown field `text`"),
        (
            2,
            with(&good, "answer", json!("delete")),
            "unknown variant `delete`",
        ),
        (
            1,
            with(&good, "page", json!("../README.md")),
            "no such page",
        ),
        (1, with(&good, "page", json!("index.md")), "no such page"),
        (
            1,
            with(&correct, "source", json!("Makefile")),
            "no such source",
        ),
        (
            1,
            with(&correct, "lines", json!([0, u64::MAX])),
            "have changed",
        ),
        (1, with(&correct, "lines", json!([9, 2])), "have changed"),
        (
            1,
            with(
                &send_back,
                "note",
                json!(format!("ghp_{}", "aB3x".repeat(9))),
            ),
            "its note has",
        ),
        (
            1,
            with(&send_back, "note", json!("x".repeat(3000))),
            "at most 2000",
        ),
    ] {
        save(&it, "Ida", &[answer]);
        it.exits(code, LAND, why);
    }
    save(&it, " ", &[good]);
    it.exits(2, LAND, "not a name");
    it.exits(
        2,
        "okf-set a=b wiki/metrics | okf-review --root wiki -w",
        "not the answers of one review",
    );
    assert_eq!(before, [it.tree("wiki"), it.tree("sources")]);
}

#[test]
fn the_answers_are_read_from_a_message() {
    let it = Scratch::wiki(&[("a", "Tea.")]);
    save(&it, "Ida", &[answer(&it, "a", "approve", json!({}))]);
    let file = it.read("review.json");
    it.write(
        "review.json",
        format!("Hi,\n\n{}", file.replace("\"by\"", "“by”")),
    );
    it.exits(2, LAND, "review.json:5: not the answers of one review");
    let indented = file.replace("  ", "\u{a0} ").replace('\n', "\r\n");
    it.write(
        "review.json",
        format!("\u{feff}Here you are:\n```json\n{indented}\n```\nIda\n"),
    );
    it.ok(LAND);
    it.has("wiki/a.md", "human:Ida");
}

#[test]
fn what_a_page_shows_of_other_files_is_part_of_it() {
    for file in ["terms.md", "pot.png", "cup.png"] {
        let it = Scratch::wiki(&[
            ("a", "![[terms]] ![a cup](cup.png)"),
            ("terms", "![[pot.png]]"),
        ]);
        ["wiki/pot.png", "wiki/cup.png"]
            .iter()
            .for_each(|file| it.write(file, "picture"));
        save(&it, "Ida", &[answer(&it, "a", "approve", json!({}))]);
        it.exits(
            1,
            &format!("echo More. >> wiki/{file}; {LAND}"),
            "has changed since",
        );
    }
}

#[test]
fn one_reviewers_date_does_not_shut_another_out() {
    let it = Scratch::wiki(&[]);
    it.page("a", "stale_after: 2026-01-01", "Tea.");
    let until = |day: &str| answer(&it, "a", "approve", json!({ "until": day }));
    let note = answer(&it, "a", "send-back", json!({ "note": "No." }));
    for (by, answer) in [
        ("Ida", until("2082-01-01")),
        ("Al", until("2028-01-01")),
        ("Bo", until("2030-01-01")),
        ("Cy", note),
    ] {
        save(&it, by, &[answer]);
        it.exits(0, LAND, "taken");
    }
    it.has("wiki/a.md", "2028-01-01");
    assert_eq!(tasks(&it), ["repair"]);
}

#[test]
fn an_old_file_does_not_undo_the_owners_date() {
    let it = Scratch::wiki(&[]);
    it.page("a", "stale_after: 2026-01-01", "Tea.");
    save(
        &it,
        "Ida",
        &[answer(
            &it,
            "a",
            "approve",
            json!({ "until": "2029-01-01" }),
        )],
    );
    it.ok(LAND);
    for day in ["2035-01-01", "2020-01-01"] {
        it.exits(
            1,
            &format!("okf-set stale_after={day} wiki/a.md -w; {LAND}"),
            "refused",
        );
        it.has("wiki/a.md", day);
    }
}

#[test]
fn a_note_may_be_given_again_but_is_not_landed_again() {
    let it = Scratch::wiki(&[("no\u{a0}break", "Tea.")]);
    for approver in ["bo", "cy"] {
        save(
            &it,
            "Ida",
            &[answer(
                &it,
                "no\u{a0}break",
                "send-back",
                json!({ "note": "No." }),
            )],
        );
        it.ok(LAND);
        assert_eq!(tasks(&it), ["repair"]);
        it.ok(&format!(
            "okf-set --verify --by human:{approver} wiki -w; {LAND}"
        ));
        assert_eq!(tasks(&it), NONE);
    }
}

#[test]
fn no_approval_is_taken_that_could_not_hold() {
    let it = Scratch::wiki(&[]);
    it.page(
        "a",
        "generated: {by: agent/1, at: 2026-07-02T00:00:00Z}",
        "Tea.",
    );
    it.write("wiki/hugo.md", "+++\ntitle = 'Hugo'\n+++\nTea.\n");
    it.write("wiki/logseq.md", "title:: Logseq\n\n- Tea.\n");
    save(&it, "Ida", &[answer(&it, "a", "approve", json!({}))]);
    it.exits(1, LAND, "still to come");
    assert!(
        ["hugo", "logseq"]
            .iter()
            .all(|page| offered(&it, page, "approve", json!({})).is_empty())
    );
}
