//! Draws the present tick of a simulation as `posse replay --png` draws a recorded one.

use posse_common::random::Seed;
use posse_common::spec::{Invalid, within};
use posse_lab::{Lab, Simulation};
use posse_recording::frame;
use posse_viewer::Picture;
use pyo3::prelude::*;

use crate::arrays::{Array, shaped};

/// The particles that stand for one belief in the heat map.
const DRAWN_PARTICLES: usize = 2000;

/// Draws the belief of the guard called `believer`, or else every guard's. `size` is the longer side, in pixels.
pub(crate) fn draw(simulation: &Simulation, believer: Option<&str>, size: u32) -> Result<Picture, Invalid> {
    within("size", size, Picture::SIZES)?;
    let referee = simulation.lab().referee();
    if let Some(name) = believer {
        Invalid::find("guard", name, referee.world().setup().guards.iter().map(|guard| guard.id.as_str()))?;
    }
    let mut stream = Seed::default().stream("picture");
    let mut particles = Vec::new();
    for (guard, agent) in simulation.lab().agents() {
        if believer.is_some_and(|name| name != guard.as_str()) {
            continue;
        }
        for belief in referee.world().at_large().filter_map(|(target, _)| agent.belief(target)) {
            particles.extend(belief.resampled(DRAWN_PARTICLES, &mut stream).iter().map(|(point, _)| point));
        }
    }
    let scenario = simulation.scenario();
    let scene = frame::scene(&scenario.name, &scenario.setup, scenario.tick_rate, Lab::RUN);
    Picture::of_beliefs(&scene, &frame::frame(referee, Vec::new()), particles, size)
}

/// The picture as rows, columns and red, green and blue.
pub(crate) fn pixels<'py>(py: Python<'py>, picture: &Picture) -> Array<'py, u8> {
    let (width, height) = picture.size();
    shaped(py, vec![height as usize, width as usize, 3], picture.rgb())
}
