//! What a page asserts.

use std::sync::OnceLock;

use okf_bundle::{Claim, Claims, Page, Statement};
use okf_text::markdown::BlockKind;
use okf_text::period::Period;
use okf_text::{analyse, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeSubject;
use crate::holding;
use crate::reading::Reading;
use crate::said::Said;
use crate::telling::{self, Telling};

pub struct Assertions {
    pub title: String,
    /// The title, if the page has one that says what its statements are about.
    pub subject: String,
    /// What the page says that its subject is: its type and description.
    pub about: String,
    /// Whether the statements are the text of a source.
    pub is_import: bool,
    pub statements: Vec<Assertion>,
    /// The terms of the subject, and the names on the page.
    words: OnceLock<[FxHashSet<String>; 2]>,
}

pub struct Assertion {
    pub line: usize,
    pub text: String,
    /// The labels of the sources that it cites.
    pub cites: Vec<String>,
    /// The heading that it stands under.
    pub heading: String,
    /// Whether it is a whole sentence, and not a row, a label, or what leads into a list.
    pub is_prose: bool,
    /// When it was said: the date of its cited lines, or else that of its page.
    pub date: Option<Period>,
    pub has_successor: bool,
    pub code: CodeSubject,
    /// Whether its page already tells what it has replaced.
    has_replaced: bool,
    read: OnceLock<(Reading, Telling, Option<Period>)>,
}

impl Assertion {
    fn of(page: &Page, statement: Statement) -> Assertion {
        let (start, headings) = (statement.span.start, &page.body().headings);
        let above = &headings[..headings.partition_point(|heading| heading.span.start < start)];
        let labels = statement.markers.iter().map(|marker| marker.label.clone());
        Assertion {
            line: page.line_of(start),
            cites: labels.map(|label| page.text[label].to_owned()).collect(),
            heading: above.last().map_or(String::new(), |own| own.text.clone()),
            is_prose: statement.block.kind != BlockKind::TableRow
                && statement.text.ends_with(['.', '。', '!', '"', '”', ')'])
                && !is_labelled(&statement.text),
            date: None,
            has_successor: false,
            code: CodeSubject::of(&page.text[statement.span.clone()]),
            has_replaced: false,
            read: OnceLock::new(),
            text: statement.text,
        }
    }

    /// Whether it means the same out of its source. Rows, calls and what a speaker says of themselves do not.
    fn stands_alone(&self) -> bool {
        let is_speaker = |(_, word): (_, &str)| word == "I" || text::is_among("me my", word);
        self.is_prose && !self.text.ends_with('!') && !text::words(&self.text).any(is_speaker)
    }
}

/// As in "Retries: five at most", or an entry in a list of related pages.
fn is_labelled(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(50)];
    [": ", " – ", " — "].iter().any(|mark| start.contains(mark))
}

fn says_something(text: &str) -> bool {
    text.split(' ').nth(2).is_some()
        || text.contains(|c: char| text::is_unspaced(c) || c.is_ascii_digit())
}

/// Whether a statement is a link and nothing else.
fn is_link(page: &Page, Statement { span, .. }: &Statement) -> bool {
    let opening = page.body().links_in(span.start..span.start + 1);
    opening.iter().any(|link| link.span.end + 1 >= span.end)
}

/// Gives statements the dates of their cited lines.
fn take_dates(statements: &mut [Assertion], claims: &Claims, is_import: bool) {
    let dated = claims.all.iter().map(|claim| (claim.key(), claim.date()));
    let dates: FxHashMap<String, Option<&str>> = dated.collect();
    let mut of_section = None;
    for it in statements.iter_mut().rev().filter(|_| !dates.is_empty()) {
        let claimed = dates.get(&text::statement_key(&it.text));
        // An import cites a whole section in its last sentence.
        of_section = claimed.or(of_section.filter(|_| is_import));
        it.date = of_section.and_then(|date| (*date)?.parse().ok());
    }
}

/// Gives statements the symbols that they cite.
fn take_symbols(statements: &mut [Assertion], claims: &Claims) {
    let has_symbol = |claim: &&Claim| claim.citations.iter().any(|it| it.symbol.is_some());
    let citing = FxHashMap::from_iter(
        claims
            .all
            .iter()
            .filter(has_symbol)
            .map(|it| (it.key(), it)),
    );
    for it in statements.iter_mut().filter(|_| !citing.is_empty()) {
        if let Some(claim) = citing.get(&text::statement_key(&it.text)) {
            it.code.cite(claim);
        }
    }
}

/// Notes which statements have been overtaken, and which have overtaken others.
fn take_successors(statements: &mut [Assertion], page: &Page, claims: &Claims) {
    let history = page.history();
    if !claims.has_verdicts() && history.is_empty() {
        return;
    }
    let successor = |statement: &str| claims.unpinned(statement).verdicts.successor;
    let (mut successors, mut ends) = (FxHashSet::default(), FxHashSet::default());
    for it in page.statements() {
        successors.extend(successor(&it.text).map(|it| text::statement_key(&it.statement)));
        // "Until 2031-06-09: …" is what the news of that day replaced.
        let has_end = history.contains(&it.span.start) && it.text.starts_with("Until ");
        ends.extend(
            has_end
                .then(|| Period::in_text(&it.text))
                .flatten()
                .map(|it| it.1),
        );
    }
    for it in statements {
        it.has_successor = successor(&it.text).is_some();
        it.has_replaced = successors.contains(&text::statement_key(&it.text))
            || it.date.is_some_and(|date| ends.contains(&date));
    }
}

impl Assertions {
    /// Which statements there are depends on the page alone, so that an index of them lasts as long as that.
    pub fn of(page: &Page, file: &str, claims: Option<&Claims>) -> Assertions {
        let is_import = page.records_source();
        let mut holding = holding::by_page(page);
        holding.retain(|it| !is_link(page, it));
        let mut statements = Vec::from_iter(holding.into_iter().map(|it| Assertion::of(page, it)));
        if let Some(claims) = claims {
            take_dates(&mut statements, claims, is_import);
            let of_page = page.date(file);
            statements
                .iter_mut()
                .for_each(|it| it.date = it.date.or(of_page));
            take_successors(&mut statements, page, claims);
            take_symbols(&mut statements, claims);
        }
        statements.retain(|it| says_something(&it.text) && (!is_import || it.stands_alone()));
        let title = page.title(file);
        let is_named = page.front.get("title").is_some()
            || !page.body().headings.is_empty()
            || title.contains(char::is_alphabetic);
        let concept_type = page.concept_type().unwrap_or_default();
        // That of an import is only its first sentence.
        let description = page.description().filter(|_| !is_import);
        Assertions {
            title: title.to_owned(),
            subject: if is_named { title } else { "" }.to_owned(),
            about: format!("{concept_type} {}", description.unwrap_or_default()),
            is_import,
            statements,
            words: OnceLock::new(),
        }
    }

    fn is_of_person(&self) -> bool {
        self.about.starts_with("Person ")
    }

    /// Whether so few states were told before a statement that it may have replaced any one of them.
    pub fn has_few_states_before(&self, statement: &Assertion) -> bool {
        /// A guess among more is right less than one time in three.
        const FEW: usize = 3;
        let day = self.said(statement).day();
        let standing = self.statements.iter().filter(|it| !it.has_successor);
        let mut states =
            (standing.map(|it| self.said(it))).filter(|it| it.day() < day && !it.telling.is_event);
        states.nth(FEW).is_none()
    }

    /// One of its statements, taken apart.
    pub fn said<'a>(&'a self, statement: &'a Assertion) -> Said<'a> {
        let [title, names] = self.words.get_or_init(|| {
            let texts = self.statements.iter().map(|it| it.text.as_str());
            let mut names = telling::names_in(texts);
            if self.is_of_person() {
                names.extend(text::words(&self.title).map(|(_, word)| word.to_owned()));
            }
            [analyse::terms(&self.subject).into_iter().collect(), names]
        });
        let (reading, telling, occasion) = statement.read.get_or_init(|| {
            let named = |text: &str| Some(Period::in_text(text)?.1);
            let occasion = named(&statement.heading).or_else(|| named(&self.title));
            let reading = Reading::of(&statement.text);
            let telling = Telling::of(&statement.text, &reading, names);
            (reading, telling, statement.date.or(occasion))
        });
        Said {
            reading,
            telling,
            title,
            is_of_person: self.is_of_person(),
            is_lead: self
                .statements
                .first()
                .is_some_and(|it| std::ptr::eq(it, statement)),
            has_replaced: statement.has_replaced,
            occasion: *occasion,
        }
    }

    /// Each statement with its subject in front, since it may only say "it".
    pub fn all_in_context(&self) -> Vec<String> {
        let colon = if self.subject.is_empty() { "" } else { ": " };
        self.statements
            .iter()
            .map(|it| format!("{}{colon}{}", self.subject, it.text))
            .collect()
    }
}
