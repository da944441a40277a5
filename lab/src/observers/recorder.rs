//! Records a simulation for `posse replay`.

use std::io::{self, Write};

use posse_common::observation::Wanted;
use posse_recording::frame;
use posse_scenario::Scenario;

use crate::lab::{Lab, TickEvents};
use crate::observer::{Observer, ObserverError, Results};

/// An observer that writes the MCAP file of `posse run --record`.
pub struct Recorder<W: Write> {
    /// It is `None` once the recording has been finished.
    writer: Option<posse_recording::Recorder<W>>,
}

impl<W: Write> Recorder<W> {
    /// Starts a recording of `scenario`, which is the simulation's, in `file`.
    pub fn new(file: W, scenario: &Scenario) -> io::Result<Self> {
        let mut scene = frame::scene(&scenario.name, &scenario.setup, scenario.tick_rate, Lab::RUN);
        scene.scenario = scenario.to_toml();
        Ok(Self { writer: Some(posse_recording::Recorder::new(file, &scene)?) })
    }
}

impl<W: Write + Send + Sync + 'static> Observer for Recorder<W> {
    fn request(&self, wanted: &mut Wanted) {
        wanted.add_for_recording();
    }

    fn after_tick(&mut self, lab: &Lab, events: &TickEvents) -> Result<(), ObserverError> {
        if let Some(writer) = &mut self.writer {
            writer.append_tick(lab.referee(), frame::events(&events.world, &events.notes))?;
        }
        Ok(())
    }

    fn finish(&mut self, results: &Results) -> Result<(), ObserverError> {
        if let Some(writer) = self.writer.take() {
            writer.finish(serde_json::to_string(results)?)?;
        }
        Ok(())
    }
}
