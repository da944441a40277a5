//! The `posse ctl` commands that go to the world's observer service.

use anyhow::anyhow;
use posse_common::limits::MAX_WORLD_MESSAGE_BYTES;
use posse_common::spec::Invalid;
use posse_proto::v1::control_request::Order;
use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::{
    ControlRequest, KnockOut, MakeNoise, Restart, TipOff, Tune, Tuning, WatchRequest, watch_response,
};
use posse_runtime::access::AuthChannel;
use posse_runtime::exit::{BadInput, print_line};
use posse_runtime::net::{Address, OBSERVER_PORT, cause};
use tonic::{Code, Status};

use super::refusal;
use super::units::{Measure, WorldUnits};

#[derive(Debug, clap::Subcommand)]
pub(super) enum WorldCommand {
    /// Stop the clock
    Pause,
    /// Start it again
    Resume,
    /// Play some ticks, and then pause
    Step {
        /// A number of ticks, or a simulated time such as 2s
        #[arg(default_value = "1")]
        ticks: Measure<u32>,
    },
    /// Run at a multiple of the normal tick rate, from 0.01 to 100
    #[command(allow_negative_numbers = true)]
    Speed { factor: f64 },
    /// Make a noise, which guards who hear it take for the intruder
    #[command(allow_negative_numbers = true)]
    Noise {
        /// Cells from the left edge, or x in metres, such as 4m
        #[arg(allow_hyphen_values = true)]
        x: Measure<f32>,
        /// Cells from the top edge, or y in metres
        #[arg(allow_hyphen_values = true)]
        y: Measure<f32>,
        /// How far it carries, from 0 to 1000 [default: 4]
        #[arg(long)]
        loudness: Option<f32>,
        /// The target that it is taken for [default: the first at large]
        #[arg(long, value_name = "NAME")]
        target: Option<String>,
    },
    /// Tell one guard that the intruder is near a point
    #[command(allow_negative_numbers = true)]
    Tip {
        guard: String,
        /// Cells from the left edge, or x in metres, such as 4m
        #[arg(allow_hyphen_values = true)]
        x: Measure<f32>,
        /// Cells from the top edge, or y in metres
        #[arg(allow_hyphen_values = true)]
        y: Measure<f32>,
        /// How near, in cells or as a length [default: 4m]
        #[arg(long)]
        radius: Option<Measure<f32>>,
        /// The probability that the tip is true [default: 0.9]
        #[arg(long)]
        confidence: Option<f32>,
        /// The target that it is about [default: the first at large]
        #[arg(long, value_name = "NAME")]
        target: Option<String>,
    },
    /// Knock a guard out, leaving its process running
    KnockOut {
        guard: String,
        /// The ticks or the time that the guard stays out, unless a peer wakes it [default: 30s]
        #[arg(long, value_name = "N")]
        ticks: Option<Measure<u32>>,
    },
    /// Change tau or trust, for the squad or for one guard
    #[command(allow_negative_numbers = true)]
    Tune {
        /// A guard sends its belief when the likelihood of what it has sensed falls below this, from 0 to 1
        #[arg(long, required_unless_present = "trust")]
        tau: Option<f32>,
        /// A guard's trust in its peers, from 0 to 1
        #[arg(long)]
        trust: Option<f32>,
        /// [default: every guard]
        #[arg(long, value_name = "NAME")]
        guard: Option<String>,
    },
    /// Open a door
    Open { door: String },
    /// Close a door, once nobody is in the way
    Close { door: String },
    /// Switch a lamp on
    SwitchOn { lamp: String },
    /// Switch a lamp off
    SwitchOff { lamp: String },
    /// End the round, so that a new one begins
    Restart,
}

impl WorldCommand {
    fn has_units(&self) -> bool {
        match self {
            Self::Step { ticks } | Self::KnockOut { ticks: Some(ticks), .. } => ticks.has_unit(),
            Self::Noise { x, y, .. } => x.has_unit() || y.has_unit(),
            Self::Tip { x, y, radius, .. } => {
                x.has_unit() || y.has_unit() || radius.is_some_and(|radius| radius.has_unit())
            }
            _ => false,
        }
    }
}

pub(super) async fn send(
    channel: AuthChannel,
    observer: &Address<OBSERVER_PORT>,
    command: WorldCommand,
) -> anyhow::Result<()> {
    let explain = |status: Status| match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition | Code::Unauthenticated => refusal(status),
        _ => anyhow!("no world's observer service answers at {observer}: {}", cause(&status)),
    };
    let mut world = ObserverServiceClient::new(channel).max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
    let mut units = WorldUnits::default();
    if command.has_units() {
        let mut stream = world.watch(WatchRequest {}).await.map_err(explain)?.into_inner();
        match stream.message().await.map_err(explain)?.and_then(|response| response.kind) {
            Some(watch_response::Kind::Scene(scene)) => units = WorldUnits::of(scene)?,
            _ => anyhow::bail!("the world at {observer} did not describe its map"),
        }
    }
    let (confirmation, order) = translate(command, units).map_err(BadInput::error)?;
    let answer = world.control(ControlRequest { order: Some(order) }).await.map_err(explain)?.into_inner();
    let caveat = if answer.caveat.is_empty() { String::new() } else { format!(", but {}", answer.caveat) };
    print_line(format!("{confirmation} at tick {}{caveat}", answer.tick))
}

/// Returns the confirmation to print and the order to send for `command`.
fn translate(command: WorldCommand, units: WorldUnits) -> Result<(String, Order), Invalid> {
    Ok(match command {
        WorldCommand::Pause => ("paused".to_owned(), Order::Pause(true)),
        WorldCommand::Resume => ("resumed".to_owned(), Order::Pause(false)),
        WorldCommand::Step { ticks } => {
            let ticks = units.ticks(ticks)?;
            (format!("stepping by {ticks}"), Order::Step(ticks))
        }
        WorldCommand::Speed { factor } => (format!("set the speed to {factor}"), Order::Speed(factor)),
        WorldCommand::Noise { x, y, loudness, target } => {
            let position = Some(units.position(x, y)?.into());
            let noise = MakeNoise { position, loudness, target: target.unwrap_or_default() };
            ("made a noise".to_owned(), Order::Noise(noise))
        }
        WorldCommand::Tip { guard, x, y, radius, confidence, target } => {
            let position = Some(units.position(x, y)?.into());
            let radius = radius.map(|radius| units.cells(radius)).transpose()?;
            let confirmation = format!("tipped off {guard}");
            (
                confirmation,
                Order::Tip(TipOff {
                    guard,
                    position,
                    radius,
                    confidence,
                    target: target.unwrap_or_default(),
                }),
            )
        }
        WorldCommand::KnockOut { guard, ticks } => {
            let ticks = ticks.map(|ticks| units.ticks(ticks)).transpose()?.map(u64::from);
            (format!("knocked out {guard}"), Order::KnockOut(KnockOut { guard, ticks }))
        }
        WorldCommand::Tune { tau, trust, guard } => {
            let confirmation = format!("tuned {}", guard.as_deref().unwrap_or("every guard"));
            let tune = Tune { guard: guard.unwrap_or_default(), tuning: Some(Tuning { tau, trust }) };
            (confirmation, Order::Tune(tune))
        }
        WorldCommand::Open { door } => (format!("opening {door}"), Order::Open(door)),
        WorldCommand::Close { door } => (format!("closing {door}"), Order::Close(door)),
        WorldCommand::SwitchOn { lamp } => (format!("switching on {lamp}"), Order::SwitchOn(lamp)),
        WorldCommand::SwitchOff { lamp } => (format!("switching off {lamp}"), Order::SwitchOff(lamp)),
        WorldCommand::Restart => ("ended the round".to_owned(), Order::Restart(Restart {})),
    })
}
