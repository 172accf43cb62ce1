//! The arguments and help of `okf-mv`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use okf_bundle::Scope;
use okf_cli::{EditArgs, PageArgs, RootArgs};
use okf_edit::mv;
use okf_stream::Exit;

/// Move, merge or split pages, and repair every link
#[derive(Parser)]
#[command(after_help = "\
Links keep the style in which they were written; `sources` paths and claims go along. okf-apply --undo takes it back.

Examples:
  okf-mv wiki/guides/support.md wiki/support/handbook.md -w
  okf-mv 'wiki/policies/refunds.md#Exceptions' wiki/policies/refund-exceptions.md -w
  okf-mv --merge wiki/policies/refund-exceptions.md wiki/policies/refunds.md -w")]
struct Args {
    /// A page or a folder; PAGE#HEADING splits a section off
    #[arg(required_unless_present = "by_group", requires = "to")]
    from: Option<String>,
    /// Its new path, or a folder to move it into
    to: Option<String>,
    /// Fold FROM into TO, which keeps its name as an alias
    #[arg(long)]
    merge: bool,
    /// Move each page on stdin into the folder of its `group`
    #[arg(long, conflicts_with_all = ["from", "merge"])]
    by_group: bool,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn by_group(args: Args) -> Result<Exit> {
    let selection = PageArgs {
        paths: Vec::new(),
        roots: args.roots,
    }
    .drain(Scope::Concepts)?;
    let (editor, mut changes) = (args.edit.begin("move", selection.roots())?, Vec::new());
    for (root, pages) in selection.pages_by_root() {
        let moves: Vec<_> = pages
            .iter()
            .filter(|at| editor.chooses_file(at))
            .map(mv::into_group)
            .collect::<Result<_>>()?;
        changes.extend(mv::rename(&root, &moves)?);
    }
    editor.finish(changes)
}

fn run(args: Args) -> Result<Exit> {
    let (Some(from), Some(to)) = (&args.from, &args.to) else {
        return by_group(args);
    };
    let section = from
        .split_once(".md#")
        .filter(|_| !Path::new(from).exists());
    let mut roots = args.roots.open()?;
    let source = roots.locate(
        section.map_or(from.clone(), |(page, _)| format!("{page}.md")),
        None,
    )?;
    ensure!(
        !source.file.is_empty(),
        "{from} is the root of the wiki; mv can move that, since no link leads to it"
    );
    let (root, target) = (
        source.root.clone(),
        roots.locate(to, Some(&source.root.shown))?,
    );
    let editor = args.edit.begin(
        if args.merge {
            "merge"
        } else if section.is_some() {
            "split"
        } else {
            "move"
        },
        vec![root.clone()],
    )?;
    let target = mv::destination(&source, &target, to.ends_with('/'));
    let change = match section {
        _ if !editor.chooses_file(&source) => None,
        Some(_) if args.merge => bail!("--merge takes a whole page; split the section off first"),
        Some((_, heading)) => mv::split(&root, &source.file, heading, &target, &editor.stamp)?,
        None if args.merge => mv::merge(&root, &source.file, &target, &editor.stamp)?,
        None => mv::rename(&root, &[(source.file, target)])?,
    };
    editor.finish(change)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-mv", run)
}
