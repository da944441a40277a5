//! Imports the occupancy grids of ROS's map_server: a YAML file and the image that it names.

mod occupancy;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within, parse};
use posse_common::survey::Survey;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use self::occupancy::{Occupancy, PixelClassifier, PixelCounts};
use crate::format::Format;
use crate::image::Picture;
use crate::inputs::Inputs;
use crate::lenient::{Flag, Real};
use crate::map::Map;
use crate::options::MapOptions;

/// The size limit for the YAML file, which normally has six lines.
const MAX_YAML_BYTES: usize = 64 << 10;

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

/// The terrain that unknown cells become.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Unknown {
    Wall,
    Floor,
    SeeThrough,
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
    let classifier = PixelClassifier::new(&yaml, options, &picture)?;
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
    map.facts.push(("pixels", counts.describe()));
    map.facts.push(("mode", classifier.describe()));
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
