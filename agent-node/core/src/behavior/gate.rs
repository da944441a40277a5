//! A gate applies the condition and the time limit of one layer, or of one group, to the leaves within it.

use std::ops::Range;

use posse_common::condition::Condition;
use posse_common::ids::Tick;
use posse_common::team::Alert;

use crate::perception::Situation;

#[derive(Debug)]
pub(super) struct Gate {
    pub(super) condition: Condition,
    /// The indices of the leaves that it governs.
    pub(super) leaves: Range<usize>,
    /// When one of them first took an effector, and the alert level then.
    pub(super) timer: Option<(Tick, Alert)>,
}

impl Gate {
    /// Returns why the gate is closed in this tick, if it is.
    ///
    /// A time limit starts afresh once the condition has ceased to hold. With no `when`, any change of level does that too.
    pub(super) fn update(&mut self, situation: &Situation<'_>) -> Option<&'static str> {
        let Condition { when, responding, time_limit } = &self.condition;
        if !self.condition.holds(situation.alert, situation.is_responding) {
            self.timer = None;
            return Some(match responding {
                _ if when.as_ref().is_some_and(|levels| !levels.contains(&situation.alert)) => {
                    "not at this alert level"
                }
                Some(true) => "only for those who respond",
                _ => "only for those who stay behind",
            });
        }
        self.timer.take_if(|(_, level)| when.is_none() && *level != situation.alert);
        let ((started, _), limit) = self.timer.zip(*time_limit)?;
        (situation.tick.since(started) >= limit).then_some("its time is up")
    }

    /// One of the leaves has taken an effector.
    pub(super) fn note_running(&mut self, situation: &Situation<'_>) {
        self.timer.get_or_insert((situation.tick, situation.alert));
    }
}
