//! What the names in an LDtk project say about terrain.

use posse_common::grid::Terrain;

use crate::names;

/// The occlusion, in percent, of foliage whose name gives no number.
const DEFAULT_FOLIAGE: u8 = 50;

/// What an IntGrid value, an entity or a tile layer stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    /// A wall, a see-through barrier or foliage.
    Terrain(Terrain),
    /// The walkable area. If nothing in the level is a wall, the rest of the level is.
    Floor,
    /// Something walkable, such as a door, that says nothing about the rest of the level.
    Passage,
    /// Something walkable that may lie over water or a pit.
    Bridge,
    /// Something that is known not to be terrain.
    Ignored,
    Unknown,
}

impl Meaning {
    pub(super) const WALL: Self = Self::Terrain(Terrain::WALL);

    /// The meaning of one name, such as 30% foliage for `bush_30`.
    pub(super) fn of(name: &str) -> Self {
        let word = names::normalized(name);
        match word.strip_prefix("is").unwrap_or(&word) {
            _ if names::is_wall(name) || names::is_collision(name) => Self::WALL,
            "notwalkable" | "nonwalkable" => Self::WALL,
            "water" | "deepwater" | "window" | "windows" | "glass" | "pit" | "pits" | "hole" | "holes"
            | "lava" => Self::Terrain(Terrain::SEE_THROUGH),
            "foliage" | "bush" | "bushes" | "tallgrass" | "occlusion" => {
                let digits = name.trim_start_matches(|letter: char| !letter.is_ascii_digit());
                Self::Terrain(Terrain::foliage(digits.parse().unwrap_or(DEFAULT_FOLIAGE)))
            }
            "empty" | "door" | "doors" | "ladder" | "ladders" | "stairs" => Self::Passage,
            "bridge" | "bridges" => Self::Bridge,
            stem if stem.trim_end_matches('s').ends_with("floor") || is_walkable_area(name) => Self::Floor,
            _ => Self::Unknown,
        }
    }

    /// Adds what a group, a tag or a field says. The more specific meaning wins, so that a window or a door in the
    /// group `Walls` stays one.
    pub(super) fn refined_by(self, other: Self) -> Self {
        if other.rank() > self.rank() { other } else { self }
    }

    fn rank(self) -> u8 {
        match self {
            Self::Unknown => 0,
            Self::Floor | Self::Bridge => 1,
            Self::Terrain(terrain) if terrain.is_walkable() => 2,
            Self::WALL => 3,
            Self::Terrain(_) => 4,
            Self::Passage => 5,
            Self::Ignored => 6,
        }
    }

    pub(super) fn terrain(self) -> Option<Terrain> {
        match self {
            Self::Terrain(terrain) => Some(terrain),
            Self::Floor | Self::Passage | Self::Bridge | Self::Ignored | Self::Unknown => None,
        }
    }

    /// Whether the meaning blocks bodies.
    pub(super) fn is_blocking(self) -> bool {
        self.terrain().is_some_and(|terrain| !terrain.is_walkable())
    }

    /// Whether the meaning blocks bodies, and at least some sight.
    pub(super) fn is_wall(self) -> bool {
        self.is_blocking() && self != Self::Terrain(Terrain::SEE_THROUGH)
    }
}

/// Whether `name` can only denote where bodies may walk. A layer called `Floor`, by contrast, often holds art or items.
pub(super) fn is_walkable_area(name: &str) -> bool {
    let word = names::normalized(name);
    ["walkable", "passable", "navmesh"].iter().any(|stem| word.trim_start_matches("is").starts_with(stem))
}

/// Whether `name` could be a kind of floor, so that to take it for walls might invert the level.
pub(super) fn may_be_floor(name: &str) -> bool {
    let word = names::normalized(name);
    ["floor", "ground", "walk", "path", "road", "grass", "dirt", "sand", "carpet", "room", "corridor"]
        .iter()
        .any(|stem| word.ends_with(stem) || word.ends_with(&format!("{stem}s")))
}
