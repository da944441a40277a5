//! The colours of the page's map and of pictures.
//!
//! The guards' colours are based on the Okabe-Ito palette, which stays distinguishable under the common kinds of
//! colour blindness. The heatmap's colour ramp increases monotonically in lightness.

use serde::Serialize;

pub(crate) type Rgb = [u8; 3];

#[derive(Serialize)]
pub(crate) struct Palette {
    pub(crate) background: Rgb,
    pub(crate) floor: Rgb,
    pub(crate) wall: Rgb,
    pub(crate) door: Rgb,
    pub(crate) lock: Rgb,
    pub(crate) locker: Rgb,
    pub(crate) vent: Rgb,
    pub(crate) lamplight: Rgb,
    pub(crate) unseen: Rgb,
    pub(crate) foliage: Rgb,
    pub(crate) water: Rgb,
    pub(crate) light: Rgb,
    pub(crate) sight: Rgb,
    pub(crate) intruder: Rgb,
    pub(crate) guards: [Rgb; 8],
    pub(crate) heat: [Rgb; 5],
}

pub(crate) const PALETTE: Palette = Palette {
    background: [11, 14, 20],
    floor: [22, 27, 38],
    wall: [100, 113, 140],
    door: [190, 132, 74],
    lock: [226, 84, 84],
    locker: [74, 150, 160],
    vent: [58, 66, 84],
    lamplight: [132, 112, 72],
    unseen: [4, 5, 8],
    foliage: [44, 104, 76],
    water: [30, 62, 104],
    light: [255, 248, 220],
    sight: [255, 222, 130],
    intruder: [255, 255, 255],
    guards: [
        [240, 112, 40],
        [0, 190, 140],
        [86, 180, 233],
        [240, 228, 66],
        [214, 131, 177],
        [230, 159, 0],
        [80, 140, 250],
        [185, 190, 205],
    ],
    heat: [[84, 44, 150], [150, 50, 150], [222, 76, 104], [250, 150, 70], [252, 240, 160]],
};

/// The colour of the guard at `index` in the roster.
pub(crate) fn guard_colour(index: usize) -> Rgb {
    PALETTE.guards[index % PALETTE.guards.len()]
}

/// Interpolates linearly between two colours: `from` · (1 - `weight`) + `to` · `weight`.
pub(crate) fn blend(from: Rgb, to: Rgb, weight: f32) -> Rgb {
    std::array::from_fn(|channel| {
        (f32::from(from[channel]) * (1.0 - weight) + f32::from(to[channel]) * weight) as u8
    })
}
