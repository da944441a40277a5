//! A schedule of faults drawn from a run's seed.
//!
//! This is swarm testing: each seed leaves out about half of the kinds of fault. A run in which everything goes wrong
//! at once soon reaches a state in which the checker must excuse nearly anything.

use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Tick};
use posse_common::random::Stream;
use posse_world_core::Setup;

/// The range of lengths, in ticks, of the window at the start of a run in which faults begin.
const WINDOW_TICKS: std::ops::Range<u64> = 30..300;
/// The longest outage in ticks. It is long enough for peers to notice a silence, and for the world to time out a frozen
/// guard.
const LONGEST_FAULT: u64 = 150;
/// Layers change hands within this many ticks of the start of a run, or of the end of an outage.
const HAND_OVER_TICKS: u64 = 12;
const MOST_LOSS: f32 = 0.3;
const MOST_DUPLICATION: f32 = 0.5;
const LONGEST_DELAY: u64 = 20;

/// The faults that the seed of `setup` chooses for its squad, in order.
pub fn chaos(setup: &Setup) -> Vec<Fault> {
    let mut stream = setup.seed.stream("chaos");
    let length = WINDOW_TICKS.start + stream.below((WINDOW_TICKS.end - WINDOW_TICKS.start) as usize) as u64;
    let guards = setup.guards.iter().map(|guard| guard.id.clone()).collect();
    let mut generator =
        ChaosGenerator { stream, length, guards, hand_over_starts: vec![Tick(0)], faults: Vec::new() };
    // Each kind of fault, with the most of it in one schedule.
    let kinds = [
        (ChaosGenerator::crash as fn(&mut ChaosGenerator), 6),
        (ChaosGenerator::pause, 4),
        (ChaosGenerator::partition, 3),
        (ChaosGenerator::loss, 2),
        (ChaosGenerator::duplication, 2),
        (ChaosGenerator::reordering, 2),
    ];
    while generator.faults.is_empty() && !generator.guards.is_empty() {
        for (add, most) in kinds {
            let count = if generator.stream.chance(0.5) { generator.up_to(most) } else { 0 };
            for _ in 0..count {
                add(&mut generator);
            }
        }
    }
    generator.faults.sort_by_key(Fault::span);
    generator.faults
}

struct ChaosGenerator {
    stream: Stream,
    /// The length in ticks of the window in which faults begin.
    length: u64,
    guards: Vec<GuardId>,
    /// The ticks at which hand-overs are likely to begin: the start of the run, and the end of each outage.
    hand_over_starts: Vec<Tick>,
    faults: Vec<Fault>,
}

impl ChaosGenerator {
    fn crash(&mut self) {
        let guard = self.guard();
        let (tick, ticks) = self.outage();
        let restarts_at_once = self.stream.chance(0.3);
        let is_permanent = self.stream.chance(0.25);
        if !restarts_at_once {
            self.faults.push(Fault::Kill { tick, guard: guard.clone() });
        }
        if restarts_at_once || !is_permanent {
            let tick = if restarts_at_once { tick } else { tick + ticks };
            self.faults.push(Fault::Restart { tick, guard, blank: self.stream.chance(0.4) });
        }
    }

    fn pause(&mut self) {
        let guard = self.guard();
        let (tick, ticks) = self.outage();
        self.faults.push(Fault::Pause { tick, ticks, guard });
    }

    fn partition(&mut self) {
        let (tick, ticks) = self.outage();
        let mut guards: Vec<GuardId> =
            (0..self.up_to(self.guards.len() as u64)).map(|_| self.guard()).collect();
        guards.sort();
        guards.dedup();
        let one_way = self.stream.chance(0.35);
        let flap = if self.stream.chance(0.35) { Some(self.up_to(45)) } else { None };
        self.faults.push(Fault::Partition { tick, ticks, guards, one_way, flap });
    }

    fn loss(&mut self) {
        let (tick, ticks) = self.radio_fault_span();
        let chance = self.probability_up_to(MOST_LOSS);
        self.faults.push(Fault::Loss { tick, ticks, chance });
    }

    fn duplication(&mut self) {
        let (tick, ticks) = self.radio_fault_span();
        let chance = self.probability_up_to(MOST_DUPLICATION);
        self.faults.push(Fault::Duplication { tick, ticks, chance });
    }

    fn reordering(&mut self) {
        let (tick, ticks) = self.radio_fault_span();
        let delay = self.up_to(LONGEST_DELAY);
        self.faults.push(Fault::Reordering { tick, ticks, delay });
    }

    /// Draws the tick at which a fault begins. Half of the draws aim at a time when hand-overs are likely.
    fn onset(&mut self) -> Tick {
        if self.stream.chance(0.5) {
            let start = self.hand_over_starts[self.stream.below(self.hand_over_starts.len())];
            start + self.up_to(HAND_OVER_TICKS)
        } else {
            Tick(self.up_to(self.length))
        }
    }

    /// Draws the start and duration of a crash, a pause or a partition.
    fn outage(&mut self) -> (Tick, u64) {
        let longest = if self.stream.chance(0.3) { HAND_OVER_TICKS } else { LONGEST_FAULT };
        let tick = self.onset();
        let ticks = self.up_to(longest);
        let end = tick + ticks;
        if end.0 < self.length {
            self.hand_over_starts.push(end);
        }
        (tick, ticks)
    }

    /// Draws the start and duration of loss, duplication or reordering. Half of the draws span the whole window.
    fn radio_fault_span(&mut self) -> (Tick, u64) {
        if self.stream.chance(0.5) {
            return (Tick(1), self.length);
        }
        let tick = self.onset();
        let ticks = self.up_to(self.length);
        (tick, ticks)
    }

    fn guard(&mut self) -> GuardId {
        self.guards[self.stream.below(self.guards.len())].clone()
    }

    /// Draws uniformly from `1..=most`.
    fn up_to(&mut self, most: u64) -> u64 {
        1 + self.stream.below(most as usize) as u64
    }

    /// Draws a probability of at most `most`, in whole hundredths so that a printed schedule is short and exact.
    fn probability_up_to(&mut self, most: f32) -> f32 {
        self.up_to((most * 100.0).round() as u64) as f32 / 100.0
    }
}
