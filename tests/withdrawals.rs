//! `okf-rm --source`.

use crate::compile::{accept, read_source, refuse};
use crate::corrections::repair;
use crate::crashes::with_fault;
use crate::moved_sources::TASKS;
use crate::scratch::{NONE, Scratch};
use crate::scripted_server::{Server, streamed};

const WITHDRAW: &str = "okf-rm --root wiki --source sources/closed.html -w";
const CLOSED: &str = "<h1>Zebrawood session</h1><p>The caretaker is paid in zebrawood.</p><p>The caretaker locks up at six, and has 12 keys.</p><p>He keeps a marmoset.</p>";

/// The files in the project and the cache that have a word, less the sources and git.
pub fn traces(it: &Scratch, word: &str) -> Vec<String> {
    it.ok(&format!("grep -rlai --exclude-dir=.git --exclude-dir=sources --exclude=reply '{word}' ~ | sed 's,.*/project/,,' | sort || true"))
}

fn house(more: &str) -> Scratch {
    let it = Scratch::new().with("OKF_INDEX_FROM", "1");
    it.ok("okf-init .");
    it.write("sources/closed.html", CLOSED);
    it.ok("make ingest");
    read_source(
        &it,
        "closed.html",
        CLOSED,
        "=== pay\n## Kind\n\nPay is in zebrawood.^[closed.html:3]\n",
    );
    let reply = "=== caretaker\nThe caretaker locks up at six.^[staff.md:3, closed.html:5]\n\n## Zebrawood\n\nHe is paid in zebrawood.^[closed.html:3]\n\n=== rota\nThe caretaker locks up, for his [[pay]].^[staff.md:3]\n";
    read_source(
        &it,
        "staff.md",
        "# Staff\n\nThe caretaker locks up at six.\n",
        &format!("{reply}\n{more}"),
    );
    it.ok("make ingest; sleep 0.2; okf-recall 'caretaker' wiki; okf-search caretaker wiki");
    it
}

#[test]
fn all_that_only_the_source_gave_goes_and_it_is_not_taken_in_again() {
    let it = house("");
    let before = it.tree("wiki");
    it.exits(
        0,
        "okf-rm --root wiki --source closed.html",
        "removes from wiki/caretaker.md: He is paid in zebrawood.",
    );
    assert_eq!(it.tree("wiki"), before);
    assert!(
        traces(&it, "zebrawood")
            .iter()
            .any(|it| it.contains(".cache"))
    );
    let said = it.run(WITHDRAW).err;
    assert!(
        said.starts_with("okf-rm: a withdrawal cannot be undone"),
        "{said}"
    );
    assert!(
        [
            "the file sources/closed.html",
            "git filter-repo",
            "a site that was published"
        ]
        .iter()
        .all(|it| said.contains(it))
    );
    it.exits(1, "okf-apply --undo wiki", "nothing to undo");
    it.has(
        "wiki/caretaker.md",
        "The caretaker locks up at six.[^staff]\n\n[^staff]:",
    );
    it.has("wiki/rota.md", "for his pay.");
    // Also another download of it stays out, and no reply can cite it.
    it.write("sources/again.html", CLOSED.replace("<p>", "<p id=x>"));
    it.exits(
        0,
        "make ingest check",
        "sources/again.html: skipped, it has been withdrawn",
    );
    it.ok("okf-recall caretaker wiki; okf-search --sources sources caretaker wiki");
    it.assert_sound();
    assert_eq!(
        refuse(&it, "", "=== pets\nHe has a pet.^[closed.html:7]\n"),
        ["citation-unresolved 2"]
    );
    assert_eq!(
        (
            it.ok(TASKS),
            traces(&it, "zebrawood\\|marmoset\\|closed.html")
        ),
        (Vec::new(), Vec::new())
    );
    it.ok("rm wiki/.withdrawn/*");
    assert_eq!(it.ok(TASKS).len(), 2);
}

#[test]
fn what_may_have_come_from_it_is_a_task_whose_reply_leaves_no_trace_either() {
    let it = house(
        "=== evening\n---\ntitle: Zebrawood keys\ndescription: What the woodpaid man carries.\n---\nThe caretaker locks up at six with 12 keys.^[staff.md:3, closed.html:5] He is well off. The caretaker locks up.^[staff.md:3]\n",
    );
    it.ok(WITHDRAW);
    assert_eq!(it.ok(TASKS), ["repair wiki/evening.md"]);
    assert_eq!(
        it.ok("okf-front --standing --map .doubts[0] wiki/evening.md"),
        ["unsupported"]
    );
    it.exits(
        0,
        "okf-site --out ../site wiki",
        "until its repair is done: wiki/evening.md",
    );
    it.exits(1, "grep -rl woodpaid ../site", "");
    let brief = it.text("okf-todo wiki | okf-brief");
    for told in [
        "This title may have",
        "This description may have",
        "withdrawn: `He is well off.`",
        "needs mending: `The caretaker locks up at six with",
    ] {
        assert!(brief.contains(told), "{told}\n{brief}");
    }
    assert!(
        !brief.contains("marmoset") && !brief.contains("is paid in"),
        "{brief}"
    );
    accept(
        &it,
        &repair(&it),
        "=== evening\n---\ntitle: Keys\ndescription: Who locks up.\n---\n=== !retract 1\n=== !confirm 2\n",
    );
    it.assert_sound();
    assert_eq!(
        (it.ok(TASKS), traces(&it, "zebrawood\\|woodpaid\\|12 keys")),
        (Vec::new(), Vec::new())
    );
}

#[test]
fn a_persons_words_stay_and_are_named() {
    let it = house("");
    it.ok("printf '=== mine\\nI hear that he keeps a marmoset.^[closed.html:7]\\n' | okf-submit --root wiki --by human:ida -w");
    it.page(
        "diary",
        "",
        "Zebrawood is dear. It locks up at six.^[closed.html:5, staff.md:3]\n",
    );
    it.replace(
        "wiki/references/closed.md",
        "<!-- okf:pages -->",
        "Ask the board about this.\n\n<!-- okf:pages -->",
    );
    let said = it.run(WITHDRAW).err;
    for words in [
        "mine.md: I hear that he keeps a marmoset.",
        "diary.md: Zebrawood is dear.",
        "Ask the board about this.",
    ] {
        assert!(said.contains(words), "{words}\n{said}");
    }
    assert!(it.read("wiki/mine.md").ends_with("keeps a marmoset.\n"));
    it.has("wiki/diary.md", "at six.^[staff.md:3]");
    assert_eq!(traces(&it, "Ask the board").len(), 1);
    assert_eq!(traces(&it, "zebrawood\\|closed.html"), ["wiki/diary.md"]);
}

#[test]
fn flags_pairs_successors_corrections_and_answers_of_models_go_too() {
    let it = house("");
    read_source(
        &it,
        "pay.md",
        "# Pay\n\nThe caretaker is paid in euros.\n",
        "=== wage\nThe caretaker is paid in euros.^[pay.md:3]\n",
    );
    let pair = r#"{"kind":"pair","path":"wiki/wage.md","title":"","line":1,"statement":"The caretaker is paid in euros.","score":1,"signals":[],
        "other":{"path":"wiki/caretaker.md","id":"caretaker","title":"","line":1,"statement":"He is paid in zebrawood."},"answer":{"verdict":"hard","reason":"zebrawood or euros"}}"#;
    it.write("pair", pair.replace('\n', ""));
    it.run("okf-flag -w < pair; rm pair");
    it.has("wiki/wage.md", "zebrawood");
    it.ok("rm -f pair; echo 'He keeps two marmosets.' | okf-put --root wiki --correct closed.html:7 -w");
    let server = Server::start(&[streamed("It is zebrawood.", "stop")]);
    let it = it.with_model("openai:m", &server.url);
    it.ok("echo 'Say it.' > prompt; okf-ls wiki/rota.md | okf-llm run --prompt prompt > /dev/null; grep -rq zebrawood ~/.cache/okf-tools/*/answers");
    it.ok(&format!("{WITHDRAW}; make check"));
    assert_eq!(
        (it.ok(TASKS), traces(&it, "zebrawood\\|marmoset")),
        (Vec::new(), Vec::new())
    );
}

#[test]
fn it_may_be_named_by_its_folder_its_copy_or_its_page_also_once_it_is_gone() {
    for (prepare, name) in [
        (
            "mkdir sources/x; mv sources/closed.html sources/x",
            "sources/x",
        ),
        ("cp sources/closed.html sources/c.html", "sources/c.html"),
        (":", "wiki/references/closed.md"),
        ("rm sources/closed.html", "sources/closed.html"),
        ("rm sources/closed.html; make ingest", "sources/closed.html"),
    ] {
        let it = house("");
        it.ok(&format!(
            "{prepare}; okf-rm --root wiki --source {name} | okf-apply"
        ));
        it.write("sources/back.html", CLOSED);
        it.ok("make ingest check");
        assert_eq!(
            (it.ok(TASKS), traces(&it, "zebrawood")),
            (Vec::new(), Vec::new()),
            "{prepare}"
        );
    }
}

#[test]
fn a_slip_withdraws_nothing_and_costs_no_undo() {
    let it = house("");
    for (name, why) in [
        ("sources/closd.html", "no such source"),
        (".", "holds the wiki itself"),
        ("wiki/pay.md", "it is a page"),
    ] {
        it.exits(2, &format!("okf-rm --root wiki --source {name} -w"), why);
    }
    it.ok("okf-apply --undo wiki");
}

#[test]
fn a_kill_leaves_it_not_begun_or_able_to_finish() {
    let it = house("");
    it.ok("mkdir ../saved; cp -a wiki ~/.cache ../saved; tar -C .. -czf ../saved.tgz saved; rm -r ../saved");
    let before = it.tree("wiki");
    it.ok(WITHDRAW);
    let after = it.tree("wiki");
    for step in (1..).step_by(3) {
        it.ok("rm -rf wiki ~/.cache; tar -C .. -xzf ../saved.tgz; mv ../saved/wiki .; mv ../saved/.cache ~; rmdir ../saved");
        if !with_fault(&it, "kill", step, WITHDRAW).0 {
            assert!(step > 20, "only {step} steps");
            break;
        }
        it.ok("okf-set --unset absent wiki/rota.md -w");
        assert!([&before, &after].contains(&&it.tree("wiki")), "at {step}");
        it.ok(WITHDRAW);
        assert_eq!(it.tree("wiki"), after, "at {step}");
        assert_eq!(traces(&it, "zebrawood"), NONE, "at {step}");
    }
}

#[test]
fn a_correction_that_is_withdrawn_leaves_the_page_of_its_source() {
    let it = house("");
    it.ok("echo 'The caretaker locks up at ten, says Quimby.' | okf-put --root wiki --correct staff.md:3 -w");
    it.ok("okf-rm --root wiki --source sources/corrections -w; make check");
    assert_eq!(traces(&it, "quimby"), NONE);
}

#[test]
fn comments_addresses_logs_reviews_and_own_fields_are_not_forgotten() {
    let it = house(
        "=== door\nThe [caretaker](https://example.org/marmoset) locks up.^[staff.md:3]\n\n<!-- paid in zebrawood -->\n\n=== zebrawood\nHe is paid.^[closed.html:3]\n",
    );
    it.ok("okf-set 'todo=Call the notary' wiki/pay.md -w; okf-set --verify --by human:ida wiki/caretaker.md -w; okf-log --render -w wiki");
    it.has("wiki/log.md", "closed.html");
    it.commit();
    it.ok(WITHDRAW);
    it.has("wiki/pay.md", "Call the notary");
    let brief = it.text("okf-todo --op review wiki | okf-brief");
    assert!(
        brief.contains("Gone: 1 statement, not shown") && !brief.contains("zebrawood"),
        "{brief}"
    );
    let reply = "=== door\nThe caretaker locks up.^[staff.md:3]\n=== !retract door\n<!-- paid in zebrawood -->\n";
    accept(&it, &repair(&it), reply);
    assert_eq!(traces(&it, "zebrawood\\|marmoset\\|closed"), NONE);
}

#[test]
fn a_source_that_has_left_its_name_to_the_one_that_goes_stays() {
    let it = house("");
    it.ok("mv sources/staff.md sources/crew.md");
    it.write("sources/staff.md", "# Garage\n\nIt holds one quadbike.\n");
    it.ok("okf-rm --root wiki --source sources/staff.md -w; make ingest check");
    it.has("wiki/rota.md", "The caretaker locks up");
    it.has("wiki/references/staff.md", "source: sources/crew.md");
    assert_eq!(traces(&it, "quadbike"), NONE);
}

#[test]
fn another_version_of_it_is_named() {
    let it = house("");
    it.write(
        "sources/later.html",
        format!("{CLOSED}<p>He retires in May.</p>"),
    );
    it.exits(
        0,
        &format!("make import; {WITHDRAW}"),
        "keeps sources/later.html, which has nearly all the same words",
    );
}

#[test]
fn the_map_of_code_has_no_docs_that_are_overruled_or_withdrawn() {
    let it = Scratch::new();
    it.write("src/bill.py", "\"\"\"Billing for Zorblat.\"\"\"\n\ndef fee():\n    \"\"\"It is thirty euros.\"\"\"\n    return 30\n");
    it.write("src/main.py", "def main():\n    return 1\n");
    it.ok("git init -q; git add -A; okf-init .; make ingest; echo 'It is forty euros.' | okf-put --root wiki --correct src/bill.py:4 -w");
    let briefs = || it.text("okf-todo --op write wiki | okf-brief");
    assert!(
        briefs().contains("Zorblat") && briefs().contains("forty") && !briefs().contains("thirty")
    );
    it.ok("okf-rm --root wiki --source src/bill.py -w");
    assert!(briefs().contains("main") && !briefs().contains("Zorblat"));
}

#[test]
fn a_suspect_that_was_let_stand_is_asked_about_after_the_next_withdrawal() {
    let it = Scratch::wiki(&[]);
    for (name, head) in [
        ("a", "shelf\nIt is dusty."),
        ("b", "!add shelf#"),
        ("c", "!add shelf#"),
    ] {
        let said = format!("The shelf has {} jars.", name.repeat(3));
        read_source(
            &it,
            &format!("{name}.md"),
            &said,
            &format!("=== {head}\n{said}^[{name}.md:1]\n"),
        );
    }
    for name in ["b", "c"] {
        it.ok(&format!("okf-rm --root wiki --source sources/{name}.md -w"));
        accept(&it, &repair(&it), "=== !decline it is our own\n");
        assert_eq!(it.ok("okf-todo --op repair wiki"), NONE);
    }
}

#[test]
fn what_pages_that_were_deleted_by_hand_have_left_goes_too() {
    let it = house("");
    it.ok(&format!(
        "rm wiki/references/closed.md wiki/pay.md; {WITHDRAW}; make ingest check"
    ));
    assert_eq!(traces(&it, "zebrawood\\|marmoset"), NONE);
}

#[test]
fn recall_doubts_a_sentence_that_may_have_come_from_it() {
    let it =
        house("=== pet\nMarmoset in hand, the caretaker locks up.^[staff.md:3, closed.html:7]\n");
    it.ok(WITHDRAW);
    assert!(it.text("okf-recall marmoset wiki").contains("unsupported"));
}

#[test]
fn it_is_known_by_its_lines_if_it_was_renamed_and_its_page_deleted() {
    let it = house("");
    it.ok("mv sources/staff.md sources/crew.md; rm wiki/references/staff.md; okf-rm --root wiki --source sources/crew.md -w");
    assert_eq!(it.ok("grep -rl staff.md wiki || true"), NONE);
}
