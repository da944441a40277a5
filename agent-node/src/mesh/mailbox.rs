//! What has arrived since a guard's last tick. Each caller has a share, so one who floods it shuts out only himself.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_INBOX, MAX_INBOX_PER_SENDER, MAX_PEER_BYTES_PER_TICK};
use posse_common::message::Message;
use tonic::Status;

/// All callers together may fill this many shares.
const SHARES: usize = MAX_INBOX / MAX_INBOX_PER_SENDER;

#[derive(Default)]
pub(super) struct Mailbox {
    /// His last tick, once he has had one.
    pub(super) present: Option<Tick>,
    messages: Vec<Arc<Message>>,
    /// The messages and bytes of each caller.
    shares: BTreeMap<GuardId, Usage>,
    bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    messages: usize,
    bytes: usize,
}

impl Mailbox {
    /// Takes a whole batch or none of it.
    pub(super) fn post(
        &mut self,
        caller: &GuardId,
        batch: Vec<Arc<Message>>,
        bytes: usize,
    ) -> Result<(), Status> {
        let mut usage = self.shares.get(caller).copied().unwrap_or_default();
        usage.messages += batch.len();
        usage.bytes += bytes;
        if usage.messages > MAX_INBOX_PER_SENDER || usage.bytes > MAX_PEER_BYTES_PER_TICK {
            return Err(Status::resource_exhausted(format!(
                "{caller} has sent more than {MAX_INBOX_PER_SENDER} messages or {MAX_PEER_BYTES_PER_TICK} bytes since this guard's last tick"
            )));
        }
        if self.messages.len() + batch.len() > MAX_INBOX
            || self.bytes + bytes > SHARES * MAX_PEER_BYTES_PER_TICK
        {
            return Err(Status::resource_exhausted("this guard's inbox is full"));
        }
        if !batch.is_empty() {
            self.shares.insert(caller.clone(), usage);
            self.bytes += bytes;
            self.messages.extend(batch);
        }
        Ok(())
    }

    pub(super) fn empty(&mut self, now: Tick) -> Vec<Arc<Message>> {
        let messages = std::mem::take(&mut self.messages);
        *self = Self { present: Some(now), ..Self::default() };
        messages
    }
}
