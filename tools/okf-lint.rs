//! The arguments and help of `okf-lint`.

use anyhow::Result;
use clap::Parser;
use okf_bundle::{Bundle, Scope};
use okf_checks::lint::Lint;
use okf_checks::staged::Commit;
use okf_checks::{Settings, Severity, formats};
use okf_cli::{Clock, OutputArgs, PageArgs, RuleArgs};
use okf_stream::Exit;

/// Check a wiki for conformance and hygiene
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.value_parser(formats::NAMES)))]
#[command(after_help = "\
Exits with 1 on an error, whether or not --where or --limit hides it. okf-rules(7) explains each rule, and okf.yaml(5)
how to set levels and schemas. For what time has overtaken, use okf-stale.

Examples:
  okf-lint wiki
  okf-lint --staged wiki
  okf-lint --level orphan=off --format sarif wiki > lint.sarif")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Judge git's index, and only what this commit brings in
    #[arg(long)]
    staged: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Leave out the old debt that okf-init recorded
    #[arg(long)]
    new: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(args: Args) -> Result<Exit> {
    let (mut output, now, mut has_failed) = (args.output.open()?, args.clock.now(), false);
    let failing = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    let mut parts = args.pages.drain(Scope::All)?.parts().into_iter().peekable();
    while let Some(part) = parts.next() {
        let mut findings = if args.staged {
            Commit::read(&part, &args.rules.choice())?.lint(&part, now)
        } else {
            let bundle = Bundle::open(&part.root).will_read_all();
            let settings = Settings::load(&bundle, &args.rules.choice())?;
            let findings = Lint {
                bundle: &bundle,
                settings: &settings,
                now,
            }
            .run_on(&part);
            if parts.peek().is_none() {
                // The system frees a large wiki at once, and we would do it name by name.
                std::mem::forget(bundle);
            }
            findings
        };
        if args.new {
            let debt = okf_bundle::debt::Debt::load(&part.root);
            findings.retain(|finding| {
                // The debt is known by page and rule, and would let a second secret in with the first.
                (args.staged && finding.rule.name == "secret")
                    || !debt.has_finding(okf_text::paths::id(&finding.file), finding.rule.name)
            });
        }
        has_failed |= findings.iter().any(|finding| finding.severity >= failing);
        findings
            .iter()
            .for_each(|finding| output.print(&finding.record(&part.root)));
    }
    Ok(formats::finish("okf-lint", output, args.output.format.as_deref())?.refuse_if(has_failed))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-lint", run)
}
