//! Whether the figure about to be shown is the result of the run.

use okf_text::yaml::Node;

use crate::value::decimal;

fn cells(node: &Node) -> Option<Vec<&Node>> {
    match node {
        Node::List(items) => Some(items.iter().collect()),
        Node::Map(entries) => Some(entries.iter().map(|(_, value)| value).collect()),
        _ => None,
    }
}

/// The one figure of a result: a scalar, or the first cell of its only row.
pub fn of(result: &Node) -> Result<&Node, String> {
    let Some(outer) = cells(result) else {
        return Ok(result);
    };
    match outer.as_slice() {
        [] => Err("the result has no rows".into()),
        [first, ..] if cells(first).is_none() => Ok(first),
        [row] => of(row),
        rows => Err(format!(
            "the result has {} rows, so it is not one figure",
            rows.len()
        )),
    }
}

/// A figure as it is printed.
pub fn show(figure: &Node) -> String {
    if let Node::Text(text) = figure {
        text.clone()
    } else {
        serde_json::to_string(figure).unwrap_or_default()
    }
}

fn is_equal(a: &Node, b: &Node) -> bool {
    match (a, b) {
        (Node::Text(a) | Node::Literal(a), Node::Text(b) | Node::Literal(b)) => {
            a == b || decimal(a).is_some_and(|a| Some(a) == decimal(b))
        }
        (Node::List(a), Node::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b))
        }
        (Node::Map(x), Node::Map(y)) => {
            x.len() == y.len()
                && x.iter().all(|(key, value)| {
                    y.iter()
                        .any(|(name, other)| name == key && is_equal(value, other))
                })
        }
        _ => a == b,
    }
}

/// Compares as exact decimals. A list or an object must be the whole result.
pub fn check(shown: &Node, result: &Node) -> Result<(), String> {
    let figure = if cells(shown).is_some() {
        result
    } else {
        of(result)?
    };
    if is_equal(shown, figure) {
        return Ok(());
    }
    let is_dressed = shown.text().is_some_and(|it| decimal(it).is_none())
        && figure.text().and_then(decimal).is_some();
    let short = |node| okf_text::text::shorten(&show(node), 80).into_owned();
    Err(format!(
        "the figure is {}, but the run gave {}{}",
        short(shown),
        short(figure),
        if is_dressed {
            " (give it as a plain decimal)"
        } else {
            ""
        }
    ))
}
