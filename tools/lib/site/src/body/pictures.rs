//! The pictures of a page.

use base64::Engine;
use okf_bundle::links::State;
use okf_stream::note;
use okf_text::markdown::Link;
use okf_text::{limits, paths, text};

use super::Body;
use crate::html::escape;
use crate::site::OWN;

/// The words of a picture, and as attributes the size that Obsidian takes from their end: `|100` or `|100x50`.
fn sized(words: &str) -> (&str, String) {
    let (before, size) = words.rsplit_once('|').unwrap_or(("", words));
    let numbers: Result<Vec<u16>, _> = size.trim().split('x').map(str::parse).collect();
    match numbers.as_deref() {
        Ok([width]) => (before, format!(" width=\"{width}\"")),
        Ok([width, height]) => (before, format!(" width=\"{width}\" height=\"{height}\"")),
        _ => (words, String::new()),
    }
}

impl Body<'_> {
    /// The `src` of a picture in the project, which is copied into the site. One on the web is never fetched.
    pub(super) fn picture(&self, link: &Link) -> Option<String> {
        const EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "svg"];
        let root = &self.printer.site.bundle.root;
        let target = self.resolve(link)?;
        let extension = paths::extension(&target.file)?.to_ascii_lowercase();
        let is_there = matches!(target.state, State::Ok | State::Outside);
        if !is_there || !EXTENSIONS.contains(&extension.as_str()) {
            return None;
        }
        let path = root.path(&target.file);
        let read = match self.printer.site.gate.lets_file(&path) {
            true => root.read_named(&path, limits::PAGE),
            false => Err(anyhow::anyhow!("it is private, or git ignores it")),
        };
        let left_out = |error| note(format!("{}: left out: {error}", root.show(&target.file)));
        let bytes = read.map_err(left_out).ok()?;
        if extension == "svg" {
            let drawing = crate::comments::without_html(&String::from_utf8_lossy(&bytes));
            return Some(svg_source(drawing.as_bytes()));
        }
        let hash = okf_text::hash::sha256(&bytes);
        let file = format!("{OWN}/pictures/{}.{extension}", &hash[..16]);
        Some(self.offer(file, bytes))
    }

    /// A picture or, if it cannot be shown, its words.
    pub(super) fn image(&self, link: &Link, words: &str) -> String {
        let (words, size) = sized(words);
        let words = Some(words.trim()).filter(|it| !it.is_empty());
        let words = words.unwrap_or(paths::name(&link.href));
        match self.picture(link) {
            Some(source) => format!(
                "<img src=\"{source}\" alt=\"{}\"{size} loading=\"lazy\">",
                escape(words)
            ),
            None => self
                .follow(link)
                .around(&format!("Picture: {}", text::shorten(words, 80))),
        }
    }
}

/// As a file of the site an SVG could be opened alone, and would then run its scripts.
pub fn svg_source(svg: &[u8]) -> String {
    let encoded = base64::engine::general_purpose::STANDARD.encode(svg);
    format!("data:image/svg+xml;base64,{encoded}")
}
