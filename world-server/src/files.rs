//! The trace and the recording.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::reply::Note;
use posse_proto::v1;
use posse_recording::Recorder;
use posse_scenario::Scenario;
use posse_shell::exit::BadInput;
use posse_world_core::{Event, Referee};

use crate::frame;

/// The files of `--trace` and `--record`.
pub struct Files {
    trace: Option<(File, PathBuf)>,
    recording: Option<Recording>,
}

struct Recording {
    path: PathBuf,
    /// A failure ends the recording but not the run, and is reported again at the end.
    recorder: io::Result<Recorder<BufWriter<File>>>,
    tick_rate: f64,
    /// For the next frame.
    events: Vec<v1::Event>,
}

impl Files {
    pub(crate) fn create(
        trace: Option<&Path>,
        record: Option<&Path>,
        scenario: &Scenario,
        run: RunId,
    ) -> anyhow::Result<Self> {
        if let Some(both) = trace.filter(|_| trace == record) {
            return Err(BadInput::in_file(both, "--trace and --record need a file each"));
        }
        // Neither is emptied until both have opened, so that a wrong path for one does not cost the other.
        let (trace, record) = (open(trace, "trace")?, open(record, "recording")?);
        for (file, path) in trace.iter().chain(&record).filter(|(_, path)| path.is_file()) {
            file.set_len(0).with_context(|| format!("{}: cannot empty it", path.display()))?;
        }
        let begin = |(file, path): (File, PathBuf)| {
            let scene = v1::Scene { scenario: scenario.to_toml(), ..frame::scene(scenario, run) };
            let recorder = Recorder::new(BufWriter::new(file), &scene)
                .with_context(|| unwritable(&path, "recording"))?;
            anyhow::Ok(Recording {
                path,
                recorder: Ok(recorder),
                tick_rate: scenario.tick_rate,
                events: Vec::new(),
            })
        };
        Ok(Self { trace, recording: record.map(begin).transpose()? })
    }

    /// Keeps the world's events and the guards' notes for the next frame.
    pub fn note(&mut self, world: &[(Tick, Event)], notes: &[(Tick, GuardId, Note)]) {
        if let Some(Recording { recorder: Ok(_), events, .. }) = &mut self.recording {
            events.extend(frame::events(world, notes));
        }
    }

    /// Appends the present tick. Each line of the trace is one write, so a reader who follows it sees whole lines.
    pub fn append(&mut self, referee: &Referee) -> anyhow::Result<()> {
        self.recording.iter_mut().for_each(|recording| recording.append(referee));
        let Some((file, path)) = &mut self.trace else { return Ok(()) };
        let mut line = serde_json::to_vec(&referee.trace_line())?;
        line.push(b'\n');
        file.write_all(&line).with_context(|| unwritable(path, "trace"))
    }

    pub(crate) fn finish(self, summary: String) -> anyhow::Result<()> {
        let Some(Recording { path, recorder, .. }) = self.recording else { return Ok(()) };
        recorder.and_then(|recorder| recorder.finish(summary)).with_context(|| unwritable(&path, "recording"))
    }
}

impl Recording {
    fn append(&mut self, referee: &Referee) {
        let Ok(recorder) = &mut self.recorder else { return };
        let frame = v1::Frame {
            tick_rate: self.tick_rate,
            ..frame::frame(referee, std::mem::take(&mut self.events))
        };
        let summary = || serde_json::to_string(&referee.summary()).unwrap_or_default();
        if let Err(error) = recorder.append(&frame, summary) {
            tracing::warn!(event = "recording.failed", guard = GuardId::WORLD, tick = frame.tick, reason = %error);
            self.recorder = Err(error);
        }
    }
}

fn open(path: Option<&Path>, what: &str) -> anyhow::Result<Option<(File, PathBuf)>> {
    let Some(path) = path else { return Ok(None) };
    match File::options().write(true).create(true).truncate(false).open(path) {
        Ok(file) => Ok(Some((file, path.to_owned()))),
        Err(error) => Err(BadInput::error(format!("{}: {error}", unwritable(path, what)))),
    }
}

fn unwritable(path: &Path, what: &str) -> String {
    format!("{}: cannot write the {what}", path.display())
}
