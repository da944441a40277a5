//! A belief as layers see it: the particles, and summaries that are worked out at most once a tick.

use std::cell::OnceCell;

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::{Grid, SectorId, SectorMasses};
use posse_common::motion::{Course, MotionModel};
use posse_common::particles::Particles;
use posse_common::settings::BeliefSettings;

use crate::constants::PEAK_RADIUS;
use crate::filter::ParticleFilter;

/// One belief, read-only.
#[derive(Debug)]
pub struct Outlook<'a> {
    grid: &'a Grid,
    filter: &'a ParticleFilter,
    /// In cells.
    peak_radius: f32,
    masses: OnceCell<SectorMasses>,
    peak: OnceCell<Option<Peak>>,
}

/// The place where a belief is densest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// A particle's position, and so never inside a wall.
    pub position: Point,
    /// The share of the belief within `belief.peak_radius`.
    pub mass: f32,
}

impl<'a> Outlook<'a> {
    /// The belief of `filter`, which is on `grid`.
    pub fn new(grid: &'a Grid, filter: &'a ParticleFilter, settings: &BeliefSettings) -> Self {
        let peak_radius = settings.peak_radius.unwrap_or(grid.scale().cells(PEAK_RADIUS));
        Self { grid, filter, peak_radius, masses: OnceCell::new(), peak: OnceCell::new() }
    }

    /// The mass of the peak, rescaled so that a uniform belief has 0 even on a small map, and a certain one has 1.
    pub(super) fn sharpness(&self) -> f32 {
        let disc = std::f32::consts::PI * self.peak_radius * self.peak_radius;
        let uniform = (disc / self.grid.play_cell_count() as f32).min(0.9);
        self.peak().map_or(0.0, |peak| (peak.mass - uniform) / (1.0 - uniform))
    }

    /// The motion model that the guard assumes for this target.
    pub fn motion(&self) -> &dyn MotionModel {
        self.filter.motion()
    }

    /// The ticks since a sighting or a peer's silence shaped the belief, if one has in the last 3 s.
    pub fn lead_age(&self) -> Option<u64> {
        self.filter.lead_age()
    }

    /// The particles, whose weights sum to 1.
    pub fn particles(&self) -> &Particles {
        self.filter.particles()
    }

    /// The share of the belief in each sector of the map.
    pub fn masses(&self) -> &SectorMasses {
        self.masses.get_or_init(|| self.particles().mass_by_sector(self.grid))
    }

    /// The mode of the belief. The mean would not do, since between two modes it lies where the target is unlikely to
    /// be.
    pub fn peak(&self) -> Option<Peak> {
        *self.peak.get_or_init(|| {
            let (densest, _) = self.masses().heaviest()?;
            let start = self.centre_of(densest)?;
            let near = |centre: Point| {
                self.particles().select(CellBox::around(centre, self.peak_radius), |point| {
                    point.distance_squared(centre) <= self.peak_radius * self.peak_radius
                })
            };
            let position = nearest_to_mean(near(start).iter().copied())?;
            Some(Peak {
                position,
                mass: near(position).iter().map(|&(_, weight)| f64::from(weight)).sum::<f64>() as f32,
            })
        })
    }

    /// The route that the target is expected to take from the peak, if the belief there agrees on a goal.
    pub fn course(&self) -> Option<Course> {
        self.motion().forecast(self.grid, self.particles(), self.peak()?.position, self.peak_radius)
    }

    /// The particle nearest to the centre of the mass in one sector.
    pub fn centre_of(&self, sector: SectorId) -> Option<Point> {
        let is_in_sector = |point: Point| self.grid.sector_at(point.cell()) == Some(sector);
        nearest_to_mean(
            self.particles().select(self.grid.sectors().block(sector), is_in_sector).iter().copied(),
        )
    }
}

/// The particle nearest to the weighted mean of `members`.
pub(super) fn nearest_to_mean(members: impl Iterator<Item = (Point, f32)> + Clone) -> Option<Point> {
    let members = members.filter(|&(_, weight)| weight > 0.0);
    let mut x = 0.0;
    let mut y = 0.0;
    let mut mass = 0.0;
    for (point, weight) in members.clone() {
        x += point.x * weight;
        y += point.y * weight;
        mass += weight;
    }
    let mean = Point::new(x / mass, y / mass);
    members.map(|(point, _)| point).min_by_key(|point| point.distance_squared(mean).to_bits())
}
