//! Whether executed SQL is the sanctioned SQL. Both the tokens and the trees must agree.

mod brackets;
mod holes;
mod names;
mod tree;

pub use tree::with_parser;

use okf_text::limits;

use crate::contract::Parameter;
use crate::dialect::{Dialect, is_reserved};
use crate::lex::{Kind, Token};
use crate::value::Value;
pub use holes::{find as find_holes, parameter_of};
use tree::Role;

/// A token with what is known of its place in the query.
#[derive(Clone, Debug)]
struct Unit<'a> {
    token: &'a Token<'a>,
    role: Role,
    /// Whether its case matters, though it is a bare word.
    is_exact: bool,
    /// Whether a whole number here would be taken for the position of a column.
    in_ordering: bool,
    /// The parameter that it stands for.
    hole: Option<usize>,
}

/// What the two queries were compared under.
pub struct Comparison<'a> {
    pub dialect: Dialect,
    pub parameters: &'a [Parameter],
    /// The claimed value of each parameter.
    pub values: &'a [Value],
}

/// Fails if brackets nest past the limit.
pub fn check_nesting(tokens: &[Token]) -> Result<(), String> {
    let step = |token: &Token| {
        isize::from(token.is_any(&["(", "[", "CASE"]))
            - isize::from(token.is_any(&[")", "]", "END"]))
    };
    let mut depths = tokens.iter().scan(0, |depth, token| {
        Some((*depth + step(token)).max(0)).inspect(|next| *depth = *next)
    });
    if depths.any(|depth| depth > limits::NESTING as isize) {
        Err(limits::too_deep())
    } else {
        Ok(())
    }
}

impl Comparison<'_> {
    /// The parameters whose placeholders were left for the engine to bind, or else the first difference.
    pub fn run(&self, sanctioned: &[Token], executed: &[Token]) -> Result<Vec<usize>, String> {
        // Where either does not parse, nothing is known of its names, and only the plainest respellings pass.
        let Some(ours) = tree::read(sanctioned, self.dialect) else {
            return self.align(&self.units(sanctioned, None), &self.units(executed, None));
        };
        let Some(theirs) = tree::read(executed, self.dialect) else {
            self.align(&self.units(sanctioned, None), &self.units(executed, None))?;
            return Err("the executed SQL is not one query".into());
        };
        let symbolic = self.align(
            &self.units(sanctioned, Some(&ours.roles)),
            &self.units(executed, Some(&theirs.roles)),
        )?;
        if ours.shape == theirs.shape {
            Ok(symbolic)
        } else {
            Err("its brackets group the same words differently".into())
        }
    }

    fn units<'a>(&self, tokens: &'a [Token<'a>], roles: Option<&[Role]>) -> Vec<Unit<'a>> {
        let (holes, orderings) = (
            holes::find(tokens, self.parameters),
            holes::orderings(tokens),
        );
        let exact = names::exact_words(tokens, roles, self.dialect);
        let unit = |at: usize| Unit {
            token: &tokens[at],
            role: roles.map_or(Role::Other, |it| it[at]),
            is_exact: exact[at],
            in_ordering: orderings[at],
            hole: holes[at],
        };
        let is_optional = |at: usize| {
            let (before, is_join) = (
                &tokens[at.saturating_sub(1)],
                tokens.get(at + 1).is_some_and(|it| it.is("JOIN")),
            );
            // In MySQL, FULL is an alias.
            let is_side = before.is_any(&["LEFT", "RIGHT"])
                || (before.is("FULL")
                    && !matches!(self.dialect, Dialect::MySql | Dialect::Unknown));
            let is_inner = tokens[at].is("INNER")
                && !before.is_any(&["AS", ".", "LEFT", "RIGHT", "FULL", "CROSS", "OUTER"])
                && !names::is_risky_alias(&before.text);
            is_join && roles.is_some() && (is_inner || (tokens[at].is("OUTER") && is_side))
        };
        let units = (0..tokens.len())
            .filter(|at| !is_optional(*at))
            .map(unit)
            .collect();
        if roles.is_some() {
            brackets::drop_redundant(units, self.dialect)
        } else {
            units
        }
    }

    fn align(&self, ours: &[Unit], theirs: &[Unit]) -> Result<Vec<usize>, String> {
        let (mut a, mut b, mut symbolic) = (0, 0, Vec::new());
        loop {
            let (left, right) = match (ours.get(a), theirs.get(b)) {
                (None, None) => return Ok(symbolic),
                (Some(left), Some(right)) => (left, right),
                (left, right) => return Err(difference(left, right, theirs.last())),
            };
            let (left_step, right_step) = match left.hole {
                Some(parameter) if holes::is_same_placeholder(left, right, self.dialect) => {
                    symbolic.push(parameter);
                    (1, 1)
                }
                Some(parameter) => {
                    let length = holes::literal(
                        &self.values[parameter],
                        ours,
                        a,
                        &theirs[b..],
                        self.dialect,
                    );
                    let expected = || {
                        format!(
                            "{} or the value {}",
                            left.token
                                .text
                                .trim_matches([crate::lex::HOLE_START, crate::lex::HOLE_END]),
                            self.values[parameter]
                        )
                    };
                    (
                        1,
                        length.map_err(|why| {
                            format!(
                                "line {}: expected {}, found {}{why}",
                                right.token.line,
                                expected(),
                                shown(right)
                            )
                        })?,
                    )
                }
                None if left.token.is("AS") && is_bare_alias(ours.get(a + 1), right) => (1, 0),
                None if right.token.is("AS") && is_bare_alias(theirs.get(b + 1), left) => (0, 1),
                None => names::same(&ours[a..], &theirs[b..], self.dialect)
                    .ok_or_else(|| difference(Some(left), Some(right), None))?,
            };
            (a, b) = (a + left_step, b + right_step);
        }
    }
}

/// Whether one query has `AS alias` where the other has the alias alone, and that could be nothing but an alias.
fn is_bare_alias(after_as: Option<&Unit>, alone: &Unit) -> bool {
    let is_plain = alone.token.kind == Kind::Quoted
        || (alone.token.kind == Kind::Word
            && !is_reserved(&alone.token.text)
            && !names::is_risky_alias(&alone.token.text));
    is_plain && alone.role.is_alias() && after_as.is_some_and(|it| it.role == alone.role)
}

fn shown(unit: &Unit) -> String {
    okf_text::text::shorten(&unit.token.text, 60).into_owned()
}

fn difference(expected: Option<&Unit>, found: Option<&Unit>, last: Option<&Unit>) -> String {
    let name = |unit: Option<&Unit>| unit.map_or("the end of the query".to_owned(), shown);
    format!(
        "line {}: expected {}, found {}",
        found.or(last).map_or(1, |it| it.token.line),
        name(expected),
        name(found)
    )
}
