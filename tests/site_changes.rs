//! What the site shows a reviewer of a page as it was, and what it must not.

use serde_json::json;

use crate::scratch::{NONE, Scratch};
use crate::site::files_with;
use crate::site_review::{LAND, answer, save};

#[test]
fn what_has_changed_shows_nothing_that_was_hidden() {
    for (old_front, old, new) in [
        ("private: true", "The zebra is ours.", "Tea."),
        ("", "Tea for the zebra.", "Tea %%for the zebra%%."),
        ("", "Tea. %% The zebra is ours. %%", "Green tea."),
        (
            "",
            "Tea. The zebra is ours.",
            "Tea. %% The zebra is ours. %%",
        ),
    ] {
        let it = Scratch::wiki(&[]);
        it.page("a", old_front, old);
        it.ok("okf-set --verify --by human:me wiki/a.md -w");
        it.commit();
        it.replace("wiki/a.md", old, new);
        it.ok("okf-set --unset private wiki/a.md -w; okf-site --review --out public wiki");
        it.has("public/-/review.html", "Is it still right?");
        assert_eq!(files_with(&it, "zebra"), NONE, "{old}");
    }
}

#[test]
fn what_has_changed_is_more_than_sentences() {
    let body = "| In EUR | Tax |\n|---|---|\n| 5 | |\n\n- [ ] Paid at [the till](https://a.example).[^n]\n\n![](pot.png)\n\n\
        <table><tr><td>1</td></tr></table>\n\n[^n]: In May.\n";
    for (old, new, shown) in [
        ("EUR", "USD", "<ins>USD</ins>"),
        ("a.example", "b.example", "b.example</ins>"),
        ("[ ]", "[x]", "Done: "),
        ("sqlite", "duckdb", "its runtime"),
        ("| 5 | |", "| | 5 |", "Row: "),
        ("pot.png)", "cup.png) New.", "a picture"),
        ("<td>1", "<td>9", "its HTML"),
        ("In May", "Never", "a footnote"),
    ] {
        let it = Scratch::wiki(&[]);
        it.page("a", "runtime: sqlite", body);
        it.ok("okf-set --verify --by human:me wiki/a.md -w");
        it.commit();
        it.replace("wiki/a.md", old, new);
        it.ok("okf-site --review --out public wiki");
        it.has("public/a.html", shown);
        it.lacks("public/a.html", "have not changed");
    }
}

#[test]
fn a_withdrawal_reaches_notes_and_earlier_texts() {
    for mending in [
        "",
        "printf '=== !retract a\\nThe zebra\\n' | okf-submit --root wiki -w",
    ] {
        let it = Scratch::wiki(&[]);
        it.write("sources/m.md", "The zebra is striped.\n");
        it.write("sources/n.md", "Tea is hot.\n");
        it.ok("printf '=== a\\n---\\ndescription: Tea is hot.\\n---\\nTea is hot.^[n.md:1] The zebra is striped.^[m.md:1]\\n' | okf-submit --root wiki -w");
        it.commit();
        save(
            &it,
            "Ida",
            &[answer(
                &it,
                "a",
                "send-back",
                json!({ "note": "Drop the zebra." }),
            )],
        );
        it.ok(&format!("{LAND}\n{mending}"));
        it.exits(
            0,
            "okf-rm --root wiki --source sources/m.md -w",
            "removes a reviewer's note",
        );
        it.ok(&format!("{LAND}; okf-site --review --out public wiki"));
        it.has("public/a.html", "sent it back");
        it.lacks("wiki/.ledger/a.json", "zebra");
        assert_eq!(files_with(&it, "zebra"), NONE);
    }
}
