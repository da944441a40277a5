//! Drawing primitives on a map. Positions are in cells, and radii and other sizes are in pixels.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::Invalid;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::palette::{PALETTE, Rgb, blend};

const FONT_WEIGHT: FontWeight = FontWeight::Regular;
const FONT_SIZE: RasterHeight = RasterHeight::Size16;
/// The width of a glyph, in pixels.
const GLYPH_WIDTH: i32 = get_raster_width(FONT_WEIGHT, FONT_SIZE) as i32;
/// The height of a line of text, in pixels.
const LINE_HEIGHT: i32 = FONT_SIZE.val() as i32;
/// The height of the caption strip under the map, in pixels.
const CAPTION_HEIGHT: u32 = 24;

pub(super) struct Canvas {
    pixmap: Pixmap,
    /// The scale, in pixels per cell.
    pub(super) scale: f32,
    map_height: u32,
    /// The areas that a new label must not cover.
    reserved: Vec<TextBox>,
}

/// A rectangle that is one line of text high, in pixels.
#[derive(Clone, Copy)]
struct TextBox {
    left: i32,
    top: i32,
    width: i32,
}

impl TextBox {
    fn overlaps(self, other: Self) -> bool {
        self.left < other.left + other.width
            && other.left < self.left + self.width
            && self.top.abs_diff(other.top) < LINE_HEIGHT as u32
    }
}

impl Canvas {
    pub(super) fn new(grid: &Grid, longer_side: u32) -> Self {
        let scale = longer_side as f32 / grid.width().max(grid.height()) as f32;
        let [width, height] =
            [grid.width(), grid.height()].map(|cells| ((cells as f32 * scale).round() as u32).max(1));
        let mut pixmap = Pixmap::new(width, height + CAPTION_HEIGHT).expect("neither side is 0");
        let [red, green, blue] = PALETTE.background;
        pixmap.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
        Self { pixmap, scale, map_height: height, reserved: Vec::new() }
    }

    /// Blends a colour over each pixel of the map. `shader` gives the colour and opacity for the pixel's centre.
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

    /// Keeps later labels off the square around `at`.
    pub(super) fn reserve(&mut self, at: Point) {
        let [left, top] =
            [at.x, at.y].map(|cells| ((cells * self.scale) as i32).clamp(0, 1 << 20) - LINE_HEIGHT / 2);
        self.reserved.push(TextBox { left, top, width: LINE_HEIGHT });
    }

    /// Draws `text` `clearance` pixels below `at`, or else above, always inside the picture.
    /// The label is omitted if neither position is free.
    pub(super) fn label(&mut self, at: Point, clearance: f32, text: &str, colour: Rgb) {
        let width = GLYPH_WIDTH * text.chars().count() as i32 + 6;
        let x = (at.x * self.scale) as i32;
        let y = (at.y * self.scale) as i32;
        let left = x.saturating_sub(width / 2).min(self.pixmap.width() as i32 - width).max(0);
        let below = TextBox { left, top: y.saturating_add(clearance as i32), width };
        let above = TextBox { left, top: y.saturating_add(-(clearance as i32) - LINE_HEIGHT), width };
        let Some(area) = [below, above].into_iter().find(|&area| self.is_free(area)) else { return };
        self.reserved.push(area);
        let background = Rect::from_xywh(left as f32, area.top as f32, width as f32, LINE_HEIGHT as f32);
        self.fill(background.map(PathBuilder::from_rect), PALETTE.background, 0.8);
        self.write(left + 3, area.top, text, colour);
    }

    pub(super) fn caption(&mut self, text: &str) {
        let strip =
            Rect::from_xywh(0.0, self.map_height as f32, self.pixmap.width() as f32, CAPTION_HEIGHT as f32);
        self.fill(strip.map(PathBuilder::from_rect), PALETTE.background, 1.0);
        self.write(6, self.map_height as i32 + 4, text, PALETTE.light);
    }

    pub(super) fn pixmap(&self) -> &Pixmap {
        &self.pixmap
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>, Invalid> {
        super::file::encode(&self.pixmap).map_err(|error| Invalid::new(error.to_string()))
    }

    fn is_free(&self, area: TextBox) -> bool {
        let is_on_map = (0..=self.map_height as i32 - LINE_HEIGHT).contains(&area.top);
        is_on_map && !self.reserved.iter().any(|&other| area.overlaps(other))
    }

    fn write(&mut self, left: i32, top: i32, text: &str, colour: Rgb) {
        let raster = |letter| get_raster(letter, FONT_WEIGHT, FONT_SIZE);
        let glyphs = text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?')));
        for (glyph, left) in glyphs.zip((left..).step_by(GLYPH_WIDTH as usize)) {
            for (row, y) in glyph.raster().iter().zip(top..) {
                for (&coverage, x) in row.iter().zip(left..) {
                    self.tint(x, y, colour, f32::from(coverage) / 255.0);
                }
            }
        }
    }

    /// Blends `colour` over one pixel. Every pixel is opaque, so premultiplied alpha needs no conversion.
    fn tint(&mut self, x: i32, y: i32, colour: Rgb, opacity: f32) {
        let width = self.pixmap.width() as i32;
        let height = self.pixmap.height() as i32;
        if opacity > 0.0 && (0..width).contains(&x) && (0..height).contains(&y) {
            let pixel = &mut self.pixmap.data_mut()[4 * (y * width + x) as usize..][..3];
            let mixed = blend([pixel[0], pixel[1], pixel[2]], colour, opacity.min(1.0));
            pixel.copy_from_slice(&mixed);
        }
    }

    fn path(&self, points: &[Point]) -> Option<Path> {
        let (first, rest) = points.split_first()?;
        let mut builder = PathBuilder::new();
        builder.move_to(first.x * self.scale, first.y * self.scale);
        for point in rest {
            builder.line_to(point.x * self.scale, point.y * self.scale);
        }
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
