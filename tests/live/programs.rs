//! Spark.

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
