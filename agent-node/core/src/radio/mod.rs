//! The guard's radio: which messages it lets in and when, and whom it sends to.

mod accounts;
mod batching;
mod duplicate_filter;
mod inbox;
mod overflow;
mod peer_selection;
mod replay_window;
mod simulated_channel;
mod token_bucket;
mod transceiver;

pub(crate) use self::accounts::Accounts;
pub(crate) use self::replay_window::ReplayWindow;
pub(crate) use self::transceiver::Radio;
