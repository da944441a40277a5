//! Saying what has happened in the game, and what its own perception has found.

use std::ffi::c_char;

use posse_squad::{Cause, Guard, Intruder, Sight};

use crate::handles::{PosseSquad, with_session, with_squad};
use crate::pointers::{list, output, text};
use crate::status::{Failure, PosseStatus};
use crate::types::{PosseGuard, PosseIntruder, PosseVec2};

/// Who changed a door, a lamp or some loot.
#[repr(i32)]
pub enum PosseCause {
    /// A guard who sees the change takes it for a clue.
    Intruder = 0,
    /// Guards expect the change.
    Routine = 1,
}

/// What the engine's own ray casts say that a guard sees of an intruder.
#[repr(i32)]
pub enum PosseSight {
    /// The guard's own cone decides, on the level's grid.
    ByGrid = 0,
    /// The guard cannot see the intruder.
    Hidden = 1,
    /// The share `exposure` of the intruder is in view, and the guard's awareness fills accordingly.
    Exposed = 2,
    /// The guard has seen the intruder, and its awareness is full at once.
    Seen = 3,
}

/// Makes a noise, which travels round walls. A guard hears it with the probability
/// `loudness * (1 - path length / range of its hearing)`.
#[unsafe(no_mangle)]
pub extern "C" fn posse_noise(squad: PosseSquad, at: PosseVec2, loudness: f32) -> PosseStatus {
    with_squad(squad, |squad| squad.noise(at, loudness))
}

/// Opens or closes a door or a locker, switches a lamp, or takes or returns loot. `cause` is a `PosseCause`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_switch(
    squad: PosseSquad,
    fixture: *const c_char,
    is_on: bool,
    cause: i32,
) -> PosseStatus {
    with_session(squad, |session| {
        let cause = choose(cause, "PosseCause", [Cause::Intruder, Cause::Routine])?;
        Ok(session.squad.switch(unsafe { text(fixture, "fixture") }?, is_on, cause)?)
    })
}

/// Whether a door or a locker is open, a lamp is lit, or loot is in its place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_is_on(
    squad: PosseSquad,
    fixture: *const c_char,
    is_on: *mut bool,
) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(is_on, "is_on")?.write(session.squad.is_on(text(fixture, "fixture")?)?) };
        Ok(())
    })
}

/// Tells a guard that an intruder is probably within `radius` metres of `at`.
#[unsafe(no_mangle)]
pub extern "C" fn posse_tip(
    squad: PosseSquad,
    guard: PosseGuard,
    intruder: PosseIntruder,
    at: PosseVec2,
    radius: f32,
) -> PosseStatus {
    with_squad(squad, |squad| squad.tip(Guard(guard), Intruder(intruder), at, radius))
}

/// Gives the result of the engine's own ray casts, which the guard believes whatever the grid says. `sight` is a
/// `PosseSight`, and `exposure` is from 0 to 1. The report holds until the next one, or for half a second.
#[unsafe(no_mangle)]
pub extern "C" fn posse_report_sight(
    squad: PosseSquad,
    guard: PosseGuard,
    intruder: PosseIntruder,
    sight: i32,
    exposure: f32,
) -> PosseStatus {
    with_session(squad, |session| {
        let sight = choose(
            sight,
            "PosseSight",
            [Sight::ByGrid, Sight::Hidden, Sight::Exposed(exposure), Sight::Seen],
        )?;
        Ok(session.squad.report_sight(Guard(guard), Intruder(intruder), sight)?)
    })
}

/// Says that a guard has heard something at `at`, by the engine's own acoustics.
#[unsafe(no_mangle)]
pub extern "C" fn posse_report_sound(squad: PosseSquad, guard: PosseGuard, at: PosseVec2) -> PosseStatus {
    with_squad(squad, |squad| squad.report_sound(Guard(guard), at))
}

/// Gives the next tick's reading of the guard's sensor of the kind `sensor`, such as the one number 1 for a `pad` that has
/// been stepped on. No numbers mean that it sensed nothing. Lengths are in cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_report_reading(
    squad: PosseSquad,
    guard: PosseGuard,
    sensor: *const c_char,
    intruder: PosseIntruder,
    values: *const f32,
    count: usize,
) -> PosseStatus {
    with_session(squad, |session| {
        let sensor = unsafe { text(sensor, "sensor") }?;
        let values = unsafe { list(values, count, "values") }?;
        Ok(session.squad.report_reading(Guard(guard), sensor, Intruder(intruder), values)?)
    })
}

/// An enum comes as a number, since C lets it have any value and Rust does not.
fn choose<T, const N: usize>(number: i32, what: &str, choices: [T; N]) -> Result<T, Failure> {
    choices.into_iter().nth(number as usize).ok_or_else(|| Failure::invalid(format!("{number} is no {what}")))
}
