//! Making a level.

use std::ffi::c_char;

use posse_squad::Level;

use crate::handles::{LEVELS, PosseLevel};
use crate::pointers::{list, output, text, write_list};
use crate::status::{Failure, PosseStatus, guarded};
use crate::types::{PosseVec2, to_points};

unsafe fn create(level: *mut PosseLevel, build: impl FnOnce() -> Result<Level, Failure>) -> PosseStatus {
    guarded(|| {
        let level = unsafe { output(level, "level") }?;
        level.write(LEVELS.add(build()?));
        Ok(())
    })
}

/// Makes a level from a text map: `#` is wall, `.` floor, `~` glass, and `1` to `9` foliage. Each character is `cell` metres
/// wide. The first is at the origin, and y grows from each line to the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_level_from_text(
    map: *const c_char,
    cell: f32,
    level: *mut PosseLevel,
) -> PosseStatus {
    unsafe { create(level, || Ok(Level::from_text(text(map, "map")?, cell)?)) }
}

/// The same, from `columns * rows` bytes, row by row. Any but 0 is wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_level_from_cells(
    columns: u32,
    rows: u32,
    cells: *const u8,
    cell: f32,
    level: *mut PosseLevel,
) -> PosseStatus {
    let build = || {
        let cells = unsafe { list(cells, (columns as usize).saturating_mul(rows as usize), "cells") }?;
        let is_wall: Vec<bool> = cells.iter().map(|&byte| byte != 0).collect();
        Ok(Level::from_cells(columns, rows, &is_wall, cell)?)
    };
    unsafe { create(level, build) }
}

/// Makes a level that is floor from `min` to `max`, except for the walls. Wall i has the next `sizes[i]` of `points`. It is a
/// solid polygon, or a line if it has two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_level_from_walls(
    min: PosseVec2,
    max: PosseVec2,
    points: *const PosseVec2,
    point_count: usize,
    sizes: *const u32,
    wall_count: usize,
    cell: f32,
    level: *mut PosseLevel,
) -> PosseStatus {
    let build = || {
        let points = to_points(unsafe { list(points, point_count, "points") }?);
        let sizes = unsafe { list(sizes, wall_count, "sizes") }?;
        let total: u64 = sizes.iter().copied().map(u64::from).sum();
        if total != point_count as u64 {
            return Err(Failure::invalid(format!(
                "`sizes` add up to {total}, and there are {point_count} points"
            )));
        }
        let mut rest = &points[..];
        let walls: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off(..size as usize)).collect();
        Ok(Level::from_walls(min.into(), max.into(), &walls, cell)?)
    };
    unsafe { create(level, build) }
}

/// Makes a level that is floor on a navmesh, each of whose triangles is three of `indices` into `vertices`. The floor is
/// widened by the `agent_radius` with which the mesh was baked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_level_from_navmesh(
    vertices: *const PosseVec2,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    agent_radius: f32,
    cell: f32,
    level: *mut PosseLevel,
) -> PosseStatus {
    let build = || {
        let vertices = to_points(unsafe { list(vertices, vertex_count, "vertices") }?);
        let (triangles, []) = unsafe { list(indices, index_count, "indices") }?.as_chunks() else {
            return Err(Failure::invalid(format!(
                "each triangle has 3 indices, so there cannot be {index_count}"
            )));
        };
        Ok(Level::from_navmesh(&vertices, triangles, agent_radius, cell)?)
    };
    unsafe { create(level, build) }
}

/// Moves a level, so that its corner with the least x and y is at `origin`.
#[unsafe(no_mangle)]
pub extern "C" fn posse_level_set_origin(level: PosseLevel, origin: PosseVec2) -> PosseStatus {
    change(level, |level| Ok(level.at(origin.into())?))
}

/// Says that y points up the screen, so that the viewer draws the level the right way round. The first row of a text map or
/// of cells is then the one with the greatest y.
#[unsafe(no_mangle)]
pub extern "C" fn posse_level_set_y_up(level: PosseLevel) -> PosseStatus {
    change(level, |level| Ok(level.with_y_up()))
}

/// Writes the level as a text map, with which to check what became of a game's geometry. `count` includes the final zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_level_to_text(
    level: PosseLevel,
    buffer: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    guarded(|| {
        let map = LEVELS.with(level, |level| Ok(level.to_text() + "\0"))?;
        unsafe { write_list(map.bytes(), (buffer.cast(), capacity), count) }
    })
}

/// Frees a level. The squads that were made on it are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn posse_level_free(level: PosseLevel) -> PosseStatus {
    guarded(|| LEVELS.remove(level))
}

fn change(level: PosseLevel, changed: impl FnOnce(Level) -> Result<Level, Failure>) -> PosseStatus {
    guarded(|| LEVELS.with(level, |level| changed(level.clone()).map(|changed| *level = changed)))
}
