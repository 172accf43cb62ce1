//! The figures of a report: attesting them, filling them in, and what the other tools make of them.

use crate::scratch::{NONE, Scratch};

pub const ATTEST: &str = "okf-bind --report report.md | okf-run --sqlite db | okf-attest";
const REGIONS: &str = "SELECT column1 AS region, column2 AS net, column3 AS share FROM (VALUES \
    ('EU', 310400.5, 0.2514), ('North America', 924166.5, 0.7486), ('Asia', NULL, 0)) WHERE :year = 2026";

/// An SQLite computation of a `year`, with further frontmatter.
pub fn computation(it: &Scratch, id: &str, front: &str, sql: &str) {
    let head = "type: Attested Computation\nruntime: sqlite\nparameters: [{name: year, type: integer, default: 2026}]";
    it.write(
        &format!("wiki/{id}.md"),
        format!("---\n{head}\n{front}\n---\n# Computation\n\n```sql\n{sql}\n```\n"),
    );
}

fn books() -> Scratch {
    let it = Scratch::wiki(&[("notes", "Notes.\n")]);
    it.write("db", "");
    computation(
        &it,
        "revenue",
        "unit: USD",
        "SELECT CASE :year WHEN 2026 THEN 1234567 ELSE -469.58 END",
    );
    computation(&it, "regions", "unit: {net: EUR, share: ratio}", REGIONS);
    computation(&it, "plain", "", "SELECT 0.08 WHERE :year");
    it
}

/// The code of each verdict on a report.
pub fn codes(it: &Scratch, report: &str) -> Vec<String> {
    it.write("report.md", report);
    it.ok(&format!("{ATTEST} --map .code || true"))
}

fn reason(it: &Scratch, report: &str) -> String {
    it.write("report.md", report);
    it.exits(1, &format!("{ATTEST} --map .reason"), "")
        .join("\n")
}

#[test]
fn a_figure_is_its_result_rounded_with_its_sign_scale_and_unit() {
    let it = books();
    for (shown, address, code) in [
        ("$1.2M", "revenue.md?year=2026", "ok"),
        ("**USD 1,234,567**", "revenue.md", "ok"),
        ("1.23 million dollars", "revenue", "ok"),
        ("($470)", "revenue.md?year=2025", "ok"),
        ("$−469.58", "revenue.md?year=2025", "ok"),
        ("$469.58", "revenue.md?year=2025", "value-mismatch"),
        ("$(470)", "revenue.md?year=2025", "ok"),
        ("~$1.2M", "revenue.md", "ok"),
        ("0.310 Mio €", "regions.md#net&region=EU", "ok"),
        ("1.235 Mio", "revenue.md", "value-ambiguous"),
        ("$1.3M", "revenue.md", "value-mismatch"),
        ("$1.2B", "revenue.md", "value-mismatch"),
        ("$1,200,000", "revenue.md", "value-mismatch"),
        ("€1.2M", "revenue.md", "unit-mismatch"),
        ("$1.2M CAD", "revenue.md", "unit-mismatch"),
        ("$?.?M", "revenue.md", "blank"),
        ("310.400,5 €", "regions.md#net&region=EU", "ok"),
        ("€310,400", "regions.md#net&region=EU", "ok"),
        ("€310,401", "regions.md#net&region=EU", "ok"),
        ("€310.400", "regions.md#net&region=EU", "value-ambiguous"),
        ("75%", "regions.md#SHARE&region=North%20America", "ok"),
        (
            "0.75%",
            "regions.md#share&region=North%20America",
            "value-mismatch",
        ),
        ("-0%", "regions.md#share&region=Asia", "value-mismatch"),
        ("€0", "regions.md#net&region=Asia", "value-null"),
        ("€0", "regions.md#net&region=Mars", "row-missing"),
        ("€310k", "regions.md#net", "row-ambiguous"),
        ("€310k", "regions.md#gross&region=EU", "column-missing"),
        ("8%", "plain.md", "value-mismatch"),
        ("8", "revenu.md", "run-failed"),
        ("8", "revenue.md?yr=2026", "run-failed"),
        ("8", "regions.md#net&region=North America", "run-failed"),
    ] {
        assert_eq!(
            codes(&it, &format!("It was [{shown}](wiki/{address}).\n")),
            [code],
            "{shown} {address}"
        );
    }
    assert!(
        reason(&it, "[€310.400](wiki/regions.md#net&region=EU)")
            .contains("could be 310.400 or 310400")
    );
    assert_eq!(
        reason(&it, "[€0](wiki/regions.md#net&region=Mars)"),
        "the result has no row where region = Mars"
    );
    assert!(reason(&it, "[8%](wiki/plain.md)").contains("unit: ratio"));
}

#[test]
fn what_touches_a_link_is_part_of_its_figure_and_no_slip_hides_one() {
    let it = books();
    for (report, code) in [
        ("$[1.2](wiki/revenue.md)M", "ok"),
        ("[$1,234,567](wiki/revenue.md) million", "value-mismatch"),
        ("€[1,234,567](wiki/revenue.md)", "unit-mismatch"),
        ("[0.25](wiki/regions.md#share&region=EU)%", "value-mismatch"),
        ("A loss of -[$1.2M](wiki/revenue.md)", "run-failed"),
        (
            "<td><a href=\"wiki/revenue.md?year=2026\">$9</a></td>",
            "value-mismatch",
        ),
        ("[$9] (wiki/revenue.md?year=2026)", "run-failed"),
        ("<!-- okf-attest wiki/regions.md -->", "run-failed"),
    ] {
        assert_eq!(codes(&it, report), [code], "{report}");
    }
    it.write(
        "report.md",
        "Why $[?.?](wiki/revenue.md)M? In 2026? In USD?\n",
    );
    assert_eq!(
        it.text(&format!("{ATTEST} --fill")),
        "Why $[1.2](wiki/revenue.md)M? In 2026? In USD?\n"
    );
    for (left, said) in [
        ("$?.?M.", "a blank is left"),
        ("[? orders](wiki/revenue.md)", "not attested"),
    ] {
        it.write("report.md", format!("[$?](wiki/revenue.md)\nand {left}\n"));
        assert_eq!(
            it.exits(
                1,
                &format!("{ATTEST} --fill"),
                &format!("report.md:2: {said}")
            ),
            NONE
        );
    }
}

#[test]
fn the_head_of_a_table_names_its_column_and_gives_its_unit() {
    let it = books();
    computation(
        &it,
        "t",
        "unit: USD",
        "SELECT '02134' AS zip, 100000 AS revenue_usd, 60000 AS cost_usd WHERE :year",
    );
    for (head, row, code) in [
        ("Zip code | Costs | Revenues", "02134 | $60k | $100k", "ok"),
        (
            "Zip | Costs | Revenues",
            "02134 | $100k | $60k",
            "value-mismatch",
        ),
        ("Zip | Revenue | Cost ($'000)", "02134 | 100,000 | 60", "ok"),
        (
            "Zip | Revenue | Spent",
            "02134 | 100,000 | 60,000",
            "column-missing",
        ),
        (
            "Zip | Revenue | Cost in 2025",
            "02134 | 100,000 | 60,000",
            "period-mismatch",
        ),
        (
            "zip | Revenue in millions of USD | Cost ($k)",
            "02134 | 0.1 | 60",
            "ok",
        ),
        (
            "zip | Revenue ($M) | Cost",
            "02134 | 100,000 | 60,000",
            "value-mismatch",
        ),
        (
            "zip | Revenue (€) | Cost",
            "02134 | 100,000 | 60,000",
            "unit-mismatch",
        ),
        (
            "zip | Revenue | Cost",
            "2134 | 100,000 | 60,000",
            "row-extra",
        ),
    ] {
        assert_eq!(
            codes(
                &it,
                &format!("<!-- okf:attest wiki/t.md -->\n| {head} |\n|-|-|-|\n| {row} |\n")
            ),
            [code],
            "{head}: {row}"
        );
    }
    it.write("report.md", "<!-- okf:attest wiki/regions.md -->\n| Region | Net (€k) | Share % |\n|-|-|-|\n| ? | ? | ?.? |\n");
    assert!(
        it.text(&format!("{ATTEST} --fill"))
            .ends_with("| EU | 310 | 25.1 |\n| North America | 924 | 74.9 |\n| Asia | — | 0.0 |\n")
    );
}

#[test]
fn a_unit_that_is_not_declared_is_unchecked_and_an_exact_value_stays_exact() {
    let it = books();
    it.write("report.md", "---\ntitle: Q2\n---\r\n\r\nSee [the query](wiki/plain.md), [2026](wiki/notes.md) and `[5](wiki/plain.md)`:\r\n[$0.08](wiki/plain.md).\r\n");
    assert_eq!(
        it.ok(&format!(
            "{ATTEST} --allow unchecked --map '[.report_line, .shown, .checks.unit, .value]'"
        )),
        [r#"[6,"$0.08","unchecked",0.08]"#]
    );
    assert_eq!(
        it.exits(1, &format!("{ATTEST} --map .code"), ""),
        ["unchecked"]
    );
    it.exits(
        1,
        "okf-bind wiki/revenue.md | okf-run --sqlite db | okf-attest --value '$1.2M'",
        "",
    );
}

#[test]
fn each_distinct_query_runs_once_and_with_the_values_of_the_link() {
    let it = books();
    it.write("report.md", "[$1.2M](wiki/revenue.md) [$1M](wiki/revenue.md?year=2026) [$1.2M](wiki/revenue.md?year=2025)\n");
    it.ok("okf-bind --report report.md | okf-run --exec 'tee -a asked | okf-run --sqlite db'");
    assert_eq!(it.read("asked").lines().count(), 2);
    it.lacks("asked", "1.2M");
    let swapped = ATTEST.replacen('|', "| sed 's/\"year\":2025/\"year\":2026/' |", 1);
    assert_eq!(
        it.exits(1, &format!("{swapped} --map .code"), ""),
        ["ok", "ok", "parameters-mismatch"]
    );
}

#[test]
fn a_table_is_the_whole_result_in_any_order() {
    let it = books();
    let table = |rows: &str| {
        format!(
            "<!-- okf:attest wiki/regions.md?year=2026 -->\n| Region | Net revenue | Share |\n|---|--:|--:|\n{rows}"
        )
    };
    let (eu, america, asia) = (
        "| **EU** | €310k | 25% |\n",
        "North America | €924k | 75%\n",
        "| Asia | — | 0% |\n",
    );
    for (rows, code) in [
        ([asia, america, eu].concat(), "ok"),
        ([eu, america].concat(), "row-missing"),
        ([eu, america, asia, eu].concat(), "row-extra"),
        (
            [eu, america, asia, "| Total | €1.2M | 100% |\n"].concat(),
            "row-extra",
        ),
        ([eu, america, "| Asia | €0 | 0% |\n"].concat(), "value-null"),
        (
            [
                "| EU | €924k | 25% |\n| North America | €310k | 75% |\n",
                asia,
            ]
            .concat(),
            "value-mismatch",
        ),
        (
            ["| EU | | 25% |\n", america, asia].concat(),
            "value-mismatch",
        ),
    ] {
        assert_eq!(codes(&it, &table(&rows)), [code], "{rows}");
    }
    assert_eq!(
        codes(
            &it,
            "<!-- okf:attest wiki/regions.md -->\n\nWords.\n\n| a |\n|---|\n"
        ),
        ["run-failed"]
    );
    assert_eq!(
        codes(&it, "<!-- okf:attest -->\n| a |\n|---|\n"),
        ["run-failed"]
    );
}

#[test]
fn fill_writes_each_blank_and_outdated_figure_in_its_own_form_or_prints_nothing() {
    let it = books();
    computation(
        &it,
        "named",
        "",
        "SELECT 'a|b*' AS name, 1200 AS n UNION ALL SELECT 'ü', 7 WHERE :year",
    );
    let report = |[a, b, c, d, rows]: [&str; 5]| {
        format!(
            "Up to [{a}](wiki/revenue.md), [**{b}**][r] and [{c}](wiki/revenue.md?year=2025).\r\n\r\n\
             <!-- okf:attest wiki/regions.md -->\r\n| share | region |\r\n|---|---|\r\n| 0% | Asia |\r\n| {d} | EU |\r\n| 75% | North America |\r\n\r\n\
             <!-- okf:attest wiki/named.md -->\r\n| name | n |\r\n|---|---|\r\n{rows}\r\n[r]: wiki/revenue.md\r\n"
        )
    };
    let filled = report([
        "$1.2M",
        "1,234,567",
        "-$470",
        "25.1%",
        "| a\\|b\\* | 1,200 |\r\n| ü | 7 |\r\n",
    ]);
    it.write(
        "report.md",
        report(["$?.?M", "?,???", "+$12", "19.0%", "| ? | ?,??? |\r\n"]),
    );
    assert_eq!(it.text(&format!("{ATTEST} --fill")), filled);
    assert_eq!(
        it.exits(
            2,
            &format!("{} --fill", ATTEST.replacen('|', "| sed 1d |", 1)),
            "report.md:1: no run attests"
        ),
        NONE
    );
    assert_eq!(codes(&it, &filled), ["ok"; 5]);
    it.write(
        "report.md",
        "[$?](wiki/revenue.md)\n[€?](wiki/regions.md#net&region=Asia)\n",
    );
    assert_eq!(
        it.exits(
            1,
            &format!("{ATTEST} --fill"),
            "report.md:2: not attested: `net` is NULL"
        ),
        NONE
    );
    it.write("report.md", "[?%](wiki/plain.md)\n");
    assert_eq!(
        it.exits(1, &format!("{ATTEST} --fill"), "declares no unit"),
        NONE
    );
}

#[test]
fn bare_amounts_are_not_years_dates_or_list_numbers() {
    let it = books();
    it.write(
        "report.md",
        "# Q2 2026\n\n## 2. Up 8%\n\n1. On 3 March 2026, 2026-06-30 and in FY2025/26 we made [$1.2M](wiki/revenue.md?year=2026).[^1]\n\
         2. See Table 3, the 4th [note](wiki/notes.md?v=77), `LIMIT 10` and https://example.com/42.\n\n\
         We hope for €150k, [$2,026](wiki/notes.md) and 37 new customers.\n\n| a | b |\n|---|---|\n| EU | 12.5% |\n\n[^1]: A note.\n",
    );
    assert_eq!(
        it.ok("okf-bind --report report.md --bare --map '\"\\(.report_line) \\(.shown)\"'"),
        ["3 8%", "8 €150k", "8 $2,026", "8 37", "12 12.5%"]
    );
}

#[test]
fn the_other_tools_know_both_forms() {
    let it = books();
    let body = "Made [€310k](regions.md?year=2026#net&region=EU).\n\n<!-- okf:attest /regions.md?year=2026 -->\n| region |\n|---|\n| EU |\n| Asia |\n| North America |\n";
    it.page("q2", "", body);
    assert_eq!(
        it.ok("okf-links --to regions --map .state wiki"),
        ["ok", "ok"]
    );
    assert_eq!(
        it.ok("okf-lint --level orphan=off --where '.id == \"q2\"' wiki"),
        NONE
    );
    it.ok("okf-mv wiki/regions.md 'wiki/by region/net.md' -w");
    it.has(
        "wiki/q2.md",
        "[€310k](by%20region/net.md?year=2026#net&region=EU)",
    );
    it.has(
        "wiki/q2.md",
        "<!-- okf:attest /by%20region/net.md?year=2026 -->",
    );
    it.ok("okf-init . && okf-set --verify --by human:ann 'wiki/by region/net.md' -w && make attest REPORT=wiki/q2.md RUN='--sqlite db' && okf-site --out public wiki");
    let html = it.text("cat $(grep -rl 'Where the figures come from' public --include '*.html')");
    assert!(
        html.contains(": net where region = EU</td><td>year = 2026</td>")
            && !html.contains("class=\"broken\""),
        "{html}"
    );
    it.page(
        "q2",
        "",
        "[5](revenue.md?yr=1) and [words](revenue.md#nothing)\n\n<!-- okf:attest gone.md -->\n",
    );
    assert_eq!(
        it.ok("okf-lint --level orphan=off --where '.id == \"q2\"' --map .rule wiki | sort"),
        [
            "\"anchor-missing\"",
            "\"figure-invalid\"",
            "\"link-missing\""
        ]
        .map(|it| it.trim_matches('"'))
    );
}
