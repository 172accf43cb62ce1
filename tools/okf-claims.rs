//! The arguments and help of `okf-claims`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use okf_bundle::debt::Debt;
use okf_bundle::{Bundles, Page, PageRef, Roots, Scope, files, sidecar};
use okf_cli::{OutputArgs, PageArgs};
use okf_evidence::report::{self, ClaimRecord, Summary};
use okf_evidence::{Checked, Checker, State, claims_of};
use okf_stream::{Cache, Exit, Records, input, trouble};

/// Check each claim against its evidence, with no model
#[derive(Parser)]
#[command(
    after_help = r#"A claim is fresh, moved, unpinned, stale or unresolved: see okf-evidence(7). To pin or repair claims, pipe into okf-pin.

Examples:
  okf-claims --where '.state != "fresh" or .problem' --evidence wiki
  git diff --name-only | okf-claims --source - wiki
  okf-claims --summary wiki
  okf-claims --corrections wiki
  okf-claims --deps wiki > claims.d"#
)]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Add the cited text, and what stale evidence said before
    #[arg(long)]
    evidence: bool,
    /// Add `support`: passes, doubtful or unsupported
    #[arg(long)]
    support: bool,
    /// Leave out the old debt that okf-init recorded
    #[arg(long)]
    new: bool,
    /// Only claims that cite this file or folder; - reads a list
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// The statements that cite nothing
    #[arg(long, group = "view")]
    uncited: bool,
    /// Coverage and states for each page
    #[arg(long, group = "view")]
    summary: bool,
    /// Make rules, by which a page depends on its evidence
    #[arg(long, group = "view")]
    deps: bool,
    /// The corrections, each with the lines that it overrules
    #[arg(long, group = "view")]
    corrections: bool,
    #[command(flatten)]
    output: OutputArgs,
}

/// The files and folders of `--source`, as absolute paths.
fn sources_named(args: &Args, roots: &Roots) -> Result<BTreeSet<PathBuf>> {
    ensure!(
        !args.pages.paths.is_empty() || args.source.iter().all(|it| it != "-"),
        "with --source -, name the wiki as an operand"
    );
    let absolute = |named: input::Named| {
        let path = roots.absolute_or_from_git(&named.path);
        if !named.is_from_stdin && !path.exists() {
            okf_stream::note(format!(
                "--source {}: no such file now",
                named.path.display()
            ));
        }
        path
    };
    Ok(input::paths(&args.source)?
        .into_iter()
        .map(absolute)
        .collect())
}

/// Prints the view that was asked for of one page, which has `all` these claims.
fn print(
    args: &Args,
    checker: &Checker,
    (at, page): (&PageRef, Option<&Page>),
    (all, wanted): (&[Checked], Vec<&Checked>),
    records: &mut Records,
) {
    let place = at.place();
    match page {
        Some(page) if args.uncited => report::uncited(&place, page, all)
            .iter()
            .for_each(|it| records.push(it)),
        Some(page) if args.summary => {
            records.push_onto(at.record.as_ref(), &Summary::new(&place, page, all))
        }
        None if args.uncited || args.summary => {}
        _ => {
            let former = okf_bundle::renames::former_name(&at.root, &at.file);
            for claim in wanted {
                let record = ClaimRecord::new(
                    &at.root,
                    &place,
                    page,
                    claim,
                    args.evidence.then_some(checker),
                )
                .renamed_from(former);
                records.push(&if args.support {
                    record.with_support(claim.support(checker, &at.root, page))
                } else {
                    record
                });
            }
        }
    }
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (args.output.open()?, args.pages.roots.open()?);
    let sources = sources_named(&args, &roots)?;
    let (checker, bundles) = (Checker::default(), Bundles::default());
    if args.corrections {
        let root = match &args.pages.paths[..] {
            [] => roots.for_new_pages()?,
            [folder] => roots.of_folder(folder)?,
            _ => anyhow::bail!("--corrections takes the folder of one wiki"),
        };
        report::corrections(&root, &checker)
            .iter()
            .for_each(|it| output.print(it));
        return output.finish();
    }
    let folders: Vec<PageRef> = args
        .pages
        .paths
        .iter()
        .filter(|it| it.is_dir())
        .map(|it| roots.locate(it, None))
        .collect::<Result<_>>()?;
    let pages = args
        .pages
        .stream(Scope::Concepts)?
        .chain(folders.iter().map(sidecar::without_pages));
    let read = |at: &PageRef| {
        (!files::is_missing(&at.root.path(&at.file))).then(|| at.read().noting_unreadable(at))
    };
    let debts = Cache::default();
    let is_wanted = |at: &PageRef, claim: &Checked| {
        let is_old = || {
            claim.state() >= State::Stale
                && debts
                    .get(at.root.dir.clone(), || Debt::load(&at.root))
                    .has_claim(&claim.id)
        };
        (args.source.is_empty() || report::cites_any(&at.root, claim, &sources))
            && !(args.new && is_old())
    };
    if args.deps {
        for at in pages.flatten() {
            let page = read(&at);
            let rule = claims_of(&checker, &bundles.of(&at.root), &at.file, page.as_ref())
                .and_then(|claims| report::make_rule(&at, &claims));
            rule.map_or_else(trouble, |rule| output.write_text(&rule));
        }
        return output.finish();
    }
    output.each(pages, |at, records| {
        let page = read(&at);
        let claims = claims_of(&checker, &bundles.of(&at.root), &at.file, page.as_ref());
        claims.map_or_else(trouble, |all| {
            let wanted: Vec<&Checked> = all.iter().filter(|it| is_wanted(&at, it)).collect();
            if args.source.is_empty() || !wanted.is_empty() {
                print(
                    &args,
                    &checker,
                    (&at, page.as_ref()),
                    (&all, wanted),
                    records,
                );
            }
        });
    });
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-claims", run)
}
