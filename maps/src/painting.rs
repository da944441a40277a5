//! A picture that is painted over a map, such as a prior.

use std::path::Path;

use posse_common::spec::Invalid;

use crate::image::{Picture, darkness};
use crate::inputs::Inputs;

/// The darkness of each pixel of a picture.
#[derive(Clone, Debug)]
pub struct Painting {
    width: usize,
    /// In row-major order.
    darkness: Vec<f32>,
}

impl Painting {
    /// Reads a picture in any format that a map can have.
    pub fn read(inputs: &Inputs, path: &Path) -> Result<Self, Invalid> {
        let picture = Picture::decode(&inputs.read_bytes(path)?)?;
        Ok(Self {
            width: picture.width() as usize,
            darkness: picture.pixels().map(|pixel| darkness(pixel) as f32).collect(),
        })
    }

    /// From 0 for white or transparent to 1 for black. `x` and `y` run from 0 to 1 across and down the picture.
    pub fn darkness_at(&self, x: f32, y: f32) -> f32 {
        let index = |share: f32, count: usize| ((share * count as f32) as usize).min(count - 1);
        self.darkness[index(y, self.darkness.len() / self.width) * self.width + index(x, self.width)]
    }
}
