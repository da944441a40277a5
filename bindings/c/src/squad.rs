//! A squad's life: making, updating, saving and freeing it.

use std::ffi::c_char;

use posse_squad::Squad;

use crate::handles::{LEVELS, PosseLevel, PosseSquad, SQUADS, Session, with_session, with_squad};
use crate::pointers::{list, output, text};
use crate::recording;
use crate::status::{PosseStatus, guarded};

/// Makes a squad on `level`. `roles` is TOML in the words of a scenario file, and may be "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_squad_new(
    level: PosseLevel,
    roles: *const c_char,
    squad: *mut PosseSquad,
) -> PosseStatus {
    guarded(|| {
        let squad = unsafe { output(squad, "squad") }?;
        let level = LEVELS.with(level, |level| Ok(level.clone()))?;
        squad.write(SQUADS.add(Session::new(Squad::new(level, unsafe { text(roles, "roles") }?)?)));
        Ok(())
    })
}

/// Frees a squad, with every name and buffer that it has given out. It finishes any recording.
#[unsafe(no_mangle)]
pub extern "C" fn posse_squad_free(squad: PosseSquad) -> PosseStatus {
    let finished = with_session(squad, recording::finish);
    match guarded(|| SQUADS.remove(squad)) {
        PosseStatus::Ok if finished == PosseStatus::Io => finished,
        status => status,
    }
}

/// Moves the squad on by a frame of `seconds`. Call it after saying where the bodies are, and before reading the orders.
#[unsafe(no_mangle)]
pub extern "C" fn posse_update(squad: PosseSquad, seconds: f64) -> PosseStatus {
    with_session(squad, |session| {
        session.squad.update(seconds)?;
        recording::write(session)
    })
}

/// Lets at most this many guards think in one update, or any number if it is 0. With too few, orders come late.
#[unsafe(no_mangle)]
pub extern "C" fn posse_set_budget(squad: PosseSquad, guards: u32) -> PosseStatus {
    with_squad(squad, |squad| squad.set_budget((guards > 0).then_some(guards as usize)))
}

/// How many seconds the guards are behind the game, because of the budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_lag(squad: PosseSquad, seconds: *mut f64) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(seconds, "seconds") }?.write(session.squad.lag());
        Ok(())
    })
}

/// The seconds until the squad next samples the game. A game that ends a frame there needs no interpolation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_seconds_to_next_tick(squad: PosseSquad, seconds: *mut f64) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(seconds, "seconds") }?.write(session.squad.seconds_to_next_tick());
        Ok(())
    })
}

/// Saves everything, the level and the roles included. The bytes are the squad's, and last until its next save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_save(
    squad: PosseSquad,
    bytes: *mut *const u8,
    size: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| {
        let bytes = unsafe { output(bytes, "bytes") }?;
        let size = unsafe { output(size, "size") }?;
        session.save = session.squad.save();
        bytes.write(session.save.as_ptr());
        size.write(session.save.len());
        Ok(())
    })
}

/// Makes a squad that goes on exactly as the saved one would have. Its guards have the same handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_load(bytes: *const u8, size: usize, squad: *mut PosseSquad) -> PosseStatus {
    guarded(|| {
        let squad = unsafe { output(squad, "squad") }?;
        squad.write(SQUADS.add(Session::new(Squad::load(unsafe { list(bytes, size, "bytes") }?)?)));
        Ok(())
    })
}
