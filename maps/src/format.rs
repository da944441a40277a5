//! Detects a map file's format from its content, or else from its extension.

use std::fmt;
use std::path::Path;

use posse_common::spec::Invalid;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A kind of map file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Posse's text format, with one line for each row of cells.
    Text,
    /// A `.map` file of the Moving AI benchmarks.
    MovingAi,
    /// A Tiled map, in XML (TMX) or JSON.
    Tiled,
    /// An LDtk project.
    Ldtk,
    /// The YAML file of ROS's map_server, which names an image.
    Ros,
    /// A greyscale image.
    Image,
}

/// The top-level keys whose presence distinguishes the JSON formats.
#[derive(Deserialize)]
struct FormatProbe {
    #[serde(rename = "jsonVersion")]
    ldtk_version: Option<IgnoredAny>,
    levels: Option<IgnoredAny>,
    #[serde(rename = "layerInstances")]
    layer_instances: Option<IgnoredAny>,
    layers: Option<IgnoredAny>,
    tilewidth: Option<IgnoredAny>,
    maps: Option<IgnoredAny>,
    patterns: Option<IgnoredAny>,
}

impl Format {
    /// The format that a file's extension suggests.
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "txt" => Self::Text,
            "map" => Self::MovingAi,
            "tmx" | "tmj" | "json" => Self::Tiled,
            "ldtk" => Self::Ldtk,
            "yaml" | "yml" => Self::Ros,
            "png" | "pgm" | "pbm" | "ppm" | "bmp" | "gif" | "jpg" | "jpeg" | "tif" | "tiff" => Self::Image,
            _ => return None,
        })
    }

    /// Detects the format of a text file. The extension decides only where the content is ambiguous.
    pub(super) fn of_text(text: &str, path: &Path) -> Result<Self, Invalid> {
        let first_lines = || text.lines().map(str::trim).filter(|line| !line.is_empty()).take(200);
        let has_key = |key: &str, sign| {
            first_lines()
                .any(|line| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(sign)))
        };
        let first_word = text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        Ok(match Self::of_name(path) {
            _ if first_word.is_empty() => return Err(Invalid::new("the file is empty")),
            _ if first_word.starts_with('<') => Self::Tiled,
            Some(Self::Ros) if first_word.starts_with('{') => Self::Ros,
            _ if first_word.starts_with('{') => Self::of_json(text)?,
            _ if matches!(&*first_word, "type" | "height" | "width") => Self::MovingAi,
            _ if has_key("image", ':') || has_key("resolution", ':') => Self::Ros,
            _ if has_key("version", '=') => {
                return Err(Invalid::new("it is a scenario, not a map; pass it without --map"));
            }
            _ if first_word == "version" => {
                return Err(Invalid::new("it is a list of benchmark problems; use the .map beside it"));
            }
            _ if first_word.chars().all(|symbol| "#.~123456789".contains(symbol)) => Self::Text,
            Some(Self::Ros) => Self::Ros,
            Some(named @ (Self::Tiled | Self::Ldtk | Self::Image)) => {
                return Err(Invalid::new(format!("its name is that of {named}, but its content is not")));
            }
            _ => Self::Text,
        })
    }

    fn of_json(text: &str) -> Result<Self, Invalid> {
        match serde_json::from_str(text)
            .map_err(|error| Invalid::new(format!("it is not valid JSON: {error}")))?
        {
            FormatProbe { ldtk_version: Some(_), .. } | FormatProbe { levels: Some(_), .. } => Ok(Self::Ldtk),
            FormatProbe { layer_instances: Some(_), .. } => Err(Invalid::new(
                "it is one level of an LDtk project; open the project's .ldtk file, with --level",
            )),
            FormatProbe { layers: Some(_), .. } => Ok(Self::Tiled),
            FormatProbe { tilewidth: Some(_), .. } => {
                Err(Invalid::new("it is a Tiled tileset; open a map that uses it"))
            }
            FormatProbe { maps: Some(_), .. } | FormatProbe { patterns: Some(_), .. } => {
                Err(crate::tiled::world_error(text))
            }
            _ => Err(Invalid::new("it is JSON, but neither a Tiled map nor an LDtk project")),
        }
    }
}

/// Whether `bytes` start with the signature of a PNG, Netpbm, BMP, GIF, JPEG or TIFF image. WebP is an error.
pub(super) fn is_image(bytes: &[u8]) -> Result<bool, Invalid> {
    match bytes {
        [b'P', b'1'..=b'7', next, ..] if next.is_ascii_whitespace() || *next == b'#' => Ok(true),
        [0xef, 0xbb, 0xbf, rest @ ..] if rest.starts_with(b"P") => is_image(rest),
        [0x89, b'P', b'N', b'G', ..]
        | [b'B', b'M', _, _, _, _, 0, 0, ..]
        | [b'G', b'I', b'F', b'8', ..]
        | [0xff, 0xd8, 0xff, ..]
        | [b'I', b'I', b'*', 0, ..]
        | [b'M', b'M', 0, b'*', ..] => Ok(true),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            Err(Invalid::new("WebP pictures cannot be read; convert it to PNG"))
        }
        _ => Ok(false),
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "a text map",
            Self::MovingAi => "a Moving AI map",
            Self::Tiled => "a Tiled map",
            Self::Ldtk => "an LDtk project",
            Self::Ros => "a ROS map",
            Self::Image => "a picture",
        })
    }
}
