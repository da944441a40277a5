//! The parts of likelihood fusion: gathering a guard's own evidence as tiles, and applying a peer's exactly once.

mod accumulator;
mod anti_entropy;
mod catch_up;
mod field;
mod fused_set;
mod ledger;
mod likelihood;
mod negative_information;
mod receiver;
mod remote;
mod retransmission;
mod sighting;
mod tiles;

pub(super) use self::accumulator::EvidenceAccumulator;
pub(super) use self::anti_entropy::AntiEntropy;
pub(super) use self::catch_up::{CatchUpRequests, adopt_catch_up, make_catch_up};
pub(super) use self::negative_information::decay;
pub(super) use self::receiver::EvidenceReceiver;
pub(super) use self::remote::{MAX_HISTORY_DEPTH, RemoteEvidence};
pub(super) use self::retransmission::Retransmitter;
