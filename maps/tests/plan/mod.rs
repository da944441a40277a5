//! Synthetic floor plans, drawn in metres and imported as ROS maps.
#![allow(dead_code, reason = "each test file uses its own part")]

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::random::Seed;
use posse_maps::Map;

use crate::support::Folder;

/// Metres per pixel.
pub(crate) const RESOLUTION: f64 = 0.1;
pub(crate) const FREE: u8 = 254;
pub(crate) const OCCUPIED: u8 = 0;
pub(crate) const UNKNOWN: u8 = 205;
const WALL_THICKNESS: f64 = 0.2;

/// A picture, and a frame in which to draw on it. The frame's origin is the picture's centre, and its y runs down.
pub(crate) struct Plan {
    width: usize,
    height: usize,
    /// The sine and cosine of the frame's rotation.
    rotation: (f64, f64),
    pixels: Vec<u8>,
}

impl Plan {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        let [width, height] = [width, height].map(|metres| (metres / RESOLUTION).round() as usize);
        Self { width, height, rotation: (0.0, 1.0), pixels: vec![FREE; width * height] }
    }

    /// Rotates whatever is drawn from now on.
    pub(crate) fn rotated(mut self, degrees: f64) -> Self {
        self.rotation = libm::sincos(degrees.to_radians());
        self
    }

    /// Fills a rectangle, which is given as its left, top, right and bottom.
    pub(crate) fn fill(mut self, [left, top, right, bottom]: [f64; 4], grey: u8) -> Self {
        let (sin, cos) = self.rotation;
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]].map(|at| self.pixel(at));
        let span = |axis: usize, size: usize| {
            let ends = corners.map(|corner| corner[axis] as usize);
            *ends.iter().min().unwrap()..size.min(ends.iter().max().unwrap() + 1)
        };
        for row in span(1, self.height) {
            for column in span(0, self.width) {
                let across = (column as f64 + 0.5 - self.width as f64 / 2.0) * RESOLUTION;
                let down = (row as f64 + 0.5 - self.height as f64 / 2.0) * RESOLUTION;
                let x = across * cos + down * sin;
                let y = down * cos - across * sin;
                if (left..right).contains(&x) && (top..bottom).contains(&y) {
                    self.pixels[row * self.width + column] = grey;
                }
            }
        }
        self
    }

    /// Draws a rectangle of floor with a wall just inside its outline.
    pub(crate) fn room(self, outline @ [left, top, right, bottom]: [f64; 4]) -> Self {
        let wall = WALL_THICKNESS;
        self.fill(outline, OCCUPIED).fill([left + wall, top + wall, right - wall, bottom - wall], FREE)
    }

    /// Clears a square of `width` round a point on a wall.
    pub(crate) fn door(self, [x, y]: [f64; 2], width: f64) -> Self {
        self.fill([x - width / 2.0, y - width / 2.0, x + width / 2.0, y + width / 2.0], FREE)
    }

    /// Draws a sealed building of three rooms side by side, joined by doors of `door_width` halfway down.
    pub(crate) fn building(
        mut self,
        outline @ [left, top, right, bottom]: [f64; 4],
        door_width: f64,
    ) -> Self {
        self = self.room(outline);
        for third in [1.0, 2.0] {
            let x = left + (right - left) * third / 3.0;
            self = self.fill([x - 0.1, top, x + 0.1, bottom], OCCUPIED);
            self = self.door([x, (top + bottom) / 2.0], door_width);
        }
        self
    }

    /// Makes `count` random pixels occupied.
    pub(crate) fn speckled(mut self, seed: u64, count: usize) -> Self {
        let mut stream = Seed(seed).stream("speckle");
        for _ in 0..count {
            self.pixels[stream.below(self.width * self.height)] = OCCUPIED;
        }
        self
    }

    /// Imports the picture. `options` is the body of a `[map]` table.
    pub(crate) fn read(&self, options: &str) -> Map {
        let folder = Folder::new();
        let header = format!("P5\n{} {}\n255\n", self.width, self.height);
        folder.write("plan.pgm", [header.as_bytes(), &self.pixels].concat());
        let yaml = format!(
            "image: plan.pgm\nresolution: {RESOLUTION}\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
        );
        folder.read("plan.yaml", yaml, options).unwrap()
    }

    /// A point of the frame, in the present cells of `map`.
    pub(crate) fn point(&self, map: &Map, at: [f64; 2]) -> Point {
        let factor = map.survey.unwrap().resolution / RESOLUTION;
        let [x, y] = self.pixel(at).map(|pixels| (pixels / factor) as f32);
        Point::new(x, y)
    }

    /// Whether the floor nearest to each point of the frame is in the play area of `map`.
    pub(crate) fn played<const N: usize>(&self, map: &Map, points: [[f64; 2]; N]) -> [bool; N] {
        let grid: Grid = map.to_grid().unwrap();
        let anchor = map.play_area().unwrap().cell();
        points.map(|at| grid.connects(anchor, grid.floor_near(self.point(map, at), 2.0).unwrap().cell()))
    }

    fn pixel(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.rotation;
        [
            (x * cos - y * sin) / RESOLUTION + self.width as f64 / 2.0,
            (x * sin + y * cos) / RESOLUTION + self.height as f64 / 2.0,
        ]
    }
}
