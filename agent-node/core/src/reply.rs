//! What a guard tells the world besides its action. Making a reply changes nothing in the guard.

use posse_common::briefing::Briefing;

use posse_common::ids::{TargetId, Tick};
use posse_common::limits::{MAX_NOTES, SKETCH_PARTICLES};
use posse_common::observation::Observation;
use posse_common::reply::{Action, BeliefReport, Counters, MessageNote, Note, Reply, Report};
use posse_common::sketch::Sketch;
use posse_common::stimulus::StimulusKind;
use posse_common::team::Alert;
use xxhash_rust::xxh3::Xxh3;

use crate::behavior::{Decision, Stack};
use crate::event::{Event, Load, MessageEvent, Source};
use crate::fusion::Belief;
use crate::mapping::Mapper;
use crate::tracker::Tracker;

/// Builds the [`Reply`] from the guard's state at the end of a tick.
pub(crate) struct Reporter<'a> {
    pub(crate) briefing: &'a Briefing,
    pub(crate) mapper: &'a Mapper,
    pub(crate) tracker: &'a Tracker,
    pub(crate) stack: &'a Stack,
    pub(crate) alert: Alert,
    pub(crate) awareness: f32,
    pub(crate) stimulus: Option<StimulusKind>,
    pub(crate) is_responding: bool,
    pub(crate) call: Option<f32>,
    pub(crate) counters: Counters,
}

impl Reporter<'_> {
    /// The action, with whatever else the observation asks for.
    pub(crate) fn reply(
        &self,
        tick: Tick,
        observation: &Observation,
        action: Action,
        decision: Decision,
        events: &[Event],
    ) -> Reply {
        let wanted = observation.wanted;
        let mut reply = Reply::new(action);
        reply.counters = self.counters;
        reply.digest = wanted.digest.then(|| self.digest());
        reply.report = wanted.report.then(|| self.report(observation, decision));
        if wanted.notes {
            let is_wanted =
                |event: &&Event| wanted.messages || !matches!(event, Event::Message(it) if it.is_routine());
            reply.notes = events
                .iter()
                .filter(is_wanted)
                .filter_map(|event| self.note(event, tick))
                .take(MAX_NOTES)
                .collect();
        }
        reply
    }

    fn report(&self, observation: &Observation, decision: Decision) -> Report {
        let settings = &self.briefing.kit.settings.belief;
        let mut report = Report::default();
        report.layers = decision.layers;
        report.goal = decision.goal;
        report.claim = decision.claim;
        report.alert = self.alert;
        report.awareness = self.awareness;
        report.stimulus = self.stimulus;
        report.is_responding = self.is_responding;
        report.call = self.call;
        report.tau = settings.tau.unwrap_or(self.tracker.rule_properties().default_tau);
        report.trust = settings.trust;
        if observation.wanted.particles {
            report.particles =
                self.tracker.beliefs().first().map(|belief| belief.filter().particles().clone());
        }
        if observation.wanted.beliefs {
            report.beliefs = self.sketch_beliefs(&observation.settled);
            report.map = self.mapper.report();
        }
        report
    }

    /// Sketches the beliefs about targets at large. Once none is at large it sketches them all, so that a viewer has a
    /// picture for the last tick of a round.
    fn sketch_beliefs(&self, settled: &[TargetId]) -> Vec<BeliefReport> {
        let is_round_over = settled.len() >= self.tracker.beliefs().len();
        let is_shown = |belief: &&Belief| is_round_over || !settled.contains(&belief.target());
        let shown = self.tracker.beliefs().iter().filter(is_shown);
        let particles_each = SKETCH_PARTICLES / shown.clone().count().max(1);
        let sketch = |belief: &Belief| {
            let mut report = BeliefReport::default();
            report.target = belief.target();
            report.surprise = belief.surprise() as f32;
            report.sketch = Sketch::of(belief.filter().particles(), particles_each, self.mapper.grid());
            report
        };
        shown.map(sketch).collect()
    }

    /// The viewer's note for `event`. A routine event gets none.
    fn note(&self, event: &Event, tick: Tick) -> Option<Note> {
        let name = |target: &TargetId| self.briefing.targets.get(target.index()).cloned().unwrap_or_default();
        let mut note = Note::default();
        note.event = event.name().to_owned();
        match event {
            Event::BeliefSent { id, target, reason, load, bytes } => {
                note.id = id.to_string();
                note.subject = name(target);
                note.detail = match describe(load) {
                    contents if contents.is_empty() => format!("{reason}: {bytes} bytes"),
                    contents => format!("{reason}: {contents}, {bytes} bytes"),
                };
            }
            Event::BeliefReceived { id, target, load, .. } => {
                note.id = id.to_string();
                note.subject = name(target);
                note.peer = Some(id.guard.clone());
                note.detail = describe(load);
            }
            Event::Exchange(exchange) if !exchange.repeat => {
                note.id = exchange.request.to_string();
                note.subject = exchange.layer.clone().unwrap_or_default();
                note.peer = Some(exchange.peer.clone());
                note.detail = exchange.reason.clone().unwrap_or_default();
            }
            Event::LayerReleased { layer, holder: peer } | Event::LayerReclaimed { layer, from: peer } => {
                note.subject = layer.clone();
                note.peer = Some(peer.clone());
            }
            Event::LayerResumed { layer } => note.subject = layer.clone(),
            Event::TrustChanged { source, reliability, .. } => {
                match source {
                    Source::Peer(peer) => note.peer = Some(peer.clone()),
                    Source::Sensor(index) => {
                        note.subject = self.briefing.kit.sensors.get(*index)?.kind.clone()
                    }
                }
                note.detail = format!("{:.0}% reliable", 100.0 * reliability);
            }
            Event::PeerQuarantined { peer, .. }
            | Event::PeerSilent { peer, .. }
            | Event::PeerBack { peer } => note.peer = Some(peer.clone()),
            Event::AlarmRaised { id, stimulus, .. } => {
                note.id = id.to_string();
                note.detail = stimulus.to_string();
            }
            Event::AlarmAnswered { peer, stimulus } => {
                note.peer = Some(peer.clone());
                note.detail = stimulus.to_string();
            }
            Event::Barked { cue, .. } => note.detail = cue.to_string(),
            Event::Message(event) => {
                let payload = &event.message.payload;
                let layer = payload.references().layer.map(str::to_owned);
                note.id = event.message.id().to_string();
                note.peer = event.peer.clone();
                note.subject = layer.or(payload.target().as_ref().map(name)).unwrap_or_default();
                note.detail = event.cause().map_or("", |cause| cause.name()).to_owned();
                note.message = Some(Box::new(message_note(event, tick)));
            }
            Event::Exchange(_) | Event::AlertChanged { .. } | Event::CheckedIn { .. } => return None,
        }
        Some(note)
    }

    /// A hash of every belief and of the names in the stack.
    fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for belief in self.tracker.beliefs() {
            hasher.update(&belief.filter().particles().fingerprint().to_le_bytes());
        }
        for slot in self.stack.slots() {
            hasher.update(slot.spec().name.as_bytes());
            hasher.update(&[0]);
        }
        hasher.digest()
    }
}

fn message_note(event: &MessageEvent, tick: Tick) -> MessageNote {
    let message = &event.message;
    let (kind, payload) = message.payload.class();
    let references = message.payload.references();
    let mut note = MessageNote::default();
    note.kind = kind.name().to_owned();
    note.payload = payload.to_owned();
    note.bytes = message.encoded_size() as u64;
    note.age = tick.since(message.tick);
    note.copy = event.copy().unwrap_or_default();
    note.request = references.request.map(ToString::to_string).unwrap_or_default();
    note.repeat = references.is_repeat;
    note.origin = references.origin.cloned();
    note.since = references.since;
    note
}

/// `posse traffic` reads the origin back out of this text in a recording.
fn describe(Load { particles, tiles, origin, .. }: &Load) -> String {
    let parts = [
        tiles.map(|tiles| format!("{tiles} tiles")),
        (*particles > 0).then(|| format!("{particles} particles")),
        origin.as_ref().map(|origin| format!("first from {origin}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
