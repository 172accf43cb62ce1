//! A raw source: its text, whatever its format, and how that is laid out.

pub mod code;
pub mod cut;
pub mod plain;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use htmd::element_handler::{Element, Handlers};
use okf_bundle::{Page, Root, files};
use okf_text::hash::sha256;
use okf_text::{limits, paths, text};

use crate::records::Format;

const DATA: [&str; 14] =
    ["json", "jsonl", "yaml", "yml", "toml", "csv", "tsv", "xml", "ini", "cfg", "conf", "properties", "log", "css"];

/// A file that is passed over on purpose, and why.
#[derive(Debug)]
pub struct Skipped(pub &'static str);

impl std::fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "skipped, {}", self.0)
    }
}

impl std::error::Error for Skipped {}

pub struct Document {
    /// Its path from the project.
    pub file: String,
    pub format: Format,
    /// With LF line ends and no byte-order mark, so that every checkout has the same chunks.
    pub text: String,
    pub hash: String,
    pub title: String,
    /// The text as Markdown, line for line; empty for code and data.
    pub outline: Page,
    /// The bytes that claims are pinned to, unless the wiki must keep a copy of the text for that.
    pub pinnable: Option<Vec<u8>>,
}

/// The absolute path of a source.
pub fn path_of(root: &Root, file: &str) -> PathBuf {
    paths::normalise(&root.project.join(file))
}

/// What a file is known by.
pub fn file_of(root: &Root, path: &Path) -> String {
    root.project_file_of(path).unwrap_or_else(|| paths::between(&root.project, path))
}

impl Document {
    pub fn open(root: &Root, file: &str) -> Result<Document> {
        let (path, name) = (path_of(root, file), paths::name(file));
        let extension = paths::extension(file).unwrap_or_default().to_lowercase();
        ensure!(!files::is_secret(Path::new(file)), Skipped("files of this name usually hold secrets"));
        ensure!(!path.is_symlink(), Skipped("it is a symbolic link"));
        let bytes = if extension == "pdf" { pdf_text(&path)? } else { read_text_file(&path)? };
        ensure!(!files::holds_private_key(&bytes), Skipped("it holds a private key"));
        let mut text = text::with_newline(files::decode(bytes.clone())?.trim_start_matches('\u{feff}'), "\n");
        if text.contains('\x1b') {
            // A saved terminal session. Each line is stripped alone, so that the lines keep their numbers.
            text = text.lines().map(|line| format!("{}\n", anstream::adapter::strip_str(line))).collect();
        }
        let is_html = matches!(extension.as_str(), "html" | "htm" | "xhtml");
        let format = match extension.as_str() {
            _ if is_html => Format::Markdown,
            "md" | "markdown" | "mdx" => Format::Markdown,
            _ if code::is_code(name, &extension, &text) => Format::Code,
            _ if DATA.contains(&extension.as_str()) => Format::Data,
            _ => Format::Text,
        };
        if is_html {
            text = html_text(&text)?;
        }
        let outline = match format {
            Format::Markdown => Page::parse(text.clone()),
            Format::Text => Page::plain(plain::as_markdown(&text, true)),
            Format::Code | Format::Data => Page::plain(String::new()),
        };
        let is_copied = is_html || extension == "pdf" || paths::leaves(file) || root.permit(&path).is_err();
        let title = title_of(file, format, &outline);
        Ok(Document {
            file: file.to_owned(),
            format,
            hash: sha256(&text),
            title,
            outline,
            pinnable: (!is_copied).then_some(bytes),
            text,
        })
    }
}

fn title_of(file: &str, format: Format, outline: &Page) -> String {
    if matches!(format, Format::Code | Format::Data) {
        return file.trim_start_matches("../").to_owned();
    }
    let opens = |at: usize| {
        outline.body().blocks_in(0..at).iter().all(|block| block.kind == okf_text::markdown::BlockKind::Html)
    };
    let heading = outline
        .body()
        .headings
        .first()
        .filter(|it| it.level == 1 && opens(it.span.start) && !it.text.trim().is_empty());
    let named = outline.front.text_of("title").or(heading.map(|heading| heading.text.as_str()));
    named.map_or_else(|| name_in_words(file), text::one_line)
}

/// `refund-policy.md` as `Refund policy`.
pub fn name_in_words(file: &str) -> String {
    let name = paths::name(file);
    let words = text::one_line(&name.rsplit_once('.').map_or(name, |(stem, _)| stem).replace(['-', '_'], " "));
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    if words.is_empty() { name.to_owned() } else { first.to_uppercase() + rest }
}

fn read_text_file(path: &Path) -> Result<Vec<u8>> {
    files::reason_to_skip(path).map_or_else(|| files::read(path, limits::PAGE), |reason| Err(Skipped(reason).into()))
}

fn pdf_text(path: &Path) -> Result<Vec<u8>> {
    let mut command = Command::new("pdftotext");
    let output = command.args(["-enc", "UTF-8"]).arg(path).arg("-").stdin(Stdio::null()).output();
    let output = output.context("a PDF needs pdftotext, which comes with poppler")?;
    ensure!(
        output.status.success(),
        "pdftotext: {}",
        String::from_utf8_lossy(&output.stderr).lines().next_back().unwrap_or("failed")
    );
    limits::PAGE.check(output.stdout.len())?;
    let text = String::from_utf8_lossy(&output.stdout).replace('\x0c', "\n");
    ensure!(!text.trim().is_empty(), "the PDF has no text; if it is a scan, put it through OCR first");
    Ok(text.into_bytes())
}

fn html_text(html: &str) -> Result<String> {
    // The converter recurses once for each open tag.
    const STACK_FOR_EACH_TAG: usize = 8 << 10;
    const DEEPEST: usize = 20_000;
    let tags = html.split('<').skip(1).map(|tag| {
        if tag.starts_with('/') { -1 } else { isize::from(tag.starts_with(|c: char| c.is_ascii_alphabetic())) }
    });
    let depth =
        tags.scan(0, |depth, step| Some((*depth + step).max(0)).inspect(|next| *depth = *next)).max().unwrap_or(0)
            as usize;
    ensure!(depth <= DEEPEST, "past the limit of {DEEPEST} open HTML tags");
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(vec!["head", "script", "style", "nav", "noscript", "template", "svg"])
        .add_handler(vec!["sup", "del", "s", "strike"], |handlers: &dyn Handlers, element: &Element| {
            // Left as bare text, these would change what is said.
            let inner = handlers.walk_children_content(element.node, element.context);
            Some(if element.tag == "sup" { format!("^{inner}") } else { format!("~~{inner}~~") }.into())
        });
    let stack = (depth + 100) * STACK_FOR_EACH_TAG;
    Ok(stacker::maybe_grow(stack, stack, || converter.build().convert(html))?.trim().to_owned() + "\n")
}
