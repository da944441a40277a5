//! `posse compose`: fills in a template, so that the file keeps its comments and its anchors.

mod names;
mod yaml;

use posse_agent_core::Registries;
use posse_common::limits::MAX_COMPOSE_INPUT_BYTES;
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_scenario::{MapReport, ScenarioArgs, ScenarioSource};
use posse_world_server::{ClockArgs, check_faults_possible};

const TEMPLATE: &str = include_str!("template.yml");

/// The flags that a variable overrides when the containers are started.
const VARIABLES: [(&str, &str); 3] =
    [("--fusion=", "POSSE_FUSION"), ("--preset=", "POSSE_PRESET"), ("--seed=", "POSSE_SEED")];

#[derive(Debug, clap::Args)]
#[command(mut_arg("listen", |arg| arg.hide(true)), mut_arg("observer_listen", |arg| arg.hide(true)))]
pub(crate) struct ComposeArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    clock: ClockArgs,
}

pub(crate) fn compose(args: &ComposeArgs, registries: &Registries) -> anyhow::Result<()> {
    if args.clock.listeners().next().is_some() {
        return Err(BadInput::error(
            "a container's ports are fixed; set POSSE_WORLD_PORT to publish the world's",
        ));
    }
    let source = args.scenario.source(registries);
    let scenario = source.load().map_err(BadInput::error)?;
    scenario.check_playable_by_processes().map_err(BadInput::error)?;
    check_faults_possible(&scenario.setup.faults, false, false)?;
    let packed = packed_files(&source)?;
    let world = world_command(&source, &args.clock, packed.is_some())?;
    scenario.map.iter().flat_map(MapReport::remarks).for_each(remark);

    let guards: Vec<&str> = scenario.setup.guards.iter().map(|guard| guard.id.as_str()).collect();
    let services = names::services(&guards);
    for (guard, service) in guards.iter().zip(&services).filter(|(guard, service)| guard != service) {
        remark(format!("note: the service of the guard {guard:?} is named {service}"));
    }
    // The shipped file takes its project's name from its folder. Any other has its own, so that they share no container.
    let is_shipped = source.to_args() == ["--", "demo"] && packed.is_none();
    let project = (!is_shipped).then(|| names::project(source.name()));
    let victim = services.iter().find(|name| *name == "guard-2").or(services.first());
    let packed = packed.unwrap_or_default();
    let fields = [
        ("file", if is_shipped { "" } else { " -f FILE" }.to_owned()),
        ("victim", victim.map_or("recruit", String::as_str).to_owned()),
        ("project_flag", project.as_ref().map(|name| format!(" -p {name}")).unwrap_or_default()),
        ("project", project.unwrap_or_default()),
        ("world", world),
        (
            "guards",
            guards.iter().zip(&services).map(|(guard, service)| guard_service(guard, service)).collect(),
        ),
        ("hash", format!("{:016x}", xxhash_rust::xxh3::xxh3_64(packed.as_bytes()))),
        ("packed", yaml::scalar(&yaml::uninterpolated(&packed))),
    ];
    let template = yaml::select(TEMPLATE, &[("?project", !is_shipped), ("?files", !packed.is_empty())]);
    print_line(yaml::fill(&template, &fields).trim_end())
}

fn guard_service(guard: &str, service: &str) -> String {
    let separator = if guard.starts_with('-') { "\"--\", " } else { "" };
    let (service, guard) = (yaml::scalar(service), yaml::scalar(&yaml::uninterpolated(guard)));
    format!("  {service}:\n    <<: *guard\n    command: [agent, {separator}{guard}]\n\n")
}

/// The world's command, as one string that Compose splits as a shell would. In a list, a variable that is not set would
/// leave an empty argument.
fn world_command(source: &ScenarioSource, clock: &ClockArgs, has_files: bool) -> anyhow::Result<String> {
    let mut given = clock.to_args();
    for arg in source.to_args() {
        given.push(
            arg.into_string()
                .map_err(|arg| BadInput::error(format!("Compose needs UTF-8, which {arg:?} is not")))?,
        );
    }
    let mut lines = vec!["world --listen=0.0.0.0:7400 --observer-listen=0.0.0.0:7402".to_owned()];
    lines.extend(has_files.then(|| "--inputs=/run/posse/files/scenario".to_owned()));
    for (flag, variable) in VARIABLES {
        let position = given.iter().take_while(|arg| *arg != "--").position(|arg| arg.starts_with(flag));
        lines.push(match position.map(|position| given.remove(position)) {
            Some(arg) => format!("{flag}${{{variable}:-{}}}", &arg[flag.len()..]),
            // Compose expands the inner variable even if it is not set, and warns unless it has a default.
            None => format!("${{{variable}:+{flag}${{{variable}:-}}}}"),
        });
    }
    lines.push(yaml::uninterpolated(&shlex::try_join(given.iter().map(String::as_str))?));
    Ok(yaml::folded(&lines, 6))
}

/// A copy of the scenario's files, or `None` for a built-in scenario that reads none. Unlike a mount, a copy works
/// wherever the files and the engine are, and whoever may read them.
fn packed_files(source: &ScenarioSource) -> anyhow::Result<Option<String>> {
    let inputs = source.inputs();
    if inputs.total_bytes() > MAX_COMPOSE_INPUT_BYTES {
        let limit = MAX_COMPOSE_INPUT_BYTES >> 20;
        return Err(BadInput::error(format!(
            "the scenario's files are larger than the {limit} MiB that a Compose file may hold"
        )));
    }
    Ok((!inputs.paths().is_empty()).then(|| inputs.pack()))
}
