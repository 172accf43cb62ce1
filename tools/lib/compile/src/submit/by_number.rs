//! From the parts that name statements by their numbers to steps in pages.

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Ledger, Page, ledger};
use okf_evidence::Checker;
use okf_stream::Refusal;
use okf_text::{paths, text};

use super::findings::{Findings, MALFORMED, OUTDATED, quoting};
use super::news::News;
use super::numbering::Numbers;
use super::{moving, prose};
use crate::briefed::Numbered;
use crate::inline;
use crate::reply::numbers::Verb;
use crate::reply::{Kind, Part, Step};
use crate::task::Op;
use crate::wiki::Wiki;

/// A reply in which every part names its page.
#[derive(Default)]
pub struct Resolved {
    pub parts: Vec<Part>,
    pub news: Vec<News>,
    pub confirmed: Vec<Numbered>,
}

struct Resolver<'a> {
    wiki: &'a Wiki,
    numbers: Numbers<'a>,
    /// One for the whole reply, so that a source is read once however many numbers rest on it.
    checker: Checker,
    /// The keys of the sentences that have their places. One that went there by a number counts only in that page.
    sent: Vec<(Option<String>, String)>,
    resolved: Resolved,
}

/// Turns the parts that give numbers, or move sections, into steps. Those come after the others.
pub fn resolve(
    wiki: &Wiki,
    numbers: Numbers,
    mut parts: Vec<Part>,
    findings: &mut Findings,
) -> Resolved {
    for part in parts
        .iter_mut()
        .filter(|it| it.text.contains('{') && !matches!(it.kind, Kind::Retract { .. }))
    {
        part.text = numbers.stripped(wiki, &part.text);
    }
    let is_indirect = |part: &Part| matches!(part.kind, Kind::ByNumber { .. } | Kind::Move { .. });
    let (indirect, parts): (Vec<Part>, Vec<Part>) = parts.into_iter().partition(is_indirect);
    let is_present = |it: &&Part| match &it.kind {
        Kind::Section { heading, .. } | Kind::Add { heading, .. } => {
            !okf_text::language::is_history(heading)
        }
        kind => matches!(kind, Kind::Page { .. }),
    };
    let writing = parts
        .iter()
        .filter(|_| !indirect.is_empty())
        .filter(is_present);
    let sent = writing
        .flat_map(|it| sentences_of(&it.text))
        .map(|it| (None, text::statement_key(&it)))
        .collect();
    let resolved = Resolved {
        parts,
        ..Resolved::default()
    };
    let mut resolver = Resolver {
        wiki,
        numbers,
        checker: Checker::of_copies(),
        sent,
        resolved,
    };
    for part in indirect {
        if let Err(error) = resolver.take(&part) {
            let rule = if error.is::<Refusal>() {
                OUTDATED
            } else {
                MALFORMED
            };
            findings.add(rule, "", part.line, format!("{error:#}"));
        }
    }
    resolver.resolved
}

/// The sentences of a text, less those of its history.
fn sentences_of(text: &str) -> Vec<String> {
    let page = Page::plain(text.to_owned());
    let (all, history) = (page.statements().into_iter(), page.history());
    all.filter(|it| !history.contains(&it.span.start))
        .map(|it| it.text)
        .collect()
}

impl Resolver<'_> {
    fn take(&mut self, part: &Part) -> Result<()> {
        let has_text = !part.text.trim().is_empty();
        let (verb, numbers) = match &part.kind {
            Kind::Move { from, into } => {
                let steps = moving::parts(self.wiki, part, [from, into], &self.resolved.parts)?;
                self.resolved.parts.extend(steps);
                return Ok(());
            }
            // A page may have a number for its id.
            Kind::ByNumber {
                verb: Verb::Retract,
                numbers,
            } if has_text && numbers.len() == 1 && self.is_page(numbers[0]) => {
                let kind = Kind::Retract {
                    id: numbers[0].to_string(),
                };
                self.resolved.parts.push(Part {
                    kind,
                    text: part.text.clone(),
                    ..*part
                });
                return Ok(());
            }
            Kind::ByNumber { verb, numbers } => (*verb, numbers),
            _ => return Ok(()),
        };
        let olds: Vec<Numbered> = numbers
            .iter()
            .map(|it| self.standing(*it, verb))
            .collect::<Result<_>>()?;
        match (verb, has_text) {
            (Verb::Confirm | Verb::Retract, true) => {
                bail!("this would be lost: the numbers stand in the head, and nothing below it")
            }
            (Verb::Confirm, false) => olds.iter().try_for_each(|old| self.confirm(part, old))?,
            // From the last, so that an item goes after those under it.
            (Verb::Retract, false) => olds
                .iter()
                .rev()
                .for_each(|old| self.step(part, old, Step::InsteadOf, "")),
            (Verb::Overtaken, false) => olds
                .iter()
                .try_for_each(|old| self.outdate_as_judged(part, old))?,
            (_, false) => bail!("the new sentence is missing from the line below"),
            (_, true) => self.take_news(part, verb, olds, numbers)?,
        }
        Ok(())
    }

    fn is_page(&self, number: usize) -> bool {
        self.wiki.bundle.position(&format!("{number}.md")).is_some()
    }

    /// The statement of a number, which another writer may have changed since the brief.
    fn standing(&self, number: usize, verb: Verb) -> Result<Numbered> {
        let old = self.numbers.get(number)?;
        let page = self.wiki.bundle.read(&old.file);
        let gone = || {
            Refusal(format!(
                "{} no longer has statement {{{number}}}",
                paths::id(&old.file)
            ))
        };
        let sentence = old.find(&page).ok_or_else(gone)?;
        let is_history = page.history().contains(&sentence.span.start);
        let has_successor = || {
            Ledger::load(&self.wiki.bundle, &old.file).is_ok_and(|it| {
                it.superseded
                    .contains_key(&ledger::statement_key(&old.statement))
            })
        };
        ensure!(
            verb != Verb::Overtaken || !is_history || !has_successor(),
            "{{{number}}} has been overtaken already, and stands in the history"
        );
        Ok(old.clone())
    }

    fn step(&mut self, part: &Part, old: &Numbered, step: fn(Numbered) -> Step, text: &str) {
        let (id, step) = (paths::id(&old.file).to_owned(), step(old.clone()));
        self.resolved.parts.push(Part {
            kind: Kind::Step { id, step },
            line: part.line,
            text: text.to_owned(),
            may_be_cut_off: part.may_be_cut_off && !part.text.trim().is_empty() && !text.is_empty(),
        });
    }

    /// A sentence that takes the place of some statements, or stands against them. Each of their pages gets it once.
    fn take_news(
        &mut self,
        part: &Part,
        verb: Verb,
        olds: Vec<Numbered>,
        numbers: &[usize],
    ) -> Result<()> {
        let (text, statement) = self.news_of(part, verb, &olds, numbers)?;
        let key = text::statement_key(&statement);
        for old in &olds {
            let is_placed = |(file, own): &(Option<String>, String)| {
                *own == key && file.as_ref().is_none_or(|it| *it == old.file)
            };
            let is_placed = self.sent.iter().any(is_placed);
            match verb {
                Verb::Replace => self.step(
                    part,
                    old,
                    Step::InsteadOf,
                    if is_placed { "" } else { &text },
                ),
                _ if is_placed => {}
                Verb::Overtaken if !self.is_history(old) => {
                    self.step(part, old, Step::InsteadOf, &text)
                }
                Verb::Overtaken => {
                    let kind = Kind::Add {
                        id: paths::id(&old.file).to_owned(),
                        heading: String::new(),
                    };
                    self.resolved.parts.push(Part {
                        kind,
                        text: text.clone(),
                        ..*part
                    });
                }
                _ => self.step(part, old, Step::After, &text),
            }
            self.sent.push((Some(old.file.clone()), key.clone()));
            if verb == Verb::Overtaken {
                self.step(part, old, Step::Outdate, &text);
            }
        }
        let lines = (part.line, part.line + part.text.lines().count());
        self.resolved.news.push(News {
            verb,
            olds,
            statement,
            lines,
        });
        Ok(())
    }

    /// The text of such a part as it is to be placed, and its first statement.
    fn news_of(
        &self,
        part: &Part,
        verb: Verb,
        olds: &[Numbered],
        numbers: &[usize],
    ) -> Result<(String, String)> {
        let written = Vec::from_iter(
            olds.iter()
                .map(|old| self.as_written(old).unwrap_or_default()),
        );
        let mut text = part.text.trim_matches('\n').to_owned();
        if written[0].starts_with('|')
            && text
                .lines()
                .all(|it| it.contains(" | ") && !it.starts_with('|'))
        {
            text = Vec::from_iter(text.lines().map(|it| format!("| {} |", it.trim()))).join("\n");
        }
        let page = Page::plain(format!("{}{text}", prose::head_for(&text)));
        let all = page.statements();
        let first = all
            .first()
            .context("the new sentence is missing from the line below")?;
        ensure!(
            olds.len() == 1 || all.len() == 1,
            "several numbers take one sentence, for all of them; else give each number a part of its own"
        );
        let cited = numbers
            .iter()
            .zip(&written)
            .filter(|(_, it)| it.contains("^["));
        let cited = Vec::from_iter(cited.map(|(number, _)| format!("{{{number}}}")));
        match all.iter().find(|it| it.markers.is_empty()) {
            // What is only reworded rests on what it rested on.
            Some(only) if verb == Verb::Replace && all.len() == 1 && !cited.is_empty() => {
                let at = only.end_of_words(&page.text) - (page.text.len() - text.len());
                text.insert_str(at, &format!("^[{}]", cited.join(", ")));
            }
            Some(bare) if verb != Verb::Replace || !cited.is_empty() => {
                bail!(quoting(
                    "each sentence below this head needs its citation, and nothing else stands there",
                    &bare.text
                ))
            }
            _ => {}
        }
        Ok((text, first.text.clone()))
    }

    fn is_history(&self, old: &Numbered) -> bool {
        self.wiki
            .bundle
            .read(&old.file)
            .keys_in_history()
            .contains(&old.key())
    }

    /// A statement as a writer would send it, with the lines at which its evidence is now.
    fn as_written(&self, old: &Numbered) -> Result<String> {
        let (wiki, page) = (self.wiki, self.wiki.bundle.read(&old.file));
        let claims = okf_evidence::claims_of(&self.checker, &wiki.bundle, &old.file, Some(&page))?;
        let written = Page::plain(inline::body(wiki, &page, &claims));
        let sentence = old
            .find(&written)
            .context("that sentence cannot be sent by its number")?;
        Ok(super::placing::unwrapped(&written, &sentence))
    }

    fn confirm(&mut self, part: &Part, old: &Numbered) -> Result<()> {
        let is_repair = self.numbers.0.iter().all(|it| it.task.op == Op::Repair);
        ensure!(
            is_repair,
            "only a repair shows the lines that a statement is confirmed by"
        );
        let text = self.as_written(old)?;
        self.resolved.confirmed.push(old.clone());
        self.step(part, old, Step::InsteadOf, &text);
        Ok(())
    }

    /// A judge has said already what has overtaken it.
    fn outdate_as_judged(&mut self, part: &Part, old: &Numbered) -> Result<()> {
        let ledger = Ledger::load(&self.wiki.bundle, &old.file)?;
        let successor = ledger
            .superseded
            .get(&ledger::statement_key(&old.statement));
        let successor = successor
            .context("the sentence that has overtaken it is missing from the line below")?;
        let new = Numbered {
            file: format!("{}.md", successor.page),
            statement: successor.statement.clone(),
            repeats: 0,
        };
        let text = self.as_written(&new).unwrap_or_default();
        self.step(part, old, Step::Outdate, &text);
        let (statement, lines) = (new.statement, (part.line, part.line));
        self.resolved.news.push(News {
            verb: Verb::Replace,
            olds: vec![old.clone()],
            statement,
            lines,
        });
        Ok(())
    }
}
