//! Recognising a web page or a PDF that release 0.1 ingested. It kept only the text that its own readers gave, so
//! the file is read again in that way.

use std::time::Duration;

use htmd::element_handler::{Element, Handlers};
use okf_stream::process;
use okf_text::{markdown, text};

/// Whether release 0.1 would have made `kept` of this file.
pub fn gave(name: &str, bytes: &[u8], kept: &str) -> bool {
    let kept = text::with_newline(kept, "\n");
    if !name.to_lowercase().ends_with(".pdf") {
        return html_text(bytes).is_some_and(|text| text == kept);
    }
    if let Some(text) = pdf_text(bytes) {
        return text == kept;
    }
    // Where `pdftotext` is missing, the same letters and digits will do, in whatever order.
    let letters = |text: &str| {
        let mut letters: Vec<char> = text::fold(text)
            .chars()
            .filter(|c| c.is_alphanumeric())
            .collect();
        letters.sort_unstable();
        letters
    };
    crate::pdf::read(bytes).is_ok_and(|read| letters(&markdown::gist(&read.text)) == letters(&kept))
}

fn pdf_text(bytes: &[u8]) -> Option<String> {
    let mut command = std::process::Command::new("pdftotext");
    let finished = process::run(
        command.args(["-enc", "UTF-8", "-", "-"]),
        bytes.to_vec(),
        Duration::from_secs(50),
    );
    Some(finished.ok()?.success().ok()?.replace('\x0c', "\n"))
}

fn html_text(bytes: &[u8]) -> Option<String> {
    let html = text::with_newline(
        std::str::from_utf8(bytes)
            .ok()?
            .trim_start_matches('\u{feff}'),
        "\n",
    );
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(vec![
            "head", "script", "style", "nav", "noscript", "template", "svg",
        ])
        .add_handler(
            vec!["sup", "del", "s", "strike"],
            |handlers: &dyn Handlers, element: &Element| {
                let inner = handlers.walk_children_content(element.node, element.context);
                Some(
                    if element.tag == "sup" {
                        format!("^{inner}")
                    } else {
                        format!("~~{inner}~~")
                    }
                    .into(),
                )
            },
        );
    let markdown = crate::html::with_room(|| converter.build().convert(&html)).ok()?;
    Some(markdown.trim().to_owned() + "\n")
}
