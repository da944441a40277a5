//! The launcher's gRPC supervisor service, which `posse ctl` calls.

use posse_common::ids::GuardId;
use posse_common::limits::MAX_WATCHERS;
use posse_proto::v1::supervisor_service_server::{SupervisorService, SupervisorServiceServer};
use posse_proto::v1::{
    GuardProcess, KillGuardRequest, KillGuardResponse, ListGuardsRequest, ListGuardsResponse, RecruitRequest,
    RecruitResponse, ReviveGuardRequest, ReviveGuardResponse,
};
use posse_runtime::access::{self, AuthInterceptor};
use posse_runtime::secret::Secret;
use posse_runtime::{connections, net};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Response, Status};

use super::guards::Guards;

type Answer<T> = oneshot::Sender<Result<T, Status>>;

pub(super) enum SupervisorRequest {
    List(Answer<Vec<GuardProcess>>),
    Kill(String, Answer<u32>),
    Revive(String, Answer<u32>),
    Recruit(Answer<(GuardId, u32)>),
}

/// The queue of requests from the supervisor service to the launcher's main loop.
pub(super) struct RequestQueue(mpsc::Receiver<SupervisorRequest>);

impl RequestQueue {
    pub(super) fn serve(listener: TcpListener, token: &Secret) -> anyhow::Result<Self> {
        let (requests, queue) = mpsc::channel(MAX_WATCHERS);
        let service = AuthInterceptor::wrap(SupervisorServiceServer::new(Service { requests }), token);
        let router = access::server(&Default::default(), net::KEEPALIVE_INTERVAL)?.add_service(service);
        tokio::spawn(router.serve_with_incoming(connections::incoming(listener)));
        Ok(Self(queue))
    }

    pub(super) async fn next(&mut self) -> Option<SupervisorRequest> {
        self.0.recv().await
    }
}

impl SupervisorRequest {
    /// Executes the request. The response is discarded if the client has stopped waiting.
    pub(super) async fn execute(self, guards: &mut Guards) {
        match self {
            Self::List(answer) => {
                let _ = answer.send(Ok(guards.list()));
            }
            Self::Kill(guard, answer) => {
                let outcome = guards.kill(&guard).await;
                let _ = answer.send(outcome);
            }
            Self::Revive(guard, answer) => {
                let outcome = guards.revive(&guard).await;
                let _ = answer.send(outcome);
            }
            Self::Recruit(answer) => {
                let outcome = guards.recruit().await;
                let _ = answer.send(outcome);
            }
        }
    }
}

struct Service {
    requests: mpsc::Sender<SupervisorRequest>,
}

impl Service {
    async fn send_request<T>(
        &self,
        request: impl FnOnce(Answer<T>) -> SupervisorRequest,
    ) -> Result<T, Status> {
        let stopping = || Status::unavailable("the squad is stopping");
        let (answer, answered) = oneshot::channel();
        self.requests.send(request(answer)).await.map_err(|_| stopping())?;
        answered.await.map_err(|_| stopping())?
    }
}

#[tonic::async_trait]
impl SupervisorService for Service {
    async fn list_guards(
        &self,
        _: Request<ListGuardsRequest>,
    ) -> Result<Response<ListGuardsResponse>, Status> {
        Ok(Response::new(ListGuardsResponse { guards: self.send_request(SupervisorRequest::List).await? }))
    }

    async fn recruit(&self, _: Request<RecruitRequest>) -> Result<Response<RecruitResponse>, Status> {
        let (guard, pid) = self.send_request(SupervisorRequest::Recruit).await?;
        Ok(Response::new(RecruitResponse { guard: guard.to_string(), pid }))
    }

    async fn kill_guard(
        &self,
        request: Request<KillGuardRequest>,
    ) -> Result<Response<KillGuardResponse>, Status> {
        let pid =
            self.send_request(|answer| SupervisorRequest::Kill(request.into_inner().guard, answer)).await?;
        Ok(Response::new(KillGuardResponse { pid }))
    }

    async fn revive_guard(
        &self,
        request: Request<ReviveGuardRequest>,
    ) -> Result<Response<ReviveGuardResponse>, Status> {
        let pid =
            self.send_request(|answer| SupervisorRequest::Revive(request.into_inner().guard, answer)).await?;
        Ok(Response::new(ReviveGuardResponse { pid }))
    }
}
