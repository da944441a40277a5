//! Which messages a diagram shows.

use posse_common::traffic::MessageKind;

use crate::entry::Entry;

/// A choice of messages. Deaths, takeovers and rounds are always shown.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Only the messages that this guard sent, or that were for it.
    pub guard: Option<String>,
    kinds: Vec<MessageKind>,
    /// An idle guard asks for work again and again, which says nothing new.
    pub(super) shows_repeats: bool,
}

impl Default for Filter {
    fn default() -> Self {
        let kinds = vec![MessageKind::Belief, MessageKind::Layer, MessageKind::Alarm];
        Self { guard: None, kinds, shows_repeats: false }
    }
}

impl Filter {
    /// Every message.
    pub fn everything() -> Self {
        Self { guard: None, kinds: MessageKind::ALL.into(), shows_repeats: true }
    }

    /// The messages of these kinds.
    pub fn of_kinds(kinds: Vec<MessageKind>) -> Self {
        Self { kinds, ..Self::default() }
    }

    pub(super) fn shows(&self, kind: MessageKind) -> bool {
        self.kinds.contains(&kind)
    }

    /// Whether the diagram may need `entry`. It rules out most of a large log before that is held in memory.
    pub fn may_need(&self, entry: &Entry) -> bool {
        if entry.event == "layer.reclaimed" {
            return true;
        }
        // A broadcast's line names no receiver, so it may be for the chosen guard.
        let is_broadcast = entry.event == "belief.sent";
        let is_about_guard = |guard: &String| is_broadcast || entry.guard == *guard || entry.peer == *guard;
        match entry.message_kind() {
            Some(kind) => self.shows(kind) && self.guard.as_ref().is_none_or(is_about_guard),
            None if entry.family() == "peer" => self.guard.as_ref().is_none_or(is_about_guard),
            None => true,
        }
    }
}
