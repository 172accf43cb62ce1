//! What people meet who review a wiki: footnotes, diffs, merges, formatters, descriptions and history.

use crate::compile::{project, read_source};
use crate::scratch::{IMPORT, NONE, Scratch, note};

const TINS: &str = "A tin holds 100 grams.\nLids are made of steel.\nTins are red.\nThey rust.\n";
const REPLY: &str = "=== gear/tins\nA tin holds 100 grams.^[tin notes.md:1]\n\n## Colour\n\nTins are red.^[tin notes.md:3-4]\n";

/// The lines that the footnotes of a page lead to, read by following each link.
fn followed(it: &Scratch, page: &str) -> Vec<String> {
    let text = it.read(page);
    let follow = |link: &str| {
        let (_, href) = link.split_once(')').unwrap().0.split_once('(').unwrap();
        let (path, lines) = href.split_once("?plain=1#").unwrap();
        let (from, to) = okf_bundle::resource::parse_lines(lines).unwrap();
        let file = it.path(page).with_file_name(path.replace("%20", " "));
        let source = std::fs::read_to_string(file).unwrap();
        Vec::from_iter(source.lines())[from - 1..to].join(" ")
    };
    text.split(" · ").skip(1).map(follow).collect()
}

fn compiled() -> Scratch {
    let it = project();
    read_source(&it, "tin notes.md", TINS, REPLY);
    it.commit();
    it
}

const BOTH: [&str; 2] = ["A tin holds 100 grams.", "Tins are red. They rust."];

#[test]
fn a_footnote_leads_to_its_lines_wherever_they_and_the_page_go() {
    let it = compiled();
    assert_eq!(followed(&it, "wiki/gear/tins.md"), BOTH);
    it.ok("okf-set --verify --by human:ann -w wiki/gear/tins.md");
    it.commit();
    it.write("sources/tin notes.md", format!("New.\n\n{TINS}"));
    it.ok("make refresh");
    assert_eq!(followed(&it, "wiki/gear/tins.md"), BOTH);
    it.ok("okf-stale --only review-outdated --fail wiki");
    it.ok("git mv 'sources/tin notes.md' sources/tins.md; git commit -qam Move --no-verify");
    assert!(!it.run("okf-links --broken wiki").out.contains("plain=1"));
    it.ok("make refresh; okf-mv -w wiki/gear/tins.md wiki/tins.md");
    assert_eq!(followed(&it, "wiki/tins.md"), BOTH);
    it.ok("okf-mv -w 'wiki/tins.md#Colour' wiki/a/b/colour.md");
    assert_eq!(followed(&it, "wiki/tins.md"), BOTH[..1]);
    assert_eq!(followed(&it, "wiki/a/b/colour.md"), BOTH[1..]);
    it.ok("okf-mv -w --merge wiki/a/b/colour.md wiki/tins.md");
    assert_eq!(followed(&it, "wiki/tins.md"), BOTH);
}

#[test]
fn links_to_lines_are_for_people_alone() {
    let it = compiled();
    assert!(!it.text("okf-pack wiki/gear/tins.md").contains("plain=1"));
    assert_eq!(it.ok("okf-search plain wiki || true"), NONE);
    it.ok("okf-site --drafts --out public wiki; test -z \"$(grep -rl 'plain=1' public)\"");
}

#[test]
fn a_writer_may_copy_a_footnote_and_cannot_falsify_one() {
    let it = compiled();
    let footnote = "[^t]: Notes · [L2](../sources/tin%20notes.md?plain=1#L2)";
    it.write(
        "reply",
        format!(
            "=== lids\n---\ndescription: Lids.\n---\nLids are made of steel.[^t]\n\n{footnote}\n"
        ),
    );
    it.ok("okf-submit --root wiki -w < reply");
    assert_eq!(followed(&it, "wiki/lids.md"), ["Lids are made of steel."]);
    let stored = it.read("wiki/lids.md").replace("L2", "L4");
    it.write(
        "reply",
        format!("=== lids\n{}", stored.rsplit("---\n").next().unwrap()),
    );
    it.ok("okf-submit --root wiki -w < reply");
    assert_eq!(followed(&it, "wiki/lids.md"), ["Lids are made of steel."]);
}

#[test]
fn branches_that_cite_one_source_in_new_sections_merge_with_both_lines() {
    let it = compiled();
    let add = |part: &str| {
        format!("echo $'=== gear/tins#{part}' | okf-submit --root wiki -w; git commit -qam More")
    };
    it.ok(&format!(
        "git checkout -qb theirs; {}",
        add("Lid\\nLids are made of steel.^[tin notes.md:2]")
    ));
    it.ok(&format!(
        "git checkout -q -; {}",
        add("Care\\nThey rust.^[tin notes.md:4]")
    ));
    it.ok("git merge -q --no-edit theirs; make check");
    it.assert_sound();
    let lines = [BOTH[0], "Lids are made of steel.", BOTH[1], "They rust."];
    assert_eq!(followed(&it, "wiki/gear/tins.md"), lines);
}

/// The body that `okf-merge` makes; none for a conflict.
fn merged(versions: [String; 3]) -> Option<String> {
    let it = Scratch::new();
    for (name, body) in ["base", "ours", "theirs"].iter().zip(versions) {
        it.write(name, note("", &body));
    }
    let code = it.run("okf-merge base ours theirs a.md").code;
    assert_eq!(code == 1, it.read("ours").contains("<<<<<<< "));
    (code == 0).then(|| it.read("ours").replace(&note("", ""), ""))
}

const TABLE: &str = "| Tea | Price |\n|---|---|\n| Sencha | 9 |";

#[test]
fn additions_at_one_place_are_both_kept() {
    for (base, ours, theirs, both) in [
        (
            "One.",
            "\n\n## B\n\nBe.",
            "\n\n## C\n\nCe.",
            "\n\n## B\n\nBe.\n\n## C\n\nCe.",
        ),
        ("One.", " Two.[^a]", " Three.", " Two.[^a] Three."),
        ("One.", "\nTwo.", " Three.", " Three.\nTwo."),
        ("One.", "\n\nTwo.", "\n\nThree.", "\n\nTwo.\n\nThree."),
        ("One.", "\n\n## B\n\nBe.", " Two.", " Two.\n\n## B\n\nBe."),
        (
            "One.",
            "\n\n## B\n\nBe.",
            "\n\nTwo.\n\n### C\n\nCe.",
            "\n\nTwo.\n\n### C\n\nCe.\n\n## B\n\nBe.",
        ),
        ("- One", "\n- Two", "\n- Three", "\n- Two\n- Three"),
        ("- One", "\n- Two", "\n  - Below", "\n  - Below\n- Two"),
        (
            TABLE,
            "\n| Assam | 5 |\n\nNet.",
            "\n| Matcha | 7 |",
            "\n| Assam | 5 |\n| Matcha | 7 |\n\nNet.",
        ),
    ] {
        for below in ["\n", "\n\n## Last\n\nEnd.\n"] {
            let page = |added: &str| format!("## A\n\n{base}{added}{below}");
            assert_eq!(merged(["", ours, theirs].map(page)), Some(page(both)));
        }
    }
    let versions = ["Old.\n", "New.\n", "Old.\n\n## B\n\nBe.\n"].map(str::to_owned);
    assert_eq!(merged(versions).unwrap(), "New.\n\n## B\n\nBe.\n");
}

#[test]
fn additions_that_may_disagree_stay_conflicts() {
    for (base, ours, theirs, below) in [
        ("One.", "\n\n## Fee\n\nLow.", "\n\n## Fee\n\nHigh.", ""),
        ("One.", " The fee is 5 euros.", " The fee is 60 euros.", ""),
        ("Tea is cheap", " in May.", " in June.", ""),
        ("Tea is ", "green.", "black.", ""),
        (TABLE, "\n| Assam | cheap |", "\n| Assam | dear |", ""),
        ("```sql\nSELECT a FROM t", "\nWHERE b", "\nLIMIT c", "\n```"),
        ("", "One.", "Two.", ""),
    ] {
        let page = |added: &str| format!("{base}{added}{below}\n");
        assert_eq!(merged(["", ours, theirs].map(page)), None, "{ours}");
    }
}

#[test]
fn a_diff_can_leave_out_what_is_generated_also_in_an_older_wiki() {
    let it = project();
    it.write("wiki/.gitattributes", "*.md merge=okf");
    it.ok("okf-init .");
    it.commit();
    read_source(&it, "tin notes.md", TINS, REPLY);
    let listed = |pathspec: &str| {
        it.ok(&format!(
            "git add -A; git diff --cached --name-only -- {pathspec}"
        ))
    };
    let (mut pages, shown) = (listed("."), listed("':(exclude,attr:linguist-generated)'"));
    pages.retain(|file| !file.ends_with(".json"));
    assert!(
        pages == shown && shown.len() < listed(".").len(),
        "{shown:?}"
    );
}

#[test]
fn a_formatted_index_is_current_until_it_says_something_else() {
    let it = Scratch::wiki(&[("b", "")]);
    it.page("a", "description: Green and fresh.", "");
    it.ok("okf-index -w wiki; sed -i 's/^\\* /- /; s/Green and/Green\\n  and/' wiki/index.md");
    assert_eq!(it.ok("okf-index --fail wiki"), NONE);
    it.ok("mv wiki/b.md wiki/B.md");
    it.exits(1, "okf-index --fail --ignore-counts wiki", "");
    it.ok("okf-index -w wiki");
    it.lacks("wiki/index.md", "* [");
}

#[test]
fn formatted_code_keeps_its_claim_and_changed_code_does_not() {
    let it = Scratch::wiki(&[]);
    let code = "let f = x => [x,'a']";
    it.write("sources/f.md", format!("# F\n\n```js\n{code}\n```\n"));
    it.write("sources/g.md", "# G\n\n```markdown\n* One\n* Two\n```\n");
    it.ok(IMPORT);
    it.replace("wiki/references/g.md", "* ", "- ");
    it.ok("okf-claims --where .problem --fail wiki; okf-rm -w wiki/references/g.md");
    it.replace(
        "wiki/references/f.md",
        code,
        "let f = (x) => [\n  x,\n  \"a\",\n];",
    );
    assert_eq!(
        it.ok("okf-claims --map '.problem // .state' wiki"),
        ["fresh"]
    );
    it.replace("wiki/references/f.md", "  x,", "  y,");
    assert_eq!(
        it.ok("okf-claims --map .problem wiki"),
        ["sentence-missing"]
    );
}

fn description(it: &Scratch, source: &str) -> String {
    it.ok(&format!(
        "okf-front --map .front.description wiki/references/{source}.md"
    ))
    .remove(0)
}

#[test]
fn a_description_is_not_a_formality() {
    let news = "The roof of the hall will be mended in spring.";
    let openings = [
        "Present: Ann Lee, Bob Ray and the new treasurer.",
        "## Attendance\n\nAll of the members were there on time.\n\n## Roof",
        "Ann Lee, Bob Ray, Cem Öz, Dora Vik.",
        "The minutes of the previous meeting were read out.",
        "Hi all, I trust that you are well.",
        "Ann: Hey Bob, it has been a while.",
        "Copyright 2026 The Hall Trust and its members.",
        "[![Build](https://ci.example/b.svg)](https://ci.example) is how the build is doing.",
    ];
    for opening in openings {
        let it = Scratch::wiki(&[]);
        it.write("sources/a.md", format!("# A\n\n{opening}\n\n{news}\n"));
        it.ok(IMPORT);
        assert_eq!(description(&it, "a"), news);
    }
}

#[test]
fn a_description_is_not_what_other_sources_say_too() {
    let it = Scratch::wiki(&[]);
    let write = |name: &str, day: &str| {
        let formula = format!("The club is a registered charity. We met on {day} in the hall.");
        it.write(
            &format!("sources/{name}.md"),
            format!("# {name}\n\n{formula}\n\n- The {name} will be mended soon.\n"),
        );
    };
    write("roof", "3 May");
    write("door", "7 June");
    it.ok(IMPORT);
    write("gate", "12 July");
    it.ok(IMPORT);
    for name in ["roof", "door", "gate"] {
        assert_eq!(
            description(&it, name),
            format!("The {name} will be mended soon.")
        );
    }
}

#[test]
fn pages_are_listed_since_a_date() {
    let it = Scratch::wiki(&[]);
    for (page, day) in [("a", "01-10"), ("b", "02-10"), ("c", "03-10")] {
        it.page(page, "", "");
        it.ok(&format!(
            "git init -q; git add -A; GIT_COMMITTER_DATE=2026-{day}T00:00:00Z git commit -qm Page"
        ));
    }
    it.page("d", "", "");
    for (since, pages) in [
        ("1960-01-01", "abcd"),
        ("2026-02-10", "bcd"),
        ("2026-02-10T00:00:01Z", "cd"),
        ("HEAD", "d"),
    ] {
        assert_eq!(
            it.ok(&format!("okf-ls --since {since} --map .id wiki"))
                .concat(),
            pages
        );
    }
    it.exits(2, "okf-ls --since 01/02/2026 wiki", "day or month first");
}

#[test]
fn the_journal_is_bounded_and_what_it_keeps_can_be_undone() {
    let it = Scratch::wiki(&[("a", "")]);
    let runs = || it.ok("ls wiki/.okf-state/runs");
    it.ok("for n in $(seq 255); do okf-set x=$n -w wiki; done");
    assert_eq!(runs().len(), 250);
    // A run's name has its size, and its manifest and folders count.
    let second = runs().remove(1);
    assert!(second.ends_with("-20480"), "{second}");
    let large = runs().remove(247);
    it.ok(&format!(
        "cd wiki/.okf-state/runs; mv {large} {}-{}",
        &large[..8],
        256 << 20
    ));
    it.ok("okf-set x=256 -w wiki");
    assert_eq!(runs().len(), 3);
    it.ok("for n in 1 2 3; do okf-apply --undo wiki; done");
    it.has("wiki/a.md", "253");
    it.exits(1, "okf-apply --undo wiki", "nothing to undo");
}
