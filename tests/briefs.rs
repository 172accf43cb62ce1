//! What a brief shows: the statements that its source bears on, within what a shell prints.

use crate::compile::{accept, briefed, project, read_source, with_returns};
use crate::scratch::{CHECKOUT, NONE, Scratch};

const SHELL_BYTES: usize = 28_000;

pub fn brief(it: &Scratch, op: &str) -> String {
    it.text(&format!("okf-todo --op {op} --limit 1 wiki | okf-brief"))
}

/// So many sections, each with a sentence that cites its own line of `stalls.md`.
pub fn with_stalls(count: usize, words: &str) -> Scratch {
    let it = project();
    let fact = |number: usize| format!("Stall {number} opens at nine and sells {words}.");
    it.write(
        "sources/stalls.md",
        String::from_iter((1..=count).map(|it| fact(it) + "\n\n")),
    );
    let section = |it: usize| {
        format!(
            "\n## Stall {it}\n\n{}^[stalls.md:{}]\n",
            fact(it),
            2 * it - 1
        )
    };
    let sections: String = (1..=count).map(section).collect();
    accept(
        &it,
        "",
        &format!("=== market\nThe market is old.\n{sections}"),
    );
    it
}

#[test]
fn a_year_of_minutes_shows_what_each_overtakes() {
    let (it, given) = (project(), format!("{CHECKOUT}/tests/minutes"));
    let changes = it.json(&format!("cat '{given}/changes.jsonl'"));
    let mut shown = 0;
    for name in it.ok(&format!("ls '{given}/sources'")) {
        it.ok(&format!("cp '{given}/sources/{name}' sources"));
        let brief = brief(&it, "read");
        let own = changes
            .iter()
            .filter(|it| it["source"] == name && it["kind"] == "update");
        shown += own
            .filter(|it| brief.contains(it["old"].as_str().unwrap()))
            .count();
        let id = brief.split_whitespace().nth(2).unwrap();
        it.ok(&format!(
            "okf-submit --root wiki --task {id} -w '{given}/replies/{name}'"
        ));
    }
    assert!(shown >= 17, "{shown}");
}

#[test]
fn of_a_large_page_the_statement_is_shown_in_its_section_with_the_lead() {
    let it = with_stalls(120, "tea and cups");
    accept(&it, "", "=== !add market#Stall 77\nIts awning is green.\n");
    it.write("sources/a.md", "The awning was painted red.\n");
    let brief = brief(&it, "read");
    assert!(
        brief.contains("The market is old. {1}") && brief.contains("#Stall 77\n"),
        "{brief}"
    );
    assert!(
        brief.contains("Its awning is green. {") && brief.contains("Also #Stall 1 "),
        "{brief}"
    );
    assert!(!brief.contains("Stall 30 opens"), "{brief}");
}

#[test]
fn among_hundreds_of_pages_each_passage_still_finds_its_own() {
    let it = project();
    for number in 0..260 {
        it.page(
            &format!("stalls/s{number}"),
            "",
            &format!("Stall {number} sells tea at the market.\n"),
        );
    }
    it.page(
        "zoning",
        "",
        "It is old.\n\n## Roofs\n\nEvery awning must be green.\n",
    );
    let items = String::from_iter(
        (0..40).map(|it| format!("- Stall {it} still sells tea at the market.\n")),
    );
    it.write("sources/a.md", items + "- Any awning may be red now.\n");
    assert!(brief(&it, "read").contains("Every awning must be green. {"));
}

#[test]
fn a_brief_for_a_shell_keeps_within_its_bytes_in_any_script() {
    for words in [
        "loose tea, cups, kettles and cards to the people of its town",
        "чай, чашки и чайники жителям города",
    ] {
        let it = with_stalls(330, words);
        it.replace("sources/stalls.md", "Stall 1 ", "Stall one ");
        it.ok("sed -i 's/at nine/at ten/' sources/stalls.md");
        for op in ["read", "repair", "split"] {
            let size = brief(&it, op).len();
            assert!((1000..=SHELL_BYTES).contains(&size), "{op}: {size}");
        }
    }
}

#[test]
fn a_brief_gives_the_weekday_of_the_source_and_of_each_message() {
    let it = project();
    let turn = |day: &str| {
        format!(
            r#"{{"role":"user","name":"Mira","timestamp":"{day}T10:00:00Z","content":"Hello."}}"#
        )
    };
    it.write(
        "sources/chat.jsonl",
        [turn("2025-01-08"), turn("2025-06-20")].join("\n"),
    );
    let brief = brief(&it, "read");
    assert!(
        brief.contains("Wednesday 2025-01-08") && brief.contains("(Friday 2025-06-20)\n"),
        "{brief}"
    );
}

#[test]
fn a_repair_shows_the_part_of_a_long_line_that_has_changed() {
    let it = project();
    let line = String::from_iter(
        (0..3000).map(|it| format!("The crew logged trip {it} in fair weather. ")),
    );
    it.write(
        "sources/log.txt",
        line.replace("trip 1700 in", "a whale, and trip 1700 in"),
    );
    accept(&it, "", "=== crew\nThe crew saw a whale.^[log.txt:1]\n");
    it.replace("sources/log.txt", "a whale", "no whale");
    let brief = brief(&it, "repair");
    assert!(
        brief.contains("no whale") && brief.len() < SHELL_BYTES,
        "{brief}"
    );
}

#[test]
fn a_review_shows_what_has_changed_with_its_evidence_in_git_or_out_of_it() {
    for is_committed in [true, false] {
        let it = with_returns();
        it.ok("okf-set --verify --by human:ida wiki/policies/returns.md -w");
        let reply = "=== !add policies/returns#Post\nA parcel costs $4.50.^[handbook.md:10]\n\n=== !retract policies/returns\nGift cards\n";
        if is_committed {
            it.commit();
        }
        accept(&it, "", reply);
        it.ok(if is_committed {
            "rm -r wiki/.okf-state"
        } else {
            "true"
        });
        let brief = brief(&it, "review");
        assert!(
            brief.contains("New: `A parcel costs $4.50.`") && brief.contains("10 A parcel costs"),
            "{brief}"
        );
        assert!(
            brief.contains("Gone: `Gift cards") && !brief.contains("New: `Customers"),
            "{brief}"
        );
    }
}

#[test]
fn the_purpose_stands_in_every_brief_as_text_and_can_be_changed() {
    let it = project();
    it.write("sources/a.md", "Tea is hot.\n");
    it.ok("okf-init --purpose 'A memory to ask later.'; okf-init --purpose $'For <b>cooks</b>.\\n# Only tea'");
    let brief = brief(&it, "read");
    assert!(
        brief.contains("Purpose: For \\<b")
            && brief.contains("Only tea")
            && !brief.contains("\n# Only"),
        "{brief}"
    );
    assert!(
        !brief.contains("ask later") && !brief.contains("not given"),
        "{brief}"
    );
    it.exits(2, "okf-init --purpose ' '", "needs some words");
    it.ok("rm wiki/conventions.md; printf 'Ours.\\r\\n' > wiki/WIKI.md; okf-init --purpose Cooks");
    assert_eq!(it.read("wiki/WIKI.md"), "Purpose: Cooks\r\n\r\nOurs.\r\n");
}

#[test]
fn the_longest_passages_that_a_reply_left_are_named() {
    let it = project();
    let long = |what: &str| {
        format!(
            "The {what} was carried up from the harbour on a cart, and paid for in the same week.\n\n"
        )
    };
    it.write(
        "sources/a.md",
        ["tea", "sugar", "milk"].map(long).concat() + "Bye.\n",
    );
    it.write(
        "../reply",
        "=== tea\nTea came on a cart.^[a.md:1]\n\n=== !skip\na.md:5\n",
    );
    let ran = it.run(&format!(
        "okf-submit --root wiki --task {} -w ../reply",
        briefed(&it, "read")
    ));
    let named = Vec::from_iter(
        ran.err
            .lines()
            .filter(|line| line.contains("source-uncited")),
    );
    assert!(
        named.len() == 1 && named[0].contains("a.md:3: The sugar"),
        "{}",
        ran.err
    );
}

#[test]
fn an_edit_is_read_though_its_words_stand_elsewhere() {
    let headed = |[a, b]: [&str; 2]| {
        format!(
            "# Vendors\n\n## Acme\n\n### State\n\nStatus: {a}\n\n## Bolt\n\n### State\n\nStatus: {b}\n"
        )
    };
    let plain = |[a, b]: [&str; 2]| {
        format!(
            "Vendors of the year.\n\nWe buy from Acme.\n\nAnd this.\n\nStatus: {a}\n\nWe buy from Bolt.\n\nAnd this.\n\nStatus: {b}\n"
        )
    };
    type Source = fn([&str; 2]) -> String;
    let edits: [(Source, _, &[usize]); 6] = [
        (headed, ["banned", "banned"], &[7]),
        (headed, ["banned", "pending"], &[7, 13]),
        (headed, ["banned", "approved"], &[7, 13]),
        (plain, ["banned", "banned"], &[7]),
        (
            |[a, b]| {
                format!("Talk.\n\nAnn: And Acme?\n\nBob: {a}.\n\nAnn: And Bolt?\n\nBob: {b}.\n")
            },
            ["banned", "approved"],
            &[5, 9],
        ),
        (
            |[a, b]| format!("Rules.\n\n**Acme**\n\n- {a}\n\nFor Bolt:\n\n- {b}\n"),
            ["banned", "approved"],
            &[5, 9],
        ),
    ];
    for (source, now, due) in edits {
        let it = project();
        read_source(
            &it,
            "v.md",
            &source(["approved", "banned"]),
            "=== !decline Nothing.",
        );
        it.write("sources/v.md", source(now));
        let lines = it.json("okf-todo --op read --map '.reads[0].lines[][0]' wiki");
        assert!(
            due.iter().all(|line| lines.contains(&(*line).into())) && lines.len() <= 2,
            "{now:?}: {lines:?}"
        );
        accept(&it, &briefed(&it, "read"), "=== !decline Nothing.");
        assert_eq!(it.ok("okf-todo wiki"), NONE);
    }
}

#[test]
fn a_new_title_or_heading_does_not_have_all_below_it_read_again() {
    let it = project();
    read_source(
        &it,
        "v.md",
        "# Tea\n\nIt is hot.\n\n## Cups\n\nThey are blue.\n",
        "=== !decline Nothing.",
    );
    it.ok("sed -i 's/# Tea/# Teas/; s/Cups/Mugs/' sources/v.md");
    assert_eq!(
        it.text("okf-todo --map '.reads[0].lines' wiki"),
        "[[1,1],[5,5]]\n"
    );
}
