//! Starting and stopping.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use posse_common::ids::{GuardId, RunId};
use posse_common::sensor::SensorRegistry;
use posse_shell::exit::{BadInput, print_line};
use posse_shell::stop;
use posse_world_core::{Referee, World};

use crate::args::WorldArgs;
use crate::audience::Audience;
use crate::clock::Clock;
use crate::listeners::Door;
use crate::pace::Pace;
use crate::seats::Seats;
use crate::service::Call;
use crate::{cues, frame};

/// How long guards get to read the farewell and hang up.
const GRACE: Duration = Duration::from_millis(500);

/// Runs a world until its scenario ends or it is told to stop, and prints the summary.
pub async fn serve(args: WorldArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let mut scenario = args.scenario.load().map_err(BadInput::error)?;
    scenario.check_playable_by_processes().map_err(BadInput::error)?;
    cues::check_possible(&scenario.setup.faults, args.supervised, args.clock.lockstep)?;
    scenario.tick_rate = args.clock.tick_rate.unwrap_or(scenario.tick_rate);
    let (for_guards, for_watchers) = Door::open_both(&args).await?;
    args.metrics.serve(GuardId::WORLD).await?;
    let (address, observer, grid) = (for_guards.address, for_watchers.address, &scenario.setup.grid);
    let (run, seed, wanted) = (fresh_run(), scenario.setup.seed.0, args.output.wanted(args.clock.lockstep));
    let world =
        World::new(scenario.setup.clone(), SensorRegistry::default(), run).map_err(BadInput::error)?;

    let seats = Seats::new(Referee::new(world, wanted), args.clock.lockstep);
    let mut clock = Clock {
        files: args.output.create_files(&scenario, run)?,
        calls: for_guards.serve_guards(grid.clone(), seats.present.clone()).await?,
        visits: for_watchers.serve_watchers(frame::scene(&scenario, run)).await?,
        pace: Pace::new(scenario.tick_rate, args.clock.paused),
        audience: Audience::new(),
        meter: Default::default(),
        seats,
        wanted,
    };
    crate::log::log_map(&scenario);
    let map_revision = format!("{:016x}", grid.revision());
    tracing::info!(event = "world.started", guard = GuardId::WORLD, tick = 0, pid = std::process::id(), %address, %observer, seed, map_revision);
    if args.supervised {
        print_line(format!("{address} {observer}"))?;
    }

    let outcome = stop.run_until_cancelled(clock.run(Duration::from_secs(args.wait_for_squad.into()))).await;
    clock.seats.dismiss(matches!(outcome, Some(Ok(()))));
    let _ = tokio::time::timeout(GRACE, await_departures(&mut clock)).await;
    outcome.transpose()?;
    args.output.finish(clock.files, &clock.seats.referee.summary(), Default::default())
}

/// Guards who leave now are not down, so the referee does not hear of it.
async fn await_departures(clock: &mut Clock) {
    let mut present = clock.seats.referee.world().guards().filter(|&(_, _, up)| up).count();
    while present > 0
        && let Some(call) = clock.calls.recv().await
    {
        present -= usize::from(matches!(call, Call::Left { .. }));
    }
}

/// Not from the seed: a restarted world with the same seed is still another run.
fn fresh_run() -> RunId {
    RunId(RandomState::new().hash_one((SystemTime::now(), std::process::id())))
}
