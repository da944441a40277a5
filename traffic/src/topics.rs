//! Which topics a log has. A figure from a topic that `RUST_LOG` left out is unknown, and not 0.

use crate::entry::Entry;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Topics {
    pub(crate) sent_beliefs: bool,
    pub(crate) received_beliefs: bool,
    pub(crate) layers: bool,
    pub(crate) discards: bool,
}

impl Topics {
    /// What every recording has. One from before messages were recorded singly has no discards.
    pub(crate) const RECORDED: Self =
        Self { sent_beliefs: true, received_beliefs: true, layers: true, discards: false };

    /// The topics that `entry` shows to be in the log: its own, or all that the first line of a run does not rule out.
    pub(crate) fn shown_by(entry: &Entry) -> Self {
        let is_first = matches!(entry.event.as_str(), "guard.briefed" | "run.started");
        let is_on = |topic: &str| is_first && !entry.omits.split(',').any(|omitted| omitted == topic);
        Self {
            sent_beliefs: entry.event == "belief.sent" || is_on("posse::belief"),
            received_beliefs: entry.event == "belief.received" || is_on("posse::belief::received"),
            layers: entry.family() == "layer" || is_on("posse::layers"),
            discards: entry.family() == "message" || is_on("posse::radio"),
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            sent_beliefs: self.sent_beliefs || other.sent_beliefs,
            received_beliefs: self.received_beliefs || other.received_beliefs,
            layers: self.layers || other.layers,
            discards: self.discards || other.discards,
        }
    }
}
