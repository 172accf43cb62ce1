//! The arguments and help of `okf-llm`.

#[path = "okf-llm/flags.rs"]
mod flags;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use okf_cli::{OutputArgs, PageArgs, RootArgs};
use okf_model::{Client, Prompt, Task};
use okf_stream::input::Lines;
use okf_stream::{Exit, Output};

use flags::{AskArgs, ModelArgs, PromptArgs};

/// Send each record to a model, and add its answer
#[derive(Parser)]
#[command(after_help = "\
okf-models(7) explains the tasks, keys, the cache and prompt files.

Examples:
  okf-llm compile --loop wiki --model ollama:qwen3 --dry-run
  okf-pairs wiki | okf-llm judge --model ollama:qwen3 --dry-run")]
struct Args {
    /// What to do
    #[arg(value_parser = okf_cli::one_of(Task::ALL))]
    task: Task,
    /// Files of records [default: stdin]; for ask, the question and then pages
    #[arg(value_name = "OPERAND")]
    operands: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    prompt: PromptArgs,
    /// Print the task's own prompt file
    #[arg(long)]
    print_prompt: bool,
    /// compile: do the tasks of the wiki named, until none is left
    #[arg(long = "loop")]
    loops: bool,
    /// --loop: look for sources here
    #[arg(long, value_name = "PATH", requires = "loops")]
    sources: Vec<PathBuf>,
    /// --loop: only tasks of these kinds
    #[arg(long, requires = "loops")]
    op: Option<String>,
    #[command(flatten)]
    ask: AskArgs,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    if args.print_prompt {
        return Output::only_text(
            args.task
                .prompt_file()
                .context("this task has no prompt of its own")?,
        );
    }
    anyhow::ensure!(
        !args.loops || args.task == Task::Compile,
        "--loop goes with compile"
    );
    let mut options = args.model.options();
    // Only the loop learns whether a reply was accepted, and a refused one must not be kept.
    options.no_cache |= args.task == Task::Compile && !args.loops;
    let (mut output, client) = (args.output.open()?, Client::new(&options, args.task)?);
    let (prompt, roots) = (
        || {
            Prompt::load(
                args.task,
                args.prompt.prompt.as_deref(),
                args.prompt.schema.as_deref(),
            )
        },
        args.roots.open()?,
    );
    match args.task {
        Task::Compile if args.loops => {
            let mut roots = roots;
            let root = match args.operands.as_slice() {
                [] => roots.for_new_pages()?,
                [folder] => roots.of_folder(folder)?,
                _ => anyhow::bail!("--loop takes the folder of one wiki"),
            };
            let named = args
                .sources
                .iter()
                .map(|path| ("--sources", path))
                .chain(args.roots.project.iter().map(|path| ("--project", path)));
            let flags = named
                .flat_map(|(flag, path)| [flag.into(), roots.absolute(path).into_os_string()])
                .collect();
            okf_model::Loop {
                root: root.shown.clone().into(),
                flags,
                ops: args.op.clone(),
                budget: args.ask.budget,
            }
            .run(&client, &prompt()?, &mut output)?;
        }
        Task::Doctor => okf_model::doctor(&client, &mut output),
        Task::Ask => {
            let (question, paths) = args
                .operands
                .split_first()
                .context("ask needs a question")?;
            let pages = PageArgs {
                paths: paths.to_vec(),
                roots: args.roots.clone(),
            };
            return okf_model::ask(
                &client,
                &prompt()?,
                &question.to_string_lossy(),
                &pages.extent(&[])?,
                &args.ask.options(),
                output,
            );
        }
        Task::Embed => okf_model::embed_records(
            &client,
            &prompt()?,
            Lines::open(&args.operands)?,
            roots,
            &mut output,
        ),
        task => okf_model::answer_records(
            &client,
            task,
            &prompt()?,
            Lines::open(&args.operands)?,
            roots,
            &mut output,
        ),
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-llm", run)
}
