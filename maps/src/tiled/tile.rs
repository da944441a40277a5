//! A tile, and where Tiled draws it. The geometry is that of `CellRenderer::render` in Tiled's source.

use std::rc::Rc;

use super::cells::{FLIPPED_DIAGONALLY, FLIPPED_HORIZONTALLY, FLIPPED_VERTICALLY};
use super::document::{Object, Tileset};
use super::properties::Properties;
use super::shape::{Shape, Xy};

/// One tile of a tileset. A clone shares the entry.
#[derive(Clone)]
pub(super) struct Tile {
    pub(super) style: Style,
    pub(super) entry: Rc<Entry>,
}

/// What a tileset says about one tile in particular.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) class: String,
    /// The tile's own properties, without the defaults of its class.
    pub(super) own: Properties,
    /// The tile's own properties and the defaults of its class.
    pub(super) properties: Properties,
    /// The shapes from Tiled's collision editor, in the pixels of the tile's image.
    pub(super) shapes: Vec<Shape>,
}

/// How a tile is drawn.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The size of the tile's image, in pixels.
    pub(super) size: Xy,
    offset: Xy,
    /// The point that a tile object's position refers to, as fractions of its size from the top left.
    anchor: Xy,
    is_scaled_to_grid: bool,
    keeps_aspect: bool,
}

impl Style {
    /// The style of a tileset's tiles. If the tileset gives no size, its tiles have the size `grid`.
    pub(super) fn of(set: &Tileset, grid: Xy) -> Self {
        Self {
            size: size_or([set.tilewidth.0, set.tileheight.0], grid),
            offset: set.tileoffset.map_or([0.0, 0.0], |offset| [offset.x.0, offset.y.0]),
            anchor: anchor(&set.objectalignment),
            is_scaled_to_grid: set.tilerendersize == "grid",
            keeps_aspect: set.fillmode == "preserve-aspect-fit",
        }
    }

    /// Converts a pixel of the image to pixels from the top left of a box of size `frame`, in which the image is drawn
    /// with the flip flags of `number`.
    fn in_frame(&self, pixel: Xy, frame: Xy, number: u32) -> Xy {
        let mut scale = [0, 1].map(|axis| frame[axis] / self.size[axis]);
        if self.keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
        }
        let mut centre = [0, 1].map(|axis| frame[axis] / 2.0 + self.offset[axis] * scale[axis]);
        let [mut x, mut y] = [0, 1].map(|axis| (pixel[axis] - self.size[axis] / 2.0) * scale[axis]);
        if number & FLIPPED_DIAGONALLY != 0 {
            std::mem::swap(&mut x, &mut y);
            // The turned frame keeps its bottom-left corner.
            centre = centre.map(|at| at + (frame[1] - frame[0]) / 2.0);
        }
        if number & FLIPPED_HORIZONTALLY != 0 {
            x = -x;
        }
        if number & FLIPPED_VERTICALLY != 0 {
            y = -y;
        }
        [centre[0] + x, centre[1] + y]
    }
}

impl Tile {
    /// The outline of the whole image, in the image's pixels.
    pub(super) fn image(&self) -> Shape {
        Shape::rectangle(self.style.size)
    }

    /// Places a shape of this tile for a tile layer, in pixels from the top left of the tile's place in the grid.
    pub(super) fn in_layer(&self, shape: &Shape, number: u32, grid: Xy) -> Shape {
        let frame = if self.style.is_scaled_to_grid { grid } else { self.style.size };
        shape.map(|pixel| {
            let [x, y] = self.style.in_frame(pixel, frame, number);
            [x, y + grid[1] - frame[1]]
        })
    }

    /// Places a shape of this tile for a tile object, in the pixels of the object's layer.
    pub(super) fn as_object(&self, shape: &Shape, object: &Object) -> Shape {
        let frame = size_or(object.size(), self.style.size);
        let number = object.gid.unwrap_or_default().0 as u32;
        let aligned = shape.map(|pixel| {
            let point = self.style.in_frame(pixel, frame, number);
            [0, 1].map(|axis| point[axis] - self.style.anchor[axis] * frame[axis])
        });
        aligned.placed_at(object)
    }
}

/// `size`, with each side that is 0 taken from `fallback`. Tiled treats a side of 0 as not given.
pub(super) fn size_or(size: Xy, fallback: Xy) -> Xy {
    [0, 1].map(|axis| if size[axis] == 0.0 { fallback[axis] } else { size[axis] })
}

fn anchor(alignment: &str) -> Xy {
    if matches!(alignment, "" | "unspecified") {
        return [0.0, 1.0];
    }
    let along = |start, end| {
        if alignment.contains(start) {
            0.0
        } else if alignment.contains(end) {
            1.0
        } else {
            0.5
        }
    };
    [along("left", "right"), along("top", "bottom")]
}
