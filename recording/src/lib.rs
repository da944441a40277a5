//! What a run leaves behind: recordings, which are MCAP files of protobuf frames, and traces, which are JSON lines.
//! `docs/recordings.md` describes the format of a recording.
//!
//! ```
//! # std::env::set_current_dir("../cli/tests/released/v1")?;
//! let mut recording = posse_recording::Recording::open(std::fs::File::open("run.mcap")?)?;
//! let last = recording.frame(*recording.ticks().end())?.ok_or("it has no frames")?;
//! assert_eq!(last.guards[0].name, "ada");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunk;
#[doc(hidden)]
pub mod frame;
mod reader;
mod trace;
mod writer;

use posse_proto::v1::{Frame, Mark};
pub use reader::{ReadError, Recording};
pub use trace::{is_start_of_trace, write_trace_line};
pub use writer::Recorder;

/// The version of the format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// How every MCAP file begins.
#[doc(hidden)]
pub const MAGIC: &[u8] = mcap::MAGIC;

/// How the header's library begins. The build's version follows.
const LIBRARY: &str = "posse ";

/// The name of the metadata record that holds the version, and its key there.
const METADATA: &str = "posse";
const VERSION_KEY: &str = "format_version";

/// The private record that comes before each chunk of frames.
const MARKS_OPCODE: u8 = 0x80;

const SCENE_TOPIC: &str = "/scene";
const FRAME_TOPIC: &str = "/frames";
const SUMMARY_TOPIC: &str = "/summary";

/// The events that a timeline shows.
const MARKED: [&str; 7] = [
    "target.detected",
    "belief.sent",
    "layer.accepted",
    "layer.reclaimed",
    "guard.down",
    "guard.knocked_out",
    "round.ended",
];

/// Whether `head` is how Posse begins a recording, and not how another program begins an MCAP file.
#[doc(hidden)]
pub fn is_start_of_recording(head: &[u8]) -> bool {
    head.starts_with(mcap::MAGIC) && head.windows(LIBRARY.len()).any(|bytes| bytes == LIBRARY.as_bytes())
}

/// What a timeline shows of `frame`: the first event of each marked kind.
#[doc(hidden)]
pub fn marks(frame: &Frame) -> impl Iterator<Item = Mark> {
    MARKED.into_iter().filter_map(|name| {
        let event =
            frame.events.iter().find(|event| event.note.as_ref().is_some_and(|note| note.event == name))?;
        Some(Mark { tick: event.tick, event: name.to_owned(), guard: event.guard.clone() })
    })
}

/// A frame's log time is its tick times this.
fn tick_nanoseconds(tick_rate: f64) -> u64 {
    ((1e9 / tick_rate) as u64).max(1)
}
