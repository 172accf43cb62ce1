//! The page of one section, brought in line with what its source says now.

use anyhow::Result;
use okf_bundle::{Author, Citation, Claim, Claims, Page, Placement};
use okf_edit::{Plan, cite, front, region};
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::replace::replace;
use crate::import;
use crate::layout::{self, Laid};
use crate::recorded::Recorded;
use crate::records::{Concept, Format};
use crate::reference::Recorder;
use okf_bundle::sources::SECTION;

/// The region that says why a page is deprecated.
const WITHDRAWN: &str = "okf:withdrawn";
/// How alike two sentences must be, from 0 to 1, for one to be the other in a person's words.
const REWORDED: f64 = 0.5;

/// One page, and what one source has to say on it.
pub struct SectionPage<'a> {
    pub recorder: &'a Recorder<'a>,
    pub file: &'a str,
    /// The file that claims on the source are pinned to.
    pub resource: &'a str,
    /// None if it is gone.
    pub source: Option<&'a Recorded>,
    /// The section; none if the page has lost it, and several where a person has merged their pages.
    pub concepts: Vec<&'a Concept>,
}

impl SectionPage<'_> {
    /// Plans the page and its claims. One that has no sentence of the import's is left alone.
    pub fn renew(&self, plan: &mut Plan) -> Result<()> {
        let old = plan.read(self.file)?.map(Page::parse);
        let Some(text) = old
            .as_ref()
            .map(|it| it.text.clone())
            .or_else(|| self.blank())
        else {
            return Ok(());
        };
        plan.write(
            self.file,
            if self.concepts.is_empty() {
                text
            } else {
                current_again(text)?
            },
        )?;
        let (page, mut claims) = (plan.page(self.file)?, plan.claims(self.file)?);
        let takes_more = page.is_drafted() && !self.concepts.is_empty();
        if !takes_more && !claims.all.iter().any(|it| self.has_written(it)) {
            return Ok(());
        }
        let was_described = page
            .description()
            .is_none_or(|it| Some(it) == description(&page, &claims).as_deref());
        self.hand_over_reworded(&page, &mut claims);
        let (text, label) = cite::ensure_source(
            &page.text,
            self.resource,
            self.source.map(|it| &*it.document.title),
        )?;
        let text = self.rewritten(&Page::parse(text), &label, &mut claims);
        let mut page = Page::parse(self.with_source_settled(text, label, &claims)?);
        if let Some(description) =
            description(&page, &claims).filter(|_| was_described || old.is_none())
        {
            page = Page::parse(front::set(&page.text, "description", description.as_str())?);
        }
        let is_same = old.is_some_and(|old| old.body_text() == page.body_text());
        plan.write(
            self.file,
            if is_same {
                page.text
            } else {
                self.recorder.stamp.generated(&page.text)?
            },
        )?;
        plan.save_claims(&claims)
    }

    fn blank(&self) -> Option<String> {
        let Concept {
            title,
            concept_type,
            section,
            ..
        } = self.concepts.first()?;
        let fields = [
            ("type", concept_type.as_str().into()),
            ("title", title.as_str().into()),
            ("description", title.as_str().into()),
            ("drafted", Node::plain("true")),
            (SECTION, section.key.as_str().into()),
        ];
        Some(front::render::page(
            fields,
            &(escape::heading(1, title) + "\n"),
        ))
    }

    fn is_own(&self, citation: &Citation) -> bool {
        citation.resource.file == self.resource
    }

    fn has_written(&self, claim: &Claim) -> bool {
        claim.author == Author::Import && claim.cites(self.resource)
    }

    /// A sentence that a person has reworded is theirs. If its lines have changed, it takes them over, and so is stale.
    fn hand_over_reworded(&self, page: &Page, claims: &mut Claims) {
        let has_changed = |it: &Citation| {
            self.is_own(it) && self.source.and_then(|source| source.find(it)).is_none()
        };
        let detached = okf_evidence::detached(page, &claims.all).into_iter();
        let outdated =
            detached.filter(|it| self.has_written(it) && it.citations.iter().any(has_changed));
        for old in Vec::from_iter(outdated.cloned()) {
            let is_heir = |it: &&mut Claim| {
                it.citations.is_empty()
                    && strsim::sorensen_dice(&it.statement, &old.statement) >= REWORDED
            };
            if let Some(heir) = claims.all.iter_mut().find(is_heir) {
                heir.citations = old.citations;
            }
        }
    }

    /// The page with what the source says now in place of what it said, and `claims` likewise.
    fn rewritten(&self, page: &Page, label: &str, claims: &mut Claims) -> String {
        let standing: FxHashSet<String> = page
            .claimable()
            .iter()
            .map(|it| text::statement_key(&it.text))
            .collect();
        let (mut owned, mut places) = (FxHashSet::default(), FxHashMap::default());
        for (at, claim) in claims.all.iter_mut().enumerate() {
            if self.has_written(claim) {
                // A page that is not the import's keeps what an older one put there, for as long as that is true.
                let stays = |it: &Citation| {
                    !page.is_drafted()
                        && self.concepts.is_empty()
                        && self.source.and_then(|source| source.find(it)).is_some()
                };
                claim.citations.retain(|it| !self.is_own(it) || stays(it));
                owned.extend(claim.citations.is_empty().then(|| claim.key()));
            }
            places.insert(claim.key(), at);
        }
        let known = claims.all.len();
        let mut written = Vec::new();
        for (sentence, citation) in self.sentences(label) {
            let mut is_withheld = false;
            for statement in sentence.statements() {
                let key = text::statement_key(&statement);
                let at = *places.entry(key.clone()).or_insert(claims.all.len());
                if at == claims.all.len() {
                    claims.all.push(Claim::new(
                        self.file,
                        &statement,
                        Author::Import,
                        Placement::Sentence,
                    ));
                }
                // What a person has removed is not written again, and neither is what someone else has said already.
                is_withheld |= at < known && !(owned.contains(&key) && standing.contains(&key));
                if claims.all[at].author == Author::Import {
                    claims.all[at].statement = statement;
                    claims.all[at].cite(citation.clone());
                }
            }
            written.extend((!is_withheld).then_some(sentence));
        }
        claims
            .all
            .retain(|it| it.author != Author::Import || !it.citations.is_empty());
        replace(page, &owned, &layout::blocks(&written))
    }

    /// Each sentence of the section with its citation. A table of data has too many rows for that, and stays one block.
    fn sentences(&self, label: &str) -> Vec<(Laid, Citation)> {
        let Some(source) = self.source else {
            return Vec::new();
        };
        let (links, document) = (self.recorder.links(source, self.file), &source.document);
        let as_listing = (document.format == Format::Data && !self.concepts.is_empty())
            .then(|| crate::records::Sentence::listing(&document.text, document.found.location()));
        let sentences = self
            .concepts
            .iter()
            .flat_map(|it| &it.section.claims)
            .filter(|_| as_listing.is_none());
        let cite = |sentence| {
            let mut laid = Laid::of(sentence, &links);
            let citation = source
                .pin(laid.lines)
                .filter(|_| !laid.statements().is_empty())?;
            laid.mark(label);
            Some((laid, citation))
        };
        sentences.chain(&as_listing).filter_map(cite).collect()
    }

    /// The page with a footnote to the source, or else with no trace of it. One with no source left is deprecated.
    fn with_source_settled(&self, text: String, label: String, claims: &Claims) -> Result<String> {
        let is_cited = claims.all.iter().any(|claim| claim.cites(self.resource));
        if let Some(source) = self.source.filter(|_| is_cited) {
            let link = escape::link(
                &source.document.title,
                paths::folder(self.file),
                &source.page,
            );
            return Ok(cite::ensure_footnote(text, &label, &link));
        }
        let page = Page::parse(cite::drop_unused(text, &[label], &claims.all)?);
        if !page.is_drafted() || page.is_deprecated() || page.sources().next().is_some() {
            return Ok(page.text);
        }
        let text = region::fill(
            &page,
            WITHDRAWN,
            "No source says anything about this any more.",
        )?;
        let text = front::set(&text, "description", page.title(self.file))?;
        front::set(&text, "status", "deprecated")
    }
}

/// The first sentence of the import's prose. It is pinned, and so is kept true along with the page.
fn description(page: &Page, claims: &Claims) -> Option<String> {
    let imported = claims.all.iter().filter(|it| it.author == Author::Import);
    let imported: FxHashSet<String> = imported.map(Claim::key).collect();
    let mut ours = page.statements();
    ours.retain(|it| {
        it.block.kind != okf_text::markdown::BlockKind::TableRow
            && imported.contains(&text::statement_key(&it.text))
    });
    let is_sentence = |text: &str| text.split(' ').nth(2).is_some() && text.ends_with(['.', '。']);
    let best = ours.iter().take(5).find(|it| is_sentence(&it.text));
    Some(import::short(&best.or(ours.first())?.text))
}

/// A withdrawn page that gets its section back is current again.
fn current_again(text: String) -> Result<String> {
    let page = Page::parse(text);
    let Some(region) = region::find(&page, WITHDRAWN)? else {
        return Ok(page.text);
    };
    let span = text::whole_lines(&page.text, region.opening.start..region.inner.end + 1);
    let text = text::splice(&page.text, vec![(span, String::new())]);
    front::unset(&front::unset(&text, "description")?, "status")
}
