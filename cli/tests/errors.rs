//! Bad input gets one clear line and the right exit status.

mod support;

use support::Sandbox;

fn assert_fails(sandbox: &Sandbox, line: &str, status: i32, start: &str) {
    let output = sandbox.run(line);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.starts_with(&format!("error: {start}")) && said.lines().count() == 1,
        "`{line}` said {said:?}"
    );
    assert_eq!((output.status.code(), output.stdout), (Some(status), vec![]), "{line}");
}

#[test]
fn bad_files_and_keys_exit_with_two() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.0.path().join("typo.toml"), "version = 1\nsede = 2\nmap.builtin = 'field'")
        .unwrap();
    for command in ["run", "up --port 0"] {
        for (args, start) in [
            ("absent.toml", "absent.toml: cannot read it: "),
            ("serach", "no file `serach`: unknown scenario `serach`; did you mean `search`?"),
            ("--map absent.map", "absent.map: cannot read it: "),
            ("typo.toml", "typo.toml: line 2, column 1: sede: unknown key `sede`; did you mean `seed`?"),
            ("--set radio.los=0.1", "demo: radio.los: unknown key `los`; did you mean `loss`?"),
            ("--set radio.loss", "--set radio.loss: expected KEY=VALUE"),
            ("--particles 0", "demo: belief.particles: must be from 1 to 1000000, not 0"),
            ("--trace absent/trace.jsonl", "absent/trace.jsonl: cannot write the trace: "),
        ] {
            assert_fails(&sandbox, &format!("{command} {args}"), 2, start);
        }
    }
}

#[test]
fn a_port_that_was_asked_for_and_is_taken_exits_with_one() {
    let (sandbox, holder) = (Sandbox::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let taken = holder.local_addr().unwrap();
    for command in ["up", "world", "agent guard-1"] {
        assert_fails(
            &sandbox,
            &format!("{command} --listen {taken}"),
            1,
            &format!("cannot listen on {taken}: "),
        );
    }
}
