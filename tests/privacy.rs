//! What the site leaves out, and what keeps a private page private.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::scratch::{IMPORT, NONE, Scratch, note, pick, seeded_rng};
use crate::site::{assert_links_hold, files_with};

const MARKS: [&str; 24] = [
    "private: true",
    "Private: yes",
    "private: \"true\"",
    "private: [true]",
    "publish: false",
    "publish: \"false\"",
    "publish: No",
    "publish: 0",
    "published: false",
    "dg-publish: false",
    "dg-hide: true",
    "password: open4me",
    "unlisted: true",
    "headless: true",
    "build: {render: never}",
    "_build:\n  render: false",
    "expiryDate: 2020-01-01",
    "visibility: private",
    "status: Private",
    "tags: [tea, private/pay]",
    "publish: true\nprivate: true",
    "private: true\nprivate: false",
    "private: true\nbroken: [",
    "draft: true\npublish: false",
];

fn listing(globs: &str) -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write(
        "wiki/okf.yaml",
        format!("root: true\npublish_sources: {globs}\n"),
    );
    it
}

fn lands(it: &Scratch, id: &str, text: &str) {
    it.write("reply", format!("=== {id}\n{text}\n"));
    it.ok("okf-submit --root wiki -w < reply");
}

/// Gives out words that stand nowhere else, and remembers where each went.
struct Planter {
    rng: TestRng,
    places: Vec<(String, &'static str)>,
}

impl Planter {
    fn word(&mut self, place: &'static str) -> String {
        let word: String = "zq"
            .chars()
            .chain((0..9).map(|_| char::from(self.rng.random_range(b'a'..=b'z'))))
            .collect();
        self.places.push((word.clone(), place));
        word
    }

    /// A text with a word for each `@@`.
    fn text(&mut self, place: &'static str, template: &str) -> String {
        let mut pieces = template.split("@@");
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |text, piece| text + &self.word(place) + piece)
    }

    /// A text with a comment of some kind for each `@@`.
    fn commented(&mut self, place: &'static str, template: &str) -> String {
        let form = pick(
            &mut self.rng,
            &["%%@@%%", "%% see @@ %%", "<!-- @@ -->", "<!--@@-->"],
        );
        self.text(place, &template.replace("@@", form))
    }
}

fn plant_in_private_pages(it: &Scratch, planter: &mut Planter) {
    let (name, title, heading) = (
        planter.word("name"),
        planter.word("title"),
        planter.word("heading"),
    );
    let mark = pick(&mut planter.rng, &MARKS);
    let flag = "contradictions: [{with: /open.md, severity: hard, status: unresolved, statement: It is @@., other_statement: We open.}]";
    let front = format!(
        "title: {title}\ndescription: @@\naliases: [@@]\nsupersedes: /old.md\nstale_after: 2020-01-01\n{flag}\n{mark}"
    );
    let body =
        format!("## {heading}\n\nIt is @@. ^one\n\nSee [[open]], [[@@]] and ![](pay.svg).\n");
    let folder = planter.word("folder");
    it.write(
        &format!("wiki/{folder}/{name}.md"),
        planter.text("private page", &note(&front, &body)),
    );
    let front = format!(
        "see: '[[{name}]]'\ndescription: Next to [[{name}]].\nsources: [{{id: {name}, resource: /{folder}/{name}.md, title: {title}}}]"
    );
    let body = format!(
        "## On [[{name}]]\n\nWe open.[^{name}] See [[{name}#{heading}]] and [{name}]({folder}/{name}.md).^[{folder}/{name}.md:12-16]\n\n\
         ![[{name}]] ![[{name}#^one]] ![]({folder}/{name}.md)\n\nIt is so.[^2]\n\n[^{name}]: {title}\n\n[^2]: [[{name}]] L14 — \"@@\"\n"
    );
    it.write(
        "wiki/open.md",
        planter.text("footnote", &note(&front, &body)),
    );
    it.page("old", "", "We opened.\n");
    for (file, text) in [
        ("private/a.md", "It is @@.\n"),
        ("_drafts/a.md", "It is @@.\n"),
        ("draft.md", "---\ndraft: true\n---\nIt is @@.\n"),
        ("status.md", "---\nstatus: draft\n---\nIt is @@.\n"),
        ("later.md", "---\npublishDate: 2099-01-01\n---\nIt is @@.\n"),
        ("tagged.md", "It is @@. #private\n"),
        (
            "toml.md",
            "+++\ntitle = '@@'\n[build]\nrender = 'never'\n+++\nIt is @@.\n",
        ),
        (
            "list.md",
            "+++\ntags = [\n 'tea',\n 'private',\n]\n+++\nIt is @@.\n",
        ),
        (
            "header.md",
            "+++\n# @@\n+++\nC:\\\\%%@@%% {%- comment %}@@{% endcomment -%} {::comment}@@{:/comment}\n",
        ),
        ("field.md", "public:: false\n\nIt is @@.\n"),
        ("leaf/index.md", "---\nheadless: true\n---\n"),
        ("leaf/part.md", "It is @@.\n"),
        ("json.md", "{\n \"draft\": true\n}\nIt is @@.\n"),
        (
            "below.md",
            "%% first %%\n---\nprivate: true\n---\nIt is @@.\n",
        ),
        (
            "section/_index.md",
            "---\ncascade: {draft: true}\n---\nIt is @@.\n",
        ),
        ("section/deep/a.md", "It is @@.\n"),
        ("ignored.md", "It is @@.\n"),
        ("excluded.md", "It is @@.\n"),
        ("raw/call.md", "It is @@.\n"),
        ("filtered.md", "---\ntype: Memo\n---\nIt is @@.\n"),
    ] {
        it.write(&format!("wiki/{file}"), planter.text(file, text));
    }
    it.write("wiki/ignored.png", planter.word("ignored picture"));
    it.write("wiki/private/scan.png", planter.word("private picture"));
    it.write(
        "wiki/ignored.sql",
        planter.text("ignored query", "SELECT '@@'"),
    );
    it.write("wiki/query.md", "---\ntype: Attested Computation\nruntime: sqlite\ncomputation: ignored.sql\n---\n![](ignored.png) ![](private/scan.png)\n");
    it.write(".gitignore", "ignored.*\n");
    it.write(".git/info/exclude", "excluded.md\n");
}

fn plant_in_comments(it: &Scratch, planter: &mut Planter) {
    let front = "description: \"Tea @@\"\nowner: \"Ann @@\"\ntags: [\"tea @@\"]";
    let body = "# Teas @@\n\n## Green @@\n\nSteamed @@ tea, [a link @@](old.md), [[old|the old @@]] ![a pot @@](none.png).[^n]\n\n\
        | Tea @@ |\n|---|\n| Sencha @@ |\n\n> [!note] Mind @@\n> Hot @@\n\n<div>In HTML @@</div>\n\n[^n]: A remark @@\n\n\
        ```mermaid\nflowchart TD\n A --> B\n @@\n```\n\n```mermaid\n??? @@\n```\n";
    it.write(
        "wiki/teas.md",
        planter.commented("comment", &note(front, body)),
    );
    let body = "![[teas]]\n\n%%\n## @@\n\n- @@ [[@@]]\n\n    @@ %%\n\n{% comment %}@@{% endcomment %}\n\n```math\n\\def x % @@\n```\n\n\
        The password is @@4u.\n\nStill open.\n\n%% @@\n\n[[@@]]\n";
    it.write(
        "wiki/long.md",
        planter.text("long comment", &note("", body)),
    );
    let front = "origin: /home/@@/notes.txt\nsources: [file:///Users/@@/a.md, /mnt/@@/b.md]";
    it.write(
        "wiki/paths.md",
        planter.text("path", &note(front, "It is far.^[/home/@@/c.md:1]\n")),
    );
}

fn plant_in_sources(it: &Scratch, planter: &mut Planter) {
    let comment = planter.commented("comment in a source", "@@");
    let listed = format!(
        "Tea is green. {comment}\n\nBeside it is @@.\n\n%%\nTea is hot, @@.\n%%\n\nTea is wet. Its password is @@4u.\n"
    );
    for (file, text) in [
        ("open/listed.md", listed.as_str()),
        ("open/changed.md", "One.\n\nTea is cheap.\n\nTwo.\n"),
        ("open/titled.md", "# @@\n\nTea is named.\n"),
        ("open/deleted.md", "Tea is old, @@.\n"),
        (
            "open/marked.md",
            "---\nprivate: true\n---\nTea is sweet, @@.\n",
        ),
        ("open/inner/deeper.md", "Tea is deep, @@.\n"),
        ("open/page.html", "<h1>Page</h1><p>Tea is kept, @@.</p>"),
        ("unlisted.md", "# @@\n\nTea is mild, @@.\n"),
    ] {
        it.write(&format!("sources/{file}"), planter.text(file, text));
    }
    it.write(
        &planter.text("unread source", "sources/@@.md"),
        planter.word("unread source"),
    );
    it.ok(IMPORT);
    lands(
        it,
        "tea",
        "Tea is green.^[open/listed.md:1] Tea is hot.^[open/listed.md:6] Tea is wet.^[open/listed.md:9] Tea is cheap.^[open/changed.md:3] \
         Tea is old.^[open/deleted.md:1] Tea is sweet.^[open/marked.md:4] Tea is deep.^[open/inner/deeper.md:1] \
         Tea is kept.^[open/page.html:3] Tea is mild.^[unlisted.md:3] Tea is named.^[open/titled.md:3]",
    );
    it.page("unpinned", "", "Tea is near.^[open/listed.md:3]\n");
    it.commit();
    it.ok("rm sources/open/deleted.md sources/open/page.html");
}

#[test]
fn no_word_of_a_private_place_is_in_the_site() {
    let mut planter = Planter {
        rng: seeded_rng(),
        places: Vec::new(),
    };
    for round in 0..6 {
        let it = listing("['sources/open/*']");
        plant_in_sources(&it, &mut planter);
        plant_in_private_pages(&it, &mut planter);
        plant_in_comments(&it, &mut planter);
        let flags = ["", "--review"][round % 2];
        if flags.is_empty() {
            it.write(
                "sources/open/changed.md",
                planter.text("in place of a line", "One.\n\nTea is @@.\n\nTwo.\n"),
            );
        }
        it.ok(&format!("okf-site {flags} --where '.type != \"Memo\"' --out public \"$PWD/wiki\" wiki/ignored.md --root \"$PWD/wiki\""));
        let site = format!("{:?}", it.tree("public")).to_lowercase();
        for (word, place) in planter.places.drain(..) {
            assert!(
                !site.contains(&word),
                "{place}: {word} in {:?}",
                files_with(&it, &word)
            );
        }
        assert_eq!(
            files_with(&it, &it.path("").to_string_lossy().to_lowercase()),
            NONE
        );
        for (page, words) in [
            ("open", "We open."),
            ("long", "Still open."),
            ("teas", "Sencha"),
            ("tea", "Its password is REDACTED"),
            (
                "tea",
                "sources&#x2f;unlisted.md</strong>, line 3. It says what it said",
            ),
        ] {
            it.has(&format!("public/{page}.html"), words);
        }
        assert_links_hold(&it);
    }
}

#[test]
fn every_mark_keeps_a_page_back_and_its_opposite_does_not() {
    let it = Scratch::wiki(&[]);
    let open = [
        "publish: true",
        "private: false",
        "published: 2024-05-01",
        "published: May 2024",
        "draft: false",
        "private:",
        "tags: [private-equity]",
    ];
    for (number, mark) in MARKS.iter().enumerate() {
        it.page(&format!("shut{number}"), mark, "Words.\n");
    }
    for (number, mark) in open.iter().enumerate() {
        it.page(&format!("open{number}"), mark, "Words, `#private`.\n");
    }
    let published = it.exits(
        0,
        "okf-site --drafts --out public --map .id wiki",
        "left out 23 pages marked private: wiki/shut0.md",
    );
    assert_eq!(
        published,
        Vec::from_iter((0..open.len()).map(|it| format!("open{it}")))
    );
    it.page("garden", "dg-publish: true", "Words.\n");
    assert_eq!(
        it.ok(
            "mkdir -p wiki/.obsidian/plugins/digitalgarden; okf-site --out public --map .id wiki"
        ),
        ["garden"]
    );
}

#[test]
fn drafts_where_and_limit_decide_what_is_written() {
    let it = Scratch::wiki(&[("a", "One."), ("c", "Three.")]);
    it.page("b", "status: draft", "Two.");
    let written = |flags: &str, said: &str| {
        it.exits(0, &format!("okf-site {flags} --out public wiki"), said);
        it.ok("cd public; echo ?.html").concat()
    };
    assert_eq!(written("", "left out 1 page in draft"), "a.html c.html");
    assert_eq!(written("--drafts", ""), "a.html b.html c.html");
    assert_eq!(
        written(
            "--drafts --limit 2",
            "1 page by --where or --limit: wiki/c.md"
        ),
        "a.html b.html"
    );
    assert_eq!(
        written("--where '.doubts == [] and .title != \"a\"'", ""),
        "c.html"
    );
}

#[test]
fn the_words_of_a_source_need_its_name_in_the_list() {
    let it = listing("[]");
    it.write(
        "sources/notes.md",
        "## Steaming\n\nTea is steamed in spring. %% by quokkas %%\n",
    );
    it.write("sources/other.md", "Tea is rolled by wombats.\n");
    it.ok("okf-chunk --root wiki sources/notes.md | okf-ground | okf-draft -w; okf-chunk --root wiki sources/other.md | okf-draft --whole -w");
    it.page("own", "", "Ours.");
    it.exits(
        0,
        "okf-site --imports --out public wiki",
        "that `publish_sources` in okf.yaml does not list",
    );
    assert_eq!(
        [files_with(&it, "spring"), files_with(&it, "wombat")].concat(),
        NONE
    );
    it.write("wiki/okf.yaml", "root: true\npublish_sources: [sources/]\n");
    it.ok("okf-site --imports --out public wiki");
    it.has("public/concepts/steaming.html", "in spring");
    it.has("public/references/other.html", "wombats");
    assert_eq!(files_with(&it, "quokka"), NONE);
    it.write("wiki/okf.yaml", "root: true\npublish_sources: ['[']\n");
    it.exits(2, "okf-site --out public wiki", "line 2: `publish_sources`");
}

#[test]
fn an_editor_does_not_make_private_text_public() {
    let it = Scratch::wiki(&[("open", "Open.\n")]);
    it.page(
        "pay",
        "publish: false",
        "Pay.\n\n## Rises\n\nThe baker is owed one.\n",
    );
    it.exits(
        1,
        "okf-mv --merge wiki/pay.md wiki/open.md -w",
        "wiki/pay.md is private",
    );
    it.ok("okf-mv 'wiki/pay.md#Rises' wiki/rises.md -w");
    it.ok("printf -- '---\\ntype: Note\\n---\\nNew pay.\\n' | okf-put --root wiki pay -w");
    it.write(
        "reply",
        "=== rises\n---\npublish: true\n---\nThe baker is owed one.\n",
    );
    assert!(
        it.exits(1, "okf-submit --root wiki -w --map .rule < reply", "")
            .contains(&"field-reserved".to_owned())
    );
    assert_eq!(it.ok("okf-site --out public --map .id wiki"), ["open"]);
    it.ok("printf -- '---\\ntype: Note\\npublish: true\\n---\\nNew pay.\\n' | okf-put --root wiki pay -w");
    assert_eq!(
        it.ok("okf-site --out public --map .id wiki"),
        ["open", "pay"]
    );
}
