//! Alert levels, which follow from the sharpest peak of his beliefs, and the barks that go with them.

use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::team::Alert;
use serde::{Deserialize, Serialize};

use super::{Outlook, Peak};

/// The sharpness that raises each level, and the lower one that keeps it.
const SUSPICION: (f32, f32) = (0.2, 0.1);
const CERTAINTY: (f32, f32) = (0.5, 0.3);
/// The least ticks at a level before he steps down from it.
const DWELL: u64 = 15;
/// The same for searching, since a guard who has seen somebody does not soon forget.
const SEARCH_DWELL: u64 = 80;
/// One cue is not barked again for this many ticks.
const HOARSE_FOR: u64 = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Nerves {
    alert: Alert,
    since: Tick,
    /// Recent cues, at most one a tick.
    barked: Vec<(String, Tick)>,
}

impl Nerves {
    pub(crate) fn alert(&self) -> Alert {
        self.alert
    }

    /// A new round is a fresh start, and no occasion for a bark.
    pub(crate) fn reset(&mut self) {
        *self = Self::default();
    }

    /// Returns the cue of the change, if the level changed.
    pub(crate) fn update(
        &mut self,
        tick: Tick,
        grid: &Grid,
        outlooks: &[Outlook<'_>],
    ) -> Option<&'static str> {
        // On a small map even an even belief has much of its mass near any point.
        let even = (Peak::AREA / grid.sectors().walkable().len() as f32).min(0.9);
        let sharpness =
            |outlook: &Outlook<'_>| outlook.peak().map_or(0.0, |peak| (peak.mass - even) / (1.0 - even));
        // Finding a peak takes passes over the particles, and a calm guard has no use for one without a lead.
        let sharpest =
            outlooks.iter().filter(|_| self.alert != Alert::Calm).map(sharpness).fold(0.0, f32::max);
        // Clearing the rest of the map makes a peak too, and that is nothing to shout about.
        let alarming =
            outlooks.iter().filter(|outlook| outlook.lead_age.is_some()).map(sharpness).fold(0.0, f32::max);
        let (alert, cue) = self.transition(sharpest, alarming, tick.since(self.since))?;
        (self.alert, self.since) = (alert, tick);
        Some(cue)
    }

    /// Whether `cue` may be voiced now, which it then counts as.
    pub(crate) fn may_bark(&mut self, tick: Tick, cue: &str) -> bool {
        self.barked.retain(|(_, when)| tick.since(*when) < HOARSE_FOR);
        let is_fresh = self.barked.iter().all(|(recent, _)| recent != cue);
        self.barked.extend(is_fresh.then(|| (cue.to_owned(), tick)));
        is_fresh
    }

    fn transition(&self, sharpness: f32, alarming: f32, held: u64) -> Option<(Alert, &'static str)> {
        Some(match self.alert {
            Alert::Chasing if sharpness < CERTAINTY.1 && held >= DWELL => (Alert::Searching, "lost-him"),
            Alert::Chasing => return None,
            _ if alarming >= CERTAINTY.0 => (Alert::Chasing, "spotted"),
            Alert::Calm if alarming >= SUSPICION.0 => (Alert::Suspicious, "what-was-that"),
            Alert::Suspicious if sharpness < SUSPICION.1 && held >= DWELL => (Alert::Calm, "never-mind"),
            Alert::Searching if sharpness < SUSPICION.1 && held >= SEARCH_DWELL => (Alert::Calm, "giving-up"),
            _ => return None,
        })
    }
}
