//! The arguments and help of `okf-attest`.

use anyhow::{Result, ensure};
use clap::Parser;
use okf_bundle::{RootArgs, Roots};
use okf_sql::attest::{AttestArgs, Attester};
use okf_stream::input::RecordArgs;
use okf_stream::{Exit, Output, OutputArgs, note, parallel};

/// Prove that a figure came from the sanctioned query
#[derive(Parser)]
#[command(after_help = "\
Exits with 1 unless every run is attested, and with 2 if there is none. The sanctioned SQL comes from the wiki, never
from the record. Only --reread can tell a forged receipt from a real one. See okf-attestation(7).

Examples:
  okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db | okf-attest --value 400.00
  okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db | okf-attest --print-value")]
struct Args {
    #[command(flatten)]
    input: RecordArgs,
    #[command(flatten)]
    attest: AttestArgs,
    #[command(flatten)]
    roots: RootArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (Output::new(&args.output)?, Roots::new(&args.roots)?);
    let (prints_value, attester) = (args.attest.print_value, Attester::new(args.attest)?);
    let (mut runs, mut is_any_refused) = (0, false);
    for batch in args.input.open()?.record_batches() {
        let located = batch.into_iter().map(|(_, run)| (okf_sql::run::locate(&mut roots, &run), run)).collect();
        for (verdict, mut run) in parallel::map(located, |(at, run)| (attester.attest(at, &run), run)) {
            (runs, is_any_refused) = (runs + 1, is_any_refused || !verdict.ok);
            verdict.warnings.iter().for_each(note);
            match verdict.figure() {
                _ if !prints_value => {
                    // What is to be shown is the verdict's to say.
                    run.remove("value");
                    output.print(&run.with(&verdict));
                }
                Some(figure) => output.write_text(&format!("{figure}\n")),
                None => note(format!("not attested: {}", verdict.reason)),
            }
        }
        output.flush();
    }
    ensure!(runs > 0, "no runs on the input, so nothing is attested");
    Ok(output.finish()?.refuse_if(is_any_refused))
}

fn main() -> std::process::ExitCode {
    okf_stream::main("okf-attest", run)
}
