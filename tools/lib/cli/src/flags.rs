//! The flags that several tools share, and the plain options that each set stands for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use okf_bundle::{Operands, PageRef, Root, RootOptions, Roots, Scope, Selection, files};
use okf_checks::rules::Rule;
use okf_checks::{RuleChoice, Severity, parse_level, parse_rule};
use okf_edit::{EditOptions, Editor};
use okf_rank::semantic::Embedder;
use okf_recall::Extent;
use okf_stream::input::Lines;
use okf_stream::{Output, OutputOptions};
use okf_text::limits;
use okf_text::time::{self, parse_instant};

/// The flags of every tool that prints records.
#[derive(clap::Args, Clone, Default)]
#[command(next_display_order = 100)]
pub struct OutputArgs {
    /// Keep the records for which this jq filter is true
    #[arg(long = "where", value_name = "JQ")]
    pub filter: Option<String>,
    /// Print what this jq filter makes of each record
    #[arg(long, value_name = "JQ")]
    pub map: Option<String>,
    /// Print at most N records
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Exit with 1 if anything was printed
    #[arg(long)]
    pub fail: bool,
    /// Text on a terminal, else JSON
    #[arg(long, value_parser = ["json", "text", "paths"])]
    pub format: Option<String>,
}

impl OutputArgs {
    /// The options that these flags stand for.
    pub fn options(&self) -> OutputOptions {
        let OutputArgs {
            filter,
            map,
            limit,
            fail,
            format,
        } = self.clone();
        OutputOptions {
            filter,
            map,
            limit,
            fail,
            format,
        }
    }

    /// Whether any of them asks for records, of a tool that prints Markdown.
    pub fn wants_records(&self) -> bool {
        let is_shaped = self.filter.is_some() || self.map.is_some() || self.limit.is_some();
        is_shaped || self.fail || self.format.as_ref().is_some_and(|it| it != "text")
    }

    /// Opens standard output. It fails if a filter does not compile.
    pub fn open(&self) -> Result<Output> {
        Output::new(&self.options())
    }
}

/// The operands of a tool that reads records and not pages.
#[derive(clap::Args)]
pub struct RecordArgs {
    /// Files of JSON lines [default: stdin]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl RecordArgs {
    /// Opens the input.
    pub fn open(&self) -> Result<Lines> {
        Lines::open(&self.files)
    }
}

/// The `--now` flag.
#[derive(clap::Args, Clone, Default)]
#[command(next_display_order = 80)]
pub struct Clock {
    /// Take this as the present time
    #[arg(long, env = "OKF_NOW", hide_env_values = true, value_name = "INSTANT", value_parser = parse_instant)]
    now: Option<Timestamp>,
}

impl Clock {
    /// The present, to the second.
    pub fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(time::now)
    }
}

/// The flags that override where a wiki and its project are.
#[derive(clap::Args, Clone, Default)]
#[command(next_display_order = 90)]
pub struct RootArgs {
    /// The top folder of the wiki [default: found from each operand]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Where repo:// paths start [default: the root's parent]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
}

impl RootArgs {
    /// The options that these flags stand for.
    pub fn options(&self) -> RootOptions {
        RootOptions {
            root: self.root.clone(),
            project: self.project.clone(),
        }
    }

    /// What finds the roots of operands and records.
    pub fn open(&self) -> Result<Roots> {
        Roots::new(&self.options())
    }
}

/// The operands of a tool that works on pages.
#[derive(clap::Args, Clone, Default)]
pub struct PageArgs {
    /// Folders or pages [default: records or paths on stdin]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub roots: RootArgs,
}

impl PageArgs {
    fn operands(&self) -> Operands {
        Operands {
            paths: self.paths.clone(),
            roots: self.roots.options(),
        }
    }

    /// The pages in batches, as they are found.
    pub fn stream(&self, scope: Scope) -> Result<Box<dyn Iterator<Item = Vec<PageRef>>>> {
        self.operands().stream(scope)
    }

    /// All that the input names, read to its end.
    pub fn drain(&self, scope: Scope) -> Result<Selection> {
        self.operands().drain(scope)
    }

    /// What a question is put to, with the sources that `--sources` names.
    pub fn extent(&self, sources: &[PathBuf]) -> Result<Extent> {
        Extent::named_by(&self.operands(), sources)
    }
}

/// The flags of every editor.
#[derive(clap::Args, Clone)]
#[command(next_display_order = 70)]
#[command(mut_arg("filter", |arg| arg.help("Edit only the pages for which this jq filter is true")))]
pub struct EditArgs {
    /// Apply the changes, instead of printing them
    #[arg(short, long)]
    pub write: bool,
    /// Who is writing, such as human:me
    #[arg(long, env = "OKF_ACTOR", hide_env_values = true, value_name = "ACTOR")]
    pub by: Option<String>,
    #[command(flatten)]
    pub clock: Clock,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl EditArgs {
    /// The actor that the user named. An empty variable names none.
    pub fn actor(&self) -> Option<&str> {
        self.by
            .as_deref()
            .map(str::trim)
            .filter(|by| !by.is_empty())
    }

    /// The options that these flags stand for.
    pub fn options(&self) -> EditOptions {
        let actor = self.actor().map(str::to_owned);
        EditOptions {
            write: self.write,
            actor,
            now: self.clock.now(),
            output: self.output.options(),
        }
    }

    /// Starts the work that the log will call `op`.
    pub fn begin(&self, op: &'static str, roots: Vec<Arc<Root>>) -> Result<Editor> {
        Editor::begin(&self.options(), op, roots)
    }
}

/// The flags that choose rules and their levels.
#[derive(clap::Args, Clone, Default)]
pub struct RuleArgs {
    /// Set a rule to error, warning, note or off
    #[arg(long = "level", visible_alias = "rule", value_name = "RULE=LEVEL", value_parser = parse_level)]
    levels: Vec<(&'static Rule, Option<Severity>)>,
    /// Check only these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = parse_rule)]
    only: Vec<&'static Rule>,
}

impl RuleArgs {
    /// The choice that these flags stand for.
    pub fn choice(&self) -> RuleChoice {
        RuleChoice {
            levels: self.levels.clone(),
            only: self.only.clone(),
        }
    }
}

/// The flags that turn embeddings on.
#[derive(clap::Args, Clone, Default)]
pub struct SemanticArgs {
    /// Blend in embeddings from okf-llm
    #[arg(long)]
    semantic: bool,
    /// The embedding model [default: $OKF_EMBED_MODEL]
    #[arg(long, value_name = "PROVIDER:NAME", requires = "semantic")]
    model: Option<String>,
    /// Its server [default: $OKF_EMBED_BASE_URL]
    #[arg(long, value_name = "URL", requires = "semantic")]
    base_url: Option<String>,
}

impl SemanticArgs {
    /// The model to use, if embeddings are on.
    pub fn embedder(&self) -> Option<Embedder> {
        self.semantic.then(|| Embedder {
            model: self.model.clone(),
            base_url: self.base_url.clone(),
            ..Embedder::default()
        })
    }
}

/// The lines of the file that `--queries` names.
pub fn queries(file: &Path) -> Result<Vec<String>> {
    let list =
        files::read_stream(file, limits::PAGE).with_context(|| file.display().to_string())?;
    let lines = list.lines().map(str::trim).filter(|line| !line.is_empty());
    let queries: Vec<String> = lines.map(str::to_owned).collect();
    ensure!(!queries.is_empty(), "{}: it has no query", file.display());
    Ok(queries)
}

/// The Kth of N fixed shares of some work.
#[derive(Clone, Copy)]
pub struct Shard(u64, u64);

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let numbers = text
            .split_once('/')
            .and_then(|(shard, shards)| shard.parse().ok().zip(shards.parse().ok()));
        let numbers = numbers.filter(|(shard, shards)| (1..=*shards).contains(shard));
        numbers
            .map(|(shard, shards)| Shard(shard, shards))
            .ok_or("expected K/N, with K from 1 to N")
    }
}

impl Shard {
    /// Whether the thing of this name falls to this share.
    pub fn has(self, name: &str) -> bool {
        okf_text::hash::fixed_hash(name) % self.1 == self.0 - 1
    }
}
