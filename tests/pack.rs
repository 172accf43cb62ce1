//! `okf-pack`.

use crate::scratch::Scratch;

const TEXTS: [&str; 3] = [
    "The shelves are counted on the last Friday of each month, and any difference goes to finance.\n\n",
    "    let total = rows.iter().map(|row| row.net_cents[0x1F] * 100).sum::<i64>(); // 9f86d081884c7d65\n\n",
    "仓库每月最后一个星期五盘点库存，差额超过百分之二时须报告财务部门。\n\n",
];

fn library(text: &str) -> Scratch {
    let it = Scratch::wiki(&[]);
    for page in 0..30 {
        let sections: String = (0..4)
            .map(|section| format!("## Part {section}\n\n{}", text.repeat(3)))
            .collect();
        it.page(
            &format!("f{}/p{page}", page % 3),
            &format!("title: Page {page}"),
            &sections,
        );
    }
    it
}

#[test]
fn the_budget_holds_and_is_used_in_any_language() {
    let tokenizers = [
        tiktoken_rs::cl100k_base_singleton(),
        tiktoken_rs::o200k_base_singleton(),
    ];
    for it in TEXTS.map(library) {
        for budget in [60, 200, 700, 3000] {
            let packed = it.text(&format!("okf-pack --budget {budget} wiki"));
            let [used, by_newer] =
                tokenizers.map(|tokenizer| tokenizer.encode_ordinary(&packed).len());
            assert!(
                used.max(by_newer) <= budget && (budget < 700 || used * 10 >= budget * 7),
                "{used} of {budget}:\n{packed}"
            );
        }
    }
}

#[test]
fn every_page_is_shown_or_counted_and_the_last_line_shows_more() {
    let it = library(TEXTS[0]);
    for budget in [60, 300, 1500] {
        let packed = it.text(&format!("okf-pack --budget {budget} wiki"));
        let counted = packed
            .lines()
            .find(|line| line.contains("not shown"))
            .unwrap()
            .split(' ')
            .next()
            .unwrap();
        assert_eq!(
            packed.matches("(unverified, stable, current)").count()
                + counted.parse::<usize>().unwrap(),
            30,
            "{packed}"
        );
        assert!(
            it.text(packed.rsplit('`').nth(1).unwrap())
                .contains("Page ")
        );
    }
    it.exits(2, "okf-pack --budget 5 wiki", "too small");
}

#[test]
fn a_page_is_headed_by_its_standing() {
    let it = Scratch::shop();
    assert_eq!(
        it.ok("okf-pack wiki/metrics/margin.md")[0],
        "==> wiki/metrics/margin.md (unverified, stable, stale, review-outdated) <=="
    );
    let line = "- wiki/policies/refunds.md (human-reviewed, stable, current) Refund policy: When a customer gets their money back.";
    assert_eq!(
        it.ok("okf-search 'refund policy' -k 1 wiki | okf-pack --toc")[0],
        line
    );
}

#[test]
fn of_a_long_page_the_section_that_answers_is_kept() {
    let it = Scratch::wiki(&[(
        "a",
        &format!(
            "# Stock\n\n{}# Rooibos\n\nRooibos has no caffeine.\n",
            TEXTS[0].repeat(40)
        ),
    )]);
    assert!(
        it.text("okf-search caffeine wiki | okf-pack --budget 150")
            .contains("Rooibos has no caffeine.")
    );
}
