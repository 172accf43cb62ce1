//! The arguments and help of `okf-stale`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use okf_bundle::{Bundle, Scope, walk};
use okf_checks::staged::Commit;
use okf_checks::stale::Stale;
use okf_checks::stale::diff::{self, Diff};
use okf_checks::{Settings, formats};
use okf_cli::{Clock, OutputArgs, PageArgs, RuleArgs};
use okf_stream::Exit;
use okf_text::time;

/// List what time, or a changed source, has overtaken
#[derive(Parser)]
#[command(mut_arg("format", |arg| arg.value_parser(formats::NAMES)))]
#[command(after_help = "\
It is a queue, and fails only with --fail, or with --diff while that leaves a statement outdated. okf-rules(7) explains
each reason, and okf-claims --evidence shows what changed in a source.

Examples:
  okf-stale wiki
  okf-stale --within 30d --only expired wiki
  okf-stale --diff HEAD --format github wiki
  okf-stale wiki --only retired-term --also README.md sources/")]
struct Args {
    #[command(flatten)]
    pages: PageArgs,
    /// Also report what expires this soon, such as 30d
    #[arg(long, value_name = "TIME", value_parser = time::parse_duration)]
    within: Option<Duration>,
    /// Look for retired terms in these files and folders too
    #[arg(long, value_name = "FILE", num_args = 1..)]
    also: Vec<PathBuf>,
    /// Fail on what the changes since REV make untrue, and note their uncovered code
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    diff: Option<String>,
    /// Judge git's index, and only what this commit brings in
    #[arg(long, conflicts_with = "also")]
    staged: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: OutputArgs,
}

fn run(mut args: Args) -> Result<Exit> {
    let mut has_failed = false;
    let (mut output, now, within) = (
        args.output.open()?,
        args.clock.now(),
        args.within.unwrap_or_default(),
    );
    if args.pages.paths.is_empty()
        && args.also.len() > 1
        && args
            .also
            .last()
            .is_some_and(|last| okf_bundle::is_root(last))
    {
        // `--also` takes many words, and so has taken the operand too.
        args.pages.paths.extend(args.also.pop());
    }
    for part in args.pages.drain(Scope::Concepts)?.parts() {
        let also = walk::text_files(&part.root, &args.also)?;
        let check =
            |bundle: &Bundle, settings: &Settings, covers: &(dyn Fn(&str) -> bool + Sync), _| {
                Stale {
                    bundle,
                    settings,
                    now,
                    within,
                }
                .run(covers, &also)
            };
        let findings = if args.staged {
            Commit::read(&part, &args.rules.choice())?.new_findings(&part, check)
        } else {
            let bundle = Bundle::open(&part.root);
            let (settings, covers) = (
                Settings::load(&bundle, &args.rules.choice())?,
                |file: &str| part.covers(file),
            );
            let findings = check(&bundle, &settings, &covers, true);
            match &args.diff {
                Some(revision) => {
                    Diff::since(&bundle, revision)?.add_to(findings, &settings, &covers)?
                }
                None => findings,
            }
        };
        for finding in &findings {
            has_failed |= diff::fails(finding);
            match diff::is_aside(finding) {
                true => output.print_aside(&finding.record(&part.root)),
                false => output.print(&finding.record(&part.root)),
            }
        }
    }
    Ok(formats::finish("okf-stale", output, args.output.format.as_deref())?.refuse_if(has_failed))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-stale", run)
}
