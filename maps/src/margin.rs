//! Tells the empty margin round a building from open ground that is part of the level.
//!
//! A candidate margin is the connected areas along the map's edge or, in a scan, the [`exterior`]. The candidate is
//! accepted if the floor that is left looks like a building, and the candidate holds little else.

use crate::components::{BACKGROUND, Components};
use crate::distance::{self, Beyond};
use crate::exterior;
use crate::mask::Mask;
use crate::scale::Scale;

/// The largest obstacle that is scan noise, in square metres.
const SPECKLE_AREA: f64 = 0.02;
/// The least ratio of a margin's length along the map's edge to its length along walls.
const MIN_EDGE_TO_WALL: f64 = 1.0 / 3.0;
/// The least share of the map's edge that lies in a sealed margin.
const MIN_EDGE_SHARE: f64 = 0.25;
/// The least floor, in square metres, that makes an obstacle a building.
const MIN_ROOM_AREA: f64 = 4.0;
/// The least ratio of the inside's walls to the margin's, by length. A street map has far more outside.
const MIN_WALL_RATIO: f64 = 0.4;
/// The greatest ratio of the obstacles in the margin to the inside's walls, by length.
const MAX_OBSTACLE_RATIO: f64 = 0.25;
/// A building with less floor than this, in square metres, may be a hut in a field.
const HUT_AREA: f64 = 50.0;
/// The same, for a building that has inner walls.
const DIVIDED_HUT_AREA: f64 = 12.0;
/// The greatest ratio of a hut's floor to the field's.
const MAX_HUT_RATIO: f64 = 0.25;
/// The greatest share of a building's outline that is gaps, if its walls are thin.
const MAX_GAP_SHARE: f64 = 0.3;
/// The same if its walls are thick, and might be a group of solid obstacles.
const MAX_GAP_SHARE_IF_THICK: f64 = 0.08;
/// The greatest thickness of a thin wall, in metres.
const THIN_WALL: f64 = 0.5;
/// The least share of an outline that is thin walls or gaps, for its walls to count as thin.
const MIN_THIN_SHARE: f64 = 0.7;
/// The least share of a building's reachable floor that stays connected without the margin. Rows of shelves keep less.
const MIN_CONNECTED_SHARE: f64 = 0.8;
/// The least width, in metres, of a building that has gaps and no inner walls. An aisle is narrower.
const MIN_BUILDING_WIDTH: f64 = 2.5;

/// A building's floor and the margin round it.
#[derive(Debug)]
pub(crate) struct Building {
    pub(crate) inside: Mask,
    pub(crate) margin: Mask,
}

/// Finds the largest building that stands in a margin. Only the outer wall of a scan may have gaps.
pub(crate) fn find(floor: &Mask, scale: Scale, is_scan: bool) -> Option<Building> {
    if !floor.edge().into_iter().any(|index| floor.cells[index]) {
        return None;
    }
    let clean = without_speckle(floor, scale);
    let sealed = areas_along_edge(&clean).and_then(|margin| Candidate::new(&clean, margin, scale));
    let sealed = sealed.filter(Candidate::is_building);
    // A margin with more wall than the inside may include rooms, which it reaches through gaps.
    let is_settled = sealed.as_ref().is_some_and(|sealed| sealed.margin_length <= sealed.inside_length);
    let exterior = if is_scan && !is_settled { exterior::find(&clean, scale) } else { None };
    let with_gaps = exterior.and_then(|margin| Candidate::new(&clean, margin, scale));
    let with_gaps = with_gaps.filter(|candidate| candidate.gap_length > 0 && candidate.is_building());
    Some(with_gaps.or(sealed)?.into_building(floor))
}

fn without_speckle(floor: &Mask, scale: Scale) -> Mask {
    let largest = scale.area(SPECKLE_AREA);
    if largest == 0 {
        return floor.clone();
    }
    let obstacles = Components::with_diagonals(&floor.inverted());
    floor.select(|index| obstacles.sizes[obstacles.label(index)] <= largest)
}

/// The connected areas that are bounded in good part by the map's edge, or `None` if they hold too little of the edge or
/// all of the floor.
fn areas_along_edge(floor: &Mask) -> Option<Mask> {
    let areas = Components::of(floor);
    let mut edge_lengths = vec![0.0; areas.sizes.len()];
    let mut wall_lengths = edge_lengths.clone();
    for index in floor.edge() {
        edge_lengths[areas.label(index)] += 1.0;
    }
    floor.for_each_boundary_side(|index, _| wall_lengths[areas.label(index)] += 1.0);
    let is_along_edge: Vec<bool> = (0..areas.sizes.len())
        .map(|area| area != BACKGROUND && edge_lengths[area] >= MIN_EDGE_TO_WALL * wall_lengths[area])
        .collect();
    let edge = floor.edge();
    let held = edge.iter().filter(|&&index| is_along_edge[areas.label(index)]).count();
    if (held as f64) < MIN_EDGE_SHARE * edge.len() as f64 || !is_along_edge[1..].contains(&false) {
        return None;
    }
    Some(floor.select(|index| is_along_edge[areas.label(index)]))
}

/// A possible margin, measured against the largest piece of the other floor. Lengths count the sides of cells.
struct Candidate {
    scale: Scale,
    margin: Mask,
    /// The connected components of the floor that is not margin.
    pieces: Components,
    /// Whether each piece opens on to the margin.
    is_open: Vec<bool>,
    inside: Mask,
    inside_area: usize,
    /// The area of the building's pieces that open on to the margin, the inside among them.
    reachable_area: usize,
    /// The length of the inside's boundary.
    inside_length: usize,
    /// The length of the margin's boundary with the building.
    outline_length: usize,
    /// The length of the margin's boundary with the inside.
    gap_length: usize,
    /// The length of the inside's boundary with the map's edge.
    cropped_length: usize,
    /// The length of the margin's boundary with everything that stands in it.
    margin_length: usize,
    /// The length of the margin's boundary with obstacles that hold no room.
    obstacle_length: usize,
}

impl Candidate {
    fn new(floor: &Mask, margin: Mask, scale: Scale) -> Option<Self> {
        let pieces = Components::of(&floor.select(|index| floor.cells[index] && !margin.cells[index]));
        let largest = pieces.largest()?;
        let inside = floor.select(|index| pieces.label(index) == largest);

        // A footprint is a building or an obstacle, with all the floor that it encloses.
        let footprints = Components::with_diagonals(&margin.inverted());
        let mut footprint_of = vec![BACKGROUND; pieces.sizes.len()];
        let mut inside_length = 0;
        floor.for_each_boundary_side(|index, _| {
            footprint_of[pieces.label(index)] = footprints.label(index);
            inside_length += usize::from(inside.cells[index]);
        });
        let mut outlines = vec![0; footprints.sizes.len()];
        let mut is_open = vec![false; pieces.sizes.len()];
        let mut gap_length = 0;
        margin.for_each_boundary_side(|_, index| {
            outlines[footprints.label(index)] += 1;
            is_open[pieces.label(index)] = true;
            gap_length += usize::from(inside.cells[index]);
        });

        let building = footprint_of[largest];
        let mut is_obstacle = vec![true; outlines.len()];
        let mut reachable_area = 0;
        for (piece, &area) in pieces.sizes.iter().enumerate().skip(1) {
            if piece == largest || area >= scale.area(MIN_ROOM_AREA) {
                is_obstacle[footprint_of[piece]] = false;
                if is_open[piece] && footprint_of[piece] == building {
                    reachable_area += area;
                }
            }
        }
        let obstacles = (0..outlines.len()).filter(|&footprint| is_obstacle[footprint]);
        Some(Self {
            scale,
            inside_area: pieces.sizes[largest],
            reachable_area,
            inside_length,
            outline_length: outlines[building],
            gap_length,
            cropped_length: inside.edge().into_iter().filter(|&index| inside.cells[index]).count(),
            margin_length: outlines.iter().sum(),
            obstacle_length: obstacles.map(|footprint| outlines[footprint]).sum(),
            margin,
            pieces,
            is_open,
            inside,
        })
    }

    fn is_building(&self) -> bool {
        let inside_length = self.inside_length as f64;
        inside_length >= MIN_WALL_RATIO * self.margin_length as f64
            && self.obstacle_length as f64 <= MAX_OBSTACLE_RATIO * inside_length
            && !self.is_hut()
            && (self.gap_length == 0 || self.is_enclosed())
    }

    fn is_hut(&self) -> bool {
        if self.inside_area >= self.scale.area(HUT_AREA)
            || self.inside_area as f64 >= MAX_HUT_RATIO * self.margin.count() as f64
        {
            return false;
        }
        self.inside_area < self.scale.area(DIVIDED_HUT_AREA) || !self.has_inner_walls()
    }

    /// Counted in sides of cells, a convex room's boundary is as long as that of its bounding box.
    fn has_inner_walls(&self) -> bool {
        let mut columns = vec![false; self.inside.width];
        let mut rows = vec![false; self.inside.height];
        self.inside.for_each_boundary_side(|index, _| {
            columns[index % self.inside.width] = true;
            rows[index / self.inside.width] = true;
        });
        let box_length = 2 * columns.iter().chain(&rows).filter(|&&is_used| is_used).count();
        // The allowance of a tenth is for rough walls.
        self.inside_length > box_length + box_length / 10
    }

    /// Whether an inside that opens on to the margin is nevertheless one building.
    fn is_enclosed(&self) -> bool {
        let open_length = self.gap_length + self.cropped_length;
        let gap_share = open_length as f64 / (self.outline_length + self.cropped_length) as f64;
        (gap_share <= MAX_GAP_SHARE_IF_THICK || gap_share <= MAX_GAP_SHARE && self.has_thin_walls())
            && self.inside_area as f64 >= MIN_CONNECTED_SHARE * self.reachable_area as f64
            && (self.has_inner_walls() || self.is_wide())
    }

    fn has_thin_walls(&self) -> bool {
        let to_inside = distance::transform(&self.inside.inverted(), Beyond::Set);
        let thickness = distance::from_cells(self.scale.length(THIN_WALL));
        let mut thin_length = 0;
        self.margin
            .for_each_boundary_side(|_, index| thin_length += usize::from(to_inside[index] <= thickness));
        thin_length as f64 >= MIN_THIN_SHARE * self.outline_length as f64
    }

    fn is_wide(&self) -> bool {
        let half_width = distance::from_cells(self.scale.length(MIN_BUILDING_WIDTH / 2.0));
        distance::transform(&self.inside, Beyond::Clear).iter().any(|&clearance| clearance >= half_width)
    }

    /// Restores the speckle of `floor`, and gives the margin the corners that were too tight for the disc.
    fn into_building(self, floor: &Mask) -> Building {
        let room_area = self.scale.area(MIN_ROOM_AREA).min(self.inside_area);
        let is_corner: Vec<bool> = self
            .pieces
            .sizes
            .iter()
            .zip(&self.is_open)
            .map(|(&area, &open)| open && area < room_area)
            .collect();
        let is_margin = |index: usize| match self.pieces.label(index) {
            BACKGROUND => self.margin.cells[index],
            piece => is_corner[piece],
        };
        Building {
            inside: floor.select(|index| floor.cells[index] && self.inside.cells[index]),
            margin: floor.select(|index| floor.cells[index] && is_margin(index)),
        }
    }
}
