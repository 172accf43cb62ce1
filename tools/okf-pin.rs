//! The arguments and help of `okf-pin`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use okf_bundle::Bundles;
use okf_cli::{EditArgs, RootArgs};
use okf_evidence::Checker;
use okf_evidence::pin::{self, Order, Wanted};
use okf_stream::{Exit, parallel, trouble};

/// Pin claims to their evidence, and keep them on it
#[derive(Parser)]
#[command(after_help = "\
With --evidence it adds a claim. Otherwise it pins the unpinned and follows the moved, among the claims piped in or
those of the pages named. A stale claim stays stale until --confirm, --retract or a reply to its repair task.

Examples:
  okf-pin wiki/guides/support.md --statement 'Support answers within one working day.' \\
    --evidence sources/handbook.md --quote 'within one working day' -w
  okf-claims wiki | okf-pin -w
  okf-claims --where '.state == \"stale\"' wiki | okf-pin --confirm")]
struct Args {
    /// Pages or folders [default: claims on stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the claim says
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    statement: Option<String>,
    /// FILE or FILE#L3-L9, from the current directory
    #[arg(long, value_name = "FILE", requires = "statement", group = "order")]
    evidence: Vec<String>,
    /// Find the lines in which these words stand
    #[arg(
        long,
        value_name = "TEXT",
        requires = "evidence",
        allow_hyphen_values = true
    )]
    quote: Option<String>,
    /// Only the claim with this id
    #[arg(long, value_name = "ID", conflicts_with = "statement")]
    claim: Option<String>,
    /// Only follow evidence that moved
    #[arg(long, group = "order")]
    moved: bool,
    /// Accept evidence that has changed
    #[arg(long, group = "order")]
    confirm: bool,
    /// Drop the claims
    #[arg(long, group = "order")]
    retract: bool,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn add(args: &Args, statement: &str) -> Result<Exit> {
    let mut roots = args.roots.open()?;
    let [page] = args.paths.as_slice() else {
        bail!("name the one page that makes the claim")
    };
    let at = roots.locate_page(page, None)?;
    let wanted = args
        .evidence
        .iter()
        .map(|word| Wanted::parse(&roots, &at, word))
        .collect::<Result<_>>()?;
    let editor = args.edit.begin("pin", vec![at.root.clone()])?;
    let change = if editor.chooses_file(&at) {
        pin::add(&at, statement, wanted, args.quote.as_deref())?
    } else {
        None
    };
    editor.finish(change)
}

fn run(args: Args) -> Result<Exit> {
    if let Some(statement) = args
        .statement
        .as_ref()
        .filter(|_| !args.evidence.is_empty())
    {
        return add(&args, statement);
    }
    let orders = [
        (args.moved, Order::Follow),
        (args.confirm, Order::Confirm),
        (args.retract, Order::Retract),
    ];
    let order = orders
        .into_iter()
        .find(|(is_given, _)| *is_given)
        .map_or(Order::Pin, |(_, order)| order);
    let requests = pin::requests(
        &mut args.roots.open()?,
        &args.paths,
        args.claim.or(args.statement),
        order,
    )?;
    let editor = args.edit.begin(
        "pin",
        requests.iter().map(|(at, _)| at.root.clone()).collect(),
    )?;
    let (checker, bundles) = (Checker::default(), Bundles::default());
    let chosen = requests
        .iter()
        .filter(|(at, _)| editor.chooses_file(at))
        .collect();
    let changes = parallel::map(chosen, |it| {
        pin::update(&checker, &bundles.of(&it.0.root), it, &editor.stamp)
            .map_err(trouble)
            .ok()
            .flatten()
    });
    editor.finish(changes.into_iter().flatten())
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-pin", run)
}
