//! Teaming: the meta-layer of Heckel, Youngblood and Ketkar (2010), by which a guard who wants work asks a peer for a
//! layer, and what makes that safe on a lossy radio. `docs/behaviours.md` describes it.

mod context;
mod donor;
mod errands;
mod failover;
mod failure_detector;
mod heartbeat;
mod layer_store;
mod membership;
mod meta_layer;
mod ownership;
mod peer_table;
mod requester;

pub(crate) use self::context::TeamingContext;
pub(crate) use self::layer_store::{LayerInfo, LayerInfos, LayerProfile, LayerStore};
pub(crate) use self::meta_layer::MetaLayer;
