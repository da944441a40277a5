//! The subset of LDtk's JSON schema that the importer reads.

use std::path::Path;

use posse_common::spec::Invalid;
use serde::Deserialize;
use serde_json::Value;

use super::feature::Rectangle;
use crate::inputs::Inputs;
use crate::lenient::{Cells, Real, Whole, from_json};
use crate::names;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Project {
    pub(super) defs: Definitions,
    levels: Vec<Level>,
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub(super) layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub(super) identifier: String,
    #[serde(default)]
    pub(super) int_grid_values: Vec<ValueDefinition>,
    #[serde(default)]
    pub(super) int_grid_values_groups: Vec<GroupDefinition>,
}

#[derive(Deserialize)]
pub(super) struct GroupDefinition {
    pub(super) uid: Whole,
    pub(super) identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValueDefinition {
    pub(super) value: Option<Whole>,
    pub(super) group_uid: Option<Whole>,
    pub(super) identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub(super) identifier: String,
    pub(super) px_wid: Whole,
    pub(super) px_hei: Whole,
    pub(super) layer_instances: Option<Vec<Layer>>,
    external_rel_path: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub(super) name: String,
    #[serde(rename = "__type")]
    pub(super) kind: LayerKind,
    #[serde(rename = "__cWid")]
    pub(super) width: Whole,
    #[serde(rename = "__cHei")]
    pub(super) height: Whole,
    #[serde(rename = "__gridSize")]
    pub(super) grid_size: Real,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub(super) offset_x: Real,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub(super) offset_y: Real,
    #[serde(rename = "intGridCsv")]
    pub(super) values: Option<Cells>,
    #[serde(rename = "entityInstances", default)]
    pub(super) entities: Vec<Entity>,
    #[serde(rename = "gridTiles", default)]
    pub(super) tiles: Vec<Tile>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum LayerKind {
    IntGrid,
    Entities,
    Tiles,
    /// An auto-layer, which is art that rules derive from an IntGrid layer.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub(super) px: [Real; 2],
}

#[derive(Deserialize)]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub(super) name: String,
    #[serde(default)]
    pub(super) iid: String,
    #[serde(rename = "__tags", default)]
    pub(super) tags: Vec<String>,
    /// The position of the pivot.
    px: [Real; 2],
    #[serde(rename = "__pivot", default)]
    pivot: [Real; 2],
    #[serde(default)]
    width: Real,
    #[serde(default)]
    height: Real,
    #[serde(rename = "fieldInstances", default)]
    pub(super) fields: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub(super) name: String,
    /// The field's type, such as `Int` or `Array<LocalEnum.Item>`.
    #[serde(rename = "__type", default)]
    pub(super) kind: String,
    #[serde(rename = "__value", default)]
    pub(super) value: Value,
}

impl Project {
    /// Takes the levels of every world. If there are several worlds, each level is renamed `World/Level`.
    pub(super) fn take_levels(&mut self) -> Vec<Level> {
        let mut levels = std::mem::take(&mut self.levels);
        let has_several_worlds = self.worlds.len() > 1;
        for world in self.worlds.drain(..) {
            for mut level in world.levels {
                if has_several_worlds {
                    level.identifier = format!("{}/{}", world.identifier, level.identifier);
                }
                levels.push(level);
            }
        }
        levels
    }
}

impl Level {
    /// Takes the level's layers, reading the level's own file if the project saves levels separately.
    pub(super) fn take_layers(&mut self, inputs: &Inputs, project: &Path) -> Result<Vec<Layer>, Invalid> {
        if self.layer_instances.is_none()
            && let Some(name) = &self.external_rel_path
        {
            let path = inputs.beside(project, name);
            let level = inputs.read_text(&path).and_then(|text| from_json::<Level>(&text));
            self.layer_instances = level
                .map_err(|bad| Invalid::new(format!("the level {}: {bad}", path.display())))?
                .layer_instances;
        }
        self.layer_instances
            .take()
            .ok_or_else(|| Invalid::new(format!("the level `{}` has no layers", self.identifier)))
    }
}

impl Entity {
    /// The entity's bounds, before its layer's offset.
    pub(super) fn rectangle(&self) -> Rectangle {
        let (Real(width), Real(height)) = (self.width, self.height);
        let left = self.px[0].0 - self.pivot[0].0 * width;
        let top = self.px[1].0 - self.pivot[1].0 * height;
        Rectangle { left, top, width, height }
    }

    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| names::same(&field.name, name))
    }

    /// A description by which the user can find the entity in the editor.
    pub(super) fn label(&self) -> String {
        format!("the entity {} at pixel {}, {}", self.name, self.px[0].0, self.px[1].0)
    }
}
