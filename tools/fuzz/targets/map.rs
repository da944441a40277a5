//! Any bytes as a map, which is recognised by its content. A ROS map finds a picture called `m.pgm` beside it.
#![no_main]

use std::sync::LazyLock;

use posse_maps::{Map, MapOptions};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.pgm"), "P2 3 2 255 0 205 254 254 254 0").unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = FOLDER.path().join("level.txt");
    std::fs::write(&file, bytes).unwrap();
    let _ = Map::read(&file, &MapOptions::default()).map(|map| (map.to_grid(), map.drawn()));
});
