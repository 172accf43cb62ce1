//! What a wheel has in place of a symbolic link, which it cannot hold. Each tool there is a copy of this program, which
//! turns into the `okf-tools` beside it and keeps its own name.
//!
//! It uses none of our libraries, since it is shipped once for every tool.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// Returns only if it fails.
fn launch() -> io::Error {
    // `pipx` and `uv tool` put links to this file on the PATH.
    match std::env::current_exe().and_then(std::fs::canonicalize) {
        Ok(own) => Command::new(own.with_file_name("okf-tools"))
            .arg0(&own)
            .args(std::env::args_os().skip(1))
            .exec(),
        Err(error) => error,
    }
}

fn main() -> ExitCode {
    let error = launch();
    // A closed stderr has no one to tell.
    let _ = writeln!(
        io::stderr(),
        "okf-tools: each tool needs the program `okf-tools` in its own folder: {error}"
    );
    ExitCode::from(2)
}
