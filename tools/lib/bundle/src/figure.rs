//! Figures: links to a computation whose text is its result, and the comments that stand for such a link above a table.

use anyhow::{Context, Result, ensure};

use okf_text::paths;

use crate::links::split_href;

/// What the destination of a figure asks for, as in `by-region.md?year=2026#net&region=EU`.
#[derive(Debug, Default)]
pub struct Address {
    /// The value of each parameter.
    pub values: Vec<(String, String)>,
    pub column: Option<String>,
    /// The columns that pick a row, with their values.
    pub keys: Vec<(String, String)>,
}

fn pairs(written: &str) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::<(String, String)>::new();
    for pair in written.split('&').filter(|it| !it.is_empty()) {
        let (name, value) = pair
            .split_once('=')
            .with_context(|| format!("`{pair}`: expected NAME=VALUE"))?;
        let name = paths::decode(name).into_owned();
        let is_new = pairs.iter().all(|(other, _)| *other != name);
        ensure!(is_new, "`{name}` is given twice");
        pairs.push((name, paths::decode(value).into_owned()));
    }
    Ok(pairs)
}

impl Address {
    /// Reads what follows the path.
    pub fn read(href: &str) -> Result<Address> {
        let (_, rest) = split_href(href, false);
        let (query, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (column, keys) = fragment.split_once('&').unwrap_or((fragment, ""));
        let names_column = fragment.is_empty() || !(column.is_empty() || column.contains('='));
        ensure!(
            names_column,
            "`#{fragment}`: expected a column first, as in #net&region=EU"
        );
        Ok(Address {
            values: pairs(query.trim_start_matches('?'))?,
            column: (!column.is_empty()).then(|| paths::decode(column).into_owned()),
            keys: pairs(keys)?,
        })
    }
}

/// Names with their values, for people: `year = 2026, region = EU`.
pub fn in_words(pairs: &[(String, String)]) -> String {
    let spell = |(name, value): &(String, String)| format!("{name} = {value}");
    pairs.iter().map(spell).collect::<Vec<_>>().join(", ")
}
