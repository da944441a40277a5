//! The deadline of the liveness rules: when the squad has had long enough to recover from the last disturbance.

use posse_agent_core::Registries;
use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_common::settings::Settings;
use posse_world_core::Setup;

/// The fewest ticks that a squad is given to recover. Slower settings get more.
const SETTLING_TICKS: u64 = 100;
/// The ticks for which a recovered squad is then watched. This is longer than a refused guard waits to ask again.
const WATCHED_TICKS: u64 = 200;
/// If knock-outs keep disturbing the squad, the checker gives up this many ticks after recovery from the last fault was
/// due.
const GIVE_UP_TICKS: u64 = 2000;

#[derive(Debug)]
pub(super) struct Recovery {
    /// The ticks that the squad is given to recover. It is unset if no recovery is promised.
    settling: Option<u64>,
    /// The end of the last fault of the schedule.
    faults_end: Tick,
    /// The last tick with a disturbance, such as a fault, a knock-out or a change of the map.
    disturbed: Tick,
}

impl Recovery {
    pub(super) fn new(setup: &Setup, registries: &Registries) -> Self {
        let deadlines = setup.guards.iter().map(|guard| recovery_ticks(&guard.kit.settings, registries));
        Self {
            settling: deadlines.collect::<Option<Vec<u64>>>().and_then(|all| all.into_iter().max()),
            faults_end: setup.faults.iter().map(Fault::end).max().unwrap_or_default(),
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

    /// Whether the squad has been watched for [`WATCHED_TICKS`] since its recovery was due.
    pub(super) fn is_complete(&self, now: Tick) -> bool {
        self.settling.is_some_and(|settling| {
            now.since(self.disturbed.max(self.faults_end)) >= settling + WATCHED_TICKS
        })
    }

    /// Whether the watch is complete, or the checker has given up waiting for that.
    pub(super) fn is_over(&self, now: Tick) -> bool {
        let longest = self.settling.map_or(WATCHED_TICKS, |settling| settling + GIVE_UP_TICKS);
        self.is_complete(now) || now.since(self.faults_end) >= longest
    }
}

/// The ticks that a guard with these settings is given to recover, if it must recover at all.
///
/// It need not if takeover is off, or if its radio is off, lossy, limited in range or on a schedule. Such a radio is a
/// fault that never stops.
fn recovery_ticks(
    Settings { belief, radio, teaming, .. }: &Settings,
    registries: &Registries,
) -> Option<u64> {
    let is_reliable = radio.range.is_none() && radio.schedule.is_none() && radio.loss == 0.0;
    let has_radio = registries.rule_properties(&belief.fusion).is_ok_and(|rule| !rule.is_radio_off);
    if !is_reliable || !has_radio || teaming.takeover == Some(false) {
        return None;
    }
    let detection_ticks = teaming.check_in_interval + teaming.silent_after;
    let takeover_ticks = 2 * detection_ticks + teaming.patience + teaming.retry_after;
    Some(SETTLING_TICKS.max(takeover_ticks) + 20 * radio.delay)
}
