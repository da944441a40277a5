//! Scoring beliefs against the exact filter and against the truth.

mod blocks;
mod exact_filter;
mod reference;
mod scorer;

pub use self::blocks::{by_block, total_variation};
pub use self::exact_filter::ExactFilter;
pub use self::scorer::{Score, Scorer};
