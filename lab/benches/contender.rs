//! Posse's side of `scripts/race`, for the work that has no command of its own. It prints one JSON object.
//!
//! `contender range PARTICLES SEED < RANGES`, `contender ticks SCENARIO MAP TICKS` or `contender map SIDE WALLS FOLIAGE`

mod work;

use std::time::Instant;

use posse_scenario::{Overrides, Scenario};
use serde_json::{Value, json};
use work::{RangeFilter, Tape, scattered};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let result = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["range", count, seed] => {
            range(count.parse()?, seed.parse()?, serde_json::from_reader(std::io::stdin().lock())?)
        }
        ["ticks", scenario, map, ticks] => {
            guard_ticks(&Scenario::load(scenario, &Overrides::default().on_map(map))?, ticks.parse()?)
        }
        ["map", side, walls, foliage] => scattered(side.parse()?, walls.parse()?, foliage.parse()?).into(),
        _ => return Err("see the top of contender.rs for the arguments".into()),
    };
    println!("{result}");
    Ok(())
}

/// Each list of ranges is one run, which starts from the prior.
fn range(count: usize, seed: u64, runs: Vec<Vec<f32>>) -> Value {
    let (mut filter, mut seconds) = (RangeFilter::new(count, seed), 0.0);
    let prior = filter.particles.clone();
    filter.step(runs[0][0]);
    for ranges in runs {
        filter.particles.clone_from(&prior);
        let start = cpu_seconds();
        ranges.into_iter().for_each(|range| filter.step(range));
        seconds += cpu_seconds() - start;
    }
    json!({ "seconds": seconds, "xs": filter.particles.xs(), "ys": filter.particles.ys() })
}

/// The mean is of processor time. A single tick is too short for that clock, so the percentile is by the wall's.
fn guard_ticks(scenario: &Scenario, ticks: u64) -> Value {
    let (tapes, mut each) = (Tape::record(&scenario.setup, ticks), Vec::new());
    let start = cpu_seconds();
    for tape in &tapes {
        let mut agent = tape.agent();
        for index in 0..tape.ticks.len() {
            let began = Instant::now();
            drop(tape.play(&mut agent, index));
            each.push(began.elapsed().as_secs_f64());
        }
    }
    let mean = (cpu_seconds() - start) / each.len() as f64;
    each.sort_by(f64::total_cmp);
    json!({ "mean": mean, "p99": each[each.len() * 99 / 100], "worst": each.last() })
}

fn cpu_seconds() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64()
}
