//! The arguments and help of `okf-rm`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{EditArgs, PageArgs};
use okf_edit::rm;
use okf_stream::Exit;

/// Remove pages that no other page links to
#[derive(Parser)]
#[command(after_help = "\
While other concepts link there, it lists them and exits with 1. Claims and entries in indexes go with the page. A page
that is only out of date is better deprecated (okf-set), or folded into its successor (okf-mv --merge).

Examples:
  okf-links --orphans wiki | okf-rm
  okf-rm --force wiki/systems/ghost.md -w")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Remove them even if that breaks links
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    edit: EditArgs,
}

fn run(args: Args) -> Result<Exit> {
    let selection = args.pages.drain(Scope::All)?;
    let (editor, mut changes) = (args.edit.begin("remove", selection.roots())?, Vec::new());
    for (root, pages) in selection.pages_by_root() {
        let doomed = pages
            .into_iter()
            .filter(|at| editor.chooses_file(at))
            .map(|at| at.file)
            .collect();
        changes.extend(rm::change(&root, &doomed, args.force)?);
    }
    editor.finish(changes)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-rm", run)
}
