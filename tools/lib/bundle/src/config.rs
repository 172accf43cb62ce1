//! `okf.yaml`. It can tune checks, and cannot name a command, an endpoint or a key.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use okf_text::language::Language;
use okf_text::yaml::{self, Node};
use okf_text::{limits, paths};

use crate::files;

/// The name of the file.
pub const FILE: &str = "okf.yaml";

/// The settings of one folder.
#[derive(Default)]
pub struct Config {
    pub root: bool,
    pub project: Option<String>,
    /// The BCP 47 tag of the pages' language, where detection is not wanted.
    pub language: Option<String>,
    /// Rule names with their levels and lines.
    pub rules: Vec<(String, String, usize)>,
    /// Page types with their JSON Schemas; `*` stands for every type.
    pub schemas: Vec<(String, Node)>,
    pub retired: Vec<String>,
    /// The files and folders to compile, as paths from the project.
    pub sources: Vec<String>,
    /// The sources whose text a site may show.
    pub publish_sources: Globs,
    /// The days for which a soft contradiction may stay open.
    pub soft_max_days: Option<u32>,
    /// How many soft contradictions a page may have open.
    pub soft_max_open: Option<u32>,
    /// Keys that mean nothing to this release, with their lines.
    pub unknown: Vec<(String, usize)>,
}

/// Patterns for paths from the project. A `*` stays within one folder, and a folder's own name stands for all in it.
#[derive(Default)]
pub struct Globs(GlobSet);

impl Globs {
    fn parse(patterns: &[Node]) -> Result<Globs> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.text().context("expected a list of globs")?;
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let glob = |it: &str| GlobBuilder::new(it).literal_separator(true).build();
            set.add(glob(pattern)?);
            if !pattern.contains(['*', '?', '[', '{']) {
                set.add(glob(&format!("{pattern}/**"))?);
            }
        }
        Ok(Globs(set.build()?))
    }

    /// Whether one of them fits a path.
    pub fn fit(&self, file: &str) -> bool {
        self.0.is_match(file)
    }
}

impl Config {
    /// The settings in a folder's own file, or the defaults if it has none.
    pub fn in_folder(dir: &Path) -> Result<Config> {
        let path = dir.join(FILE);
        if !path.exists() || path.is_dir() {
            return Ok(Config::default());
        }
        files::read(&path, limits::FRONTMATTER)
            .and_then(Config::parse)
            .with_context(|| path.display().to_string())
    }

    /// Reads the bytes of an `okf.yaml`.
    pub fn parse(bytes: Vec<u8>) -> Result<Config> {
        let text = files::decode(bytes)?;
        let text = text.trim_start_matches('\u{feff}');
        let top = yaml::parse_mapping(text)
            .map_err(|error| anyhow!("line {}: {}", error.line, error.message))?;
        if let Some((key, line)) = yaml::duplicate_keys(&top, text).first() {
            bail!("line {line}: `{key}` is set twice");
        }
        let mut config = Config::default();
        for (key, value) in top.entries() {
            if *value != Node::Null {
                config.set(text, key, value)?;
            }
        }
        Ok(config)
    }

    /// Takes in one top-level key of the file with this `text`.
    fn set(&mut self, text: &str, key: &str, value: &Node) -> Result<()> {
        let line = yaml::line_of_key(text, key).unwrap_or(1);
        let wrong = |expected: &str| anyhow!("line {line}: `{key}` must be {expected}");
        let mapping = || match value {
            Node::Map(entries) => Ok(entries),
            _ => Err(wrong("a mapping")),
        };
        let count = || {
            let count = value.text().and_then(|text| text.parse().ok());
            count.ok_or_else(|| wrong("a whole number"))
        };
        match key {
            "root" => self.root = value.flag().ok_or_else(|| wrong("true or false"))?,
            "project" => self.project = Some(value.text().ok_or_else(|| wrong("a path"))?.into()),
            "language" => {
                let tag = value.text().filter(|it| Language::tagged(it).is_some());
                self.language = Some(
                    tag.ok_or_else(|| wrong("a tag such as `de` or `pt-BR`"))?
                        .into(),
                );
            }
            "rules" => self.rules = rules(text, line, mapping()?),
            "schemas" => self.schemas = mapping()?.clone(),
            "retired" if value.items().iter().all(|it| it.entries().is_empty()) => {
                self.retired = value.words()
            }
            "retired" => return Err(wrong("a list of names")),
            "sources" => {
                let listed: Option<_> = value.items().iter().map(path_within).collect();
                self.sources = listed.ok_or_else(|| wrong("a list of paths within the project"))?;
            }
            "publish_sources" => {
                let globs = Globs::parse(value.items());
                self.publish_sources = globs.with_context(|| format!("line {line}: `{key}`"))?;
            }
            "soft_max_days" => self.soft_max_days = Some(count()?),
            "soft_max_open" => self.soft_max_open = Some(count()?),
            _ => self.unknown.push((key.to_owned(), line)),
        }
        Ok(())
    }
}

/// The name, level and line of each entry of `rules`, a key that stands on `line` of `text`.
fn rules(text: &str, line: usize, entries: &[(String, Node)]) -> Vec<(String, String, usize)> {
    let rule = |(name, level): &(String, Node)| {
        let below = text.lines().skip(line - 1).position(|it| it.contains(name));
        let level = level.text().unwrap_or_default();
        (name.clone(), level.to_owned(), line + below.unwrap_or(0))
    };
    entries.iter().map(rule).collect()
}

/// A path that stays within the folder where it starts.
fn path_within(node: &Node) -> Option<String> {
    let path = node.text()?;
    let is_inside = !path.starts_with('/') && !paths::leaves(&paths::join("", path));
    is_inside.then(|| path.to_owned())
}
