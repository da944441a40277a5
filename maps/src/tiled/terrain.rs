//! Builds a map's terrain from its wall rules, and decides between rules that disagree.

use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use super::item::LayerItem;
use super::level::Level;
use super::rasterize::rasterize;
use super::walls::WallRules;
use crate::lenient;
use crate::raster::{Raster, terrain_from};

/// Returns the terrain with any warnings. `walls` is left holding the rules that were applied.
pub(super) fn build(level: &Level, walls: &mut WallRules) -> Result<(Raster, Vec<String>), Invalid> {
    let (mut raster, mut warnings) = draw_with_likely_rules(level, walls)?;
    if walls.names_floor() {
        warnings.extend(block_all_but_floor(level, walls, &mut raster)?);
    }
    Ok((raster, warnings))
}

fn draw(level: &Level, walls: &WallRules) -> Result<(Raster, Vec<String>), Invalid> {
    rasterize(level, &|item| terrain_of(item, walls))
}

/// The terrain of a tile or an object, or `None` if the item is no wall and has no `occlusion` property.
fn terrain_of(item: &LayerItem<'_>, walls: &WallRules) -> Result<Option<Terrain>, Invalid> {
    if item.is_text {
        return Ok(None);
    }
    let is_wall = walls.is_wall(item);
    let Some(given) = item.property("occlusion") else { return Ok(is_wall.then_some(Terrain::WALL)) };
    match lenient::number(given).filter(|share| (0.0..=1.0).contains(share)) {
        Some(share) => Ok(Some(terrain_from(is_wall, (100.0 * share).round() as u8))),
        None => {
            Err(Invalid::new(format!("the property `occlusion` must be a number from 0 to 1, not {given}")))
        }
    }
}

/// Draws the walls, adding the skipped likely rules if the sure rules miss over half of the likely walls.
///
/// Sure rules that cover so little only add to the walls, as a solid crate does to a layer of walls. Otherwise the
/// likely rules match only the artwork.
fn draw_with_likely_rules(level: &Level, walls: &mut WallRules) -> Result<(Raster, Vec<String>), Invalid> {
    let (raster, mut warnings) = draw(level, walls)?;
    let Some(likely) = walls.only_skipped() else { return Ok((raster, warnings)) };
    let (likely_raster, _) = draw(level, &likely)?;
    let mut likely_walls = 0_usize;
    let mut uncovered = 0_usize;
    for (by_likely, by_sure) in likely_raster.terrain.iter().zip(&raster.terrain) {
        if !by_likely.is_walkable() {
            likely_walls += 1;
            uncovered += usize::from(by_sure.is_walkable());
        }
    }
    if 2 * uncovered > likely_walls {
        walls.enable_skipped();
        return draw(level, walls);
    }
    if uncovered > 0 {
        let sure = walls.without_floor();
        warnings.push(format!(
            "{uncovered} cells of {likely} are not marked by {sure}, and are floor; --walls can name both"
        ));
    }
    Ok((raster, warnings))
}

/// Makes a wall of every open cell that no floor rule covers. Returns a warning if other rules disagree.
///
/// In a map whose walls are marked too, a little marked floor is an exception such as a bridge, and not all of the
/// floor. The floor rules are then dropped, unless the user named them.
fn block_all_but_floor(
    level: &Level,
    walls: &mut WallRules,
    raster: &mut Raster,
) -> Result<Option<String>, Invalid> {
    // Any terrain that is neither floor nor blocked serves to record the whole outline of an item.
    let covered = Terrain::foliage(100);
    let (floor, _) = rasterize(level, &|item| Ok(walls.is_floor(item).then_some(covered)))?;
    let open = || raster.terrain.iter().zip(&floor.terrain).filter(|(cell, _)| cell.is_walkable());
    let marked = open().filter(|&(_, &floor)| floor == covered).count();
    let unmarked = open().count() - marked;
    let blocked = raster.terrain.len() - marked - unmarked;
    let is_disputed = !walls.are_named && blocked > 0 && unmarked > 0;
    let floor_rules = walls.describe_floor();
    if is_disputed && (marked < blocked.min(unmarked) || 4 * marked < unmarked) {
        walls.drop_floor();
        return Ok(Some(format!(
            "only {marked} open cells have {floor_rules}, so the {unmarked} other open cells are floor too"
        )));
    }
    for (cell, &floor) in raster.terrain.iter_mut().zip(&floor.terrain) {
        if floor != covered && cell.is_walkable() {
            *cell = Terrain::WALL;
        }
    }
    Ok(is_disputed.then(|| {
        let others = walls.without_floor();
        format!("{unmarked} cells have neither {floor_rules} nor {others}, and are walls")
    }))
}
