//! The arguments and help of `okf-rm`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{EditArgs, PageArgs};
use okf_edit::rm;
use okf_stream::Exit;

/// Remove pages that no other page links to, or withdraw a source
#[derive(Parser)]
#[command(after_help = "\
While other concepts link there, it lists them and exits with 1. Claims and entries in indexes go with the page. A page
that is only out of date is better deprecated (okf-set), or folded into its successor (okf-mv --merge).

With --source it withdraws sources: all that only they gave goes, from the pages, the journal and the cache. That cannot
be undone, so read what it says without -w first. See okf-corrections(7).

Examples:
  okf-links --orphans wiki | okf-rm
  okf-rm --force wiki/systems/ghost.md -w
  okf-rm --root wiki --source sources/handbook.md")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Remove them even if that breaks links
    #[arg(short, long)]
    force: bool,
    /// Withdraw the sources that PATH names or holds
    #[arg(long, requires = "paths", conflicts_with_all = ["force", "filter", "limit"])]
    source: bool,
    #[command(flatten)]
    edit: EditArgs,
}

fn run(args: Args) -> Result<Exit> {
    if args.source {
        let mut roots = args.pages.roots.open()?;
        let root = roots.for_new_pages()?;
        let editor = args.edit.begin(okf_edit::WITHDRAW, vec![root.clone()])?;
        return okf_lifecycle::withdraw::run(editor, &root, &roots, &args.pages.paths);
    }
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
