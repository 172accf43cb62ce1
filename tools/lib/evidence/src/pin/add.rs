//! A new claim.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Author, Claim, Lines, Page, PageRef, Placement, Resource, Roots, resource};
use okf_edit::{Change, Plan, cite};
use okf_stream::Refusal;
use okf_text::markdown::{BlockKind, Marker, escape};
use okf_text::paths;

use crate::quote::Quotable;
use crate::sentences::Sentences;
use crate::{Checker, State};

/// Evidence as the user names it.
pub struct Wanted {
    path: PathBuf,
    lines: Option<Lines>,
}

impl Wanted {
    /// Reads `FILE` or `FILE#L3-L9`, where the file is a path from the current directory.
    pub fn parse(roots: &Roots, at: &PageRef, word: &str) -> Result<Wanted> {
        let ranged = word.rsplit_once("#L");
        let (path, lines) = match ranged.filter(|_| !roots.absolute(word).exists()) {
            _ if word.starts_with("repo://") => {
                let resource = Resource::parse(word);
                let path = resource.path(&at.root).with_context(|| word.to_owned())?;
                (path, resource.lines)
            }
            Some((file, lines)) => {
                let expected = || format!("{word}: expected lines such as #L3-L9");
                let lines = resource::parse_lines(lines).with_context(expected)?;
                (roots.absolute(file), Some(lines))
            }
            None => (roots.absolute(word), None),
        };
        Ok(Wanted { path, lines })
    }

    /// Narrows it to the lines in which a quotation stands.
    fn quoting(self, checker: &Checker, at: &PageRef, quote: &str) -> Result<Wanted> {
        let shown = at.root.show_path(&self.path);
        let source = checker.source(&at.root, &self.path);
        let text = source.with_context(|| shown.clone())?.whole_text();
        let mut places = Quotable::new(&text).find(quote);
        if let Some((from, to)) = self.lines {
            places.retain(|place| from <= place.0 && place.1 <= to);
        }
        places.dedup();
        match places.as_slice() {
            [] => bail!(Refusal(format!("{shown}: the quotation is not there"))),
            [only] => Ok(Wanted {
                lines: Some(*only),
                ..self
            }),
            [(first, _), (second, _), ..] => bail!(
                "{shown}: the quotation stands at line {first} and at line {second}; quote more, or add #L"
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
    let checker = Checker::default();
    let mut plan = Plan::new(&at.root);
    let mut page = plan.page(&at.file)?.text;
    let mut claims = plan.claims(&at.file)?;
    if claims.find(statement).is_none() {
        let claim = new_claim(&Page::parse(page.clone()), &at.file, statement.trim());
        claims.all.push(claim);
    }
    let claim = claims.find(statement).context("the claim is gone")?;
    for mut wanted in wanted {
        if let Some(quote) = quote {
            wanted = wanted.quoting(&checker, at, quote)?;
        }
        let new = checker.pin(&at.root, &wanted.path, wanted.lines)?;
        page = with_mark(&page, statement, &new.resource).with_context(|| at.path())?;
        // New lines of a file take the place of those that have changed or gone.
        claim.citations.retain(|old| {
            old.resource.file != new.resource.file
                || checker.check(&at.root, old).state < State::Stale
        });
        claim.cite(new);
    }
    plan.write(&at.file, page)?;
    plan.save_claims(&claims)?;
    Ok(plan.into_change(format!("pin a claim in {}", at.id())))
}

fn new_claim(page: &Page, file: &str, statement: &str) -> Claim {
    let sentences = Sentences::of(page);
    let placement = match (sentences.exactly(statement), sentences.find(statement)) {
        (Some(_), _) => Placement::Sentence,
        (None, Some(_)) => Placement::Excerpt,
        (None, None) => Placement::Loose,
    };
    Claim::new(file, statement, Author::Person, placement)
}

/// The page with a resource among its `sources`, and with a footnote to that if the statement stands in its prose.
fn with_mark(page: &str, statement: &str, resource: &Resource) -> Result<String> {
    let (listed, label) = cite::ensure_source(page, &resource.file, None)?;
    let page = Page::parse(listed);
    let sentences = Sentences::of(&page);
    let sentence = sentences.find(statement).map(|at| &sentences.all[at]);
    let Some(sentence) = sentence.filter(|it| it.block.kind != BlockKind::Code) else {
        return Ok(page.text.clone());
    };
    let mut text = page.text.clone();
    let has_label = |marker: &Marker| page.text[marker.label.clone()] == label;
    if !sentence.markers.iter().any(has_label) {
        text.insert_str(sentence.end_of_words(&page.text), &format!("[^{label}]"));
    }
    let name = escape::inline(paths::name(&resource.name()));
    Ok(cite::ensure_footnote(text, &label, &name))
}
