//! Greedy utility-based search: the guard goes to the sector with the highest
//! utility = share² · probability / (distance + offset), where the share falls near a teammate's claim.

use std::borrow::Cow;

use posse_common::geometry::Point;
use posse_common::grid::{SectorId, SectorMasses};
use posse_common::random::Stream;
use posse_common::spec::{Invalid, NoParams, parse, parse_params};
use posse_common::team::{Comrade, Intent};
use serde_json::{Value, json};

use crate::constants::{CLAIM_REACH, CLAIM_SOFTNESS, SAME_GOAL, SAME_SPOT, SEARCH_DISTANCE_OFFSET};
use crate::perception::{Outlook, Situation};
use crate::planning::claim_distances::ClaimDistances;
use crate::planning::{PlanStatus, PlannerRegistry, SearchPlanner};

/// Another sector must be this many times better than the present goal's, so that the guard does not dither.
const HYSTERESIS: f32 = 1.5;

/// What belief in a vent or a locked room is worth, since a guard can only watch the way out.
const WATCHING_WORTH: f32 = 0.15;

#[derive(Debug, Default)]
struct Greedy {
    /// The present goal, with its sector.
    goal: Option<(SectorId, Point)>,
}

pub(super) fn register(registry: &mut PlannerRegistry) {
    registry
        .register("greedy", |params| parse_params(params).map(|NoParams {}| Box::new(Greedy::default()) as _))
        .describe::<NoParams>("Goes where belief is plentiful, near and unclaimed");
}

impl Greedy {
    /// Weighs sectors nearest first, until none further off could win. It goes past `budget` only while all are empty.
    fn best_sector(&self, situation: &Situation<'_>, budget: usize, watching_worth: f32) -> Option<SectorId> {
        let sectors = situation.grid.sectors();
        let here = situation.grid.sector_at(situation.pose.position.cell())?;
        let offset = situation.cells(SEARCH_DISTANCE_OFFSET);
        let claim_reach = situation.cells(CLAIM_REACH);
        let softness = situation.cells(CLAIM_SOFTNESS);
        let masses: Vec<Cow<'_, SectorMasses>> = situation
            .outlooks
            .iter()
            .map(|outlook| searchable_masses(outlook, situation, watching_worth))
            .collect();
        let worth = |sector: SectorId| {
            let bonus =
                if self.goal.is_some_and(|(present, _)| present == sector) { HYSTERESIS } else { 1.0 };
            (bonus, masses.iter().map(|masses| masses[sector]).sum::<f32>())
        };
        let largest_masses = masses.iter().filter_map(|masses| masses.heaviest()).map(|(_, mass)| mass);
        let goal_worth = self.goal.map_or(0.0, |(present, _)| HYSTERESIS * worth(present).1);
        let mass_bound = goal_worth.max(largest_masses.sum());
        let mut from_claims = ClaimDistances::new(sectors, self.claimed_sectors(situation), budget);
        let mut best: Option<(SectorId, f32)> = None;
        for (rank, (sector, distance)) in sectors.nearest_first(&[here]).enumerate() {
            if best.is_some_and(|(_, utility)| rank >= budget || mass_bound / (distance + offset) <= utility)
            {
                break;
            }
            let (bonus, mass) = worth(sector);
            let to_beat = best.map_or(0.0, |(_, utility)| utility);
            // No share is above 1, and finding one is most of the work.
            if bonus * mass / (distance + offset) <= to_beat {
                continue;
            }
            let from_claim = from_claims.below(sector, distance + claim_reach);
            let share = from_claim
                .map_or(1.0, |from_claim| (from_claim + softness) / (distance + claim_reach + softness));
            let utility = bonus * share * share * mass / (distance + offset);
            if utility > to_beat {
                best = Some((sector, utility));
            }
        }
        best.map(|(sector, _)| sector)
    }

    /// The sectors of the goals that teammates have claimed. Of two guards with the same goal only the further gives way,
    /// or both would.
    fn claimed_sectors(&self, situation: &Situation<'_>) -> Vec<SectorId> {
        let is_own = |comrade: &Comrade<'_>, goal: Point| {
            self.goal.is_some_and(|(_, own)| own.distance(goal) < situation.cells(SAME_GOAL))
                && (situation.pose.position.distance(goal), situation.me)
                    < (comrade.position.distance(goal), comrade.id)
        };
        let claims = situation.claims(Intent::Search).filter(|&(comrade, goal)| !is_own(comrade, goal));
        claims.filter_map(|(_, goal)| situation.grid.sector_at(goal.cell())).collect()
    }
}

/// The belief in each sector, with what the guard could only wait for discounted.
fn searchable_masses<'a>(
    outlook: &'a Outlook<'_>,
    situation: &Situation<'_>,
    watching_worth: f32,
) -> Cow<'a, SectorMasses> {
    if !situation.reachability.has_barriers() {
        return Cow::Borrowed(outlook.masses());
    }
    let particles = outlook.particles();
    let discount = |(point, weight)| {
        if situation.reachability.can_search(point) { weight } else { watching_worth * weight }
    };
    let weights: Vec<f32> = particles.iter().map(discount).collect();
    Cow::Owned(situation.grid.mass_by_sector(particles.xs(), particles.ys(), &weights))
}

/// The middle of the sector's mass, under the belief that has most there.
fn centre_of(sector: SectorId, situation: &Situation<'_>) -> Option<Point> {
    let heaviest =
        situation.outlooks.iter().max_by(|a, b| a.masses()[sector].total_cmp(&b.masses()[sector]))?;
    heaviest.centre_of(sector)
}

impl SearchPlanner for Greedy {
    fn plan(&mut self, situation: &Situation<'_>, budget: usize, _: &mut Stream) -> PlanStatus {
        let choose = |watching_worth| {
            let sector = self.best_sector(situation, budget, watching_worth)?;
            let place = centre_of(sector, situation)?;
            let goal = situation.approach(place)?;
            // A claim on a way out may be far from the belief behind it, so the shares do not keep two guards from one.
            let is_taken = goal != place
                && situation.is_left_to_a_peer(goal, Intent::Search, situation.cells(SAME_SPOT));
            (!is_taken).then_some((sector, goal))
        };
        self.goal =
            choose(WATCHING_WORTH).or_else(|| situation.reachability.has_barriers().then(|| choose(0.0))?);
        self.goal.map_or(PlanStatus::NoGoal, |(_, point)| PlanStatus::Goal(point))
    }

    fn reset(&mut self) {
        self.goal = None;
    }

    fn save(&self) -> Value {
        json!(self.goal)
    }

    fn restore(&mut self, state: Value) -> Result<(), Invalid> {
        self.goal = parse(state)?;
        Ok(())
    }
}
