//! The conventions by which a Tiled map marks its walls or its floor.
//!
//! A *sure* rule can only mean collision. A *likely* rule may match artwork instead.

use std::fmt;

use serde_json::Value;

use crate::{lenient, names};

/// The prefix of a `--walls` value that names the floor, so that everything else is wall.
pub(super) const EXCEPT: &str = "except:";

/// Words that often name something to walk on. A name that contains one is never suggested as walls.
const FLOOR_WORDS: [&str; 13] = [
    "floor",
    "ground",
    "walk",
    "passable",
    "navigable",
    "navmesh",
    "traversable",
    "path",
    "road",
    "grass",
    "carpet",
    "nocolli",
    "noncolli",
];
/// Words that contain one of [`FLOOR_WORDS`], but do not name the floor.
const NOT_FLOOR_WORDS: [&str; 6] = ["foreground", "unwalk", "nonwalk", "notwalk", "nowalk", "impassable"];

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

impl Rule {
    /// The rule for a property, with the value as `--walls` spells it. A list has no rule.
    pub(super) fn of_property((name, value): (&String, &Value)) -> Option<Self> {
        let text = lenient::boolean(value)
            .map(|flag| flag.to_string())
            .or_else(|| value.as_str().map(|text| text.trim().to_owned()))
            .or_else(|| value.as_f64().map(|number| number.to_string()))?;
        Some(Self::Property(name.clone(), text))
    }

    /// Whether the rule can only mean collision.
    pub(super) fn is_sure(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_collision(name)),
            Self::Property(name, value) if value == "false" => names::is_walkable_flag(member(name)),
            // An enum gives a word in place of true, as in `collision = Solid`.
            Self::Property(name, value) => {
                names::is_solid_flag(member(name)) && (value == "true" || names::is_wall(value))
            }
            Self::Class(class) => names::is_collision(class) && names::normalized(class) != "collisionline",
            Self::Shapes => false,
        }
    }

    /// Whether the rule probably means walls. In a map that also has a sure rule, it may match only artwork.
    pub(super) fn is_likely(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_wall(name)),
            Self::Class(class) => names::is_wall(class),
            Self::Property(..) => false,
            Self::Shapes => true,
        }
    }

    /// Whether the rule can only mean floor, as `walkable = true` does.
    pub(super) fn is_floor(&self) -> bool {
        self.label().is_some_and(names::is_walkable_flag)
    }

    /// Whether the rule is a property such as `collides = false`.
    pub(super) fn denies_collision(&self) -> bool {
        matches!(self, Self::Property(name, value) if value == "false" && names::is_solid_flag(member(name)))
    }

    /// How to offer the rule as a `--walls` value, or `None` if that might turn the floor into walls.
    pub(super) fn suggestion(&self) -> Option<String> {
        if *self == Self::Shapes || self.is_sure() || self.is_likely() {
            return Some(self.to_string());
        }
        let label = names::normalized(self.label()?);
        let stem = label.trim_start_matches("is").trim_end_matches("layer").trim_end_matches('s');
        if self.is_floor() || matches!(stem, "floor" | "ground") {
            return Some(format!("{EXCEPT}{self}"));
        }
        let has_any = |words: &[&str]| words.iter().any(|word| label.contains(word));
        (!has_any(&FLOOR_WORDS) || has_any(&NOT_FLOOR_WORDS)).then(|| self.to_string())
    }

    /// The name that says what the rule's items are: that of a layer, a class, or a property that is true.
    fn label(&self) -> Option<&str> {
        match self {
            Self::Layer(path) => path.last().map(String::as_str),
            Self::Property(name, value) => (value == "true").then(|| member(name)),
            Self::Class(class) => Some(class),
            Self::Shapes => None,
        }
    }

    /// Whether the `--walls` name `asked` refers to this rule. The prefix, a layer's groups and `=true` are optional.
    pub(super) fn matches_name(&self, asked: &str) -> bool {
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

/// The last part of a dotted name, so that `physics.solid` is recognised as `solid` is.
fn member(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
