//! The arguments and help of `okf-pairs`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::{Bundle, Scope};
use okf_cli::{OutputArgs, PageArgs, SemanticArgs};
use okf_conflict::pairs;
use okf_stream::Exit;

/// Find the statements that are likeliest to conflict
#[derive(Parser)]
#[command(after_help = "\
Each statement of the given pages is compared with the whole wiki. Pipe the pairs into okf-flag, through okf-llm judge
if you have a model. Fold duplicates with okf-mv --merge.

Examples:
  okf-ls --since HEAD wiki | okf-pairs | okf-flag -w
  okf-pairs --duplicates wiki
  okf-pairs --flagged wiki")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// The candidates for each statement
    #[arg(short, value_name = "N", default_value_t = 3)]
    k: usize,
    /// Only the pairs worth asking, best first: at most what a writer judges in this many tokens
    #[arg(long, value_name = "TOKENS", conflicts_with_all = ["flagged", "duplicates"])]
    budget: Option<usize>,
    /// The least likelihood of those
    #[arg(long, value_name = "N", requires = "budget", default_value_t = pairs::FLOOR)]
    floor: f64,
    /// Find two pages for one thing
    #[arg(long, conflicts_with_all = ["flagged", "semantic"])]
    duplicates: bool,
    /// Give the open flags again, for review
    #[arg(long, conflicts_with = "semantic")]
    flagged: bool,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    for (root, pages) in args.pages.drain(Scope::Concepts)?.pages_by_root() {
        let bundle = Bundle::open(&root);
        if args.flagged {
            output.each(std::iter::once(pages), |at, records| {
                pairs::flagged(&bundle, &at)
                    .iter()
                    .for_each(|pair| records.push(pair))
            });
        } else if args.duplicates {
            pairs::duplicates(&bundle, &pages, args.k)
                .iter()
                .for_each(|pair| output.print(pair));
        } else {
            let search = pairs::Search {
                k: args.k,
                embedder: args.semantic.embedder(),
                limits: args.budget.map(|budget| pairs::Limits {
                    budget,
                    floor: args.floor,
                }),
            };
            pairs::conflicts(&bundle, &pages, &search, &mut output)?;
        }
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-pairs", run)
}
