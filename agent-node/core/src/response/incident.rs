//! The one stimulus that a guard attends to, chosen from all that it perceives and is told of.

use std::cmp::Reverse;

use posse_common::ids::Tick;
use posse_common::stimulus::Stimulus;
use posse_common::team::Alert;

use super::context::ResponseContext;
use crate::perception::AlertRules;
use crate::snapshot::stored;

#[derive(Debug, Default)]
pub(crate) struct Incident {
    stimulus: Option<Stimulus>,
    /// How many targets were out of the round in the last tick.
    settled: usize,
    /// When the latest of them left it. Earlier stimuli may have been about that target.
    last_settled: Tick,
}

impl Incident {
    pub(crate) fn stimulus(&self) -> Option<&Stimulus> {
        self.stimulus.as_ref()
    }

    /// Whether the stimulus is a sighting that is recent enough for a chase.
    pub(crate) fn is_chase_on(&self, now: Tick, rules: &AlertRules) -> bool {
        self.stimulus().is_some_and(|stimulus| {
            stimulus.alert == Alert::Chasing && now.since(stimulus.tick) < rules.chasing_for
        })
    }

    /// Drops the stimulus if a target has just left the round, and returns whether one has.
    pub(crate) fn note_settled(&mut self, settled: usize, now: Tick) -> bool {
        let has_grown = settled > self.settled;
        self.settled = settled;
        if has_grown {
            self.stimulus = None;
            self.last_settled = now;
        }
        has_grown
    }

    /// Attends to one of the guard's own stimuli, unless a graver one is still fresh.
    pub(crate) fn consider_own(&mut self, stimulus: Stimulus, context: &ResponseContext<'_>) {
        if !self.is_graver_than(&stimulus, context) {
            self.stimulus = Some(stimulus);
        }
    }

    /// Returns whether the guard now attends to the radioed `stimulus`. One that `is_engaged` is responding or calling.
    pub(crate) fn consider_report(
        &mut self,
        stimulus: &Stimulus,
        is_engaged: bool,
        context: &ResponseContext<'_>,
    ) -> bool {
        let is_taken_up = stimulus.tick >= self.last_settled
            && !self.is_graver_than(stimulus, context)
            && self.stimulus().is_none_or(|current| supersedes(stimulus, current, is_engaged, context));
        if is_taken_up {
            self.stimulus = Some(stimulus.clone());
        }
        is_taken_up
    }

    /// Drops a stimulus whose time is up. While the guard is alarmed, it keeps any as the centre of its search.
    pub(crate) fn expire(&mut self, is_alarmed: bool, context: &ResponseContext<'_>) {
        let is_current = |stimulus: &Stimulus| {
            stimulus.alert == Alert::Suspicious
                && context.tick.since(stimulus.tick) < context.rules.suspicious_for
        };
        self.stimulus.take_if(|stimulus| !is_alarmed && !is_current(stimulus));
    }

    pub(crate) fn save(&self) -> stored::Incident {
        stored::Incident {
            stimulus: self.stimulus.clone(),
            settled: self.settled,
            last_settled: self.last_settled,
        }
    }

    pub(crate) fn restore(stored::Incident { stimulus, settled, last_settled }: stored::Incident) -> Self {
        Self { stimulus, settled, last_settled }
    }

    /// The kind decides only within one incident, so that a signal far away does not hide a noise nearby.
    fn is_graver_than(&self, other: &Stimulus, context: &ResponseContext<'_>) -> bool {
        self.stimulus().is_some_and(|current| {
            let takes_precedence = current.alert == other.alert
                && current.kind > other.kind
                && context.is_same_incident(current.at, other.at);
            (current.alert > other.alert || takes_precedence) && is_fresh(current, context)
        })
    }
}

fn is_fresh(stimulus: &Stimulus, context: &ResponseContext<'_>) -> bool {
    context.tick.since(stimulus.tick) < context.rules.chasing_for
}

fn supersedes(
    report: &Stimulus,
    current: &Stimulus,
    is_engaged: bool,
    context: &ResponseContext<'_>,
) -> bool {
    if report.alert > current.alert && is_fresh(report, context) {
        return true;
    }
    // The witness's name breaks a tie, so that two guards who heard one noise agree on where it was.
    let is_newer = (report.tick, Reverse(&report.witness)) > (current.tick, Reverse(&current.witness));
    if context.is_same_incident(report.at, current.at) {
        return is_newer;
    }
    if is_engaged {
        // The guard leaves other incidents to other guards, unless it has lost its target and a peer has one in sight.
        return is_newer && report.alert == Alert::Chasing && !is_fresh(current, context);
    }
    let is_nearer = context.position.distance(report.at) < context.position.distance(current.at);
    if is_fresh(current, context) { is_nearer && is_fresh(report, context) } else { is_newer }
}
