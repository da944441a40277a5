//! Applies a watcher's control requests to the tick rate or to the world.

use posse_common::geometry::Point;
use posse_common::sensor::Sound;
use posse_common::spec::Invalid;
use posse_proto::v1::{ControlResponse, control_request::Order as Wire};
use posse_world_core::{Evasion, Order, Referee, Refusal};
use tonic::{Code, Status};

use crate::tick_rate::TickRate;

pub(crate) fn execute(
    order: Wire,
    referee: &mut Referee,
    rate: &mut TickRate,
) -> Result<ControlResponse, Status> {
    let tick = referee.world().tick().0;
    let is_noise = matches!(order, Wire::Noise(_) | Wire::Throw(_));
    dispatch(order, referee, rate).map_err(|refusal| match refusal {
        Refusal::Invalid(bad) => posse_proto::refusal(Code::InvalidArgument, bad),
        other => Status::failed_precondition(other.to_string()),
    })?;
    let is_inaudible = is_noise && !referee.world().has_listeners();
    let caveat = if is_inaudible { "no guard in this scenario can hear" } else { "" };
    Ok(ControlResponse { tick, caveat: caveat.to_owned() })
}

fn dispatch(order: Wire, referee: &mut Referee, rate: &mut TickRate) -> Result<(), Refusal> {
    let named = |name: String| Some(name).filter(|name| !name.is_empty());
    let order = match order {
        Wire::Pause(paused) => {
            rate.pause(paused);
            rate.log(referee.world().tick());
            return Ok(());
        }
        Wire::Step(ticks) => {
            rate.step(ticks)?;
            return Ok(());
        }
        Wire::Speed(speed) => {
            rate.set_speed(speed)?;
            rate.log(referee.world().tick());
            return Ok(());
        }
        Wire::Noise(noise) => {
            let at =
                noise.position.ok_or_else(|| Invalid::new("is missing").under("position"))?.try_into()?;
            let sound = Sound { at, loudness: noise.loudness.unwrap_or(Sound::STONE) };
            Order::Noise { sound, target: named(noise.target) }
        }
        Wire::Tip(tip) => Order::Tip {
            at: tip.position.ok_or_else(|| Invalid::new("is missing").under("position"))?.try_into()?,
            guard: tip.guard,
            target: named(tip.target),
            radius: tip.radius,
            confidence: tip.confidence,
        },
        Wire::KnockOut(knock_out) => Order::KnockOut {
            guard: knock_out.guard,
            ticks: knock_out
                .ticks
                .unwrap_or(Evasion::default_at(referee.world().grid().scale()).knock_out_ticks),
        },
        Wire::Tune(tune) => {
            Order::Tune { guard: named(tune.guard), tuning: tune.tuning.unwrap_or_default().try_into()? }
        }
        Wire::Play(target) => Order::Play(named(target)),
        Wire::Release(_) => Order::Release,
        Wire::Steer(steer) => Order::Steer { heading: steer.heading, running: steer.running },
        Wire::Throw(aim) => Order::Throw(Point::try_from(aim)?),
        Wire::Strike(_) => Order::Strike,
        Wire::Open(name) => Order::Door { name, open: true },
        Wire::Close(name) => Order::Door { name, open: false },
        Wire::Use(_) => Order::Operate,
        Wire::SwitchOn(name) => Order::Lamp { name, is_lit: true },
        Wire::SwitchOff(name) => Order::Lamp { name, is_lit: false },
        Wire::Restart(_) => Order::Restart,
    };
    referee.obey(order)
}
