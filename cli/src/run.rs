//! `posse run`: a [`Simulation`] whose observers are the log and the output files.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anyhow::bail;
use posse_agent_core::Registries;
use posse_common::briefing::Briefing;
use posse_common::ids::GuardId;
use posse_common::observation::Wanted;
use posse_lab::{Actions, Findings, Lab, Observer, ObserverError, Results, Scorer, Simulation, TickEvents};
use posse_runtime::exit::{BadInput, remark};
use posse_runtime::log::LogArgs;
use posse_runtime::stderr::{self, Overflow};
use posse_runtime::topic;
use posse_scenario::ScenarioArgs;
use posse_world_server::{Files, OutputArgs};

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
    /// How many threads step a large squad, or play the runs of --seeds [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    #[command(flatten)]
    checking: CheckArgs,
    #[command(flatten)]
    log: LogArgs,
}

pub(crate) async fn run(args: RunArgs, registries: &Registries) -> anyhow::Result<()> {
    args.log.install(Overflow::Wait);
    let source = args.scenario.source(registries);
    // Not the global pool, which a `main` of the user's own may have started already.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    if let Some(count) = args.checking.seeds {
        return args.checking.campaign(source, count, pool.build()?, args.output.is_json()).await;
    }
    let _pool = args.threads.map(|_| pool.use_current_thread().build()).transpose()?;
    let stop = posse_runtime::stop::on_signal()?;
    let mut simulation =
        Simulation::new(args.checking.builder(&source).parallel()).map_err(BadInput::error)?;
    let files = args.output.claim_files(source.inputs(), simulation.scenario(), Lab::RUN)?;
    if args.score {
        simulation.attach(Scorer::default())?;
    }
    let mut logger = Logger::default();
    logger.note_guards(simulation.lab());
    simulation.attach(logger)?;
    simulation.attach(Output { args: args.output, files: Some(files) })?;

    let seed = simulation.scenario().setup.seed.0;
    tracing::info!(target: topic::WORLD, event = "run.started", guard = GuardId::WORLD, tick = 0, seed, omits = topic::omitted());
    posse_world_server::log_map(simulation.scenario());
    for (guard, _) in simulation.lab().agents() {
        tracing::info!(target: topic::PROCESS, event = "guard.started", %guard, tick = 0, pid = std::process::id());
    }
    while !simulation.is_over() && !stop.is_cancelled() {
        step(&mut simulation)?;
        // Gives the signal handler its turn.
        tokio::task::yield_now().await;
    }
    simulation.finish()?;

    match simulation.lab().findings() {
        Some(Findings { violation: Some(violation), .. }) => {
            Err(checking::report_violation(&source, simulation.scenario(), &violation))
        }
        Some(Findings { tick, .. }) if !simulation.is_over() => {
            bail!("stopped at tick {tick}, before the check was complete")
        }
        _ => Ok(()),
    }
}

/// Plays one tick. After a panic, it says how to reach that tick again.
fn step(simulation: &mut Simulation) -> anyhow::Result<()> {
    match catch_unwind(AssertUnwindSafe(|| simulation.step(&Actions::default()))) {
        Ok(outcome) => Ok(outcome.map(drop)?),
        Err(panic) => {
            let tick = simulation.lab().referee().world().tick();
            remark(format!(
                "error: the run crashed at tick {tick} of seed {}",
                simulation.scenario().setup.seed.0
            ));
            stderr::flush();
            resume_unwind(panic)
        }
    }
}

/// Logs the events that the world's and the guards' processes would log.
#[derive(Default)]
struct Logger {
    /// A guard that is killed at the end of a tick has left the lab by the time that its events are logged.
    briefings: BTreeMap<GuardId, Briefing>,
}

impl Logger {
    fn note_guards(&mut self, lab: &Lab) {
        for (guard, agent) in lab.agents() {
            if !self.briefings.contains_key(guard) {
                self.briefings.insert(guard.clone(), agent.briefing().clone());
            }
        }
    }
}

impl Observer for Logger {
    fn request(&self, wanted: &mut Wanted) {
        wanted.messages |= posse_agent_node::logs_every_message();
    }

    fn after_tick(&mut self, lab: &Lab, events: &TickEvents) -> Result<(), ObserverError> {
        for fault in &events.faults {
            posse_world_server::log_fault(fault);
        }
        for (tick, event) in &events.world {
            posse_world_server::log_event(*tick, event);
        }
        self.note_guards(lab);
        for (guard, event) in &events.guards {
            if let Some(briefing) = self.briefings.get(guard) {
                posse_agent_node::log_event(briefing, lab.referee().world().tick(), event);
            }
        }
        Ok(())
    }
}

/// Writes the trace and the recording, and prints the summary, exactly as the world's process does.
struct Output {
    args: OutputArgs,
    /// It is `None` once the run has ended or a file has failed.
    files: Option<Files>,
}

impl Observer for Output {
    fn request(&self, wanted: &mut Wanted) {
        let needed = self.args.wanted(wanted.digest);
        wanted.report |= needed.report;
        wanted.particles |= needed.particles;
        wanted.beliefs |= needed.beliefs;
        wanted.notes |= needed.notes;
        wanted.messages |= needed.messages;
        wanted.readings |= needed.readings;
    }

    fn after_tick(&mut self, lab: &Lab, events: &TickEvents) -> Result<(), ObserverError> {
        let Some(mut files) = self.files.take() else { return Ok(()) };
        files.note(&events.world, &events.notes);
        files.append(lab.referee())?;
        self.files = Some(files);
        Ok(())
    }

    fn finish(&mut self, results: &Results) -> Result<(), ObserverError> {
        let Some(files) = self.files.take() else { return Ok(()) };
        Ok(self.args.finish(files, &results.summary, results.extra.clone())?)
    }
}
