//! Other programs: Spark, a terminal, and strace.

use super::setting;
use crate::recipes::assert_same_as_one_scan;
use crate::scratch::Scratch;

#[test]
#[ignore = "needs Spark"]
fn spark_shares_a_scan() {
    let prepare = |it: Scratch| {
        it.with("PYSPARK_PYTHON", &setting("PYTHON"))
            .with("SPARK_LOCAL_IP", "127.0.0.1")
    };
    let spark = "\"$PYSPARK_PYTHON\" \"$CHECKOUT/examples/recipes/spark.py\" okf-pairs";
    assert_same_as_one_scan(
        prepare,
        &format!(
            "okf-ls wiki | {spark} > shared; okf-pairs wiki | cmp - shared; okf-flag -w shared"
        ),
    );
}

#[test]
#[ignore = "needs script, of util-linux"]
fn paths_hand_a_terminal_no_control_character() {
    let it = Scratch::wiki(&[("a\u{9b}2J", "")]);
    let shown = it.text("script -qec 'okf-ls --format paths wiki' /dev/null");
    assert!(
        shown.contains("2J") && !shown.contains('\u{9b}'),
        "{shown:?}"
    );
}

#[test]
#[ignore = "needs strace"]
fn a_reply_opens_its_page_sidecar_and_ledger_three_times_at_most() {
    let it = Scratch::wiki(&[("other", "See [fees](fees.md).")]);
    // To tell a wiki's language, nine of its pages are opened once more, and here that would be all of them.
    it.write("wiki/okf.yaml", "root: true\nlanguage: en\n");
    it.write(
        "sources/fees.md",
        "Tea costs 2 euros.\n\nCake costs 4 euros.\n",
    );
    it.ok("okf-chunk --root wiki sources | okf-ground | okf-draft --whole | okf-apply");
    it.write("first", "=== fees\n---\ntype: Note\ntitle: Fees\ndescription: Prices.\n---\nTea costs 2 euros.^[fees.md:1]\n");
    it.write(
        "second",
        "=== fees # Cake\nCake costs 4 euros.^[fees.md:3]\n",
    );
    it.ok("okf-submit --root wiki -w < first");
    it.ok("strace -f -qq -o trace -e trace=open,openat okf-submit --root wiki -w < second");
    it.has("wiki/fees.md", "Cake costs 4 euros.");
    let trace = it.read("trace");
    for file in [
        "wiki/fees.md\"",
        ".claims/fees.json\"",
        ".ledger/fees.json\"",
    ] {
        let opens = trace.lines().filter(|line| line.contains(file)).count();
        assert!((1..=3).contains(&opens), "{file}: {opens}");
    }
}
