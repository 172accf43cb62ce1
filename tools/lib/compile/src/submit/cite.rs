//! From the marks in a reply to pinned citations. Every mark is either checked here, or refuses the reply.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::{Author, Citation, Claim, Placement, Resource, Statement, Verdicts, links};
use okf_edit::cite;
use okf_evidence::support::{self, Fault, Support};
use okf_evidence::{Checked, Piece, State};
use okf_text::markdown::{self, Footnote, Marker, escape};
use okf_text::{paths, text};

use super::draft::Draft;
use super::findings::{Findings, UNRESOLVED, UNSUPPORTED};
use super::prose::Prose;
use super::sources::Sources;
use crate::inline;
use crate::reply::Cite;
use crate::wiki::Wiki;

/// Turns the prose of one page into its stored form, and notes the claims that it makes.
pub struct Citer<'a, 'w> {
    pub wiki: &'w Wiki,
    pub author: Author,
    pub draft: &'a mut Draft,
    pub sources: &'a mut Sources<'w>,
    pub findings: &'a mut Findings,
}

type Edit = (Range<usize>, String);

impl Citer<'_, '_> {
    /// The edits that make footnotes of the citations in some prose.
    pub fn cite(&mut self, prose: &Prose) -> Vec<Edit> {
        let (sentences, mut edits) = (prose.page.claimable(), Vec::new());
        for sentence in &sentences {
            let claim = self.claim(prose, sentence, &mut edits);
            self.draft
                .sent
                .push((claim, prose.line(sentence.span.start)));
        }
        let closes = |marker: &Marker| {
            let at = sentences.partition_point(|it| it.span.end <= marker.span.start);
            sentences
                .get(at)
                .is_some_and(|it| it.span.start < marker.span.start)
        };
        for marker in prose.page.body().markers.iter().filter(|it| !closes(it)) {
            let line =
                prose.page.text[text::whole_lines(&prose.page.text, marker.span.clone())].trim();
            if !self.draft.before.text().contains(line) {
                self.refuse(
                    prose,
                    marker.span.start,
                    "a citation must close a sentence or a table row, on its line".into(),
                );
            }
        }
        // A footnote that the reply defines has been read as a citation, and is written again in our own form.
        for footnote in prose
            .page
            .body()
            .footnotes
            .iter()
            .filter(|it| self.is_new(prose, it))
            .collect::<Vec<_>>()
        {
            let mark = format!("[^{}]", footnote.label);
            if !edits
                .iter()
                .any(|(span, _): &Edit| prose.page.text[span.clone()].ends_with(&mark))
                && !self.findings.has(UNRESOLVED)
            {
                self.refuse(
                    prose,
                    footnote.span.start,
                    format!("no sentence of this part cites {mark}"),
                );
            }
            edits.push((
                text::whole_lines(&prose.page.text, footnote.span.clone()),
                String::new(),
            ));
        }
        edits
    }

    fn refuse(&mut self, prose: &Prose, offset: usize, message: String) {
        self.findings
            .add(UNRESOLVED, &self.draft.file, prose.line(offset), message);
    }

    fn is_new(&self, prose: &Prose, footnote: &Footnote) -> bool {
        let old = self
            .draft
            .before
            .footnote(&footnote.label)
            .map(text::one_line);
        old != Some(text::one_line(&prose.page.text[footnote.span.clone()]))
    }

    /// The claim that a sentence makes. It is checked unless the page has it with these very citations.
    fn claim(&mut self, prose: &Prose, sentence: &Statement, edits: &mut Vec<Edit>) -> Claim {
        let old = self
            .draft
            .before
            .claim(&text::statement_key(&sentence.text))
            .cloned();
        let same = old
            .as_ref()
            .filter(|it| it.statement == sentence.text || it.placement() != Placement::Sentence);
        let new = Claim::new(
            &self.draft.file,
            &sentence.text,
            self.author,
            Placement::Sentence,
        );
        let (mut claim, faults) = (old.clone().unwrap_or(new.clone()), self.findings.all.len());
        // Code has no marks, and keeps the citations that it has.
        if sentence.block.kind != markdown::BlockKind::Code {
            (claim.citations, claim.is_derived) = (Vec::new(), false);
        }
        let mut labels = Vec::new();
        for marker in sentence.markers {
            match self.take_mark(prose, marker, same, &mut claim) {
                Ok(None) => {}
                Ok(Some(own)) => {
                    let start = prose.page.text[..marker.span.start]
                        .trim_end_matches(' ')
                        .len();
                    let marks = own
                        .iter()
                        .filter(|it| !labels.contains(*it) || own.len() == 1)
                        .map(|it| format!("[^{it}]"));
                    edits.push((start..marker.span.end, marks.collect()));
                    labels.extend(own);
                }
                Err(error) => self.refuse(prose, marker.span.start, format!("{error:#}")),
            }
        }
        let keys = |claim: &Claim| {
            std::collections::BTreeSet::from_iter(claim.citations.iter().map(Citation::key))
        };
        if same.is_some_and(|old| keys(old) == keys(&claim) && old.is_derived == claim.is_derived) {
            return claim;
        }
        if claim.author == Author::Import {
            (claim.id, claim.author) = (new.id, new.author);
        }
        claim.statement = new.statement;
        claim.verdicts = Verdicts {
            successor: claim.verdicts.successor.take(),
            ..Verdicts::default()
        };
        if self.findings.all.len() == faults {
            self.check(&mut claim, prose.line(sentence.span.start));
        }
        claim
    }

    /// Adds what a mark cites to its claim, and gives the labels of its footnotes. None for a mark that stays as it is:
    /// one that the `same` sentence has in the page already, and that says nothing new.
    fn take_mark(
        &mut self,
        prose: &Prose,
        marker: &Marker,
        same: Option<&Claim>,
        claim: &mut Claim,
    ) -> Result<Option<Vec<String>>> {
        let (written, label) = (
            &prose.page.text[marker.span.clone()],
            &prose.page.text[marker.label.clone()],
        );
        let had_it = |old: &&Claim| {
            self.draft
                .before
                .marks
                .get(&old.key())
                .is_some_and(|all| all.iter().any(|it| it == written))
        };
        let mut footnotes = prose.page.body().footnotes.iter();
        let defined =
            footnotes.find(|it| marker.is_footnote && it.label == label && self.is_new(prose, it));
        let listed = self
            .draft
            .page
            .sources()
            .find(|it| marker.is_footnote && it.id == Some(label));
        let listed = listed.and_then(|it| it.resource).map(Resource::parse);
        let kept = same.filter(had_it).filter(|_| defined.is_none());
        if let Some(old) = kept.filter(|_| marker.is_footnote) {
            let is_meant = |it: &&Citation| {
                listed.as_ref().is_none_or(|own| {
                    own.file == it.resource.file || own.path(self.wiki.root()).is_err()
                })
            };
            old.citations
                .iter()
                .filter(is_meant)
                .for_each(|it| claim.cite(it.clone()));
            claim.is_derived |= old.is_derived;
            return Ok(None);
        }
        let cites = match (defined, listed) {
            (Some(footnote), _) => self.cites_in(prose, footnote),
            (None, Some(resource)) => vec![Cite {
                name: self.wiki.resource_name(&resource),
                lines: resource.lines,
                symbol: None,
            }],
            (None, None) => Cite::parse(label),
        };
        ensure!(!cites.is_empty(), "{written} cites nothing");
        let mut labels = Vec::new();
        for cite in cites {
            let citation = match self.citation(&cite, same) {
                // Such as a person's inline footnote.
                Err(_) if kept.is_some() => return Ok(None),
                citation => citation.with_context(|| cite.to_string())?,
            };
            labels.push(self.label(&citation.resource)?);
            claim.cite(citation);
        }
        claim.is_derived |= label
            .split([',', ';'])
            .any(|it| it.trim_start().starts_with('~'));
        labels.dedup();
        Ok(Some(labels))
    }

    /// What the text of a footnote cites: `[Handbook](../sources/handbook.md#L3)`, `[[handbook]] L3 — "a quote"` or
    /// `handbook.md:3`.
    fn cites_in(&self, prose: &Prose, footnote: &Footnote) -> Vec<Cite> {
        let (text, span) = (&prose.page.text, &footnote.span);
        let said = match prose.page.body().links_in(span.clone()).first() {
            Some(link) => {
                let (path, anchor) = links::split_href(&link.href, true);
                let file = paths::join(paths::folder(&self.draft.file), &paths::decode(path));
                let name = if link.by_name || links::has_scheme(path) {
                    path.to_owned()
                } else {
                    self.wiki.name_of_file(&file)
                };
                format!(
                    "{name}{anchor}{}",
                    &text[link.span.end.min(span.end)..span.end]
                )
            }
            None => markdown::plain_text(text[span.clone()].split_once("]:").unwrap_or_default().1),
        };
        Cite::parse(
            said.split(['—', '"', '“'])
                .next()
                .unwrap_or_default()
                .trim_end_matches([' ', '\n', '.', '-']),
        )
    }

    /// Pins what is cited. Evidence that the `same` sentence has under this spelling stays its evidence if it has moved
    /// or gone. If it has changed, sending the sentence vouches for the new lines.
    fn citation(&mut self, cite: &Cite, same: Option<&Claim>) -> Result<Citation> {
        let (wiki, opened) = (self.wiki, self.sources.open(&cite.name));
        let pieces = same
            .iter()
            .flat_map(|it| &it.citations)
            .map(|it| (it, Piece::of(&self.sources.checker, wiki.root(), it)));
        let is_meant = |(old, piece): &(&Citation, Piece)| {
            inline::as_found(wiki, piece) == *cite || inline::as_pinned(wiki, old) == *cite
        };
        let mut cite = cite.clone();
        match pieces.into_iter().find(is_meant) {
            Some((old, piece)) if piece.found.state == State::Fresh => return Ok(old.clone()),
            Some((old, piece))
                if piece.found.state == State::Unresolved
                    && (opened.is_err() || cite.symbol.is_none()) =>
            {
                return Ok(old.clone());
            }
            Some((old, piece)) if piece.found.state == State::Moved && opened.is_err() => {
                return Ok(old.clone());
            }
            Some((_, piece)) if piece.found.state == State::Moved => {
                cite = inline::as_found(wiki, &piece)
            }
            _ => {}
        }
        let citation = self.sources.pin(&cite)?;
        ensure!(
            citation.resource.path(wiki.root())? != wiki.root().path(&self.draft.file),
            "a page cannot cite itself"
        );
        Ok(citation)
    }

    /// The label of a file among the `sources` of the page, to which it is added if need be.
    fn label(&mut self, resource: &Resource) -> Result<String> {
        let listed = self
            .draft
            .page
            .sources()
            .find(|it| it.resource == Some(&resource.file));
        if let Some(label) = listed
            .and_then(|it| it.id)
            .filter(|it| self.draft.footnotes.contains_key(*it))
        {
            return Ok(label.to_owned());
        }
        let (title, page) = self.sources.title_and_page(resource);
        let (text, label) =
            cite::ensure_source(&self.draft.page.text, &resource.file, Some(&title))?;
        self.draft.edit(|_| Ok(text))?;
        let link = page.map(|page| escape::link(&title, paths::folder(&self.draft.file), &page));
        self.draft.footnotes.insert(
            label.clone(),
            link.unwrap_or_else(|| escape::inline(&title)),
        );
        Ok(label)
    }

    fn check(&mut self, claim: &mut Claim, line: usize) {
        let (root, checker) = (self.wiki.root(), &self.sources.checker);
        let pieces = claim
            .citations
            .iter()
            .map(|it| Piece::of(checker, root, it))
            .collect();
        let checked = Checked {
            claim: claim.clone(),
            sentence: None,
            pieces,
            problem: None,
        };
        match checked.support(checker, root) {
            None | Some(Support::Passes) => {}
            Some(Support::Doubtful(_)) => claim.verdicts.is_doubtful = true,
            Some(Support::Unsupported(fault)) => {
                let elsewhere = checked
                    .pieces
                    .iter()
                    .find_map(|it| self.where_it_stands(&fault, it));
                let statement = text::shorten(&claim.statement, 120);
                let message = format!("{fault}{}: {statement}", elsewhere.unwrap_or_default());
                self.findings
                    .add(UNSUPPORTED, &self.draft.file, line, message);
            }
        }
    }

    /// Where a cited file does have what the cited lines lack.
    fn where_it_stands(&self, fault: &Fault, piece: &Piece) -> Option<String> {
        let source = self
            .sources
            .checker
            .source(self.wiki.root(), piece.found.path.as_ref()?)
            .ok()?;
        let lines: Vec<String> = support::lines_holding(fault, &source.text(None)?)
            .iter()
            .map(usize::to_string)
            .collect();
        let name = self.wiki.resource_name(&piece.resource);
        (!lines.is_empty()).then(|| format!(" (it stands in {name} at line {})", lines.join(", ")))
    }
}
