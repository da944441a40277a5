//! A guard's stored state. The stored types are apart from the working ones, so that those can change freely.

mod column;
mod saved_state;
pub(crate) mod stored;
mod v1;
mod versioned;

pub(crate) use self::column::Column;
pub use self::saved_state::SavedState;
pub use self::versioned::Snapshot;
