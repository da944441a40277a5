//! Finds the walls that are only art, because another layer has the level's collision data.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::spec::Invalid;

use super::feature::Feature;
use super::meaning::Meaning;
use super::project::{LayerKind, Level};
use super::rasterize::{Canvas, cell_size};
use crate::names;

/// A layer's name, and whether its walls are meant or its see-through barriers.
type Part<'a> = (&'a str, bool);

/// How many cells a [`Part`] has, and how many of those have some collision data.
#[derive(Default)]
struct Overlap {
    cells: usize,
    covered: usize,
}

/// Makes every feature that is only art [`Meaning::Ignored`], and returns warnings about the walls that this removes.
pub(super) fn ignore_art(features: &mut [Feature<'_>], level: &Level) -> Result<Vec<String>, Invalid> {
    ignore_wall_tiles(features);
    let mut art = BTreeSet::new();
    let mut warnings = Vec::new();
    for (part @ (layer, _), Overlap { cells, covered }) in overlaps(features, level)? {
        // With less in common, the two layers mark different things, such as the walls and the furniture.
        if 2 * covered < cells {
            continue;
        }
        art.insert(part);
        if covered < cells {
            warnings.push(format!(
                "the layer `{layer}` is taken for art, and {} of its cells have no collision data; --walls can name \
                 both layers",
                cells - covered
            ));
        }
    }
    for feature in features.iter_mut().filter(|feature| may_be_art(feature) && art.contains(&part(feature))) {
        ignore(feature);
    }
    Ok(warnings)
}

/// Ignores the tile layers that are named for walls, if an IntGrid layer has walls. Such tiles also show the walls'
/// faces and shadows, on cells that are walkable.
fn ignore_wall_tiles(features: &mut [Feature<'_>]) {
    if features.iter().any(|feature| feature.layer.kind == LayerKind::IntGrid && feature.meaning.is_wall()) {
        let tiles = features.iter_mut().filter(|feature| feature.layer.kind == LayerKind::Tiles);
        tiles.filter(|feature| may_be_art(feature)).for_each(ignore);
    }
}

/// Compares each part that may be art with the collision data. The result is empty if the level has none.
fn overlaps<'a>(features: &[Feature<'a>], level: &Level) -> Result<BTreeMap<Part<'a>, Overlap>, Invalid> {
    let collision: Vec<_> = features.iter().filter(|feature| is_collision(feature)).collect();
    let others: Vec<_> = features.iter().filter(|feature| may_be_art(feature)).collect();
    let mut overlaps: BTreeMap<Part<'a>, Overlap> = BTreeMap::new();
    let both = [&collision[..], &others].concat();
    let Some(cell_size) = cell_size(both.iter().copied()) else { return Ok(overlaps) };
    if collision.is_empty() || others.is_empty() {
        return Ok(overlaps);
    }
    let mut canvas = Canvas::new(level, cell_size)?;
    canvas.check_work(&both)?;
    canvas.paint(&collision);
    for feature in others {
        let overlap = overlaps.entry(part(feature)).or_default();
        overlap.cells += feature.count();
        overlap.covered += feature.rectangles().filter(|&cell| canvas.blocks_part_of(cell)).count();
    }
    Ok(overlaps)
}

fn is_collision(feature: &Feature<'_>) -> bool {
    feature.meaning.is_blocking() && names::is_collision(&feature.full_name())
}

fn may_be_art(feature: &Feature<'_>) -> bool {
    feature.meaning.is_blocking() && feature.is_on_grid() && !is_collision(feature)
}

fn part<'a>(feature: &Feature<'a>) -> Part<'a> {
    (&feature.layer.name, feature.meaning.is_wall())
}

fn ignore(feature: &mut Feature<'_>) {
    feature.meaning = Meaning::Ignored;
    feature.is_guess = false;
}
