//! `okf-flag`: recording judgements in the pages that they are about.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use okf_bundle::{Bundle, PageRef, Root, Roots};
use okf_edit::{Change, EditOptions, Editor, Plan};
use okf_evidence::audit;
use okf_stream::input::Lines;
use okf_stream::{Exit, Record, note, process, trouble};
use okf_text::text;

use crate::flags::Conflict;
use crate::pairs::{FLOOR, Limits, Pair};
use crate::queue;
use crate::signals::Signal;

/// How long the `--notify` command may take.
const NOTIFY_TIMEOUT: Duration = Duration::from_secs(60);

/// What the input says about one wiki.
struct Judgements {
    root: Arc<Root>,
    conflicts: Vec<Conflict>,
    /// The pairs that nobody has judged, and that raise no flag, each with its two pages.
    unjudged: Vec<([String; 2], Pair)>,
    /// The claims that a local model finds contradicted by their evidence, each with its page.
    doubted: Vec<(String, String)>,
    audits: BTreeMap<String, Vec<audit::Audited>>,
}

/// A hard contradiction that is still open.
struct Alarm {
    conflict: Conflict,
    is_new: bool,
}

/// Records judged pairs and audited claims. It is a refusal if any of the pairs is a hard contradiction that is still open.
/// With a `queue_budget` of tokens, the likeliest of the rest are left for a writer.
pub fn record(
    lines: Lines,
    roots: &mut Roots,
    options: &EditOptions,
    notify: Option<&str>,
    queue_budget: Option<usize>,
) -> Result<Exit> {
    let queues = queue_budget.is_some();
    let mut by_root = BTreeMap::<String, Judgements>::new();
    for (origin, record) in lines.records() {
        if let Err(error) = take(record, roots, &mut by_root, queues) {
            trouble(format!("{origin}: {error:#}"));
        }
    }
    let wikis = by_root.values().map(|wiki| wiki.root.clone());
    let editor = Editor::begin(options, "flag", wikis.collect())?;
    let (mut changes, mut alarms) = (Vec::new(), Vec::new());
    for judgements in by_root.into_values() {
        changes.extend(judgements.into_change(&editor, queue_budget, &mut alarms));
    }
    let exit = editor.finish(changes)?;
    sound(&alarms, notify);
    Ok(exit.refuse_if(!alarms.is_empty()))
}

/// Tells of each contradiction once, and gives the new ones to the `notify` command.
fn sound(alarms: &[Alarm], notify: Option<&str>) {
    let mut told = BTreeSet::new();
    for Alarm { conflict, is_new } in alarms {
        if !told.insert(BTreeSet::from(conflict.sides.clone())) {
            continue;
        }
        note(conflict.alarm());
        if let Some(command) = notify.filter(|_| *is_new) {
            let input = format!("{}\n", conflict.record);
            let finished = process::shell(command, input, NOTIFY_TIMEOUT);
            let output = finished.and_then(process::Finished::success);
            output.context("--notify").map(drop).unwrap_or_else(trouble);
        }
    }
}

impl Judgements {
    fn new(root: &Arc<Root>) -> Judgements {
        Judgements {
            root: root.clone(),
            conflicts: Vec::new(),
            unjudged: Vec::new(),
            doubted: Vec::new(),
            audits: BTreeMap::new(),
        }
    }

    /// Takes a record about a page of this wiki: a pair, a doubt or an audit.
    fn add(&mut self, record: Record, at: PageRef, roots: &mut Roots, queues: bool) -> Result<()> {
        let is_judged = record.raw("answer").is_some();
        if record.raw("other").is_some() {
            let pair: Pair = record.parse("pair")?;
            match Conflict::read(record, &at, roots, queues)? {
                Some(conflict) => self.conflicts.push(conflict),
                None if queues && !is_judged => {
                    let other = roots.locate(&pair.other.path, Some(&at.root.shown))?.file;
                    self.unjudged.push(([at.file, other], pair));
                }
                None => {}
            }
        } else if let Some(conflict) = record.get::<f64>("conflict").filter(|_| !is_judged) {
            if let Some(statement) = record.text("statement").filter(|_| conflict > 0.0) {
                self.doubted.push((at.file, statement));
            }
        } else if record.raw("statement").is_some() {
            let audits = self.audits.entry(at.file).or_default();
            audits.push(record.parse("claim from okf-llm audit")?);
        } else {
            bail!("expected pairs from okf-pairs, or claims from okf-llm audit");
        }
        Ok(())
    }

    /// The change that records them all. One that fails is trouble, and holds up no other.
    fn into_change(
        mut self,
        editor: &Editor,
        queue_budget: Option<usize>,
        alarms: &mut Vec<Alarm>,
    ) -> Option<Change> {
        let (root, stamp) = (&self.root, &editor.stamp);
        let is_chosen = |file: &str| editor.chooses_file(&root.page(file));
        // The pages come out the same however workers shared the pairs.
        self.conflicts.sort_by(|a, b| a.sides.cmp(&b.sides));
        let (bundle, mut plan) = (Bundle::open(root), Plan::new(root));
        let (conflicts, mut flagged) = (self.conflicts.into_iter(), Vec::new());
        for conflict in conflicts.filter(|conflict| is_chosen(&conflict.sides[0].0)) {
            if queue_budget.is_some() && !conflict.is_by_code() {
                conflict.keep_verdict(&mut plan).unwrap_or_else(trouble);
            }
            match conflict.record_in(&mut plan, &bundle, stamp) {
                Ok(standing) if standing.is_open_and_hard => {
                    let is_new = standing.is_new;
                    alarms.push(Alarm { conflict, is_new });
                }
                Ok(standing) if standing.is_new && conflict.is_for_writer(&mut plan) => {
                    flagged.extend(conflict.record.parse::<Pair>("pair").ok());
                }
                Ok(_) => {}
                Err(error) => trouble(error),
            }
        }
        if let Some(budget) = queue_budget {
            leave_for_writer(&mut plan, self.unjudged, flagged, &self.doubted, budget)
                .unwrap_or_else(trouble);
        }
        let checker = okf_evidence::Checker::default();
        for (file, audited) in self.audits.iter().filter(|(file, _)| is_chosen(file)) {
            audit::record(&mut plan, &bundle, &checker, file, audited, stamp)
                .with_context(|| root.show(file))
                .unwrap_or_else(trouble);
        }
        plan.into_change("record judgements")
    }
}

/// `asked` are the pairs that code has just flagged, which a writer will be asked about too.
fn leave_for_writer(
    plan: &mut Plan,
    unjudged: Vec<([String; 2], Pair)>,
    mut asked: Vec<Pair>,
    doubted: &[(String, String)],
    budget: usize,
) -> Result<()> {
    const MOST_DUPLICATES: usize = 10;
    let (mut duplicates, pairs): (Vec<_>, Vec<_>) = unjudged
        .into_iter()
        .partition(|(_, pair)| pair.signals.contains(&Signal::Duplicate));
    duplicates.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    // Each is a task of its own, with both pages in its brief.
    for (files, pair) in duplicates.into_iter().take(MOST_DUPLICATES) {
        queue::add(plan, files, &pair)?;
    }
    let limits = Limits {
        budget,
        floor: FLOOR,
    };
    for (files, pair) in queue::likeliest(pairs, |(_, pair)| pair, limits) {
        if queue::add(plan, files, &pair)? {
            asked.push(pair);
        }
    }
    if !asked.is_empty() {
        let (pairs, tokens) = (text::count(asked.len(), "new pair"), queue::cost(&asked));
        note(format!(
            "{pairs} for a writer to judge, about {tokens} tokens"
        ));
    }
    for (file, statement) in doubted {
        plan.edit_claim(file, statement, |claim| {
            claim.verdicts.is_doubtful = claim.verdicts.judged.is_none()
        })?;
    }
    Ok(())
}

fn take(
    record: Record,
    roots: &mut Roots,
    by_root: &mut BTreeMap<String, Judgements>,
    queues: bool,
) -> Result<()> {
    if let Some(error) = record.error() {
        bail!("not judged: {error}");
    }
    let path = record.text("path").context("the record has no `path`")?;
    let at = roots.locate(path, record.text("root").as_deref())?;
    let entry = by_root.entry(at.root.shown.clone());
    let judgements = entry.or_insert_with(|| Judgements::new(&at.root));
    judgements.add(record, at, roots, queues)
}
