//! One page, brought in line with what its sources say now.

use anyhow::Result;
use okf_bundle::Page;
use okf_bundle::sidecar::{Claim, Sidecar, Tie};
use okf_edit::{Plan, Stamp, cite, front, prose, region};
use okf_text::markdown::{BlockKind, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::intake::{Contribution, Fate, Intake};
use super::weave;
use crate::inert::{Mentions, Scribe, SourcePages};
use crate::layout;

const WITHDRAWN: &str = "okf:withdrawn";
const DESCRIPTION_LENGTH: usize = 160;

struct Draft<'a> {
    file: &'a str,
    text: String,
    sidecar: Sidecar,
    sources: &'a SourcePages,
}

/// Plans a page and its sidecar. Gives the page as it will be, unless there is nothing to put on it.
pub fn draft(
    plan: &mut Plan,
    file: &str,
    intakes: &[&Intake],
    mentions: &Mentions,
    sources: &SourcePages,
    stamp: &Stamp,
) -> Result<Option<Page>> {
    let old = plan.read(file)?.map(Page::parse);
    let contributions: Vec<(&Intake, &Contribution)> = intakes
        .iter()
        .filter_map(|it| Some((*it, it.pages.get(file)?)))
        .collect();
    let Some(text) = old
        .as_ref()
        .map(|old| old.text.clone())
        .or_else(|| contributions.first().map(|(_, it)| blank(it)))
    else {
        return Ok(None);
    };
    let mut draft = Draft {
        file,
        text,
        sources,
        sidecar: if old.is_some() {
            plan.sidecar(file)?
        } else {
            Sidecar::default()
        },
    };
    let old_description = draft.description();
    draft.hand_over_reworded(intakes);
    draft.follow_evidence(intakes);
    for (intake, contribution) in &contributions {
        draft.add(intake, contribution, mentions)?;
    }
    let withdrawn = draft.withdraw(intakes)?;
    if old.is_none() && draft.sidecar.claims.is_empty() {
        return Ok(None);
    }
    draft.set_standing(&withdrawn)?;
    let described = old.as_ref().and_then(Page::description);
    if let Some(description) = draft
        .description()
        .filter(|_| described.is_none() || described == old_description.as_deref())
    {
        draft.text = front::set(&draft.text, "description", description.as_str())?;
    }
    if old.is_none_or(|old| old.body_text() != Page::parse(draft.text.clone()).body_text()) {
        let mut models = contributions.iter().flat_map(|(_, it)| &it.models);
        draft.text = models.try_fold(stamp.generated(&draft.text)?, |text, model| {
            stamp.by_model(&text, Some(model))
        })?;
    }
    plan.write(file, draft.text.clone())?;
    plan.write_sidecar(file, draft.sidecar)?;
    for recorded in intakes
        .iter()
        .filter_map(|it| it.recorded.as_ref())
        .filter(|it| it.copy.is_some())
    {
        recorded.note_places(plan, file)?;
    }
    Ok(Some(Page::parse(draft.text)))
}

fn blank(contribution: &Contribution) -> String {
    let title = contribution.title.as_str();
    let fields = [
        ("type", contribution.concept_type.as_str().into()),
        ("title", title.into()),
        ("description", title.into()),
        ("drafted", Node::plain("true")),
    ];
    front::render::page(fields, &(escape::heading(1, title) + "\n"))
}

fn key(claim: &Claim) -> String {
    text::statement_key(&claim.statement)
}

impl Draft<'_> {
    fn drafted(&self) -> impl Iterator<Item = &Claim> {
        self.sidecar
            .claims
            .iter()
            .filter(|claim| claim.tie() == Tie::Drafted)
    }

    /// The first drafted sentence of prose. It is grounded, and so is kept true along with the page.
    fn description(&self) -> Option<String> {
        let (page, owned) = (
            Page::parse(self.text.clone()),
            self.drafted().map(key).collect::<FxHashSet<_>>(),
        );
        let ours: Vec<_> = page
            .statements()
            .into_iter()
            .filter(|it| owned.contains(&text::statement_key(&it.text)))
            .collect();
        let is_sentence =
            |text: &str| text.split(' ').nth(2).is_some() && text.ends_with(['.', '。']);
        let best = ours
            .iter()
            .take(5)
            .find(|it| is_sentence(&it.text))
            .or(ours.iter().find(|it| it.block.kind != BlockKind::TableRow));
        best.map(|it| text::shorten(&it.text, DESCRIPTION_LENGTH).into_owned())
    }

    /// A sentence that a person has reworded is theirs. If its evidence has changed, it takes that over, and so is stale.
    fn hand_over_reworded(&mut self, intakes: &[&Intake]) {
        let (page, known) = (
            Page::parse(self.text.clone()),
            self.sidecar
                .claims
                .iter()
                .map(key)
                .collect::<FxHashSet<_>>(),
        );
        let mut unclaimed = page.statements();
        unclaimed
            .retain(|it| !it.markers.is_empty() && !known.contains(&text::statement_key(&it.text)));
        let has_changed = |claim: &&Claim| {
            claim
                .evidence
                .iter()
                .any(|it| intakes.iter().any(|intake| intake.has_lost(it)))
        };
        let heir = |claim: &Claim| {
            let at = unclaimed
                .iter()
                .position(|it| strsim::sorensen_dice(&it.text, &claim.statement) >= 0.5)?;
            Some(Claim::new(
                Tie::Pinned,
                self.file,
                &unclaimed.remove(at).text,
                claim.evidence.clone(),
            ))
        };
        let detached = okf_evidence::detached(&page, &self.sidecar)
            .into_iter()
            .filter(|it| it.tie() == Tie::Drafted);
        let heirs: Vec<Claim> = detached.filter(has_changed).filter_map(heir).collect();
        self.sidecar.claims.extend(heirs);
    }

    /// Re-pins the evidence that moved, and drops what has changed or is being read again.
    fn follow_evidence(&mut self, intakes: &[&Intake]) {
        for claim in self
            .sidecar
            .claims
            .iter_mut()
            .filter(|claim| claim.tie() == Tie::Drafted)
        {
            let fate = |evidence| match intakes
                .iter()
                .find(|intake| intake.is_source_of(&evidence))
                .map(|intake| intake.fate(&evidence))
            {
                None => Some(evidence),
                Some(Fate::Keep(evidence)) => Some(evidence),
                Some(Fate::Drop) => None,
            };
            claim.evidence = std::mem::take(&mut claim.evidence)
                .into_iter()
                .filter_map(fate)
                .collect();
        }
    }

    fn add(
        &mut self,
        intake: &Intake,
        contribution: &Contribution,
        mentions: &Mentions,
    ) -> Result<()> {
        let (text, label) =
            cite::ensure_source(&self.text, &intake.resource, Some(&intake.about.title))?;
        let page = Page::parse(without_region(Page::parse(text))?);
        let (folder, mark) = (paths::folder(self.file), format!("[^{label}]"));
        let owned = self.drafted().map(key).collect();
        let outgoing: FxHashSet<String> = self
            .drafted()
            .filter(|claim| claim.evidence.is_empty())
            .map(key)
            .collect();
        let statements = page.claimable();
        let standing: FxHashSet<String> = statements
            .iter()
            .map(|it| text::statement_key(&it.text))
            .collect();
        let staying = statements
            .iter()
            .filter(|it| !outgoing.contains(&text::statement_key(&it.text)));
        let links = staying.flat_map(|it| page.body().links_in(it.span.clone()));
        let linked = links
            .map(|link| paths::join(folder, &paths::decode(&link.href)))
            .collect();
        let mut blocks = layout::blocks(
            &contribution.sentences,
            &mark,
            &mut Scribe {
                mentions,
                file: self.file,
                linked,
                source: (self.sources, &intake.about.file),
            },
        );
        let mut places: FxHashMap<String, usize> = self
            .sidecar
            .claims
            .iter()
            .enumerate()
            .map(|(at, claim)| (key(claim), at))
            .collect();
        for unit in blocks.iter().flat_map(|block| &block.units) {
            let at = *places.entry(unit.key.clone()).or_insert_with(|| {
                // A sentence that a person wrote first gains the citation, and stays theirs.
                let tie = if standing.contains(&unit.key) {
                    Tie::Pinned
                } else {
                    Tie::Drafted
                };
                self.sidecar
                    .claims
                    .push(Claim::new(tie, self.file, &unit.statement, Vec::new()));
                self.sidecar.claims.len() - 1
            });
            let Claim {
                statement,
                evidence,
                ..
            } = &mut self.sidecar.claims[at];
            if evidence.is_empty() {
                statement.clone_from(&unit.statement);
            }
            for pinned in unit.evidence.iter().filter_map(|lines| intake.pin(*lines)) {
                evidence.retain(|old| old.resource != pinned.resource);
                evidence.push(pinned);
            }
        }
        if !contribution.models.is_empty() {
            // Models repeat themselves; a source that does so is copied as it is.
            let mut seen = FxHashSet::default();
            blocks
                .iter_mut()
                .for_each(|block| block.units.retain(|unit| seen.insert(unit.key.clone())));
        }
        let woven = weave::Reading {
            blocks: &blocks,
            mark: &mark,
            owned: &owned,
            outgoing: &outgoing,
        }
        .weave(&page);
        self.text = cite::ensure_footnote(
            woven,
            &label,
            &escape::link(&intake.about.title, folder, &intake.reference),
        );
        Ok(())
    }

    /// Removes the sentences that have no evidence left, and the citations of sources that no longer back theirs.
    /// Gives the statements that went.
    fn withdraw(&mut self, intakes: &[&Intake]) -> Result<Vec<String>> {
        let page = Page::parse(self.text.clone());
        let label_of = |intake: &Intake| {
            page.sources()
                .find(|it| it.resource == Some(&intake.resource))
                .and_then(|it| it.id)
                .map(str::to_owned)
        };
        let labels: Vec<(&Intake, String)> = intakes
            .iter()
            .filter_map(|intake| Some((*intake, label_of(intake)?)))
            .collect();
        let claims: FxHashMap<String, &Claim> =
            self.drafted().map(|claim| (key(claim), claim)).collect();
        let statements = page.claimable();
        let ours = statements
            .iter()
            .filter_map(|it| Some((it, *claims.get(&text::statement_key(&it.text))?)));
        let (doomed, kept): (Vec<_>, Vec<_>) =
            ours.partition(|(_, claim)| claim.evidence.is_empty());
        let mut edits = prose::removals(
            &page,
            &doomed
                .iter()
                .map(|(statement, _)| *statement)
                .collect::<Vec<_>>(),
        );
        for (marker, claim) in kept.iter().flat_map(|(statement, claim)| {
            statement.markers.iter().map(move |marker| (marker, claim))
        }) {
            let cited = labels
                .iter()
                .find(|(_, label)| *label == page.text[marker.label.clone()]);
            let is_unbacked = cited.is_some_and(|(intake, _)| {
                !claim.evidence.iter().any(|it| intake.is_source_of(it))
            });
            edits.extend(is_unbacked.then(|| (marker.span.clone(), String::new())));
        }
        let withdrawn = doomed
            .iter()
            .filter(|(it, _)| it.block.kind != BlockKind::Code)
            .map(|(it, _)| it.text.clone())
            .collect();
        self.sidecar
            .claims
            .retain(|claim| !claim.evidence.is_empty());
        let rest = Page::parse(text::splice(&page.text, edits));
        let is_cited = |(intake, label): &(&Intake, String)| {
            let is_marked = rest
                .body()
                .markers
                .iter()
                .any(|marker| rest.text[marker.label.clone()] == *label);
            is_marked
                || self
                    .sidecar
                    .claims
                    .iter()
                    .flat_map(|claim| &claim.evidence)
                    .any(|it| intake.is_source_of(it))
        };
        // An entry that a person listed, and that no claim ever rested on, is not ours to take away.
        let is_ours = |label: &String| {
            page.body()
                .footnotes
                .iter()
                .any(|footnote| footnote.label == *label)
        };
        let unused: Vec<String> = labels
            .into_iter()
            .filter(|it| !is_cited(it) && is_ours(&it.1))
            .map(|(_, label)| label)
            .collect();
        let text = cite::drop_unused_footnotes(rest.text, &unused);
        self.text = front::remove(&text, "sources", |entry| {
            unused
                .iter()
                .any(|label| entry.text_of("id") == Some(label))
        })?;
        Ok(withdrawn)
    }

    /// Deprecates a drafted page that has just lost its last source, with a record of what it said.
    fn set_standing(&mut self, withdrawn: &[String]) -> Result<()> {
        let page = Page::parse(self.text.clone());
        if page.is_drafted() && !page.is_deprecated() && page.sources().next().is_none() {
            let said: String = withdrawn
                .iter()
                .map(|it| format!("> - {}\n", escape::line_start(&escape::prose(it))))
                .collect();
            let notice = format!(
                "No source says anything about this any more.{}\n\n{said}",
                if said.is_empty() {
                    ""
                } else {
                    " The page used to say:"
                }
            );
            self.text = front::set(
                &region::fill(&page, WITHDRAWN, &notice)?,
                "status",
                "deprecated",
            )?;
        }
        Ok(())
    }
}

/// A withdrawn page that gets a source again is current again.
fn without_region(page: Page) -> Result<String> {
    let Some(region) = region::find(&page, WITHDRAWN)? else {
        return Ok(page.text);
    };
    let span = text::whole_lines(&page.text, region.opening.start..region.inner.end + 1);
    front::unset(
        &text::splice(&page.text, vec![(span, String::new())]),
        "status",
    )
}
