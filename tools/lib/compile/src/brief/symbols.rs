//! What has become of cited code: where it is now, how it differs, and the commits behind that.

use okf_evidence::{Lines, Piece, State};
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

    /// None unless the piece is code that has changed, and was cited as a `symbol` or can be compared by its lines.
    pub(super) fn changed_code(
        &self,
        piece: &Piece,
        cited: &str,
        symbol: Option<&str>,
    ) -> Option<String> {
        let root = self.wiki.root();
        let pinned = piece
            .pinned
            .as_ref()
            .filter(|_| piece.found.state >= State::Stale)?;
        let file = Some(file_of(root, piece.found.path.as_ref()?))
            .filter(|it| okf_outline::kinds::is_code(it))?;
        let before = self.checker.said_before(root, pinned);
        let now = match symbol {
            Some(symbol) => self.follow(&file, symbol),
            None => Ok((
                file.clone(),
                piece.found.lines.filter(|_| before.is_some())?,
            )),
        };
        let mut shown = match &now {
            Ok((there, (from, to))) => {
                let whole = self.checker.source(root, &path_of(root, there)).ok()?;
                let place = match symbol.filter(|_| *there != file) {
                    Some(symbol) => format!(
                        "has moved, so cite {}",
                        escape::code(&format!("{there}#{symbol}"))
                    ),
                    None => "has changed".to_owned(),
                };
                let (after, all) = (whole.text(Some((*from, *to)))?, whole.text(None)?);
                let change = before.map_or_else(
                    || super::reading::numbered(&all, &[(*from, (*to).min(from + 60))]),
                    |it| diff(&it, &after),
                );
                format!("{cited} {place}. It is at lines {from}-{to} now:\n{change}\n")
            }
            Err(why) => {
                let said = before.map(|it| {
                    format!(
                        " It said:\n{}",
                        escape::code_block("", &text::shorten(&it, 1500))
                    )
                });
                format!("{cited} {why}.{}\n", said.unwrap_or_default())
            }
        };
        let lines = now
            .ok()
            .filter(|(there, _)| *there == file)
            .map(|(_, lines)| lines);
        let subjects = self
            .checker
            .commits_behind(root, pinned, lines)
            .unwrap_or_default();
        let subjects: Vec<String> = subjects
            .iter()
            .take(MOST_COMMITS)
            .map(|it| escape::code(it))
            .collect();
        shown.extend(
            (!subjects.is_empty())
                .then(|| format!("The commits behind that: {}.\n", subjects.join(", "))),
        );
        Some(shown)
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
