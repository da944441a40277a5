//! The summary and the trace, which a served run and a headless one write alike.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use posse_common::ids::Tick;
use posse_common::observation::Wanted;
use posse_common::spec::Params;
use posse_shell::exit::{BadInput, print_line};
use posse_world_core::{Referee, Summary};
use serde::Serialize;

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
}

impl OutputArgs {
    /// What guards must add to their actions.
    pub fn wanted(&self, lockstep: bool) -> Wanted {
        Wanted { digest: lockstep, report: self.trace.is_some(), particles: self.trace_particles }
    }

    /// Creates the trace file, if one was asked for.
    pub fn create_trace(&self) -> anyhow::Result<Option<TraceFile>> {
        let create = |path: PathBuf| match File::create(&path) {
            Ok(file) => Ok(TraceFile { file, path }),
            Err(error) => {
                Err(BadInput::error(format!("{}: cannot write the trace: {error}", path.display())))
            }
        };
        self.trace.clone().map(create).transpose()
    }

    /// Prints the summary on standard output, followed by the entries of `extra`.
    pub fn print_summary(&self, summary: &Summary, extra: Params) -> anyhow::Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            summary: &'a Summary,
            #[serde(flatten)]
            extra: Params,
        }
        print_line(if self.json {
            serde_json::to_string(&Whole { summary, extra })?
        } else {
            describe(summary, &extra)
        })
    }

    /// The same arguments, for a child process.
    pub fn to_args(&self) -> Vec<OsString> {
        let switches = [("--json", self.json), ("--trace-particles", self.trace_particles)];
        let trace =
            self.trace.iter().map(|file| ["--trace=".as_ref(), file.as_os_str()].into_iter().collect());
        switches.into_iter().filter(|&(_, on)| on).map(|(flag, _)| flag.into()).chain(trace).collect()
    }
}

fn describe(summary: &Summary, extra: &Params) -> String {
    let when = |tick: Option<Tick>| tick.map_or("none".to_owned(), |tick| format!("tick {tick}"));
    let Summary { ticks, seed, rounds, captures, escapes, counters, actions, late_actions, .. } = summary;
    let rows = [
        ("ticks", format!("{ticks} (seed {seed})")),
        ("rounds", format!("{rounds} (captures {captures}, escapes {escapes})")),
        ("first detection", when(summary.first_detection_tick)),
        ("first capture", when(summary.capture_tick)),
        ("beliefs sent", format!("{} ({} bytes)", counters.belief_messages, counters.belief_bytes)),
        ("layer transfers", counters.transfers.to_string()),
        ("knock-outs", summary.knock_outs.to_string()),
        ("objects left", summary.objects_left.to_string()),
        ("late actions", format!("{late_actions} of {actions}")),
        ("state hash", summary.state_hash.clone()),
    ];
    let number =
        |value: &serde_json::Value| value.as_f64().map_or("none".to_owned(), |number| format!("{number:.4}"));
    let extra = extra.iter().map(|(key, value)| (key.replace('_', " "), number(value)));
    let all = rows.into_iter().map(|(label, value)| (label.to_owned(), value)).chain(extra);
    all.map(|(label, value)| format!("{label:<18} {value}")).collect::<Vec<_>>().join("\n")
}

/// An open `--trace` file.
#[derive(Debug)]
pub struct TraceFile {
    file: File,
    path: PathBuf,
}

impl TraceFile {
    /// Appends the present tick. Each line is one write, so a reader who follows the file sees whole lines.
    pub fn append(&mut self, referee: &Referee) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(&referee.trace_line())?;
        line.push(b'\n');
        self.file.write_all(&line).with_context(|| format!("{}: cannot write the trace", self.path.display()))
    }
}
