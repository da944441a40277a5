//! Adding, finding, placing and removing guards and intruders.

use std::ffi::c_char;

use posse_squad::{Guard, Intruder, Spawn};

use crate::handles::{PosseSquad, with_session, with_squad};
use crate::pointers::{list, output, text, write_list};
use crate::status::PosseStatus;
use crate::types::{PosseGuard, PosseIntruder, PossePose, PosseVec2, to_points};

/// Adds a guard. `role` may be null, for the role `blank`. A `route` of one point is a post, and a longer one is a patrol.
/// The squad walks the body until the first `posse_place`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_spawn(
    squad: PosseSquad,
    name: *const c_char,
    role: *const c_char,
    pose: PossePose,
    route: *const PosseVec2,
    route_count: usize,
    guard: *mut PosseGuard,
) -> PosseStatus {
    with_session(squad, |session| {
        let guard = unsafe { output(guard, "guard") }?;
        let route = to_points(unsafe { list(route, route_count, "route") }?);
        let mut spawn = Spawn::new(unsafe { text(name, "name") }?, pose.into()).route(&route);
        if !role.is_null() {
            spawn = spawn.role(unsafe { text(role, "role") }?);
        }
        guard.write(session.squad.spawn(spawn)?.0);
        Ok(())
    })
}

/// Removes a guard. Its comrades take over its patrol and suspect nothing, unless it had been taken down.
#[unsafe(no_mangle)]
pub extern "C" fn posse_despawn(squad: PosseSquad, guard: PosseGuard) -> PosseStatus {
    with_squad(squad, |squad| squad.despawn(Guard(guard)))
}

/// Lists the guards. Like every list, it writes at most `capacity` items, and sets `count` to the number that there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_guards(
    squad: PosseSquad,
    buffer: *mut PosseGuard,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| unsafe {
        write_list(session.squad.guards().map(|guard| guard.0), (buffer, capacity), count)
    })
}

/// Finds the guard called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_find_guard(
    squad: PosseSquad,
    name: *const c_char,
    guard: *mut PosseGuard,
) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(guard, "guard")?.write(session.squad.guard(text(name, "name")?)?.0) };
        Ok(())
    })
}

/// A guard's name. Like all text that a squad gives out, it lasts as long as the squad, and equal texts have one address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_guard_name(
    squad: PosseSquad,
    guard: PosseGuard,
    name: *mut *const c_char,
) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(name, "name") }?.write(session.names.get(session.squad.name(Guard(guard))?));
        Ok(())
    })
}

/// Says where a guard's body is at the end of this frame. From now on the game moves it. A pose off the floor counts as the
/// nearest floor.
#[unsafe(no_mangle)]
pub extern "C" fn posse_place(squad: PosseSquad, guard: PosseGuard, pose: PossePose) -> PosseStatus {
    with_squad(squad, |squad| squad.place(Guard(guard), pose.into()))
}

/// Puts a guard's body at `pose`. From now on the squad walks it, and the `pose` of its orders says where it is.
#[unsafe(no_mangle)]
pub extern "C" fn posse_walk_from(squad: PosseSquad, guard: PosseGuard, pose: PossePose) -> PosseStatus {
    with_squad(squad, |squad| squad.walk_from(Guard(guard), pose.into()))
}

/// Takes a guard down until a comrade revives it, or until `posse_wake`.
#[unsafe(no_mangle)]
pub extern "C" fn posse_knock_out(squad: PosseSquad, guard: PosseGuard) -> PosseStatus {
    with_squad(squad, |squad| squad.knock_out(Guard(guard)))
}

/// Takes a guard down, so that no comrade can revive it.
#[unsafe(no_mangle)]
pub extern "C" fn posse_kill(squad: PosseSquad, guard: PosseGuard) -> PosseStatus {
    with_squad(squad, |squad| squad.kill(Guard(guard)))
}

/// Gets a guard back on its feet.
#[unsafe(no_mangle)]
pub extern "C" fn posse_wake(squad: PosseSquad, guard: PosseGuard) -> PosseStatus {
    with_squad(squad, |squad| squad.wake(Guard(guard)))
}

/// Finds the intruder that is called `name` in `[[targets]]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_find_intruder(
    squad: PosseSquad,
    name: *const c_char,
    intruder: *mut PosseIntruder,
) -> PosseStatus {
    with_session(squad, |session| {
        unsafe { output(intruder, "intruder")?.write(session.squad.intruder(text(name, "name")?)?.0) };
        Ok(())
    })
}

/// Says where an intruder is at the end of this frame. Guards learn of that only through their senses.
#[unsafe(no_mangle)]
pub extern "C" fn posse_place_intruder(
    squad: PosseSquad,
    intruder: PosseIntruder,
    position: PosseVec2,
) -> PosseStatus {
    with_squad(squad, |squad| squad.place_intruder(Intruder(intruder), position))
}

/// Takes an intruder's body out of the level until it is placed again. Guards are not told, and go on hunting it.
#[unsafe(no_mangle)]
pub extern "C" fn posse_remove_intruder(squad: PosseSquad, intruder: PosseIntruder) -> PosseStatus {
    with_squad(squad, |squad| squad.remove_intruder(Intruder(intruder)))
}

/// Says whether an intruder runs, which makes its footsteps loud.
#[unsafe(no_mangle)]
pub extern "C" fn posse_set_running(
    squad: PosseSquad,
    intruder: PosseIntruder,
    is_running: bool,
) -> PosseStatus {
    with_squad(squad, |squad| squad.set_running(Intruder(intruder), is_running))
}

/// Tells the guards that an intruder has been caught or has got away. They hunt it no more until `posse_new_round`.
#[unsafe(no_mangle)]
pub extern "C" fn posse_retire_intruder(squad: PosseSquad, intruder: PosseIntruder) -> PosseStatus {
    with_squad(squad, |squad| squad.retire_intruder(Intruder(intruder)))
}

/// Makes the guards calm, and wipes their beliefs. Every intruder is at large again.
#[unsafe(no_mangle)]
pub extern "C" fn posse_new_round(squad: PosseSquad) -> PosseStatus {
    with_squad(squad, |squad| squad.new_round())
}
