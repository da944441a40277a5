//! Traces a simulation as JSON lines.

use std::io::Write;

use posse_common::observation::Wanted;
use posse_recording::write_trace_line;

use crate::lab::{Lab, TickEvents};
use crate::observer::{Observer, ObserverError, Results};

/// An observer that writes the lines of `posse run --trace`.
#[derive(Debug)]
pub struct Tracer<W> {
    file: W,
    has_particles: bool,
    has_readings: bool,
}

impl<W> Tracer<W> {
    /// Creates a tracer that writes one line to `file` in each tick.
    pub fn new(file: W) -> Self {
        Self { file, has_particles: false, has_readings: false }
    }

    /// Adds each guard's particles to the lines.
    pub fn with_particles(self) -> Self {
        Self { has_particles: true, ..self }
    }

    /// Adds each guard's sensor readings to the lines.
    pub fn with_readings(self) -> Self {
        Self { has_readings: true, ..self }
    }
}

impl<W: Write + Send + Sync + 'static> Observer for Tracer<W> {
    fn request(&self, wanted: &mut Wanted) {
        wanted.report = true;
        wanted.particles |= self.has_particles;
        wanted.readings |= self.has_readings;
    }

    fn after_tick(&mut self, lab: &Lab, _: &TickEvents) -> Result<(), ObserverError> {
        Ok(write_trace_line(&mut self.file, lab.referee())?)
    }

    fn finish(&mut self, _: &Results) -> Result<(), ObserverError> {
        Ok(self.file.flush()?)
    }
}
