//! Sending alarms. The first word of a stimulus is a call, which takes time. Updates, repeats and relays take none.

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::stimulus::{Alarm, Responder, Stimulus, StimulusKind};
use posse_common::team::Alert;

use super::context::ResponseContext;
use crate::constants::{ALARM_INTERVAL, ALARM_TOLERANCE, CALL_LASTS, LUNGE_WITHIN, STATUS_LIFETIME};
use crate::snapshot::stored::{self, Call, SentAlarm};

/// A witness repeats its alarm for this many intervals after the stimulus, in case the first is lost.
const REPEATS: u64 = 2;

#[derive(Debug, Default)]
pub(crate) struct AlarmSender {
    call: Option<Call>,
    /// Whether the squad has yet to be told of the guard's latest call.
    has_news: bool,
    /// The gravest level that the squad has lately heard of, and when.
    squad_knows: Option<(Alert, Tick)>,
    last_sent: Option<SentAlarm>,
    /// The hops that are left to a peer's alarm that this guard has yet to relay.
    relay: Option<u32>,
}

impl AlarmSender {
    /// Starts a call about one of the guard's own stimuli, unless the squad already knows as much.
    /// A guard that `is_alarmed` does not stop for something that is merely suspicious.
    pub(crate) fn note_own(&mut self, stimulus: &Stimulus, is_alarmed: bool, context: &ResponseContext<'_>) {
        let is_known = self.known_level(context) >= stimulus.alert;
        let is_being_called = self.call.is_some_and(|call| call.about >= stimulus.alert);
        if is_known || is_being_called || !is_radioed(stimulus) {
            return;
        }
        self.has_news = true;
        if !is_alarmed || stimulus.alert > Alert::Suspicious {
            let is_close = context.position.distance(stimulus.at) <= context.rules.scale.cells(LUNGE_WITHIN);
            let is_on_the_run = stimulus.alert == Alert::Chasing && is_close;
            self.call = Some(Call { about: stimulus.alert, began: context.tick, is_on_the_run });
        }
    }

    /// The guard has taken up a peer's alarm, which has `hops_left`.
    pub(crate) fn note_report(&mut self, stimulus: &Stimulus, hops_left: u32, context: &ResponseContext<'_>) {
        self.note_known(stimulus.alert, context);
        self.call.take_if(|call| call.about <= stimulus.alert);
        // Only those nearby respond to something suspicious, and they are in reach.
        if stimulus.alert > Alert::Suspicious {
            self.relay = self.relay.max(hops_left.checked_sub(1));
        }
    }

    /// Ends a call that has taken its time, or that nobody could hear.
    pub(crate) fn advance_call(&mut self, has_listeners: bool, context: &ResponseContext<'_>) {
        self.call
            .take_if(|call| !has_listeners || context.tick.since(call.began) >= context.rules.call_takes);
    }

    /// How much of a call the guard has made, from 0 to 1.
    pub(crate) fn call_progress(&self, now: Tick, call_takes: u64) -> Option<f32> {
        self.call.map(|call| (now.since(call.began) as f32 / call_takes.max(1) as f32).min(1.0))
    }

    pub(crate) fn is_calling(&self) -> bool {
        self.call.is_some()
    }

    /// Whether the guard stands still for a call. One that saw a target at arm's length makes its call on the run.
    pub(crate) fn is_standing_to_call(&self) -> bool {
        self.call.is_some_and(|call| !call.is_on_the_run)
    }

    /// Where the guard's peers take it to be as a responder.
    pub(crate) fn announced_position(&self) -> Option<Point> {
        self.last_sent?.responding_from
    }

    /// The alarm to broadcast in this tick, if one is due, and whether it is the first word of its stimulus.
    /// `hops` is how often a witness's alarm should be relayed.
    pub(crate) fn take_due(
        &mut self,
        stimulus: &Stimulus,
        responders: &[Responder],
        hops: u32,
        context: &ResponseContext<'_>,
    ) -> Option<(Alarm, bool)> {
        let is_responding = responders.iter().any(|responder| responder.guard == *context.me);
        let listed = responders.len();
        // Those who heard of a free place from this guard may hear from nobody else that it has been filled.
        let lifetime = context.rules.scale.timeout(STATUS_LIFETIME);
        let has_more_to_list = self
            .last_sent
            .is_some_and(|sent| listed > sent.listed && context.tick.since(sent.tick) <= lifetime);
        let is_due = has_more_to_list || self.is_due(stimulus, is_responding, context);
        if self.is_calling() || !is_radioed(stimulus) || !is_due {
            return None;
        }
        let is_witness = stimulus.witness == *context.me;
        let responding_from = is_responding.then_some(context.position);
        let relay = self.relay.take();
        let hops_left = if is_witness { hops } else { relay.unwrap_or(0) };
        self.last_sent = Some(SentAlarm { tick: context.tick, at: stimulus.at, responding_from, listed });
        if is_witness && is_recent(stimulus, context) {
            self.note_known(stimulus.alert, context);
        }
        let is_first_word = std::mem::take(&mut self.has_news) && is_witness;
        Some((
            Alarm { stimulus: stimulus.clone(), responders: responders.to_vec(), hops_left },
            is_first_word,
        ))
    }

    pub(crate) fn save(&self) -> stored::AlarmSender {
        let Self { call, has_news, squad_knows, last_sent, relay } = *self;
        stored::AlarmSender { call, has_news, squad_knows, last_sent, relay }
    }

    pub(crate) fn restore(stored: stored::AlarmSender) -> Self {
        let stored::AlarmSender { call, has_news, squad_knows, last_sent, relay } = stored;
        Self { call, has_news, squad_knows, last_sent, relay }
    }

    fn is_due(&self, stimulus: &Stimulus, is_responding: bool, context: &ResponseContext<'_>) -> bool {
        let scale = context.rules.scale;
        let is_witness = stimulus.witness == *context.me;
        let has_changed_role = is_responding != self.announced_position().is_some();
        let has_moved =
            self.last_sent.is_none_or(|sent| sent.at.distance(stimulus.at) >= scale.cells(ALARM_TOLERANCE));
        let has_waited =
            self.last_sent.is_none_or(|sent| context.tick.since(sent.tick) >= scale.timeout(ALARM_INTERVAL));
        let has_update = is_witness && is_recent(stimulus, context);
        has_changed_role
            || (is_witness && self.has_news)
            || (has_moved && (is_responding || has_update))
            || (has_waited && (is_responding || has_update || self.relay.is_some()))
    }

    fn known_level(&self, context: &ResponseContext<'_>) -> Alert {
        let lasts = context.rules.scale.ticks(CALL_LASTS);
        self.squad_knows
            .filter(|&(_, tick)| context.tick.since(tick) < lasts)
            .map_or(Alert::Calm, |(level, _)| level)
    }

    fn note_known(&mut self, level: Alert, context: &ResponseContext<'_>) {
        if level >= self.known_level(context) {
            self.squad_knows = Some((level, context.tick));
        }
    }
}

/// Every guard detects a peer's silence for itself.
fn is_radioed(stimulus: &Stimulus) -> bool {
    stimulus.kind != StimulusKind::Silence
}

fn is_recent(stimulus: &Stimulus, context: &ResponseContext<'_>) -> bool {
    let repeating = REPEATS * context.rules.scale.timeout(ALARM_INTERVAL);
    context.tick.since(stimulus.tick) <= context.rules.call_takes + repeating
}
