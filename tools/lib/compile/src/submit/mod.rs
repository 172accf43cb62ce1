//! `okf-submit`: checking a reply, and planning the one change that it makes.

mod compose;
mod findings;
mod losses;
mod names;
mod pages;
mod pin;
mod record;
mod rulings;
mod sources;

use anyhow::Result;
use okf_edit::{Change, Plan, Stamp};
use okf_text::paths;

use crate::reply;
use crate::task::{Briefed, Op, Task};
use crate::wiki::Wiki;
pub use findings::{Finding, Findings};
use pages::Writing;
use sources::Sources;

/// A reply, and what it answers.
pub struct Submission<'a> {
    pub wiki: &'a Wiki,
    /// The id of the task; none for free writing.
    pub task: Option<&'a str>,
    /// The task itself, if it came with the reply.
    pub record: Option<Task>,
    pub reply: &'a str,
    pub stamp: &'a Stamp,
    /// The model that wrote it, if one did.
    pub model: Option<&'a str>,
}

/// So many are named. A reply with more is a pasted file.
const MOST_SECRETS: usize = 20;

impl Submission<'_> {
    /// The change, unless a finding refuses the reply.
    pub fn plan(self) -> Result<(Option<Change>, Findings)> {
        let mut findings = Findings::new(self.wiki.root());
        let change = self.check(&mut findings)?.filter(|_| !findings.refuse());
        findings.all.sort_by_key(|finding| finding.line);
        Ok((change, findings))
    }

    fn check(&self, findings: &mut Findings) -> Result<Option<Change>> {
        let wiki = self.wiki;
        let briefed = self.task.and_then(|id| Briefed::load(wiki.root(), id));
        // A brief may have had room for only a part of its task, and then only that part is done.
        let known = briefed
            .as_ref()
            .map(|it| it.task.clone())
            .or(self.record.clone());
        let task = match self.task {
            Some(id) if id.starts_with(Op::Read.name()) && known.is_some() => known,
            Some(id) => crate::todo::find(wiki, id).map(|found| known.unwrap_or(found)),
            None => None,
        };
        if let (Some(id), None) = (self.task, &task) {
            findings.add(
                "task-outdated",
                "",
                1,
                format!(
                    "{id} is not to be done: it is done already, or what it was about has changed"
                ),
            );
            return Ok(None);
        }
        // This comes first, since other findings quote the reply.
        for secret in okf_text::secrets::find(self.reply) {
            let line = self.reply[..secret.span.start].matches('\n').count() + 1;
            findings.add("secret", "", line, format!("it has {}", secret.kind));
            if findings.all.len() == MOST_SECRETS {
                break;
            }
        }
        if findings.refuse() {
            return Ok(None);
        }
        let parts = reply::parse(self.reply);
        if parts.is_empty() {
            findings.add(
                "reply-malformed",
                "",
                1,
                "no line of the reply starts with `=== `",
            );
        }
        let reads = task.as_ref().map_or(&[][..], |task| &task.reads);
        let mut sources = Sources::new(wiki, reads.iter().map(|it| it.found.clone()));
        record::check_still_due(wiki, reads, &mut sources, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        let mut plan = Plan::new(wiki.root());
        let removed = rulings::apply(self, task.as_ref(), &parts, &mut plan, findings)?;
        let writing = Writing {
            submission: self,
            briefed: briefed.as_ref(),
            removed: &removed,
            sources: &mut sources,
            findings,
        };
        let written = writing.plan(&parts, &mut plan)?;
        if findings.refuse() {
            return Ok(None);
        }
        record::sources(self, reads, &parts, &written, &sources, &mut plan, findings)?;
        let is_declined = parts
            .iter()
            .any(|it| matches!(it.kind, reply::Kind::Decline { .. }));
        if let Some(task) = task
            .as_ref()
            .filter(|it| !it.code.is_empty() && !is_declined)
        {
            record::covered(task, &written, &mut plan, findings)?;
        }
        record::indexes(wiki, &mut plan)?;
        Ok(plan.into_change(summary(task.as_ref())))
    }

    /// The file for an id. A writer may put the wiki's folder in front, or use another case for a page that exists.
    fn file_of(&self, id: &str) -> String {
        let root = self.wiki.root();
        let inner = id
            .strip_prefix(&format!("{}/", root.shown))
            .filter(|_| !root.dir.join(&root.shown).is_dir() || root.shown.starts_with('/'));
        let file = format!("{}.md", inner.unwrap_or(id));
        let same = || {
            self.wiki
                .bundle
                .files
                .iter()
                .find(|it| it.eq_ignore_ascii_case(&file))
                .cloned()
        };
        if self.wiki.bundle.position(&file).is_some() {
            file
        } else {
            same().unwrap_or(file)
        }
    }
}

/// How the journal and the log speak of the change.
fn summary(task: Option<&Task>) -> String {
    let Some(task) = task else {
        return "write pages".to_owned();
    };
    if task.op == Op::Read {
        let files: Vec<&str> = task.reads.iter().map(|it| it.found.file.as_str()).collect();
        return format!("read {}", files.join(", "));
    }
    let first_page = task.pages.first().map(|file| paths::id(file));
    let subject = task.name.as_deref().or(first_page).unwrap_or_default();
    format!("{} {subject}", task.op.name())
}
