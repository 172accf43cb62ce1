//! The arguments and help of `okf-pack`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{Clock, PageArgs};
use okf_rank::pack::Pack;
use okf_stream::{Exit, Output};

/// Fit pages into a context budget, as Markdown
#[derive(Parser)]
#[command(after_help = "\
It gives whole pages while they fit, then their best sections, then a line each, then counts by folder, and ends with
the command that shows more. Pages keep their order, so put okf-search in front.

Examples:
  okf-pack --budget 200 wiki
  okf-search 'refund policy' wiki | okf-pack --budget 4000
  okf-search revenue -k 30 wiki | okf-pack --toc")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// The most tokens to print
    #[arg(long, value_name = "TOKENS", default_value_t = 4000)]
    budget: usize,
    /// Give only one line for each page
    #[arg(long)]
    toc: bool,
    #[command(flatten)]
    clock: Clock,
}

fn run(args: Args) -> Result<Exit> {
    let pages = args.pages.drain(Scope::WithPassages)?.pages();
    Output::only_text(&Pack::new(&pages, args.budget, args.toc, args.clock.now()).render()?)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-pack", run)
}
