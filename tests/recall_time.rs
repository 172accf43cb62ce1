//! What recall knows of time.

use serde_json::{Value, json};

use crate::recall::{land, project, texts};
use crate::scratch::{NONE, Scratch};

#[test]
fn a_passage_is_dated_by_its_message_or_else_by_its_source() {
    let day = json!("2031-06-09");
    let cases = [
        ("a.md", "---\ndate: 2031-06-09\n---\nWORD.\n", &day),
        (
            "a.md",
            "# Minutes of 9 June 2031\n\n## Regatta on 14 July 2031\n\n- 20 July 2031: WORD.\n",
            &day,
        ),
        ("minutes_20310609.txt", "WORD.\n", &day),
        (
            "a.txt",
            "The Council\n9 June 2031\n\nDear Ida,\n\nWORD.\n",
            &day,
        ),
        (
            "a.txt",
            "Date: 3 Feb 2031\n\nHello.\n\nDate: Mon, 9 Jun 2031 10:00:00 +0000\n\nWORD.\n",
            &day,
        ),
        (
            "a.eml",
            "From: a@example.org\nDate: Mon, 9 Jun 2031 10:00:00 +0000\nSubject: Hi\n\nWORD.\n",
            &day,
        ),
        (
            "a.md",
            "# Diary 2031\n\n## 3 February\n\nRain.\n\n## 9 June\n\nWORD.\n",
            &day,
        ),
        (
            "2031-02-03.txt",
            "[2031-02-03 10:00] Ida: Hello.\n[2031-06-09 10:00] Olle: WORD.\n",
            &day,
        ),
        (
            "a.txt",
            "[25/03/2031, 10:00] Ida: Hello.\n[09/06/2031, 10:00] Olle: WORD.\n",
            &day,
        ),
        (
            "a.txt",
            "3/25/31, 9:14 AM - Ida: Hello.\n6/9/31, 9:14 AM - Olle: WORD.\n",
            &day,
        ),
        (
            "a.jsonl",
            "{\"date\": \"2031-02-03\"}\n{\"date\": \"2031-06-09\", \"text\": \"WORD\"}\n",
            &day,
        ),
        (
            "a.json",
            r#"[{"role": "user", "content": "Hi", "date": "2031-02-03"}, {"role": "user", "content": "WORD", "date": "2031-06-09"}]"#,
            &day,
        ),
        ("a.txt", "[09/06/2031, 10:00] Olle: WORD.\n", &json!("2031")),
        (
            "rfc-2119.md",
            "# Windows 2000\n\nWORD on 9 June 2031.\n",
            &Value::Null,
        ),
        (
            "a.md",
            "# Spec\n\n```\n## 2031-06-09\ndate: 2031-06-09\n```\n\nWORD.\n",
            &Value::Null,
        ),
        (
            "a.md",
            "The lease ends on\n\n9 June 2031\n\nWORD.\n",
            &Value::Null,
        ),
        (
            "a.md",
            "# Launch of 12 June 2035\n\nWritten 9 June 2031.\n\nWORD.\n",
            &day,
        ),
        (
            "a.md",
            "# Jo\n\nBorn:\n\n4 May 1970\n\nWORD.\n",
            &Value::Null,
        ),
        (
            "a.md",
            "## 2031-06-09\n\nRain.\n\n## Rules\n\nWORD.\n",
            &Value::Null,
        ),
        (
            "a.eml",
            "From: a@example.org\nDate: Mon, 9 Jun 2031 10:00:00 +0000\nSubject: Hi\n\nNo.\n\n> WORD.\n",
            &Value::Null,
        ),
        ("lease-until-2031-06-09.md", "WORD.\n", &Value::Null),
    ];
    let it = project(&[]);
    for (number, (name, text, _)) in cases.iter().enumerate() {
        it.write(
            &format!("sources/{number}x/{name}"),
            text.replace("WORD", &format!("word{number}x")),
        );
    }
    it.ok("make import");
    for (number, (name, text, date)) in cases.iter().enumerate() {
        let dates = it.json(&format!("okf-recall word{number}x --limit 1 --map .date"));
        assert_eq!(dates, [(*date).clone()], "{name}: {text}");
    }
    let last = format!("okf-recall word{}x", cases.len() - 1);
    assert!(it.text(&last).contains("undated"));
}

/// Monthly reports, of which the last is in other words.
fn reports() -> Scratch {
    let it = project(&[
        (
            "2031-12-15.md",
            "The treasurer said that the reserve now stands at £77.\n",
        ),
        ("memo.md", "The reserve is kept at the bank.\n"),
    ]);
    for month in 1..=11 {
        it.write(
            &format!("sources/2031-{month:02}-15.md"),
            format!("The cash balance of the reserve account is £{month}00.\n"),
        );
    }
    it
}

#[test]
fn sources_stand_in_the_order_of_time_and_the_newest_is_never_left_out() {
    let it = reports();
    let ask = |budget: usize| {
        it.ok(&format!(
            "okf-recall --budget {budget} 'cash balance of the reserve account' | grep -o '£[0-9]*'"
        ))
    };
    let mut all = Vec::from_iter((1..=11).map(|month| format!("£{month}00")));
    all.push("£77".into());
    assert_eq!(ask(1500), all);
    assert_eq!(ask(105), ["£1100", "£77"]);
    assert!(
        it.text("okf-recall --budget 30 reserve")
            .starts_with("Nothing fits")
    );
}

#[test]
fn a_question_prefers_its_time_and_a_flag_keeps_to_its_own() {
    let it = reports();
    assert_eq!(
        texts(&it, "'reserve balance in march'"),
        ["The cash balance of the reserve account is £300."]
    );
    assert!(
        it.text("okf-recall 'reserve balance in 2019'")
            .contains("Nothing here has: 2019.")
    );
    let dates = |flags: &str| {
        it.ok(&format!(
            "okf-recall {flags} --map .date --format text | sort"
        ))
    };
    assert_eq!(
        dates("--as-of 2031-02 reserve"),
        ["2031-01-15", "2031-02-15", "null"]
    );
    assert_eq!(
        dates("--since 2031-11-15 reserve"),
        ["2031-11-15", "2031-12-15"]
    );
    assert!(
        it.text("okf-recall --since 2031-11 reserve")
            .contains("What has no date is left out.")
    );
    it.exits(
        2,
        "okf-recall --since 03/04/2031 reserve",
        "expected a date such as",
    );
}

/// A wiki in which a judge has found that February's statement is overtaken by June's.
fn moved_regatta() -> Scratch {
    let it = project(&[
        (
            "2031-02-03.md",
            "The regatta is to be held at Oxmere on 4 July.\n",
        ),
        (
            "2031-06-09.md",
            "The regatta is to be held at Wrayford on 9 July.\n\nThe slipway was tarred.\n",
        ),
    ]);
    land(
        &it,
        "=== plans\nThe regatta is to be held at Oxmere on 4 July.^[2031-02-03.md:1]\n\n\
        === regatta\nThe regatta is to be held at Wrayford on 9 July.^[2031-06-09.md:1]\n",
    );
    it.ok("okf-pairs wiki | okf-flag --queue -w");
    it.write("reply", "=== !verdict\n1 superseded: it has moved\n");
    it.ok("okf-submit --root wiki --task $(okf-todo --op judge wiki | okf-brief --map .task --format text) -w < reply");
    it
}

#[test]
fn what_was_replaced_is_only_shown_with_what_replaced_it() {
    let it = moved_regatta();
    let doubts =
        |flags: &str| it.json(&format!("okf-recall {flags} Oxmere --map '[.id, .doubts]'"));
    assert_eq!(
        doubts(""),
        [json!(["regatta", []]), json!(["plans", ["overtaken"]])]
    );
    assert_eq!(doubts("--as-of 2031-05-31"), [json!(["plans", []])]);
    let narrowed = it.text("okf-recall Oxmere wiki/plans.md");
    assert!(
        narrowed.contains("- Replaced on 2031-06-09: ") && narrowed.contains("Wrayford"),
        "{narrowed}"
    );
    for budget in (40..200).step_by(20) {
        let answer = it.text(&format!("okf-recall --budget {budget} Oxmere"));
        assert!(
            !answer.contains("Oxmere") || answer.contains("Wrayford"),
            "{answer}"
        );
    }
}

#[test]
fn a_superseded_page_brings_its_successor_and_expiry_is_as_of_then() {
    let it = Scratch::wiki(&[("new", "Gates close at dusk. All vehicles go in the yard.\n")]);
    it.page(
        "old",
        "superseded_by: /new.md",
        "Visitors park on the meadow.\n",
    );
    it.page(
        "voucher",
        "stale_after: 2025-01-01T00:00:00Z",
        "A voucher buys tea.\n",
    );
    assert_eq!(
        texts(&it, "meadow wiki"),
        [
            "Gates close at dusk.",
            "All vehicles go in the yard.",
            "Visitors park on the meadow."
        ]
    );
    assert_eq!(
        it.ok("okf-recall voucher wiki --map .doubts[] --format text"),
        ["expired"]
    );
    assert_eq!(
        it.ok("okf-recall --as-of 2024-06 voucher wiki --map .doubts[]"),
        NONE
    );
}

#[test]
fn the_news_is_by_subject_and_has_nothing_twice() {
    let it = moved_regatta();
    assert_eq!(
        it.json("okf-recall --since 2031-03 '' wiki --map .path"),
        ["wiki/regatta.md", "sources/2031-06-09.md"]
    );
    assert_eq!(
        it.ok("okf-recall --since 2032 '' wiki"),
        ["No news was found since 2032."]
    );
}

#[test]
fn a_replaced_statement_keeps_its_successor_in_the_history_and_asks_for_no_more_repair() {
    for history in [
        "The regatta is to be held",
        "At first, the regatta was to be held",
    ] {
        let it = moved_regatta();
        land(
            &it,
            &format!(
                "=== plans\nSee [[regatta]].\n\n## History\n\n{history} at Oxmere on 4 July.^[2031-02-03.md:1]\n"
            ),
        );
        assert_eq!(it.ok("okf-todo --op repair wiki"), NONE);
        assert_eq!(
            it.json("okf-recall Oxmere --map '[.id, .doubts]'"),
            [json!(["regatta", []]), json!(["plans", ["overtaken"]])]
        );
    }
}

#[test]
fn a_statement_of_the_history_comes_with_the_present_one() {
    let it = Scratch::wiki(&[(
        "fee",
        "The club has oars. The yearly fee is 150.\n\n## History\n\nThe yearly fee was 120.\n",
    )]);
    assert_eq!(
        texts(&it, "120 wiki"),
        ["The yearly fee was 120.", "The yearly fee is 150."]
    );
}

#[test]
fn the_news_of_a_change_in_the_history_is_not_taken_for_what_was_replaced() {
    let it = moved_regatta();
    land(
        &it,
        "=== plans\nSee [[regatta]].\n\n## History\n\n\
        The regatta, once meant for Oxmere, is to be held at Wrayford on 9 July.^[2031-02-03.md:1, 2031-06-09.md:1]\n",
    );
    assert_eq!(
        it.ok("okf-recall Oxmere wiki/plans.md --where '.from == \"page\"' --map .doubts"),
        ["[]"]
    );
}
