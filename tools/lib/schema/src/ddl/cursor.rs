//! Walking the tokens of one statement.

use okf_sql::Dialect;
use okf_sql::lex::{Kind, Token};

use crate::model::Name;

/// The positions of the tokens that lie in no brackets, those of the outermost brackets included.
pub fn outermost<'a>(tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
    let (mut depth, mut angles) = (0usize, 0usize);
    (0..tokens.len()).filter(move |at| {
        let token = &tokens[*at];
        // As in `STRUCT<a INT64, b STRING>`. An engine's lexer may join the last of these with its neighbours.
        if token.is("<") && *at > 0 && tokens[at - 1].is_any(&["ARRAY", "STRUCT", "MAP", "RANGE"]) {
            angles += 1;
        } else if token.kind == Kind::Symbol {
            angles = angles.saturating_sub(token.text.matches('>').count());
        }
        depth = depth.saturating_sub(usize::from(token.is_any(&[")", "]"])));
        let is_outermost = depth == 0 && angles == 0;
        depth += usize::from(token.is_any(&["(", "["]));
        is_outermost
    })
}

/// The items between the outermost commas.
pub fn split_list<'a>(tokens: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let mut start = 0;
    let ends = outermost(tokens)
        .filter(|at| tokens[*at].is(","))
        .chain((!tokens.is_empty()).then_some(tokens.len()));
    ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end])
        .collect()
}

/// Tokens as they were spelled, on one line.
pub fn spell(tokens: &[Token]) -> String {
    let pieces = tokens
        .iter()
        .flat_map(|it| [if it.spaced { " " } else { "" }, &it.text]);
    pieces.collect::<String>().trim().to_owned()
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    pub dialect: Dialect,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>], dialect: Dialect) -> Cursor<'a> {
        Cursor { tokens, dialect }
    }

    pub fn rest(&self) -> &'a [Token<'a>] {
        self.tokens
    }

    pub fn advance(&mut self, count: usize) -> &'a [Token<'a>] {
        let (passed, rest) = self.tokens.split_at(count.min(self.tokens.len()));
        self.tokens = rest;
        passed
    }

    /// Passes one token, or all that is in the brackets which open here.
    pub fn step(&mut self) {
        if self.group().is_none() {
            self.advance(1);
        }
    }

    pub fn is_at(&self, words: &[&str]) -> bool {
        self.tokens.first().is_some_and(|it| it.is_any(words))
    }

    /// Passes these keywords, if they all come next.
    pub fn take(&mut self, phrase: &str) -> bool {
        let mut words = phrase.split(' ').enumerate();
        let fits = words.all(|(at, word)| self.tokens.get(at).is_some_and(|token| token.is(word)));
        self.advance(if fits { phrase.split(' ').count() } else { 0 });
        fits
    }

    /// Passes the first of these phrases that comes next.
    pub fn take_any<'p>(&mut self, phrases: &[&'p str]) -> Option<&'p str> {
        phrases.iter().copied().find(|phrase| self.take(phrase))
    }

    /// Passes these keywords. None if they do not come next.
    pub fn require(&mut self, phrase: &str) -> Option<()> {
        self.take(phrase).then_some(())
    }

    /// How many tokens lie ahead of the next such word.
    pub fn distance_to(&self, word: &str) -> Option<usize> {
        self.tokens.iter().position(|token| token.is(word))
    }

    /// Whether one of these words is yet to come.
    pub fn has_any(&self, words: &[&str]) -> bool {
        self.tokens.iter().any(|token| token.is_any(words))
    }

    /// A cursor over each item of the list that is left.
    pub fn items(self) -> impl Iterator<Item = Cursor<'a>> {
        let items = split_list(self.tokens).into_iter();
        items.map(move |item| Cursor::new(item, self.dialect))
    }

    /// A cursor over each item of the list in the brackets that open here.
    pub fn group_items(&mut self) -> Option<impl Iterator<Item = Cursor<'a>> + use<'a>> {
        Some(Cursor::new(self.group()?, self.dialect).items())
    }

    /// What is in the brackets that open here.
    pub fn group(&mut self) -> Option<&'a [Token<'a>]> {
        self.is_at(&["("]).then_some(())?;
        let end = outermost(self.tokens)
            .nth(1)
            .filter(|at| self.tokens[*at].is(")"))?;
        Some(&self.advance(end + 1)[1..end])
    }

    /// One name, as the engine stores it. SQLite also takes a string for one.
    pub fn word(&mut self) -> Option<String> {
        let takes_strings = matches!(self.dialect, Dialect::Sqlite | Dialect::MySql);
        let is_name =
            |token: &&Token| token.is_name() || (takes_strings && token.kind == Kind::Text);
        let token = self.tokens.first().filter(is_name)?;
        self.advance(1);
        let is_folded = token.kind == Kind::Word && self.dialect == Dialect::Postgres;
        Some(if is_folded {
            token.text.to_ascii_lowercase()
        } else {
            token.unquoted(self.dialect)
        })
    }

    /// A name with its qualifiers.
    pub fn name(&mut self) -> Option<Name> {
        let mut name = vec![self.word()?];
        if self.dialect == Dialect::BigQuery {
            // A project may have hyphens, and one pair of quotes may hold all parts.
            let touches = |token: &&Token| !token.spaced && !token.is_any(&["(", ")", ","]);
            let touching = self.advance(self.tokens.iter().take_while(touches).count());
            name.extend(touching.iter().map(|token| token.unquoted(self.dialect)));
            return Some(name.concat().split('.').map(str::to_owned).collect());
        }
        while self.take(".") {
            name.push(self.word()?);
        }
        Some(name)
    }

    /// The names in the brackets that open here. None if an item is an expression.
    pub fn names(&mut self) -> Option<Vec<String>> {
        let first = |item: &'a [Token<'a>]| {
            let is_call = item.get(1).is_some_and(|it| it.is("("))
                && !item.get(2).is_some_and(|it| it.kind == Kind::Number);
            Cursor::new(item, self.dialect).word().filter(|_| !is_call)
        };
        let mut ahead = *self;
        let names = split_list(ahead.group()?).into_iter().map(first).collect();
        *self = ahead;
        names
    }

    /// The string that comes next.
    pub fn text(&mut self) -> Option<String> {
        let token = self.tokens.first().filter(|it| it.kind == Kind::Text)?;
        self.advance(1);
        Some(token.unquoted(self.dialect))
    }

    /// A comment as MySQL, Snowflake or BigQuery spell it.
    pub fn comment(&mut self) -> Option<String> {
        if self.take("COMMENT") {
            self.take("=");
            return self.text();
        }
        self.require("OPTIONS")?;
        let mut options = self.group_items()?;
        options.find_map(|mut option| option.take("description =").then(|| option.text())?)
    }
}
