//! Greedy utility-based search: the guard goes to the sector with the highest
//! utility = share² · probability / (distance + offset), where the share falls near a teammate's claim.

use std::borrow::Cow;

use posse_common::geometry::Point;
use posse_common::grid::SectorId;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, NoParams, parse, parse_params};
use posse_common::team::{Comrade, Intent};
use serde_json::{Value, json};

use crate::constants::{CLAIM_REACH, CLAIM_SOFTNESS, SAME_GOAL, SAME_SPOT, SEARCH_DISTANCE_OFFSET};
use crate::perception::{Outlook, Situation};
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
        let masses: Vec<Cow<'_, [f32]>> = situation
            .outlooks
            .iter()
            .map(|outlook| searchable_masses(outlook, situation, watching_worth))
            .collect();
        let largest_mass = |masses: &Cow<'_, [f32]>| masses.iter().copied().fold(0.0, f32::max);
        let mass_bound = HYSTERESIS * masses.iter().map(largest_mass).sum::<f32>();
        let mut from_claims = sectors.nearest_first(&self.claimed_sectors(situation)).take(budget).peekable();
        let mut claim_distances = vec![f32::INFINITY; sectors.count()];
        let mut best: Option<(SectorId, f32)> = None;
        for (rank, (sector, distance)) in sectors.nearest_first(&[here]).enumerate() {
            if best.is_some_and(|(_, utility)| rank >= budget || mass_bound / (distance + offset) <= utility)
            {
                break;
            }
            while let Some((near, from_claim)) =
                from_claims.next_if(|&(_, from_claim)| from_claim < distance + claim_reach)
            {
                claim_distances[near] = from_claim;
            }
            let bonus =
                if self.goal.is_some_and(|(present, _)| present == sector) { HYSTERESIS } else { 1.0 };
            let share = ((claim_distances[sector] + softness) / (distance + claim_reach + softness)).min(1.0);
            let mass: f32 = masses.iter().map(|masses| masses[sector]).sum();
            let utility = bonus * share * share * mass / (distance + offset);
            if utility > best.map_or(0.0, |(_, utility)| utility) {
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
) -> Cow<'a, [f32]> {
    let mut masses = Cow::from(outlook.masses());
    if situation.reachability.has_barriers() {
        let masses = masses.to_mut();
        masses.fill(0.0);
        for (point, weight) in outlook.particles().iter() {
            if let Some(sector) = situation.grid.sector_at(point.cell()) {
                masses[sector] +=
                    if situation.reachability.can_search(point) { weight } else { watching_worth * weight };
            }
        }
    }
    masses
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
