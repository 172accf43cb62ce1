//! Changes as people read them.

use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use okf_bundle::{Root, files, sidecar};
use okf_stream::terminal::{Colour, paint, printable};
use okf_text::hash::sha256;
use okf_text::{limits, text};

use crate::change::{Action, Change, Edit};
use crate::guard;

/// What a diff calls the side on which there is no file.
const NO_FILE: &str = "/dev/null";

/// A unified diff of a change against the files as they are now, safe for a terminal.
pub fn render(root: &Root, change: &Change) -> String {
    let mut plain = format!("# {}\n", text::one_line(&change.summary));
    plain.extend(change.edits.iter().map(|edit| {
        render_edit(root, change, edit).unwrap_or_else(|error| format!("# {error:#}\n"))
    }));
    let coloured = |line: &str| match line.as_bytes().first() {
        Some(b'+') => paint(line, Colour::Green),
        Some(b'-') => paint(line, Colour::Red),
        Some(b'@') => paint(line, Colour::Cyan),
        Some(b'#') => paint(line, Colour::Yellow),
        _ => line.to_owned(),
    };
    printable(&plain)
        .lines()
        .map(|line| coloured(line) + "\n")
        .collect()
}

fn render_edit(root: &Root, change: &Change, edit: &Edit) -> Result<String> {
    // The name shown is the one that the writer will use, whatever `path` says.
    let name = |file: &str| text::one_line(&root.show(file));
    let read = |file: &str| {
        Ok::<_, anyhow::Error>(files::read(&guard::writable(root, file, true)?, limits::LINE).ok())
    };
    let shown = name(&edit.file);
    let mut warning = String::new();
    if read(&edit.file)?.map(sha256) != edit.expect {
        warning = format!("# conflict: {shown} is not as this change expects\n");
    }
    let origin = edit.from.as_deref().unwrap_or(&edit.file);
    let takes_it_over = |other: &Edit| other.from.as_ref() == Some(&edit.file);
    let (new_name, new) = match &edit.action {
        Action::Move => return Ok(format!("{warning}# rename {} to {shown}\n", name(origin))),
        Action::Delete if change.edits.iter().any(takes_it_over) => return Ok(warning),
        Action::BinarySource { .. } => {
            return Ok(format!("{warning}# store the binary file {shown}\n"));
        }
        Action::Delete => (NO_FILE, ""),
        Action::Write { text } | Action::Source { text } => (shown.as_str(), text.as_str()),
    };
    let (old_name, old) = match read(origin)? {
        Some(bytes) => (name(origin), String::from_utf8_lossy(&bytes).into_owned()),
        None => (NO_FILE.to_owned(), String::new()),
    };
    let (old, new) = (legible(&edit.file, &old), legible(&edit.file, new));
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&old, &new);
    Ok(warning + &diff.unified_diff().header(&old_name, new_name).to_string())
}

/// Cuts the hashes of a sidecar short. They tell a reader nothing, and would bury the statements beside them.
fn legible(file: &str, text: &str) -> String {
    if !file.starts_with(sidecar::FOLDER) {
        return text.to_owned();
    }
    let shortened = |line: &str| match line.trim_start().starts_with("\"version\": \"repo-") {
        true => text::shorten(line, 60).trim_end().to_owned() + "\n",
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(shortened).collect()
}

/// Shows each change on the terminal, and keeps those that the user accepts. Stdin is taken by the changes.
pub fn choose<T>(changes: Vec<T>, render: impl Fn(&T) -> String) -> Result<Vec<T>> {
    let mut terminal = std::fs::File::options()
        .read(true)
        .write(true)
        .open("/dev/tty")
        .context("--interactive needs a terminal")?;
    let mut answers = BufReader::new(terminal.try_clone()?).lines();
    let total = changes.len();
    let mut chosen = Vec::new();
    let mut changes = changes.into_iter();
    for (number, change) in (1..).zip(changes.by_ref()) {
        terminal.write_all(render(&change).as_bytes())?;
        loop {
            write!(
                terminal,
                "({number}/{total}) Apply this change? [y]es, [n]o, [a]ll the rest, [q] none of the rest: "
            )?;
            let answer = answers.next().transpose()?;
            match answer.as_deref().map_or("q", str::trim) {
                "y" | "yes" => chosen.push(change),
                "n" | "no" => {}
                "a" | "all" => {
                    chosen.push(change);
                    chosen.extend(changes);
                    return Ok(chosen);
                }
                "q" | "quit" => return Ok(chosen),
                _ => continue,
            }
            break;
        }
    }
    Ok(chosen)
}
