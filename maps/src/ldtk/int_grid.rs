//! Assigns terrain to the values of an LDtk IntGrid layer, from their names and from `--walls`.

use std::collections::BTreeMap;

use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;

use super::project::{Definitions, Layer};
use crate::lenient::Cells;
use crate::names;

/// The occlusion, in percent, of foliage whose name gives no number.
const DEFAULT_FOLIAGE: u8 = 50;

/// An IntGrid layer whose number of cells matches its declared size.
pub(super) struct IntGrid<'a> {
    pub(super) layer: &'a Layer,
    pub(super) cells: &'a [u32],
    /// The name and cell count of each non-zero value in use. An unnamed value has its number as its name.
    used: BTreeMap<u32, (String, usize)>,
    pub(super) terrain: BTreeMap<u32, Terrain>,
}

impl<'a> IntGrid<'a> {
    pub(super) fn new(layer: &'a Layer, definitions: &Definitions) -> Result<Self, Invalid> {
        let (width, height) = (layer.width.size(), layer.height.size());
        Grid::check_size(width, height)?;
        let Some(Cells::Listed(cells)) = &layer.values else {
            return Err(Invalid::new("it has no `intGridCsv`; save the project with LDtk 0.8 or later"));
        };
        if cells.len() as u64 != width * height {
            return Err(Invalid::new(format!(
                "it has {} cells, but its size is {width}x{height}",
                cells.len()
            )));
        }
        let mut used = BTreeMap::new();
        for &value in cells.iter().filter(|&&value| value != 0) {
            let name = || value_name(definitions, layer, value).unwrap_or(value.to_string());
            let (_, count) = used.entry(value).or_insert_with(|| (name(), 0));
            *count += 1;
        }
        Ok(Self { layer, cells, used, terrain: BTreeMap::new() })
    }

    /// Assigns a terrain to each value. Returns, for each `--walls` name in `asked`, whether it matched in this layer.
    pub(super) fn assign_terrain(&mut self, asked: &[String]) -> Vec<bool> {
        let layer = &self.layer.name;
        let is_solid_layer = names::is_collision(layer) || names::is_wall(layer);
        let mut found: Vec<bool> =
            asked.iter().map(|name| names::same(name, layer) || name == "none").collect();
        for (&value, (name, _)) in &self.used {
            let spellings =
                [layer.clone(), name.clone(), format!("{layer}:{name}"), format!("{layer}:{value}")];
            let hits: Vec<bool> = asked
                .iter()
                .map(|asked| spellings.iter().any(|spelling| names::same(spelling, asked)))
                .collect();
            for (found, hit) in found.iter_mut().zip(&hits) {
                *found |= hit;
            }
            let terrain = match (terrain_from_name(name), asked.is_empty()) {
                _ if hits.contains(&true) => Some(Terrain::WALL),
                (Some(Terrain::WALL), false) => None,
                (None, true) if is_solid_layer => Some(Terrain::WALL),
                (named, _) => named,
            };
            if let Some(terrain) = terrain {
                self.terrain.insert(value, terrain);
            }
        }
        found
    }

    /// Describes the terrain that was guessed for each value whose name is not recognised.
    pub(super) fn guesses(&self) -> impl Iterator<Item = String> {
        let unknown = self.used.iter().filter(|(_, (name, _))| terrain_from_name(name).is_none());
        unknown.map(|(value, (name, _))| {
            format!(
                "`{}:{name}` is {}",
                self.layer.name,
                if self.terrain.contains_key(value) { "wall" } else { "floor" }
            )
        })
    }

    /// The values whose terrain satisfies `wanted`, each as `LAYER:VALUE` with its cell count.
    pub(super) fn values(
        &self,
        wanted: impl Fn(Option<Terrain>) -> bool,
    ) -> impl Iterator<Item = (String, usize)> {
        let chosen = self.used.iter().filter(move |(value, _)| wanted(self.terrain.get(value).copied()));
        chosen.map(|(_, (name, count))| (format!("{}:{name}", self.layer.name), *count))
    }
}

/// The identifier that the project defines for a value of `layer`. A definition with no `value` is numbered by its
/// position, from 1.
fn value_name(definitions: &Definitions, layer: &Layer, value: u32) -> Option<String> {
    for definition in definitions.layers.iter().filter(|definition| definition.identifier == layer.name) {
        for (entry, position) in definition.int_grid_values.iter().zip(1..) {
            if entry.value.map_or(position, |number| number.0) == i64::from(value) {
                return entry.identifier.clone();
            }
        }
    }
    None
}

/// The terrain that a value's name suggests, such as 30% foliage for `bush_30`.
fn terrain_from_name(name: &str) -> Option<Terrain> {
    let percent =
        name.trim_start_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(DEFAULT_FOLIAGE);
    match names::normalized(name).as_str() {
        _ if names::is_wall(name) || names::is_collision(name) => Some(Terrain::WALL),
        "water" | "window" | "windows" | "glass" | "pit" | "hole" | "lava" => Some(Terrain::SEE_THROUGH),
        "foliage" | "bush" | "bushes" | "occlusion" => Some(Terrain::foliage(percent)),
        "floor" | "walkable" | "empty" | "door" | "doors" | "ladder" | "ladders" | "stairs" => {
            Some(Terrain::FLOOR)
        }
        _ => None,
    }
}
