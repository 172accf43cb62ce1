//! The cascade: what code bets on, which side is newer, and what is left for a writer.

use crate::compile::{accept, briefed, project, read_source};
use crate::scratch::{BY_SECTION, NONE, Scratch};

/// Whether two statements, each on a page with this frontmatter, are flagged with no model.
fn is_flagged(sides: [(&str, &str); 2]) -> bool {
    let it = Scratch::wiki(&[]);
    for (id, (front, statement)) in ["p1", "p2"].into_iter().zip(sides) {
        it.page(id, front, statement);
    }
    !it.ok("okf-pairs wiki | okf-flag").is_empty()
}

#[test]
fn figures_are_compared_by_their_values() {
    for (other, conflicts) in [
        ("€2,000,000", false),
        ("2 million euros", false),
        ("€2 billion", true),
        ("$2m", true),
    ] {
        let sides = [
            ("", "The new pier cost €2m to build."),
            ("", &format!("The new pier cost {other} to build.")),
        ];
        assert_eq!(is_flagged(sides), conflicts, "{other}");
    }
}

#[test]
fn a_number_that_names_a_thing_makes_it_another_thing() {
    for (a, b, conflicts) in [
        (
            "Invoice 881 was paid by cheque.",
            "Invoice 882 was paid by cheque.",
            false,
        ),
        (
            "Version 2.5 needs a restart.",
            "Version 2.6 needs a restart.",
            false,
        ),
        (
            "We lost the 2019 race in the rain.",
            "We lost the 2021 race in the rain.",
            false,
        ),
        (
            "In 2024, sales fell in the north.",
            "In 2025, sales fell in the north.",
            false,
        ),
        (
            "The meeting room 12 is on the top floor.",
            "The meeting room 14 is on the top floor.",
            false,
        ),
        (
            "Invoice 881 was sent 3 times by post.",
            "Invoice 881 was sent 4 times by post.",
            true,
        ),
        (
            "Our first shop opened in 2019.",
            "Our first shop opened in 2021.",
            true,
        ),
    ] {
        assert_eq!(is_flagged([("", a), ("", b)]), conflicts, "{a}");
    }
}

#[test]
fn a_negation_is_flagged_only_between_whole_sentences_in_the_same_words() {
    let plain = "Gift cards are sold at the stall.";
    for (other, conflicts) in [
        ("Gift cards are not sold at the stall.", true),
        ("Gift cards (not tins) are sold at the stall.", false),
        ("Gift cards are not sold at the stall", false),
    ] {
        assert_eq!(is_flagged([("", plain), ("", other)]), conflicts, "{other}");
    }
}

#[test]
fn a_statement_that_leans_on_its_page_is_about_that_page() {
    let said = [
        "The van carries 900 kg of stock.",
        "The van carries 700 kg of stock.",
    ];
    for (a, b, conflicts) in [
        ("title: Red van", "title: Blue van", false),
        (
            "title: Bertha\ndescription: Our older van.",
            "title: Otto\ndescription: A van for the town.",
            false,
        ),
        ("title: Rota 2025", "title: Rota 2026", false),
        ("title: Van", "title: Deliveries", true),
    ] {
        assert_eq!(is_flagged([(a, said[0]), (b, said[1])]), conflicts, "{a}");
    }
}

#[test]
fn names_that_differ_in_a_sign_or_a_number_are_never_one() {
    let it = Scratch::wiki(&[]);
    let names = [
        "C",
        "C++",
        "Band B",
        "Band B-",
        "Band B+",
        "1.5 litre",
        "2.5 litre",
    ];
    let sections = names.map(|name| format!("## {name}\n\nThe same long words about compilers, bottles, marks, owners, prices and dates stand here.\n\n"));
    it.write("sources/all.md", sections.concat());
    it.ok(BY_SECTION);
    assert_eq!(it.ok("okf-ls wiki/concepts").len(), names.len());
    assert_eq!(
        it.ok("okf-pairs --duplicates -k 9 --map '[.title, .other.title] | tojson' wiki"),
        [r#"["Band B","C"]"#]
    );
}

#[test]
fn a_page_that_is_superseded_in_any_way_is_not_flagged_and_ranks_below() {
    for (old, new) in [
        ("status: superseded", ""),
        ("superseded_by: p2.md", ""),
        ("", "supersedes: p1.md"),
    ] {
        let sides = [
            (old, "Parking costs 4 euros a day."),
            (new, "Parking costs 6 euros a day."),
        ];
        assert!(!is_flagged(sides), "{old}{new}");
        let it = Scratch::wiki(&[]);
        it.page("p1", &format!("title: Parking\n{old}"), sides[0].1);
        it.page("p2", new, sides[1].1);
        assert_eq!(it.ok("okf-search parking --map .id wiki"), ["p2", "p1"]);
    }
}

#[test]
fn a_soft_flag_lapses_with_its_statement_and_a_hard_one_stays() {
    for change in [
        "sed -i '$s/ 6 / 4 /' wiki/b.md",
        "rm wiki/b.md",
        "okf-set status=superseded wiki/b.md -w",
    ] {
        for (verdict, left) in [("soft", 0), ("hard", 1)] {
            let it = Scratch::wiki(&[
                ("a", "Parking costs 4 euros a day.\n"),
                ("b", "Parking costs 6 euros a day.\n"),
            ]);
            it.run(&format!(
                "okf-pairs --map '.answer = {{verdict: \"{verdict}\"}}' wiki | okf-flag -w"
            ));
            it.run(&format!("{change}; okf-pairs --flagged wiki | okf-flag -w"));
            assert_eq!(
                it.ok("okf-pairs --flagged wiki/a.md").len(),
                left,
                "{change}, {verdict}"
            );
        }
    }
}

#[test]
fn a_pair_has_the_date_of_each_side_from_its_cited_lines_or_its_page() {
    let it = project();
    read_source(
        &it,
        "memo.md",
        "---\ndate: 4 May 2024\n---\nParking costs 4 euros.\n",
        "=== a\nParking costs 4 euros a day.^[memo.md:4]\n",
    );
    it.page("b", "date: 2026-03", "Parking now costs 6 euros a day.\n");
    it.page("c", "", "Parking costs 9 euros on 1 June 2020.\n");
    let dates =
        "okf-pairs --map '[.other.id, .date, .other.date, .newer] | tojson' wiki/a.md | sort";
    assert_eq!(
        it.ok(dates),
        [
            r#"["b","2024-05-04","2026-03","other"]"#,
            r#"["c","2024-05-04",null,null]"#
        ]
    );
}

#[test]
fn an_update_is_a_task_for_the_writer_and_holds_no_commit() {
    let it = project();
    it.page("old", "", "Parking costs 4 euros a day.\n");
    it.page("new", "", "Parking costs 6 euros a day.\n");
    it.ok("make scan");
    assert_eq!(
        it.ok("okf-todo --map '.questions[].this[0]' wiki"),
        ["new.md"]
    );
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 superseded B: the price rose\n",
    );
    it.ok("git add -A; git commit -qm Judged");
    assert_eq!(
        it.ok("okf-pairs --flagged wiki; okf-todo --map '.op, .path' wiki"),
        ["repair", "wiki/old.md"]
    );
    assert!(
        it.text("okf-todo wiki | okf-brief")
            .contains("`new` now says: `Parking costs 6")
    );
    accept(
        &it,
        &briefed(&it, "repair"),
        "=== old\nSee [[new]].\n\n## History\n\nParking costs 4 euros a day.\n",
    );
    assert_eq!(
        it.ok("make scan > /dev/null; okf-pairs --flagged wiki; okf-todo wiki"),
        NONE
    );
}

#[test]
fn a_scan_keeps_to_its_budget_and_a_second_asks_nothing() {
    let it = project();
    for (n, tea) in ["assam", "sencha", "keemun", "matcha", "oolong", "ceylon"]
        .into_iter()
        .enumerate()
    {
        it.page(
            &format!("{tea}-buying"),
            "",
            &format!("We order {tea} every {} weeks from the importer.\n", n + 2),
        );
        it.page(
            &format!("{tea}-stock"),
            "",
            &format!(
                "Fresh {tea} is ordered by the shop every {} weeks.\n",
                n + 12
            ),
        );
    }
    it.exits(
        0,
        "make scan SCAN_TOKENS=493",
        "4 new pairs for a writer to judge",
    );
    let task = it.json("okf-todo wiki").remove(0);
    assert_eq!(task["questions"].as_array().unwrap().len(), 4);
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 none: a\n2 none: b\n3 none: c\n4 none: d\n",
    );
    assert_eq!(it.ok("make scan SCAN_TOKENS=493; okf-todo wiki"), NONE);
}

#[test]
fn what_a_local_model_says_only_orders_the_queue() {
    let it = Scratch::wiki(&[
        (
            "a",
            "Vans park behind the north depot for 2 hours.\n\nDogs may enter the tea garden.\n",
        ),
        (
            "b",
            "Drivers leave vans behind the north depot for 5 hours.\n\nThe tea garden is closed to dogs.\n",
        ),
    ]);
    let weighed = "okf-pairs -k 1 --map '.conflict = if .statement | test(\"garden\") then 0.99 else 0 end' wiki";
    it.ok(&format!("{weighed} | okf-flag --queue -w"));
    assert_eq!(
        it.ok("okf-pairs --flagged wiki; okf-todo --map '.questions[].this[1][:4]' wiki"),
        ["Dogs", "Vans"]
    );
}
