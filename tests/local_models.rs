//! Fetching and opening a local model, when things go wrong. `live/local.rs` runs real ones.

use serde_json::{Value, json};

use crate::scratch::{DUMMY_KEY, NONE, Scratch};
use crate::scripted_server::{Server, response};

const EMBED: &str = "echo '{\"text\": \"tea\"}' | okf-llm embed";

fn with_hub(answer: &str) -> Scratch {
    let hub = Server::serving(answer);
    Scratch::new()
        .with_model("local:owner/name", &hub.url)
        .with("HF_ENDPOINT", &hub.url)
        .with("HF_TOKEN", DUMMY_KEY)
}

fn file_of_four_bytes(hash: &str) -> String {
    response(
        &format!(
            "200 OK\r\nx-repo-commit: {}\r\netag: \"{hash}\"\r\ncontent-length: 4",
            "a".repeat(40)
        ),
        "null",
    )
}

#[test]
fn a_download_is_announced_and_made_once() {
    let it = with_hub(&file_of_four_bytes(&okf_text::hash::sha256("null")));
    it.exits(2, EMBED, "downloading owner/name (32 B)");
    let again = it.run(&format!("export HF_HUB_OFFLINE=1; {EMBED}")).err;
    assert!(
        again.contains("config.json") && !again.contains("download"),
        "{again}"
    );
}

#[test]
fn the_language_of_a_wiki_chooses_its_local_model() {
    let it = with_hub("")
        .with("HF_HUB_OFFLINE", "1")
        .with("OKF_EMBED_MODEL", "local");
    it.write("wiki/okf.yaml", "root: true\n");
    for (text, model) in [
        ("The shop is in the old town.", "/all-MiniLM"),
        ("Der Laden ist in der Altstadt.", "/paraphrase-multilingual"),
    ] {
        it.page("a", "", text);
        it.exits(2, "okf-search --semantic Laden wiki", model);
    }
}

#[test]
fn a_damaged_download_is_never_taken_for_a_model() {
    let it = with_hub(&file_of_four_bytes(&"0".repeat(64)));
    it.exits(2, EMBED, "arrived damaged");
    it.exits(
        2,
        &format!("export HF_HUB_OFFLINE=1; {EMBED}"),
        "has not been downloaded",
    );
}

#[test]
fn a_model_that_cannot_be_had_or_used_is_named() {
    let it = with_hub(&response("404 Not Found", ""));
    it.exits(2, EMBED, "answered 404 for its config.json");
    it.exits(
        2,
        &format!("{EMBED} --model local:owner/../name"),
        "neither a folder nor",
    );
    it.exits(
        2,
        &format!("mkdir empty; {EMBED} --model local:empty"),
        "needs config.json",
    );
    it.exits(
        2,
        "echo '{}' | okf-llm compile",
        "can only embed, judge and audit",
    );
    assert_eq!(
        it.exits(0, &format!("{EMBED} --dry-run"), "would be downloaded"),
        NONE
    );
}

/// The files of a model with no layers, in which each of four words has a direction of its own.
fn tiny_model() -> [(&'static str, String); 3] {
    let config = json!({
        "model_type": "bert", "hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 0,
        "num_attention_heads": 1, "max_position_embeddings": 16, "hidden_act": "gelu", "layer_norm_eps": 1e-12,
    });
    let tokenizer = json!({
        "pre_tokenizer": { "type": "Whitespace" },
        "model": { "type": "WordLevel", "vocab": { "?": 0, "tea": 1, "query": 2, "passage": 3 }, "unk_token": "?" },
    });
    let head = json!({
        "embeddings.word_embeddings.weight": { "dtype": "F32", "shape": [4, 4], "data_offsets": [0, 64] },
        "embeddings.LayerNorm.weight": { "dtype": "F32", "shape": [4], "data_offsets": [64, 80] },
    });
    // The bytes of 2.0, of 0.0 and of a length of 256 are all text.
    let number = |at: usize| {
        if at.is_multiple_of(5) || at > 15 {
            "\0\0\0@"
        } else {
            "\0\0\0\0"
        }
    };
    let numbers: String = (0..20).map(number).collect();
    let weights = format!("\0\x01\0\0\0\0\0\0{:256}{numbers}", head.to_string());
    [
        ("config.json", config.to_string()),
        ("tokenizer.json", tokenizer.to_string()),
        ("model.safetensors", weights),
    ]
}

fn path_of(request: &str) -> &str {
    request.split(' ').nth(1).unwrap_or_default()
}

fn tiny_file(request: &str) -> String {
    let is_asked = |name: &str| path_of(request).ends_with(&format!("/{name}"));
    let file = tiny_model().into_iter().find(|(name, _)| is_asked(name));
    match file.filter(|_| !request.contains("Pooling")) {
        Some((_, text)) => response(
            &format!("200 OK\r\nx-repo-commit: {}", "a".repeat(40)),
            &text,
        ),
        None => response("404 Not Found", ""),
    }
}

fn on_hub(hub: &Server) -> Scratch {
    let it = Scratch::new().with_model("local:owner/name", &hub.url);
    it.with("HF_ENDPOINT", &hub.url)
}

#[test]
fn the_token_follows_redirects_within_the_hub_and_no_further() {
    let storage = Server::answering(|request, _| tiny_file(request));
    let elsewhere = storage.url.clone();
    let hub = Server::answering(move |request, earlier| {
        let path = path_of(request);
        let to = |location: String| response(&format!("307 Moved\r\nlocation: {location}"), "");
        match path.strip_prefix("/owner/name/") {
            _ if !request.contains(DUMMY_KEY) => response("401 No", ""),
            _ if earlier.len() == 3 => response("429 Busy\r\nretry-after: 0", ""),
            Some(rest) => to(format!("/owner/renamed/{rest}")),
            None if path.ends_with(".safetensors") => to(format!("{elsewhere}{path}")),
            None => tiny_file(request),
        }
    });
    let it = on_hub(&hub).with("HF_HUB_OFFLINE", "false");
    it.exits(2, EMBED, "hf auth login");
    it.ok(&format!(
        "mkdir -p ~/.cache/huggingface; printf '{DUMMY_KEY}\\r\\n' > ~/.cache/huggingface/token"
    ));
    it.exits(
        2,
        &format!("export HF_HUB_OFFLINE=Yes; {EMBED}"),
        "HF_HUB_OFFLINE",
    );
    assert_eq!(
        it.exits(
            0,
            &format!("{EMBED} --map '.answer | length'"),
            "trying again"
        ),
        ["4"]
    );
    assert_eq!(storage.all_requests().len(), 2);
    assert!(!storage.all_requests().concat().contains(DUMMY_KEY));
}

#[test]
fn redirects_that_never_end_are_an_error() {
    with_hub(&response("307 Moved\r\nlocation: again", "")).exits(2, EMBED, "do not end");
}

#[test]
fn a_download_that_lacks_its_prompts_is_completed_before_it_embeds() {
    let hub = Server::answering(|request, _| tiny_file(request));
    let it = on_hub(&hub);
    let offline = format!("export HF_HUB_OFFLINE=1; {EMBED}");
    it.ok(&format!("{EMBED}; {offline}"));
    it.ok("rm ~/.cache/okf-tools/models/owner/name/*/config_sentence_transformers.json");
    it.exits(2, &offline, "which prefixes");
    it.ok(&format!("{EMBED}; {offline}"));
}

const PROMPTS: &str = "tiny/config_sentence_transformers.json";

fn with_tiny_folder() -> Scratch {
    let it = Scratch::new()
        .with("OKF_EMBED_MODEL", "local:tiny")
        .with("HF_HUB_OFFLINE", "1");
    for (name, text) in tiny_model() {
        it.write(&format!("tiny/{name}"), text);
    }
    it
}

fn vector(it: &Scratch, role: &str, text: &str) -> Value {
    it.write(
        "record",
        json!({ "text": text, "embed_as": role }).to_string(),
    );
    it.json("okf-llm embed --map .answer record").remove(0)
}

#[test]
fn each_role_gets_the_prefix_that_the_files_ask_for_whatever_is_cached() {
    let it = with_tiny_folder();
    let [bare, query, passage] =
        ["tea", "query: tea", "passage: tea"].map(|text| vector(&it, "document", text));
    assert!(bare != query && query != passage);
    let both = || ["query", "document"].map(|role| vector(&it, role, "tea"));
    it.write(
        "tiny/README.md",
        "Each input text should start with \"query: \" or \"passage: \".",
    );
    assert_eq!(both(), [query.clone(), passage.clone()]);
    for (prompts, default, expected) in [
        (json!({ "query": "query: " }), None, [&query, &bare]),
        (
            json!({ "query": "query: ", "document": "", "passage": "passage: " }),
            None,
            [&query, &passage],
        ),
        (
            json!({ "query": "", "any": "passage: " }),
            Some("any"),
            [&passage, &passage],
        ),
    ] {
        it.write(
            PROMPTS,
            json!({ "prompts": prompts, "default_prompt_name": default }).to_string(),
        );
        assert_eq!(both().each_ref(), expected, "{prompts}");
    }
    // A long text has it in each of its four parts.
    it.write("record", json!({ "text": "tea ".repeat(48) }).to_string());
    assert_eq!(
        it.ok("okf-llm embed --map .usage.input_tokens record"),
        ["56"]
    );
}

#[test]
fn a_model_whose_prefixes_cannot_be_given_is_refused() {
    let it = with_tiny_folder();
    it.write(
        PROMPTS,
        r#"{"prompts": {"s2p": "query: ", "s2s": "passage: "}}"#,
    );
    it.exits(2, EMBED, "which is for a query");
    it.write(PROMPTS, r#"{"prompts": {"query": "query: "}}"#);
    it.write(
        "tiny/1_Pooling/config.json",
        r#"{"pooling_mode": "mean", "include_prompt": false}"#,
    );
    it.exits(2, EMBED, "include_prompt");
}

#[test]
fn a_question_is_embedded_as_a_query() {
    let it = with_tiny_folder();
    it.write("wiki/okf.yaml", "root: true\n");
    it.page("a", "title: Tea", "Tea tea tea query query query.\n");
    it.page("b", "title: Tea", "Tea tea tea passage passage passage.\n");
    for (prefix, nearest) in [("query ", "wiki/a.md"), ("passage ", "wiki/b.md")] {
        it.write(
            PROMPTS,
            json!({ "prompts": { "query": prefix } }).to_string(),
        );
        assert_eq!(
            it.ok("okf-search --semantic --map .path tea wiki")[0],
            nearest
        );
    }
}
