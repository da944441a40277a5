//! A child process of the launcher. The child's standard input is a pipe from the launcher, and the child stops when
//! the pipe closes, so the child never outlives the launcher.

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, anyhow};
use posse_runtime::exit::{AlreadyReported, print_line};
use posse_world_server::parse_supervisor_signal;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout, Command};

/// How to start the `posse` command again.
#[derive(Clone)]
pub(crate) enum Launcher {
    ThisExecutable,
    Interpreter { program: OsString, leading_args: Vec<OsString> },
}

impl Launcher {
    fn command(&self) -> anyhow::Result<Command> {
        match self {
            Self::ThisExecutable => Ok(Command::new(own_executable()?)),
            Self::Interpreter { program, leading_args } => {
                let mut command = Command::new(program);
                command.args(leading_args);
                Ok(command)
            }
        }
    }
}

pub(super) struct Child {
    role: &'static str,
    pub(super) pid: u32,
    /// The first line that the child printed, which says where the child listens.
    pub(super) first_line: String,
    /// Whether the child's remaining output is discarded instead of forwarded.
    pub(super) is_silenced: bool,
    process: tokio::process::Child,
    stdin: Option<ChildStdin>,
    output: Lines<BufReader<ChildStdout>>,
}

impl Child {
    /// Starts `posse ROLE ARGS`, and waits until the child prints where it listens.
    pub(super) async fn start(
        launcher: &Launcher,
        role: &'static str,
        args: Vec<OsString>,
    ) -> anyhow::Result<Self> {
        let mut command = launcher.command()?;
        command
            .args([role, "--supervised"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        // These variables are for processes started by hand. They would misconfigure a child, or tell a guard where the
        // token is.
        let own = [
            "POSSE_PEERS",
            "POSSE_ADVERTISE",
            "POSSE_MAP_REVISION",
            "POSSE_METRICS_LISTEN",
            "POSSE_TOKEN_FILE",
            "POSSE_LINK_COMMAND",
        ];
        for variable in own.into_iter().chain(posse_runtime::tls::VARIABLES) {
            command.env_remove(variable);
        }
        let mut process = command.spawn().with_context(|| format!("cannot start `posse {role}`"))?;
        let pid = process.id().unwrap_or_default();
        let stdin = process.stdin.take();
        let mut output = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let Some(first_line) = output.next_line().await? else {
            return Err(failure(role, process.wait().await?));
        };
        Ok(Self { role, pid, first_line, is_silenced: false, process, stdin, output })
    }

    /// Returns the child's exit status, or `None` if the child is still running.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok()?
    }

    /// Returns the next line of the child's output, or `None` once the child has exited.
    pub(super) async fn next_line(&mut self) -> Option<String> {
        self.output.next_line().await.ok()?
    }

    #[cfg(unix)]
    pub(super) fn set_frozen(&self, is_frozen: bool) -> std::io::Result<()> {
        use rustix::process::{Pid, Signal, kill_process};

        let signal = if is_frozen { Signal::STOP } else { Signal::CONT };
        if let Some(pid) = Pid::from_raw(self.pid as i32) {
            kill_process(pid, signal)?;
        }
        Ok(())
    }

    #[cfg(not(unix))]
    pub(super) fn set_frozen(&self, _: bool) -> std::io::Result<()> {
        Err(std::io::Error::other("this system cannot freeze a process"))
    }

    pub(super) async fn kill(&mut self) -> std::io::Result<()> {
        self.process.kill().await
    }

    pub(super) fn ask_to_stop(&mut self) {
        self.stdin = None;
    }

    /// Stops the child, killing it after `grace`, and forwards its remaining output unless `is_silenced` is set.
    pub(super) async fn stop(mut self, grace: Duration) -> anyhow::Result<()> {
        self.ask_to_stop();
        // Keep reading while waiting, since the child cannot exit while its output pipe is full.
        let mut printed = Vec::new();
        let ending = async {
            while let Some(line) = self.next_line().await {
                printed.push(line);
            }
            self.process.wait().await
        };
        if tokio::time::timeout(grace, ending).await.is_err() {
            self.kill().await?;
        }
        if !self.is_silenced {
            for line in &printed {
                if parse_supervisor_signal(line).is_none() {
                    print_line(line)?;
                }
            }
        }
        let status = self.process.wait().await?;
        if status.success() { Ok(()) } else { Err(failure(self.role, status)) }
    }
}

/// Returns the path of this executable. Linux appends ` (deleted)` if the file has been rebuilt since the process
/// started, and the new file is then used.
fn own_executable() -> anyhow::Result<OsString> {
    let path = std::env::current_exe().context("cannot find this executable")?.into_os_string();
    match path.to_str().and_then(|text| text.strip_suffix(" (deleted)")) {
        Some(rebuilt) => Ok(rebuilt.into()),
        None => Ok(path),
    }
}

fn failure(role: &str, status: ExitStatus) -> anyhow::Error {
    match status.code() {
        Some(code @ (1 | 2)) => AlreadyReported(code as u8).into(),
        _ => anyhow!("`posse {role}` ended with {status}"),
    }
}
