//! What the values of IntGrid layers stand for.

use std::collections::BTreeMap;

use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;

use super::project::{Definitions, Layer};
use crate::lenient::Cells;
use crate::names;

/// The occlusion of foliage whose name gives no percentage.
const USUAL_FOLIAGE: u8 = 50;

/// An IntGrid layer whose size is right.
pub(super) struct IntGrid<'a> {
    pub(super) layer: &'a Layer,
    pub(super) cells: &'a [u32],
    /// Each value in use but 0, with its name, or its number if it has none, and its count.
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
        let own = definitions.layers.iter().filter(|definition| definition.identifier == layer.name);
        let name_of = |value: u32| {
            let mut defined = own.clone().flat_map(|definition| definition.int_grid_values.iter().zip(1..));
            defined
                .find(|(entry, place)| entry.value.map_or(*place, |number| number.0) == i64::from(value))?
                .0
                .identifier
                .clone()
        };
        let mut used = BTreeMap::new();
        for &value in cells.iter().filter(|&&value| value != 0) {
            used.entry(value).or_insert_with(|| (name_of(value).unwrap_or(value.to_string()), 0)).1 += 1;
        }
        Ok(Self { layer, cells, used, terrain: BTreeMap::new() })
    }

    /// Gives each value its terrain. Returns whether each of `asked` named anything here.
    pub(super) fn interpret(&mut self, asked: &[String]) -> Vec<bool> {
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
            found.iter_mut().zip(&hits).for_each(|(found, hit)| *found |= hit);
            let terrain = match (by_name(name), asked.is_empty()) {
                _ if hits.contains(&true) => Some(Terrain::WALL),
                (Some(Terrain::WALL), false) => None,
                (None, true) if is_solid_layer => Some(Terrain::WALL),
                (named, _) => named,
            };
            self.terrain.extend(terrain.map(|terrain| (value, terrain)));
        }
        found
    }

    /// What became of the values whose names say nothing.
    pub(super) fn guesses(&self) -> impl Iterator<Item = String> {
        let unknown = self.used.iter().filter(|(_, (name, _))| by_name(name).is_none());
        unknown.map(|(value, (name, _))| {
            format!(
                "`{}:{name}` is {}",
                self.layer.name,
                if self.terrain.contains_key(value) { "wall" } else { "floor" }
            )
        })
    }

    /// The values whose terrain is as `wanted`, as `--walls` takes them, each with its count.
    pub(super) fn values(
        &self,
        wanted: impl Fn(Option<Terrain>) -> bool,
    ) -> impl Iterator<Item = (String, usize)> {
        let chosen = self.used.iter().filter(move |(value, _)| wanted(self.terrain.get(value).copied()));
        chosen.map(|(_, (name, count))| (format!("{}:{name}", self.layer.name), *count))
    }
}

fn by_name(name: &str) -> Option<Terrain> {
    let percent =
        name.trim_start_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(USUAL_FOLIAGE);
    match names::plain(name).as_str() {
        _ if names::is_wall(name) || names::is_collision(name) => Some(Terrain::WALL),
        "water" | "window" | "windows" | "glass" | "pit" | "hole" | "lava" => Some(Terrain::SEE_THROUGH),
        "foliage" | "bush" | "bushes" | "occlusion" => Some(Terrain::foliage(percent)),
        "floor" | "walkable" | "empty" | "door" | "doors" | "ladder" | "ladders" | "stairs" => {
            Some(Terrain::FLOOR)
        }
        _ => None,
    }
}
