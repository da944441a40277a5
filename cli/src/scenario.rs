//! `posse scenario`.

use std::collections::BTreeMap;

use posse_agent_core::Registries;
use posse_runtime::exit::{AlreadyReported, BadInput, print_line, remark};
use posse_scenario::{MapReport, ScenarioArgs, ScenarioSource, annotated, builtin_names, builtin_text};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Job {
    /// List the built-in scenarios
    List,
    /// Print a built-in scenario with comments, as a file to start from
    Show { name: String },
    /// Check a scenario and its map, and point at what is wrong
    #[command(mut_arg("scenario", |arg| arg.default_value(None).required(true)))]
    Check(Box<ScenarioArgs>),
    /// Print a JSON Schema of scenario files, for editors
    Schema,
}

pub(crate) fn scenario(job: Job, registries: &Registries) -> anyhow::Result<()> {
    match job {
        Job::List => builtin_names()
            .try_for_each(|name| print_line(format!("{name:<16} {}", synopsis(builtin_text(name)?)))),
        Job::Show { name } => print_line(annotated(builtin_text(&name).map_err(BadInput::error)?)),
        Job::Check(args) => check(&args.source(registries)),
        Job::Schema => print_line(format!("{:#}", posse_scenario::schema(registries))),
    }
}

/// Its opening comment, with later lines under the first.
fn synopsis(text: &str) -> String {
    text.lines().map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(&format!("\n{:17}", ""))
}

fn check(source: &ScenarioSource) -> anyhow::Result<()> {
    let scenario = source.load().map_err(|error| {
        remark(format!("error: {error}"));
        error.excerpt().into_iter().for_each(remark);
        AlreadyReported(2)
    })?;
    scenario.map.iter().flat_map(MapReport::remarks).for_each(remark);
    for warning in scenario.warnings() {
        remark(format!("warning: {}: {warning}", scenario.name));
    }
    let setup = &scenario.setup;
    let mut counts = BTreeMap::<&str, usize>::new();
    for fixture in setup.grid.fixtures() {
        *counts.entry(fixture.kind.name()).or_default() += 1;
    }
    let mut fixtures: String = counts.iter().map(|(kind, count)| format!("; {kind} {count}")).collect();
    if setup.grid.has_darkness() {
        fixtures.push_str("; has darkness");
    }
    let walkers = setup.guards.iter().filter(|guard| guard.kit.body.has_legs()).count();
    print_line(format!(
        "{} is ok: {} x {} cells; guards {walkers}, devices {}, targets {}{fixtures}",
        scenario.name,
        setup.grid.width(),
        setup.grid.height(),
        setup.guards.len() - walkers,
        setup.targets.len()
    ))
}
