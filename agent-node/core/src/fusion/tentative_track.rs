//! A tentative track: one sighting, which a later sighting may confirm and later non-detections may refute.
//!
//! The track follows nine hypotheses: that the target stayed, and that it left in each of eight directions. It is refuted
//! only if the non-detections are unlikely under nearly all of them, so a target that slips behind a wall refutes nothing.

use std::f32::consts::PI;

use posse_common::evidence::Patch;
use posse_common::geometry::{CellBox, Point};
use posse_common::grid::Grid;
use posse_common::ids::{TargetId, Tick};
use posse_common::particles::Particles;
use posse_common::sensor::Footprint;
use posse_common::units::Scale;

use crate::constants::{CLEARED_RADIUS, SHARP_SIGHTING, TRACK_LIFETIME};
use crate::event::Source;
use crate::filter::ParticleFilter;
use crate::snapshot::stored::{self, Standing};

const HYPOTHESES: usize = 9;
/// The mean likelihood below which the sighting is refuted. It is under 1/9, so one open hypothesis keeps the track.
const REFUTED_BELOW: f32 = 0.1;
/// A sighting with a background above this admits that it may be false, and is not held against its source.
const MAX_BACKGROUND: f32 = 1e-3;
/// A footprint is about this many times as wide as the error of its sighting.
const FOOTPRINT_WIDTHS: f32 = 6.0;
/// The probability that the target is somewhere that the particles have ruled out.
const UNSAMPLED_SHARE: f32 = 0.01;
/// Two sightings agree within this many times the distance that their errors and the target's motion explain.
const GATE: f32 = 1.5;

/// What a sighting claims: that the target was almost surely near one place.
#[derive(Clone, Debug)]
pub(crate) struct Claimed {
    pub(super) source: Source,
    target: TargetId,
    tick: Tick,
    place: Point,
    /// The error of the place, in cells.
    error: f32,
    /// The likelihood far from the place, which the source's known false alarms explain.
    background: f32,
}

impl Claimed {
    /// The claim of one of the guard's own readings, unless the reading is vague or admits doubt.
    pub(crate) fn of_reading(
        source: Source,
        target: TargetId,
        tick: Tick,
        footprint: Footprint,
        scale: Scale,
    ) -> Option<Self> {
        let CellBox { min, max } = footprint.bounds;
        let place =
            Point::new(min.centre().x.midpoint(max.centre().x), min.centre().y.midpoint(max.centre().y));
        let error = error_of(footprint.bounds.area(), footprint.background, scale)?;
        Some(Self { source, target, tick, place, error, background: footprint.background })
    }

    /// The same for a peer's patch. A tip-off that the peer passes on is not the peer's claim.
    pub(crate) fn of_patch(
        source: Source,
        target: TargetId,
        tick: Tick,
        patch: &Patch,
        scale: Scale,
    ) -> Option<Self> {
        let (best, _) = patch.tiles.iter().min_by_key(|(_, level)| *level).filter(|_| !patch.is_tip)?;
        let background = libm::expf(-patch.background.nats());
        let area = patch.tiles.len() * usize::from(patch.side).pow(2);
        let error = error_of(area, background, scale)?;
        Some(Self { source, target, tick, place: best.cells(patch.side).min.centre(), error, background })
    }
}

fn error_of(area: usize, background: f32, scale: Scale) -> Option<f32> {
    (area <= scale.area(SHARP_SIGHTING) && background <= MAX_BACKGROUND)
        .then(|| (area as f32).sqrt() / FOOTPRINT_WIDTHS)
}

#[derive(Clone, Debug)]
pub(super) struct TentativeTrack {
    claimed: Claimed,
    standing: Standing,
    /// The probability that the sighting was false, by the source's own model and the belief before it.
    admitted_doubt: f32,
    /// The likelihood of the later non-detections under each hypothesis.
    likelihoods: [f32; HYPOTHESES],
}

impl TentativeTrack {
    /// `prior` is the belief before the sighting.
    pub(super) fn new(claimed: Claimed, standing: Standing, prior: &Particles, grid: &Grid) -> Self {
        let Claimed { place, error, background, .. } = claimed;
        let unsampled = UNSAMPLED_SHARE * PI * error * error / grid.play_cell_count() as f32;
        let mass = prior.mass_where(|point| point.distance(place) <= error) + unsampled;
        let admitted_doubt = background / (background + mass).max(f32::MIN_POSITIVE);
        Self { claimed, standing, admitted_doubt, likelihoods: [1.0; HYPOTHESES] }
    }

    pub(super) fn admitted_doubt(&self) -> f32 {
        self.admitted_doubt
    }

    pub(super) fn standing(&self) -> Standing {
        self.standing
    }

    pub(super) fn source(&self) -> &Source {
        &self.claimed.source
    }

    pub(super) fn has_expired(&self, filter: &ParticleFilter) -> bool {
        filter.tick().since(self.claimed.tick) > filter.scale().timeout(TRACK_LIFETIME)
    }

    /// Whether less than half of the track's lifetime has passed.
    pub(super) fn is_recent(&self, filter: &ParticleFilter) -> bool {
        2 * filter.tick().since(self.claimed.tick) < filter.scale().timeout(TRACK_LIFETIME)
    }

    /// Whether the sighting was of `target`, and no later than `tick`.
    pub(super) fn precedes(&self, target: TargetId, tick: Tick) -> bool {
        self.claimed.target == target && self.claimed.tick <= tick
    }

    /// Whether `other` is another sighting that the same target could have caused.
    pub(super) fn agrees_with(&self, other: &Claimed, filter: &ParticleFilter) -> bool {
        let own = &self.claimed;
        let is_another = own.target == other.target && (own.tick != other.tick || own.source != other.source);
        is_another
            && own.place.distance(other.place) <= GATE * (other.error + self.radius_at(other.tick, filter))
    }

    /// Multiplies in non-detections up to `tick`, and returns whether the sighting is now refuted.
    pub(super) fn is_refuted_by(
        &mut self,
        tick: Tick,
        filter: &ParticleFilter,
        grid: &Grid,
        likelihood: impl Fn(Point) -> f32,
    ) -> bool {
        let (place, radius) = (self.claimed.place, self.radius_at(tick, filter));
        let departures = (0..HYPOTHESES - 1).map(|direction| place.offset(45.0 * direction as f32, radius));
        for (hypothesis, point) in self.likelihoods.iter_mut().zip([place].into_iter().chain(departures)) {
            // A target cannot be inside a wall, or have come through one.
            let is_possible = grid.is_in_play(point.cell())
                && (!grid.is_walkable(place.cell()) || grid.is_clear(place, point));
            *hypothesis *= if is_possible {
                likelihood(point)
            } else if grid.is_in_play(place.cell()) {
                likelihood(place)
            } else {
                0.0
            };
        }
        self.likelihood() < REFUTED_BELOW
    }

    /// The likelihood of the non-detections since the sighting, if the sighting was genuine.
    pub(super) fn likelihood(&self) -> f32 {
        self.likelihoods.iter().sum::<f32>() / HYPOTHESES as f32
    }

    /// How far from the claimed place the target typically is at `tick`, taking its motion as a diffusion.
    fn radius_at(&self, tick: Tick, filter: &ParticleFilter) -> f32 {
        let distance = filter.scale().cells(CLEARED_RADIUS);
        let elapsed = tick.0.abs_diff(self.claimed.tick.0) as f32;
        self.claimed.error + distance * (elapsed / filter.motion().ticks_to_stray(distance)).sqrt()
    }

    pub(super) fn save(&self) -> stored::TentativeTrack {
        let Self { claimed, standing, admitted_doubt, likelihoods } = self.clone();
        let Claimed { source, target, tick, place, error, background } = claimed;
        stored::TentativeTrack {
            source,
            target,
            tick,
            place,
            error,
            background,
            standing,
            admitted_doubt,
            likelihoods,
        }
    }

    pub(super) fn restore(stored: stored::TentativeTrack) -> Self {
        let stored::TentativeTrack {
            source,
            target,
            tick,
            place,
            error,
            background,
            standing,
            admitted_doubt,
            likelihoods,
        } = stored;
        let claimed = Claimed { source, target, tick, place, error, background };
        Self { claimed, standing, admitted_doubt: admitted_doubt.clamp(0.0, 1.0), likelihoods }
    }
}
