//! The colours of the page's map and of pictures. The guards' are Okabe and Ito's, which stay apart under
//! the common kinds of colour blindness, and the heat ramp rises steadily in lightness.

use serde::Serialize;

pub(crate) type Rgb = [u8; 3];

#[derive(Serialize)]
pub(crate) struct Palette {
    pub(crate) background: Rgb,
    pub(crate) floor: Rgb,
    pub(crate) wall: Rgb,
    pub(crate) foliage: Rgb,
    pub(crate) water: Rgb,
    pub(crate) light: Rgb,
    pub(crate) intruder: Rgb,
    pub(crate) guards: [Rgb; 7],
    pub(crate) heat: [Rgb; 5],
}

pub(crate) const PALETTE: Palette = Palette {
    background: [11, 14, 20],
    floor: [22, 27, 38],
    wall: [92, 103, 126],
    foliage: [44, 104, 76],
    water: [30, 62, 104],
    light: [255, 248, 220],
    intruder: [255, 255, 255],
    guards: [
        [230, 159, 0],
        [86, 180, 233],
        [0, 190, 140],
        [240, 228, 66],
        [204, 121, 167],
        [232, 104, 20],
        [70, 140, 240],
    ],
    heat: [[84, 44, 150], [150, 50, 150], [222, 76, 104], [250, 150, 70], [252, 240, 160]],
};

/// The colour of the guard at this place in the roster.
pub(crate) fn guard_colour(index: usize) -> Rgb {
    PALETTE.guards[index % PALETTE.guards.len()]
}

/// `share` of the way from one colour to another.
pub(crate) fn blend(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|channel| {
        (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share) as u8
    })
}
