//! Lines and belief heat, for an engine to draw.

use posse_squad::{Guard, Intruder, Line, Shape};

use crate::handles::{PosseSquad, with_session};
use crate::pointers::{output, write_list};
use crate::status::PosseStatus;
use crate::types::{PosseGuard, PosseIntruder, PosseVec2};

/// What a `PosseLine` shows.
#[repr(i32)]
pub enum PosseShape {
    /// The edge of a cone or of a torch's beam, cut short by walls.
    Sight = 0,
    /// The range of any other sensor.
    Sensor = 1,
    /// The guard's path.
    Path = 2,
    /// A cross where the guard thinks that an intruder is.
    Peak = 3,
    /// The edge of the grid's floor.
    Wall = 4,
}

/// One straight line of a debug shape.
#[repr(C)]
pub struct PosseLine {
    /// One end.
    pub from: PosseVec2,
    /// The other end.
    pub to: PosseVec2,
    /// What the line is part of.
    pub shape: PosseShape,
}

/// A belief, as the probability of each cell.
#[repr(C)]
pub struct PosseHeat {
    /// `columns * rows` numbers, row by row from the least x and y. They are the squad's, and last until its next `posse_heat`.
    pub values: *const f32,
    /// The corner with the least x and y.
    pub origin: PosseVec2,
    /// The side of a cell, in metres.
    pub cell: f32,
    /// The number of cells along x.
    pub columns: u32,
    /// The number of cells along y.
    pub rows: u32,
}

/// Lists the lines of one guard's sensors and path, and of the peaks of its beliefs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_shapes(
    squad: PosseSquad,
    guard: PosseGuard,
    buffer: *mut PosseLine,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| {
        session.lines.clear();
        session.squad.shapes(Guard(guard), &mut session.lines)?;
        unsafe { write_list(session.lines.iter().map(to_c), (buffer, capacity), count) }
    })
}

/// Lists the lines round the floor, with closed doors as wall. They show where the grid differs from the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_wall_shapes(
    squad: PosseSquad,
    buffer: *mut PosseLine,
    capacity: usize,
    count: *mut usize,
) -> PosseStatus {
    with_session(squad, |session| {
        session.lines.clear();
        session.squad.wall_shapes(&mut session.lines);
        unsafe { write_list(session.lines.iter().map(to_c), (buffer, capacity), count) }
    })
}

/// Where `guard` believes that `intruder` is. If `guard` is 0, it is the mean over all who are awake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posse_heat(
    squad: PosseSquad,
    guard: PosseGuard,
    intruder: PosseIntruder,
    heat: *mut PosseHeat,
) -> PosseStatus {
    with_session(squad, |session| {
        let heat = unsafe { output(heat, "heat") }?;
        let own = &mut session.heat;
        session.squad.heat((guard != 0).then_some(Guard(guard)), Intruder(intruder), own)?;
        heat.write(PosseHeat {
            values: own.values.as_ptr(),
            origin: own.origin.into(),
            cell: own.cell,
            columns: own.columns,
            rows: own.rows,
        });
        Ok(())
    })
}

fn to_c(line: &Line) -> PosseLine {
    let shape = match line.shape {
        Shape::Sight => PosseShape::Sight,
        Shape::Path => PosseShape::Path,
        Shape::Peak => PosseShape::Peak,
        Shape::Wall => PosseShape::Wall,
        _ => PosseShape::Sensor,
    };
    PosseLine { from: line.from.into(), to: line.to.into(), shape }
}
