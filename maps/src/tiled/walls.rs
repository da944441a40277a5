//! Decides which tiles and objects are walls.
//!
//! Tiled has no standard way to mark walls, so each common convention is a [`Rule`]. A *sure* rule can only mean
//! collision. A *likely* rule may match artwork instead.

use std::collections::BTreeMap;
use std::fmt;

use posse_common::spec::Invalid;
use serde_json::Value;

use super::document::{Object, Properties, Tile, class_of};
use super::layers::FlatLayer;
use super::tilesets::TilesetIndex;
use crate::{lenient, names};

/// One way of marking walls. `Display` prints the rule in the syntax of `--walls`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    /// Every item in the layer or group with this path.
    Layer(Vec<String>),
    /// Every item that has the named property with this value.
    Property(String, String),
    /// Every item that has this class, or whose layer has.
    Class(String),
    /// Every tile that has shapes in Tiled's collision editor.
    Shapes,
}

/// What a rule is matched against: one gid in one layer, or one object.
pub(super) struct LayerItem<'a> {
    pub(super) layer: &'a FlatLayer,
    class: &'a str,
    own: Option<&'a Properties>,
    has_shapes: bool,
    is_marker: bool,
}

impl<'a> LayerItem<'a> {
    pub(super) fn tile(layer: &'a FlatLayer, gid: u32, tilesets: &'a TilesetIndex) -> Self {
        let tile = tilesets.tile(gid);
        Self {
            layer,
            class: tile.map_or("", |tile| class_of(&tile.kind, &tile.class)),
            own: tile.map(|tile| &tile.properties),
            has_shapes: tile.is_some_and(Tile::has_shapes),
            is_marker: false,
        }
    }

    pub(super) fn object(layer: &'a FlatLayer, object: &'a Object) -> Self {
        Self {
            layer,
            class: class_of(&object.kind, &object.class),
            own: Some(&object.properties),
            has_shapes: object.has_shapes,
            is_marker: object.role().is_some(),
        }
    }

    /// The item's value for a property, or else its layer's value.
    pub(super) fn property(&self, name: &str) -> Option<&'a Value> {
        self.own.and_then(|own| own.0.get(name)).or(self.layer.source.properties.0.get(name))
    }

    /// Whether the item is one of Tuxemon's collision lines, which run between cells and so cannot be rasterised.
    pub(super) fn is_edge_line(&self) -> bool {
        names::normalized(self.class) == "collisionline"
    }

    /// Every rule that matches the item, sorted and without duplicates.
    fn rules(&self) -> Vec<Rule> {
        let path = &self.layer.path;
        let mut rules: Vec<Rule> =
            (1..=path.len()).map(|depth| Rule::Layer(path[..depth].to_vec())).collect();
        for properties in self.own.into_iter().chain([&self.layer.source.properties]) {
            for name in properties.0.keys() {
                if let Some(value) = self.property(name).and_then(value_text) {
                    rules.push(Rule::Property(name.clone(), value));
                }
            }
        }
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

/// A property's value as it is written in `--walls property:NAME=VALUE`.
fn value_text(value: &Value) -> Option<String> {
    let text = || {
        value.as_str().map(|text| text.trim().to_owned()).or(value.as_f64().map(|number| number.to_string()))
    };
    lenient::boolean(value).map(|flag| flag.to_string()).or_else(text)
}

/// The rules that decide a map's walls.
pub(super) struct WallRules {
    rules: Vec<Rule>,
    /// Whether the user named the rules. If so, a property such as `collides = false` does not exempt an item.
    are_named: bool,
    /// The likely rules that are not applied because the map has sure rules.
    pub(super) skipped: Vec<Rule>,
}

impl WallRules {
    /// Chooses the rules that `asked` (`--walls`) names, or else the map's sure rules, or else its likely rules.
    pub(super) fn choose(
        asked: &[String],
        layers: &[FlatLayer],
        tilesets: &TilesetIndex,
    ) -> Result<Self, Invalid> {
        let candidates = candidates(layers, tilesets);
        if !asked.is_empty() {
            let mut rules = Vec::new();
            for name in asked.iter().filter(|name| *name != "none") {
                rules.extend(find_rules(name, &candidates)?);
            }
            return Ok(Self { rules, are_named: true, skipped: Vec::new() });
        }
        let used = |wanted: fn(&Rule) -> bool| {
            candidates
                .iter()
                .filter(move |&(rule, &count)| count > 0 && wanted(rule))
                .map(|(rule, _)| rule.clone())
        };
        let sure: Vec<Rule> = used(Rule::is_sure).collect();
        let likely: Vec<Rule> = used(Rule::is_likely).collect();
        match (sure.is_empty(), likely.is_empty()) {
            (false, _) => Ok(Self { rules: sure, are_named: false, skipped: likely }),
            (true, false) => Ok(Self { rules: likely, are_named: false, skipped: Vec::new() }),
            (true, true) => Err(names::no_walls(&list_candidates(&candidates))),
        }
    }

    /// A rule set of only the skipped rules, or `None` if no rule was skipped.
    pub(super) fn only_skipped(&self) -> Option<Self> {
        if self.skipped.is_empty() {
            return None;
        }
        Some(Self { rules: self.skipped.clone(), are_named: false, skipped: Vec::new() })
    }

    /// Applies the skipped rules as well as the sure ones.
    pub(super) fn enable_skipped(&mut self) {
        self.rules.append(&mut self.skipped);
    }

    /// Whether `item` is a wall. A marker never is.
    pub(super) fn is_wall(&self, item: &LayerItem<'_>) -> bool {
        let rules = item.rules();
        let opts_out = rules.iter().any(|rule| match rule {
            Rule::Property(name, value) => names::is_solid_flag(name) && value == "false",
            Rule::Layer(_) | Rule::Class(_) | Rule::Shapes => false,
        });

        rules.iter().any(|rule| self.rules.contains(rule)) && !item.is_marker && (self.are_named || !opts_out)
    }
}

impl fmt::Display for WallRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rules.is_empty() {
            return f.write_str("none");
        }
        f.write_str(&names::join_truncated(self.rules.iter().map(Rule::to_string)))
    }
}

impl Rule {
    /// Whether the rule can only mean collision.
    fn is_sure(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_collision(name)),
            Self::Property(name, value) if value == "true" => names::is_solid_flag(name),
            Self::Property(name, value) => value == "false" && names::is_walkable_flag(name),
            Self::Class(class) => names::is_collision(class) && names::normalized(class) != "collisionline",
            Self::Shapes => false,
        }
    }

    /// Whether the rule probably means walls. In a map that also has a sure rule, it may match only artwork.
    fn is_likely(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_wall(name)),
            Self::Class(class) => names::is_wall(class),
            Self::Property(..) => false,
            Self::Shapes => true,
        }
    }

    /// Whether the `--walls` name `asked` refers to this rule. The prefix, a layer's groups and `=true` are optional.
    fn matches_name(&self, asked: &str) -> bool {
        let whole = self.to_string();
        let bare = whole.split_once(':').map_or("shapes", |(_, bare)| bare);
        let is_layer_name = match self {
            Self::Layer(path) => {
                path.last().is_some_and(|name| names::same(name, asked.trim_start_matches("layer:")))
            }
            Self::Property(..) | Self::Class(_) | Self::Shapes => false,
        };
        is_layer_name
            || [&whole, bare]
                .iter()
                .any(|name| names::same(name, asked) || names::same(&format!("{name}=true"), asked))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Layer(path) => write!(f, "layer:{}", path.join("/")),
            Self::Property(name, value) if value == "true" => write!(f, "property:{name}"),
            Self::Property(name, value) => write!(f, "property:{name}={value}"),
            Self::Class(class) => write!(f, "class:{class}"),
            Self::Shapes => f.write_str("shapes"),
        }
    }
}

/// Every rule that could apply to the map, with the number of tiles and objects that the rule matches.
fn candidates(layers: &[FlatLayer], tilesets: &TilesetIndex) -> BTreeMap<Rule, usize> {
    let mut counts = BTreeMap::new();
    for layer in layers {
        counts.entry(Rule::Layer(layer.path.clone())).or_default();
        let tiles =
            layer.tiles.by_gid.iter().map(|(&gid, &count)| (LayerItem::tile(layer, gid, tilesets), count));
        let objects = layer.objects.iter().map(|(object, _)| (LayerItem::object(layer, object), 1));
        for (item, count) in tiles.chain(objects) {
            for rule in item.rules() {
                *counts.entry(rule).or_default() += count;
            }
        }
    }
    counts
}

/// The candidates that the `--walls` name `asked` refers to. An inexact name must match exactly one.
fn find_rules(asked: &str, candidates: &BTreeMap<Rule, usize>) -> Result<Vec<Rule>, Invalid> {
    let matching: Vec<Rule> = candidates.keys().filter(|rule| rule.matches_name(asked)).cloned().collect();
    let exact: Vec<Rule> = matching.iter().filter(|rule| rule.to_string() == asked).cloned().collect();
    if !exact.is_empty() {
        return Ok(exact);
    }
    match matching.len() {
        0 => Err(names::no_such_walls(asked, &list_candidates(candidates))),
        1 => Ok(matching),
        _ => {
            let choices = names::join_truncated(matching.iter().map(|rule| format!("`{rule}`")));
            Err(Invalid::new(format!("`{asked}` could be {choices}; give one of those")).under("walls"))
        }
    }
}

/// Lists up to 40 candidates with their counts, for an error. Properties with a value other than `true` are omitted.
fn list_candidates(candidates: &BTreeMap<Rule, usize>) -> String {
    let is_listed = |rule: &Rule| !matches!(rule, Rule::Property(_, value) if value != "true");
    let lines = candidates
        .iter()
        .filter(|(rule, _)| is_listed(rule))
        .map(|(rule, count)| format!("`{rule}` ({count})"));
    lines.take(40).collect::<Vec<_>>().join(", ")
}
