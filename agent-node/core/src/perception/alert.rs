//! The alert level: a state machine with hysteresis on the sharpest peak of the guard's beliefs, and its barks.

use posse_common::ids::Tick;
use posse_common::settings::AlertSettings;
use posse_common::team::Alert;
use posse_common::units::Scale;

use super::outlook::Outlook;
use crate::constants::{ALERT_DWELL, BARK_COOLDOWN, SEARCH_DWELL};
use crate::snapshot::stored;

/// The sharpness at which the guard enters a level, and the lower one below which it leaves.
struct Thresholds {
    enter: f32,
    stay: f32,
}

const SUSPICIOUS: Thresholds = Thresholds { enter: 0.2, stay: 0.1 };
const CHASING: Thresholds = Thresholds { enter: 0.5, stay: 0.3 };

/// The guard's alert settings in ticks, with the defaults filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AlertTimes {
    dwell: u64,
    search_dwell: u64,
    bark_cooldown: u64,
}

impl AlertTimes {
    pub(crate) fn new(settings: AlertSettings, scale: Scale) -> Self {
        Self {
            dwell: settings.dwell.unwrap_or(scale.ticks(ALERT_DWELL)),
            search_dwell: settings.search_dwell.unwrap_or(scale.ticks(SEARCH_DWELL)),
            bark_cooldown: settings.bark_cooldown.unwrap_or(scale.ticks(BARK_COOLDOWN)),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct AlertState {
    level: Alert,
    since: Tick,
    /// The cues that are cooling down, each with when it was barked.
    recent_barks: Vec<(String, Tick)>,
}

impl AlertState {
    pub(crate) fn level(&self) -> Alert {
        self.level
    }

    /// Returns the cue to bark, if the level changed.
    pub(crate) fn update(
        &mut self,
        tick: Tick,
        times: AlertTimes,
        outlooks: &[Outlook<'_>],
    ) -> Option<&'static str> {
        let mut sharpest = 0.0_f32;
        // Clearing the rest of the map makes a peak too, so only a belief with a recent lead (a detection or a peer's
        // silence) can raise the level.
        let mut sharpest_with_lead = 0.0_f32;
        for outlook in outlooks {
            let has_lead = outlook.lead_age().is_some();
            // Finding a peak takes passes over the particles, and a calm guard has no use for one without a lead.
            if self.level == Alert::Calm && !has_lead {
                continue;
            }
            // Sharpness is a peak's mass, rescaled so that a uniform belief has 0 even on a small map.
            let uniform = outlook.uniform_peak_mass().min(0.9);
            let sharpness = outlook.peak().map_or(0.0, |peak| (peak.mass - uniform) / (1.0 - uniform));
            sharpest = sharpest.max(sharpness);
            if has_lead {
                sharpest_with_lead = sharpest_with_lead.max(sharpness);
            }
        }
        let (level, cue) = self.transition(sharpest, sharpest_with_lead, tick.since(self.since), times)?;
        self.level = level;
        self.since = tick;
        Some(cue)
    }

    /// Whether `cue` may be barked now. If it may, its cooldown starts.
    pub(crate) fn try_bark(&mut self, tick: Tick, cue: &str, times: AlertTimes) -> bool {
        self.recent_barks.retain(|(_, barked)| tick.since(*barked) < times.bark_cooldown);
        let has_cooled = self.recent_barks.iter().all(|(recent, _)| recent != cue);
        if has_cooled {
            self.recent_barks.push((cue.to_owned(), tick));
        }
        has_cooled
    }

    pub(crate) fn save(&self) -> stored::AlertState {
        stored::AlertState { level: self.level, since: self.since, recent_barks: self.recent_barks.clone() }
    }

    pub(crate) fn restore(stored: stored::AlertState) -> Self {
        Self { level: stored.level, since: stored.since, recent_barks: stored.recent_barks }
    }

    fn transition(
        &self,
        sharpest: f32,
        with_lead: f32,
        dwelt: u64,
        times: AlertTimes,
    ) -> Option<(Alert, &'static str)> {
        Some(match self.level {
            Alert::Chasing if sharpest < CHASING.stay && dwelt >= times.dwell => {
                (Alert::Searching, "lost-him")
            }
            Alert::Chasing => return None,
            _ if with_lead >= CHASING.enter => (Alert::Chasing, "spotted"),
            Alert::Calm if with_lead >= SUSPICIOUS.enter => (Alert::Suspicious, "what-was-that"),
            Alert::Suspicious if sharpest < SUSPICIOUS.stay && dwelt >= times.dwell => {
                (Alert::Calm, "never-mind")
            }
            Alert::Searching if sharpest < SUSPICIOUS.stay && dwelt >= times.search_dwell => {
                (Alert::Calm, "giving-up")
            }
            _ => return None,
        })
    }
}
