//! Parsing the command line, and handing each subcommand to its module or crate.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser};
use posse_agent_core::Registries;

use crate::up::Launcher;
use crate::{compose, ctl, examples, map, run, scenario, secrets, sweep, traffic, up};

/// A squad of guards who hunt an intruder without cheating. With no command, it is `posse up`.
#[derive(Parser)]
#[command(name = "posse", version)]
enum Command {
    /// Start the world, the viewer and one process for each guard
    Up(up::UpArgs),
    /// Print a Compose file that gives each guard of a scenario its own container
    Compose(compose::ComposeArgs),
    /// Play the same squad in one process, as fast as it goes
    Run(run::RunArgs),
    /// Play many seeds with some keys varied, and write a report
    Sweep(sweep::SweepArgs),
    /// Open a recording in the viewer, print its summary or draw one frame
    Replay(posse_viewer::ReplayArgs),
    /// Count, follow or draw the messages in a log or a recording
    Traffic(traffic::TrafficArgs),
    /// Show, describe or measure a map file
    Map(map::MapArgs),
    /// List, print or check scenarios
    #[command(subcommand)]
    Scenario(scenario::Job),
    /// Meddle with a running squad: kill, revive, pause, make a noise and more
    Ctl(ctl::CtlArgs),
    /// Make the squad's key, the observer token and certificates, and print where they are
    Secrets(secrets::SecretsArgs),
    /// Run the world alone, for guards started elsewhere
    World(posse_world_server::WorldArgs),
    /// Run one guard
    Agent(posse_agent_node::AgentArgs),
    /// Serve the viewer alone, for a world started elsewhere
    View(posse_viewer::ViewArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name. Scenarios may use every kind in `registries`.
///
/// `up` starts the running executable again for the world and for each guard, so those processes have the same kinds.
pub fn main(registries: Registries) -> ExitCode {
    execute(registries, std::env::args_os().collect(), Launcher::ThisExecutable).into()
}

/// As [`main`], for a program that an interpreter runs. `args` starts with the command's name, and `launcher` is the
/// interpreter with the arguments that start the program again. Returns the exit status.
#[doc(hidden)]
pub fn main_with(registries: Registries, args: Vec<OsString>, launcher: (OsString, Vec<OsString>)) -> u8 {
    let (program, leading_args) = launcher;
    execute(registries, args, Launcher::Interpreter { program, leading_args })
}

fn execute(registries: Registries, args: Vec<OsString>, launcher: Launcher) -> u8 {
    let matches = command(&registries).get_matches_from(with_default_command(args));
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    posse_runtime::exit::run(async {
        match command {
            Command::Up(args) => up::up(args, &registries, &launcher).await,
            Command::Run(args) => run::run(args, &registries).await,
            Command::Sweep(args) => sweep::sweep(args, &registries).await,
            Command::Replay(args) => posse_viewer::replay(args, posse_scenario::upgrade_resolved).await,
            Command::View(args) => posse_viewer::view(args).await,
            Command::Compose(args) => compose::compose(&args, &registries),
            Command::Traffic(args) => traffic::traffic(args).await,
            Command::Map(args) => map::map(args),
            Command::Scenario(job) => scenario::scenario(job, &registries),
            Command::Ctl(args) => ctl::ctl(args).await,
            Command::Secrets(args) => secrets::secrets(&args),
            Command::World(args) => posse_world_server::serve(args, registries).await,
            Command::Agent(args) => posse_agent_node::serve(args, registries).await,
            Command::Completions { shell } => print_completions(shell, &registries),
        }
    })
}

pub(crate) fn command(registries: &Registries) -> clap::Command {
    with_registered_kinds(examples::added_to(Command::command()), registries)
}

/// Gives `--fusion` and `--planner` their possible values, for the help, errors and completions.
fn with_registered_kinds(command: clap::Command, registries: &Registries) -> clap::Command {
    let add_values = |arg: clap::Arg| {
        let kinds: Vec<&str> = match arg.get_id().as_str() {
            "fusion" => registries.fusion_rules.kinds().map(|(kind, _)| kind).collect(),
            "planner" => registries.planners.kinds().map(|(kind, _)| kind).collect(),
            _ => return arg,
        };
        arg.value_parser(PossibleValuesParser::new(kinds.into_iter().map(str::to_owned)))
    };
    command.mut_args(add_values).mut_subcommands(|subcommand| with_registered_kinds(subcommand, registries))
}

/// Through a buffer, since the generator panics on a closed pipe.
fn print_completions(shell: clap_complete::Shell, registries: &Registries) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(registries), "posse", &mut script);
    posse_runtime::exit::print_line(String::from_utf8(script)?.trim_end())
}

/// Makes `posse` and `posse --seed 2` mean `posse up`, and leaves a misspelt command for clap to correct.
pub(crate) fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let first = args.get(1).map(|arg| arg.to_string_lossy());
    let is_flag_of_up =
        |arg: &str| arg.starts_with('-') && !matches!(arg, "-h" | "--help" | "-V" | "--version");
    if first.is_none_or(|arg| is_flag_of_up(&arg)) {
        args.resize(args.len().max(1), Command::command().get_name().into());
        args.insert(1, "up".into());
    }
    args
}
