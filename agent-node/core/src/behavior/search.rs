//! Goes where belief is plentiful, near and unclaimed, and looks where it is thickest on the way.

use posse_common::geometry::Point;
use posse_common::grid::{Grid, SectorId};
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use posse_common::team::{Comrade, Intent};
use serde::{Deserialize, Serialize};

use super::{Layer, Outlook, Proposal, Purpose, Situation, aim, saves_its_state};

/// Added to every distance, in cells, so that crumbs underfoot do not outweigh a heap next door.
const OVERHEAD: f32 = 25.0;
/// A rival must be this many times better than the present goal, so that he does not dither.
const LOYALTY: f32 = 1.5;
/// He weighs no more than this many sectors, unless none of them holds any belief.
const HORIZON: usize = 1500;
/// A sector is left to a comrade whose goal is not this many cells further from it than he is himself.
const CLAIM_REACH: f32 = 16.0;
/// Added to both distances, so that even a claimed sector is worth something.
const CLAIM_SOFTNESS: f32 = 4.0;
/// Two goals this close together are the same choice.
const SAME_GOAL: f32 = 8.0;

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
        let sectors = situation.grid.sectors();
        let heaviest = |outlook: &Outlook<'_>| outlook.masses().iter().copied().fold(0.0, f32::max);
        let most = LOYALTY * situation.outlooks.iter().map(heaviest).sum::<f32>();
        let mut from_claims = sectors.nearest_first(&self.heeded_claims(situation)).take(HORIZON).peekable();
        let (mut claimed, mut best) = (vec![f32::INFINITY; sectors.count()], None::<(SectorId, f32)>);
        for (rank, (sector, distance)) in sectors.nearest_first(&[here]).enumerate() {
            if best.is_some_and(|(_, worth)| rank >= HORIZON || most / (distance + OVERHEAD) <= worth) {
                break;
            }
            while let Some((near, theirs)) =
                from_claims.next_if(|&(_, theirs)| theirs < distance + CLAIM_REACH)
            {
                claimed[near] = theirs;
            }
            let loyalty = if self.state.is_some_and(|goal| goal.sector == sector) { LOYALTY } else { 1.0 };
            let his_share =
                ((claimed[sector] + CLAIM_SOFTNESS) / (distance + CLAIM_REACH + CLAIM_SOFTNESS)).min(1.0);
            let worth = loyalty * his_share * his_share * mass(sector) / (distance + OVERHEAD);
            if worth > best.map_or(0.0, |(_, worth)| worth) {
                best = Some((sector, worth));
            }
        }
        let (sector, _) = best?;
        let heaviest =
            situation.outlooks.iter().max_by(|a, b| a.masses()[sector].total_cmp(&b.masses()[sector]))?;
        Some(Goal { sector, point: heaviest.centre_of(sector)?, chosen: situation.tick })
    }

    /// The sectors of the goals that comrades have claimed. Of two who chose alike, only the further heeds the other,
    /// or both would give way.
    fn heeded_claims(&self, situation: &Situation<'_>) -> Vec<SectorId> {
        let is_his_own = |comrade: &Comrade<'_>, goal: Point| {
            self.state.is_some_and(|mine| mine.point.distance(goal) < SAME_GOAL)
                && (situation.pose.position.distance(goal), situation.me)
                    < (comrade.position.distance(goal), comrade.id)
        };
        let heeded = situation.claims(Intent::Search).filter(|&(comrade, goal)| !is_his_own(comrade, goal));
        heeded.filter_map(|(_, goal)| situation.grid.sector_at(goal.cell())).collect()
    }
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
        let holds = |goal: Goal| {
            situation.tick.since(goal.chosen) < self.commit
                && !situation.is_at(goal.point)
                && situation.can_reach(goal.point)
        };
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
