//! The arguments and help of `okf-site`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_bundle::meta::ListedPage;
use okf_cli::{Clock, OutputArgs, PageArgs};
use okf_stream::{Exit, Output};

/// Publish pages as a static web site, with their evidence
#[derive(Parser)]
#[command(
    after_help = r#"The site works from file:// and under any path of any host. It never has a page that is marked private, and
has text only of the sources under `publish_sources` in okf.yaml. --where and --limit choose the pages that are
written, as okf-front --standing prints them. okf-publishing(7) says what is shown, and what is not.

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
    /// For insiders: add the queue of okf-todo, what has changed, and controls to answer with
    #[arg(long)]
    review: bool,
    /// Also publish drafts
    #[arg(long)]
    drafts: bool,
    /// Publish no text of any source, whatever okf.yaml lists
    #[arg(long)]
    no_evidence: bool,
    /// Also publish the pages that hold the whole text of a listed source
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
        drafts,
        no_evidence,
        imports,
        title,
        url,
        clock,
        output,
    }: Args,
) -> Result<Exit> {
    let mut printing = output.options();
    let (filter, limit) = (printing.compile_filter()?, printing.limit.take());
    printing.filter = None;
    let (mut output, pages) = (Output::new(&printing)?, pages.drain(Scope::All)?.pages());
    let options = okf_site::Options {
        title,
        url,
        review,
        no_evidence,
        imports,
        drafts,
        filter,
        limit,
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

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-site", run)
}
