//! Pages read on the site as they do in Obsidian and on GitHub.

use crate::scratch::{NONE, Scratch};
use crate::site::{assert_links_hold, files_with};

/// The text of the page `a`, in a wiki that has a page `b` and a picture.
fn prose(a: &str, b: &str) -> String {
    let it = Scratch::wiki(&[("a", a), ("b", b)]);
    it.write("wiki/pot.png", "picture");
    it.ok("okf-site --out public wiki");
    assert_links_hold(&it);
    let page = it.read("public/a.html");
    let (_, rest) = page.split_once("<div class=\"prose\"").unwrap();
    rest.split("</article>").next().unwrap().replace('\n', "")
}

/// What follows each opening, up to the next quotation mark.
fn values<'a>(html: &'a str, opening: &str) -> Vec<&'a str> {
    html.split(opening)
        .skip(1)
        .map(|it| it.split('"').next().unwrap())
        .collect()
}

#[test]
fn footnotes_are_numbered_as_they_are_met() {
    let html = prose(
        "One.[^z] Two.[^y] Three.[^x] Two.[^Y]\n\n[^x]: See [[b]].\n[^y]: Plain.\n[^z]: And [b](b.md).\n[^w]: Unused.\n",
        "Tea.",
    );
    assert_eq!(values(&html, "href=\"#okf:note-"), ["1", "2", "3", "2"]);
    assert_eq!(values(&html, "id=\"okf:note-"), ["1", "2", "3"]);
    assert!(
        html.find("And ") < html.find("Plain.")
            && html.find("Plain.") < html.find("See ")
            && !html.contains("Unused")
    );
    let mixed = prose(
        "One.[^n] Two.^[gone.txt:1] Three.[^m]\n\n[^m]: Last.\n[^n]: First.\n",
        "Tea.",
    );
    assert_eq!(
        [
            values(&mixed, "href=\"#okf:note-"),
            values(&mixed, "data-cite=\"")
        ],
        [vec!["1", "3"], vec!["2"]]
    );
}

#[test]
fn a_block_is_embedded_whole() {
    for (block, wanted, unwanted) in [
        (
            "> [!hint] Mind\n> It is hot.\n\n^it",
            "callout-title\">Mind</p><p>It is hot.",
            "[!hint]",
        ),
        (
            "> [!hint] Mind\n> It is hot. ^it",
            "callout-title\">Mind",
            "[!hint]",
        ),
        ("- one\n- two\n\n^it", "<li>one</li><li>two</li>", "Before"),
        ("- one\n- two\n^it", "<li>one</li><li>two</li>", "Before"),
        (
            "- one\n\t- two ^it\n\t\t- three\n\t- four",
            "<li>three</li>",
            "four",
        ),
        ("![[pot.png]]\n^it", "<img", "Before"),
        ("![a pot](pot.png) ^it", "<img", "Before"),
        ("| a |\n|---|\n| 1 |\n\n^it", "<td>1</td>", "Before"),
        ("```\ncode\n```\n\n^it", "<code>code", "Before"),
    ] {
        let html = prose("![[b#^it]]", &format!("Before.\n\n{block}\n\nAfter.\n"));
        assert!(html.contains(wanted), "{block}: {html}");
        assert!(
            [unwanted, "^it<", "After"]
                .iter()
                .all(|it| !html.contains(it)),
            "{block}: {html}"
        );
    }
}

#[test]
fn a_formula_is_right_or_is_code() {
    for (tex, wanted) in [
        ("$\\cancel{2}$", "<code>$\\cancel{2}$</code>"),
        ("$\\not{12}$", "<code>"),
        ("$\\text{5\\%}$", "<code>"),
        ("$\\color{red} x$", "<code>"),
        (
            "$$\\begin{aligned} a &= b \\\\ cd &= e \\end{aligned}$$",
            "class=\"menv-alignlike",
        ),
        (
            "$$\na\n- b % aside\n+ c\n$$",
            "<mi>a</mi><mo>−</mo><mi>b</mi><mo>+</mo>",
        ),
        ("> $$\n> a\n> - b\n> $$", "<mi>a</mi><mo>−</mo>"),
        (
            "$$\n\\nonsense\n- b % aside\n$$",
            "<code class=\"formula\">\\nonsense- b</code>",
        ),
    ] {
        let html = prose(tex, "Tea.");
        assert!(
            html.contains(wanted) && !html.contains("<li>") && !html.contains("aside"),
            "{tex}: {html}"
        );
    }
}

#[test]
fn sizes_folds_highlights_and_alignment_hold() {
    for (markdown, wanted) in [
        ("![[pot.png|100]]", "alt=\"pot.png\" width=\"100\""),
        (
            "![a pot|100x50](pot.png)",
            "alt=\"a pot\" width=\"100\" height=\"50\"",
        ),
        (
            "> [!faq]- Why?\n> So.<br>",
            "<summary class=\"callout-title\">Why?</summary><p>So.<br></p></details>",
        ),
        ("> [!tip]+\n> So.", "<details open class"),
        (
            "==**both**== and ==[[b]] too==",
            "<mark><strong>both</strong></mark> and <mark><a href=\"b.html\">b</a> too</mark>",
        ),
        (
            "If a == b, or `c==d==e`, then f === g ==",
            "If a == b, or <code>c==d==e</code>, then f === g ==",
        ),
        (
            "| a |\n|--:|\n| 1<br>2 |",
            "<td align=\"right\">1<br>2</td>",
        ),
    ] {
        let html = prose(markdown, "Tea.");
        assert!(html.contains(wanted), "{markdown}: {html}");
    }
}

#[test]
fn a_wide_diagram_is_not_shrunk_to_the_column() {
    let steps =
        Vec::from_iter((1..=7).map(|at| format!("S{at}[The step number {at}]"))).join(" --> ");
    let html = prose(&format!("```mermaid\nflowchart LR\n{steps}\n```"), "Tea.");
    assert!(values(&html, " width=\"")[0].parse::<u32>().unwrap() > 1000);
}

#[test]
fn the_prose_of_an_index_is_published_without_what_is_withheld() {
    let it = Scratch::wiki(&[("hours", "We open at nine."), ("deep/b", "Tea.")]);
    it.page("zebra", "private: true", "Hay.");
    it.page("plans/quagga", "status: draft", "Hay.");
    it.write(
        "wiki/index.md",
        "# Welcome\n\nRead the hours first. %% zebra %%\n\n- [Hours](hours.md) - when\n- [[zebra]] - stripes\n  - more stripes\n\n\
         ## Quagga plans\n\n| Quagga |\n|---|\n| [Plans](plans/) |\n",
    );
    it.write("wiki/deep/index.md", "These are the deep ones.\n");
    it.write("wiki/plans/index.md", "All on the quagga.\n");
    it.exits(
        0,
        "okf-index -w wiki; okf-site --out public wiki",
        "called index.md, in a folder with no other published page: wiki/plans/index.md",
    );
    ["Read the hours first.", "Hours</a> - when"]
        .iter()
        .for_each(|words| it.has("public/index.html", words));
    it.has("public/deep/index.html", "These are the deep ones.");
    assert_eq!(
        ["zebra", "stripes", "quagga"]
            .map(|words| files_with(&it, words))
            .concat(),
        NONE
    );
    assert_links_hold(&it);
    it.ok("okf-ls --where '.id == \"hours\"' wiki | okf-site --out public");
    it.lacks("public/index.html", "Read the hours");
    it.write(
        "wiki/index.md",
        "---\nprivate: true\n---\nRead the hours first.\n",
    );
    it.exits(
        0,
        "okf-site --out public wiki",
        "marked private: wiki/index.md",
    );
    it.lacks("public/index.html", "Read the hours");
}

#[test]
fn a_note_may_be_called_log() {
    let it = Scratch::wiki(&[
        ("cabin/log", "It is of pine."),
        ("a", "See the [log](cabin/log.md)."),
    ]);
    it.write("wiki/log.md", "# Log\n\n- 2026-01-02 Wrote on the zebra.\n");
    it.exits(
        0,
        "okf-site --review --out public wiki",
        "in the form of a log, which may name any page: wiki/log.md",
    );
    it.has("public/a.html", "href=\"cabin/log.html\"");
    assert_eq!(files_with(&it, "zebra"), NONE);
}

#[test]
fn only_the_attachments_of_published_text_are_published() {
    let links = "[Map](files/map%201.pdf#page=2), ![[rota.csv]], [x](files/app.html), [[raw/zebra1.pdf]], [y](../zebra2.pdf), \
        [z](private/zebra3.pdf), [w](shut/zebra4.pdf), [v](zebra5.pdf), [u](zebra6.pdf). %% [[zebra7.pdf]] %%\n\n[^unused]: [[zebra8.pdf]] <video src=\"zebra8.pdf\"></video>\n";
    let it = Scratch::wiki(&[]);
    it.page("a", "sources: [{id: s, resource: zebra6.pdf}]", links);
    it.page("hidden", "private: true", "[[zebra9.pdf]]");
    it.write("wiki/shut/index.md", "---\nprivate: true\n---\n");
    it.write(".gitignore", "zebra5.pdf\n");
    for (at, folder) in (1..).zip([
        "wiki/raw",
        ".",
        "wiki/private",
        "wiki/shut",
        "wiki",
        "wiki",
        "wiki",
        "wiki",
        "wiki",
    ]) {
        it.write(&format!("{folder}/zebra{at}.pdf"), "%PDF stripes");
    }
    it.write("wiki/files/map 1.pdf", "%PDF the map");
    it.write("wiki/files/app.html", "<script>stripes</script>");
    it.write(
        "wiki/rota.csv",
        format!("who,token\nAnn,ghp_{}\n", "aB3x".repeat(9)),
    );
    it.commit();
    it.exits(
        0,
        "okf-site --out public wiki",
        "1 linked file of a kind that is not published: wiki/files/app.html",
    );
    it.has("public/a.html", "/map%201.pdf#page=2\">Map</a>");
    assert_eq!(
        [
            files_with(&it, "%pdf the map").len(),
            files_with(&it, "who,token").len()
        ],
        [1, 1]
    );
    assert_eq!(
        [files_with(&it, "stripes"), files_with(&it, "ab3xab3x")].concat(),
        NONE
    );
}

#[test]
fn no_text_is_lost_or_moved() {
    for (markdown, other, wanted) in [
        ("Match [^a-z] in grep.", "", "Match [^a-z] in grep."),
        ("One[^1] two[^2].\n\n[^1]: Kept.\n", "", "Kept."),
        (
            "One[^1].\n\n[^1]: Note.\n[^2]: Unused.\n\nMiddle.\n",
            "",
            "</p><p>Middle.</p><div class=\"note\"",
        ),
        (
            "![[b#^it]]",
            "Open[^a]. ^it\n\n[^a]: In *summer*.\n",
            "(In summer.)",
        ),
        (
            "![[b#One]]",
            "## One\n\n![[b#Two]]\n\n## Two\n\nInner.\n",
            "<p>Inner.</p></div>",
        ),
        (
            "<iframe src=\"https://video.example/1\"></iframe>",
            "",
            "<a href=\"https://video.example/1\">",
        ),
        (
            "See www.tea.example.",
            "",
            "<a href=\"http://www.tea.example/\">www.tea.example</a>.",
        ),
        ("$\\overline{A+B}$", "", "stretchy=\"true\">‾"),
        (
            "$`a~b`$",
            "",
            "<mi>a</mi><mtext>&nbsp;</mtext><mi>b</mi></math>",
        ),
        (
            "$\\operatorname{a<b}$ $\\operatorname*{max}_x$",
            "",
            "</code> <code>",
        ),
    ] {
        let html = prose(markdown, other);
        assert!(html.contains(wanted), "{markdown}: {html}");
    }
}

#[test]
fn no_form_of_an_index_or_a_log_tells_of_a_private_page() {
    let it = Scratch::wiki(&[("a", "Tea.")]);
    it.page("zebra", "private: true", "Hay.");
    it.write(
        "wiki/index.md",
        "---\nstatus: deprecated\n---\nWelcome.\n\n[[zebra]] - stripes\nand stripes\n\n- [[a]] - tea\n- [[zebra]]\n\n  Its stripes.\n- Stripes\n\n  [[zebra]]\n\n\
         > [!info] [[zebra]]\n>\n> Stripes.\n\n**[[zebra]]**\n\nStripes.\n\n<dl><dt><a href=\"zebra.md\">Z</a></dt>\n<dd>Stripes</dd></dl>\n\n\
         - [[zebra]]\n\n  ### Stripes\n\nMore.\n\n## Stripes\n\n- [[zebra]]\n\n---\n\nGoodbye.\n\n\
         ### [[zebra]]\n\nStripes.\n",
    );
    for (at, day) in ["January 2, 2026", "02.01.2026", "2026年1月2日"]
        .iter()
        .enumerate()
    {
        it.write(
            &format!("wiki/{at}/log.md"),
            format!("## {day}\n\nWrote on stripes.\n"),
        );
    }
    it.write("wiki/3/log.md", "- Jan 5: wrote on stripes.\n");
    it.exits(
        0,
        "okf-site --out public wiki",
        "index.md: left out what it says of pages",
    );
    [
        "Welcome.",
        "More.",
        "Goodbye.",
        "</a> - tea",
        "No longer in force",
    ]
    .iter()
    .for_each(|words| it.has("public/index.html", words));
    assert_eq!(files_with(&it, "stripes"), NONE);
}

#[test]
fn a_footnote_quotes_no_source_wherever_its_mark_stands() {
    for body in [
        "## Head[^1]\n\nTea.",
        "| Head[^1] |\n|---|\n| a |",
        "Tea.[^a]\n\n[^a]: A remark.[^1]",
        "Tea.\n\n[^u]: Unused.[^2]",
    ] {
        let notes = "[^1]: [[s]] L1-1 — \"The zebra.\"\n[^2]: The zebra, in [x](zebra.pdf).\n";
        let it = Scratch::wiki(&[("a", &format!("{body}\n\n{notes}"))]);
        it.write("sources/s.md", "The zebra.\n");
        it.write("wiki/zebra.pdf", "%PDF");
        it.ok("okf-site --out public wiki");
        assert_eq!(files_with(&it, "zebra"), NONE, "{body}");
    }
}

#[test]
fn a_file_is_published_only_if_the_cleaned_page_refers_to_it() {
    let hidden = "<template><a href=\"z.pdf\">z</a> <img src=\"z.png\"></template>\n\n<textarea><a href=\"z.pdf\">z</a></textarea>\n\n\
        <noscript><a href=\"z.pdf\">z</a></noscript>\n\n![[b#Shown]]";
    let it = Scratch::wiki(&[
        ("a", hidden),
        (
            "b",
            "## Shown\n\n<a href=\"R%26D's.pdf\">It</a> and [[R&D's.pdf]]",
        ),
    ]);
    ["z.pdf", "z.png"]
        .iter()
        .for_each(|file| it.write(&format!("wiki/{file}"), "stripes"));
    it.write("wiki/R&D's.pdf", "%PDF");
    it.ok("okf-site --out public wiki");
    assert_eq!(
        (
            files_with(&it, "stripes").len(),
            files_with(&it, "%pdf").len()
        ),
        (0, 1)
    );
    assert_eq!(
        values(&it.read("public/a.html"), "href=\"-/files/").len(),
        2
    );
}
