//! The arguments and help of `okf-put`.

use anyhow::{Context, Result};
use clap::Parser;
use okf_bundle::files;
use okf_cli::{EditArgs, RootArgs};
use okf_edit::{Plan, put};
use okf_stream::Exit;
use okf_text::paths;

/// Create or replace a page with the text on stdin
#[derive(Parser)]
#[command(
    after_help = r#"It refuses broken frontmatter, unwraps a page that came in a code fence, and stamps `generated` when the body changed.
Text with no frontmatter keeps that of the page. To change only frontmatter, use okf-set.

Examples:
  printf -- '---\ntype: Note\n---\n# Gift cards\n\nThey never expire.\n' | okf-put --root wiki notes/gift-cards -w
  echo 'Ask for the order number.' | okf-put --root wiki guides/support --append --section Refunds -w
  echo 'We ship on Mondays.' | okf-put --root wiki --source call.txt --origin 'phone call' -w"#
)]
struct Args {
    /// The page's path in the wiki; with --source, the file's name
    id: String,
    /// Add to the end of the page; ID#HEADING adds to a section
    #[arg(long)]
    append: bool,
    /// Add to the end of this section
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Store a raw source in the project's sources/; never replaces one
    #[arg(long, conflicts_with_all = ["append", "section"])]
    source: bool,
    /// Where the source came from
    #[arg(long, value_name = "TEXT", requires = "source")]
    origin: Option<String>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(args: Args) -> Result<Exit> {
    let root = args.roots.open()?.for_new_pages()?;
    let bytes = put::read_stdin(args.source)?;
    let text = if args.source {
        String::new()
    } else {
        files::decode(bytes.clone()).context("stdin")?
    };
    let editor = args.edit.begin(
        if args.source { "source" } else { "put" },
        vec![root.clone()],
    )?;
    let (id, section) = match args
        .id
        .split_once('#')
        .filter(|_| args.append && args.section.is_none())
    {
        Some((id, section)) => (id, Some(section)),
        None => (args.id.as_str(), args.section.as_deref()),
    };
    // The shell completes `wiki/a.md` where the id `a` is wanted.
    let inner = id
        .strip_prefix(&format!("{}/", root.shown))
        .filter(|_| !root.path(&root.shown).is_dir() || root.shown.starts_with('/'));
    let at = root.page(format!("{}.md", paths::id(inner.unwrap_or(id))));
    let change = if args.source {
        put::source(
            Plan::new(&root),
            &args.id,
            bytes,
            args.origin.as_deref(),
            &editor.stamp,
        )?
    } else if !editor.chooses_file(&at) {
        None
    } else if args.append || section.is_some() {
        put::append(&at, &text, section, &editor.stamp)?
    } else {
        put::replace(&at, &text, &editor.stamp)?
    };
    editor.finish(change)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-put", run)
}
