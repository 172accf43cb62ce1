//! What the words around a figure say of it, and what `make attest` demands of a report.

use crate::report::{ATTEST, codes, computation};
use crate::scratch::{NONE, Scratch};

fn books() -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write("db", "");
    computation(
        &it,
        "sales",
        "unit: EUR",
        "SELECT CASE :year WHEN 2026 THEN 400 ELSE 250 END AS sales",
    );
    computation(
        &it,
        "growth",
        "unit: ratio",
        "SELECT CASE :year WHEN 2026 THEN 0.08 ELSE -0.16 END AS growth",
    );
    computation(&it, "loss", "unit: EUR", "SELECT 70 AS loss WHERE :year");
    computation(&it, "wait", "unit: days", "SELECT 9 AS wait WHERE :year");
    computation(
        &it,
        "count",
        "title: Top 10 orders",
        "SELECT 3 AS n WHERE :year",
    );
    computation(&it, "row", "", "SELECT 10 AS jan, 30 AS mar WHERE :year");
    computation(
        &it,
        "months",
        "",
        "SELECT '2026-01' AS month, 10 AS n UNION SELECT '2026-03', 30 WHERE :year",
    );
    computation(&it, "fixed", "", "SELECT 5");
    it
}

/// Each report has links as `[TEXT](NAME?…)`, to the computations of `books`.
#[track_caller]
fn assert_codes(cases: &[(&str, &str)]) {
    let it = books();
    for (report, expected) in cases {
        assert_eq!(
            codes(&it, &report.replace("](", "](wiki/")).join(" "),
            *expected,
            "{report}"
        );
    }
}

#[test]
fn a_unit_or_a_scale_beside_a_link_must_agree() {
    assert_codes(&[
        (
            "[400](sales) euros, EUR [400](sales) and [0.4](sales) thousand euros",
            "ok ok ok",
        ),
        ("[400](sales) dollars", "unit-mismatch"),
        ("**[€400](sales)**\nUS dollars", "unit-mismatch"),
        ("USD [400](sales)", "unit-mismatch"),
        ("€[400](sales)&nbsp;CHF", "unit-mismatch"),
        ("[400](sales) (USD)", "unit-mismatch"),
        ("[400](sales) cents", "unit-mismatch"),
        ("[€400](sales) Mio.", "value-mismatch"),
        ("[€400](sales) k", "value-mismatch"),
        ("[€0.4k](sales) million", "unit-mismatch"),
        ("[0.08](growth) per cent", "value-mismatch"),
        (
            "Sales (USD): [400](sales). In all, sales in dollars were [400](sales).",
            "unit-mismatch unit-mismatch",
        ),
        (
            "| | Now |\n|-|-|\n| Sales (€k) | [0.4](sales) |\n| Sales (€k) | [400](sales) |",
            "ok value-mismatch",
        ),
        ("[3](count) M&A leads", "ok"),
        ("[9](wait) days, and [9](wait) hours", "ok unit-mismatch"),
        (
            "[3](count) T-shirts, [3](count) B2B orders and [3](count) €5 notes",
            "ok ok ok",
        ),
        (
            "| Year | Sales (€k) |\n|-|-|\n| 2026 | [400](sales) |",
            "value-mismatch",
        ),
    ]);
}

#[test]
fn a_word_of_direction_is_the_sign_of_its_figure() {
    assert_codes(&[
        (
            "Up [8%](growth), after being down [16%](growth?year=2025).",
            "ok ok",
        ),
        ("Sales were down [8%](growth).", "direction-mismatch"),
        (
            "An [8%](growth) year-on-year decline, or a [16%](growth?year=2025) YoY drop.",
            "direction-mismatch ok",
        ),
        ("It fell sharply, by [8%](growth).", "direction-mismatch"),
        (
            "Down by a full [8%](growth), it fell a sharp [16%](growth?year=2025).",
            "direction-mismatch ok",
        ),
        ("It was down [-16%](growth?year=2025).", "value-mismatch"),
        ("A decline in sales of [8%](growth).", "direction-mismatch"),
        ("Sales are down ([8%](growth)).", "direction-mismatch"),
        ("The bank declined [3](count) payments.", "ok"),
        (
            "Sales fell in the north by about [8%](growth).",
            "direction-mismatch",
        ),
        ("Sales were [8%](growth) lower.", "direction-mismatch"),
        ("It was an [8%](growth) drop.", "direction-mismatch"),
        ("Sales rose [16%](growth?year=2025).", "direction-mismatch"),
        ("Sales rose [-16%](growth?year=2025).", "direction-mismatch"),
        ("The change was [16%](growth?year=2025).", "value-mismatch"),
        (
            "Growth: [-16%](growth?year=2025), or growth of [-16%](growth?year=2025).",
            "ok ok",
        ),
        (
            "Sales fell to [€400](sales), down from [€250](sales?year=2025).",
            "ok ok",
        ),
        (
            "A loss of [€70](loss), and a loss of [€400](sales).",
            "ok direction-mismatch",
        ),
    ]);
    let it = books();
    it.write(
        "report.md",
        "Down [?%](wiki/growth?year=2025), or down [-16%](wiki/growth?year=2025).\n",
    );
    assert_eq!(
        it.text(&format!("{ATTEST} --fill")),
        "Down [16%](wiki/growth?year=2025), or down [16%](wiki/growth?year=2025).\n"
    );
    it.write("report.md", "Down [?%](wiki/growth).\n");
    assert_eq!(
        it.exits(1, &format!("{ATTEST} --fill"), "which is a rise"),
        NONE
    );
}

#[test]
fn the_period_of_a_sentence_is_that_of_its_link() {
    assert_codes(&[
        (
            "In 2026 it was [€400](sales). The year 2025 was worse.",
            "ok",
        ),
        ("In 2025 it was [€400](sales).", "period-mismatch"),
        ("FY25 brought [€400](sales?year=2026).", "period-mismatch"),
        (
            "It was [€400](sales), against [€250](sales?year=2025) in 2025.",
            "ok ok",
        ),
        (
            "In 2026 it was [€400](sales), against [€250](sales?year=2025) the year before.",
            "ok ok",
        ),
        (
            "In 2025 and 2026 it was [€250](sales?year=2025) and [€400](sales).",
            "ok ok",
        ),
        (
            "[€400](sales) in 2025 and [€250](sales?year=2025) in 2026",
            "period-mismatch period-mismatch",
        ),
        ("It was up [8%](growth) on 2025.", "ok"),
        (
            "In 2025 sales excl. VAT were [€400](sales).",
            "period-mismatch",
        ),
        (
            "On 31 December 2025 it was [€400](sales).",
            "period-mismatch",
        ),
        (
            "It was [€400](sales) (2025: [€250](sales?year=2025)), the best since 2019.",
            "ok ok",
        ),
        (
            "For 2026 it was [€400](sales) (prior year: [€250](sales?year=2025)).",
            "ok ok",
        ),
        (
            "Compared with 2025, sales in 2026 were [€250](sales?year=2025).",
            "period-mismatch",
        ),
        ("Sales in Q2 2026 were [€400](sales).", "period-mismatch"),
        (
            "After a weak Q1, the year brought [€400](sales), and we expect more in Q3.",
            "ok",
        ),
        ("## 2025\n\n- Sales: [€400](sales)", "period-mismatch"),
        (
            "Sales in 2025:\n\n<!-- okf:attest wiki/sales.md -->\n| Sales |\n|-|\n| 400 |",
            "period-mismatch",
        ),
        (
            "| | Now | Prior year |\n|-|-|-|\n| 2026 | [400](sales) | [250](sales?year=2025) |",
            "ok ok",
        ),
        (
            "In 2026-03 it was [10](months#n&month=2026-01).",
            "period-mismatch",
        ),
        (
            "| Year | Sales |\n|-|-|\n| 2025 | [400](sales) |",
            "period-mismatch",
        ),
        ("| 2025 |\n|-|\n| [400](sales) |", "period-mismatch"),
        (
            "March had [30](months#n&month=2026-03). March had [10](months#n&month=2026-01).",
            "ok period-mismatch",
        ),
        (
            "It was [5](fixed?year=2025), or [5](fixed).",
            "run-failed ok",
        ),
    ]);
}

#[test]
fn no_number_in_a_link_to_a_computation_goes_unchecked() {
    assert_codes(&[
        (
            "[[sales?year=2025|€250]] and [[sales|€999]]",
            "ok value-mismatch",
        ),
        ("| a |\n|-|\n| [[sales\\|€999]] |", "value-mismatch"),
        ("<A HREF='wiki/sales.md'>€999</A>", "value-mismatch"),
        (
            "[about 1,200 orders](count), [forty orders](count), [[count|2000 orders]]",
            "run-failed run-failed run-failed",
        ),
        (
            "[3](count): [Top 10 orders](count), [sales in 2026](sales?year=2026), [[sales]]",
            "ok",
        ),
        ("[10](row) and [30](row#mar)", "column-ambiguous ok"),
        (
            "| | Jan | Mar |\n|-|-|-|\n| N | [30](row#mar) | [30](row#mar) |",
            "label-mismatch ok",
        ),
        (
            "<!-- okf:attest wiki/sales.md -->\n| Total sales |\n|-|\n| 400 |",
            "ok",
        ),
        (
            "<!-- okf:attest wiki/sales.md -->\n| Sales cancelled |\n|-|\n| 400 |",
            "column-missing",
        ),
    ]);
}

#[test]
fn make_attest_needs_a_review_and_a_query_behind_every_amount() {
    let it = books();
    let attest = |code: i32, report: &str| {
        it.write(
            "report.md",
            format!("It was [€400](wiki/sales.md).\n\n{report}\n"),
        );
        it.exits(code, "make attest REPORT=report.md RUN='--sqlite db'", "")
            .join("\n")
    };
    it.ok("okf-init .");
    assert!(attest(2, "").contains("unverified, not human-reviewed"));
    it.ok("okf-set 'verified:={\"by\": \"human:ann\", \"at\": \"2026-06-01\"}' 'generated:={\"at\": \"2026-01-01\"}' wiki/sales.md -w");
    assert!(attest(2, "").contains("no hash and no commit"));
    it.ok("okf-set --verify --by human:ann wiki/sales.md -w");
    attest(
        0,
        "Two reasons: we hope for €450–€500 (not from the data), 30-day terms from 1–30 June, and 10 <!-- not from the data --> by 2027.",
    );
    for typed in [
        "Costs were €9.",
        "We took 2000 orders.",
        "Orders: 1987.",
        "| Tea | Orders |\n|-|-|\n| Green | 1987 |",
        "€9, against [€400](wiki/sales.md) (not from the data)",
        "We took forty orders.",
        "Costs were `€9`.",
        "So.[^1]\n\n[^1]: Of 900.",
        "€9, and €5 (not from the data)",
    ] {
        attest(2, typed);
    }
}
