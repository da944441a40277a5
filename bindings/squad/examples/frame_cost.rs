//! Measures what `Squad::update` costs in each frame, against a whole tick of the same guards in one call.
//!
//! `cargo run --release --package posse-squad --example frame_cost`

use std::time::Duration;

use cpu_time::ThreadTime;
use posse_squad::{Alert, Error, Intruder, Level, Pose, Spawn, Squad, Vec2};

const SIZE: Vec2 = [120.0, 70.0];
/// The side of a room, in metres.
const ROOM: f32 = 10.0;
const GUARDS: u16 = 16;
const SECONDS: f64 = 180.0;

struct Run {
    /// The CPU time of each update, shortest first.
    costs: Vec<Duration>,
    /// The share of updates in which some guard was not calm.
    alerted: f64,
    save_bytes: usize,
    save_cost: Duration,
}

fn main() -> Result<(), Error> {
    println!("seed  alerted  mean us  p99 us  most us  tick us  p99/mean  p99/tick  save KB/guard  save ms");
    for seed in 1..=5 {
        let frames = play(seed, 1.0 / 60.0)?;
        let tick = mean(&play(seed, 0.1)?.costs);
        let frame = mean(&frames.costs);
        let [p99, most] =
            [0.99, 1.0].map(|share| micros(frames.costs[((frames.costs.len() - 1) as f64 * share) as usize]));
        println!(
            "{seed:4} {:7.0}% {frame:8.0} {p99:7.0} {most:8.0} {tick:8.0} {:9.2} {:9.2} {:14.0} {:8.0}",
            100.0 * frames.alerted,
            p99 / frame,
            p99 / tick,
            frames.save_bytes as f64 / 1000.0 / f64::from(GUARDS),
            micros(frames.save_cost) / 1000.0,
        );
    }
    Ok(())
}

fn micros(cost: Duration) -> f64 {
    cost.as_secs_f64() * 1e6
}

fn mean(costs: &[Duration]) -> f64 {
    micros(costs.iter().sum()) / costs.len() as f64
}

/// Half of the guards patrol. The intruder comes after 30 s, walks through the rooms, and throws a stone every 20 s.
fn play(seed: u32, frame: f64) -> Result<Run, Error> {
    let level = Level::from_walls([0.0, 0.0], SIZE, &walls(), Level::DEFAULT_CELL)?;
    let mut squad = Squad::new(level, &format!("seed = {seed}"))?;
    for index in 0..GUARDS {
        let [x, y] = [15.0 + 30.0 * f32::from(index % 4), 5.0 + 20.0 * f32::from(index / 4)];
        let route = [[x, y], [x + ROOM, y], [x - ROOM, y]];
        let name = format!("guard-{index}");
        let spawn = Spawn::new(&name, Pose::new([x, y], [1.0, 0.0]));
        squad.spawn(if index % 2 == 0 { spawn.route(&route) } else { spawn })?;
    }
    let mut costs = Vec::new();
    let mut alerted = 0.0;
    for count in 1..=(SECONDS / frame).round() as u32 {
        let now = f64::from(count) * frame;
        let thief = [(1.5 * (now as f32 - 30.0) - 115.0).abs() + 2.0, 5.0 + ROOM * (seed % 7) as f32];
        if now > 30.0 {
            squad.place_intruder(Intruder::FIRST, thief)?;
        }
        if now > 30.0 && now % 20.0 < frame {
            squad.noise([thief[0], thief[1] + 3.0], Squad::STONE)?;
        }
        let start = ThreadTime::now();
        squad.update(frame)?;
        costs.push(start.elapsed());
        alerted += f64::from(
            squad.guards().any(|guard| squad.orders(guard).is_ok_and(|orders| orders.alert != Alert::Calm)),
        );
    }
    costs.sort();
    let start = ThreadTime::now();
    let save_bytes = squad.save().len();
    Ok(Run { alerted: alerted / costs.len() as f64, costs, save_bytes, save_cost: start.elapsed() })
}

/// Square rooms, with a doorway of 2 m in the middle of each wall.
fn walls() -> Vec<[Vec2; 2]> {
    let mut walls = Vec::new();
    for column in 0..=(SIZE[0] / ROOM) as u16 {
        for row in 0..=(SIZE[1] / ROOM) as u16 {
            let [x, y] = [column, row].map(|index| f32::from(index) * ROOM);
            walls.push([[x - 4.0, y], [x + 4.0, y]]);
            walls.push([[x, y - 4.0], [x, y + 4.0]]);
        }
    }
    walls
}
