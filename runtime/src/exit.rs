//! Runs a command, prints its output, and turns its result into an error line and an exit status.

use std::io::Write;

use crate::stderr;

/// An error caused by an argument or an input file. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(String);

impl BadInput {
    /// Creates a bad-input error with the text `problem`.
    pub fn error(problem: impl ToString) -> anyhow::Error {
        Self(problem.to_string()).into()
    }

    /// Creates a bad-input error whose text starts with the path of `file`.
    pub fn in_file(file: &std::path::Path, problem: impl std::fmt::Display) -> anyhow::Error {
        Self::error(format!("{}: {problem}", file.display()))
    }
}

/// An error whose message has already been printed, for example by a child process. Only the exit status remains to be
/// passed on.
#[derive(Debug, thiserror::Error)]
#[error("a child process failed with status {0}")]
pub struct AlreadyReported(pub u8);

/// Runs `work` on a single-threaded runtime and returns the exit status. One thread per process keeps a hundred guards
/// affordable on a small machine.
pub fn run(work: impl Future<Output = anyhow::Result<()>>) -> u8 {
    // A large squad needs more sockets and pipes than the usual soft limit of 256 or 1,024.
    let _the_old_limit_may_do = rlimit::increase_nofile_limit(u64::MAX);
    let status = match choose_kernels().and_then(|()| block_on(work)) {
        Ok(()) => 0,
        Err(error) => report(error),
    };
    stderr::flush();
    status
}

fn choose_kernels() -> anyhow::Result<()> {
    let choice = std::env::var_os("POSSE_KERNELS").unwrap_or_default();
    if !choice.is_empty() && choice != "portable" {
        return Err(BadInput::error(format!("POSSE_KERNELS must be `portable` or empty, not {choice:?}")));
    }
    posse_common::Kernels::restrict_to_portable(!choice.is_empty());
    Ok(())
}

fn block_on(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A DNS lookup cannot be cancelled, and must not delay the exit.
    runtime.shutdown_background();
    outcome
}

/// Prints `error` and returns the exit status.
fn report(error: anyhow::Error) -> u8 {
    if let Some(AlreadyReported(status)) = error.downcast_ref() {
        return *status;
    }
    remark(format!("error: {error:#}").replace(char::is_control, " "));
    if error.is::<BadInput>() { 2 } else { 1 }
}

/// Prints a line on standard error, for a command that has no log. Write errors are ignored.
pub fn remark(line: impl std::fmt::Display) {
    stderr::write_line(format!("{line}\n").as_bytes());
}

/// Flushes the log and then calls [`print_line`], so that a reader of both streams sees the lines in order.
pub fn print_after_log(line: impl std::fmt::Display) -> anyhow::Result<()> {
    stderr::flush();
    print_line(line)
}

/// Prints a line on standard output. A broken pipe, as when `head` exits, is not an error.
pub fn print_line(line: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}
