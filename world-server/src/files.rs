//! Writes the trace and the recording. An existing file is not overwritten until the first tick has been played.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::Context;
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::reply::Note;
use posse_proto::v1;
use posse_recording::{Recorder, frame, is_start_of_recording, is_start_of_trace, write_trace_line};
use posse_runtime::exit::BadInput;
use posse_runtime::output::{Kind, Output};
use posse_runtime::topic;
use posse_scenario::Scenario;
use posse_world_core::{Event, Referee};

const TRACE: Kind = Kind { noun: "trace", is_start_of_one: is_start_of_trace };
const RECORDING: Kind = Kind { noun: "recording", is_start_of_one: is_start_of_recording };

/// The files of `--trace` and `--record`.
pub struct Files {
    trace: Option<Trace>,
    recording: Option<Recording>,
}

struct Trace {
    output: Output,
    /// Unset until the first tick.
    file: Option<File>,
}

struct Recording {
    output: Output,
    scene: v1::Scene,
    /// Unset until the first tick. A write error ends the recording but not the run, and is reported again at the end.
    recorder: Option<io::Result<Recorder<BufWriter<File>>>>,
    /// The events that go into the next frame.
    events: Vec<v1::Event>,
}

impl Files {
    /// Checks that the files may be written. None may be one of `inputs`, or a file of another kind.
    pub fn claim(
        trace: Option<&Path>,
        record: Option<&Path>,
        inputs: &[PathBuf],
        scenario: &Scenario,
        run: RunId,
    ) -> anyhow::Result<Self> {
        let recording = record.map(|path| Output::claim(path, RECORDING, "scenario", inputs)).transpose()?;
        if let Some(both) = trace
            && recording.as_ref().is_some_and(|output| output.is_at(both))
        {
            return Err(BadInput::in_file(both, "--trace and --record need a file each"));
        }
        let trace = trace.map(|path| Output::claim(path, TRACE, "scenario", inputs)).transpose()?;
        if let Some(output) = &recording
            && output.is_standard_error()
        {
            return Err(BadInput::error(format!("{}: the log goes there too", output.unwritable())));
        }
        Ok(Self {
            trace: trace.map(|output| Trace { output, file: None }),
            recording: recording.map(|output| Recording {
                output,
                scene: v1::Scene {
                    scenario: scenario.to_toml(),
                    ..frame::scene(&scenario.name, &scenario.setup, scenario.tick_rate, run)
                },
                recorder: None,
                events: Vec::new(),
            }),
        })
    }

    /// Keeps the world's events and the guards' notes for the next frame.
    pub fn note(&mut self, world: &[(Tick, Event)], notes: &[(Tick, GuardId, Note)]) {
        if let Some(Recording { recorder: None | Some(Ok(_)), events, .. }) = &mut self.recording {
            events.extend(frame::events(world, notes));
        }
    }

    /// Appends the present tick.
    pub fn append(&mut self, referee: &Referee) -> anyhow::Result<()> {
        if let Some(recording) = &mut self.recording {
            recording.append(referee).with_context(|| recording.output.unwritable())?;
        }
        let Some(trace) = &mut self.trace else { return Ok(()) };
        trace.append(referee).with_context(|| trace.output.unwritable())
    }

    /// Whether the recording goes to standard output, where any other output would corrupt it.
    pub(crate) fn is_recording_on_standard_output(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.output.is_standard_output())
    }

    /// Ends the recording with `summary`, which is JSON.
    pub fn finish(self, summary: String) -> anyhow::Result<()> {
        if let Some(Trace { output, file: None }) = &self.trace {
            warn_unwritten(output);
        }
        match self.recording {
            Some(Recording { output, recorder: Some(recorder), .. }) => {
                recorder.and_then(|recorder| recorder.finish(summary)).with_context(|| output.unwritable())
            }
            Some(Recording { output, recorder: None, .. }) => {
                warn_unwritten(&output);
                Ok(())
            }
            None => Ok(()),
        }
    }
}

impl Trace {
    fn append(&mut self, referee: &Referee) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(self.output.begin()?),
        };
        write_trace_line(file, referee)
    }
}

impl Recording {
    /// Appends a frame. This fails only if the recording cannot begin; a later error is logged and kept.
    fn append(&mut self, referee: &Referee) -> io::Result<()> {
        if self.recorder.is_none() {
            self.recorder = Some(Ok(Recorder::new(BufWriter::new(self.output.begin()?), &self.scene)?));
        }
        let Some(Ok(recorder)) = &mut self.recorder else { return Ok(()) };
        if let Err(error) = recorder.append_tick(referee, std::mem::take(&mut self.events)) {
            let tick = referee.world().tick().0;
            tracing::warn!(target: topic::PROCESS, event = "recording.failed", guard = GuardId::WORLD, tick, reason = %error);
            self.recorder = Some(Err(error));
        }
        Ok(())
    }
}

fn warn_unwritten(output: &Output) {
    let (file, reason) = (output.path().display(), "no tick was played, so it is left as it was");
    tracing::warn!(target: topic::PROCESS, event = "output.unwritten", guard = GuardId::WORLD, tick = 0, %file, reason);
}
