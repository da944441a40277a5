//! How a target moves. The world moves a wandering intruder with the code that moves particles.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Pose, normal_angle};
use crate::grid::{BATCH, Grid};
use crate::limits::MAX_SPEED;
use crate::particles::{NO_HEADING, Particles};
use crate::random::Noise;
use crate::spec::{Invalid, within};

/// A motion model. A walker does not make a move that meets a wall, which keeps an even spread even.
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
    /// Keeps its heading, and turns no more than it must at a wall, so that it flows along corridors.
    Runner {
        /// Cells a tick.
        #[serde(default = "default_speed")]
        speed: f32,
        /// The standard deviation of one tick's change of heading, in degrees.
        #[serde(default = "default_turn")]
        turn: f32,
    },
}

fn default_speed() -> f32 {
    0.7
}

fn default_turn() -> f32 {
    15.0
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
            Self::Runner { speed, turn } => {
                within("speed", speed, 0.0..=MAX_SPEED).and(within("turn", turn, 0.0..=180.0))
            }
        }
    }

    /// The cells a tick that a target under this model could keep up.
    pub fn pace(&self) -> f32 {
        match *self {
            Self::Walk { sigma } => sigma,
            Self::Step {} => 1.0,
            Self::Runner { speed, .. } => speed,
        }
    }

    /// The ticks that a target typically takes to get `distance` cells from where it was. It may be infinite.
    #[doc(hidden)]
    pub fn ticks_to_stray(&self, distance: f32) -> f32 {
        match *self {
            Self::Walk { sigma } => distance * distance / (2.0 * sigma * sigma),
            Self::Step {} => distance * distance / 0.8,
            Self::Runner { speed, .. } => distance / speed,
        }
    }

    /// Moves every particle one tick on.
    #[doc(hidden)]
    pub fn advance(&self, grid: &Grid, particles: &mut Particles, noise: &mut Noise) {
        self.prepare(particles, noise);
        let Particles { xs, ys, headings, .. } = particles;
        let (mut first, mut second) = ([0.0; BATCH], [0.0; BATCH]);
        for (batch, (xs, ys)) in xs.chunks_mut(BATCH).zip(ys.chunks_mut(BATCH)).enumerate() {
            let (first, second) = (&mut first[..xs.len()], &mut second[..xs.len()]);
            match *self {
                Self::Walk { sigma } => {
                    noise.fill_normal(first, second);
                    grid.stride_all((xs, ys), (first, second), sigma);
                }
                Self::Step {} => {
                    noise.fill_uniform(first);
                    grid.step_all(xs, ys, first);
                }
                Self::Runner { speed, turn } => {
                    noise.fill_normal(first, second);
                    run(grid, (xs, ys, &mut headings[batch * BATCH..]), speed, turn, (first, second));
                }
            }
        }
    }

    /// Gives new particles a past of `depth` ticks, by running the model backwards.
    #[doc(hidden)]
    pub fn invent_past(&self, grid: &Grid, particles: &mut Particles, depth: usize, noise: &mut Noise) {
        self.prepare(particles, noise);
        let mut earlier = particles.clone();
        earlier.headings.iter_mut().for_each(|heading| *heading = normal_angle(*heading + 180.0));
        let step_back = |_| {
            self.advance(grid, &mut earlier, noise);
            earlier.positions(Vec::new())
        };
        particles.past = (0..depth).map(step_back).collect();
    }

    /// Gives a runner's new particles headings at random.
    fn prepare(&self, particles: &mut Particles, noise: &mut Noise) {
        if !matches!(self, Self::Runner { .. }) {
            return;
        }
        particles.headings.resize(particles.xs.len(), NO_HEADING);
        let mut draws =
            vec![0.0; particles.headings.iter().filter(|&&heading| heading == NO_HEADING).count()];
        noise.fill_uniform(&mut draws);
        let missing = particles.headings.iter_mut().filter(|heading| **heading == NO_HEADING);
        missing.zip(draws).for_each(|(heading, draw)| *heading = draw * 360.0);
    }
}

/// One stride of a runner, who tries ever wider turns, first towards +y if `clockwise`.
#[doc(hidden)]
pub fn runner_stride(grid: &Grid, from: Pose, speed: f32, clockwise: bool) -> Pose {
    const TURNS: [f32; 12] =
        [0.0, 25.0, -25.0, 50.0, -50.0, 75.0, -75.0, 100.0, -100.0, 140.0, -140.0, 180.0];
    let headings =
        TURNS.into_iter().map(|turn| normal_angle(from.heading + if clockwise { turn } else { -turn }));
    let mut strides =
        headings.map(|heading| Pose { position: from.position.offset(heading, speed), heading });
    strides.find(|to| grid.is_clear(from.position, to.position)).unwrap_or(from)
}

fn run(
    grid: &Grid,
    (xs, ys, headings): (&mut [f32], &mut [f32], &mut [f32]),
    speed: f32,
    turn: f32,
    (swerves, sides): (&[f32], &[f32]),
) {
    for (index, ((x, y), heading)) in xs.iter_mut().zip(ys).zip(headings).enumerate() {
        let from =
            Pose { position: Point::new(*x, *y), heading: normal_angle(*heading + turn * swerves[index]) };
        let to = runner_stride(grid, from, speed, sides[index] > 0.0);
        (*x, *y, *heading) = (to.position.x, to.position.y, to.heading);
    }
}
