//! The arguments and help of `okf-front`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::Scope;
use okf_bundle::meta::PageRecord;
use okf_cli::{Clock, OutputArgs, PageArgs};
use okf_evidence::Assessor;
use okf_stream::Exit;

/// Read the frontmatter of pages, with their trust and freshness
#[derive(Parser)]
#[command(
    after_help = r#"A page that cannot be read is printed with an `error`, and the rest go on. To change frontmatter, pipe into okf-set.

Examples:
  okf-front wiki
  okf-front --standing --where '.trust == "human-reviewed" and .doubts == []' --map .id wiki
  okf-search refunds wiki | okf-front --body --limit 1"#
)]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Add the text below the frontmatter
    #[arg(long)]
    body: bool,
    /// Add `doubts`: what speaks against trusting the page
    #[arg(long)]
    standing: bool,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, now) = (args.output.open()?, args.clock.now());
    let assessor = Assessor::new(now);
    output.each(args.pages.stream(Scope::Concepts)?, |at, records| {
        let page = at.read();
        let record =
            PageRecord::new(&at, &page, now).with_body(args.body.then(|| page.body_text()));
        if args.standing {
            let mut incoming = at.record.clone().unwrap_or_default();
            incoming.remove("superseded_by");
            records.push(&assessor.standing(&at, &page).onto(incoming.with(&record)));
        } else {
            records.push_onto(at.record.as_ref(), &record);
        }
    });
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-front", run)
}
