//! Reads an entity as a feature, with the meaning that its fields, identifier, tags or layer give it.

use posse_common::spec::{Invalid, within};

use super::feature::{Area, Feature};
use super::meaning::{Meaning, is_walkable_area};
use super::project::{Entity, Field, Layer};
use crate::marker::Role;
use crate::raster::terrain_from;
use crate::{lenient, names};

/// The fields whose value, such as `Water`, says what an entity is.
const KIND_FIELDS: [&str; 4] = ["type", "kind", "terrain", "collision"];
/// The identifiers and tags of bodies, which games mark as solid although they move.
const BODIES: [&str; 3] = ["player", "enemy", "npc"];
/// The first words of walls that a game lets the player through.
const PASSABLE_WALLS: [&str; 3] = ["secret", "fake", "false"];

/// The features of an entity layer. An entity that places a guard, a route or the like is never terrain.
pub(super) fn features(layer: &Layer) -> Result<Vec<Feature<'_>>, Invalid> {
    let entities = layer.entities.iter().filter(|entity| Role::of(&entity.name).is_none_or(Role::is_scenery));
    let locate = |entity: &Entity, bad| Invalid::new(format!("{}: {bad}", entity.label()));
    entities.map(|entity| feature(layer, entity).map_err(|bad| locate(entity, bad))).collect()
}

fn feature<'a>(layer: &'a Layer, entity: &Entity) -> Result<Feature<'a>, Invalid> {
    let stated = with_occlusion(with_flags(meaning_of_names(entity), entity), entity)?;
    let guess = if stated == Meaning::Unknown { guess(layer, entity) } else { None };
    let true_fields = entity.fields.iter().filter(|field| field.value == true).map(|field| &field.name);
    Ok(Feature {
        layer,
        name: entity.name.clone(),
        value: None,
        labels: entity.tags.iter().chain(true_fields).cloned().collect(),
        meaning: guess.unwrap_or(stated),
        is_guess: guess.is_some(),
        area: Area::Rectangles(vec![entity.rectangle()]),
    })
}

/// What the entity's identifier, its tags, its true fields and its [`KIND_FIELDS`] say.
fn meaning_of_names(entity: &Entity) -> Meaning {
    let is_body = |name: &String| BODIES.contains(&names::normalized(name).as_str());
    if is_body(&entity.name) || entity.tags.iter().any(is_body) {
        return Meaning::Ignored;
    }
    let own = match Meaning::of(&entity.name) {
        _ if is_passable_wall(&entity.name) => Meaning::Unknown,
        // An entity such as `NextFloor` is no part of the floor.
        Meaning::Floor if !is_walkable_area(&entity.name) && !names::same(&entity.name, "floor") => {
            Meaning::Unknown
        }
        meaning => meaning,
    };
    let labels =
        entity.tags.iter().map(|tag| Meaning::of(tag)).chain(entity.fields.iter().map(meaning_of_field));
    // That an entity can be walked on says nothing about the rest of the level.
    labels
        .map(|label| if label == Meaning::Floor { Meaning::Bridge } else { label })
        .fold(own, Meaning::refined_by)
}

fn meaning_of_field(field: &Field) -> Meaning {
    if let Some(kind) = field.value.as_str()
        && KIND_FIELDS.contains(&names::normalized(&field.name).as_str())
    {
        return Meaning::of(kind);
    }
    match Meaning::of(&field.name) {
        // Whether a field makes a wall is for `with_flags` to say.
        Meaning::WALL => Meaning::Unknown,
        meaning if field.value == true => meaning,
        _ => Meaning::Unknown,
    }
}

/// Applies the fields such as `solid` and `walkable`, which are set on each instance and so outrank names.
fn with_flags(meaning: Meaning, entity: &Entity) -> Meaning {
    let says_solid = |field: &Field| match field.value.as_bool()? {
        flag if is_solid_flag(&field.name) => Some(flag),
        flag if names::is_walkable_flag(&field.name) => Some(!flag),
        _ => None,
    };
    match entity.fields.iter().filter_map(says_solid).max() {
        Some(true) if !meaning.is_blocking() && meaning != Meaning::Ignored => Meaning::WALL,
        Some(false) if meaning.is_blocking() || meaning == Meaning::Unknown => Meaning::Ignored,
        _ => meaning,
    }
}

/// Whether a field called `name` says that its entity is solid. One such as `climbs_walls` describes a body instead.
fn is_solid_flag(name: &str) -> bool {
    let word = names::normalized(name);
    let mentions_walls = word.contains("wall") && !["wall", "iswall"].contains(&word.as_str());
    names::is_solid_flag(name) && !mentions_walls
}

/// Applies a field `occlusion`, from 0 to 1, which makes foliage, or a window of a wall.
fn with_occlusion(meaning: Meaning, entity: &Entity) -> Result<Meaning, Invalid> {
    let Some(occlusion) = entity.field("occlusion").and_then(|field| lenient::number(&field.value)) else {
        return Ok(meaning);
    };
    within("occlusion", occlusion, 0.0..=1.0)?;
    let percent = (100.0 * occlusion).round() as u8;
    if percent == 0 && meaning.terrain().is_none() {
        return Ok(meaning);
    }
    Ok(Meaning::Terrain(terrain_from(meaning.is_blocking(), percent)))
}

/// The meaning of an entity that states none: a secret wall is a passage, and any other entity goes by its layer.
fn guess(layer: &Layer, entity: &Entity) -> Option<Meaning> {
    match Meaning::of(&layer.name) {
        _ if is_passable_wall(&entity.name) => Some(Meaning::Passage),
        Meaning::Floor if is_walkable_area(&layer.name) => Some(Meaning::Floor),
        Meaning::Terrain(terrain) => Some(Meaning::Terrain(terrain)),
        Meaning::Floor | Meaning::Passage | Meaning::Bridge | Meaning::Ignored | Meaning::Unknown => None,
    }
}

fn is_passable_wall(name: &str) -> bool {
    names::is_wall(name) && PASSABLE_WALLS.iter().any(|word| names::normalized(name).starts_with(word))
}
