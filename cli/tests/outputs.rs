//! An output never destroys anything.
#![cfg(unix)]

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};
use support::{Sandbox, eventually, signal, stderr};

const PORTS: &str = "--port 0 --observer-listen 0 --viewer-port 0";
const SCENARIO: &str =
    "version = 1\nmap.file = 'room.txt'\nbelief.particles = 5\nsquad.size = 2\ntargets = [{ absent = true }]";

/// With a scenario and its map, and a trace, a recording and a picture of them.
fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("s.toml"), SCENARIO).unwrap();
    fs::write(sandbox.path("room.txt"), "........\n........").unwrap();
    sandbox.summary("run s.toml --ticks 3 --trace old.jsonl --record old.mcap");
    assert!(sandbox.run("map show room.txt --png old.png").status.success());
    sandbox
}

fn files(sandbox: &Sandbox) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let paths = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| fs::read(&path).ok().map(|bytes| (path, bytes))).collect()
}

/// A script in which `$0` is posse.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let (mut shell, posse) = (Command::new("sh"), sandbox.command(""));
    shell.args(["-c", script]).arg(posse.get_program()).current_dir(sandbox.path("")).env_remove("RUST_LOG");
    shell.envs(posse.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

fn succeed(sandbox: &Sandbox, script: &str) -> Output {
    let output = shell(sandbox, script).output().unwrap();
    assert!(output.status.success(), "{script}: {}", stderr(&output));
    output
}

#[test]
fn an_input_or_a_file_of_another_kind_is_not_overwritten() {
    let sandbox = furnished();
    let yaml = "image: old.png\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2";
    fs::write(sandbox.path("ros.yaml"), yaml).unwrap();
    fs::hard_link(sandbox.path("old.png"), sandbox.path("hard.png")).unwrap();
    std::os::unix::fs::symlink("room.txt", sandbox.path("soft")).unwrap();
    tiny_skia::Pixmap::new(4, 4).unwrap().save_png(sandbox.path("tiles.png")).unwrap();
    let before = files(&sandbox);
    for (line, cause) in [
        ("run s.toml --record s.toml", "the recording would overwrite the scenario"),
        ("run s.toml --trace soft", "which is read from room.txt"),
        (&format!("up s.toml {PORTS} --trace room.txt"), "which is read from room.txt"),
        ("map show ros.yaml --png hard.png", "which is read from old.png"),
        ("run --record s.toml", "a file that is not a recording"),
        ("run --record old.jsonl", "a file that is not a recording"),
        ("run --record new.mcap --trace old.mcap", "a file that is not a trace"),
        ("replay old.mcap --png s.toml", "a file that is not a picture"),
        ("map show room.txt --png tiles.png", "a file that is not a picture of Posse's"),
        ("run s.toml --trace ./x --record x", "need a file each"),
        ("run s.toml --record /dev/stderr", "the log goes there too"),
        ("up s.toml --record /dev/stdout", "cannot record to its standard output"),
    ] {
        let output = sandbox.run(line);
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains(cause),
            "{line}: {}",
            stderr(&output)
        );
        assert!(files(&sandbox) == before, "{line}");
    }
}

#[test]
fn an_earlier_output_is_replaced_only_once_there_is_a_new_one() {
    let (sandbox, holder) = (furnished(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (before, outputs) = (files(&sandbox), "--trace old.jsonl --record old.mcap");
    let taken = holder.local_addr().unwrap();
    let failed = sandbox.run(&format!("up s.toml --port 0 --viewer-listen {taken} {outputs}"));
    assert!(!failed.status.success() && failed.stdout.is_empty());
    let mut paused = sandbox.start(&format!("up s.toml {PORTS} --paused {outputs}"));
    paused.expect(json!({ "event": "guard.joined" }));
    signal(paused.child.id().into(), Signal::INT);
    paused.expect(json!({ "event": "output.unwritten", "file": "old.mcap" }));
    // The limit on a file's size stands in for a full disk.
    let full = shell(&sandbox, r#"trap '' XFSZ; ulimit -f 1; exec "$0" replay old.mcap --png old.png"#)
        .output()
        .unwrap();
    assert!(stderr(&full).contains("File too large") && files(&sandbox) == before);

    paused.finish();
    sandbox.summary(&format!("run s.toml --ticks 2 {outputs}"));
    assert_eq!(sandbox.summary("replay old.mcap --png old.png")["ticks"], 2);
    assert_eq!(fs::read_to_string(sandbox.path("old.jsonl")).unwrap().lines().count(), 2);
    assert_ne!(fs::read(sandbox.path("old.png")).unwrap(), before[&sandbox.path("old.png")]);
}

#[tokio::test]
async fn a_file_has_one_writer_and_a_hangup_finishes_it() {
    // If the tests run under `nohup`, children would inherit the ignored signal. They do not inherit a handler.
    let _handler = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap();
    let sandbox = furnished();
    for command in ["run".to_owned(), format!("up {PORTS}")] {
        let mut first = sandbox.start(&format!("{command} s.toml --ticks 999999999 --record a.mcap"));
        eventually("it records", || sandbox.path("a.mcap").metadata().is_ok_and(|file| file.len() > 0));
        assert!(
            stderr(&sandbox.run("run s.toml --record ./a.mcap")).contains("another process is writing it")
        );
        signal(first.child.id().into(), Signal::HUP);
        assert_eq!(first.finish().0, Some(0));
        assert_eq!(stderr(&succeed(&sandbox, r#""$0" replay a.mcap --json && rm a.mcap"#)), "");
    }
    if cfg!(target_os = "linux") {
        let _writer = fs::File::options().append(true).open(sandbox.path("old.jsonl")).unwrap();
        assert!(
            stderr(&sandbox.run("run s.toml --trace old.jsonl")).contains("another process is writing it")
        );
    }
}

#[test]
fn a_hangup_is_ignored_under_nohup() {
    let sandbox = furnished();
    let script = r#"trap '' HUP; "$0" run s.toml --ticks 3000 --trace t --json & until [ -s t ]; do :; done; kill -HUP $!; wait $!"#;
    assert_eq!(serde_json::from_slice::<Value>(&succeed(&sandbox, script).stdout).unwrap()["ticks"], 3000);
}

#[test]
fn a_stream_that_the_shell_opened_is_only_added_to() {
    let sandbox = furnished();
    for (command, redirection, lines) in [
        ("run", "/dev/stdout >>notes", 3),
        ("run", "/dev/fd/3 3>>notes", 2),
        (&format!("up {PORTS}"), "/dev/stdout >>notes", 3),
        (&format!("up {PORTS}"), "notes >>notes", 3),
    ] {
        fs::write(sandbox.path("notes"), "kept\n").unwrap();
        succeed(&sandbox, &format!(r#""$0" {command} s.toml --ticks 2 --json --trace {redirection}"#));
        let notes = fs::read_to_string(sandbox.path("notes")).unwrap();
        let added = notes.strip_prefix("kept\n").unwrap().lines();
        assert_eq!(
            added.filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(),
            lines,
            "{redirection}"
        );
    }
    succeed(&sandbox, r#""$0" run s.toml --ticks 2 --record /dev/stdout | cat >piped.mcap"#);
    assert_eq!(stderr(&succeed(&sandbox, r#""$0" replay piped.mcap --json"#)), "");
}

#[test]
fn a_log_that_nobody_reads_stalls_nothing() {
    let sandbox = furnished();
    let chatty = "s.toml --set run.round_ticks=1 --json";
    for (command, ticks) in
        [("run".to_owned(), 6000), (format!("up {PORTS} --lockstep --tick-rate 5000"), 600)]
    {
        let mut command = sandbox.command(&format!("{command} {chatty} --ticks {ticks}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("it ends", || child.try_wait().unwrap().is_some());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.len() > 30_000, "the pipe should have filled");
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["ticks"], ticks);
    }
}

#[test]
fn a_slow_reader_gets_the_whole_log_of_a_headless_run() {
    let (sandbox, run) =
        (furnished(), r#""$0" run s.toml --set run.round_ticks=1 --ticks 1000 2>&1 >/dev/null"#);
    let lines = |reader: &str| succeed(&sandbox, &format!("{run} | {reader}")).stdout;
    assert_eq!(lines("(sleep 2; wc -l)"), lines("wc -l"));
}

#[test]
fn a_scenario_from_a_pipe_is_read_once() {
    let sandbox = furnished();
    let scenario = SCENARIO.replace("file = 'room.txt'", "text = '......'");
    for command in [
        &format!("up {PORTS}"),
        "run --check --seeds 2 --set teaming.takeover=false",
        "sweep --seeds 2 --out a",
    ] {
        let mut command = sandbox.command(&format!("{command} /dev/stdin --ticks 2"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(scenario.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
    }
}

#[test]
fn a_large_squad_gets_more_files_than_the_soft_limit() {
    let script = format!(r#"ulimit -S -n 32; exec "$0" up s.toml {PORTS} --guards 16 --ticks 2"#);
    succeed(&furnished(), &script);
}
