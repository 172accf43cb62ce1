//! The arguments and help of `okf-put`.

use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Parser;
use okf_bundle::{Root, files};
use okf_cli::{EditArgs, RootArgs};
use okf_edit::{Plan, put};
use okf_stream::Exit;
use okf_text::paths;

/// Keep the text on stdin as a page, a source, a note or a correction
#[derive(Parser)]
#[command(
    after_help = r#"It refuses broken frontmatter, unwraps a page that came in a code fence, and stamps `generated` when the body changed.
Text with no frontmatter keeps that of the page. To change only frontmatter, use okf-set.

A note and a correction are dated sources, by whoever --by names: see okf-corrections(7).

Examples:
  printf -- '---\ntype: Note\n---\n# Gift cards\n\nThey never expire.\n' | okf-put --root wiki notes/gift-cards -w
  echo 'Ask for the order number.' | okf-put --root wiki guides/support --append --section Refunds -w
  echo 'We ship on Mondays.' | okf-put --root wiki --source call.txt --origin 'phone call' -w
  echo 'Gift cards are sold from May on.' | okf-put --root wiki --note --by human:me -w
  echo 'Support answers within two working days.' | okf-put --root wiki --correct sources/handbook.md:21 --by human:me"#
)]
struct Args {
    /// The page's path in the wiki; with --source, the file's name; with --note, any title
    #[arg(required_unless_present_any = ["note", "correct"])]
    id: Option<String>,
    /// Add to the end of the page; ID#HEADING adds to a section
    #[arg(long)]
    append: bool,
    /// Add to the end of this section
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Store a raw source in the project's sources/; never replaces one
    #[arg(long, conflicts_with_all = ["append", "section"])]
    source: bool,
    /// Keep it as a note in sources/notes/, which can be recalled at once
    #[arg(long, conflicts_with_all = ["append", "section", "source", "filter"])]
    note: bool,
    /// Have it overrule these lines of a source, such as sources/minutes.md:3-5
    #[arg(long, value_name = "SOURCE:LINES", conflicts_with_all = ["id", "append", "section", "source", "note", "filter"])]
    correct: Option<String>,
    /// Where the source came from
    #[arg(long, value_name = "TEXT", requires = "source")]
    origin: Option<String>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn page(args: &Args, root: &Arc<Root>, id: &str, text: &str) -> Result<Exit> {
    let editor = args.edit.begin("put", vec![root.clone()])?;
    let (id, section) = match id
        .split_once('#')
        .filter(|_| args.append && args.section.is_none())
    {
        Some((id, section)) => (id, Some(section)),
        None => (id, args.section.as_deref()),
    };
    // The shell completes `wiki/a.md` where the id `a` is wanted.
    let inner = id
        .strip_prefix(&format!("{}/", root.shown))
        .filter(|_| !root.path(&root.shown).is_dir() || root.shown.starts_with('/'));
    let at = root.page(format!("{}.md", paths::id(inner.unwrap_or(id))));
    let change = if !editor.chooses_file(&at) {
        None
    } else if args.append || section.is_some() {
        put::append(&at, text, section, &editor.stamp)?
    } else {
        put::replace(&at, text, &editor.stamp)?
    };
    editor.finish(change)
}

fn run(args: Args) -> Result<Exit> {
    let mut roots = args.roots.open()?;
    let root = roots.for_new_pages()?;
    let (bytes, id) = (put::read_stdin(args.source)?, args.id.as_deref());
    let begin = |op| args.edit.begin(op, vec![root.clone()]);
    if args.source {
        let editor = begin("source")?;
        let change = put::source(
            Plan::new(&root),
            id.unwrap_or_default(),
            bytes,
            args.origin.as_deref(),
            &editor.stamp,
        )?;
        return editor.finish(change);
    }
    let text = files::decode(bytes).context("stdin")?;
    let (editor, change);
    if let Some(place) = &args.correct {
        editor = begin("correct")?;
        change = okf_lifecycle::correct(&root, &roots, place, &text, &editor.stamp)?;
    } else if args.note {
        editor = begin("note")?;
        change = okf_lifecycle::note(&root, id, &text, &editor.stamp)?;
    } else {
        return page(&args, &root, id.unwrap_or_default(), &text);
    }
    editor.finish(change)
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-put", run)
}
