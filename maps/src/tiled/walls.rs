//! Which tiles and objects are walls. Tiled has no standard marker, so this knows the common ones.

use std::collections::BTreeMap;
use std::fmt;

use posse_common::spec::Invalid;
use serde_json::Value;

use super::catalogue::Catalogue;
use super::document::{Object, Properties, Tile, class_of};
use super::sheet::Sheet;
use crate::{lenient, names};

/// One way of marking walls. It prints as `--walls` takes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    /// Everything in the layer, or in the group, with this path.
    Layer(Vec<String>),
    /// Whatever has this property with this value.
    Property(String, String),
    Class(String),
    /// Tiles on which something is drawn in the collision editor.
    Shapes,
}

/// A kind of tile in one layer, or one object.
pub(super) struct Thing<'a> {
    pub(super) sheet: &'a Sheet,
    class: &'a str,
    own: Option<&'a Properties>,
    has_shapes: bool,
    is_marker: bool,
}

impl<'a> Thing<'a> {
    pub(super) fn tile(sheet: &'a Sheet, gid: u32, catalogue: &'a Catalogue) -> Self {
        let tile = catalogue.tile(gid);
        Self {
            sheet,
            class: tile.map_or("", |tile| class_of(&tile.kind, &tile.class)),
            own: tile.map(|tile| &tile.properties),
            has_shapes: tile.is_some_and(Tile::has_shapes),
            is_marker: false,
        }
    }

    pub(super) fn object(sheet: &'a Sheet, object: &'a Object) -> Self {
        Self {
            sheet,
            class: class_of(&object.kind, &object.class),
            own: Some(&object.properties),
            has_shapes: object.has_shapes,
            is_marker: object.role().is_some(),
        }
    }

    /// Its own value, or else its layer's.
    pub(super) fn property(&self, name: &str) -> Option<&'a Value> {
        self.own.and_then(|own| own.0.get(name)).or(self.sheet.layer.properties.0.get(name))
    }

    /// Tuxemon draws these along the edges between cells, and no cell stands for one.
    pub(super) fn is_edge_line(&self) -> bool {
        names::plain(self.class) == "collisionline"
    }

    /// Every rule that would make it a wall.
    fn rules(&self) -> Vec<Rule> {
        let path = &self.sheet.path;
        let layers = (1..=path.len()).map(|depth| Rule::Layer(path[..depth].to_vec()));
        let keys = self
            .own
            .into_iter()
            .chain([&self.sheet.layer.properties])
            .flat_map(|properties| properties.0.keys());
        let properties =
            keys.filter_map(|name| Some(Rule::Property(name.clone(), spelt(self.property(name)?)?)));
        let classes =
            [self.class, self.sheet.layer.class.trim()].into_iter().filter(|class| !class.is_empty());
        let mut rules: Vec<Rule> =
            layers.chain(properties).chain(classes.map(|class| Rule::Class(class.to_owned()))).collect();
        rules.extend(self.has_shapes.then_some(Rule::Shapes));
        rules.sort();
        rules.dedup();
        rules
    }
}

/// A value as it is written after `=`.
fn spelt(value: &Value) -> Option<String> {
    let text = || {
        value.as_str().map(|text| text.trim().to_owned()).or(value.as_f64().map(|number| number.to_string()))
    };
    lenient::truth(value).map(|truth| truth.to_string()).or_else(text)
}

/// The rules in force.
pub(super) struct Walls {
    rules: Vec<Rule>,
    /// The user named them, and so no tile can opt out.
    are_named: bool,
    /// Plausible rules that lost to surer ones.
    pub(super) passed_over: Vec<Rule>,
}

impl Walls {
    pub(super) fn choose(asked: &[String], sheets: &[Sheet], catalogue: &Catalogue) -> Result<Self, Invalid> {
        let candidates = candidates(sheets, catalogue);
        if !asked.is_empty() {
            let rules = asked.iter().filter(|name| *name != "none").map(|name| named(name, &candidates));
            return Ok(Self {
                rules: rules.collect::<Result<Vec<_>, _>>()?.concat(),
                are_named: true,
                passed_over: Vec::new(),
            });
        }
        let used = |wanted: fn(&Rule) -> bool| {
            candidates
                .iter()
                .filter(move |&(rule, &count)| count > 0 && wanted(rule))
                .map(|(rule, _)| rule.clone())
        };
        let (sure, likely): (Vec<_>, Vec<_>) =
            (used(Rule::is_sure).collect(), used(Rule::is_likely).collect());
        match (sure.is_empty(), likely.is_empty()) {
            (false, _) => Ok(Self { rules: sure, are_named: false, passed_over: likely }),
            (true, false) => Ok(Self { rules: likely, are_named: false, passed_over: Vec::new() }),
            (true, true) => Err(names::no_walls(&offer(&candidates))),
        }
    }

    /// The rules that were passed over, in force by themselves.
    pub(super) fn runners_up(&self) -> Option<Self> {
        (!self.passed_over.is_empty()).then(|| Self {
            rules: self.passed_over.clone(),
            are_named: false,
            passed_over: Vec::new(),
        })
    }

    /// Puts them in force beside the sure ones.
    pub(super) fn adopt_runners_up(&mut self) {
        self.rules.append(&mut self.passed_over);
    }

    pub(super) fn include(&self, thing: &Thing<'_>) -> bool {
        let rules = thing.rules();
        let opts_out = rules.iter().any(|rule| matches!(rule, Rule::Property(name, value) if names::is_solid_flag(name) && value == "false"));

        rules.iter().any(|rule| self.rules.contains(rule))
            && !thing.is_marker
            && (self.are_named || !opts_out)
    }
}

impl fmt::Display for Walls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.rules.is_empty() {
            "none".to_owned()
        } else {
            names::listed(self.rules.iter().map(Rule::to_string))
        })
    }
}

impl Rule {
    /// It can mean nothing but collision.
    fn is_sure(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_collision(name)),
            Self::Property(name, value) if value == "true" => names::is_solid_flag(name),
            Self::Property(name, value) => value == "false" && names::is_passage(name),
            Self::Class(class) => names::is_collision(class) && names::plain(class) != "collisionline",
            Self::Shapes => false,
        }
    }

    /// It may be only the art, where a map has a surer marker too.
    fn is_likely(&self) -> bool {
        match self {
            Self::Layer(path) => path.last().is_some_and(|name| names::is_wall(name)),
            Self::Class(class) => names::is_wall(class),
            Self::Property(..) => false,
            Self::Shapes => true,
        }
    }

    fn answers_to(&self, asked: &str) -> bool {
        let whole = self.to_string();
        let bare = whole.split_once(':').map_or("shapes", |(_, bare)| bare);
        let leaf = matches!(self, Self::Layer(path) if path.last().is_some_and(|name| names::same(name, asked.trim_start_matches("layer:"))));
        leaf || [&whole, bare]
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

/// Every rule that the map allows, with the number of tiles and objects that it would make walls.
fn candidates(sheets: &[Sheet], catalogue: &Catalogue) -> BTreeMap<Rule, usize> {
    let mut counts = BTreeMap::new();
    for sheet in sheets {
        counts.entry(Rule::Layer(sheet.path.clone())).or_default();
        let tiles =
            sheet.tiles.by_gid.iter().map(|(&gid, &count)| (Thing::tile(sheet, gid, catalogue), count));
        let objects = sheet.objects.iter().map(|(object, _)| (Thing::object(sheet, object), 1));
        for (thing, count) in tiles.chain(objects) {
            thing.rules().into_iter().for_each(|rule| *counts.entry(rule).or_default() += count);
        }
    }
    counts
}

fn named(asked: &str, candidates: &BTreeMap<Rule, usize>) -> Result<Vec<Rule>, Invalid> {
    let fitting: Vec<Rule> = candidates.keys().filter(|rule| rule.answers_to(asked)).cloned().collect();
    let exact: Vec<Rule> = fitting.iter().filter(|rule| rule.to_string() == asked).cloned().collect();
    let problem = match (exact.len(), fitting.len()) {
        (1.., _) => return Ok(exact),
        (_, 1) => return Ok(fitting),
        (_, 0) => return Err(names::no_such_walls(asked, &offer(candidates))),
        _ => format!(
            "`{asked}` could be {}; give one of those",
            names::listed(fitting.iter().map(|rule| format!("`{rule}`")))
        ),
    };
    Err(Invalid::new(problem).under("walls"))
}

/// The candidates that a person would want to see.
fn offer(candidates: &BTreeMap<Rule, usize>) -> String {
    let is_plain = |rule: &Rule| !matches!(rule, Rule::Property(_, value) if value != "true");
    let lines = candidates
        .iter()
        .filter(|(rule, _)| is_plain(rule))
        .map(|(rule, count)| format!("`{rule}` ({count})"));
    lines.take(40).collect::<Vec<_>>().join(", ")
}
