//! Moves, merges and splits keep every link on its target.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::scratch::{Scratch, note, seeded};

#[test]
fn each_link_keeps_its_style() {
    let page = |[absolute, relative, name]: [&str; 3]| {
        let front = format!(
            "see: \"[[{name}]]\" # kept\nsources:\n  - {{ id: s, resource: {absolute}.md }}"
        );
        let body = format!(
            "[a]({absolute}.md#part \"t\") [b]({relative}) [wrapped\ntext](<{relative}.md>) [r] [[{name}#Part|l]] ![[{name}]]\n\
             `[code](../a/old.md)`\n\n[r]: {relative}.md\n"
        );
        note(&front, &body).replace('\n', "\r\n")
    };
    let it = Scratch::wiki(&[(
        "a/old",
        "# Part\n![p](pic.png) [back](../b/from.md) [me](#part)",
    )]);
    it.write("wiki/a/pic.png", [0xff, 0]);
    it.write("wiki/b/from.md", page(["/a/old", "../a/old", "old"]));
    it.ok("okf-mv wiki/a/old.md wiki/b/c/new.md -w");
    assert_eq!(
        it.read("wiki/b/from.md"),
        page(["/b/c/new", "c/new", "new"])
    );
    it.ok("okf-mv wiki/a/pic.png 'wiki/my pic.png' -w");
    assert_eq!(
        it.read("wiki/b/c/new.md"),
        note(
            "",
            "# Part\n![p](../../my%20pic.png) [back](../from.md) [me](#part)"
        )
    );
}

#[test]
fn claims_go_along_and_nothing_is_overwritten() {
    let it = Scratch::wiki(&[("a/p", "It holds.\n"), ("a/proof", "Proof.\n"), ("b", "")]);
    it.ok("okf-pin wiki/a/p.md --statement 'It holds.' --evidence wiki/a/proof.md#L4 -w; okf-mv wiki/a wiki/z -w");
    assert_eq!(
        it.ok("okf-claims --map '.id, .evidence[].resource' wiki"),
        ["z/p", "repo://wiki/z/proof.md#L4-L4"]
    );
    it.assert_sound();
    it.exits(1, "okf-mv wiki/b.md wiki/z/p.md -w", "--merge");
}

#[test]
fn a_merge_keeps_both_pages_text_sources_and_claims() {
    let it = Scratch::wiki(&[("from", "[x](janney.md#history) [[janney]]")]);
    for (id, title, fact) in [
        ("janney", "Janney", "It is old."),
        ("firm", "Janney LLC", "It is big."),
    ] {
        it.page(
            id,
            &format!("title: {title}\ntags: [{id}]"),
            &format!("# History\n\n{fact}\n"),
        );
        it.write(&format!("{id}/notes.txt"), fact);
        it.ok(&format!(
            "okf-pin wiki/{id}.md --statement '{fact}' --evidence {id}/notes.txt#L1 -w"
        ));
    }
    it.ok("okf-mv --merge wiki/janney.md wiki/firm.md -w");
    assert_eq!(
        it.ok("okf-front --map '.tags[], .front.aliases[]' wiki/firm.md"),
        ["firm", "janney", "Janney"]
    );
    let claims = it.ok("okf-claims --map '.statement, .evidence[].resource' wiki");
    assert_eq!(
        claims,
        [
            "It is big.",
            "repo://firm/notes.txt#L1-L1",
            "It is old.",
            "repo://janney/notes.txt#L1-L1"
        ]
    );
    it.has("wiki/from.md", "[x](firm.md#history-1)");
    it.assert_sound();
}

#[test]
fn a_section_is_split_off_with_its_claims() {
    let it = Scratch::wiki(&[
        (
            "a",
            "# A\n\nStays.\n\n## Part\n\nGoes to [b](b.md).\n\n## Last\n",
        ),
        ("b", "[p](a.md#part)"),
    ]);
    it.write("notes.txt", "goes\n");
    it.ok("okf-pin wiki/a.md --statement 'Goes to b.' --evidence notes.txt -w; okf-mv 'wiki/a.md#Part' wiki/sub/part.md -w");
    it.has(
        "wiki/a.md",
        "Stays.\n\n## Part\n\nSee [Part](sub/part.md).\n\n## Last\n",
    );
    it.has("wiki/sub/part.md", "Goes to [b](../b.md).[^notes]");
    it.has("wiki/b.md", "[p](sub/part.md#part)");
    assert_eq!(it.ok("okf-claims --map .id wiki"), ["sub/part"]);
    it.assert_sound();
}

/// The links between pages, by the number that each page carries.
fn graph(it: &Scratch) -> Vec<(u64, u64)> {
    let pages = it.json("okf-front wiki");
    let numbers: BTreeMap<_, _> = pages
        .iter()
        .map(|page| {
            (
                page["id"].as_str(),
                page["front"]["number"].as_u64().unwrap(),
            )
        })
        .collect();
    let links = it.json("okf-links wiki");
    let mut edges: Vec<_> = links
        .iter()
        .map(|link| {
            (
                numbers[&link["id"].as_str()],
                numbers[&link["target"].as_str()],
            )
        })
        .collect();
    edges.sort_unstable();
    edges
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn random_edits_keep_the_graph(
        links in proptest::collection::vec((0..6usize, 0..6usize, 0..6usize), 20),
        edits in proptest::collection::vec((0..6usize, 0..5u8, "(|x/|x/y/|d0/|é f/)(p0|p1|P2|new|a \\(b\\)|it's|50%|茶)"), 6),
    ) {
        let it = Scratch::wiki(&[]);
        let id = |number: usize| format!("d{}/p{number}", number % 2);
        for number in 0..6 {
            let (mut front, mut body) = (format!("number: {number}"), String::new());
            for (at, (_, to, style)) in links.iter().enumerate().filter(|(_, link)| link.0 == number) {
                match (style, id(*to)) {
                    (0, to) => body += &format!("[x](/{to}.md)\n\n"),
                    (1, to) => body += &format!("[x](../{to})\n\n"),
                    (2, to) => body += &format!("[x][r{at}]\n\n[r{at}]: <../{to}.md>\n\n"),
                    (3, _) => body += &format!("[[p{to}]]\n\n"),
                    (4, to) => front += &format!("\nk{at}: '[[{to}]]'"),
                    (_, to) => body += &format!("[[{to}|label]]\n\n"),
                }
            }
            it.page(&id(number), &front, &body);
        }
        let expected = graph(&it);
        for (page, action, name) in edits {
            let from = it.ok("okf-ls --format paths wiki").remove(page);
            let ran = it.run(&match action {
                0 => format!("okf-set tags+=\"{name}\" \"{from}\" -w"),
                1 if from.matches('/').count() > 1 => format!("okf-mv \"$(dirname \"{from}\")\" \"wiki/moved {name}\" -w"),
                _ => format!("okf-mv \"{from}\" \"wiki/{name}.md\" -w"),
            });
            assert!(ran.code == 0 || ran.err.contains("exists already") || ran.err.contains("into itself"), "{ran:?}");
            assert_eq!(graph(&it), expected);
        }
    }
}

#[test]
fn citations_flags_and_unwritten_neighbours_go_along() {
    let it = Scratch::wiki(&[("d/a", "Fact.^[s.md:4] [Later](later.md)"), ("d/s", "")]);
    it.page("b", "contradictedBy: [d/a]", "");
    it.ok("okf-mv wiki/d wiki/e -w; okf-mv wiki/e/a.md wiki/a.md -w");
    it.has("wiki/a.md", "Fact.^[e/s.md:4] [Later](e/later.md)");
    it.has("wiki/b.md", "contradictedBy: [a]");
}

#[test]
fn a_split_keeps_links_to_its_blocks_and_subheadings() {
    let it = Scratch::wiki(&[
        (
            "tea",
            "## Black\n\nSteep it long. ^steep\n\n### Milk\n\nAdd it last.\n\n## Green\n\nCool water.\n",
        ),
        ("menu", "![[tea#^steep]] and [[tea#Black#Milk]]\n"),
    ]);
    it.ok("okf-mv 'wiki/tea.md#Black' wiki/black.md -w");
    assert_eq!(
        it.ok("okf-links --map '.target + \" \" + .state' wiki/menu.md"),
        ["black ok", "black ok"]
    );
}

#[test]
fn a_canvas_follows_the_page_that_it_shows() {
    let it = Scratch::wiki(&[("tea", "")]);
    it.write(
        "wiki/board.canvas",
        "{\"nodes\": [\n\t{\"type\": \"file\", \"file\": \"tea.md\"}, {\"type\": \"text\", \"text\": \"tea.md\"}]}",
    );
    it.ok("okf-mv wiki/tea.md wiki/drinks/tea.md -w");
    it.has(
        "wiki/board.canvas",
        "\n\t{\"type\": \"file\", \"file\": \"drinks/tea.md\"}, {\"type\": \"text\", \"text\": \"tea.md\"}",
    );
}

#[test]
fn a_name_that_no_link_could_spell_is_refused() {
    let it = Scratch::wiki(&[("tea", "")]);
    for name in ["'wiki/tea .md'", "$'wiki/t\\tea.md'"] {
        it.exits(
            2,
            &format!("okf-mv wiki/tea.md {name} -w"),
            "no link could name it",
        );
    }
}
