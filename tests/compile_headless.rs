//! The loop with a model as its writer: `okf-llm compile --loop`.

use crate::compile::{HANDBOOK, RETURNS, project};
use crate::scratch::{NONE, Scratch};

/// A command that plays a model: it answers each prompt with the next of these replies.
fn with_player(it: &Scratch, replies: &[&str]) -> String {
    replies
        .iter()
        .enumerate()
        .for_each(|(n, reply)| it.write(&format!("../reply{}", n + 1), reply));
    it.write(
        "../play",
        "echo >> ../calls; n=$(wc -l < ../calls); cat > ../prompt$n; cat ../reply$n",
    );
    "okf-llm compile --loop --exec 'bash ../play' wiki".to_owned()
}

fn headless() -> Scratch {
    let server = crate::scripted_server::Server::start(&[crate::scripted_server::response(
        "404 Not Found",
        "",
    )]);
    let it = project().with_model("", &server.url);
    it.write("sources/handbook.md", HANDBOOK);
    it.write("sources/memo.txt", "Returns need a receipt.\n");
    it
}

#[test]
fn the_headless_loop_sends_a_refusal_back_and_shows_each_source_the_pages_before() {
    let it = headless();
    let section = "=== policies/returns#Receipts\nA return needs a receipt.^[memo.txt:1]\n";
    it.exits(
        0,
        &with_player(&it, &[&RETURNS.replace("30", "60"), RETURNS, section]),
        "2 tasks done, 0 left open",
    );
    it.has("../prompt2", "does not say 60");
    it.has("../prompt3", "Customers have 30 days");
    it.has("wiki/policies/returns.md", "## Receipts");
    it.ok("make check");
}

#[test]
fn the_headless_loop_gives_a_task_up_after_three_replies_and_goes_on() {
    let it = headless();
    let command = with_player(
        &it,
        &[
            "No.",
            "No!",
            "Never.",
            "=== receipts\nA return needs a receipt.^[memo.txt:1]\n",
            RETURNS,
        ],
    );
    it.exits(2, &command, "1 task done, 1 left open");
    assert_eq!(it.ok("okf-todo --map .path wiki"), ["sources/handbook.md"]);
    it.exits(0, &command, "1 task done, 0 left open");
}

#[test]
fn a_cap_holds_for_the_whole_loop() {
    let it = headless();
    it.exits(
        2,
        &format!(
            "{} --max-calls 1",
            with_player(&it, &[RETURNS, "=== !decline No."])
        ),
        "--max-calls",
    );
    assert_eq!(
        it.ok("wc -l < ../calls; okf-todo --map .path wiki"),
        ["1", "sources/memo.txt"]
    );
}

#[test]
fn a_model_never_signs_as_a_person() {
    let it = headless().with("OKF_ACTOR", "human:me");
    it.ok(&with_player(&it, &[RETURNS, "=== !decline No."]));
    assert_eq!(it.ok("okf-claims --map .author wiki"), ["agent", "agent"]);
    it.lacks("wiki/policies/returns.md", "human:me");
}

/// The prompts that the player was sent, each of which leaves half of a window of 4,096 tokens for the reply.
fn small_prompts(it: &Scratch) -> String {
    let prompts =
        (1..=it.read("../calls").lines().count()).map(|n| it.read(&format!("../prompt{n}")));
    prompts
        .inspect(|it| assert!(okf_text::tokens::count(it) < 2100, "{it}"))
        .collect()
}

#[test]
fn a_small_window_is_shown_every_word_of_a_source_and_of_a_long_line() {
    let it = headless();
    let words = |range: std::ops::Range<usize>, gap: &str| {
        Vec::from_iter(range.map(|n| format!("Garden g{n}x is picked."))).join(gap)
    };
    it.ok("rm sources/*");
    it.write(
        "sources/long.txt",
        format!(
            "{}\n\n{}\n\n{}\n",
            words(0..200, "\n\n"),
            words(200..900, " "),
            words(900..1000, "\n")
        ),
    );
    it.ok(&(with_player(&it, &["=== !decline Nothing new."; 40]) + " --context 4096"));
    let prompts = small_prompts(&it);
    (0..1000).for_each(|n| assert_eq!(prompts.matches(&format!("g{n}x")).count(), 1, "{n}"));
    assert_eq!(it.ok("okf-todo wiki"), NONE);
}

#[test]
fn a_small_window_repairs_a_long_page_by_its_statements() {
    let it = headless();
    let filler: String = (0..60)
        .map(|n| {
            format!(
                "## Part {n}\n\n{}\n\n",
                format!("Tea {n} is picked by hand. ").repeat(9)
            )
        })
        .collect();
    crate::compile::accept(
        &it,
        "",
        &format!("=== tea\n{filler}## Post\n\nA parcel costs $4.50.^[handbook.md:10]\n"),
    );
    it.replace("sources/handbook.md", "$4.50", "$5");
    it.ok(&(with_player(
        &it,
        &["=== !replace 1\nA parcel costs $5.^[handbook.md:10]\n"],
    ) + " --context 4096 --op repair"));
    assert!(small_prompts(&it).contains("#Post\nA parcel costs $4.50. {1}"));
    it.has("wiki/tea.md", "Tea 59 is picked");
    it.assert_sound();
}
