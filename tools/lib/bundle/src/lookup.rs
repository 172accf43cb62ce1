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
            let rank = [
                id == wanted && !name.starts_with('.'),
                id == beside,
                id.ends_with(&ending),
            ]
            .iter()
            .position(|fits| *fits)?;
            let file = &self.files[position];
            Some((
                rank,
                !paths::id(file).ends_with(paths::id(name)),
                file.matches('/').count(),
                file.len(),
                position,
            ))
        });
        let (best, fits) = fitting.fold((None, 0), |(best, fits), it| {
            (Some(best.map_or(it, |best| it.min(best))), fits + 1)
        });
        if let Some((.., position)) = best {
            let matched = if wanted.contains('/') {
                Matched::Path
            } else {
                Matched::Name
            };
            return Some((position, matched, fits > 1 && matched == Matched::Name));
        }
        let whole = text::name_key(&wanted);
        let by_slug: Vec<usize> = namesakes
            .iter()
            .copied()
            .filter(|&it| text::name_key(&id(it)).ends_with(&whole))
            .collect();
        match by_slug[..] {
            [] => self.find_by_title(name),
            [only] => Some((only, Matched::Slug)),
            _ => None,
        }
        .map(|(position, matched)| (position, matched, false))
    }

    /// The one concept that has `name` for its title or an alias.
    fn find_by_title(&self, name: &str) -> Option<(usize, Matched)> {
        let only = self.titles().only(name)?;
        let is_title = self.titles().is_first(only, name);
        Some((
            only,
            if is_title {
                Matched::Title
            } else {
                Matched::Alias
            },
        ))
    }

    /// The file that a link to the missing `wanted` most likely meant.
    pub fn likely_target(&self, wanted: &str) -> Option<&str> {
        let name = paths::name(paths::id(wanted));
        let shared_ending = |file: &str| {
            paths::id(file)
                .rsplit('/')
                .zip(paths::id(wanted).rsplit('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let namesakes = self.names().all(name).into_iter().take(1000).rev();
        let namesake = namesakes.max_by_key(|&position| shared_ending(&self.files[position]));
        namesake
            .or_else(|| self.suggestions().nearest(name))
            .map(|position| self.files[position].as_str())
    }
}
