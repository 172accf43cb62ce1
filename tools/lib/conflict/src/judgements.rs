//! `okf-flag`: recording judgements in the pages that they are about.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use okf_bundle::{Bundle, Root, Roots};
use okf_edit::{EditOptions, Editor, Plan};
use okf_evidence::audit;
use okf_stream::input::Lines;
use okf_stream::{Exit, Record, note, process, trouble};

use crate::flags::Conflict;
use crate::pairs::Pair;
use crate::queue;
use crate::signals::Signal;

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
    let editor = Editor::begin(
        options,
        "flag",
        by_root.values().map(|it| it.root.clone()).collect(),
    )?;
    let (mut changes, mut hard) = (Vec::new(), Vec::new());
    for Judgements {
        root,
        mut conflicts,
        unjudged,
        doubted,
        audits,
    } in by_root.into_values()
    {
        // The pages come out the same however workers shared the pairs.
        conflicts.sort_by(|a, b| a.sides.cmp(&b.sides));
        let (bundle, mut plan) = (Bundle::open(&root), Plan::new(&root));
        for conflict in conflicts
            .into_iter()
            .filter(|it| editor.chooses_file(&root.page(&it.sides[0].0)))
        {
            if queues && !conflict.is_by_code() {
                conflict.keep_verdict(&mut plan).unwrap_or_else(trouble);
            }
            match conflict.record_in(&mut plan, &bundle, &editor.stamp) {
                Ok(standing) => hard.extend(
                    standing
                        .is_open_and_hard
                        .then_some((conflict, standing.is_new)),
                ),
                Err(error) => trouble(error),
            }
        }
        if let Some(budget) = queue_budget {
            leave_for_writer(&mut plan, unjudged, &doubted, budget).unwrap_or_else(trouble);
        }
        let checker = okf_evidence::Checker::default();
        for (file, audited) in audits
            .iter()
            .filter(|(file, _)| editor.chooses_file(&root.page(*file)))
        {
            audit::record(&mut plan, &bundle, &checker, file, audited, &editor.stamp)
                .with_context(|| root.show(file))
                .unwrap_or_else(trouble);
        }
        changes.extend(plan.into_change("record judgements"));
    }
    let exit = editor.finish(changes)?;
    let mut told = std::collections::BTreeSet::new();
    for (conflict, is_new) in hard
        .iter()
        .filter(|(it, _)| told.insert(std::collections::BTreeSet::from(it.sides.clone())))
    {
        note(conflict.alarm());
        if let Some(command) = notify.filter(|_| *is_new) {
            let finished =
                process::shell(command, format!("{}\n", conflict.record), NOTIFY_TIMEOUT)
                    .and_then(process::Finished::success);
            finished
                .context("--notify")
                .map(drop)
                .unwrap_or_else(trouble);
        }
    }
    Ok(exit.refuse_if(!hard.is_empty()))
}

fn leave_for_writer(
    plan: &mut Plan,
    unjudged: Vec<([String; 2], Pair)>,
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
    let mut costs = Vec::new();
    for (files, pair) in queue::likeliest(pairs, |(_, pair)| pair, budget) {
        if queue::add(plan, files, &pair)? {
            costs.push(queue::cost(&pair));
        }
    }
    if !costs.is_empty() {
        let tokens: usize = costs.iter().sum();
        note(format!(
            "{} for a writer to judge, about {tokens} tokens",
            okf_text::text::count(costs.len(), "new pair")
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
    let at = roots.locate(
        record.text("path").context("the record has no `path`")?,
        record.text("root").as_deref(),
    )?;
    let new = || Judgements {
        root: at.root.clone(),
        conflicts: Vec::new(),
        unjudged: Vec::new(),
        doubted: Vec::new(),
        audits: BTreeMap::new(),
    };
    let judgements = by_root.entry(at.root.shown.clone()).or_insert_with(new);
    if record.raw("other").is_some() {
        let is_judged = record.raw("answer").is_some();
        let pair: Pair = record.parse("pair")?;
        match Conflict::read(record, &at, roots, queues)? {
            Some(conflict) => judgements.conflicts.push(conflict),
            None if queues && !is_judged => {
                let other = roots.locate(&pair.other.path, Some(&at.root.shown))?.file;
                judgements.unjudged.push(([at.file, other], pair));
            }
            None => {}
        }
    } else if let Some(conflict) = record
        .get::<f64>("conflict")
        .filter(|_| record.raw("answer").is_none())
    {
        let statement = record.text("statement").filter(|_| conflict > 0.0);
        judgements
            .doubted
            .extend(statement.map(|statement| (at.file, statement)));
    } else if record.raw("statement").is_some() {
        judgements
            .audits
            .entry(at.file)
            .or_default()
            .push(record.parse("claim from okf-llm audit")?);
    } else {
        bail!("expected pairs from okf-pairs, or claims from okf-llm audit");
    }
    Ok(())
}
