//! `okf-submit`: checking a reply, and planning the one change that it makes.

mod cite;
mod draft;
mod findings;
mod links;
mod lookalikes;
mod losses;
mod pages;
mod prose;
mod record;
mod rulings;
mod sections;
mod sources;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use okf_bundle::{Author, Bundle, Root, ledger, sidecar};
use okf_edit::{Change, Plan, Stamp};
use okf_text::paths;

use crate::briefed::{self, Briefed};
use crate::reply::{Kind, Part, Reply};
use crate::task::{Op, Task};
use crate::wiki::Wiki;
pub use findings::{Finding, Findings};
use findings::{MALFORMED, OUTDATED, SECRET};
use sources::Sources;

/// So many are named. A reply with more is a pasted file.
const MOST_SECRETS: usize = 20;

/// A reply, and what it answers.
pub struct Submission<'a> {
    pub root: &'a Arc<Root>,
    /// Where sources are looked for, if not in the usual places.
    pub sources: &'a [PathBuf],
    /// The id of the brief or of its task; none for free writing.
    pub task: Option<&'a str>,
    /// The task itself, if it came with the reply.
    pub record: Option<Task>,
    pub reply: &'a str,
    pub stamp: &'a Stamp,
    /// The model that wrote it, if one did.
    pub model: Option<&'a str>,
}

/// A reply that has been cut into its parts, with all that its checks look at.
struct Answer<'a> {
    submission: &'a Submission<'a>,
    wiki: &'a Wiki,
    parts: &'a [Part],
    task: Option<Task>,
    briefs: &'a [Briefed],
}

impl Submission<'_> {
    /// The change, unless a finding refuses the reply.
    pub fn plan(&self) -> Result<(Option<Change>, Findings)> {
        let mut findings = Findings::new(self.root);
        let briefs = self.task.map_or(Vec::new(), |id| {
            Briefed::answered(self.root, id, &self.stamp.by)
        });
        let change = self
            .check(&briefs, &mut findings)?
            .filter(|_| !findings.refuse());
        for brief in briefs.into_iter().filter(|_| findings.has(OUTDATED)) {
            Briefed {
                is_spent: true,
                ..brief
            }
            .save(self.root)?;
        }
        findings.all.sort_by_key(|finding| finding.line);
        Ok((change, findings))
    }

    fn check(&self, briefs: &[Briefed], findings: &mut Findings) -> Result<Option<Change>> {
        let (Reply { parts, faults }, mut plan) = (Reply::parse(self.reply), Plan::new(self.root));
        let wiki = self.open_wiki(&parts, &mut plan)?;
        let task = self
            .task
            .map(|id| self.find_task(&wiki, id, briefs))
            .transpose();
        let Ok(task) = task.map_err(|why| findings.add(OUTDATED, "", 1, why)) else {
            return Ok(None);
        };
        // This comes before the other findings, which quote the reply.
        for secret in okf_text::secrets::find(self.reply)
            .into_iter()
            .take(MOST_SECRETS)
        {
            let line = self.reply[..secret.span.start].matches('\n').count() + 1;
            findings.add(SECRET, "", line, format!("it has {}", secret.kind));
        }
        faults
            .into_iter()
            .for_each(|(line, why)| findings.add(MALFORMED, "", line, why));
        let answer = Answer {
            submission: self,
            wiki: &wiki,
            parts: &parts,
            task,
            briefs,
        };
        let mut sources = Sources::new(&wiki, answer.reads().iter().map(|it| it.found.clone()));
        record::check_still_due(&answer, &mut sources, &mut plan, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        rulings::apply(&answer, &mut plan, findings);
        let written = pages::write(&answer, &mut sources, &mut plan, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        record::all(&answer, &written, &sources, &mut plan, findings)?;
        Ok(plan.into_change(summary(answer.task.as_ref())))
    }

    /// The pages that the reply names are read through the plan, and all else that asks for them is given that copy.
    fn open_wiki(&self, parts: &[Part], plan: &mut Plan) -> Result<Wiki> {
        let on_disk = Wiki::list(self.root)?;
        on_disk.ensure_all_read()?;
        for page in parts
            .iter()
            .filter_map(|it| Some(file_of(&on_disk, it.kind.page()?)))
        {
            let files = [
                sidecar::file_of(&page),
                ledger::file_of(&page),
                page.clone(),
            ];
            // One that cannot be read is reported where it is written.
            files
                .iter()
                .filter(|_| on_disk.position(&page).is_some())
                .for_each(|it| _ = plan.read(it));
        }
        Wiki::of(plan.preview(&on_disk), self.sources, self.stamp.at)
    }

    /// A brief may have had room for only a part of its task, and then only that part is done.
    fn find_task(&self, wiki: &Wiki, id: &str, briefs: &[Briefed]) -> Result<Task, String> {
        let task = briefed::task_of(id);
        if task != id && briefs.is_empty() {
            return Err(format!("no brief {id} was given in this checkout"));
        }
        let found = match briefs
            .last()
            .map(|it| it.task.clone())
            .or(self.record.clone())
        {
            // Whether its lines are still to be read is asked of each source.
            Some(known) if known.op == Op::Read => Some(known),
            known => crate::todo::find(wiki, task).map(|found| known.unwrap_or(found)),
        };
        found.ok_or(format!(
            "{task} is not to be done: it is done already, or what it was about has changed"
        ))
    }
}

impl Answer<'_> {
    fn reads(&self) -> &[crate::task::Reading] {
        self.task.as_ref().map_or(&[], |task| &task.reads)
    }

    fn is_repair(&self) -> bool {
        self.task.as_ref().is_some_and(|it| it.op == Op::Repair)
    }

    /// The reason, if the reply declines its task.
    fn declined(&self) -> Option<String> {
        self.parts.iter().find_map(|part| match &part.kind {
            Kind::Decline { reason } => {
                Some(okf_text::text::one_line(&format!("{reason} {}", part.text)))
            }
            _ => None,
        })
    }

    /// A model's words are never a person's, whoever runs it.
    fn author(&self) -> Author {
        let Submission { stamp, model, .. } = self.submission;
        if stamp.is_person() && model.is_none() {
            Author::Person
        } else {
            Author::Agent
        }
    }
}

/// The file for an id. A writer may put the wiki's folder in front, or use another case for a page that exists.
fn file_of(bundle: &Bundle, id: &str) -> String {
    let root = &bundle.root;
    let inner = id.strip_prefix(&format!("{}/", root.shown));
    let inner =
        inner.filter(|_| !root.dir.join(&root.shown).is_dir() || root.shown.starts_with('/'));
    let file = format!("{}.md", inner.unwrap_or(id));
    let namesake = || {
        bundle
            .files
            .iter()
            .position(|it| it.eq_ignore_ascii_case(&file))
    };
    bundle
        .position(&file)
        .or_else(namesake)
        .map_or(file, |at| bundle.files[at].clone())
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
    format!(
        "{} {}",
        task.op.name(),
        task.name.as_deref().or(first_page).unwrap_or_default()
    )
}
