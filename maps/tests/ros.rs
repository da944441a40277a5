//! Tests of the ROS importer's picture formats, and of each server's rules for pixels.

mod support;

use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageFormat, RgbImage};
use posse_maps::Map;
use support::{Folder, YAML, png, read, rows};

/// Imports a picture with unknown cells as `~`. The picture's format is known only from its content.
fn ros(yaml: &str, picture: impl AsRef<[u8]>, rules: &str) -> Result<Map, String> {
    let folder = Folder::new();
    folder.write("m.pgm", picture);
    folder.read("m.yaml", yaml, &format!("unknown = 'see-through'\nros_rules = '{rules}'"))
}

fn encode(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    picture.into().write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    bytes
}

fn greys(levels: &[u8]) -> Vec<u8> {
    encode(GrayImage::from_raw(levels.len() as u32, 1, levels.to_vec()).unwrap(), ImageFormat::Png)
}

fn colours(pixels: &[[u8; 3]]) -> Vec<u8> {
    encode(RgbImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap(), ImageFormat::Png)
}

#[test]
fn every_picture_format_opens_the_right_way_up() {
    let picture = RgbImage::from_fn(3, 2, |x, y| [if (x, y) == (2, 0) { 0 } else { 254 }; 3].into());
    for format in [ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::Jpeg, ImageFormat::Tiff, ImageFormat::Pnm]
    {
        let bytes = encode(picture.clone(), format);
        assert_eq!(rows(ros(YAML, &bytes, "documented")), "..# ...", "{format:?}");
        assert_eq!(read("level", &bytes, "").unwrap().size(), (3, 2), "{format:?}");
        let error = rows(ros(YAML, &bytes[..20], "documented"));
        assert!(error.contains("it is not a whole PNG"), "{format:?}: {error}");
    }
}

#[test]
fn a_bmp_that_is_too_large_is_refused_by_its_header() {
    let mut bytes = encode(RgbImage::new(1, 1), ImageFormat::Bmp);
    bytes[18..22].copy_from_slice(&30_000u32.to_le_bytes());
    assert!(rows(read("m.bmp", bytes, "")).starts_with("m.bmp: the map is 30000x1; each side"));
}

#[test]
fn map_savers_unknown_grey_stays_unknown_unless_a_server_is_followed() {
    let yaml = YAML.replace("0.196", "0.25");
    for (levels, rules, expected, warnings) in [
        ([254, 205, 0], "documented", ".~#", 0),
        ([250, 205, 0], "documented", "..#", 1),
        ([254, 205, 0], "ros1", "..#", 1),
        ([254, 205, 0], "nav2", "..#", 1),
    ] {
        let map = ros(&yaml, greys(&levels), rules).unwrap();
        assert_eq!((&*map.to_string(), map.warnings.len()), (expected, warnings), "{levels:?} {rules}");
    }
}

#[test]
fn nav2_weighs_colours_by_luma() {
    let picture = colours(&[[10, 240, 10], [250, 250, 40], [40, 40, 255]]);
    assert_eq!(rows(ros(YAML, &picture, "nav2")), "~.#");
    assert_eq!(rows(ros(YAML, &picture, "ros1")), "#~~");
}

#[test]
fn only_nav2_includes_the_thresholds() {
    let yaml = YAML.replace("0.196", "0.2").replace("0.65", "0.8");
    for (rules, expected) in [("documented", "~~"), ("ros1", "~~"), ("nav2", ".#")] {
        assert_eq!(rows(ros(&yaml, greys(&[204, 51]), rules)), expected, "{rules}");
    }
}

#[test]
fn only_ros1_negates_a_raw_picture() {
    let yaml = YAML.replace("negate: 0", "negate: 1\nmode: raw");
    for (rules, expected) in [("documented", "~~~.3"), ("ros1", "#3.~~"), ("nav2", "~~~.3")] {
        assert_eq!(rows(ros(&yaml, greys(&[155, 225, 255, 0, 30]), rules)), expected, "{rules}");
    }
}

#[test]
fn ros1_scale_mode_heeds_only_a_last_channel_of_zero_between_the_thresholds() {
    let yaml = format!("{YAML}mode: scale");
    let picture = png(&[[250, 250, 250, 0], [9, 9, 9, 0], [170, 170, 170, 1], [170, 170, 170, 0]]);
    assert_eq!(rows(ros(&yaml, &picture, "ros1")), ".#3~");
    assert_eq!(rows(ros(&yaml, &picture, "nav2")), "~~~~");
    assert_eq!(rows(ros(&yaml, colours(&[[255, 255, 0], [255, 0, 255]]), "ros1")), "~3");
}
