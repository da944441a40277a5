//! Reads an event of a recording or of a live world's frame.

use posse_common::ids::GuardId;
use posse_proto::v1::{Event, MessageNote, Note};

use crate::entry::Entry;

impl Entry {
    /// The same event as a log would have it, or `None` if it is malformed.
    pub fn from_event(event: &Event) -> Option<Self> {
        let Note { event: name, peer, id, subject, detail, message } = event.note.clone()?;
        let guard = if event.guard.is_empty() { GuardId::WORLD } else { &event.guard };
        let mut entry =
            Self { tick: event.tick, guard: guard.to_owned(), event: name, id, peer, ..Self::default() };
        if let Some(message) = message {
            entry.read_message(message);
        }
        if entry.family() == "layer" || entry.kind == "layer" {
            entry.layer = subject;
        } else {
            entry.target = subject;
        }
        match entry.event.as_str() {
            "belief.sent" => entry.read_belief(&detail),
            "belief.received" => {}
            _ => entry.reason = detail,
        }
        entry.validated()
    }

    fn read_message(&mut self, message: MessageNote) {
        let MessageNote { kind, payload, bytes, age, copy, request, repeat, origin, since } = message;
        self.kind = kind;
        self.payload = payload;
        self.bytes = Some(bytes);
        self.age = (copy == 0).then_some(age);
        self.copy = (copy > 0).then_some(copy.into());
        self.request = request;
        self.repeat = repeat;
        self.origin = origin;
        self.since = since;
    }

    /// Reads a detail such as `relay: 12 tiles, first from dog, 130 bytes`.
    fn read_belief(&mut self, detail: &str) {
        let Some((reason, rest)) = detail.split_once(':') else { return };
        let Some((contents, bytes)) = rest.strip_suffix(" bytes").and_then(|rest| rest.rsplit_once(' '))
        else {
            return;
        };
        self.reason = reason.to_owned();
        self.bytes = bytes.parse().ok();
        if let Some((_, origin)) = contents.split_once("first from ") {
            self.origin = origin.strip_suffix(',').unwrap_or(origin).to_owned();
        }
    }
}
