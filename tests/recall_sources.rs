//! What recall shows of each kind of source.

use serde_json::json;

use crate::recall::{project, texts};

#[test]
fn a_passage_comes_with_what_it_stands_under() {
    let it = project(&[
        (
            "rates.md",
            "# Rates\n\n| Land | Days |\n|---|---|\n| Peru | 9 |\n| Chad | 12 |\n\nTake along:\n\n- a torch\n- a rope\n",
        ),
        ("prices.csv", "tea;euros\nSencha;4\nAssam;3\n"),
        (
            "app.yaml",
            "prod:\n  host: a\n\n  port: 5432\nstaging:\n  host: b\n\n  port: 6543\n",
        ),
    ]);
    for (question, lines) in [
        ("Chad", ["3 | Land | Days |", "6 | Chad | 12 |"]),
        ("rope", ["8 Take along:", "11 - a rope"]),
        ("assam", ["1 tea;euros", "3 Assam;3"]),
        ("6543", ["5 staging:", "8   port: 6543"]),
    ] {
        assert_eq!(
            it.ok(&format!("okf-recall {question} | grep '^[0-9]'")),
            lines
        );
    }
}

#[test]
fn a_turn_has_its_speaker_and_a_reply_is_found_by_its_question() {
    let chat = "Ida: Where did you moor the punt?\nOlle: Behind the mill.\n\nIt leaks, by the way.\n\nIda: Good.\nOlle: Bye.\n";
    let it = project(&[("chat.txt", chat)]);
    assert!(
        texts(&it, "'where is the punt moored'").contains(&"Olle: Behind the mill.".to_owned())
    );
    assert!(it.text("okf-recall leaks").contains("4 (Olle) It leaks"));
}

#[test]
fn the_subject_of_a_mail_leads_to_its_body() {
    let mail = |day: &str, subject: &str, body: &str| {
        format!(
            "From x Mon Jan 1 00:00:00 2031\nFrom: Cleo <c@example.org>\nDate: {day} 2031 10:00:00 +0000\nSubject: {subject}\n\n{body}\n\n"
        )
    };
    let mailbox = mail("3 Feb", "Dinner", "The dinner is at the Swan.")
        + &mail(
            "9 Jun",
            "Re: Dinner",
            "We booked the Red Lion.\n\n> The dinner is at the Swan.",
        );
    let it = project(&[("inbox.mbox", &mailbox)]);
    assert_eq!(
        it.json("okf-recall 'where is the dinner' --map '[.date, .speaker, .text]'"),
        [
            json!(["2031-02-03", "Cleo", "The dinner is at the Swan."]),
            json!(["2031-06-09", "Cleo", "We booked the Red Lion."])
        ]
    );
}

#[test]
fn a_long_line_or_a_long_log_is_cut_around_its_match() {
    let (filler, requests) = (
        "Nothing much happened then. ".repeat(300),
        "GET /page 200\n".repeat(200),
    );
    let it = project(&[
        (
            "long.md",
            &format!("{filler}The heron nests in May. {filler}\n"),
        ),
        ("a.log", &format!("{requests}GET /boom 500\n{requests}")),
    ]);
    let [cut] = &texts(&it, "heron")[..] else {
        panic!("one passage is expected")
    };
    assert!(
        cut.starts_with('…')
            && cut.ends_with('…')
            && cut.contains("The heron nests in May.")
            && cut.len() < 500,
        "{cut}"
    );
    let log = texts(&it, "boom");
    assert!(
        log.len() <= 10 && log.contains(&"GET /boom 500".to_owned()),
        "{log:?}"
    );
}

#[test]
fn a_copy_is_left_out_and_a_repeated_sentence_names_its_other_places() {
    let oven = "# Oven\n\nThe warranty lasts two years.\n";
    let it = project(&[
        ("oven.md", oven),
        ("oven (1).md", &oven.replace('\n', "\r\n")),
        ("stove.md", &oven.replace("Oven", "Stove")),
        (
            "plans.md",
            "# Plans\n\n## Basic\n\nNo refunds.\n\n## Trial\n\nNo refunds.\n",
        ),
    ]);
    it.ok("okf-chunk --root wiki sources | okf-ground | okf-draft -w");
    assert_eq!(
        it.json("okf-recall warranty --map '[.path, .also]'"),
        [json!(["sources/oven.md", ["sources/stove.md:3"]])]
    );
    assert_eq!(it.ok("okf-recall refunds --map .lines[0]"), ["5", "9"]);
    assert_eq!(
        it.ok("okf-search refunds wiki/concepts | okf-recall refunds --map .lines[0]"),
        ["5", "9"]
    );
}

#[test]
fn no_document_is_converted_twice_and_none_with_a_secret_is_kept() {
    let page = |text: &str| format!("<html><body><h1>Notes</h1><p>{text}</p></body></html>");
    let token = format!("ghp_{}", "qB3dE5fG7hI9".repeat(3));
    let it = project(&[
        ("a.html", &page("The heron nests.")),
        ("b.html", &page(&format!("The key is {token}."))),
    ]);
    assert_eq!(texts(&it, "heron"), ["The heron nests."]);
    assert_eq!(it.ok("ls ~/.cache/okf-tools/read | wc -l"), ["1"]);
    // Only a text that is taken from the cache can have this word.
    it.ok("for kept in ~/.cache/okf-tools/read/*; do sed s/nests/roosts/ $kept > edited; mv edited $kept; done");
    assert_eq!(texts(&it, "heron"), ["The heron roosts."]);
    assert!(it.text("OKF_NO_INDEX=1 okf-recall heron").contains("nests"));
    it.write("sources/a.html", page("The heron flies."));
    assert_eq!(texts(&it, "heron"), ["The heron flies."]);
}

#[test]
fn an_item_has_the_items_around_it_and_its_check_box() {
    let list = "Pets:\n\n- Allowed\n  - CAT\n- Forbidden\n  - DOG\n- [ ] FISH\n";
    let named = |names: [&str; 3]| {
        list.replace("CAT", names[0])
            .replace("DOG", names[1])
            .replace("FISH", names[2])
    };
    let it = project(&[("a.md", &named(["poodle", "mastiff", "carp"]))]);
    it.page("pets", "", &named(["manx", "bengal", "pike"]));
    let first = |word: &str| {
        it.json(&format!(
            "okf-recall {word} --limit 1 --map '[.under[].text, .text]'"
        ))
        .remove(0)
    };
    assert_eq!(
        first("mastiff"),
        json!(["Pets:", "- Forbidden", "  - mastiff"])
    );
    assert_eq!(first("carp"), json!(["Pets:", "- [ ] carp"]));
    assert_eq!(first("bengal"), json!(["Pets:", "Forbidden", "bengal"]));
    assert_eq!(first("pike"), json!(["Pets:", "[ ] pike"]));
}
