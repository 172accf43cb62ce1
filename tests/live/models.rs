//! `okf-llm` against real llama.cpp and Ollama. The model is tiny: these prove the plumbing, not its judgement.

use super::setting;
use crate::scratch::Scratch;

const ASK: &str = "okf-llm run --prompt prompt --map '.error // .answer'";

fn on(model: &str, server: &str) -> Scratch {
    let it = Scratch::wiki(&[]).with_model(model, &setting(server));
    it.write("prompt", "{{.text}}");
    it.write("count", "{\"text\": \"Write a long story about tea.\"}\n");
    it
}

fn every_protocol() -> [Scratch; 4] {
    let (llama, ollama) = ("OKF_LIVE_LLAMA", "OKF_LIVE_OLLAMA");
    [
        on("openai:chat", llama),
        on("anthropic:chat", llama),
        on("ollama:chat", ollama),
        on("openai:chat", ollama),
    ]
}

#[test]
#[ignore = "needs model servers"]
fn each_protocol_answers_counts_and_says_when_a_reply_is_cut() {
    for it in every_protocol() {
        it.write("hello", "{\"text\": \"Say hello.\"}\n");
        let answered = &it.json("okf-llm run --prompt prompt --max-tokens 1000 hello")[0];
        assert!(
            answered["answer"].is_string() && answered["usage"]["input_tokens"].as_u64() > Some(3),
            "{answered}"
        );
        it.exits(0, &format!("{ASK} hello"), "0 calls, 1 cached");
        it.exits(
            2,
            &format!("{ASK} --max-tokens 2 count"),
            "raise --max-tokens",
        );
    }
}

#[test]
#[ignore = "needs model servers"]
fn an_oversize_prompt_is_an_error_and_never_cut() {
    for it in every_protocol() {
        it.write(
            "long",
            format!("{{\"text\": \"{}\"}}\n", "Tea is green. ".repeat(3000)),
        );
        it.exits(2, &format!("{ASK} long"), "does not fit the window of");
    }
}

#[test]
#[ignore = "needs model servers"]
fn the_doctor_finds_the_window_and_a_missing_model() {
    assert_eq!(
        on("openai:chat", "OKF_LIVE_LLAMA").ok("okf-llm doctor --map '.window // .ok'"),
        ["true", "2048", "true"]
    );
    assert_eq!(
        on("ollama:chat", "OKF_LIVE_OLLAMA")
            .ok("okf-llm doctor --context 4096 --map '.window // .ok'"),
        ["true", "4096", "true"]
    );
    on("ollama:absent", "OKF_LIVE_OLLAMA").exits(2, "okf-llm doctor", "check --model");
}

#[test]
#[ignore = "needs model servers"]
fn the_loop_fits_a_window_of_4096_tokens_and_leaves_the_wiki_sound() {
    let it = on("ollama:chat", "OKF_LIVE_OLLAMA");
    it.ok("okf-init .");
    it.write(
        "sources/tea.txt",
        "Sencha is a green tea from Japan. ".repeat(600),
    );
    let ran = it.run("okf-llm compile --loop --context 4096 --max-tokens 150 --max-calls 3 wiki");
    // So small a model seldom keeps to the form of a reply. Then its task must still be due.
    let was_asked = ["no valid reply", "the reply was cut off", " written"]
        .iter()
        .any(|it| ran.err.contains(it));
    assert!(
        was_asked && !ran.err.contains("does not fit"),
        "{}",
        ran.err
    );
    assert!(!it.ok("okf-todo --op read wiki").is_empty());
    it.assert_sound();
}

#[test]
#[ignore = "needs model servers"]
fn embeddings_find_a_page_by_meaning_and_are_kept() {
    for it in [
        on("openai:embed", "OKF_LIVE_EMBED"),
        on("ollama:embed", "OKF_LIVE_OLLAMA"),
    ] {
        it.page(
            "refunds",
            "",
            "Customers are reimbursed when they send goods back.",
        );
        it.page(
            "long",
            "",
            &format!(
                "{}\n\nThe warehouse cat hunts mice.",
                "Invoices are numbered in order. ".repeat(300)
            ),
        );
        it.page("weather", "", "It rains a lot in autumn.");
        let search = |query: &str| format!("okf-search --semantic '{query}' -k 1 --map .id wiki");
        assert_eq!(it.ok(&search("money return policy")), ["refunds"]);
        assert_eq!(
            it.exits(0, &search("money return policy"), "0 calls"),
            ["refunds"]
        );
        it.page("other", "", "Nobody gets their payment returned.");
        assert_eq!(
            it.ok("okf-pairs --semantic -k 1 --map .other.id wiki/other.md"),
            ["refunds"]
        );
        assert_eq!(
            it.ok("okf-llm embed --map '.answer | length' <<< wiki/long.md"),
            ["384"]
        );
    }
}

#[test]
#[ignore = "needs model servers and GNU parallel"]
fn parallel_gives_the_records_of_a_single_run() {
    let it = on("openai:embed", "OKF_LIVE_EMBED");
    it.write(
        "texts",
        (0..7)
            .map(|n| format!("{{\"text\": \"Tea number {n}\"}}\n"))
            .collect::<String>(),
    );
    let shared = it
        .json("BATCH=2 \"$CHECKOUT/examples/recipes/parallel-llm\" embed \"$OKF_BASE_URL\" \"$OKF_BASE_URL\" < texts");
    let without_usage = |records: Vec<serde_json::Value>| {
        records
            .into_iter()
            .map(|it| [it["text"].clone(), it["answer"].clone()])
            .collect::<Vec<_>>()
    };
    assert_eq!(
        without_usage(shared),
        without_usage(it.json("okf-llm embed texts"))
    );
}

#[test]
#[ignore = "needs model servers"]
fn the_loop_ends_whatever_the_model_says_and_resumes_after_a_kill() {
    for it in [
        on("openai:chat", "OKF_LIVE_LLAMA"),
        on("ollama:chat", "OKF_LIVE_OLLAMA"),
    ] {
        it.write("sources/green.txt", "Sencha is a green tea from Japan.\n");
        it.write("sources/black.txt", "Assam is a black tea from India.\n");
        let compile = "okf-llm compile --loop --max-tokens 40 wiki";
        it.run(&format!(
            "{compile} & until [ -d wiki/.okf-state/briefs ]; do sleep 0.05; done; kill -9 $!; wait"
        ));
        let ran = it.run(compile);
        let left = it.ok("okf-todo --for writer wiki").len();
        assert!(
            ran.err.contains(&format!("{left} left open")) && (ran.code == 0) == (left == 0),
            "{}",
            ran.err
        );
        assert!(
            !ran.err.contains("0 calls") && !ran.err.contains("does not fit"),
            "{}",
            ran.err
        );
        it.ok("okf-lint wiki; okf-claims --where '.state != \"fresh\"' --fail wiki");
    }
}
