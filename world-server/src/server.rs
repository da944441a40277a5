//! Startup and shutdown of the world server.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use posse_agent_core::Registries;
use posse_common::ids::{GuardId, RunId};
use posse_maps::Inputs;
use posse_recording::frame;
use posse_runtime::exit::{BadInput, print_after_log};
use posse_runtime::net::reachable;
use posse_runtime::registry::{Registration, Squad};
use posse_runtime::stderr::Overflow;
use posse_runtime::stop;
use posse_runtime::topic;
use posse_scenario::ScenarioSource;
use posse_world_core::{Referee, World};

use crate::args::WorldArgs;
use crate::clock::Clock;
use crate::guard_connections::GuardConnections;
use crate::listeners::Listener;
use crate::observer_hub::ObserverHub;
use crate::service::GuardRequest;
use crate::supervisor_signals;
use crate::tick_rate::TickRate;

/// How long the guards get to read the farewell and disconnect.
const GRACE: Duration = Duration::from_millis(500);

/// Runs a world until its scenario ends or the process is told to stop, and then prints the summary.
pub async fn serve(args: WorldArgs, registries: Registries) -> anyhow::Result<()> {
    args.log.install(Overflow::Drop);
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let source = scenario_source(&args, &registries)?;
    let mut scenario = source.load().map_err(BadInput::error)?;
    scenario.check_playable_by_processes().map_err(BadInput::error)?;
    supervisor_signals::check_faults_possible(&scenario.setup.faults, args.supervised, args.clock.lockstep)?;
    scenario.tick_rate = args.clock.tick_rate.unwrap_or(scenario.tick_rate);
    let (for_guards, for_watchers) = Listener::bind_both(&args).await?;
    args.metrics.serve(GuardId::WORLD).await?;
    let address = for_guards.address;
    let observer = for_watchers.address;
    let grid = &scenario.setup.grid;
    let seed = scenario.setup.seed.0;
    let wanted = args.output.wanted(args.clock.lockstep);
    let run = fresh_run();
    let world = World::new(scenario.setup.clone(), registries.models(), run).map_err(BadInput::error)?;

    let record = Squad {
        pid: std::process::id(),
        world_pid: std::process::id(),
        scenario: scenario.name.clone(),
        run,
        world: reachable(address),
        observer: reachable(observer),
        supervisor: None,
        has_tls: args.certificate.is_on(),
        token_file: for_watchers.secret.file().to_owned(),
    };
    let connections = GuardConnections::new(Referee::new(world, wanted), args.clock.lockstep);
    let mut clock = Clock {
        files: args.output.claim_files(source.inputs(), &scenario, run)?,
        guard_requests: for_guards.serve_guards(grid.clone(), connections.latest_tick.clone()).await?,
        observer_requests: for_watchers
            .serve_watchers(frame::scene(&scenario.name, &scenario.setup, scenario.tick_rate, run))
            .await?,
        rate: TickRate::new(scenario.tick_rate, args.clock.paused),
        observers: ObserverHub::new(),
        meter: Default::default(),
        connections,
        wanted,
    };
    // A launcher registers the world that it starts. A world in a read-only container cannot register, so its clients
    // need its address.
    let registration = if args.supervised { None } else { Registration::of(&record).ok() };
    crate::log::log_map(&scenario);
    let map_revision = format!("{:016x}", grid.revision());
    tracing::info!(target: topic::WORLD, event = "world.started", guard = GuardId::WORLD, tick = 0, pid = std::process::id(), %address, %observer, seed, map_revision, run = format!("{:016x}", run.0));
    if args.supervised {
        print_after_log(serde_json::to_string(&record)?)?;
    }

    let squad_timeout = Duration::from_secs(args.wait_for_squad.into());
    let outcome = stop.run_until_cancelled(clock.run(squad_timeout)).await;
    drop(registration);
    clock.connections.send_farewell(matches!(outcome, Some(Ok(()))));
    let _ = tokio::time::timeout(GRACE, await_disconnects(&mut clock)).await;
    outcome.transpose()?;
    args.output.finish(clock.files, &clock.connections.referee.summary(), Default::default())
}

/// Returns the scenario's source. Its files may come from `--inputs`, since one may have been a pipe or on another machine.
fn scenario_source(args: &WorldArgs, registries: &Registries) -> anyhow::Result<ScenarioSource> {
    let source = args.scenario.source(registries);
    let Some(file) = &args.inputs else { return Ok(source) };
    let packed = std::fs::read(file).map_err(|error| BadInput::in_file(file, error))?;
    let inputs = Inputs::unpack(&packed).map_err(|bad| BadInput::in_file(file, bad))?;
    Ok(source.with_inputs(inputs))
}

/// Waits for the connected guards to disconnect. The referee is not told, since a guard that leaves at shutdown is not
/// down.
async fn await_disconnects(clock: &mut Clock) {
    let mut connected = clock.connections.referee.world().guards().filter(|&(_, _, up)| up).count();
    while connected > 0
        && let Some(request) = clock.guard_requests.recv().await
    {
        match request {
            GuardRequest::Left { .. } => connected -= 1,
            // The guard has logged this tick, so the summary must have its totals.
            GuardRequest::Reply { .. } => clock.connections.handle(request),
            GuardRequest::Join { .. } => {}
        }
    }
}

/// Returns a random run id. The id does not depend on the seed, since a world restarted with the same seed is a
/// different run.
fn fresh_run() -> RunId {
    RunId(RandomState::new().hash_one((SystemTime::now(), std::process::id())))
}
