//! One event, whether it was read from a log or from a recording.

use posse_common::ids::GuardId;
use posse_common::limits::{MAX_NAME_BYTES, MAX_TEXT_BYTES};
use posse_common::traffic::MessageKind;
use serde::{Deserialize, Serialize};

/// An event with the fields that bear on traffic, under their names in `docs/logs.md`. A field that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "docs/logs.md describes each field")]
pub struct Entry {
    pub tick: u64,
    pub guard: String,
    pub event: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub peer: String,
    /// The kind of a message or of a fault.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub payload: String,
    /// Also a round's `outcome`, and an alarm's `stimulus`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub layer: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub request: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub origin: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub run: String,
    #[serde(skip)]
    pub omits: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incarnation: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
}

impl Entry {
    /// The guard whose name begins the `id`.
    pub(crate) fn sender(&self) -> &str {
        sender_of(&self.id)
    }

    /// The kind of message that the event is about, if it is about one.
    pub(crate) fn message_kind(&self) -> Option<MessageKind> {
        match self.family() {
            "message" => MessageKind::named(&self.kind),
            "belief" => Some(MessageKind::Belief),
            "layer" => Some(MessageKind::Layer),
            "alarm" => Some(MessageKind::Alarm),
            _ => None,
        }
    }

    /// The part of the event's name before the dot.
    pub(crate) fn family(&self) -> &str {
        self.event.split('.').next().unwrap_or_default()
    }

    /// Whether the event is that a guard's process has ended or started.
    pub(crate) fn is_life_change(&self) -> bool {
        matches!(self.event.as_str(), "guard.down" | "guard.joined")
    }

    /// The guard that a message was for: the peer if the sender logged the event, and otherwise the guard itself.
    pub(crate) fn receiver(&self) -> &str {
        if self.sender() == self.guard { &self.peer } else { &self.guard }
    }

    /// The name of the process that logged the event. The world logs many events that are about a guard.
    pub(crate) fn process(&self) -> &str {
        let is_by_world = match self.event.split_once('.') {
            Some(("guard", what)) => {
                matches!(what, "joined" | "down" | "tuned" | "tipped_off" | "knocked_out" | "woke")
            }
            Some((family, _)) => {
                matches!(family, "target" | "round" | "fault" | "door" | "lamp" | "locker" | "object")
            }
            None => false,
        };
        if is_by_world { GuardId::WORLD } else { &self.guard }
    }

    /// The entry as it is safe to keep, print and draw, or `None` if Posse cannot have logged it.
    pub(crate) fn validated(mut self) -> Option<Self> {
        let names = [self.guard.as_str(), &self.peer, &self.origin, &self.event, self.sender()];
        if self.guard.is_empty()
            || !self.event.contains('.')
            || names.iter().any(|name| name.len() > MAX_NAME_BYTES)
        {
            return None;
        }
        for text in [
            &mut self.guard,
            &mut self.event,
            &mut self.id,
            &mut self.peer,
            &mut self.kind,
            &mut self.payload,
            &mut self.reason,
            &mut self.layer,
            &mut self.request,
            &mut self.origin,
            &mut self.target,
            &mut self.run,
        ] {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            if text.contains(is_unfit) {
                *text = text.replace(is_unfit, "\u{fffd}");
            }
        }
        Some(self)
    }
}

/// Whether a terminal might act on `character`, or XML has no place for it.
fn is_unfit(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// The guard in `guard/incarnation/sequence`. The name may itself have a slash.
pub(crate) fn sender_of(id: &str) -> &str {
    id.rsplitn(3, '/').nth(2).unwrap_or_default()
}
