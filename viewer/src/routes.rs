//! The JSON API that the page calls.
//!
//! The page long-polls for each frame when it is ready for one, so no frames queue up behind a slow page.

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

use crate::live::{Live, POLL_TIMEOUT};
use crate::palette::{PALETTE, Palette};
use crate::source::Source;
use crate::traffic::{self, TrafficQuery};

/// The number of past ticks that an [`EventLog`] covers.
const EVENT_LOG_TICKS: u64 = 200;

type SharedSource = State<Arc<Source>>;

pub(crate) fn api(source: Source) -> Router {
    Router::new()
        .route("/api/scene", get(init))
        .route("/api/news", get(poll))
        .route("/api/frame", get(frame))
        .route("/api/story", get(event_log))
        .route("/api/traffic", get(diagram))
        .route("/api/control", post(control))
        .route("/api/process", post(process))
        .with_state(Arc::new(source))
}

/// An error response: an HTTP status, and the cause as plain text.
struct ApiError(StatusCode, String);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

impl From<ReadError> for ApiError {
    fn from(error: ReadError) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("the recording cannot be shown here: {error}"))
    }
}

/// The data that the page needs before it shows its first frame.
#[derive(Serialize)]
struct InitResponse {
    /// `None` until the world has answered.
    scene: Option<Arc<Scene>>,
    palette: &'static Palette,
    live: bool,
    can_kill: bool,
    first_tick: u64,
    last_tick: u64,
    marks: Vec<Mark>,
    warning: Option<String>,
}

async fn init(State(source): SharedSource) -> Json<InitResponse> {
    match &*source {
        Source::Live(live) => {
            live.long_poll(|history| history.is_connected).await;
            let history = live.history.borrow();
            Json(InitResponse {
                scene: history.scene.clone(),
                palette: &PALETTE,
                live: true,
                can_kill: live.supervisor.is_some(),
                first_tick: history.first_tick(),
                last_tick: history.newest().map_or(0, |frame| frame.tick),
                marks: history.marks_since(0),
                warning: None,
            })
        }
        Source::Replay(replay) => {
            let recording = replay.recording();
            Json(InitResponse {
                scene: Some(replay.scene.clone()),
                palette: &PALETTE,
                live: false,
                can_kill: false,
                first_tick: *recording.ticks().start(),
                last_tick: *recording.ticks().end(),
                marks: recording.marks().to_vec(),
                warning: replay.warning.clone(),
            })
        }
    }
}

/// The history's serial number and the tick that the page last received.
#[derive(Deserialize)]
struct PollCursor {
    serial: Option<u64>,
    tick: Option<u64>,
}

/// The state of the history, and what has been added since a [`PollCursor`].
#[derive(Default, Serialize)]
struct PollResponse {
    serial: u64,
    connected: bool,
    run: Option<String>,
    first_tick: u64,
    /// The newest frame, unless the cursor is already up to date.
    frame: Option<Arc<Frame>>,
    /// The timeline marks of every frame at or after the cursor's tick.
    marks: Vec<Mark>,
}

async fn poll(State(source): SharedSource, Query(cursor): Query<PollCursor>) -> Json<PollResponse> {
    let live = match &*source {
        Source::Live(live) => live,
        Source::Replay(replay) => {
            tokio::time::sleep(POLL_TIMEOUT).await;
            let run = Some(replay.scene.run.clone());
            return Json(PollResponse { connected: true, run, ..PollResponse::default() });
        }
    };
    live.long_poll(|history| match cursor.serial {
        Some(serial) => serial != history.serial,
        None => history.is_connected,
    })
    .await;
    let history = live.history.borrow();
    let is_up_to_date = cursor.serial == Some(history.serial);
    Json(PollResponse {
        serial: history.serial,
        connected: history.is_connected,
        run: history.scene.as_ref().map(|scene| scene.run.clone()),
        first_tick: history.first_tick(),
        frame: if is_up_to_date { None } else { history.newest().cloned() },
        marks: history.marks_since(cursor.tick.unwrap_or(u64::MAX)),
    })
}

/// Selects a tick and, for an event log, a guard.
#[derive(Deserialize)]
struct FrameQuery {
    tick: u64,
    /// A guard's name, or empty for the whole squad.
    #[serde(default)]
    guard: String,
}

async fn frame(
    State(source): SharedSource,
    Query(query): Query<FrameQuery>,
) -> Result<Json<Option<Arc<Frame>>>, ApiError> {
    Ok(Json(source.frame(query.tick)?))
}

/// One guard's recent events and surprise. For the whole squad, every recent event except the `belief.*` ones.
/// The `message.*` events are left to the diagram.
#[derive(Default, Serialize)]
struct EventLog {
    surprise: Vec<SurpriseSample>,
    events: Vec<Event>,
}

/// A tick, the guard's tau at that tick, and the guard's surprise for each target.
type SurpriseSample = (u64, f32, Vec<(u32, f32)>);

async fn event_log(
    State(source): SharedSource,
    Query(FrameQuery { tick, guard }): Query<FrameQuery>,
) -> Result<Json<EventLog>, ApiError> {
    let mut log = EventLog::default();
    let is_of =
        |event: &Event, family: &str| event.note.as_ref().is_some_and(|note| note.event.starts_with(family));
    let is_wanted = |event: &Event| {
        !is_of(event, "message.")
            && if guard.is_empty() { !is_of(event, "belief.") } else { event.guard == guard }
    };
    source.each_frame(tick.saturating_sub(EVENT_LOG_TICKS)..=tick, |frame| {
        let state = frame.guards.iter().find(|state| state.name == guard);
        if let Some(report) = state.and_then(|state| state.report.as_ref()) {
            let by_target = report.beliefs.iter().map(|belief| (belief.target, belief.surprise)).collect();
            log.surprise.push((frame.tick, report.tau, by_target));
        }
        log.events.extend(frame.events.iter().filter(|event| is_wanted(event)).cloned());
    })?;
    Ok(Json(log))
}

async fn diagram(
    State(source): SharedSource,
    Query(query): Query<TrafficQuery>,
) -> Result<Json<String>, ApiError> {
    Ok(Json(traffic::draw(&source, query)?))
}

/// The answer to an order. A refusal is not an HTTP error, since a player gets one for every attack that misses.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum OrderResponse {
    Done(ControlResponse),
    Refused(String),
}

fn order_response(answer: Result<ControlResponse, Status>) -> Result<Json<OrderResponse>, ApiError> {
    match answer {
        Ok(response) => Ok(Json(OrderResponse::Done(response))),
        Err(status)
            if matches!(status.code(), Code::InvalidArgument | Code::FailedPrecondition | Code::NotFound) =>
        {
            Ok(Json(OrderResponse::Refused(status.message().to_owned())))
        }
        Err(status) => {
            Err(ApiError(StatusCode::BAD_GATEWAY, format!("the squad does not answer: {}", cause(&status))))
        }
    }
}

async fn control(
    State(source): SharedSource,
    Json(order): Json<Order>,
) -> Result<Json<OrderResponse>, ApiError> {
    let world = &live(&source)?.world;
    let answer = async { world.client()?.control(ControlRequest { order: Some(order) }).await }.await;
    order_response(answer.map(tonic::Response::into_inner))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProcessOrder {
    Kill(String),
    Revive(String),
}

async fn process(
    State(source): SharedSource,
    Json(order): Json<ProcessOrder>,
) -> Result<Json<OrderResponse>, ApiError> {
    let answer = match (live(&source)?.supervisor.clone(), order) {
        (None, _) => Err(Status::failed_precondition("only `posse up` can kill and revive processes")),
        (Some(mut launcher), ProcessOrder::Kill(guard)) => {
            launcher.kill_guard(KillGuardRequest { guard }).await.map(drop)
        }
        (Some(mut launcher), ProcessOrder::Revive(guard)) => {
            launcher.revive_guard(ReviveGuardRequest { guard }).await.map(drop)
        }
    };
    order_response(answer.map(|()| ControlResponse::default()))
}

fn live(source: &Source) -> Result<&Live, ApiError> {
    match source {
        Source::Live(live) => Ok(live),
        Source::Replay(_) => Err(ApiError(StatusCode::CONFLICT, "this viewer shows a recording".to_owned())),
    }
}
