//! The arguments and help of `okf-site`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_bundle::meta::ListedPage;
use okf_cli::{Clock, OutputArgs, PageArgs};
use okf_stream::Exit;

/// Publish pages as a static web site, with their evidence
#[derive(Parser)]
#[command(
    after_help = r#"The site works from file:// and under any path of any host. A page that is not given appears nowhere in it.
okf-publishing(7) says what is shown, and what is not.

Examples:
  okf-site --review --out public wiki
  okf-front --standing --where '.trust == "human-reviewed" and .doubts == []' wiki | okf-site --out public"#
)]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// The folder to write: a new one, or one that holds only an earlier site
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Add a page with the queue of okf-todo
    #[arg(long)]
    review: bool,
    /// Leave out the cited lines of sources
    #[arg(long)]
    no_evidence: bool,
    /// Also publish the pages that hold the whole text of a source
    #[arg(long)]
    imports: bool,
    /// The name of the site [default: that of the project's folder]
    #[arg(long)]
    title: Option<String>,
    /// The address at which it will stand, for the links in its feed
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(
    Args {
        pages,
        out,
        review,
        no_evidence,
        imports,
        title,
        url,
        clock,
        output,
    }: Args,
) -> Result<Exit> {
    let (mut output, pages) = (output.open()?, pages.drain(Scope::Concepts)?.pages());
    let options = okf_site::Options {
        title,
        url,
        review,
        no_evidence,
        imports,
        now: clock.now(),
    };
    for (at, file) in okf_site::build(pages, &out, &options)? {
        let mut record = at
            .record
            .clone()
            .unwrap_or_default()
            .with(&ListedPage { place: at.place() });
        record.set("html", &out.join(file));
        output.print(&record);
    }
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-site", run)
}
