//! Draws the light and the fixtures, as they are or as one guard takes them to be.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::{Fixture, FixtureKind, Grid, MapView};
use posse_common::observation::MapBlock;
use posse_common::reply::MapReport;
use posse_common::spec::Invalid;
use posse_proto::v1::{self, Frame, Scene};

use super::canvas::Canvas;
use crate::palette::{PALETTE, Rgb, blend};

/// The map of `frame`, or else that of the guard whose report has `idea`.
pub(super) fn map_of(scene: &Scene, frame: &Frame, idea: Option<&MapReport>) -> Result<Arc<Grid>, Invalid> {
    let mut plan = scene.grid.clone().unwrap_or_default();
    let mut unusual = idea.map_or(&frame.unusual, |idea| &idea.unusual).clone();
    // A recording from before there were fixtures has its doors in its frames alone.
    if plan.fixtures.is_empty() {
        for v1::DoorState { name, x, y, width, height, open } in frame.doors.iter().cloned() {
            unusual.extend((!open).then(|| name.clone()));
            let kind = FixtureKind::RemoteDoor.name().to_owned();
            plan.fixtures.push(v1::Fixture { name, kind, x, y, width, height, ..v1::Fixture::default() });
        }
    }
    let mut view = MapView::new(Arc::new(plan.try_into()?));
    for name in &unusual {
        if let Some(id) = view.grid().fixture_named(name) {
            view.switch(id, !view.grid().fixtures()[id].usual_state());
        }
    }
    Ok(view.grid().clone())
}

/// Tints the floor by its light, smoothed between the centres of cells that light can pass between.
pub(super) fn light(canvas: &mut Canvas, grid: &Grid) {
    if !grid.has_darkness() {
        return;
    }
    let is_clear = |cell: Cell| grid.terrain(cell).transparency() > 0.0;
    canvas.shade(|point| {
        let own = point.cell();
        if !is_clear(own) {
            return (PALETTE.lamplight, 0.0);
        }
        let (dx, dy) = (point.x - own.centre().x, point.y - own.centre().y);
        let (across, down) = (dx.signum() as i32, dy.signum() as i32);
        let level = |cell: Cell| grid.light(if is_clear(cell) { cell } else { own });
        let row = |cell: Cell| level(cell) * (1.0 - dx.abs()) + level(cell.shifted(across, 0)) * dx.abs();
        (PALETTE.lamplight, 0.7 * (row(own) * (1.0 - dy.abs()) + row(own.shifted(0, down)) * dy.abs()))
    });
}

/// Draws every fixture, or only those on the ground that has been seen by a guard with no floor plan, which has `idea`.
pub(super) fn draw(canvas: &mut Canvas, grid: &Grid, idea: Option<&MapReport>) {
    let is_seen = idea.map(seen_cells);
    let is_known =
        |fixture: &Fixture| is_seen.as_ref().is_none_or(|is_seen| fixture.cells.cells().any(is_seen));
    for (id, fixture) in grid.fixtures().iter().enumerate().filter(|(_, fixture)| is_known(fixture)) {
        let (is_on, centre) = (grid.is_on(id), fixture.centre());
        let mark = (0.22 * canvas.scale).max(2.0);
        match &fixture.kind {
            FixtureKind::Door { .. } | FixtureKind::RemoteDoor => {
                panel(canvas, fixture.cells, PALETTE.door, if is_on { 0.25 } else { 1.0 });
                if matches!(fixture.kind, FixtureKind::Door { key: Some(_), .. }) {
                    canvas.disc(centre, mark + 1.5, PALETTE.background, 1.0);
                    canvas.disc(centre, mark, PALETTE.lock, 1.0);
                }
            }
            FixtureKind::Locker => {
                panel(canvas, fixture.cells, PALETTE.locker, if is_on { 0.3 } else { 1.0 });
                canvas.line(
                    &[centre.offset(90.0, 0.35), centre.offset(270.0, 0.35)],
                    PALETTE.background,
                    1.0,
                );
            }
            FixtureKind::Vent => vent(canvas, fixture),
            FixtureKind::Lamp { .. } if is_on => {
                canvas.disc(centre, 2.0 * mark, PALETTE.sight, 0.3);
                canvas.disc(centre, mark, PALETTE.light, 1.0);
            }
            FixtureKind::Lamp { .. } => canvas.ring(centre, mark, PALETTE.wall, 1.0),
            FixtureKind::Loot if is_on => canvas.disc(centre, mark, PALETTE.sight, 1.0),
            FixtureKind::Loot => {}
        }
    }
}

/// Hides the ground that a guard with no floor plan has yet to see.
pub(super) fn unseen(canvas: &mut Canvas, idea: &MapReport) {
    let is_seen = seen_cells(idea);
    canvas.shade(|point| (PALETTE.unseen, if is_seen(point.cell()) { 0.0 } else { 1.0 }));
}

fn seen_cells(idea: &MapReport) -> impl Fn(Cell) -> bool + use<> {
    let seen: BTreeMap<Cell, u64> = idea.seen.iter().copied().collect();
    move |cell| {
        let (corner, bit) = MapBlock::locate(cell);
        seen.get(&corner).is_some_and(|mask| mask & bit != 0)
    }
}

fn panel(canvas: &mut Canvas, CellBox { min, max }: CellBox, colour: Rgb, opacity: f32) {
    let [left, top, right, bottom] = [min.x, min.y, max.x + 1, max.y + 1].map(|edge| edge as f32);
    let corners = [[left, top], [right, top], [right, bottom], [left, bottom]].map(Point::from);
    canvas.polygon(&corners, colour, opacity);
}

fn vent(canvas: &mut Canvas, fixture: &Fixture) {
    panel(canvas, fixture.cells, PALETTE.vent, 1.0);
    for centre in fixture.cells.cells().map(Cell::centre) {
        for slat in [-0.25, 0.25].map(|by| centre.offset(0.0, by)) {
            let colour = blend(PALETTE.wall, PALETTE.light, 0.3);
            canvas.line(&[slat.offset(90.0, 0.35), slat.offset(270.0, 0.35)], colour, 0.9);
        }
    }
}
