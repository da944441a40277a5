//! The rules about which crate may know which, checked on the real dependency graph.

use std::process::Command;

/// Every package beneath `package` in a normal build, itself included.
fn beneath(package: &str) -> Vec<String> {
    let args = ["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package];
    let output =
        Command::new(env!("CARGO")).args(args).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    let names: Vec<String> =
        tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect();
    assert!(names.iter().any(|name| name == "posse-common"));
    names
}

fn assert_free_of(package: &str, banned: &[&str]) {
    for name in beneath(package) {
        assert!(!banned.iter().any(|prefix| name.starts_with(prefix)), "{package} depends on {name}");
    }
}

#[test]
fn a_guard_cannot_reach_the_truth() {
    for guard in ["posse-agent-node", "posse-embed"] {
        assert_free_of(guard, &["posse-world", "posse-scene", "posse-config", "posse-scenario", "posse-lab"]);
    }
}

#[test]
fn a_games_squad_has_no_world_and_no_files_beneath_it() {
    assert_free_of(
        "posse-squad",
        &["posse-world", "posse-scenario", "posse-lab", "posse-maps", "posse-recording", "posse-runtime"],
    );
}

#[test]
fn the_cores_have_no_runtime_network_or_ambient_randomness() {
    for core in ["posse-agent-core", "posse-world-core", "posse-embed", "posse-squad"] {
        assert_free_of(core, &["tokio", "tonic", "prost", "getrandom", "rayon"]);
    }
}

#[test]
fn the_headless_libraries_have_no_command_line_or_grpc_beneath_them() {
    for library in
        ["posse-lab", "posse-scenario", "posse-recording", "posse-maps", "posse-sweep", "posse-traffic"]
    {
        assert_free_of(library, &["clap", "tokio", "tonic"]);
    }
}
