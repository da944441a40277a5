//! What somebody who watches can do to the world.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::limits::MAX_PENDING_NOISES;
use posse_common::observation::Tuning;
use posse_common::sensor::{Outline, Sound};
use posse_common::spec::{Invalid, within};

use crate::event::Event;
use crate::intruder::Intruder;
use crate::player::{self, Player};
use crate::setup::Plan;
use crate::world::World;

/// One act of meddling or of play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Makes a noise at the next tick.
    Noise {
        /// Where, and how loud.
        sound: Sound,
        /// The target that listeners take it for, or the first at large.
        target: Option<String>,
    },
    /// Knocks a guard out at once.
    KnockOut {
        /// Whom.
        guard: String,
        /// For how long.
        ticks: u64,
    },
    /// Changes settings.
    Tune {
        /// Whose, or everybody's.
        guard: Option<String>,
        /// The new values.
        tuning: Tuning,
    },
    /// Gives a player the target of this name, or the first that is there, for this round and the next ones.
    Play(Option<String>),
    /// Gives it back to its plan.
    Release,
    /// Moves the player until the next such order.
    Steer {
        /// Which way, or `None` to stand still.
        heading: Option<f32>,
        /// Running is faster than sneaking, and is heard.
        running: bool,
    },
    /// The player throws a noise towards this point.
    Throw(Point),
    /// The player knocks out a guard whose back is within reach.
    Strike,
    /// Swings a door at the next tick, or once nobody is in the way.
    Door {
        /// Which.
        name: String,
        /// Whether to open or to close it.
        open: bool,
    },
    /// Ends the round at the next tick.
    Restart,
}

/// Why an order was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// It names something that does not exist, or a value out of range.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// It cannot be done just now.
    #[error("{0}")]
    NotNow(String),
}

/// What earlier orders have left standing.
#[derive(Debug, Default)]
pub(crate) struct Standing {
    /// For the next tick, each with the index of its target.
    pub(crate) noises: Vec<(Sound, usize)>,
    /// For every guard who has none of his own.
    pub(crate) tuning: Tuning,
    /// The index of the target that a player has.
    pub(crate) played: Option<usize>,
    /// For the next tick: whether each of these doors should be open.
    pub(crate) doors: BTreeMap<usize, bool>,
    pub(crate) restart: bool,
}

impl World {
    /// Carries out `order`, or changes nothing.
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        match order {
            Order::Noise { sound, target } => self.order_noise(sound, target.as_deref())?,
            Order::KnockOut { guard, ticks } => self.order_knock_out(&guard, ticks)?,
            Order::Tune { guard, tuning } => self.tune(guard.as_deref(), tuning)?,
            Order::Play(target) => self.play(target.as_deref())?,
            Order::Release => self.release(),
            Order::Steer { heading, running } => {
                within("heading", heading.unwrap_or_default(), -360.0..=360.0)?;
                self.player()?.0.steer(heading, running);
            }
            Order::Throw(aim) => self.throw(aim)?,
            Order::Strike => self.strike()?,
            Order::Door { name, open } => self.order_door(&name, open)?,
            Order::Restart => self.standing.restart = self.is_round_in_play(),
        }
        Ok(())
    }

    /// Whether a player has a target.
    #[doc(hidden)]
    pub fn is_played(&self) -> bool {
        self.standing.played.is_some()
    }

    /// Whether any guard has a sensor that a noise can set off.
    #[doc(hidden)]
    pub fn has_listeners(&self) -> bool {
        self.guards
            .iter()
            .flat_map(|guard| guard.outlines())
            .any(|outline| matches!(outline, Outline::Earshot(_)))
    }

    fn order_noise(&mut self, sound: Sound, target: Option<&str>) -> Result<(), Refusal> {
        within("loudness", sound.loudness, 0.0..=Sound::MAX_LOUDNESS)?;
        self.grid.check_walkable(sound.at)?;
        let first_at_large = self.targets.iter().position(Intruder::is_at_large).unwrap_or(0);
        let target = target.map_or(Ok(first_at_large), |name| self.find_target(name))?;
        if self.standing.noises.len() >= MAX_PENDING_NOISES {
            return Err(not_now("too many noises are waiting for the next tick"));
        }
        self.standing.noises.push((sound, target));
        Ok(())
    }

    fn order_knock_out(&mut self, name: &str, ticks: u64) -> Result<(), Refusal> {
        within("ticks", ticks, 1..=1_000_000)?;
        let index = self.find_guard(name)?;
        match &self.guards[index] {
            guard if !guard.up => Err(not_now(format!("{name} is down"))),
            guard if !guard.is_alert() => Err(not_now(format!("{name} is already knocked out"))),
            _ => {
                self.knock_out(index, ticks, None);
                Ok(())
            }
        }
    }

    fn tune(&mut self, name: Option<&str>, tuning: Tuning) -> Result<(), Invalid> {
        if tuning == Tuning::default() {
            return Err(Invalid::new("give a tau, a trust or both"));
        }
        let only = name.map(|name| self.find_guard(name)).transpose()?;
        let chosen = only.map_or(0..self.guards.len(), |index| index..index + 1);
        self.guards[chosen].iter_mut().for_each(|guard| guard.tuning = tuning.or(guard.tuning));
        if only.is_none() {
            self.standing.tuning = tuning.or(self.standing.tuning);
        }
        self.events
            .push(Event::Tuned { guard: only.map(|index| self.guards[index].setup.id.clone()), tuning });
        Ok(())
    }

    fn play(&mut self, name: Option<&str>) -> Result<(), Refusal> {
        let is_there = |&index: &usize| self.setup.targets[index].plan != Plan::Absent;
        let is_free = |&index: &usize| self.targets.get(index).is_none_or(Intruder::is_at_large);
        let index = match name {
            Some(name) => Some(self.find_target(name)?).filter(is_there),
            None => (0..self.setup.targets.len()).filter(is_there).min_by_key(|index| !is_free(index)),
        };
        let index = index.ok_or_else(|| not_now("there is nobody to play: the target is absent"))?;
        if self.standing.played != Some(index) {
            self.release();
        }
        self.standing.played = Some(index);
        self.seat_player();
        Ok(())
    }

    pub(crate) fn seat_player(&mut self) {
        if let Some(index) = self.standing.played
            && let Some(target) = self.targets.get_mut(index)
        {
            target.hand_to_player(&self.setup.targets[index]);
        }
    }

    fn release(&mut self) {
        self.standing.played = None;
        self.targets.iter_mut().for_each(Intruder::take_from_player);
    }

    fn throw(&mut self, aim: Point) -> Result<(), Refusal> {
        let grid = self.grid.clone();
        let (player, here, index) = self.player()?;
        player.kit.throws =
            player.kit.throws.checked_sub(1).ok_or_else(|| not_now("nothing is left to throw"))?;
        self.standing.noises.push((player::throw(&grid, here, aim), index));
        Ok(())
    }

    fn strike(&mut self) -> Result<(), Refusal> {
        let (_, here, index) = self.player()?;
        let player = self.targets[index].player.as_mut().expect("found just now");
        let Some(victim) = player.victim(&self.grid, here, &self.guards) else {
            return Err(not_now(match player.kit.knock_outs {
                0 => "no knock-out is left",
                _ => "no guard's back is within reach",
            }));
        };
        player.kit.knock_outs -= 1;
        let ticks = player.kit.knock_out_ticks;
        self.knock_out(victim, ticks, Some(index));
        Ok(())
    }

    /// The player, where he is, and the index of his target.
    fn player(&mut self) -> Result<(&mut Player, Point, usize), Refusal> {
        let index = self.standing.played.ok_or_else(|| not_now("nobody has taken over a target"))?;
        let is_in_play = self.is_round_in_play();
        let target = self.targets.get_mut(index).filter(|target| is_in_play && target.is_at_large());
        let seated = target.and_then(|target| Some((target.position(), target.player.as_mut()?)));
        seated
            .map(|(here, player)| (player, here, index))
            .ok_or_else(|| not_now("the target is not at large"))
    }

    fn find_guard(&self, name: &str) -> Result<usize, Invalid> {
        Invalid::find("guard", name, self.guards.iter().map(|guard| guard.setup.id.as_str()))
    }

    fn find_target(&self, name: &str) -> Result<usize, Invalid> {
        Invalid::find("target", name, self.setup.targets.iter().map(|target| target.name.as_str()))
    }
}

fn not_now(why: impl Into<String>) -> Refusal {
    Refusal::NotNow(why.into())
}
