//! Interception: the first point of a target's expected course that the guard can reach before the target does.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::grid::{SectorId, Sectors};
use posse_common::motion::Course;

use crate::constants::INTERCEPTION_RANGE;
use crate::perception::Situation;

/// Where the guard should go to meet a target on `course`. A guard that can beat the target to no point goes to the end
/// of the course, where the target may stay. Returns `None` if that is too far away.
pub(crate) fn interception_point(situation: &Situation<'_>, course: &Course) -> Option<Point> {
    let (grid, here) = (situation.grid, situation.pose.position);
    let range = situation.cells(INTERCEPTION_RANGE);
    let start = [grid.sector_at(here.cell())?];
    let by_sector: BTreeMap<SectorId, f32> =
        grid.sectors().nearest_first(&start).take_while(|&(_, distance)| distance <= range).collect();
    // Distances between the centres of sectors are too long by up to a block.
    let block = Sectors::side_at(grid.scale()) as f32;
    let walk_to = |point: Point| {
        let between_centres = by_sector.get(&grid.sector_at(point.cell())?)?;
        Some((between_centres - block).max(here.distance(point)))
    };
    let mut travelled = 0.0;
    for leg in course.points.windows(2) {
        travelled += leg[0].distance(leg[1]);
        if walk_to(leg[1])
            .is_some_and(|distance| distance * course.speed <= travelled * situation.body.top_speed())
        {
            return Some(leg[1]);
        }
    }
    course.points.last().copied().filter(|&end| walk_to(end).is_some())
}
