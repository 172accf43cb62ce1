//! What the import makes of a source's markup and TeX.

use crate::ingest::ingested;
use crate::scratch::{BY_SECTION, NONE, Scratch};

#[test]
fn what_a_source_only_shows_never_becomes_live() {
    let shown = "Link with [[Other page]] or [this](other.md), and cite as ^[paper.md:3] or [^1].\n\n\
        Contradiction severity: hard\nStatus: Unresolved — flagged for review\n\n<!-- okf:index --> 100%% <script>x</script> %%\n";
    for name in ["shown.md", "shown.txt"] {
        let it = ingested(name, shown);
        assert_eq!(
            it.ok("okf-lint --level orphan=off wiki; okf-pairs --flagged wiki"),
            NONE
        );
        assert!(
            it.ok("okf-claims --map .statement wiki")[0]
                .starts_with("Link with [[Other page]] or ")
        );
    }
}

#[test]
fn a_terminals_colours_are_no_part_of_the_text() {
    let it = ingested("session.txt", "\x1b[32mAll tests passed.\x1b[0m\n");
    assert_eq!(
        it.ok("okf-claims --map .statement wiki"),
        ["All tests passed."]
    );
}

#[test]
fn what_markup_means_comes_through() {
    for (name, source, shown) in [
        ("a.md", "# A\n\n- [x] Order tins\n", "- ☑ Order tins[^a]"),
        (
            "a.md",
            "# A\n\nUse the [tool][t].\n\n# B\n\n[t]: https://t.invalid\n",
            "[tool](<https://t.invalid>)",
        ),
        (
            "a.html",
            "<h1>A</h1><p>10<sup>3</sup> for <del>59</del> 49</p>",
            "10^3 for ~~59~~ 49",
        ),
        (
            "a.txt",
            "Sales: we launch in April\nStock: the tins are late\n",
            "- Sales: we launch in April[^a]\n- Stock:",
        ),
        ("a.md", "# A\n\n礼品卡不能\n退款。\n", "不能退款"),
        (
            "a-lock.py",
            "# -*- coding: utf-8 -*-\n'''Locks.'''\ndef take(\n  name,\n):\n  '''Waits.\n\n  type of lock\n  '''\n",
            "Locks.[^a-lock]\n\n- `def take(name)`: Waits.[^a-lock]\n\n[^",
        ),
    ] {
        let pages = ingested(name, source)
            .tree("wiki")
            .into_iter()
            .filter(|(file, _)| file.ends_with(".md"))
            .map(|it| it.1)
            .collect::<String>();
        assert!(pages.contains(shown), "{pages}");
    }
}

#[test]
fn tex_comes_through_as_it_was_written() {
    let formulas = [
        r"$\bar{x} = \frac{1}{n}\sum_{i} w_{i} x_{i}$",
        r"$a*b*c < d$",
        r"$$n! X = \{1, 2\} \\ y_1 * y_2$$",
        r"\(\alpha_1 \le \beta_2\)",
    ];
    let source = format!(
        "# Sums\n\n{}\n",
        formulas.map(|it| format!("It is {it} here.")).join("\n\n")
    );
    for (import, page) in [
        (BY_SECTION, "concepts/sums"),
        (crate::scratch::IMPORT, "references/sums"),
    ] {
        let it = Scratch::wiki(&[]);
        it.write("sources/sums.md", &source);
        it.ok(import);
        formulas
            .iter()
            .for_each(|tex| it.has(&format!("wiki/{page}.md"), tex));
        it.assert_sound();
    }
}

#[test]
fn a_formula_of_several_lines_stays_whole() {
    let source = "# Sums\n\nThe text is ~~short~~ long enough.\n\n$$\na = b % the start\n+ c_1\n=\n\n\\frac{1}{2}.\n$$\n\n\
        \\begin{equation}\na_{i} * b_{j} * c\n- d\n\\end{equation}\n\n$$\ny\n=\n2\n$$\n\nSo $\\mathcal{F}[f](x)$ is linear.\n\nPay $5 at [the shop](https://a.example), or US$9.\n";
    let it = ingested("sums.md", source);
    let whole = Scratch::wiki(&[]);
    whole.write("sources/sums.md", source);
    whole.ok(crate::scratch::IMPORT);
    for (it, page) in [
        (&it, "wiki/concepts/sums.md"),
        (&whole, "wiki/references/sums.md"),
    ] {
        it.has(page, "$$ a = b + c_1 = \\frac{1}{2}. $$");
        it.has(
            page,
            "\\begin{equation} a_{i} * b_{j} * c - d \\end{equation}",
        );
        it.has(page, "$$ y = 2 $$");
        it.has(page, "[the shop](<https://a.example>)");
        it.has(page, "$\\mathcal{F}[f] (x)$");
        it.has(page, "is ~~short~~ long");
        it.assert_sound();
    }
}

#[test]
fn a_formula_is_told_from_the_words_prices_and_links_around_it() {
    let source = "# M\n\nSo $$\nk\n=\nl\n$$ holds.\n\nTake $b[0][1]$ from [1].\n\n\
        From $5 to [$10](https://a.example/c) a seat.\n\nIt is rated $$\n\n## Next\n\nSo is this $$ one.\n\n[1]: https://a.example/p\n";
    let it = ingested("m.md", source);
    assert_eq!(
        it.ok("okf-ls --map .id wiki/concepts"),
        ["concepts/m", "concepts/next"]
    );
    it.has("wiki/concepts/m.md", "So $$ k = l $$ holds.");
    it.has(
        "wiki/concepts/m.md",
        "$b[0] [1]$ from [1](<https://a.example/p>)",
    );
    it.has("wiki/concepts/m.md", "[$10](<https://a.example/c>)");
}
