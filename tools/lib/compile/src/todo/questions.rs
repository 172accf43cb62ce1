//! `write` tasks for the owner's questions that only the sources answer, so that the wiki learns what it dropped.

use std::collections::BTreeSet;

use okf_recall::quiz::{self, Answered, Asked};
use okf_recall::{Extent, Recall};
use okf_stream::{note, trouble};
use okf_text::text;

use crate::task::{Op, Task, Unanswered};
use crate::wiki::Wiki;

/// About what the lines and the pages add to a brief.
const BRIEF_BYTES: usize = 8000;

pub fn tasks(wiki: &Wiki) -> Vec<Task> {
    let root = wiki.root();
    if !quiz::is_set(root) {
        return Vec::new();
    }
    let extent = Extent::of_wiki(root).with_sources(wiki.named_sources.clone());
    let recall = Recall {
        now: wiki.now,
        ..Recall::default()
    };
    let asked = quiz::run(&extent, &recall, note).map_err(|error| trouble(format!("{error:#}")));
    let open = asked
        .into_iter()
        .flatten()
        .filter(|it| it.answered == Answered::Sources);
    let (mut tasks, mut seen) = (
        Vec::from_iter(open.map(|it| task(wiki, it))),
        BTreeSet::new(),
    );
    tasks.retain(|task| seen.insert(task.task.clone()));
    tasks
}

fn task(
    wiki: &Wiki,
    Asked {
        path,
        question,
        expect,
        dropped,
        lines,
        ..
    }: Asked,
) -> Task {
    let why = format!("no page says \"{}\" to: {question}", dropped.join("\", \""));
    let why = text::shorten(&text::one_line(&why), 300).into_owned();
    let identity = format!("{question} {expect:?}");
    let lines = lines.into_iter().filter_map(|it| {
        let heads = it.under.iter().map(|head| (head.line, head.line));
        Some((it.source?, heads.chain([it.lines]).collect()))
    });
    Task {
        path,
        pages: Vec::from_iter(wiki.keeper()),
        name: Some(question.clone()),
        asked: Some(Unanswered {
            question,
            expect,
            lines: lines.collect(),
        }),
        ..Task::new(wiki.root(), Op::Write, &identity, why, BRIEF_BYTES)
    }
}
