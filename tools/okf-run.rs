//! The arguments and help of `okf-run`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use okf_cli::{OutputArgs, RecordArgs, RootArgs};
use okf_sql::run::{self, Engine};
use okf_stream::{Cache, Exit, trouble};
use okf_text::time;

/// Execute each run, and add its receipt
#[derive(Parser)]
#[command(group = clap::ArgGroup::new("engine").required(true))]
#[command(after_help = "\
The command of --exec gets the run on its stdin and prints a receipt: see okf-attestation(7). The executor that a
page names is never run. The figures of a report share one execution of each distinct query. Pipe into okf-attest.

Examples:
  okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db")]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    /// Query this database, read-only
    #[arg(long, value_name = "FILE", group = "engine")]
    sqlite: Option<PathBuf>,
    /// Have this command execute the run
    #[arg(long, value_name = "CMD", group = "engine")]
    exec: Option<String>,
    /// The time limit for each run
    #[arg(long, default_value = "60s", value_name = "TIME", value_parser = time::parse_duration)]
    timeout: Duration,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (args.output.open()?, args.roots.open()?);
    let engine = args.sqlite.map_or_else(
        || Engine::Command(args.exec.unwrap_or_default()),
        Engine::Sqlite,
    );
    let receipts = Cache::default();
    for (origin, mut record) in args.input.open()?.records() {
        if record.error().is_none() {
            let mut execute = || {
                run::locate(&mut roots, &record)
                    .and_then(|at| engine.execute(&at, &record, args.timeout))
            };
            let receipt = match run::query_key(&record) {
                Some(key) => receipts.get(key, execute),
                None => execute().into(),
            };
            match &*receipt {
                Ok(receipt) => record.set("receipt", receipt),
                Err(error) => {
                    trouble(format!(
                        "{}: {error:#}",
                        record.text("path").unwrap_or_else(|| origin.to_string())
                    ));
                    record.remove("receipt");
                    record.set("error", &format!("{error:#}"));
                }
            }
        }
        output.print(&record);
        output.flush();
    }
    output.finish()
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-run", run)
}
