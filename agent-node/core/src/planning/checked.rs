//! Checks that a user's planner keeps the contract of [`SearchPlanner`]. A guard would otherwise stand still, searching.

use posse_common::random::Stream;
use posse_common::spec::Invalid;
use serde_json::Value;

use super::planner::{PlanStatus, SearchPlanner};
use crate::perception::Situation;

#[derive(Debug)]
pub(super) struct CheckedPlanner {
    kind: String,
    planner: Box<dyn SearchPlanner>,
}

impl CheckedPlanner {
    pub(super) fn wrap(kind: &str, planner: Box<dyn SearchPlanner>) -> Box<dyn SearchPlanner> {
        Box::new(Self { kind: kind.to_owned(), planner })
    }
}

impl SearchPlanner for CheckedPlanner {
    fn plan(&mut self, situation: &Situation<'_>, budget: usize, stream: &mut Stream) -> PlanStatus {
        let status = self.planner.plan(situation, budget, stream);
        if let PlanStatus::Goal(goal) = status {
            assert!(
                goal.x.is_finite() && goal.y.is_finite() && situation.can_reach(goal),
                "the planner `{}` sent {} to {goal}, where no path leads; test a goal with `Situation::can_reach`",
                self.kind,
                situation.me
            );
        }
        status
    }

    fn reset(&mut self) {
        self.planner.reset();
    }

    fn save(&self) -> Value {
        self.planner.save()
    }

    fn restore(&mut self, state: Value) -> Result<(), Invalid> {
        self.planner.restore(state).map_err(|problem| problem.under(format!("planner.{}", self.kind)))
    }
}
