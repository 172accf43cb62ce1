//! What the query of a view or a model says of its result.

use okf_sql::Dialect;
use okf_sql::lex::Token;
use okf_sql::tables::Reads;

use crate::ddl::cursor::{Cursor, outermost, split_list};
use crate::model::Name;

/// How many `SELECT * FROM name` are followed to the `WITH` that has the columns.
const MOST_STEPS: usize = 20;

/// A column of a query's result.
pub struct Output {
    pub name: String,
    /// The column that it is a plain copy of.
    pub copies: Option<String>,
}

/// The tables that a query reads.
pub fn tables(query: &[Token], dialect: Dialect) -> Vec<Name> {
    // `WITH NO DATA` and `WITH CHECK OPTION` belong to the view.
    let end = outermost(query)
        .find(|at| *at > 0 && query[*at].is("WITH"))
        .unwrap_or(query.len());
    Reads::of(&query[..end], dialect)
        .into_iter()
        .flat_map(|it| it.tables)
        .map(|it| it.name)
        .collect()
}

fn output(item: &[Token], dialect: Dialect) -> Option<Output> {
    let name = |token: &Token| Cursor::new(std::slice::from_ref(token), dialect).word();
    let is_path = |tokens: &[Token]| {
        tokens.iter().enumerate().all(|(at, it)| {
            if at % 2 == 0 {
                it.is_name()
            } else {
                it.is(".")
            }
        })
    };
    let (last, before) = item.split_last()?;
    let source = match before {
        _ if is_path(item) => item,
        [source @ .., keyword] if keyword.is("AS") => source,
        [.., end]
            if end.ends_operand()
                && last.ends_operand()
                && last.spaced
                && !last.is("END")
                && !before.iter().any(|it| it.is_any(&["::", "INTERVAL"])) =>
        {
            before
        }
        _ => return None,
    };
    Some(Output {
        name: name(last)?,
        copies: source.last().filter(|_| is_path(source)).and_then(name),
    })
}

/// The columns that a query names, and whether those are all.
pub fn outputs(whole: &[Token], dialect: Dialect) -> (Vec<Output>, bool) {
    let mut query = whole;
    for _ in 0..MOST_STEPS {
        let Some(start) = outermost(query).find(|at| query[*at].is("SELECT")) else {
            query = Cursor::new(query, dialect).group().unwrap_or_default();
            continue;
        };
        let mut cursor = Cursor::new(&query[start + 1..], dialect);
        if cursor.take("DISTINCT") && cursor.take("ON") {
            cursor.group();
        }
        let rest = cursor.rest();
        let ends = |at: &usize| {
            rest[*at].is_any(&["FROM", "UNION", "WHERE"])
                && !(*at > 0 && rest[at - 1].is("DISTINCT"))
        };
        let (list, after) = rest.split_at(outermost(rest).find(ends).unwrap_or(rest.len()));
        if let ([star], [_, name]) = (list, after)
            && star.is("*")
            && let Some(at) = outermost(whole).find(|at| {
                whole[*at].is(&name.text) && whole.get(at + 1).is_some_and(|it| it.is("AS"))
            })
        {
            query = Cursor::new(&whole[at + 2..], dialect)
                .group()
                .unwrap_or_default();
            continue;
        }
        let items: Vec<Option<Output>> = split_list(list)
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(|item| output(item, dialect))
            .collect();
        let is_complete =
            items.iter().all(Option::is_some) && !list.iter().any(|it| it.is("COLUMNS"));
        return (items.into_iter().flatten().collect(), is_complete);
    }
    (Vec::new(), false)
}
