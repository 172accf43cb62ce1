//! The arguments and help of `okf-search`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use okf_bundle::{Scope, files, walk};
use okf_cli::{Clock, OutputArgs, PageArgs, RootArgs, SemanticArgs};
use okf_rank::search;
use okf_stream::Exit;
use okf_text::limits;

/// Rank pages for a query, with no index to build
#[derive(Parser)]
#[command(
    after_help = r#"It ranks the pages that it is given, so a filter in front of it makes a filtered search.
To read the hits, pipe into okf-pack.

Examples:
  okf-search 'refund policy' wiki
  okf-search '"net revenue" order_id' -k 3 --sources sources wiki
  okf-front --where '.type == "Metric"' wiki | okf-search margin"#
)]
struct Args {
    /// Words, and "phrases in quotes"
    #[arg(required_unless_present = "queries", allow_negative_numbers = true)]
    query: Option<String>,
    /// Folders or pages [default: records or paths on stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The hits for each query
    #[arg(short, value_name = "N", default_value_t = 10)]
    k: usize,
    /// Answer each line of this file, in one pass
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Search the raw files in this folder too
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
            let list = files::read_stream(file, limits::PAGE)
                .with_context(|| file.display().to_string())?;
            list.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect()
        }
        None => Vec::from_iter(query.filter(|query| !query.trim().is_empty())),
    };
    ensure!(!queries.is_empty(), "the query is empty");
    let selection = PageArgs { paths, roots }.drain(Scope::Concepts)?;
    let mut raw = Vec::new();
    if let Some(root) = selection.roots().first() {
        raw.extend(
            walk::text_files(root, &sources)?
                .into_iter()
                .map(|file| root.page(file)),
        );
    }
    let also: std::collections::HashSet<String> = raw.iter().map(|at| at.path()).collect();
    let pages = selection.batches().map(|batch| {
        batch
            .into_iter()
            .filter(|at| also.is_empty() || !also.contains(&at.path()))
            .collect()
    });
    for hit in search::search(
        &queries,
        pages.chain([raw]),
        k,
        semantic.embedder().as_ref(),
        clock.now(),
    )? {
        output.print(&hit.incoming.clone().unwrap_or_default().with(&hit));
    }
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-search", run)
}
