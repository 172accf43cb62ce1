//! `review` tasks for the corrections whose source has changed in the lines that they overrule.

use std::collections::BTreeSet;

use okf_evidence::Source;
use okf_evidence::overruled::Overruled;
use okf_ingest::source::{Document, path_of};
use okf_text::text::shell_word;

use crate::task::{Doubted, Op, Task};
use crate::wiki::Wiki;

pub fn tasks(wiki: &Wiki) -> Vec<Task> {
    let sources = BTreeSet::from_iter(wiki.root().corrections().iter().map(|it| &it.tie.source));
    let found = sources
        .into_iter()
        .filter_map(|source| wiki.every_source().find(|it| it.file == *source));
    // One that cannot be read is named by the `read` tasks.
    let documents = found.filter_map(|it| Document::open(wiki.root(), it, &wiki.converters).ok());
    documents.flat_map(|it| of_source(wiki, &it)).collect()
}

fn of_source(wiki: &Wiki, document: &Document) -> Vec<Task> {
    let (root, file) = (wiki.root(), &document.found.file);
    let (source, in_force) = (
        Source::new(document.evidence()),
        document.overruled(root, None),
    );
    let mut tasks = Vec::new();
    for correction in root
        .corrections()
        .iter()
        .filter(|it| it.tie.source == *file)
    {
        let place = Overruled::find(correction, &source);
        let has_changed = in_force
            .iter()
            .any(|it| it.correction.file == correction.file && it.has_changed);
        let Some(known) = wiki
            .catalogue
            .current(file)
            .filter(|_| has_changed || place.is_none())
        else {
            continue;
        };
        let lines = place.map(|it| it.lines);
        let now = lines
            .and_then(|it| source.text(Some(it)))
            .unwrap_or_default();
        let path = root.show_path(&path_of(root, &correction.tie.correction));
        let why = format!(
            "{} has changed in the lines that {path} corrects",
            document.found.location()
        );
        let mut task = Task::new(root, Op::Review, &(correction.key() + &now), why, now.len())
            .about(root, vec![known.page.clone()]);
        let spelled = lines.map_or("LINES".to_owned(), |(from, to)| format!("{from}-{to}"));
        let place = format!("{}:{spelled}", root.show_path(&document.found.path(root)));
        let affirm = format!(
            "tail -n +{} {} | okf-put --root {} --correct {} --by human:NAME -w",
            correction.lines.0,
            shell_word(&path),
            shell_word(&root.shown),
            shell_word(&place)
        );
        task.correction = Some(Doubted {
            path,
            statement: correction.statement.clone(),
            now,
            source: file.clone(),
            lines,
            affirm,
        });
        tasks.push(task);
    }
    tasks
}
