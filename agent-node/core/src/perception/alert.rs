//! The alert level. Stimuli add to a leaky sum, the guard's suspicion, and each level lasts for a set time after the
//! last stimulus that called for it. So a guard always calms down.

use posse_common::ids::Tick;
use posse_common::stimulus::{Stimulus, StimulusKind};
use posse_common::team::Alert;

use super::rules::AlertRules;
use crate::constants::{EPISODE_GAP, IN_SIGHT_FOR, SUSPICION_DECAY};
use crate::snapshot::stored;

/// The suspicion from which a guard is suspicious.
const SUSPICIOUS_FROM: f32 = 1.0;
/// The suspicion from which it searches.
const SEARCHING_FROM: f32 = 2.5;
/// The factor on a wary guard's awareness, and on the weights of its stimuli.
const WARY_GAIN: f32 = 1.5;

#[derive(Debug, Default)]
pub(crate) struct AlertState {
    level: Alert,
    /// When the guard reached that level.
    since: Tick,
    /// The suspicion as it was after the latest stimulus, and when that was.
    suspicion: (f32, Tick),
    /// When the guard last perceived each kind of stimulus.
    last_perceived: Vec<(StimulusKind, Tick)>,
    /// When the latest stimulus came that calls for suspicion.
    suspected: Option<Tick>,
    /// When the latest search began. During a chase that is in the future.
    search_start: Option<Tick>,
}

/// What a guard makes of one of its own stimuli.
pub(crate) struct Appraisal {
    pub(crate) alert: Alert,
    /// Whether the stimulus begins an episode, and does not merely continue one.
    pub(crate) is_new: bool,
}

impl AlertState {
    pub(crate) fn level(&self) -> Alert {
        self.level
    }

    /// The factor by which the guard is quicker to notice things, from an alarm until some time after the search.
    pub(crate) fn gain(&self, now: Tick, rules: &AlertRules) -> f32 {
        let is_wary =
            self.search_start.is_some_and(|start| now < start + rules.searching_for + rules.wary_for);
        if is_wary { WARY_GAIN } else { 1.0 }
    }

    /// Adds one of the guard's own stimuli to its suspicion. Returns `None` if that leaves the guard calm.
    pub(crate) fn appraise(
        &mut self,
        kind: StimulusKind,
        now: Tick,
        rules: &AlertRules,
    ) -> Option<Appraisal> {
        let is_new = self.ticks_since(kind, now).is_none_or(|gap| gap > rules.scale.ticks(EPISODE_GAP));
        self.last_perceived.retain(|&(other, _)| other != kind);
        self.last_perceived.push((kind, now));
        let Some(weight) = rules.weights.of(kind) else {
            return Some(Appraisal { alert: Alert::Chasing, is_new });
        };
        if weight == 0.0 {
            return None;
        }
        let weight = weight * self.gain(now, rules);
        let (earlier, then) = self.suspicion;
        let remaining =
            (earlier - now.since(then) as f32 / rules.scale.ticks(SUSPICION_DECAY) as f32).max(0.0);
        let suspicion = if is_new { remaining + weight } else { remaining.max(weight) };
        if suspicion >= SEARCHING_FROM {
            // The search uses the suspicion up, or every later noise would start it again.
            self.suspicion = (0.0, now);
            return Some(Appraisal { alert: Alert::Searching, is_new });
        }
        self.suspicion = (suspicion, now);
        (suspicion >= SUSPICIOUS_FROM).then_some(Appraisal { alert: Alert::Suspicious, is_new })
    }

    /// Starts or extends the time limit of the level that `stimulus` calls for.
    pub(crate) fn arouse(&mut self, stimulus: &Stimulus, rules: &AlertRules) {
        match stimulus.alert {
            Alert::Chasing => {
                self.search_start = self.search_start.max(Some(stimulus.tick + rules.chasing_for))
            }
            Alert::Searching => self.search_start = self.search_start.max(Some(stimulus.tick)),
            _ => self.suspected = self.suspected.max(Some(stimulus.tick)),
        }
    }

    /// Whether the guard knows that a target is about, and so is searching or chasing.
    pub(crate) fn is_alarmed(&self, now: Tick, rules: &AlertRules) -> bool {
        self.search_start.is_some_and(|start| now < start + rules.searching_for)
    }

    /// Whether the guard has itself seen a target within the time limit of a chase.
    pub(crate) fn is_eyewitness(&self, now: Tick, rules: &AlertRules) -> bool {
        self.ticks_since(StimulusKind::Sighting, now).is_some_and(|age| age < rules.chasing_for)
    }

    pub(crate) fn has_target_in_sight(&self, now: Tick, rules: &AlertRules) -> bool {
        self.ticks_since(StimulusKind::Sighting, now)
            .is_some_and(|age| age <= rules.scale.ticks(IN_SIGHT_FOR))
    }

    /// Ends the guard's own chase, since the target that it saw may be the one that is now out of the round.
    pub(crate) fn forget_sighting(&mut self) {
        self.last_perceived.retain(|&(kind, _)| kind != StimulusKind::Sighting);
    }

    /// Sets the level from the time limits. `is_called_to_chase` says that the guard responds to a peer's fresh sighting.
    pub(crate) fn update(&mut self, now: Tick, is_called_to_chase: bool, rules: &AlertRules) {
        // Listening to a call takes half as long as making one.
        let ticks_alarmed = if self.level == Alert::Searching { now.since(self.since) } else { 0 };
        let has_listened = self.level == Alert::Chasing || ticks_alarmed >= rules.call_takes / 2;
        let level = if self.is_eyewitness(now, rules) || (is_called_to_chase && has_listened) {
            Alert::Chasing
        } else if self.is_alarmed(now, rules) {
            Alert::Searching
        } else if self.suspected.is_some_and(|tick| now.since(tick) < rules.suspicious_for) {
            Alert::Suspicious
        } else {
            Alert::Calm
        };
        if level != self.level {
            self.level = level;
            self.since = now;
        }
    }

    pub(crate) fn save(&self) -> stored::AlertState {
        let Self { level, since, suspicion, suspected, search_start, .. } = *self;
        let last_perceived = self.last_perceived.clone();
        stored::AlertState { level, since, suspicion, last_perceived, suspected, search_start }
    }

    pub(crate) fn restore(stored: stored::AlertState) -> Self {
        let stored::AlertState { level, since, suspicion, last_perceived, suspected, search_start } = stored;
        Self { level, since, suspicion, last_perceived, suspected, search_start }
    }

    fn ticks_since(&self, kind: StimulusKind, now: Tick) -> Option<u64> {
        self.last_perceived.iter().find(|&&(other, _)| other == kind).map(|&(_, tick)| now.since(tick))
    }
}
