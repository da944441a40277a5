//! Tells the latest run in a log from earlier ones. A container keeps its log when it is stopped and started again, so
//! `docker compose logs` often has several runs, whose ticks and ids overlap.

use std::collections::BTreeMap;

use posse_common::ids::GuardId;

use crate::entry::Entry;

/// Counts the runs that one process has logged, from 0.
pub(crate) type Epoch = u64;

#[derive(Debug, Default)]
pub(crate) struct Runs {
    processes: BTreeMap<String, Process>,
}

#[derive(Debug, Default)]
struct Process {
    /// Empty until the process has logged which run it is in.
    run: String,
    epoch: Epoch,
    /// The events in this epoch, and in those before it.
    events: u64,
    earlier_events: u64,
}

impl Process {
    fn begin_epoch(&mut self) {
        self.epoch += 1;
        self.earlier_events += std::mem::take(&mut self.events);
    }
}

impl Runs {
    /// Returns the epoch of `entry`. The lines of one process must come in order.
    pub(crate) fn place(&mut self, entry: &Entry) -> Epoch {
        // A headless run is one process, so its first line ends every guard's earlier run.
        if entry.event == "run.started" {
            for process in self.processes.values_mut() {
                process.begin_epoch();
                process.run.clear();
            }
        }
        let process = self.processes.entry(entry.process().to_owned()).or_default();
        if !entry.run.is_empty() && entry.run != process.run {
            // If the log begins partway through, what precedes a guard's first briefing in it is of an earlier run only
            // if the guard has just joined for the first time.
            if !process.run.is_empty() || entry.incarnation.is_none_or(|incarnation| incarnation == 1) {
                process.begin_epoch();
            }
            process.run.clone_from(&entry.run);
        }
        // What a process logs before it has seen a tick is no traffic, so leaving it out is not worth a remark.
        process.events += u64::from(entry.tick > 0);
        process.epoch
    }

    pub(crate) fn is_latest(&self, process: &str, epoch: Epoch) -> bool {
        self.processes
            .get(process)
            .is_some_and(|process| process.epoch == epoch && self.is_in_worlds_run(process))
    }

    /// The number of events that are not of the latest run.
    pub(crate) fn earlier_events(&self) -> u64 {
        let count = |process: &Process| {
            process.earlier_events + if self.is_in_worlds_run(process) { 0 } else { process.events }
        };
        self.processes.values().map(count).sum()
    }

    fn is_in_worlds_run(&self, process: &Process) -> bool {
        let world = self.processes.get(GuardId::WORLD).map_or("", |world| &world.run);
        world.is_empty() || process.run.is_empty() || process.run == world
    }
}
