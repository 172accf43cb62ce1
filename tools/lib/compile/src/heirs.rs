//! What has become of a cited symbol: it is where it was, or has been renamed or moved.

use okf_bundle::Lines;
use okf_bundle::resource::overlap;
use okf_evidence::{Checker, Piece, State};
use okf_ingest::source::{file_of, path_of};
use okf_outline::{File, Repository, Symbol};
use okf_text::markdown::escape;

use crate::wiki::Wiki;

/// How many of the files that define one name are named.
const MOST_FILES: usize = 8;
/// Another symbol is taken for the old one if so much of their lines is the same. One of the same name needs less.
const LIKENESS: (f32, f32) = (0.5, 0.3);

/// A symbol as it is now.
pub(crate) struct Heir {
    pub file: String,
    pub name: String,
    pub lines: Lines,
}

impl Heir {
    fn of(file: &File, name: &str) -> Option<Heir> {
        let (symbol, lines) = file.find(name).ok()?;
        Some(Heir {
            file: file.path.clone(),
            name: symbol.name.clone(),
            lines,
        })
    }
}

/// The symbol that some evidence was cited as, or else why there is none.
pub(crate) fn of(
    wiki: &Wiki,
    checker: &Checker,
    piece: &Piece,
    name: &str,
) -> Result<Heir, String> {
    let (root, repository) = (wiki.root(), wiki.repository());
    let file = piece
        .found
        .path
        .as_ref()
        .map_or_else(|| piece.resource.name(), |it| file_of(root, it));
    let is_elsewhere = repository.file(&file).is_none() && path_of(root, &file).is_file();
    let alone = is_elsewhere.then(|| Repository::read_or_note(&root.project, &[&file]));
    let cited = alone.as_ref().unwrap_or(repository).file(&file);
    if let Some(heir) = cited
        .and_then(|it| Heir::of(it, name))
        .filter(|it| it.name == name)
    {
        return Ok(heir);
    }
    let namesakes = repository
        .defining(name)
        .filter(|(other, it)| it.name == name && !other.is_test());
    let namesakes = Vec::from_iter(namesakes.filter_map(|(other, _)| Heir::of(other, name)));
    let before = match piece.found.state <= State::Moved {
        true => piece.text(checker, root),
        false => piece
            .pinned
            .as_ref()
            .and_then(|it| checker.said_before(root, it)),
    };
    let Some(before) = before else {
        return only(namesakes);
    };
    let own = |name: &str| okf_outline::own_name(name).trim_matches('_').to_owned();
    let is_near = |it: &&Symbol| {
        own(&it.name) == own(name)
            || piece
                .found
                .lines
                .is_some_and(|lines| overlap(lines, it.span()))
    };
    let near = cited.into_iter().flat_map(|file| {
        file.symbols
            .iter()
            .filter(is_near)
            .filter_map(|it| Heir::of(file, &it.name))
    });
    let likeness = |heir: Heir| {
        let text = checker
            .source(root, &path_of(root, &heir.file))
            .ok()?
            .text(Some(heir.lines))?;
        let [old, new] = [&before, &text]
            .map(|it| Vec::from_iter(it.lines().map(str::trim).filter(|it| !it.is_empty())));
        let likeness = similar::TextDiff::from_slices(&old, &new).ratio();
        let least = if own(&heir.name) == own(name) {
            LIKENESS.1
        } else {
            LIKENESS.0
        };
        (likeness >= least).then_some((likeness, heir))
    };
    let unlike = named(&namesakes);
    let like = near.chain(namesakes).filter_map(likeness);
    like.max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, heir)| heir)
        .ok_or(unlike)
}

/// With no old text to go by, the name must do.
fn only(mut namesakes: Vec<Heir>) -> Result<Heir, String> {
    let why = named(&namesakes);
    namesakes.pop().filter(|_| namesakes.is_empty()).ok_or(why)
}

fn named(namesakes: &[Heir]) -> String {
    let files = namesakes
        .iter()
        .take(MOST_FILES)
        .map(|it| escape::code(&it.file));
    match Vec::from_iter(files).join(", ") {
        files if files.is_empty() => "is gone: no file defines it now".to_owned(),
        files => format!(
            "is no longer in that file. One of that name, which may be another thing, is in {files}"
        ),
    }
}
