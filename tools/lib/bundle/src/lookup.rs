//! Finding a file by its name, as `[[wiki links]]` do, and guessing what a broken link meant.

use okf_text::{paths, text};
use serde::Serialize;

use crate::Bundle;

/// What a link by name matched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Matched {
    Path,
    Name,
    Slug,
    Title,
    Alias,
}

/// How well a file fits a name. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether the name is its path from the root, its path from the page, or only the end of its path.
    rank: usize,
    differs_in_case: bool,
    depth: usize,
    length: usize,
    position: usize,
}

impl Bundle {
    /// The file that `name` means to a page in `folder`, how it matched, and whether others fitted as well.
    pub(crate) fn find_by_name(&self, folder: &str, name: &str) -> Option<(usize, Matched, bool)> {
        let wanted = text::fold_case(paths::id(name).trim_start_matches('/'));
        let namesakes = self.names().all(paths::name(&wanted));
        let id = |position: usize| text::fold_case(paths::id(&self.files[position]));
        let beside = paths::join(&text::fold_case(folder), &wanted);
        let ending = format!("/{wanted}");
        let fitting = namesakes.iter().filter_map(|&position| {
            let id = id(position);
            let fits = [
                id == wanted && !name.starts_with('.'),
                id == beside,
                id.ends_with(&ending),
            ];
            let file = &self.files[position];
            Some(Fit {
                rank: fits.iter().position(|fits| *fits)?,
                differs_in_case: !paths::id(file).ends_with(paths::id(name)),
                depth: file.matches('/').count(),
                length: file.len(),
                position,
            })
        });
        let mut fits = 0;
        if let Some(best) = fitting.inspect(|_| fits += 1).min() {
            return Some(match wanted.contains('/') {
                true => (best.position, Matched::Path, false),
                false => (best.position, Matched::Name, fits > 1),
            });
        }
        let whole = text::name_key(&wanted);
        let has_slug = |position: &usize| text::name_key(&id(*position)).ends_with(&whole);
        let by_slug: Vec<usize> = namesakes.iter().copied().filter(has_slug).collect();
        let (position, matched) = match by_slug[..] {
            [] => self.find_by_title(name)?,
            [only] => (only, Matched::Slug),
            _ => return None,
        };
        Some((position, matched, false))
    }

    /// The one concept that has `name` for its title or an alias.
    fn find_by_title(&self, name: &str) -> Option<(usize, Matched)> {
        let only = self.titles().only(name)?;
        match self.titles().is_first(only, name) {
            true => Some((only, Matched::Title)),
            false => Some((only, Matched::Alias)),
        }
    }

    /// The file that a link to the missing `wanted` most likely meant.
    pub fn likely_target(&self, wanted: &str) -> Option<&str> {
        let name = paths::name(paths::id(wanted));
        let shared_ending = |file: &str| {
            let [own, other] = [file, wanted].map(|path| paths::id(path).rsplit('/'));
            own.zip(other).take_while(|(a, b)| a == b).count()
        };
        let namesakes = self.names().all(name).into_iter().take(1000).rev();
        let namesake = namesakes.max_by_key(|&position| shared_ending(&self.files[position]));
        namesake
            .or_else(|| self.suggestions().nearest(name))
            .map(|position| self.files[position].as_str())
    }
}
