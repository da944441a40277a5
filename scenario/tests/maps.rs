//! Loading map files as scenarios. The importers' own tests are in `maps/tests`.

#[path = "../../maps/tests/support/mod.rs"]
mod support;

use posse_common::geometry::Cell;
use posse_scenario::{Overrides, Scenario};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{Folder, PGM, png, samples};

#[test]
fn a_picture_is_an_occlusion_map_that_a_resolved_scenario_keeps_exactly() {
    let folder = Folder::new();
    let path = folder
        .write("m.png", png(&[[0, 0, 0, 255], [255; 4], [112, 112, 112, 255], [0; 4], [250, 250, 250, 255]]));
    let scenario =
        Scenario::load(path.to_str().unwrap(), &Overrides::default().set("map.resolution", 2)).unwrap();
    let grid = &scenario.setup.grid;
    assert!(
        grid.bounds().cells().map(|cell| grid.terrain(cell).occlusion()).eq([100, 0, 56, 0, 2])
            && !grid.is_walkable(Cell::new(0, 0))
    );
    let again = Scenario::from_toml(&scenario.to_toml(), &path, &Overrides::default(), &Default::default())
        .unwrap()
        .setup;
    assert_eq!((&again.grid, again.survey.unwrap().resolution), (grid, 2.0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..ProptestConfig::default() })]

    #[test]
    fn no_damaged_map_panics(
        sample in 0_usize..8,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0_usize..6, "[-0-9e.,'\"<>/{}\\[\\]: \né]{0,4}|9999999999|-1|1e308|0"), 1..4),
        coarsen in 1_u32..4,
    ) {
        let json = r#"{"width":2,"height":1,"tilewidth":8,"tileheight":8,"infinite":true,"layers":[{"type":"tilelayer","name":"walls",
            "chunks":[{"x":-1,"y":0,"width":3,"height":1,"data":[1,0,1]}]}],"tilesets":[{"firstgid":1,"tiles":[{"id":0}]}]}"#;
        let others = [include_str!("../../examples/bank.tmx"), PGM, json].map(str::to_owned);
        let mut bytes = samples().map(|(_, text, _)| text).into_iter().chain(others).nth(sample).unwrap().into_bytes();
        for (place, cut, filler) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..(start + cut).min(bytes.len()), filler.bytes());
        }
        let folder = Folder::new();
        folder.write("m.pgm", PGM);
        let overrides = Overrides::default().on_map(folder.write("level", bytes)).set("map.coarsen", coarsen);
        if let Err(error) = Scenario::from_toml("version = 1", "s.toml".as_ref(), &overrides, &Default::default()) {
            prop_assert!(error.to_string().contains("level: "), "{}", error);
        }
    }
}
