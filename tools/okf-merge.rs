//! The arguments and help of `okf-merge`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use okf_bundle::files;
use okf_stream::Exit;
use okf_text::limits;

/// Merge two branches' versions of a wiki's file, for git
#[derive(Parser)]
#[command(after_help = "\
okf-init makes it git's merge driver for the wiki. Sidecars, ledgers, indexes, logs, frontmatter and footnotes are
merged by their structure, and so is what both sides add at one place. If a page's own text conflicts, it gets git's
markers, and the exit code is 1.

Examples:
  git config merge.okf.driver 'okf-merge -- %O %A %B %P'")]
struct Args {
    /// The version that both sides started from
    base: PathBuf,
    /// Our version, which is replaced with the result
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// The file's path in the repository
    name: String,
}

fn run(args: Args) -> Result<Exit> {
    let read = |path: &PathBuf| {
        anyhow::Ok(files::decode(files::read(path, limits::LINE)?)?)
            .with_context(|| args.name.clone())
    };
    let (merged, has_conflict) = okf_edit::threeway::merge(
        &args.name,
        [&read(&args.base)?, &read(&args.ours)?, &read(&args.theirs)?],
    )?;
    std::fs::write(&args.ours, merged)?;
    Ok(Exit::Done.refuse_if(has_conflict))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-merge", run)
}
