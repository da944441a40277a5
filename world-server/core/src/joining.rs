//! Guards coming and going.

use posse_common::briefing::Briefing;
use posse_common::geometry::Pose;
use posse_common::ids::{GuardId, Identity};
use posse_common::limits::MAX_GUARDS;
use posse_common::spec::Invalid;

use crate::body::Guard;
use crate::event::Event;
use crate::setup::GuardSetup;
use crate::world::World;

/// Why a guard was turned away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// The scenario has nobody of that name.
    #[error("{0}")]
    Unknown(Invalid),
    /// Another process is playing him.
    #[error("{0} is already up")]
    AlreadyUp(GuardId),
    /// There is no room for another recruit.
    #[error("the squad is full, at {MAX_GUARDS} guards")]
    Full,
    /// Another recruit would take the squad past its limit on particles.
    #[error("the squad is full: {0}")]
    TooManyParticles(Invalid),
}

impl World {
    /// Raises a guard where he lies, in a new incarnation. A new name of the form `recruit-N` gets a body.
    pub fn join(&mut self, id: &GuardId) -> Result<Briefing, JoinError> {
        if id.is_recruit() && !self.places.contains_key(id) {
            self.embody_recruit(id)?;
        }
        let roster: Vec<GuardId> = self.guards.iter().map(|guard| guard.setup.id.clone()).collect();
        let Some(guard) = self.guards.iter_mut().find(|guard| guard.setup.id == *id) else {
            return Err(JoinError::Unknown(Invalid::unknown(
                "guard",
                id.as_str(),
                roster.iter().map(GuardId::as_str),
            )));
        };
        if std::mem::replace(&mut guard.up, true) {
            return Err(JoinError::AlreadyUp(id.clone()));
        }
        guard.incarnation.0 += 1;
        self.events.push(Event::Joined { guard: id.clone(), incarnation: guard.incarnation });
        let identity = Identity { run: self.run, guard: id.clone(), incarnation: guard.incarnation };
        let mut briefing = Briefing::new(identity, self.setup.grid.clone(), guard.setup.kit.clone());
        briefing.targets = self.setup.targets.iter().map(|target| target.name.clone()).collect();
        briefing.roster = roster;
        briefing.seed = self.setup.seed.derive(&format!("guard/{id}"));
        briefing.radio_seed = self.setup.seed.derive("radio");
        Ok(briefing)
    }

    /// The first name of the form `recruit-N` that nobody has had.
    pub fn next_recruit(&self) -> GuardId {
        GuardId::recruits().find(|name| !self.places.contains_key(name)).expect("the names never run out")
    }

    /// Whether `identity` is the process that plays its guard now.
    pub(crate) fn is_current(&self, identity: &Identity) -> bool {
        let is_his = |guard: &Guard| guard.up && guard.incarnation == identity.incarnation;
        identity.run == self.run
            && self.places.get(&identity.guard).is_some_and(|&place| is_his(&self.guards[place]))
    }

    fn embody_recruit(&mut self, id: &GuardId) -> Result<(), JoinError> {
        if self.guards.len() >= MAX_GUARDS {
            return Err(JoinError::Full);
        }
        let squad = self.guards.iter().map(|guard| &guard.setup).chain([&self.setup.recruit]);
        self.setup.check_particle_total(squad).map_err(JoinError::TooManyParticles)?;
        let (setup, mut stream) = (&self.setup, self.setup.seed.stream(&format!("spawn/{id}")));
        let position = setup.muster.unwrap_or_else(|| setup.area[stream.below(setup.area.len())].centre());
        let pose = Pose { position, heading: stream.uniform() * 360.0 };
        let recruit = GuardSetup { id: id.clone(), pose, ..setup.recruit.clone() };
        self.places.insert(id.clone(), self.guards.len());
        self.guards.push(
            Guard::new(recruit, &self.registry, setup.seed, setup.targets.len())
                .expect("built once in `new`"),
        );
        Ok(())
    }

    /// A guard's process is gone. His body stays where it is, and senses nothing.
    pub fn leave(&mut self, id: &GuardId) {
        if let Some(guard) = self.guards.iter_mut().find(|guard| guard.setup.id == *id && guard.up) {
            guard.up = false;
            self.events.push(Event::Down { guard: id.clone(), at: guard.pose.position });
        }
    }
}
