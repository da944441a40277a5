//! Doing to headless guards what a schedule of faults, and the world's patience, would do to real processes.

use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Identity, Incarnation, RunId, Tick};
use posse_common::observation::Observation;
use posse_common::reply::{Action, Reply};

use crate::check::Record;
use crate::lab::Lab;

/// The ticks after which the world gives up on a frozen guard, as its pings do at ten ticks a second.
const FROZEN_UNTIL_DOWN: u64 = 70;
/// A real guard also saves when his layers change. Here he does not, which is as if that write were always lost.
const CHECKPOINT_INTERVAL: u64 = 10;

impl Lab {
    /// Ends the tick's business with processes, and returns the faults that began in it.
    pub(crate) fn sabotage(&mut self) -> Vec<Fault> {
        let (now, faults) = (self.referee.world().tick(), &self.referee.world().setup().faults);
        if faults.is_empty() {
            return Vec::new();
        }
        let due: Vec<Fault> = faults.iter().filter(|fault| fault.span().0 == now).cloned().collect();
        self.tend_the_frozen(now);
        due.iter().for_each(|fault| self.strike(fault));
        if now.0.is_multiple_of(CHECKPOINT_INTERVAL) {
            self.save_checkpoints(now);
        }
        due
    }

    fn strike(&mut self, fault: &Fault) {
        match fault {
            Fault::Kill { guard, .. } => drop(self.end_process(guard)),
            Fault::Restart { guard, blank, .. } => {
                self.end_process(guard);
                if *blank {
                    self.checkpoints.remove(guard);
                }
                let checkpoint = self.checkpoints.get(guard).cloned();
                self.revive(guard, checkpoint).expect("he started once, and the checkpoint is his own");
            }
            Fault::Pause { tick, guard, .. } => {
                if let Some(process) = self.processes.get_mut(guard) {
                    let (_, until) = process.frozen.get_or_insert((*tick, *tick));
                    *until = fault.end().max(*until);
                    self.note(Record::Halted(guard));
                }
            }
            _ => {}
        }
    }

    fn tend_the_frozen(&mut self, now: Tick) {
        let frozen =
            self.processes.iter().filter_map(|(guard, process)| Some((guard.clone(), process.frozen?)));
        for (guard, (since, until)) in frozen.collect::<Vec<_>>() {
            let is_down = now.since(since) >= FROZEN_UNTIL_DOWN;
            if is_down {
                self.referee.leave(&guard);
            }
            if now >= until && is_down {
                self.rejoin(&guard);
            } else if let Some(process) = self.processes.get_mut(&guard).filter(|_| now >= until) {
                process.frozen = None;
            }
        }
    }

    /// The same process comes back as a new incarnation, with all that it knew and whatever was in its sockets.
    fn rejoin(&mut self, guard: &GuardId) {
        self.note(Record::Saved(guard));
        let Some(old) = self.end_process(guard) else { return };
        let snapshot = old.agent.snapshot();
        self.checkpoints.insert(guard.clone(), snapshot.clone());
        self.revive(guard, Some(snapshot)).expect("he started once, and the state is his own");
        self.processes.entry(guard.clone()).and_modify(|process| process.mailbox = old.mailbox);
    }

    fn save_checkpoints(&mut self, now: Tick) {
        let faults = &self.referee.world().setup().faults;
        let will_restart = |name: &&GuardId| {
            faults.iter().any(
                |fault| matches!(fault, Fault::Restart { guard, tick, .. } if guard == *name && *tick > now),
            )
        };
        let running = self.processes.iter().filter(|(_, process)| process.frozen.is_none());
        for guard in running.map(|(guard, _)| guard).filter(will_restart).cloned().collect::<Vec<_>>() {
            self.checkpoints.insert(guard.clone(), self.processes[&guard].agent.snapshot());
            self.note(Record::Saved(&guard));
        }
    }

    /// While the checker watches, a process of another run and a dead one of this run answer before he does.
    pub(crate) fn haunt(&mut self, guard: &GuardId, observation: &Observation) {
        let Some(process) = self.processes.get(guard).filter(|_| self.checker.is_some()) else { return };
        let (identity, tick) = (&process.agent.briefing().identity, self.referee.world().tick());
        let stranger = Identity { run: RunId(!identity.run.0), ..identity.clone() };
        let dead = Identity { incarnation: Incarnation(identity.incarnation.0 - 1), ..identity.clone() };
        [stranger, dead].iter().for_each(|ghost| self.referee.reply(ghost, tick, forgery(observation)));
    }
}

/// An answer that the world must ignore, and that would show in the body if it did not.
pub(crate) fn forgery(observation: &Observation) -> Reply {
    let (position, about_turn) = (observation.pose.position, observation.pose.heading + 170.0);
    Reply::new(Action::new(Some(position.offset(about_turn, 1.0)), Some(about_turn)))
}
