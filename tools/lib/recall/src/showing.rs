//! From a candidate to what is shown of it: its words, its doubts, and what has replaced it.

use okf_bundle::ledger::Successor;
use okf_evidence::Doubt;
use okf_text::paths;
use okf_text::period::Period;

use crate::answer::{Origin, Other, Shown, Whence};
use crate::candidates::{At, Candidate, Candidates};
use crate::excerpt;
use crate::page::Statements;
use crate::passage::{Head, Passage, Shape};
use crate::sources::Source;

/// The doubts about a page that hold for each of its statements.
const OF_EVERY_STATEMENT: [Doubt; 3] = [Doubt::Expired, Doubt::SentBack, Doubt::Unreadable];

/// The statements that stand for a page that has replaced another, if none is like the one that is shown.
const OPENING_STATEMENTS: usize = 3;

/// What a statement is not shown without.
pub struct Companion {
    /// Empty if it may not be shown, or has been reworded since.
    pub at: Vec<At>,
    other: Other,
    doubt: Doubt,
}

impl Candidates<'_> {
    /// The statements that `choose` picks of another page, unless they were said after `--as-of`.
    fn companion(
        &self,
        from: &Statements,
        (file, text, mut date): (&str, Option<&String>, Option<Period>),
        doubt: Doubt,
        choose: impl Fn(&Statements) -> Vec<usize>,
    ) -> Option<Companion> {
        let mut at = Vec::new();
        if let Some(number) = self.library.beside(&from.at, file) {
            let page = self.library.page(number);
            let places = choose(&page);
            let dates = places.iter().filter_map(|place| page.passages[*place].date);
            date = date.or(dates.min());
            let may_be_shown = self.statements.contains_key(&number);
            at.extend(
                places
                    .into_iter()
                    .filter(|place| {
                        may_be_shown && !self.recall.window.is_past(page.passages[*place].date)
                    })
                    .map(|place| At::Page(number, place)),
            );
        }
        let other = Other {
            path: from.at.root.show(file),
            text: text.cloned().map(okf_text::secrets::masked),
            date: date.map(|it| it.to_string()),
        };
        (!self.recall.window.is_past(date)).then_some(Companion { at, other, doubt })
    }

    /// The statements that a flag sets against this one.
    pub fn opponents(&self, number: usize, place: usize) -> Vec<Companion> {
        let page = self.library.page(number);
        let opponent = |(file, statement): &(String, String)| {
            let find = |other: &Statements| Vec::from_iter(other.find(statement));
            self.companion(&page, (file, Some(statement), None), Doubt::Disputed, find)
        };
        page.backings[place]
            .opponents
            .iter()
            .filter_map(opponent)
            .collect()
    }

    /// What has replaced a statement or its page.
    pub fn replacement(&self, number: usize, place: usize) -> Option<Companion> {
        let page = self.library.page(number);
        if let Some(Successor {
            page: id,
            statement,
            date,
        }) = &page.backings[place].successor
        {
            let file = format!("{id}.md");
            let other = self
                .library
                .beside(&page.at, &file)
                .map(|it| self.library.page(it));
            // What was written in its place may have changed in turn, and is then not quoted as it was.
            let text =
                Some(statement).filter(|_| other.is_none_or(|it| it.find(statement).is_some()));
            let find = |other: &Statements| {
                other
                    .find(statement)
                    .map_or_else(|| most_like(statement, other), |at| vec![at])
            };
            return self.companion(
                &page,
                (&file, text, date.as_deref().and_then(Period::of_field)),
                Doubt::Overtaken,
                find,
            );
        }
        let file = self.library.collection.successor(number)?;
        let find = |other: &Statements| most_like(&page.passages[place].text, other);
        self.companion(&page, (&file, None, None), Doubt::Superseded, find)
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
        // An import cites a whole section in its last sentence.
        let is_import = page.page.records_source() || page.page.is_section_page();
        let is_listed = |(line, _): &(usize, String)| {
            is_import || *line < page.page.line_of(page.page.body_start)
        };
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
        let opponents = self.opponents(number, place);
        doubts.extend(replacement.iter().chain(&opponents).map(|it| it.doubt));
        doubts.sort_unstable();
        doubts.dedup();
        let whence = |cited: &crate::page::Cited| Whence {
            path: cited.path.clone(),
            lines: cited.lines,
            symbol: cited.symbol.clone(),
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
            cited: backing
                .cited
                .iter()
                .filter(|it| !it.is_implied || !it.stands)
                .map(whence)
                .collect(),
            place,
            doubts,
            replaced_by: replacement.map(|it| it.other),
            corrected_by: backing.correction.as_ref().map(|it| Other {
                path: page.at.root.show_path(&okf_bundle::sources::path_of(
                    &page.at.root,
                    &it.tie.correction,
                )),
                text: Some(it.statement.clone()),
                date: it.date.clone(),
            }),
            disputed_by: opponents.into_iter().map(|it| it.other).collect(),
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

/// The statement of a page that is most like a text, or else its first few. Its history does not count.
fn most_like(text: &str, page: &Statements) -> Vec<usize> {
    match page.most_like(text) {
        Some((at, _)) => vec![at],
        None => Vec::from_iter((0..page.passages.len()).take(OPENING_STATEMENTS)),
    }
}
