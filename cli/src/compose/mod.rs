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
    let files = EmbeddedFiles::of(&source)?;
    let world = world_command(&source, &args.clock, files.as_ref())?;
    scenario.map.iter().flat_map(MapReport::remarks).for_each(remark);

    let guards: Vec<&str> = scenario.setup.guards.iter().map(|guard| guard.id.as_str()).collect();
    let services = names::services(&guards);
    for (guard, service) in guards.iter().zip(&services).filter(|(guard, service)| guard != service) {
        remark(format!("note: the service of the guard {guard:?} is named {service}"));
    }
    // The shipped file takes its project's name from its folder. Any other has its own, so that they share no container.
    let is_shipped = source.to_args() == ["--", "demo"] && files.is_none();
    let project = (!is_shipped).then(|| names::project(source.name()));
    let for_project = |text: &dyn Fn(&str) -> String| project.as_deref().map(text).unwrap_or_default();
    let victim = services.iter().find(|name| *name == "guard-2").or(services.first());
    let fields = [
        (
            "remark",
            files
                .as_ref()
                .map_or(
                    "",
                    |_| " It holds a copy of the scenario's files, so write it again when they change.",
                )
                .into(),
        ),
        ("file", for_project(&|_| " -f FILE".to_owned())),
        ("victim", victim.map_or("recruit", String::as_str).to_owned()),
        ("name", for_project(&|name| format!("name: {name}\n\n"))),
        ("project", for_project(&|name| format!(" -p {name}"))),
        ("world_configs", files.as_ref().map(EmbeddedFiles::mount).unwrap_or_default()),
        ("world", world),
        (
            "guards",
            guards.iter().zip(&services).map(|(guard, service)| guard_service(guard, service)).collect(),
        ),
        ("configs", files.as_ref().map(EmbeddedFiles::definition).unwrap_or_default()),
    ];
    print_line(yaml::fill(TEMPLATE, &fields).trim_end())
}

fn guard_service(guard: &str, service: &str) -> String {
    let separator = if guard.starts_with('-') { "\"--\", " } else { "" };
    let (service, guard) = (yaml::scalar(service), yaml::scalar(&yaml::uninterpolated(guard)));
    format!("  {service}:\n    <<: *guard\n    command: [agent, {separator}{guard}]\n\n")
}

/// The world's command, as one string that Compose splits as a shell would. In a list, a variable that is not set would
/// leave an empty argument.
fn world_command(
    source: &ScenarioSource,
    clock: &ClockArgs,
    files: Option<&EmbeddedFiles>,
) -> anyhow::Result<String> {
    let mut given = clock.to_args();
    for arg in source.to_args() {
        given.push(
            arg.into_string()
                .map_err(|arg| BadInput::error(format!("Compose needs UTF-8, which {arg:?} is not")))?,
        );
    }
    let mut lines = vec!["world --listen=0.0.0.0:7400 --observer-listen=0.0.0.0:7402".to_owned()];
    lines.extend(files.map(|files| format!("--inputs=/{}", files.name)));
    for (flag, variable) in VARIABLES {
        let position = given.iter().take_while(|arg| *arg != "--").position(|arg| arg.starts_with(flag));
        lines.push(match position.map(|position| given.remove(position)) {
            Some(arg) => format!("{flag}${{{variable}:-{}}}", &arg[flag.len()..]),
            None => format!("${{{variable}:+{flag}${variable}}}"),
        });
    }
    lines.push(yaml::uninterpolated(&shlex::try_join(given.iter().map(String::as_str))?));
    Ok(yaml::folded(&lines, 6))
}

/// The scenario's files, as a Compose config. A copy needs no mount, so it works wherever the files and the engine are,
/// and whoever may read them.
struct EmbeddedFiles {
    /// It has a hash of the contents, since Compose recreates a container when its command changes and not its config.
    name: String,
    packed: String,
}

impl EmbeddedFiles {
    /// Returns `None` for a built-in scenario that reads no file.
    fn of(source: &ScenarioSource) -> anyhow::Result<Option<Self>> {
        let inputs = source.inputs();
        if inputs.total_bytes() > MAX_COMPOSE_INPUT_BYTES {
            let limit = MAX_COMPOSE_INPUT_BYTES >> 20;
            return Err(BadInput::error(format!(
                "the scenario's files are larger than the {limit} MiB that a Compose file may hold"
            )));
        }
        Ok((!inputs.paths().is_empty()).then(|| {
            let packed = inputs.pack();
            Self { name: format!("scenario-{:016x}", xxhash_rust::xxh3::xxh3_64(packed.as_bytes())), packed }
        }))
    }

    fn mount(&self) -> String {
        format!("    configs: [{}]\n", self.name)
    }

    fn definition(&self) -> String {
        format!(
            "\nconfigs:\n  {}:\n    content: {}\n",
            self.name,
            yaml::scalar(&yaml::uninterpolated(&self.packed))
        )
    }
}
