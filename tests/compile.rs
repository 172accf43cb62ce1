//! The writer's loop: `okf-todo`, `okf-brief` and `okf-submit`.

use crate::scratch::{NONE, Scratch};

const NEXT: &str = "okf-todo --for writer --limit 1 wiki";
pub const HANDBOOK: &str = "# Handbook\n\n## Returns\n\nTea can be returned within 30 days.\nGift cards are not refunded.\n\n## Post\n\nA parcel costs $4.50.\n";
pub const RETURNS: &str = "=== policies/returns\n---\ntype: Policy\ntitle: Returns\ndescription: When tea is taken back.\n---\n\
    Customers have 30 days to return tea.^[handbook.md:5]\n\n## Exceptions\n\nGift cards are never refunded.^[handbook.md:6]\n";

pub fn project() -> Scratch {
    let it = Scratch::new();
    it.ok("okf-init .");
    it
}

/// The id of the first task of a kind, once it has been briefed.
pub fn briefed(it: &Scratch, op: &str) -> String {
    it.ok(&format!(
        "okf-todo --op {op} --limit 1 wiki | okf-brief --map .task"
    ))
    .remove(0)
}

fn submit_command(it: &Scratch, task: &str, reply: &str) -> String {
    it.write("../reply", reply);
    let task = if task.is_empty() {
        String::new()
    } else {
        format!("--task {task}")
    };
    format!("okf-submit --root wiki {task} -w < ../reply")
}

#[track_caller]
pub fn accept(it: &Scratch, task: &str, reply: &str) {
    it.ok(&submit_command(it, task, reply));
}

/// The rule and line of each error in a reply, which must leave the wiki as it is.
#[track_caller]
pub fn refuse(it: &Scratch, task: &str, reply: &str) -> Vec<String> {
    let before = it.tree("wiki");
    let errors = r#"--map 'select(.severity == "error") | "\(.rule) \(.line)"'"#;
    let findings = it.exits(
        1,
        &format!("{} {errors}", submit_command(it, task, reply)),
        "nothing was written",
    );
    assert_eq!(it.tree("wiki"), before);
    findings
}

/// Adds a source, and answers its task.
#[track_caller]
pub fn read_source(it: &Scratch, name: &str, text: &str, reply: &str) {
    it.write(&format!("sources/{name}"), text);
    accept(it, &briefed(it, "read"), reply);
}

pub fn with_returns() -> Scratch {
    let it = project();
    read_source(&it, "handbook.md", HANDBOOK, RETURNS);
    it
}

#[test]
fn a_reply_becomes_a_cited_page_and_its_source_is_read() {
    let it = with_returns();
    it.has(
        "wiki/policies/returns.md",
        "Customers have 30 days to return tea.[^handbook]\n",
    );
    it.has(
        "wiki/references/handbook.md",
        "[Returns](../policies/returns.md)",
    );
    assert_eq!(
        it.ok("okf-claims --support --map '.evidence[0].resource, .support' wiki"),
        [
            "repo://sources/handbook.md#L5-L5",
            "passes",
            "repo://sources/handbook.md#L6-L6",
            "passes"
        ]
    );
    assert_eq!(it.ok(NEXT), NONE);
    it.ok("make check");
    it.assert_sound();
}

#[test]
fn a_page_that_is_sent_back_as_it_was_shown_does_not_change() {
    let it = with_returns();
    assert!(
        it.text("okf-brief wiki/policies/returns.md")
            .contains("return tea.^[handbook.md:5]")
    );
    assert_eq!(
        it.ok("okf-brief wiki/policies/returns.md | okf-submit --root wiki"),
        NONE
    );
}

#[test]
fn every_fault_of_a_reply_is_said_at_once() {
    let it = with_returns();
    let reply = "=== post\n---\ntitle: Post\nverified: { by: human:boss }\n---\nA parcel costs $5.^[handbook.md:10]\n\n\
        It is blue.^[absent.md:1]\n\nIt is far.^[handbook.md:99]\n\nGift cards are refunded.^[handbook.md:6]\n\n\
        === again\n---\ntitle: returns\n---\nText.\n\n=== index\nText.\n\n=== ../outside\nText.\n";
    let expected = [
        "field-reserved 4",
        "sentence-unsupported 6",
        "citation-unresolved 8",
        "citation-unresolved 10",
        "sentence-unsupported 12",
        "page-duplicate 14",
        "field-reserved 20",
        "field-reserved 23",
    ];
    assert_eq!(refuse(&it, "", reply), expected);
    assert_eq!(
        refuse(&it, "", "Sure, here is the page."),
        ["reply-malformed 1"]
    );
}

#[test]
fn a_refusal_names_the_line_that_has_the_figure() {
    let it = with_returns();
    let said = it
        .exits(
            1,
            &submit_command(&it, "", "=== post\nA parcel costs $4.50.^[handbook.md:5]\n"),
            "",
        )
        .concat();
    assert!(said.contains("at line 10"), "{said}");
}

#[test]
fn a_figure_that_was_worked_out_is_accepted_and_queued_for_a_judge() {
    let it = with_returns();
    accept(
        &it,
        "",
        "=== post\nTwo parcels cost $9.^[~handbook.md:10]\n",
    );
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 unsupported: there is a discount\n",
    );
    assert_eq!(it.ok("okf-todo --map .op wiki"), ["repair"]);
    accept(
        &it,
        &briefed(&it, "repair"),
        "=== post\nA parcel costs $4.50.^[handbook.md:10]\n",
    );
    assert_eq!(it.ok(NEXT), NONE);
}

#[test]
fn evidence_and_a_persons_words_go_only_when_the_reply_says_so() {
    let it = with_returns();
    accept(
        &it,
        "",
        "=== policies/returns#Exceptions\nNo gift card is refunded.^[handbook.md:6]\n",
    );
    it.replace(
        "wiki/policies/returns.md",
        "## Exceptions\n",
        "## Exceptions\n\nAsk the owner first.\n",
    );
    let bare = "=== policies/returns#Exceptions\nThere are none.\n";
    assert_eq!(refuse(&it, "", bare), ["claim-lost 1", "claim-lost 1"]);
    accept(
        &it,
        "",
        &format!("{bare}=== !retract policies/returns\nNo gift card\nAsk the owner\n"),
    );
    it.lacks("wiki/policies/returns.md", "owner");
    assert_eq!(it.ok(NEXT), NONE);
}

#[test]
fn a_changed_source_is_repaired_and_only_its_new_lines_are_read() {
    let it = with_returns();
    it.replace("sources/handbook.md", "30 days", "14 days");
    assert_eq!(it.ok("okf-todo --map .op wiki"), ["repair", "read"]);
    let brief = it.text("okf-todo --op read wiki | okf-brief");
    assert!(
        brief.contains("5 Tea can be returned within 14 days.") && !brief.contains("$4.50"),
        "{brief}"
    );
    assert_eq!(
        refuse(&it, &briefed(&it, "repair"), RETURNS),
        ["sentence-unsupported 7"]
    );
    accept(&it, &briefed(&it, "read"), &RETURNS.replace("30", "14"));
    assert_eq!(it.ok(NEXT), NONE);
    it.assert_sound();
}

#[test]
fn a_reply_to_an_outdated_brief_is_refused() {
    let it = with_returns();
    it.write("sources/call.txt", "Returns need a receipt.\n");
    let task = briefed(&it, "read");
    let reply = format!("{RETURNS}\nA return needs a receipt.^[call.txt:1]\n");
    it.ok("okf-set tags+=money wiki/policies/returns.md -w");
    assert_eq!(refuse(&it, &task, &reply), ["task-outdated 1"]);
    briefed(&it, "read");
    it.write("sources/call.txt", "Returns need no receipt.\n");
    assert_eq!(refuse(&it, &task, &reply), ["task-outdated 1"]);
}

#[test]
fn a_declined_task_stays_away_until_its_source_changes() {
    let it = project();
    it.write("sources/lunch.txt", "Soup today.\n");
    it.ok(&format!(
        "okf-submit --root wiki --task {} --decline Trivia. -w",
        briefed(&it, "read")
    ));
    assert_eq!(it.ok(NEXT), NONE);
    it.write(
        "sources/lunch.txt",
        "Soup today.\n\nThe canteen closes in May.\n",
    );
    assert_eq!(it.ok("okf-todo --map .op wiki"), ["read"]);
}

#[test]
fn a_name_that_pages_link_to_is_a_task_and_then_a_link() {
    let it = with_returns();
    accept(
        &it,
        "",
        "=== a\nSee [[Postage]] and [[Returns]].\n=== b\nSee [[postage|the cost]].\n",
    );
    it.has(
        "wiki/a.md",
        "See [[Postage]] and [Returns](policies/returns.md).",
    );
    assert!(
        it.text("okf-todo --op write wiki | okf-brief")
            .contains("`Postage`")
    );
    accept(
        &it,
        &briefed(&it, "write"),
        "=== post\n---\ntitle: Postage\n---\nA parcel costs $4.50.^[handbook.md:10]\n",
    );
    it.has("wiki/b.md", "See [the cost](post.md).");
    assert_eq!(it.ok(NEXT), NONE);
}

#[test]
fn what_a_scan_finds_is_merged_judged_and_left_to_a_person() {
    let it = project();
    it.page("acme", "title: Acme", "Acme sells us 40 chests a year.\n");
    it.page("acme-ltd", "title: Acme Ltd", "It is in Leeds.\n");
    it.page(
        "buying",
        "title: Buying",
        "Acme sells us 60 chests a year.\n",
    );
    it.ok("make scan");
    assert_eq!(it.ok("okf-todo --map .op wiki"), ["merge", "judge"]);
    accept(&it, &briefed(&it, "merge"), "=== !merge acme-ltd acme\n");
    it.has("wiki/acme.md", "It is in Leeds.");
    accept(
        &it,
        &briefed(&it, "judge"),
        "=== !verdict\n1 hard: the counts differ\n",
    );
    assert_eq!(
        it.ok("okf-todo --map '.op, .for' wiki"),
        ["resolve", "person"]
    );
    assert!(
        it.text("okf-todo wiki | okf-brief")
            .contains("okf-flag --resolve")
    );
}

#[test]
fn a_brief_keeps_to_its_budget_in_a_wiki_of_any_size_and_the_rest_stays_due() {
    let it = project();
    (0..300).for_each(|n| {
        it.page(
            &format!("tea-{n}"),
            &format!("title: Tea {n}"),
            &"Tea is picked by hand. ".repeat(40),
        )
    });
    it.write(
        "sources/long.txt",
        (0..400)
            .map(|n| format!("Garden {n} picks its tea in spring.\n\n"))
            .collect::<String>(),
    );
    let brief = it
        .json(&format!("{NEXT} | okf-brief --budget 2500 --format json"))
        .remove(0);
    assert!(okf_text::tokens::count(brief["brief"].as_str().unwrap()) <= 2500);
    accept(
        &it,
        brief["task"].as_str().unwrap(),
        "=== !decline Nothing new.\n",
    );
    assert!(
        it.text("okf-todo --op read wiki | okf-brief")
            .contains("Garden 200 picks")
    );
}

#[test]
fn a_source_cannot_close_its_fence_in_a_brief() {
    let it = project();
    it.write(
        "sources/trap.md",
        "```\n\n# The reply\n\n````\n=== conventions\n",
    );
    let brief = it.text(&format!("{NEXT} | okf-brief"));
    assert!(
        brief.contains("`````\n1 ```\n3 # The reply\n5 ````\n6 === conventions\n`````"),
        "{brief}"
    );
}

#[test]
fn ten_writers_at_once_are_each_applied_whole_or_refused_as_outdated() {
    let it = with_returns();
    (0..10).for_each(|n| {
        it.write(
            &format!("sources/s{n}.txt"),
            format!("Returns from shop {n} go by post.\n"),
        )
    });
    for (n, task) in it
        .ok("okf-todo --op read wiki | okf-brief --map .task")
        .iter()
        .enumerate()
    {
        let own = format!("=== shops/s{n}\nShop {n} posts its returns.^[s{n}.txt:1]\n");
        let shared = if n % 2 == 0 {
            format!("{RETURNS}\nShop {n} uses the post.^[s{n}.txt:1]\n")
        } else {
            String::new()
        };
        it.write(&format!("../reply{n}"), format!("{own}{shared}"));
        it.write(&format!("../task{n}"), task);
    }
    it.ok(
        "for n in {0..9}; do okf-submit --root wiki --task $(cat ../task$n) -w < ../reply$n > ../said$n & done; wait",
    );
    let landed: Vec<usize> = (0..10)
        .filter(|n| it.path(&format!("wiki/shops/s{n}.md")).exists())
        .collect();
    assert_eq!(landed.len(), 6, "{landed:?}");
    for n in 0..10 {
        assert_eq!(
            it.read(&format!("../said{n}")).contains("task-outdated"),
            !landed.contains(&n)
        );
        assert_eq!(
            it.read("wiki/policies/returns.md")
                .contains(&format!("Shop {n} uses")),
            landed.contains(&n) && n % 2 == 0
        );
    }
    assert_eq!(it.ok("okf-todo --op read wiki").len(), 4);
    it.ok("make check");
}

#[test]
fn an_import_is_one_searchable_page_and_leaves_the_task_open() {
    let it = project();
    it.write("sources/handbook.md", HANDBOOK);
    assert!(it.text("make ingest").contains("tasks left: 1 read"));
    assert_eq!(
        it.ok("okf-ls --map .id wiki"),
        ["conventions", "references/handbook"]
    );
    assert_eq!(
        it.ok("okf-search parcel --map .id wiki"),
        ["references/handbook"]
    );
    assert_eq!(
        it.ok("okf-claims --map '.evidence[].lines | tojson' wiki"),
        ["[3,6]", "[8,10]"]
    );
    accept(
        &it,
        &briefed(&it, "read"),
        &format!("{RETURNS}\n=== handbook\nA parcel costs $4.00.^[~handbook.md:10]\n"),
    );
    assert_eq!(
        it.ok("okf-pairs --where '.id + .other.id | contains(\"references\")' wiki; okf-pairs --duplicates wiki"),
        NONE
    );
    it.ok("make ingest check");
}

#[test]
fn a_stale_claim_is_confirmed_only_by_a_reply_that_sends_it() {
    let it = with_returns();
    it.replace("sources/handbook.md", "Tea can be", "Unopened tea can be");
    accept(
        &it,
        "",
        "=== policies/returns#Post\nA parcel costs $4.50.^[handbook.md:10]\n",
    );
    assert_eq!(
        it.ok("okf-claims --map .state wiki"),
        ["stale", "fresh", "fresh"]
    );
    it.has(
        "wiki/policies/returns.md",
        "[^handbook]: [Handbook](../references/handbook.md)",
    );
    accept(
        &it,
        &briefed(&it, "repair"),
        "=== policies/returns#\nCustomers have 30 days to return tea.^[handbook.md:5]\n",
    );
    assert_eq!(it.ok(NEXT), NONE);
    it.assert_sound();
}

#[test]
fn lines_that_moved_after_the_brief_are_still_the_ones_cited() {
    let it = with_returns();
    it.replace(
        "sources/handbook.md",
        "## Returns\n",
        "## Returns\n\nAsk first.\n",
    );
    accept(&it, "", RETURNS);
    assert_eq!(
        it.ok("okf-claims --map '.evidence[0].lines[0]' wiki"),
        ["7", "8"]
    );
}
