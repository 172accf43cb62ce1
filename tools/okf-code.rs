//! The arguments and help of `okf-code`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_cli::OutputArgs;
use okf_stream::{Exit, Output, input};

/// Print what source code defines and imports, ranked by what refers to it
#[derive(Parser)]
#[command(
    after_help = r#"It reads Rust, Python, JavaScript, TypeScript, Go, Java, C and C++, and passes over ignored, generated and
vendored files. okf-repositories(7) says how a wiki of the code is kept.

Examples:
  okf-code --map-budget 1000 .
  okf-code --where '.public and .doc == null' .
  okf-code --where '.kind == "import" and .target' --map '[.path, .target]' ."#
)]
struct Args {
    /// Folders or files [default: paths on stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the best outline that fits this many tokens, as text
    #[arg(long, value_name = "TOKENS")]
    map_budget: Option<usize>,
    /// How the other tools ask: see `okf_outline::WHOLE`.
    #[arg(long, hide = true)]
    repository: bool,
    /// See `okf_outline::tokens::FLAG`.
    #[arg(long, hide = true)]
    tokens: bool,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    if args.repository {
        return Output::only_text(&okf_parse::answer(std::io::stdin().lock())?);
    }
    if args.tokens {
        return Output::only_text(&okf_parse::answer_with_tokens(std::io::stdin().lock())?);
    }
    let mut output = args.output.open()?;
    let operands = input::paths_or_stdin(&args.paths, "name a folder of code")?;
    // A list from git names files that are deleted, or are no code.
    let is_wanted = |it: &input::Named| {
        !it.is_from_stdin
            || it.path.is_dir()
            || (it.path.exists() && okf_outline::kinds::is_code(&it.path.to_string_lossy()))
    };
    let operands: Vec<PathBuf> = operands
        .into_iter()
        .filter(is_wanted)
        .map(|it| it.path)
        .collect();
    let repository = okf_parse::read(&operands, true)?;
    let files: Vec<_> = repository.files.iter().collect();
    match args.map_budget {
        Some(budget) => output.write_text(&okf_outline::map::within(&files, budget)),
        None => output.each(std::iter::once(files), okf_parse::records::push),
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-code", run)
}
