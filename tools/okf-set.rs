//! The arguments and help of `okf-set`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Parser;
use okf_bundle::{Page, PageRef, Scope};
use okf_cli::{EditArgs, PageArgs, RootArgs};
use okf_edit::set::{self, Assignment};
use okf_stream::{Exit, parallel, trouble};

/// Edit frontmatter, and leave every other byte as it is
#[derive(Parser)]
#[command(
    after_help = r#"KEY=TEXT sets text, whatever it holds, and KEY:=JSON any other value. KEY+=TEXT adds to a list, and KEY-=TEXT takes
from one. A key may be a path, such as executor.resource. A `type` that was a list is kept as `types`.

Examples:
  okf-set status=draft tags+=finance 'owners:=["finance", "data"]' wiki/metrics/revenue.md -w
  okf-set --verify --by human:me wiki/metrics/revenue.md -w
  okf-front --where '.type == null' wiki | okf-set type=Note -w"#
)]
struct Args {
    /// Assignments, and folders or pages [default: pages on stdin]
    #[arg(value_name = "KEY=VALUE|PATH")]
    operands: Vec<String>,
    /// Remove a key
    #[arg(long, value_name = "KEY")]
    unset: Vec<String>,
    /// Add a verification by the actor in --by
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (words, paths): (Vec<_>, Vec<_>) = args
        .operands
        .iter()
        .partition(|word| word.contains('=') && !Path::new(word).exists());
    let mut assignments: Vec<Assignment> = words
        .into_iter()
        .map(|word| Assignment::parse(word))
        .collect::<Result<_>>()?;
    assignments.extend(args.unset.iter().map(|key| Assignment::unset(key)));
    ensure!(
        args.verify || !assignments.is_empty(),
        "nothing to set: give KEY=VALUE, --unset or --verify"
    );
    ensure!(
        !args.verify || args.edit.actor().is_some(),
        "--verify needs --by or OKF_ACTOR, such as human:me"
    );
    if let Some(name) = args
        .edit
        .actor()
        .filter(|name| args.verify && !name.contains([':', '/']))
    {
        okf_stream::note(format!(
            "`{name}` counts as a machine; a person is human:{name}"
        ));
    }
    let selection = PageArgs {
        paths: paths.into_iter().map(Into::into).collect(),
        roots: args.roots,
    }
    .drain(Scope::Concepts)?;
    let editor = args.edit.begin(
        if args.verify { "verify" } else { "set" },
        selection.roots(),
    )?;
    let entry = |at: &PageRef, page: &Page| okf_evidence::review::entry(at, page, &editor.stamp);
    let review = args.verify.then_some::<set::Review>(&entry);
    let changes = parallel::map(selection.pages(), |at| {
        set::change(&editor, &at, &assignments, review)
            .map_err(trouble)
            .ok()
            .flatten()
    });
    editor.finish(changes.into_iter().flatten())
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-set", run)
}
