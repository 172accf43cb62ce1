//! The arguments and help of `okf-search`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{Clock, OutputArgs, PageArgs, RootArgs, SemanticArgs};
use okf_rank::search::{self, Corpus, Search};
use okf_stream::{Exit, note};
use okf_text::text;

/// Rank pages for a query, with no index to keep up
#[derive(Parser)]
#[command(
    after_help = r#"It ranks the pages that it is given, so a filter in front of it makes a filtered search.
To read the hits, pipe into okf-pack.

Examples:
  okf-search 'refund policy' wiki
  okf-search --hops 1 'who decides on a late refund' wiki
  okf-search '"net revenue" order_id' -k 3 --sources sources wiki
  okf-front --where '.type == "Metric"' wiki | okf-search margin"#
)]
struct Args {
    /// Words, prefix*, and "phrases in quotes"
    #[arg(required_unless_present = "queries", allow_negative_numbers = true)]
    query: Option<String>,
    /// Folders or pages [default: records or paths on stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The hits for each query
    #[arg(short, value_name = "N", default_value_t = 10)]
    k: usize,
    /// Also rank the pages that the best hits link to or name, this many steps on
    #[arg(long, value_name = "N", default_value_t = 0)]
    hops: usize,
    /// Answer each line of this file, in one pass
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Search the passages of the sources in this folder too
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(
    Args {
        query,
        mut paths,
        k,
        hops,
        queries,
        sources,
        semantic,
        clock,
        roots,
        output,
    }: Args,
) -> Result<Exit> {
    let mut output = output.open()?;
    let queries: Vec<String> = match &queries {
        Some(file) => {
            paths.splice(..0, query.map(PathBuf::from));
            okf_cli::queries(file)?
        }
        None => Vec::from_iter(query.filter(|query| !query.trim().is_empty())),
    };
    ensure!(!queries.is_empty(), "the query is empty");
    let selection = PageArgs { paths, roots }.drain(Scope::Concepts)?;
    let passages = match selection.roots().first().filter(|_| !sources.is_empty()) {
        Some(root) => okf_ingest::source::passages(root, &sources)?,
        None => Vec::new(),
    };
    let (is_of_folders, mut pages) = (selection.is_of_folders(), selection.pages());
    let raw: HashSet<String> = passages.iter().map(|it| it.at.path()).collect();
    pages.retain(|at| raw.is_empty() || !raw.contains(&at.path()));
    let corpus = Corpus {
        pages,
        passages,
        is_of_folders,
    };
    let found = Search {
        k,
        hops,
        embedder: semantic.embedder(),
        now: clock.now(),
    }
    .run(&queries, &corpus)?;
    for hit in found.iter().flatten() {
        output.print(&hit.incoming.clone().unwrap_or_default().with(hit));
    }
    if let ([query], [hits]) = (queries.as_slice(), found.as_slice())
        && hits.is_empty()
        && let Some(meant) = search::near_miss(query, &corpus)
    {
        note(format!(
            "nothing matches; did you mean {}?",
            text::shell_word(&meant)
        ));
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-search", run)
}
