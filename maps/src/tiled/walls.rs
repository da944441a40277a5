//! Chooses the rules that decide which tiles and objects are walls, since Tiled has no standard way to mark them.

use std::collections::BTreeMap;
use std::fmt;

use posse_common::spec::Invalid;

use super::item::LayerItem;
use super::level::Level;
use super::rule::{EXCEPT, Rule};
use crate::names;

/// The rules that decide a map's walls.
#[derive(Default)]
pub(super) struct WallRules {
    rules: Vec<Rule>,
    /// The rules that mark the floor. If there are any, every cell that they leave out is a wall.
    floor: Vec<Rule>,
    /// Whether the user named the rules. If so, a property such as `collides = false` does not exempt an item.
    pub(super) are_named: bool,
    /// The likely rules that are not applied because the map has sure rules.
    pub(super) skipped: Vec<Rule>,
}

impl WallRules {
    /// Chooses the rules that `asked` (`--walls`) names, or else those that the map's names suggest.
    pub(super) fn choose(asked: &[String], level: &Level) -> Result<Self, Invalid> {
        let candidates = candidates(level);
        if asked.is_empty() { Self::detect(&candidates) } else { Self::named(asked, &candidates) }
    }

    fn named(asked: &[String], candidates: &BTreeMap<Rule, usize>) -> Result<Self, Invalid> {
        let mut chosen = Self { are_named: true, ..Self::default() };
        for name in asked.iter().filter(|name| *name != "none") {
            let floor_name = name.strip_prefix(EXCEPT);
            for rule in find_rules(floor_name.unwrap_or(name), candidates)? {
                if floor_name.is_some() || rule.is_floor() {
                    chosen.floor.push(rule);
                } else {
                    chosen.rules.push(rule);
                }
            }
        }
        Ok(chosen)
    }

    /// The map's floor rules, with its sure rules or else its likely rules.
    fn detect(candidates: &BTreeMap<Rule, usize>) -> Result<Self, Invalid> {
        let used = |wanted: fn(&Rule) -> bool| -> Vec<Rule> {
            let matching = candidates.iter().filter(|&(rule, &count)| count > 0 && wanted(rule));
            matching.map(|(rule, _)| rule.clone()).collect()
        };
        let mut sure = used(Rule::is_sure);
        let mut likely = used(Rule::is_likely);
        // Only a collision layer can mean that the game ignores the shapes that came with a tileset.
        if !sure.is_empty() && !sure.iter().any(|rule| matches!(rule, Rule::Layer(_))) {
            sure.extend(likely.extract_if(.., |rule| *rule == Rule::Shapes));
        }
        let floor = used(Rule::is_floor);
        if sure.is_empty() && likely.is_empty() && floor.is_empty() {
            return Err(names::no_walls(&list_candidates(candidates)));
        }
        let (rules, skipped) = if sure.is_empty() { (likely, Vec::new()) } else { (sure, likely) };
        Ok(Self { rules, floor, are_named: false, skipped })
    }

    /// A rule set of only the skipped rules, or `None` if no rule was skipped.
    pub(super) fn only_skipped(&self) -> Option<Self> {
        (!self.skipped.is_empty()).then(|| Self { rules: self.skipped.clone(), ..Self::default() })
    }

    /// Applies the skipped rules as well as the sure ones.
    pub(super) fn enable_skipped(&mut self) {
        self.rules.append(&mut self.skipped);
    }

    /// A rule set of only the rules that mark walls.
    pub(super) fn without_floor(&self) -> Self {
        Self { rules: self.rules.clone(), are_named: self.are_named, ..Self::default() }
    }

    pub(super) fn names_floor(&self) -> bool {
        !self.floor.is_empty()
    }

    pub(super) fn describe_floor(&self) -> String {
        names::join_truncated(self.floor.iter().map(Rule::to_string))
    }

    pub(super) fn drop_floor(&mut self) {
        self.floor.clear();
    }

    pub(super) fn is_wall(&self, item: &LayerItem<'_>) -> bool {
        let mut rules = item.rules();
        if !self.are_named {
            if rules.iter().any(Rule::denies_collision) {
                return false;
            }
            // A walkable door in a layer of walls is open, but a fence on a walkable tile still blocks.
            if rules.iter().any(|rule| matches!(rule, Rule::Property(..)) && rule.is_floor()) {
                rules.retain(|rule| !matches!(rule, Rule::Layer(_)));
            }
        }
        item.is_terrain() && rules.iter().any(|rule| self.rules.contains(rule))
    }

    pub(super) fn is_floor(&self, item: &LayerItem<'_>) -> bool {
        item.is_terrain() && item.rules().iter().any(|rule| self.floor.contains(rule))
    }
}

impl fmt::Display for WallRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rules.is_empty() && self.floor.is_empty() {
            return f.write_str("none");
        }
        let floor = self.floor.iter().map(|rule| format!("{EXCEPT}{rule}"));
        f.write_str(&names::join_truncated(self.rules.iter().map(Rule::to_string).chain(floor)))
    }
}

/// Every rule that could apply to the map, with the number of tiles and objects that the rule matches.
fn candidates(level: &Level) -> BTreeMap<Rule, usize> {
    let mut counts = BTreeMap::new();
    for layer in &level.layers {
        counts.entry(Rule::Layer(layer.path.clone())).or_default();
        let tiles = layer.tile_counts.iter();
        let tiles = tiles.map(|(&gid, &count)| (LayerItem::tile(layer, level.tilesets.tile(gid)), count));
        let objects = layer.objects.iter().map(|object| (LayerItem::object(layer, object), 1));
        for (item, count) in tiles.chain(objects) {
            // A floor rule that matched only a marker would make a wall of every cell.
            for rule in item.rules().into_iter().filter(|rule| item.is_terrain() || !rule.is_floor()) {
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

/// Lists up to 40 of the candidates that are safe to suggest, with their counts, for an error.
fn list_candidates(candidates: &BTreeMap<Rule, usize>) -> String {
    let lines =
        candidates.iter().filter_map(|(rule, count)| Some(format!("`{}` ({count})", rule.suggestion()?)));
    lines.take(40).collect::<Vec<_>>().join(", ")
}
