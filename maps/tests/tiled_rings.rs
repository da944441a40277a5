//! A closed ring of Tiled shapes lets neither bodies nor sight through, whatever its thickness, rotation and parts.

mod support;

use std::f64::consts::TAU;

use posse_common::geometry::{Cell, Point};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The map's side in cells, and a cell's side in pixels.
const CELLS: i32 = 24;
const PIXELS: f64 = 16.0;
const MIDDLE: f64 = CELLS as f64 * PIXELS / 2.0;

/// Lines are tried from each cell inside a ring to one in this many of the cells outside.
const STRIDE: usize = 7;

type Xy = (f64, f64);

/// What a ring is built from.
#[derive(Clone, Copy, Debug)]
enum Parts {
    Rectangles,
    Ellipses,
    Capsules,
    Segments,
    Polyline,
    HollowPolygon,
}

/// Where a ring's shapes are kept.
#[derive(Clone, Copy, Debug)]
enum Holder {
    ObjectLayer,
    /// The collision shapes of a tile as large as the map, with these flip flags.
    LayerTile(u32),
    /// The same tile as an object, turned by this many degrees.
    TileObject(f64),
}

/// The corners of a ring round the middle of the map, in pixels. Snapped corners are on cell borders and centres.
fn corners() -> impl Strategy<Value = Vec<Xy>> {
    let uneven = (prop::collection::vec(80.0..130.0, 4..9), 0.0..TAU, any::<bool>()).prop_map(
        |(radii, turn, is_snapped): (Vec<f64>, f64, bool)| {
            let snap = |at: f64| if is_snapped { (at / 8.0).round() * 8.0 } else { at };
            let corner = |(index, radius): (usize, &f64)| {
                let (sin, cos) = libm::sincos(turn + TAU * index as f64 / radii.len() as f64);
                (snap(MIDDLE + radius * cos), snap(MIDDLE + radius * sin))
            };
            radii.iter().enumerate().map(corner).collect()
        },
    );
    let upright = prop::array::uniform4(30..48).prop_map(|reaches: [i32; 4]| {
        let [left, top, right, bottom] = reaches.map(|reach| f64::from(2 * reach));
        let corners = [(-left, -top), (right, -top), (right, bottom), (-left, bottom)];
        corners.map(|(x, y)| (MIDDLE + x, MIDDLE + y)).into()
    });
    prop_oneof![2 => uneven, 1 => upright]
}

fn listed(kind: &str, points: impl IntoIterator<Item = Xy>) -> String {
    let points: Vec<String> = points.into_iter().map(|(x, y)| format!("{x},{y}")).collect();
    format!("<object><{kind} points='{}'/></object>", points.join(" "))
}

/// A box whose long axis runs from one corner to the next, so that neighbouring ellipses only touch at their tips.
fn along(from: Xy, to: Xy, thickness: f64, element: &str) -> String {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = (dx * dx + dy * dy).sqrt();
    let x = from.0 + dy / length * thickness / 2.0;
    let y = from.1 - dx / length * thickness / 2.0;
    let rotation = libm::atan2(dy, dx).to_degrees();
    format!(
        "<object x='{x}' y='{y}' width='{length}' height='{thickness}' rotation='{rotation}'>{element}</object>"
    )
}

fn ring(corners: &[Xy], parts: Parts, thickness: f64) -> String {
    let closed = || corners.iter().chain(&corners[..1]).copied();
    let sides = || closed().zip(closed().skip(1));
    let boxes = |element| sides().map(|(from, to)| along(from, to, thickness, element)).collect();
    match parts {
        Parts::Rectangles => boxes(""),
        Parts::Ellipses => boxes("<ellipse/>"),
        Parts::Capsules => boxes("<capsule/>"),
        Parts::Segments => sides().map(|(from, to)| listed("polyline", [from, to])).collect(),
        Parts::Polyline => listed("polyline", closed()),
        Parts::HollowPolygon => {
            let inwards = |at: f64| MIDDLE + (at - MIDDLE) * (1.0 - thickness / 130.0);
            listed("polygon", closed().chain(closed().rev().map(|(x, y)| (inwards(x), inwards(y)))))
        }
    }
}

fn map(shapes: &str, holder: Holder, (x, y): Xy) -> String {
    let side = 2.0 * MIDDLE;
    let tileset = format!(
        "<tileset firstgid='1' tilewidth='{side}' tileheight='{side}' objectalignment='center'>\
         <tile id='0'><objectgroup>{shapes}</objectgroup></tile></tileset>"
    );
    let layers = match holder {
        Holder::ObjectLayer => format!("<objectgroup name='Collision'>{shapes}</objectgroup>"),
        Holder::LayerTile(flips) => {
            let mut cells = vec!["0".to_owned(); (CELLS * CELLS) as usize];
            cells[(CELLS * (CELLS - 1)) as usize] = (flips << 29 | 1).to_string();
            format!("<layer><data encoding='csv'>{}</data></layer>", cells.join(","))
        }
        Holder::TileObject(rotation) => {
            format!(
                "<objectgroup><object gid='1' x='{MIDDLE}' y='{MIDDLE}' rotation='{rotation}'/></objectgroup>"
            )
        }
    };
    format!(
        "<map width='{CELLS}' height='{CELLS}' tilewidth='{PIXELS}' tileheight='{PIXELS}'>\
         {tileset}<group offsetx='{x}' offsety='{y}'>{layers}</group></map>"
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 400, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_passes_through_a_closed_ring(
        corners in corners(),
        parts in prop::sample::select(&[
            Parts::Rectangles, Parts::Ellipses, Parts::Capsules, Parts::Segments, Parts::Polyline, Parts::HollowPolygon,
        ][..]),
        thickness in prop_oneof![Just(0.0), 0.01..3.0, 3.0..30.0],
        holder in prop_oneof![
            Just(Holder::ObjectLayer),
            (0..8_u32).prop_map(Holder::LayerTile),
            (0.0..360.0).prop_map(Holder::TileObject),
        ],
        offset in prop_oneof![Just((0.0, 0.0)), (-8.0..8.0, -8.0..8.0)],
    ) {
        let map = support::read("m.tmx", map(&ring(&corners, parts, thickness), holder, offset), "").unwrap();
        let grid = map.to_grid().unwrap();
        let middle = Cell::new(CELLS / 2, CELLS / 2);
        let corner = Cell::new(0, 0);
        prop_assert!(grid.is_walkable(middle) && grid.is_walkable(corner), "a wall was invented:\n{map}");
        prop_assert!(!grid.connects(middle, corner), "a path leads out:\n{map}");
        let area_of = |start| grid.bounds().cells().filter(|&cell| grid.connects(start, cell)).collect::<Vec<_>>();
        let outside = area_of(corner);
        let point = |cell: Cell, within: f32| Point::new(cell.x as f32 + within, cell.y as f32 + within);
        for (index, from) in area_of(middle).into_iter().enumerate() {
            for &to in outside.iter().skip(index % STRIDE).step_by(STRIDE) {
                let is_seen = grid.visibility(from, to) > 0.0 || grid.visibility(to, from) > 0.0;
                let is_clear = grid.is_clear(point(from, 0.5), point(to, 0.5))
                    || grid.is_clear(point(to, 0.1), point(from, 0.9));
                prop_assert!(!is_seen && !is_clear, "a line leads from {from:?} to {to:?}:\n{map}");
            }
        }
    }
}
