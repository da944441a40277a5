//! `cargo bench --package posse-lab --bench papers`: the claims about cost in the two papers, as tables for
//! `docs/measurements.md`.

mod duties;
mod work;

use cpu_time::ThreadTime;
use duties::{Duties, PAPERS_POLICIES};
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Setup;
use work::Tape;

/// Each time is the median of this many. The cases of a table take turns, so that a drift in the machine's speed affects
/// them alike.
const ROUNDS: usize = 5;
/// The ticks that are played before the timing starts, and those that are timed.
const WARM_UP: usize = 100;
const TIMED: usize = 200;
const SEEDS: u64 = 50;

fn main() {
    cost_by_particles_and_speakers();
    cost_by_rule();
    cost_of_duties();
    ticks_until_all_have_work();
}

fn cost_by_particles_and_speakers() {
    const PARTICLES: [usize; 3] = [1000, 10_000, 100_000];
    const SPEAKERS: [usize; 4] = [0, 1, 4, 16];
    println!(
        "\nMicroseconds for a tick of one guard under `mixture`, with every peer sending in every tick\n"
    );
    print_head("Particles", SPEAKERS.map(|count| format!("{count} peers")));
    for particles in PARTICLES {
        let tapes = SPEAKERS.map(|speakers| {
            let setup = search(&format!(
                "fusion=mixture belief.period=1 guards={} particles={particles}",
                speakers + 1
            ));
            Tape::record(&setup, (WARM_UP + TIMED) as u64).remove(0)
        });
        print_row(particles, medians(&tapes, replay_microseconds).map(|time| format!("{time:.0}")));
    }
}

fn cost_by_rule() {
    const RULES: [&str; 5] = ["silent", "mixture", "evidence", "query", "shared"];
    println!(
        "\nMicroseconds for a tick, for each guard and with its share of the world, with a message every 3 ticks\n"
    );
    print_head("Guards", RULES.map(|rule| format!("`{rule}`")));
    for guards in [2, 4, 8, 16] {
        let setups = RULES.map(|rule| search(&format!("fusion={rule} belief.period=3 guards={guards}")));
        let time = |setup: &Setup| {
            let mut lab = Lab::new(setup.clone(), Default::default(), Default::default()).unwrap();
            microseconds_a_tick(|_| drop(lab.step())) / f64::from(guards)
        };
        print_row(guards, medians(&setups, time).map(|time| format!("{time:.0}")));
    }
}

fn cost_of_duties() {
    const WAYS: [Duties; 3] =
        [Duties::FullySpecified, Duties::Transferred("copy"), Duties::Transferred("move")];
    println!(
        "\nKilobytes of heap and microseconds for a tick, as means over the guards who are not the donor\n"
    );
    print_head("Guards and patrols", ["Each given every patrol", "`copy`", "`move`"].map(String::from));
    for count in [5, 20, 50] {
        let squads = WAYS.map(|duties| {
            let tapes = Tape::record(&duties.setup(count, &[]), (WARM_UP + TIMED) as u64);
            Vec::from_iter(tapes.into_iter().filter(|tape| tape.guard() != duties::DONOR))
        });
        let mean =
            |tapes: &Vec<Tape>, of: fn(&Tape) -> f64| tapes.iter().map(of).sum::<f64>() / tapes.len() as f64;
        let times = medians(&squads, |tapes| mean(tapes, replay_microseconds));
        let cell = |way: usize| format!("{:.0} KB, {:.1} µs", mean(&squads[way], heap_kilobytes), times[way]);
        print_row(count, [0, 1, 2].map(cell));
    }
}

fn ticks_until_all_have_work() {
    println!("\nTicks until every guard has a `move` patrol: the mean and the worst of {SEEDS} seeds\n");
    let conditions: [&[&str]; 3] = [&PAPERS_POLICIES, &[], &["radio.loss=0.3"]];
    print_head(
        "Guards and patrols",
        ["The paper's policies", "Posse's", "Posse's, with 30% loss"].map(String::from),
    );
    for count in [5, 10, 20, 40, 80] {
        let cells = conditions.map(|sets| {
            let ticks =
                Vec::from_iter((1..=SEEDS).map(|seed| duties::ticks_until_all_have_work(count, seed, sets)));
            format!("{:.0}, {}", ticks.iter().sum::<u64>() as f64 / SEEDS as f64, ticks.iter().max().unwrap())
        });
        print_row(count, cells);
    }
}

/// `search` with no intruder, and a radio on which each guard hears every other.
fn search(assignments: &str) -> Setup {
    let assignments = assignments.split(' ').chain(["radio.max_peers=16", "targets=[{absent=true}]"]);
    let overrides = assignments.fold(Overrides::default(), |overrides, it| overrides.assign(it).unwrap());
    Scenario::load("search", &overrides).unwrap().setup
}

fn replay_microseconds(tape: &Tape) -> f64 {
    let mut agent = tape.agent();
    microseconds_a_tick(|tick| drop(tape.play(&mut agent, tick)))
}

fn microseconds_a_tick(mut play: impl FnMut(usize)) -> f64 {
    (0..WARM_UP).for_each(&mut play);
    let start = ThreadTime::now();
    (WARM_UP..WARM_UP + TIMED).for_each(play);
    start.elapsed().as_secs_f64() * 1e6 / TIMED as f64
}

/// What a guard holds after its last tick, apart from the map, which all share.
fn heap_kilobytes(tape: &Tape) -> f64 {
    let mut kept = None;
    let allocations = allocation_counter::measure(|| {
        let agent = kept.insert(tape.agent());
        (0..WARM_UP + TIMED).for_each(|tick| drop(tape.play(agent, tick)));
    });
    allocations.bytes_current as f64 / 1000.0
}

fn medians<T, const N: usize>(cases: &[T; N], measure: impl Fn(&T) -> f64) -> [f64; N] {
    let rounds: [[f64; N]; ROUNDS] = std::array::from_fn(|_| cases.each_ref().map(&measure));
    std::array::from_fn(|case| {
        let mut values = rounds.map(|round| round[case]);
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    })
}

fn print_head<const N: usize>(first: &str, rest: [String; N]) {
    print_row(first, rest);
    println!("{}|", "|---".repeat(N + 1));
}

fn print_row<const N: usize>(first: impl std::fmt::Display, rest: [String; N]) {
    println!("| {first} | {} |", rest.join(" | "));
}
