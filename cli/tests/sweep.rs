//! `posse sweep`, from its flags to the files in its folder.

mod support;

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;
use support::{Sandbox, eventually, stderr};

const SMALL: &str =
    "sweep search --particles 30 --guards 2 --set run.round_ticks=25 --vary fusion=evidence,silent";

type Row = BTreeMap<String, String>;

fn succeed(sandbox: &Sandbox, line: &str) -> String {
    let output = sandbox.run(line);
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

fn refuse(sandbox: &Sandbox, line: &str, cause: &str) {
    let output = sandbox.run(line);
    assert!(stderr(&output).contains(cause), "`{line}` said {}", stderr(&output));
    assert_eq!(output.status.code(), Some(2), "{line}");
}

fn text(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path(file)).unwrap_or_default()
}

fn rows(sandbox: &Sandbox, file: &str) -> Vec<Row> {
    csv::Reader::from_path(sandbox.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_row_is_what_run_gives_for_its_seed() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, &format!("{SMALL} --vary belief.particles=20,40 --seed 7 --seeds 2 --out a"));
    let rows = rows(&sandbox, "a/runs.csv");
    assert_eq!(rows.iter().map(|row| &*row["seed"]).collect::<String>(), "78787878");
    for row in rows {
        let own = format!(
            "--fusion {} --particles {} --seed {}",
            row["fusion"], row["belief.particles"], row["seed"]
        );
        let summary =
            sandbox.summary(&format!("run search --guards 2 --set run.round_ticks=25 --score {own}"));
        for (field, value) in summary.as_object().unwrap() {
            let plain = if value.is_null() { String::new() } else { value.to_string().replace('"', "") };
            assert_eq!(row[field], plain, "{field}");
        }
    }
}

#[test]
fn threads_shards_and_kills_change_nothing() {
    let (sandbox, line) = (Sandbox::new(), format!("{SMALL} --seeds 30"));
    succeed(&sandbox, &format!("{line} --threads 1 --out one"));
    succeed(&sandbox, &format!("{line} --threads 2 --out two"));

    (0..3).for_each(|part| drop(succeed(&sandbox, &format!("{line} --shard {part}/3 --out part-{part}"))));
    refuse(&sandbox, "sweep merge part-0 part-1 --out merged", "20 of the 60 runs are missing");
    succeed(&sandbox, "sweep merge part-2 part-0 part-1 part-0 --out merged");

    let (killed, journal) =
        (sandbox.start(&format!("{line} --threads 1 --out killed")), "killed/journal.jsonl");
    eventually("three runs are saved", || text(&sandbox, journal).lines().count() > 3);
    drop(killed);
    let whole = text(&sandbox, journal);
    let kept = &whole[..whole.len() - 9];
    fs::write(sandbox.path(journal), kept).unwrap();
    succeed(&sandbox, &format!("{line} --out killed"));
    assert!(text(&sandbox, journal).starts_with(kept));
    assert_eq!(
        text(&sandbox, journal).lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(),
        60
    );

    assert_eq!(rows(&sandbox, "one/runs.csv").len(), 60);
    for folder in ["two", "merged", "killed"] {
        for file in ["runs.csv", "means.csv", "report.html"] {
            assert!(
                text(&sandbox, &format!("{folder}/{file}")) == text(&sandbox, &format!("one/{file}")),
                "{folder}/{file}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_even_a_long_run_and_a_folder_has_one_writer() {
    let (sandbox, line) =
        (Sandbox::new(), "sweep search --particles 5 --vary ticks=1,999999999 --threads 1 --out a");
    let mut sweep = sandbox.start(line);
    eventually("a run is saved", || text(&sandbox, "a/journal.jsonl").ends_with('\n'));
    refuse(&sandbox, line, "another sweep is writing there");
    support::signal(sweep.child.id().into(), rustix::process::Signal::INT);
    sweep.expect_line("stopped after 1 of 40 runs");
    assert_eq!(sweep.finish(), (Some(1), String::new()));
}

#[test]
fn a_mistake_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("typo.toml"), "version = 1\nscenario = 'search'\nseds = 3").unwrap();
    let varied = "version = 1\nscenario = 'search'\nvary = [{ key = 'preset', values = ['easy'] }]";
    fs::write(sandbox.path("varied.toml"), varied).unwrap();
    for (args, cause) in [
        ("search --vary radio.los=0,1", "did you mean `loss`?"),
        ("search --vary fusion=evidence,mixtrue", "with fusion=mixtrue: "),
        ("search --vary belief.tau=0.5,7", "must be from 0 to 1, not 7"),
        ("search --vary map=absent.map", "absent.map: cannot read it"),
        ("search --vary belief.tau=0.5,0.5", "has the value `0.5` twice"),
        ("search --vary belief.tau=0.5,", "is missing a value"),
        ("search --vary fusion=silent --vary belief.fusion=shared", "`belief.fusion` is varied twice"),
        ("search --vary radio.loss=0,1 --vary radio={range=3}", "`radio` is varied twice"),
        ("varied.toml --preset hard", "it varies `preset`, so a flag cannot set that"),
        ("search --vary roles.blnk.speed=0.1,1", "did you mean `blank`?"),
        ("search --vary seed=1,2", "use --seeds"),
        ("search --seeds 0", "at least one seed"),
        ("search --shard 3/2", "from 1 to N"),
        ("search --until never", "would never end"),
        ("search --metrics captur_tick", "did you mean `capture_tick`?"),
        ("demo --vary fusion=evidence,query", "needs identical sensors"),
        ("typo.toml", "typo.toml: line 3: unknown field `seds`"),
    ] {
        refuse(&sandbox, &format!("sweep {args} --out a"), cause);
        assert!(!sandbox.path("a").exists(), "{args}");
    }
}

#[test]
fn another_experiment_is_neither_overwritten_nor_merged() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, &format!("{SMALL} --seeds 2 --out a"));
    let before = ["a/manifest.json", "a/runs.csv"].map(|file| text(&sandbox, file));
    for (more, cause) in [
        ("--seeds 3", "it has 2 seeds from 1, and not 3 seeds from 1"),
        ("--seeds 2 --set radio.loss=0.1", "its scenario differs"),
        ("--seeds 2 --set map.builtin=field", "it has another map"),
        ("--seeds 2 --shard 1/2", "it holds shard 1/1"),
    ] {
        refuse(&sandbox, &format!("{SMALL} {more} --out a"), cause);
    }
    succeed(&sandbox, &format!("{SMALL} --seeds 2 --set radio.loss=0.1 --out b"));
    refuse(&sandbox, "sweep merge a b --out c", "b: it is from another experiment than a");
    refuse(&sandbox, "sweep merge b --out a", "it holds another experiment");
    refuse(&sandbox, &format!("{SMALL} --out a/plots"), "it is not empty, and holds no sweep");
    assert_eq!(before, ["a/manifest.json", "a/runs.csv"].map(|file| text(&sandbox, file)));
}

#[test]
fn an_experiment_file_finds_its_maps_and_its_names_stay_text() {
    let sandbox = Sandbox::new();
    let file = "version = 1
        title = '</title><script>'
        scenario = 'search'
        seeds = 9
        set = ['particles=20', 'ticks=10', 'map=room.txt']
        [[vary]]
        key = '@rule'
        variants = [{ name = '=1+1', set = ['fusion=silent'] }, { name = '<script>,\"', set = ['guards=2'] }]";
    fs::create_dir(sandbox.path("study")).unwrap();
    fs::write(sandbox.path("study/room.txt"), "..............................\n".repeat(4)).unwrap();
    fs::write(sandbox.path("study/e.toml"), file).unwrap();
    succeed(&sandbox, "sweep study/e.toml --seeds 1 --ticks 12 --out a");
    let rows = rows(&sandbox, "a/runs.csv");
    let found: Vec<_> = rows.iter().map(|row| (&*row["'@rule"], &*row["actions"])).collect();
    assert_eq!(found, [("'=1+1", "48"), ("<script>,\"", "24")]);
    let plots = fs::read_dir(sandbox.path("a/plots"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let pages: Vec<String> = plots.chain([text(&sandbox, "a/report.html")]).collect();
    assert!(pages.iter().all(|page| !page.contains("<script")));
    assert!(pages.iter().filter(|page| page.contains("&lt;script&gt;")).count() > 3);
}

#[test]
fn a_run_that_times_out_is_censored_and_the_report_has_every_kind_of_figure() {
    let sandbox = Sandbox::new();
    let said = succeed(&sandbox, &format!("{SMALL} --set run.round_ticks=60 --seeds 20 --out a"));
    assert!(
        said.contains("restricted to the first 60 ticks") && said.contains("a paired difference"),
        "{said}"
    );
    let (runs, means) = (rows(&sandbox, "a/runs.csv"), rows(&sandbox, "a/means.csv"));
    let caught = runs[..20].iter().filter(|row| !row["capture_tick"].is_empty()).count();
    let share = means.iter().find(|row| row["metric"] == "caught").unwrap();
    assert!((1..20).contains(&caught));
    assert_eq!((&*share["runs"], share["mean"].parse()), ("20", Ok(caught as f64 / 20.0)));
    for plot in [
        "caught-1",
        "belief_error-by-traffic",
        "calibration-by-traffic",
        "capture_tick-paired-by-1-fusion",
        "looked-1",
        "overlapped-2",
        "got-through-1",
    ] {
        assert!(
            text(&sandbox, "a/report.html")
                .contains(&fs::read_to_string(sandbox.path(&format!("a/plots/{plot}.svg"))).unwrap())
        );
    }
}

#[test]
fn only_a_clear_honest_lead_in_the_metric_asked_for_wins() {
    let sandbox = Sandbox::new();
    let said = |args: &str, out: &str| succeed(&sandbox, &format!("sweep {args} --seeds 8 --out {out}"));
    let rules = said("coverage --ticks 40 --particles 500 --vary fusion=shared,silent,evidence", "a");
    assert!(
        rules.contains("Best: fusion=evidence") && rules.contains("Cheating, for reference: fusion=shared"),
        "{rules}"
    );
    let tie = said("coverage --ticks 5 --particles 20 --vary belief.tile=2,3", "b");
    assert!(tie.contains("Too close to call") && !tie.contains("Best"), "{tie}");
    let nobody = said("coverage --ticks 5 --particles 20 --vary guards=1,2 --metrics capture_tick", "c");
    assert!(
        nobody.contains("No run has a value for capture_tick") && !nobody.contains("is better"),
        "{nobody}"
    );
}

/// The intruder of seeds 1 and 2 appears on either side of a wall.
const HALF: &str = "version = 1
    map.text = '....#.'
    belief.particles = 1
    guards = [{ at = [0.5, 0.5], sensors = [], layers = [{ kind = 'hold', at = [3.5, 0.5] }] }]
    targets = [{ entries = [[3.5, 0.5], [5.5, 0.5]] }]";

#[test]
fn a_key_that_changed_nothing_is_named_and_a_few_seeds_decide_nothing() {
    let (sandbox, base) = (
        Sandbox::new(),
        "sweep search --particles 20 --no-score --seeds 2 --ticks 30 --metrics belief_bytes",
    );
    let idle =
        succeed(&sandbox, &format!("{base} --vary belief.tau=0.1,0.999 --set belief.period=5 --out a"));
    assert!(idle.contains("belief.tau changed nothing") && idle.contains("No difference"), "{idle}");
    let heeded = succeed(&sandbox, &format!("{base} --vary belief.tau=0.1,0.999 --out b"));
    assert!(!heeded.contains("changed nothing") && heeded.contains("Too few seeds to call"), "{heeded}");
}

#[test]
fn a_run_that_never_ends_is_censored_as_is_one_that_a_release_stored_as_failed() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("half.toml"), HALF).unwrap();
    let line = "sweep half.toml --until capture --set run.round_ticks=200000 --seeds 2 --no-score --out a";
    let caught = || {
        assert!(succeed(&sandbox, line).contains("capture_tick is censored in 1 of 2 runs"));
        let row = rows(&sandbox, "a/means.csv").into_iter().find(|row| row["metric"] == "caught").unwrap();
        [row["runs"].clone(), row["mean"].clone()]
    };
    assert_eq!(caught(), ["2", "0.5"]);
    fail_where(
        &sandbox,
        |run| run["summary"]["ticks"] == 100_000,
        "what --until names had not happened after",
    );
    assert_eq!(caught(), ["2", "0.5"]);
}

/// Rewrites the journal of the folder `a`, as if some runs had failed.
fn fail_where(sandbox: &Sandbox, is_chosen: impl Fn(&Value) -> bool, error: &str) {
    let rewrite = |line: &str| {
        let mut run: Value = serde_json::from_str(line).unwrap();
        if is_chosen(&run) {
            (run["summary"], run["heat"], run["error"]) = (serde_json::json!({}), Value::Null, error.into());
        }
        format!("{run}\n")
    };
    let journal: String = text(sandbox, "a/journal.jsonl").lines().map(rewrite).collect();
    fs::write(sandbox.path("a/journal.jsonl"), journal).unwrap();
}

#[test]
fn a_crashed_run_fails_the_sweep_after_a_report_that_counts_the_rest() {
    let (sandbox, line) = (Sandbox::new(), format!("{SMALL} --seeds 3 --metrics belief_bytes --out a"));
    succeed(&sandbox, &line);
    fail_where(&sandbox, |run| run["cell"] == 0 && run["seed"] == 2, "crashed: oops");
    for line in [&line, "sweep merge a --out b"] {
        let output = sandbox.run(line);
        assert!(output.status.code() == Some(1) && stderr(&output).contains("1 of 6 runs failed"));
        let table = String::from_utf8(output.stdout).unwrap();
        let counts: Vec<_> = table.lines().take(3).filter_map(|row| row.rsplit(' ').next()).collect();
        assert_eq!(counts, ["runs", "2", "3"]);
    }
    assert!(text(&sandbox, "a/plots/belief_bytes-by-1-fusion.svg").contains("2 to 3 runs a point"));
    assert!(text(&sandbox, "a/plots/looked-1.svg").contains("from 2 runs"));
}

#[test]
fn an_experiment_is_read_as_a_scenario_is_and_its_keys_mean_what_set_means() {
    let sandbox = Sandbox::new();
    let file =
        "version = 1\rscenario = 'search'\rseeds = 1\rset = ['guards=[{}]', 'ticks=3', 'particles=5']\r";
    fs::write(sandbox.path("e.toml"), format!("\u{feff}{file}")).unwrap();
    succeed(&sandbox, "sweep e.toml --out a");
    let alone = sandbox.summary("run search --set guards=[{}] --set ticks=3 --set particles=5");
    assert_eq!(alone["state_hash"], *rows(&sandbox, "a/runs.csv")[0]["state_hash"]);
}

#[test]
fn a_folder_whose_min_particles_were_above_its_particles_is_resumed() {
    let (sandbox, line) = (Sandbox::new(), "sweep resource-hunt --particles 20 --ticks 2 --seeds 1 --out a");
    succeed(&sandbox, line);
    let manifest = text(&sandbox, "a/manifest.json");
    let stored = manifest.replace("min_particles = 20", "min_particles = 300");
    assert_ne!(stored, manifest);
    fs::write(sandbox.path("a/manifest.json"), stored).unwrap();
    succeed(&sandbox, line);
}
