//! Converts a pixel to an occupancy, by map_server's documentation or by the code of one of the servers.

use posse_common::spec::{Invalid, within};
use serde::Deserialize;

use super::{Yaml, parse_choice};
use crate::image::{Picture, grey};
use crate::lenient::Real;
use crate::options::MapOptions;

/// The grey level that map_saver writes for an unknown cell.
const UNKNOWN_GREY: u8 = 205;
/// The grey levels that map_saver writes for occupied, unknown and free cells.
const SAVED_GREYS: [u8; 3] = [0, UNKNOWN_GREY, 254];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// Whose rules apply. The ROS 1 and Nav2 servers differ from the documentation, and from each other.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rules {
    Documented,
    /// `image_loader.cpp` in ROS 1's map_server.
    Ros1,
    /// `map_io.cpp` in nav2_map_server, from Jazzy on.
    Nav2,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occupancy {
    Free,
    Occupied,
    Unknown,
    /// An occupancy between 0 (free) and 1 (occupied).
    Partial(f64),
}

/// The settings that convert a pixel to an [`Occupancy`].
pub(super) struct PixelClassifier {
    mode: Mode,
    rules: Rules,
    negate: bool,
    free: f64,
    occupied: f64,
    has_alpha: bool,
    has_colour: bool,
    /// Whether [`UNKNOWN_GREY`] is unknown at any threshold. Nav2's map_saver has long written `free_thresh: 0.25`,
    /// which makes its own unknown cells free.
    keeps_unknown_grey: bool,
}

impl PixelClassifier {
    pub(super) fn new(yaml: &Yaml, options: &MapOptions, picture: &Picture) -> Result<Self, Invalid> {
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
        let is_saved_grey = |pixel: [u8; 4]| SAVED_GREYS.iter().any(|&level| is_grey(pixel, level));
        Ok(Self {
            mode,
            rules,
            negate: yaml.negate.0,
            free,
            occupied,
            has_alpha: picture.has_alpha(),
            has_colour: picture.has_colour(),
            keeps_unknown_grey: rules == Rules::Documented && picture.pixels().all(is_saved_grey),
        })
    }

    pub(super) fn classify(&self, pixel: [u8; 4]) -> Occupancy {
        match self.rules {
            Rules::Documented => self.as_documented(pixel),
            Rules::Ros1 => self.as_ros1(pixel),
            Rules::Nav2 => self.as_nav2(pixel),
        }
    }

    fn as_documented(&self, pixel: [u8; 4]) -> Occupancy {
        match self.mode {
            Mode::Raw => raw(grey(pixel).round()),
            _ if self.keeps_unknown_grey && is_grey(pixel, UNKNOWN_GREY) => Occupancy::Unknown,
            Mode::Scale if is_translucent(pixel) => Occupancy::Unknown,
            Mode::Trinary | Mode::Scale => self.threshold(grey(pixel)),
        }
    }

    fn as_ros1(&self, pixel @ [_, _, blue, alpha]: [u8; 4]) -> Occupancy {
        // The server takes a pixel's last channel for its alpha, even where that channel is blue.
        let is_transparent = if self.has_alpha { alpha == 0 } else { self.has_colour && blue == 0 };
        match self.mode {
            Mode::Raw if self.negate => raw(255.0 - grey(pixel)),
            Mode::Raw => raw(grey(pixel)),
            Mode::Trinary if self.has_alpha => self.threshold((3.0 * grey(pixel) + f64::from(alpha)) / 4.0),
            Mode::Trinary | Mode::Scale => match self.threshold(grey(pixel)) {
                Occupancy::Partial(_) if is_transparent => Occupancy::Unknown,
                Occupancy::Partial(share) => Occupancy::Partial((1.0 + 98.0 * share).floor() / 100.0),
                other => other,
            },
        }
    }

    fn as_nav2(&self, pixel: [u8; 4]) -> Occupancy {
        // The server's single precision decides the pixels that lie exactly on a threshold.
        let brightness = luma(pixel) as f32 / 255.0;
        let probability = if self.negate { brightness } else { 1.0 - brightness };
        match self.mode {
            Mode::Raw => raw(luma(pixel)),
            _ if is_translucent(pixel) => Occupancy::Unknown,
            _ if probability <= self.free as f32 => Occupancy::Free,
            _ if probability >= self.occupied as f32 => Occupancy::Occupied,
            Mode::Trinary | Mode::Scale => self.between_thresholds(probability.into()),
        }
    }

    /// Compares a shade's occupancy probability with the thresholds, both exclusive. The probability is
    /// `(255 - shade) / 255`, or `shade / 255` with `negate`.
    fn threshold(&self, shade: f64) -> Occupancy {
        let probability = if self.negate { shade } else { 255.0 - shade } / 255.0;
        if probability > self.occupied {
            Occupancy::Occupied
        } else if probability < self.free {
            Occupancy::Free
        } else {
            self.between_thresholds(probability)
        }
    }

    fn between_thresholds(&self, probability: f64) -> Occupancy {
        if self.mode == Mode::Trinary {
            return Occupancy::Unknown;
        }
        Occupancy::Partial((probability - self.free) / (self.occupied - self.free).max(f64::EPSILON))
    }

    pub(super) fn describe(&self) -> String {
        let mode = format!("{:?}", self.mode).to_lowercase();
        let negated = if self.negate { ", negated" } else { "" };
        let mut description =
            format!("{mode}{negated}, free below {} and occupied above {}", self.free, self.occupied);
        if self.keeps_unknown_grey && self.threshold(UNKNOWN_GREY.into()) != Occupancy::Unknown {
            description += &format!("; grey {UNKNOWN_GREY} is unknown, as map_saver writes it");
        }
        description
    }

    pub(super) fn warnings(&self, counts: &PixelCounts) -> Vec<String> {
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

/// Classifies a pixel in `raw` mode, where the whole part of the shade is the occupancy in percent.
fn raw(shade: f64) -> Occupancy {
    match shade as u8 {
        0 => Occupancy::Free,
        100 => Occupancy::Occupied,
        101.. => Occupancy::Unknown,
        percent => Occupancy::Partial(f64::from(percent) / 100.0),
    }
}

/// The grey level that Nav2 gets from GraphicsMagick: Rec. 601 luma, as a whole number from 0 to 255.
fn luma([red, green, blue, _]: [u8; 4]) -> f64 {
    (0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)).round()
}

fn is_grey(pixel: [u8; 4], level: u8) -> bool {
    pixel[..3] == [level; 3]
}

fn is_translucent([.., alpha]: [u8; 4]) -> bool {
    alpha < u8::MAX
}

/// The number of pixels of each occupancy, and of those that may have been misread.
#[derive(Default)]
pub(super) struct PixelCounts {
    free: usize,
    occupied: usize,
    unknown: usize,
    partial: usize,
    /// The pixels of [`UNKNOWN_GREY`] that were classified as free.
    unknown_as_free: usize,
    /// The pixels that are not opaque, but were not classified as unknown.
    translucent: usize,
}

impl PixelCounts {
    pub(super) fn add(&mut self, pixel: [u8; 4], occupancy: Occupancy) {
        match occupancy {
            Occupancy::Free => self.free += 1,
            Occupancy::Occupied => self.occupied += 1,
            Occupancy::Unknown => self.unknown += 1,
            Occupancy::Partial(_) => self.partial += 1,
        }
        self.unknown_as_free += usize::from(occupancy == Occupancy::Free && is_grey(pixel, UNKNOWN_GREY));
        self.translucent += usize::from(occupancy != Occupancy::Unknown && is_translucent(pixel));
    }

    pub(super) fn describe(&self) -> String {
        let Self { free, occupied, unknown, partial, .. } = self;
        format!("{free} free, {occupied} occupied, {unknown} unknown, {partial} partial")
    }
}
