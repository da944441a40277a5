//! Decides which features are walls, from their meanings or from `--walls`.

use std::collections::BTreeMap;

use posse_common::spec::Invalid;

use super::art::ignore_art;
use super::feature::Feature;
use super::meaning::{Meaning, may_be_floor};
use super::project::{Layer, LayerKind, Level};
use crate::names;

/// The outcome of choosing a level's walls. The walls themselves are in the features' meanings.
pub(super) struct Walls {
    /// Whether the level marks its floor, and everything else is wall.
    pub(super) are_the_rest: bool,
    pub(super) description: String,
    pub(super) warnings: Vec<String>,
}

impl Walls {
    /// Goes by the features' own meanings.
    pub(super) fn detect(features: &mut [Feature<'_>], level: &Level) -> Result<Self, Invalid> {
        let mut warnings = ignore_art(features, level)?;
        if features.iter().all(|feature| !feature.is_on_grid() && feature.meaning.terrain().is_none()) {
            // With nothing else to go by, the walkable entities are the floor.
            for feature in features.iter_mut().filter(|feature| feature.meaning == Meaning::Bridge) {
                feature.meaning = Meaning::Floor;
            }
        }
        let has = |wanted: fn(Meaning) -> bool| features.iter().any(|feature| wanted(feature.meaning));
        let has_walls = has(Meaning::is_wall);
        let are_the_rest = !has_walls && has(|meaning| meaning == Meaning::Floor);
        let is_open_ground =
            has(|meaning| meaning.terrain().is_some()) && !has(|meaning| meaning == Meaning::Unknown);
        if !has_walls && !are_the_rest && !is_open_ground {
            return Err(names::no_walls(&suggestions(features)));
        }
        warnings.extend(guess_warning(features, are_the_rest));
        warnings.extend(unwalled_floor_warning(features));
        let description = if are_the_rest {
            format!("everything but {}", list(features, |meaning| meaning == Meaning::Floor))
        } else {
            list(features, Meaning::is_wall)
        };
        Ok(Self { are_the_rest, description, warnings })
    }

    /// Makes walls of exactly the features that `asked` names. Barriers and foliage keep their meanings.
    pub(super) fn named(
        features: &mut [Feature<'_>],
        layers: &[Layer],
        asked: &[String],
    ) -> Result<Self, Invalid> {
        let asked: Vec<&String> = asked.iter().filter(|name| *name != "none").collect();
        for name in &asked {
            let is_layer = |layer: &Layer| layer.kind != LayerKind::Other && names::same(&layer.name, name);
            if !layers.iter().any(is_layer) && !features.iter().any(|feature| is_named(feature, name)) {
                return Err(names::no_such_walls(name, &suggestions(features)));
            }
        }
        for feature in features.iter_mut() {
            if asked.iter().any(|name| is_named(feature, name)) {
                feature.meaning = Meaning::WALL;
            } else if feature.meaning.is_wall() {
                feature.meaning = Meaning::Ignored;
            }
        }
        Ok(Self { are_the_rest: false, description: list(features, Meaning::is_wall), warnings: Vec::new() })
    }
}

/// Whether the `--walls` name `asked` refers to `feature`. The name of a layer, a group or a tag leaves out the floor,
/// the passages and the empty cells in it.
fn is_named(feature: &Feature<'_>, asked: &str) -> bool {
    let layer = &feature.layer.name;
    let is_asked = |name: &String| names::same(name, asked) || names::same(&format!("{layer}:{name}"), asked);
    if is_asked(&feature.name) || feature.value.is_some_and(|value| is_asked(&value.to_string())) {
        return true;
    }
    let is_walkable = matches!(feature.meaning, Meaning::Floor | Meaning::Passage | Meaning::Bridge)
        && !feature.name.is_empty();
    let is_exempt = feature.is_empty_cells() || is_walkable && !feature.is_guess;
    !is_exempt && (names::same(layer, asked) || feature.labels.iter().any(is_asked))
}

/// Lists what `--walls` could name. What may be the floor is left out, since it would invert the level, and the empty
/// cells of its layer are offered instead.
fn suggestions(features: &[Feature<'_>]) -> String {
    let is_floor = |feature: &&Feature<'_>| {
        matches!(feature.meaning, Meaning::Floor | Meaning::Passage | Meaning::Bridge)
            || !feature.meaning.is_blocking() && may_be_floor(&feature.full_name())
    };
    let (floors, others): (Vec<_>, Vec<_>) = features.iter().partition(is_floor);
    let floor_of_layer: BTreeMap<&str, &str> = floors
        .iter()
        .filter(|feature| {
            !feature.is_empty_cells() && !matches!(feature.meaning, Meaning::Passage | Meaning::Bridge)
        })
        .map(|feature| (feature.layer.name.as_str(), feature.name.as_str()))
        .collect();
    let empty_cells = features.iter().filter(|feature| feature.is_empty_cells()).filter_map(|feature| {
        let floor = floor_of_layer.get(feature.layer.name.as_str())?;
        Some(format!("`{}` (the empty cells, if `{floor}` is floor)", feature.full_name()))
    });
    let others = others.into_iter().filter(|feature| !feature.is_empty_cells());
    names::join_truncated(empty_cells.chain(with_counts(others)))
}

/// Lists the IntGrid values and the entities, each with its count.
pub(super) fn inventory(features: &[Feature<'_>]) -> String {
    let listed = features.iter().filter(|feature| !feature.name.is_empty() && !feature.is_empty_cells());
    names::join_truncated(with_counts(listed))
}

/// A warning that says what became of each feature whose meaning was guessed.
fn guess_warning(features: &[Feature<'_>], is_the_rest_wall: bool) -> Option<String> {
    let outcome = |feature: &Feature<'_>| match feature.meaning {
        Meaning::Unknown if is_the_rest_wall => "wall unless it lies on the floor",
        meaning if meaning.is_wall() => "wall",
        meaning if meaning.is_blocking() => "see-through",
        Meaning::Terrain(_) => "foliage",
        Meaning::Floor | Meaning::Passage | Meaning::Bridge | Meaning::Ignored | Meaning::Unknown => "floor",
    };
    let guessed = features.iter().filter(|feature| feature.is_guess);
    let guesses = tally(guessed, |feature| format!("`{}` is {}", feature.full_name(), outcome(feature)));
    if guesses.is_empty() {
        return None;
    }
    let guesses = names::join_truncated(guesses.into_iter().map(|(guess, _)| guess));
    Some(format!("as a guess, {guesses}; --walls can name the walls"))
}

/// A warning for a level whose floor is painted and whose only walls are entities. Those may be mere furniture, in which
/// case the outer walls are the empty cells.
fn unwalled_floor_warning(features: &[Feature<'_>]) -> Option<String> {
    let mut walls = features.iter().filter(|feature| feature.meaning.is_wall()).peekable();
    if walls.peek().is_none() || walls.any(Feature::is_on_grid) {
        return None;
    }
    let floor =
        features.iter().find(|feature| feature.meaning == Meaning::Floor && feature.value.is_some())?;
    let empty =
        features.iter().find(|feature| feature.is_empty_cells() && feature.layer.name == floor.layer.name)?;
    Some(format!(
        "the cells outside `{}` are floor too, since entities mark the walls; --walls can name `{}` as well as those",
        floor.full_name(),
        empty.full_name()
    ))
}

/// Lists the features that have a `wanted` meaning.
fn list(features: &[Feature<'_>], wanted: fn(Meaning) -> bool) -> String {
    let found = tally(features.iter().filter(|feature| wanted(feature.meaning)), Feature::full_name);
    if found.is_empty() {
        "none".to_owned()
    } else {
        names::join_truncated(found.into_iter().map(|(name, _)| name))
    }
}

fn with_counts<'a>(features: impl Iterator<Item = &'a Feature<'a>>) -> impl Iterator<Item = String> {
    tally(features, Feature::full_name).into_iter().map(|(name, count)| format!("`{name}` ({count})"))
}

/// The distinct descriptions of `features`, in order of appearance, each with its number of cells or entities.
fn tally<'a>(
    features: impl Iterator<Item = &'a Feature<'a>>,
    describe: impl Fn(&Feature<'a>) -> String,
) -> Vec<(String, usize)> {
    let mut totals: Vec<(String, usize)> = Vec::new();
    let mut positions = BTreeMap::new();
    for feature in features {
        let position = *positions.entry(describe(feature)).or_insert_with_key(|description| {
            totals.push((description.clone(), 0));
            totals.len() - 1
        });
        totals[position].1 += feature.count();
    }
    totals
}
