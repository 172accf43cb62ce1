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

const NOTIFY_TIMEOUT: Duration = Duration::from_secs(60);

/// What the input says about one wiki.
struct Judgements {
    root: Arc<Root>,
    conflicts: Vec<Conflict>,
    /// The pairs that nobody has judged, and that raise no flag, each with its pages and statements.
    unjudged: Vec<([(String, String); 2], crate::pairs::Pair)>,
    audits: BTreeMap<String, Vec<audit::Audited>>,
}

/// Records judged pairs and audited claims. It is a refusal if any of the pairs is a hard contradiction that is still open.
pub fn record(
    lines: Lines,
    roots: &mut Roots,
    options: &EditOptions,
    notify: Option<&str>,
    queues: bool,
) -> Result<Exit> {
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
            match conflict.record_in(&mut plan, &bundle, &editor.stamp) {
                Ok(standing) => hard.extend(
                    standing
                        .is_open_and_hard
                        .then_some((conflict, standing.is_new)),
                ),
                Err(error) => trouble(error),
            }
        }
        for (sides, pair) in unjudged {
            crate::queue::add(&mut plan, sides, &pair).unwrap_or_else(trouble);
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
        audits: BTreeMap::new(),
    };
    let judgements = by_root.entry(at.root.shown.clone()).or_insert_with(new);
    if record.raw("other").is_some() {
        let is_judged = record.raw("answer").is_some();
        let pair: crate::pairs::Pair = record.parse("pair")?;
        match Conflict::read(record, &at, roots)? {
            Some(conflict) => judgements.conflicts.push(conflict),
            None if queues && !is_judged => {
                let other = roots.locate(&pair.other.path, Some(&at.root.shown))?.file;
                judgements.unjudged.push((
                    [
                        (at.file, pair.this.statement.clone()),
                        (other, pair.other.statement.clone()),
                    ],
                    pair,
                ));
            }
            None => {}
        }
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
