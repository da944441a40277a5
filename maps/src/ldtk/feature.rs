//! Features: the parts of a level that may be terrain, in one form for every type of layer.

use super::meaning::{Meaning, is_walkable_area};
use super::project::{Layer, LayerKind};

/// One value of an IntGrid layer, one entity, or the tiles of one tile layer.
pub(super) struct Feature<'a> {
    pub(super) layer: &'a Layer,
    /// The value's name or else its number, or the entity's identifier. Empty for a tile layer.
    pub(super) name: String,
    /// The IntGrid value, where 0 stands for the layer's empty cells.
    pub(super) value: Option<u32>,
    /// The value's group, or the entity's tags and true fields.
    pub(super) labels: Vec<String>,
    pub(super) meaning: Meaning,
    /// Whether the meaning is doubtful enough for a warning.
    pub(super) is_guess: bool,
    pub(super) area: Area,
}

/// Where a feature is, before its layer's offset.
pub(super) enum Area {
    /// Row-major indices into the layer's grid.
    Cells(Vec<u32>),
    Rectangles(Vec<Rectangle>),
}

/// An axis-aligned rectangle, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) left: f64,
    pub(super) top: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl<'a> Feature<'a> {
    /// The tiles of a tile layer, if it has any. Tiles are usually art, so only a name for walls or for the walkable
    /// area gives them a meaning.
    pub(super) fn of_tiles(layer: &'a Layer) -> Option<Self> {
        if layer.tiles.is_empty() {
            return None;
        }
        let side = layer.grid_size.0;
        let tiles = layer.tiles.iter().map(|tile| Rectangle::square(tile.px[0].0, tile.px[1].0, side));
        let meaning = match Meaning::of(&layer.name) {
            Meaning::WALL => Meaning::WALL,
            Meaning::Floor if is_walkable_area(&layer.name) => Meaning::Floor,
            Meaning::Unknown => Meaning::Unknown,
            Meaning::Terrain(_) | Meaning::Floor | Meaning::Passage | Meaning::Bridge | Meaning::Ignored => {
                Meaning::Ignored
            }
        };
        Some(Self {
            layer,
            name: String::new(),
            value: None,
            labels: Vec::new(),
            meaning,
            is_guess: false,
            area: Area::Rectangles(tiles.collect()),
        })
    }

    /// The feature's name as `--walls` takes it: `LAYER:NAME`, or `LAYER` for tiles.
    pub(super) fn full_name(&self) -> String {
        if self.name.is_empty() {
            self.layer.name.clone()
        } else {
            format!("{}:{}", self.layer.name, self.name)
        }
    }

    pub(super) fn is_empty_cells(&self) -> bool {
        self.value == Some(0)
    }

    /// Whether the feature consists of cells of its layer's grid, as opposed to being placed freely.
    pub(super) fn is_on_grid(&self) -> bool {
        self.layer.kind != LayerKind::Entities
    }

    /// The number of cells, tiles or entities.
    pub(super) fn count(&self) -> usize {
        match &self.area {
            Area::Cells(cells) => cells.len(),
            Area::Rectangles(rectangles) => rectangles.len(),
        }
    }

    /// The rectangle of each cell, tile or entity, in the level's pixels.
    pub(super) fn rectangles(&self) -> impl Iterator<Item = Rectangle> {
        let Layer { grid_size, width, offset_x, offset_y, .. } = self.layer;
        (0..self.count()).map(move |index| {
            let own = match &self.area {
                Area::Cells(cells) => {
                    let (column, row) = (cells[index] % width.0 as u32, cells[index] / width.0 as u32);
                    Rectangle::square(
                        f64::from(column) * grid_size.0,
                        f64::from(row) * grid_size.0,
                        grid_size.0,
                    )
                }
                Area::Rectangles(rectangles) => rectangles[index],
            };
            Rectangle { left: own.left + offset_x.0, top: own.top + offset_y.0, ..own }
        })
    }
}

impl Rectangle {
    fn square(left: f64, top: f64, side: f64) -> Self {
        Self { left, top, width: side, height: side }
    }
}
