//! The light field: how brightly each cell is lit, and how well that lets a guard make out a body there.
//!
//! A cell's light is its painted or ambient level plus, for each lit lamp,
//! `brightness * visibility * (1 - (distance / radius)²)`, up to 1.

use super::Grid;
use super::fixture::{Fixture, FixtureKind};
use crate::geometry::{Cell, CellBox, Point};
use crate::units::Metres;

/// Darkness hides nobody who is this near.
const FELT_WITHIN: Metres = Metres(1.0);
/// From this distance, darkness hides as well as it can.
const HIDDEN_BEYOND: Metres = Metres(3.0);
/// The table holds percentages.
pub(super) const FULL_LIGHT: u8 = 100;

impl Grid {
    /// The light in `cell`, from 0 to 1.
    #[inline]
    pub fn light(&self, cell: Cell) -> f32 {
        f32::from(self.light_percent(cell)) / 100.0
    }

    /// The light in `cell`, in percent.
    #[inline]
    #[doc(hidden)]
    pub fn light_percent(&self, cell: Cell) -> u8 {
        let level = self.light.as_ref().zip(self.index(cell));
        level.map_or(FULL_LIGHT, |(levels, index)| levels[index])
    }

    /// Whether any cell may be less than fully lit.
    pub fn has_darkness(&self) -> bool {
        self.light.is_some()
    }

    /// How well the light lets an eye make out a body at `point`, from 0 to 1. Only the light at the body counts, so
    /// darkness does not hide a lit room behind it.
    #[inline]
    pub fn conspicuity(&self, eye: Point, point: Point) -> f32 {
        let light = self.light(point.cell());
        if light == 1.0 {
            return 1.0;
        }
        let (near, far) = (self.scale.cells(FELT_WITHIN), self.scale.cells(HIDDEN_BEYOND));
        let nearness = ((far - eye.distance(point)) / (far - near)).clamp(0.0, 1.0);
        light + (1.0 - light) * nearness
    }

    /// Sets the light in one cell, for a guard that knows of no lamps and goes by what it has seen.
    pub(super) fn set_light_percent(&mut self, cell: Cell, percent: u8) {
        if let Some(index) = self.index(cell).filter(|_| percent != self.light_percent(cell)) {
            let cells = self.terrain.len();
            self.light.get_or_insert_with(|| vec![FULL_LIGHT; cells].into()).set(index, percent);
        }
    }

    /// Works out the light again wherever a lamp's shadows may have moved because the cells of `changed` did.
    pub(super) fn repair_shadows(&mut self, changed: CellBox) {
        if self.light.is_none() {
            return;
        }
        let reaching = self.lit_lamps().map(lit_box).filter(|lit| lit.intersection(changed).area() > 0);
        if let Some(area) = reaching.reduce(CellBox::union) {
            self.repair_light(area);
        }
    }

    pub(super) fn repair_light(&mut self, area: CellBox) {
        let Some(mut table) = self.light.take() else { return };
        let area = area.intersection(self.bounds());
        for (cell, level) in area.cells().zip(self.light_in(area)) {
            table.set(self.bounds().offset_of(cell), level);
        }
        self.light = Some(table);
    }

    /// The light in each cell of `area`, in percent and in row-major order.
    pub(super) fn light_in(&self, area: CellBox) -> Vec<u8> {
        let mut levels = vec![self.lighting.ambient; area.area()];
        for &(region, level) in &self.lighting.regions {
            for cell in region.intersection(area).cells() {
                levels[area.offset_of(cell)] = level;
            }
        }
        for lamp in self.lit_lamps() {
            let FixtureKind::Lamp { radius, brightness, .. } = lamp.kind else { continue };
            for cell in lit_box(lamp).intersection(area).cells() {
                let falloff = 1.0 - cell.centre().distance_squared(lamp.centre()) / (radius * radius);
                if falloff > 0.0 {
                    levels[area.offset_of(cell)] +=
                        brightness * falloff * self.visibility(lamp.cells.min, cell);
                }
            }
        }
        levels.into_iter().map(|level| (100.0 * level.min(1.0)).round() as u8).collect()
    }

    fn lit_lamps(&self) -> impl Iterator<Item = &Fixture> {
        let lit = self.fixtures.list().iter().zip(&self.states).filter(|(_, is_on)| **is_on);
        lit.map(|(fixture, _)| fixture).filter(|fixture| matches!(fixture.kind, FixtureKind::Lamp { .. }))
    }
}

/// The cells that a lamp can light.
pub(super) fn lit_box(fixture: &Fixture) -> CellBox {
    match fixture.kind {
        FixtureKind::Lamp { radius, .. } => CellBox::around(fixture.centre(), radius),
        _ => fixture.cells,
    }
}
