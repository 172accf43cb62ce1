//! The arguments and help of `okf-recall`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use okf_cli::{Clock, OutputArgs, PageArgs, RootArgs, SemanticArgs};
use okf_recall::quiz::{self, Answered};
use okf_recall::{Purpose, Recall, USUAL_BUDGET, Window};
use okf_stream::{Exit, Output, trouble};
use okf_text::period::Period;

/// Print the evidence that answers a question, from the pages and their sources
#[derive(Parser)]
#[command(
    mut_arg("format", |arg| arg.help("Markdown, also to a pipe, or else records")),
    after_help = "\
It gives the wiki's statements, each with its date, its doubts and where it is cited from, and then the lines of
sources that no page has caught. It needs no model, and no import. okf-recall(7) says how it chooses.

Examples:
  okf-recall 'who decides on a late refund' wiki
  okf-recall --as-of 2026-03-01 'how long do refunds take' wiki
  okf-recall --since 2026-01 '' wiki
  okf-recall --about sources/handbook.md wiki
  okf-front --where '.type == \"Policy\"' wiki | okf-recall --format json shipping"
)]
struct Args {
    /// In plain words, or a whole issue. With --since, an empty one asks for the news
    #[arg(required_unless_present_any = ["queries", "test", "since", "about"], allow_hyphen_values = true, value_parser = question)]
    question: Option<String>,
    /// A wiki, or only some of its pages [default: those on stdin, or else the wiki here]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The most tokens in an answer
    #[arg(long, value_name = "TOKENS", default_value_t = USUAL_BUDGET)]
    budget: usize,
    /// Leave out what was said later, and show what was replaced later as standing
    #[arg(long, value_name = "DATE")]
    as_of: Option<Period>,
    /// Only what was said from then on
    #[arg(long, value_name = "DATE")]
    since: Option<Period>,
    /// Answer each line of this file, in one pass
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Ask the wiki's questions.jsonl, and exit with 1 if one is answered nowhere
    #[arg(long, conflicts_with = "queries")]
    test: bool,
    /// In place of a question: what to know of a file before it is changed
    #[arg(long, value_name = "FILE[#SYMBOL]", conflicts_with_all = ["queries", "test"])]
    about: Option<String>,
    /// Look for sources here [default: as in okf.yaml, or sources/]
    #[arg(long, value_name = "PATH")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// An issue may open with a dash. One word that does is a mistyped flag, unless it follows `--`.
fn question(text: &str) -> Result<String, &'static str> {
    let is_flag = text.starts_with('-')
        && !text.contains(char::is_whitespace)
        && text.parse::<f64>().is_err();
    match is_flag && text != "-" && std::env::args_os().all(|it| it != "--") {
        true => Err("there is no such flag; to ask this, put -- in front"),
        false => Ok(text.to_owned()),
    }
}

fn run(mut args: Args) -> Result<Exit> {
    let mut output = args.output.open()?;
    if args.test || args.queries.is_some() || args.about.is_some() {
        args.paths
            .splice(..0, args.question.take().map(PathBuf::from));
    }
    let questions = match &args.queries {
        Some(file) => okf_cli::queries(file)?,
        None => vec![args.question.unwrap_or_default()],
    };
    let pages = PageArgs {
        paths: args.paths,
        roots: args.roots,
    };
    let extent = pages.extent(&args.sources)?;
    let recall = Recall {
        budget: args.budget,
        window: Window {
            since: args.since,
            as_of: args.as_of,
        },
        embedder: args.semantic.embedder(),
        purpose: Purpose::Reader,
        now: args.clock.now(),
    };
    if args.test {
        let asked = quiz::run(&extent, &recall, trouble)?;
        asked.iter().for_each(|it| output.print(it));
        let has_failed = asked.iter().any(|it| it.answered == Answered::Nowhere);
        return Ok(output.finish()?.refuse_if(has_failed));
    }
    if let Some(subject) = &args.about {
        let about = recall.about(subject, &extent)?;
        if !args.output.wants_records() {
            return Output::only_text(&about.markdown());
        }
        about.print(&mut output);
        return output.finish();
    }
    let answers = recall.ask(&questions, &extent)?;
    if !args.output.wants_records() {
        return Output::only_text(&okf_recall::markdown(&answers));
    }
    answers.iter().for_each(|answer| answer.print(&mut output));
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-recall", run)
}
