//! Public benchmark maps, which are not in the repository. `POSSE_MAPS` names their directory.

use std::path::PathBuf;

use posse_common::geometry::Cell;
use posse_common::path::{PathSearch, Progress};
use posse_scenario::read_map;

fn maps() -> PathBuf {
    std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS").into()
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn moving_ai_maps_have_their_published_size_and_free_cells() {
    let expected = std::fs::read_to_string(maps().join("expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = expected.lines().map(|row| row.split('\t').collect()).collect();
    let moving_ai: Vec<_> =
        rows.iter().filter(|row| row[0].starts_with("movingai/") && row[0].ends_with(".map")).collect();
    assert!(!moving_ai.is_empty());
    for row in moving_ai {
        let grid = read_map(&maps().join(row[0])).unwrap();
        let found = format!("{} {} free={}", grid.width(), grid.height(), grid.sectors().walkable().len());
        assert_eq!(found, row[1..4].join(" "), "{}", row[0]);
    }
}

#[test]
#[ignore = "needs POSSE_MAPS"]
fn paths_have_the_benchmarks_optimal_lengths() {
    for name in ["arena", "den312d", "lak303d", "den520d", "warehouse-10-20-10-2-1"] {
        let grid = read_map(&maps().join(format!("movingai/{name}.map"))).unwrap();
        let problems = std::fs::read_to_string(maps().join(format!("movingai/{name}.map.scen"))).unwrap();
        assert!(problems.lines().count() > 1);
        for problem in problems.lines().skip(1) {
            let numbers: Vec<f32> =
                problem.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
            let cell = |at: usize| Cell::new(numbers[at] as i32, numbers[at + 1] as i32);
            let Progress::Found(path) = PathSearch::new(&grid, cell(0), cell(2)).resume(&grid, usize::MAX)
            else {
                panic!("no path for {problem}")
            };
            let length: f32 = path.windows(2).map(|pair| pair[0].centre().distance(pair[1].centre())).sum();
            assert!((length - numbers[4]).abs() < 0.01, "{length} for {problem}");
        }
    }
}
