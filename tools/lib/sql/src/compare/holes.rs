//! Placeholders, and the literals that may stand in their place.

use bigdecimal::BigDecimal;

use super::Unit;
use crate::contract::Parameter;
use crate::dialect::Dialect;
use crate::lex::{HOLE_END, HOLE_START, Kind, Token};
use crate::value::{self, Value};

/// The declared parameter that a placeholder names. `position` is that of a bare `?`, from 0.
pub fn parameter_of(placeholder: &str, position: usize, parameters: &[Parameter]) -> Option<usize> {
    let name = placeholder
        .strip_prefix(['@', ':', '$', '?', HOLE_START])?
        .trim_end_matches(HOLE_END);
    let index = if name.is_empty() {
        Some(position)
    } else {
        name.parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1))
    };
    index.filter(|index| *index < parameters.len()).or_else(|| {
        parameters
            .iter()
            .position(|parameter| parameter.name == name)
    })
}

/// For each token, the parameter that it stands for.
pub fn find(tokens: &[Token], parameters: &[Parameter]) -> Vec<Option<usize>> {
    let mut position = 0;
    let hole = |token: &Token| {
        let parameter = (token.kind == Kind::Placeholder)
            .then(|| parameter_of(&token.text, position, parameters))
            .flatten();
        // As in SQLite, a bare `?` comes after the highest parameter so far.
        position = parameter.map_or(position, |it| position.max(it + 1));
        parameter
    };
    tokens.iter().map(hole).collect()
}

pub fn is_same_placeholder(ours: &Unit, theirs: &Unit, dialect: Dialect) -> bool {
    // PostgreSQL has only numbered ones, so its drivers turn names into numbers.
    let is_numbered = dialect.lexes_like_postgres() && theirs.token.text.starts_with('$');
    ours.hole == theirs.hole
        && !ours.token.text.starts_with(HOLE_START)
        && (ours.token.text == theirs.token.text || is_numbered)
}

/// For each token, whether it is an item of `ORDER BY`, `GROUP BY` or `DISTINCT ON`, brackets and signs aside.
pub fn orderings(tokens: &[Token]) -> Vec<bool> {
    let (mut lists, mut starts_item) = (vec![false], false);
    let is_item = |(at, token): (usize, &Token)| {
        let follows = |texts: &[&str]| at > 0 && tokens[at - 1].is_any(texts);
        let (is_here, in_list) = (starts_item, lists.last() == Some(&true));
        if token.is("(") {
            starts_item |= follows(&["ROLLUP", "CUBE", "SETS"])
                || (follows(&["ON"]) && at > 1 && tokens[at - 2].is("DISTINCT"));
            lists.push(starts_item);
        } else if !token.is_any(&["+", "-"]) {
            if token.is(")") && lists.len() > 1 {
                lists.pop();
            } else if let Some(list) = lists
                .last_mut()
                .filter(|_| token.is_any(&["BY", "LIMIT", "HAVING", "SELECT", "WINDOW", "QUALIFY"]))
            {
                *list = token.is("BY");
            }
            starts_item = token.is("BY") || (token.is(",") && in_list);
        }
        is_here
    };
    tokens.iter().enumerate().map(is_item).collect()
}

/// The length of the literal at the front of `theirs`, if it equals `value` and means in the place of `ours[at]`
/// what the bound value would. The error is a remark to add to the refusal.
pub fn literal(
    value: &Value,
    ours: &[Unit],
    at: usize,
    theirs: &[Unit],
    dialect: Dialect,
) -> Result<usize, &'static str> {
    const COMPARES: [&str; 9] = ["=", "<>", "!=", "<", ">", "<=", ">=", "BETWEEN", "AND"];
    let (before, after) = (
        at.checked_sub(1).map(|it| ours[it].token),
        ours.get(at + 1).map(|it| it.token),
    );
    let (follows, precedes) = (
        |texts: &[&str]| before.is_some_and(|it| it.is_any(texts)),
        |texts: &[&str]| after.is_some_and(|it| it.is_any(texts)),
    );
    let precedes_operator =
        after.is_some_and(|it| it.kind == Kind::Symbol && !it.is_any(&[")", ","]));
    let in_list = || {
        ours[..at]
            .iter()
            .rev()
            .find(|it| {
                it.hole.is_none()
                    && !it.token.is(",")
                    && !matches!(it.token.kind, Kind::Text | Kind::Number)
                    && !it.token.is("(")
            })
            .is_some_and(|it| it.token.is("IN"))
    };
    let follows_arithmetic = before.is_some_and(|it| {
        it.kind == Kind::Symbol && !it.is_any(&["(", ","]) && !it.is_any(&COMPARES)
    });
    // Beside a comparison, and nothing else, the type of a literal gives way to that of the other side.
    let is_only_compared = !follows_arithmetic
        && (precedes(&COMPARES[..7]) || ((follows(&COMPARES) || in_list()) && !precedes_operator));
    let is_wrapped =
        theirs[0].token.is("(") && !follows(&["IN"]) && before.is_none_or(|it| !it.ends_operand());
    let mut tokens = theirs
        .iter()
        .skip(usize::from(is_wrapped))
        .map(|unit| unit.token)
        .peekable();
    let prefix = tokens.next_if(|it| {
        it.is_any(&[
            "-",
            "DATE",
            "TIMESTAMP",
            "DATETIME",
            "TIMESTAMPTZ",
            "NUMERIC",
            "BIGNUMERIC",
        ])
    });
    let token = tokens.next().ok_or("")?;
    let (is_negative, is_typed) = (prefix.is_some_and(|it| it.is("-")), |name: &str| {
        prefix.is_some_and(|it| it.is(name)) && dialect != Dialect::Sqlite
    });
    let number = (token.kind == Kind::Number && (prefix.is_none() || is_negative))
        .then(|| value::decimal(&token.text))
        .flatten()
        .map(|it| if is_negative { -it } else { it });
    let text = (token.kind == Kind::Text)
        .then(|| decode(&token.text, dialect))
        .flatten();
    let is_whole = token.text.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain_text = |spelled: &str| prefix.is_none() && text.as_deref() == Some(spelled);
    let is_equal = match value {
        Value::Null => prefix.is_none() && token.is("NULL"),
        Value::Boolean(truth) => {
            let as_number = matches!(dialect, Dialect::Sqlite | Dialect::MySql)
                && token.text == if *truth { "1" } else { "0" };
            prefix.is_none() && (token.is(if *truth { "TRUE" } else { "FALSE" }) || as_number)
        }
        Value::Integer(integer) => is_whole && number == Some(BigDecimal::from(*integer)),
        Value::Decimal(spelled) => {
            let is_typed_number = dialect == Dialect::BigQuery
                && is_typed("NUMERIC")
                && text.as_deref().and_then(value::decimal) == value::decimal(spelled);
            is_typed_number
                || (number.is_some()
                    && number == value::decimal(spelled)
                    && (is_only_compared
                        || token.text == spelled.trim_start_matches('-')
                        || dialect == Dialect::Sqlite))
        }
        Value::Text(spelled) => is_plain_text(spelled),
        Value::Time(kind, typed) => {
            [typed, &value.for_executor().to_string()]
                .into_iter()
                .any(|spelled| {
                    (is_typed(literal_type(kind, spelled, dialect))
                        && text.as_deref() == Some(spelled))
                        || is_plain_text(spelled)
                })
        }
    };
    let length = usize::from(is_wrapped) * 2 + usize::from(prefix.is_some()) + 1;
    match value {
        _ if !is_equal || (is_wrapped && !tokens.next().is_some_and(|it| it.is(")"))) => Err(""),
        _ if ours[at].in_ordering && !precedes_operator => {
            Err(" (here a literal would be the position of a column)")
        }
        _ if is_negative
            && !is_wrapped
            && (precedes(&["::", "^", "**", "!", "[", ".", "COLLATE"])
                || (dialect == Dialect::MySql && follows(&["^"]))) =>
        {
            Err(" (the sign would apply after the next operator)")
        }
        Value::Boolean(_)
            if token.kind == Kind::Word
                && ours[..at]
                    .iter()
                    .rev()
                    .find(|it| !it.token.is_any(&["(", "NOT", "DISTINCT", "FROM"]))
                    .is_some_and(|it| it.token.is("IS"))
                && (dialect == Dialect::Sqlite || !follows(&["FROM"])) =>
        {
            Err(" (IS TRUE is another operator)")
        }
        _ if token.kind == Kind::Text && after.is_some_and(|it| it.kind == Kind::Text) => {
            Err(" (two strings in a row would be joined)")
        }
        Value::Time("DATETIME" | "TIMESTAMP", _)
            if prefix.is_none() && cuts_strings_to_dates(dialect) && !precedes(&["::", "AS"]) =>
        {
            Err(" (beside a date, a string would lose its time)")
        }
        // dbt pastes its values in, so there the literal is what was sanctioned.
        Value::Decimal(_)
            if is_whole && !is_only_compared && !ours[at].token.text.starts_with(HOLE_START) =>
        {
            Err(" (a whole number would be divided as one)")
        }
        Value::Time(..)
            if prefix.is_none()
                && dialect != Dialect::Sqlite
                && !is_only_compared
                && !precedes(&["::", "AS"]) =>
        {
            Err(" (here a string is not a date)")
        }
        _ => Ok(length),
    }
}

fn cuts_strings_to_dates(dialect: Dialect) -> bool {
    !matches!(
        dialect,
        Dialect::Sqlite | Dialect::BigQuery | Dialect::MySql
    )
}

/// The keyword of a literal that keeps all of a date or time. In most engines a `TIMESTAMP` drops the zone.
fn literal_type(kind: &'static str, spelled: &str, dialect: Dialect) -> &'static str {
    match spelled.get(10..) {
        _ if kind == "DATE" || !cuts_strings_to_dates(dialect) => kind,
        Some(time) if time.contains(['Z', 'z', '+', '-']) => "TIMESTAMPTZ",
        _ => "TIMESTAMP",
    }
}

/// The value of a plain string literal. None if it has an escape beyond those for a quote and a backslash.
fn decode(literal: &str, dialect: Dialect) -> Option<String> {
    let quote = literal
        .chars()
        .next()
        .filter(|it| matches!(it, '\'' | '"'))?;
    let (mut chars, mut text) = (literal.get(1..literal.len() - 1)?.chars(), String::new());
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' if dialect == Dialect::Unknown => return None,
            '\\' if dialect.has_backslash_escapes() => {
                chars.next().filter(|it| matches!(it, '\\' | '\'' | '"'))?
            }
            _ if c == quote => chars
                .next()
                .filter(|it| *it == quote && dialect != Dialect::BigQuery)?,
            _ => c,
        });
    }
    Some(text)
}
