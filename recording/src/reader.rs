//! Reading. Opening a file hops from one record's header to the next and unpacks only its first and last
//! chunks, so a whole file and one that was cut off take the same path, and neither is loaded.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::sync::Arc;

use mcap::read::parse_record;
use mcap::records::{Record, op};
use posse_common::grid::Grid;
use posse_proto::v1::{Frame, Mark, Marks, Scene, Summary};
use prost::Message;

use crate::chunk::{MAX_RECORD_BYTES, RECORD_HEADER_BYTES, inflate, record_header, records};
use crate::{
    FORMAT_VERSION, FRAME_TOPIC, MARKS_OPCODE, METADATA, SCENE_TOPIC, SUMMARY_TOPIC, VERSION_KEY,
    tick_nanoseconds,
};

/// The unpacked chunks that are kept for the next call.
const CACHED_CHUNKS: usize = 4;

/// Why a recording cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system refused.
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    /// It does not start as an MCAP file does.
    #[error("it is not a recording; `--record FILE` makes one")]
    NotMcap,
    /// Something else wrote it.
    #[error("it is an MCAP file, but not a recording of Posse's")]
    Foreign,
    /// A later Posse wrote it.
    #[error("it has format version {0}, and this build reads up to version {FORMAT_VERSION}; upgrade Posse")]
    Newer(u32),
    /// It was cut off before its first whole chunk of frames, or the run had no tick.
    #[error("it ends before its first frame")]
    Empty,
    /// Part of it is not as it was written.
    #[error("it is damaged at byte {0}: {1}")]
    Damaged(u64, String),
}

/// Where a record's body is in the file.
#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u64,
    length: u64,
}

#[derive(Clone, Copy, Debug)]
struct Chunk {
    extent: Extent,
    start_time: u64,
}

/// What one chunk holds.
#[derive(Debug, Default)]
struct Contents {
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
    cache: VecDeque<(usize, Vec<Arc<Frame>>)>,
    scene: Scene,
    marks: Vec<Mark>,
    last_tick: u64,
    summary: String,
    is_whole: bool,
}

impl<R: Read + Seek> Recording<R> {
    /// Opens `file` up to its last whole chunk.
    pub fn open(file: R) -> Result<Self, ReadError> {
        let (topics, chunks, cache, scene, marks, last_tick, summary, is_whole) = Default::default();
        let mut recording = Self { file, topics, chunks, cache, scene, marks, last_tick, summary, is_whole };
        recording.scan()?;
        recording.read_scene()?;
        recording.read_end()?;
        recording.marks.retain(|mark| mark.tick <= recording.last_tick);
        Ok(recording)
    }

    /// The map and the scenario. The map is known to be valid.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The ticks that it has.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        1..=self.last_tick
    }

    /// What its timeline shows.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// The summary at its last tick, as JSON.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Whether its writer finished it.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The frame of `tick`, if it has one.
    pub fn frame(&mut self, tick: u64) -> Result<Option<Arc<Frame>>, ReadError> {
        let time = tick.saturating_mul(tick_nanoseconds(self.scene.tick_rate));
        let Some(index) = self.chunks.partition_point(|chunk| chunk.start_time <= time).checked_sub(1) else {
            return Ok(None);
        };
        if self.cache.iter().all(|&(cached, _)| cached != index) {
            let frames = self.unpack(self.chunks[index].extent)?.frames;
            self.cache.truncate(CACHED_CHUNKS - 1);
            self.cache.push_front((index, frames));
        }
        Ok(self.cache.iter().flat_map(|(_, frames)| frames).find(|frame| frame.tick == tick).cloned())
    }

    fn scan(&mut self) -> Result<(), ReadError> {
        let (size, mut position, mut version) =
            (self.file.seek(SeekFrom::End(0))?, mcap::MAGIC.len() as u64, None);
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

    /// `None` unless a whole record starts at `position`. A full disk can leave zeros, which are no opcode.
    fn record_at(&mut self, position: u64, size: u64) -> Result<Option<(u8, Extent)>, ReadError> {
        let start = position + RECORD_HEADER_BYTES;
        if start > size {
            return Ok(None);
        }
        let header = self.read(Extent { start: position, length: RECORD_HEADER_BYTES })?;
        let whole = record_header(&header).filter(|&(opcode, length)| opcode != 0 && length <= size - start);
        Ok(whole.map(|(opcode, length)| (opcode, Extent { start, length })))
    }

    fn read_version(&mut self, extent: Extent) -> Result<Option<u32>, ReadError> {
        let body = self.read(extent)?;
        let Ok(Record::Metadata(record)) = parse_record(op::METADATA, &body) else { return Ok(None) };
        match record
            .metadata
            .get(VERSION_KEY)
            .filter(|_| record.name == METADATA)
            .and_then(|text| text.parse().ok())
        {
            Some(newer) if newer > FORMAT_VERSION => Err(ReadError::Newer(newer)),
            version => Ok(version),
        }
    }

    fn read_scene(&mut self) -> Result<(), ReadError> {
        let extent = self.chunks.first().ok_or(ReadError::Empty)?.extent;
        self.scene = self.unpack(extent)?.scene.ok_or_else(|| damaged(extent, "it has no scene"))?;
        Grid::try_from(self.scene.grid.clone().unwrap_or_default()).map_err(|bad| damaged(extent, bad))?;
        if self.scene.tick_rate > 0.0 { Ok(()) } else { Err(damaged(extent, "it has no tick rate")) }
    }

    /// Drops from the end the chunks that have no frame to seek to.
    fn read_end(&mut self) -> Result<(), ReadError> {
        loop {
            let extent = self.chunks.last().ok_or(ReadError::Empty)?.extent;
            let contents = match self.unpack(extent) {
                Err(ReadError::Damaged(..)) if !self.is_whole => Contents::default(),
                unpacked => unpacked?,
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

    fn unpack(&mut self, extent: Extent) -> Result<Contents, ReadError> {
        let (bytes, mut contents) =
            (inflate(&self.read(extent)?).map_err(|bad| damaged(extent, bad))?, Contents::default());
        for (opcode, body) in records(&bytes) {
            match parse_record(opcode, body).map_err(|bad| damaged(extent, bad))? {
                Record::Channel(channel) => drop(self.topics.insert(channel.id, channel.topic)),
                Record::Message { header, data } => {
                    let topic = self.topics.get(&header.channel_id).map_or("", String::as_str);
                    contents.add(topic, &data).map_err(|bad| damaged(extent, bad))?;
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

impl Contents {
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
