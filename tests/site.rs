//! `okf-site`. What takes a browser is in `live/browser.rs`.

use crate::scratch::{NONE, Scratch};

pub const HOSTILE: &str = r#"---
type: <img src=x onerror=alert(1)>
title: Hostile </title><script>alert(2)</script>
description: '"><svg onload=alert(3)>'
tags: ['"><script>alert(4)</script>']
home: javascript:alert(5)
generated: { by: <script>alert(6)</script> }
sources: [{ id: s, resource: 'javascript:alert(7)', title: <script>alert(8)</script> }]
---
<script>alert(9)</script><iframe src="http://127.0.0.1:9/"></iframe><style>body{display:none}</style>

<img src="http://127.0.0.1:9/a.png" onerror="alert(10)"> ![x](http://127.0.0.1:9/b.png) ![" onload="alert(11)](none.png)

[a](javascript:alert(12)) <a href=" JaVaScript:alert(13)">b</a> [c](data:text/html,x) [[x|<b onclick=alert(14)>]].[^s]

<form action="x"><button formaction="javascript:alert(15)">d</button></form><meta http-equiv="refresh" content="0;url=x">

$\text{<img src=x onerror=alert(16)>} \operatorname{</math><script>alert(17)</script>}$

## "><script>alert(18)</script>

```"><script>alert(19)</script>
</pre><script>alert(20)</script>
```

```mermaid
flowchart TD
  A["<script>alert(21)</script>"] --> B
```

<div title='

[[hostile|' onmouseover=alert(22) ']] and <p style="position:fixed">e</p>
"#;

/// The shop with its sources compiled, a contradiction flagged, and then a source edited.
pub fn aged_shop() -> Scratch {
    let it = Scratch::shop();
    it.ok("for reply in replies/{2-handbook,3-warehouse-notes,4-wholesale}.md; do
             okf-submit --root wiki --task $(okf-todo --op read --limit 1 wiki | okf-brief --map .task --format text) -w < $reply
           done; okf-ls --since HEAD wiki | okf-pairs | okf-flag -w");
    it.commit();
    it.replace("sources/handbook.md", "40 euros", "55 euros");
    it
}

#[track_caller]
pub fn assert_links_hold(it: &Scratch) {
    let files = it.tree("public");
    for (file, html) in files.iter().filter(|(file, _)| file.ends_with(".html")) {
        for rest in html
            .split(" href=\"")
            .skip(1)
            .chain(html.split(" src=\"").skip(1))
        {
            let url = rest.split('"').next().unwrap();
            let (path, id) = url.split_once('#').unwrap_or((url, ""));
            if !okf_bundle::links::has_scheme(path) {
                let target = okf_text::paths::join(
                    okf_text::paths::folder(file),
                    &okf_text::paths::decode(path),
                );
                let target = files.get(if path.is_empty() { file } else { &target });
                let has_id = |html: &String| {
                    id.is_empty()
                        || html.contains(&format!("id=\"{}\"", okf_text::paths::decode(id)))
                };
                assert!(target.is_some_and(has_id), "{file}: {url}");
            }
        }
    }
}

pub fn files_with(it: &Scratch, words: &str) -> Vec<String> {
    let has =
        |(file, text): &(String, String)| format!("{file}{text}").to_lowercase().contains(words);
    it.tree("public")
        .into_iter()
        .filter(has)
        .map(|(file, _)| file)
        .collect()
}

#[test]
fn a_page_says_how_far_it_can_be_trusted() {
    let it = aged_shop();
    assert!(
        it.text("make site SITE_FLAGS='--review --drafts'")
            .ends_with("/public/index.html\n")
    );
    assert_links_hold(&it);
    it.has(
        "public/policies/refunds.html",
        "Checked by finance-lead (a person) on 3 April 2026.",
    );
    it.has(
        "public/policies/shipping.html",
        "class=\"changed\">Shipping is free for orders of 40 euros",
    );
    it.has(
        "public/policies/shipping.html",
        "class=\"changed\">Shipping is free for orders of 55 euros",
    );
    for page in ["policies/refunds", "guides/support"] {
        ["30 days", "14 days"]
            .iter()
            .for_each(|side| it.has(&format!("public/{page}.html"), side));
    }
    it.has("public/computations/margin.html", "cost_cents");
    it.has("public/-/review.html", "Is it still right?");
    it.has("public/feed.xml", "<title>Gift cards</title>");
}

#[test]
fn a_page_that_was_not_given_appears_nowhere() {
    let it = Scratch::wiki(&[(
        "a",
        "See [this](vault/zebra.md).\n\n![[zebra]]\n\nIt is hot.^[vault/zebra.md:9]\n",
    )]);
    let flag = |with: &str, own: &str, other: &str| {
        format!(
            "contradictions: [{{with: /{with}.md, severity: hard, status: unresolved, statement: {own}, other_statement: {other}}}]"
        )
    };
    let front = format!(
        "title: Zebra\ntags: [zebra]\nstale_after: 2020-01-01\nsupersedes: /b.md\n{}",
        flag("b", "Zebras run.", "All stand.")
    );
    it.page(
        "vault/zebra",
        &front,
        "Zebras run to [[a]] and [[zebra foal]].\n",
    );
    it.page("vault/other", "", "And [[zebra foal]].");
    let front = "see: '[[zebra]]'\nsources: [{id: z, resource: /vault/zebra.md, title: Zebra}]";
    it.page(
        "b",
        &format!(
            "{front}\n{}",
            flag("vault/zebra", "All stand.", "Zebras run.")
        ),
        "All stand.[^z]\n\n[^z]: Zebra\n",
    );
    it.ok("okf-index -w wiki; okf-site --review --out public wiki");
    assert_ne!(files_with(&it, "zebra"), NONE);
    it.ok("okf-ls --all --where '.id | startswith(\"vault\") | not' wiki | okf-site --review --out public");
    assert_eq!(
        [files_with(&it, "zebra"), files_with(&it, "vault")].concat(),
        NONE
    );
    it.has("public/b.html", "Its other side is not published here.");
    assert_links_hold(&it);
}

#[test]
fn only_cited_lines_of_a_source_are_published() {
    let it = Scratch::wiki(&[("whole", "It is long.^[notes.txt]\n")]);
    it.write(
        "sources/notes.txt",
        "The code is quokka.\n\nTea is steamed in spring.\n",
    );
    it.write("wiki/okf.yaml", "root: true\npublish_sources: [sources]\n");
    it.ok("okf-chunk --root wiki sources | okf-ground | okf-draft --whole -w");
    it.ok("printf '=== tea\\nTea is steamed.^[notes.txt:3]\\n' | okf-submit --root wiki -w");
    it.exits(
        0,
        "okf-site --review --out public wiki",
        "left out 1 page with the text of a source",
    );
    assert_eq!(
        (
            files_with(&it, "quokka").len(),
            files_with(&it, "in spring")
        ),
        (0, vec!["public/tea.html".into()])
    );
    it.ok("okf-site --no-evidence --out public wiki");
    assert_eq!(files_with(&it, "in spring"), NONE);
    it.ok("okf-site --imports --out public wiki");
    it.has("public/references/notes.html", "quokka");
}

#[test]
fn hostile_html_is_text_or_gone() {
    let it = Scratch::wiki(&[]);
    it.write("wiki/hostile.md", HOSTILE);
    it.ok("okf-site --review --out public wiki");
    for (file, html) in it
        .tree("public")
        .iter()
        .filter(|(file, _)| file.ends_with("ml"))
    {
        for tag in html
            .split('<')
            .skip(1)
            .map(|rest| rest.split('>').next().unwrap())
        {
            let outside_values: String = tag.split('"').step_by(2).collect();
            let is_live = outside_values.contains(" on")
                || tag.to_lowercase().contains("=\"javascript")
                || tag.contains("src=\"http");
            assert!(
                !is_live && !["script", "iframe", "style", "form"].contains(&tag),
                "{file}: {tag}"
            );
        }
    }
}

#[test]
fn obsidian_and_github_markdown_is_rendered() {
    let body = "> [!warning] Mind\n> It is ==hot==. %% hidden %%\n\nFrom $5 to [$10](b.md), $x^2$, [[b#Green Tea]], [[gone]].\n\n\
        ![[b#^one]]\n\n![[pot.png|200]] ![a cup](cup%20%231.svg)\n\n- [x] done[^n]\n\n[^n]: A remark.\n\n\
        ```python\ndef brew(): pass\n```\n\n```mermaid\nflowchart TD\n A --> B\n```\n\n```mermaid\n???\n```\n";
    let it = Scratch::wiki(&[
        ("odd #name?/a", body),
        ("odd #name?/b", "## Green Tea\n\nSteamed. ^one\n\nRolled.\n"),
    ]);
    it.write("wiki/pot.png", "picture");
    it.write("wiki/odd #name?/cup #1.svg", "<svg/>");
    it.ok("okf-site --out public wiki");
    let page = "public/odd #name?/a.html";
    for html in [
        "callout warn\"><p class=\"callout-title\">Mind</p>",
        "<mark>hot</mark>",
        "From $5 to <a href=\"b.html\">$10</a>",
        "<msup><mi>x</mi><mn>2</mn></msup>",
        "href=\"b.html#green-tea\"",
        "no such page\">gone",
        "<p>Steamed.",
        "src=\"../-/pictures/",
        "alt=\"a cup\"",
        "A remark.",
        "<span class=\"keyword\">def</span>",
        "A diagram.",
        "<code>???",
    ] {
        it.has(page, html);
    }
    ["hidden %%", "Rolled"]
        .iter()
        .for_each(|text| it.lacks(page, text));
    assert_links_hold(&it);
}

#[test]
fn it_touches_no_file_but_its_own() {
    let it = Scratch::wiki(&[("a", "One."), ("deep/b", "Two.")]);
    it.ok("ln -s wiki alias");
    for out in ["wiki/site", "alias/site", "none/../wiki"] {
        it.exits(
            2,
            &format!("okf-site --out {out} wiki"),
            "it lies in the wiki",
        );
    }
    assert_eq!(
        it.ok("okf-site --out public --map .html wiki"),
        ["public/a.html", "public/deep/b.html"]
    );
    it.ok("okf-site --out public wiki/a.md; test ! -e public/deep");
    it.write("public/mine.txt", "Mine.");
    it.exits(
        2,
        "okf-site --out public wiki",
        "it holds mine.txt, which okf-site did not write",
    );
    it.ok("rm public/mine.txt; okf-ls --where false wiki | okf-site --out public; test ! -e public/a.html");
}

#[test]
fn a_page_does_not_grow_with_the_wiki() {
    let size = |pages: usize| {
        let it = Scratch::wiki(&[("hub", "The hub.")]);
        (0..pages).for_each(|number| {
            it.page(
                &format!("f{}/p{number:03}", number % (pages / 5)),
                "tags: [all]",
                "See [[hub]].",
            )
        });
        it.ok("okf-site --out public wiki");
        assert_links_hold(&it);
        it.read("public/hub.html").len()
    };
    assert!(size(400) < size(100) + 200);
}
