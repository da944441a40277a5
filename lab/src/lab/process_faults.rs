//! Simulates kills, restarts, pauses and keepalive timeouts in a headless run.

use posse_agent_core::Snapshot;
use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Tick};

use super::Lab;
use crate::check::Record;

/// The ticks after which the world takes a frozen guard for down, as its keepalive does at ten ticks a second.
const KEEPALIVE_TICKS: u64 = 70;
/// The ticks between checkpoints. A real guard also saves when its layers change. A simulated one does not, which is
/// as if that write were always lost.
const CHECKPOINT_INTERVAL: u64 = 10;

impl Lab {
    /// Applies what the schedule has for the end of this tick, and returns the faults that began in it.
    pub(super) fn apply_process_faults(&mut self) -> Vec<Fault> {
        let now = self.referee.world().tick();
        let faults = &self.referee.world().setup().faults;
        if faults.is_empty() {
            return Vec::new();
        }
        let due: Vec<Fault> = faults.iter().filter(|fault| fault.span().0 == now).cloned().collect();
        self.update_frozen(now);
        for fault in &due {
            self.apply(fault);
        }
        if now.0.is_multiple_of(CHECKPOINT_INTERVAL) {
            self.save_checkpoints(now);
        }
        due
    }

    fn apply(&mut self, fault: &Fault) {
        match fault {
            Fault::Kill { guard, .. } => {
                self.end_process(guard);
            }
            Fault::Restart { guard, blank, .. } => {
                self.end_process(guard);
                if *blank {
                    self.checkpoints.remove(guard);
                }
                let checkpoint = self.checkpoints.get(guard).cloned();
                self.restart(guard, checkpoint);
            }
            Fault::Pause { tick, guard, .. } => {
                if let Some(process) = self.processes.get_mut(guard) {
                    let (_, until) = process.frozen.get_or_insert((*tick, *tick));
                    *until = fault.end().max(*until);
                    self.record(Record::Halted(guard));
                }
            }
            // Each process's `FaultInjector` applies the faults that strike messages.
            _ => {}
        }
    }

    /// Times out the guards that have been frozen for too long, and wakes those whose pause has ended.
    fn update_frozen(&mut self, now: Tick) {
        let frozen: Vec<(GuardId, (Tick, Tick))> = self
            .processes
            .iter()
            .filter_map(|(guard, process)| Some((guard.clone(), process.frozen?)))
            .collect();
        for (guard, (since, until)) in frozen {
            let is_down = now.since(since) >= KEEPALIVE_TICKS;
            if is_down {
                self.referee.leave(&guard);
            }
            if now < until {
                continue;
            }
            if is_down {
                self.rejoin(&guard);
            } else if let Some(process) = self.processes.get_mut(&guard) {
                process.frozen = None;
            }
        }
    }

    /// The same process comes back as a new incarnation, with all that it knew and whatever was in its sockets.
    fn rejoin(&mut self, guard: &GuardId) {
        self.record(Record::Saved(guard));
        let Some(old) = self.end_process(guard) else { return };
        let snapshot = old.agent.snapshot();
        self.checkpoints.insert(guard.clone(), snapshot.clone());
        self.restart(guard, Some(snapshot));
        if let Some(process) = self.processes.get_mut(guard) {
            process.mailbox = old.mailbox;
        }
    }

    /// The guard has started once, so this fails only if some kind's `restore` refuses what its `save` wrote.
    fn restart(&mut self, guard: &GuardId, checkpoint: Option<Snapshot>) {
        if let Err(problem) = self.revive(guard, checkpoint) {
            panic!("a guard cannot restore the state that it saved: {problem}");
        }
    }

    /// Saves only the running guards that a later fault restarts, since no other checkpoint is ever read.
    fn save_checkpoints(&mut self, now: Tick) {
        let faults = &self.referee.world().setup().faults;
        let will_restart = |name: &&GuardId| {
            faults.iter().any(
                |fault| matches!(fault, Fault::Restart { guard, tick, .. } if guard == *name && *tick > now),
            )
        };
        let running = self.processes.iter().filter(|(_, process)| process.frozen.is_none());
        let guards: Vec<GuardId> = running.map(|(guard, _)| guard).filter(will_restart).cloned().collect();
        for guard in guards {
            self.checkpoints.insert(guard.clone(), self.processes[&guard].agent.snapshot());
            self.record(Record::Saved(&guard));
        }
    }
}
