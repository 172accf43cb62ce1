//! The arguments and help of `okf-links`.

#[path = "okf-links/picture.rs"]
mod picture;

use anyhow::Result;
use clap::Parser;
use okf_bundle::links::LinkRecord;
use okf_bundle::meta::ListedPage;
use okf_bundle::{Bundles, Scope, graph};
use okf_cli::{Clock, OutputArgs, PageArgs};
use okf_stream::{Cache, Exit};
use okf_text::paths;

/// Print the links of pages, and where each one leads
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.value_parser(["json", "text", "paths", "dot", "mermaid"])))]
#[command(after_help = "\
Links are resolved against the whole wiki, however few pages are given. In a picture the fill shows trust, and a red
border a stale or missing page. To rename a page along with its links, use okf-mv.

Examples:
  okf-links --broken wiki
  okf-links --to metrics/revenue wiki
  okf-links --wanted --limit 10 wiki
  okf-links --format mermaid wiki")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Only links to a missing page or anchor
    #[arg(long)]
    broken: bool,
    /// Only links to this page: its backlinks
    #[arg(long, value_name = "ID")]
    to: Option<String>,
    /// The pages that no other concept links to
    #[arg(long, conflicts_with_all = ["broken", "to", "wanted"])]
    orphans: bool,
    /// Each missing page once, the most wanted first
    #[arg(long, conflicts_with = "to")]
    wanted: bool,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots, bundles) = (
        args.output.open()?,
        args.pages.roots.open()?,
        Bundles::default(),
    );
    let pages = args.pages.stream(Scope::All)?;
    if args.wanted {
        graph::wanted(pages)
            .iter()
            .for_each(|link| output.print(link));
    } else if args.orphans {
        let linked = Cache::default();
        output.each(pages, |at, records| {
            let bundle = bundles.of(&at.root);
            let linked = linked.get(at.root.shown.clone(), || graph::linked_to(&bundle));
            if paths::is_concept(&at.file)
                && bundle
                    .position(&at.file)
                    .is_some_and(|position| !linked[position])
            {
                records.push_onto(at.record.as_ref(), &ListedPage { place: at.place() });
            }
        });
    } else {
        // A page may be named by its id, or by a path that the shell completed.
        let as_path = args
            .to
            .as_ref()
            .filter(|to| to.ends_with(".md"))
            .map(|to| roots.absolute(to));
        let to = args
            .to
            .as_deref()
            .map(|to| paths::id(to.trim_start_matches('/')));
        output.each(pages, |at, records| {
            let (bundle, page, place) = (
                bundles.of(&at.root),
                at.read().noting_unreadable(&at),
                at.place(),
            );
            let is_sought = |file: &str| {
                to.is_none_or(|to| to == paths::id(file) || as_path == Some(at.root.path(file)))
            };
            for (link, target) in bundle.links(&at.file, &page) {
                if (!args.broken || target.state.is_broken()) && is_sought(&target.file) {
                    records.push(&LinkRecord::new(
                        &bundle,
                        &place,
                        page.line_of(link.span.start),
                        &link,
                        &target,
                    ));
                }
            }
        });
    }
    if let Some(format @ ("dot" | "mermaid")) = args.output.format.as_deref() {
        let picture = picture::picture(
            &output.take_for_own_format(),
            &mut roots,
            args.clock.now(),
            format == "dot",
        )?;
        output.write_text(&picture);
    }
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-links", run)
}
