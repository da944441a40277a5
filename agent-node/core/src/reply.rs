//! What a guard tells the world besides his action. None of it changes his state.

use posse_common::ids::TargetId;
use posse_common::limits::{MAX_NOTES, SKETCH_PARTICLES};
use posse_common::observation::Observation;
use posse_common::reply::{Action, BeliefReport, Note, Reply, Report};
use posse_common::sketch::Sketch;
use xxhash_rust::xxh3::Xxh3;

use crate::agent::Agent;
use crate::behavior::Decision;
use crate::belief::Belief;
use crate::event::{Event, Load};

impl Agent {
    pub(crate) fn reply(
        &self,
        observation: &Observation,
        action: Action,
        decision: Decision,
        events: &[Event],
    ) -> Reply {
        let wanted = observation.wanted;
        let notes = events.iter().filter(|_| wanted.notes).filter_map(|event| self.note(event));
        let mut reply = Reply::new(action);
        (reply.counters, reply.digest) = (self.memory.counters, wanted.digest.then(|| self.digest()));
        reply.report = wanted.report.then(|| self.report(observation, decision));
        reply.notes = notes.take(MAX_NOTES).collect();
        reply
    }

    fn report(&self, observation: &Observation, decision: Decision) -> Report {
        let (mut report, settings) = (Report::default(), &self.briefing.kit.settings.belief);
        (report.layers, report.goal) = (decision.layers, decision.goal);
        (report.claim, report.alert) = (decision.claim, self.alert());
        (report.tau, report.trust) = (settings.tau(), settings.trust);
        report.particles = self.belief(TargetId(0)).filter(|_| observation.wanted.particles).cloned();
        if observation.wanted.beliefs {
            report.beliefs = self.sketch_beliefs(&observation.settled);
        }
        report
    }

    /// The last target to be settled is still sketched, so that the tick which ends a round has a picture.
    fn sketch_beliefs(&self, settled: &[TargetId]) -> Vec<BeliefReport> {
        let is_over = settled.len() >= self.memory.beliefs.len();
        let beliefs =
            self.memory.beliefs.iter().filter(|belief| is_over || !settled.contains(&belief.target()));
        let share = SKETCH_PARTICLES / beliefs.clone().count().max(1);
        let sketch = |belief: &Belief| {
            let mut report = BeliefReport::default();
            (report.target, report.surprise) = (belief.target(), belief.surprise() as f32);
            report.sketch = Sketch::of(belief.particles(), share, &self.grid);
            report
        };
        beliefs.map(sketch).collect()
    }

    /// Routine events get none.
    fn note(&self, event: &Event) -> Option<Note> {
        let name = |target: &TargetId| self.briefing.targets.get(target.index()).cloned().unwrap_or_default();
        let mut note = Note::default();
        match event {
            Event::BeliefSent { id, target, reason, load, bytes } => {
                (note.id, note.subject) = (id.to_string(), name(target));
                note.detail = format!("{reason}: {}, {bytes} bytes", describe(load));
            }
            Event::BeliefReceived { id, target, load, .. } => {
                (note.id, note.subject) = (id.to_string(), name(target));
                (note.peer, note.detail) = (Some(id.guard.clone()), describe(load));
            }
            Event::Exchange(exchange) if !exchange.repeat => {
                (note.id, note.peer) = (exchange.request.to_string(), Some(exchange.peer.clone()));
                note.subject = exchange.layer.clone().unwrap_or_default();
                note.detail = exchange.reason.clone().unwrap_or_default();
            }
            Event::LayerReleased { layer, holder: peer } | Event::LayerReclaimed { layer, from: peer } => {
                (note.subject, note.peer) = (layer.clone(), Some(peer.clone()))
            }
            Event::LayerResumed { layer } => note.subject = layer.clone(),
            Event::PeerSilent { peer, .. } | Event::PeerBack { peer } => note.peer = Some(peer.clone()),
            Event::Barked { cue, .. } => note.detail = (*cue).to_owned(),
            Event::Exchange(_) | Event::AlertChanged { .. } | Event::CheckedIn { .. } => return None,
        }
        note.event = event.name().to_owned();
        Some(note)
    }

    fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for particles in self.memory.beliefs.iter().map(Belief::particles) {
            hasher.update(&particles.fingerprint().to_le_bytes());
        }
        for layer in self.layers() {
            hasher.update(layer.name.as_bytes());
            hasher.update(&[0]);
        }
        hasher.digest()
    }
}

fn describe(Load { particles, tiles, origin }: &Load) -> String {
    let parts = [
        tiles.map(|tiles| format!("{tiles} tiles")),
        (*particles > 0).then(|| format!("{particles} particles")),
        origin.as_ref().map(|origin| format!("first from {origin}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
