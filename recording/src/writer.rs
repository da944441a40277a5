//! Writing. The file only ever grows by whole chunks, so whatever cuts it off costs one chunk at most.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use mcap::{McapError, McapResult, WriteOptions};
use posse_proto::v1::{Frame, Marks, Scene, Summary};
use prost::Message;

use crate::{
    FORMAT_VERSION, FRAME_TOPIC, LIBRARY, MARKS_OPCODE, METADATA, SCENE_TOPIC, SUMMARY_TOPIC, VERSION_KEY,
    marks, tick_nanoseconds,
};

/// A chunk ends after this many frames or bytes.
const CHUNK_FRAMES: usize = 10;
const CHUNK_BYTES: usize = 4 << 20;

/// A recording in the making.
pub struct Recorder<W: Write> {
    writer: mcap::Writer<NoSeek<W>>,
    frame_channel: u16,
    summary_channel: u16,
    tick_nanoseconds: u64,
    last_tick: u64,
    /// The next chunk's frames, each with its tick.
    frames: Vec<(u64, Vec<u8>)>,
    marks: Marks,
}

impl<W: Write> Recorder<W> {
    /// Writes the version and the scene. It never seeks, so `file` may be a pipe.
    pub fn new(file: W, scene: &Scene) -> io::Result<Self> {
        Self::begin(file, scene).map_err(to_io)
    }

    /// Adds the next tick. `summary` gives the run's summary so far as JSON, and is called once a chunk.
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

    /// Writes what is left, the final summary and the index.
    pub fn finish(mut self, summary: String) -> io::Result<()> {
        self.write_chunk(summary).and_then(|()| self.writer.finish()).map_err(to_io)?;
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
            tick_nanoseconds: tick_nanoseconds(scene.tick_rate),
            last_tick: 0,
            frames: Vec::new(),
            marks: Marks::default(),
        };
        recorder.write(scene_channel, 0, &scene.encode_to_vec())?;
        recorder.writer.flush().map(|()| recorder)
    }

    /// The marks go outside the chunk, so that a reader gets the whole timeline without unpacking any.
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
        let time = tick.saturating_mul(self.tick_nanoseconds);
        let header = MessageHeader { channel_id, sequence: tick as u32, log_time: time, publish_time: time };
        self.writer.write_to_known_channel(&header, message)
    }
}

/// The library's own text for a failed write does not say what failed.
fn to_io(error: McapError) -> io::Error {
    let sources = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    io::Error::other(sources.last().map(ToString::to_string).unwrap_or_default())
}
