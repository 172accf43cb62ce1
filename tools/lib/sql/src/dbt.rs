//! The part of dbt's templates that can be proved: `var()`, and `ref()` and `source()` given a manifest.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::files;
use okf_text::limits;
use serde::Deserialize;

use crate::contract::Parameter;
use crate::dialect::Dialect;
use crate::lex::{HOLE_END, HOLE_START, Kind, Token};
use crate::value::Value;

/// What we need of dbt's `manifest.json`.
#[derive(Deserialize)]
pub(crate) struct Manifest {
    #[serde(default)]
    metadata: Metadata,
    #[serde(default)]
    nodes: BTreeMap<String, Relation>,
    #[serde(default)]
    sources: BTreeMap<String, Relation>,
}

#[derive(Deserialize, Default)]
struct Metadata {
    adapter_type: Option<String>,
}

#[derive(Deserialize)]
struct Relation {
    name: Option<String>,
    resource_type: Option<String>,
    package_name: Option<String>,
    source_name: Option<String>,
    relation_name: Option<String>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Manifest> {
        files::read_text(path, limits::LINE)
            .and_then(|text| Ok(serde_json::from_str(&text)?))
            .with_context(|| path.display().to_string())
    }

    pub fn dialect(&self) -> Option<Dialect> {
        Dialect::named(self.metadata.adapter_type.as_deref()?)
    }

    fn relation(&self, function: &str, arguments: &[&str]) -> Result<&str> {
        let is = |field: &Option<String>, wanted: &str| field.as_deref() == Some(wanted);
        let fits = |it: &&Relation| match (function, arguments) {
            ("source", [source, name]) => is(&it.source_name, source) && is(&it.name, name),
            ("ref", [name]) => is(&it.name, name),
            ("ref", [package, name]) => is(&it.package_name, package) && is(&it.name, name),
            _ => false,
        };
        let among = if function == "source" {
            &self.sources
        } else {
            &self.nodes
        };
        let found: Vec<&Relation> = among
            .values()
            .filter(|it| !is(&it.resource_type, "test"))
            .filter(fits)
            .collect();
        let [only] = found[..] else {
            bail!(
                "the manifest has {} for {function}({})",
                okf_text::text::count(found.len(), "relation"),
                arguments.join(", ")
            )
        };
        only.relation_name.as_deref().with_context(|| {
            format!(
                "{function}({}) is ephemeral, so its SQL is not in this contract",
                arguments.join(", ")
            )
        })
    }
}

/// The template as SQL with holes.
pub(crate) fn render(
    template: &str,
    manifest: Option<&Manifest>,
    parameters: &[Parameter],
) -> Result<String> {
    expand(template, |code| expression(code, manifest, parameters))
}

/// The template as SQL that has the right names in it, and is not fit to run. None if a macro could add any.
pub fn sketch(template: &str) -> Option<String> {
    let sketched = expand(template, |code| {
        let (function, arguments) = code.split_once('(').unwrap_or_default();
        let name = arguments
            .split(['\'', '"'])
            .skip(1)
            .step_by(2)
            .last()
            .filter(|_| !arguments.contains(['(', '=', '~']));
        match (function.trim(), name) {
            ("ref" | "source", Some(name)) => Ok(format!("\"{name}\"")),
            ("var", _) => Ok("NULL".to_owned()),
            ("config", _) => Ok(String::new()),
            _ => bail!("a macro"),
        }
    });
    sketched.ok()
}

/// The template with what `expression` makes of each `{{ … }}`.
fn expand(template: &str, expression: impl Fn(&str) -> Result<String>) -> Result<String> {
    ensure!(
        !template.contains([HOLE_START, HOLE_END]),
        "it holds a private-use character"
    );
    let (mut sql, mut rest) = (String::new(), template);
    while let Some(start) = ["{{", "{#", "{%"]
        .iter()
        .filter_map(|opening| rest.find(opening))
        .min()
    {
        let (before, tag) = rest.split_at(start);
        ensure!(
            !tag.starts_with("{%"),
            "it has Jinja statements, which only dbt can run"
        );
        let (inner, after) = tag[2..]
            .split_once(if tag.starts_with("{#") { "#}" } else { "}}" })
            .context("a Jinja tag is never closed")?;
        sql += if inner.starts_with('-') {
            before.trim_end()
        } else {
            before
        };
        rest = if inner.ends_with('-') {
            after.trim_start()
        } else {
            after
        };
        if tag.starts_with("{{") {
            sql += &expression(inner.trim_matches('-').trim())?;
        }
    }
    Ok(sql + rest)
}

fn expression(code: &str, manifest: Option<&Manifest>, parameters: &[Parameter]) -> Result<String> {
    let unsupported =
        || format!("`{{{{ {code} }}}}` is more than a plain var(), ref() or source()");
    let (function, arguments) = code
        .strip_suffix(')')
        .and_then(|call| call.split_once('('))
        .with_context(unsupported)?;
    let name = |argument: &'_ str| {
        ['\'', '"']
            .iter()
            .find_map(|quote| argument.trim().strip_prefix(*quote)?.strip_suffix(*quote))
            .filter(|it| !it.contains(['\'', '"', '\\']))
            .map(str::to_owned)
    };
    let names: Vec<String> = arguments
        .split(',')
        .map(name)
        .collect::<Option<_>>()
        .with_context(unsupported)?;
    match (function.trim(), names.as_slice()) {
        ("var", [name]) if parameters.iter().any(|it| it.name == *name) => {
            Ok(format!("{HOLE_START}{name}{HOLE_END}"))
        }
        ("var", [name]) => bail!("var('{name}') is not a declared parameter"),
        (function @ ("ref" | "source"), _) => {
            let manifest =
                manifest.with_context(|| format!("{function}() needs --dbt-manifest"))?;
            Ok(manifest
                .relation(
                    function,
                    &names.iter().map(String::as_str).collect::<Vec<_>>(),
                )?
                .to_owned())
        }
        _ => bail!(unsupported()),
    }
}

/// Puts values into the holes that stand within strings. A value that could end its string is refused.
pub(crate) fn fill_strings(
    tokens: &mut [Token],
    parameters: &[Parameter],
    values: &[Value],
) -> Result<()> {
    for token in tokens
        .iter_mut()
        .filter(|token| token.kind == Kind::Text && token.text.contains(HOLE_START))
    {
        for (parameter, value) in parameters.iter().zip(values) {
            let (hole, text) = (
                format!("{HOLE_START}{}{HOLE_END}", parameter.name),
                value.to_string(),
            );
            if token.text.contains(&hole) {
                ensure!(
                    *value != Value::Null && !text.contains(['\'', '"', '\\', '$', HOLE_START]),
                    "dbt would paste the value of `{}` into a string, and it is not safe there",
                    parameter.name
                );
                token.text = token.text.replace(&hole, &text).into();
            }
        }
    }
    Ok(())
}

/// Whether a hole is part of a name or a number, where a value would become SQL.
pub(crate) fn has_hole_in_name(tokens: &[Token]) -> bool {
    let is_name = |token: &Token| {
        matches!(
            token.kind,
            Kind::Word | Kind::Quoted | Kind::Number | Kind::Placeholder
        )
    };
    let touches =
        |pair: &[Token]| pair[0].text.ends_with(HOLE_END) && !pair[1].spaced && is_name(&pair[1]);
    tokens.iter().any(|token| {
        is_name(token) && token.kind != Kind::Placeholder && token.text.contains(HOLE_START)
    }) || tokens.windows(2).any(touches)
}
