//! What a reply about code brings with it: the evidence that its citations imply, the names that its pages give, and a
//! link from the overview to a new part.

use anyhow::Result;
use okf_bundle::git::Git;
use okf_bundle::{Citation, Claim, Page, Root, Statement, ledger, sources};
use okf_edit::{Plan, region};
use okf_evidence::code::{Lacking, implied, names};
use okf_ingest::catalogue::Entry;
use okf_text::markdown::escape;
use okf_text::paths;

use super::cite::Citer;
use super::findings::{DOUBTFUL, UNSUPPORTED, quoting};
use super::sections;
use super::sources::Sources;
use crate::code;
use crate::wiki::Wiki;

/// The section of the overview that takes the links.
const PARTS: &str = "Parts";

impl Sources<'_> {
    /// Pins what the code that a claim cites rests on, as far as that bears on its `statement`. `old` is the claim as it was.
    pub fn add_implied(&self, claim: &mut Claim, statement: &str, old: Option<&Claim>) {
        claim.citations.retain(|it| !it.is_implied);
        let was_implied = old
            .iter()
            .flat_map(|it| &it.citations)
            .filter(|it| it.is_implied);
        let known = Vec::from_iter(was_implied.filter_map(|it| it.symbol.as_deref()));
        for cited in claim.citations.clone() {
            for citation in self
                .implied_by(&cited, statement, &known)
                .unwrap_or_default()
            {
                claim.cite(citation);
            }
        }
    }

    fn implied_by(
        &self,
        cited: &Citation,
        statement: &str,
        known: &[&str],
    ) -> Option<Vec<Citation>> {
        let (root, name) = (self.wiki.root(), cited.resource.name());
        okf_outline::kinds::is_code(&name).then_some(())?;
        let (file, piece) = (self.outline(&name)?, self.piece(cited));
        let (path, lines) = (cited.resource.path(root).ok()?, piece.standing_at()?.lines?);
        let source = self.checker.source(root, &path).ok()?;
        let pin = |symbol: &okf_outline::Symbol| {
            let (_, lines) = file.find(&symbol.name).ok()?;
            let mut citation = self.pin_lines(&path, Some(lines)).ok()?;
            (citation.symbol, citation.is_implied) = (Some(symbol.name.clone()), true);
            // Lines that a correction overrules are no evidence.
            (!self.piece(&citation).is_lost()).then_some(citation)
        };
        Some(
            implied::by(file, &source, lines, statement, known)
                .into_iter()
                .filter_map(pin)
                .collect(),
        )
    }
}

impl Citer<'_, '_> {
    /// Refuses a sentence that is sent as it was, once a name that it gives has left its lines.
    pub fn check_names(&mut self, claim: &mut Claim, old: &Claim, sentence: &Statement) {
        let [old, new] = [old, &*claim].map(|it| self.sources.checked(it).pieces);
        let said = (&self.prose.page, sentence);
        let Lacking { left, unknown } =
            self.sources
                .checker
                .names_lacking(self.wiki.root(), said, &old, &new);
        let listed =
            |names: &[String]| Vec::from_iter(names.iter().map(|it| escape::code(it))).join(", ");
        let (rule, why) = match (&left[..], &unknown[..]) {
            ([], []) => return,
            ([], names) => (
                DOUBTFUL,
                format!(
                    "a judge will look at it, since its lines have changed and lack {}",
                    listed(names)
                ),
            ),
            (names, _) => (
                UNSUPPORTED,
                format!(
                    "its lines no longer have {}, so reword it, or cite where that is now",
                    listed(names)
                ),
            ),
        };
        claim.verdicts.is_doubtful = true;
        let line = self.prose.line(sentence.span.start);
        self.findings.add(
            rule,
            &self.draft.file,
            line,
            quoting(&why, &claim.statement),
        );
    }
}

/// Lists, in the ledgers of some pages, the paths and symbols that they name.
pub fn list_names(sources: &Sources, pages: &[Entry], plan: &mut Plan) -> Result<()> {
    let wiki = sources.wiki;
    let mut marked = Vec::new();
    for entry in pages {
        let page = plan.page(&entry.file)?;
        if page.body_text().contains('`') || !wiki.ledger_or_empty(&entry.file).names.is_empty() {
            marked.push((entry, page));
        }
    }
    if marked.is_empty() || wiki.repository().files.is_empty() {
        return Ok(());
    }
    let project = names::Project {
        root: wiki.root(),
        checker: &sources.checker,
        repository: wiki.repository(),
        files: &files_of(wiki),
    };
    for (entry, page) in marked {
        let cited = Vec::from_iter(code::cited_by(entry));
        plan.edit_ledger(&entry.file, |it| {
            it.names = project.names_in(&page, &cited, &it.names)
        })?;
    }
    Ok(())
}

/// The files of the project that every clone has, less the wiki and its documents, whose moves are followed otherwise.
fn files_of(wiki: &Wiki) -> Vec<String> {
    let root: &Root = wiki.root();
    let paths = match Git::around(root).and_then(|git| Ok((git.kept()?, git.top))) {
        Ok((files, top)) => Vec::from_iter(files.iter().map(|it| top.join(it))),
        Err(_) => wiki.every_source().map(|it| it.path(root)).collect(),
    };
    let documents = paths::normalise(&root.path(&sources::sources_folder(root)));
    let is_own = |path: &&std::path::PathBuf| {
        (root.dir == root.project || !path.starts_with(&root.dir))
            && !path.starts_with(&documents)
            && path.exists()
    };
    paths
        .iter()
        .filter(is_own)
        .filter_map(|it| root.project_file_of(it))
        .collect()
}

/// Adds a link to the page of a part to the overview, unless that has one.
pub fn link_from_overview(
    wiki: &Wiki,
    overview: &Entry,
    part: &Entry,
    plan: &mut Plan,
) -> Result<()> {
    let (page, bundle) = (plan.page(&overview.file)?, plan.preview(&wiki.bundle));
    if bundle
        .links(&overview.file, &page)
        .any(|(_, to)| to.file == part.file)
    {
        return Ok(());
    }
    let title = plan.page(&part.file)?.title(&part.file).to_owned();
    let item = format!(
        "- {}",
        escape::link(&title, paths::folder(&overview.file), &part.file)
    );
    plan.write(&overview.file, with_item(&page, &item))?;
    // A writer may later put the link in a better place.
    plan.edit_ledger(&overview.file, |it| {
        _ = it.written.insert(ledger::statement_key(&title))
    })
}

fn with_item(page: &Page, item: &str) -> String {
    let body = page.body();
    let is_its =
        |it: &okf_text::markdown::Heading| it.text.to_lowercase().contains(&PARTS.to_lowercase());
    let Some(at) = body.headings.iter().position(is_its) else {
        return sections::with_new_section(page, PARTS, item);
    };
    let end = region::end_of_prose(page, body.section(at, page.text.len()));
    let above = page.text[..end].trim_end();
    match above.lines().last().is_some_and(|it| it.starts_with("- ")) {
        true => [above, page.newline(), item, &page.text[above.len()..]].concat(),
        false => region::insert_blocks(&page.text, end, item),
    }
}
