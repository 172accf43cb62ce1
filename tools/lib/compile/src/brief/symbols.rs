//! What has become of cited code: where it is now, how it differs, and the commits behind that.

use okf_bundle::{Citation, Lines};
use okf_evidence::Piece;
use okf_ingest::source::{file_of, path_of};
use okf_outline::Repository;
use okf_text::markdown::escape;
use okf_text::text;

use super::Brief;

const MOST_COMMITS: usize = 5;
const LONGEST_DIFF: usize = 3500;

impl Brief<'_> {
    /// The file and lines that a symbol has now: in the file that was cited, or else in the one other that defines it.
    fn follow(&self, file: &str, symbol: &str) -> Result<(String, Lines), String> {
        let (root, repository) = (self.wiki.root(), self.wiki.repository());
        let is_elsewhere = repository.file(file).is_none() && path_of(root, file).is_file();
        let alone = is_elsewhere.then(|| Repository::read_or_note(&root.project, &[file]));
        if let Some(Ok((_, lines))) = alone
            .as_ref()
            .unwrap_or(repository)
            .file(file)
            .map(|it| it.find(symbol))
        {
            return Ok((file.to_owned(), lines));
        }
        let others: Vec<_> = repository
            .defining(symbol)
            .filter(|(other, it)| it.name == symbol && !other.is_test())
            .collect();
        match others.as_slice() {
            [] => Err("is gone: no file defines it now".to_owned()),
            [(other, it)] => Ok((other.path.clone(), it.span())),
            several => {
                let files: Vec<String> = several
                    .iter()
                    .take(8)
                    .map(|(it, _)| escape::code(&it.path))
                    .collect();
                Err(format!(
                    "is no longer in that file. One of that name is in {}",
                    files.join(", ")
                ))
            }
        }
    }

    /// None unless the piece is code that has changed, and was cited as a symbol or can be compared by its lines.
    pub(super) fn changed_code(&self, piece: &Piece, cited: &str) -> Option<String> {
        let (root, pinned) = (
            self.wiki.root(),
            piece.pinned.as_ref().filter(|_| piece.is_lost())?,
        );
        let file = Some(file_of(root, piece.found.path.as_ref()?))
            .filter(|it| okf_outline::kinds::is_code(it))?;
        let before = self.checker.said_before(root, pinned);
        let now = match piece.symbol() {
            Some(symbol) => self.follow(&file, symbol),
            None => Ok((
                file.clone(),
                piece.found.lines.filter(|_| before.is_some())?,
            )),
        };
        let (there, (from, to)) = match now {
            Ok(now) => now,
            Err(why) => {
                let said = before.map(|it| {
                    format!(
                        " It said:\n{}",
                        escape::code_block("", &text::shorten(&it, 1500))
                    )
                });
                return Some(format!(
                    "{cited} {why}.{}\n{}",
                    said.unwrap_or_default(),
                    self.commits(pinned, None)
                ));
            }
        };
        let whole = self.checker.source(root, &path_of(root, &there)).ok()?;
        let place = match piece.symbol().filter(|_| there != file) {
            Some(symbol) => format!(
                "has moved, so cite {}",
                escape::code(&format!("{there}#{symbol}"))
            ),
            None => "has changed".to_owned(),
        };
        let change = match before {
            Some(before) => diff(&before, &whole.text(Some((from, to)))?),
            None => super::reading::numbered(&whole.text(None)?, &[(from, to.min(from + 60))]),
        };
        let commits = self.commits(pinned, (there == file).then_some((from, to)));
        Some(format!(
            "{cited} {place}. It is at lines {from}-{to} now:\n{change}\n{commits}"
        ))
    }

    /// The commits that have changed some evidence, which has these lines `now`.
    fn commits(&self, pinned: &Citation, now: Option<Lines>) -> String {
        let subjects = self
            .checker
            .commits_behind(self.wiki.root(), pinned, now)
            .unwrap_or_default();
        let subjects: Vec<String> = subjects
            .iter()
            .take(MOST_COMMITS)
            .map(|it| escape::code(it))
            .collect();
        if subjects.is_empty() {
            String::new()
        } else {
            format!("The commits behind that: {}.\n", subjects.join(", "))
        }
    }
}

fn diff(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|it| text::with_newline(it.trim_end(), "\n") + "\n");
    let diff = similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .context_radius(4)
        .to_string();
    escape::code_block("diff", &text::shorten(&diff, LONGEST_DIFF))
}
