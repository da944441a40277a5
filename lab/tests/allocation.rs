//! What a guard's tick allocates.

#[path = "../benches/work.rs"]
mod work;

use posse_scenario::{Overrides, Scenario};
use work::Tape;

/// For each tick after the first hundred: the bytes that it allocates, and whether anything was detected, heard, sent or logged.
fn allocations(tape: &Tape) -> Vec<(u64, bool)> {
    let mut agent = tape.agent();
    let ticks = tape.ticks.iter().enumerate().map(|(tick, (observation, inbox))| {
        let mut is_eventful =
            !inbox.is_empty() || observation.readings.iter().any(|it| !it.values.is_empty());
        let allocated = allocation_counter::measure(|| {
            let step = tape.play(&mut agent, tick);
            is_eventful |= !step.outbox.is_empty() || !step.events.is_empty();
        });
        (allocated.bytes_total, is_eventful)
    });
    ticks.skip(100).collect()
}

/// The other quiet ticks plan a goal or a path.
#[test]
fn most_ticks_with_no_message_and_no_detection_allocate_nothing() {
    for name in ["bench", "demo", "heist", "patrol-handover"] {
        let overrides =
            Overrides::default().set("belief.particles", 300).assign("targets=[{absent=true}]").unwrap();
        for tape in Tape::record(&Scenario::load(name, &overrides).unwrap().setup, 300) {
            let quiet =
                Vec::from_iter(allocations(&tape).into_iter().filter(|&(_, is_eventful)| !is_eventful));
            let free = quiet.iter().filter(|&&(bytes, _)| bytes == 0).count();
            assert!(
                quiet.len() >= 20 && 10 * free >= 8 * quiet.len(),
                "{name}, {}: {free} of {}",
                tape.guard(),
                quiet.len()
            );
        }
    }
}

#[test]
fn a_tick_without_a_sighting_allocates_the_same_whatever_the_number_of_particles() {
    let [few, many] = [1000, 20_000].map(|count| {
        let setup =
            Scenario::load("bench", &Overrides::default().set("belief.particles", count)).unwrap().setup;
        allocations(&Tape::record(&setup, 150).remove(0))
    });
    assert_eq!(few, many);
}
