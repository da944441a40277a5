//! Adapts a [`SearchPlanner`] to the stack: walks to the planner's goal, claims it, and aims the gaze on the way.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::schema;
use posse_common::spec::{Invalid, Params, Spec, name_or_table, parse, parse_params};
use posse_common::team::Intent;
use posse_common::units::Dimension;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::planning::{PlanStatus, PlannerRegistry, SearchPlanner, locker_to_open, next_glance};
use crate::snapshot::stored;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct SearchParams {
    /// The ticks for which the guard keeps a goal before it plans again.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    commit: u64,
    /// The planner that chooses goals.
    #[serde(with = "name_or_table")]
    #[schemars(schema_with = "planner_schema")]
    planner: Spec,
    /// The most candidate goals that the planner should weigh in one tick.
    #[schemars(range(min = 1, max = 1_000_000))]
    budget: usize,
}

impl Default for SearchParams {
    fn default() -> Self {
        Self { commit: 5, planner: Spec::new("greedy"), budget: 1500 }
    }
}

fn planner_schema(_: &mut SchemaGenerator) -> Schema {
    schema::reference("planner")
}

#[derive(Debug)]
struct Search {
    params: SearchParams,
    planner: Box<dyn SearchPlanner>,
    /// The goal, and when it was chosen.
    goal: Option<(Point, Tick)>,
    glance: stored::Glance,
    /// The planner has unfinished work.
    is_planning: bool,
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register_with_planners("search", build)
        .describe::<SearchParams>("Searches together with the other guards");
}

fn build(params: &Params, _: &Grid, planners: &PlannerRegistry) -> Result<Box<dyn Layer>, Invalid> {
    let params: SearchParams = parse_params(params)?;
    let planner = planners.build(&params.planner).map_err(|problem| problem.under("planner"))?;
    Ok(Box::new(Search {
        params,
        planner,
        goal: None,
        glance: stored::Glance::default(),
        is_planning: false,
    }))
}

impl Search {
    fn needs_planning(&self, situation: &Situation<'_>) -> bool {
        let Some((goal, chosen)) = self.goal else { return true };
        self.is_planning
            || situation.tick.since(chosen) >= self.params.commit
            || situation.is_at(goal)
            || !situation.can_reach(goal)
    }
}

impl Layer for Search {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], stream: &mut Stream) -> Proposal {
        let mut proposal = Proposal::new(if free.contains(&Effector::Legs) {
            "no belief is within reach"
        } else {
            "looking ahead"
        });
        if free.contains(&Effector::Gaze)
            && let Some(heading) = next_glance(&mut self.glance, situation, false)
        {
            proposal = Proposal::new("looking where belief is thickest").glance(heading);
        }
        if !free.contains(&Effector::Legs) {
            return proposal;
        }
        if let Some(place) = situation.errand {
            return Proposal { reason: "looking for a silent comrade".into(), ..proposal.walk_to(place) };
        }
        if let Some(locker) = locker_to_open(situation) {
            return Proposal {
                reason: "checking a locker".into(),
                ..proposal.walk_to(locker).claiming(Intent::Search)
            };
        }
        if self.needs_planning(situation) {
            let status = self.planner.plan(situation, self.params.budget, stream);
            self.is_planning = status == PlanStatus::Unfinished;
            match status {
                PlanStatus::Goal(goal) => self.goal = Some((goal, situation.tick)),
                PlanStatus::NoGoal => self.goal = None,
                PlanStatus::Unfinished => {}
            }
        }
        if let Some((goal, _)) = self.goal
            && situation.is_at(goal)
            && let Some(way_out) = situation.reachability.barrier_beside(goal)
        {
            let mut watching = Proposal::new("watching a way out").walk_to(goal).claiming(Intent::Search);
            if free.contains(&Effector::Gaze) {
                watching = watching.face(situation.pose.position.bearing(way_out));
            }
            return watching;
        }
        match self.goal {
            Some((goal, _)) => {
                Proposal { reason: "searching".into(), ..proposal.walk_to(goal).claiming(Intent::Search) }
            }
            None if self.is_planning => {
                Proposal { reason: "planning".into(), ..proposal.walk_to(situation.pose.position) }
            }
            None => proposal,
        }
    }

    fn on_suppressed(&mut self) {
        self.goal = None;
        self.is_planning = false;
        self.planner.reset();
    }

    fn purpose(&self) -> Purpose {
        Purpose::Pastime
    }

    fn answers_silence(&self) -> bool {
        true
    }

    fn save(&self) -> Value {
        json!(stored::Search {
            goal: self.goal,
            glance: self.glance,
            is_planning: self.is_planning,
            planner: self.planner.save()
        })
    }

    fn restore(&mut self, state: Value) -> Result<(), Invalid> {
        let stored = parse::<Option<stored::Search>>(state)?.unwrap_or_default();
        self.goal = stored.goal;
        self.glance = stored.glance;
        self.is_planning = stored.is_planning;
        self.planner.restore(stored.planner)
    }
}
