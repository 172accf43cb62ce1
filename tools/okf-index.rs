//! The arguments and help of `okf-index`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{EditArgs, PageArgs};
use okf_stream::{Exit, trouble};

/// Write an index.md in every folder
#[derive(Parser)]
#[command(after_help = "\
Only the marked region of an index is rewritten. Given single pages, it refreshes their folders and those above. An
index past the budget becomes a tree of shards under index.d/. For an index made for one question, see okf-pack --toc.

Examples:
  okf-index --budget 2000 -w wiki
  okf-index --fail --format paths wiki
  okf-ls --since HEAD wiki | okf-index -w")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// The most tokens in an index; it is remembered, and 0 lifts it
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Leave an index alone if only a folder's count of pages is out, as after a merge
    #[arg(long)]
    ignore_counts: bool,
    #[command(flatten)]
    edit: EditArgs,
}

fn run(args: Args) -> Result<Exit> {
    let selection = args.pages.drain(Scope::All)?;
    let editor = args.edit.begin("index", selection.roots())?;
    let mut changes = Vec::new();
    for part in selection.parts() {
        let mut due = okf_rank::index::changes(&editor, &part, args.budget)
            .map_err(trouble)
            .unwrap_or_default();
        due.retain(|change| {
            !(args.ignore_counts && okf_rank::index::only_recounts(&part.root, change))
        });
        changes.extend(due);
    }
    editor.finish(changes)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-index", run)
}
