//! What the page asks for. It asks for each frame when it is ready for one, so nothing queues up behind a slow page.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use posse_proto::v1::control_request::Order;
use posse_proto::v1::{
    ControlRequest, ControlResponse, Event, Frame, KillGuardRequest, Mark, ReviveGuardRequest, Scene,
};
use posse_recording::ReadError;
use posse_runtime::net::cause;
use serde::{Deserialize, Serialize};
use tonic::{Code, Status};

use crate::live::{Live, PATIENCE};
use crate::palette::{PALETTE, Palette};
use crate::source::Source;

/// How far back a guard's story goes.
const STORY_TICKS: u64 = 200;

type Shared = State<Arc<Source>>;

pub(crate) fn api(source: Source) -> Router {
    Router::new()
        .route("/api/scene", get(scene))
        .route("/api/news", get(news))
        .route("/api/frame", get(frame))
        .route("/api/story", get(story))
        .route("/api/control", post(control))
        .route("/api/process", post(process))
        .with_state(Arc::new(source))
}

/// A status, and the cause as plain text.
struct Failure(StatusCode, String);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("the recording cannot be shown here: {error}"))
    }
}

#[derive(Serialize)]
struct Opening {
    /// Unset until the world has answered.
    scene: Option<Arc<Scene>>,
    palette: &'static Palette,
    live: bool,
    can_kill: bool,
    first_tick: u64,
    last_tick: u64,
    marks: Vec<Mark>,
    warning: Option<String>,
}

async fn scene(State(source): Shared) -> Json<Opening> {
    let (scene, live, can_kill, first_tick, last_tick, marks, warning) = Default::default();
    let mut opening =
        Opening { scene, palette: &PALETTE, live, can_kill, first_tick, last_tick, marks, warning };
    match &*source {
        Source::Live(live) => {
            live.await_news(|history| history.is_connected).await;
            let history = live.history.borrow();
            (opening.live, opening.can_kill) = (true, live.supervisor.is_some());
            (opening.scene, opening.marks) = (history.scene.clone(), history.marks_since(0));
            (opening.first_tick, opening.last_tick) =
                (history.first_tick(), history.newest().map_or(0, |frame| frame.tick));
        }
        Source::Replay(replay) => {
            let recording = replay.recording();
            (opening.scene, opening.marks) = (Some(replay.scene.clone()), recording.marks().to_vec());
            (opening.first_tick, opening.last_tick) = recording.ticks().into_inner();
            opening.warning = replay.warning.clone();
        }
    }
    Json(opening)
}

/// What the page last had.
#[derive(Deserialize)]
struct Known {
    serial: Option<u64>,
    tick: Option<u64>,
}

#[derive(Default, Serialize)]
struct News {
    serial: u64,
    connected: bool,
    run: Option<String>,
    first_tick: u64,
    /// The newest, unless the page has it.
    frame: Option<Arc<Frame>>,
    /// Those of every frame from the known tick on.
    marks: Vec<Mark>,
}

async fn news(State(source): Shared, Query(known): Query<Known>) -> Json<News> {
    let live = match &*source {
        Source::Live(live) => live,
        Source::Replay(replay) => {
            tokio::time::sleep(PATIENCE).await;
            return Json(News { connected: true, run: Some(replay.scene.run.clone()), ..News::default() });
        }
    };
    live.await_news(|history| known.serial.map_or(history.is_connected, |serial| serial != history.serial))
        .await;
    let history = live.history.borrow();
    Json(News {
        serial: history.serial,
        connected: history.is_connected,
        run: history.scene.as_ref().map(|scene| scene.run.clone()),
        first_tick: history.first_tick(),
        frame: history.newest().filter(|_| known.serial != Some(history.serial)).cloned(),
        marks: history.marks_since(known.tick.unwrap_or(u64::MAX)),
    })
}

#[derive(Deserialize)]
struct Moment {
    tick: u64,
    #[serde(default)]
    guard: String,
}

async fn frame(
    State(source): Shared,
    Query(moment): Query<Moment>,
) -> Result<Json<Option<Arc<Frame>>>, Failure> {
    Ok(Json(source.frame(moment.tick)?))
}

/// One guard's recent past or, with no name, the squad's without its belief traffic.
#[derive(Default, Serialize)]
struct Story {
    surprise: Vec<Sample>,
    events: Vec<Event>,
}

/// The tick, his tau, and his surprise by target.
type Sample = (u64, f32, Vec<(u32, f32)>);

async fn story(
    State(source): Shared,
    Query(Moment { tick, guard }): Query<Moment>,
) -> Result<Json<Story>, Failure> {
    let mut story = Story::default();
    let is_belief = |event: &Event| event.note.as_ref().is_some_and(|note| note.event.starts_with("belief."));
    let concerns = |event: &Event| if guard.is_empty() { !is_belief(event) } else { event.guard == guard };
    source.each_frame(tick.saturating_sub(STORY_TICKS)..=tick, |frame| {
        let state = frame.guards.iter().find(|state| state.name == guard);
        story.surprise.extend(state.and_then(|state| state.report.as_ref()).map(|report| {
            (
                frame.tick,
                report.tau,
                report.beliefs.iter().map(|belief| (belief.target, belief.surprise)).collect(),
            )
        }));
        story.events.extend(frame.events.iter().filter(|event| concerns(event)).cloned());
    })?;
    Ok(Json(story))
}

/// A refusal is an ordinary answer, since a player earns one whenever he swings and misses.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Done(ControlResponse),
    Refused(String),
}

fn verdict(answer: Result<ControlResponse, Status>) -> Result<Json<Verdict>, Failure> {
    match answer {
        Ok(response) => Ok(Json(Verdict::Done(response))),
        Err(status)
            if matches!(status.code(), Code::InvalidArgument | Code::FailedPrecondition | Code::NotFound) =>
        {
            Ok(Json(Verdict::Refused(status.message().to_owned())))
        }
        Err(status) => {
            Err(Failure(StatusCode::BAD_GATEWAY, format!("the squad does not answer: {}", cause(&status))))
        }
    }
}

async fn control(State(source): Shared, Json(order): Json<Order>) -> Result<Json<Verdict>, Failure> {
    let world = &live(&source)?.world;
    let answer = async { world.client()?.control(ControlRequest { order: Some(order) }).await }.await;
    verdict(answer.map(tonic::Response::into_inner))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProcessOrder {
    Kill(String),
    Revive(String),
}

async fn process(State(source): Shared, Json(order): Json<ProcessOrder>) -> Result<Json<Verdict>, Failure> {
    let answer = match (live(&source)?.supervisor.clone(), order) {
        (None, _) => Err(Status::failed_precondition("only `posse up` can kill and revive processes")),
        (Some(mut launcher), ProcessOrder::Kill(guard)) => {
            launcher.kill_guard(KillGuardRequest { guard }).await.map(drop)
        }
        (Some(mut launcher), ProcessOrder::Revive(guard)) => {
            launcher.revive_guard(ReviveGuardRequest { guard }).await.map(drop)
        }
    };
    verdict(answer.map(|()| ControlResponse::default()))
}

fn live(source: &Source) -> Result<&Live, Failure> {
    match source {
        Source::Live(live) => Ok(live),
        Source::Replay(_) => Err(Failure(StatusCode::CONFLICT, "this viewer shows a recording".to_owned())),
    }
}
