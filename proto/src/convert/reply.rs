//! What a guard sends the world.

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::limits::{MAX_LAYERS, MAX_PARTICLES};
use posse_common::particles::Particles;
use posse_common::reply::{Action, Counters, LayerReport, Reply, Report};
use posse_common::spec::{Invalid, parse, within};

use super::{all, bounded, names};
use crate::v1;

impl From<(Tick, &Reply)> for v1::Reply {
    fn from((tick, reply): (Tick, &Reply)) -> Self {
        Self {
            tick: tick.0,
            action: Some(v1::Action {
                move_to: reply.action.move_to.map(Into::into),
                face: reply.action.face,
            }),
            counters: Some(reply.counters.into()),
            digest: reply.digest,
            report: reply.report.as_ref().map(Into::into),
        }
    }
}

impl TryFrom<v1::Reply> for Reply {
    type Error = Invalid;

    /// The action is taken as it comes: the world ignores whatever part of it is impossible.
    fn try_from(wire: v1::Reply) -> Result<Self, Invalid> {
        let action = wire.action.unwrap_or_default();
        Ok(Self {
            action: Action::new(action.move_to.map(|to| Point::new(to.x, to.y)), action.face),
            counters: wire.counters.unwrap_or_default().into(),
            digest: wire.digest,
            report: wire.report.map(Report::try_from).transpose().map_err(|bad| bad.under("report"))?,
        })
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
            particles: report.particles.as_ref().map(Into::into),
        }
    }
}

impl TryFrom<v1::Report> for Report {
    type Error = Invalid;

    fn try_from(wire: v1::Report) -> Result<Self, Invalid> {
        let mut report = Report::default();
        report.layers = bounded("layers", wire.layers, MAX_LAYERS)?;
        report.goal = wire.goal.map(Point::try_from).transpose().map_err(|bad| bad.under("goal"))?;
        report.particles =
            wire.particles.map(Particles::try_from).transpose().map_err(|bad| bad.under("particles"))?;
        Ok(report)
    }
}

impl From<&LayerReport> for v1::LayerReport {
    fn from(layer: &LayerReport) -> Self {
        Self { name: layer.name.clone(), won: names(&layer.won), reason: layer.reason.clone() }
    }
}

impl TryFrom<v1::LayerReport> for LayerReport {
    type Error = Invalid;

    /// An effector that this build does not know is left out.
    fn try_from(wire: v1::LayerReport) -> Result<Self, Invalid> {
        let won = wire.won.into_iter().filter_map(|effector| parse(effector.into()).ok()).collect();
        Ok(Self { name: wire.name, won, reason: wire.reason })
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
