//! What follows when a reply says that a new sentence overtakes, contradicts or replaces old ones.

use anyhow::Result;
use okf_bundle::{Lines, Page};
use okf_conflict::flags::Conflict;
use okf_conflict::lifecycle::Ruling;
use okf_edit::Plan;
use okf_text::period::Period;
use okf_text::{analyse, text};

use super::Answer;
use super::findings::{Findings, LEAD_OUTDATED, MALFORMED, OLDER, quoting};
use super::pages::Landed;
use crate::briefed::Numbered;
use crate::reply::numbers::Verb;

/// Why a flag or a verdict was recorded.
const REASON: &str = "a writer found it while reading the later source";

/// A new sentence, and the statements of the brief that it bears on.
pub struct News {
    pub verb: Verb,
    pub olds: Vec<Numbered>,
    /// As the reply has it, which is before its links are spelled out.
    pub statement: String,
    /// The lines of its part in the reply.
    pub lines: Lines,
}

/// Plans the successors and the flags, once the pages are planned. `landed` has every sentence that the reply sent.
pub fn record(
    answer: &Answer,
    landed: &[Landed],
    plan: &mut Plan,
    findings: &mut Findings,
) -> Result<()> {
    for news in answer.news {
        let new = news.find(landed);
        for old in &news.olds {
            let ruling = match news.verb {
                Verb::Overtaken => Some(Ruling::Superseded(0)),
                Verb::Contradicted(severity) => Some(Ruling::Conflict(severity)),
                _ => None,
            };
            match (ruling, new) {
                (Some(ruling), Some(new)) => {
                    news.rule(answer, (old, new), ruling, plan, findings)?
                }
                (Some(_), None) => findings.add(
                    MALFORMED,
                    "",
                    news.lines.0,
                    "no sentence stands below this head",
                ),
                (None, _) => {}
            }

            if !matches!(news.verb, Verb::Contradicted(_)) {
                news.warn_of_lead(old, &plan.page(&old.file)?, landed, findings);
            }
        }
    }
    Ok(())
}

impl News {
    fn find<'l>(&self, landed: &'l [Landed]) -> Option<&'l Landed> {
        let key = text::statement_key(&self.statement);
        let own = || {
            landed
                .iter()
                .filter(|it| (self.lines.0..=self.lines.1).contains(&it.line))
        };
        let same = landed.iter().find(|it| it.claim.key() == key);
        same.or_else(|| own().min_by_key(|it| it.claim.citations.is_empty()))
    }

    fn rule(
        &self,
        answer: &Answer,
        (old, new): (&Numbered, &Landed),
        ruling: Ruling,
        plan: &mut Plan,
        findings: &mut Findings,
    ) -> Result<()> {
        if new.claim.key() == old.key() {
            let why = "the new sentence is the old one";
            findings.add(
                MALFORMED,
                &old.file,
                self.lines.0,
                quoting(why, &old.statement),
            );
            return Ok(());
        }
        let mut claims = plan.claims(&old.file)?;
        let said = claims
            .find(&old.statement)
            .and_then(|it| Period::of_field(it.date()?));
        let dates = said.zip(new.claim.date().and_then(Period::of_field));
        if let Some((said, now)) =
            dates.filter(|(said, now)| self.verb == Verb::Overtaken && said.is_after(*now))
        {
            let why = format!("a source of {now} cannot overtake what was said on {said}");
            findings.add(
                OLDER,
                &old.file,
                self.lines.0,
                quoting(&why, &old.statement),
            );
            return Ok(());
        }
        let sides = [
            (old.file.clone(), old.statement.clone()),
            (new.file.clone(), new.claim.statement.clone()),
        ];
        let conflict = Conflict::ruled(sides, ruling, REASON);
        conflict.record_in(plan, &answer.wiki.bundle, answer.submission.stamp)?;
        conflict.keep_verdict(plan)
    }

    /// Points out a description or a sentence of the lead that still has what only the old statement said.
    fn warn_of_lead(
        &self,
        old: &Numbered,
        page: &Page,
        landed: &[Landed],
        findings: &mut Findings,
    ) {
        let kept = analyse::terms(&format!("{} {}", self.statement, page.title(&old.file)));
        let lead = super::sections::lead_of(page);
        let is_unsent = |said: &str| {
            landed
                .iter()
                .all(|it| it.claim.key() != text::statement_key(said))
        };
        let sentences = page
            .statements()
            .into_iter()
            .filter(|it| lead.contains(&it.span.start) && is_unsent(&it.text));
        let description = page
            .description()
            .map(|it| ("the description", it.to_owned()));
        let texts = description
            .into_iter()
            .chain(sentences.map(|it| ("the lead", it.text)));
        for (what, said) in texts.filter(|(_, said)| still_says(said, &old.statement, &kept)) {
            let why = quoting(&format!("{what} may be out of date now"), &said);
            if findings.all.iter().all(|it| it.message != why) {
                findings.add(LEAD_OUTDATED, &old.file, self.lines.0, why);
            }
        }
    }
}

/// Whether a text has a name or a figure of an old statement, or two of its other words, that are not `kept`.
fn still_says(said: &str, old: &str, kept: &[String]) -> bool {
    let has = analyse::terms(said);
    let weight = |(at, (_, word)): (usize, (_, &str))| {
        let is_left = analyse::terms(word)
            .iter()
            .any(|term| has.contains(term) && !kept.contains(term));
        // Any word has a capital at the start of a sentence, and a name has it in the other text too.
        let is_name =
            word.starts_with(char::is_uppercase) && (at > 0 || said.contains(&format!(" {word}")));
        usize::from(is_left) * (1 + usize::from(is_name || word.starts_with(char::is_numeric)))
    };
    text::words(old).enumerate().map(weight).sum::<usize>() >= 2
}
