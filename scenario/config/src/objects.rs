//! Builds and checks the objects that a scenario file places on the floor.

use std::collections::BTreeSet;

use posse_common::geometry::Point;
use posse_common::ids::check_name;
use posse_common::limits::{MAX_ITEM_KINDS, MAX_OBJECTS};
use posse_common::spec::{Invalid, count_within, within};
use posse_scene::GuardSetup;

use crate::file::Objects;
use crate::lists::each;
use crate::placement::Placer;

/// Returns the kind and position of every object. The guards' items count towards the limit on kinds.
pub(crate) fn build_objects(
    listed: &[Objects],
    guards: &[GuardSetup],
    placer: &Placer<'_>,
) -> Result<Vec<(String, Point)>, Invalid> {
    let mut objects = Vec::new();
    each("objects", listed, |Objects { kind, at, count }| {
        check_name(kind).map_err(|bad| bad.under("kind"))?;
        within("count", count.unwrap_or(1), 0..=MAX_OBJECTS - objects.len())?;
        for _ in 0..count.unwrap_or(1) {
            let position =
                placer.place(*at, &format!("object/{}", objects.len())).map_err(|bad| bad.under("at"))?;
            objects.push((kind.clone(), position));
        }
        Ok(())
    })?;
    let carried = guards.iter().flat_map(|guard| &guard.kit.abilities.items);
    let kinds: BTreeSet<&String> = listed.iter().map(|objects| &objects.kind).chain(carried).collect();
    count_within("kinds of item and object", kinds.len(), 0..=MAX_ITEM_KINDS)?;
    Ok(objects)
}
