//! A schedule of faults drawn from a run's seed.
//!
//! Each seed leaves out about half of the kinds, since a run in which everything goes wrong at once soon
//! reaches a state in which the checker must excuse nearly anything.

use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Tick};
use posse_common::random::Stream;
use posse_world_core::Setup;

/// Faults begin within a generator of this many ticks.
const STORM_TICKS: std::ops::Range<u64> = 30..300;
/// Long enough for a silence to be noticed, and for a frozen guard to be given up.
const LONGEST_FAULT: u64 = 150;
/// Layers change hands within this many ticks of a start, a restart or a reunion.
const HAND_OVER_TICKS: u64 = 12;
const MOST_LOSS: f32 = 0.3;
const MOST_DUPLICATION: f32 = 0.5;
const LONGEST_DELAY: u64 = 20;

/// The faults that the seed of `setup` chooses for its squad, in order.
pub fn chaos(setup: &Setup) -> Vec<Fault> {
    let mut stream = setup.seed.stream("chaos");
    let length = STORM_TICKS.start + stream.below((STORM_TICKS.end - STORM_TICKS.start) as usize) as u64;
    let guards = setup.guards.iter().map(|guard| guard.id.clone()).collect();
    let mut generator =
        ChaosGenerator { stream, length, guards, upheavals: vec![Tick(0)], faults: Vec::new() };
    // Each kind, with the most of it in one generator.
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
            (0..count).for_each(|_| add(&mut generator));
        }
    }
    generator.faults.sort_by_key(Fault::span);
    generator.faults
}

struct ChaosGenerator {
    stream: Stream,
    length: u64,
    guards: Vec<GuardId>,
    /// When layers are likely to begin to move.
    upheavals: Vec<Tick>,
    faults: Vec<Fault>,
}

impl ChaosGenerator {
    fn crash(&mut self) {
        let (guard, (tick, ticks)) = (self.guard(), self.outage());
        let (is_at_once, is_for_good) = (self.stream.chance(0.3), self.stream.chance(0.25));
        if !is_at_once {
            self.faults.push(Fault::Kill { tick, guard: guard.clone() });
        }
        if is_at_once || !is_for_good {
            let tick = if is_at_once { tick } else { tick + ticks };
            self.faults.push(Fault::Restart { tick, guard, blank: self.stream.chance(0.4) });
        }
    }

    fn pause(&mut self) {
        let (guard, (tick, ticks)) = (self.guard(), self.outage());
        self.faults.push(Fault::Pause { tick, ticks, guard });
    }

    fn partition(&mut self) {
        let (tick, ticks) = self.outage();
        let mut guards: Vec<GuardId> =
            (0..self.up_to(self.guards.len() as u64)).map(|_| self.guard()).collect();
        guards.sort();
        guards.dedup();
        let (one_way, flap) = (self.stream.chance(0.35), self.stream.chance(0.35).then(|| self.up_to(45)));
        self.faults.push(Fault::Partition { tick, ticks, guards, one_way, flap });
    }

    fn loss(&mut self) {
        let ((tick, ticks), chance) = (self.spell(), self.share_of(MOST_LOSS));
        self.faults.push(Fault::Loss { tick, ticks, chance });
    }

    fn duplication(&mut self) {
        let ((tick, ticks), chance) = (self.spell(), self.share_of(MOST_DUPLICATION));
        self.faults.push(Fault::Duplication { tick, ticks, chance });
    }

    fn reordering(&mut self) {
        let ((tick, ticks), delay) = (self.spell(), self.up_to(LONGEST_DELAY));
        self.faults.push(Fault::Reordering { tick, ticks, delay });
    }

    /// Half of all faults are aimed at a time when layers move.
    fn onset(&mut self) -> Tick {
        match self.stream.chance(0.5) {
            true => self.upheavals[self.stream.below(self.upheavals.len())] + self.up_to(HAND_OVER_TICKS),
            false => Tick(self.up_to(self.length)),
        }
    }

    fn outage(&mut self) -> (Tick, u64) {
        let longest = if self.stream.chance(0.3) { HAND_OVER_TICKS } else { LONGEST_FAULT };
        let (tick, ticks) = (self.onset(), self.up_to(longest));
        self.upheavals.extend([tick + ticks].into_iter().filter(|end| end.0 < self.length));
        (tick, ticks)
    }

    /// Trouble on the radio often lasts for the whole generator.
    fn spell(&mut self) -> (Tick, u64) {
        if self.stream.chance(0.5) { (Tick(1), self.length) } else { (self.onset(), self.up_to(self.length)) }
    }

    fn guard(&mut self) -> GuardId {
        self.guards[self.stream.below(self.guards.len())].clone()
    }

    fn up_to(&mut self, most: u64) -> u64 {
        1 + self.stream.below(most as usize) as u64
    }

    /// In whole hundredths, so that a printed schedule is short and exact.
    fn share_of(&mut self, most: f32) -> f32 {
        self.up_to((most * 100.0).round() as u64) as f32 / 100.0
    }
}
