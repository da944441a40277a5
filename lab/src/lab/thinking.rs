//! The guards' share of a tick. No guard's step depends on another's of the same tick, so they may be taken in any order
//! and on any number of threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use posse_agent_core::{Perceived, RemoteMeasurement, Step};
use posse_common::fault_injector::Delivery;
use posse_common::ids::{GuardId, Tick};
use posse_common::message::Message;
use posse_common::observation::Observation;
use posse_common::reply::Counters;
use posse_common::sensor::Sensor;
use rayon::prelude::*;

use crate::process::Process;

/// With fewer guards, waking another thread costs about as much as it saves.
const PARALLEL_FROM: usize = 16;
/// Guards are stepped square by square, so that neighbours find the map and the messages that they share in the cache.
/// This is the side of a square, in cells.
const SQUARE: i32 = 128;

/// Each guard's sensors, as that guard assumes them to be.
pub(super) type Sensors = BTreeMap<GuardId, Vec<Box<dyn Sensor>>>;

/// What every guard's step reads.
pub(super) struct Thinking<'a> {
    pub(super) tick: Tick,
    pub(super) observations: &'a [(GuardId, Observation)],
    pub(super) sensors: &'a Sensors,
    /// The guards that stop after perceiving.
    pub(super) directed: &'a BTreeSet<GuardId>,
    pub(super) is_parallel: bool,
}

/// How far a guard has got with its step.
pub(super) enum Progress {
    Perceived(Perceived),
    Responded(Step),
}

/// For the checker: the number of messages that arrived, the counters before them, and the faults that struck.
#[derive(Debug)]
pub(super) struct Arrivals {
    pub(super) count: usize,
    pub(super) counted: Counters,
    pub(super) struck: Vec<Arc<Message>>,
}

impl Thinking<'_> {
    /// One entry for each observation. It is `None` if the guard has no process, or a frozen one.
    pub(super) fn run(
        &self,
        processes: &mut BTreeMap<GuardId, Process>,
    ) -> Vec<Option<(Progress, Arrivals)>> {
        let mut idle: BTreeMap<&GuardId, &mut Process> = processes.iter_mut().collect();
        let mut outcomes = Vec::from_iter(self.observations.iter().map(|_| None));
        let mut jobs = Vec::with_capacity(outcomes.len());
        for ((guard, observation), outcome) in self.observations.iter().zip(&mut outcomes) {
            if let Some(process) = idle.remove(guard).filter(|process| process.frozen.is_none()) {
                let cell = observation.pose.position.cell();
                jobs.push(((cell.y / SQUARE, cell.x / SQUARE), guard, observation, process, outcome));
            }
        }
        jobs.sort_by_key(|job| job.0);
        let work = |(_, guard, observation, process, outcome): (_, _, _, _, &mut _)| {
            *outcome = Some(self.think(guard, observation, process));
        };
        if self.is_parallel && jobs.len() >= PARALLEL_FROM {
            jobs.into_par_iter().for_each(work);
        } else {
            jobs.into_iter().for_each(work);
        }
        outcomes
    }

    fn think(
        &self,
        guard: &GuardId,
        observation: &Observation,
        process: &mut Process,
    ) -> (Progress, Arrivals) {
        let Delivery { delivered, struck, .. } = process.open_mailbox(self.tick);
        let agent = &mut process.agent;
        let remote = if agent.rule_properties().is_oracle {
            measurements(self.sensors, self.observations, Some(guard))
        } else {
            Vec::new()
        };
        let arrivals = Arrivals { count: delivered.len(), counted: agent.counters(), struck };
        let perceived = agent.perceive(self.tick, observation, delivered, &remote);
        if self.directed.contains(guard) {
            (Progress::Perceived(perceived), arrivals)
        } else {
            (Progress::Responded(agent.respond(perceived, observation, None)), arrivals)
        }
    }
}

/// One tick's readings, of every guard but `except`.
pub(super) fn measurements<'a>(
    sensors: &'a Sensors,
    observations: &'a [(GuardId, Observation)],
    except: Option<&GuardId>,
) -> Vec<RemoteMeasurement<'a>> {
    let mut measurements = Vec::new();
    for (guard, observation) in observations.iter().filter(|(guard, _)| Some(guard) != except) {
        for reading in &observation.readings {
            let sensor = sensors[guard][reading.sensor].as_ref();
            measurements.push(RemoteMeasurement { sensor, pose: observation.pose, reading });
        }
    }
    measurements
}
