//! The brief of a judge: pairs of statements, and claims with their lines.

use anyhow::{Result, ensure};
use okf_conflict::queue::{printed_pair, printed_side};
use okf_evidence::support::Support;
use okf_text::markdown::escape;
use okf_text::{paths, text};

use super::Brief;
use crate::task::{Question, Task};

/// One item, less the lines of a claim.
pub fn item(number: usize, question: &Question) -> String {
    let side = |(file, statement): &(String, String), at: usize| {
        let date = question.dates.as_ref().and_then(|it| it[at].as_ref());
        printed_side(paths::id(file), date, statement)
    };
    match &question.other {
        Some(other) => printed_pair(number, [side(&question.this, 0), side(other, 1)]),
        None => format!(
            "{number}. Do its lines bear this out?\n{}",
            side(&question.this, 0)
        ),
    }
}

impl Brief<'_> {
    /// Adds the questions of a task. The task is left with those that there was room for.
    pub(super) fn judge(&mut self, task: &mut Task) -> Result<()> {
        let mut fitting = 0;
        for (number, question) in (1..).zip(&task.questions) {
            let item = item(number, question);
            let grounds = match question.other {
                Some(_) => String::new(),
                None => self.grounds(&question.this)?,
            };
            let in_part = || {
                format!(
                    "{item}There is no room for its lines; `okf-claims --evidence` prints them."
                )
            };
            if !self.add_if_fits(&format!("{item}{grounds}"))
                && (number > 1 || !self.add_if_fits(&in_part()))
            {
                break;
            }
            fitting = number;
        }
        ensure!(fitting > 0, "not one item fits this brief; raise --budget");
        task.questions.truncate(fitting);
        Ok(())
    }

    /// Why code doubts a claim, and the lines that it cites.
    fn grounds(&self, (file, statement): &(String, String)) -> Result<String> {
        let page = self.wiki.bundle.read(file);
        let (claims, key) = (self.claims(file, &page)?, text::statement_key(statement));
        let Some(claim) = claims.iter().find(|claim| claim.key() == key) else {
            return Ok(String::new());
        };
        let doubt = match claim.support(&self.checker, self.wiki.root(), Some(&page)) {
            Some(Support::Doubtful(fault)) => {
                format!("The doubt: {}.\n", escape::inline(&fault.to_string()))
            }
            _ => String::new(),
        };
        Ok(doubt + &self.evidence(claim))
    }
}
