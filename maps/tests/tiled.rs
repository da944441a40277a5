//! Tests of the Tiled importer.

mod support;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;
use support::{Folder, layer, read, rows, tmx};

/// A layer's gids. The second gid has all four flip and rotation flags set.
const CELLS: [u32; 8] = [1, 0xf000_0002, 0, 0, 0, 0, 0, 1];
const WALLS: &str = "##.. ...#";

fn packed(bytes: &[u8], compression: &str) -> String {
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => out = zstd::encode_all(bytes, 1).unwrap(),
        _ => out.extend(bytes),
    }
    BASE64_STANDARD.encode(out)
}

fn tmj(layer: serde_json::Value) -> String {
    json!({ "width": 4.0, "height": 2, "tilewidth": 10, "tileheight": 10, "layers": [layer] }).to_string()
}

fn with_data(attributes: &str, data: &str) -> String {
    tmx(&format!("<layer name='Collision' visible='0'><data {attributes}>\n  {data}\n</data></layer>"))
}

#[test]
fn every_encoding_gives_the_same_walls_under_any_name() {
    let elements: String = CELLS
        .iter()
        .map(|&gid| if gid == 0 { "<tile/>".to_owned() } else { format!("<tile gid='{gid}'/>") })
        .collect();
    let mut files = vec![
        with_data("encoding='csv'", &CELLS.map(|gid| gid.to_string()).join(",")),
        with_data("", &elements),
        tmj(json!({ "type": "tilelayer", "name": "Collision", "data": CELLS })),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(&CELLS.map(u32::to_le_bytes).concat(), compression);
        files.push(with_data(&format!("encoding='base64' compression='{compression}'"), &data));
        files.push(tmj(json!({ "type": "tilelayer", "name": "Collision", "encoding": "base64", "compression": compression, "data": data })));
    }
    for (file, name) in files.iter().zip(["m.tmx", "m.JSON", "m", "m.txt"].iter().cycle()) {
        assert_eq!(rows(read(name, file, "")), WALLS, "{file}");
    }
}

#[test]
fn each_convention_is_recognised_and_named() {
    let art = layer("Art", "1,1,2,2,2,2,2,1");
    let tile = |inside: &str| format!("<tileset firstgid='1' name='t'>{inside}</tileset>{art}");
    let property = |name, value| {
        tile(&format!(
            "<tile id='0'><properties><property name='{name}' value='{value}'/></properties></tile>"
        ))
    };
    let boxes = "<object id='1' type='collision' x='0' y='0' width='20' height='10'/><object id='2' class='collision' x='31' y='11' width='8' height='8'/>";
    for (inside, named) in [
        (
            format!("<group name='Logic'>{}</group>", layer("Walls 2", "1,1,0,0,0,0,0,1")),
            "layer:Logic/Walls 2",
        ),
        (layer("walls", "1,1,1,0,0,0,0,0") + &layer("collisions", "1,1,0,0,0,0,0,1"), "layer:collisions"),
        (property("collides", "true"), "property:collides"),
        (property("IsBlocking", "1"), "property:isblocking"),
        (property("walkable", "false"), "property:walkable=false"),
        (tile("<tile id='0' type='collision'/>"), "class:collision"),
        (tile("<tile id='0'><objectgroup><object width='5' height='5'/></objectgroup></tile>"), "shapes"),
        (format!("<objectgroup name='Things'>{boxes}</objectgroup>"), "class:collision"),
        (
            "<tileset firstgid='1' name='collision'/>".to_owned() + &layer("Collision", "2,2,1,1,0,0,1,2"),
            "layer:Collision",
        ),
    ] {
        let map = read("m.tmx", tmx(&inside), "");
        assert_eq!((map.clone().unwrap().walls.as_str(), rows(map).as_str()), (named, WALLS));
        assert_eq!(rows(read("m.tmx", tmx(&inside), &format!("walls = '{named}'"))), WALLS);
    }
}

#[test]
fn with_no_wall_rule_the_error_lists_the_candidates() {
    let map = tmx(&(layer("Ground", "1,1,1,1,1,1,1,1") + &layer("Trees &amp; rocks", "1,1,0,0,0,0,0,1")));
    let candidates = "`except:layer:Ground` (8), `layer:Trees & rocks` (3)";
    for (options, expected) in [
        (
            "",
            format!(
                "m.tmx: nothing marks its walls; pass --walls with one of {candidates}, or `none` for open ground"
            ),
        ),
        ("walls = 'trees & ROCKS'", WALLS.to_owned()),
        ("walls = 'none'", ".... ....".to_owned()),
        ("walls = 'Tree'", format!("m.tmx: walls: nothing in it is called `Tree`; it has {candidates}")),
    ] {
        assert_eq!(rows(read("m.tmx", &map, options)), expected);
    }
}

#[test]
fn tilesets_and_templates_are_found_beside_the_file_that_names_them() {
    let folder = Folder::new();
    let tiles = json!([{ "id": 1, "properties": [{ "name": "occlusion", "value": 0.3 }] }, { "id": 2, "properties": [{ "name": "collides", "value": true }] }]);
    folder.write("art/my tiles.tsj", json!({ "name": "t", "tiles": tiles }).to_string());
    folder.write("art/kit/rock.tx", "<template><tileset firstgid='7' source='../my tiles.tsj'/><object gid='9' width='20' height='10'/></template>");
    let inside = format!(
        "<tileset firstgid='5' source='../art/my tiles.tsj'/>{}<objectgroup name='o' offsetx='10'><object template='..\\art\\kit\\rock.tx' x='10' y='20'/></objectgroup>",
        layer("Art", "7,6,5,0,0,0,0,0")
    );
    assert_eq!(rows(folder.read("maps/m.tmx", tmx(&inside), "")), "#3.. ..##");

    let bare = read(
        "m.tmx",
        tmx(&("<tileset firstgid='1' source='gone.tsx'/>".to_owned() + &layer("Walls", "1,1,0,0,0,0,0,1"))),
        "",
    )
    .unwrap();
    assert!(bare.warnings[0].contains("missing tilesets") && bare.warnings[0].ends_with("gone.tsx"));
}

#[test]
fn shapes_cover_the_cells_where_they_are_drawn() {
    for (object, expected) in [
        ("x='20' y='0' width='20' height='10' rotation='90'>", ".#.. .#.."),
        ("x='0' y='-20' width='40' height='38'><ellipse/>", "#### .##."),
        ("x='0' y='0'><polygon points='0,0 42,0 0,21'/>", "#### #..."),
        ("x='5' y='500'><polyline points='0,0 20,0'/>", ".... ...."),
        ("name='guard' x='5' y='5'><point/>", ".... ...."),
        ("x='8' y='0' width='1' height='20'>", "#... #..."),
        ("x='21' y='11' width='2' height='2'>", ".... ..#."),
        ("x='0' y='20'><polyline points='0,0 20,0'/>", ".... ##.."),
        ("x='0' y='0' width='40' height='20'><text>mind the gap</text>", ".... ...."),
        ("x='5' y='15'><polyline points='0,0 20,0'/>", ".... ###."),
        (
            "x='0' y='0' width='20' height='10'><properties><property name='occlusion' value='0'/></properties>",
            "~~.. ....",
        ),
    ] {
        assert_eq!(
            rows(read(
                "m.tmx",
                tmx(&format!("<objectgroup name='Collision'><object {object}</object></objectgroup>")),
                ""
            )),
            expected
        );
    }
}

#[test]
fn an_infinite_map_is_as_large_as_its_tiles_reach() {
    let chunks = "<chunk x='-4' y='-2' width='2' height='2'>0,0,0,1</chunk><chunk x='0' y='0' width='2' height='1'>1,0</chunk>";
    let block =
        "<objectgroup name='Collision'><object x='-10' y='-10' width='10' height='10'/></objectgroup></map>";
    let map =
        with_data("encoding='csv'", chunks).replace("<map ", "<map infinite='1' ").replace("</map>", block);
    assert_eq!(rows(read("m.tmx", map, "")), "#.#. ...#");
}

#[test]
fn what_is_inconsistent_or_endless_is_refused_with_its_cause() {
    let plain = with_data("encoding='csv'", "1,1,0,0,0,0,0,1");
    let zip_bomb = packed(&vec![0; 8 << 20], "zlib");
    let far_apart = "<chunk x='0' y='0' width='1' height='1'>1</chunk><chunk x='999999' y='0' width='1' height='1'>1</chunk>";
    let largest = "<layer name='Collision'><data encoding='csv'>1</data></layer>".repeat(17);
    for (file, expected) in [
        (plain.replace("orthogonal", "isometric"), "it is isometric, and only orthogonal maps"),
        (plain.replace("orthogonal", "hexagonal"), "it is hexagonal, and only orthogonal maps"),
        (
            plain.replace("width='4' height='2'", "width='40000' height='25000'"),
            "the map is 40000x25000; each side",
        ),
        (plain.replace("1,1,0", "1,0"), "layer `Collision`: it has 7 cells, but its size is 4x2"),
        (plain.replace("1,1,0", "1,x,0"), "layer `Collision`: \"x\" is not a tile's number"),
        (plain.replace("</layer>", ""), "line 6: "),
        (
            with_data("encoding='base64' compression='zlib'", &zip_bomb),
            "layer `Collision`: its data unpacks to more than the 8 cells",
        ),
        (
            with_data("encoding='base64' compression='lzma'", "AAAA"),
            "layer `Collision`: unknown compression `lzma`",
        ),
        (
            with_data("encoding='csv'", far_apart).replace("<map ", "<map infinite='1' "),
            "the map is 1000000x1; each side",
        ),
        (
            tmx(&largest).replace("width='4' height='2'", "width='4096' height='4096'"),
            "the number of cells in all layers must be",
        ),
        (tmx(&"<group>".repeat(100_000)), "line 3: elements are nested too deeply"),
        (
            tmx(&("<tileset firstgid='1' tilewidth='1e9' tileheight='10'/>".to_owned() + &layer("Walls", "1,0,0,0,0,0,0,0"))),
            "layer `Walls`: tile 1 reaches more than 4096 cells from its place",
        ),
        (
            tmx(&format!("<objectgroup name='Walls'><object><polygon points='{}'/></object></objectgroup>", "0,0 1e5,1e5 ".repeat(2000)))
                .replace("width='4' height='2'", "width='4096' height='4096'"),
            "layer `Walls`: its tiles or objects are too many or too large to draw",
        ),
        (
            format!(
                "<map width='200' height='200' tilewidth='1' tileheight='1'><tileset firstgid='1' tilewidth='200' tileheight='200'/>\
                 <layer name='Walls'><data encoding='csv'>{}</data></layer></map>",
                "1,".repeat(40_000)
            ),
            "layer `Walls`: its tiles or objects are too many or too large to draw",
        ),
        (
            plain.replace("tilewidth='10'", "tilewidth='20000'"),
            "with cells of 10x10 pixels for tiles of 20000x10, the map is 8000x2",
        ),
        (
            json!({ "type": "world", "maps": [{ "fileName": "a.tmx" }, { "fileName": "b/c.tmj" }], "patterns": [{ "regexp": "o-.*" }] }).to_string(),
            "it is a Tiled world; open one of its maps: a.tmx, b/c.tmj, the files that match `o-.*`",
        ),
        ("<tileset name='t'/>".to_owned(), "expected a Tiled <map>, but it holds a <tileset>"),
    ] {
        let error = rows(read("m.tmx", file, ""));
        assert!(error.starts_with(&format!("m.tmx: {expected}")), "{error}");
    }
}

#[test]
fn a_sure_rule_never_silently_drops_likely_walls() {
    let crate_at = |x, name| {
        format!(
            "<objectgroup name='o'><object x='{x}' y='10' width='10' height='10'><properties><property name='{name}' value='1'/></properties></object></objectgroup>"
        )
    };
    let with_walls =
        |rest: String| read("m.tmx", tmx(&(layer("Inner walls", "1,1,0,0,0,0,0,0") + &rest)), "");
    assert_eq!(rows(with_walls(crate_at(30, "solid"))), WALLS);
    assert_eq!(rows(with_walls(crate_at(30, "collision_mask"))), "##.. ....");
    let warnings = with_walls(layer("Collision", "1,0,0,0,0,0,0,1")).unwrap().warnings;
    assert_eq!(
        warnings,
        [
            "1 cells of layer:Inner walls are not marked by layer:Collision, and are floor; --walls can name both"
        ]
    );
    let tree = "<tileset firstgid='1'><tile id='0'><objectgroup><object/></objectgroup></tile></tileset>\
                <objectgroup name='o'><object gid='1' x='30' y='20' width='10' height='10'/></objectgroup>";
    assert_eq!(rows(with_walls(tree.to_owned())), WALLS);
}

/// A map whose tile 2 has the property `walkable = true`, and whose tile 3 has `collides = true`.
fn with_walkable_tile(layers: &str) -> String {
    let flagged = |id, name| {
        format!(
            "<tile id='{id}'><properties><property name='{name}' type='bool' value='true'/></properties></tile>"
        )
    };
    tmx(&format!(
        "<tileset firstgid='1'>{}{}</tileset>{layers}",
        flagged(1, "walkable"),
        flagged(2, "collides")
    ))
}

#[test]
fn what_is_not_marked_as_floor_is_wall() {
    let cave = with_walkable_tile(&layer("Cave", "1,2,2,0,1,2,1,1"));
    for options in ["", "walls = 'walkable'", "walls = 'except:property:walkable'"] {
        let map = read("m.tmx", &cave, options).unwrap();
        assert_eq!((&*map.walls, map.warnings.len()), ("except:property:walkable", 0));
        assert_eq!(rows(Ok(map)), "#..# #.##");
    }
    let area = tmx("<objectgroup name='Walkable'><object x='9' y='0' width='22' height='11'/></objectgroup>");
    assert_eq!(rows(read("m.tmx", area, "")), "#..# ####");
}

#[test]
fn marked_floor_beside_marked_walls_is_all_of_the_floor_or_an_exception() {
    for (layers, expected, warning) in [
        (layer("Cave", "1,2,2,0,1,2,2,1") + &layer("Props", "0,0,3,0,0,0,0,0"), "#.## #..#", "and are walls"),
        (layer("Walls", "1,2,1,1,0,0,0,0"), "#.## ....", "4 other open cells are floor too"),
    ] {
        let map = read("m.tmx", with_walkable_tile(&layers), "").unwrap();
        assert!(map.warnings[0].ends_with(warning), "{:?}", map.warnings);
        assert_eq!(rows(Ok(map)), expected);
    }
}

#[test]
fn no_suggested_flag_makes_walls_of_the_floor() {
    let floor = "0,1,1,0,0,1,1,0";
    let names = ["Floor", "ground 2", "Stone floor", "Paths", "can_walk", "No collision"];
    let map = tmx(&(names.map(|name| layer(name, floor)).concat() + &layer("Rocks", "1,0,0,1,1,0,0,1")));
    let error = read("m.tmx", &map, "").unwrap_err();
    let flags: Vec<&str> = error.split('`').filter(|part| part.contains("layer:")).collect();
    assert_eq!(flags, ["except:layer:Floor", "layer:Rocks", "except:layer:ground 2"]);
    for flag in flags {
        assert_eq!(rows(read("m.tmx", &map, &format!("walls = '{flag}'"))), "#..# #..#");
    }
}

#[test]
fn a_collision_shape_blocks_beside_a_sure_property() {
    let shape = "<objectgroup><object id='1' x='0' y='0' width='10' height='10'/></objectgroup>";
    let solid = "<properties><property name='collides' type='bool' value='true'/></properties>";
    let tileset = format!(
        "<tileset firstgid='1' name='t' tilewidth='10' tileheight='10' tilecount='2'>\
         <tile id='0'>{solid}{shape}</tile><tile id='1'>{shape}</tile></tileset>"
    );
    assert_eq!(rows(read("m.tmx", tmx(&(tileset + &layer("Art", "1,1,1,1,0,2,0,0"))), "")), "#### .#..");
}

#[test]
fn a_little_passable_decoration_does_not_wall_in_the_ground() {
    let layers = layer("Passable", "1,0,0,0,0,0,0,0") + &layer("Impassable", "0,0,0,0,0,0,0,1");
    assert_eq!(rows(read("m.tmx", tmx(&layers), "")), ".... ...#");
}
