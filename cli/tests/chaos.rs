//! `posse run --chaos`, and the table of limits.

mod support;

use std::collections::BTreeMap;

use support::{Sandbox, stderr};

#[test]
fn a_campaign_adds_up_its_seeds_and_is_inconclusive_without_a_hit() {
    let sandbox = Sandbox::new();
    let flags = "run patrol-handover --particles 5 --chaos";
    let campaign = sandbox.summary(&format!("{flags} --seed 5 --seeds 3"));
    let runs = [5, 6, 7].map(|seed| sandbox.summary(&format!("{flags} --seed {seed}")));
    for key in ["ticks", "faults", "hand_overs", "hand_overs_hit"] {
        assert_eq!(campaign[key], runs.iter().map(|run| run[key].as_u64().unwrap()).sum::<u64>(), "{key}");
    }
    assert!(runs.iter().all(|run| run["recovered"] == true && run["violation"].is_null()));
    let output = sandbox.run(&format!("{flags} --ticks 40 --seeds 2"));
    assert!(output.status.code() == Some(1) && stderr(&output).starts_with("error: inconclusive"));
    for nothing_to_hit in ["search --chaos --guards 2", "patrol-handover --check"] {
        assert_eq!(sandbox.summary(&format!("run {nothing_to_hit} --particles 5 --seeds 2"))["seeds"], 2);
    }
}

#[cfg(unix)]
#[test]
fn a_check_that_is_stopped_early_says_so_and_fails() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("room.txt"), "........").unwrap();
    for (flags, said) in
        [("--chaos --seeds 999999999999", "stopped after"), ("--check --ticks 999999999", "stopped at")]
    {
        let mut run = sandbox.start(&format!("run patrol-handover --map room.txt --particles 5 {flags}"));
        run.expect_line("room.txt");
        support::signal(run.child.id().into(), rustix::process::Signal::INT);
        run.expect_line(&format!("error: {said}"));
        assert_eq!(run.finish().0, Some(1));
    }
}

/// Layers move one at a time, so two guards are still sharing out this many after 100 ticks.
#[test]
fn a_violation_exits_with_1_and_prints_a_command_that_reproduces_it() {
    let sandbox = Sandbox::new();
    let route = |number| {
        format!("{{ kind = 'patrol', name = 'r{number}', transfer = 'move', route = [[0.5, 0.5]] }},")
    };
    let routes: String = (0..120).map(route).collect();
    let scenario = format!(
        "version = 1\nmap.text = '....'\ntargets = [{{ absent = true }}]\nguards = [{{ layers = [{routes}] }}, {{}}]"
    );
    std::fs::write(sandbox.path("many routes.toml"), scenario).unwrap();
    let posse = |words: &[String]| sandbox.command("").args(words).output().unwrap();
    let output = posse(&["run", "many routes.toml", "--chaos", "--seeds=2"].map(String::from));
    let said = stderr(&output);
    assert!(output.status.code() == Some(1) && said.contains("breaks a rule: layer-restless"), "{said}");
    let words = shlex::split(said.lines().last().unwrap()).unwrap();
    let again = posse(&words[1..]);
    assert!(again.status.code() == Some(1) && stderr(&again).contains("breaks a rule: layer-restless"));
}

#[test]
fn the_table_of_limits_is_the_file_of_limits() {
    let digits =
        |text: &str| text.chars().take_while(|&c| c != '.').filter(char::is_ascii_digit).collect::<String>();
    let constant = |line: &'static str| {
        let (name, rest) = line.strip_prefix("pub const ")?.split_once(':')?;
        Some((name, digits(rest.split_once('=')?.1)))
    };
    let row = |line: &'static str| {
        let (name, rest) = line.strip_prefix("| `")?.split_once("` |")?;
        name.starts_with(|c: char| c.is_ascii_uppercase())
            .then(|| (name, digits(rest.split('|').next().unwrap())))
    };
    let code: BTreeMap<_, _> =
        include_str!("../../common/src/limits.rs").lines().filter_map(constant).collect();
    let page = include_str!("../../docs/faults.md").split("## Limits").nth(1).unwrap();
    assert_eq!(page.lines().filter_map(row).collect::<BTreeMap<_, _>>(), code);
}
