//! A source is known by its content: moves, copies, pointers of Git LFS, and pages that are renamed in an editor.

use crate::compile::{accept, briefed, read_source};
use crate::scratch::{BY_SECTION, IMPORT, NONE, Scratch};
use crate::sources::zipped;

pub const TASKS: &str = r#"okf-todo --map '.op + " " + .path' wiki"#;
const LEASE: &str = "# Lease\n\nThe rent is 900 euros a month.\n\nThe deposit is two months of rent.\n\nPets need the landlord's consent.\n";
const RULES: &str = "<h1>House rules</h1><p>The yard is quiet after ten at night.</p><p>Bicycles go in the cellar.</p>";

/// A project in which a text and a web page have been imported and read.
fn flat() -> Scratch {
    let it = Scratch::new();
    it.ok("okf-init .");
    read_source(
        &it,
        "lease.md",
        LEASE,
        "=== rent\nThe rent is 900 euros a month.^[lease.md:3]\n",
    );
    read_source(
        &it,
        "rules.html",
        RULES,
        "=== yard\nThe yard is quiet after ten at night.^[rules.html:3]\n",
    );
    it.ok("okf-chunk --root wiki --force sources | okf-draft --whole -w; make ingest check");
    it
}

fn pages(it: &Scratch) -> Vec<String> {
    it.ok("okf-ls --map .id wiki")
}

#[test]
fn a_move_costs_no_task_before_or_after_the_import_with_or_without_git() {
    for (git, mv) in [
        (
            "git add -A; git commit -qm read",
            "mkdir sources/flat; git mv sources/*.* sources/flat",
        ),
        (
            "rm -rf .git",
            "mkdir sources/flat; mv sources/*.* sources/flat",
        ),
    ] {
        let it = flat();
        let before = pages(&it);
        it.ok(git);
        it.ok(mv);
        assert_eq!(it.ok(TASKS), NONE);
        it.ok("make check; [ ! -d .git ] || { git add -A; git commit -qm move; }");
        let recalled = it.ok("okf-recall --format json --map .path 'pets consent' wiki");
        assert_eq!(recalled, ["sources/flat/lease.md"]);
        it.ok("make import");
        it.assert_sound();
        assert_eq!((it.ok(TASKS), pages(&it)), (Vec::new(), before));
        it.has("wiki/rent.md", "(../sources/flat/lease.md?plain=1#L3)");
        it.has(
            "wiki/references/rules.md",
            "source: sources/flat/rules.html",
        );
        assert_eq!(it.ok("okf-chunk --root wiki sources"), NONE);
    }
}

#[test]
fn the_folder_itself_may_move_also_out_of_the_project_or_into_an_archive() {
    let it = flat();
    for (mv, place) in [
        ("mv sources documents", "documents"),
        ("mv documents ../outside", "../outside"),
        ("mv ../outside sources", "sources"),
    ] {
        it.ok(&format!("{mv}; make ingest SOURCES={place}"));
        it.assert_sound();
        assert_eq!(
            it.ok(&format!("okf-todo --sources {place} wiki")),
            NONE,
            "{mv}"
        );
        assert_eq!(
            it.path("wiki/references/lease.txt").exists(),
            place.starts_with("..")
        );
    }
    it.write(
        "sources/all.zip",
        zipped(&[
            ("lease.md", LEASE.as_bytes()),
            ("rules.html", RULES.as_bytes()),
        ]),
    );
    it.ok("rm sources/lease.md sources/rules.html; make ingest");
    it.assert_sound();
    assert_eq!(it.ok(TASKS), NONE);
}

#[test]
fn a_file_that_was_moved_and_edited_is_read_only_where_it_changed() {
    for is_imported in [true, false] {
        let it = Scratch::wiki(&[]);
        read_source(
            &it,
            "lease.md",
            LEASE,
            "=== rent\nThe rent is 900 euros a month.^[lease.md:3]\n",
        );
        if is_imported {
            it.ok("okf-chunk --root wiki --force sources | okf-draft --whole -w; mv sources/lease.md sources/flat.md");
        } else {
            it.ok("mv sources/lease.md sources/flat.md");
        }
        it.replace("sources/flat.md", "two months", "three months");
        let due = "okf-todo --map '[.op, .reads[0].lines]' wiki";
        assert_eq!(it.ok(due), [r#"["read",[[5,5]]]"#]);
        // The reply follows the move itself, so that no page has two names for the source.

        let reply = "=== rent\nThe rent is 900 euros a month.^[flat.md:3] The deposit is three months of rent.^[flat.md:5]\n";
        accept(&it, &briefed(&it, "read"), reply);
        it.assert_sound();
        it.lacks("wiki/rent.md", "sources/lease.md");
        assert_eq!(
            (it.ok(TASKS), pages(&it)),
            (Vec::new(), vec!["references/lease".into(), "rent".into()])
        );
    }
}

#[test]
fn files_may_swap_their_names_and_a_new_one_may_take_an_old_name() {
    let it = flat();
    read_source(
        &it,
        "log.md",
        "# Log\n\nThe boiler was serviced by Kuiper and Sons.\n",
        "=== boiler\nThe boiler was serviced.^[log.md:3]\n",
    );
    it.ok("cd sources; mv log.md x; mv lease.md log.md; mv x lease.md; cd ..; make ingest");
    assert_eq!(it.ok(TASKS), NONE);
    it.ok("mv sources/lease.md sources/old.md; echo 'Nothing has broken this year.' > sources/lease.md; make ingest");
    it.assert_sound();
    assert_eq!(it.ok(TASKS), ["read sources/lease.md"]);
    it.has("wiki/boiler.md", "repo://sources/old.md");
}

#[test]
fn a_backup_hides_no_edit_and_another_day_is_no_move() {
    let it = flat();
    it.ok("cp sources/lease.md sources/backup.md");
    it.replace("sources/lease.md", "900", "950");
    it.ok("make ingest");
    assert_eq!(
        it.ok(TASKS),
        ["repair wiki/rent.md", "read sources/lease.md"]
    );
    let form =
        "# Check\n\nAll doors were locked, and the lights were out in every room.\n\nSigned by ";
    read_source(
        &it,
        "2031-03-01.md",
        &format!("{form}Ida.\n"),
        "=== !decline routine\n",
    );
    it.ok("rm sources/2031-03-01.md");
    it.write("sources/2031-03-02.md", format!("{form}Ben.\n"));
    assert_eq!(
        it.ok("okf-chunk --root wiki --map .source.moved_from sources | sort -u"),
        ["null"]
    );
}

#[test]
fn the_pages_of_sections_follow_and_are_not_taken_by_a_newcomer() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/book.md",
        "# Book\n\n## Barley\n\nIt simmers for an hour.\n",
    );
    it.ok(&format!(
        "{BY_SECTION}; mv sources/book.md sources/grains.md; {BY_SECTION}"
    ));
    it.write(
        "sources/book.md",
        "# Book\n\n## Barley\n\nBrewers malt it before all else.\n",
    );
    it.ok(BY_SECTION);
    it.assert_sound();
    it.has("wiki/concepts/barley.md", "repo://sources/grains.md");
    it.lacks("wiki/concepts/barley.md", "Brewers");
}

#[test]
fn a_copy_is_named_and_is_neither_read_nor_found_twice() {
    let it = flat();
    let before = pages(&it);
    it.write("sources/l.md", LEASE.replace('\n', "\r\n"));
    it.write(
        "sources/rules (1).html",
        RULES.replace("<p>", "<p class=\"x\">"),
    );
    assert_eq!(it.ok(TASKS), NONE);
    it.exits(
        0,
        IMPORT,
        "sources/l.md: skipped, it is a copy of sources/lease.md",
    );
    it.exits(0, IMPORT, "it is a copy of sources/rules.html");
    assert_eq!((it.ok(TASKS), pages(&it)), (Vec::new(), before.clone()));
    for find in ["okf-recall --format json", "okf-search --sources sources"] {
        assert_eq!(
            it.ok(&format!(
                "{find} --where '.from == \"source\"' --map .path 'pets' wiki"
            ))
            .len(),
            1,
            "{find}"
        );
    }
    accept(&it, "", "=== !add rent#Pets\nPets need consent.^[l.md:7]\n");
    it.lacks("wiki/rent.md", "l.md");
    // It stands in for an original that goes.
    it.ok("rm sources/lease.md; make ingest");
    it.assert_sound();
    assert_eq!((it.ok(TASKS), pages(&it)), (Vec::new(), before));
}

#[test]
fn of_two_new_files_one_is_read_and_a_copy_that_is_edited_is_read_where_it_differs() {
    let it = Scratch::wiki(&[]);
    for name in [
        "lease (1).md",
        "lease.md",
        "day/2031-01-01.md",
        "day/2031-01-02.md",
    ] {
        it.write(
            &format!("sources/{name}"),
            if name.starts_with("day") {
                "All is well.\n"
            } else {
                LEASE
            },
        );
    }
    let days = [
        "read sources/day/2031-01-01.md",
        "read sources/day/2031-01-02.md",
    ];
    assert_eq!(it.ok(TASKS), [days[0], days[1], "read sources/lease.md"]);
    it.ok("rm -r sources/day; okf-submit --root wiki --task $(okf-todo --map .task --format text wiki) --decline no -w");
    it.ok(IMPORT);
    it.replace("sources/lease (1).md", "900", "950");
    for _ in 0..2 {
        assert_eq!(
            it.ok("okf-todo --map '[.path, .reads[0].lines]' wiki"),
            [r#"["sources/lease (1).md",[[3,3]]]"#]
        );
        it.ok(IMPORT);
    }
}

#[test]
fn a_pointer_of_git_lfs_is_named_and_is_neither_a_change_nor_a_loss() {
    let it = flat();
    let before = it.tree("wiki");
    it.ok(r"for f in sources/*; do printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n' $(sha256sum < $f | cut -c1-64) > p; mv p $f; done");
    it.exits(
        0,
        "make ingest",
        "sources/rules.html: skipped, Git LFS has not fetched it",
    );
    it.exits(0, "make check", "sources/lease.md: not checked");
    assert_eq!((it.ok(TASKS), it.tree("wiki")), (Vec::new(), before));
    assert_eq!(
        it.ok("okf-claims --map .state wiki/rent.md wiki/yard.md"),
        ["unpinned", "fresh"]
    );
    assert!(
        it.text("okf-recall 'pets consent' wiki")
            .contains("landlord")
    );
}

#[test]
fn a_notion_export_is_the_same_whether_or_not_its_folders_have_ids() {
    const ID: &str = "0123456789abcdef0123456789abcdef";
    let it = Scratch::wiki(&[]);
    it.write(
        &format!("sources/A/Prices {ID}.md"),
        format!("# Prices\n\nSee [the list](Prices%20{ID}/list.txt).\n"),
    );
    it.write(
        &format!("sources/A/Prices {ID}/list.txt"),
        "Sencha costs 9 euros.\n",
    );
    it.ok(&format!("{IMPORT}; rm -r sources/A"));
    let page = format!("B/Prices {ID}.md");
    let files: [(&str, &[u8]); 2] = [
        (&page, b"# Prices\n\nSee [the list](Prices/list.txt).\n"),
        ("B/Prices/list.txt", b"Sencha costs 9 euros.\n"),
    ];
    it.write("sources/B.zip", zipped(&files));
    assert_eq!(it.ok("okf-chunk --root wiki sources"), NONE);
}

#[test]
fn a_page_that_is_renamed_in_an_editor_keeps_its_claims_and_what_was_read() {
    let it = flat();
    it.ok("cd wiki; mv rent.md cost.md; mv references/rules.md references/house.md; sed -i 's/rules.md/house.md/' yard.md; echo 'Ask Ida.' >> cost.md");
    assert_eq!(
        it.ok("okf-claims --where '.author == \"agent\"' --map '.id + \" \" + .state' wiki"),
        ["cost fresh", "yard fresh"]
    );
    assert_eq!(it.ok(TASKS), NONE);
    it.replace("sources/lease.md", "900", "950");
    assert_eq!(it.ok(TASKS)[0], "repair wiki/cost.md");
    it.replace("sources/lease.md", "950", "900");
    it.ok("make ingest check");
    it.assert_sound();
    assert!(
        it.path("wiki/.claims/cost.json").exists()
            && it.path("wiki/.ledger/references/house.json").exists()
    );
    assert!(!it.path("wiki/.claims/rent.json").exists());
}

#[test]
fn a_source_that_is_deleted_or_edited_leaves_no_words_on_its_page_or_in_an_index() {
    let it = flat();
    it.replace("sources/lease.md", "900", "950");
    it.ok("mv sources/rules.html ..; make ingest");
    it.exits(
        1,
        "grep -rE '900 euros|House rules|after ten' wiki/references wiki/index.md",
        "",
    );
    assert_eq!(
        it.ok(TASKS)[..2],
        ["repair wiki/rent.md", "repair wiki/yard.md"]
    );
    it.ok("mv ../rules.html sources; make ingest");
    assert_eq!(
        it.ok(TASKS),
        ["repair wiki/rent.md", "read sources/lease.md"]
    );
    it.has(
        "wiki/references/index.md",
        "[House rules](rules.md) - The yard is quiet",
    );
}

#[test]
fn a_file_is_followed_to_another_folder_of_the_project_and_back() {
    let it = flat();
    for mv in ["mv sources archive", "mkdir sources; mv archive/* sources"] {
        it.ok(mv);
        for _ in 0..2 {
            assert_eq!(it.ok(TASKS), NONE, "{mv}");
            assert!(
                it.text("okf-recall --format json pets wiki")
                    .contains(r#""from":"source""#)
            );
            it.ok("make ingest check");
        }
    }
    it.assert_sound();
}

#[test]
fn another_document_of_the_same_form_is_neither_the_same_source_nor_its_evidence() {
    let form = |title: &str, own: &str| {
        format!(
            "# {title}\n\n{own}\n\nThe contract was terminated.\n\nSigned: {title}.\n\nThis letter is confidential, and meant only for its addressee. If you got it in error, tell the sender.\n"
        )
    };
    for [(old, title), (new, other)] in [
        [("acme/letter.md", "Acme"), ("borg/letter.md", "Borg")],
        [("2026/01/05.md", "Letter"), ("2026/02/05.md", "Letter")],
        [("q1.md", "Letter"), ("q2.md", "Letter")],
        [("january.md", "Letter"), ("february.md", "Letter")],
    ] {
        let it = Scratch::wiki(&[]);
        it.write(
            &format!("sources/{old}"),
            form(title, "We sell them tea by the crate."),
        );
        it.ok(IMPORT);
        accept(
            &it,
            "",
            &format!("=== deal\nThe contract was terminated.^[{old}:5]\n"),
        );
        it.commit();
        it.ok(&format!("rm sources/{old}"));
        it.write(
            &format!("sources/{new}"),
            form(other, "They rented a van and never paid.").replace("Signed", "From"),
        );
        assert_eq!(
            it.ok("okf-chunk --root wiki --map .source.moved_from sources | sort -u"),
            ["null"],
            "{new}"
        );
        assert_eq!(
            it.ok("okf-claims --map .state wiki/deal.md"),
            ["unresolved"],
            "{new}"
        );
    }
}

#[test]
fn a_rename_on_one_branch_merges_with_an_edit_on_another() {
    let it = flat();
    it.ok("save() { make ingest; git add -A; git commit -qm save; }; save; git checkout -qb other
           git mv sources/lease.md sources/flat.md; save; git checkout -q -
           printf '\\nThe keys are at the desk.\\n' >> sources/lease.md; save; git merge -q other -m both; make ingest check");
    it.assert_sound();
    assert_eq!(
        it.ok("okf-todo --map '[.path, .reads[0].lines]' wiki"),
        [r#"["sources/flat.md",[[9,9]]]"#]
    );
}

#[test]
fn a_copy_of_a_source_that_was_edited_since_its_import_is_a_copy() {
    let it = flat();
    it.ok(
        "printf '\\nThere are four keys.\\n' >> sources/lease.md; cp sources/lease.md sources/a.md",
    );
    assert_eq!(it.ok(TASKS), ["read sources/lease.md"]);
    it.exits(
        0,
        "make import",
        "sources/a.md: skipped, it is a copy of sources/lease.md",
    );
}

#[test]
fn a_source_that_was_gone_gets_its_pages_back_under_another_name() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/lease.md",
        "# Lease\n\n## Rent\n\nIt is 900 euros.\n\n## Pets\n\nNone are allowed.\n",
    );
    it.ok(BY_SECTION);
    let before = pages(&it);
    it.ok(&format!(
        "mv sources/lease.md ..; {BY_SECTION}; mv ../lease.md sources/back.md; {BY_SECTION}"
    ));
    assert_eq!(pages(&it), before);
    it.has("wiki/concepts/rent.md", "It is 900 euros.");
}
