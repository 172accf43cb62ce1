//! The arguments and help of `okf-brief`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use okf_bundle::{Root, Roots};
use okf_cli::{Clock, OutputArgs, RootArgs};
use okf_compile::brief;
use okf_compile::queue::Queue;
use okf_compile::task::Task;
use okf_compile::wiki::Wiki;
use okf_stream::input::{Item, Lines};
use okf_stream::{Cache, Exit, Record, note, trouble};
use okf_text::{paths, text};

/// Give a writer all that a task needs, as Markdown
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.help("Markdown, or with json the task and its `brief`")))]
#[command(after_help = "\
A brief says what to do, and has the conventions, the source, the statements that it bears on, and the form of the
reply. Given pages, it prints them in that form. Send the reply to okf-submit.

Examples:
  okf-todo --for writer --limit 1 wiki | okf-brief
  okf-brief wiki/policies/refunds.md")]
struct Args {
    /// Pages, or files of tasks [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most tokens in a brief; unless raised, also 28,000 bytes of Markdown
    #[arg(long, value_name = "TOKENS", default_value_t = brief::USUAL_BUDGET)]
    budget: usize,
    /// Who is to answer it, as okf-submit will be told
    #[arg(long, env = "OKF_ACTOR", hide_env_values = true, value_name = "ACTOR")]
    by: Option<String>,

    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    fn queue<'a>(&'a self, root: &'a Root) -> Queue<'a> {
        Queue {
            root,
            by: self.by.as_deref(),
            now: self.clock.now(),
        }
    }

    fn brief(&self, wiki: &Wiki, task: &Task) -> Result<(String, String)> {
        let order = brief::Order {
            budget: self.budget,
            is_for_shell: !self.is_json(),
            by: self.by.as_deref(),
        };
        brief::of_task(wiki, task.clone(), &order)
    }

    fn is_json(&self) -> bool {
        self.output.format.as_deref() == Some("json") || self.output.map.is_some()
    }
}

/// The record of a task or a page, and its brief.
fn brief_of(
    item: Item,
    args: &Args,
    roots: &mut Roots,
    wikis: &Cache<PathBuf, Result<Wiki>>,
) -> Result<(Record, String)> {
    let (path, mut record) = match item {
        Item::Path(path) => (path, Record::default()),
        Item::Record(record) => (record.text("path").unwrap_or_default(), record),
    };
    let named = record.text("root");
    let page = record
        .raw("task")
        .is_none()
        .then(|| roots.locate(&path, named.as_deref()))
        .transpose()?;
    let root = page.as_ref().map_or_else(
        || roots.named(named.as_deref()),
        |page| Ok(page.root.clone()),
    )?;
    let task = page
        .is_none()
        .then(|| record.parse::<Task>("task"))
        .transpose()?;
    let queue = args.queue(&root);
    // This comes before the wiki is read, so that a writer who asks meanwhile gets another task.
    if let Some(other) = task
        .as_ref()
        .map(|it| queue.take(it))
        .transpose()?
        .flatten()
    {
        note(format!(
            "{other} has this task already; unless they have given up, leave it to them"
        ));
    }
    let wiki = wikis.get(root.dir.clone(), || {
        Wiki::open(&root, &[], args.clock.now())
    });
    let wiki = wiki
        .as_ref()
        .as_ref()
        .map_err(|error| anyhow::anyhow!("{error:#}"))?;
    let Some(task) = task else {
        let file = page
            .map(|it| it.file)
            .filter(|it| wiki.bundle.position(it).is_some());
        let file = file.with_context(|| format!("{path}: no such page"))?;
        return Ok((record, brief::of_page(wiki, &file)?));
    };

    let (id, text) = args
        .brief(wiki, &task)
        .inspect_err(|_| _ = queue.put_back(&task))?;
    record.set("brief_id", &id);
    Ok((record, text))
}

/// Each line of a file that holds no tasks would be an error of its own.
fn refuse_others(files: &[PathBuf]) -> Result<()> {
    for name in files.iter().map(|it| it.to_string_lossy()) {
        let file = name.split('#').next().unwrap_or_default();
        let may_list = paths::extension(file)
            .is_none_or(|it| !text::is_among("rst toml yaml yml cfg html pdf docx csv", it));
        let name = text::shell_word(&name);
        ensure!(
            may_list && !okf_outline::kinds::is_code(file),
            "{name} is no page and no task; `okf-recall --about {name}` says what the wiki knows of it"
        );
    }
    Ok(())
}

fn run(args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    let mut roots = args.roots.open()?;
    let (pages, files): (Vec<_>, Vec<_>) = args
        .files
        .iter()
        .cloned()
        .partition(|it| it.extension().is_some_and(|it| it == "md"));
    refuse_others(&files)?;
    let mut items: Vec<Item> = pages
        .iter()
        .map(|page| Item::Path(page.display().to_string()))
        .collect();
    if pages.is_empty() || !files.is_empty() {
        okf_text::tokens::load_meanwhile();
        items.extend(Lines::open(&files)?.flatten().map(|(_, item)| item));
    }
    if items.is_empty() {
        note("there is no task");
    }
    let wikis = Cache::default();
    for item in items {
        let Ok((mut record, text)) = brief_of(item, &args, &mut roots, &wikis).map_err(trouble)
        else {
            continue;
        };
        record.set("brief", &text);
        if args.is_json() {
            record.set("tokens", &okf_text::tokens::count(&text));
            output.print(&record);
        } else {
            output.print_as(&record, &okf_stream::terminal::printable(&text));
        }
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-brief", run)
}
