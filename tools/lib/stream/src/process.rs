//! Commands that the user named on the command line.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use okf_text::limits;
use wait_timeout::ChildExt;

/// How a command ended.
pub struct Finished {
    pub status: std::process::ExitStatus,
    pub stdout: String,
}

impl Finished {
    /// What the command printed, if it succeeded.
    pub fn success(self) -> Result<String> {
        ensure!(self.status.success(), "the command failed ({})", self.status);
        Ok(self.stdout)
    }
}

/// Runs a shell command. Data reaches it on stdin alone, so none of it is ever read as shell syntax.
pub fn shell(command: &str, input: String, timeout: Duration) -> Result<Finished> {
    let deadline = Instant::now().checked_add(timeout).context("the time limit is too long")?;
    let mut shell = Command::new("sh");
    let mut child = shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("sh")?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("no pipe to the command")?;
    // These threads are not joined: a process that the command left behind may hold a pipe open for ever.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let (sender, printed) = mpsc::channel();
    std::thread::spawn(move || {
        let mut text = String::new();
        sender.send(stdout.take(limits::LINE.bytes as u64 + 1).read_to_string(&mut text).map(|_| text))
    });
    if let Ok(stdout) = printed.recv_timeout(timeout)
        && let Some(status) = child.wait_timeout(deadline.saturating_duration_since(Instant::now()))?
    {
        let stdout = stdout.context("cannot read what the command printed")?;
        limits::LINE.check(stdout.len())?;
        return Ok(Finished { status, stdout });
    }
    child.kill()?;
    child.wait()?;
    bail!("the command passed the time limit of {timeout:?} (--timeout)")
}
