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
