//! The cache of large wikis, which must change no result.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::scratch::{AS_A_USER, Scratch, pick, seeded_rng};

const PAGES: usize = 400;
const WORDS: [&str; 9] = [
    "tea",
    "Teas",
    "refund",
    "refunded",
    "dying",
    "fetchTotals",
    "C++",
    "v3.10.2",
    "Café",
];

fn id(number: usize) -> String {
    format!(
        "{}/{}-{}",
        ["a", "b", "b/c"][number % 3],
        ["page", "Page"][number % 2],
        number / 2
    )
}

fn write_page(it: &Scratch, rng: &mut TestRng, number: usize) {
    let other = rng.random_range(0..12);
    let link = match rng.random_range(0..7) {
        0 => format!("[x](/{}.md)", id(other)),
        1 => format!("[x](../{}#none)", id(other).replace('-', "%2D")),
        2 => format!("[[page {other}]]"),
        3 => format!("[[Title/{other}]]"),
        4 => format!("[[nick {other}]]"),
        _ => "nothing".to_owned(),
    };
    let (superseding, alias) = (
        format!("supersedes: /{}.md", id(other)),
        format!("aliases: [nick {number}]"),
    );
    let more = pick(
        rng,
        &["", "", "status: deprecated", &alias, &alias, &superseding],
    );
    let [a, b, c] = [(); 3].map(|()| pick(rng, &WORDS));
    let link = if number.is_multiple_of(9) || number < 12 {
        &link
    } else {
        "nothing"
    };
    it.page(
        &id(number),
        &format!("title: Title/{}\n{more}", number % 390),
        &format!("The {a} of {b} is {c} for {other} days, see {link}.\n"),
    );
}

fn cached_wiki(rng: &mut TestRng) -> Scratch {
    let it = Scratch::wiki(&[])
        .with("OKF_INDEX_FROM", "1")
        .with("OKF_CACHE_DIR", "cache");
    (0..PAGES).for_each(|number| write_page(&it, rng, number));
    it.write(
        "wiki/index.md",
        format!("# All\n\n* [One](/{}.md)\n", id(1)),
    );
    // Files that have only just changed are never stored.
    std::thread::sleep(Duration::from_millis(150));
    it
}

fn questions(page: &str) -> String {
    format!(
        "set +e; said=$(mktemp -p .); exec 2>$said; okf-search --hops 1 -k 30 'tea refunds die c++ 3.10 tot* cafe' wiki
         okf-links --to {page} wiki; okf-lint wiki/{page}.md; echo $?; okf-pairs wiki/{page}.md
         okf-pairs --duplicates wiki/{page}.md; sort $said"
    )
}

#[test]
fn results_are_the_same_with_and_without_it_as_pages_change() {
    let rng = &mut seeded_rng();
    let it = cached_wiki(rng);
    for round in 0..12 {
        let script = questions(&id(round));
        assert_eq!(
            it.text(&script),
            it.text(&format!("export OKF_NO_INDEX=1; {script}")),
            "round {round}"
        );
        let number = rng.random_range(12..PAGES);
        match round % 4 {
            0 => write_page(&it, rng, PAGES + round),
            1 => _ = std::fs::remove_file(it.path(&format!("wiki/{}.md", id(number)))),
            2 => it.write(&format!("wiki/{}.md", id(number)), b"\xff not text"),
            _ => write_page(&it, rng, number),
        }
    }
    assert_eq!(it.ok("ls cache/index/*.sqlite").len(), 5);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let it = cached_wiki(&mut seeded_rng());
    it.page("z", "", "Oolong.");
    for (pause, old, new) in [("0", "Oolong", "Sencha"), ("0.15", "Sencha", "Matcha")] {
        let script = format!(
            "sleep {pause}; okf-search {old} wiki >/dev/null; cp -p wiki/z.md was; sed s/{old}/{new}/ was > wiki/z.md
             touch -r was wiki/z.md; sleep {pause}; okf-search {new} --map .id wiki"
        );
        assert_eq!(it.ok(&script), ["z"]);
    }
}

#[test]
fn a_damaged_unwritable_or_crowded_cache_changes_nothing() {
    let it = cached_wiki(&mut seeded_rng());
    let script = questions(&id(3));
    let right = it.text(&format!("export OKF_NO_INDEX=1; {script}"));
    assert!(!it.path("cache").exists());
    it.write("ask", &script);
    it.ok("for n in $(seq 20); do bash ask > out$n & done; wait");
    (1..=20).for_each(|number| assert_eq!(it.read(&format!("out{number}")), right));
    for damage in [
        "for f in cache/index/*.sqlite; do LC_ALL=C sed -i s/refund/defund/g $f; done",
        "for f in cache/index/*.sqlite; do truncate -s 20000 $f; done",
        "for f in cache/index/*.sqlite; do echo rubbish > $f; done",
        &format!("chmod -R a-w cache; if {AS_A_USER} touch cache/probe; then exit 1; fi"),
        "chmod -R u+w cache; rm -r cache; touch cache",
    ] {
        it.ok(&format!("bash ask >/dev/null; {damage}"));
        assert_eq!(
            it.text(&format!("{AS_A_USER} bash -e ask")),
            right,
            "{damage}"
        );
    }
}
