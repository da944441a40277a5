//! Tests of the importers on public maps, which are not in the repository.
//!
//! `POSSE_MAPS` names the maps' directory. Its `expected.tsv` has one row of expected values for each file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use posse_common::geometry::Cell;
use posse_common::grid::Terrain;
use posse_common::path::path_length;
use posse_maps::Map;

struct Row {
    path: PathBuf,
    size: String,
    facts: BTreeMap<String, String>,
}

fn rows(wanted: impl Fn(&str) -> bool) -> Vec<Row> {
    let maps = PathBuf::from(std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS"));
    let row = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let facts = fields
            .iter()
            .filter_map(|field| field.split_once('='))
            .map(|(key, value)| (key.to_owned(), value.to_owned()));
        Row { path: maps.join(fields[0]), size: fields[1..3].join(" "), facts: facts.collect() }
    };
    let text = std::fs::read_to_string(maps.join("expected.tsv")).unwrap();
    let rows: Vec<Row> =
        text.lines().filter(|line| wanted(line.split('\t').next().unwrap())).map(row).collect();
    assert!(!rows.is_empty());
    rows
}

impl Row {
    fn read(&self, options: &str) -> Result<Map, String> {
        Map::read(&self.path, &toml::from_str(options).unwrap()).map_err(|error| error.to_string())
    }

    /// Checks the size of `map`, and each cell count that this row gives. `prefix` selects the counts for one ROS
    /// server's rules, such as `ros1_`.
    fn check(&self, map: &Map, prefix: &str) {
        let (width, height) = map.size();
        assert_eq!(format!("{width} {height}"), self.size, "{:?}", self.path);
        let is_ros = self.facts.contains_key("mode");
        let is_blocked = |cell: Terrain| if is_ros { cell == Terrain::WALL } else { !cell.is_walkable() };
        let sum = |of: &dyn Fn(usize, Terrain) -> usize| {
            map.terrain().iter().enumerate().map(|(index, &cell)| of(index, cell)).sum::<usize>()
        };
        for (key, found) in [
            ("free", sum(&|_, cell| (cell == Terrain::FLOOR).into())),
            ("value_0", sum(&|_, cell| (cell == Terrain::FLOOR).into())),
            ("blocked", sum(&|_, cell| is_blocked(cell).into())),
            ("value_1", sum(&|_, cell| is_blocked(cell).into())),
            ("unknown", sum(&|_, cell| (cell == Terrain::SEE_THROUGH).into())),
            ("char_W", sum(&|_, cell| (cell == Terrain::SEE_THROUGH).into())),
            ("partial", sum(&|_, cell| (cell.is_walkable() && cell != Terrain::FLOOR).into())),
            ("blocked_sum_x", sum(&|index, cell| usize::from(is_blocked(cell)) * (index % width as usize))),
            ("blocked_sum_y", sum(&|index, cell| usize::from(is_blocked(cell)) * (index / width as usize))),
        ] {
            let expected = self.facts.get(&format!("{prefix}{key}"));
            assert!(
                expected.is_none_or(|expected| *expected == found.to_string()),
                "{:?}: {prefix}{key} is {found}",
                self.path
            );
        }
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn moving_ai_and_ldtk_maps_have_their_published_cells() {
    for row in rows(|file| file.ends_with(".map") || file.ends_with(".ldtk")) {
        let level = row.facts.get("level").map(|level| format!("level = '{level}'"));
        row.check(&row.read(&level.unwrap_or_default()).unwrap(), "");
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn tiled_maps_have_their_published_walls_or_say_that_they_have_none() {
    for row in rows(|file| file.starts_with("tiled/")) {
        match row.read("") {
            Ok(map) if row.facts.contains_key("blocked") => row.check(&map, ""),
            Err(error) if row.facts.contains_key("expect") => {
                assert!(error.contains(&format!("it is {}", row.facts["orientation"])))
            }
            Err(error) if !row.facts.contains_key("blocked") => {
                assert!(error.contains("nothing marks its walls"), "{error}")
            }
            other => panic!("{:?}: {:?}", row.path, other.map(|map| map.walls)),
        }
        for (key, count) in
            row.facts.iter().filter(|(key, _)| key.starts_with("tiles.") && !row.facts.contains_key("expect"))
        {
            let map = row
                .read(&format!("walls = 'layer:{}'", key.splitn(3, '.').nth(2).unwrap().replace("%20", " ")))
                .unwrap();
            // These two layers each have one tile that is two cells tall.
            let is_tall =
                row.path.ends_with("011-3.tmx") && (key.ends_with("Fringe") || key.ends_with("Over1"));
            let cells = count.parse::<usize>().unwrap() + usize::from(is_tall);
            assert_eq!(map.to_string().matches('#').count(), cells, "{:?}: {key}", row.path);
        }
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn ros_maps_have_their_published_cells_under_each_servers_rules() {
    for row in rows(|file| file.starts_with("ros/")) {
        if row.facts.contains_key("expect") {
            assert!(row.read("").unwrap_err().contains("empty.pgm: cannot read it"));
            continue;
        }
        let read = |rules| row.read(&format!("unknown = 'see-through'\nros_rules = '{rules}'")).unwrap();
        for (rules, prefix) in [("documented", ""), ("ros1", "ros1_"), ("nav2", "nav2_")] {
            let map = read(rules);
            if prefix.is_empty() && row.path.ends_with("depot.yaml") {
                // The published counts are the server's, whose `free_thresh` frees map_saver's unknown grey.
                row.check(&read("nav2"), "");
                assert_eq!(map.to_string().replace('~', "."), read("nav2").to_string());
                assert_eq!(map.to_string().matches('~').count(), 8894);
            } else {
                row.check(&map, prefix);
            }
        }
        let survey = row.read("").unwrap().survey.unwrap();
        let published = [&row.facts["resolution"], &row.facts["origin"]]
            .map(|fact| fact.split(','))
            .into_iter()
            .flatten();
        assert!(
            published
                .map(|number| number.parse::<f64>().unwrap())
                .eq([survey.resolution].into_iter().chain(survey.origin))
        );
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn paths_have_the_benchmarks_optimal_lengths() {
    for row in rows(|file| file.ends_with(".scen")) {
        let grid = Map::read(&row.path.with_extension(""), &Default::default()).unwrap().to_grid().unwrap();
        let is_right = |problem: &&str| {
            let numbers: Vec<f64> =
                problem.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
            let cell = |at: usize| Cell::new(numbers[at] as i32, numbers[at + 1] as i32);
            path_length(&grid, cell(0), cell(2)).is_some_and(|length| (length - numbers[4]).abs() < 0.01)
        };
        let right = std::fs::read_to_string(&row.path).unwrap().lines().skip(1).filter(is_right).count();
        assert_eq!(right.to_string(), row.facts["rows_matching"], "{:?}", row.path);
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn ros_maps_keep_most_of_their_play_area_when_coarsened_automatically() {
    let square_metres = |map: &Map| {
        let grid = map.to_grid().unwrap();
        let anchor = map.play_area().unwrap();
        assert!(!map.is_in_margin(anchor));
        let cells = grid.bounds().cells().filter(|&cell| grid.connects(anchor.cell(), cell));
        cells.count() as f64 * map.survey.unwrap().resolution.powi(2)
    };
    for row in rows(|file| file.starts_with("ros/")) {
        let Ok(mut map) = row.read("") else { continue };
        if map.play_area().is_none() {
            continue;
        }
        map.close_margin();
        let before = square_metres(&map);
        map.coarsen_to_at_most(0.5);
        assert!(square_metres(&map) > 0.6 * before, "{:?}", row.path);
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn street_and_game_benchmarks_are_played_in_their_largest_area() {
    for row in rows(|file| file.ends_with(".map")) {
        let map = row.read("").unwrap();
        let grid = map.to_grid().unwrap();
        let largest = grid.sectors().largest_area();
        assert!(grid.connects(map.play_area().unwrap().cell(), largest[0]), "{:?}", row.path);
    }
}
