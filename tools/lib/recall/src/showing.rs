//! From a candidate to what is shown of it: its words, its doubts, and what has replaced it.

use okf_evidence::Doubt;
use okf_text::period::Period;
use okf_text::{analyse, paths};

use crate::answer::{Origin, ReplacedBy, Shown, Whence};
use crate::candidates::{At, Candidate, Candidates};
use crate::excerpt;
use crate::page::Statements;
use crate::passage::{Head, Passage, Shape};
use crate::sources::Source;

/// The doubts about a page that hold for each of its statements.
const OF_EVERY_STATEMENT: [Doubt; 2] = [Doubt::Expired, Doubt::Unreadable];

/// What has taken the place of a statement.
pub struct Replacement {
    /// None if that may not be shown, or has been reworded since.
    pub at: Option<At>,
    by: ReplacedBy,
    doubt: Doubt,
}

impl Candidates<'_> {
    /// A statement of another page that has been read.
    fn find(&self, from: &Statements, file: &str, statement: &str) -> Option<At> {
        let number = self
            .library
            .beside(&from.at, file)
            .filter(|it| self.statements.contains_key(it))?;
        Some(At::Page(number, self.library.page(number).find(statement)?))
    }

    /// The statements that a flag sets against this one.
    pub fn opponents(&self, number: usize, place: usize) -> Vec<At> {
        let page = self.library.page(number);
        let opponents = page.backings[place].opponents.iter();
        opponents
            .filter_map(|(file, statement)| self.find(&page, file, statement))
            .collect()
    }

    /// What has replaced a statement or its page, unless that happened after `--as-of`.
    pub fn replacement(&self, number: usize, place: usize) -> Option<Replacement> {
        let page = self.library.page(number);
        let (file, statement, doubt) = match &page.backings[place].successor {
            Some(it) => (
                format!("{}.md", it.page),
                Some(it.statement.clone()),
                Doubt::Overtaken,
            ),
            None => (
                self.library.collection.successor(number)?,
                None,
                Doubt::Superseded,
            ),
        };
        let other = self
            .library
            .beside(&page.at, &file)
            .map(|it| (it, self.library.page(it)));
        let found = other.and_then(|(number, other)| {
            let place = match &statement {
                Some(statement) => other.find(statement),
                None => most_like(&page.passages[place].text, &other),
            };
            Some((number, place?, other.passages[place?].clone()))
        });
        let date = found.as_ref().and_then(|(.., passage)| passage.date);
        let may_be_shown =
            |(number, ..): &&(usize, usize, Passage)| self.statements.contains_key(number);
        let at = found
            .as_ref()
            .filter(may_be_shown)
            .map(|(number, place, _)| At::Page(*number, *place));
        let by = ReplacedBy {
            path: page.at.root.show(&file),
            text: statement
                .or(found.map(|(.., passage)| passage.text))
                .map(okf_text::secrets::masked),
            date: date.map(|it| it.to_string()),
        };
        (!self.recall.window.is_past(date)).then_some(Replacement { at, by, doubt })
    }

    fn doubts(&self, number: usize, place: usize) -> Vec<Doubt> {
        let (page, collection) = (self.library.page(number), self.library.collection);
        let (backing, standing) = (&page.backings[place], page.standing(&collection.assessor));
        let mut doubts = backing.doubts.clone();
        doubts.extend(
            standing
                .doubts
                .iter()
                .filter(|it| OF_EVERY_STATEMENT.contains(it)),
        );
        // Where no claim is pinned to a source that has changed, any statement may have come from it.
        let is_listed =
            |(line, _): &(usize, String)| *line < page.page.line_of(page.page.body_start);
        let is_pinned = !backing.cited.is_empty() && backing.cited.iter().all(|it| it.is_pinned);
        doubts.extend(
            (!is_pinned && standing.changes.iter().any(is_listed))
                .then_some(Doubt::EvidenceChanged),
        );
        let has_no_successor =
            collection.is_superseded(number) && collection.successor(number).is_none();
        doubts.extend(has_no_successor.then_some(Doubt::Superseded));
        doubts
    }

    pub fn show_statement(&self, number: usize, place: usize) -> Shown {
        let page = self.library.page(number);
        let (passage, backing) = (&page.passages[place], &page.backings[place]);
        let replacement = self.replacement(number, place);
        let mut doubts = self.doubts(number, place);
        doubts.extend(replacement.as_ref().map(|it| it.doubt));
        doubts.sort_unstable();
        doubts.dedup();
        let whence = |cited: &crate::page::Cited| Whence {
            path: cited.path.clone(),
            lines: cited.lines,
        };
        let standing = page.standing(&self.library.collection.assessor);
        Shown {
            from: Origin::Page,
            root: page.at.root.shown.clone(),
            id: Some(paths::id(&page.at.file).to_owned()),
            title: Some(page.title.clone()),
            trust: Some(standing.reviews.trust().name()),
            is_draft: page.page.status().eq_ignore_ascii_case("draft"),
            evidence: Some(backing.cited.iter().map(|it| it.record.clone()).collect()),
            cited: backing.cited.iter().map(whence).collect(),
            place,
            doubts,
            replaced_by: replacement.map(|it| it.by),
            ..self.show(page.at.path(), passage, &self.get(At::Page(number, place)))
        }
    }

    pub fn show_line(
        &self,
        source: &Source,
        passage: Passage,
        candidate: &Candidate,
        is_replaced: bool,
    ) -> Shown {
        Shown {
            root: source.root.shown.clone(),
            source: Some(source.found.clone()),
            doubts: Vec::from_iter(is_replaced.then_some(Doubt::Overtaken)),
            ..self.show(source.path(), &passage, candidate)
        }
    }

    /// What a passage stands under, less the outer headings that have nothing to do with the question.
    fn telling_heads(&self, passage: &Passage) -> Vec<Head> {
        let mut matcher = self.library.vocabulary.matcher();
        let nearest = passage
            .under
            .iter()
            .rposition(|head| head.is_heading)
            .unwrap_or(0);
        let is_telling = |(at, head): &(usize, &Head)| {
            *at >= nearest || self.question.found_in(&head.text, &mut matcher) != 0
        };
        let heads = passage.under.iter().enumerate().filter(is_telling);
        heads.map(|(_, head)| head.clone()).collect()
    }

    fn show(&self, path: String, passage: &Passage, candidate: &Candidate) -> Shown {
        let subject = self.ranked.first().map_or(0, |best| best.found.had);
        Shown {
            query: self.question.text.clone(),
            path,
            lines: passage.lines,
            text: excerpt::of(passage, self.question, self.library.vocabulary),
            date: passage.date.as_ref().map(Period::to_string),
            under: self.telling_heads(passage),
            is_prose: passage.shape != Shape::Listing,
            speaker: passage.speaker.clone(),
            score: (f64::from(candidate.found.score) * 1e4).round() / 1e4,
            is_on_subject: candidate.found.had & subject == subject && !self.question.is_for_news(),
            ..Shown::default()
        }
    }
}

/// The statement of a page that shares the most terms with a text, or else its first.
fn most_like(text: &str, page: &Statements) -> Option<usize> {
    let terms = analyse::terms(text);
    let shared = |at: &usize| {
        let own = analyse::terms(&page.passages[*at].text);
        terms.iter().filter(|term| own.contains(term)).count()
    };
    (0..page.passages.len()).rev().max_by_key(shared)
}
