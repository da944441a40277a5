//! Reads a recording, with random access to its frames.
//!
//! Opening a file scans the record headers and decompresses only the first and last chunks. A complete file and a
//! truncated one therefore take the same code path, and neither is loaded into memory.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::sync::Arc;

use mcap::read::parse_record;
use mcap::records::{Record, op};
use posse_common::grid::Grid;
use posse_proto::v1::{Frame, Mark, Marks, Scene, Summary};
use prost::Message;

use crate::chunk::{MAX_RECORD_BYTES, RECORD_HEADER_BYTES, decompress, record_header, records};
use crate::{
    FORMAT_VERSION, FRAME_TOPIC, MARKS_OPCODE, METADATA, SCENE_TOPIC, SUMMARY_TOPIC, VERSION_KEY,
    tick_nanoseconds,
};

/// The number of decoded chunks in the first-in, first-out cache.
const CACHED_CHUNKS: usize = 4;

/// Why a recording cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The operating system reported an error.
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    /// The file does not start with the MCAP magic bytes.
    #[error("it is not a recording; `--record FILE` makes one")]
    NotMcap,
    /// The file is MCAP, but another program wrote it.
    #[error("it is an MCAP file, but not a recording of Posse's")]
    Foreign,
    /// The file has this format version, which is newer than this build reads.
    #[error("it has format version {0}, and this build reads up to version {FORMAT_VERSION}; upgrade Posse")]
    Newer(u32),
    /// The file was truncated before its first whole chunk of frames, or the run had no tick.
    #[error("it ends before its first frame")]
    Empty,
    /// The file is corrupt. The fields are the byte offset and the cause.
    #[error("it is damaged at byte {0}: {1}")]
    Damaged(u64, String),
}

/// A range of bytes in the file, usually a record's body.
#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u64,
    length: u64,
}

/// The index entry of one chunk.
#[derive(Clone, Copy, Debug)]
struct Chunk {
    extent: Extent,
    /// The log time of the chunk's earliest message, in nanoseconds.
    start_time: u64,
}

/// The decoded messages of one chunk.
#[derive(Debug, Default)]
struct ChunkContents {
    scene: Option<Scene>,
    frames: Vec<Arc<Frame>>,
    summary: Option<Summary>,
}

/// An open recording.
#[derive(Debug)]
pub struct Recording<R> {
    file: R,
    topics: BTreeMap<u16, String>,
    chunks: Vec<Chunk>,
    /// The index and frames of each recently decoded chunk, newest first.
    cache: VecDeque<(usize, Vec<Arc<Frame>>)>,
    scene: Scene,
    marks: Vec<Mark>,
    last_tick: u64,
    summary: String,
    is_whole: bool,
}

impl<R: Read + Seek> Recording<R> {
    /// Opens a recording. A truncated file is read up to its last complete chunk.
    pub fn open(file: R) -> Result<Self, ReadError> {
        let mut recording = Self {
            file,
            topics: BTreeMap::new(),
            chunks: Vec::new(),
            cache: VecDeque::new(),
            scene: Scene::default(),
            marks: Vec::new(),
            last_tick: 0,
            summary: String::new(),
            is_whole: false,
        };
        recording.scan()?;
        recording.read_scene()?;
        recording.read_end()?;
        recording.marks.retain(|mark| mark.tick <= recording.last_tick);
        Ok(recording)
    }

    /// The recording's map and scenario. The map has been validated.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The range of recorded ticks.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        1..=self.last_tick
    }

    /// The events that a timeline of the recording shows.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// The run's summary at the last recorded tick, as JSON.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Whether the writer finished the file, so that the file has an MCAP footer.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The frame of `tick`, or `None` if that tick was not recorded.
    pub fn frame(&mut self, tick: u64) -> Result<Option<Arc<Frame>>, ReadError> {
        let time = tick.saturating_mul(tick_nanoseconds(self.scene.tick_rate));
        let Some(index) = self.chunks.partition_point(|chunk| chunk.start_time <= time).checked_sub(1) else {
            return Ok(None);
        };
        if self.cache.iter().all(|&(cached, _)| cached != index) {
            let frames = self.read_chunk(self.chunks[index].extent)?.frames;
            self.cache.truncate(CACHED_CHUNKS - 1);
            self.cache.push_front((index, frames));
        }
        Ok(self.cache.iter().flat_map(|(_, frames)| frames).find(|frame| frame.tick == tick).cloned())
    }

    /// Visits every top-level record, to check the version and collect the chunks, topics and timeline marks.
    fn scan(&mut self) -> Result<(), ReadError> {
        let size = self.file.seek(SeekFrom::End(0))?;
        let mut position = mcap::MAGIC.len() as u64;
        let mut version = None;
        if size < position || self.read(Extent { start: 0, length: position })? != mcap::MAGIC {
            return Err(ReadError::NotMcap);
        }
        while let Some((opcode, extent)) = self.record_at(position, size)? {
            match opcode {
                op::METADATA if version.is_none() => version = self.read_version(extent)?,
                op::CHUNK | op::MESSAGE | op::DATA_END if version.is_none() => {
                    return Err(ReadError::Foreign);
                }
                op::CHUNK if extent.length >= 8 => {
                    let start_time = self.read_u64(extent.start)?;
                    self.chunks.push(Chunk { extent, start_time });
                }
                op::CHANNEL => {
                    let body = self.read(extent)?;
                    if let Ok(Record::Channel(channel)) = parse_record(opcode, &body) {
                        self.topics.entry(channel.id).or_insert(channel.topic);
                    }
                }
                MARKS_OPCODE => {
                    let marks = Marks::decode(&*self.read(extent)?).unwrap_or_default();
                    self.marks.extend(marks.marks);
                }
                op::FOOTER => self.is_whole = true,
                _ => {}
            }
            position = extent.start + extent.length;
        }
        Ok(())
    }

    /// The opcode and body of the record at `position`, or `None` unless a complete record starts there.
    fn record_at(&mut self, position: u64, size: u64) -> Result<Option<(u8, Extent)>, ReadError> {
        let start = position + RECORD_HEADER_BYTES;
        if start > size {
            return Ok(None);
        }
        let header = self.read(Extent { start: position, length: RECORD_HEADER_BYTES })?;
        let Some((opcode, length)) = record_header(&header) else { return Ok(None) };
        // A full disk can leave zeros in the file, and 0 is not an opcode.
        if opcode == 0 || length > size - start {
            return Ok(None);
        }
        Ok(Some((opcode, Extent { start, length })))
    }

    fn read_version(&mut self, extent: Extent) -> Result<Option<u32>, ReadError> {
        let body = self.read(extent)?;
        let Ok(Record::Metadata(record)) = parse_record(op::METADATA, &body) else { return Ok(None) };
        if record.name != METADATA {
            return Ok(None);
        }
        match record.metadata.get(VERSION_KEY).and_then(|text| text.parse().ok()) {
            Some(newer) if newer > FORMAT_VERSION => Err(ReadError::Newer(newer)),
            version => Ok(version),
        }
    }

    fn read_scene(&mut self) -> Result<(), ReadError> {
        let extent = self.chunks.first().ok_or(ReadError::Empty)?.extent;
        self.scene = self.read_chunk(extent)?.scene.ok_or_else(|| damaged(extent, "it has no scene"))?;
        Grid::try_from(self.scene.grid.clone().unwrap_or_default())
            .map_err(|cause| damaged(extent, cause))?;
        if self.scene.tick_rate > 0.0 { Ok(()) } else { Err(damaged(extent, "it has no tick rate")) }
    }

    /// Reads the last tick and the summary, and drops trailing chunks that have no readable frame.
    fn read_end(&mut self) -> Result<(), ReadError> {
        loop {
            let extent = self.chunks.last().ok_or(ReadError::Empty)?.extent;
            let contents = match self.read_chunk(extent) {
                Err(ReadError::Damaged(..)) if !self.is_whole => ChunkContents::default(),
                result => result?,
            };
            if self.summary.is_empty() {
                self.summary = contents.summary.unwrap_or_default().json;
            }
            if let Some(last) = contents.frames.last() {
                self.last_tick = last.tick;
                return Ok(());
            }
            self.chunks.pop();
        }
    }

    fn read_chunk(&mut self, extent: Extent) -> Result<ChunkContents, ReadError> {
        let bytes = decompress(&self.read(extent)?).map_err(|cause| damaged(extent, cause))?;
        let mut contents = ChunkContents::default();
        for (opcode, body) in records(&bytes) {
            match parse_record(opcode, body).map_err(|cause| damaged(extent, cause))? {
                Record::Channel(channel) => {
                    self.topics.insert(channel.id, channel.topic);
                }
                Record::Message { header, data } => {
                    let topic = self.topics.get(&header.channel_id).map_or("", String::as_str);
                    contents.add(topic, &data).map_err(|cause| damaged(extent, cause))?;
                }
                _ => {}
            }
        }
        Ok(contents)
    }

    fn read_u64(&mut self, start: u64) -> Result<u64, ReadError> {
        Ok(u64::from_le_bytes(self.read(Extent { start, length: 8 })?.try_into().expect("eight bytes")))
    }

    fn read(&mut self, extent: Extent) -> Result<Vec<u8>, ReadError> {
        if extent.length > MAX_RECORD_BYTES {
            return Err(damaged(extent, "a record is too large"));
        }
        let mut bytes = vec![0; extent.length as usize];
        self.file.seek(SeekFrom::Start(extent.start))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl ChunkContents {
    fn add(&mut self, topic: &str, message: &[u8]) -> Result<(), prost::DecodeError> {
        match topic {
            SCENE_TOPIC => self.scene = Some(Scene::decode(message)?),
            FRAME_TOPIC => self.frames.push(Arc::new(Frame::decode(message)?)),
            SUMMARY_TOPIC => self.summary = Some(Summary::decode(message)?),
            _ => {}
        }
        Ok(())
    }
}

fn damaged(extent: Extent, cause: impl ToString) -> ReadError {
    ReadError::Damaged(extent.start, cause.to_string())
}
