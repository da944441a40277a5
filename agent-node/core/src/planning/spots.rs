//! Chooses the next spot that a guard looks at near a stimulus: one where the belief is, and where its peers are not.

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::DistanceField;
use posse_common::particles::Particles;
use posse_common::random::Stream;
use posse_common::team::Intent;

use crate::constants::{SAME_GOAL, SAME_SPOT};
use crate::perception::Situation;

/// The spots that are drawn from the belief.
const FROM_BELIEF: usize = 12;
/// The spots that are drawn at random, for when the belief offers none.
const AT_RANDOM: usize = 24;
/// What a cell of walking costs, where a cell of distance from the nearest peer's claim gains 1.
const WALKING_COST: f32 = 0.2;

/// A spot within a walk of `radius` cells from `centre`, if there is one besides those where guards already are.
pub(crate) fn next_spot(
    situation: &Situation<'_>,
    centre: Point,
    radius: f32,
    stream: &mut Stream,
) -> Option<Point> {
    let here = situation.pose.position;
    let walks = DistanceField::on_foot(situation.grid, centre.cell(), radius);
    let claims: Vec<Point> = situation.claims(Intent::Search).map(|(_, goal)| goal).collect();
    let spacing = |spot: Point| {
        claims.iter().map(|goal| goal.distance(spot)).fold(situation.cells(SAME_GOAL), f32::min)
    };
    let is_eligible = |spot: Point| {
        walks.distance(spot.cell()) <= radius
            && spacing(spot).min(here.distance(spot)) > situation.cells(SAME_SPOT)
            && situation.may_go_to(spot)
    };
    let around = situation
        .outlooks
        .iter()
        .flat_map(|outlook| outlook.particles().within(CellBox::around(centre, radius)));
    let likely: Particles = around.filter(|&(spot, _)| is_eligible(spot)).collect();
    let mut spots: Vec<Point> = likely.resampled(FROM_BELIEF, stream).iter().map(|(spot, _)| spot).collect();
    if spots.is_empty() {
        let drawn =
            (0..AT_RANDOM).map(|_| centre.offset(360.0 * stream.uniform(), radius * stream.uniform().sqrt()));
        spots = drawn.filter(|&spot| is_eligible(spot)).collect();
    }
    let score = |spot: &Point| spacing(*spot) - WALKING_COST * here.distance(*spot);
    spots
        .into_iter()
        .max_by(|one, other| score(one).total_cmp(&score(other)))
        .map(|spot| spot.cell().centre())
}
