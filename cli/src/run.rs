//! `posse run`.

use anyhow::bail;
use posse_agent_core::Registries;
use posse_lab::{Findings, Happenings, Lab};
use posse_runtime::exit::BadInput;
use posse_runtime::log::LogArgs;
use posse_runtime::stderr::Overflow;
use posse_scenario::ScenarioArgs;
use posse_world_server::OutputArgs;

use crate::checking::{self, CheckArgs};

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
    checking: CheckArgs,
    #[command(flatten)]
    log: LogArgs,
}

pub(crate) async fn run(args: RunArgs, registries: &Registries) -> anyhow::Result<()> {
    args.log.install(Overflow::Wait);
    let source = args.scenario.source(registries);
    if let Some(count) = args.checking.seeds {
        return args.checking.campaign(source, count, args.output.is_json()).await;
    }
    let stop = posse_runtime::stop::on_signal()?;
    let scenario = args.checking.load(&source)?;
    let mut setup = scenario.setup.clone();
    let is_open_ended = setup.limits.is_open_ended();
    if is_open_ended && !args.checking.is_wanted() {
        setup.limits.rounds = Some(1);
    }
    let mut lab = Lab::new(setup, Default::default(), args.output.wanted(true)).map_err(BadInput::error)?;
    if args.score {
        lab = lab.scored();
    }
    if args.checking.is_wanted() {
        lab = lab.checked();
    }
    let mut files = args.output.claim_files(source.inputs(), &scenario, Lab::RUN)?;
    posse_world_server::log_map(&scenario);
    for (guard, _) in lab.agents() {
        tracing::info!(event = "guard.started", %guard, tick = 0, pid = std::process::id());
    }
    let has_verdict = |found: Findings| found.violation.is_some() || found.is_final && is_open_ended;
    let is_done = |lab: &Lab| lab.referee().is_over() || lab.findings().is_some_and(has_verdict);
    while !is_done(&lab) && !stop.is_cancelled() {
        let happenings = lab.step();
        log(&lab, &happenings);
        files.note(&happenings.world, &happenings.notes);
        files.append(lab.referee())?;
        // Gives the signal handler its turn.
        tokio::task::yield_now().await;
    }
    let mut extra = serde_json::json!(lab.score()).as_object().cloned().unwrap_or_default();
    extra.extend(lab.findings().iter().flat_map(|findings| checking::entries(&scenario, findings)));
    args.output.finish(files, &lab.referee().summary(), extra)?;
    match lab.findings() {
        Some(Findings { violation: Some(violation), .. }) => {
            Err(checking::denounce(&source, &scenario, &violation))
        }
        Some(Findings { tick, .. }) if !is_done(&lab) => {
            bail!("stopped at tick {tick}, before the check was complete")
        }
        _ => Ok(()),
    }
}

fn log(lab: &Lab, happenings: &Happenings) {
    happenings.faults.iter().for_each(posse_world_server::log_fault);
    happenings.world.iter().for_each(|(tick, event)| posse_world_server::log_event(*tick, event));
    for (guard, event) in &happenings.guards {
        if let Some(agent) = lab.agent(guard) {
            posse_agent_node::log_event(agent.briefing(), lab.referee().world().tick(), event);
        }
    }
}
