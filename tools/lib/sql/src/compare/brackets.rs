//! Dropping the brackets that change nothing in any engine.
//!
//! Engines rank their operators differently, so only the order that all of them share is used.

use super::{Role, Unit};
use crate::dialect::{Dialect, is_reserved};
use crate::lex::Kind;

/// How tightly an operator binds, or an expression holds together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Level {
    /// As a neighbour, the edge of a clause. As content, something that only a whole clause may go without brackets.
    Clause,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

const OPENS_CLAUSE: [&str; 12] = [
    "(", ",", "SELECT", "DISTINCT", "WHERE", "ON", "HAVING", "QUALIFY", "BY", "WHEN", "THEN",
    "ELSE",
];
const CLOSES_CLAUSE: [&str; 27] = [
    ")",
    ",",
    "AS",
    "FROM",
    "WHERE",
    "GROUP",
    "HAVING",
    "QUALIFY",
    "WINDOW",
    "ORDER",
    "LIMIT",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "JOIN",
    "LEFT",
    "RIGHT",
    "FULL",
    "INNER",
    "CROSS",
    "WHEN",
    "THEN",
    "ELSE",
    "END",
    "ASC",
    "DESC",
    "NULLS",
];
/// With one of these inside, the brackets hold a query, a row or a join, and are part of the syntax.
const NO_EXPRESSION: [&str; 12] = [
    ",",
    "SELECT",
    "WITH",
    "VALUES",
    "TABLE",
    "FROM",
    "JOIN",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "AS",
    "ORDER",
];

const ABOVE_AND: [&str; 12] = [
    "INTERVAL", "ANY", "ALL", "COLLATE", "DISTINCT", "FROM", "OVER", "->>", "&", "|", "~", "==",
];

/// Inner brackets go first, so that the outer ones are judged on what is then left inside them.
pub fn drop_redundant(units: Vec<Unit>, dialect: Dialect) -> Vec<Unit> {
    let mut kept: Vec<(Unit, Option<Level>)> = Vec::with_capacity(units.len());
    let (levels, mut open) = (operator_levels(&units), Vec::new());
    for (at, unit) in units.iter().enumerate() {
        if unit.token.is("(") {
            open.push(kept.len());
        } else if unit.token.is(")")
            && let Some(start) = open.pop()
            && is_redundant(
                &kept,
                start,
                units.get(at + 1).map(|next| (next, levels[at + 1])),
                dialect,
            )
        {
            kept.remove(start);
            continue;
        }
        kept.push((unit.clone(), levels[at]));
    }
    kept.into_iter().map(|(unit, _)| unit).collect()
}

fn operator_levels(units: &[Unit]) -> Vec<Option<Level>> {
    // For each open bracket or CASE, how many BETWEENs still wait for their AND.
    let mut waiting = vec![0usize];
    let level = |(at, unit): (usize, &Unit)| {
        let (token, before) = (unit.token, at.checked_sub(1).map(|it| units[it].token));
        if token.is_any(&["(", "CASE"]) {
            waiting.push(0);
        } else if token.is_any(&[")", "END"]) && waiting.len() > 1 {
            waiting.pop();
        }
        let betweens = waiting.last_mut()?;
        *betweens += usize::from(token.is("BETWEEN"));
        let closes_between = token.is("AND") && *betweens > 0;
        *betweens -= usize::from(closes_between);
        let is_infix_not =
            token.is("NOT") && before.is_some_and(|it| it.ends_operand() || it.is("IS"));
        let is_comparison = closes_between
            || is_infix_not
            || token.is_any(&[
                "=", "<>", "!=", "<", ">", "<=", ">=", "IS", "IN", "LIKE", "ILIKE", "BETWEEN",
            ]);
        let levels = [
            ("OR", Level::Or),
            ("AND", Level::And),
            ("NOT", Level::Not),
            ("+", Level::Sum),
            ("-", Level::Sum),
            ("*", Level::Product),
            ("/", Level::Product),
            ("%", Level::Product),
        ];
        if is_comparison {
            Some(Level::Comparison)
        } else {
            levels
                .iter()
                .find(|(text, _)| token.is(text))
                .map(|it| it.1)
        }
    };
    units.iter().enumerate().map(level).collect()
}

fn is_redundant(
    kept: &[(Unit, Option<Level>)],
    start: usize,
    next: Option<(&Unit, Option<Level>)>,
    dialect: Dialect,
) -> bool {
    let Some((before, before_level)) = start.checked_sub(1).map(|at| &kept[at]) else {
        return false;
    };
    let follows_is = start >= 2 && kept[start - 2].0.token.is_any(&["IS", "DISTINCT"]);
    let left = match before_level {
        _ if before.token.is_any(&["IN", "IS"]) || follows_is => return false,
        Some(level) => *level,
        None if before.token.is_any(&OPENS_CLAUSE) => Level::Clause,
        None => return false,
    };
    let inner = &kept[start + 1..];
    let Some(content) = content_level(inner, dialect) else {
        return false;
    };
    if inner.iter().all(|(unit, _)| {
        matches!(
            unit.token.kind,
            Kind::Number | Kind::Placeholder | Kind::Symbol
        )
    }) && inner[0].0.in_ordering
    {
        return false;
    }
    let right = match next {
        None => Level::Clause,
        Some((_, Some(level))) => level,
        Some((unit, None))
            if unit.token.is_any(&CLOSES_CLAUSE)
                || unit.role == Role::ColumnAlias && unit.token.kind != Kind::Text =>
        {
            Level::Clause
        }
        Some((unit, None)) => return content == Level::Atom && unit.token.is_any(&["::", "||"]),
    };
    // `(a - b) - c` is how `a - b - c` is read; comparisons do not chain in that way.
    let leans_left = content == right
        && matches!(
            content,
            Level::Or | Level::And | Level::Sum | Level::Product
        );
    (left == Level::Clause && right == Level::Clause)
        || (content > left && (content > right || leans_left))
}

/// The loosest operator outside any inner brackets. None if it is no expression.
fn content_level(inner: &[(Unit, Option<Level>)], dialect: Dialect) -> Option<Level> {
    let (mut loosest, mut depth, mut after_operand) = (Level::Atom, 0usize, false);
    let mut before: Option<&Unit> = None;
    for (unit, level) in inner {
        let token = unit.token;
        let (opens, is_outermost) = (token.is_any(&["(", "CASE"]), depth == 0);
        depth =
            (depth + usize::from(opens)).checked_sub(usize::from(token.is_any(&[")", "END"])))?;
        if !is_outermost {
            after_operand = true;
            continue;
        }
        let is_call = token.is("(") && before.is_some_and(|it| it.token.kind == Kind::Word);
        let is_typed_text = token.kind == Kind::Text
            && before.is_some_and(|it| it.token.is_any(&["DATE", "TIMESTAMP"]));
        let is_operand = opens
            || token.ends_operand()
            || token.is_any(&["CAST", "EXISTS", "CURRENT_DATE", "CURRENT_TIMESTAMP"]);
        let here = match level {
            _ if token.is_any(&NO_EXPRESSION)
                && !(token.is("FROM") && before.is_some_and(|it| it.token.is("DISTINCT"))) =>
            {
                return None;
            }
            Some(level) => *level,
            None if token.is_any(&[".", "::"]) || is_call || is_typed_text => Level::Atom,
            // Two operands in a row have an operator between them that we do not know, such as DIV.
            None if is_operand
                && !after_operand
                && !(token.kind == Kind::Word && token.is_any(&["BINARY", "PRIOR"])) =>
            {
                Level::Atom
            }
            // However engines rank these among themselves, all rank them above AND.
            None if is_operand || token.is_any(&ABOVE_AND) => Level::Not,
            None if token.is("||") && !matches!(dialect, Dialect::MySql | Dialect::Unknown) => {
                Level::Not
            }
            None => Level::Clause,
        };
        if here < loosest {
            loosest = here;
        }
        after_operand = level.is_none()
            && (is_operand || (token.kind == Kind::Word && !is_reserved(&token.text)));
        before = Some(unit);
    }
    (depth == 0 && !inner.is_empty()).then_some(loosest)
}
