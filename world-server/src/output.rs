//! The output flags and the final summary, which served and headless runs share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use posse_common::ids::{RunId, Tick};
use posse_common::observation::Wanted;
use posse_common::spec::Params;
use posse_maps::Inputs;
use posse_runtime::exit::{BadInput, print_after_log, remark};
use posse_runtime::output::is_standard_output;
use posse_scenario::Scenario;
use posse_world_core::PhysicalSummary;
use posse_world_core::Summary;
use serde::Serialize;

use crate::files::Files;

const STDOUT: &str = "/dev/stdout";

/// What a run writes besides its log.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the truth and each guard's layers to FILE, one JSON line a tick
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Add each guard's particles to the trace
    #[arg(long, requires = "trace")]
    trace_particles: bool,
    /// Add each guard's sensor readings to the trace
    #[arg(long, requires = "trace")]
    trace_readings: bool,
    /// Record every tick to FILE, as MCAP, for `posse replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl OutputArgs {
    /// What guards must add to their replies for these outputs, and for the state hash under `lockstep`.
    pub fn wanted(&self, lockstep: bool) -> Wanted {
        let mut wanted = Wanted::default();
        wanted.digest = lockstep;
        wanted.report = self.trace.is_some();
        wanted.particles = self.trace_particles;
        wanted.readings = self.trace_readings;
        if self.record.is_some() {
            wanted.add_for_recording();
        }
        wanted
    }

    /// Whether results are to be printed as JSON.
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Claims the trace and the recording, if they were asked for. `inputs` are what the scenario was read from.
    pub fn claim_files(&self, inputs: &Inputs, scenario: &Scenario, run: RunId) -> anyhow::Result<Files> {
        Files::claim(self.trace.as_deref(), self.record.as_deref(), &inputs.paths(), scenario, run)
    }

    /// Fails if `posse up` cannot pass these flags to its world process. It reads that process's standard output as
    /// text, so a recording cannot go there.
    pub fn check_suit_a_launcher(&self) -> anyhow::Result<()> {
        match self.record.as_deref().filter(|path| is_standard_output(path) || *path == Path::new(STDOUT)) {
            Some(path) => Err(BadInput::in_file(path, "`posse up` cannot record to its standard output")),
            None => Ok(()),
        }
    }

    /// Ends the files, and prints the summary on standard output, followed by the entries of `extra`.
    pub fn finish(&self, files: Files, summary: &Summary, extra: Params) -> anyhow::Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            summary: &'a Summary,
            #[serde(flatten)]
            extra: &'a Params,
        }
        let json = serde_json::to_string(&Whole { summary, extra: &extra })?;
        let is_output_taken = files.is_recording_on_standard_output();
        let finished = files.finish(json.clone());
        let text = if self.json { json } else { describe(summary, &extra) };
        if is_output_taken {
            remark(text);
            return finished;
        }
        // The summary is printed even if a file could not be finished.
        let printed = print_after_log(text);
        finished?;
        printed
    }

    /// The same arguments, for a child process.
    pub fn to_args(&self) -> Vec<OsString> {
        let mut args = Vec::new();
        let switches = [
            ("--json", self.json),
            ("--trace-particles", self.trace_particles),
            ("--trace-readings", self.trace_readings),
        ];
        for (flag, is_on) in switches {
            if is_on {
                args.push(flag.into());
            }
        }
        // The launcher passes on what its world prints, so that the two do not write over each other.
        let trace =
            self.trace.clone().map(|path| if is_standard_output(&path) { STDOUT.into() } else { path });
        for (flag, path) in [("--trace=", &trace), ("--record=", &self.record)] {
            if let Some(path) = path {
                let mut arg = OsString::from(flag);
                arg.push(path);
                args.push(arg);
            }
        }
        args
    }
}

fn describe(summary: &Summary, extra: &Params) -> String {
    let scale = summary.physical.map(|physical| physical.scale);
    let when = |tick: Option<Tick>| match (tick, scale) {
        (None, _) => "none".to_owned(),
        (Some(tick), None) => format!("tick {tick}"),
        (Some(tick), Some(scale)) => format!("{} s (tick {tick})", scale.seconds(tick.0 as f64)),
    };
    let time = summary.physical.map(|PhysicalSummary { scale, seconds, .. }| {
        let (tick, cell) = (scale.tick_seconds(), scale.cell_metres() as f32);
        ("time", format!("{seconds} s (ticks of {tick} s, cells of {cell} m)"))
    });
    let Summary { ticks, seed, rounds, captures, escapes, counters, actions, late_actions, .. } = summary;
    let rows = [
        ("ticks", format!("{ticks} (seed {seed})")),
        ("rounds", format!("{rounds} (captures {captures}, escapes {escapes})")),
        ("first detection", when(summary.first_detection_tick)),
        ("first capture", when(summary.capture_tick)),
        ("beliefs sent", format!("{} ({} bytes)", counters.belief_messages, counters.belief_bytes)),
        ("all radio traffic", format!("{} bytes", counters.radio_bytes)),
        ("layer transfers", counters.transfers.to_string()),
        ("knock-outs", summary.knock_outs.to_string()),
        ("objects left", summary.objects_left.to_string()),
        ("late actions", format!("{late_actions} of {actions}")),
        ("state hash", summary.state_hash.clone()),
    ];
    let plain = |value: &serde_json::Value| match value {
        serde_json::Value::Null => "none".to_owned(),
        serde_json::Value::String(word) => word.clone(),
        _ => match value.as_f64() {
            Some(number) if value.is_f64() => format!("{number:.4}"),
            _ => value.to_string(),
        },
    };
    let extra = extra
        .iter()
        .map(|(key, value)| (key.replace("hand_over", "hand-over").replace('_', " "), plain(value)));
    let all = time.into_iter().chain(rows).map(|(label, value)| (label.to_owned(), value)).chain(extra);
    all.map(|(label, value)| format!("{label:<22} {value}")).collect::<Vec<_>>().join("\n")
}
