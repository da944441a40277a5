//! The launcher's own gRPC service, which `posse ctl` calls.

use std::time::Duration;

use posse_common::ids::GuardId;
use posse_proto::v1::supervisor_service_server::{SupervisorService, SupervisorServiceServer};
use posse_proto::v1::{
    GuardProcess, KillGuardRequest, KillGuardResponse, ListGuardsRequest, ListGuardsResponse, RecruitRequest,
    RecruitResponse, ReviveGuardRequest, ReviveGuardResponse,
};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tonic::transport::Server;
use tonic::{Request, Response, Status};

use super::guards::Guards;

const REAP_INTERVAL: Duration = Duration::from_millis(200);

type Answer<T> = oneshot::Sender<Result<T, Status>>;

enum Order {
    List(Answer<Vec<GuardProcess>>),
    Kill(String, Answer<u32>),
    Revive(String, Answer<u32>),
    Recruit(Answer<(GuardId, u32)>),
}

/// Carries out orders one at a time, for as long as it is polled.
pub(super) async fn serve(listener: TcpListener, guards: &mut Guards) -> anyhow::Result<()> {
    let (orders, mut queue) = mpsc::channel(16);
    let router = Server::builder().add_service(SupervisorServiceServer::new(Service { orders }));
    tokio::spawn(router.serve_with_incoming(posse_shell::net::incoming(listener)));
    loop {
        let order = tokio::time::timeout(REAP_INTERVAL, queue.recv()).await;
        guards.reap();
        // A caller who has given up needs no answer.
        match order {
            Ok(Some(Order::List(answer))) => drop(answer.send(Ok(guards.list()))),
            Ok(Some(Order::Kill(guard, answer))) => drop(answer.send(guards.kill(&guard).await)),
            Ok(Some(Order::Revive(guard, answer))) => drop(answer.send(guards.revive(&guard).await)),
            Ok(Some(Order::Recruit(answer))) => drop(answer.send(guards.recruit().await)),
            Ok(None) => anyhow::bail!("the supervisor's server stopped"),
            Err(_) => {}
        }
    }
}

struct Service {
    orders: mpsc::Sender<Order>,
}

impl Service {
    async fn give<T>(&self, order: impl FnOnce(Answer<T>) -> Order) -> Result<T, Status> {
        let stopping = || Status::unavailable("the squad is stopping");
        let (answer, answered) = oneshot::channel();
        self.orders.send(order(answer)).await.map_err(|_| stopping())?;
        answered.await.map_err(|_| stopping())?
    }
}

#[tonic::async_trait]
impl SupervisorService for Service {
    async fn list_guards(
        &self,
        _: Request<ListGuardsRequest>,
    ) -> Result<Response<ListGuardsResponse>, Status> {
        Ok(Response::new(ListGuardsResponse { guards: self.give(Order::List).await? }))
    }

    async fn recruit(&self, _: Request<RecruitRequest>) -> Result<Response<RecruitResponse>, Status> {
        let (guard, pid) = self.give(Order::Recruit).await?;
        Ok(Response::new(RecruitResponse { guard: guard.to_string(), pid }))
    }

    async fn kill_guard(
        &self,
        request: Request<KillGuardRequest>,
    ) -> Result<Response<KillGuardResponse>, Status> {
        let pid = self.give(|answer| Order::Kill(request.into_inner().guard, answer)).await?;
        Ok(Response::new(KillGuardResponse { pid }))
    }

    async fn revive_guard(
        &self,
        request: Request<ReviveGuardRequest>,
    ) -> Result<Response<ReviveGuardResponse>, Status> {
        let pid = self.give(|answer| Order::Revive(request.into_inner().guard, answer)).await?;
        Ok(Response::new(ReviveGuardResponse { pid }))
    }
}
