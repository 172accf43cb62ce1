//! Running a task over a stream of records.

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use okf_bundle::meta::ListedPage;
use okf_bundle::{PageRef, Roots};
use okf_evidence::Checker;
use okf_infer::Role;
use okf_stream::input::{Item, Lines};
use okf_stream::{Output, Record, trouble};
use okf_text::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::Failure;
use crate::local::Local;
use crate::{Client, Prompt, Task, inference, pool, subject};

/// Texts in one call for embeddings.
const BATCH: usize = 32;
/// Texts in one batch for a local model, for each core.
const LOCAL_BATCH: usize = 64;

/// A record, with the page that it is about.
type Incoming = (Record, Option<PageRef>);

fn batches(lines: Lines, mut roots: Roots) -> impl Iterator<Item = Vec<Incoming>> + Send {
    lines.map(move |batch| {
        let incoming = |(_, item)| {
            let record = match item {
                Item::Record(record) => record,
                Item::Path(path) => Record::of(&ListedPage {
                    place: roots.locate(path, None).map_err(trouble).ok()?.place(),
                }),
            };
            let at = subject::place_of(&mut roots, &record);
            Some((record, at))
        };
        batch.into_iter().filter_map(incoming).collect()
    })
}

impl From<Failure> for anyhow::Error {
    fn from(failure: Failure) -> anyhow::Error {
        anyhow!(failure.message)
    }
}

/// A record after its call, and whether it was here that it failed.
type Outcome = (Record, bool);

fn outcome(mut record: Record, result: Result<Option<impl Serialize>>) -> Outcome {
    match result {
        Ok(Some(answered)) => (record.with(&answered), false),
        Ok(None) => (record, false),
        Err(error) => {
            record.remove("answer");
            record.set("error", &format!("{error:#}"));
            (record, true)
        }
    }
}

/// Prints each record with its answer. One that failed earlier, or that the prompt skips, travels on as it is.
pub fn answer_records(
    client: &Client,
    task: Task,
    prompt: &Prompt,
    lines: Lines,
    roots: Roots,
    output: &mut Output,
) {
    if let Some(local) = client.local() {
        return infer_records(client, local, lines, roots, output);
    }
    let checker = Checker::default();
    let work = |(record, at): Incoming| {
        let answer = || {
            if let Some((kind, tool)) = task.input()
                && record.text("kind").is_some_and(|given| given != kind)
            {
                anyhow::bail!("this task takes {kind} records, from {tool}");
            }
            let subject = subject::completed(&record, at.as_ref(), &checker)?;
            let Some(question) = prompt.question(&subject.to_string())? else {
                return Ok(None);
            };
            Ok(client.checked_answer(&question, &|_| Ok(()))?)
        };
        let result = if record.error().is_some() {
            Ok(None)
        } else {
            answer()
        };
        vec![outcome(record, result)]
    };
    print_all(client, batches(lines, roots).flatten(), work, output);
}

/// Prints each record with the vector of its text as its answer.
pub fn embed_records(
    client: &Client,
    prompt: &Prompt,
    lines: Lines,
    roots: Roots,
    output: &mut Output,
) {
    let (checker, stored) = (Checker::default(), client.cache.vectors());
    let text_of = |(record, at): &Incoming| -> Result<Option<(Role, String)>> {
        if record.error().is_some() {
            return Ok(None);
        }
        let subject = subject::completed(record, at.as_ref(), &checker)?;
        let text = prompt.question(&subject.to_string())?.map(|it| it.user);
        let is_blank = text.as_ref().is_some_and(|text| text.trim().is_empty());
        anyhow::ensure!(!is_blank, "it has no text to embed");
        let role = Option::<Role>::deserialize(record.get::<Value>("embed_as").unwrap_or_default());
        let role = role.context("`embed_as`")?.unwrap_or_default();
        Ok(text.map(|text| (role, text)))
    };
    let embed = |texts: &[&(Role, String)]| {
        let texts = Vec::from_iter(texts.iter().map(|(role, text)| (*role, text.as_str())));
        Ok(client.embed(&texts, &stored)?.into_iter().map(Ok).collect())
    };
    in_batches(client, batches(lines, roots), text_of, embed, output);
}

/// Prints each pair or claim with what a local model infers.
fn infer_records(client: &Client, local: &Local, lines: Lines, roots: Roots, output: &mut Output) {
    let checker = Checker::default();
    let question_of = |(record, at): &Incoming| match record.error() {
        Some(_) => Ok(None),
        None => inference::question(&subject::completed(record, at.as_ref(), &checker)?).map(Some),
    };
    let infer = |questions: &[&inference::Question]| client.infer(local, questions);
    in_batches(client, batches(lines, roots), question_of, infer, output);
}

/// For a model that takes many questions at once. A record with no question travels on as it is.
fn in_batches<Q, A: Serialize>(
    client: &Client,
    incoming: impl Iterator<Item = Vec<Incoming>> + Send,
    question_of: impl Fn(&Incoming) -> Result<Option<Q>> + Sync,
    answer_all: impl Fn(&[&Q]) -> Result<Vec<Result<A>>> + Sync,
    output: &mut Output,
) {
    let work = |batch: Vec<Incoming>| {
        let questions: Vec<_> = batch.iter().map(&question_of).collect();
        let asked: Vec<&Q> = questions.iter().flatten().flatten().collect();
        let mut answers = answer_all(&asked).map(Vec::into_iter);
        let mut next = |_| match &mut answers {
            Ok(answers) => answers.next().transpose(),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        let mut outcomes = Vec::new();
        for ((record, _), question) in batch.into_iter().zip(questions) {
            let result = question.and_then(|question| question.map_or(Ok(None), &mut next));
            outcomes.push(outcome(record, result));
        }
        outcomes
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let size = if client.local().is_some() {
        LOCAL_BATCH * cores
    } else {
        BATCH
    };
    let small = |batch: Vec<Incoming>| batch.chunks(size).map(<[_]>::to_vec).collect::<Vec<_>>();
    print_all(client, incoming.flat_map(small), work, output);
}

/// How a message about a record starts: with its path and line, as far as it has them.
fn place_prefix(record: &Record) -> String {
    let first = record.get::<(usize, usize)>("lines").map(|(from, _)| from);
    match (record.text("path"), record.get("line").or(first)) {
        (Some(path), Some(line)) => format!("{path}:{line}: "),
        (Some(path), None) => format!("{path}: "),
        (None, _) => String::new(),
    }
}

fn print_all<T: Send>(
    client: &Client,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Vec<Outcome> + Sync,
    output: &mut Output,
) {
    let style = ProgressStyle::with_template("okf-llm: {pos} done, {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let progress = ProgressBar::new_spinner().with_style(style);
    let (mut last_error, mut failed) = (None, 0);
    pool::run(client.jobs(), items, work, |outcomes| {
        progress.inc(outcomes.len() as u64);
        progress.suspend(|| {
            for (record, has_failed) in outcomes {
                failed += usize::from(has_failed);
                // A server that is down fails every record in the same words.
                if has_failed && last_error != record.error() {
                    last_error = record.error();
                    let error = last_error.as_deref().unwrap_or_default();
                    trouble(format!("{}{error}", place_prefix(&record)));
                }
                if !client.is_dry_run() {
                    output.print(&record);
                }
            }
            output.flush();
        });
        !output.is_done()
    });
    progress.finish_and_clear();
    if failed > 1 {
        let records = text::count(failed, "record");
        trouble(format!("{records} failed; each has its `error`"));
    }
    client.close();
}
