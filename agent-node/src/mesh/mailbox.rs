//! The messages received since a guard's last tick. Each sender has a quota, so a sender that floods the mailbox blocks
//! only its own messages.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_INBOX, MAX_INBOX_PER_SENDER, MAX_PEER_BYTES_PER_TICK};
use posse_common::message::Message;
use tonic::Status;

/// The mailbox's capacity, as a number of per-sender quotas.
const QUOTAS: usize = MAX_INBOX / MAX_INBOX_PER_SENDER;

#[derive(Default)]
pub(super) struct Mailbox {
    /// The receiver's last tick, or `None` before the first.
    pub(super) last_tick: Option<Tick>,
    messages: Vec<Arc<Message>>,
    /// How much of its quota each sender has used.
    usage: BTreeMap<GuardId, Usage>,
    bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    messages: usize,
    bytes: usize,
}

impl Mailbox {
    /// Stores the whole batch, or none of it if a limit would be exceeded.
    pub(super) fn push(
        &mut self,
        caller: &GuardId,
        batch: Vec<Arc<Message>>,
        bytes: usize,
    ) -> Result<(), Status> {
        let mut usage = self.usage.get(caller).copied().unwrap_or_default();
        usage.messages += batch.len();
        usage.bytes += bytes;
        if usage.messages > MAX_INBOX_PER_SENDER || usage.bytes > MAX_PEER_BYTES_PER_TICK {
            return Err(Status::resource_exhausted(format!(
                "{caller} has sent more than {MAX_INBOX_PER_SENDER} messages or {MAX_PEER_BYTES_PER_TICK} bytes since this guard's last tick"
            )));
        }
        if self.messages.len() + batch.len() > MAX_INBOX
            || self.bytes + bytes > QUOTAS * MAX_PEER_BYTES_PER_TICK
        {
            return Err(Status::resource_exhausted("this guard's inbox is full"));
        }
        if !batch.is_empty() {
            self.usage.insert(caller.clone(), usage);
            self.bytes += bytes;
            self.messages.extend(batch);
        }
        Ok(())
    }

    pub(super) fn drain(&mut self, now: Tick) -> Vec<Arc<Message>> {
        let messages = std::mem::take(&mut self.messages);
        *self = Self { last_tick: Some(now), ..Self::default() };
        messages
    }
}
