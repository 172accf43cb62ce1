//! The arguments and help of `okf-review`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use okf_bundle::files;
use okf_cli::{EditArgs, RootArgs};
use okf_lifecycle::review::{Answers, Landing};
use okf_stream::{Exit, input, note};
use okf_text::limits;

/// Land the answers that a person gave on the site
#[derive(Parser)]
// Whoever runs this is not who reviewed, so OKF_ACTOR must not count.
#[command(mut_arg("by", |arg| arg.env(None).help("The reviewer, such as human:ida [default: the name in the file]")))]
#[command(after_help = "\
The file comes from a site that was built with okf-site --review. It can approve a page, send one back with a note,
choose the side of a contradiction and correct a source. An answer to something that has changed since it was shown is
refused, and the exit code is 1; the others land. See okf-reviewing(7).

Examples:
  echo '{\"kind\": \"review\", \"by\": \"Ida\", \"answers\": []}' > review.json
  okf-review --root wiki review.json -w")]
struct Args {
    /// The answers, or a message that they were pasted into [default: stdin]
    file: Option<PathBuf>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    roots: RootArgs,
}

fn run(
    Args {
        file,
        mut edit,
        roots,
    }: Args,
) -> Result<Exit> {
    let root = roots.open()?.for_new_pages()?;
    if file.is_none() {
        input::require_stdin("name the file of answers")?;
    }
    let name = file
        .as_ref()
        .map_or("stdin".into(), |it| it.display().to_string());
    let text = files::read_stream(&file.unwrap_or_else(|| "-".into()), limits::PAGE);
    let answers = Answers::parse(&name, &text.context(name.clone())?)?;
    if edit.actor().is_none() {
        edit.by = Some(answers.reviewer().context(name)?);
    }
    ensure!(root.dir.is_dir(), "no wiki at {}", root.shown);
    let editor = edit.begin("review", vec![root.clone()])?;
    ensure!(
        editor.stamp.is_person(),
        "--by must name a person, as human:NAME"
    );
    note(format!("the answers of {}", editor.stamp.by));
    let landing = Landing::plan(&root, &answers, &editor)?;
    Ok(editor
        .finish(landing.change)?
        .refuse_if(landing.refused > 0))
}

pub fn main() -> std::process::ExitCode {
    okf_cli::main("okf-review", run)
}
