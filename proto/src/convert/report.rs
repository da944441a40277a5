//! Wire conversions for the reports and notes that a guard adds to its reply for observers.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::{MAX_LAYERS, MAX_PARTICLES, MAX_PARTS, MAX_PLACES, MAX_TARGETS, SKETCH_PARTICLES};
use posse_common::particles::Particles;
use posse_common::reply::{BeliefReport, LayerReport, MessageNote, Note, Origin, Report};
use posse_common::sketch::Sketch;
use posse_common::spec::{Invalid, clipped, length_within, parse, within};

use super::{all, bounded, map, names, optional};
use crate::v1;

fn name_of(peer: Option<&GuardId>) -> String {
    peer.map(GuardId::to_string).unwrap_or_default()
}

impl From<&Report> for v1::Report {
    fn from(report: &Report) -> Self {
        Self {
            layers: all(&report.layers),
            goal: report.goal.map(Into::into),
            claim: report.claim.map(Into::into),
            alert: report.alert.to_string(),
            awareness: report.awareness,
            stimulus: report.stimulus.map(|kind| kind.to_string()).unwrap_or_default(),
            responding: report.is_responding,
            call: report.call,
            particles: report.particles.as_ref().map(Into::into),
            beliefs: all(&report.beliefs),
            tau: report.tau,
            trust: report.trust,
            unusual: report.map.unusual.clone(),
            seen: map::pack_seen(&report.map.seen),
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
        within("awareness", wire.awareness, 0.0..=1.0)?;
        within("call", wire.call.unwrap_or(0.0), 0.0..=1.0)?;
        report.awareness = wire.awareness;
        report.stimulus = parse(wire.stimulus.into()).ok();
        report.is_responding = wire.responding;
        report.call = wire.call;
        report.particles = optional("particles", wire.particles)?;
        report.beliefs = bounded("beliefs", wire.beliefs, MAX_TARGETS)?;
        within("tau", wire.tau, 0.0..=1.0)?;
        within("trust", wire.trust, 0.0..=1.0)?;
        report.tau = wire.tau;
        report.trust = wire.trust;
        report.map = map::map_report(wire.unusual, &wire.seen)?;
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
            places: layer.places.iter().take(MAX_PLACES).map(|&place| place.into()).collect(),
            origin: layer.origin.as_ref().map(|origin| v1::Origin {
                event: origin.event.clone(),
                peer: name_of(origin.peer.as_ref()),
                tick: origin.tick.0,
            }),
        }
    }
}

impl TryFrom<v1::LayerReport> for LayerReport {
    type Error = Invalid;

    /// An effector that this build does not know is left out.
    fn try_from(wire: v1::LayerReport) -> Result<Self, Invalid> {
        let mut report = Self::default();
        report.name = clipped(wire.name);
        report.reason = clipped(wire.reason);
        report.places = bounded("places", wire.places, MAX_PLACES)?;
        report.origin = wire
            .origin
            .map(|origin| Origin::new(clipped(origin.event), origin.peer.parse().ok(), Tick(origin.tick)));
        length_within("won", wire.won.len(), 0..=MAX_PARTS)?;
        report.won = wire.won.into_iter().filter_map(|effector| parse(effector.into()).ok()).collect();
        report.parts = bounded("parts", wire.parts, MAX_PARTS)?;
        for part in &mut report.parts {
            part.parts.clear();
        }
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
        length_within("xs", xs.len(), 0..=MAX_PARTICLES)?;
        if ys.len() != xs.len() || weights.len() != xs.len() {
            return Err(Invalid::new("the columns differ in length"));
        }
        if !xs.iter().chain(&ys).chain(&weights).all(|value| value.is_finite()) {
            return Err(Invalid::new("a value is not finite"));
        }
        Ok(xs.into_iter().zip(ys).map(|(x, y)| Point::new(x, y)).zip(weights).collect())
    }
}

impl From<&BeliefReport> for v1::BeliefReport {
    fn from(belief: &BeliefReport) -> Self {
        let Sketch { per_cell, columns, gaps } = belief.sketch.clone();
        Self { target: belief.target.0, surprise: belief.surprise, per_cell, columns, gaps }
    }
}

impl TryFrom<v1::BeliefReport> for BeliefReport {
    type Error = Invalid;

    fn try_from(wire: v1::BeliefReport) -> Result<Self, Invalid> {
        length_within("gaps", wire.gaps.len(), 0..=SKETCH_PARTICLES)?;
        within("per_cell", wire.per_cell, 1..=u32::MAX)?;
        within("columns", wire.columns, 1..=u32::MAX)?;
        within("surprise", wire.surprise, 0.0..=f32::MAX)?;
        let mut belief = Self::default();
        belief.target = TargetId(wire.target);
        belief.surprise = wire.surprise;
        belief.sketch = Sketch { per_cell: wire.per_cell, columns: wire.columns, gaps: wire.gaps };
        Ok(belief)
    }
}

impl From<&Note> for v1::Note {
    fn from(note: &Note) -> Self {
        Self {
            event: note.event.clone(),
            peer: name_of(note.peer.as_ref()),
            id: note.id.clone(),
            subject: note.subject.clone(),
            detail: note.detail.clone(),
            message: note.message.as_deref().map(Into::into),
        }
    }
}

impl TryFrom<v1::Note> for Note {
    type Error = Invalid;

    fn try_from(wire: v1::Note) -> Result<Self, Invalid> {
        let mut note = Self::default();
        note.event = clipped(wire.event);
        note.id = clipped(wire.id);
        note.peer = wire.peer.parse().ok();
        note.subject = clipped(wire.subject);
        note.detail = clipped(wire.detail);
        note.message = wire.message.map(|message| Box::new(message.into()));
        Ok(note)
    }
}

impl From<&MessageNote> for v1::MessageNote {
    fn from(note: &MessageNote) -> Self {
        Self {
            kind: note.kind.clone(),
            payload: note.payload.clone(),
            bytes: note.bytes,
            age: note.age,
            copy: note.copy,
            request: note.request.clone(),
            repeat: note.repeat,
            origin: name_of(note.origin.as_ref()),
            since: note.since,
        }
    }
}

impl From<v1::MessageNote> for MessageNote {
    fn from(wire: v1::MessageNote) -> Self {
        let mut note = Self::default();
        note.kind = clipped(wire.kind);
        note.payload = clipped(wire.payload);
        note.bytes = wire.bytes;
        note.age = wire.age;
        note.copy = wire.copy;
        note.request = clipped(wire.request);
        note.repeat = wire.repeat;
        note.origin = wire.origin.parse().ok();
        note.since = wire.since;
        note
    }
}
