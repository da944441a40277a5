//! The `tracing` targets of Posse's events, by which `RUST_LOG` selects them. `docs/logs.md` lists the events of each.

/// Beliefs that were sent, and trust in their sources.
pub const BELIEF: &str = "posse::belief";
/// Beliefs that were received. They are most of a log, so they can be turned off alone.
pub const BELIEF_RECEIVED: &str = "posse::belief::received";
/// Hand-overs and takeovers of layers.
pub const LAYERS: &str = "posse::layers";
/// What guards conclude about one another.
pub const PEERS: &str = "posse::peers";
/// Alarms, alert levels and barks.
pub const ALERTS: &str = "posse::alerts";
/// Single messages of every kind.
pub const RADIO: &str = "posse::radio";
/// What happens in the world.
pub const WORLD: &str = "posse::world";
/// Processes, their connections and their files.
pub const PROCESS: &str = "posse::process";
