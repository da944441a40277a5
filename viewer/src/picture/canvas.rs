//! Drawing on a map. Places are in cells, and the sizes of marks in pixels.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::Invalid;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::palette::{PALETTE, Rgb, blend};

const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size16);
const LETTER: (i32, i32) = (get_raster_width(FONT.0, FONT.1) as i32, FONT.1.val() as i32);
/// The strip under the map.
const CAPTION_HEIGHT: u32 = 24;

pub(super) struct Canvas {
    pixmap: Pixmap,
    /// Pixels a cell.
    pub(super) scale: f32,
    map_height: u32,
    /// What labels must not cover, each a line of text high: left, top and width.
    labels: Vec<(i32, i32, i32)>,
}

impl Canvas {
    pub(super) fn new(grid: &Grid, longer_side: u32) -> Self {
        let scale = longer_side as f32 / grid.width().max(grid.height()) as f32;
        let [width, height] =
            [grid.width(), grid.height()].map(|cells| ((cells as f32 * scale).round() as u32).max(1));
        let mut pixmap = Pixmap::new(width, height + CAPTION_HEIGHT).expect("neither side is 0");
        let [red, green, blue] = PALETTE.background;
        pixmap.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
        Self { pixmap, scale, map_height: height, labels: Vec::new() }
    }

    /// Lays a colour and its opacity over each pixel of the map.
    pub(super) fn shade(&mut self, mut shader: impl FnMut(Point) -> (Rgb, f32)) {
        for y in 0..self.map_height as i32 {
            for x in 0..self.pixmap.width() as i32 {
                let (colour, opacity) =
                    shader(Point::new((x as f32 + 0.5) / self.scale, (y as f32 + 0.5) / self.scale));
                self.tint(x, y, colour, opacity);
            }
        }
    }

    pub(super) fn disc(&mut self, centre: Point, radius: f32, colour: Rgb, opacity: f32) {
        self.fill(
            PathBuilder::from_circle(centre.x * self.scale, centre.y * self.scale, radius),
            colour,
            opacity,
        );
    }

    pub(super) fn ring(&mut self, centre: Point, radius: f32, colour: Rgb, opacity: f32) {
        self.stroke(
            PathBuilder::from_circle(centre.x * self.scale, centre.y * self.scale, radius),
            colour,
            opacity,
        );
    }

    pub(super) fn polygon(&mut self, corners: &[Point], colour: Rgb, opacity: f32) {
        self.fill(self.path(corners), colour, opacity);
    }

    pub(super) fn line(&mut self, points: &[Point], colour: Rgb, opacity: f32) {
        self.stroke(self.path(points), colour, opacity);
    }

    pub(super) fn keep_clear(&mut self, at: Point) {
        let [left, top] =
            [at.x, at.y].map(|cells| ((cells * self.scale) as i32).clamp(0, 1 << 20) - LETTER.1 / 2);
        self.labels.push((left, top, LETTER.1));
    }

    /// Below the place if there is room, or else above it, and always inside the picture.
    pub(super) fn label(&mut self, at: Point, clearance: f32, text: &str, colour: Rgb) {
        let (width, centre) = (LETTER.0 * text.chars().count() as i32 + 6, (at.y * self.scale) as i32);
        let left = ((at.x * self.scale) as i32)
            .saturating_sub(width / 2)
            .min(self.pixmap.width() as i32 - width)
            .max(0);
        let is_free = |&top: &i32| {
            let collides = |&(x, y, other): &(i32, i32, i32)| {
                left < x + other && x < left + width && top.abs_diff(y) < LETTER.1 as u32
            };
            (0..=self.map_height as i32 - LETTER.1).contains(&top) && !self.labels.iter().any(collides)
        };
        let tops =
            [clearance as i32, -(clearance as i32) - LETTER.1].map(|offset| centre.saturating_add(offset));
        let Some(top) = tops.into_iter().find(is_free) else { return };
        self.labels.push((left, top, width));
        let plate = Rect::from_xywh(left as f32, top as f32, width as f32, LETTER.1 as f32);
        self.fill(plate.map(PathBuilder::from_rect), PALETTE.background, 0.8);
        self.write(left + 3, top, text, colour);
    }

    pub(super) fn caption(&mut self, text: &str) {
        let strip =
            Rect::from_xywh(0.0, self.map_height as f32, self.pixmap.width() as f32, CAPTION_HEIGHT as f32);
        self.fill(strip.map(PathBuilder::from_rect), PALETTE.background, 1.0);
        self.write(6, self.map_height as i32 + 4, text, PALETTE.light);
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>, Invalid> {
        super::file::encode(&self.pixmap).map_err(|error| Invalid::new(error.to_string()))
    }

    fn write(&mut self, left: i32, top: i32, text: &str, colour: Rgb) {
        let glyphs = text
            .chars()
            .filter_map(|letter| [letter, '?'].into_iter().find_map(|c| get_raster(c, FONT.0, FONT.1)));
        for (glyph, left) in glyphs.zip((left..).step_by(LETTER.0 as usize)) {
            for (row, y) in glyph.raster().iter().zip(top..) {
                row.iter().zip(left..).for_each(|(&ink, x)| self.tint(x, y, colour, f32::from(ink) / 255.0));
            }
        }
    }

    /// The picture is opaque throughout, so premultiplied bytes are plain ones.
    fn tint(&mut self, x: i32, y: i32, colour: Rgb, opacity: f32) {
        let (width, height) = (self.pixmap.width() as i32, self.pixmap.height() as i32);
        if opacity > 0.0 && (0..width).contains(&x) && (0..height).contains(&y) {
            let pixel = &mut self.pixmap.data_mut()[4 * (y * width + x) as usize..][..3];
            let mixed = blend([pixel[0], pixel[1], pixel[2]], colour, opacity.min(1.0));
            pixel.copy_from_slice(&mixed);
        }
    }

    fn path(&self, points: &[Point]) -> Option<Path> {
        let mut builder = PathBuilder::new();
        builder.move_to(points.first()?.x * self.scale, points[0].y * self.scale);
        points[1..].iter().for_each(|point| builder.line_to(point.x * self.scale, point.y * self.scale));
        builder.finish()
    }

    fn fill(&mut self, path: Option<Path>, colour: Rgb, opacity: f32) {
        if let Some(path) = path {
            self.pixmap.fill_path(
                &path,
                &paint(colour, opacity),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
        }
    }

    fn stroke(&mut self, path: Option<Path>, colour: Rgb, opacity: f32) {
        if let Some(path) = path {
            let stroke = Stroke { width: 1.5, ..Stroke::default() };
            self.pixmap.stroke_path(&path, &paint(colour, opacity), &stroke, Transform::identity(), None);
        }
    }
}

fn paint([red, green, blue]: Rgb, opacity: f32) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}
