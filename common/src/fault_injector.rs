//! Faults of the radio. A shell passes what arrives through them, so a guard's core never learns of the schedule.

use std::sync::Arc;

use crate::fault::Fault;
use crate::ids::{GuardId, Tick};
use crate::limits::MAX_INBOX;
use crate::message::Message;
use crate::random::Seed;

/// What stands between the air and one guard. A message's fate depends on nothing but the seed, its id and its
/// receiver, so real processes and a headless run suffer alike.
#[derive(Clone, Debug)]
pub struct FaultInjector {
    faults: Vec<Fault>,
    seed: Seed,
    receiver: GuardId,
    /// Each with the tick at which it is let through, or at which its loss is counted.
    held: Vec<(Tick, Option<Arc<Message>>)>,
}

/// What came of one tick's arrivals.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Delivery {
    /// What the guard gets now.
    pub delivered: Vec<Arc<Message>>,
    /// How many messages he will never get.
    pub lost: u64,
    /// The arrivals that were lost, repeated or held back.
    pub struck: Vec<Arc<Message>>,
}

impl FaultInjector {
    /// Those of `faults` that concern the radio, as `receiver` suffers them.
    pub fn new(faults: &[Fault], radio_seed: Seed, receiver: GuardId) -> Self {
        let faults = faults.iter().filter(|fault| fault.victim().is_none()).cloned().collect();
        Self { faults, seed: radio_seed, receiver, held: Vec::new() }
    }

    /// Takes in `arrived`, and gives out whatever is due at `now`.
    pub fn pass(&mut self, now: Tick, arrived: Vec<Arc<Message>>) -> Delivery {
        if self.faults.is_empty() {
            return Delivery { delivered: arrived, ..Delivery::default() };
        }
        let mut delivery = Delivery::default();
        for message in arrived {
            let (delays, usable) = (self.delays(&message), message.tick + 1);
            if delays != [0] {
                delivery.struck.push(message.clone());
            }
            if self.held.len() >= MAX_INBOX {
                delivery.lost += 1;
            } else if delays.is_empty() {
                self.held.push((usable, None));
            } else {
                self.held.extend(delays.into_iter().map(|delay| (usable + delay, Some(message.clone()))));
            }
        }
        for (_, message) in self.held.extract_if(.., |(due, _)| *due <= now) {
            delivery.lost += u64::from(message.is_none());
            delivery.delivered.extend(message);
        }
        delivery
    }

    /// The extra ticks that each copy takes. A lost message has no copies.
    fn delays(&self, message: &Message) -> Vec<u64> {
        let (mut loss, mut duplication, mut longest) = (0.0_f32, 0.0_f32, 0);
        for fault in self.faults.iter().filter(|fault| fault.covers(message.tick)) {
            match *fault {
                Fault::Loss { chance, .. } => loss = loss.max(chance),
                Fault::Duplication { chance, .. } => duplication = duplication.max(chance),
                Fault::Reordering { delay, .. } => longest = longest.max(delay),
                _ if self.is_cut_off(fault, message) => return Vec::new(),
                _ => {}
            }
        }
        if (loss, duplication, longest) == (0.0, 0.0, 0) {
            return vec![0];
        }
        let mut stream = self.seed.stream(&format!("fault\n{}\n{}", message.id(), self.receiver));
        let (is_lost, is_repeated) = (stream.chance(loss), stream.chance(duplication));
        let copies = if is_lost { 0 } else { 1 + usize::from(is_repeated) };
        (0..copies).map(|_| stream.below(longest as usize + 1) as u64).collect()
    }

    fn is_cut_off(&self, fault: &Fault, message: &Message) -> bool {
        let Fault::Partition { tick, guards, one_way, flap, .. } = fault else { return false };
        let (from_inside, to_inside) =
            (guards.contains(&message.from.guard), guards.contains(&self.receiver));
        let is_down = flap.is_none_or(|period| (message.tick.since(*tick) / period.max(1)).is_multiple_of(2));
        is_down && from_inside != to_inside && (from_inside || !one_way)
    }
}
