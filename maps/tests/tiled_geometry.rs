//! Tests that Tiled's tiles and shapes block where the editor draws them.

mod support;

use serde_json::json;
use support::{Folder, read, rows};

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;

/// A map of 5 by 4 cells, 10 pixels each.
fn map(inside: &str) -> String {
    format!("<map width='5' height='4' tilewidth='10' tileheight='10'>{inside}</map>")
}

/// A layer of walls with one tile, in cell 1, 2.
fn one_tile(number: u32, attributes: &str) -> String {
    let mut cells = [0; 20];
    cells[11] = number;
    let csv = cells.map(|cell| cell.to_string()).join(",");
    format!("<layer name='Collision' {attributes}><data encoding='csv'>{csv}</data></layer>")
}

fn objects(inside: &str) -> String {
    format!("<objectgroup name='Collision'>{inside}</objectgroup>")
}

fn tileset(width: u32, height: u32, attributes: &str, inside: &str) -> String {
    format!("<tileset firstgid='1' tilewidth='{width}' tileheight='{height}' {attributes}>{inside}</tileset>")
}

fn with_shapes(shapes: &str) -> String {
    format!("<tile id='0'><objectgroup>{shapes}</objectgroup></tile>")
}

#[track_caller]
fn check(inside: &str, expected: &str) {
    assert_eq!(rows(read("m.tmx", map(inside), "")), expected, "{inside}");
}

#[test]
fn a_tile_blocks_its_image_from_the_bottom_left_of_its_place() {
    let collection =
        |part| format!("<tile id='0' {part}><image source='a.png' width='20' height='10'/></tile>");
    let offset = "<tileoffset x='20' y='-10'/>";
    for (set, number, expected) in [
        (tileset(20, 30, "", ""), 1, ".##.. .##.. .##.. ....."),
        (tileset(20, 30, "", ""), 1 | FLIP_DIAGONAL, "..... .###. .###. ....."),
        (tileset(12, 13, "", ""), 1, "..... ..... .#... ....."),
        (tileset(3, 3, "", ""), 1, "..... ..... .#... ....."),
        (tileset(10, 10, "", offset), 1 | FLIP_X, "..... ...#. ..... ....."),
        (tileset(30, 30, "tilerendersize='grid'", ""), 1, "..... ..... .#... ....."),
        (tileset(20, 10, "tilerendersize='grid'", offset), 1, "..... ..#.. ..... ....."),
        (tileset(30, 30, "", &collection("")), 1, "..... ..... .##.. ....."),
        (tileset(30, 30, "", &collection("width='10' height='10'")), 1, "..... ..... .#... ....."),
    ] {
        check(&(set + &one_tile(number, "")), expected);
    }
}

#[test]
fn the_offsets_of_a_layer_and_its_groups_add_up() {
    let moved = one_tile(1, "offsetx='9' offsety='-22'");
    check(
        &format!("<group offsetx='10'><group offsety='10'>{moved}</group></group>"),
        "..... ...#. ..... .....",
    );
    let gone = read("m.tmx", map(&one_tile(1, "offsetx='-20'")), "").unwrap();
    assert_eq!(
        gone.warnings,
        ["layer `Collision`: 1 of its tiles are drawn outside the map, and have no effect"]
    );
}

#[test]
fn a_collision_shape_blocks_only_its_part_of_a_tile_under_every_flip() {
    let others = "<object x='25' y='25'><point/></object><object width='30' height='30'>\
                  <properties><property name='collides' type='bool' value='false'/></properties></object>";
    let set = tileset(30, 30, "", &with_shapes(&format!("<object width='21' height='12'/>{others}")));
    for (flags, expected) in [
        (0, ".##.. ..... ..... ....."),
        (FLIP_X, "..##. ..... ..... ....."),
        (FLIP_Y, "..... ..... .##.. ....."),
        (FLIP_X | FLIP_Y, "..... ..... ..##. ....."),
        (FLIP_DIAGONAL, ".#... .#... ..... ....."),
        (FLIP_DIAGONAL | FLIP_X, "...#. ...#. ..... ....."),
        (FLIP_DIAGONAL | FLIP_Y, "..... .#... .#... ....."),
        (FLIP_DIAGONAL | FLIP_X | FLIP_Y, "..... ...#. ...#. ....."),
    ] {
        check(&(set.clone() + &one_tile(1 | flags, "")), expected);
    }
}

#[test]
fn a_tile_object_is_sized_aligned_and_turned_as_in_the_editor() {
    let left_half = with_shapes("<object width='10' height='10'/>");
    let flipped = format!("gid='{}' x='10' y='20'", 1 | FLIP_X);
    for (attributes, inside, object, expected) in [
        ("", "", "gid='1' x='10' y='20'", "..... .##.. ..... ....."),
        ("objectalignment='topright'", "", "gid='1' x='30' y='20'", "..... ..... .##.. ....."),
        ("", "", "gid='1' x='10' y='20' rotation='90'", "..... ..... .#... .#..."),
        ("", "<tileoffset x='5' y='5'/>", "gid='1' y='20' width='40' height='20'", "..... .#### .#### ....."),
        (
            "fillmode='preserve-aspect-fit'",
            "",
            "gid='1' y='30' width='20' height='30'",
            "..... ##... ..... .....",
        ),
        ("", &left_half, "gid='1' y='20' width='40' height='20'", "##... ##... ..... ....."),
        ("", &left_half, &flipped, "..... ..#.. ..... ....."),
    ] {
        check(&(tileset(20, 10, attributes, inside) + &objects(&format!("<object {object}/>"))), expected);
    }
}

#[test]
fn json_gives_the_same_geometry() {
    let file = json!({
        "width": 5, "height": 2, "tilewidth": 10, "tileheight": 10,
        "tilesets": [{
            "firstgid": 1, "tilewidth": 90, "tileheight": 90, "tileoffset": { "x": 10, "y": 0 },
            "tiles": [{ "id": 0, "imagewidth": 10, "imageheight": 20 }],
        }],
        "layers": [{ "type": "objectgroup", "name": "Collision", "objects": [
            { "gid": 1, "x": 20, "y": 20 },
            { "width": 50, "height": 20, "text": { "text": "a note" } },
        ] }],
    });
    assert_eq!(rows(read("m.tmj", file.to_string(), "")), "...#. ...#.");
}

#[test]
fn a_capsule_has_straight_sides_and_round_ends() {
    let xml = objects("<object width='140' height='40'><capsule/></object>");
    let xml = map(&xml).replace("width='5'", "width='14'");
    let json = json!({ "width": 14, "height": 4, "tilewidth": 10, "tileheight": 10, "layers": [
        { "type": "objectgroup", "name": "Collision", "objects": [{ "width": 140, "height": 40, "capsule": true }] },
    ] });
    for file in [xml, json.to_string()] {
        assert_eq!(rows(read("m", file, "")), ".############. ############## ############## .############.");
    }
}

#[test]
fn a_door_of_one_cell_stays_open() {
    let thick = "<object y='8' width='22' height='14'/><object x='28' y='9' width='22' height='12'/>";
    let frame = "<object x='20' y='10' width='2' height='10'/><object x='28' y='10' width='2' height='10'/>";
    for shapes in [
        thick,
        &format!("{frame}{thick}"),
        "<object y='11' width='22' height='2'/><object x='28' y='11' width='22' height='2'/>",
        "<object y='10'><polyline points='0,0 20,0'/></object><object y='10'><polyline points='30,0 50,0'/></object>",
        "<object y='9' width='22' height='12' rotation='2'/><object x='28' y='10' width='22' height='12' rotation='-3'/>",
    ] {
        check(&objects(shapes), "..... ##.## ..... .....");
    }
}

#[test]
fn thin_walls_and_thin_parts_of_a_polygon_block() {
    let room = "<object width='40' height='1'/><object y='39' width='40' height='1'/>\
                <object width='1' height='40'/><object x='39' width='1' height='40'/>";
    check(&objects(room), "####. #..#. #..#. ####.");
    let spur = "<object><polygon points='0,0 20,0 20,17 50,17 50,18 20,18 20,20 0,20'/></object>";
    check(&objects(spur), "##... ##### ..... .....");
}

#[test]
fn a_thin_wall_beside_a_window_still_blocks_sight() {
    let window = "<object width='10' height='10'><properties><property name='occlusion' value='0'/></properties></object>";
    check(&objects(&format!("{window}<object x='10' width='1' height='10'/>")), "~#... ..... ..... .....");
}

#[test]
fn oblong_tiles_give_square_cells() {
    let file = |grid: &str| {
        format!(
            "<map width='3' height='2' {grid}><layer name='Collision'><data encoding='csv'>1,0,1,0,0,0</data></layer>\
             <objectgroup><object type='guard' x='15' y='15'/></objectgroup></map>"
        )
    };
    for (grid, expected) in [
        ("tilewidth='20' tileheight='10'", "##..## ......"),
        ("tilewidth='10' tileheight='20'", "#.# #.# ... ..."),
        ("tilewidth='15' tileheight='10'", "#..# ...."),
    ] {
        let map = read("m.tmx", file(grid), "").unwrap();
        assert_eq!(map.markers[0].points[0].to_string(), "[1.5, 1.5]");
        assert_eq!(rows(Ok(map)), expected);
    }
}

#[test]
fn an_infinite_map_reaches_as_far_as_its_tiles_are_drawn() {
    let chunk = "<chunk x='-3' y='0' width='3' height='1'>1,0,1</chunk>";
    let layer = format!("<layer name='Collision' offsetx='101'><data encoding='csv'>{chunk}</data></layer>");
    let file = map(&(tileset(10, 20, "", "") + &layer)).replace("<map ", "<map infinite='1' ");
    let map = read("m.tmx", file, "").unwrap();
    assert!(map.facts.contains(&("top-left cell", "7, -1 in the editor".to_owned())), "{:?}", map.facts);
    assert_eq!(rows(Ok(map)), "#.# #.#");
}

#[test]
fn an_object_may_replace_the_tile_or_the_shape_of_its_template() {
    let folder = Folder::new();
    let solid = "<properties><property name='solid' value='true'/></properties>";
    folder.write("gates.tsx", tileset(10, 10, "", &format!("<tile id='0'>{solid}</tile>")));
    folder
        .write("gate.tx", "<template><tileset firstgid='1' source='gates.tsx'/><object gid='1'/></template>");
    folder
        .write("lost.tx", "<template><tileset firstgid='1' source='gone.tsx'/><object gid='1'/></template>");
    folder.write(
        "bar.tx",
        format!("<template><object>{solid}<polygon points='0,0 50,0 50,10 0,10'/></object></template>"),
    );
    let inside = "<tileset firstgid='5' source='gates.tsx'/><objectgroup>\
                  <object template='gate.tx' y='10'/><object template='gate.tx' gid='6' x='20' y='10'/>\
                  <object template='lost.tx' x='40' y='10'/><object template='bar.tx' y='20'/>\
                  <object template='bar.tx' y='35'><polyline points='0,0 20,0'/></object></objectgroup>";
    let map = folder.read("m.tmx", map(inside), "").unwrap();
    assert!(map.warnings[0].contains("missing tilesets") && map.warnings[0].ends_with("gone.tsx"));
    assert_eq!(rows(Ok(map)), "#.... ..... ##### ##...");
}
