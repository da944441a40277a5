//! Imports the occupancy grids of ROS's map_server: a YAML file and the image that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within, parse, within};
use posse_common::survey::Survey;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::format::Format;
use crate::image::{Picture, grey};
use crate::inputs::Inputs;
use crate::lenient::{Flag, Real};
use crate::map::Map;
use crate::options::MapOptions;

/// The grey level that map_saver writes for an unknown cell.
const UNKNOWN_GREY: u8 = 205;
/// The size limit for the YAML file, which normally has six lines.
const MAX_YAML_BYTES: usize = 64 << 10;
/// The resolution, in metres per cell, below which the built-in guards' ranges are too short for a building.
const FINE_RESOLUTION: f64 = 0.2;

#[derive(Deserialize)]
#[serde(expecting = "keys such as `image` and `resolution`")]
struct Yaml {
    image: String,
    resolution: Real,
    /// The x and y, in metres, and the yaw, in radians. The yaw is untyped because map_saver may write `-nan`.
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

/// Whose rules for thresholds and alpha apply. The ROS 1 and Nav2 servers differ from the documentation, and from
/// each other.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rules {
    Documented,
    Ros1,
    Nav2,
}

/// The terrain that unknown cells become.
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
    /// An occupancy between 0 (free) and 1 (occupied).
    Partial(f64),
}

/// The settings that convert a pixel to an [`Occupancy`].
struct PixelClassifier {
    mode: Mode,
    rules: Rules,
    negate: bool,
    free: f64,
    occupied: f64,
    has_alpha: bool,
}

/// The number of pixels of each occupancy, and of those that may have been misread.
#[derive(Default)]
struct PixelCounts {
    free: usize,
    occupied: usize,
    unknown: usize,
    partial: usize,
    /// The pixels of [`UNKNOWN_GREY`] that were classified as free.
    unknown_as_free: usize,
    /// The pixels that are not opaque, but were not classified as unknown.
    translucent: usize,
}

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, options: &MapOptions) -> Result<Map, Invalid> {
    count_within("bytes in a ROS map's YAML", text.len(), 0..=MAX_YAML_BYTES)?;
    // Parsing goes through a JSON value, so that an error names its key.
    let document =
        yaml_serde::from_str::<yaml_serde::Value>(text).map_err(|error| Invalid::new(error.to_string()))?;
    let yaml: Yaml = parse(serde_json::to_value(document).map_err(|error| Invalid::new(error.to_string()))?)?;
    let mut warnings = Vec::new();
    let image = find_image(inputs, path, &yaml.image, &mut warnings);
    let origin = origin(&yaml, &mut warnings)?;
    let picture = inputs.read_bytes(&image).and_then(|bytes| Picture::decode(&bytes));
    let picture =
        picture.map_err(|bad| Invalid::new(format!("{}: {bad}", image.display())).under("image"))?;
    let classifier = PixelClassifier::new(&yaml, options, picture.has_alpha())?;
    let (unknown, walls) = match parse_choice("unknown", &options.unknown, "wall")? {
        Unknown::Wall => (Terrain::WALL, "occupied and unknown cells"),
        Unknown::Floor => (Terrain::FLOOR, "occupied cells; unknown ones are floor"),
        Unknown::SeeThrough => (Terrain::SEE_THROUGH, "occupied cells; unknown ones are see-through"),
    };
    let mut counts = PixelCounts::default();
    let raster = picture.to_raster(|pixel| {
        let occupancy = classifier.classify(pixel);
        counts.add(pixel, occupancy);
        match occupancy {
            Occupancy::Free => Terrain::FLOOR,
            Occupancy::Occupied => Terrain::WALL,
            Occupancy::Unknown => unknown,
            // 5% is the least that rounds to a tenth, so that a text map distinguishes the cell from free space.
            Occupancy::Partial(share) => Terrain::foliage(((100.0 * share).round() as u8).clamp(5, 99)),
        }
    });
    let survey = Survey { resolution: yaml.resolution.0, origin, rows: raster.height };
    let mut map = Map::new(Format::Ros, raster, walls);
    let PixelCounts { free, occupied, unknown, partial, .. } = counts;
    map.facts
        .push(("pixels", format!("{free} free, {occupied} occupied, {unknown} unknown, {partial} partial")));
    map.facts.push(("mode", classifier.describe()));
    if yaml.resolution.0 < FINE_RESOLUTION && options.coarsen.is_none() && options.cell_size.is_none() {
        map.facts.push((
            "advice",
            "speeds and ranges are in cells, and these are small; try --cell-size 0.2".to_owned(),
        ));
    }
    warnings.extend(classifier.warnings(&counts));
    for key in yaml.others.keys() {
        warnings.push(format!("the key `{key}` is not one of map_server's, and is ignored"));
    }
    map.warnings = warnings;
    map.survey = Some(survey);
    Ok(map)
}

/// Resolves the image's path, falling back on a file of the same name beside the YAML file. map_saver writes the path
/// that it was given, which is wrong once the two files have been moved.
fn find_image(inputs: &Inputs, yaml: &Path, named: &str, warnings: &mut Vec<String>) -> PathBuf {
    let given = inputs.beside(yaml, named);
    let file_name = named.rsplit(['/', '\\']).next().unwrap_or(named);
    let nearby = inputs.beside(yaml, file_name);
    if inputs.exists(&given) || !inputs.exists(&nearby) {
        return given;
    }
    warnings.push(format!("there is no {}, so {} is used", given.display(), nearby.display()));
    nearby
}

fn origin(yaml: &Yaml, warnings: &mut Vec<String>) -> Result<[f64; 3], Invalid> {
    let (Real(x), Real(y), yaw) = &yaml.origin;
    // The conversion to JSON has turned YAML's `.nan` into null.
    if yaw.is_null() || yaw.as_str().is_some_and(|text| text.to_lowercase().ends_with("nan")) {
        warnings.push("the yaw of its origin is not a number, and is taken for 0".to_owned());
        return Ok([*x, *y, 0.0]);
    }
    parse(yaw.clone()).map(|Real(yaw)| [*x, *y, yaw]).map_err(|bad| bad.under("origin[2]"))
}

/// Parses the value of `key` as a variant of `T`, ignoring case.
fn parse_choice<T: serde::de::DeserializeOwned>(
    key: &str,
    given: &Option<String>,
    default: &str,
) -> Result<T, Invalid> {
    parse(given.as_deref().unwrap_or(default).trim().to_lowercase().into()).map_err(|bad| bad.under(key))
}

impl PixelClassifier {
    fn new(yaml: &Yaml, options: &MapOptions, has_alpha: bool) -> Result<Self, Invalid> {
        let Real(free) = yaml.free_thresh;
        let Real(occupied) = yaml.occupied_thresh;
        within("occupied_thresh", occupied, 0.0..=1.0)?;
        within("free_thresh", free, 0.0..=1.0)?;
        if free > occupied {
            return Err(Invalid::new(format!("{free} is above `occupied_thresh`, which is {occupied}"))
                .under("free_thresh"));
        }
        let mode = parse_choice("mode", &yaml.mode, "trinary")?;
        let rules = parse_choice("ros_rules", &options.ros_rules, "documented")?;
        Ok(Self { mode, rules, negate: yaml.negate.0, free, occupied, has_alpha })
    }

    /// Compares a pixel's occupancy probability with the thresholds. The probability is `(255 - shade) / 255`, or
    /// `shade / 255` with `negate`.
    fn classify(&self, pixel: [u8; 4]) -> Occupancy {
        let is_trinary = self.mode == Mode::Trinary;
        let is_opaque = pixel[3] == u8::MAX;
        let shade = match self.rules {
            Rules::Ros1 if is_trinary && self.has_alpha => (3.0 * grey(pixel) + f64::from(pixel[3])) / 4.0,
            _ => grey(pixel),
        };
        let probability = if self.negate { shade } else { 255.0 - shade } / 255.0;
        let (is_occupied, is_free) = match self.rules {
            Rules::Nav2 => (probability >= self.occupied, probability <= self.free),
            _ => (probability > self.occupied, probability < self.free),
        };
        match self.mode {
            Mode::Raw => Self::raw(shade),
            _ if !is_opaque && (self.rules == Rules::Nav2 || !is_trinary) => Occupancy::Unknown,
            _ if is_occupied => Occupancy::Occupied,
            _ if is_free => Occupancy::Free,
            Mode::Trinary => Occupancy::Unknown,
            Mode::Scale => {
                Occupancy::Partial((probability - self.free) / (self.occupied - self.free).max(f64::EPSILON))
            }
        }
    }

    /// Classifies a pixel in `raw` mode, where the shade is the occupancy in percent.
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

    fn warnings(&self, counts: &PixelCounts) -> Vec<String> {
        let PixelCounts { unknown_as_free, translucent, .. } = *counts;
        let mut warnings = Vec::new();
        if unknown_as_free > 0 {
            warnings.push(format!(
                "{unknown_as_free} pixels have grey {UNKNOWN_GREY}, which usually means unknown, but `free_thresh: {}` makes \
                 them free; 0.196 would keep them unknown",
                self.free
            ));
        }
        if translucent > 0 && self.rules == Rules::Documented {
            warnings.push(format!(
                "the alpha of {translucent} translucent pixels is ignored; --ros-rules ros1 or nav2 reads it as that server does"
            ));
        }
        warnings
    }
}

impl PixelCounts {
    fn add(&mut self, pixel: [u8; 4], occupancy: Occupancy) {
        match occupancy {
            Occupancy::Free => self.free += 1,
            Occupancy::Occupied => self.occupied += 1,
            Occupancy::Unknown => self.unknown += 1,
            Occupancy::Partial(_) => self.partial += 1,
        }
        self.unknown_as_free += usize::from(occupancy == Occupancy::Free && pixel[..3] == [UNKNOWN_GREY; 3]);
        self.translucent += usize::from(occupancy != Occupancy::Unknown && pixel[3] < u8::MAX);
    }
}
