//! The arguments and help of `okf-attest`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use okf_bundle::meta::Trust;
use okf_cli::{Clock, OutputArgs, RecordArgs, RootArgs, one_of};
use okf_sql::Dialect;
use okf_sql::attest::{ALLOWABLE, Attester, Demands};
use okf_sql::report::Filler;
use okf_stream::{Exit, note, parallel};
use okf_text::time;

/// Prove that a figure came from the sanctioned query
#[derive(Parser)]
#[command(after_help = "\
Exits with 1 unless every run is attested, and with 2 if there is none. The sanctioned SQL comes from the wiki, never
from the record. Only --reread can tell a forged receipt from a real one. See okf-attestation(7).

Examples:
  okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db | okf-attest --value 400.00
  okf-bind wiki/computations/revenue.md year=2026 | okf-run --sqlite shop.db | okf-attest --print-value
  okf-bind --report reports/2026-q2.md | okf-run --sqlite shop.db | okf-attest --fill")]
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

/// What the user asks of a run.
#[derive(clap::Args)]
struct AttestArgs {
    /// The figure about to be shown
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// Print only the figure, and only if it attests
    #[arg(long)]
    print_value: bool,
    /// Print the report with its blanks and outdated figures filled in, if all runs attest
    #[arg(long, conflicts_with_all = ["value", "print_value"])]
    fill: bool,
    /// Also refuse a run with no figure, the first cell of several, and a review with only a date
    #[arg(long)]
    strict: bool,
    /// Let verdicts of these codes pass, such as expired or unchecked
    #[arg(long, value_name = "CODE,…", value_delimiter = ',', value_parser = ALLOWABLE, hide_possible_values = true)]
    allow: Vec<String>,
    /// Demand human-reviewed or machine-confirmed, from a review that still holds
    #[arg(long, value_name = "TIER", value_parser = one_of(Trust::ALL), hide_possible_values = true)]
    trust: Option<Trust>,
    /// Fetch the receipt again with this command, and trust that one
    #[arg(long, value_name = "CMD")]
    reread: Option<String>,
    /// Judge other runtimes with this command; exit 0 attests
    #[arg(long, value_name = "CMD")]
    attester: Option<String>,
    /// dbt's manifest.json, for ref() and source()
    #[arg(long, value_name = "FILE")]
    dbt_manifest: Option<PathBuf>,
    /// The engine behind dbt [default: the manifest's]
    #[arg(long, value_parser = one_of(Dialect::ALL), hide_possible_values = true)]
    dialect: Option<Dialect>,
    /// The time limit for each command
    #[arg(long, default_value = "60s", value_name = "TIME", value_parser = time::parse_duration)]
    timeout: Duration,
    #[command(flatten)]
    clock: Clock,
}

impl AttestArgs {
    fn demands(self) -> Demands {
        Demands {
            value: self.value,
            print_value: self.print_value,
            fill: self.fill,
            strict: self.strict,
            allow: ALLOWABLE
                .into_iter()
                .filter(|code| self.allow.iter().any(|it| it == code))
                .collect(),
            trust: self.trust,
            reread: self.reread,
            attester: self.attester,
            dbt_manifest: self.dbt_manifest,
            dialect: self.dialect,
            timeout: self.timeout,
            now: self.clock.now(),
        }
    }
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, mut roots) = (args.output.open()?, args.roots.open()?);
    let mut filler = args.attest.fill.then(Filler::default);
    let (prints_value, attester) = (
        args.attest.print_value,
        Attester::new(args.attest.demands())?,
    );
    let (mut runs, mut is_any_refused) = (0, false);
    for batch in args.input.open()?.record_batches() {
        let located = batch
            .into_iter()
            .map(|(_, run)| (okf_sql::run::locate(&mut roots, &run), run))
            .collect();
        for (verdict, mut run) in
            parallel::map(located, |(at, run)| (attester.attest(at, &run), run))
        {
            (runs, is_any_refused) = (runs + 1, is_any_refused || !verdict.ok);
            verdict.warnings.iter().for_each(note);
            if let Some(filler) = &mut filler {
                filler.add(&run, &verdict)?;
                if !verdict.ok {
                    let (report, line) = (
                        run.text("report").unwrap_or_default(),
                        run.get::<usize>("report_line").unwrap_or_default(),
                    );
                    note(format!("{report}:{line}: not attested: {}", verdict.reason));
                }
                continue;
            }
            match verdict.figure() {
                _ if !prints_value => {
                    // What is to be shown is the verdict's to say.
                    for key in ["value", "warnings", "allowed", "doubts"] {
                        run.remove(key);
                    }
                    output.print(&run.with(&verdict));
                }
                Some(figure) => output.write_text(&format!("{figure}\n")),
                None if verdict.ok => note("a table is attested, and is no single figure to print"),
                None => note(format!("not attested: {}", verdict.reason)),
            }
        }
        output.flush();
    }
    ensure!(runs > 0, "no runs on the input, so nothing is attested");
    if let Some(filler) = filler.filter(|_| !is_any_refused) {
        output.write_text(&filler.finish(&mut roots)?);
    }
    Ok(output.finish()?.refuse_if(is_any_refused))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-attest", run)
}
