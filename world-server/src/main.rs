//! The `world-server` binary: `posse world` as a standalone executable.

use clap::Parser;

/// Runs the world that Posse guards join
#[derive(Parser)]
#[command(name = "world-server", version)]
struct Cli {
    #[command(flatten)]
    args: posse_world_server::WorldArgs,
}

fn main() -> std::process::ExitCode {
    posse_runtime::exit::run(posse_world_server::serve(Cli::parse().args, Default::default())).into()
}
