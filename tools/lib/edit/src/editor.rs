//! What all editors share: their options, and the choice between printing changes and applying them.

use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use okf_bundle::meta::{PageRecord, WRITERS};
use okf_bundle::{Page, PageRef, Root};
use okf_stream::jq::Filter;
use okf_stream::{Exit, Output, OutputOptions, note, trouble};
use okf_text::yaml::Node;

use crate::front::{self, Step};
use crate::{Change, Writer, diff};

/// How one run of an editor goes.
#[derive(Clone, Default)]
pub struct EditOptions {
    /// Whether the changes are applied, and not printed.
    pub write: bool,
    pub actor: Option<String>,
    pub now: Timestamp,
    /// Its filter chooses among the pages to edit.
    pub output: OutputOptions,
}

/// Who does something, and when.
#[derive(Clone)]
pub struct Stamp {
    pub by: String,
    pub at: Timestamp,
}

impl Stamp {
    /// The `{ by, at }` of frontmatter.
    pub fn node(&self) -> Node {
        Node::mapping([("by", self.by.as_str()), ("at", &self.at.to_string())])
    }

    /// Whether it is a person who does it.
    pub fn is_person(&self) -> bool {
        crate::guard::is_person(&self.by)
    }

    /// Marks the text of a page as written now.
    pub fn generated(&self, page: &str) -> Result<String> {
        let old = Page::parse(page.to_owned()).front;
        let is_mapping = old
            .get("generated")
            .is_some_and(|it| !it.entries().is_empty());
        if !is_mapping {
            return front::set(page, "generated", self.node());
        }
        let set = |page: String, (key, value): &(String, Node)| {
            let path = [Step::Key("generated"), Step::Key(key)];
            front::edit(&page, &path, Some(value))
        };
        self.node().entries().iter().try_fold(page.to_owned(), set)
    }

    /// Marks a page as written now, by a model if one had a hand in it. Such text is never signed as a person's.
    /// Each model stays on the list of the page's writers, so that none of them can verify it later.
    pub fn by_model(&self, page: &str, model: Option<&str>) -> Result<String> {
        match model {
            Some(model) => front::add(&self.as_model(model).generated(page)?, WRITERS, model),
            None => self.generated(page),
        }
    }

    /// The stamp of a model, at the same time.
    pub fn as_model(&self, model: &str) -> Stamp {
        Stamp {
            by: format!("okf-llm/{model}"),
            at: self.at,
        }
    }
}

/// One run of an editor. With `-w` it holds the locks from before the first read until after the last write.
pub struct Editor {
    pub stamp: Stamp,
    op: &'static str,
    roots: Vec<Arc<Root>>,
    filter: Option<Filter>,
    options: OutputOptions,
    writer: Option<Writer>,
}

impl Editor {
    /// Starts the work that the log will call `op`. Stdin must have been drained, so that no lock is held across a pipe.
    pub fn begin(
        options: &EditOptions,
        op: &'static str,
        mut roots: Vec<Arc<Root>>,
    ) -> Result<Editor> {
        roots.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let filter = options.output.compile_filter()?;
        let output = OutputOptions {
            filter: None,
            ..options.output.clone()
        };
        // A bad --map must fail before anything is written.
        Output::new(&output)?;
        let writer = options.write.then(|| Writer::lock(&roots)).transpose()?;
        let program = || format!("okf-tools/{}", env!("CARGO_PKG_VERSION"));
        let by = options.actor.clone().unwrap_or_else(program);
        Ok(Editor {
            stamp: Stamp {
                by,
                at: options.now,
            },
            op,
            roots,
            filter,
            options: output,
            writer,
        })
    }

    /// Whether `--where` lets this page be edited.
    pub fn chooses(&self, at: &PageRef, page: &Page) -> bool {
        let Some(filter) = &self.filter else {
            return true;
        };
        let piped = at.record.clone().unwrap_or_default();
        let record = piped.with(&PageRecord::new(at, page, self.stamp.at));
        let chosen = filter
            .accepts(record.to_string().as_bytes())
            .with_context(|| format!("{}: --where", at.path()));
        chosen.map_err(trouble).unwrap_or(false)
    }

    /// Whether `--where` lets this file be edited. One that does not exist is an empty page.
    pub fn chooses_file(&self, at: &PageRef) -> bool {
        let read = || {
            if at.root.path(&at.file).is_file() {
                at.read()
            } else {
                Page::plain(String::new())
            }
        };
        self.filter.is_none() || self.chooses(at, &read())
    }

    /// Whether the changes will be applied.
    pub fn writes(&self) -> bool {
        self.writer.is_some()
    }

    /// Prints the changes, or applies them and prints the pages written.
    pub fn finish(self, changes: impl IntoIterator<Item = Change>) -> Result<Exit> {
        let signed = |change: Change| Change {
            op: if change.op.is_empty() {
                self.op
            } else {
                &change.op
            }
            .to_owned(),
            by: self.stamp.by.clone(),
            ..change
        };
        let mut changes: Vec<Change> = changes.into_iter().map(signed).collect();
        if let Some(writer) = self.writer {
            if let Some(limit) = self.options.limit.filter(|limit| *limit < changes.len()) {
                let more = changes.len() - limit;
                note(format!(
                    "stopped at --limit {limit}; {more} more not applied"
                ));
                changes.truncate(limit);
            }
            let outcome = writer.apply(changes, self.stamp.at);
            let unlimited = OutputOptions {
                limit: None,
                ..self.options
            };
            return outcome.report(Output::new(&unlimited)?);
        }
        let mut output = Output::new(&self.options)?;
        for change in &changes {
            match self.roots.iter().find(|root| root.shown == change.root) {
                Some(root) if output.is_text() => {
                    output.print_as(change, &diff::render(root, change))
                }
                _ => output.print(change),
            }
        }
        if output.is_text() && !changes.is_empty() {
            output.flush();
            note("nothing was written; add -w to apply this");
        }
        output.finish()
    }
}
