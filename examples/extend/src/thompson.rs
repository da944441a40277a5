//! A search planner: Thompson sampling. The guard draws a place from its belief, and walks there.

use posse_agent_core::common::spec::{NoParams, parse};
use posse_agent_core::planning::{PlanStatus, SearchPlanner};
use posse_agent_core::prelude::*;
use serde_json::{Value, json};

/// The guard keeps its goal until less than this share of its belief is near the goal.
const ABANDON_BELOW: f32 = 0.002;
/// "Near" is within this many cells.
const NEAR: f32 = 4.0;

#[derive(Debug, Default)]
struct Thompson {
    goal: Option<Point>,
}

pub(crate) fn register(registries: &mut Registries) {
    registries
        .planners
        .register("thompson", |params| {
            parse_params::<NoParams>(params)?;
            Ok(Box::new(Thompson::default()))
        })
        .describe::<NoParams>("Walks to a place that is drawn from the belief");
}

fn is_worth_keeping(goal: Point, situation: &Situation<'_>) -> bool {
    let beliefs = situation.outlooks.iter().map(|outlook| outlook.particles());
    let mass: f32 = beliefs.map(|belief| belief.mass_where(|point| point.distance(goal) <= NEAR)).sum();
    mass >= ABANDON_BELOW && situation.can_reach(goal) && !situation.is_at(goal)
}

/// A reachable place among `budget` draws from the belief about a random target.
fn draw_goal(situation: &Situation<'_>, budget: usize, stream: &mut Stream) -> Option<Point> {
    let belief = stream.choose(situation.outlooks)?.particles();
    let draws = belief.resampled(budget, stream);
    let reachable: Vec<Point> =
        draws.iter().map(|(point, _)| point).filter(|&point| situation.can_reach(point)).collect();
    stream.choose(&reachable).copied()
}

impl SearchPlanner for Thompson {
    fn plan(&mut self, situation: &Situation<'_>, budget: usize, stream: &mut Stream) -> PlanStatus {
        if !self.goal.is_some_and(|goal| is_worth_keeping(goal, situation)) {
            self.goal = draw_goal(situation, budget, stream);
        }
        self.goal.map_or(PlanStatus::NoGoal, PlanStatus::Goal)
    }

    fn reset(&mut self) {
        self.goal = None;
    }

    fn save(&self) -> Value {
        json!(self.goal)
    }

    fn restore(&mut self, state: Value) -> Result<(), Invalid> {
        self.goal = parse(state)?;
        Ok(())
    }
}
