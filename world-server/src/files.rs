//! The trace and the recording. Neither loses what it held until the first tick has been played.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::reply::Note;
use posse_proto::v1;
use posse_recording::Recorder;
use posse_runtime::exit::BadInput;
use posse_runtime::output::{Kind, Output};
use posse_scenario::Scenario;
use posse_world_core::{Event, Referee};

use crate::frame;

const TRACE: Kind = Kind { noun: "trace", is_start_of_one: is_start_of_trace };
const RECORDING: Kind = Kind { noun: "recording", is_start_of_one: posse_recording::is_start_of_recording };

/// The files of `--trace` and `--record`.
pub struct Files {
    trace: Option<Trace>,
    recording: Option<Recording>,
}

struct Trace {
    output: Output,
    /// From the first tick on.
    file: Option<File>,
}

struct Recording {
    output: Output,
    scene: v1::Scene,
    /// From the first tick on. A failure ends the recording but not the run, and is reported again at the end.
    recorder: Option<io::Result<Recorder<BufWriter<File>>>>,
    /// For the next frame.
    events: Vec<v1::Event>,
}

impl Files {
    pub(crate) fn claim(
        trace: Option<&Path>,
        record: Option<&Path>,
        inputs: &[PathBuf],
        scenario: &Scenario,
        run: RunId,
    ) -> anyhow::Result<Self> {
        let recording = record.map(|path| Output::claim(path, RECORDING, "scenario", inputs)).transpose()?;
        if let Some(both) = trace.filter(|trace| recording.as_ref().is_some_and(|output| output.is_at(trace)))
        {
            return Err(BadInput::in_file(both, "--trace and --record need a file each"));
        }
        let trace = trace.map(|path| Output::claim(path, TRACE, "scenario", inputs)).transpose()?;
        if let Some(output) = recording.as_ref().filter(|output| output.is_standard_error()) {
            return Err(BadInput::error(format!("{}: the log goes there too", output.unwritable())));
        }
        Ok(Self {
            trace: trace.map(|output| Trace { output, file: None }),
            recording: recording.map(|output| Recording {
                output,
                scene: v1::Scene { scenario: scenario.to_toml(), ..frame::scene(scenario, run) },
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

    /// Whether anything else on standard output would spoil the recording.
    pub(crate) fn is_recording_on_standard_output(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.output.is_standard_output())
    }

    pub(crate) fn finish(self, summary: String) -> anyhow::Result<()> {
        if let Some(Trace { output, file: None }) = &self.trace {
            warn_unwritten(output);
        }
        match self.recording {
            Some(Recording { output, recorder: Some(recorder), .. }) => {
                recorder.and_then(|recorder| recorder.finish(summary)).with_context(|| output.unwritable())
            }
            unbegun => {
                unbegun.inspect(|recording| warn_unwritten(&recording.output));
                Ok(())
            }
        }
    }
}

impl Trace {
    /// Each line is one write, so a reader who follows the file sees whole lines.
    fn append(&mut self, referee: &Referee) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(self.output.begin()?),
        };
        let mut line = serde_json::to_vec(&referee.trace_line())?;
        line.push(b'\n');
        file.write_all(&line)
    }
}

impl Recording {
    /// It fails only if the recording cannot begin.
    fn append(&mut self, referee: &Referee) -> io::Result<()> {
        if self.recorder.is_none() {
            self.recorder = Some(Ok(Recorder::new(BufWriter::new(self.output.begin()?), &self.scene)?));
        }
        let Some(Ok(recorder)) = &mut self.recorder else { return Ok(()) };
        let events = std::mem::take(&mut self.events);
        let frame = v1::Frame { tick_rate: self.scene.tick_rate, ..frame::frame(referee, events) };
        let summary = || serde_json::to_string(&referee.summary()).unwrap_or_default();
        if let Err(error) = recorder.append(&frame, summary) {
            tracing::warn!(event = "recording.failed", guard = GuardId::WORLD, tick = frame.tick, reason = %error);
            self.recorder = Some(Err(error));
        }
        Ok(())
    }
}

fn warn_unwritten(output: &Output) {
    let (file, reason) = (output.path().display(), "no tick was played, so it is left as it was");
    tracing::warn!(event = "output.unwritten", guard = GuardId::WORLD, tick = 0, %file, reason);
}

/// A trace's lines begin as `{"version":1,"tick":1,"round":1,"targets":` does, with any numbers.
fn is_start_of_trace(head: &[u8]) -> bool {
    let without_numbers: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect();
    without_numbers.starts_with(br#"{"version":,"tick":,"round":,"targets":"#)
}
