//! Replies that add to a section, change a statement by its number, or move sections.

use crate::briefs::{brief, with_stalls};
use crate::compile::{accept, briefed, project, read_source, refuse, with_returns};
use crate::scratch::{NONE, Scratch};

const CLUB: &str = "=== club\n---\ndescription: The club, which meets at Oxmere.\n---\n\
    The club meets at Oxmere.^[2031-02-03.md:1] It is old.\n\n## Rules\n\n- Dogs are banned.^[2031-02-03.md:3]\n- Boots stay outside.\n\n\
    ## Fees\n\n| Who | Fee |\n|---|---|\n| Adults | 50^[2031-02-03.md:5] |\n| Children | 20^[2031-02-03.md:5] |\n";
const PAGE: &str = "wiki/club.md";

/// A club's page, and the brief of later minutes with its id. The statements have the numbers 1 to 6.
fn in_june() -> (Scratch, String) {
    let it = project();
    read_source(
        &it,
        "2031-02-03.md",
        "We meet at Oxmere.\n\nDogs are banned.\n\nAdults pay 50, children 20.\n",
        CLUB,
    );
    it.write(
        "sources/2031-06-09.md",
        "The club now meets at Wrayford.\n\nDogs are welcome.\n\nAdults pay 55, students 30.\n",
    );
    let task = briefed(&it, "read");
    (it, task)
}

fn body(it: &Scratch) -> String {
    let page = it.text(&format!("okf-brief {PAGE}"));
    page.split("---\n").nth(2).unwrap().to_owned()
}

#[test]
fn sentences_items_and_rows_are_added_where_they_belong() {
    let (it, task) = in_june();
    let reply = "=== !add club#\nIt is small.\n\n=== !add club#Rules\n- Cats are not.\n\n=== !add club#Fees\n| [[Pupil|Students]] | 30^[2031-06-09.md:5] |\n\n=== !add club#Boats\nIt has none.\n\n=== pupil\nOne who learns.\n";
    accept(&it, &task, reply);
    it.has(PAGE, "It is old.\n\nIt is small.\n\n## Rules");
    it.has(PAGE, "- Boots stay outside.\n- Cats are not.\n\n## Fees");
    it.has(PAGE, "| 20[^2031-02-03] |\n| [Students](pupil.md) | 30[^2031-06-09] |\n\n## Boats\n\nIt has none.\n\n[^");
    it.assert_sound();
    for wrong in [
        "=== !add club#Fees\n| Pensioners | 1 | 2 |\n",
        "=== !add club#Rules\n| a | b |\n",
        "=== !add club\nIt is wet.\n",
        "=== !add nobody#\nIt is wet.\n",
    ] {
        assert_eq!(refuse(&it, "", wrong), ["reply-malformed 1"], "{wrong}");
    }
}

#[test]
fn what_is_overtaken_moves_to_the_history_with_its_date_and_its_evidence() {
    let (it, task) = in_june();
    let reply = "=== !overtaken 1\nThe club meets at Wrayford.^[2031-06-09.md:1]\n\n=== !overtaken {3}\n- Dogs may come in.^[2031-06-09.md:3]\n\n=== !overtaken 5\n| Adults | 55^[2031-06-09.md:5] |\n";
    it.write("../reply", reply);
    it.exits(
        0,
        &format!("okf-submit --root wiki --task {task} -w ../reply"),
        "lead-outdated: the description",
    );
    let now = "The club meets at Wrayford.^[2031-06-09.md:1] It is old.\n\n## Rules\n\n- Dogs may come in.^[2031-06-09.md:3]\n- Boots stay outside.\n\n\
        ## Fees\n\n| Who | Fee |\n|---|---|\n| Adults | 55^[2031-06-09.md:5] |\n| Children | 20^[2031-02-03.md:5] |\n\n\
        ## History\n\n### Said 2031-02-03, replaced 2031-06-09\n\n- The club meets at Oxmere.^[2031-02-03.md:1]\n- Dogs are banned.^[2031-02-03.md:3]\n\n\
        | Who | Fee |\n|---|---|\n| Adults | 50^[2031-02-03.md:5] |\n";
    assert_eq!(body(&it), now);
    assert!(
        it.text("okf-recall 'are dogs banned' wiki")
            .contains("Replaced on 2031-06-09: Dogs are banned.")
    );
    it.ok("make scan");
    assert_eq!(it.ok("okf-todo wiki; okf-pairs --flagged wiki"), NONE);
    it.assert_sound();
}

#[test]
fn the_new_sentence_may_stand_on_another_page_and_may_not_be_the_older() {
    let (it, task) = in_june();
    let new = "Dogs are welcome.^[2031-06-09.md:3]\n";
    accept(
        &it,
        &task,
        &format!("=== !overtaken 3\n{new}\n=== dogs\n{new}"),
    );
    it.lacks(PAGE, "welcome");
    it.has("wiki/.ledger/club.json", "\"page\": \"dogs\"");
    it.write("sources/2030-01-01.md", "The club meets at Eel Pie.\n");
    let reply = "=== !overtaken 1\nThe club meets at Eel Pie.^[2030-01-01.md:1]\n";
    assert_eq!(
        refuse(&it, &briefed(&it, "read"), reply),
        ["update-older 1"]
    );
}

#[test]
fn a_contradiction_is_flagged_once_and_a_hard_one_goes_to_a_person() {
    for (head, tasks) in [("3", &[][..]), ("3 hard", &["resolve"])] {
        let (it, task) = in_june();
        accept(
            &it,
            &task,
            &format!("=== !contradicted {head}\nDogs are welcome.^[2031-06-09.md:3]\n"),
        );
        it.has(
            PAGE,
            "banned.[^2031-02-03]\n- Dogs are welcome.[^2031-06-09]\n- Boots",
        );
        assert_eq!(
            it.ok("okf-pairs --flagged --map .statement wiki"),
            ["Dogs are banned."]
        );
        assert_eq!(it.ok("okf-todo --map .op wiki"), tasks);
    }
}

#[test]
fn one_statement_is_replaced_or_retracted_and_copied_numbers_are_dropped() {
    let (it, task) = in_june();
    for wrong in [
        "=== !replace 7\nIt is new.\n",
        "=== !replace 2\n",
        "=== !replace 2 It is new.\n",
        "=== !confirm 1\n",
        "=== !retract 2\nIt is old.\n",
    ] {
        assert_eq!(refuse(&it, &task, wrong), ["reply-malformed 1"], "{wrong}");
    }
    assert_eq!(refuse(&it, "", "=== !retract 2\n"), ["reply-malformed 1"]);
    assert_eq!(
        refuse(&it, &task, "=== !replace 5\n| Adults | 51 |\n"),
        ["sentence-unsupported 2"]
    );
    let reply = "=== !replace 1\nOxmere is where it meets. {1}\n\n=== !replace 5\n| Adults and students | 50 and 30^[{5}, 2031-06-09.md:5] |\n\n=== !retract 3-4\n\n=== club\n---\ndescription: A club.\n---\n";
    accept(&it, &task, reply);
    let now = "Oxmere is where it meets.^[2031-02-03.md:1] It is old.\n\n## Fees\n\n| Who | Fee |\n|---|---|\n\
        | Adults and students | 50 and 30^[2031-02-03.md:5]^[2031-06-09.md:5] |\n| Children | 20^[2031-02-03.md:5] |\n";
    assert_eq!(body(&it), now);
    it.has(PAGE, "description: A club.");
    assert_eq!(it.ok("okf-todo wiki"), NONE);
}

#[test]
fn small_edits_outlive_another_writers_unless_that_changed_the_same_thing() {
    let (it, task) = in_june();
    accept(
        &it,
        "",
        "=== club#Rules\n- Dogs are banned.^[2031-02-03.md:3]\n- Shoes stay outside.\n",
    );
    assert_eq!(
        refuse(&it, &task, "=== !replace 4\nBoots are wiped.\n"),
        ["task-outdated 1"]
    );
    assert_eq!(
        refuse(
            &it,
            &task,
            "=== club#Rules\n- Dogs are banned.^[2031-02-03.md:3]\n"
        ),
        ["task-outdated 1"]
    );
    accept(
        &it,
        &task,
        "=== club\n---\ndescription: A club.\n---\n\n=== !replace 2\nIt is ancient.\n\n=== club#Boats\nIt has none.\n",
    );
    it.has(
        PAGE,
        "It is ancient.\n\n## Rules\n\n- Dogs are banned.[^2031-02-03]\n- Shoes",
    );
}

#[test]
fn stale_claims_are_confirmed_by_number_and_checked_all_the_same() {
    let it = with_returns();
    it.replace(
        "sources/handbook.md",
        "30 days.\nGift cards are not refunded",
        "14 days.\nGift cards are not refunded at all",
    );
    assert!(brief(&it, "repair").contains("needs mending: `Gift cards are never refunded.` {2}"));
    assert_eq!(
        refuse(&it, &briefed(&it, "repair"), "=== !confirm 1 2\n")[0],
        "sentence-unsupported 2"
    );
    accept(&it, &briefed(&it, "repair"), "=== !confirm 2\n");
    assert_eq!(it.ok("okf-claims --map .state wiki"), ["stale", "fresh"]);
}

#[test]
fn a_reply_that_mends_nothing_is_refused() {
    let it = with_returns();
    it.ok("rm sources/handbook.md");
    let task = briefed(&it, "repair");
    for idle in [
        "=== !confirm 1 2\n",
        "=== other\nIt is dry.\n",
        &it.text("okf-brief wiki/policies/returns.md"),
    ] {
        assert_eq!(refuse(&it, &task, idle), ["task-unfinished 1"], "{idle}");
    }
    accept(&it, &task, "=== !retract 2\n");
    assert_ne!(briefed(&it, "repair"), task);
}

#[test]
fn a_page_that_outgrows_a_brief_is_split_with_its_claims() {
    let it = with_stalls(
        330,
        "loose tea, cups, kettles and cards to the people of its town",
    );
    accept(&it, "", "=== guide\nSee [the third](market.md#stall-3).\n");
    let task = briefed(&it, "split");
    let headings: String = (1..=200).map(|it| format!("Stall {it}\n")).collect();
    let reply = format!(
        "=== north\n---\ntitle: North side\n---\nThese stand in the north.\n\n=== !move market into north\n{headings}"
    );
    assert_eq!(
        refuse(&it, &task, &reply.replace("north\n", "a/north\n")),
        ["reply-malformed 7"]
    );
    accept(&it, &task, &reply);
    assert_eq!(it.ok("okf-claims --map .id wiki/north.md").len(), 200);
    assert_eq!(it.ok("okf-claims --map .id wiki/market.md").len(), 130);
    it.has("wiki/market.md", "More is in [North side](north.md).");
    assert_eq!(it.ok("okf-todo --op split wiki"), NONE);
    it.assert_sound();
}

#[test]
fn sections_of_a_private_page_move_only_to_another() {
    let it = with_stalls(2, "tea");
    it.ok("okf-set private=true wiki/market.md -w");
    let reply = "=== north\nIt is north.\n\n=== !move market into north\nStall 1\n";
    assert_eq!(refuse(&it, "", reply), ["field-reserved 4"]);
    accept(
        &it,
        "",
        &reply.replace("It is", "---\nprivate: true\n---\nIt is"),
    );
    it.has("wiki/north.md", "Stall 1 opens");
}

#[test]
fn what_could_be_misread_below_a_numbered_head_is_refused() {
    let (it, task) = in_june();
    let (meets, dogs) = (
        "It meets at Wrayford.^[2031-06-09.md:1]",
        "Dogs may come in.^[2031-06-09.md:3]",
    );
    for text in [
        format!("=== !overtaken 1 3\n{meets}\n{dogs}\n"),
        format!("=== !overtaken 1\n{meets}\nReason: it is newer.\n"),
        "=== !contradicted 1\nIt meets at Wrayford.\n".into(),
        "=== !replace 1\nOld: It meets at Oxmere. New: It gathers at Oxmere.\n".into(),
    ] {
        assert_eq!(refuse(&it, &task, &text), ["reply-malformed 1"], "{text}");
    }
    it.exits(
        1,
        "echo '=== !overtaken' | okf-submit --root wiki | tee /dev/stderr",
        "only the numbers",
    );
}

#[test]
fn a_fact_that_comes_back_needs_other_words_and_each_update_keeps_its_date() {
    let (it, task) = in_june();
    accept(
        &it,
        &task,
        "=== !overtaken 1\nThe club meets at Wrayford.^[2031-06-09.md:1]\n",
    );
    it.write("sources/2031-09-01.md", "The club meets at Oxmere again.\n");
    let (task, reply) = (
        briefed(&it, "read"),
        "=== !overtaken 1\nThe club meets at Oxmere.^[2031-09-01.md:1]\n",
    );
    assert_eq!(refuse(&it, &task, reply), ["reply-malformed 2"]);
    accept(&it, &task, &reply.replace("Oxmere", "Oxmere again"));
    accept(&it, "", "=== !retract club\nThe club meets at Wrayford\n");
    let answer = it.text("okf-recall 'does the club meet at Oxmere' wiki");
    assert!(
        answer.contains("Replaced on 2031-06-09: The club meets at Oxmere. "),
        "{answer}"
    );
    assert_eq!(it.ok("okf-todo wiki"), NONE);
}

#[test]
fn lists_keep_their_shape_and_take_the_new_check_box_on_every_page() {
    let it = project();
    let list = "- [ ] The gate needs a lock.\n  - Ida is to buy it.\n- The gate is red.\n";
    it.page("site", "", &format!("{list}\nThe gate is red.\n"));
    it.page("works", "", "The gate is red.\n");
    it.write(
        "sources/a.md",
        "The gate has a lock, and is green. Ida will buy none.\n",
    );
    let (text, task) = (brief(&it, "read"), briefed(&it, "read"));
    let numbers = |words: &str| {
        Vec::from_iter(
            text.split(words)
                .skip(1)
                .filter_map(|it| it.split(['{', '}']).nth(1)),
        )
        .join(" ")
    };
    let (lock, red) = (numbers("needs a lock."), numbers("is red."));
    assert_eq!(
        refuse(&it, &task, &format!("=== !retract {lock}\n")),
        ["reply-malformed 1"]
    );
    let reply = format!(
        "=== !overtaken {lock}\n- [x] The gate has a lock.^[a.md:1]\n\n=== !overtaken {red}\nThe gate is green.^[a.md:1]\n"
    );
    accept(&it, &task, &reply);
    it.has("wiki/site.md", "- [x] The gate has a lock.[^a]\n  - Ida is to buy it.\n- The gate is green.[^a]\n\n## History");
    it.has(
        "wiki/site.md",
        "- [ ] The gate needs a lock.\n- The gate is red.\n",
    );
    it.has("wiki/works.md", "The gate is green.[^a]\n\n## History");
}

#[test]
fn what_a_source_no_longer_says_goes_to_the_history_without_its_citation() {
    let it = with_returns();
    it.replace("sources/handbook.md", "30 days", "45 days");
    accept(
        &it,
        &briefed(&it, "repair"),
        "=== !overtaken 1\nCustomers have 45 days to return tea.^[handbook.md:5]\n",
    );
    it.has(
        "wiki/policies/returns.md",
        "### Replaced\n\n- Customers have 30 days to return tea.\n",
    );
    assert_eq!(it.ok("okf-todo --op repair wiki"), NONE);
    it.assert_sound();
}

#[test]
fn a_move_keeps_links_and_comments_and_makes_nothing_public_or_current() {
    let reply = "=== two\nIt is new.\n\n=== !move one into two\nA\n";
    let body = "Lead.\n\n## A\n\nSee [bee](#b) (source: my aunt).\n\n<!-- ask her -->\n\n## B\n\nIt hums.\n";
    for (front, body, rule) in [
        ("status: deprecated", body, "field-reserved 4"),
        ("stale_after: 2020-01-01", body, "field-reserved 4"),
        (
            "",
            &body.replace("Lead.", "Lead.\n\n%%"),
            "reply-malformed 4",
        ),
    ] {
        let it = project();
        it.page("one", front, body);
        assert_eq!(refuse(&it, "", reply), [rule]);
    }
    let it = project();
    it.page("one", "", body);
    accept(&it, "", reply);
    it.has(
        "wiki/two.md",
        "See [bee](one.md#b) (source: my aunt).\n\n<!-- ask her -->",
    );
    it.assert_sound();
}

#[test]
fn a_successor_follows_its_page() {
    let (it, task) = in_june();
    accept(
        &it,
        &task,
        "=== !overtaken 1\nThe club meets at Wrayford.^[2031-06-09.md:1]\n",
    );
    it.ok("okf-mv wiki/club.md wiki/rowing.md -w");
    it.has("wiki/.ledger/rowing.json", "\"page\": \"rowing\"");
    it.page("sport", "", "It is fun.\n");
    it.ok("okf-mv --merge wiki/rowing.md wiki/sport.md -w");
    it.has("wiki/.ledger/sport.json", "\"page\": \"sport\"");
}

#[test]
fn declining_a_repair_puts_away_only_what_its_brief_showed() {
    let it = with_stalls(30, "tea");
    it.ok("sed -i 's/at nine/at ten/' sources/stalls.md");
    assert!(!brief(&it, "repair").contains("mending: `Stall 26"));
    accept(&it, &briefed(&it, "repair"), "=== !decline Later.");
    assert_eq!(brief(&it, "repair").matches("needs mending").count(), 5);
}
