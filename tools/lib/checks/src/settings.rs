//! The levels, schemas and terms that hold for each file: flags first, then the nearest `okf.yaml`.

use anyhow::{Context, Result, anyhow, bail};
use okf_bundle::Bundle;
use okf_bundle::config::{self, Config};
use okf_stream::note;
use okf_text::paths;

use crate::rules::{self, Rule};
use crate::{Finding, Severity};

/// The rules and levels that the user chose, which come before those of any `okf.yaml`.
#[derive(Clone, Default)]
pub struct RuleChoice {
    /// No severity turns a rule off.
    pub levels: Vec<(&'static Rule, Option<Severity>)>,
    /// The only rules to check; none means all.
    pub only: Vec<&'static Rule>,
}

/// The rule of this name.
pub fn parse_rule(name: &str) -> Result<&'static Rule> {
    let found = rules::ALL.iter().copied().find(|rule| rule.name == name);
    found.with_context(|| format!("no rule is called `{name}`; see okf-rules(7)"))
}

fn parse_severity(level: &str) -> Result<Option<Severity>> {
    Ok(match level.to_lowercase().as_str() {
        "error" => Some(Severity::Error),
        "warning" | "warn" => Some(Severity::Warning),
        "note" => Some(Severity::Note),
        "off" | "false" => None,
        _ => bail!("`{level}` is no level; use error, warning, note or off"),
    })
}

/// Reads `RULE=LEVEL`.
pub fn parse_level(setting: &str) -> Result<(&'static Rule, Option<Severity>)> {
    let (rule, level) = setting.split_once('=').context("expected RULE=LEVEL")?;
    Ok((parse_rule(rule)?, parse_severity(level)?))
}

/// One `okf.yaml`.
pub(crate) struct Layer {
    pub file: String,
    pub config: Config,
    levels: Vec<(&'static Rule, Option<Severity>)>,
    pub schemas: Vec<(String, jsonschema::Validator)>,
}

/// The settings of one bundle.
pub struct Settings {
    choice: RuleChoice,
    /// The deepest folders first.
    layers: Vec<Layer>,
}

impl Settings {
    /// Reads every `okf.yaml` of a bundle. A broken one is an error: a check that is set wrongly must not pass.
    pub fn load(bundle: &Bundle, choice: &RuleChoice) -> Result<Settings> {
        let is_config = |file: &&String| paths::name(file) == config::FILE;
        let load =
            |file: &String| Layer::load(bundle, file).with_context(|| bundle.root.show(file));
        let files = bundle.files.iter().filter(is_config);
        let mut layers: Vec<Layer> = files.map(load).collect::<Result<_>>()?;
        layers.sort_by_key(|layer| std::cmp::Reverse(layer.file.len()));
        Ok(Settings {
            choice: choice.clone(),
            layers,
        })
    }

    /// The flags alone.
    pub fn without_files(choice: &RuleChoice) -> Settings {
        Settings {
            choice: choice.clone(),
            layers: Vec::new(),
        }
    }

    /// The layers that hold for a file, nearest first. For a file beyond the bundle that is the root's.
    pub(crate) fn above<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Layer> {
        self.layers
            .iter()
            .filter(move |layer| paths::is_within(file, paths::folder(&layer.file)))
    }

    /// Whether `--only` lets a rule run.
    pub(crate) fn wants(&self, rule: &Rule) -> bool {
        self.choice.only.is_empty() || self.choice.only.contains(&rule)
    }

    /// The severity that the settings give a finding, or else its own. None if its rule is off.
    fn level_of(&self, finding: &Finding) -> Option<Severity> {
        let of_files = self.above(&finding.file).flat_map(|layer| &layer.levels);
        let mut levels = self.choice.levels.iter().rev().chain(of_files);
        let set = levels.find(|(rule, _)| *rule == finding.rule);
        set.map_or(Some(finding.severity), |(_, level)| *level)
    }

    /// Gives findings their levels, drops those that are off, and sorts the rest by place.
    pub(crate) fn grade(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain_mut(|finding| {
            let level = self.level_of(finding);
            finding.severity = level.unwrap_or(finding.severity);
            level.is_some() && self.wants(finding.rule)
        });
        findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        findings
    }
}

impl Layer {
    fn load(bundle: &Bundle, file: &str) -> Result<Layer> {
        let config = Config::parse(bundle.store.read(file)?)?;
        for (key, line) in &config.unknown {
            note(format!(
                "{}:{line}: `{key}` is no setting, and is ignored; see okf.yaml(5)",
                bundle.root.show(file)
            ));
        }
        let level = |(rule, level, line): &(String, String, usize)| {
            parse_rule(rule)
                .and_then(|rule| Ok((rule, parse_severity(level)?)))
                .with_context(|| format!("line {line}"))
        };
        let levels = config.rules.iter().map(level).collect::<Result<_>>()?;
        let compile = |(name, schema): &(String, okf_text::yaml::Node)| {
            let validator = jsonschema::options()
                .should_validate_formats(true)
                .build(&serde_json::to_value(schema)?);
            let validator = validator.map_err(|error| anyhow!("the schema for `{name}`: {error}"));
            Ok((name.clone(), validator?))
        };
        let schemas = config.schemas.iter().map(compile).collect::<Result<_>>()?;
        Ok(Layer {
            file: file.to_owned(),
            config,
            levels,
            schemas,
        })
    }
}
