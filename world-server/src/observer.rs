//! The gRPC observer service, which streams frames to watchers and takes their control requests.

use std::sync::Arc;

use posse_proto::v1::control_request::Order;
use posse_proto::v1::observer_service_server::ObserverService;
use posse_proto::v1::watch_response::Kind;
use posse_proto::v1::{ControlRequest, ControlResponse, Frame, Scene, WatchRequest, WatchResponse};
use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use crate::observer_hub::Subscription;
use crate::service::shutting_down;

/// A watcher's request to the task that owns the world, with the channel for the response.
pub(crate) enum ObserverRequest {
    Watch(oneshot::Sender<Result<Subscription, Status>>),
    Control(Order, oneshot::Sender<Result<ControlResponse, Status>>),
}

pub(crate) struct Observer {
    pub(crate) scene: Scene,
    pub(crate) requests: mpsc::Sender<ObserverRequest>,
}

impl Observer {
    async fn send_request<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> ObserverRequest,
    ) -> Result<T, Status> {
        let (answer, answered) = oneshot::channel();
        self.requests.send(request(answer)).await.map_err(|_| shutting_down())?;
        answered.await.map_err(|_| shutting_down())
    }
}

#[tonic::async_trait]
impl ObserverService for Observer {
    type WatchStream = ReceiverStream<Result<WatchResponse, Status>>;

    async fn watch(&self, _: Request<WatchRequest>) -> Result<Response<Self::WatchStream>, Status> {
        let (current_frame, frames) = self.send_request(ObserverRequest::Watch).await??;
        let (outbound, responses) = mpsc::channel(1);
        let initial = [Kind::Scene(self.scene.clone()), Kind::Frame(current_frame)];
        tokio::spawn(async move {
            tokio::select! {
                _ = relay(initial, frames, &outbound) => {}
                () = outbound.closed() => {}
            }
        });
        Ok(Response::new(ReceiverStream::new(responses)))
    }

    async fn control(&self, request: Request<ControlRequest>) -> Result<Response<ControlResponse>, Status> {
        let order = request
            .into_inner()
            .order
            .ok_or_else(|| Status::invalid_argument("there is no order, or it is of an unknown kind"))?;
        self.send_request(|answer| ObserverRequest::Control(order, answer)).await?.map(Response::new)
    }
}

async fn relay(
    initial: [Kind; 2],
    mut frames: broadcast::Receiver<Arc<Frame>>,
    outbound: &mpsc::Sender<Result<WatchResponse, Status>>,
) -> Option<()> {
    for kind in initial {
        outbound.send(Ok(WatchResponse { kind: Some(kind) })).await.ok()?;
    }
    loop {
        // Reserve capacity first, so that a frame is chosen only when it can be sent.
        let permit = outbound.reserve().await.ok()?;
        let frame = match frames.recv().await {
            Ok(frame) => frame,
            Err(RecvError::Lagged(_)) => newest(&mut frames)?,
            Err(RecvError::Closed) => return None,
        };
        permit.send(Ok(WatchResponse { kind: Some(Kind::Frame(Arc::unwrap_or_clone(frame))) }));
    }
}

fn newest(frames: &mut broadcast::Receiver<Arc<Frame>>) -> Option<Arc<Frame>> {
    let mut newest = None;
    loop {
        match frames.try_recv() {
            Ok(frame) => newest = Some(frame),
            Err(TryRecvError::Lagged(_)) => {}
            Err(TryRecvError::Empty | TryRecvError::Closed) => return newest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_watcher_who_stops_reading_skips_to_the_newest_frame() {
        let (world, frames) = broadcast::channel(4);
        let (outbound, mut stream) = mpsc::channel(1);
        let initial = [Kind::Scene(Scene::default()), Kind::Frame(Frame::default())];
        tokio::spawn(async move { relay(initial, frames, &outbound).await });
        for tick in 1..=100 {
            world.send(Arc::new(Frame { tick, ..Frame::default() })).unwrap();
            tokio::task::yield_now().await;
        }
        drop(world);
        let mut ticks = Vec::new();
        while let Some(response) = stream.recv().await {
            if let Some(Kind::Frame(frame)) = response.unwrap().kind {
                ticks.push(frame.tick);
            }
        }
        assert_eq!(ticks, [0, 100]);
    }
}
