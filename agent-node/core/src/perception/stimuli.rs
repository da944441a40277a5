//! Turns detections, fallen peers and peers' beliefs into stimuli, each with a place.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::observation::{Observation, Reading};
use posse_common::particles::Particles;
use posse_common::sensor::{Sensor, Vantage};
use posse_common::stimulus::{Stimulus, StimulusKind};
use posse_common::team::Alert;

use super::outlook::{Outlook, nearest_to_mean};

/// A peer's belief is taken for a sighting if it makes the guard's own this sharp.
const SHARP_AS_A_SIGHTING: f32 = 0.5;
/// It is taken for something suspicious from this sharpness.
const SHARP_AS_A_SIGNAL: f32 = 0.2;

/// Something that the guard itself perceived in this tick, before it has judged how much that matters.
pub(crate) struct Percept {
    pub(crate) kind: StimulusKind,
    pub(crate) at: Point,
    pub(crate) fallen: Option<GuardId>,
}

impl Percept {
    pub(crate) fn new(kind: StimulusKind, at: Point) -> Self {
        Self { kind, at, fallen: None }
    }

    /// A detection, which `belief` already includes. It is a glimpse while `gain` times its meter is below 1.
    pub(crate) fn of_detection(
        reading: &Reading,
        (sensor, vantage): (&dyn Sensor, Vantage<'_>),
        belief: &Particles,
        observation: &Observation,
        gain: f32,
    ) -> Self {
        let mut meters = observation.awareness.iter();
        let meter = meters.find(|meter| meter.sensor == reading.sensor && meter.target == reading.target);
        let kind = match sensor.stimulus() {
            StimulusKind::Sighting if meter.is_some_and(|meter| gain * meter.level < 1.0) => {
                StimulusKind::Glimpse
            }
            kind => kind,
        };
        Self::new(kind, locate(sensor, vantage, &reading.values, belief))
    }
}

/// The middle of the belief that explains a reading. That serves any sensor, whatever its numbers mean.
fn locate(sensor: &dyn Sensor, vantage: Vantage<'_>, values: &[f32], belief: &Particles) -> Point {
    let footprint = sensor.footprint(vantage, values);
    let near: Particles = belief.within(footprint.bounds).collect();
    let mut scores = vec![0.0; near.len()];
    sensor.score(vantage, values, near.xs(), near.ys(), &mut scores);
    let explained = near
        .iter()
        .zip(&scores)
        .map(|((point, weight), score)| (point, weight * (score - footprint.background)));
    nearest_to_mean(explained).unwrap_or(vantage.pose.position)
}

/// The report that a belief amounts to, just after a message from a `peer` that raises no alarms of its own.
pub(crate) fn infer_report(outlook: &Outlook<'_>, peer: &GuardId, now: Tick) -> Option<Stimulus> {
    let (kind, alert) = match outlook.sharpness() {
        sharpness if sharpness >= SHARP_AS_A_SIGHTING => (StimulusKind::Sighting, Alert::Chasing),
        sharpness if sharpness >= SHARP_AS_A_SIGNAL => (StimulusKind::Signal, Alert::Suspicious),
        _ => return None,
    };
    Some(Stimulus::new(kind, alert, outlook.peak()?.position, now, peer.clone()))
}

/// The fallen peers that are no longer news. The list outlasts a round, as a body may.
#[derive(Debug, Default)]
pub(crate) struct KnownBodies(Vec<GuardId>);

impl KnownBodies {
    /// Records that `guard` has fallen, and returns whether that is news.
    pub(crate) fn insert(&mut self, guard: &GuardId) -> bool {
        let is_news = !self.contains(guard);
        if is_news {
            // A peer can name bodies that do not exist, and those must not crowd out real ones.
            if self.0.len() >= MAX_GUARDS {
                self.0.remove(0);
            }
            self.0.push(guard.clone());
        }
        is_news
    }

    pub(crate) fn contains(&self, guard: &GuardId) -> bool {
        self.0.contains(guard)
    }

    /// Forgets the guards that are on their feet again.
    pub(crate) fn forget(&mut self, is_up: impl Fn(&GuardId) -> bool) {
        self.0.retain(|guard| !is_up(guard));
    }

    pub(crate) fn save(&self) -> Vec<GuardId> {
        self.0.clone()
    }

    pub(crate) fn restore(stored: Vec<GuardId>) -> Self {
        Self(stored)
    }
}
