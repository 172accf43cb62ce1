//! `make scan`: what it asks and what it leaves alone, in pages and in imports.

use crate::compile::{accept, briefed, project, read_source};
use crate::scratch::{NONE, Scratch};

/// The statements of the pairs that are flagged or queued, each pair in the order of the alphabet.
const ASKED: &str =
    r#"okf-todo --op judge --map '.questions[] | [.this[1], .other[1]] | sort | join(" ")' wiki"#;
const FLAGGED: &str = "okf-pairs --flagged --map .statement wiki";

/// How many pairs are worth asking about, of two statements on pages with this frontmatter.
fn worth_asking(sides: [(&str, &str); 2]) -> usize {
    let it = Scratch::wiki(&[]);
    for (id, (front, statement)) in ["p1", "p2"].into_iter().zip(sides) {
        it.page(id, front, statement);
    }
    it.ok("okf-pairs --budget 100000 wiki").len()
}

#[test]
fn dates_names_and_events_of_other_days_are_not_asked_about() {
    for (a, b, pairs) in [
        (
            "On the Friday before 3 May 2031, Ida Lund swam.",
            "On the Friday before 7 June 2031, Ida Lund baked.",
            0,
        ),
        (
            "The stall sold 40 jars of honey.",
            "The stall sold 55 jars of honey.",
            0,
        ),
        (
            "The board met on 3 May 2031.",
            "The board met on 7 June 2031.",
            0,
        ),
        (
            "In May the board admitted five growers.",
            "In June the board admitted five growers.",
            0,
        ),
        (
            "The next meeting is on 7 June 2031.",
            "The next meeting is on 5 July 2031.",
            0,
        ),
        (
            "Ida rents a plot for 40 euros.",
            "Tom rents a plot for 55 euros.",
            0,
        ),
        (
            "The plot rent is 40 euros.",
            "Growers pay a plot rent of 55 euros.",
            1,
        ),
        (
            "Ida Lund is the treasurer.",
            "Tom Berg is the treasurer.",
            1,
        ),
        (
            "The guild was founded on 3 May 1951.",
            "The guild was founded on 7 June 1951.",
            1,
        ),
    ] {
        let sides = [("date: 2031-05-03", a), ("date: 2031-06-07", b)];
        assert_eq!(worth_asking(sides), pairs, "{a}");
    }
}

#[test]
fn a_title_tells_the_day_of_minutes_that_have_no_date() {
    let sides = [
        ("title: Board, 3 May 2031", "The board met on 3 May."),
        ("title: Board, 7 June 2031", "The board met on 7 June."),
    ];
    assert_eq!(worth_asking(sides), 0);
}

#[test]
fn one_page_can_contradict_itself_but_its_history_cannot() {
    let it = project();
    let (old, new) = (
        "The rent is 40 euros a year.",
        "The rent is 55 euros a year.",
    );
    it.page("plots", "", &format!("{old}\n\n## Joining\n\n{new}\n"));
    it.ok("make scan");
    assert_eq!(it.ok(FLAGGED).len(), 1);
    it.replace("wiki/plots.md", &format!("\n{old}\n"), "\n");
    let page = it.read("wiki/plots.md");
    it.write(
        "wiki/plots.md",
        format!("{page}\n## History\n\n- Until 2031-06-09: {old}\n"),
    );
    it.ok("make scan");
    assert_eq!(it.ok(&format!("{FLAGGED}; {ASKED}")), NONE);
}

#[test]
fn sections_about_two_things_raise_no_flag() {
    let body = "## Timeout\n\nThe default value is 30.\n\n## Retries\n\nThe default value is 5.\n";
    assert_eq!(
        Scratch::wiki(&[("settings", body)]).ok("okf-pairs wiki | okf-flag"),
        NONE
    );
}

#[test]
fn news_is_set_against_what_its_page_said_before_and_only_once() {
    let it = project();
    let (lead, old) = ("The plots lie by the canal.", "A plot is let for 40 euros.");
    let new = "The yearly rent has gone up to 55 euros.";
    let first = format!("{lead}^[2031-02-03.md:1] {old}^[2031-02-03.md:3]");
    read_source(
        &it,
        "2031-02-03.md",
        &format!("{lead}\n\n{old}\n"),
        &format!("=== plots\n{first}\n"),
    );
    read_source(
        &it,
        "2031-06-09.md",
        new,
        &format!("=== plots#Money\n{new}^[2031-06-09.md:1]\n"),
    );
    it.ok("make scan");
    assert_eq!(it.ok(ASKED), [format!("{old} {new}")]);
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 superseded A: it rose\n",
    );
    assert_eq!(it.ok("okf-pairs --budget 100000 wiki"), NONE);
}

#[test]
fn said_settles_a_pair_and_does_nothing_else() {
    let it = project();
    it.page("a", "", "The rent is 40 euros a year.\n");
    it.page("b", "", "The rent is 55 euros a year.\n");
    it.ok("make scan");
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 said: it is explained\n",
    );
    it.has("wiki/a.md", "the page says so already: it is explained");
    assert_eq!(
        it.ok(&format!("make scan > /dev/null; {FLAGGED}; okf-todo wiki")),
        NONE
    );
}

const LOANS: &str = "A tool may be kept for 21 days.";

fn two_imports() -> Scratch {
    let it = project();
    it.write(
        "sources/2031-02-03-loans.md",
        format!("{LOANS}\n\nThe shed is green.\n"),
    );
    it.write(
        "sources/2031-06-09-shed.md",
        "A tool may be kept for 14 days.\n",
    );
    it.ok("make ingest check");
    assert_eq!(it.ok(FLAGGED).len(), 2);
    it
}

#[test]
fn a_flag_on_imports_outlives_a_new_import_and_goes_with_its_sentence() {
    let it = two_imports();
    assert_eq!(
        it.ok("okf-pairs -k 1 --where '.statement | test(\"21\")' --map '.date, .newer' wiki"),
        ["2031-02-03", "other"]
    );
    it.replace("sources/2031-02-03-loans.md", "green", "red");
    it.ok("make ingest check");
    assert_eq!(it.ok(FLAGGED).len(), 2);
    it.ok("rm sources/2031-02-03-loans.md; make ingest check");
    it.lacks("wiki/references/2031-06-09-shed.md", "21 days");
}

#[test]
fn an_import_that_has_been_read_asserts_nothing() {
    let it = two_imports();
    let reply = format!("=== loans\n{LOANS}^[2031-02-03-loans.md:1]\n");
    accept(&it, &briefed(&it, "read"), &reply);
    it.ok("make scan");
    assert_eq!(
        it.ok("okf-pairs --flagged --map .id wiki"),
        ["loans", "references/2031-06-09-shed"]
    );
}

#[test]
fn an_overtaken_import_gets_no_repair_task() {
    let it = project();
    it.write("sources/2031-02-03-loans.md", LOANS);
    it.page(
        "shed",
        "date: 2031-06-09",
        "A tool may be kept for 14 days.\n",
    );
    it.ok("make ingest");
    assert_eq!(
        it.ok("okf-todo --op judge --map '.questions[].other[1]' wiki"),
        [LOANS]
    );
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 superseded B: shorter now\n",
    );
    it.lacks("wiki/.ledger/references/2031-02-03-loans.json", "14 days");
    it.ok("make ingest check");
    assert_eq!(
        it.ok(&format!("{FLAGGED}; okf-todo --op repair --op judge wiki")),
        NONE
    );
}

#[test]
fn speakers_and_rows_raise_no_flag_and_two_versions_only_a_few() {
    let it = project();
    for (name, count) in [("ida", 2), ("tom", 3)] {
        let chat = format!("{name}: Hello. I keep {count} hives on the roof.\n");
        it.write(&format!("sources/{name}.md"), chat);
        it.write(
            &format!("sources/{name}.csv"),
            format!("crop,rows\nleeks,{count}\n"),
        );
    }
    it.ok("make ingest");
    assert_eq!(it.ok(FLAGGED), NONE);
    for (name, price) in [("spring", 4), ("autumn", 6)] {
        let line = |it: char| format!("A bag of {it}{it}seed is sold at {price} euros.\n\n");
        it.write(
            &format!("sources/{name}.md"),
            String::from_iter(('a'..='z').map(line)),
        );
    }
    it.ok("make ingest");
    assert_eq!(
        it.ok("okf-pairs --flagged wiki/references/spring.md").len(),
        10
    );
}

#[test]
fn the_announced_cost_is_that_of_the_pairs_and_their_frame() {
    let it = project();
    it.page("a", "date: 2031-02-03", "The plot rent is 40 euros.\n");
    it.page("b", "", "Growers pay a plot rent of 55 euros.\n");
    let pair = "1.\nA. `a` (2031-02-03): `The plot rent is 40 euros.`\nB. `b`: `Growers pay a plot rent of 55 euros.`\n\n";
    let tokens = 330 + okf_text::tokens::count(pair);
    assert_eq!(it.ok("okf-pairs --budget 340 wiki"), NONE);
    it.exits(
        0,
        "make scan",
        &format!("1 new pair for a writer to judge, about {tokens} tokens"),
    );
}
