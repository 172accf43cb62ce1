//! What `sqlparser` adds: that the tokens are one query, what each name is, and how the expressions nest.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, Ident, ObjectName, Query, Select, SelectItem, TableFactor, UnaryOperator, Visit, Visitor,
};
use sqlparser::parser::{Parser, ParserOptions};
use sqlparser::tokenizer::{self, Location, Token as Theirs, TokenWithSpan, Tokenizer};

use crate::dialect::Dialect;
use crate::lex::{Kind, Token};

/// Past this a query is compared by its tokens alone: dropping a tree recurses once for each term of a chain.
const MOST_TOKENS: usize = 30_000;
const STACK_FOR_EACH_TOKEN: usize = 4096;

/// What a name is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Other,
    Table,
    TableAlias,
    ColumnAlias,
    /// A name alone, or one right after a table of this query.
    Column,
    /// The first part of `a.b`.
    Qualifier,
    /// A later part of `a.b.c`, which may be a key in JSON.
    Field,
}

impl Role {
    pub fn is_alias(self) -> bool {
        matches!(self, Role::TableAlias | Role::ColumnAlias)
    }
}

#[derive(Default)]
pub struct Tree {
    /// One for each token.
    pub roles: Vec<Role>,
    /// The nodes as they open and close, less brackets and literals. Flat, so that comparing two cannot overflow the stack.
    pub shape: Vec<u64>,
    tables: Vec<String>,
    /// The names that stand for rows of an array or a function, whose fields may be keys in JSON.
    others: Vec<String>,
    /// The second part of each `a.b`, with its first.
    qualified: Vec<(Ident, String)>,
}

/// The tree of some tokens, if they are exactly one query.
pub fn read(tokens: &[Token], dialect: Dialect) -> Option<Tree> {
    with_parser(tokens, dialect, |mut parser| {
        let query = parser
            .parse_query()
            .ok()
            .filter(|_| parser.peek_token_ref().token == Theirs::EOF)?;
        let mut tree = Tree {
            roles: vec![Role::Other; tokens.len()],
            ..Tree::default()
        };
        let _ = query.visit(&mut tree);
        for (name, qualifier) in std::mem::take(&mut tree.qualified) {
            if tree.tables.contains(&qualifier) && !tree.others.contains(&qualifier) {
                tree.mark(&name, Role::Column);
            }
        }
        Some(tree)
    })
}

/// Gives `read` a parser of the tokens, and a stack that their tree fits in.
pub fn with_parser<T>(
    tokens: &[Token],
    dialect: Dialect,
    read: impl FnOnce(Parser) -> Option<T>,
) -> Option<T> {
    (tokens.len() <= MOST_TOKENS).then_some(())?;
    let stack = STACK_FOR_EACH_TOKEN * tokens.len();
    let options =
        ParserOptions::new().with_trailing_commas(dialect.parser().supports_trailing_commas());
    let parser = Parser::new(dialect.parser())
        .with_recursion_limit(400)
        .with_options(options);
    let parse = || read(parser.with_tokens_with_locations(translate(tokens, dialect)?));
    if tokens.len() < 2000 {
        parse()
    } else {
        stacker::maybe_grow(stack, stack, parse)
    }
}

/// Our tokens as the parser's. Each gives its index as its line, which is how names in the tree lead back to tokens.
fn translate(tokens: &[Token], dialect: Dialect) -> Option<Vec<TokenWithSpan>> {
    let mut translated = Vec::with_capacity(tokens.len() * 2);
    for (index, token) in tokens.iter().enumerate() {
        let (text, here) = (token.text.as_ref(), Location::new(index as u64 + 1, 1));
        let theirs = match (token.kind, text) {
            (Kind::Word, _) => Theirs::make_word(text, None),
            (Kind::Quoted, _) => Theirs::make_word(&text[1..text.len() - 1], text.chars().next()),
            (Kind::Text, _) => Theirs::SingleQuotedString(String::new()),
            (Kind::Number, _) => Theirs::Number(text.to_owned(), false),
            (Kind::Placeholder, _) => Theirs::Placeholder("?".into()),
            (Kind::Symbol, ",") => Theirs::Comma,
            (Kind::Symbol, "(") => Theirs::LParen,
            (Kind::Symbol, ")") => Theirs::RParen,
            (Kind::Symbol, ".") => Theirs::Period,
            (Kind::Symbol, "=") => Theirs::Eq,
            (Kind::Symbol, _) => Tokenizer::new(dialect.parser(), text)
                .tokenize()
                .ok()
                .filter(|it| it.len() == 1)?
                .pop()?,
        };
        if token.spaced {
            translated.push(TokenWithSpan::wrap(Theirs::Whitespace(
                tokenizer::Whitespace::Space,
            )));
        }
        translated.push(TokenWithSpan::at(theirs, here, here));
    }
    Some(translated)
}

fn is_literal(mut expression: &Expr) -> bool {
    while let Expr::Nested(inner)
    | Expr::UnaryOp {
        op: UnaryOperator::Minus,
        expr: inner,
    } = expression
    {
        expression = inner;
    }
    matches!(expression, Expr::Value(_) | Expr::TypedString(_))
}

impl Tree {
    fn mark(&mut self, name: &Ident, role: Role) {
        if let Some(slot) = (name.span.start.line as usize)
            .checked_sub(1)
            .and_then(|index| self.roles.get_mut(index))
        {
            *slot = role;
        }
    }

    fn node(&mut self, kind: impl std::hash::Hash) -> ControlFlow<()> {
        self.shape.push(
            std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(kind),
        );
        ControlFlow::Continue(())
    }
}

impl Visitor for Tree {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        query
            .with
            .iter()
            .flat_map(|with| &with.cte_tables)
            .for_each(|table| self.mark(&table.alias.name, Role::Table));
        self.node("query")
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.node("end")
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                self.mark(alias, Role::ColumnAlias);
            }
        }
        self.node(select.projection.len())
    }

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        name.0
            .iter()
            .filter_map(|part| part.as_ident())
            .for_each(|part| self.mark(part, Role::Table));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        use TableFactor::*;
        if let Table {
            alias: Some(alias), ..
        }
        | Derived {
            alias: Some(alias), ..
        }
        | UNNEST {
            alias: Some(alias), ..
        }
        | Function {
            alias: Some(alias), ..
        }
        | TableFunction {
            alias: Some(alias), ..
        } = factor
        {
            self.mark(&alias.name, Role::TableAlias);
            // `FROM orders o, o.items i` is an array too.
            let is_array = match factor {
                Table { name, .. } if name.0.len() > 1 => name.0[0]
                    .as_ident()
                    .is_some_and(|it| self.tables.contains(&it.value.to_lowercase())),
                _ => false,
            };
            let is_table = matches!(factor, Table { args: None, .. } | Derived { .. }) && !is_array;
            if is_table {
                &mut self.tables
            } else {
                &mut self.others
            }
            .push(alias.name.value.to_lowercase());
        } else if let Table {
            name, args: None, ..
        } = factor
        {
            self.tables.extend(
                name.0
                    .last()
                    .and_then(|part| part.as_ident())
                    .map(|part| part.value.to_lowercase()),
            );
        }
        self.node(discriminant(factor))
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            _ if is_literal(expression) || matches!(expression, Expr::Nested(_)) => {
                return ControlFlow::Continue(());
            }
            Expr::BinaryOp { op, .. } => return self.node(op),
            Expr::Identifier(name) => self.mark(name, Role::Column),
            Expr::CompoundIdentifier(parts) if let [first, second, ..] = parts.as_slice() => {
                parts.iter().for_each(|part| self.mark(part, Role::Field));
                self.mark(first, Role::Qualifier);
                self.qualified
                    .push((second.clone(), first.value.to_lowercase()));
            }
            _ => {}
        }
        self.node(discriminant(expression))
    }

    fn post_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        if is_literal(expression) || matches!(expression, Expr::Nested(_)) {
            ControlFlow::Continue(())
        } else {
            self.node("end")
        }
    }
}
