//! Radio fault injection. A shell passes incoming messages through it, so a guard's core never sees the schedule.

use std::sync::Arc;

use crate::fault::Fault;
use crate::ids::{GuardId, Tick};
use crate::limits::MAX_INBOX;
use crate::message::Message;
use crate::random::Seed;

/// Applies the scheduled radio faults to one guard's incoming messages.
///
/// The outcome for a message depends only on the seed, the message's id and the receiver, so real processes and a
/// headless run get the same faults.
#[derive(Clone, Debug)]
pub struct FaultInjector {
    faults: Vec<Fault>,
    seed: Seed,
    receiver: GuardId,
    /// Each pending message with the tick at which it is delivered.
    held: Vec<(Tick, Arc<Message>)>,
    /// Each lost message with the tick at which it would have been usable, and at which the loss is reported.
    lost: Vec<(Tick, Arc<Message>)>,
}

/// The result of applying the faults at one tick.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Delivery {
    /// The messages that the guard receives now.
    pub delivered: Vec<Arc<Message>>,
    /// The messages that the guard will never receive.
    pub lost: Vec<Arc<Message>>,
    /// The arrivals that were lost, duplicated or delayed.
    pub struck: Vec<Arc<Message>>,
}

impl FaultInjector {
    /// Creates an injector for the messages to `receiver`. It ignores the process faults in `faults`.
    pub fn new(faults: &[Fault], radio_seed: Seed, receiver: GuardId) -> Self {
        let faults = faults.iter().filter(|fault| fault.victim().is_none()).cloned().collect();
        Self { faults, seed: radio_seed, receiver, held: Vec::new(), lost: Vec::new() }
    }

    /// Applies the faults to `arrived`, and returns every message that is due at `now`.
    pub fn pass(&mut self, now: Tick, arrived: Vec<Arc<Message>>) -> Delivery {
        if self.faults.is_empty() {
            return Delivery { delivered: arrived, ..Delivery::default() };
        }
        let mut delivery = Delivery::default();
        for message in arrived {
            let delays = self.delays(&message);
            let usable = message.tick + 1;
            if delays != [0] {
                delivery.struck.push(message.clone());
            }
            if self.held.len() + self.lost.len() >= MAX_INBOX {
                delivery.lost.push(message);
            } else if delays.is_empty() {
                self.lost.push((usable, message));
            } else {
                self.held.extend(delays.into_iter().map(|delay| (usable + delay, message.clone())));
            }
        }
        for (pending, due) in
            [(&mut self.held, &mut delivery.delivered), (&mut self.lost, &mut delivery.lost)]
        {
            due.extend(pending.extract_if(.., |(tick, _)| *tick <= now).map(|(_, message)| message));
        }
        delivery
    }

    /// The extra delay of each copy of `message`, in ticks. A lost message has no copies.
    fn delays(&self, message: &Message) -> Vec<u64> {
        let mut loss = 0.0_f32;
        let mut duplication = 0.0_f32;
        let mut longest = 0;
        for fault in self.faults.iter().filter(|fault| fault.covers(message.tick)) {
            match *fault {
                Fault::Loss { chance, .. } => loss = loss.max(chance),
                Fault::Duplication { chance, .. } => duplication = duplication.max(chance),
                Fault::Reordering { delay, .. } => longest = longest.max(delay),
                _ if self.is_cut_off(fault, message) => return Vec::new(),
                _ => {}
            }
        }
        if loss == 0.0 && duplication == 0.0 && longest == 0 {
            return vec![0];
        }
        let mut stream = self.seed.stream(&format!("fault\n{}\n{}", message.id(), self.receiver));
        let is_lost = stream.chance(loss);
        let is_repeated = stream.chance(duplication);
        let copies = if is_lost { 0 } else { 1 + usize::from(is_repeated) };
        (0..copies).map(|_| stream.below(longest as usize + 1) as u64).collect()
    }

    fn is_cut_off(&self, fault: &Fault, message: &Message) -> bool {
        let Fault::Partition { tick, guards, one_way, flap, .. } = fault else { return false };
        let from_inside = guards.contains(&message.from.guard);
        let to_inside = guards.contains(&self.receiver);
        let is_down = flap.is_none_or(|period| (message.tick.since(*tick) / period.max(1)).is_multiple_of(2));
        is_down && from_inside != to_inside && (from_inside || !one_way)
    }
}
