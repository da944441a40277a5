//! What a guard sends the world.

use posse_common::geometry::Point;
use posse_common::ids::{ObjectId, Tick, check_name};
use posse_common::limits::{MAX_LAYERS, MAX_PARTICLES, MAX_PARTS};
use posse_common::particles::Particles;
use posse_common::reply::{Action, Counters, Deed, LayerReport, Reply, Report};
use posse_common::spec::{Invalid, parse, within};

use super::{all, bounded, names, optional};
use crate::v1;

impl From<(Tick, &Reply)> for v1::Reply {
    fn from((tick, reply): (Tick, &Reply)) -> Self {
        Self {
            tick: tick.0,
            action: Some((&reply.action).into()),
            counters: Some(reply.counters.into()),
            digest: reply.digest,
            report: reply.report.as_ref().map(Into::into),
        }
    }
}

impl TryFrom<v1::Reply> for Reply {
    type Error = Invalid;

    fn try_from(wire: v1::Reply) -> Result<Self, Invalid> {
        Ok(Self {
            action: wire.action.unwrap_or_default().into(),
            counters: wire.counters.unwrap_or_default().into(),
            digest: wire.digest,
            report: optional("report", wire.report)?,
        })
    }
}

impl From<&Action> for v1::Action {
    fn from(action: &Action) -> Self {
        let deed = match &action.deed {
            Some(Deed::PickUp(object)) => Some(v1::action::Deed::PickUp(object.0)),
            Some(Deed::Revive(guard)) => Some(v1::action::Deed::Revive(guard.to_string())),
            _ => None,
        };
        Self { move_to: action.move_to.map(Into::into), face: action.face, deed, bark: action.bark.clone() }
    }
}

impl From<v1::Action> for Action {
    /// Whatever part of an action is impossible is ignored, here or by the world.
    fn from(wire: v1::Action) -> Self {
        let mut action = Self::new(wire.move_to.map(|to| Point::new(to.x, to.y)), wire.face);
        action.deed = wire.deed.and_then(|deed| match deed {
            v1::action::Deed::PickUp(object) => Some(Deed::PickUp(ObjectId(object))),
            v1::action::Deed::Revive(guard) => guard.parse().ok().map(Deed::Revive),
        });
        action.bark = wire.bark.filter(|cue| check_name(cue).is_ok());
        action
    }
}

macro_rules! convert_counters {
    ($($field:ident),*) => {
        impl From<Counters> for v1::Counters {
            fn from(counters: Counters) -> Self {
                Self { $($field: counters.$field),* }
            }
        }

        impl From<v1::Counters> for Counters {
            fn from(wire: v1::Counters) -> Self {
                let mut counters = Self::default();
                $(counters.$field = wire.$field;)*
                counters
            }
        }
    };
}
convert_counters!(belief_messages, belief_bytes, transfers, stale_messages, lost_messages, dropped_messages);

impl From<&Report> for v1::Report {
    fn from(report: &Report) -> Self {
        Self {
            layers: all(&report.layers),
            goal: report.goal.map(Into::into),
            claim: report.claim.map(Into::into),
            alert: report.alert.to_string(),
            particles: report.particles.as_ref().map(Into::into),
        }
    }
}

impl TryFrom<v1::Report> for Report {
    type Error = Invalid;

    fn try_from(wire: v1::Report) -> Result<Self, Invalid> {
        let mut report = Report::default();
        report.layers = bounded("layers", wire.layers, MAX_LAYERS)?;
        report.goal = optional("goal", wire.goal)?;
        report.claim = optional("claim", wire.claim)?;
        report.alert = parse(wire.alert.into()).unwrap_or_default();
        report.particles = optional("particles", wire.particles)?;
        Ok(report)
    }
}

impl From<&LayerReport> for v1::LayerReport {
    fn from(layer: &LayerReport) -> Self {
        Self {
            name: layer.name.clone(),
            won: names(&layer.won),
            reason: layer.reason.clone(),
            parts: all(&layer.parts),
        }
    }
}

impl TryFrom<v1::LayerReport> for LayerReport {
    type Error = Invalid;

    /// An effector that this build does not know is left out.
    fn try_from(wire: v1::LayerReport) -> Result<Self, Invalid> {
        let mut report = Self::default();
        (report.name, report.reason) = (wire.name, wire.reason);
        report.won = wire.won.into_iter().filter_map(|effector| parse(effector.into()).ok()).collect();
        report.parts = bounded("parts", wire.parts, MAX_PARTS)?;
        report.parts.iter_mut().for_each(|part| part.parts.clear());
        Ok(report)
    }
}

impl From<&Particles> for v1::Particles {
    fn from(particles: &Particles) -> Self {
        Self {
            xs: particles.xs().to_vec(),
            ys: particles.ys().to_vec(),
            weights: particles.weights().to_vec(),
        }
    }
}

impl TryFrom<v1::Particles> for Particles {
    type Error = Invalid;

    fn try_from(v1::Particles { xs, ys, weights }: v1::Particles) -> Result<Self, Invalid> {
        within("the length of xs", xs.len(), 0..=MAX_PARTICLES)?;
        if ys.len() != xs.len() || weights.len() != xs.len() {
            return Err(Invalid::new("the columns differ in length"));
        }
        if !xs.iter().chain(&ys).chain(&weights).all(|value| value.is_finite()) {
            return Err(Invalid::new("a value is not finite"));
        }
        Ok(xs.into_iter().zip(ys).map(|(x, y)| Point::new(x, y)).zip(weights).collect())
    }
}
