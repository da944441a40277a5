//! Recordings that are whole, cut off, damaged or not ours.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek, SeekFrom};

use posse_common::grid::Grid;
use posse_proto::v1::{Event, Frame, Note, Scene};
use posse_recording::{ReadError, Recorder, Recording};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn frame(tick: u64, padding: u64) -> Frame {
    let name = if tick.is_multiple_of(7) { "guard.down" } else { "peer.back" };
    // Digits that do not compress away.
    let detail = (0..padding).map(|part| (tick * padding + part).wrapping_pow(7).to_string()).collect();
    let note = Note { event: name.to_owned(), detail, ..Note::default() };
    Frame { tick, events: vec![Event { tick, note: Some(note), ..Event::default() }], ..Frame::default() }
}

fn recorded(ticks: u64, padding: u64) -> Vec<u8> {
    let grid: Grid = "..#".parse().unwrap();
    let (mut file, scene) =
        (Cursor::new(Vec::new()), Scene { grid: Some((&grid).into()), tick_rate: 30.0, ..Scene::default() });
    let mut recorder = Recorder::new(&mut file, &scene).unwrap();
    (1..=ticks).for_each(|tick| recorder.append(&frame(tick, padding), || format!("at {tick}")).unwrap());
    recorder.finish("at the end".to_owned()).unwrap();
    file.into_inner()
}

fn open(bytes: &[u8]) -> Result<Recording<Cursor<&[u8]>>, ReadError> {
    Recording::open(Cursor::new(bytes))
}

#[test]
fn every_tick_comes_back_in_any_order() {
    for ticks in [1, 10, 25] {
        let bytes = recorded(ticks, 1);
        let mut recording = open(&bytes).unwrap();
        assert_eq!(
            (recording.ticks(), recording.summary(), recording.is_whole()),
            (1..=ticks, "at the end", true)
        );
        assert!(recording.marks().iter().map(|mark| mark.tick).eq((7..=ticks).step_by(7)));
        for tick in (1..=ticks).rev().chain(1..=ticks) {
            assert_eq!(*recording.frame(tick).unwrap().unwrap(), frame(tick, 1));
        }
        assert!([0, ticks + 1, u64::MAX].iter().all(|&tick| recording.frame(tick).unwrap().is_none()));
    }
}

#[test]
fn a_file_cut_anywhere_opens_up_to_its_last_whole_chunk() {
    let (bytes, mut last_ticks) = (recorded(35, 20), Vec::new());
    for length in (8..bytes.len() - 40).step_by(61) {
        // A crash can also leave the rest of the file as zeros.
        for tail in [0, 5000] {
            let cut = [&bytes[..length], &vec![0; tail]].concat();
            let Ok(mut recording) = open(&cut) else {
                assert!(last_ticks.is_empty(), "{length} bytes do not open, though fewer did");
                continue;
            };
            let last = *recording.ticks().end();
            assert!(!recording.is_whole() && recording.marks().len() as u64 == last / 7);
            assert_eq!(
                recording.summary(),
                if last == 35 { "at the end".to_owned() } else { format!("at {last}") }
            );
            assert_eq!(*recording.frame(last).unwrap().unwrap(), frame(last, 20));
            last_ticks.push(last);
        }
    }
    last_ticks.sort_unstable();
    last_ticks.dedup();
    assert_eq!(last_ticks, [10, 20, 30, 35]);
}

struct Metered<'a>(Cursor<&'a [u8]>, &'a Cell<usize>);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.set(self.1.get() + count))
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn opening_and_seeking_read_a_sliver_of_a_long_file() {
    let (bytes, read) = (recorded(3600, 200), Cell::new(0));
    let mut recording = Recording::open(Metered(Cursor::new(&bytes), &read)).unwrap();
    assert_eq!(recording.frame(1800).unwrap().unwrap().tick, 1800);
    assert!(read.get() * 25 < bytes.len(), "read {} of {}", read.get(), bytes.len());
}

#[test]
fn other_files_are_told_apart() {
    let mcap = |name: &str, version: &str| {
        let mut writer = mcap::Writer::new(Cursor::new(Vec::new())).unwrap();
        let metadata = BTreeMap::from([("format_version".to_owned(), version.to_owned())]);
        writer.write_metadata(&mcap::records::Metadata { name: name.to_owned(), metadata }).unwrap();
        writer.finish().unwrap();
        writer.into_inner().into_inner()
    };
    assert!(matches!(open(b""), Err(ReadError::NotMcap)));
    assert!(matches!(open(b"version = 1\n"), Err(ReadError::NotMcap)));
    assert!(matches!(open(&mcap("robot", "1")), Err(ReadError::Foreign)));
    assert!(matches!(open(&mcap("posse", "2")), Err(ReadError::Newer(2))));
    assert!(matches!(open(&recorded(0, 0)), Err(ReadError::Empty)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_a_missing_frame_and_never_a_wrong_one(place: prop::sample::Index, flip in 1_u8..) {
        let mut bytes = recorded(30, 200);
        *place.get_mut(&mut bytes) ^= flip;
        if let Ok(mut recording) = open(&bytes) {
            for tick in 1..=30 {
                prop_assert!(recording.frame(tick).ok().flatten().is_none_or(|read| *read == frame(tick, 200)));
            }
        }
    }
}
