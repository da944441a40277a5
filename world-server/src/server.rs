//! Starting and stopping.

use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use posse_common::ids::{GuardId, RunId};
use posse_common::limits::MAX_GUARDS;
use posse_common::sensor::SensorRegistry;
use posse_proto::MAX_WORLD_MESSAGE_BYTES;
use posse_proto::v1::world_service_server::{SERVICE_NAME, WorldServiceServer};
use posse_shell::exit::{BadInput, print_line};
use posse_shell::{net, stop};
use posse_world_core::{Referee, World};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tonic::transport::Server;

use crate::args::WorldArgs;
use crate::clock::Clock;
use crate::seats::Seats;
use crate::service::{Call, Service};

/// How long guards get to read the farewell and hang up.
const GRACE: Duration = Duration::from_millis(500);

/// Runs a world until its scenario ends or it is told to stop, and prints the summary.
pub async fn serve(args: WorldArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let scenario = args.scenario.load().map_err(BadInput::error)?;
    scenario.check_playable_by_processes().map_err(BadInput::error)?;
    let listener = net::listen(args.clock.listen, (Ipv4Addr::LOCALHOST, net::WORLD_PORT).into()).await?;
    let (address, seed) = (listener.local_addr()?, scenario.setup.seed.0);
    let tick_rate = args.clock.tick_rate.unwrap_or(scenario.tick_rate);
    let world =
        World::new(scenario.setup, SensorRegistry::default(), fresh_run()).map_err(BadInput::error)?;

    let (calls, inbox) = mpsc::channel(MAX_GUARDS);
    let mut clock = Clock {
        seats: Seats::new(Referee::new(world, args.output.wanted(args.clock.lockstep)), args.clock.lockstep),
        calls: inbox,
        period: Duration::from_secs_f64(1.0 / tick_rate),
        trace: args.output.create_trace()?,
    };
    start_grpc(listener, calls).await?;
    tracing::info!(event = "world.started", guard = GuardId::WORLD, tick = 0, pid = std::process::id(), %address, seed);
    if args.supervised {
        print_line(address)?;
    }

    let outcome = stop.run_until_cancelled(clock.run(Duration::from_secs(args.wait_for_squad.into()))).await;
    clock.seats.dismiss(matches!(outcome, Some(Ok(()))));
    let _ = tokio::time::timeout(GRACE, await_departures(&mut clock)).await;
    outcome.transpose()?;
    args.output.print_summary(&clock.seats.referee.summary(), Default::default())
}

async fn start_grpc(listener: TcpListener, calls: mpsc::Sender<Call>) -> anyhow::Result<()> {
    let (routes, health) = net::standard_routes(SERVICE_NAME)?;
    health.set_serving::<WorldServiceServer<Service>>().await;
    let service =
        WorldServiceServer::new(Service { calls }).max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
    let router = Server::builder()
        .http2_keepalive_interval(Some(net::KEEPALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(net::KEEPALIVE_TIMEOUT))
        .add_routes(routes.add_service(service));
    tokio::spawn(router.serve_with_incoming(net::incoming(listener)));
    Ok(())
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
