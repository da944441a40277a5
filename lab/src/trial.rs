//! Checked runs: one, many, and the shortest schedule that still breaks a rule.

use std::any::Any;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_agent_core::Registries;
use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_common::spec::Invalid;
use posse_world_core::Setup;
use rayon::prelude::*;
use serde::Serialize;

use crate::check::{Findings, Rule, Violation};
use crate::lab::Lab;

/// Plays `setup` under the checker, until a rule is broken, the recovery has been watched or a limit is reached.
#[doc(hidden)]
pub fn trial(setup: Setup, registries: &Registries) -> Result<Findings, Invalid> {
    let mut lab = Lab::new(setup, registries.clone(), Default::default())?.checked();
    let played = catch_unwind(AssertUnwindSafe(|| {
        while !lab.referee().is_over() && !lab.findings().is_some_and(|findings| findings.is_final) {
            lab.step();
        }
    }));
    let mut findings = lab.findings().unwrap_or_default();
    if let Err(panic) = played {
        let (tick, detail) = (lab.referee().world().tick(), panic_text(&*panic).to_owned());
        findings.violation = Some(Violation { rule: Rule::Crashed, tick, detail });
    }
    Ok(findings)
}

/// What a panic that was caught said.
#[doc(hidden)]
pub fn panic_text(panic: &dyn Any) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied()).unwrap_or("a panic")
}

/// As few of the faults of `setup` as still break `rule`, found by leaving each out in turn.
#[doc(hidden)]
pub fn shortest_schedule(setup: &Setup, registries: &Registries, rule: Rule) -> Vec<Fault> {
    let mut shortest = setup.clone();
    for index in (0..setup.faults.len()).rev() {
        let mut fewer = shortest.clone();
        fewer.faults.remove(index);
        let violation = trial(fewer.clone(), registries).ok().and_then(|findings| findings.violation);
        if violation.is_some_and(|violation| violation.rule == rule) {
            shortest = fewer;
        }
    }
    shortest.faults
}

/// What many checked runs came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Campaign {
    /// The runs played.
    pub seeds: u64,
    /// Their ticks, together.
    pub ticks: u64,
    /// Their faults, together.
    pub faults: u64,
    /// The hand-overs of `move` layers that began.
    pub hand_overs: u64,
    /// Those that a fault hit while they were in progress.
    pub hand_overs_hit: u64,
    /// The runs in which a recovery is promised.
    pub recoveries_promised: u64,
    /// The runs whose recovery was watched to the end.
    pub recoveries: u64,
    /// The seeds that broke a rule, lowest first.
    pub violations: Vec<(u64, Violation)>,
}

impl Campaign {
    /// Plays a [`trial`] for each seed, on every core. `prepare` makes its set-up, or `None` to stop early.
    pub fn play<E: Send + From<Invalid>>(
        seeds: RangeInclusive<u64>,
        registries: &Registries,
        prepare: impl Fn(u64) -> Result<Option<Setup>, E> + Sync,
    ) -> Result<Self, E> {
        let play_one = |seed: u64, setup: Setup| {
            let faults = setup.faults.len() as u64;
            let Findings {
                tick: Tick(ticks),
                hand_overs,
                hand_overs_hit,
                must_recover,
                has_recovered,
                violation,
                ..
            } = trial(setup, registries)?;
            let violations = violation.map(|violation| (seed, violation)).into_iter().collect();
            Ok(Self {
                seeds: 1,
                ticks,
                faults,
                hand_overs,
                hand_overs_hit,
                recoveries_promised: must_recover.into(),
                recoveries: has_recovered.into(),
                violations,
            })
        };
        seeds
            .into_par_iter()
            .map(|seed| Some(prepare(seed).transpose()?.and_then(|setup| play_one(seed, setup))))
            .while_some()
            .try_reduce(Self::default, |earlier, later| Ok(earlier.joined(later)))
    }

    /// Why finding nothing would prove nothing, if it would.
    pub fn inconclusive(&self) -> Option<&'static str> {
        if self.hand_overs_hit == 0 && self.hand_overs > 0 && self.faults > 0 {
            return Some("no fault hit the hand-over of a `move` layer; use more seeds");
        }
        (self.recoveries == 0 && self.recoveries_promised > 0)
            .then_some("every run ended before the squad had to recover")
    }

    fn joined(self, later: Self) -> Self {
        Self {
            seeds: self.seeds + later.seeds,
            ticks: self.ticks + later.ticks,
            faults: self.faults + later.faults,
            hand_overs: self.hand_overs + later.hand_overs,
            hand_overs_hit: self.hand_overs_hit + later.hand_overs_hit,
            recoveries_promised: self.recoveries_promised + later.recoveries_promised,
            recoveries: self.recoveries + later.recoveries,
            violations: [self.violations, later.violations].concat(),
        }
    }
}
