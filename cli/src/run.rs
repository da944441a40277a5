//! `posse run`.

use posse_lab::{Happenings, Lab};
use posse_scenario::ScenarioArgs;
use posse_shell::exit::BadInput;
use posse_shell::log::LogArgs;
use posse_world_server::OutputArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Add to the summary how far beliefs are from the exact filter and from the truth
    #[arg(long)]
    score: bool,
    #[command(flatten)]
    log: LogArgs,
}

pub(crate) async fn run(args: RunArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = posse_shell::stop::on_signal()?;
    let scenario = args.scenario.load().map_err(BadInput::error)?;
    let mut setup = scenario.setup.clone();
    if setup.limits.ticks.is_none() && setup.limits.until.is_none() {
        setup.limits.rounds = Some(1);
    }
    let mut lab = Lab::new(setup, Default::default(), args.output.wanted(true)).map_err(BadInput::error)?;
    if args.score {
        lab = lab.scored();
    }
    let mut files = args.output.create_files(&scenario, Lab::RUN)?;
    posse_world_server::log_map(&scenario);
    for (guard, _) in lab.agents() {
        tracing::info!(event = "guard.started", %guard, tick = 0, pid = std::process::id());
    }
    while !lab.referee().is_over() && !stop.is_cancelled() {
        let happenings = lab.step();
        log(&lab, &happenings);
        files.note(&happenings.world, &happenings.notes);
        files.append(lab.referee())?;
        // Gives the signal handler its turn.
        tokio::task::yield_now().await;
    }
    let score = serde_json::json!(lab.score()).as_object().cloned().unwrap_or_default();
    args.output.finish(files, &lab.referee().summary(), score)
}

fn log(lab: &Lab, happenings: &Happenings) {
    happenings.world.iter().for_each(|(tick, event)| posse_world_server::log_event(*tick, event));
    for (guard, event) in &happenings.guards {
        if let Some(agent) = lab.agent(guard) {
            posse_agent_node::log_event(agent.briefing(), lab.referee().world().tick(), event);
        }
    }
}
