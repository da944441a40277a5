//! In steady state the filter allocates nothing, and the rest of a tick nothing that grows with the particles.

#[path = "../benches/work.rs"]
mod work;

use posse_scenario::{Overrides, Scenario};
use work::{RangeFilter, Tape};

#[test]
fn the_filter_allocates_nothing() {
    let mut filter = RangeFilter::new(1000, 1);
    (0..3).for_each(|_| filter.step(39.0));
    assert_eq!(allocation_counter::measure(|| (0..20).for_each(|_| filter.step(39.0))).count_total, 0);
}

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
