//! Fetching and opening a local model, when things go wrong. `live/local.rs` runs real ones.

use crate::scratch::{NONE, Scratch};
use crate::scripted_server::{Server, response};

const EMBED: &str = "echo '{\"text\": \"tea\"}' | okf-llm embed";

fn with_hub(answer: &str) -> Scratch {
    let hub = Server::serving(answer);
    Scratch::new()
        .with_model("local:owner/name", &hub.url)
        .with("HF_ENDPOINT", &hub.url)
        .with("HF_TOKEN", crate::scratch::DUMMY_KEY)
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
    it.exits(2, EMBED, "downloading owner/name (24 B)");
    let again = it.run(&format!("export HF_HUB_OFFLINE=1; {EMBED}")).err;
    assert!(
        again.contains("config.json") && !again.contains("download"),
        "{again}"
    );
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
