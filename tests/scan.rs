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
    assert_eq!(it.ok("okf-pairs --budget 270 wiki"), NONE);
    let said = it.ok("make scan 2>&1 | sed -n 's/.*1 new pair .* about \\(.*\\) tokens/\\1/p'");
    it.ok("okf-todo --op judge wiki | okf-brief > brief.md");
    let tokens = okf_text::tokens::count(&it.read("brief.md"));
    // The id of the task is in it twice, and ids differ in their tokens.
    let announced: usize = said[0].parse().unwrap();
    assert!(announced.abs_diff(tokens) <= 10, "{announced}, {tokens}");
}

/// What a scan does about two statements, on one page or on two with these titles.
fn outcome(titles: &[&str], [a, b]: [&str; 2]) -> &'static str {
    let it = Scratch::wiki(&[]);
    match titles {
        [one] => it.page("a", &format!("title: {one}"), &format!("{a}\n\n{b}\n")),
        _ => {
            it.page("a", &format!("title: {}", titles[0]), a);
            it.page("b", &format!("title: {}", titles[1]), b);
        }
    };
    let pairs = it.ok("okf-pairs --budget 100000 --map '.signals | tostring' wiki");
    match pairs.first() {
        Some(signals) if signals.contains("near-identical") => "flagged",
        Some(_) => "asked",
        None => "nothing",
    }
}

/// Each row is an outcome, the titles, and the two statements.
fn assert_outcomes(rows: &str) {
    for row in rows.trim().lines() {
        let cells = Vec::from_iter(row.trim().split(" | "));
        let titles = Vec::from_iter(cells[1].split(", "));
        assert_eq!(outcome(&titles, [cells[2], cells[3]]), cells[0], "{row}");
    }
}

#[test]
fn what_can_happen_again_may_have_two_dates() {
    assert_outcomes(
        "nothing | Ida | Ida went to the pool on 3 May 2025. | Ida went to the pool on 9 May 2025.
        nothing | Pump, Log | The pump failed on 3 May 2025. | The pump failed on 9 June 2025.
        nothing | Crew | On Monday the crew rowed 12 km. | On Tuesday the crew rowed 15 km.
        nothing | Funds | The account stood at 410 euros on 31 March. | The account stood at 520 euros on 31 July.
        asked | Crew | On Monday the crew rowed 12 km. | On Monday the crew rowed a good 15 km upstream.
        asked | Ida | Ida won the county cup in 2019. | Ida won the county cup in 2021.
        asked | Shop | The shop opened on 3 May 2025. | The shop opened on 9 May 2025.
        flagged | Ida | Ida was born on 3 May 1990. | Ida was born on 9 May 1990.
        flagged | Mill | On 3 May 1874 the mill was built. | On 9 June 1874 the mill was built.
        flagged | Fair | The fair is on 3 May 2025. | The fair is on 9 May 2025.",
    );
}

#[test]
fn one_word_or_name_in_place_of_another_is_asked_about() {
    assert_outcomes(
        "asked | Ida | Ida lives in Oslo. | Ida lives in Bergen.
        asked | Ida | Ida Lund is from Oslo. | Ida Lund is from New York.
        asked | Ida | Ida was born in Oslo. | Ida was born in Bergen.
        asked | Board, Contacts | The treasurer is Anna Berg. | The treasurer is Tom Reed.
        asked | House, Visits | Dogs are allowed in the hall. | Dogs are forbidden in the hall.
        nothing | Ida | Ida speaks French. | Ida speaks German.
        nothing | Ida | Ida travelled to Oslo. | Ida travelled to Bergen.
        nothing | Ida, Tom | It is kept in Oslo. | It is kept in Bergen.",
    );
}

#[test]
fn a_list_in_one_frame_is_no_conflict_and_hides_none() {
    let stops =
        ["Oslo", "Bergen", "Molde", "Narvik"].map(|it| format!("The ferry calls at {it}.\n\n"));
    let it = Scratch::wiki(&[("ferry", &stops.concat())]);
    assert_eq!(it.ok("okf-pairs --budget 100000 wiki"), NONE);
    let it = Scratch::wiki(&[
        ("a", "Refunds are paid within 30 days."),
        ("b", "Refunds are paid within 14 days."),
        ("c", "Refunds are issued within 30 days."),
        ("d", "Refunds are granted within 30 days."),
    ]);
    let twins =
        r#"okf-pairs --where '.signals | index("near-identical")' --map .other.id wiki/a.md"#;
    assert_eq!(it.ok(twins), ["b"]);
}

#[test]
fn facts_of_other_people_are_no_conflict() {
    assert_outcomes(
        "nothing | Ida, Lena | Her brother is 30 years old. | Her brother is 34 years old.
        nothing | Tom, Jon | His rent is 400 euros. | His rent is 500 euros.
        nothing | Team | Anna Berg earns 4000 euros a month. | Tom Berg earns 5000 euros a month.
        nothing | Team | Anna Berg earns 4000 euros a month. | Anna Lund earns 5000 euros a month.
        asked | Team, Pay | Anna Berg earns 4000 euros a month. | Each month Berg earns 5000 euros.
        asked | Ida | Her brother is 30 years old. | Her brother is 34 years old.",
    );
}

#[test]
fn the_titles_of_two_imports_do_not_set_their_sentences_apart() {
    for (titles, flags, questions) in [
        (["Club handbook", "Club FAQ"], 2, 1),
        (["Club history", "Club buildings"], 0, 2),
    ] {
        let it = project();
        for (title, (year, name)) in titles.iter().zip([(1974, "Anna Berg"), (1981, "Tom Reed")]) {
            let text = format!(
                "# {title}\n\nThe boat shed was built in {year}.\n\nThe treasurer is {name}.\n"
            );
            it.write(&format!("sources/{year}.md"), text);
        }
        it.ok("make ingest");
        assert_eq!(
            (it.ok(FLAGGED).len(), it.ok(ASKED).len()),
            (flags, questions)
        );
    }
}

#[test]
fn upkeep_is_no_news_and_only_a_short_page_is_guessed_at() {
    let few = "The yard lies behind the mill.\n";
    let many =
        format!("{few}\nIts gate is green.\n\nBins stand by the wall.\n\nThe drain is old.\n");
    for (old, new, pairs) in [
        (few, "Callers now park in the street.", 1),
        (&many, "Callers now park in the street.", 0),
        (few, "Two lamps were replaced.", 0),
        (few, "The hedge was cut back from the path.", 0),
    ] {
        let body = format!("## 2031-02-03\n\n{old}\n## 2031-06-09\n\n{new}\n");
        let it = Scratch::wiki(&[("yard", &body)]);
        assert_eq!(
            it.ok("okf-pairs --budget 100000 wiki").len(),
            pairs,
            "{new}"
        );
    }
}
