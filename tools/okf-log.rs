//! The arguments and help of `okf-log`.

use anyhow::{Result, bail};
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{EditArgs, PageArgs};
use okf_edit::log;
use okf_stream::Exit;
use okf_text::paths;

/// Print the history of a wiki, or add to its log.md
#[derive(Parser)]
#[command(mut_arg("filter", |arg| arg.help("Keep the entries for which this jq filter is true")))]
#[command(after_help = "\
History comes from git, and else from the journal and log.md. A commit names its operation in a trailer, such as
`Wiki-Op: ingest`; without one it is told from the files.

Examples:
  okf-log --limit 10 wiki
  okf-log --since 2026-01-01 wiki/metrics
  okf-log --add decision 'Refunds count against the month of the sale.' -w wiki
  okf-log --render -w wiki")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Only what came after this date or git revision
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Put an entry in log.md, for what git cannot know
    #[arg(long, num_args = 2, value_names = ["OP", "TEXT"], allow_hyphen_values = true, conflicts_with = "render")]
    add: Option<Vec<String>>,
    /// Write the history into log.md, keeping what is there
    #[arg(long)]
    render: bool,
    #[command(flatten)]
    edit: EditArgs,
}

fn run(mut args: Args) -> Result<Exit> {
    let is_editing = args.render || args.add.is_some();
    if args.pages.paths.is_empty() && (is_editing || args.pages.roots.root.is_some()) {
        args.pages.paths.push(
            args.pages
                .roots
                .open()?
                .for_new_pages()?
                .shown
                .clone()
                .into(),
        );
    }
    let parts = args.pages.drain(Scope::Concepts)?.parts();
    if !is_editing {
        let mut output = args.edit.output.open()?;
        for part in &parts {
            log::history(part, args.since.as_deref())?
                .iter()
                .for_each(|entry| output.print(entry));
        }
        return output.finish();
    }
    let [part] = parts.as_slice() else {
        bail!("name one wiki, or one folder of it")
    };
    let editor = args.edit.begin("log", vec![part.root.clone()])?;
    let file = part.root.page(paths::join(
        part.folders.first().map_or("", String::as_str),
        "log.md",
    ));
    let change = match args.add.as_deref() {
        Some([op, text]) => log::add(&file, op, text, &editor.stamp)?,
        _ => log::render(&file, log::history(part, args.since.as_deref())?)?,
    };
    editor.finish(change)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-log", run)
}
