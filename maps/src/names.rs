//! What games usually call things.

use posse_common::spec::Invalid;

/// In lower case, with only its letters, so that `Is_Blocking` and `Walls 2` are recognised.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// Names are the same whatever their case and the spaces around them.
pub(super) fn same(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// The name of something that exists only to stop bodies.
pub(super) fn is_collision(name: &str) -> bool {
    let name = plain(name);
    let is_denied =
        ["nocolli", "noncolli", "notcolli", "withoutcolli"].iter().any(|denial| name.contains(denial));
    ["collision", "collide", "collidable"].iter().any(|stem| name.contains(stem)) && !is_denied
}

/// The name of a property that marks a wall by being true. It must match whole, since `collision_mask` does not.
pub(super) fn is_solid_flag(name: &str) -> bool {
    let flags = ["collides", "collide", "collidable", "collider", "collision", "collisions", "hascollision"];
    flags.contains(&plain(name).trim_start_matches("is")) || is_wall(name) && !plain(name).ends_with("layer")
}

/// The name of something that is solid, though it may be only a picture of it.
pub(super) fn is_wall(name: &str) -> bool {
    let name = plain(name);
    let stem = name.trim_start_matches("is").trim_end_matches("layer").trim_end_matches('s');
    let is_beside_one = ["above", "behind", "below", "over", "under", "on", "no", "fire"]
        .iter()
        .any(|word| stem.starts_with(word));
    stem.ends_with("wall") && !is_beside_one
        || [
            "solid",
            "obstacle",
            "barrier",
            "block",
            "blocked",
            "blocker",
            "blocking",
            "impassable",
            "unwalkable",
        ]
        .contains(&stem)
}

/// The name of a property that marks a wall by being false.
pub(super) fn is_passage(name: &str) -> bool {
    ["walkable", "passable"].contains(&plain(name).trim_start_matches("is"))
}

/// Up to twelve of `items`, for a message.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if let Some(rest) = items.len().checked_sub(12).filter(|&rest| rest > 0) {
        items.splice(12.., [format!("and {rest} more")]);
    }
    items.join(", ")
}

/// The error for a map in which nothing marks walls. `candidates` may be empty.
pub(super) fn no_walls(candidates: &str) -> Invalid {
    let others = if candidates.is_empty() { String::new() } else { format!("with one of {candidates}, or ") };
    Invalid::new(format!("nothing marks its walls; pass --walls {others}`none` for open ground"))
}

/// The error for a `--walls` that names nothing.
pub(super) fn no_such_walls(asked: &str, candidates: &str) -> Invalid {
    let others = if candidates.is_empty() { "nothing that could mark walls" } else { candidates };
    Invalid::new(format!("nothing in it is called `{}`; it has {others}", asked.escape_debug()))
        .under("walls")
}
