//! The world's two gRPC servers: one for guards, which needs the squad's key, and one for watchers, which needs the
//! observer token.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use posse_common::grid::Grid;
use posse_common::limits::{MAX_GUARDS, MAX_REPLY_BYTES, MAX_WATCHERS};
use posse_proto::v1::Scene;
use posse_proto::v1::observer_service_server::{self, ObserverServiceServer};
use posse_proto::v1::world_service_server::{self, WorldServiceServer};
use posse_runtime::access::{self, Gate};
use posse_runtime::secret::{Secret, Source};
use posse_runtime::{connections, net};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tonic::transport::Server;

use crate::args::WorldArgs;
use crate::observer::{Observer, Visit};
use crate::service::{Call, Present, Service};

/// A bound TCP listener, with the secret that its clients must present.
pub(crate) struct Door {
    pub(crate) address: SocketAddr,
    listener: TcpListener,
    pub(crate) secret: Secret,
    server: Server,
}

impl Door {
    /// Binds the listener for guards and the listener for watchers, and returns them in that order.
    pub(crate) async fn open_both(args: &WorldArgs) -> anyhow::Result<(Self, Self)> {
        let for_guards = Self::open(args, args.clock.listen, net::WORLD_PORT, args.key.source()).await?;
        let for_watchers =
            Self::open(args, args.clock.observer_listen, net::OBSERVER_PORT, args.token.source()).await?;
        for_watchers.secret.check_differs_from(&for_guards.secret)?;
        Ok((for_guards, for_watchers))
    }

    async fn open(
        args: &WorldArgs,
        asked: Option<SocketAddr>,
        port: u16,
        source: Source,
    ) -> anyhow::Result<Self> {
        let usual = (Ipv4Addr::LOCALHOST, port).into();
        let secret = source.load_for(asked.unwrap_or(usual))?;
        args.plaintext.check_listening(asked.unwrap_or(usual), &args.certificate)?;
        let server = access::server(&args.certificate, net::KEEPALIVE_INTERVAL)?;
        let listener = net::listen(asked, usual).await?;
        Ok(Self { address: listener.local_addr()?, listener, secret, server })
    }

    pub(crate) async fn serve_guards(
        mut self,
        grid: Arc<Grid>,
        present: Present,
    ) -> anyhow::Result<mpsc::Receiver<Call>> {
        let (calls, inbox) = mpsc::channel(MAX_GUARDS);
        let (routes, health) = net::standard_routes(world_service_server::SERVICE_NAME)?;
        health.set_serving::<WorldServiceServer<Service>>().await;
        let service = WorldServiceServer::new(Service { calls, grid, present })
            .max_decoding_message_size(MAX_REPLY_BYTES);
        let router = self.server.add_routes(routes.add_service(Gate::before(service, &self.secret)));
        tokio::spawn(router.serve_with_incoming(connections::incoming(self.listener)));
        Ok(inbox)
    }

    pub(crate) async fn serve_watchers(mut self, scene: Scene) -> anyhow::Result<mpsc::Receiver<Visit>> {
        let (visits, inbox) = mpsc::channel(MAX_WATCHERS);
        let (routes, health) = net::standard_routes(observer_service_server::SERVICE_NAME)?;
        health.set_serving::<ObserverServiceServer<Observer>>().await;
        let service = ObserverServiceServer::new(Observer { scene, visits });
        let router = self.server.add_routes(routes.add_service(Gate::before(service, &self.secret)));
        tokio::spawn(router.serve_with_incoming(connections::incoming(self.listener)));
        Ok(inbox)
    }
}
