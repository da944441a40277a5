//! The observers that write files. The [`Scorer`](crate::Scorer) is an observer too.

mod recorder;
mod tracer;

pub use self::recorder::Recorder;
pub use self::tracer::Tracer;
