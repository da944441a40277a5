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

use crate::audience::Admission;
use crate::service::closing;

/// A watcher's request to the task that owns the world, with the channel for the response.
pub(crate) enum Visit {
    Watch(oneshot::Sender<Result<Admission, Status>>),
    Control(Order, oneshot::Sender<Result<ControlResponse, Status>>),
}

pub(crate) struct Observer {
    pub(crate) scene: Scene,
    pub(crate) visits: mpsc::Sender<Visit>,
}

impl Observer {
    async fn ask<T>(&self, visit: impl FnOnce(oneshot::Sender<T>) -> Visit) -> Result<T, Status> {
        let (answer, answered) = oneshot::channel();
        self.visits.send(visit(answer)).await.map_err(|_| closing())?;
        answered.await.map_err(|_| closing())
    }
}

#[tonic::async_trait]
impl ObserverService for Observer {
    type WatchStream = ReceiverStream<Result<WatchResponse, Status>>;

    async fn watch(&self, _: Request<WatchRequest>) -> Result<Response<Self::WatchStream>, Status> {
        let (present, frames) = self.ask(Visit::Watch).await??;
        let (outbound, responses) = mpsc::channel(1);
        let opening = [Kind::Scene(self.scene.clone()), Kind::Frame(present)];
        tokio::spawn(async move {
            tokio::select! {
                _ = relay(opening, frames, &outbound) => {}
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
        self.ask(|answer| Visit::Control(order, answer)).await?.map(Response::new)
    }
}

async fn relay(
    opening: [Kind; 2],
    mut frames: broadcast::Receiver<Arc<Frame>>,
    outbound: &mpsc::Sender<Result<WatchResponse, Status>>,
) -> Option<()> {
    for kind in opening {
        outbound.send(Ok(WatchResponse { kind: Some(kind) })).await.ok()?;
    }
    loop {
        // Reserve capacity first, so that a frame is chosen only when it can be sent.
        let room = outbound.reserve().await.ok()?;
        let frame = match frames.recv().await {
            Ok(frame) => frame,
            Err(RecvError::Lagged(_)) => newest(&mut frames)?,
            Err(RecvError::Closed) => return None,
        };
        room.send(Ok(WatchResponse { kind: Some(Kind::Frame(Arc::unwrap_or_clone(frame))) }));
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
        let opening = [Kind::Scene(Scene::default()), Kind::Frame(Frame::default())];
        tokio::spawn(async move { relay(opening, frames, &outbound).await });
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
