//! A tile or an object as the wall rules see it.

use serde_json::Value;

use super::layers::FlatLayer;
use super::objects::FullObject;
use super::properties::Properties;
use super::rule::Rule;
use super::tile::Tile;
use crate::names;

/// What a rule is matched against: one gid in one layer, or one object.
pub(super) struct LayerItem<'a> {
    layer: &'a FlatLayer,
    class: &'a str,
    own: &'a Properties,
    has_shapes: bool,
    is_marker: bool,
    /// Whether the item is a text object, which is a note for people and has no terrain.
    pub(super) is_text: bool,
}

impl<'a> LayerItem<'a> {
    pub(super) fn tile(layer: &'a FlatLayer, tile: &'a Tile) -> Self {
        Self {
            layer,
            class: &tile.entry.class,
            own: &tile.entry.properties,
            has_shapes: !tile.entry.shapes.is_empty(),
            is_marker: false,
            is_text: false,
        }
    }

    pub(super) fn object(layer: &'a FlatLayer, object: &'a FullObject) -> Self {
        Self {
            layer,
            class: object.source.class(),
            own: &object.properties,
            has_shapes: object.tile.as_ref().is_some_and(|tile| !tile.entry.shapes.is_empty()),
            is_marker: object.source.role().is_some_and(|role| !role.is_scenery()),
            is_text: object.source.text.is_some(),
        }
    }

    /// The item's value for a property, or else its layer's value.
    pub(super) fn property(&self, name: &str) -> Option<&'a Value> {
        self.own.0.get(name).or(self.layer.properties.0.get(name))
    }

    /// Whether the item is one of Tuxemon's collision lines, which that game applies between cells and not to a cell.
    pub(super) fn is_edge_line(&self) -> bool {
        names::normalized(self.class) == "collisionline"
    }

    /// Whether the item can be a wall or mark the floor, unlike a marker or a text.
    pub(super) fn is_terrain(&self) -> bool {
        !self.is_marker && !self.is_text
    }

    /// Every rule that matches the item, sorted and without duplicates.
    pub(super) fn rules(&self) -> Vec<Rule> {
        let path = &self.layer.path;
        let mut rules: Vec<Rule> =
            (1..=path.len()).map(|depth| Rule::Layer(path[..depth].to_vec())).collect();
        let inherited = self.layer.properties.0.iter().filter(|(name, _)| !self.own.0.contains_key(*name));
        rules.extend(self.own.0.iter().chain(inherited).filter_map(Rule::of_property));
        for class in [self.class, self.layer.source.class.trim()] {
            if !class.is_empty() {
                rules.push(Rule::Class(class.to_owned()));
            }
        }
        if self.has_shapes {
            rules.push(Rule::Shapes);
        }
        rules.sort();
        rules.dedup();
        rules
    }
}
