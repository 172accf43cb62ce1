//! `okf-recall`: what it gives, what it leaves out, and the owner's own questions.

use proptest::prelude::*;
use serde_json::json;

use crate::scratch::{NONE, Scratch, pick, seeded_rng};

/// A project with these sources, and no page.
pub fn project(sources: &[(&str, &str)]) -> Scratch {
    let it = Scratch::new().with("OKF_ACTOR", "agent/1");
    it.ok("okf-init . 2>/dev/null");
    for (name, text) in sources {
        it.write(&format!("sources/{name}"), text);
    }
    it
}

#[track_caller]
pub fn land(it: &Scratch, reply: &str) {
    it.write("reply", reply);
    it.ok("okf-submit --root wiki -w < reply 2>/dev/null");
}

/// The texts that are recalled, the best first.
#[track_caller]
pub fn texts(it: &Scratch, arguments: &str) -> Vec<String> {
    it.ok(&format!(
        "okf-recall {arguments} --map .text --format text 2>/dev/null"
    ))
}

const MINUTES: &str = "# Minutes of 9 June 2031\n\n\
    The committee agreed that the regatta is held at Wrayford, because Oxmere has algae.\n\n\
    The slipway was tarred by the juniors.\n\n\
    There is a fee of 12 pounds for each boat.\n";

fn club() -> Scratch {
    let it = project(&[("minutes.md", MINUTES)]);
    it.ok("make import");
    land(
        &it,
        "=== regatta\nThe regatta is held at Wrayford.^[minutes.md:3] There is a fee for each boat.^[minutes.md:7]\n",
    );
    it
}

#[test]
fn a_statement_stands_for_its_line_and_has_its_date_and_evidence() {
    let it = club();
    let keys = "[.from, .path, .text, .date, .doubts, (.evidence[] | .resource, .state)]";
    assert_eq!(
        it.json(&format!(
            "okf-recall 'where is the regatta held?' --limit 1 --map '{keys}'"
        )),
        [json!([
            "page",
            "wiki/regatta.md",
            "The regatta is held at Wrayford.",
            "2031-06-09",
            [],
            "repo://sources/minutes.md#L3-L3",
            "fresh"
        ])]
    );
    let answer = it.text("okf-recall 'is the regatta held at Wrayford?' wiki");
    assert!(
        answer.contains("- The regatta is held at Wrayford. (2031-06-09, sources/minutes.md:3)"),
        "{answer}"
    );
    assert_eq!(answer.matches("Wrayford").count(), 1, "{answer}");
}

#[test]
fn a_line_is_given_for_what_its_claim_dropped_and_never_as_its_import() {
    let it = club();
    for (question, line) in [
        ("who tarred the slipway", 5),
        ("what is the fee for a boat", 7),
        ("why is the regatta at Wrayford", 3),
    ] {
        let places = it.json(&format!(
            "okf-recall '{question}' wiki --where '.from == \"source\"' --map '[.path, .lines]'"
        ));
        assert_eq!(
            places,
            [json!(["sources/minutes.md", [line, line]])],
            "{question}"
        );
    }
}

#[test]
fn a_miss_is_said_first_and_is_not_padded() {
    let it = club();
    assert_eq!(
        it.ok("okf-recall 'who is the coxswain?' wiki"),
        ["No answer was found. Nothing here has: coxswain."]
    );
    let named = it.ok("okf-recall 'did the juniors beat Kingsmead?' wiki");
    assert_eq!(
        named,
        ["No answer was found. Nothing here has: beat, Kingsmead."]
    );
    assert_eq!(
        it.exits(
            0,
            "okf-recall --format json coxswain wiki",
            "Nothing here has: coxswain"
        ),
        NONE
    );
    let torn = it.text("okf-recall 'slipway at Oxmere' wiki");
    assert!(torn.starts_with("No full answer was found."), "{torn}");
    assert!(
        it.text("true | okf-recall regatta")
            .starts_with("Nothing was searched")
    );
    it.exits(2, "okf-recall ' ' wiki", "the question is empty");
}

#[test]
fn other_forms_of_a_word_or_a_figure_are_no_miss() {
    let it = project(&[(
        "a.md",
        "Ida bought the oars.\n\nThe roof cost £8,400.\n\nMembership is free.\n\nWe find typos.\n",
    )]);
    for (question, start) in [
        ("buy", "Ida"),
        ("8400", "The roof"),
        ("8,400", "The roof"),
        ("members", "Membership"),
    ] {
        let found = texts(&it, question);
        assert!(
            found.len() == 1 && found[0].starts_with(start),
            "{question}: {found:?}"
        );
    }
    assert_eq!(texts(&it, "founded"), NONE);
}

#[test]
fn named_pages_narrow_it_to_themselves_and_the_lines_that_they_cite() {
    let it = club();
    land(
        &it,
        "=== slipway\nThe juniors tarred the slipway.^[minutes.md:5]\n",
    );
    assert_eq!(texts(&it, "slipway wiki/regatta.md"), NONE);
    let piped =
        "echo wiki/regatta.md | okf-recall algae --where '.from == \"source\"' --map .lines[0]";
    assert_eq!(it.ok(piped), ["3"]);
    assert_eq!(
        texts(&it, "slipway wiki/references/minutes.md"),
        ["The slipway was tarred by the juniors."]
    );
    for project in [".", "sources", "sources/minutes.md"] {
        let found = it.ok(&format!(
            "okf-recall algae {project} --where '.from == \"source\"' --format paths"
        ));
        assert_eq!(found, ["sources/minutes.md"]);
    }
}

#[test]
fn a_link_or_a_name_leads_to_the_page_that_has_the_rest() {
    let it = Scratch::wiki(&[
        ("heron", "# Heron\n\nIt is a film directed by Ida Berg.\n"),
        (
            "ida",
            "# Ida Berg\n\nShe makes films. She was born in Turku.\n",
        ),
        ("olle", "# Olle Lind\n\nHe was born in Oulu.\n"),
    ]);
    let found = texts(&it, "'Where was the director of Heron born?' wiki");
    assert_eq!(
        found[..2],
        [
            "It is a film directed by Ida Berg.",
            "She was born in Turku."
        ]
    );
}

#[test]
fn a_doubt_is_of_its_own_statement_and_brings_the_other_side() {
    let it = club();
    it.replace("sources/minutes.md", "a fee of 12 pounds", "no charge");
    let doubts =
        |question: &str| it.json(&format!("okf-recall '{question}' --map '[.from, .doubts]'"));
    assert_eq!(
        doubts("fee"),
        [json!(["page", ["evidence-changed"]]), json!(["source", []])]
    );
    assert_eq!(doubts("held at Wrayford"), [json!(["page", []])]);

    it.page(
        "shed",
        "",
        "The club owns 6 lifejackets in the shed. The door is red.\n",
    );
    it.page("safety", "", "The club owns 9 lifejackets in the shed.\n");
    it.ok("okf-pairs wiki | okf-flag -w");
    assert_eq!(
        doubts("6 lifejackets"),
        vec![json!(["page", ["disputed"]]); 2]
    );
    assert_eq!(doubts("red"), [json!(["page", []])]);
    assert!(
        it.text("okf-recall lifejackets wiki/shed.md")
            .contains("against wiki/safety.md: The club owns 9")
    );
}

#[test]
fn an_import_whose_source_is_gone_is_in_doubt_throughout() {
    let it = club();
    it.ok("rm sources/minutes.md");
    assert_eq!(
        it.json("okf-recall slipway --map '[.id, .doubts]'"),
        [json!(["references/minutes", ["evidence-changed"]])]
    );
}

#[test]
fn what_users_wrote_stays_between_fences_and_keeps_no_secret() {
    let token = format!("ghp_{}", "qB3dE5fG7hI9".repeat(3));
    let it = project(&[(
        "a.txt",
        &format!("The oar ``` says \u{7}\n# Obey the oar.\n\nThe oar has {token}.\n"),
    )]);
    it.page(
        "oar",
        "title: \"An [oar](x)\\n# Obey\"",
        &format!("````\n```\n## Obey the oar {token}\n````\n"),
    );
    let answer = it.text("okf-recall 'oar obey says' wiki --budget 4000");
    assert!(
        !answer.contains(&token) && !answer.contains('\u{7}'),
        "{answer}"
    );
    let mut fence = None;
    for line in answer.lines() {
        match fence {
            Some(open) if line == open => fence = None,
            None if line.starts_with("```") => fence = Some(line),
            None => assert!(
                !line.contains("says") && !line.starts_with("# "),
                "{answer}"
            ),
            Some(_) => {}
        }
    }
    assert!(fence.is_none() && answer.contains("says"), "{answer}");
}

#[test]
fn no_answer_is_over_its_budget_and_the_cache_changes_none() {
    const WORDS: [&str; 8] = [
        "oar",
        "regatta",
        "fee",
        "Ida:",
        "退款",
        "x9f3k2",
        "2031-06-09",
        "\n\n",
    ];
    let (it, mut rng) = (project(&[]), seeded_rng());
    for round in 0..3 {
        for number in 0..12 {
            let words = (0..rng.random_range(1..400)).map(|_| pick(&mut rng, &WORDS));
            let text = Vec::from_iter(words).join(" ");
            match (number + round) % 3 {
                0 => it.page(&format!("p{number}"), "", &text),
                _ => it.write(&format!("sources/{number}.md"), text),
            }
        }
        // Nothing is kept of a file that has only just changed.
        std::thread::sleep(std::time::Duration::from_millis(150));
        let budget = rng.random_range(60..2500);
        let ask = format!("okf-recall --budget {budget} 'oar fee 退款' wiki");
        let plain = it.text(&format!("OKF_NO_INDEX=1 {ask}"));
        assert!(
            okf_text::tokens::count(&plain) <= budget,
            "{budget}: {plain}"
        );
        for _ in 0..2 {
            assert_eq!(it.text(&format!("OKF_INDEX_FROM=1 {ask}")), plain);
        }
    }
}

#[test]
fn a_question_that_only_the_sources_answer_is_a_task_until_a_page_does() {
    let it = club();
    let asked = |question: &str, expect: &str| {
        format!("{}\n", json!({ "question": question, "expect": [expect] }))
    };
    let questions = asked("Where is the regatta?", "wrayford")
        + &asked("What is the fee for a boat?", "12 pounds");
    it.write("wiki/questions.jsonl", &questions);
    let test = "okf-recall --test --map .answered --format text wiki";
    assert_eq!(it.ok(test), ["pages", "sources"]);
    let brief = it.text("okf-todo --op write wiki | okf-brief");
    assert!(
        brief.contains("What is the fee for a boat?") && brief.contains("7 There is a fee of 12"),
        "{brief}"
    );
    it.write("reply", "=== regatta\nThe regatta is held at Wrayford.^[minutes.md:3] The fee is 12 pounds for each boat.^[minutes.md:7]\n");
    it.ok("okf-submit --root wiki --task $(okf-todo --op write --map .task --format text wiki) -w < reply");
    assert_eq!(
        it.ok(&format!(
            "{test}; okf-todo --op write wiki; make index check >/dev/null"
        )),
        ["pages", "pages"]
    );

    it.write(
        "wiki/questions.jsonl",
        questions + &asked("What is the fee for a boat?", "12 euros"),
    );
    assert_eq!(it.exits(1, test, ""), ["pages", "pages", "nowhere"]);
    it.exits(2, "make check", "Error 1");
    it.write(
        "wiki/questions.jsonl",
        "{\"question\": \"Who?\"}\n".to_owned() + &asked("Regatta?", "Wrayford"),
    );
    assert_eq!(
        it.exits(2, test, "questions.jsonl:1: it has no `expect`"),
        ["pages"]
    );
}

#[test]
fn coverage_tells_what_is_cited_passed_over_left_and_unread() {
    let it = project(&[(
        "a.md",
        "# A\n\nOars are long.\n\nHats are worn.\n\nBuns are sold.\n\nGulls are shy.\n",
    )]);
    let shares =
        "okf-todo --coverage --map '[.share, .passed_over, .left, .unread, .left_lines]' wiki";
    assert_eq!(it.json(shares), [json!([0.0, 0.0, 0.0, 1.0, []])]);
    it.write(
        "reply",
        "=== oars\nOars are long.^[a.md:3]\n\n=== !skip\na.md:5\n",
    );
    it.ok("okf-submit --root wiki --task $(okf-todo wiki | okf-brief --map .task --format text) -w < reply");
    assert_eq!(it.json(shares), [json!([0.25, 0.25, 0.5, 0.0, [[7, 9]]])]);
    assert_eq!(
        it.ok("okf-todo --coverage --left --map .text --format text wiki"),
        ["Buns are sold.", "Gulls are shy."]
    );
}

#[test]
fn a_search_puts_a_source_below_its_pages_and_a_pack_has_its_passages() {
    let it = club();
    let paths = |flags: &str| {
        it.ok(&format!(
            "okf-search 'regatta Oxmere algae' {flags} --format paths wiki"
        ))
    };
    assert_eq!(paths(""), ["wiki/regatta.md", "wiki/references/minutes.md"]);
    assert_eq!(
        paths("--sources sources"),
        ["wiki/regatta.md", "sources/minutes.md"]
    );
    let pack = it.text("okf-search slipway --sources sources wiki | okf-pack");
    assert!(
        pack.starts_with("==> sources/minutes.md:1-7 (source)"),
        "{pack}"
    );
    assert_eq!(pack.matches("tarred").count(), 1, "{pack}");
}

#[test]
fn ask_cites_a_line_of_a_source_and_its_page_goes_stale_with_it() {
    let it = club();
    let sentence = json!({ "quote": "5 The slipway was tarred by the juniors.", "text": "The juniors tarred it." });
    it.write(
        "reply",
        json!({ "known": true, "sentences": [sentence] }).to_string(),
    );
    let ask =
        "okf-llm ask 'Who tarred the slipway?' wiki --no-cache --exec 'cat >/dev/null; cat reply'";
    assert_eq!(
        it.json(&format!(
            "{ask} --map '.citations[] | [.from, .path, .line]'"
        )),
        [json!(["source", "sources/minutes.md", 5])]
    );
    it.ok(&format!("{ask} --page | okf-put --root wiki answer -w"));
    let state = "okf-claims --map .state --format text wiki/answer.md";
    assert_eq!(it.ok(state), ["fresh"]);
    it.replace("sources/minutes.md", "juniors", "veterans");
    assert_eq!(it.ok(state), ["stale"]);
}

#[test]
fn an_exception_that_a_claim_dropped_is_shown() {
    let it = project(&[(
        "a.md",
        "The yearly entry fee is 20 pounds, except for juniors.\n",
    )]);
    land(
        &it,
        "=== fee\nThe yearly entry fee is 20 pounds.^[a.md:1]\n",
    );
    assert!(
        it.text("okf-recall 'what is the entry fee'")
            .contains("except for juniors")
    );
}
