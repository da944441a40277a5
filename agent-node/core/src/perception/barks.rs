//! The cues that a guard barks about its stimuli and its alert level, and their cooldowns.

use posse_common::ids::Tick;
use posse_common::stimulus::StimulusKind;
use posse_common::team::Alert;

use super::rules::AlertRules;
use crate::constants::BARK_LENGTH;

/// A guard does not cut its last bark short for these.
const MINOR_CUES: [&str; 5] = ["what-was-that", "who-is-there", "caught-a-scent", "on-my-way", "covering"];

/// The cues that are cooling down, each with when it was barked.
#[derive(Debug, Default)]
pub(crate) struct Barks(Vec<(String, Tick)>);

impl Barks {
    /// Whether `cue` may be barked now. If it may, its cooldown starts.
    pub(crate) fn try_bark(&mut self, cue: &str, now: Tick, rules: &AlertRules) -> bool {
        self.0.retain(|(_, barked)| now.since(*barked) < rules.bark_cooldown);
        let is_speaking =
            self.0.iter().any(|(_, barked)| now.since(*barked) < rules.scale.ticks(BARK_LENGTH));
        let has_cooled = self.0.iter().all(|(recent, _)| recent != cue);
        let may_bark = has_cooled && !(is_speaking && MINOR_CUES.contains(&cue));
        if may_bark {
            self.0.push((cue.to_owned(), now));
        }
        may_bark
    }

    pub(crate) fn save(&self) -> Vec<(String, Tick)> {
        self.0.clone()
    }

    pub(crate) fn restore(stored: Vec<(String, Tick)>) -> Self {
        Self(stored)
    }
}

/// What a witness says.
pub(crate) fn cue_for_stimulus(kind: StimulusKind) -> &'static str {
    match kind {
        StimulusKind::Noise => "what-was-that",
        StimulusKind::Scent => "caught-a-scent",
        StimulusKind::Tip => "got-a-tip",
        StimulusKind::Door => "who-moved-this-door",
        StimulusKind::Lamp => "who-touched-the-light",
        StimulusKind::Theft => "it-is-gone",
        StimulusKind::Silence => "report-in",
        StimulusKind::Glimpse => "who-is-there",
        StimulusKind::Body => "man-down",
        StimulusKind::Blow => "i-was-hit",
        StimulusKind::Sighting => "spotted",
        _ => "picked-something-up",
    }
}

/// What a guard says as its level falls.
pub(crate) fn cue_for_change(from: Alert, to: Alert) -> Option<&'static str> {
    match from {
        _ if to >= from => None,
        Alert::Chasing => Some("lost-him"),
        Alert::Searching => Some("giving-up"),
        _ => Some("never-mind"),
    }
}
