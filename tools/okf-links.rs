//! The arguments and help of `okf-links`.

#[path = "okf-links/picture.rs"]
mod picture;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_bundle::links::LinkRecord;
use okf_bundle::mentions::Mentionable;
use okf_bundle::meta::ListedPage;
use okf_bundle::{Bundle, Bundles, PageRef, Root, Scope, graph, table};
use okf_cache::sketch::Sketches;
use okf_cli::{Clock, OutputArgs, PageArgs};
use okf_sql::tables::{Catalogue, Query};
use okf_stream::{Cache, Exit};
use okf_text::paths;

/// Print the links of pages, and where each one leads
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.value_parser(["json", "text", "paths", "dot", "mermaid"])))]
#[command(after_help = "\
Links are resolved against the whole wiki, however few pages are given. In a picture the fill shows trust, and a red
border a stale or missing page. A computation links to the tables that its query reads, with their
`columns`. To rename a page along with its links, use okf-mv.

Examples:
  okf-links --broken wiki
  okf-links --to metrics/revenue wiki
  okf-links --to tables/orders --where 'any(.columns[]?; . == \"net_cents\")' wiki
  okf-links --wanted --limit 10 wiki
  okf-links --mentions wiki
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
    /// The titles and aliases of other pages that a page has in its prose, and does not link to
    #[arg(long, conflicts_with_all = ["broken", "orphans", "wanted"])]
    mentions: bool,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

/// The page of `--to`. It may be named by its id, or by a path that the shell completed.
struct Sought<'a> {
    id: &'a str,
    path: Option<PathBuf>,
}

impl Sought<'_> {
    fn is(&self, root: &Root, file: &str) -> bool {
        self.id == paths::id(file)
            || self
                .path
                .as_ref()
                .is_some_and(|path| *path == root.path(file))
    }

    /// The pages below a folder that may link to it, if a cache can tell.
    fn candidates(&self, bundle: &Bundle, folder: &str) -> Option<Vec<PageRef>> {
        let named = [
            Some(format!("{}.md", self.id)),
            self.path.as_ref().and_then(|it| bundle.root.file_of(it)),
        ];
        let mut listed: Vec<&String> = named
            .iter()
            .flatten()
            .filter(|file| bundle.position(file).is_some())
            .collect();
        listed.dedup();
        let concept = listed
            .first()
            .filter(|file| listed.len() == 1 && paths::is_concept(file))?;
        // A sketch has a page's links, and not the tables that its query reads.
        table::name(concept, &bundle.read(concept))
            .is_none()
            .then_some(())?;
        let files = Sketches::of(bundle)?.may_link_to(concept).into_iter();
        Some(
            files
                .filter(|file| paths::is_within(file, folder))
                .map(|file| bundle.root.page(file))
                .collect(),
        )
    }
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots, bundles) = (
        args.output.open()?,
        args.pages.roots.open()?,
        Bundles::default(),
    );
    let sought = args.to.as_deref().map(|to| Sought {
        id: paths::id(to.trim_start_matches('/')),
        path: to.ends_with(".md").then(|| roots.absolute(to)),
    });
    let is_sought = |root: &Root, file: &str| sought.as_ref().is_none_or(|it| it.is(root, file));
    let pages = match &args.pages.paths[..] {
        [only] if only.is_dir() => {
            let selection = args.pages.drain(Scope::All)?;
            // The bundle is listed anyway, so the folder need not be walked again.
            let listed = selection.only_folder().and_then(|at| {
                let reads_all = sought.is_none() && !args.orphans && !args.wanted;
                let bundle = if reads_all {
                    bundles.to_be_read(&at.root)
                } else {
                    bundles.of(&at.root)
                };
                let few = sought
                    .as_ref()
                    .filter(|_| !args.mentions)
                    .and_then(|it| it.candidates(&bundle, &at.file));
                few.or_else(|| {
                    at.file.is_empty().then(|| {
                        bundle
                            .pages()
                            .into_iter()
                            .map(|file| at.root.page(file))
                            .collect()
                    })
                })
            });
            listed.map_or_else(
                || selection.batches(),
                |pages| Box::new(std::iter::once(pages)),
            )
        }
        _ => args.pages.stream(Scope::All)?,
    };
    if args.mentions {
        let names = Cache::default();
        output.each(pages, |at, records| {
            let bundle = bundles.to_be_read(&at.root);
            let names = names.get(at.root.shown.clone(), || Mentionable::of(&bundle));
            if paths::is_concept(&at.file) {
                let found = names.unlinked(&bundle, &at.file, &at.read().noting_unreadable(&at));
                for mention in found
                    .iter()
                    .filter(|it| is_sought(&at.root, &format!("{}.md", it.target)))
                {
                    records.push(mention);
                }
            }
        });
    } else if args.wanted {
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
        let catalogues = Cache::default();
        output.each(pages, |at, records| {
            let (bundle, place) = (bundles.to_be_read(&at.root), at.place());
            let page = bundle.read(&at.file).noting_unreadable(&at);
            for (link, target) in bundle.links(&at.file, &page) {
                if (!args.broken || target.state.is_broken()) && is_sought(&at.root, &target.file) {
                    records.push(&LinkRecord::new(
                        &bundle,
                        &place,
                        page.line_of(link.span.start),
                        &link,
                        &target,
                    ));
                }
            }
            if let Some(query) = Query::of(&bundle, &at.file, &page).filter(|_| !args.broken) {
                let catalogue = catalogues.get(at.root.shown.clone(), || Catalogue::of(&bundle));
                for link in query.links(&catalogue) {
                    if is_sought(&at.root, &format!("{}.md", link.target.unwrap_or_default())) {
                        records.push(&link);
                    }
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
    // The system frees a large wiki at once, and we would do it name by name.
    std::mem::forget(bundles);
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-links", run)
}
