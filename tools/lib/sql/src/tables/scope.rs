//! The names that one `SELECT` brings into view.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, ObjectName, Query, Select, SelectItem, TableFactor, TableWithJoins, visit_expressions,
};

/// Something in `FROM`.
pub struct Source {
    /// What a column is qualified with, in lower case.
    pub alias: String,
    /// Its name, if it may be a table with the columns that the catalogue gives it.
    pub name: Option<Vec<String>>,
    /// Its place among the tables that are read, once it is known to be one.
    pub table: Option<usize>,
}

#[derive(Default)]
pub struct Scope {
    pub sources: Vec<Source>,
    /// The names that the select list makes, which some engines let the rest of the query use.
    pub aliases: Vec<String>,
    /// Whether names come from somewhere that is not followed.
    pub is_open: bool,
    /// The subqueries in `FROM`, which cannot see their neighbours.
    pub derived: Vec<*const Query>,
}

/// The parts of a name, without their quotes.
pub fn parts(name: &ObjectName) -> Vec<String> {
    name.0
        .iter()
        .filter_map(|part| part.as_ident())
        .map(|it| it.value.clone())
        .collect()
}

/// Visits an expression and all within it. It takes a `dyn`, since each type of visitor compiles the whole walk again.
fn each_within(expression: &Expr, visit: &mut dyn FnMut(&Expr)) {
    let _ = visit_expressions(expression, |it| {
        visit(it);
        ControlFlow::<()>::Continue(())
    });
}

fn mentions(expression: &Expr, name: &str) -> bool {
    let mut found = false;
    each_within(expression, &mut |it| {
        found |= matches!(it, Expr::Identifier(it) if it.value.eq_ignore_ascii_case(name));
    });
    found
}

impl Scope {
    pub fn of(select: &Select) -> Scope {
        let mut scope = Scope {
            is_open: !select.lateral_views.is_empty(),
            ..Scope::default()
        };
        select.from.iter().for_each(|from| scope.add_joined(from));
        for item in &select.projection {
            // In `SUM(net) AS net` the first `net` must be a column.
            if let SelectItem::ExprWithAlias { expr, alias } = item
                && !mentions(expr, &alias.value)
            {
                scope.aliases.push(alias.value.to_lowercase());
            }
            match item {
                // PostgreSQL names a column after its function.
                SelectItem::UnnamedExpr(expression) => {
                    each_within(expression, &mut |it| {
                        if let Expr::Function(function) = it {
                            scope.aliases.extend(
                                parts(&function.name).pop().map(|name| name.to_lowercase()),
                            );
                        }
                    });
                }
                // The parser is not given the text of a string, which MySQL takes for an alias.
                SelectItem::ExprWithAlias { alias, .. } => scope.is_open |= alias.value.is_empty(),
                _ => {}
            }
        }
        scope
    }

    fn add_joined(&mut self, from: &TableWithJoins) {
        self.add(&from.relation);
        from.joins.iter().for_each(|join| self.add(&join.relation));
    }

    fn add(&mut self, factor: &TableFactor) {
        let (alias, name) = match factor {
            TableFactor::Table {
                name, alias, args, ..
            } => {
                let name = parts(name);
                let called = alias
                    .as_ref()
                    .map(|it| it.name.value.clone())
                    .or(name.last().cloned());
                let is_plain =
                    args.is_none() && alias.as_ref().is_none_or(|it| it.columns.is_empty());
                (called, is_plain.then_some(name))
            }
            TableFactor::Derived {
                lateral,
                subquery,
                alias,
                ..
            } => {
                self.derived
                    .extend((!lateral).then_some(std::ptr::from_ref::<Query>(subquery)));
                (alias.as_ref().map(|it| it.name.value.clone()), None)
            }
            TableFactor::NestedJoin {
                table_with_joins,
                alias: None,
            } => return self.add_joined(table_with_joins),
            TableFactor::UNNEST { alias, .. } | TableFactor::Function { alias, .. } => {
                (alias.as_ref().map(|it| it.name.value.clone()), None)
            }
            _ => (None, None),
        };
        self.sources.push(Source {
            alias: alias.unwrap_or_default().to_lowercase(),
            name,
            table: None,
        });
    }

    pub fn source(&self, alias: &str) -> Option<&Source> {
        self.sources
            .iter()
            .find(|it| it.alias == alias.to_lowercase())
    }
}
