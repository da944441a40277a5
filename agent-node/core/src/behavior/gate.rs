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
    /// A time limit starts afresh when the guard leaves the levels of `when`, or with no `when` at any change of level.
    pub(super) fn update(&mut self, situation: &Situation<'_>) -> Option<&'static str> {
        let Condition { when, responding, .. } = &self.condition;
        let is_at_its_level = when.as_ref().is_none_or(|levels| levels.contains(&situation.alert));
        self.timer.take_if(|(_, level)| !is_at_its_level || (when.is_none() && *level != situation.alert));
        match responding {
            _ if !is_at_its_level => Some("not at this alert level"),
            _ if self.is_timed_out(situation.tick) => Some("its time is up"),
            Some(true) if !situation.is_responding => Some("only for those who respond"),
            Some(false) if situation.is_responding => Some("only for those who stay behind"),
            _ => None,
        }
    }

    pub(super) fn is_timed_out(&self, now: Tick) -> bool {
        self.timer
            .zip(self.condition.time_limit)
            .is_some_and(|((started, _), limit)| now.since(started) >= limit)
    }

    /// One of the leaves has taken an effector.
    pub(super) fn note_running(&mut self, situation: &Situation<'_>) {
        self.timer.get_or_insert((situation.tick, situation.alert));
    }
}
