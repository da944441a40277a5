//! Starting and stopping.

use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use posse_common::ids::{GuardId, RunId};
use posse_common::limits::MAX_GUARDS;
use posse_common::sensor::SensorRegistry;
use posse_proto::MAX_WORLD_MESSAGE_BYTES;
use posse_proto::v1::Scene;
use posse_proto::v1::observer_service_server::{self, ObserverServiceServer};
use posse_proto::v1::world_service_server::{self, WorldServiceServer};
use posse_shell::exit::{BadInput, print_line};
use posse_shell::{net, stop};
use posse_world_core::{Referee, World};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tonic::service::Routes;
use tonic::transport::Server;

use crate::args::WorldArgs;
use crate::audience::Audience;
use crate::clock::Clock;
use crate::frame;
use crate::observer::{Observer, Visit};
use crate::pace::Pace;
use crate::seats::Seats;
use crate::service::{Call, Service};

/// How long guards get to read the farewell and hang up.
const GRACE: Duration = Duration::from_millis(500);
/// Watchers' calls that may wait for the world at once.
const MAX_VISITS: usize = 64;

/// Runs a world until its scenario ends or it is told to stop, and prints the summary.
pub async fn serve(args: WorldArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let mut scenario = args.scenario.load().map_err(BadInput::error)?;
    scenario.check_playable_by_processes().map_err(BadInput::error)?;
    scenario.tick_rate = args.clock.tick_rate.unwrap_or(scenario.tick_rate);
    let for_guards = net::listen(args.clock.listen, (Ipv4Addr::LOCALHOST, net::WORLD_PORT).into()).await?;
    let for_watchers =
        net::listen(args.clock.observer_listen, (Ipv4Addr::LOCALHOST, net::OBSERVER_PORT).into()).await?;
    let (address, observer) = (for_guards.local_addr()?, for_watchers.local_addr()?);
    let (run, seed, wanted) = (fresh_run(), scenario.setup.seed.0, args.output.wanted(args.clock.lockstep));
    let world =
        World::new(scenario.setup.clone(), SensorRegistry::default(), run).map_err(BadInput::error)?;

    let mut clock = Clock {
        seats: Seats::new(Referee::new(world, wanted), args.clock.lockstep),
        files: args.output.create_files(&scenario, run)?,
        calls: serve_guards(for_guards).await?,
        visits: serve_watchers(for_watchers, frame::scene(&scenario, run)).await?,
        pace: Pace::new(scenario.tick_rate, args.clock.paused),
        audience: Audience::new(),
        wanted,
    };
    crate::log::log_map(&scenario);
    tracing::info!(event = "world.started", guard = GuardId::WORLD, tick = 0, pid = std::process::id(), %address, %observer, seed);
    if args.supervised {
        print_line(format!("{address} {observer}"))?;
    }

    let outcome = stop.run_until_cancelled(clock.run(Duration::from_secs(args.wait_for_squad.into()))).await;
    clock.seats.dismiss(matches!(outcome, Some(Ok(()))));
    let _ = tokio::time::timeout(GRACE, await_departures(&mut clock)).await;
    outcome.transpose()?;
    args.output.finish(clock.files, &clock.seats.referee.summary(), Default::default())
}

async fn serve_guards(listener: TcpListener) -> anyhow::Result<mpsc::Receiver<Call>> {
    let (calls, inbox) = mpsc::channel(MAX_GUARDS);
    let (routes, health) = net::standard_routes(world_service_server::SERVICE_NAME)?;
    health.set_serving::<WorldServiceServer<Service>>().await;
    let service =
        WorldServiceServer::new(Service { calls }).max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
    spawn_server(listener, routes.add_service(service));
    Ok(inbox)
}

async fn serve_watchers(listener: TcpListener, scene: Scene) -> anyhow::Result<mpsc::Receiver<Visit>> {
    let (visits, inbox) = mpsc::channel(MAX_VISITS);
    let (routes, health) = net::standard_routes(observer_service_server::SERVICE_NAME)?;
    health.set_serving::<ObserverServiceServer<Observer>>().await;
    spawn_server(listener, routes.add_service(ObserverServiceServer::new(Observer { scene, visits })));
    Ok(inbox)
}

fn spawn_server(listener: TcpListener, routes: Routes) {
    let router = Server::builder()
        .http2_keepalive_interval(Some(net::KEEPALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(net::KEEPALIVE_TIMEOUT))
        .add_routes(routes);
    tokio::spawn(router.serve_with_incoming(net::incoming(listener)));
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
