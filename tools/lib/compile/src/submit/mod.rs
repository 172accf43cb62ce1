//! `okf-submit`: checking a reply, and planning the one change that it makes.

mod alterations;
mod asides;
mod before;
mod by_number;
mod cite;
mod code;
mod composed;
mod draft;
mod duplicates;
mod faults;
mod findings;
mod forgetting;
mod history;
mod links;
mod lookalikes;
mod losses;
mod moving;
mod news;
mod numbering;
mod overruled;
mod pages;
mod placing;
mod progress;
mod prose;
mod reading;
mod record;
mod retract;
mod rulings;
mod sections;
mod sources;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use okf_bundle::{Author, Bundle, Page, Root, ledger, sidecar};
use okf_edit::{Change, Plan, Stamp};
use okf_ingest::catalogue::Catalogue;
use okf_text::{paths, secrets, text, tokens};

use crate::briefed::{self, Briefed};
use crate::queue::Queue;
use crate::reply::{Kind, Part, Reply};
use crate::task::{Op, Reading, Task};
use crate::wiki::Wiki;
use by_number::Resolved;
pub use findings::{Finding, Findings};
use findings::{MALFORMED, OUTDATED, SECRET};
use news::News;
use numbering::Numbers;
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
    news: &'a [News],
    confirmed: &'a [briefed::Numbered],
    task: Option<Task>,
    briefs: &'a [Briefed],
}

impl Submission<'_> {
    /// The change, unless a finding refuses the reply.
    pub fn plan(&self) -> Result<(Option<Change>, Findings)> {
        let mut findings = Findings::new(self.root);
        let briefs = match self.task {
            Some(id) => Briefed::answered(self.root, id, &self.stamp.by),
            None => Vec::new(),
        };
        let change = self.check(&briefs, &mut findings)?;
        if findings.has(OUTDATED) {
            for mut brief in briefs {
                brief.is_spent = true;
                brief.save(self.root)?;
            }
        }
        findings.all.sort_by_key(|finding| finding.line);
        Ok((change.filter(|_| !findings.refuse()), findings))
    }

    fn check(&self, briefs: &[Briefed], findings: &mut Findings) -> Result<Option<Change>> {
        let Reply { parts, faults } = Reply::parse(self.reply);
        let mut plan = Plan::new(self.root);
        let wiki = self.open_wiki(&parts, Numbers(briefs), &mut plan)?;
        let task = match self.task.map(|id| self.find_task(&wiki, id, briefs)) {
            None => None,
            Some(Ok(task)) => Some(task),
            Some(Err(why)) => {
                findings.add(OUTDATED, "", 1, why);
                return Ok(None);
            }
        };
        // This comes before the other findings, which quote the reply.
        self.report_secrets(findings);
        for (line, why) in faults {
            findings.add(MALFORMED, "", line, why);
        }
        let Resolved {
            parts,
            news,
            confirmed,
        } = by_number::resolve(&wiki, Numbers(briefs), parts, findings);
        let answer = Answer {
            submission: self,
            wiki: &wiki,
            parts: &parts,
            news: &news,
            confirmed: &confirmed,
            task,
            briefs,
        };
        answer.apply(plan, findings)
    }

    fn queue(&self) -> Queue<'_> {
        Queue {
            root: self.root,
            by: Some(&self.stamp.by),
            now: self.stamp.at,
        }
    }

    fn report_secrets(&self, findings: &mut Findings) {
        for secret in secrets::find(self.reply).into_iter().take(MOST_SECRETS) {
            let line = self.reply[..secret.span.start].matches('\n').count() + 1;
            findings.add(SECRET, "", line, format!("it has {}", secret.kind));
        }
    }

    /// The pages that the reply names are read through the plan, and all else that asks for them is given that copy.
    fn open_wiki(&self, parts: &[Part], numbers: Numbers, plan: &mut Plan) -> Result<Wiki> {
        let on_disk = Wiki::list(self.root)?;
        on_disk.ensure_all_read()?;
        let is_cached = Catalogue::is_cached(&on_disk);
        // The indexes of a large wiki are measured in tokens.
        if is_cached {
            tokens::load_meanwhile();
        }
        for id in parts.iter().flat_map(|part| numbers.pages_of(part)) {
            let page = file_of(&on_disk, id);
            if on_disk.position(&page).is_some() {
                for file in [sidecar::file_of(&page), ledger::file_of(&page), page] {
                    // One that cannot be read is reported where it is written.
                    _ = plan.read(&file);
                }
            }
        }
        let bundle = plan.preview(&on_disk);
        let catalogue = match is_cached {
            true => Catalogue::of_disk(&on_disk)?,
            false => Catalogue::of(&bundle)?,
        };
        Wiki::of(catalogue, bundle, self.sources, self.stamp.at)?.followed(plan)
    }

    /// A brief may have had room for only a part of its task, and then only that part is done.
    fn find_task(&self, wiki: &Wiki, id: &str, briefs: &[Briefed]) -> Result<Task, String> {
        let task = briefed::task_of(id);
        if task != id && briefs.is_empty() {
            return Err(format!("no brief {id} was given in this checkout"));
        }
        let briefed = briefs.last().map(|brief| &brief.task);
        let found = match briefed.or(self.record.as_ref()).cloned() {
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
    /// Plans the change step by step, and stops once a finding refuses the reply.
    fn apply(&self, mut plan: Plan, findings: &mut Findings) -> Result<Option<Change>> {
        let mut sources = Sources::new(self.wiki, self.reads());
        record::check_still_due(self, &mut sources, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        rulings::apply(self, &mut plan, findings);
        let written = pages::write(self, &mut sources, &mut plan, findings)?;
        if findings.refuse() {
            return Ok(None);
        }
        news::record(self, &written.landed, &mut plan, findings)?;
        record::all(self, &written, &sources, &mut plan, findings)?;
        let withdraws = forgetting::finish(self, &written.pages, &mut plan)?;
        overruled::check_descriptions(self, &sources, &mut plan, findings)?;
        progress::check(self, &sources, &mut plan, findings)?;
        let op = if withdraws { okf_edit::WITHDRAW } else { "" }.to_owned();
        Ok(plan
            .into_change(summary(self.task.as_ref()))
            .map(|it| Change { op, ..it }))
    }

    fn reads(&self) -> &[Reading] {
        self.task.as_ref().map_or(&[], |task| &task.reads)
    }

    fn is_repair(&self) -> bool {
        self.task.as_ref().is_some_and(|it| it.op == Op::Repair)
    }

    /// The reason, if the reply declines its task.
    fn declined(&self) -> Option<String> {
        self.parts.iter().find_map(|part| match &part.kind {
            Kind::Decline { reason } => Some(text::one_line(&format!("{reason} {}", part.text))),
            _ => None,
        })
    }

    /// Whether a page has changed since any brief that the reply may have been written from.
    fn has_changed(&self, file: &str, page: Option<&Page>) -> bool {
        // Following a move is no change that a reply could undo.
        let on_disk = page
            .filter(|_| !self.wiki.moves.0.is_empty())
            .map(|_| self.wiki.root().page(file).read());
        let page = on_disk.as_ref().or(page);
        let predates = |brief: &Briefed| brief.predates(self.wiki.root(), file, page);
        self.briefs.iter().any(predates)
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
    let is_no_subfolder = || !root.dir.join(&root.shown).is_dir() || root.shown.starts_with('/');
    let inner = id.strip_prefix(&format!("{}/", root.shown));
    let inner = inner.filter(|_| is_no_subfolder());
    let file = format!("{}.md", inner.unwrap_or(id));
    if bundle.position(&file).is_some() {
        return file;
    }
    let is_namesake = |other: &&String| other.eq_ignore_ascii_case(&file);
    let namesake = bundle.files.iter().find(is_namesake);
    namesake.cloned().unwrap_or(file)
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
