//! Runs the real binary, and waits on its log.
#![allow(dead_code, reason = "each test file uses its own part")]

pub(crate) mod browser;
pub(crate) mod page;
pub(crate) mod wire;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A folder of files that a release has stored.
pub(crate) fn released(folder: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "released", folder].iter().collect()
}

/// A private directory for one test, in which `posse ctl` sees that test's squads alone.
pub(crate) struct Sandbox(pub(crate) TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_posse"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env_remove("RUST_LOG");
        command.env("POSSE_RUNTIME_DIR", self.0.path().join("runtime")).env("POSSE_LOG_FORMAT", "json");
        command
    }

    pub(crate) fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// Starts `posse replay`, and returns it with the address that it prints.
    pub(crate) fn replay(&self, file: &str) -> (Process, page::Page) {
        let (mut process, mut url) = (self.start(&format!("replay {file} --port 0")), String::new());
        BufReader::new(process.child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        (process, page::Page(url.trim().to_owned()))
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    pub(crate) fn summary(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub(crate) fn start(&self, line: &str) -> Process {
        self.start_logging(line, "")
    }

    pub(crate) fn start_logging(&self, line: &str, filter: &str) -> Process {
        self.start_command(self.command(line).env("RUST_LOG", filter))
    }

    pub(crate) fn start_command(&self, command: &mut Command) -> Process {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (log, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Process { child, lines, events: Vec::new() }
    }
}

pub(crate) struct Process {
    pub(crate) child: Child,
    lines: Receiver<String>,
    pub(crate) events: Vec<Value>,
}

impl Process {
    /// The first event, past or future, that has all the fields of `pattern`.
    pub(crate) fn expect(&mut self, pattern: Value) -> Value {
        let fits =
            |event: &Value| pattern.as_object().unwrap().iter().all(|(key, value)| event[key] == *value);
        self.expect_where(&pattern.to_string(), fits)
    }

    pub(crate) fn expect_where(&mut self, what: &str, fits: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        let mut found = self.events.iter().find(|event| fits(event)).cloned();
        while found.is_none() {
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.unwrap_or_else(|_| panic!("no {what} after {:?}", self.events.last()));
            let event: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
            found = fits(&event).then(|| event.clone());
            self.events.push(event);
        }
        found.unwrap()
    }

    /// The next line of a log in text that contains `part`.
    pub(crate) fn expect_line(&mut self, part: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut lines = std::iter::from_fn(|| {
            self.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
        });
        lines.find(|line| line.contains(part)).unwrap_or_else(|| panic!("no line with {part}"))
    }

    pub(crate) fn pid_of(&mut self, guard: &str) -> u64 {
        self.expect(serde_json::json!({ "event": "guard.started", "guard": guard }))["pid"].as_u64().unwrap()
    }

    /// The `address` of the first `event`.
    pub(crate) fn address(&mut self, event: &str) -> String {
        self.expect(serde_json::json!({ "event": event }))["address"].as_str().unwrap().to_owned()
    }

    /// The tick of the first event that has the fields of `pattern`.
    pub(crate) fn tick_of(&mut self, pattern: Value) -> u64 {
        self.expect(pattern)["tick"].as_u64().unwrap()
    }

    /// Reads the rest of the log, once the process has ended.
    pub(crate) fn drain(&mut self) {
        self.events.extend(self.lines.iter().map(|line| serde_json::from_str::<Value>(&line).unwrap()));
    }

    /// The events so far that have one of these names.
    pub(crate) fn seen(&self, names: &[&str]) -> Vec<&Value> {
        self.events.iter().filter(|event| names.iter().any(|name| event["event"] == *name)).collect()
    }

    /// The viewer that it starts.
    pub(crate) fn page(&mut self) -> page::Page {
        page::Page(
            self.expect(serde_json::json!({ "event": "viewer.started" }))["url"].as_str().unwrap().to_owned(),
        )
    }

    /// Waits for the exit, and returns the status with standard output.
    pub(crate) fn finish(&mut self) -> (Option<i32>, String) {
        eventually("the process exits", || self.child.try_wait().unwrap().is_some());
        let mut output = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        (self.child.wait().unwrap().code(), output)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "timed out before {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub(crate) fn signal(pid: u64, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

pub(crate) fn endpoint(address: &str) -> tonic::transport::Endpoint {
    posse_runtime::access::EndpointConnector::default()
        .endpoint(&address.parse::<posse_runtime::net::Address<0>>().unwrap())
}

pub(crate) fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
