//! A guard's step: its observation, its mind's two halves, and the radio that carries what it sends.

use posse_agent_core::{Perceived, Step};
use posse_common::detection::{Detection, Sense};
use posse_common::ids::TargetId;
use posse_common::limits::{MAX_NOTICED, MAX_TIPS};
use posse_common::observation::{Object, Observation};
use posse_common::sensor::Vantage;
use posse_common::units::{Metres, Seconds};
use posse_scene::Observer;

use super::member::{Decision, Member};
use super::{HALVES, OpenTick, Ticker};
use crate::handles::Intruder;
use crate::input::{Percept, Sight};
use crate::record::{EventRecord, GuardRecord};

/// A body that the game has brought this near to its destination is taken to be exactly there. No controller is exact, and
/// the guard would otherwise never stop walking.
const ARRIVAL: Metres = Metres(0.3);
/// Sounds that the game reports this near to one another in one tick are the same sound.
const SAME_SOUND: Metres = Metres(2.0);
/// A detection is recorded only if the guard's last one is older than this.
const DETECTION_DEBOUNCE: Seconds = Seconds(2.0);
/// The most ticks that wait for a recorder. Older ones are dropped.
const MAX_RECORDS: usize = 1000;

impl Ticker {
    /// Does the next half of a step.
    pub(super) fn think(&mut self, open: &mut OpenTick) {
        let index = open.done / HALVES;
        match open.perceived.take() {
            None => open.perceived = Some(self.perceive(index, open)),
            Some((perceived, observation)) => {
                let step = self.members[index].agent.respond(perceived, &observation, None);
                self.take_step(index, step);
            }
        }
    }

    fn perceive(&mut self, index: usize, open: &OpenTick) -> (Perceived, Observation) {
        let mut observation = self.status(&self.members[index]);
        let percepts = std::mem::take(&mut self.members[index].state.percepts);
        if self.members[index].is_awake() {
            self.add_percepts(&mut observation, percepts, index);
            self.add_senses(&mut observation, index, open);
        }
        let scale = self.grid().scale();
        let Member { state, agent, .. } = &mut self.members[index];
        if open.sample.poses.contains_key(&state.handle) {
            let position = &mut observation.pose.position;
            let reached =
                state.decision.destination.filter(|place| place.distance(*position) <= scale.cells(ARRIVAL));
            *position = reached.unwrap_or(*position);
            agent.follow_body(*position);
        }
        let perceived = agent.perceive(self.tick, &observation, std::mem::take(&mut state.mailbox), &[]);
        (perceived, observation)
    }

    /// The part of an observation that a guard gets whether it is awake or not.
    fn status(&self, member: &Member) -> Observation {
        let mut observation = Observation::new(self.round, member.state.pose);
        let retired = (0..).map(TargetId).zip(&self.targets).filter(|(_, target)| !target.is_at_large);
        observation.settled = retired.map(|(id, _)| id).collect();
        observation.knocked_out = !member.is_awake();
        observation.inventory = member.state.inventory.clone();
        if self.record.is_some() {
            observation.wanted.add_for_recording();
        }
        observation
    }

    fn add_percepts(&mut self, observation: &mut Observation, percepts: Vec<Percept>, index: usize) {
        let first_at_large = self.targets.iter().position(|target| target.is_at_large);
        for percept in percepts {
            match percept {
                Percept::Tip(tip) if observation.tips.len() < MAX_TIPS => {
                    observation.tips.push(tip);
                    self.log_guard(
                        "guard.tipped_off",
                        index,
                        &self.briefer.setup.targets[tip.target.index()].name.clone(),
                    );
                }
                Percept::Tip(_) => {}
                // A game may report one sound in every frame, and it must count once whatever the frame rate.
                Percept::Heard(at) => {
                    let apart = self.grid().scale().cells(SAME_SOUND);
                    observation.detections.retain(|earlier| earlier.at.distance(at) > apart);
                    let heard =
                        |first| Detection { target: TargetId(first as u32), at, sense: Sense::Hearing };
                    observation.detections.extend(first_at_large.map(heard));
                    observation.detections.truncate(MAX_TIPS);
                }
                Percept::Reading(reading) => {
                    let same = observation
                        .readings
                        .iter_mut()
                        .find(|earlier| (earlier.sensor, earlier.target) == (reading.sensor, reading.target));
                    match same {
                        Some(earlier) if !reading.values.is_empty() => *earlier = reading,
                        Some(_) => {}
                        None => observation.readings.push(reading),
                    }
                }
            }
        }
        let settled = &observation.settled;
        observation.readings.retain(|reading| !settled.contains(&reading.target));
        observation.tips.retain(|tip| !settled.contains(&tip.target));
        if let Some(vouched) = self.members[index].agent.with_sightings_vouched_for(observation) {
            *observation = vouched;
        }
    }

    fn add_senses(&mut self, observation: &mut Observation, index: usize, open: &OpenTick) {
        observation.objects = self.noticed_objects(&self.members[index]);
        let grid = self.fixtures.grid();
        let Member { state, senses, .. } = &mut self.members[index];
        let observer = Observer { index, pose: state.pose, kit: &state.kit, sensor_views: &senses.views() };
        open.surroundings.add_to(observation, observer, grid, &self.fixtures);
        let mut detected = None;
        for (id, target) in (0..).zip(&self.targets).filter(|(_, target)| target.is_at_large) {
            let sight =
                open.sample.sights.get(&(state.handle, Intruder(id))).copied().unwrap_or(Sight::ByGrid);
            if senses.read(observation, Vantage::new(grid, state.pose), (TargetId(id), target), sight) {
                detected = Some(id as usize);
            }
        }
        let Some(target) = detected else { return };
        let previous = state.last_detection.replace(self.tick);
        if previous.is_none_or(|previous| self.tick.since(previous) > grid.scale().ticks(DETECTION_DEBOUNCE))
        {
            self.log(|ticker| {
                let name = &ticker.briefer.setup.targets[target].name;
                let guard = &ticker.members[index].state.id;
                EventRecord::new("target.detected", Some(guard), name, ticker.targets[target].position)
            });
        }
    }

    fn noticed_objects(&self, member: &Member) -> Vec<Object> {
        let eye = member.state.pose.position;
        let is_noticed = |object: &&Object| {
            eye.distance(object.position) <= member.state.kit.body.notice
                && self.grid().visibility(eye.cell(), object.position.cell()) > 0.0
        };
        let mut noticed: Vec<&Object> = self.objects.values().filter(is_noticed).collect();
        noticed.sort_by_key(|object| eye.distance_squared(object.position).to_bits());
        noticed.into_iter().take(MAX_NOTICED).cloned().collect()
    }

    /// A guard holds each message until the tick after it was sent, so the order in which guards think does not matter.
    fn take_step(&mut self, index: usize, Step { reply, outbox, .. }: Step) {
        for batch in outbox {
            if let Some(receiver) = self.members.iter_mut().find(|member| member.state.id == batch.to) {
                receiver.state.mailbox.extend(batch.messages);
            }
        }
        let member = &mut self.members[index];
        let mut decision =
            Decision { action: reply.action, alert: member.agent.alert(), ..Decision::default() };
        if let Some(route) = member.agent.route() {
            decision.destination = Some(route.destination);
            decision.waypoints = route.waypoints;
            decision.speed = route.speed;
        }
        member.state.decision = decision;

        let Some(record) = &mut self.record else { return };
        let state = &member.state;
        let noted = |note| EventRecord { guard: Some(state.id.clone()), at: None, note };
        record.events.extend(reply.notes.into_iter().map(noted));
        record.guards.push(GuardRecord {
            id: state.id.clone(),
            pose: state.pose,
            is_down: !member.is_awake(),
            has_legs: state.kit.body.has_legs(),
            outlines: member.senses.outlines(),
            inventory: state.inventory.clone(),
            report: reply.report,
        });
    }

    pub(super) fn finish_record(&mut self) {
        let Some(mut record) = self.record.take() else { return };
        record.tick = self.tick;
        record.round = self.round;
        record.round_start = self.round_start;
        record.intruders = self.targets.iter().map(|target| (target.position, target.is_at_large)).collect();
        record.fixtures = (0..self.grid().fixtures().len()).map(|id| self.grid().is_on(id)).collect();
        record.objects = self.objects.values().cloned().collect();
        if let Some(records) = &mut self.records {
            if records.len() == MAX_RECORDS {
                records.pop_front();
            }
            records.push_back(record);
        }
    }
}
