//! The one place where the game's metres become cells, and cells become metres.

use posse_common::geometry::{self, Point, normal_angle, unit_vector};
use posse_common::survey::Survey;
use posse_config::units::MapFrame;
use serde::{Deserialize, Serialize};

use crate::pose::{Pose, Vec2};

/// Where a level's cells lie in the game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// The corner with the least x and y.
    pub(crate) origin: [f64; 2],
    pub(crate) cell_metres: f64,
    pub(crate) rows: u32,
    /// Whether y falls from each row to the next.
    pub(crate) is_y_up: bool,
}

impl Frame {
    pub(crate) fn point_in_cells(&self, [x, y]: Vec2) -> Point {
        self.to_cells([x.into(), y.into()])
    }

    pub(crate) fn point_in_metres(&self, point: Point) -> Vec2 {
        let along = f64::from(if self.is_y_up { self.rows as f32 - point.y } else { point.y });
        let x = self.origin[0] + f64::from(point.x) * self.cell_metres;
        [x as f32, (self.origin[1] + along * self.cell_metres) as f32]
    }

    pub(crate) fn pose_in_cells(&self, pose: Pose) -> geometry::Pose {
        geometry::Pose {
            position: self.point_in_cells(pose.position),
            heading: self.mirrored(pose.degrees()),
        }
    }

    pub(crate) fn pose_in_metres(&self, pose: geometry::Pose) -> Pose {
        Pose::new(self.point_in_metres(pose.position), unit_vector(self.mirrored(pose.heading)))
    }

    /// The frame for a viewer, whose y always points up. A y that points down is shown negated.
    pub(crate) fn survey(&self) -> Survey {
        let bottom = if self.is_y_up {
            self.origin[1]
        } else {
            -(self.origin[1] + f64::from(self.rows) * self.cell_metres)
        };
        Survey { resolution: self.cell_metres, origin: [self.origin[0], bottom, 0.0], rows: self.rows }
    }

    fn mirrored(&self, degrees: f32) -> f32 {
        normal_angle(if self.is_y_up { -degrees } else { degrees })
    }
}

impl MapFrame for Frame {
    fn to_cells(&self, [x, y]: [f64; 2]) -> Point {
        let along = (y - self.origin[1]) / self.cell_metres;
        let row = if self.is_y_up { f64::from(self.rows) - along } else { along };
        Point::new(((x - self.origin[0]) / self.cell_metres) as f32, row as f32)
    }

    fn to_metres(&self, point: Point) -> Option<[f64; 2]> {
        Some(self.point_in_metres(point).map(f64::from))
    }
}
