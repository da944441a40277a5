//! The `agent-node` binary: `posse agent` as a standalone executable.

use clap::Parser;

/// Runs one Posse guard
#[derive(Parser)]
#[command(name = "agent-node", version)]
struct Cli {
    #[command(flatten)]
    args: posse_agent_node::AgentArgs,
}

fn main() -> std::process::ExitCode {
    posse_runtime::exit::run(posse_agent_node::serve(Cli::parse().args, Default::default())).into()
}
