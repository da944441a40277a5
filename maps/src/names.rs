//! Heuristics that recognise walls by the names that games give to layers, classes and properties, and the errors for
//! when no name matches.

use posse_common::spec::Invalid;

/// The most items that a message lists.
const MAX_LISTED: usize = 12;
/// The names, besides those that end in "wall", of something solid.
const SOLID_WORDS: [&str; 9] =
    ["solid", "obstacle", "barrier", "block", "blocked", "blocker", "blocking", "impassable", "unwalkable"];
/// The first words of names that end in "wall" but denote something else.
const NOT_WALL_WORDS: [&str; 12] =
    ["above", "behind", "below", "over", "overhead", "overlay", "under", "on", "no", "non", "not", "fire"];
/// The last words of names that denote a piece of what the other words name.
const PIECE_WORDS: [&str; 16] = [
    "segment",
    "piece",
    "corner",
    "end",
    "block",
    "box",
    "h",
    "v",
    "horizontal",
    "vertical",
    "left",
    "right",
    "north",
    "south",
    "east",
    "west",
];

/// The letters of `name` in lower case, so that `Is_Blocking` and `Walls 2` are recognised.
pub(super) fn normalized(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// Whether two names are equal, ignoring case and surrounding whitespace.
pub(super) fn same(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// Whether `name` denotes collision data, which exists only to block movement.
pub(super) fn is_collision(name: &str) -> bool {
    let name = normalized(name);
    let is_negated =
        ["nocolli", "noncolli", "notcolli", "withoutcolli"].iter().any(|negation| name.contains(negation));
    ["collision", "collide", "collidable"].iter().any(|stem| name.contains(stem)) && !is_negated
}

/// Whether a property called `name` marks a wall when true. The whole name must match, to exclude `collision_mask`.
pub(super) fn is_solid_flag(name: &str) -> bool {
    let flags = ["collides", "collide", "collidable", "collider", "collision", "collisions", "hascollision"];
    flags.contains(&normalized(name).trim_start_matches("is"))
        || is_wall(name) && !normalized(name).ends_with("layer")
}

/// Whether `name` denotes something solid. A layer with such a name may hold only the artwork of the walls.
pub(super) fn is_wall(name: &str) -> bool {
    let mut words = words(name);
    // `WallCorner` is a wall, but `WallTorch` is not.
    while words.len() > 1 && words.last().is_some_and(|word| PIECE_WORDS.contains(&word.as_str())) {
        words.pop();
    }
    let joined = words.concat();
    let stem = joined.trim_start_matches("is").trim_end_matches("layer").trim_end_matches('s');
    let is_no_wall =
        |word: &&str| words.first().is_some_and(|first| first == word) || stem == format!("{word}wall");
    stem.ends_with("wall") && !NOT_WALL_WORDS.iter().any(is_no_wall) || SOLID_WORDS.contains(&stem)
}

/// The words of a name such as `NorthWall`, `north_wall` or `NORTH WALL 2`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a property called `name` marks a wall when false.
pub(super) fn is_walkable_flag(name: &str) -> bool {
    ["walkable", "passable"].contains(&normalized(name).trim_start_matches("is"))
}

/// Joins up to [`MAX_LISTED`] items with commas, and says how many more there are.
pub(super) fn join_truncated(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > MAX_LISTED {
        let rest = items.len() - MAX_LISTED;
        items.truncate(MAX_LISTED);
        items.push(format!("and {rest} more"));
    }
    items.join(", ")
}

/// The error for a map in which nothing marks walls. `candidates` may be empty.
pub(super) fn no_walls(candidates: &str) -> Invalid {
    let others = if candidates.is_empty() { String::new() } else { format!("with one of {candidates}, or ") };
    Invalid::new(format!("nothing marks its walls; pass --walls {others}`none` for open ground"))
}

/// The error for a `--walls` value that matches nothing in the map.
pub(super) fn no_such_walls(asked: &str, candidates: &str) -> Invalid {
    let others = if candidates.is_empty() { "nothing that could mark walls" } else { candidates };
    Invalid::new(format!("nothing in it is called `{}`; it has {others}", asked.escape_debug()))
        .under("walls")
}
