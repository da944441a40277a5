//! Records a game's [`Squad`], so that `posse replay` can show what each guard believed and why it acted.
//!
//! ```
//! use posse_squad::{Level, Squad};
//! use posse_squad_recorder::Recorder;
//!
//! let mut squad = Squad::new(Level::from_text("....", 1.0)?, "squad.size = 1")?;
//! let mut file = Vec::new();
//! let mut recorder = Recorder::start(&mut file, "playtest", &mut squad)?;
//! for _frame in 0..60 {
//!     squad.update(1.0 / 60.0)?;
//!     recorder.write(&mut squad)?;
//! }
//! recorder.finish(&mut squad)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, Write};
use std::sync::Arc;

use posse_common::grid::Grid;
use posse_common::ids::RunId;
use posse_proto::v1;
use posse_recording::frame;
use posse_squad::Squad;
use posse_squad::record::{EventRecord, GuardRecord, TickRecord};

/// Writes a squad's ticks to an MCAP file. A file that is never finished loses at most its last ten ticks.
pub struct Recorder<W: Write> {
    writer: posse_recording::Recorder<W>,
    plan: Arc<Grid>,
    tick_rate: f64,
    last_tick: Option<u64>,
}

impl<W: Write> Recorder<W> {
    /// Starts to record `squad` from its next tick. The viewer shows `name` as the title. Recording changes no orders.
    pub fn start(file: W, name: &str, squad: &mut Squad) -> io::Result<Self> {
        let setup = squad.setup();
        let tick_rate = 1.0 / setup.grid.scale().tick_seconds();
        let writer = posse_recording::Recorder::new(file, &frame::scene(name, &setup, tick_rate, RunId(1)))?;
        squad.set_recorded(true);
        Ok(Self { writer, plan: setup.grid, tick_rate, last_tick: None })
    }

    /// Writes the ticks since the last call. Call it after each update.
    ///
    /// # Errors
    ///
    /// If writing fails, or if `squad` is not the one that [`Recorder::start`] got. A loaded squad needs a new recording.
    pub fn write(&mut self, squad: &mut Squad) -> io::Result<()> {
        if !squad.is_recorded() {
            return Err(io::Error::other(
                "this squad is not being recorded; start a new recording after loading a save",
            ));
        }
        while let Some(record) = squad.take_record() {
            let tick = record.tick.0;
            if self.last_tick.is_some_and(|last| tick != last + 1) {
                return Err(io::Error::other("ticks are missing; call `write` after each update"));
            }
            self.last_tick = Some(tick);
            self.writer.append(&self.frame(record), || summary(tick))?;
        }
        Ok(())
    }

    /// Writes the last ticks and the index, and stops the squad's recording.
    pub fn finish(mut self, squad: &mut Squad) -> io::Result<()> {
        let written = if squad.is_recorded() { self.write(squad) } else { Ok(()) };
        squad.set_recorded(false);
        self.writer.finish(summary(self.last_tick.unwrap_or_default())).and(written)
    }

    fn frame(&self, record: TickRecord) -> v1::Frame {
        let mut frame = v1::Frame {
            tick: record.tick.0,
            tick_rate: self.tick_rate,
            round: record.round.0,
            round_start: record.round_start.0,
            guards: record.guards.into_iter().map(|guard| self.guard(guard)).collect(),
            objects: record.objects.iter().map(Into::into).collect(),
            events: record.events.iter().map(|event| event_at(record.tick.0, event)).collect(),
            ..v1::Frame::default()
        };
        for (position, at_large) in record.intruders {
            frame.targets.push(v1::TargetState {
                position: position.map(Into::into),
                at_large,
                ..Default::default()
            });
        }
        frame::add_fixtures(&mut frame, self.plan.fixtures().iter().zip(record.fixtures));
        frame
    }

    fn guard(&self, guard: GuardRecord) -> v1::GuardState {
        v1::GuardState {
            name: guard.id.to_string(),
            position: Some(guard.pose.position.into()),
            heading: guard.pose.heading,
            up: true,
            knocked_out: guard.is_down,
            device: !guard.has_legs,
            sensors: guard
                .outlines
                .into_iter()
                .filter_map(|outline| frame::outline(&self.plan, outline))
                .collect(),
            inventory: guard.inventory.into_iter().map(|(kind, count)| v1::Item { kind, count }).collect(),
            report: guard.report.as_ref().map(Into::into),
        }
    }
}

fn event_at(tick: u64, event: &EventRecord) -> v1::Event {
    v1::Event {
        tick,
        guard: event.guard.as_ref().map(ToString::to_string).unwrap_or_default(),
        note: Some((&event.note).into()),
        position: event.at.map(Into::into),
    }
}

fn summary(ticks: u64) -> String {
    serde_json::json!({ "ticks": ticks }).to_string()
}
