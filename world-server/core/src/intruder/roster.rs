//! All the intruders of a run: their entry in each round, their capture, and which one a player controls.

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{Round, TargetId, Tick};
use posse_common::motion::MotionRegistry;
use posse_common::sensor::Sound;
use posse_common::spec::Invalid;
use posse_scene::{Setup, TargetSetup};

use super::action::IntruderAction;
use super::player::Player;
use super::profile::Profile;
use super::target::Intruder;
use crate::commands::Refusal;
use crate::event::Event;
use crate::physics::{Fixtures, Guard, Squad};
use crate::sensors::SensedTarget;

/// Every intruder, in the order of the set-up. An intruder's index is its [`TargetId`].
#[derive(Debug)]
pub(crate) struct Intruders {
    profiles: Vec<Profile>,
    /// The intruders of the current round. This is empty before the first round.
    current: Vec<Intruder>,
    /// The index of the intruder that a player controls, in this round and later ones.
    played: Option<usize>,
    /// The indices of the intruders that programs control.
    controlled: BTreeSet<usize>,
}

/// An intruder that a player or a program controls.
pub(crate) struct CommandedIntruder<'a> {
    pub(crate) position: Point,
    pub(crate) player: &'a mut Player,
}

impl Intruders {
    pub(crate) fn new(setups: &[TargetSetup], motion_models: &MotionRegistry) -> Result<Self, Invalid> {
        let profiles =
            setups.iter().map(|setup| Profile::new(setup, motion_models)).collect::<Result<_, _>>()?;
        Ok(Self { profiles, current: Vec::new(), played: None, controlled: BTreeSet::new() })
    }

    pub(crate) fn current(&self) -> &[Intruder] {
        &self.current
    }

    /// The index of the intruder called `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Invalid> {
        Invalid::find("target", name, self.profiles.iter().map(|profile| profile.name.as_str()))
    }

    fn with_ids(&self) -> impl Iterator<Item = (TargetId, &Intruder)> {
        (0..).map(TargetId).zip(&self.current)
    }

    /// The intruders that have been neither caught nor escaped, including absent ones.
    pub(crate) fn at_large(&self) -> impl Iterator<Item = (TargetId, &Intruder)> {
        self.with_ids().filter(|(_, intruder)| intruder.is_at_large())
    }

    /// The intruders at large, as the sensors read them.
    pub(crate) fn sensed_targets(&self) -> Vec<SensedTarget<'_>> {
        self.at_large().map(|(id, intruder)| intruder.as_sensed(id)).collect()
    }

    pub(crate) fn caught_or_escaped(&self) -> Vec<TargetId> {
        self.with_ids().filter(|(_, intruder)| !intruder.is_at_large()).map(|(id, _)| id).collect()
    }

    /// Whether the round has intruders, and none of them is still at large.
    pub(crate) fn are_all_out(&self) -> bool {
        !self.current.is_empty() && self.at_large().next().is_none()
    }

    pub(crate) fn has_any_escaped(&self) -> bool {
        self.current.iter().any(Intruder::has_escaped)
    }

    /// Replaces every intruder by a new one for `round`.
    pub(crate) fn enter(&mut self, setup: &Setup, guards: &[Guard], round: Round) {
        self.current =
            self.profiles.iter().map(|profile| Intruder::enter(profile, setup, guards, round)).collect();
        self.attach_players();
    }

    /// Moves the intruder at `index` and returns its action, if that intruder is at large.
    pub(crate) fn advance(
        &mut self,
        index: usize,
        fixtures: &mut Fixtures,
        guards: &[Guard],
    ) -> Option<IntruderAction> {
        let intruder = &mut self.current[index];
        if !intruder.is_at_large() {
            return None;
        }
        Some(intruder.advance(fixtures, guards))
    }

    /// The layout revision of each intruder's ground.
    pub(crate) fn layouts(&self, fixtures: &Fixtures) -> Vec<u64> {
        self.current
            .iter()
            .map(|intruder| fixtures.view().ground(intruder.access()).layout_revision())
            .collect()
    }

    /// Gives the intruder at `index` one of each kind of item that the guard it has struck carries.
    pub(crate) fn take_items<'a>(&mut self, index: usize, items: impl Iterator<Item = &'a String>) {
        self.current[index].take_items(items);
    }

    /// Discards the planned paths, which a change of the map invalidates.
    pub(crate) fn forget_paths(&mut self) {
        for intruder in &mut self.current {
            intruder.forget_path();
        }
    }

    /// Adds a noise that listeners attribute to the intruder at `index`, if there is one.
    pub(crate) fn attribute_noise(&mut self, index: usize, noise: Sound) {
        if let Some(intruder) = self.current.get_mut(index) {
            intruder.attribute_noise(noise);
        }
    }

    /// Captures each intruder at large that a conscious, mobile guard can touch.
    pub(crate) fn resolve_captures(
        &mut self,
        grid: &Grid,
        squad: &mut Squad,
        now: Tick,
        events: &mut Vec<Event>,
    ) {
        for (id, intruder) in (0..).map(TargetId).zip(&mut self.current) {
            if intruder.is_at_large()
                && let Some(captor) = squad.captor_at(grid, intruder.position())
            {
                captor.sensors_mut().record_touch(grid, now, intruder.as_sensed(id), events);
                events
                    .push(Event::Captured { guard: captor.id().clone(), target: intruder.name().to_owned() });
                intruder.capture(captor.id().clone());
            }
        }
    }

    pub(crate) fn is_played(&self) -> bool {
        self.played.is_some()
    }

    /// Gives a player control of the intruder called `name`, or else of the default one.
    pub(crate) fn play(&mut self, name: Option<&str>) -> Result<(), Refusal> {
        let chosen = match name {
            Some(name) => Some(self.find(name)?),
            None => self.default_to_play(),
        };
        let Some(index) = chosen.filter(|&index| self.is_present(index)) else {
            return Err(Refusal::not_now("there is nobody to play: the target is absent"));
        };
        if self.played != Some(index) {
            self.release();
        }
        self.played = Some(index);
        self.attach_players();
        Ok(())
    }

    /// Returns the played intruder to its plan, or to the program that controls it.
    pub(crate) fn release(&mut self) {
        if let Some(index) = self.played.take()
            && !self.controlled.contains(&index)
            && let Some(intruder) = self.current.get_mut(index)
        {
            intruder.detach_player();
        }
    }

    /// Gives a program control of the intruder called `name`, for the rest of the run.
    pub(crate) fn control(&mut self, name: &str) -> Result<(), Invalid> {
        let index = self.find(name)?;
        if !self.is_present(index) {
            return Err(Invalid::new(format!("the target `{name}` is absent, so it cannot be controlled")));
        }
        self.controlled.insert(index);
        self.attach_players();
        Ok(())
    }

    /// The index of the intruder that a player controls.
    pub(crate) fn played(&self) -> Result<usize, Refusal> {
        self.played.ok_or_else(|| Refusal::not_now("nobody has taken over a target"))
    }

    /// The intruder at `index`, if a player or a program can command it now.
    pub(crate) fn commanded(
        &mut self,
        index: usize,
        is_round_in_play: bool,
    ) -> Result<CommandedIntruder<'_>, Refusal> {
        if is_round_in_play
            && let Some(intruder) = self.current.get_mut(index)
            && intruder.is_at_large()
        {
            let position = intruder.position();
            if let Some(player) = intruder.player_mut() {
                return Ok(CommandedIntruder { position, player });
            }
        }
        Err(Refusal::not_now("the target is not at large"))
    }

    fn is_present(&self, index: usize) -> bool {
        !self.profiles[index].behavior.is_absent()
    }

    /// The first present intruder that is at large, or else the first present one.
    fn default_to_play(&self) -> Option<usize> {
        let mut present = (0..self.profiles.len()).filter(|&index| self.is_present(index));
        let at_large =
            present.clone().find(|&index| self.current.get(index).is_none_or(Intruder::is_at_large));
        at_large.or_else(|| present.next())
    }

    fn attach_players(&mut self) {
        for &index in self.played.iter().chain(&self.controlled) {
            if let Some(intruder) = self.current.get_mut(index) {
                intruder.attach_player(&self.profiles[index]);
            }
        }
    }
}
