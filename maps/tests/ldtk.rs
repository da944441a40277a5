//! Tests of what the LDtk importer takes for terrain.

mod support;

use posse_common::geometry::Cell;
use posse_common::path::path_length;
use posse_maps::Map;
use serde_json::{Value, json};
use support::ldtk::{entities, entity, int_grid, project, tiles, with, with_field};
use support::{read, rows};

/// Imports a level of 40 by 20 pixels.
fn level(layers: &[Value], options: &str) -> Result<Map, String> {
    read("m.ldtk", project([40, 20], layers), options)
}

fn check(layers: &[Value], expected: &str) {
    assert_eq!(rows(level(layers, "")), expected, "{}", json!(layers));
}

#[test]
fn an_entity_is_terrain_by_its_identifier_tags_fields_or_layer() {
    let thing = |name| entity(name, [10, 0, 20, 10]);
    let tagged = |name, tag| with(thing(name), "__tags", json!(["props", tag]));
    let flagged = |name, field, flag| with_field(thing(name), field, "Bool", json!(flag));
    let dimmed = |name, occlusion| with_field(thing(name), "occlusion", "Float", json!(occlusion));
    for (layer, entity, expected) in [
        ("Things", thing("Stone_wall"), "##"),
        ("Things", thing("NorthWall"), "##"),
        ("Things", thing("WallCorner"), "##"),
        ("Things", thing("Wall_H"), "##"),
        ("Things", thing("SolidBlock"), "##"),
        ("Things", thing("WallTorch"), ".."),
        ("Things", thing("NoWalls"), ".."),
        ("Things", thing("Firewall"), ".."),
        ("Things", thing("Water"), "~~"),
        ("Things", thing("Bush_30"), "33"),
        ("Things", thing("Chest"), ".."),
        ("Things", thing("SecretWall"), ".."),
        ("Things", tagged("SecretWall", "solid"), "##"),
        ("Things", tagged("Chest", "solid"), "##"),
        ("Things", tagged("Pond", "water"), "~~"),
        ("Things", tagged("Window", "wall"), "~~"),
        ("Things", tagged("Player", "solid"), ".."),
        ("Things", tagged("Guard", "solid"), ".."),
        ("Things", flagged("Chest", "isSolid", true), "##"),
        ("Things", flagged("Chest", "walkable", false), "##"),
        ("Things", flagged("Wall", "solid", false), ".."),
        ("Things", flagged("Zone", "is_water", true), "~~"),
        ("Things", flagged("Bat", "collides_with_walls", true), ".."),
        ("Things", with_field(thing("Zone"), "Type", "LocalEnum.Zone", json!("Wall")), "##"),
        ("Things", dimmed("Smoke", 0.7), "77"),
        ("Things", dimmed("Wall", 0.0), "~~"),
        ("Collisions", thing("Chest"), "##"),
        ("Collisions", thing("Door"), ".."),
    ] {
        let ground = int_grid("Terrain", 10, &["wall"], "0000 0001");
        check(&[entities(layer, &[entity]), ground], &format!(".{expected}. ...#"));
    }
}

#[test]
fn an_entity_lies_where_its_size_pivot_and_layer_offset_put_it() {
    let wall = |bounds| entity("Wall", bounds);
    let alone = |entity| entities("Things", &[entity]);
    check(&[alone(wall([10, 10, 30, 10]))], ".... .###");
    check(&[alone(with(wall([20, 10, 20, 10]), "__pivot", json!([0.5, 1])))], ".##. ....");
    check(&[alone(wall([11, 1, 10, 10]))], ".#.. ....");
    check(&[alone(wall([28, -50, 1, 500]))], "..#. ..#.");
    check(&[alone(wall([-10, 0, 10, 20]))], ".... ....");
    check(&[alone(entity("Water", [0, 0, 10, 20]))], "~... ~...");
    let moved = |layer| with(with(layer, "__pxTotalOffsetX", json!(20)), "__pxTotalOffsetY", json!(-10));
    check(&[moved(alone(wall([0, 10, 10, 10])))], "..#. ....");
    check(&[moved(int_grid("Terrain", 10, &["wall"], "0000 1000"))], "..#. ....");
    let ragged = project([33, 20], &[alone(wall([0, 0, 33, 10]))]);
    assert_eq!(rows(read("m.ldtk", ragged, "")), "#### ....");
}

#[test]
fn a_room_of_thin_walls_is_closed_wherever_it_lies() {
    for (thickness, corner) in [1, 4, 11].into_iter().flat_map(|side| (10..20).map(move |at| (side, at))) {
        let inner = corner + thickness;
        let walls = [
            [inner, corner, 43, thickness],
            [inner, inner + 43, 43, thickness],
            [corner, inner, thickness, 43],
            [inner + 43, inner, thickness, 43],
        ];
        let text = project([100, 100], &[entities("Things", &walls.map(|bounds| entity("Wall", bounds)))]);
        let grid = read("m.ldtk", text, "").unwrap().to_grid().unwrap();
        let inside = Cell::new(4, 4);
        assert!(path_length(&grid, inside, Cell::new(4, 3)).is_some(), "{thickness} at {corner}");
        assert!(path_length(&grid, inside, Cell::new(0, 0)).is_none(), "{thickness} at {corner}");
    }
}

#[test]
fn collision_data_outranks_art_but_not_other_walls() {
    let collision = |rows| int_grid("Collisions", 10, &[], rows);
    let coarse_art = int_grid("Scenery", 20, &["wall"], "11");
    check(&[coarse_art, collision("1011 0000")], "#.## ....");
    check(&[int_grid("Scenery", 5, &["wall"], "11000000 11000000"), collision("1000 0000")], "#... ....");
    check(&[int_grid("Walls", 10, &[], "1111 0000"), collision("0000 0100")], "#### .#..");
    check(&[entities("Things", &[entity("Wall", [0, 0, 40, 10])]), collision("1011 0000")], "#### ....");

    let map = level(&[int_grid("Scenery", 10, &["water"], "1111 0000"), collision("1011 0000")], "").unwrap();
    assert_eq!(map.to_string(), "#.##\n....");
    assert!(map.warnings[0].starts_with("the layer `Scenery` is taken for art, and 1 of its cells"));
}

#[test]
fn tiles_are_walls_only_by_their_layers_name() {
    let ground = || int_grid("Terrain", 10, &["wall"], "1000 0000");
    check(&[tiles("Walls", &[[10, 10]]), tiles("Floor", &[[0, 0]])], ".... .#..");
    check(&[tiles("Walls", &[[10, 10]]), ground()], "#... ....");
    check(&[tiles("Collisions", &[[10, 10]]), ground()], "#... .#..");
    assert_eq!(rows(level(&[tiles("Rocks", &[[10, 10]])], "walls = 'Rocks'")), ".... .#..");
}

#[test]
fn a_group_gives_its_meaning_to_its_values() {
    let values = ["Solid/granite", "Solid/window", "Solid/door", "Props/barrel", "Foliage/fern"];
    let layers = [int_grid("Terrain", 10, &values, "1234 5000")];
    check(&layers, "#~.. 5...");
    assert_eq!(rows(level(&layers, "walls = 'Props'")), ".~.# 5...");
}

#[test]
fn a_level_that_marks_only_its_floor_has_walls_elsewhere() {
    let door = || entities("Things", &[entity("Door", [20, 0, 10, 10]), entity("Bush", [0, 10, 10, 10])]);
    check(&[int_grid("Terrain", 10, &["walkable", "bush", "water"], "0123 0100")], "#.5~ #.##");
    check(&[door(), int_grid("Floor", 10, &[], "0101 0000")], "#... ####");
    check(&[int_grid("Terrain", 10, &["Walkable/moss"], "0110 0000")], "#..# ####");
    check(&[entities("Things", &[entity("Walkable_area", [10, 0, 20, 20])])], "#..# #..#");
    check(&[tiles("Walkable", &[[10, 10]])], "#### #.##");
    check(&[int_grid("Terrain", 10, &["walkable", "wall"], "0112 0000")], "...# ....");

    let pillar = entities("Things", &[entity("Wall", [10, 0, 10, 10])]);
    let furnished = [pillar, int_grid("Terrain", 10, &["walkable"], "0111 0111")];
    assert!(level(&furnished, "").unwrap().warnings[0].contains("--walls can name `Terrain:0`"));
    assert_eq!(rows(level(&furnished, "walls = ['Terrain:0', 'Wall']")), "##.. #...");
}

#[test]
fn no_suggestion_makes_walls_of_the_floor() {
    let meadow = [int_grid("Terrain", 10, &["grass"], "0110 0000")];
    assert_eq!(
        rows(level(&meadow, "")),
        "m.ldtk: nothing marks its walls; pass --walls with one of `Terrain:0` (the empty cells, if `grass` is floor), \
         or `none` for open ground"
    );
    assert_eq!(rows(level(&meadow, "walls = 'Terrain:0'")), "#..# ####");

    let hall = [int_grid("Terrain", 10, &["walkable", "pillar"], "1121 1111")];
    assert!(rows(level(&hall, "walls = 'Pilar'")).ends_with("it has `Terrain:pillar` (1)"));
    assert_eq!(rows(level(&hall, "walls = 'Terrain'")), "..#. ....");
}

#[test]
fn walls_can_name_entities() {
    let crates = [0, 20].map(|x| with(entity("Crate", [x, 0, 10, 10]), "__tags", json!(["heavy"])));
    let layers = [entities("Things", &crates), entities("More", &[entity("Coin", [0, 10, 10, 10])])];
    assert!(rows(level(&layers, "")).contains("one of `Things:Crate` (2), `More:Coin` (1), or"));
    for name in ["Things:Crate", "crate", "heavy", "Things"] {
        assert_eq!(rows(level(&layers, &format!("walls = '{name}'"))), "#.#. ....", "{name}");
    }
}

#[test]
fn bad_entities_are_refused_with_their_cause() {
    let smoke = with_field(entity("Smoke", [10, 0, 10, 10]), "occlusion", "Int", json!(70));
    assert_eq!(
        rows(level(&[entities("Things", &[smoke])], "")),
        "m.ldtk: layer `Things`: the entity Smoke at pixel 10, 0: occlusion: must be from 0 to 1, not 70"
    );
    let walls = vec![entity("Wall", [0, 0, 40_960, 40_960]); 17];
    let error = rows(read("m.ldtk", project([40_960; 2], &[entities("Things", &walls)]), ""));
    assert!(error.contains("cells in all layers"), "{error}");
}

#[test]
fn a_walkable_entity_bridges_water_and_walls_nothing_in() {
    let walkable =
        |bounds| entities("Things", &[with_field(entity("Plank", bounds), "walkable", "Bool", json!(true))]);
    check(&[walkable([0, 0, 40, 10]), int_grid("Terrain", 10, &["water", "wall"], "0102 0100")], "...# .~..");
    check(&[walkable([10, 0, 10, 10]), int_grid("Terrain", 10, &["water"], "0100 0100")], ".... .~..");
    check(&[walkable([10, 0, 20, 10])], "#..# ####");
    let stairs = [entities("Things", &[entity("NextFloor", [0, 0, 10, 10])])];
    assert!(rows(level(&stairs, "")).contains("nothing marks its walls"));
}
