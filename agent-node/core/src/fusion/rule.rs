//! The [`FusionRule`] trait.

use std::fmt::Debug;

use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::registry::Registry;
use posse_common::sensor::{Sensor, Vantage};
use posse_common::spec::Invalid;

use super::belief::Belief;
use super::context::{FusionContext, GuardModel};
use super::properties::RuleProperties;
use crate::audit::Audit;
use crate::snapshot::SavedState;

/// Fusion rule builders by kind.
pub type FusionRegistry = Registry<dyn FusionRule>;

/// Decides what a guard radios about targets, and how it uses what its peers radio.
///
/// A guard has one rule for all of its targets. Only [`fuse`](Self::fuse) and [`send`](Self::send) are required.
/// In each tick the guard calls, in this order:
///
/// 1. [`before_prediction`](Self::before_prediction) and [`after_prediction`](Self::after_prediction), for each belief.
/// 2. [`fuse`](Self::fuse), for each message.
/// 3. [`on_reading`](Self::on_reading), for each of its own readings.
/// 4. [`start_sending`](Self::start_sending), [`send`](Self::send) for each belief, and
///    [`finish_sending`](Self::finish_sending), if any peer is in radio range.
///
/// A rule is given only messages that it [`accepts`](Self::accepts), each at most once. They are valid, of the present
/// round, and at most `max_age` ticks old.
pub trait FusionRule: Debug + Send + Sync {
    /// Uses one message about `belief`'s target. The filter has been predicted to the present tick.
    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt;

    /// Radios whatever is due about `belief`'s target. It is called only while the byte budget has room.
    ///
    /// [`Belief::poll_trigger`] says whether a message is due by the settings `tau`, `min_interval` and `period`.
    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>);

    /// Whether the rule can use this kind of payload. By default it takes only its own opaque payloads.
    fn accepts(&self, payload: &Payload) -> bool {
        matches!(payload, Payload::Opaque(_))
    }

    /// What the scenario loader, the radio and the send trigger must know about the rule.
    fn properties(&self) -> RuleProperties {
        RuleProperties::default()
    }

    /// The ticks of each particle's history that the filter should keep, for scoring late messages.
    fn history_depth(&self, _guard: GuardModel<'_>) -> usize {
        0
    }

    /// A round begins at `tick`, with new beliefs. The rule must forget whatever it holds about the old ones.
    fn start_round(&mut self, _tick: Tick, _guard: GuardModel<'_>) {}

    /// The guard has missed some of this round, by joining late, restarting or being knocked out.
    fn on_absence(&mut self) {}

    /// May change the filter while it still describes the previous tick. `messages` are about `belief`'s target.
    fn before_prediction(
        &mut self,
        _belief: &mut Belief,
        _messages: &[&Message],
        _context: &mut FusionContext<'_>,
    ) {
    }

    /// The filter has moved on by `elapsed` ticks, which is more than 1 if the guard missed some.
    fn after_prediction(
        &mut self,
        _belief: &mut Belief,
        _messages: &[&Message],
        _context: &mut FusionContext<'_>,
        _elapsed: u64,
    ) {
    }

    /// The filter has just been updated with one of the guard's own readings.
    fn on_reading(
        &mut self,
        _belief: &mut Belief,
        _reading: &OwnReading<'_>,
        _context: &mut FusionContext<'_>,
    ) {
    }

    /// Radios whatever goes before this tick's news, and is not about one belief.
    fn start_sending(&mut self, _context: &mut FusionContext<'_>) {}

    /// Radios whatever goes after this tick's news, and is not about one belief.
    fn finish_sending(&mut self, _context: &mut FusionContext<'_>) {}

    /// Adds the rule's state to a snapshot.
    fn save(&self, _state: &mut SavedState) {}

    /// Takes on what [`save`](Self::save) stored. It follows a call of [`start_round`](Self::start_round).
    fn restore(&mut self, _state: &SavedState, _guard: GuardModel<'_>) -> Result<(), Invalid> {
        Ok(())
    }

    /// Tells the checker what the last tick fused, and how full the rule's tables are.
    #[doc(hidden)]
    fn audit(&self, _audit: &mut Audit) {}
}

/// What a rule did with a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Receipt {
    /// The rule used it. It is logged as `belief.received`.
    Used,
    /// The rule used it, and it says where the target is. A sender whose places keep proving empty is quarantined.
    Located,
    /// It held nothing new, and is not logged.
    Ignored,
    /// The rule refused it. It is counted in `dropped_messages`.
    Dropped,
}

/// One of the guard's own readings.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OwnReading<'a> {
    /// The sensor's index in the guard's kit.
    pub sensor_index: usize,
    /// The sensor, as the guard believes it to be.
    pub sensor: &'a dyn Sensor,
    /// Where the sensor was.
    pub vantage: Vantage<'a>,
    /// What the sensor returned. It is empty for a non-detection.
    pub values: &'a [f32],
    /// The reading's marginal likelihood under the belief before the update.
    pub likelihood: f64,
}
