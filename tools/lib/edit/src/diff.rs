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
    let conflict = read(&edit.file)?.map(sha256) != edit.expect;
    let warning = if conflict {
        format!(
            "# conflict: {} is not as this change expects\n",
            name(&edit.file)
        )
    } else {
        String::new()
    };
    let origin = edit.from.as_deref().unwrap_or(&edit.file);
    let (new_name, new) = match &edit.action {
        Action::Move => {
            return Ok(format!(
                "{warning}# rename {} to {}\n",
                name(origin),
                name(&edit.file)
            ));
        }
        Action::Delete
            if change
                .edits
                .iter()
                .any(|it| it.from.as_ref() == Some(&edit.file)) =>
        {
            return Ok(warning);
        }
        Action::BinarySource { .. } => {
            return Ok(format!(
                "{warning}# store the binary file {}\n",
                name(&edit.file)
            ));
        }
        Action::Delete => ("/dev/null".to_owned(), ""),
        Action::Write { text } | Action::Source { text } => (name(&edit.file), text.as_str()),
    };
    let old = read(origin)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let old_name = if old.is_some() {
        name(origin)
    } else {
        "/dev/null".to_owned()
    };
    // Hashes tell a reader nothing, and would bury the statements beside them.
    let is_sidecar = edit.file.starts_with(sidecar::FOLDER);
    let legible = |text: &str| -> String {
        let is_hash =
            |line: &str| is_sidecar && line.trim_start().starts_with("\"version\": \"repo-");
        text.split_inclusive('\n')
            .map(|line| {
                if is_hash(line) {
                    text::shorten(line, 60).trim_end().to_owned() + "\n"
                } else {
                    line.to_owned()
                }
            })
            .collect()
    };
    let (old, new) = (legible(&old.unwrap_or_default()), legible(new));
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&old, &new);
    Ok(warning + &diff.unified_diff().header(&old_name, &new_name).to_string())
}

/// Shows each change on the terminal, and keeps those that the user accepts. Stdin is taken by the changes.
pub fn choose<T>(changes: Vec<T>, render: impl Fn(&T) -> String) -> Result<Vec<T>> {
    let mut terminal = std::fs::File::options()
        .read(true)
        .write(true)
        .open("/dev/tty")
        .context("--interactive needs a terminal")?;
    let mut answers = BufReader::new(terminal.try_clone()?).lines();
    let (total, mut chosen, mut takes_rest) = (changes.len(), Vec::new(), false);
    for (index, change) in changes.into_iter().enumerate() {
        if !takes_rest {
            terminal.write_all(render(&change).as_bytes())?;
        }
        let accepted = takes_rest
            || loop {
                write!(
                    terminal,
                    "({}/{total}) Apply this change? [y]es, [n]o, [a]ll the rest, [q] none of the rest: ",
                    index + 1
                )?;
                match answers
                    .next()
                    .transpose()?
                    .as_deref()
                    .map_or("q", str::trim)
                {
                    "y" | "yes" => break true,
                    "n" | "no" => break false,
                    "a" | "all" => {
                        takes_rest = true;
                        break true;
                    }
                    "q" | "quit" => return Ok(chosen),
                    _ => {}
                }
            };
        chosen.extend(accepted.then_some(change));
    }
    Ok(chosen)
}
