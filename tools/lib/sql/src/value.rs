//! Typed values of parameters. A number keeps its digits and never becomes a float.

use anyhow::{Result, anyhow, bail};
use bigdecimal::BigDecimal;
use okf_text::yaml::Node;

use crate::instants::Spelling;

/// A value of a declared type.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An optional parameter that was left out.
    Null,
    Boolean(bool),
    Integer(i64),
    Decimal(String),
    Text(String),
    /// A date or a time, with the SQL name of its type.
    Time(&'static str, String),
}

/// The exact number that a text spells. The limits keep `1e999999999` from being written out.
pub fn decimal(text: &str) -> Option<BigDecimal> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_plain = digits.len() <= 400
        && exponent.len() <= 4
        && digits
            .trim_start_matches(['-', '+'])
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_plain.then(|| text.parse().ok()).flatten()
}

impl Value {
    /// Reads a value as it is typed on a command line.
    pub fn parse(type_name: &str, text: &str) -> Result<Value> {
        let is_iso = text.is_ascii() && text.get(4..5) == Some("-") && !text.contains('[');
        let time =
            |kind, is_valid: bool| (is_iso && is_valid).then(|| Value::Time(kind, text.to_owned()));
        let value = match type_name
            .to_lowercase()
            .split('(')
            .next()
            .unwrap_or_default()
            .trim()
        {
            "integer" | "int" | "int64" | "bigint" | "smallint" => {
                text.parse().ok().map(Value::Integer)
            }
            "number" | "numeric" | "decimal" | "bignumeric" | "float" | "float64" | "double"
            | "real" => decimal(text)
                .filter(|_| matches!(Node::plain(text), Node::Literal(_)))
                .map(|_| Value::Decimal(text.to_owned())),
            "string" | "text" | "varchar" | "str" => {
                (!text.contains('\0')).then(|| Value::Text(text.to_owned()))
            }
            "boolean" | "bool" => text.to_lowercase().parse().ok().map(Value::Boolean),
            "date" => time(
                "DATE",
                text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok(),
            ),
            "datetime" => time("DATETIME", okf_text::time::parse_instant(text).is_ok()),
            "timestamp" | "timestamptz" => {
                time("TIMESTAMP", okf_text::time::parse_instant(text).is_ok())
            }
            _ => bail!(
                "its type `{type_name}` is not one of integer, number, string, boolean, date, datetime and timestamp"
            ),
        };
        value.ok_or_else(|| {
            anyhow!(
                "`{}` is not of type {type_name}",
                okf_text::text::shorten(text, 60)
            )
        })
    }

    /// Reads a value from a record. Unless `leniently`, a string is no integer and no boolean.
    pub fn from_node(type_name: &str, node: &Node, leniently: bool) -> Result<Value> {
        match node {
            Node::Null => Ok(Value::Null),
            Node::Text(text) | Node::Literal(text) => {
                match (Value::parse(type_name, text)?, node) {
                    (Value::Integer(_) | Value::Boolean(_), Node::Text(_)) if !leniently => {
                        bail!("\"{text}\" is a string, not of type {type_name}")
                    }
                    (Value::Text(_), Node::Literal(_)) if !leniently => {
                        bail!("{text} is not a string")
                    }
                    (value, _) => Ok(value),
                }
            }
            _ => bail!("a list or an object is not of type {type_name}"),
        }
    }

    /// The value as records hold it.
    pub fn node(&self) -> Node {
        match self {
            Value::Null => Node::Null,
            Value::Text(text) | Value::Time(_, text) => Node::Text(text.clone()),
            other => Node::Literal(other.to_string()),
        }
    }

    /// Whether two values are equal, however their numbers and instants are spelled.
    pub fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Decimal(a), Value::Decimal(b)) => decimal(a) == decimal(b),
            _ if self.instant().is_some() => self.instant() == other.instant(),
            _ => self == other,
        }
    }

    /// The instant of a `datetime` or a `timestamp`. With no zone it is in UTC.
    pub fn instant(&self) -> Option<jiff::Timestamp> {
        match self {
            Value::Time("DATETIME" | "TIMESTAMP", text) => okf_text::time::parse_instant(text).ok(),
            _ => None,
        }
    }

    /// The value, with an instant in this spelling.
    pub fn spelled(&self, spelling: &Spelling) -> Value {
        match (self, self.instant()) {
            (Value::Time(kind, _), Some(instant)) => Value::Time(kind, spelling.write(instant)),
            _ => self.clone(),
        }
    }

    /// The value as an executor gets it. A `timestamp` says its zone, or the engine would take that of its session.
    pub fn for_executor(&self) -> Value {
        self.spelled(&match self {
            Value::Time("TIMESTAMP", _) => Spelling::zoned(),
            _ => Spelling::usual(),
        })
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Null => formatter.write_str("null"),
            Value::Boolean(truth) => truth.fmt(formatter),
            Value::Integer(integer) => integer.fmt(formatter),
            Value::Decimal(text) | Value::Text(text) | Value::Time(_, text) => {
                formatter.write_str(text)
            }
        }
    }
}
