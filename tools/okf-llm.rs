//! The arguments and help of `okf-llm`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use okf_bundle::{PageArgs, RootArgs, Roots, Scope};
use okf_model::{AskArgs, Client, ModelArgs, Prompt, PromptArgs, Task};
use okf_stream::input::Lines;
use okf_stream::{Exit, Output, OutputArgs};

/// Send each record to a model, and add its answer
#[derive(Parser)]
#[command(after_help = "\
okf-models(7) explains the tasks, keys, the cache and prompt files.

Examples:
  okf-llm judge --print-prompt
  okf-pairs wiki | okf-llm judge --model ollama:qwen3 --dry-run")]
struct Args {
    /// What to do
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
    let (mut output, client) = (Output::new(&args.output)?, Client::new(&args.model, args.task == Task::Embed)?);
    let (prompt, roots) = (|| Prompt::load(args.task, &args.prompt), Roots::new(&args.roots)?);
    match args.task {
        Task::Doctor => okf_model::doctor(&client, &mut output),
        Task::Ask => {
            let (question, paths) = args.operands.split_first().context("ask needs a question")?;
            let pages = PageArgs { paths: paths.to_vec(), roots: args.roots.clone() }.drain(Scope::Concepts)?.pages();
            return okf_model::ask(&client, &prompt()?, &question.to_string_lossy(), &pages, &args.ask, output);
        }
        Task::Embed => okf_model::embed_records(&client, &prompt()?, Lines::open(&args.operands)?, roots, &mut output),
        task => okf_model::answer_records(&client, task, &prompt()?, Lines::open(&args.operands)?, roots, &mut output),
    }
    output.finish()
}

fn main() -> std::process::ExitCode {
    okf_stream::main("okf-llm", run)
}
