//! Tells the latest run in a log from earlier ones. A container keeps its log when it is stopped and started again, so
//! `docker compose logs` often has several runs, whose ticks and ids overlap.

use std::collections::BTreeMap;

use posse_common::ids::GuardId;

use crate::entry::Entry;
use crate::tally::Tally;

/// Identifies one process's part in one run.
pub(crate) type Epoch = u64;

/// A process's name and its container. Recruits are named in order of joining, so over several runs one name may be in
/// several containers.
type ProcessKey = (String, String);

#[derive(Debug, Default)]
pub(crate) struct Runs {
    processes: BTreeMap<ProcessKey, Process>,
    last_epoch: Epoch,
    /// The events of the epochs that have ended.
    ended_events: u64,
}

/// What one process has logged of its latest run.
#[derive(Debug, Default)]
pub(crate) struct Process {
    pub(crate) epoch: Epoch,
    pub(crate) tally: Tally,
    /// Whether its ticks went backwards with no line to say that a run had begun.
    pub(crate) is_disordered: bool,
    /// Empty until the process has logged which run it is in.
    run: String,
    incarnation: Option<u64>,
    latest_tick: u64,
    events: u64,
}

impl Process {
    /// Whether `entry`, which names its run, is the first of another epoch.
    fn is_restarted_by(&self, entry: &Entry) -> bool {
        match entry.incarnation {
            // The same line again means that a log was given twice.
            Some(_) if entry.run == self.run => entry.incarnation == self.incarnation,
            // A log may begin partway through a run, in which the guard then rejoins.
            Some(incarnation) if self.run.is_empty() => incarnation == 1,
            _ => true,
        }
    }
}

impl Runs {
    /// Returns the process that logged `entry` in `container`. The lines of one process must come in order.
    pub(crate) fn place(&mut self, container: &str, entry: &Entry) -> &mut Process {
        // A headless run is one process, so its first line ends every guard's earlier run.
        if entry.event == "run.started" {
            self.ended_events +=
                std::mem::take(&mut self.processes).values().map(|process| process.events).sum::<u64>();
        }
        let container = if entry.process() == GuardId::WORLD { "" } else { container };
        let process = self.processes.entry((entry.process().to_owned(), container.to_owned())).or_default();
        let names_run = !entry.run.is_empty();
        if process.epoch == 0 || names_run && process.is_restarted_by(entry) {
            self.ended_events += process.events;
            self.last_epoch += 1;
            *process = Process { epoch: self.last_epoch, ..Process::default() };
        }
        if names_run {
            process.run.clone_from(&entry.run);
            process.incarnation = entry.incarnation;
            process.latest_tick = 0;
        }
        // Other events may be logged a little after their tick.
        if matches!(entry.family(), "belief" | "layer" | "message" | "round") {
            process.is_disordered |= entry.tick < process.latest_tick;
            process.latest_tick = entry.tick;
        }
        // What a process logs before it has seen a tick is no traffic, so leaving it out is not worth a remark.
        process.events += u64::from(entry.tick > 0);
        process
    }

    pub(crate) fn process_count(&self) -> usize {
        self.processes.len()
    }

    /// The processes that are in the world's latest run.
    pub(crate) fn latest(&self) -> impl Iterator<Item = &Process> {
        let world = self.processes.get(&(GuardId::WORLD.to_owned(), String::new()));
        let run = world.map_or("", |world| &world.run);
        self.processes
            .values()
            .filter(move |process| run.is_empty() || process.run.is_empty() || process.run == run)
    }

    /// The number of events that are not of the latest run.
    pub(crate) fn earlier_events(&self) -> u64 {
        let held: u64 = self.processes.values().map(|process| process.events).sum();
        self.ended_events + held - self.latest().map(|process| process.events).sum::<u64>()
    }
}
