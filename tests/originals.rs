//! Claims on a kept copy are only as fresh as its original.

use std::io::Write;

use crate::scratch::{NONE, Scratch};

const STATE: &str = "okf-claims --map .state wiki/trade.md";
const IMPORT: &str = "okf-chunk --root wiki sources | okf-draft --whole -w";
const PAGE: &str = "<h1>Trade</h1>\n<p>Cafes get 25% off.</p>\n<p>Orders go daily.</p>\n";

/// A wiki whose one claim rests on the copy of the one source under `place`.
fn citing(it: Scratch, place: &str) -> Scratch {
    it.ok(&format!(
        "okf-chunk --root wiki {place} | okf-draft --whole -w"
    ));
    it.page("trade", "", "Cafes get 25% off.\n");
    it.ok("okf-pin wiki/trade.md --statement 'Cafes get 25% off.' --evidence wiki/references/trade.txt --quote '25% off' -w");
    assert_eq!(it.ok(STATE), ["fresh"]);
    it
}

fn with_source(file: &str, text: &str) -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write(file, text);
    citing(it, file.rsplit_once('/').unwrap().0)
}

#[test]
fn a_changed_original_is_stale_until_it_is_imported_and_then_only_where_it_changed() {
    for (old, new, after) in [
        ("25%", "30%", "stale"),
        ("daily", "weekly", "fresh"),
        ("<p>", "<p class=a>", "fresh"),
    ] {
        let it = with_source("sources/trade.html", PAGE);
        it.replace("sources/trade.html", old, new);
        assert_eq!(
            it.ok("okf-front --standing --map '.doubts[]' wiki/trade.md"),
            ["evidence-changed"]
        );
        assert_eq!(
            it.ok("okf-claims --evidence --map '.evidence[] | .reason, .text' wiki/trade.md"),
            [
                "its original, sources/trade.html, has changed since it was imported",
                "null"
            ]
        );
        it.exits(
            0,
            "okf-claims wiki/trade.md | okf-pin --confirm -w",
            "so import it first",
        );
        it.ok(IMPORT);
        // A file that is saved again with the same text changes no page.
        it.replace("sources/trade.html", "<h1>", "<h1 id=top>");
        assert_eq!(it.ok(IMPORT), NONE);
        assert_eq!(it.ok("okf-chunk --root wiki sources"), NONE);
        assert_eq!(it.ok(STATE), [after], "{new}");
    }
}

#[test]
fn a_deleted_original_is_stale_also_after_its_page_has_moved() {
    let it = with_source("sources/trade.html", PAGE);
    it.ok("mkdir wiki/old; mv wiki/references/trade.md wiki/old/terms.md; rm sources/trade.html");
    assert_eq!(it.ok(STATE), ["stale"]);
}

#[test]
fn other_line_ends_and_a_pointer_of_git_lfs_are_no_change() {
    let it = with_source("sources/trade.html", PAGE);
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 1\n",
        okf_text::hash::sha256(PAGE)
    );
    for text in [PAGE.replace('\n', "\r\n"), pointer] {
        it.write("sources/trade.html", text);
        assert_eq!(it.ok(STATE), ["fresh"]);
    }
}

#[test]
fn an_original_beyond_the_project_is_compared_where_its_folder_is() {
    let it = with_source("../far/trade.md", "Cafes get 25% off.\n");
    for (change, state) in [
        ("echo More. >> ../far/trade.md", "stale"),
        ("rm ../far/trade.md", "stale"),
        ("rmdir ../far", "fresh"),
    ] {
        assert_eq!(it.ok(&format!("{change}; {STATE}")), [state], "{change}");
    }
}

#[test]
fn an_exported_page_is_found_in_its_archive_by_its_id() {
    let pack = |it: &Scratch, folder: &str, text: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let name = format!("{folder}/Trade 1590aa7d1590aa7d1590aa7d1590aa7d.md");
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
        it.write("sources/export.zip", zip.finish().unwrap().into_inner());
    };
    let it = Scratch::wiki(&[]);
    pack(&it, "first", "# Trade\n\nCafes get 25% off.\n");
    let it = citing(it, "sources");
    pack(&it, "second", "# Trade\n\nCafes get 25% off.\n");
    assert_eq!(
        it.ok("okf-front --standing --map '.doubts[]' wiki/trade.md"),
        NONE
    );
    pack(&it, "third", "# Trade\n\nCafes get 30% off.\n");
    assert_eq!(it.ok(STATE), ["stale"]);
}

#[test]
fn an_emptied_original_does_not_leave_its_copy_standing() {
    let it = with_source("sources/trade.html", PAGE);
    it.write("sources/trade.html", "");
    it.ok(IMPORT);
    assert_eq!(it.ok(STATE), ["stale"]);
}
