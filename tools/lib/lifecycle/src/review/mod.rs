//! `okf-review`: the answers that a person gave on the site, as one change.
//!
//! The file may have come from anywhere. So an answer only chooses among what the wiki has, and its words go only where
//! they stand as that person's own: in a note, a resolution or a correction.

mod answers;
mod pages;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use okf_bundle::sources::Found;
use okf_bundle::{Bundle, Root};
use okf_compile::wiki::Wiki;
use okf_edit::{Change, Editor, Plan};
use okf_evidence::seal;
use okf_stream::note;
use okf_text::text;

use crate::correction::{self, Corrector};
pub use answers::Answers;
use answers::{Answer, Correction};
use pages::Desk;

/// What became of an answer that was not refused.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Now,
    /// A browser keeps its answers, so a later file may have them again.
    Before,
}

/// What a file of answers comes to.
#[derive(Default)]
pub struct Landing {
    pub change: Option<Change>,
    pub refused: usize,
    taken: Vec<String>,
}

impl Landing {
    /// Plans each answer that still fits the wiki, and says why the others do not.
    pub fn plan(root: &Arc<Root>, answers: &Answers, editor: &Editor) -> Result<Landing> {
        let (mut landing, mut plan) = (Landing::default(), Plan::new(root));
        let is_chosen =
            |it: &&Answer| editor.chooses_file(&root.page(it.page().unwrap_or_default()));
        let mut chosen = Vec::from_iter(answers.answers.iter().filter(is_chosen));
        // Of a page that is both approved and sent back, the objection must stand.
        chosen.sort_by_key(|it| !matches!(it, Answer::Approve(_)));
        // The import plans from the disk, so it comes first.
        if chosen.iter().any(|it| it.page().is_none()) {
            let wiki = Wiki::settled(&mut plan, editor.stamp.at)?;
            let mut corrector = Corrector::new(&wiki, &editor.stamp);
            for answer in &chosen {
                if let Answer::Correct(it) = answer {
                    landing.record(answer, correct(&wiki, it, &mut corrector, &mut plan));
                }
            }
            corrector.finish(&mut plan)?;
        }
        let desk = Desk {
            bundle: Bundle::open(root),
            stamp: &editor.stamp,
        };
        for answer in chosen {
            let outcome = match answer {
                Answer::Approve(it) => plan.attempt(|plan| desk.approve(plan, it)),
                Answer::SendBack(it) => plan.attempt(|plan| desk.send_back(plan, it)),
                Answer::Choose(choice) => plan.attempt(|plan| desk.choose(plan, choice)),
                Answer::Correct(_) => continue,
            };
            landing.record(answer, outcome);
        }
        let summary = text::shorten(&landing.taken.join("; "), 300).into_owned();
        landing.change = plan
            .into_change(summary)
            .filter(|_| !landing.taken.is_empty());
        Ok(landing)
    }

    fn record(&mut self, answer: &Answer, outcome: Result<Taken>) {
        match outcome {
            Ok(Taken::Now) => {
                note(format!("taken: {answer}"));
                self.taken.push(answer.to_string());
            }
            Ok(Taken::Before) => note(format!("landed before: {answer}")),
            Err(error) => {
                note(format!("refused: {answer}: {error:#}"));
                self.refused += 1;
            }
        }
    }
}

fn correct(
    wiki: &Wiki,
    answer: &Correction,
    corrector: &mut Corrector,
    plan: &mut Plan,
) -> Result<Taken> {
    let root = &wiki.bundle.root;
    let recorded = wiki.catalogue.references.keys().map(|it| Found::at(it));
    let mut all = wiki.every_source().cloned().chain(recorded);
    let found = all.find(|it| it.location() == answer.source);
    let found = found.context("the wiki has no such source")?;
    let source = correction::read(wiki, wiki.original_of(&found).unwrap_or(&found))?;
    ensure!(
        seal::of_lines(&source.evidence, answer.lines).is_some_and(|it| it == answer.seen),
        "those lines have changed since they were shown; {AGAIN}"
    );
    let said = text::one_line(&answer.statement);
    let in_force = source.document.overruled(root, None);
    let mut there = in_force
        .iter()
        .filter(|it| it.touches(answer.lines) && !it.has_changed);
    if let Some(other) = there.next() {
        // The site shows the correction in their place, so this reviewer cannot have seen it.
        ensure!(
            other.correction.statement == said,
            "those lines have been corrected since they were shown; {AGAIN}"
        );
        return Ok(Taken::Before);
    }
    corrector.add(plan, source, answer.lines, &answer.statement)?;
    Ok(Taken::Now)
}

/// What to do about an answer to something that has changed.
const AGAIN: &str = "build the site again, and ask anew";
