//! Commands that the user named on the command line.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use okf_text::{limits, text};
use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

/// How a command ended.
pub struct Finished {
    pub status: std::process::ExitStatus,
    pub stdout: String,
}

impl Finished {
    /// What the command printed, if it succeeded.
    pub fn success(self) -> Result<String> {
        // Some commands, such as `claude -p`, give their reason on stdout.
        let end = &self.stdout[self
            .stdout
            .ceil_char_boundary(self.stdout.len().saturating_sub(400))..];
        let said = if end.trim().is_empty() {
            String::new()
        } else {
            format!(": {}", text::one_line(end))
        };
        ensure!(
            self.status.success(),
            "the command failed ({}){said}",
            self.status
        );
        Ok(self.stdout)
    }
}

/// The process groups of the commands under way.
static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn groups() -> MutexGuard<'static, Vec<Pid>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command and all that it starts. A terminal's Ctrl-C does not reach another group, so it is passed on.
struct Group(Pid);

impl Group {
    fn spawn(command: &mut Command) -> std::io::Result<(std::process::Child, Group)> {
        static FORWARDING: std::sync::Once = std::sync::Once::new();
        FORWARDING.call_once(forward_signals);
        let mut groups = groups();
        let child = command.process_group(0).spawn()?;
        let group = Group(Pid::from_child(&child));
        groups.push(group.0);
        Ok((child, group))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        groups().retain(|group| *group != self.0);
    }
}

/// SIGHUP is left alone: taking it over would undo `nohup`.
fn forward_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
        return;
    };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let groups = groups();
            for group in groups.iter() {
                // It fails only for a group that has ended.
                let _ = kill_process_group(
                    *group,
                    if signal == SIGINT {
                        Signal::INT
                    } else {
                        Signal::TERM
                    },
                );
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// A command that runs another of our tools: the one beside this program, or else the one on the `PATH`.
pub fn sibling(tool: &str) -> Command {
    // macOS gives the link by which this program was called, which may lie in a folder without the others.
    let beside = std::env::current_exe()
        .and_then(std::fs::canonicalize)
        .map(|own| own.with_file_name(tool))
        .ok()
        .filter(|path| path.exists());
    Command::new(beside.unwrap_or_else(|| tool.into()))
}

/// Runs a shell command. Data reaches it on stdin alone, so none of it is ever read as shell syntax.
pub fn shell(command: &str, input: String, timeout: Duration) -> Result<Finished> {
    run(
        Command::new("sh").args(["-c", command]),
        input.into_bytes(),
        timeout,
    )
}

/// Runs a program on some input. At the time limit it is ended, with all that it has started.
pub fn run(command: &mut Command, input: Vec<u8>, timeout: Duration) -> Result<Finished> {
    let deadline = Instant::now()
        .checked_add(timeout)
        .context("the time limit is too long")?;
    let spawned = Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let (mut child, group) =
        spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let (mut stdin, stdout) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .context("no pipe to the command")?;
    // These threads are not joined: a process that the command left behind may hold a pipe open for ever.
    std::thread::spawn(move || stdin.write_all(&input));
    let (sender, printed) = mpsc::channel();
    std::thread::spawn(move || {
        let mut text = String::new();
        sender.send(
            stdout
                .take(limits::LINE.bytes as u64 + 1)
                .read_to_string(&mut text)
                .map(|_| text),
        )
    });
    if let Ok(stdout) = printed.recv_timeout(timeout)
        && let Some(status) =
            child.wait_timeout(deadline.saturating_duration_since(Instant::now()))?
    {
        let stdout = stdout.context("cannot read what the command printed")?;
        limits::LINE.check(stdout.len())?;
        return Ok(Finished { status, stdout });
    }
    // It fails only if all of them have just ended.
    let _ = kill_process_group(group.0, Signal::KILL);
    child.wait()?;
    bail!("the command passed the time limit of {timeout:?} (--timeout)")
}
