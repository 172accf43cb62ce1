//! The `main` of every tool: arguments in, exit code out, and the manual page on request.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Command, Parser};
use clap_mangen::roff::{Roff, roman};
use okf_stream::status::{self, Exit};

/// Reading a page makes hundreds of small allocations, on which the system's allocator spends a seventh of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parses the arguments and calls `run`. A first argument `--generate man|bash|zsh|fish` prints that file instead.
pub fn main<Args: Parser>(tool: &'static str, run: impl FnOnce(Args) -> Result<Exit>) -> ExitCode {
    status::sign_as(tool);
    let command = Args::command()
        .name(tool)
        .bin_name(tool)
        .version(env!("CARGO_PKG_VERSION"));
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "--generate") {
        return status::exit_code(generate(
            command,
            &words.next().unwrap_or_default().to_string_lossy(),
        ));
    }
    match Args::from_arg_matches(&command.get_matches()) {
        Ok(args) => status::exit_code(run(args)),
        Err(error) => error.exit(),
    }
}

/// Parses a flag whose value is one of some names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    named: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(named.iter().map(|(name, _)| *name));
    names.try_map(move |given| {
        named
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, value)| *value)
            .ok_or("unknown")
    })
}

fn generate(mut command: Command, what: &str) -> Result<Exit> {
    let mut text = Vec::new();
    if what == "man" {
        manual_page(command, &mut text)?;
    } else {
        let shell: clap_complete::Shell = what
            .parse()
            .map_err(|_| anyhow!("--generate takes man, bash, zsh or fish"))?;
        let name = command.get_name().to_owned();
        clap_complete::generate(shell, &mut command, name, &mut text);
    }
    std::io::stdout().write_all(&text)?;
    Ok(Exit::Done)
}

fn manual_page(command: Command, text: &mut Vec<u8>) -> Result<()> {
    let after = command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    let (description, examples) = after.split_once("Examples:\n").unwrap_or((&after, ""));
    let page = clap_mangen::Man::new(command).manual("okf-tools manual");
    page.render_title(text)?;
    page.render_name_section(text)?;
    page.render_synopsis_section(text)?;
    page.render_description_section(text)?;
    Roff::new()
        .control("PP", [])
        .text([roman(description.trim())])
        .to_writer(text)?;
    page.render_options_section(text)?;
    let mut end = Roff::new();
    end.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in examples.lines() {
        end.text([roman(example.trim())]);
    }
    end.control("fi", [])
        .control("SH", ["SEE ALSO"])
        .text([roman("okf-tools(7), okf-stream(7), okf-records(5)")]);
    Ok(end.to_writer(text)?)
}
