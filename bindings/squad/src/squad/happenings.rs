//! The calls that say what has happened in the game, and what its own perception has found.

use posse_common::grid::{FixtureId, FixtureKind};
use posse_common::ids::TargetId;
use posse_common::observation::Reading;
use posse_common::sensor::Sound;
use posse_common::spec::{Invalid, within};
use posse_common::tip::Tip;
use posse_common::units::{Metres, Seconds};

use super::Squad;
use crate::error::Error;
use crate::handles::{Guard, Intruder};
use crate::input::{Cause, Command, Percept, Sight};
use crate::pose::Vec2;

/// A report of sight holds for this long, unless another replaces it.
const SIGHT_LIFETIME: Seconds = Seconds(0.5);

impl Squad {
    /// Makes a noise, which travels round walls. A guard hears it with the probability
    /// `loudness * (1 - path length / range of its hearing)`. [`Squad::STONE`] is a thrown stone. A noise that is more
    /// than 2 m from any floor is outside the level, and goes unheard.
    pub fn noise(&mut self, at: impl Into<Vec2>, loudness: f32) -> Result<(), Error> {
        within("loudness", loudness, 0.0..=Sound::MAX_LOUDNESS)?;
        let at = self.locate("at", at.into())?;
        self.state.input.push(Command::Noise(Sound { at, loudness }))
    }

    /// Opens or closes a door or a locker, switches a lamp, or takes or returns loot. A guard learns of it by seeing it.
    pub fn switch(&mut self, fixture: &str, is_on: bool, cause: Cause) -> Result<(), Error> {
        let id = self.fixture(fixture)?;
        if self.state.fixtures[id] != is_on {
            self.state.input.push(Command::Switch(id, is_on, cause))?;
            self.state.fixtures[id] = is_on;
        }
        Ok(())
    }

    /// Whether a door or a locker is open, a lamp is lit, or loot is in its place.
    pub fn is_on(&self, fixture: &str) -> Result<bool, Error> {
        Ok(self.state.fixtures[self.fixture(fixture)?])
    }

    /// Tells a guard that an intruder is probably within `radius` metres of `at`, as an alarm or a witness might.
    pub fn tip(
        &mut self,
        guard: Guard,
        intruder: Intruder,
        at: impl Into<Vec2>,
        radius: f32,
    ) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        within("radius", radius, 0.01..=1000.0)?;
        let grid = self.ticker.grid();
        let at = self.locate("at", at.into())?;
        let radius = grid.scale().cells(Metres(radius)).clamp(0.01, 10_000.0);
        let tip = Tip::new(
            TargetId(intruder.0),
            grid.nearest_in_play(at).unwrap_or(at),
            radius,
            Tip::DEFAULT_CONFIDENCE,
        )?;
        self.command(guard, Command::Tell(guard, Percept::Tip(tip)))
    }

    /// Gives the result of the engine's own ray casts, in place of the guard's cone. The guard believes it, whatever the grid
    /// says. The report holds until the next one, or for half a second.
    pub fn report_sight(&mut self, guard: Guard, intruder: Intruder, sight: Sight) -> Result<(), Error> {
        self.entry(guard)?;
        self.check_intruder(intruder)?;
        if let Sight::Exposed(exposure) = sight {
            within("exposure", exposure, 0.0..=1.0)?;
        }
        if matches!(sight, Sight::Exposed(_) | Sight::Seen)
            && self.state.input.intruders[intruder.index()].track.is_none()
        {
            return Err(Error::invalid("the intruder is nowhere yet; place it before a guard sees it"));
        }
        let ticks = self.ticker.grid().scale().ticks(SIGHT_LIFETIME);
        self.state.input.report_sight((guard, intruder), sight, ticks);
        Ok(())
    }

    /// Says that a guard has heard something at `at`, by the engine's own acoustics. The guard needs no `hearing` sensor.
    pub fn report_sound(&mut self, guard: Guard, at: impl Into<Vec2>) -> Result<(), Error> {
        let at = self.locate("at", at.into())?;
        self.command(guard, Command::Tell(guard, Percept::Heard(at)))
    }

    /// Gives the next tick's reading of the guard's sensor of the kind `sensor`, in that sensor's own numbers. No numbers
    /// mean that it sensed nothing. This is for a kind of your own, and lengths are in cells.
    pub fn report_reading(
        &mut self,
        guard: Guard,
        sensor: &str,
        intruder: Intruder,
        values: &[f32],
    ) -> Result<(), Error> {
        self.check_intruder(intruder)?;
        let sensors = &self.entry(guard)?.sensors;
        let index = Invalid::find("sensor", sensor, sensors.iter().map(|spec| spec.kind.as_str()))?;
        self.registries
            .sensors
            .build(&sensors[index])?
            .check_reading(values)
            .map_err(|problem| problem.under("values"))?;
        let reading = Reading { sensor: index, target: TargetId(intruder.0), values: values.to_vec() };
        self.command(guard, Command::Tell(guard, Percept::Reading(reading)))
    }

    fn fixture(&self, name: &str) -> Result<FixtureId, Error> {
        let grid = self.ticker.grid();
        let names = grid.fixtures().iter().map(|fixture| fixture.name.as_str());
        let id = grid.fixture_named(name).ok_or_else(|| Invalid::unknown("fixture", name, names))?;
        if grid.fixtures()[id].kind == FixtureKind::Vent {
            return Err(Error::invalid(format!("`{name}` is a vent, which neither opens nor closes")));
        }
        Ok(id)
    }
}
