//! Builds each target's prior from the boxes, pictures and entrances that a scenario lists.

use posse_common::geometry::{CellBox, Point};
use posse_common::grid::Grid;
use posse_common::limits::MAX_PRIOR_REGIONS;
use posse_common::prior::Prior;
use posse_common::spec::{Invalid, count_within, within};
use posse_common::units::Metres;
use posse_scene::Setup;

use crate::file::{File, PriorPart};
use crate::lists::each;
use crate::targets;

/// A target that is expected at an entrance is expected within this distance of it.
const ENTRANCE_RADIUS: Metres = Metres(1.0);
/// The most cells in all parts together, since each guard passes over them in every round.
const MAX_COVERED_CELLS: usize = 100_000_000;

/// Boxes of cells, each with its weight.
pub type Regions = Vec<(CellBox, f32)>;
/// Turns the picture of this name into regions of a map.
pub type ReadPicture<'a> = &'a dyn Fn(&str, &Grid) -> Result<Regions, Invalid>;

/// Sets the prior of each target.
pub(crate) fn apply(file: &File, setup: &mut Setup, read_picture: ReadPicture<'_>) -> Result<(), Invalid> {
    count_within("priors", file.priors.len(), 0..=MAX_PRIOR_REGIONS * setup.targets.len())?;
    let written = file.targets.as_deref().unwrap_or_default();
    let mut by_target = vec![Regions::new(); setup.targets.len()];
    let mut covered = 0;
    each("priors", &file.priors, |part| {
        let weight = part.weight.unwrap_or(1.0);
        within("weight", weight, 0.0..=1e9)?;
        let named = part.target.as_ref().map(|name| targets::find(&setup.targets, name)).transpose();
        let named = named.map_err(|bad| bad.under("target"))?;
        let shared = regions_of(part, &setup.grid, read_picture)?;
        covered += shared.iter().map(|(cells, _)| cells.area()).sum::<usize>();
        count_within("cells in all priors", covered, 0..=MAX_COVERED_CELLS)?;
        let mut is_used = false;
        for (index, target) in setup.targets.iter().enumerate() {
            // A target's `at` is its secret starting place, and not an entrance.
            let has_entries = written.get(index).is_some_and(|target| !target.entries.is_empty());
            if named.is_some_and(|id| id.index() != index) || part.entrances && !has_entries {
                continue;
            }
            let regions =
                if part.entrances { entrances(&target.entries, &setup.grid) } else { shared.clone() };
            let total: f32 = regions.iter().map(|(_, share)| share).sum();
            by_target[index]
                .extend(regions.into_iter().map(|(cells, share)| (cells, weight * (share / total))));
            count_within("regions in one prior", by_target[index].len(), 0..=MAX_PRIOR_REGIONS)?;
            is_used = true;
        }
        if is_used { Ok(()) } else { Err(Invalid::new("the target has no `entries`").under("entrances")) }
    })?;
    for (target, regions) in setup.targets.iter_mut().zip(by_target) {
        if !regions.is_empty() && regions.iter().all(|&(_, weight)| weight == 0.0) {
            return Err(
                Invalid::new(format!("every part about `{}` has the weight 0", target.name)).under("priors")
            );
        }
        target.prior = Prior::new(regions).map_err(|bad| bad.under("priors"))?;
    }
    Ok(())
}

/// The regions of a box or a picture. Those of the entrances depend on the target, and are left out.
fn regions_of(part: &PriorPart, grid: &Grid, read_picture: ReadPicture<'_>) -> Result<Regions, Invalid> {
    match part {
        PriorPart { at: Some(at), to, picture: None, entrances: false, .. } => {
            let cells = CellBox::around(*at, 0.0)
                .union(CellBox::around(to.unwrap_or(*at), 0.0))
                .intersection(grid.bounds());
            if !cells.cells().any(|cell| grid.is_in_play(cell)) {
                return Err(Invalid::new("the box has no floor in the play area").under("at"));
            }
            Ok(vec![(cells, 1.0)])
        }
        PriorPart { at: None, to: None, picture: Some(name), entrances: false, .. } => {
            read_picture(name, grid).map_err(|bad| bad.under("picture"))
        }
        PriorPart { at: None, to: None, picture: None, entrances: true, .. } => Ok(Regions::new()),
        _ => Err(Invalid::new("give one of `at` with `to`, `picture` and `entrances = true`")),
    }
}

fn entrances(entries: &[Point], grid: &Grid) -> Regions {
    let radius = grid.scale().cells(ENTRANCE_RADIUS);
    entries.iter().map(|&entry| (CellBox::around(entry, radius).intersection(grid.bounds()), 1.0)).collect()
}
