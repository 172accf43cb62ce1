//! What opens when a reader asks why a sentence should be believed.

use std::path::Path;

use okf_evidence::{Checked, Piece, State};
use okf_text::{paths, text};
use serde::Serialize;

use crate::badge::{Badge, Tone};
use crate::comments;
use crate::site::{Anchor, Entry, Site};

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
    /// For a review: what the lines said when they were cited, if they have changed.
    before: Option<Vec<String>>,
    more: usize,
    /// What overrules the lines.
    correction: Option<String>,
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

fn explanation_of(state: State) -> &'static str {
    match state {
        State::Fresh => "It says what it said when it was cited.",
        State::Moved => "It says what it said when it was cited, in another place.",
        State::Unpinned => "Nothing records what it said when it was cited.",
        State::Stale => "It has changed since it was cited, so the sentence may no longer be true.",
        State::Unresolved => "It could not be found when this site was built.",
    }
}

pub fn of_claim(site: &Site, entry: &Entry, claim: &Checked) -> Evidence {
    let pieces = claim.pieces.iter();
    Evidence {
        statement: text::shorten(&claim.statement, 600).into_owned(),
        badge: match claim.pieces.iter().any(|it| it.found.correction.is_some()) {
            true => Badge {
                tone: Tone::Warn,
                text: "Source corrected",
            },
            false => badge_of(claim.state()),
        },
        pieces: pieces.map(|piece| excerpt(site, entry, piece)).collect(),
    }
}

/// A path on the owner's machine as its last name. Any other text is left as it is.
pub fn without_folders(value: &str) -> &str {
    const STARTS: [&str; 12] = [
        "file:",
        "~/",
        "../",
        "/home/",
        "/Users/",
        "/root/",
        "/tmp/",
        "/var/",
        "/mnt/",
        "/media/",
        "/Volumes/",
        "\\\\",
    ];
    let is_local = STARTS.iter().any(|it| value.starts_with(it))
        || matches!(value.get(1..3), Some(":\\" | ":/"))
        || (value.starts_with('/')
            && value.matches('/').count() > 1
            && paths::extension(value).is_some());
    let last = value
        .trim_end_matches(['/', '\\'])
        .rsplit(['/', '\\'])
        .next();
    last.filter(|_| is_local).unwrap_or(value)
}

/// What a page's source is called. That is never its title, which is a line of it that nobody has cited.
pub fn source_name(site: &Site, resource: &str, path: &Path) -> String {
    if resource.starts_with('/') && !path.exists() {
        paths::name(resource).to_owned()
    } else {
        site.gate.name_of(path)
    }
}

fn shortened<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    lines
        .take(MOST_LINES)
        .map(|it| text::shorten(it, 2000).into_owned())
}

/// The page, slide or sheet of some evidence, or else its lines. The name of a sheet is text of its source.
fn place_of(piece: &Piece, is_listed: bool) -> String {
    let is_only_numbered = |place: &&String| {
        place.split(' ').all(|word| {
            ["page", "slide", "to"].contains(&word) || !word.contains(char::is_alphabetic)
        })
    };
    let in_file = piece.pinned.as_ref().and_then(|it| it.place.as_ref());
    let in_file = in_file.filter(|place| is_listed || is_only_numbered(place));
    match (in_file, piece.found.lines) {
        (Some(place), _) => comments::without(place),
        (None, Some((from, to))) if from == to => format!("line {from}"),
        (None, Some((from, to))) => format!("lines {from} to {to}"),
        (None, None) => String::new(),
    }
}

/// What the source of some evidence is called, if it is no published page.
fn name_of(site: &Site, entry: &Entry, piece: &Piece) -> String {
    let resource = piece.resource.file.split('#').next().unwrap_or_default();
    if let Some(path) = &piece.found.path {
        return source_name(site, resource, path);
    }
    let mut sources = entry.page.sources();
    let listed = sources.find(|source| source.resource == Some(resource));
    let title = listed.and_then(|source| source.entry.text_of("title"));
    let path = paths::decode(resource.trim_start_matches("repo://"));
    without_folders(title.unwrap_or(&path)).to_owned()
}

fn excerpt(site: &Site, entry: &Entry, piece: &Piece) -> Excerpt {
    let (root, found) = (&site.bundle.root, &piece.found);
    let cited = piece.resource.path(root).ok();
    let paths = found.path.iter().chain(&cited);
    let files: Vec<String> = paths.filter_map(|path| root.file_of(path)).collect();
    // The lines of a page that has been deleted are no more to be published than those of one that was not given.
    let is_gone_page = |file: &str| file.ends_with(".md") && found.state == State::Unresolved;
    let is_withheld = |file: &String| site.withholds(file) || is_gone_page(file);
    if files.iter().any(is_withheld) {
        return Excerpt {
            name: "A page that is not published here".into(),
            ..Excerpt::default()
        };
    }
    let number = files.first().and_then(|file| site.number(file));
    let page = number.map(|number| site.link(&entry.address, number));
    let on_web = crate::html::web_address(&piece.resource.file).map(|href| Anchor {
        href,
        ..Anchor::default()
    });
    let name = match &page {
        Some(page) => page.title.clone(),
        None => name_of(site, entry, piece),
    };
    let source = found.path.as_ref().map(|path| site.gate.lines_of(path));
    let source = source.as_ref().and_then(|lines| lines.as_deref());
    let mut excerpt = Excerpt {
        name,
        link: page.or(on_web),
        place: place_of(piece, source.is_some()),
        explanation: explanation_of(found.state),
        ..Excerpt::default()
    };
    if let Some(correction) = &found.correction {
        excerpt.explanation =
            "It has been corrected since it was cited, so the sentence may be wrong.";
        let own = site.gate.lines_of(&okf_bundle::sources::path_of(
            root,
            &correction.tie.correction,
        ));
        excerpt.correction =
            (source.is_some() || own.is_some()).then(|| comments::without(&correction.statement));
    } else if let Some(source) = source {
        excerpt.quote(site, piece, source);
    }
    excerpt
}

impl Excerpt {
    /// Adds the pinned lines, out of all the lines of their source.
    fn quote(&mut self, site: &Site, piece: &Piece, source: &[String]) {
        // Nobody chose the lines that stand in the place of pinned ones, or at an unpinned number. A citation of a whole
        // file picks no lines at all.
        let is_under_review = piece.found.state == State::Stale && site.options.review;
        let is_chosen = piece.found.state <= State::Moved || is_under_review;
        let (Some(pinned), Some((from, to))) = (&piece.pinned, piece.found.lines) else {
            return;
        };
        let lines = source.get(from - 1..to.min(source.len()));
        let Some(lines) = lines.filter(|_| is_chosen) else {
            return;
        };
        let shown = shortened(lines.iter().map(String::as_str));
        self.lines = (from..).zip(shown).collect();
        self.more = lines.len() - self.lines.len();
        if is_under_review {
            let checker = site.assessor.checker();
            let before = checker.said_before(&site.bundle.root, pinned);
            // Git gives only these lines, and not whether a comment stood around them.
            let has_words = lines.iter().any(|line| !line.trim().is_empty());
            let before = before.filter(|before| has_words && !comments::may_be_cut(before));
            self.before = before.map(|it| shortened(comments::blanked(&it).lines()).collect());
        }
    }
}
