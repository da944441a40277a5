//! Records a simulation, with the command's care not to overwrite a file that is no recording.

use std::path::Path;

use posse_common::observation::Wanted;
use posse_lab::{Lab, Observer, ObserverError, Results, TickEvents};
use posse_scenario::{Scenario, ScenarioSource};
use posse_world_server::Files;

/// The files are `None` once the recording has been finished.
pub(crate) struct Recording(Option<Files>);

impl Recording {
    pub(crate) fn new(path: &Path, source: &ScenarioSource, scenario: &Scenario) -> anyhow::Result<Self> {
        Ok(Self(Some(Files::claim(None, Some(path), &source.inputs().paths(), scenario, Lab::RUN)?)))
    }
}

impl Observer for Recording {
    fn request(&self, wanted: &mut Wanted) {
        wanted.add_for_recording();
    }

    fn can_join_late(&self) -> bool {
        true
    }

    fn after_tick(&mut self, lab: &Lab, events: &TickEvents) -> Result<(), ObserverError> {
        if let Some(files) = &mut self.0 {
            files.note(&events.world, &events.notes);
            files.append(lab.referee())?;
        }
        Ok(())
    }

    fn finish(&mut self, results: &Results) -> Result<(), ObserverError> {
        let Some(files) = self.0.take() else { return Ok(()) };
        Ok(files.finish(serde_json::to_string(results)?)?)
    }
}
