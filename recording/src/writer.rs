//! Writes a recording. The file grows only by whole chunks, so a truncation loses at most one chunk.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use mcap::{McapError, McapResult, WriteOptions};
use posse_proto::v1::{Event, Frame, Marks, Scene, Summary};
use posse_world_core::Referee;
use prost::Message;

use crate::{
    FORMAT_VERSION, FRAME_TOPIC, LIBRARY, MARKS_OPCODE, METADATA, SCENE_TOPIC, SUMMARY_TOPIC, VERSION_KEY,
    frame, marks, tick_nanoseconds,
};

/// A chunk is written once it has this many frames.
const CHUNK_FRAMES: usize = 10;
/// A chunk is written early once its encoded frames reach this size.
const CHUNK_BYTES: usize = 4 << 20;

/// Writes the frames of a run to an MCAP file.
pub struct Recorder<W: Write> {
    writer: mcap::Writer<NoSeek<W>>,
    frame_channel: u16,
    summary_channel: u16,
    tick_rate: f64,
    last_tick: u64,
    /// The tick and the encoded bytes of each frame that is buffered for the next chunk.
    frames: Vec<(u64, Vec<u8>)>,
    marks: Marks,
}

impl<W: Write> Recorder<W> {
    /// Writes the format version and the scene. The recorder never seeks, so `file` may be a pipe.
    pub fn new(file: W, scene: &Scene) -> io::Result<Self> {
        Self::begin(file, scene).map_err(to_io)
    }

    /// Adds the next tick's frame. `summary` returns the run's summary so far as JSON, and is called once per chunk.
    pub fn append(&mut self, frame: &Frame, summary: impl FnOnce() -> String) -> io::Result<()> {
        self.last_tick = frame.tick;
        self.marks.marks.extend(marks(frame));
        self.frames.push((frame.tick, frame.encode_to_vec()));
        let bytes: usize = self.frames.iter().map(|(_, frame)| frame.len()).sum();
        if self.frames.len() < CHUNK_FRAMES && bytes < CHUNK_BYTES {
            return Ok(());
        }
        self.write_chunk(summary()).map_err(to_io)
    }

    /// Adds the frame of the referee's present tick, with the `events` since the last frame.
    #[doc(hidden)]
    pub fn append_tick(&mut self, referee: &Referee, events: Vec<Event>) -> io::Result<()> {
        let frame = Frame { tick_rate: self.tick_rate, ..frame::frame(referee, events) };
        self.append(&frame, || serde_json::to_string(&referee.summary()).unwrap_or_default())
    }

    /// Writes the buffered frames, the final summary and the MCAP index.
    pub fn finish(mut self, summary: String) -> io::Result<()> {
        self.write_chunk(summary).map_err(to_io)?;
        self.writer.finish().map_err(to_io)?;
        self.writer.into_inner().flush()
    }

    fn begin(file: W, scene: &Scene) -> McapResult<Self> {
        let mut writer = WriteOptions::new()
            .library(format!("{LIBRARY}{}", env!("CARGO_PKG_VERSION")))
            .disable_seeking(true)
            .chunk_size(None)
            .compression_level(1)
            .compression_threads(0)
            .create(NoSeek::new(file))?;
        let version = BTreeMap::from([(VERSION_KEY.to_owned(), FORMAT_VERSION.to_string())]);
        writer.write_metadata(&Metadata { name: METADATA.to_owned(), metadata: version })?;
        let mut channel = |topic, schema| {
            let schema = writer.add_schema(schema, "protobuf", posse_proto::DESCRIPTORS)?;
            writer.add_channel(schema, topic, "protobuf", &BTreeMap::new())
        };
        let scene_channel = channel(SCENE_TOPIC, "posse.v1.Scene")?;
        let mut recorder = Self {
            frame_channel: channel(FRAME_TOPIC, "posse.v1.Frame")?,
            summary_channel: channel(SUMMARY_TOPIC, "posse.v1.Summary")?,
            writer,
            tick_rate: scene.tick_rate,
            last_tick: 0,
            frames: Vec::new(),
            marks: Marks::default(),
        };
        recorder.write(scene_channel, 0, &scene.encode_to_vec())?;
        recorder.writer.flush()?;
        Ok(recorder)
    }

    /// Writes the buffered frames and the summary as one chunk. The timeline marks go in a record before the chunk,
    /// so that a reader gets the whole timeline without decompressing anything.
    fn write_chunk(&mut self, json: String) -> McapResult<()> {
        let marks = std::mem::take(&mut self.marks).encode_to_vec();
        self.writer.write_private_record(MARKS_OPCODE, &marks, Default::default())?;
        for (tick, frame) in std::mem::take(&mut self.frames) {
            self.write(self.frame_channel, tick, &frame)?;
        }
        self.write(self.summary_channel, self.last_tick, &Summary { json }.encode_to_vec())?;
        self.writer.flush()
    }

    fn write(&mut self, channel_id: u16, tick: u64, message: &[u8]) -> McapResult<()> {
        let time = tick.saturating_mul(tick_nanoseconds(self.tick_rate));
        let header = MessageHeader { channel_id, sequence: tick as u32, log_time: time, publish_time: time };
        self.writer.write_to_known_channel(&header, message)
    }
}

/// Converts an error to its root cause, since the `mcap` crate's own message for a failed write gives no cause.
fn to_io(error: McapError) -> io::Error {
    let sources = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    io::Error::other(sources.last().map(ToString::to_string).unwrap_or_default())
}
