//! What has become of cited code: where it is now, how it differs, and the commits behind that.

use okf_bundle::{Citation, Lines};
use okf_evidence::Piece;
use okf_ingest::source::{file_of, path_of};
use okf_text::markdown::escape;
use okf_text::{analyse, text};

use super::Brief;
use super::reading::numbered;
use crate::heirs::{self, Heir};

/// How many of the commits behind a change are named.
const MOST_COMMITS: usize = 5;
/// Where a diff is cut short.
const LONGEST_DIFF: usize = 3500;
/// Where what some evidence used to say is cut short.
const LONGEST_FORMER: usize = 1500;
/// With no old text to compare it to, a symbol is shown by its first line and so many more.
const SYMBOL_LINES: usize = 60;

impl Brief<'_> {
    /// None unless the piece is code that has changed, and was cited as a symbol or can be compared by its lines.
    pub(super) fn changed_code(
        &self,
        piece: &Piece,
        cited: &str,
        statement: &str,
    ) -> Option<String> {
        let root = self.wiki.root();
        let pinned = piece.pinned.as_ref().filter(|_| piece.is_lost())?;
        let file = file_of(root, piece.found.path.as_ref()?);
        if !okf_outline::kinds::is_code(&file) {
            return None;
        }
        let before = self.checker.said_before(root, pinned);
        let heir = piece
            .symbol()
            .map(|name| heirs::of(self.wiki, &self.checker, piece, name));
        let (there, (from, to), place) = match heir {
            Some(Ok(Heir {
                file: there,
                name,
                lines,
            })) => {
                let now = escape::code(&format!("{there}#{name}"));
                let place = match there == file {
                    true if piece.symbol() == Some(&name) => "has changed".to_owned(),
                    true => format!("is {now} now"),
                    false => format!("has moved, so cite {now}"),
                };
                (there, lines, place)
            }
            Some(Err(why)) => {
                let said = before.map_or(String::new(), |it| format!(" It said:\n{}", former(&it)));
                let commits = self.commits(pinned, None);
                return Some(format!("{cited} {why}.{said}\n{commits}"));
            }
            None if before.is_some() => {
                (file.clone(), piece.found.lines?, "has changed".to_owned())
            }
            None => return None,
        };
        let whole = self.checker.source(root, &path_of(root, &there)).ok()?;
        let change = match before {
            Some(before) => diff(&before, &whole.text(Some((from, to)))?, statement),
            None => numbered(&whole.text(None)?, &[(from, to.min(from + SYMBOL_LINES))]),
        };
        let commits = self.commits(pinned, (there == file).then_some((from, to)));
        Some(format!(
            "{cited} {place}. It is at lines {from}-{to} now:\n{change}\n{commits}"
        ))
    }

    /// The commits that have changed some evidence, which has these lines `now`.
    fn commits(&self, pinned: &Citation, now: Option<Lines>) -> String {
        let subjects = self.checker.commits_behind(self.wiki.root(), pinned, now);
        let named = subjects.iter().flatten().take(MOST_COMMITS);
        let named: Vec<String> = named.map(|subject| escape::code(subject)).collect();
        if named.is_empty() {
            return String::new();
        }
        format!("The commits behind that: {}.\n", named.join(", "))
    }
}

/// What some evidence used to say, between fences.
pub(super) fn former(said: &str) -> String {
    escape::code_block("", &text::shorten(said, LONGEST_FORMER))
}

/// A long diff is shown with less around its changes, and then by those that have the most of a statement's words.
fn diff(before: &str, after: &str, statement: &str) -> String {
    let [before, after] = [before, after].map(|it| text::with_newline(it.trim_end(), "\n") + "\n");
    let diff = similar::TextDiff::from_lines(&before, &after);
    let hunks = |around: usize| {
        Vec::from_iter(
            diff.unified_diff()
                .context_radius(around)
                .iter_hunks()
                .map(|it| it.to_string()),
        )
    };
    let whole = hunks(4).concat();
    if whole.len() <= LONGEST_DIFF {
        return escape::code_block("diff", &whole);
    }
    let mut all = Vec::from_iter(
        hunks(1)
            .into_iter()
            .enumerate()
            .map(|(at, it)| (analyse::share_in(statement, &it), at, it)),
    );
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (count, mut room) = (all.len(), LONGEST_DIFF);
    all.retain(|(.., hunk)| {
        let rest = room
            .checked_sub(hunk.len())
            .or((room == LONGEST_DIFF).then_some(0));
        room = rest.unwrap_or(room);
        rest.is_some()
    });
    all.sort_by_key(|it| it.1);
    let shown = String::from_iter(all.iter().map(|it| it.2.as_str()));
    let block = escape::code_block("diff", &text::shorten(&shown, LONGEST_DIFF + 1));
    match count - all.len() {
        0 => block,
        rest => format!(
            "{block}\nThere is no room for {} to it.",
            text::count(rest, "more change")
        ),
    }
}
