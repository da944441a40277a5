//! The world's two gRPC servers: one for guards, which needs the squad's key, and one for watchers, which needs the
//! observer token.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use posse_common::grid::Grid;
use posse_common::limits::{MAX_GUARDS, MAX_REPLY_BYTES, MAX_WATCHERS};
use posse_proto::v1::Scene;
use posse_proto::v1::observer_service_server::{self, ObserverServiceServer};
use posse_proto::v1::world_service_server::{self, WorldServiceServer};
use posse_runtime::access::{self, AuthInterceptor};
use posse_runtime::secret::{Secret, Source};
use posse_runtime::{connections, net};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tonic::transport::Server;

use crate::args::WorldArgs;
use crate::observer::{Observer, ObserverRequest};
use crate::service::{GuardRequest, LatestTick, Service};

/// A bound TCP listener, with the secret that its clients must present.
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    socket: TcpListener,
    pub(crate) secret: Secret,
    server: Server,
}

impl Listener {
    /// Binds the listener for guards and the listener for watchers, and returns them in that order.
    pub(crate) async fn bind_both(args: &WorldArgs) -> anyhow::Result<(Self, Self)> {
        let for_guards = Self::bind(args, args.clock.listen, net::WORLD_PORT, args.key.source()).await?;
        let for_watchers =
            Self::bind(args, args.clock.observer_listen, net::OBSERVER_PORT, args.token.source()).await?;
        for_watchers.secret.check_differs_from(&for_guards.secret)?;
        Ok((for_guards, for_watchers))
    }

    async fn bind(
        args: &WorldArgs,
        asked: Option<SocketAddr>,
        port: u16,
        source: Source,
    ) -> anyhow::Result<Self> {
        let default = (Ipv4Addr::LOCALHOST, port).into();
        let secret = source.load_for(asked.unwrap_or(default))?;
        args.plaintext.check_listening(asked.unwrap_or(default), &args.certificate)?;
        let server = access::server(&args.certificate, net::KEEPALIVE_INTERVAL)?;
        let socket = net::listen(asked, default).await?;
        Ok(Self { address: socket.local_addr()?, socket, secret, server })
    }

    pub(crate) async fn serve_guards(
        mut self,
        grid: Arc<Grid>,
        latest_tick: LatestTick,
    ) -> anyhow::Result<mpsc::Receiver<GuardRequest>> {
        let (requests, inbox) = mpsc::channel(MAX_GUARDS);
        let (routes, health) = net::standard_routes(world_service_server::SERVICE_NAME)?;
        health.set_serving::<WorldServiceServer<Service>>().await;
        let service = WorldServiceServer::new(Service { requests, grid, latest_tick })
            .max_decoding_message_size(MAX_REPLY_BYTES);
        let router = self.server.add_routes(routes.add_service(AuthInterceptor::wrap(service, &self.secret)));
        tokio::spawn(router.serve_with_incoming(connections::incoming(self.socket)));
        Ok(inbox)
    }

    pub(crate) async fn serve_watchers(
        mut self,
        scene: Scene,
    ) -> anyhow::Result<mpsc::Receiver<ObserverRequest>> {
        let (requests, inbox) = mpsc::channel(MAX_WATCHERS);
        let (routes, health) = net::standard_routes(observer_service_server::SERVICE_NAME)?;
        health.set_serving::<ObserverServiceServer<Observer>>().await;
        let service = ObserverServiceServer::new(Observer { scene, requests });
        let router = self.server.add_routes(routes.add_service(AuthInterceptor::wrap(service, &self.secret)));
        tokio::spawn(router.serve_with_incoming(connections::incoming(self.socket)));
        Ok(inbox)
    }
}
