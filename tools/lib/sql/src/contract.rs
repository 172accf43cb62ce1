//! What a page sanctions.

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::{Page, PageRef, Version, computation, files};
use okf_text::limits;
use okf_text::yaml::Node;
use serde::Serialize;

use crate::dialect::Dialect;
use crate::value::Value;

/// A typed hole that the caller may fill.
#[derive(Clone, Serialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub required: bool,
    #[serde(skip)]
    default: Option<String>,
}

/// The contract of an Attested Computation.
pub struct Contract {
    pub page: Page,
    pub runtime: String,
    pub parameters: Vec<Parameter>,
    /// The sanctioned computation.
    pub code: String,
    /// The parameters that it has no placeholder for, where that can be told.
    unused: Vec<usize>,
}

impl Contract {
    pub fn load(at: &PageRef) -> Result<Contract> {
        Contract::of(
            at,
            Page::from_bytes(files::read(&at.root.path(&at.file), limits::PAGE))
                .under(at.root.version()),
        )
    }

    pub fn of(at: &PageRef, page: Page) -> Result<Contract> {
        if let Some(error) = &page.error {
            bail!("{}", error.message);
        }
        if let Some((key, _)) =
            okf_text::yaml::duplicate_keys(&page.front, page.front_text()).first()
        {
            bail!("`{key}` is set twice");
        }
        ensure!(
            page.is_computation(),
            "its type is not {}",
            okf_bundle::meta::COMPUTATION
        );
        if let Some((_, fault)) = computation::faults(&page).first() {
            bail!("{fault}");
        }
        let code = match page.front.text_of("computation") {
            Some(named) => computation::read_query(at, named)
                .with_context(|| format!("computation: {named}"))?,
            None => computation::inline_code(&page).pop().unwrap_or_default(),
        };
        limits::SQL.check(code.len())?;
        ensure!(!code.trim().is_empty(), "its computation is empty");
        let parameter = |node: &Node| {
            let (text, default) = (
                |key| node.text_of(key).unwrap_or_default().to_owned(),
                node.text_of("default").map(str::to_owned),
            );
            Parameter {
                name: text("name"),
                type_name: text("type"),
                required: node
                    .get("required")
                    .and_then(Node::flag)
                    .unwrap_or(default.is_none() && page.version == Version::Stable),
                default,
            }
        };
        let (runtime, parameters): (_, Vec<Parameter>) = (
            page.front.text_of("runtime").unwrap_or_default().to_owned(),
            page.front
                .list("parameters")
                .iter()
                .map(parameter)
                .collect(),
        );
        let tokens =
            Dialect::named(&runtime).and_then(|dialect| crate::lex::lex(&code, dialect, 1).ok());
        let used = tokens.map(|tokens| crate::compare::find_holes(&tokens, &parameters));
        let is_unused = |at: &usize| used.as_ref().is_some_and(|it| !it.contains(&Some(*at)));
        Ok(Contract {
            unused: (0..parameters.len()).filter(is_unused).collect(),
            runtime,
            parameters,
            code: code.trim_end().to_owned(),
            page,
        })
    }

    /// The values of a link or a command line, which are all text.
    pub fn check_typed(&self, given: &[(String, String)]) -> Result<Vec<Value>> {
        self.check(
            &Node::mapping(
                given
                    .iter()
                    .map(|(name, text)| (name.as_str(), text.as_str())),
            ),
            true,
        )
    }

    /// The `unit` of a column of the result.
    pub fn unit(&self, column: Option<&str>) -> Option<&str> {
        let unit = self.page.front.get("unit")?;
        let is_its =
            |(name, _): &&(String, Node)| column.is_some_and(|it| it.eq_ignore_ascii_case(name));
        unit.entries()
            .iter()
            .find(is_its)
            .map_or(unit, |(_, unit)| unit)
            .text()
    }

    /// The value of each parameter, in their order. Missing, undeclared and mistyped ones are errors.
    pub fn check(&self, given: &Node, leniently: bool) -> Result<Vec<Value>> {
        ensure!(
            matches!(given, Node::Map(_) | Node::Null),
            "`values` must be an object"
        );
        if let Some((name, _)) = given
            .entries()
            .iter()
            .find(|(name, _)| self.parameters.iter().all(|it| it.name != *name))
        {
            let declared: Vec<&str> = self.parameters.iter().map(|it| it.name.as_str()).collect();
            bail!(
                "`{name}` is not a parameter; it takes {}",
                if declared.is_empty() {
                    "none".to_owned()
                } else {
                    declared.join(", ")
                }
            );
        }
        let value = |parameter: &Parameter| match (given.get(&parameter.name), &parameter.default) {
            (Some(node), _) => Value::from_node(&parameter.type_name, node, leniently),
            (None, _) if parameter.required => bail!("it is required, and has no value"),
            (None, Some(default)) => Value::parse(&parameter.type_name, default),
            (None, None) => Ok(Value::Null),
        };
        self.parameters
            .iter()
            .map(|it| value(it).with_context(|| format!("the parameter `{}`", it.name)))
            .collect()
    }

    /// The first unused parameter that was given a value of its own, which a reader would take to have mattered.
    pub fn given_in_vain(&self, values: &[Value]) -> Option<&Parameter> {
        let is_own = |(parameter, value): &(&Parameter, &Value)| {
            let default = parameter
                .default
                .as_ref()
                .and_then(|it| Value::parse(&parameter.type_name, it).ok());
            !value.equals(&default.unwrap_or(Value::Null))
        };
        let mut unused = self
            .unused
            .iter()
            .map(|at| (&self.parameters[*at], &values[*at]));
        unused.find(is_own).map(|(parameter, _)| parameter)
    }

    /// Values by the names of their parameters.
    pub fn named(&self, values: &[Value]) -> Node {
        Node::Map(
            self.parameters
                .iter()
                .zip(values)
                .map(|(parameter, value)| (parameter.name.clone(), value.node()))
                .collect(),
        )
    }
}
