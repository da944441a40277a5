//! How a target moves. The world moves a wandering intruder with the code that moves particles.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::grid::Grid;
use crate::limits::MAX_SPEED;
use crate::particles::Particles;
use crate::random::Noise;
use crate::spec::{Invalid, within};

/// Particles are moved this many at a time, so that their noise fits on the stack.
const CHUNK: usize = 256;

/// A motion model. A move that meets a wall is not made, which keeps an even spread even.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Motion {
    /// A Gaussian random walk.
    Walk {
        /// The standard deviation of one tick's move along each axis, in cells.
        #[serde(default = "default_sigma")]
        sigma: f32,
    },
    /// To the middle of one of the four neighbouring cells, or of the same cell, with equal chances.
    Step {},
}

fn default_sigma() -> f32 {
    0.6
}

impl Default for Motion {
    fn default() -> Self {
        Self::Walk { sigma: default_sigma() }
    }
}

impl Motion {
    /// Checks the parameters.
    pub fn validate(&self) -> Result<(), Invalid> {
        match *self {
            Self::Walk { sigma } => within("sigma", sigma, 0.0..=MAX_SPEED),
            Self::Step {} => Ok(()),
        }
    }

    /// The cells a tick that a target under this model could keep up.
    pub fn pace(&self) -> f32 {
        match *self {
            Self::Walk { sigma } => sigma,
            Self::Step {} => 1.0,
        }
    }

    /// Moves every particle one tick on.
    pub fn advance(&self, grid: &Grid, particles: &mut Particles, noise: &mut Noise) {
        for (xs, ys) in particles.xs.chunks_mut(CHUNK).zip(particles.ys.chunks_mut(CHUNK)) {
            match *self {
                Self::Walk { sigma } => walk(grid, xs, ys, sigma, noise),
                Self::Step {} => step(grid, xs, ys, noise),
            }
        }
    }
}

fn walk(grid: &Grid, xs: &mut [f32], ys: &mut [f32], sigma: f32, noise: &mut Noise) {
    let (mut dxs, mut dys) = ([0.0; CHUNK], [0.0; CHUNK]);
    noise.fill_normal(&mut dxs[..xs.len()], &mut dys[..xs.len()]);
    for ((x, y), (dx, dy)) in xs.iter_mut().zip(ys).zip(dxs.into_iter().zip(dys)) {
        let to = Point::new(*x + sigma * dx, *y + sigma * dy);
        if grid.is_clear(Point::new(*x, *y), to) {
            (*x, *y) = (to.x, to.y);
        }
    }
}

fn step(grid: &Grid, xs: &mut [f32], ys: &mut [f32], noise: &mut Noise) {
    const MOVES: [(i32, i32); 5] = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)];
    let mut draws = [0.0; CHUNK];
    noise.fill_uniform(&mut draws[..xs.len()]);
    for ((x, y), draw) in xs.iter_mut().zip(ys).zip(draws) {
        let (dx, dy) = MOVES[((draw * 5.0) as usize).min(4)];
        let from = Point::new(*x, *y).cell();
        let open = i32::from(grid.is_walkable(from.shifted(dx, dy)));
        let to = from.shifted(dx * open, dy * open).centre();
        (*x, *y) = (to.x, to.y);
    }
}
