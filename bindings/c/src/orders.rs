//! Reading the guards' orders and deeds.

use std::ffi::c_char;

use posse_squad::{Alert, Event, Gait, Guard};

use crate::handles::{Names, PosseSquad, with_session};
use crate::pointers::{output, write_list};
use crate::status::{Failure, PosseStatus};
use crate::types::{PosseGuard, PosseIntruder, PossePose, PosseVec2};

/// How a guard moves.
#[repr(i32)]
pub enum PosseGait {
    /// The guard stands, although it may have a destination.
    Stand = 0,
    /// The guard walks.
    Walk = 1,
    /// The guard runs.
    Run = 2,
}

/// A guard's alert level.
#[repr(i32)]
pub enum PosseAlert {
    /// Nothing has happened lately.
    Calm = 0,
    /// Something is worth a look.
    Suspicious = 1,
    /// The guard knows that an intruder is about.
    Searching = 2,
    /// The guard or a comrade has just seen an intruder.
    Chasing = 3,
}

/// What one guard wants its body to do, and its state of mind.
#[repr(C)]
pub struct PosseOrders {
    /// The tick at which these orders were given.
    pub tick: u64,
    /// A cue to voice, such as "spotted", or null. It is there only until the next update.
    pub bark: *const c_char,
    /// Where the squad has walked the body, or else where the game last placed it.
    pub pose: PossePose,
    /// Where the guard wants to be, if `has_destination`. `posse_path` gives a way there.
    pub destination: PosseVec2,
    /// A point to turn towards. The guard sees only where the body faces.
    pub look_at: PosseVec2,
    /// How to move.
    pub gait: PosseGait,
    /// The speed of that gait, in metres a second.
    pub speed: f32,
    /// The fastest that the guard turns, in degrees a second.
    pub turn_rate: f32,
    /// The guard's fullest awareness meter, from 0 to 1.
    pub awareness: f32,
    /// The guard's alert level.
    pub alert: PosseAlert,
    /// The intruder that the guard can lay hands on, if `is_touching`.
    pub touched: PosseIntruder,
    /// Whether the guard has somewhere to go.
    pub has_destination: bool,
    /// Whether an intruder is within the guard's reach. The game decides what comes of that.
    pub is_touching: bool,
    /// Whether the guard has its torch lit.
    pub is_torch_lit: bool,
    /// Whether the guard is making a radio call. A takedown in time stops the alarm.
    pub is_radioing: bool,
    /// Whether the guard is knocked out or dead.
    pub is_down: bool,
}

/// What a `PosseEvent` is.
#[repr(i32)]
pub enum PosseEventKind {
    /// The door, locker or lamp `name` is now open or lit if `is_on`. `guard` is 0 for a locker that swings shut.
    Switched = 0,
    /// `guard` has woken `patient`.
    Revived = 1,
    /// `guard` has picked up an object of the kind `name`, which lay `at`.
    PickedUp = 2,
}

/// Something that a guard did, for the game to show. The squad already counts it as done.
#[repr(C)]
pub struct PosseEvent {
    /// The name of a fixture or a kind of object, or null.
    pub name: *const c_char,
    /// Which of the other fields apply.
    pub kind: PosseEventKind,
    /// The guard who did it.
    pub guard: PosseGuard,
    /// The guard who woke.
    pub patient: PosseGuard,
    /// Where the object lay.
    pub at: PosseVec2,
    /// The fixture's new state.
    pub is_on: bool,
}

/// Reads a guard's orders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_orders(
    squad: PosseSquad,
    guard: PosseGuard,
    orders: *mut PosseOrders,
) -> PosseStatus {
    with_session(squad, |session| {
        let given = session.squad.orders(Guard(guard))?;
        unsafe { output(orders, "orders") }?.write(PosseOrders {
            tick: given.tick,
            bark: given.bark.as_deref().map_or(std::ptr::null(), |bark| session.names.get(bark)),
            pose: given.pose.into(),
            destination: given.destination.unwrap_or(given.pose.position).into(),
            look_at: given.look_at.into(),
            gait: match given.gait {
                Gait::Stand => PosseGait::Stand,
                Gait::Walk => PosseGait::Walk,
                Gait::Run => PosseGait::Run,
            },
            speed: given.speed,
            turn_rate: given.turn_rate,
            awareness: given.awareness,
            alert: match given.alert {
                Alert::Calm => PosseAlert::Calm,
                Alert::Suspicious => PosseAlert::Suspicious,
                Alert::Searching => PosseAlert::Searching,
                _ => PosseAlert::Chasing,
            },
            touched: given.touching.map_or(0, |intruder| intruder.0),
            has_destination: given.destination.is_some(),
            is_touching: given.touching.is_some(),
            is_torch_lit: given.is_torch_lit,
            is_radioing: given.is_radioing,
            is_down: given.is_down,
        });
        Ok(())
    })
}

/// Lists the corners of a way to the guard's destination, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_path(
    squad: PosseSquad,
    guard: PosseGuard,
    buffer: *mut PosseVec2,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| {
        let corners = session.squad.orders(Guard(guard))?.path.iter().map(|&corner| corner.into());
        unsafe { write_list(corners, (buffer, capacity), count) }
    })
}

/// Moves `pose` as a body would that obeys the guard's orders for `seconds`. It is a controller for a game that has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_follow(
    squad: PosseSquad,
    guard: PosseGuard,
    pose: PossePose,
    seconds: f32,
    moved: *mut PossePose,
) -> PosseStatus {
    with_session(squad, |session| {
        let pose = posse_squad::Pose::from(pose).check()?;
        if !(seconds >= 0.0 && seconds.is_finite()) {
            return Err(Failure::invalid(format!("a frame cannot last {seconds} s")));
        }
        unsafe { output(moved, "moved") }?
            .write(session.squad.orders(Guard(guard))?.follow(pose, seconds).into());
        Ok(())
    })
}

/// Lists what the guards did to the level and to one another in the last update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_events(
    squad: PosseSquad,
    buffer: *mut PosseEvent,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| {
        let events: Vec<PosseEvent> =
            session.squad.events().iter().filter_map(|event| to_c(event, &mut session.names)).collect();
        unsafe { write_list(events.into_iter(), (buffer, capacity), count) }
    })
}

fn to_c(event: &Event, names: &mut Names) -> Option<PosseEvent> {
    let of = |kind, guard| PosseEvent {
        name: std::ptr::null(),
        kind,
        guard,
        patient: 0,
        at: PosseVec2::default(),
        is_on: false,
    };
    Some(match event {
        Event::Switched { guard, fixture, is_on } => PosseEvent {
            name: names.get(fixture),
            is_on: *is_on,
            ..of(PosseEventKind::Switched, guard.map_or(0, |guard| guard.0))
        },
        Event::Revived { guard, patient } => {
            PosseEvent { patient: patient.0, ..of(PosseEventKind::Revived, guard.0) }
        }
        Event::PickedUp { guard, kind, at } => {
            PosseEvent { name: names.get(kind), at: (*at).into(), ..of(PosseEventKind::PickedUp, guard.0) }
        }
        _ => return None,
    })
}
