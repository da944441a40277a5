//! When the squad has had long enough to recover.

use posse_agent_core::Registries;
use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_common::settings::Settings;
use posse_world_core::Setup;

/// The ticks that a squad with the default settings may take to settle.
const SETTLING_TICKS: u64 = 100;
/// The ticks for which it is then watched, which is longer than a refused guard waits to ask again.
const WATCHED_TICKS: u64 = 200;
/// If knock-outs keep unsettling it, the checker stops waiting this long after the last fault.
const PATIENCE: u64 = 2000;

#[derive(Debug)]
pub(super) struct Recovery {
    /// Unset if no recovery is promised.
    settling: Option<u64>,
    /// The end of the last fault of the schedule.
    all_clear: Tick,
    /// The last tick at which anything was wrong.
    disturbed: Tick,
}

impl Recovery {
    pub(super) fn new(setup: &Setup, registries: &Registries) -> Self {
        let allowances = setup.guards.iter().map(|guard| allowance(&guard.kit.settings, registries));
        Self {
            settling: allowances.collect::<Option<Vec<u64>>>().and_then(|all| all.into_iter().max()),
            all_clear: setup.faults.iter().map(Fault::end).max().unwrap_or_default(),
            disturbed: Tick(0),
        }
    }

    pub(super) fn is_promised(&self) -> bool {
        self.settling.is_some()
    }

    pub(super) fn disturb(&mut self, now: Tick) {
        self.disturbed = now;
    }

    /// Whether every layer should have its holder by now.
    pub(super) fn is_due(&self, now: Tick) -> bool {
        self.settling.is_some_and(|settling| now.since(self.disturbed) >= settling)
    }

    pub(super) fn is_complete(&self, now: Tick) -> bool {
        self.settling
            .is_some_and(|settling| now.since(self.disturbed.max(self.all_clear)) >= settling + WATCHED_TICKS)
    }

    pub(super) fn is_over(&self, now: Tick) -> bool {
        let longest = self.settling.map_or(WATCHED_TICKS, |settling| settling + PATIENCE);
        self.is_complete(now) || now.since(self.all_clear) >= longest
    }
}

/// A radio that is lossy, short or often off is a fault that never stops.
fn allowance(Settings { belief, radio, teaming, .. }: &Settings, registries: &Registries) -> Option<u64> {
    let is_sound = radio.range.is_none() && radio.schedule.is_none() && radio.loss == 0.0;
    let has_radio = registries.rule_properties(&belief.fusion).is_ok_and(|rule| !rule.is_radio_off);
    let suspicion = teaming.check_in_interval + teaming.silent_after;
    (is_sound && has_radio && teaming.takeover != Some(false)).then(|| {
        SETTLING_TICKS.max(2 * suspicion + teaming.patience + teaming.retry_after) + 20 * radio.delay
    })
}
