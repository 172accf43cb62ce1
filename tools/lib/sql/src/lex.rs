//! Cutting SQL into tokens as each engine does.
//!
//! `sqlparser`'s own tokenizer is built to accept, and differs from the engines on comments, escapes and `@`.
//! Here a token is its source text, and whatever engines might read in two ways is an error.

use std::borrow::Cow;

use crate::dialect::{Dialect, is_reserved};

/// A name between these two private-use characters is a placeholder. That is what dbt's `var()` becomes.
pub const HOLE_START: char = '\u{e000}';
pub const HOLE_END: char = '\u{e001}';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// A name in quotes.
    Quoted,
    Text,
    Number,
    Placeholder,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: Cow<'a, str>,
    pub line: usize,
    /// Whether white space or a comment stands before it.
    pub spaced: bool,
}

impl Token<'_> {
    /// Whether this is that keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Whether it is a word, or a name in quotes.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    /// What a name or a string says, without its quotes.
    pub fn unquoted(&self, dialect: Dialect) -> String {
        let Some(start) = self
            .text
            .find(['\'', '"', '`', '[', '$'])
            .filter(|_| matches!(self.kind, Kind::Quoted | Kind::Text))
        else {
            return self.text.to_string();
        };
        let (prefix, quoted) = self.text.split_at(start);
        let quote = &quoted[..1];
        let fence = match quote {
            "$" => quoted[1..].find('$').map_or(1, |at| at + 2),
            _ if dialect == Dialect::BigQuery
                && quoted.len() >= 6
                && quoted.starts_with(&quote.repeat(3)) =>
            {
                3
            }
            _ => 1,
        };
        let inner = quoted.get(fence..quoted.len() - fence).unwrap_or_default();
        if matches!(quote, "$" | "[") {
            return inner.to_owned();
        }
        let has_escapes = self.kind == Kind::Text
            && (dialect.has_backslash_escapes() || prefix.eq_ignore_ascii_case("e"));
        let (mut text, mut chars) = (String::new(), inner.chars().peekable());
        while let Some(c) = chars.next() {
            text.push(match c {
                '\\' if has_escapes => chars.next().map_or(c, |it| {
                    if matches!(it, 'n' | 'r' | 't') {
                        ' '
                    } else {
                        it
                    }
                }),
                _ if quote.starts_with(c) => chars.next_if_eq(&c).unwrap_or(c),
                _ => c,
            });
        }
        text
    }

    /// Whether an expression can end with it.
    pub fn ends_operand(&self) -> bool {
        match self.kind {
            Kind::Word => {
                !is_reserved(&self.text) || self.is_any(&["END", "NULL", "TRUE", "FALSE"])
            }
            Kind::Symbol => self.is_any(&[")", "]", "}"]),
            _ => true,
        }
    }
}

/// The tokens of a query, less any semicolons at its end. An error starts with its line.
pub fn lex(sql: &str, dialect: Dialect, first_line: usize) -> Result<Vec<Token<'_>>, String> {
    let (mut tokens, mut rest, mut line, mut spaced) = (
        Vec::<Token>::with_capacity(sql.len() / 5),
        sql,
        first_line,
        true,
    );
    if sql.contains('\0') {
        return Err("it holds a NUL byte".into());
    }
    while !rest.is_empty() {
        let (kind, length) = next(rest, dialect, tokens.last(), spaced)
            .map_err(|cause| format!("line {line}: {cause}"))?;
        let (text, after) = rest.split_at(length);
        if kind == Some(Kind::Text)
            && tokens.last().is_some_and(|last| last.kind == Kind::Text)
            && (dialect.lexes_like_postgres() || dialect == Dialect::Unknown)
        {
            return Err(format!(
                "line {line}: two strings in a row are one or an error, depending on the white space between them"
            ));
        }
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: text.into(),
            line,
            spaced,
        }));
        (rest, spaced) = (after, kind.is_none());
        line += text.bytes().filter(|byte| *byte == b'\n').count();
    }
    while tokens.pop_if(|last| last.is(";")).is_some() {}
    Ok(tokens)
}

fn run(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..]
        .iter()
        .take_while(|byte| belongs(**byte))
        .count()
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

/// The kind and length of what starts here; no kind for white space and comments.
pub(crate) fn next(
    rest: &str,
    dialect: Dialect,
    last: Option<&Token>,
    spaced: bool,
) -> Result<(Option<Kind>, usize), &'static str> {
    use Dialect::*;
    let bytes = rest.as_bytes();
    /// Operators and the like that are not reserved, and so could also be names.
    const BEFORE_A_VALUE: [&str; 12] = [
        "GLOB", "MATCH", "RLIKE", "REGEXP", "ESCAPE", "DIV", "MOD", "ZONE", "TO", "FIRST", "NEXT",
        "TOP",
    ];
    let second = bytes.get(1).copied().unwrap_or(b' ');
    let follows_operand =
        || last.is_some_and(|it| it.ends_operand() && !(spaced && it.is_any(&BEFORE_A_VALUE)));
    let (kind, length) = match bytes[0] {
        b' ' | b'\t' | b'\n' | b'\r' | 0x0c => {
            return Ok((None, run(rest, 0, |byte| byte.is_ascii_whitespace())));
        }
        b'-' if second == b'-'
            && (dialect != MySql || bytes.get(2).is_none_or(|third| *third <= b' ')) =>
        {
            return line_comment(rest, dialect);
        }
        b'#' if matches!(dialect, BigQuery | MySql) => return line_comment(rest, dialect),
        b'/' if second == b'/' && dialect == Snowflake => return line_comment(rest, dialect),
        b'/' if second == b'*' => return Ok((None, block_comment(rest, dialect)?)),
        b'#' | b'/' | b'$' if dialect == Unknown && (bytes[0] != b'/' || second == b'/') => {
            return Err("engines read this differently; name one with --dialect");
        }
        b'\'' => (
            Kind::Text,
            quoted(rest, 0, dialect, dialect.has_backslash_escapes())?,
        ),
        b'"' if matches!(dialect, BigQuery | MySql) => {
            (Kind::Text, quoted(rest, 0, dialect, true)?)
        }
        b'"' => (Kind::Quoted, quoted(rest, 0, dialect, false)?),
        b'`' if matches!(dialect, BigQuery | MySql | Sqlite | Unknown) => {
            (Kind::Quoted, quoted(rest, 0, dialect, dialect == BigQuery)?)
        }
        b'[' if dialect == Sqlite => (
            Kind::Quoted,
            rest.find(']').ok_or("a bracket is never closed")? + 1,
        ),
        b'$' if let Some(length) = dollar_quoted(rest, dialect)? => (Kind::Text, length),
        b'$' if in_word(second) && !matches!(dialect, Snowflake | MySql) => {
            (Kind::Placeholder, run(rest, 1, in_word))
        }
        b'@' if dialect.lexes_like_postgres()
            && second.is_ascii_alphabetic()
            && !follows_operand() =>
        {
            (Kind::Placeholder, run(rest, 1, in_word))
        }
        b'@' if !dialect.lexes_like_postgres() && (in_word(second) || second == b'@') => (
            Kind::Placeholder,
            run(rest, 1, |byte| in_word(byte) || byte == b'@'),
        ),
        // After an operand a colon starts a JSON path or a slice.
        b':' if in_word(second) && !follows_operand() => (Kind::Placeholder, run(rest, 1, in_word)),
        b'?' if dialect != Postgres => (
            Kind::Placeholder,
            run(rest, 1, |byte| byte.is_ascii_digit()),
        ),
        b'0'..=b'9' => (Kind::Number, number(rest, dialect)),
        b'.' if second.is_ascii_digit() && !follows_operand() => {
            (Kind::Number, number(rest, dialect))
        }
        _ if rest.starts_with(HOLE_START) => (
            Kind::Placeholder,
            rest.find(HOLE_END).ok_or("a stray private-use character")? + HOLE_END.len_utf8(),
        ),
        first if in_word(first) => word(rest, dialect)?,
        _ => (Kind::Symbol, symbol(rest, dialect)),
    };
    Ok((Some(kind), length))
}

fn line_comment(rest: &str, dialect: Dialect) -> Result<(Option<Kind>, usize), &'static str> {
    let comment = rest.split('\n').next().unwrap_or(rest);
    if comment
        .trim_end()
        .contains(['\r', '\u{85}', '\u{2028}', '\u{2029}'])
    {
        return Err("a comment holds a carriage return, which ends it in some engines");
    }
    if matches!(dialect, Dialect::BigQuery | Dialect::Unknown)
        && comment
            .trim_matches(['#', '-', ' ', '\t', '\r'])
            .get(..9)
            .is_some_and(|it| it.eq_ignore_ascii_case("legacySQL"))
    {
        return Err("this comment switches BigQuery to another language");
    }
    Ok((None, comment.len()))
}

fn block_comment(rest: &str, dialect: Dialect) -> Result<usize, &'static str> {
    if matches!(dialect, Dialect::MySql | Dialect::Unknown)
        && ["/*!", "/*+", "/*M!"]
            .iter()
            .any(|start| rest.starts_with(start))
    {
        return Err("MySQL acts on this kind of comment");
    }
    let (bytes, mut at, mut depth) = (rest.as_bytes(), 2, 1);
    while depth > 0 {
        match bytes.get(at..at + 2).ok_or("a comment is never closed")? {
            b"*/" => (at, depth) = (at + 2, depth - 1),
            b"/*" if dialect.lexes_like_postgres() => (at, depth) = (at + 2, depth + 1),
            b"/*" if matches!(dialect, Dialect::Snowflake | Dialect::Unknown) => {
                return Err("a comment within a comment, which engines end in different places");
            }
            _ => at += 1,
        }
    }
    Ok(at)
}

/// The length of a token whose opening quote is at `start`.
fn quoted(
    rest: &str,
    start: usize,
    dialect: Dialect,
    has_escapes: bool,
) -> Result<usize, &'static str> {
    let bytes = rest.as_bytes();
    let triple = [bytes[start]; 3];
    let fence =
        if dialect == Dialect::BigQuery && triple[0] != b'`' && bytes[start..].starts_with(&triple)
        {
            &triple[..]
        } else {
            &triple[..1]
        };
    let mut at = start + fence.len();
    loop {
        match bytes
            .get(at..)
            .filter(|rest| !rest.is_empty())
            .ok_or("a quote is never closed")?
        {
            [b'\\', ..] if has_escapes => at += 2,
            [b'\\', next, ..] if dialect == Dialect::Unknown && *next == fence[0] => {
                return Err(
                    "engines read a backslash before a quote differently; name one with --dialect",
                );
            }
            [first, second, ..]
                if dialect != Dialect::BigQuery && [*first, *second] == triple[..2] =>
            {
                at += 2
            }
            here if here.starts_with(fence) => return Ok(at + fence.len()),
            _ => at += 1,
        }
    }
}

fn dollar_quoted(rest: &str, dialect: Dialect) -> Result<Option<usize>, &'static str> {
    let end = run(rest, 1, |byte| in_word(byte) && byte != b'$');
    let is_fence =
        rest[end..].starts_with('$') && !rest[1..].starts_with(|c: char| c.is_ascii_digit());
    if !(is_fence && (dialect.lexes_like_postgres() || (dialect == Dialect::Snowflake && end == 1)))
    {
        return Ok(None);
    }
    let (fence, inner) = rest.split_at(end + 1);
    inner
        .find(fence)
        .map(|length| Some(length + 2 * fence.len()))
        .ok_or("a dollar quote is never closed")
}

/// A word, or a string with the letters that go in front of it.
fn word(rest: &str, dialect: Dialect) -> Result<(Kind, usize), &'static str> {
    let end = run(rest, 0, in_word);
    let (word, after) = (&rest[..end], &rest.as_bytes()[end..]);
    let is = |prefixes: &[&str]| {
        prefixes
            .iter()
            .any(|prefix| prefix.eq_ignore_ascii_case(word))
    };
    Ok(match after {
        [b'&', quote @ (b'\'' | b'"'), ..] if is(&["u"]) && dialect.lexes_like_postgres() => (
            if *quote == b'"' {
                Kind::Symbol
            } else {
                Kind::Text
            },
            quoted(rest, end + 1, dialect, false)?,
        ),
        [b'\'', ..] if is(&["e"]) && dialect.lexes_like_postgres() => {
            (Kind::Text, quoted(rest, end, dialect, true)?)
        }
        [b'\'' | b'"', ..] if is(&["r", "b", "rb", "br"]) && dialect == Dialect::BigQuery => {
            (Kind::Text, quoted(rest, end, dialect, true)?)
        }
        [b'\'', ..] if is(&["x", "b", "n", "e", "r"]) => (
            Kind::Text,
            quoted(rest, end, dialect, dialect.has_backslash_escapes())?,
        ),
        _ => (Kind::Word, end),
    })
}

/// Letters that touch a number stay with it, so that `1e5`, `0x1F` and `1 e5` never meet.
fn number(rest: &str, dialect: Dialect) -> usize {
    let mut end = run(rest, 0, |byte| byte.is_ascii_digit() || byte == b'_');
    if rest[end..].starts_with('.') {
        end = run(rest, end + 1, |byte| byte.is_ascii_digit());
    }
    match &rest.as_bytes()[end..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => run(rest, end + 2, in_word),
        [b'e' | b'E', b'0'..=b'9', ..] => run(rest, end, in_word),
        // The end of a project's name, as in `my-project-1.sales`.
        _ if dialect == Dialect::BigQuery && rest[..end].ends_with('.') => end,
        _ => run(rest, end, in_word),
    }
}

fn symbol(rest: &str, dialect: Dialect) -> usize {
    const LONG: [&str; 15] = [
        "<=>", "->>", "<>", "!=", "<=", ">=", "||", "::", "->", "=>", "<<", ">>", "==", "&&", ":=",
    ];
    let mut end = run(rest, 0, |byte| {
        b"+-*/<>=~!@#%^&|`".contains(&byte) || (byte == b'?' && dialect == Dialect::Postgres)
    });
    if !dialect.lexes_like_postgres() || end == 0 {
        return LONG
            .iter()
            .chain(&["|>"])
            .find(|it| rest.starts_with(**it))
            .map_or(1, |it| it.len());
    }
    // PostgreSQL takes the longest run, but stops at a comment, and gives back a final sign to a plain operator.
    end = ["--", "/*"]
        .iter()
        .filter_map(|start| rest[..end].find(start))
        .fold(end, usize::min);
    if !rest[..end].contains(['~', '!', '@', '#', '%', '^', '&', '|', '`', '?']) {
        end = rest[..end].trim_end_matches(['+', '-']).len();
    }
    end.max(1)
}
