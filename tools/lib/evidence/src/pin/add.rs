//! A new claim.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::sidecar::{self, Tie};
use okf_bundle::{Page, PageRef, Roots};
use okf_edit::{Change, Plan, cite};
use okf_stream::Refusal;
use okf_text::markdown::{BlockKind, escape};
use okf_text::text;

use crate::claims::Sentences;
use crate::quote::Quotable;
use crate::{Checker, Lines, resource};

/// Evidence as the user names it.
pub struct Wanted {
    path: PathBuf,
    lines: Option<Lines>,
}

impl Wanted {
    /// Reads `FILE` or `FILE#L3-L9`, where the file is a path from the current directory.
    pub fn parse(roots: &Roots, at: &PageRef, word: &str) -> Result<Wanted> {
        let ranged = word
            .rsplit_once("#L")
            .filter(|_| !roots.absolute(word).exists());
        let (path, lines) = match ranged {
            _ if word.starts_with("repo://") => {
                resource::parse(&at.root, word).with_context(|| word.to_owned())?
            }
            Some((file, lines)) => (
                roots.absolute(file),
                Some(
                    resource::parse_lines(lines)
                        .with_context(|| format!("{word}: expected lines such as #L3-L9"))?,
                ),
            ),
            None => (roots.absolute(word), None),
        };
        Ok(Wanted { path, lines })
    }

    /// Narrows it to the lines in which a quotation stands.
    fn quoting(self, checker: &Checker, at: &PageRef, quote: &str) -> Result<Wanted> {
        let shown = at.root.show_path(&self.path);
        let mut places = Quotable::new(
            &checker
                .source(&at.root, &self.path)
                .with_context(|| shown.clone())?
                .text(None)
                .unwrap_or_default(),
        )
        .find(quote);
        places.retain(|place| {
            self.lines
                .is_none_or(|(from, to)| from <= place.0 && place.1 <= to)
        });
        places.dedup();
        match places.as_slice() {
            [] => bail!(Refusal(format!("{shown}: the quotation is not there"))),
            [only] => Ok(Wanted {
                lines: Some(*only),
                ..self
            }),
            [first, second, ..] => bail!(
                "{shown}: the quotation stands at line {} and at line {}; quote more, or add #L",
                first.0,
                second.0
            ),
        }
    }
}

/// Pins a statement: the sidecar entry, the `sources` entry and, where the statement stands in the page, its footnote.
pub fn add(
    at: &PageRef,
    statement: &str,
    wanted: Vec<Wanted>,
    quote: Option<&str>,
) -> Result<Option<Change>> {
    ensure!(!statement.trim().is_empty(), "the statement is empty");
    let (checker, mut plan) = (Checker::default(), Plan::new(&at.root));
    let (mut page, mut claims) = (plan.page(&at.file)?, plan.sidecar(&at.file)?);
    for wanted in wanted {
        let wanted = if let Some(quote) = quote {
            wanted.quoting(&checker, at, quote)?
        } else {
            wanted
        };
        let evidence = checker.pin(&at.root, &wanted.path, wanted.lines)?;
        let (cited, tie) = with_citation(
            &page,
            statement,
            &resource::spell(&at.root, &wanted.path, None)?,
            &wanted.path,
        )
        .with_context(|| at.path())?;
        page = Page::parse(cited);
        match claims
            .claims
            .iter_mut()
            .find(|claim| text::statement_key(&claim.statement) == text::statement_key(statement))
        {
            Some(claim) => {
                // New lines of a file take the place of those that have changed or gone.
                let is_lost = |old: &sidecar::Evidence| {
                    old.resource.split('#').next() == evidence.resource.split('#').next()
                        && checker.check(&at.root, old).state >= crate::State::Stale
                };
                claim.evidence.retain(|old| !is_lost(old));
                if !claim.evidence.contains(&evidence) {
                    claim.evidence.push(evidence);
                }
            }
            None => claims.claims.push(sidecar::Claim::new(
                tie,
                &at.file,
                statement.trim(),
                vec![evidence],
            )),
        }
    }
    plan.write(&at.file, page.text)?;
    plan.write_sidecar(&at.file, claims)?;
    Ok(plan.into_change(format!("pin a claim in {}", at.id())))
}

/// The page with a citation of `resource`, and how the statement stands in it.
fn with_citation(
    page: &Page,
    statement: &str,
    resource: &str,
    path: &std::path::Path,
) -> Result<(String, Tie)> {
    let (listed, label) = cite::ensure_source(&page.text, resource, None)?;
    let page = Page::parse(listed);
    let sentences = Sentences::of(&page);
    let Some(sentence) = sentences
        .find(statement, false)
        .map(|at| &sentences.all[at])
    else {
        return Ok((page.text.clone(), Tie::Loose));
    };
    let tie = if sentences.find(statement, true).is_some() {
        Tie::Pinned
    } else {
        Tie::Excerpt
    };
    if sentence.block.kind == BlockKind::Code {
        return Ok((page.text.clone(), tie));
    }
    let end = sentence.end_of_words(&page.text);
    let is_marked = sentence
        .markers
        .iter()
        .any(|marker| page.text[marker.label.clone()] == label);
    let marked = text::splice(
        &page.text,
        if is_marked {
            Vec::new()
        } else {
            vec![(end..end, format!("[^{label}]"))]
        },
    );
    Ok((
        cite::ensure_footnote(
            marked,
            &label,
            &escape::inline(&path.file_name().unwrap_or_default().to_string_lossy()),
        ),
        tie,
    ))
}
