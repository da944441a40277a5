//! Goes where belief is plentiful, near and unclaimed, and looks where it is thickest on the way.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::{Grid, SectorId};
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use posse_common::team::Intent;
use serde::{Deserialize, Serialize};

use super::{Layer, Proposal, Purpose, Situation, aim, saves_its_state};

/// Added to every distance, in cells, so that crumbs underfoot do not outweigh a heap next door.
const OVERHEAD: f32 = 12.0;
/// A rival must be this many times better than the present goal, so that he does not dither.
const LOYALTY: f32 = 1.5;
/// He weighs at least this many sectors, and goes on until he has met one that holds some belief.
const HORIZON: usize = 1500;
/// A claim discounts belief within this many cells' walk of its goal.
const CLAIM_RADIUS: f32 = 20.0;
/// The share of belief that still counts at the goal itself.
const CLAIMED_WORTH: f32 = 0.1;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Search {
    /// The ticks that he sticks to a goal before he thinks again.
    commit: u64,
    #[serde(skip)]
    state: Option<Goal>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Goal {
    sector: SectorId,
    point: Point,
    chosen: Tick,
}

impl Default for Search {
    fn default() -> Self {
        Self { commit: 5, state: None }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let search: Search = parse_params(params)?;
    within("commit", search.commit, 1..=1_000_000)?;
    Ok(Box::new(search))
}

impl Search {
    fn choose(&self, situation: &Situation<'_>) -> Option<Goal> {
        let here = situation.grid.sector_at(situation.pose.position.cell())?;
        let mass =
            |sector: SectorId| situation.outlooks.iter().map(|outlook| outlook.masses()[sector]).sum::<f32>();
        let (discounts, mut best) = (discounts(situation), None::<(SectorId, f32)>);
        for (rank, (sector, distance)) in situation.grid.sectors().nearest_first(&[here]).enumerate() {
            if rank >= HORIZON && best.is_some() {
                break;
            }
            let loyalty = if self.state.is_some_and(|goal| goal.sector == sector) { LOYALTY } else { 1.0 };
            let worth =
                loyalty * discounts.get(&sector).unwrap_or(&1.0) * mass(sector) / (distance + OVERHEAD);
            if worth > best.map_or(0.0, |(_, worth)| worth) {
                best = Some((sector, worth));
            }
        }
        let (sector, _) = best?;
        let heaviest =
            situation.outlooks.iter().max_by(|a, b| a.masses()[sector].total_cmp(&b.masses()[sector]))?;
        Some(Goal { sector, point: heaviest.centre_of(sector)?, chosen: situation.tick })
    }
}

/// What is left of the worth of each sector near a comrade's goal. He heeds only a comrade who is nearer to
/// that goal than he is, or two who chose alike would both give way.
fn discounts(situation: &Situation<'_>) -> BTreeMap<SectorId, f32> {
    let (grid, mut discounts) = (situation.grid, BTreeMap::new());
    for (comrade, goal) in situation.claims(Intent::Search) {
        if (comrade.position.distance(goal), comrade.id)
            > (situation.pose.position.distance(goal), situation.me)
        {
            continue;
        }
        let around = grid.sectors().nearest_first(grid.sector_at(goal.cell()).as_slice());
        for (sector, distance) in around.take_while(|&(_, distance)| distance < CLAIM_RADIUS) {
            *discounts.entry(sector).or_insert(1.0) *=
                CLAIMED_WORTH + (1.0 - CLAIMED_WORTH) * distance / CLAIM_RADIUS;
        }
    }
    discounts
}

impl Layer for Search {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let mut proposal = Proposal::new("no belief is within reach");
        if free.contains(&Effector::Gaze)
            && let Some(heading) = aim::best_heading(situation)
        {
            proposal = Proposal::new("looking where belief is thickest").face(heading);
        }
        if !free.contains(&Effector::Legs) {
            return proposal;
        }
        if let Some(place) = situation.errand {
            return Proposal { reason: "looking for a silent comrade", ..proposal.walk_to(place) };
        }
        let holds =
            |goal: Goal| situation.tick.since(goal.chosen) < self.commit && !situation.is_at(goal.point);
        if !self.state.is_some_and(holds) {
            self.state = self.choose(situation);
        }
        let Some(goal) = self.state else { return proposal };
        Proposal { reason: "searching", ..proposal.walk_to(goal.point).claiming(Intent::Search) }
    }

    fn on_suppressed(&mut self) {
        self.state = None;
    }

    fn purpose(&self) -> Purpose {
        Purpose::Pastime
    }

    fn answers_silence(&self) -> bool {
        true
    }

    saves_its_state!();
}
