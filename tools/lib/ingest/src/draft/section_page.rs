//! The page of one section, brought in line with what its source says now.

use anyhow::Result;
use okf_bundle::sources::SECTION;
use okf_bundle::{Author, Citation, Claim, Claims, Page};
use okf_edit::{Plan, cite, front, region};
use okf_text::markdown::{BlockKind, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::replace::replace;
use crate::import;
use crate::layout::{self, Laid};
use crate::recorded::Recorded;
use crate::records::{Concept, Format, Sentence};
use crate::reference::Recorder;
use crate::tex;

/// The region that says why a page is deprecated.
const WITHDRAWN: &str = "okf:withdrawn";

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
        let old_text = old.as_ref().map(|page| page.text.clone());
        let Some(mut text) = old_text.or_else(|| self.blank()) else {
            return Ok(());
        };
        if !self.concepts.is_empty() {
            text = current_again(text)?;
        }
        // Sections under one heading are told apart by their order, which may have changed.
        if let ([concept], Some(key)) = (
            &self.concepts[..],
            old.as_ref().and_then(|it| it.front.text_of(SECTION)),
        ) && key != concept.section.key
        {
            text = front::set(&text, SECTION, concept.section.key.as_str())?;
        }
        plan.write(self.file, text)?;
        let (page, mut claims) = (plan.page(self.file)?, plan.claims(self.file)?);
        let takes_more = page.is_drafted() && !self.concepts.is_empty();
        if !takes_more && !claims.all.iter().any(|it| self.has_written(it)) {
            return Ok(());
        }
        let page = self.renewed(&page, &mut claims, old.is_none())?;
        let is_same = old.is_some_and(|old| old.body_text() == page.body_text());
        let text = if is_same {
            page.text
        } else {
            self.recorder.stamp.generated(&page.text)?
        };
        plan.write(self.file, text)?;
        plan.save_claims(&claims)
    }

    /// The page with its sentences, its source and, unless a person wrote that, its description brought up to date.
    fn renewed(&self, page: &Page, claims: &mut Claims, is_new: bool) -> Result<Page> {
        let is_derived = |said: &str| Some(said) == description(page, claims).as_deref();
        let was_described = page.description().is_none_or(is_derived);
        self.hand_over_reworded(page, claims);
        let title = self.source.map(|source| &*source.document.title);
        let (text, label) = cite::ensure_source(&page.text, self.resource, title)?;
        let text = self.rewritten(&Page::parse(text), &label, claims);
        let page = Page::parse(self.with_source_settled(text, label, claims)?);
        match description(&page, claims).filter(|_| was_described || is_new) {
            Some(said) => front::set(&page.text, "description", said.as_str()).map(Page::parse),
            None => Ok(page),
        }
    }

    fn blank(&self) -> Option<String> {
        let concept = self.concepts.first()?;
        let fields = [
            ("type", concept.concept_type.as_str().into()),
            ("title", concept.title.as_str().into()),
            ("description", concept.title.as_str().into()),
            ("drafted", Node::plain("true")),
            (SECTION, concept.section.key.as_str().into()),
        ];
        let body = escape::heading(1, &concept.title) + "\n";
        Some(front::render::page(fields, &body))
    }

    /// Whether the source still has the lines of a citation, unchanged.
    fn still_has(&self, citation: &Citation) -> bool {
        self.source.is_some_and(|it| it.find(citation).is_some())
    }

    fn is_own(&self, citation: &Citation) -> bool {
        citation.resource.file == self.resource
    }

    fn has_written(&self, claim: &Claim) -> bool {
        claim.author == Author::Import && claim.cites(self.resource)
    }

    /// A sentence that a person has reworded is theirs. If its lines have changed, it takes them over, and so is stale.
    fn hand_over_reworded(&self, page: &Page, claims: &mut Claims) {
        let has_changed = |citation: &Citation| self.is_own(citation) && !self.still_has(citation);
        let detached = okf_evidence::detached(page, &claims.all).into_iter();
        let outdated =
            detached.filter(|it| self.has_written(it) && it.citations.iter().any(has_changed));
        for old in Vec::from_iter(outdated.cloned()) {
            let is_heir = |it: &&mut Claim| {
                it.citations.is_empty() && okf_evidence::is_rewording(&it.statement, &old.statement)
            };
            if let Some(heir) = claims.all.iter_mut().find(is_heir) {
                heir.citations = old.citations;
            }
        }
    }

    /// Takes this source's citations from the import's claims. Gives the keys of those that are left with none.
    fn uncite(&self, page: &Page, claims: &mut Claims) -> FxHashSet<String> {
        // A page that is not the import's keeps what an older one put there, for as long as that is true.
        let stays = |citation: &Citation| {
            !page.is_drafted() && self.concepts.is_empty() && self.still_has(citation)
        };
        let mut uncited = FxHashSet::default();
        for claim in claims.all.iter_mut().filter(|it| self.has_written(it)) {
            claim.citations.retain(|it| !self.is_own(it) || stays(it));
            uncited.extend(claim.citations.is_empty().then(|| claim.key()));
        }
        uncited
    }

    /// The page with what the source says now in place of what it said, and `claims` likewise.
    fn rewritten(&self, page: &Page, label: &str, claims: &mut Claims) -> String {
        let claimable = page.claimable().into_iter();
        let standing: FxHashSet<_> = claimable.map(|it| text::statement_key(&it.text)).collect();
        let owned = self.uncite(page, claims);
        let claims = &mut claims.all;
        let mut places: FxHashMap<String, usize> = claims.iter().map(Claim::key).zip(0..).collect();
        let known = claims.len();
        let mut written = Vec::new();
        for (sentence, citation) in self.sentences(label) {
            let mut is_withheld = false;
            for statement in sentence.statements() {
                let key = text::statement_key(&statement);
                let at = *places.entry(key.clone()).or_insert(claims.len());
                if at == claims.len() {
                    claims.push(import::claim(self.file, &statement));
                }
                // What a person has removed is not written again, and neither is what someone else has said already.
                is_withheld |= at < known && !(owned.contains(&key) && standing.contains(&key));
                if claims[at].author == Author::Import {
                    claims[at].statement = statement;
                    claims[at].cite(citation.clone());
                }
            }
            written.extend((!is_withheld).then_some(sentence));
        }
        claims.retain(|claim| claim.author != Author::Import || !claim.citations.is_empty());
        replace(page, &owned, &layout::blocks(&written))
    }

    /// Each sentence of the section with its citation. A table of data has too many rows for that, and stays one block.
    fn sentences(&self, label: &str) -> Vec<(Laid, Citation)> {
        let Some(source) = self.source else {
            return Vec::new();
        };
        let (links, document) = (self.recorder.links(source, self.file), &source.document);
        let cite = |sentence: &Sentence| {
            let mut laid = Laid::of(sentence, &links);
            let citation = source
                .pin(laid.lines)
                .filter(|_| !laid.statements().is_empty())?;
            laid.mark(label);
            Some((laid, citation))
        };
        if document.format == Format::Data && !self.concepts.is_empty() {
            let corrected = source.corrected();
            let listing = Sentence::listing(
                &corrected.as_ref().unwrap_or(document).text,
                document.found.location(),
            );
            return Vec::from_iter(cite(&listing));
        }
        let sentences = self.concepts.iter().flat_map(|it| &it.section.claims);
        sentences.filter_map(cite).collect()
    }

    /// The page with a footnote to the source, or else with no trace of it. One with no source left is deprecated.
    fn with_source_settled(&self, text: String, label: String, claims: &Claims) -> Result<String> {
        let is_cited = claims.all.iter().any(|claim| claim.cites(self.resource));
        if let Some(source) = self.source.filter(|_| is_cited) {
            let folder = paths::folder(self.file);
            let link = escape::link(&source.document.title, folder, &source.page);
            return Ok(cite::ensure_footnote(text, &label, &link));
        }
        let page = Page::parse(cite::drop_unused(text, &[label], &claims.all)?);
        if !page.is_drafted() || page.is_deprecated() || page.sources().next().is_some() {
            return Ok(page.text);
        }
        let why = "No source says anything about this any more.";
        let text = region::fill(&page, WITHDRAWN, why)?;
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
        it.block.kind != BlockKind::TableRow && imported.contains(&text::statement_key(&it.text))
    });
    ours.retain(|it| !tex::has_formula(&page.text[it.span.clone()]));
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
