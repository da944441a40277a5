//! The current round: its number, when it started and how it ended.

use posse_common::ids::{Round, Tick};

use crate::event::{Event, Outcome};

/// The round in play, or the one that has just ended. Round 0 precedes the first tick.
#[derive(Debug, Default)]
pub(crate) struct RoundState {
    number: Round,
    start: Tick,
    /// Set from the round's last tick until the next round begins.
    outcome: Option<Outcome>,
    /// Whether the round began from the state that the scenario describes, and not from where the last one ended.
    is_fresh_start: bool,
}

impl RoundState {
    pub(crate) fn number(&self) -> Round {
        self.number
    }

    pub(crate) fn start(&self) -> Tick {
        self.start
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub(crate) fn is_in_play(&self) -> bool {
        self.number > Round(0) && self.outcome.is_none()
    }

    /// The number of ticks in this round so far, including `now`.
    pub(crate) fn ticks(&self, now: Tick) -> u64 {
        now.since(self.start) + 1
    }

    pub(crate) fn is_fresh_start(&self) -> bool {
        self.is_fresh_start
    }

    /// The round is a fresh start if the last one was restarted, or if a player is to play it.
    pub(crate) fn begin_next(&mut self, now: Tick, is_played: bool, events: &mut Vec<Event>) {
        let is_fresh_start = self.outcome.is_some_and(|last| is_played || last == Outcome::Restart);
        *self = Self { number: Round(self.number.0 + 1), start: now, outcome: None, is_fresh_start };
        events.push(Event::RoundStarted { round: self.number });
    }

    /// Ends the round. A capture is credited to the guard of the latest [`Event::Captured`] in `events`.
    pub(crate) fn end(&mut self, now: Tick, outcome: Outcome, events: &mut Vec<Event>) {
        let captor = events.iter().rev().find_map(|event| match event {
            Event::Captured { guard, .. } if outcome == Outcome::Capture => Some(guard.clone()),
            _ => None,
        });
        events.push(Event::RoundEnded { round: self.number, outcome, captor, ticks: self.ticks(now) });
        self.outcome = Some(outcome);
    }
}
