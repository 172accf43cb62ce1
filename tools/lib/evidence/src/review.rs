//! Whether a review still holds: by its date, by its fingerprint, and failing that by git.

use std::path::PathBuf;

use jiff::Timestamp;
use okf_bundle::fingerprint::{self, PAGE_KEY, QUERY_KEY};
use okf_bundle::meta::{Source, Trust, Verification};
use okf_bundle::{Ledger, Page, PageRef, computation};
use okf_edit::Stamp;
use okf_stream::note;
use okf_text::yaml::Node;
use okf_text::{text, time};

use crate::Checker;
use crate::history::History;

/// How one review stands to the page as it is now, best first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Review {
    /// Its fingerprint fits, or the page is as it was in the commit that brought the review in.
    Holds,
    /// It is not older than the page says that it is. An edit by hand would not show.
    Dated,
    /// Nothing speaks against it, and there is no date or fingerprint to tell by.
    Unchecked,
    /// It gives no time of day, and the page changed on that day; or a date cannot be read.
    Unclear(String),
    /// Only git could tell, and this clone is shallow.
    OutOfSight,
    /// With what happened after it.
    Outdated(String),
}

/// The `verified` entry for a review of the page as it is now.
pub fn entry(at: &PageRef, page: &Page, stamp: &Stamp) -> Node {
    let mut entries = stamp.node().entries().to_vec();
    entries.push((PAGE_KEY.to_owned(), Node::Text(page.fingerprint())));
    entries.extend(query_fingerprint(at, page).map(|it| (QUERY_KEY.to_owned(), Node::Text(it))));
    Node::Map(entries)
}

/// The fingerprint of the query that a page has in a file of its own.
pub fn query_fingerprint(at: &PageRef, page: &Page) -> Option<String> {
    let query = computation::read_query(at, page.front.text_of("computation")?).ok()?;
    Some(fingerprint::of_query(&query))
}

/// The reviews of a page, each with the tier that it claims.
#[derive(Default)]
pub struct Reviews(Vec<(Trust, Review)>);

impl Reviews {
    /// Judges each review. Git is asked only with a `checker`, and only about one that has no fingerprint.
    pub fn of(at: &PageRef, page: &Page, checker: Option<&Checker>) -> Reviews {
        let judged = |review: Verification| (review.trust(), judge(at, page, &review, checker));
        Reviews(page.verifications().map(judged).collect())
    }

    /// How each stands, in the order of the page's verifications.
    pub fn each(&self) -> impl Iterator<Item = &Review> {
        self.0.iter().map(|(_, review)| review)
    }

    /// The best review of at least this tier.
    pub fn best(&self, tier: Trust) -> Option<&Review> {
        let high_enough = self.0.iter().filter(|(trust, _)| *trust >= tier);
        high_enough.map(|(_, review)| review).min()
    }

    /// The highest tier among the reviews that are neither outdated nor out of sight.
    pub fn trust(&self) -> Trust {
        let reviews = self.0.iter();
        let standing = reviews.filter(|(_, review)| *review < Review::OutOfSight);
        let highest = standing.map(|(trust, _)| *trust).max();
        highest.unwrap_or(Trust::Unverified)
    }

    /// The best of the reviews of the highest tier.
    fn foremost(&self) -> Option<&Review> {
        let claimed = self.0.iter().map(|(trust, _)| *trust).max()?;
        let best = self.best(claimed)?;
        // Of several that are outdated, the last in the list is the one that a reader looks for.
        let (_, last) = self.0.iter().rfind(|(trust, _)| *trust == claimed)?;
        match best {
            Review::Outdated(_) => Some(last),
            _ => Some(best),
        }
    }

    /// What has overtaken the reviews of the highest tier, if all of them are outdated.
    pub fn outdated(&self) -> Option<&str> {
        match self.foremost()? {
            Review::Outdated(why) => Some(why),
            _ => None,
        }
    }

    /// Whether only a full clone could tell if the page is as it was reviewed.
    pub fn is_out_of_sight(&self) -> bool {
        self.foremost() == Some(&Review::OutOfSight)
    }
}

fn judge(at: &PageRef, page: &Page, review: &Verification, checker: Option<&Checker>) -> Review {
    let when = review.at.map(|at| format!(" on {}", time::day(at)));
    let when = when.unwrap_or_default();
    let dates = review.at.zip(page.updated());
    let overtaken_on = dates.filter(|(reviewed, updated)| reviewed < updated);
    // A review that gives only its day may have been at any time of that day.
    let is_same_day = overtaken_on.is_some_and(|(reviewed, updated)| {
        time::parse_instant(&time::day(updated)) == Ok(reviewed)
    });
    if let Some((_, updated)) = overtaken_on
        && (!is_same_day || page.version == okf_bundle::Version::Draft)
    {
        let day = time::day(updated);
        return Review::Outdated(format!("changed on {day}, after its last review{when}"));
    }
    let edited =
        |what: &str| Review::Outdated(format!("{what} was edited after its last review{when}"));
    if let Some(reviewed) = review.entry.text_of(PAGE_KEY) {
        return if reviewed != page.fingerprint() {
            edited("the page")
        } else if review.entry.text_of(QUERY_KEY) != query_fingerprint(at, page).as_deref() {
            edited("its query")
        } else {
            Review::Holds
        };
    }
    let history = checker.and_then(|checker| checker.whole_history(&at.root));
    let since = history.map(|history| since_review(at, page, review, &history));
    match since.unwrap_or(Since::Uncommitted) {
        Since::Edited(what) => edited(what),
        Since::Unknown => {
            note(format!("{}: {OUT_OF_SIGHT}", at.path()));
            Review::OutOfSight
        }
        since => by_dates(page, review, is_same_day, since),
    }
}

/// How a review stands against which neither a fingerprint nor git speaks.
fn by_dates(page: &Page, review: &Verification, is_same_day: bool, since: Since) -> Review {
    let generated = page.front.get("generated");
    let has_bad_date = generated.is_some_and(|event| event.get("at").is_some());
    match (review.at, page.updated()) {
        (None, _) => Review::Unclear("its review has no date".into()),
        (_, Some(updated)) if is_same_day => Review::Unclear(format!(
            "the definition changed on {}, after its review",
            time::day(updated)
        )),
        (_, None) if has_bad_date => Review::Unclear("its `generated.at` cannot be read".into()),
        _ if since == Since::Unchanged => Review::Holds,
        (_, Some(_)) => Review::Dated,
        (_, None) => Review::Unchecked,
    }
}

/// Why a review is [`Review::OutOfSight`], and what mends that.
pub const OUT_OF_SIGHT: &str =
    "its review has no hash, and a shallow clone cannot check it; run git fetch --unshallow";

/// What git knows of a page since its review.
#[derive(Clone, Copy, PartialEq)]
enum Since {
    Unchanged,
    /// The page, or its query.
    Edited(&'static str),
    Uncommitted,
    Unknown,
}

/// The page as it was at its last review, if git or the journal has that.
pub fn as_reviewed(at: &PageRef, page: &Page, checker: &Checker) -> Option<Page> {
    let review = page.foremost_verification()?;
    let is_same = |other: Verification| other.by == review.by && other.at == review.at;
    match review.entry.text_of(PAGE_KEY) {
        Some(reviewed) => with_fingerprint(at, page, checker, reviewed),
        None => {
            let history = checker.whole_history(&at.root)?;
            let path = path_in_git(at, page, &history);
            let in_git = history.versions(&path).filter_map(|(_, text)| text);
            let since = in_git
                .map(Page::parse)
                .take_while(|old| old.verifications().any(is_same));
            since.last()
        }
    }
}

/// The page as it was when it had a fingerprint, if git or the journal has that.
pub fn with_fingerprint(
    at: &PageRef,
    page: &Page,
    checker: &Checker,
    wanted: &str,
) -> Option<Page> {
    let history = checker.whole_history(&at.root);
    let path = history.as_ref().map(|it| path_in_git(at, page, it));
    let in_git = history
        .iter()
        .zip(&path)
        .flat_map(|(it, path)| it.versions(path));
    let in_journal = okf_edit::journal::versions(&at.root, &at.file);
    let earlier = in_git
        .filter_map(|(_, text)| text)
        .chain(in_journal)
        .map(Page::parse);
    let mut versions = [page.clone()].into_iter().chain(earlier);
    versions.find(|old| old.fingerprint() == wanted)
}

/// Whether a withdrawal may have taken words from a page since a review of it, when it was `old`. Git has them still, and
/// nothing may show them.
pub fn has_lost_words(
    at: &PageRef,
    [old, page]: [&Page; 2],
    ledger: &Ledger,
    reviewed: Option<Timestamp>,
) -> bool {
    let is_later = |at: &String| reviewed <= time::parse_instant(at).ok();
    // A page that had dropped the source by then has no record of its withdrawal.
    let is_dropped = |source: Source| page.sources().all(|it| it.resource != source.resource);
    ledger.withdrawn_at.as_ref().is_some_and(is_later)
        || (!at.root.withdrawn().is_empty() && old.sources().any(is_dropped))
}

/// Goes back to the commit that brought the review in, and compares the page and its query with what they were there.
fn since_review(at: &PageRef, page: &Page, review: &Verification, history: &History) -> Since {
    let mut reviewed = None;
    let mut reviewed_at_age = usize::MAX;
    let is_same = |other: Verification| other.by == review.by && other.at == review.at;
    let has_review = |old: &Page| old.verifications().any(is_same);
    for (age, before) in history.versions(&path_in_git(at, page, history)) {
        let Some(old) = before.map(Page::parse).filter(has_review) else {
            reviewed_at_age = age;
            break;
        };
        reviewed = Some(old);
    }
    if reviewed.is_some_and(|old| without_names(&old) != without_names(page)) {
        return Since::Edited("the page");
    }
    let query_then = || {
        let query = computation::query_path(at, page.front.text_of("computation")?).ok()?;
        let versions = history.versions(&query);
        let since = versions.take_while(|(age, _)| *age < reviewed_at_age);
        Some(since.last()?.1.map(|then| fingerprint::of_query(&then)))
    };
    match (query_then(), reviewed_at_age) {
        (Some(Some(then)), _) if Some(&then) != query_fingerprint(at, page).as_ref() => {
            Since::Edited("its query")
        }
        (_, age) if history.is_cut_at(age) => Since::Unknown,
        (Some(None), _) | (_, 0 | usize::MAX) => Since::Uncommitted,
        _ => Since::Unchanged,
    }
}

/// The path under which git knows a page. Until a move is staged, that is the old one.
fn path_in_git(at: &PageRef, page: &Page, history: &History) -> PathBuf {
    let path = at.root.path(&at.file);
    let is_untracked = matches!(history.versions(&path).next(), Some((0, None)));
    if !is_untracked {
        return path;
    }
    let was_this_page = |old: &PathBuf| {
        let last = history.versions(old).next().and_then(|(_, text)| text);
        last.is_some_and(|text| Page::parse(text).fingerprint() == page.fingerprint())
    };
    history.just_deleted().find(was_this_page).unwrap_or(path)
}

/// The fingerprint of a page, less the names that it links to. Git cannot tell one that followed its page from one that
/// was changed.
fn without_names(page: &Page) -> String {
    let fields = okf_bundle::field_links(page).into_iter();
    let links = fields.chain(page.links().iter().cloned());
    let names = links.filter(|link| link.by_name && !link.destination.is_empty());
    let edits = names.map(|link| (link.destination, "name".to_owned()));
    Page::parse(text::splice(&page.text, edits.collect())).fingerprint()
}
