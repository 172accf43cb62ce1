//! Messages on stderr, and the exit code that they add up to.

use std::fmt::{self, Display};
use std::io::Write;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::terminal::printable;

static TOOL: OnceLock<String> = OnceLock::new();
static TROUBLE: AtomicBool = AtomicBool::new(false);

/// How a tool that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Exit 0.
    Done,
    /// Exit 1: a gate said no.
    Refused,
}

impl Exit {
    /// Turns the outcome into a refusal if `refused` holds.
    pub fn refuse_if(self, refused: bool) -> Exit {
        if refused { Exit::Refused } else { self }
    }
}

/// An error that is a gate's answer (exit 1) and not trouble (exit 2).
#[derive(Debug)]
pub struct Refusal(pub String);

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// Sets the name in front of every message.
pub fn sign_as(tool: &str) {
    TOOL.get_or_init(|| tool.to_owned());
}

/// Says something on stderr, without changing the exit code.
pub fn note(message: impl Display) {
    let tool = TOOL.get().map_or("okf", String::as_str);
    let line = format!("{tool}: {}\n", printable(&format!("{message:#}")));
    // One write, so that the tools of a pipeline do not mix their lines. A closed stderr has no one to tell.
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// Reports a failure and remembers it: the tool does the rest of its work, then exits with 2.
pub fn trouble(message: impl Display) {
    TROUBLE.store(true, Ordering::Relaxed);
    note(message);
}

/// The exit code of a tool that ended so. An error is said first.
pub fn exit_code(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        if error.is::<Refusal>() {
            note(error)
        } else {
            trouble(error)
        }
        Exit::Refused
    });
    ExitCode::from(if TROUBLE.load(Ordering::Relaxed) {
        2
    } else {
        u8::from(exit == Exit::Refused)
    })
}
