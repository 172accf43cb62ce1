//! What has become of cited code: where it is now, how it differs, and the commits behind that.

use okf_bundle::{Citation, Lines};
use okf_evidence::Piece;
use okf_ingest::source::{file_of, path_of};
use okf_outline::Repository;
use okf_text::markdown::escape;
use okf_text::text;

use super::Brief;
use super::reading::numbered;

/// How many of the commits behind a change are named.
const MOST_COMMITS: usize = 5;
/// How many of the files that define one name are named.
const MOST_FILES: usize = 8;
/// Where a diff is cut short.
const LONGEST_DIFF: usize = 3500;
/// Where what some evidence used to say is cut short.
const LONGEST_FORMER: usize = 1500;
/// With no old text to compare it to, a symbol is shown by its first line and so many more.
const SYMBOL_LINES: usize = 60;

impl Brief<'_> {
    /// The file and lines that a symbol has now: in the file that was cited, or else in the one other that defines it.
    fn follow(&self, file: &str, symbol: &str) -> Result<(String, Lines), String> {
        let (root, repository) = (self.wiki.root(), self.wiki.repository());
        let is_elsewhere = repository.file(file).is_none() && path_of(root, file).is_file();
        let alone = is_elsewhere.then(|| Repository::read_or_note(&root.project, &[file]));
        let cited = alone.as_ref().unwrap_or(repository).file(file);
        if let Some(Ok((_, lines))) = cited.map(|cited| cited.find(symbol)) {
            return Ok((file.to_owned(), lines));
        }
        let others: Vec<_> = repository
            .defining(symbol)
            .filter(|(other, defined)| defined.name == symbol && !other.is_test())
            .collect();
        match others.as_slice() {
            [] => Err("is gone: no file defines it now".to_owned()),
            [(other, defined)] => Ok((other.path.clone(), defined.span())),
            several => {
                let files = several.iter().map(|(other, _)| escape::code(&other.path));
                let files = Vec::from_iter(files.take(MOST_FILES)).join(", ");
                Err(format!(
                    "is no longer in that file. One of that name is in {files}"
                ))
            }
        }
    }

    /// None unless the piece is code that has changed, and was cited as a symbol or can be compared by its lines.
    pub(super) fn changed_code(&self, piece: &Piece, cited: &str) -> Option<String> {
        let root = self.wiki.root();
        let pinned = piece.pinned.as_ref().filter(|_| piece.is_lost())?;
        let file = file_of(root, piece.found.path.as_ref()?);
        if !okf_outline::kinds::is_code(&file) {
            return None;
        }
        let before = self.checker.said_before(root, pinned);
        let (there, (from, to)) = match piece.symbol().map(|symbol| self.follow(&file, symbol)) {
            Some(Ok(now)) => now,
            Some(Err(why)) => {
                let said = before.map_or(String::new(), |it| format!(" It said:\n{}", former(&it)));
                let commits = self.commits(pinned, None);
                return Some(format!("{cited} {why}.{said}\n{commits}"));
            }
            None if before.is_some() => (file.clone(), piece.found.lines?),
            None => return None,
        };
        let whole = self.checker.source(root, &path_of(root, &there)).ok()?;
        let place = match piece.symbol().filter(|_| there != file) {
            Some(symbol) => {
                let moved = escape::code(&format!("{there}#{symbol}"));
                format!("has moved, so cite {moved}")
            }
            None => "has changed".to_owned(),
        };
        let change = match before {
            Some(before) => diff(&before, &whole.text(Some((from, to)))?),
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

fn diff(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|it| text::with_newline(it.trim_end(), "\n") + "\n");
    let diff = similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .context_radius(4)
        .to_string();
    escape::code_block("diff", &text::shorten(&diff, LONGEST_DIFF))
}
