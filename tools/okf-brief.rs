//! The arguments and help of `okf-brief`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use okf_cli::{Clock, OutputArgs, RootArgs};
use okf_compile::brief;
use okf_compile::task::Task;
use okf_compile::wiki::Wiki;
use okf_stream::input::{Item, Lines};
use okf_stream::{Cache, Exit, note, trouble};

/// Give a writer all that a task needs, as Markdown
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.help("Markdown, or with json the task and its `brief`")))]
#[command(after_help = "\
A brief says what to do, and has the conventions, the source, the pages that it bears on, and the form of the reply.
Given pages, it prints them in that form. Send the reply to okf-submit.

Examples:
  okf-todo --for writer --limit 1 wiki | okf-brief
  okf-brief wiki/policies/refunds.md")]
struct Args {
    /// Pages, or files of tasks [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most tokens in a brief
    #[arg(long, value_name = "TOKENS", default_value_t = brief::USUAL_BUDGET)]
    budget: usize,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    let mut roots = args.roots.open()?;
    let is_json = args.output.format.as_deref() == Some("json") || args.output.map.is_some();
    let (pages, files): (Vec<_>, Vec<_>) = args
        .files
        .iter()
        .cloned()
        .partition(|it| it.extension().is_some_and(|it| it == "md"));
    let mut items: Vec<Item> = pages
        .iter()
        .map(|page| Item::Path(page.display().to_string()))
        .collect();
    if pages.is_empty() || !files.is_empty() {
        items.extend(Lines::open(&files)?.flatten().map(|(_, item)| item));
    }
    if items.is_empty() {
        note("there is no task");
    }
    let wikis = Cache::default();
    let mut print = |item: Item| -> Result<()> {
        let (path, record) = match item {
            Item::Path(path) => (path, okf_stream::Record::default()),
            Item::Record(record) => (record.text("path").unwrap_or_default(), record),
        };
        let page = record
            .raw("task")
            .is_none()
            .then(|| roots.locate(&path, record.text("root").as_deref()))
            .transpose()?;
        let root = page.as_ref().map_or_else(
            || roots.named(record.text("root").as_deref()),
            |page| Ok(page.root.clone()),
        )?;
        let wiki = wikis.get(root.dir.clone(), || {
            Wiki::open(&root, &[], args.clock.now())
        });
        let wiki = wiki
            .as_ref()
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let text = match page {
            Some(page) => {
                ensure!(
                    wiki.bundle.position(&page.file).is_some(),
                    "{path}: no such page"
                );
                brief::of_page(wiki, &page.file)?
            }
            None => brief::of_task(wiki, record.parse::<Task>("task")?, args.budget, !is_json)?,
        };
        let mut record = record;
        record.set("brief", &text);
        if is_json {
            record.set("tokens", &okf_text::tokens::count(&text));
        }
        if is_json {
            output.print(&record)
        } else {
            output.print_as(&record, &okf_stream::terminal::printable(&text))
        }
        Ok(())
    };
    for item in items {
        print(item).unwrap_or_else(trouble);
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-brief", run)
}
