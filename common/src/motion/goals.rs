//! The places that a purposeful target may head for, with a flow field to each.

use std::ops::Range;
use std::sync::Arc;

use crate::geometry::Point;
use crate::grid::{FlowField, Grid};
use crate::spec::{Invalid, length_within};

/// The most objectives, and the most entrances, that a model can be given.
pub const MAX_GOALS: usize = 64;
/// The number of waypoints: places spread over the map, which stand for goals that the guard was not told of.
const WAYPOINTS: usize = 16;
/// The most walkable cells in all the flow fields together, which bounds the time to build them.
const CELL_BUDGET: usize = 2_500_000;
/// How far from a goal that is inside a wall, such as a closed door, a floor cell is looked for.
const SNAP_CELLS: f32 = 3.0;

/// What a goal is to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GoalKind {
    Objective,
    Entrance,
    Waypoint,
}

/// The prior probability of each kind of goal.
const PRIOR: [(GoalKind, f32); 3] =
    [(GoalKind::Objective, 0.6), (GoalKind::Entrance, 0.15), (GoalKind::Waypoint, 0.25)];

/// What a guard is told of the target's goals.
#[derive(Clone, Debug)]
pub(super) struct BriefedGoals {
    objectives: Vec<Point>,
    entrances: Vec<Point>,
}

impl BriefedGoals {
    pub(super) fn new(
        objectives: Option<Vec<Point>>,
        entrances: Option<Vec<Point>>,
    ) -> Result<Self, Invalid> {
        let goals =
            Self { objectives: objectives.unwrap_or_default(), entrances: entrances.unwrap_or_default() };
        length_within("objectives", goals.objectives.len(), 0..=MAX_GOALS)?;
        length_within("entrances", goals.entrances.len(), 0..=MAX_GOALS)?;
        Ok(goals)
    }
}

/// The goals on one floor plan. The fields ignore what has changed since, because one door can alter the whole of a field.
#[derive(Debug)]
pub(super) struct Goals {
    grid_revision: u64,
    /// The objectives, then the entrances, then the waypoints.
    fields: Vec<Arc<FlowField>>,
    objectives: usize,
    briefed: usize,
}

impl Goals {
    pub(super) fn new(grid: &Grid, briefed: &BriefedGoals) -> Self {
        let affordable = (CELL_BUDGET / grid.sectors().walkable().len()).max(1);
        let on_floor = |&point: &Point| {
            let is_in_wall = grid.index(point.cell()).is_some() && !grid.is_walkable(point.cell());
            if is_in_wall { grid.floor_near(point, SNAP_CELLS).unwrap_or(point).cell() } else { point.cell() }
        };
        let mut cells: Vec<_> =
            briefed.objectives.iter().chain(&briefed.entrances).take(affordable).map(on_floor).collect();
        let briefed_count = cells.len();
        // A few waypoints would draw the belief to a few arbitrary places, so there are all or none.
        if briefed_count + WAYPOINTS <= affordable {
            let floor = grid.play_cells();
            cells.extend((0..WAYPOINTS).map(|index| floor[(2 * index + 1) * floor.len() / (2 * WAYPOINTS)]));
        }
        Self {
            grid_revision: grid.revision(),
            fields: cells.into_iter().map(|cell| grid.flow_field(cell)).collect(),
            objectives: briefed.objectives.len().min(briefed_count),
            briefed: briefed_count,
        }
    }

    pub(super) fn is_for(&self, grid: &Grid) -> bool {
        self.grid_revision == grid.revision()
    }

    pub(super) fn count(&self) -> usize {
        self.fields.len()
    }

    #[inline]
    pub(super) fn field(&self, goal: usize) -> Option<&FlowField> {
        self.fields.get(goal).map(Arc::as_ref)
    }

    #[inline]
    pub(super) fn kind(&self, goal: usize) -> GoalKind {
        if goal < self.objectives {
            GoalKind::Objective
        } else if goal < self.briefed {
            GoalKind::Entrance
        } else {
            GoalKind::Waypoint
        }
    }

    /// A goal from the prior, chosen by a uniform `draw` from [0, 1). Returns `None` if there are no goals.
    pub(super) fn draw(&self, draw: f32) -> Option<usize> {
        let present = || PRIOR.into_iter().filter(|&(kind, _)| !self.indices(kind).is_empty());
        let mut rest = draw * present().map(|(_, share)| share).sum::<f32>();
        for (kind, share) in present() {
            if rest < share {
                return self.draw_of(kind, rest / share);
            }
            rest -= share;
        }
        self.count().checked_sub(1)
    }

    /// A way out: an entrance if any is known, and otherwise a waypoint.
    pub(super) fn draw_exit(&self, draw: f32) -> Option<usize> {
        self.draw_of(GoalKind::Entrance, draw).or(self.draw_of(GoalKind::Waypoint, draw))
    }

    fn draw_of(&self, kind: GoalKind, draw: f32) -> Option<usize> {
        let mut indices = self.indices(kind);
        let offset = (draw * indices.len() as f32) as usize;
        indices.nth(offset.min(indices.len().saturating_sub(1)))
    }

    fn indices(&self, kind: GoalKind) -> Range<usize> {
        match kind {
            GoalKind::Objective => 0..self.objectives,
            GoalKind::Entrance => self.objectives..self.briefed,
            GoalKind::Waypoint => self.briefed..self.count(),
        }
    }
}
