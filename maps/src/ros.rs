//! The YAML and the picture of ROS's map_server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within, parse, within};
use posse_common::survey::Survey;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::image::{Picture, grey};
use super::lenient::{Flag, Real};
use super::{Format, Map, MapOptions};
use crate::inputs::Inputs;

/// What map_saver writes for a cell that it knows nothing of.
const UNKNOWN_GREY: u8 = 205;
/// A real one has six lines.
const MAX_YAML_BYTES: usize = 64 << 10;
/// Below this many metres a cell, the built-in guards are too small for a building.
const FINE_RESOLUTION: f64 = 0.2;

#[derive(Deserialize)]
#[serde(expecting = "keys such as `image` and `resolution`")]
struct Yaml {
    image: String,
    resolution: Real,
    /// map_saver is known to write a yaw of `-nan`.
    origin: (Real, Real, Value),
    #[serde(default)]
    negate: Flag,
    occupied_thresh: Real,
    free_thresh: Real,
    mode: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// The two servers differ from their documentation, and from each other.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rules {
    Documented,
    Ros1,
    Nav2,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Unknown {
    Wall,
    Floor,
    SeeThrough,
}

#[derive(Clone, Copy, PartialEq)]
enum Occupancy {
    Free,
    Occupied,
    Unknown,
    /// From 0 to 1.
    Partial(f64),
}

struct Reading {
    mode: Mode,
    rules: Rules,
    negate: bool,
    free: f64,
    occupied: f64,
    has_alpha: bool,
}

#[derive(Default)]
struct Tally {
    free: usize,
    occupied: usize,
    unknown: usize,
    partial: usize,
    /// Pixels of the usual unknown grey that were read as free.
    lost_unknown: usize,
    /// Pixels that are not opaque, and yet were not read as unknown.
    translucent: usize,
}

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, options: &MapOptions) -> Result<Map, Invalid> {
    count_within("bytes in a ROS map's YAML", text.len(), 0..=MAX_YAML_BYTES)?;
    // By way of a value, so that an error names its key.
    let document =
        yaml_serde::from_str::<yaml_serde::Value>(text).map_err(|error| Invalid::new(error.to_string()))?;
    let yaml: Yaml = parse(serde_json::to_value(document).map_err(|error| Invalid::new(error.to_string()))?)?;
    let mut warnings = Vec::new();
    let (image, origin) =
        (find_image(inputs, path, &yaml.image, &mut warnings), origin(&yaml, &mut warnings)?);
    let picture = inputs.read_bytes(&image).and_then(|bytes| Picture::decode(&bytes));
    let picture =
        picture.map_err(|bad| Invalid::new(format!("{}: {bad}", image.display())).under("image"))?;
    let reading = Reading::new(&yaml, options, picture.has_alpha())?;
    let (unknown, walls) = match choice("unknown", &options.unknown, "wall")? {
        Unknown::Wall => (Terrain::WALL, "occupied and unknown cells"),
        Unknown::Floor => (Terrain::FLOOR, "occupied cells; unknown ones are floor"),
        Unknown::SeeThrough => (Terrain::SEE_THROUGH, "occupied cells; unknown ones are see-through"),
    };
    let mut tally = Tally::default();
    let raster = picture.to_raster(|pixel| match tally.count(pixel, reading.of(pixel)) {
        Occupancy::Free => Terrain::FLOOR,
        Occupancy::Occupied => Terrain::WALL,
        Occupancy::Unknown => unknown,
        // At least a tenth once rounded, so that a text map tells it from free space.
        Occupancy::Partial(share) => Terrain::foliage(((100.0 * share).round() as u8).clamp(5, 99)),
    });
    let survey = Survey { resolution: yaml.resolution.0, origin, rows: raster.height };
    let mut map = Map::new(Format::Ros, raster, walls);
    let Tally { free, occupied, unknown, partial, .. } = tally;
    map.facts
        .push(("pixels", format!("{free} free, {occupied} occupied, {unknown} unknown, {partial} partial")));
    map.facts.push(("mode", reading.describe()));
    if yaml.resolution.0 < FINE_RESOLUTION && options.coarsen.is_none() && options.cell_size.is_none() {
        map.facts.push((
            "advice",
            "speeds and ranges are in cells, and these are small; try --cell-size 0.2".to_owned(),
        ));
    }
    map.warnings = warnings.into_iter().chain(reading.doubts(&tally)).collect();
    map.warnings.extend(
        yaml.others.keys().map(|key| format!("the key `{key}` is not one of map_server's, and is ignored")),
    );
    map.survey = Some(survey);
    Ok(map)
}

/// map_saver writes the path that it was given, which is wrong once the two files have been moved.
fn find_image(inputs: &Inputs, yaml: &Path, named: &str, warnings: &mut Vec<String>) -> PathBuf {
    let (given, nearby) =
        (inputs.beside(yaml, named), inputs.beside(yaml, named.rsplit(['/', '\\']).next().unwrap_or(named)));
    if inputs.exists(&given) || !inputs.exists(&nearby) {
        return given;
    }
    warnings.push(format!("there is no {}, so {} is used", given.display(), nearby.display()));
    nearby
}

fn origin(yaml: &Yaml, warnings: &mut Vec<String>) -> Result<[f64; 3], Invalid> {
    let (Real(x), Real(y), yaw) = &yaml.origin;
    // YAML's own `.nan` has become null on the way.
    if yaw.is_null() || yaw.as_str().is_some_and(|text| text.to_lowercase().ends_with("nan")) {
        warnings.push("the yaw of its origin is not a number, and is taken for 0".to_owned());
        return Ok([*x, *y, 0.0]);
    }
    parse(yaw.clone()).map(|Real(yaw)| [*x, *y, yaw]).map_err(|bad| bad.under("origin[2]"))
}

fn choice<T: serde::de::DeserializeOwned>(
    key: &str,
    given: &Option<String>,
    usual: &str,
) -> Result<T, Invalid> {
    parse(given.as_deref().unwrap_or(usual).trim().to_lowercase().into()).map_err(|bad| bad.under(key))
}

impl Reading {
    fn new(yaml: &Yaml, options: &MapOptions, has_alpha: bool) -> Result<Self, Invalid> {
        let (Real(free), Real(occupied)) = (yaml.free_thresh, yaml.occupied_thresh);
        within("occupied_thresh", occupied, 0.0..=1.0).and(within("free_thresh", free, 0.0..=1.0))?;
        if free > occupied {
            return Err(Invalid::new(format!("{free} is above `occupied_thresh`, which is {occupied}"))
                .under("free_thresh"));
        }
        let (mode, rules) =
            (choice("mode", &yaml.mode, "trinary")?, choice("ros_rules", &options.ros_rules, "documented")?);
        Ok(Self { mode, rules, negate: yaml.negate.0, free, occupied, has_alpha })
    }

    fn of(&self, pixel: [u8; 4]) -> Occupancy {
        let (is_trinary, is_opaque) = (self.mode == Mode::Trinary, pixel[3] == u8::MAX);
        let shade = match self.rules {
            Rules::Ros1 if is_trinary && self.has_alpha => (3.0 * grey(pixel) + f64::from(pixel[3])) / 4.0,
            _ => grey(pixel),
        };
        let chance = if self.negate { shade } else { 255.0 - shade } / 255.0;
        let (is_occupied, is_free) = match self.rules {
            Rules::Nav2 => (chance >= self.occupied, chance <= self.free),
            _ => (chance > self.occupied, chance < self.free),
        };
        match self.mode {
            Mode::Raw => Self::raw(shade),
            _ if !is_opaque && (self.rules == Rules::Nav2 || !is_trinary) => Occupancy::Unknown,
            _ if is_occupied => Occupancy::Occupied,
            _ if is_free => Occupancy::Free,
            Mode::Trinary => Occupancy::Unknown,
            Mode::Scale => {
                Occupancy::Partial((chance - self.free) / (self.occupied - self.free).max(f64::EPSILON))
            }
        }
    }

    /// The pixel is the occupancy in percent.
    fn raw(shade: f64) -> Occupancy {
        match shade.round() as u8 {
            0 => Occupancy::Free,
            100 => Occupancy::Occupied,
            101.. => Occupancy::Unknown,
            percent => Occupancy::Partial(f64::from(percent) / 100.0),
        }
    }

    fn describe(&self) -> String {
        let negated = if self.negate { ", negated" } else { "" };
        format!("{:?}{negated}, free below {} and occupied above {}", self.mode, self.free, self.occupied)
            .to_lowercase()
    }

    fn doubts(&self, tally: &Tally) -> impl Iterator<Item = String> {
        let Tally { lost_unknown, translucent, .. } = *tally;
        let lost = (lost_unknown > 0).then(|| {
            format!(
                "{lost_unknown} pixels have grey {UNKNOWN_GREY}, which usually means unknown, but `free_thresh: {}` makes \
                 them free; 0.196 would keep them unknown",
                self.free
            )
        });
        let ignored = (translucent > 0 && self.rules == Rules::Documented).then(|| {
            format!("the alpha of {translucent} translucent pixels is ignored; --ros-rules ros1 or nav2 reads it as that server does")
        });
        lost.into_iter().chain(ignored)
    }
}

impl Tally {
    fn count(&mut self, pixel: [u8; 4], occupancy: Occupancy) -> Occupancy {
        *match occupancy {
            Occupancy::Free => &mut self.free,
            Occupancy::Occupied => &mut self.occupied,
            Occupancy::Unknown => &mut self.unknown,
            Occupancy::Partial(_) => &mut self.partial,
        } += 1;
        self.lost_unknown += usize::from(occupancy == Occupancy::Free && pixel[..3] == [UNKNOWN_GREY; 3]);
        self.translucent += usize::from(occupancy != Occupancy::Unknown && pixel[3] < u8::MAX);
        occupancy
    }
}
