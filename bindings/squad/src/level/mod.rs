//! A game's level as the grid that guards reason about.

mod faces;
mod navmesh;
mod raster;
mod walls;

use posse_common::briefing::Body;
use posse_common::geometry::{self, Point};
use posse_common::grid::Grid;
use posse_common::spec::within;
use serde::{Deserialize, Serialize};

use self::faces::Faces;
use self::raster::Raster;
use crate::error::Error;
use crate::frame::Frame;
use crate::pose::{MAX_SNAP, Pose, Vec2, check_point};

/// The floor plan, in metres.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Level {
    pub(crate) grid: Grid,
    pub(crate) frame: Frame,
    /// Whether the cells were made from geometry, so that the game's author does not know them.
    pub(crate) is_rasterized: bool,
    faces: Faces,
}

impl Level {
    /// A size of cell that suits people in buildings, in metres.
    pub const DEFAULT_CELL: f32 = 0.5;

    /// A level from a text map, with `#` for wall, `.` for floor, `~` for glass and `1` to `9` for foliage. Each
    /// character is `cell` metres wide. The first is at the origin, and y grows from each line to the next.
    pub fn from_text(text: &str, cell: f32) -> Result<Self, Error> {
        Self::from_grid(text.trim_start_matches('\u{feff}').parse()?, cell)
    }

    /// As [`Level::from_text`], from one flag for each cell, row by row.
    pub fn from_cells(columns: u32, rows: u32, is_wall: &[bool], cell: f32) -> Result<Self, Error> {
        Self::from_grid(raster::grid_of_walls(columns, rows, is_wall)?, cell)
    }

    /// A level that is floor from the corner `min` to the corner `max`, except for `walls`. A wall is a solid polygon, or
    /// a line if it has two points. However thin it is, nothing sees or walks through it.
    pub fn from_walls(min: Vec2, max: Vec2, walls: &[impl AsRef<[Vec2]>], cell: f32) -> Result<Self, Error> {
        let mut raster =
            Raster::covering(check_point("min", min)?, check_point("max", max)?, cell_metres(cell)?)?;
        walls::draw(&mut raster, walls)?;
        Self::from_raster(raster)
    }

    /// A level that is floor on the `triangles` of a navmesh, each of which is three indices into `vertices`. The floor is
    /// widened by the `agent_radius` with which the mesh was baked, so that walls are where they really are.
    pub fn from_navmesh(
        vertices: &[Vec2],
        triangles: &[[u32; 3]],
        agent_radius: f32,
        cell: f32,
    ) -> Result<Self, Error> {
        within("agent_radius", agent_radius, 0.0..=10.0)?;
        Self::from_raster(navmesh::rasterize(vertices, triangles, agent_radius, cell_metres(cell)?)?)
    }

    /// Moves the level, so that its corner with the least x and y is at `origin`.
    pub fn at(mut self, origin: Vec2) -> Result<Self, Error> {
        self.frame.origin = check_point("origin", origin)?.map(f64::from);
        Ok(self)
    }

    /// Says that y points up the screen, and not down. The viewer then draws the level the right way round. The first row of
    /// a text map or of cells is then the one with the greatest y.
    pub fn with_y_up(mut self) -> Self {
        if self.is_rasterized && !self.frame.is_y_up {
            self.grid = raster::flipped(&self.grid);
            self.faces = self.faces.flipped(self.frame.rows);
        }
        self.frame.is_y_up = true;
        self
    }

    /// The level as a text map, with which to check what became of a game's geometry.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for cell in self.grid.bounds().cells() {
            text.push(self.grid.terrain(cell).symbol());
            if cell.x == self.grid.bounds().max.x {
                text.push('\n');
            }
        }
        text
    }

    /// A point of the game in cells, on its own side of every wall. `grid` is this level's, with its doors.
    pub(crate) fn locate(&self, point: Vec2, grid: &Grid) -> Point {
        let point = self.frame.point_in_cells(point);
        if self.is_rasterized { self.faces.on_own_side(point, grid) } else { point }
    }

    /// As [`Level::locate`], for a pose.
    pub(crate) fn locate_pose(&self, pose: Pose, grid: &Grid) -> geometry::Pose {
        geometry::Pose { position: self.locate(pose.position, grid), ..self.frame.pose_in_cells(pose) }
    }

    /// Where to show a body that the grid has at `point`, so that it does not brush a wall.
    pub(crate) fn clear_of_walls(&self, point: Vec2) -> Vec2 {
        let in_cells = self.frame.point_in_cells(point);
        let cleared = self.faces.clear_of_walls(in_cells, self.clearance());
        if cleared == in_cells { point } else { self.frame.point_in_metres(cleared) }
    }

    /// The same for a path from `start`. Its end stays where it is.
    pub(crate) fn keep_clear_of_walls(&self, start: Vec2, path: &mut Vec<Vec2>) {
        if self.is_rasterized {
            let corners: Vec<Point> = path.iter().map(|&corner| self.frame.point_in_cells(corner)).collect();
            let cleared =
                self.faces.path_clear_of_walls(self.frame.point_in_cells(start), &corners, self.clearance());
            *path = cleared.into_iter().map(|corner| self.frame.point_in_metres(corner)).collect();
        }
    }

    fn clearance(&self) -> f32 {
        Body::RADIUS.0 / self.frame.cell_metres as f32
    }

    /// Refuses a place that is well outside the level, as one is whose author has forgotten the origin.
    pub(crate) fn check_inside(&self, key: &str, point: Vec2) -> Result<Vec2, Error> {
        let margin = (f64::from(MAX_SNAP.0) / self.frame.cell_metres).ceil() as f32;
        let Point { x, y } = self.frame.point_in_cells(check_point(key, point)?);
        let size = [self.grid.width(), self.grid.height()];
        if [x, y].iter().zip(size).all(|(at, side)| (-margin..=side as f32 + margin).contains(at)) {
            return Ok(point);
        }
        let [min, max] = [0, 1].map(|end| {
            [0, 1].map(|axis| {
                (self.frame.origin[axis] + f64::from(end * size[axis]) * self.frame.cell_metres) as f32
            })
        });
        Err(Error::invalid(format!(
            "{key}: {point:?} is outside the level, which runs from {min:?} to {max:?}"
        )))
    }

    fn from_raster(raster: Raster) -> Result<Self, Error> {
        Ok(Self {
            grid: raster.to_grid()?,
            frame: raster.frame,
            is_rasterized: true,
            faces: raster.faces.into(),
        })
    }

    fn from_grid(grid: Grid, cell: f32) -> Result<Self, Error> {
        let frame =
            Frame { origin: [0.0; 2], cell_metres: cell_metres(cell)?, rows: grid.height(), is_y_up: false };
        Ok(Self { grid, frame, is_rasterized: false, faces: Faces::default() })
    }
}

/// The decimal that the caller wrote, so that cells of 0.1 m do not drift across a large level.
fn cell_metres(cell: f32) -> Result<f64, Error> {
    within("cell", cell, 0.01..=100.0)?;
    Ok(posse_common::schema::widen(cell))
}
