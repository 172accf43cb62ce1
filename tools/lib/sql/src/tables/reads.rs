//! The tables and columns that a query reads, with each `WITH` name and alias in its own scope.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, Ident, Query, Select, SelectItem, SetExpr, Statement, TableFactor, Visit, Visitor,
};

use super::scope::{Scope, parts};
use crate::compare;
use crate::dialect::Dialect;
use crate::lex::Token;

/// Words that parse as columns, and that a function may take as the part of a date or the name of a form.
const ARGUMENT_WORDS: &str = "century d day dayofweek dayofyear date datetime dd decade dow doy epoch hh hour isoweek isoyear m \
    microsecond mi millisecond minute mm mon month ms nanosecond q qtr quarter s second ss time w week wk y year yy yyyy \
    days hours minutes months seconds weeks years sunday monday tuesday wednesday thursday friday saturday nfc nfd nfkc nfkd";
/// The columns that an engine adds to a table.
const SYSTEM: &str = "cmax cmin ctid docid level oid rank rowid rownum sysdate tableoid xmax xmin";

/// A table that a query names.
pub struct TableRead {
    /// Its parts, as written and without quotes.
    pub name: Vec<String>,
    pub(super) line: usize,
    /// Whether a `*` takes all its columns.
    pub(super) is_starred: bool,
}

/// A name that may be a column.
pub(super) struct ColumnRead {
    pub name: String,
    pub line: usize,
    /// The tables that it may belong to.
    pub among: Vec<usize>,
    /// Whether it can be nothing but a column of one of them.
    pub is_sure: bool,
}

/// What a query or a script reads.
#[derive(Default)]
pub struct Reads {
    /// Each table once, in the order of the text.
    pub tables: Vec<TableRead>,
    pub(super) columns: Vec<ColumnRead>,
}

/// A query or a `SELECT` that is being walked.
#[derive(Default)]
struct Frame {
    /// The names of a query's `WITH`, each with its query.
    with: Vec<(String, *const Query)>,
    is_recursive: bool,
    /// How many of them can be seen from where the walk is.
    visible: usize,
    /// That of a `SELECT`. A query has that of its last one, for its `ORDER BY`.
    scope: Scope,
    is_hidden: bool,
    /// Whether it is a later part of a union, whose `ORDER BY` goes by the names of the first.
    follows_another: bool,
}

struct Walk<'a> {
    tokens: &'a [Token<'a>],
    dialect: Dialect,
    frames: Vec<Frame>,
    /// The tables that a script makes for itself.
    created: Vec<Vec<String>>,
    /// Whether names may be variables, as in a script or a lambda.
    has_variables: bool,
    /// How many calls of functions the walk is in.
    calls: usize,
    reads: Reads,
}

fn is_same(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

impl Reads {
    /// None if the tokens do not parse.
    pub fn of(tokens: &[Token], dialect: Dialect) -> Option<Reads> {
        compare::check_nesting(tokens).ok()?;
        let has_lambdas = matches!(
            dialect,
            Dialect::DuckDb | Dialect::Snowflake | Dialect::Unknown
        );
        let has_variables = tokens.iter().any(|it| {
            it.is_any(&[";", "|>", "CONNECT", "LAMBDA"])
                || (has_lambdas && it.is_any(&["->", ":", ":=", "FOR"]))
        });
        let mut walk = Walk {
            tokens,
            dialect,
            frames: Vec::new(),
            created: Vec::new(),
            has_variables,
            calls: 0,
            reads: Reads::default(),
        };
        compare::with_parser(tokens, dialect, |mut parser| {
            let _ = parser.parse_statements().ok()?.visit(&mut walk);
            Some(())
        })?;
        // The tree does not show the columns of `USING (…)` as expressions.
        for at in (0..tokens.len()).filter(|at| tokens[*at].is("USING")) {
            let names = tokens[at + 1..]
                .iter()
                .take_while(|it| !it.is(")"))
                .filter(|it| it.is_name());
            let among: Vec<usize> = (0..walk.reads.tables.len()).collect();
            let read = |name: &Token| ColumnRead {
                name: name.unquoted(dialect),
                line: name.line,
                among: among.clone(),
                is_sure: false,
            };
            walk.reads.columns.extend(names.map(read));
        }
        Some(walk.reads)
    }
}

impl Walk<'_> {
    /// The parser has the place of each token as its line.
    fn line(&self, name: &Ident) -> usize {
        self.tokens
            .get((name.span.start.line as usize).saturating_sub(1))
            .map_or(1, |it| it.line)
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.frames
            .iter()
            .rev()
            .filter(|it| !it.is_hidden)
            .map(|it| &it.scope)
    }

    /// Whether a name in `FROM` is that of a table, and not of a `WITH`, of an array in a row or of a file.
    fn is_table(&self, name: &[String]) -> bool {
        let is_defined = |frame: &Frame| {
            frame.with[..frame.visible]
                .iter()
                .any(|(it, _)| it.eq_ignore_ascii_case(&name[0]))
        };
        let is_row = |scope: &Scope| {
            scope
                .source(&name[0])
                .is_some_and(|it| it.name.as_deref() != Some(name))
        };
        match name {
            _ if name.iter().all(String::is_empty)
                || self.created.iter().any(|it| is_same(it, name)) =>
            {
                false
            }
            [_] => !self.frames.iter().any(is_defined),
            _ => self.dialect != Dialect::BigQuery || !self.scopes().any(is_row),
        }
    }

    fn table(&mut self, name: Vec<String>) -> Option<usize> {
        self.is_table(&name).then_some(())?;
        let known = self
            .reads
            .tables
            .iter()
            .position(|it| is_same(&it.name, &name));
        Some(known.unwrap_or_else(|| {
            self.reads.tables.push(TableRead {
                name,
                line: 0,
                is_starred: false,
            });
            self.reads.tables.len() - 1
        }))
    }

    /// The tables of a scope. The walk meets a column before the `FROM` that has its table, so they are noted ahead.
    fn resolve(&mut self, select: &Select) {
        let Some(last) = self.frames.len().checked_sub(1) else {
            return;
        };
        let is_starred = select.projection.iter().any(|it| {
            matches!(
                it,
                SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..)
            )
        });
        for at in 0..self.frames[last].scope.sources.len() {
            let Some(table) = self.frames[last].scope.sources[at]
                .name
                .clone()
                .and_then(|name| self.table(name))
            else {
                continue;
            };
            self.reads.tables[table].is_starred |= is_starred;
            self.frames[last].scope.sources[at].table = Some(table);
        }
    }

    fn column(&mut self, path: &[Ident]) {
        // A table's own name stands for its whole row.
        let whole = path
            .first()
            .filter(|_| path.len() == 1)
            .and_then(|name| self.scopes().find_map(|it| it.source(&name.value)?.table));
        if let Some(table) = whole {
            self.reads.tables[table].is_starred = true;
        }
        // `orders.net`, or `sales.orders.net`
        let qualified = path.windows(2).take(3).find_map(|pair| {
            Some((
                self.scopes()
                    .find_map(|it| it.source(&pair[0].value))?
                    .table,
                &pair[1],
            ))
        });
        let (name, among, is_sure) = match (qualified, path) {
            (Some((table, name)), _) => (name, Vec::from_iter(table), true),
            (None, [name, fields @ ..]) => {
                let word = name.value.to_lowercase();
                let is_closed = |scope: &Scope| {
                    !scope.is_open
                        && !scope.aliases.contains(&word)
                        && scope
                            .sources
                            .iter()
                            .all(|it| it.table.is_some() && it.alias != word)
                };
                let is_keyword = name.quote_style.is_none()
                    && ((self.calls > 0 && ARGUMENT_WORDS.split_whitespace().any(|it| it == word))
                        || crate::dialect::is_reserved(&word)
                        || word.starts_with("current_")
                        || word.starts_with("epoch_"));
                let among = self
                    .scopes()
                    .flat_map(|it| &it.sources)
                    .filter_map(|it| it.table)
                    .collect();
                (
                    name,
                    among,
                    fields.is_empty()
                        && !is_keyword
                        && !self.has_variables
                        && self.scopes().all(is_closed),
                )
            }
            (None, []) => return,
        };
        let word = name.value.to_lowercase();
        let is_system = word.starts_with(['_', '@'])
            || word.contains('$')
            || SYSTEM.split(' ').any(|it| it == word);
        if !among.is_empty() {
            self.reads.columns.push(ColumnRead {
                name: name.value.clone(),
                line: self.line(name),
                among,
                is_sure: is_sure && !is_system,
            });
        }
    }
}

impl Visitor for Walk<'_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if let Statement::CreateTable(table) = statement {
            self.created.push(parts(&table.name));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if let Some(outer) = self.frames.last_mut() {
            let own = std::ptr::from_ref(query);
            // DuckDB makes a subquery lateral by itself.
            outer.is_hidden = outer.scope.derived.contains(&own) && self.dialect != Dialect::DuckDb;
            if let Some(at) = outer
                .with
                .iter()
                .position(|(_, it)| *it == own)
                .filter(|_| !outer.is_recursive)
            {
                // Snowflake needs no RECURSIVE for a union to name itself.
                let may_recur = matches!(self.dialect, Dialect::Snowflake | Dialect::Unknown)
                    && matches!(*query.body, SetExpr::SetOperation { .. });
                outer.visible = at + usize::from(may_recur);
            }
        }
        let tables = query.with.iter().flat_map(|it| &it.cte_tables);
        let with: Vec<_> = tables
            .map(|it| {
                (
                    it.alias.name.value.clone(),
                    std::ptr::from_ref::<Query>(&it.query),
                )
            })
            .collect();
        let is_recursive =
            self.dialect == Dialect::Sqlite || query.with.as_ref().is_some_and(|it| it.recursive);
        self.frames.push(Frame {
            visible: with.len(),
            with,
            is_recursive,
            ..Frame::default()
        });
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.frames.pop();
        if let Some(outer) = self.frames.last_mut() {
            (outer.is_hidden, outer.visible) = (false, outer.with.len());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        // The scope of an earlier part of a union is not this one's.
        let follows_another = self.frames.last_mut().is_some_and(|query| {
            let earlier = std::mem::take(&mut query.scope);
            earlier.is_open || !earlier.sources.is_empty() || !earlier.aliases.is_empty()
        });
        self.frames.push(Frame {
            scope: Scope::of(select),
            follows_another,
            ..Frame::default()
        });
        self.resolve(select);
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, _: &Select) -> ControlFlow<()> {
        if let (Some(select), Some(query)) = (self.frames.pop(), self.frames.last_mut()) {
            query.scope = Scope {
                is_open: select.scope.is_open || select.follows_another,
                ..select.scope
            };
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table {
            name, args: None, ..
        } = factor
            && let Some(table) = self
                .table(parts(name))
                .filter(|it| self.reads.tables[*it].line == 0)
        {
            self.reads.tables[table].line = name
                .0
                .first()
                .and_then(|it| it.as_ident())
                .map_or(1, |it| self.line(it));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(path) => self.column(path),
            Expr::Function(_) => self.calls += 1,
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        self.calls -= usize::from(matches!(expression, Expr::Function(_)));
        ControlFlow::Continue(())
    }
}
