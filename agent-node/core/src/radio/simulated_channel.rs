//! The simulated loss and delay of the radio's settings.

use posse_common::ids::GuardId;
use posse_common::message::Message;
use posse_common::random::Seed;
use posse_common::settings::RadioSettings;

#[derive(Debug)]
pub(super) struct SimulatedChannel {
    seed: Seed,
    loss: f32,
    max_delay: u64,
}

impl SimulatedChannel {
    pub(super) fn new(seed: Seed, settings: &RadioSettings) -> Self {
        Self { seed, loss: settings.loss, max_delay: settings.delay }
    }

    /// The message's extra delay in ticks, or `None` if it is lost. The draw depends only on the seed, the message's id
    /// and the receiver, so real processes and a headless run lose the same messages.
    pub(super) fn sample_delay(&self, message: &Message, receiver: &GuardId) -> Option<u64> {
        if self.loss == 0.0 && self.max_delay == 0 {
            return Some(0);
        }
        let mut stream = self.seed.stream(&format!("{}\n{receiver}", message.id()));
        if stream.chance(self.loss) {
            return None;
        }
        Some(stream.below(self.max_delay as usize + 1) as u64)
    }
}
