//! A guard's tick without a sighting allocates nothing that grows with the particles.

#[path = "../benches/work.rs"]
mod work;

use posse_scenario::{Overrides, Scenario};
use work::Tape;

#[test]
fn a_quiet_tick_allocates_the_same_few_bytes_whatever_the_number_of_particles() {
    let bytes = [1000, 20_000].map(|count| {
        let setup =
            Scenario::load("bench", &Overrides::default().set("belief.particles", count)).unwrap().setup;
        let tape = Tape::record(&setup, 60).remove(0);
        let mut agent = tape.agent();
        (0..10).for_each(|tick| drop(tape.play(&mut agent, tick)));
        let mut ticks: Vec<u64> = (10..60)
            .map(|tick| allocation_counter::measure(|| drop(tape.play(&mut agent, tick))).bytes_total)
            .collect();
        ticks.sort_unstable();
        ticks
    });
    assert!(bytes[0] == bytes[1] && bytes[0][25] < 2000, "{bytes:?}");
}
