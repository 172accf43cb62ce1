//! From a page in the writer's form to the page that is stored: citations become footnotes with pinned evidence, and
//! names become links.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use okf_bundle::sidecar::{self, Evidence, Sidecar, Tie};
use okf_bundle::{Ledger, Page, Statement, ledger};
use okf_edit::{cite, front};
use okf_evidence::support::{self, Fault, Grounds, Support};
use okf_evidence::{Claim, Lines, Piece, State};
use okf_text::markdown::{self, BlockKind, escape};
use okf_text::yaml::Node;
use okf_text::{paths, text};

use super::compose::Draft;
use super::findings::Findings;
use super::names::Names;
use super::sources::{Named, Sources, split_label};
use crate::inline;
use crate::wiki::Wiki;

/// A page, ready to be stored.
pub struct Pinned {
    pub text: String,
    pub sidecar: Sidecar,
    pub ledger: Ledger,
    /// The lines that it cites, each with its file.
    pub cited: Vec<(PathBuf, Lines)>,
}

/// The work on one page.
pub struct Pinning<'a, 'w> {
    pub wiki: &'w Wiki,
    pub draft: &'a Draft,
    /// The claims that the page had.
    pub before: &'a [Claim<'a>],
    pub names: &'a Names,
    pub sources: &'a mut Sources<'w>,
    pub findings: &'a mut Findings,
    pub reply: &'a str,
}

/// What the citations of one sentence come to.
#[derive(Default)]
struct Backing {
    evidence: Vec<Evidence>,
    grounds: Grounds,
    /// The places of its files among the opened sources.
    files: Vec<usize>,
    is_derived: bool,
    has_fault: bool,
}

impl Pinning<'_, '_> {
    pub fn run(mut self) -> Result<Pinned> {
        let file = &self.draft.file;
        let page = Page::parse(self.draft.text.clone());
        let old_sidecar = Sidecar::load(self.wiki.root(), file)?;
        let mut pinned = Pinned {
            text: page.text[..page.body_start].to_owned(),
            sidecar: old_sidecar.clone(),
            ledger: Ledger::load(self.wiki.root(), file)?,
            cited: Vec::new(),
        };
        pinned.sidecar.claims.clear();
        let was_there: BTreeSet<String> = self
            .draft
            .old
            .iter()
            .flat_map(Page::claimable)
            .map(|it| ledger::statement_key(&it.text))
            .collect();
        let mut edits = self.links(&page);
        let mut footnotes = BTreeMap::new();
        let statements = page.claimable();
        let mut standing = BTreeSet::new();
        for statement in &statements {
            let key = ledger::statement_key(&statement.text);
            let mut backing = Backing::default();
            let mut labels = Vec::new();
            for marker in statement
                .markers
                .iter()
                .filter(|marker| !marker.is_footnote)
            {
                let Some(resources) =
                    self.cite(&page, statement, marker, &mut backing, &mut pinned)
                else {
                    continue;
                };
                let mut marks = String::new();
                for (resource, title, target) in resources {
                    let label;
                    (pinned.text, label) = cite::ensure_source(
                        &(pinned.text.clone() + page.body_text()),
                        &resource,
                        Some(&title),
                    )
                    .map(front_only)?;
                    let link = target.map_or_else(
                        || escape::inline(&title),
                        |target| escape::link(&title, paths::folder(file), &target),
                    );
                    footnotes.insert(label.clone(), link);
                    if !labels.contains(&label) || marks.is_empty() {
                        marks += &format!("[^{label}]");
                    }
                    labels.push(label);
                }
                let start = page.text[..marker.span.start]
                    .trim_end_matches(' ')
                    .len()
                    .max(statement.span.start);
                edits.push((start..marker.span.end, marks));
            }
            if !was_there.contains(&key) {
                pinned.ledger.written.insert(key.clone());
            }
            if !backing.evidence.is_empty() {
                self.add_claim(&page, statement, backing, &old_sidecar, &mut pinned);
            }
            standing.insert(key);
        }
        self.check_layout(&page, &statements);
        // A claim that is no sentence of the page, such as OpenWiki's, was not the writer's to repeat.
        for claim in self
            .before
            .iter()
            .filter(|claim| claim.problem.is_none() && !self.draft.retracts(&claim.statement))
        {
            let Some(entry) = old_sidecar.claims.iter().find(|it| it.id == claim.id) else {
                continue;
            };
            let is_own_sentence = claim.sentence.as_ref().is_some_and(|it| {
                it.block.kind != BlockKind::Code
                    && text::statement_key(&it.text) == text::statement_key(&claim.statement)
            });
            let still_stands = claim
                .sentence
                .as_ref()
                .is_none_or(|it| standing.contains(&ledger::statement_key(&it.text)));
            if !is_own_sentence
                && still_stands
                && pinned.sidecar.claims.iter().all(|it| {
                    text::statement_key(&it.statement) != text::statement_key(&entry.statement)
                })
            {
                pinned.sidecar.claims.push(entry.clone());
                pinned.cited.extend(claim.pieces.iter().filter_map(|it| {
                    Some((
                        it.found.path.clone()?,
                        it.found.lines.unwrap_or((1, usize::MAX)),
                    ))
                }));
            }
        }
        for keys in [
            &mut pinned.ledger.written,
            &mut pinned.ledger.doubtful,
            &mut pinned.ledger.derived,
        ] {
            keys.retain(|key| standing.contains(key));
        }
        let evidence = pinned.sidecar.claims.iter().flat_map(|it| &it.evidence);
        let evidence: BTreeSet<String> = evidence.map(ledger::evidence_key).collect();
        pinned
            .ledger
            .symbols
            .retain(|key, _| evidence.contains(key));
        edits.push((0..page.body_start, String::new()));
        let gap = if pinned.text.is_empty()
            || self
                .draft
                .old
                .as_ref()
                .is_some_and(|old| !old.body_text().starts_with(['\r', '\n']))
        {
            ""
        } else {
            "\n"
        };
        let mut text = format!(
            "{}{gap}{}",
            pinned.text,
            text::splice(&page.text, edits).trim_start_matches('\n')
        );
        for (label, link) in &footnotes {
            text = cite::ensure_footnote(text, label, link);
        }
        pinned.text = self.without_unused(text, &pinned.sidecar)?;
        Ok(pinned)
    }

    /// The line of the reply that has this place of the page, or else the line at which the page's part starts.
    fn line(&self, page: &Page, offset: usize) -> usize {
        let line = page.text[text::whole_lines(&page.text, offset..offset)].trim();
        let found = self
            .reply
            .lines()
            .skip(self.draft.line)
            .position(|it| it.trim() == line);
        self.draft.line + found.map_or(0, |at| at + 1)
    }

    fn report(&mut self, rule: &'static str, page: &Page, offset: usize, message: String) {
        self.findings
            .add(rule, &self.draft.file, self.line(page, offset), message);
    }

    fn links(&mut self, page: &Page) -> Vec<(Range<usize>, String)> {
        let was_there = |written: &str| {
            self.draft
                .old
                .as_ref()
                .is_some_and(|old| old.text.contains(written))
        };
        let mut edits = Vec::new();
        for link in &page.body().links {
            let written = &page.text[link.span.clone()];
            if was_there(written)
                && (!link.by_name
                    || self.names.links_by_name()
                    || self.names.page(&link.href).is_none())
            {
                continue;
            }
            let is_in_table =
                page.text[text::whole_lines(&page.text, link.span.clone())].starts_with('|');
            let is_embed = page.text[..link.span.start].ends_with('!');
            let is_found = || {
                self.wiki
                    .bundle
                    .resolve(&self.draft.file, link)
                    .is_none_or(|it| it.state != okf_bundle::links::State::Missing)
            };
            let is_coming = || {
                self.names
                    .page(&paths::join(
                        paths::folder(&self.draft.file),
                        okf_bundle::links::split_href(&link.href, false).0,
                    ))
                    .is_some()
            };
            match self
                .names
                .spell(link, &self.draft.file, is_in_table)
                .filter(|_| link.by_name && !is_embed)
            {
                Some(spelled) => edits.push((link.span.clone(), spelled)),
                None if is_found() || is_coming() => {}
                None => {
                    _ = self.findings.add(
                        "link-missing",
                        &self.draft.file,
                        self.line(page, link.span.start),
                        format!("{} has no page yet", link.href),
                    )
                }
            }
        }
        edits
    }

    /// Takes in one mark. Gives the resource, title and page of each file that it cites; none if it is no citation.
    fn cite(
        &mut self,
        page: &Page,
        statement: &Statement,
        marker: &markdown::Marker,
        backing: &mut Backing,
        Pinned { cited, ledger, .. }: &mut Pinned,
    ) -> Option<Vec<(String, String, Option<String>)>> {
        let root = self.wiki.root();
        let label = &page.text[marker.label.clone()];
        let mut resources = Vec::new();
        backing.is_derived |= label.contains('~');
        for named in split_label(label)? {
            let (
                Named {
                    name,
                    mut lines,
                    symbol,
                },
                spelled,
            ) = (named, named.to_string());
            let same = self.before.iter().filter(|claim| {
                text::statement_key(&claim.statement) == text::statement_key(&statement.text)
            });
            let is_named = |piece: &&Piece| {
                inline::citation(self.wiki, piece, ledger) == spelled
                    || inline::recorded_citation(self.wiki, piece) == spelled
            };
            let as_before = same
                .flat_map(|claim| &claim.pieces)
                .filter(|piece| piece.pinned.is_some())
                .find(is_named);
            // Only a writer who sends a sentence again vouches for lines that have changed. Evidence that was lost before
            // this reply is not its fault.
            let is_sent = self.reply.contains(
                page.text[statement.span.start..marker.span.end]
                    .lines()
                    .last()
                    .unwrap_or_default(),
            );
            let stays = |piece: &&Piece| {
                symbol.is_none() && matches!(piece.found.state, State::Moved | State::Unresolved)
            };
            if let Some(kept) = as_before.filter(|piece| !is_sent || stays(piece)) {
                resources.push(self.keep(kept, name, backing, cited));
                continue;
            }
            let opened = self.sources.open(name).and_then(|at| {
                let found = symbol
                    .map(|it| self.sources.find_symbol(at, it))
                    .transpose()?;
                lines = found.as_ref().map(|(_, lines)| *lines).or(lines);
                let evidence =
                    self.sources
                        .checker
                        .pin(root, &self.sources.opened[at].path, lines)?;
                ledger
                    .symbols
                    .extend(found.map(|(name, _)| (ledger::evidence_key(&evidence), name)));
                Ok((at, evidence))
            });
            match opened {
                Ok((at, evidence))
                    if self.sources.opened[at].path != root.path(&self.draft.file) =>
                {
                    let source = &self.sources.opened[at];
                    backing.grounds.add(
                        &self
                            .sources
                            .checker
                            .grounds(root, &source.path, lines)
                            .unwrap_or_default(),
                    );
                    backing.evidence.push(evidence);
                    backing.files.push(at);
                    cited.push((source.path.clone(), lines.unwrap_or((1, usize::MAX))));
                    resources.push((
                        source.resource.clone(),
                        source.title.clone(),
                        source.page.clone(),
                    ));
                }
                failed => {
                    backing.has_fault = true;
                    let why = failed
                        .err()
                        .map_or("a page cannot cite itself".to_owned(), |error| {
                            format!("{error:#}")
                        });
                    self.report(
                        "citation-unresolved",
                        page,
                        marker.span.start,
                        format!("{spelled}: {why}"),
                    );
                }
            }
        }
        Some(resources)
    }

    /// Leaves a piece of evidence as it is. Gives the resource, title and page of its file.
    fn keep(
        &self,
        piece: &Piece,
        name: &str,
        backing: &mut Backing,
        cited: &mut Vec<(PathBuf, Lines)>,
    ) -> (String, String, Option<String>) {
        backing.evidence.extend(piece.pinned.clone());
        let path = piece.found.path.as_ref();
        match path.filter(|_| piece.found.state <= State::Moved) {
            Some(path) => {
                backing.grounds.add(
                    &self
                        .sources
                        .checker
                        .grounds(self.wiki.root(), path, piece.found.lines)
                        .unwrap_or_default(),
                );
                cited.push((path.clone(), piece.found.lines.unwrap_or((1, usize::MAX))));
            }
            None => backing.has_fault = true,
        }
        let resource = piece
            .resource
            .split('#')
            .next()
            .unwrap_or_default()
            .to_owned();
        match self
            .wiki
            .catalogue
            .references
            .values()
            .find(|it| it.resource.as_ref() == Some(&resource))
        {
            Some(known) => (
                resource,
                known.title.trim_start_matches("Source: ").to_owned(),
                Some(known.page.clone()),
            ),
            None => (
                resource,
                name.to_owned(),
                path.and_then(|it| self.wiki.root().file_of(it))
                    .filter(|it| paths::is_concept(it)),
            ),
        }
    }

    fn add_claim(
        &mut self,
        page: &Page,
        statement: &Statement,
        backing: Backing,
        old: &Sidecar,
        pinned: &mut Pinned,
    ) {
        let key = ledger::statement_key(&statement.text);
        let is_same = |claim: &sidecar::Claim| ledger::statement_key(&claim.statement) == key;
        let earlier = old.claims.iter().find(|claim| is_same(claim));
        let keys = |evidence: &[Evidence]| {
            evidence
                .iter()
                .map(ledger::evidence_key)
                .collect::<BTreeSet<_>>()
        };
        let is_unchanged = earlier.is_some_and(|it| keys(&it.evidence) == keys(&backing.evidence));
        if !is_unchanged && !backing.has_fault {
            let support = support::check(&statement.text, &backing.grounds);
            pinned.ledger.doubtful.remove(&key);
            pinned.ledger.derived.remove(&key);
            pinned
                .ledger
                .derived
                .extend(backing.is_derived.then(|| key.clone()));
            match if backing.is_derived {
                support.as_derived()
            } else {
                support
            } {
                Support::Passes => {}
                Support::Doubtful(_) => _ = pinned.ledger.doubtful.insert(key.clone()),
                Support::Unsupported(fault) => {
                    let message = format!(
                        "{fault}{}: {}",
                        self.elsewhere(&fault, &backing.files),
                        text::shorten(&statement.text, 120)
                    );
                    self.report("sentence-unsupported", page, statement.span.start, message);
                }
            }
        }
        let claims = &mut pinned.sidecar.claims;
        let at = claims.iter().position(is_same).unwrap_or_else(|| {
            let fresh =
                || sidecar::Claim::new(Tie::Pinned, &self.draft.file, &statement.text, Vec::new());
            claims.push(
                earlier
                    .filter(|it| it.tie() != Tie::Drafted || self.draft.only_adds)
                    .cloned()
                    .unwrap_or_else(fresh),
            );
            let at = claims.len() - 1;
            claims[at].evidence.clear();
            at
        });
        for evidence in backing.evidence {
            if !claims[at].evidence.contains(&evidence) {
                claims[at].evidence.push(evidence);
            }
        }
        if earlier.is_some_and(|it| it.tie() == Tie::Drafted) {
            pinned.ledger.written.insert(key);
        }
    }

    /// Where the cited files do have what the cited lines lack.
    fn elsewhere(&self, fault: &Fault, files: &[usize]) -> String {
        let found = files
            .iter()
            .map(|at| &self.sources.opened[*at])
            .find_map(|source| {
                let lines = support::lines_holding(
                    fault,
                    &self
                        .sources
                        .checker
                        .source(self.wiki.root(), &source.path)
                        .ok()?
                        .text(None)?,
                );
                let lines: Vec<String> = lines.iter().map(usize::to_string).collect();
                (!lines.is_empty()).then(|| {
                    format!(
                        " (it stands in {} at line {})",
                        paths::name(&source.resource),
                        lines.join(", ")
                    )
                })
            });
        found.unwrap_or_default()
    }

    /// A citation outside any sentence would pin nothing, and a new paragraph with none cannot be checked.
    fn check_layout(&mut self, page: &Page, statements: &[Statement]) {
        const SHORTEST_TOLD: usize = 120;
        let placed: BTreeSet<usize> = statements
            .iter()
            .flat_map(|it| it.markers)
            .map(|it| it.span.start)
            .collect();
        for marker in page
            .body()
            .markers
            .iter()
            .filter(|it| !it.is_footnote && !placed.contains(&it.span.start))
        {
            if split_label(&page.text[marker.label.clone()]).is_some() {
                self.report(
                    "citation-unresolved",
                    page,
                    marker.span.start,
                    "a citation must close a sentence or a table row".into(),
                );
            }
        }
        for block in page
            .body()
            .blocks
            .iter()
            .filter(|it| it.kind == BlockKind::Paragraph && it.span.len() > SHORTEST_TOLD)
        {
            let written = &page.text[block.span.clone()];
            if !written.contains('^')
                && self
                    .draft
                    .old
                    .as_ref()
                    .is_none_or(|old| !old.text.contains(written))
            {
                self.report(
                    "paragraph-uncited",
                    page,
                    block.span.start,
                    format!(
                        "it cites nothing: {}",
                        text::shorten(&text::one_line(written), 60)
                    ),
                );
            }
        }
    }

    /// Drops the sources that only claims which are gone had brought in, and the audits of such claims.
    fn without_unused(&self, text: String, sidecar: &Sidecar) -> Result<String> {
        let file_of = |resource: &str| resource.split('#').next().unwrap_or_default().to_owned();
        let now: BTreeSet<String> = sidecar
            .claims
            .iter()
            .flat_map(|it| &it.evidence)
            .map(|it| file_of(&it.resource))
            .collect();
        let before: BTreeSet<String> = self
            .before
            .iter()
            .flat_map(|it| &it.pieces)
            .filter(|it| it.pinned.is_some())
            .map(|it| file_of(&it.resource))
            .collect();
        let is_unused = |entry: &Node| {
            let is_marked = entry
                .text_of("id")
                .is_some_and(|id| text.contains(&format!("[^{id}]")));
            !is_marked
                && entry
                    .text_of("resource")
                    .is_some_and(|it| before.contains(it) && !now.contains(it))
        };
        let is_settled = |entry: &Node| {
            let same = |statement: &str| entry.text_of("statement") == Some(statement.trim());
            let was: Vec<_> = self
                .before
                .iter()
                .filter(|it| same(&it.statement))
                .flat_map(|it| &it.pieces)
                .filter_map(|it| it.pinned.clone())
                .collect();
            !sidecar
                .claims
                .iter()
                .any(|claim| same(&claim.statement) && claim.evidence == was)
        };
        let text = front::remove(
            &front::remove(&text, "sources", is_unused)?,
            "audit",
            is_settled,
        )?;
        if self.draft.only_adds {
            Ok(text)
        } else {
            front::unset(&text, "drafted")
        }
    }
}

fn front_only((text, label): (String, String)) -> (String, String) {
    let page = Page::parse(text);
    (page.text[..page.body_start].to_owned(), label)
}
