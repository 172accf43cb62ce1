//! The judge of support on chats, mail and diaries: each line has its own date and its own speaker.

use serde_json::json;

use crate::scratch::Scratch;
use crate::scripted_server::{Server, response};

/// What Mira says on Tuesday 11 March 2025, a statement that cites it, and the support of that.
const CASES: &str =
    "I signed the lease yesterday. | Mira signed the lease on 10 March 2025. | passes
I signed the lease yesterday. | Mira signed the lease on Monday, March 10th. | passes
I signed the lease yesterday. | Mira signed the lease in March 2025. | passes
I signed the lease yesterday. | Mira signed the lease the day before 11 March 2025. | passes
I signed the lease yesterday. | Mira said on 11 March 2025 that she had signed the lease. | passes
I signed the lease yesterday. | As of 11 March 2025, Mira had signed the lease. | passes
I signed the lease yesterday. | Mira signed the lease on 11 March 2025. | unsupported
I signed the lease yesterday. | Mira signed the lease on 9 March 2025. | unsupported
I signed the lease yesterday. | Mira signed the lease on Tuesday. | unsupported
I signed the lease yesterday. | Mira said that she signed the lease on 11 March 2025. | doubtful
I wrote a poem last night. | Mira wrote a poem on 11 March 2025. | unsupported
I signed yesterday and adopted a cat today. | Mira adopted a cat on 11 March 2025. | passes
I signed yesterday and adopted a cat today. | Mira signed on 11 March 2025. | unsupported
I signed the lease yesterday. I bought a sofa. | Mira bought a sofa on 11 March 2025. | passes
I love the book I read last year. | In March 2025 Mira loved the book. | doubtful
I booked a table for tomorrow. | On 11 March 2025 Mira booked a table. | passes
My exam is next Friday. | Mira's exam is on 14 March 2025. | passes
My exam is next Friday. | Mira's exam is on 21 March 2025. | passes
My exam is next Friday. | Mira's exam is on 28 March 2025. | unsupported
I went to Rome last week. | Mira went to Rome between 3 and 9 March 2025. | passes
I went to Rome last week. | Mira went to Rome in the week before 11 March 2025. | passes
I went to Rome last week. | Mira went to Rome on 5 March 2025. | doubtful
I went to Rome last year. | Mira went to Rome in 2024. | passes
I went to Rome last year. | Mira went to Rome in 2025. | unsupported
I went to Rome last year. | Mira went to Rome on 4 May 2024. | unsupported
I have had the cat for 3 years. | Mira has had the cat since 2022. | passes
My surgery is a week from tomorrow. | Mira has surgery on 19 March 2025. | passes
My surgery is a week from tomorrow. | Mira has surgery on 12 March 2025. | unsupported
I moved house a week ago today. | Mira moved house on 4 March 2025. | passes
I moved house a week ago today. | Mira moved house on 11 March 2025. | unsupported
I moved house the day before yesterday. | Mira moved house on 10 March 2025. | unsupported
I got my licence a fortnight ago. | Mira got her licence on 25 February 2025. | passes
I got the keys on Sunday and moved in the next day. | Mira moved in on 10 March 2025. | doubtful
I got engaged on Christmas Eve. | Mira got engaged on 24 December 2024. | doubtful
I got engaged on Christmas Eve. | Mira got engaged on 24 December 2019. | unsupported
I got engaged a year and a half ago. | Mira got engaged in September 2023. | doubtful
I start a week on Monday. | Mira starts on 24 March 2025. | passes
I signed at the end of last month. | Mira signed on 28 February 2025. | doubtful
I am busy lately, yesterday I came home. | Mira came home on 11 March 2025. | unsupported
I got engaged. Have a nice day! | Mira got engaged on 9 March 2025. | unsupported
I got engaged yesterday. We marry at Easter. | Mira got engaged on 9 March 2025. | unsupported
A friend adopted last year. | On 11 March 2025 she offered to help Jonas adopt. | passes
Got a new job at Globex! | Jonas got a new job at Globex. | doubtful
Got a new job at Globex! | Mira got a new job at Globex. | passes
Got your new job at Globex, I see. | Jonas got a new job at Globex. | passes
My little sister is allergic to cats. | Mira is allergic to cats. | doubtful
My sister is allergic to cats. | Mira's sister is allergic to cats. | passes
My sister and I are allergic to cats. | Mira is allergic to cats. | passes
I am allergic to walnuts. | Walnuts give Jonas an allergy. | doubtful
I am allergic to walnuts. | Walnuts give Mira an allergy. | passes
I am allergic to walnuts. | Mira is allergic to walnuts. | passes
I am allergic to walnuts. | Jonas is allergic to walnuts. | unsupported
Hey Jonas I'm allergic to walnuts. | Jonas is allergic to walnuts. | unsupported
I am allergic to walnuts. | Petra is allergic to walnuts. | doubtful
My album is out. | Released her album. | passes
We met in August last year. | They met in August 2024. | passes
You are allergic to walnuts. | Jonas is allergic to walnuts. | passes
You are allergic to walnuts. | Mira is allergic to walnuts. | doubtful
I'm glad the surgery went well. | Jonas's surgery went well. | passes
Jonas and I went camping. | Jonas went camping. | passes
I can lend you a tent. | Mira offered Jonas a tent. | passes
I eat meat. | Mira does not eat meat. | unsupported
I don't eat meat. | Mira eats meat. | unsupported
I stopped eating meat. | Mira does not eat meat. | passes
I wish I wasn't allergic. | Mira is allergic. | passes
I didn't start until 9. | Mira started at 9. | passes";

#[test]
fn times_speakers_and_negations_are_read_as_a_person_reads_them() {
    let it = Scratch::wiki(&[]);
    let mut chat = "# Chat, 11 March 2025\nJonas: Hello.\nJonas: Any news?\n".to_owned();
    let mut expected = Vec::new();
    for (line, case) in (4..).zip(CASES.lines()) {
        let [said, statement, support] = case.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        chat += &format!("Mira: {said}\n");
        it.page(
            &format!("case-{line:02}"),
            "",
            &format!("{statement}^[chat.md:{line}]\n"),
        );
        expected.push(support);
    }
    it.write("sources/chat.md", chat);
    let found = it.ok("okf-claims --support --map .support wiki");
    assert_eq!(found.len(), expected.len());
    for ((found, expected), case) in found.iter().zip(expected).zip(CASES.lines()) {
        assert_eq!(found, expected, "{case}");
    }
}

/// One exchange in several formats. Mira writes on 8 January, and Jonas on 20 June.
const SOURCES: [(&str, &str); 6] = [
    (
        "chat.jsonl",
        r#"{"role":"user","name":"Mira","timestamp":"2025-01-08T10:00:00Z","content":"Hello."}
{"role":"user","name":"Jonas","timestamp":"2025-06-20T10:00:00Z","content":"News!\n\nI adopted a cat yesterday."}
"#,
    ),
    (
        "2025-01-08-chat.txt",
        "[2025-01-08 10:00] Mira: Hello.\n[2025-06-20 10:00] Jonas: News!\nI adopted a cat yesterday.\n",
    ),
    (
        "phone.txt",
        "\u{feff}08/01/2025, 10:00 - Mira: Hello.\r\n20/06/2025, 10:00 - Jonas: I adopted a cat yesterday.\r\n",
    ),
    (
        "log.md",
        "# 8 January 2025\n\n**Mira:** Hello.\n\n**Jonas:** Hello.\n\n# 20 June 2025\n\n**Mira:** News?\n\n**Jonas:** Yes.\n\nI adopted a cat yesterday.\n",
    ),
    (
        "thread.txt",
        "From: Mira <m@example.org>\nDate: 8 January 2025\n\nHello.\n\nFrom: Jonas Berg <j@example.org>\nDate: 20 June 2025\n\nI adopted a cat yesterday.\n",
    ),
    (
        "box.mbox",
        "From m@example.org Wed Jan  8 10:00:00 2025\nFrom: Mira <m@example.org>\nDate: Wed, 8 Jan 2025 10:00:00 +0000\nSubject: Hello\n\nHello.\n\n\
         From j@example.org Fri Jun 20 10:00:00 2025\nFrom: Jonas Berg <j@example.org>\nDate: Fri, 20 Jun 2025 10:00:00 +0000\nSubject: Re: Hello\n\nI adopted a cat yesterday.\n",
    ),
];

const TRUE: &str = "Jonas adopted a cat on 19 June 2025.";
const FALSE: [(&str, &str); 3] = [
    ("Jonas adopted a cat on 20 June 2025.", "is 19 June 2025"),
    ("Jonas adopted a cat on 8 January 2025.", "is 19 June 2025"),
    ("Mira adopted a cat.", "is Jonas"),
];

#[test]
fn a_line_has_the_date_and_the_speaker_of_its_own_message_in_any_format() {
    for (name, text) in SOURCES {
        let it = Scratch::wiki(&[]);
        it.write(&format!("sources/{name}"), text);
        let brief = it.run("okf-todo --op read wiki | okf-brief").out;
        let shown = brief.lines().find(|it| it.contains("adopted a cat"));
        let line = shown.and_then(|it| it.split_whitespace().next()).unwrap();
        let reply =
            |statement| it.write("reply", format!("=== cat\n{statement}^[{name}:{line}]\n"));
        for (statement, why) in FALSE {
            reply(statement);
            let ran = it.run("okf-submit --root wiki < reply");
            assert!(
                ran.code == 1 && ran.out.contains(why),
                "{name}: {statement} {ran:?}"
            );
        }
        reply(TRUE);
        it.ok("okf-submit --root wiki -w < reply");
        assert_eq!(
            it.ok("okf-claims --support --map .support wiki/cat.md"),
            ["passes"],
            "{name}"
        );
        // The same holds when the source is read back from the wiki.
        for (statement, _) in FALSE {
            it.ok(&format!("cp wiki/.claims/cat.json kept; sed -i.old 's/{TRUE}/{statement}/' wiki/.claims/cat.json"));
            let found = it
                .run("okf-claims --support --map .support wiki/cat.md")
                .out;
            assert!(found.contains("unsupported"), "{name}: {statement} {found}");
            it.ok("mv kept wiki/.claims/cat.json");
        }
    }
}

#[test]
fn an_answer_is_held_to_the_same_dates_and_speakers() {
    let server = Server::start(&[response("404 Not Found", "")]);
    let it = Scratch::wiki(&[]).with_model("", &server.url);
    it.write(
        "sources/chat.txt",
        "[2025-06-20 09:00] Mira: Who adopted a cat?\n[2025-06-20 10:00] Jonas: I adopted a cat yesterday.\n",
    );
    let is_kept = |text: &str| {
        let sentences = json!([{ "quote": "I adopted a cat yesterday.", "text": text }]);
        it.write(
            "reply",
            json!({ "known": true, "sentences": sentences }).to_string(),
        );
        let ask = "okf-llm ask 'Who adopted a cat?' wiki --no-cache --map .answer --exec 'cat >/dev/null; cat reply'";
        it.run(ask).out.contains(text)
    };
    assert!(is_kept(TRUE));
    for (statement, _) in FALSE {
        assert!(!is_kept(statement), "{statement}");
    }
}

#[test]
fn a_name_from_just_above_is_doubted_only_beside_another() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/notes.md",
        "We saw the depot in Leeds.\n\nIt has closed.\n\nThe one in Bristol has grown.\n",
    );
    it.page(
        "depot",
        "",
        "The Leeds depot has closed.^[notes.md:3]\n\nThe Leeds depot has grown.^[notes.md:5]\n",
    );
    assert_eq!(
        it.ok("okf-claims --support --map .support wiki"),
        ["passes", "doubtful"]
    );
}

#[test]
fn the_subject_of_a_page_need_not_be_named_in_its_lines() {
    let it = Scratch::wiki(&[]);
    it.write("sources/notes.md", "He is doing well.\n");
    for title in ["Buddy", "Toby"] {
        let text = format!(
            "---\ntype: Pet\ntitle: {title}\n---\nSo far Buddy is doing well.^[notes.md:1]\n"
        );
        it.write(&format!("wiki/{title}.md"), text);
    }
    assert_eq!(
        it.ok("okf-claims --support --map .support wiki"),
        ["passes", "doubtful"]
    );
}
