//! Cutting a dump into statements, less what only its client understands and the rows that it holds.

use crate::dialect::Dialect;
use crate::lex::{self, Kind, Token};

/// One statement of a script.
pub struct Statement<'a> {
    pub line: usize,
    /// Of one that holds rows, only the first few.
    pub tokens: Vec<Token<'a>>,
    /// Why its end could not be found.
    pub fault: Option<&'static str>,
}

/// The statements of a script, in order.
pub struct Script<'a> {
    rest: &'a str,
    dialect: Dialect,
    line: usize,
    /// MySQL's client lets a script choose what ends a statement.
    delimiter: &'a str,
    /// Whether this is within `/*!50001 … */`, which MySQL runs.
    is_versioned: bool,
}

impl<'a> Script<'a> {
    /// Starts at the top of a text.
    pub fn new(text: &'a str, dialect: Dialect) -> Script<'a> {
        Script {
            rest: text.trim_start_matches('\u{feff}'),
            dialect,
            line: 1,
            delimiter: ";",
            is_versioned: false,
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(length);
        (self.rest, self.line) = (
            rest,
            self.line + passed.bytes().filter(|byte| *byte == b'\n').count(),
        );
        passed
    }

    /// Passes over this line, and those after it up to the first that `stops`.
    fn skip_lines(&mut self, stops: impl Fn(&str) -> bool) {
        let lines = self
            .rest
            .split_inclusive('\n')
            .enumerate()
            .take_while(|(at, line)| *at == 0 || !stops(line));
        self.advance(lines.map(|(_, line)| line.len()).sum());
    }

    /// Passes over what is meant for the client, and says whether there was any.
    fn skip_directive(&mut self, is_between_statements: bool) -> bool {
        let is_mysql = self.dialect == Dialect::MySql;
        // DDL that was copied from a web page has no-break spaces.
        if let Some(space) = self
            .rest
            .chars()
            .next()
            .filter(|it| it.is_whitespace() && !it.is_ascii())
        {
            self.advance(space.len_utf8());
        } else if is_between_statements && self.rest.starts_with('\\') {
            self.skip_lines(|_| true);
        } else if is_between_statements && is_mysql && starts_with_word(self.rest, "DELIMITER ") {
            self.delimiter = self.rest.split_whitespace().nth(1).unwrap_or(";");
            self.skip_lines(|_| true);
        } else if is_mysql && let Some(code) = self.rest.strip_prefix("/*!") {
            self.advance(3 + code.bytes().take_while(u8::is_ascii_digit).count());
            self.is_versioned = true;
        } else if self.is_versioned && self.rest.starts_with("*/") {
            self.advance(2);
            self.is_versioned = false;
        } else if is_mysql
            && (self.rest.starts_with("/*M!") || self.rest.starts_with("/*+"))
            && let Some(end) = self.rest.find("*/")
        {
            self.advance(end + 2);
        } else {
            return false;
        }
        true
    }
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.get(..word.len())
        .is_some_and(|it| it.eq_ignore_ascii_case(word))
}

/// Whether a line is surely the first of a statement. Reading goes on there after a fault.
fn opens_statement(line: &str) -> bool {
    [
        "CREATE TABLE ",
        "CREATE VIEW ",
        "CREATE OR ",
        "ALTER TABLE ",
        "COMMENT ON ",
    ]
    .iter()
    .any(|it| starts_with_word(line, it))
}

impl<'a> Iterator for Script<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        let (mut tokens, mut spaced, mut fault) = (Vec::<Token>::new(), true, None);
        let (mut line, mut starts_line) = (self.line, true);
        while !self.rest.is_empty() {
            if self.skip_directive(tokens.is_empty()) {
                spaced = true;
                continue;
            }
            // The actions of a rule have semicolons between them.
            let count = |bracket| tokens.iter().filter(|it| it.is(bracket)).count();
            let is_in_rule = || {
                tokens.iter().take(4).any(|it| it.is("RULE"))
                    && tokens[0].is("CREATE")
                    && count("(") > count(")")
            };
            if self.rest.starts_with(self.delimiter) && !is_in_rule() {
                self.advance(self.delimiter.len());
                if tokens.is_empty() { continue } else { break }
            }
            if tokens.is_empty() {
                line = self.line;
            } else if starts_line
                && self.delimiter == ";"
                && opens_statement(self.rest)
                && !tokens[0].is("COMMENT")
            {
                // People leave out a semicolon, or a bracket and a semicolon. That must not cost the next table.
                break;
            }
            let next = lex::next(self.rest, self.dialect, tokens.last(), spaced).and_then(
                |(kind, length)| {
                    // A quote that is never closed would pair up with one in a later statement.
                    let swallows = kind.is_some()
                        && !self.rest.starts_with('$')
                        && self.rest[..length]
                            .lines()
                            .skip(1)
                            .any(|it| starts_with_word(it, "CREATE TABLE "));
                    let may_quote_sql = tokens
                        .first()
                        .is_some_and(|it| it.is_any(&["INSERT", "COMMENT"]))
                        || tokens.iter().take(4).any(|it| it.is("FUNCTION"));
                    if swallows && !may_quote_sql {
                        Err("a quote is never closed")
                    } else {
                        Ok((kind, length))
                    }
                },
            );
            let (kind, mut length) = match next {
                Ok(next) => next,
                Err(cause) => {
                    fault = Some(cause);
                    self.skip_lines(opens_statement);
                    break;
                }
            };
            if kind == Some(Kind::Word) {
                // As in `END$$`.
                let word = &self.rest[..length];
                length = word
                    .find(self.delimiter)
                    .or(word.find(char::is_whitespace))
                    .unwrap_or(length);
            }
            let (at, text) = (self.line, self.advance(length));
            let holds_rows = tokens.len() > 3 && tokens[0].is_any(&["INSERT", "REPLACE"]);
            tokens.extend(kind.filter(|_| !holds_rows).map(|kind| Token {
                kind,
                text: text.into(),
                line: at,
                spaced,
            }));
            (spaced, starts_line) = (kind.is_none(), text.ends_with('\n'));
        }
        if tokens.first().is_some_and(|it| it.is("COPY")) && tokens.iter().any(|it| it.is("STDIN"))
        {
            self.skip_lines(|line| line.trim_end() == "\\.");
        }
        (!tokens.is_empty() || fault.is_some()).then_some(Statement {
            line,
            tokens,
            fault,
        })
    }
}
