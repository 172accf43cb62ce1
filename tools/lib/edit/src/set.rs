//! `okf-set`: assignments to frontmatter.

use anyhow::{Context, Result, ensure};
use okf_bundle::{Page, PageRef};
use okf_stream::note;
use okf_text::paths;
use okf_text::yaml::Node;

use crate::front::{self, Step};
use crate::{Change, Editor, Plan};

/// One thing to do to a key.
pub struct Assignment {
    key: String,
    action: Action,
}

enum Action {
    Set(Node),
    Add(Node),
    Remove(String),
    Unset,
}

impl Assignment {
    /// Reads `KEY=TEXT`, `KEY:=JSON`, `KEY+=TEXT`, `KEY+:=JSON` or `KEY-=TEXT`.
    pub fn parse(word: &str) -> Result<Assignment> {
        let (left, right) = word.split_once('=').context("expected KEY=VALUE")?;
        let (left, value) = match left.strip_suffix(':') {
            Some(left) => (
                left,
                okf_stream::json::parse(right)
                    .with_context(|| format!("`{word}`: what follows := is not JSON"))?,
            ),
            None => (left, right.into()),
        };
        let (key, action) = match (left.strip_suffix('+'), left.strip_suffix('-')) {
            (Some(key), _) => (key, Action::Add(value)),
            (_, Some(key)) => (key, Action::Remove(right.to_owned())),
            _ => (left, Action::Set(value)),
        };
        ensure!(!key.trim().is_empty(), "`{word}` names no key");
        Ok(Assignment {
            key: key.to_owned(),
            action,
        })
    }

    /// Removes a key.
    pub fn unset(key: &str) -> Assignment {
        Assignment {
            key: key.to_owned(),
            action: Action::Unset,
        }
    }

    fn apply(&self, page: &str) -> Result<String> {
        let key = self.key.as_str();
        let old = Page::parse(page.to_owned()).front;
        let is_one_key =
            old.entries().iter().any(|(name, _)| name == key) || key.split('.').any(str::is_empty);
        let path: Vec<Step> = if is_one_key {
            vec![Step::Key(key)]
        } else {
            key.split('.').map(Step::Key).collect()
        };
        match &self.action {
            // A page whose `type` is a list reads as having none, and is given one in bulk. What it listed must not be lost.
            Action::Set(value)
                if key == "type"
                    && old.get("types").is_none()
                    && let Some(list @ Node::List(items)) = old.get(key)
                    && !items.is_empty() =>
            {
                let page = front::set(page, "types", list.clone())?;
                front::set(&page, key, value.clone())
            }
            Action::Set(value) => front::edit(page, &path, Some(value)),
            Action::Unset => front::edit(page, &path, None),
            Action::Add(item) if path.len() == 1 => front::add(page, key, item.clone()),
            Action::Add(item) => front::edit(page, &[&path[..], &[Step::End]].concat(), Some(item)),
            Action::Remove(text) => {
                ensure!(path.len() == 1, "-= works on top-level lists only");
                let words = old
                    .get(key)
                    .filter(|it| it.text().is_some())
                    .map(Node::words);
                let page = match words {
                    Some(words) if words.contains(text) => {
                        front::set(page, key, Node::texts(words))?
                    }
                    _ => page.to_owned(),
                };
                front::remove(&page, key, |item| item.text() == Some(text))
            }
        }
    }
}

/// Makes the `verified` entry for a page.
pub type Review<'a> = &'a (dyn Fn(&PageRef, &Page) -> Node + Sync);

/// The change that the assignments make to one page. A `review` is of the page as they leave it.
pub fn change(
    editor: &Editor,
    at: &PageRef,
    assignments: &[Assignment],
    review: Option<Review>,
) -> Result<Option<Change>> {
    let mut plan = Plan::new(&at.root);
    if at.record.is_some() && paths::is_reserved(&at.file) {
        let path = at.path();
        note(format!("{path}: skipped, an index or a log is no concept"));
    } else if editor.chooses_file(at) {
        let page = plan.page(&at.file)?;
        let text = assigned(at, page, assignments, review).with_context(|| at.path())?;
        plan.write(&at.file, text)?;
    }
    let mut keys: Vec<&str> = assignments.iter().map(|it| it.key.as_str()).collect();
    keys.extend(review.map(|_| "verified"));
    Ok(plan.into_change(format!("set {} in {}", keys.join(", "), at.id())))
}

fn assigned(
    at: &PageRef,
    page: Page,
    assignments: &[Assignment],
    review: Option<Review>,
) -> Result<String> {
    let mut text = page.text.clone();
    // From 0.3 on, `tags: a, b` is one tag, and must not be split by adding another.
    let has_one_tag =
        page.version == okf_bundle::Version::Draft && page.front.text_of("tags").is_some();
    if has_one_tag && assignments.iter().any(|it| it.key == "tags") {
        text = front::set(&text, "tags", Node::texts(page.tags()))?;
    }
    for assignment in assignments {
        text = assignment.apply(&text)?;
    }
    match review {
        Some(review) => front::add(&text, "verified", review(at, &Page::parse(text.clone()))),
        None => Ok(text),
    }
}
