//! A page as it was before a reply, against which the reply is checked.

use anyhow::Result;
use okf_bundle::{Claim, Claims, Page, Statement};
use okf_edit::Plan;
use okf_text::markdown::BlockKind;
use okf_text::text;
use rustc_hash::{FxHashMap, FxHashSet};

/// A page as it was before the reply.
pub struct Before {
    pub page: Option<Page>,
    pub claims: Claims,
    /// By their keys: the places of its claims.
    places: FxHashMap<String, usize>,
    /// By the key of each sentence: its marks, as they are written.
    marks: FxHashMap<String, Vec<String>>,
}

impl Before {
    pub fn read(plan: &mut Plan, file: &str) -> Result<Before> {
        let exists = plan.read(file)?.is_some();
        let page = if exists {
            plan.page(file)?
        } else {
            Page::plain(String::new())
        };
        let sentences = page.claimable();
        let mut claims = plan.claims_in(file, &page, &sentences)?;
        // A sidecar that an earlier page of this name has left behind says nothing of a new one.
        claims.all.retain(|_| exists);
        let keys = claims.all.iter().map(Claim::key);
        Ok(Before {
            places: keys.enumerate().rev().map(|(at, key)| (key, at)).collect(),
            marks: marks_of(&page, &sentences),
            page: exists.then_some(page),
            claims,
        })
    }

    /// The claim whose statement has this key.
    pub fn claim(&self, key: &str) -> Option<&Claim> {
        self.places.get(key).map(|at| &self.claims.all[*at])
    }

    /// Whether a claim has been overtaken, and is not history yet.
    pub fn is_overtaken(&self, claim: &Claim) -> bool {
        let is_history = |page: &Page| page.keys_in_history().contains(&claim.key());
        claim.verdicts.successor.is_some() && !self.page.as_ref().is_some_and(is_history)
    }

    /// Its text; none for a new page.
    pub fn text(&self) -> &str {
        self.page.as_ref().map_or("", |page| &page.text)
    }

    /// Whether the statement of a claim is one of its sentences.
    pub fn has_sentence(&self, claim: &Claim) -> bool {
        self.marks.contains_key(&claim.key())
    }

    /// Whether the sentence of a claim has a mark that is written just so.
    pub fn has_mark(&self, claim: &Claim, written: &str) -> bool {
        let marks = self.marks.get(&claim.key());
        marks.is_some_and(|marks| marks.iter().any(|mark| mark == written))
    }

    /// The keys of the sentences that have the mark of a footnote.
    pub fn sentences_marked(&self, label: &str) -> Vec<&String> {
        let mark = format!("[^{label}]");
        let marked = self.marks.iter().filter(|(_, all)| all.contains(&mark));
        marked.map(|(key, _)| key).collect()
    }

    /// The labels of its footnotes, in their order.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let footnotes = self.page.iter().flat_map(|page| &page.body().footnotes);
        footnotes.map(|footnote| footnote.label.as_str())
    }

    /// The definition of a footnote, from its label on.
    pub fn footnote(&self, label: &str) -> Option<&str> {
        let footnotes = &self.page.as_ref()?.body().footnotes;
        let footnote = footnotes.iter().find(|footnote| footnote.label == label)?;
        Some(self.text()[footnote.span.clone()].trim())
    }

    /// Its blocks that hold no statement, such as embeds, each on one line.
    pub fn markup(&self) -> Vec<String> {
        let Some(page) = &self.page else {
            return Vec::new();
        };
        let sentences = page.claimable();
        let spoken: FxHashSet<usize> = sentences.iter().map(|it| it.block.span.start).collect();
        let blocks = page.body().blocks.iter();
        blocks
            .filter(|it| it.kind != BlockKind::TableHead && !spoken.contains(&it.span.start))
            .map(|block| text::one_line(&page.text[block.span.clone()]))
            .collect()
    }
}

fn marks_of(page: &Page, sentences: &[Statement]) -> FxHashMap<String, Vec<String>> {
    let mut marks = FxHashMap::<String, Vec<String>>::default();
    for sentence in sentences {
        let key = text::statement_key(&sentence.text);
        let spans = sentence.markers.iter().map(|mark| mark.span.clone());
        let written = spans.map(|span| page.text[span].to_owned());
        marks.entry(key).or_default().extend(written);
    }
    marks
}
