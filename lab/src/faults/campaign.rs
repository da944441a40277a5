//! Checked runs of many seeds, on every core.

use std::ops::RangeInclusive;

use posse_agent_core::Registries;
use posse_common::ids::Tick;
use posse_common::spec::Invalid;
use posse_world_core::Setup;
use rayon::prelude::*;
use serde::Serialize;

use super::checked_run::checked_run;
use crate::check::{Findings, Violation};

/// The totals of many checked runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Campaign {
    /// The number of runs played.
    pub seeds: u64,
    /// The ticks of all runs.
    pub ticks: u64,
    /// The faults of all runs.
    pub faults: u64,
    /// The hand-overs of `move` layers that began.
    pub hand_overs: u64,
    /// The hand-overs that a fault hit while they were in progress.
    pub hand_overs_hit: u64,
    /// The runs in which a recovery is promised.
    pub recoveries_promised: u64,
    /// The runs whose recovery was watched to the end.
    pub recoveries: u64,
    /// The seeds that broke a rule, lowest first.
    pub violations: Vec<(u64, Violation)>,
}

impl Campaign {
    /// Plays a [`checked_run`] for each seed, on every core. `prepare` makes its set-up, or `None` to stop early.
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
            } = checked_run(setup, registries)?;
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

    /// Why the absence of violations would prove nothing, if the runs exercised too little.
    pub fn inconclusive(&self) -> Option<&'static str> {
        if self.hand_overs_hit == 0 && self.hand_overs > 0 && self.faults > 0 {
            return Some("no fault hit the hand-over of a `move` layer; use more seeds");
        }
        if self.recoveries == 0 && self.recoveries_promised > 0 {
            return Some("every run ended before the squad had to recover");
        }
        None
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
