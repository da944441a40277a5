//! `cargo bench --package posse-lab --bench doors`: what a door's swing costs the world and 16 guards, by size of map.
//!
//! The map is a lattice of rooms with a wall across its middle. Half of the guards patrol in sight of the door. The others
//! patrol two rooms away, out of radio range, and so are wrong about it for half of the time.

use cpu_time::ThreadTime;
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Order;

const SIDES: [u32; 2] = [128, 1024];
const ROOM: u32 = 16;
const GUARDS: u32 = 16;
const TICKS: u32 = 10;
const REPEATS: usize = 200;
/// The most that a swing may cost on the large map, as a multiple of its cost on the small one.
const TARGET: f64 = 2.0;

/// A name, the door's keys, and whether the door is the only way through the wall.
const CASES: [(&str, &str, bool); 4] = [
    ("remote, with a way round", "by_hand = false", false),
    ("remote, cuts the map in two", "by_hand = false", true),
    ("locked, with a way round", "key = 'brass'", false),
    ("locked, cuts the map in two", "key = 'brass'", true),
];

fn main() -> std::process::ExitCode {
    println!("{:28} {:>22} {:>22} {:>6}", "microseconds", "128: tick, swing", "1024: tick, swing", "ratio");
    let mut worst: f64 = 0.0;
    for (name, keys, is_only_way) in CASES {
        // With one thread, the time of that thread is the time of the whole squad.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let [small, large] = pool.install(|| costs(keys, is_only_way));
        let ratio = large.1 / small.1;
        println!("{name:28} {:14.0} {:7.0} {:14.0} {:7.0} {ratio:6.2}", small.0, small.1, large.0, large.1);
        worst = worst.max(ratio);
    }
    println!("the worst ratio is {worst:.2}, and the target is {TARGET}");
    u8::from(worst > TARGET).into()
}

/// For each size, the median time of a tick in which the door stays shut, and of what a swing in each tick adds to it.
/// The four squads take short turns, so that a drift in the machine's speed affects them alike.
fn costs(keys: &str, is_only_way: bool) -> [(f64, f64); 2] {
    let mut labs = SIDES.map(|side| {
        let text = scenario(side, keys, is_only_way);
        let loaded =
            Scenario::from_toml(&text, "doors.toml".as_ref(), &Overrides::default(), &Default::default());
        let setup = loaded.unwrap().setup;
        [false, true]
            .map(|swings| (Lab::new(setup.clone(), Default::default(), Default::default()).unwrap(), swings))
    });
    let turn = |_| labs.each_mut().map(|pair| pair.each_mut().map(|(lab, swings)| time(lab, *swings)));
    let turns: Vec<[[f64; 2]; 2]> = (0..REPEATS).map(turn).collect();
    for [_, (swinging, _)] in &mut labs {
        assert_disagree(swinging);
    }
    [0, 1].map(|size| {
        let times = turns.iter().map(|turn| turn[size]);
        (
            median(times.clone().map(|[still, _]| still)),
            median(times.map(|[still, swinging]| swinging - still)),
        )
    })
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The microseconds of one tick.
fn time(lab: &mut Lab, swings: bool) -> f64 {
    let start = ThreadTime::now();
    for tick in 0..TICKS {
        step(lab, swings && tick % 2 == 0);
    }
    start.elapsed().as_secs_f64() * 1e6 / f64::from(TICKS)
}

fn step(lab: &mut Lab, open: bool) {
    lab.obey(Order::Door { name: "door".to_owned(), open }).unwrap();
    lab.step();
}

fn assert_disagree(lab: &mut Lab) {
    step(lab, !lab.agent(&"far-0".parse().unwrap()).unwrap().grid().is_on(0));
    assert_eq!(lab.agents().filter(|(_, agent)| agent.grid().is_on(0)).count(), GUARDS as usize / 2);
}

fn scenario(side: u32, keys: &str, is_only_way: bool) -> String {
    let middle = side / 2;
    let is_floor = |x: u32, y: u32| match (x % ROOM, y % ROOM) {
        (0, 8) => x != middle || y == middle + 8 || !is_only_way,
        (8, 0) => true,
        (column, row) => column != 0 && row != 0,
    };
    let row = |y| (0..side).map(move |x| if is_floor(x, y) { '.' } else { '#' }).chain(['\n']);
    let map: String = (0..side).flat_map(row).collect();
    let guard = |index: u32| {
        let (name, x) =
            if index.is_multiple_of(2) { ("near", middle - 5) } else { ("far", middle - 5 - 2 * ROOM) };
        let (x, y) = (f64::from(x + index / 2 % 4) + 0.5, f64::from(middle + 6 + index / 8 * 3) + 0.5);
        let route = format!("{{ kind = 'patrol', route = [[{x}, {y}], [{x}, {}]] }}", y + 2.0);
        format!("{{ name = '{name}-{}', at = [{x}, {y}], layers = [{route}] }}", index / 2)
    };
    format!(
        "version = 2
        map.text = '''{map}'''
        doors = [{{ name = 'door', at = [{middle}.5, {}.5], {keys} }}]
        lamps = [{{ at = [{}.5, {}.5] }}]
        light.ambient = 0.5
        run.round_ticks = 100000
        radio.range = 12
        alert.weights.door = 0
        belief.particles = 1000
        roles.blank = {{ speed = 0.2, notice = 10, sensors = [{{ kind = 'cone', range = 12 }}] }}
        guards = [{}]
        targets = [{{ absent = true, items = [{}] }}]",
        middle + 8,
        middle - 2,
        middle + 8,
        (0..GUARDS).map(guard).collect::<Vec<_>>().join(", "),
        if keys.starts_with("key") { "'brass'" } else { "" },
    )
}
