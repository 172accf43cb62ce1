//! The sources that the tools write themselves, notes and corrections: some words, with their author and their date.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use okf_bundle::sources::{Found, content, file_of, sources_folder};
use okf_bundle::{Root, files, ledger};
use okf_compile::wiki::Wiki;
use okf_edit::{Change, Plan, Stamp, front};
use okf_ingest::source::Document;
use okf_ingest::source::convert::Converters;
use okf_stream::Refusal;
use okf_text::{limits, markdown, secrets, text, time};

/// A note that is given no title has so many of its first words for one.
const TITLE_WORDS: usize = 8;
/// Enough of a hash to tell apart the few files of one name and day.
const NAME_DIGITS: usize = 6;

/// One that is about to be kept.
pub struct OwnSource {
    /// As a bundle path.
    file: String,
    pub found: Found,
    pub text: String,
    is_kept: bool,
}

impl OwnSource {
    /// It lies in this folder of the sources, under its date, its name and a hash of its text. So the same words are kept
    /// once, no two branches add one name, and no tie comes to mean other words.
    pub fn new(
        root: &Root,
        folder: &str,
        [name, title]: [&str; 2],
        words: &str,
        stamp: &Stamp,
    ) -> Result<OwnSource> {
        if let Some(secret) = secrets::find(&format!("{title}\n{words}")).first() {
            bail!(Refusal(format!(
                "nothing was written, since it has {}",
                secret.kind
            )));
        }
        ensure!(
            words.contains(char::is_alphanumeric),
            "it has no words, so nothing was written"
        );
        let day = time::day(stamp.at);
        let fields = [("title", title), ("date", &day), ("author", &stamp.by)]
            .map(|(key, value)| (key, value.into()));
        let text = front::render::page(fields, &format!("{}\n", words.trim()));
        let (name, hash) = (text::slug(&text::shorten(name, 60)), ledger::key(&text));
        let file = format!(
            "{}/{folder}/{day}-{name}-{}.md",
            sources_folder(root),
            &hash[..NAME_DIGITS]
        );
        let path = okf_edit::writable(root, &file, true)?;
        let is_kept =
            files::read(&path, limits::STORED).is_ok_and(|bytes| bytes == text.as_bytes());
        Ok(OwnSource {
            file,
            found: Found::at(&file_of(root, &path)),
            text,
            is_kept,
        })
    }

    /// Plans its file, and gives it as the source that it will be.
    pub fn keep(&self, plan: &mut Plan) -> Result<Document> {
        let bytes = self.text.clone().into_bytes();
        let mut document = Document::of(
            &plan.root,
            &self.found,
            bytes.clone(),
            &Converters::default(),
        )?;
        document.pinnable = Some(bytes.clone());
        if !self.is_kept {
            plan.add_source(self.file.clone(), bytes);
        }
        Ok(document)
    }
}

/// Keeps some words as a source, with its page. It can be recalled at once, and is a `read` task like any other.
pub fn note(
    root: &Arc<Root>,
    title: Option<&str>,
    words: &str,
    stamp: &Stamp,
) -> Result<Option<Change>> {
    let words = &content::tidy(words);
    let first_words = || {
        let first = markdown::plain_text(
            words
                .trim()
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches(['#', ' ']),
        );
        let opening = Vec::from_iter(first.split_whitespace().take(TITLE_WORDS)).join(" ");
        text::shorten(opening.trim_end_matches(['.', ',', ':', ';']), 80).into_owned()
    };
    // A name outlives its file on the page of the source, and so has none of the note's own words.
    let name = title.unwrap_or("note");
    let title = Some(title.map_or_else(first_words, text::one_line)).filter(|it| !it.is_empty());
    let note = OwnSource::new(
        root,
        "notes",
        [name, title.as_deref().unwrap_or("Note")],
        words,
        stamp,
    )?;
    let mut plan = Plan::new(root);
    let wiki = Wiki::open(root, &[], stamp.at)?.followed(&mut plan)?;
    let document = note.keep(&mut plan)?;
    okf_ingest::draft::import(&mut plan, &wiki.catalogue, vec![document], stamp)?;
    okf_rank::index::keep_true(&wiki.bundle, &mut plan)?;
    Ok(plan.into_change(format!("keep the note {}", note.found.file)))
}
