//! The arguments and help of `okf-llm`.

#[path = "okf-llm/flags.rs"]
mod flags;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use okf_bundle::Scope;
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
  okf-llm judge --print-prompt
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
    #[command(flatten)]
    ask: AskArgs,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    if args.print_prompt {
        return Output::only_text(args.task.prompt_file().context("this task has no prompt of its own")?);
    }
    let (mut output, client) = (args.output.open()?, Client::new(&args.model.options(), args.task == Task::Embed)?);
    let (prompt, roots) =
        (|| Prompt::load(args.task, args.prompt.prompt.as_deref(), args.prompt.schema.as_deref()), args.roots.open()?);
    match args.task {
        Task::Doctor => okf_model::doctor(&client, &mut output),
        Task::Ask => {
            let (question, paths) = args.operands.split_first().context("ask needs a question")?;
            let pages = PageArgs { paths: paths.to_vec(), roots: args.roots.clone() }.drain(Scope::Concepts)?.pages();
            return okf_model::ask(
                &client,
                &prompt()?,
                &question.to_string_lossy(),
                &pages,
                &args.ask.options(),
                output,
            );
        }
        Task::Embed => okf_model::embed_records(&client, &prompt()?, Lines::open(&args.operands)?, roots, &mut output),
        task => okf_model::answer_records(&client, task, &prompt()?, Lines::open(&args.operands)?, roots, &mut output),
    }
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_cli::main("okf-llm", run)
}
