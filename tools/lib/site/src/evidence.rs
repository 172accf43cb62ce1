//! What opens when a reader asks why a sentence should be believed.

use okf_bundle::{Ledger, ledger};
use okf_evidence::{Claim, Piece, State};
use okf_text::{paths, text};
use serde::Serialize;

use crate::site::{Anchor, Entry, Site};
use crate::trust::{Badge, Tone};

/// The most lines that are shown of one piece.
const MOST_LINES: usize = 40;

#[derive(Serialize)]
pub struct Evidence {
    statement: String,
    pub badge: Badge,
    pieces: Vec<Excerpt>,
}

#[derive(Default, Serialize)]
struct Excerpt {
    name: String,
    /// The source's own page, or its address on the web.
    link: Option<Anchor>,
    place: String,
    explanation: &'static str,
    lines: Vec<(usize, String)>,
    /// What the lines said when they were cited, if they have changed.
    before: Option<Vec<String>>,
    more: usize,
}

fn badge_of(state: State) -> Badge {
    let (tone, text) = match state {
        State::Fresh | State::Moved => (Tone::Good, "Source unchanged"),
        State::Unpinned => (Tone::Plain, "Cited, not tracked"),
        State::Stale => (Tone::Warn, "Source changed"),
        State::Unresolved => (Tone::Warn, "Source not found"),
    };
    Badge { tone, text }
}

pub fn of_claim(site: &Site, entry: &Entry, ledger: &Ledger, claim: &Claim) -> Evidence {
    Evidence {
        statement: text::shorten(&claim.statement, 600).into_owned(),
        badge: badge_of(claim.state()),
        pieces: claim
            .pieces
            .iter()
            .map(|piece| excerpt(site, entry, ledger, piece))
            .collect(),
    }
}

/// The title that a page gives a source in its `sources`.
fn listed_title(entry: &Entry, resource: &str) -> Option<String> {
    let listed = entry
        .page
        .sources()
        .find(|it| it.resource == Some(resource))?;
    listed.entry.text_of("title").map(str::to_owned)
}

fn excerpt(site: &Site, entry: &Entry, ledger: &Ledger, piece: &Piece) -> Excerpt {
    let (root, checker, found) = (&site.bundle.root, site.assessor.checker(), &piece.found);
    let resource = piece.resource.split('#').next().unwrap_or_default();
    let files = [
        found.path.clone(),
        okf_evidence::resource::parse(root, resource)
            .ok()
            .map(|(path, _)| path),
    ];
    let files: Vec<String> = files
        .iter()
        .flatten()
        .filter_map(|path| root.file_of(path))
        .collect();
    // The lines of a page that has been deleted are no more to be published than those of one that was not given.
    let is_gone_page = |file: &str| file.ends_with(".md") && found.state == State::Unresolved;
    if files
        .iter()
        .any(|file| site.withholds(file) || is_gone_page(file))
    {
        return Excerpt {
            name: "A page that is not published here".into(),
            ..Excerpt::default()
        };
    }
    let page = files
        .first()
        .and_then(|file| site.number(file))
        .map(|it| site.link(&entry.address, it));
    let on_web = crate::html::web_address(&piece.resource).map(|href| Anchor {
        href,
        ..Anchor::default()
    });
    let name = page
        .as_ref()
        .map(|it| it.title.clone())
        .or_else(|| listed_title(entry, resource));
    let in_file = piece
        .pinned
        .as_ref()
        .and_then(|it| ledger.places.get(&ledger::evidence_key(it)))
        .cloned();
    let mut excerpt = Excerpt {
        name: name
            .unwrap_or_else(|| paths::decode(resource.trim_start_matches("repo://")).into_owned()),
        link: page.or(on_web),
        place: in_file.unwrap_or_else(|| match found.lines {
            Some((from, to)) if from == to => format!("line {from}"),
            Some((from, to)) => format!("lines {from} to {to}"),
            None => String::new(),
        }),
        explanation: match found.state {
            State::Fresh => "It says what it said when it was cited.",
            State::Moved => "It says what it said when it was cited, in another place.",
            State::Unpinned => "Nothing records what it said when it was cited.",
            State::Stale => {
                "It has changed since it was cited, so the sentence may no longer be true."
            }
            State::Unresolved => "It could not be found when this site was built.",
        },
        ..Excerpt::default()
    };
    if site.options.no_evidence {
        return excerpt;
    }
    // A citation of a whole file picks no lines, so none of it is published.
    if let Some(((from, _), text)) = found.lines.zip(piece.text(checker, root)) {
        excerpt.lines = (from..)
            .zip(
                text.lines()
                    .take(MOST_LINES)
                    .map(|it| text::shorten(it, 2000).into_owned()),
            )
            .collect();
        excerpt.more = text.lines().count() - excerpt.lines.len();
    }
    let changed = piece
        .pinned
        .as_ref()
        .filter(|it| found.state >= State::Stale && it.resource.contains('#'));
    let before = changed.and_then(|pinned| checker.said_before(root, pinned));
    excerpt.before = before.map(|it| {
        it.lines()
            .take(MOST_LINES)
            .map(|line| text::shorten(line, 2000).into_owned())
            .collect()
    });
    excerpt
}
