//! Tests of the text, Moving AI, LDtk, ROS and image importers, of format detection and of coarsening.

mod support;

use posse_common::geometry::{Cell, Point};
use posse_maps::Map;
use support::{Folder, LDTK, PGM, YAML, png, read, rows, samples};

fn ros(yaml: &str, picture: impl AsRef<[u8]>, options: &str) -> Result<Map, String> {
    let folder = Folder::new();
    folder.write("m.pgm", picture);
    folder.read("m.yaml", yaml, options)
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    let folder = Folder::new();
    folder.write("m.pgm", PGM);
    for (name, text, expected) in samples() {
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            format!("\n{}\n\n", text.replace('\n', "  \n")),
        ];
        for content in texts.map(String::into_bytes).into_iter().chain([wide]) {
            for name in [format!("É {}", name.to_uppercase()), "level".to_owned()] {
                assert_eq!(rows(folder.read(&name, &content, "")), expected, "{name}");
            }
        }
    }
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    for (name, content, options, expected) in [
        ("m.map", "height 2\nwidth 2\nmap\n..", "", "there are 1 rows, but the header says 2"),
        ("m.map", "height 1\nwidth 2\nmap\n...", "", "line 4 has 3 cells, but the header says 2"),
        ("m.map", "height 1\nwidth 2\nmap\n.x", "", "line 4, column 2: 'x' is no Moving AI terrain"),
        (
            "m.map",
            "height 1\nwidth 99999999999\nmap\n.",
            "",
            "the map is 99999999999x1; each side must be from 1 to 4096 cells",
        ),
        ("m.map", "type octile\nheight 1\nmap\n.", "", "the header needs a width and a height"),
        ("m.pgm", "P5 40000 25000 255 ", "", "the map is 40000x25000; each side"),
        ("m.pgm", "P5 4 2 255 abc", "", "it is not a whole PNG, PGM, BMP"),
        ("m.pgm", "P5 3 2 255 abcdefgh", "", "it has 8 bytes of pixels, but its size of 3x2 needs 6"),
        ("m.png", "hello", "", "its name is that of a picture, but its content is not"),
        ("m.json", "{\"a\": 1}", "", "it is JSON, but neither a Tiled map nor an LDtk project"),
        ("m.txt", "", "", "the file is empty"),
        ("m.txt", "..", "level = 1", "level: this option does not apply to a text map"),
        ("m.txt", "..", "cell_size = 1", "cell_size: this map has no resolution in metres"),
        ("m.yaml", YAML, "", "image: m.pgm: cannot read it: "),
        ("m.yaml", "image: m.pgm", "", "missing key `resolution`"),
        ("m.ldtk", LDTK, "level = 'Celar'", "level: unknown level `Celar`; did you mean `Cellar`?"),
        (
            "m.ldtk",
            &LDTK.replace("\"walls\"", "\"stone\""),
            "",
            "nothing marks its walls; pass --walls with one of `Terrain:stone` (1), ",
        ),
        (
            "m.ldtk",
            &LDTK.replace("4, 0, 0,", "4,"),
            "",
            "layer `Terrain`: it has 6 cells, but its size is 4x2",
        ),
        (
            "m.ldtk",
            &LDTK.replace("\"pxWid\": 32", "\"pxWid\": 8000000000"),
            "",
            "the map is 1000000000x2; each side",
        ),
    ] {
        let error = rows(read(name, content, options));
        assert!(error.starts_with(&format!("{name}: {expected}")), "{error}");
    }
}

#[test]
fn ldtk_takes_a_level_and_other_walls() {
    let folder = Folder::new();
    let terrain = r#"{ "__identifier": "Collisions", "__type": "IntGrid", "__cWid": 2, "__cHei": 1, "__gridSize": 8, "intGridCsv": [0, 7] }"#;
    folder.write(
        "levels/Cellar.ldtkl",
        format!(r#"{{ "identifier": "Cellar", "pxWid": 16, "pxHei": 8, "layerInstances": [{terrain}] }}"#),
    );
    for (options, expected) in [
        ("level = 1", ".#"),
        ("level = 'cellar'", ".#"),
        ("walls = ['walls', 'Terrain:4']", "#~3# ...."),
        ("walls = 'Terrain'", "#### ...."),
    ] {
        assert_eq!(rows(folder.read("m.ldtk", LDTK, options)), expected);
    }
    assert_eq!(
        read("m.ldtk", LDTK, "").unwrap().warnings,
        [
            "it has 2 levels, and the first is used; --level takes Yard, Cellar",
            "as a guess, `Terrain:crates` is floor; --walls can name the walls"
        ]
    );
}

#[test]
fn ros_follows_thresholds_negate_and_modes() {
    for (yaml, options, expected) in [
        (YAML.to_owned(), "unknown = 'see-through'", "#~.. ~..#"),
        (YAML.to_owned(), "unknown = 'floor'", "#... ...#"),
        (YAML.replace("negate: 0", "negate: true"), "unknown = 'see-through'", ".### ~##."),
        (format!("{YAML}mode: scale"), "", "#1.. 7..#"),
    ] {
        assert_eq!(rows(ros(&yaml, PGM, options)), expected);
    }
    assert_eq!(
        rows(ros(&format!("{YAML}mode: raw"), "P2 4 1 255 0 40 100 255\n", "unknown = 'see-through'")),
        ".4#~"
    );
    assert!(ros(YAML, PGM, "").unwrap().warnings.is_empty());
    assert!(
        ros(&YAML.replace("0.196", "0.25"), PGM, "").unwrap().warnings[0]
            .starts_with("1 pixels have grey 205")
    );
    assert_eq!(
        rows(ros(&YAML.replace("0.196", "0.7"), PGM, "")),
        "m.yaml: free_thresh: 0.7 is above `occupied_thresh`, which is 0.65"
    );
}

#[test]
fn what_map_saver_and_windows_write_is_read_as_it_was_meant() {
    let moved =
        ros(&YAML.replace("m.pgm", "/home/robot/maps/m.pgm").replace("2.0, 0]", "2.0, -nan]"), PGM, "")
            .unwrap();
    assert_eq!((moved.warnings.len(), moved.survey.unwrap().origin), (2, [-1.0, 2.0, 0.0]));
    assert_eq!(rows(read("m.pgm", b"P5\r\n4 1\r\n255\r\n\xff\xff\xff\0", "")), "...#");
}

#[test]
fn alpha_is_read_by_the_rules_that_were_asked_for() {
    let picture = png(&[[255, 255, 255, 0], [60, 60, 60, 255], [255, 255, 255, 254]]);
    for (mode, rules, expected) in [
        ("trinary", "documented", ".#."),
        ("trinary", "ros1", "~~."),
        ("trinary", "nav2", "~#~"),
        ("scale", "documented", "~#~"),
    ] {
        let options = format!("unknown = 'see-through'\nros_rules = '{rules}'");
        assert_eq!(rows(ros(&format!("{YAML}mode: {mode}"), &picture, &options)), expected, "{mode} {rules}");
    }
}

#[test]
fn metres_run_from_the_bottom_left_and_survive_coarsening() {
    let turned = YAML.replace("2.0, 0]", &format!("2.0, {}]", std::f64::consts::FRAC_PI_2));
    for (yaml, expected) in [(YAML, [0.5, 3.0]), (&turned, [-2.0, 3.5])] {
        for (options, top_right) in [("", Point::new(3.0, 0.0)), ("cell_size = 1.5", Point::new(1.0, 0.0))] {
            let survey = ros(yaml, PGM, options).unwrap().survey.unwrap();
            let [x, y] = survey.to_metres(top_right);
            assert!((x - expected[0]).abs() + (y - expected[1]).abs() < 1e-9, "{x}, {y}");
            assert!(survey.to_cells(expected).distance(top_right) < 1e-5);
        }
    }
}

#[test]
fn coarsening_keeps_thin_walls_and_occlusion_per_distance() {
    assert_eq!(rows(read("m.txt", "....#....~\n".repeat(4), "coarsen = 3")), ".#.~ .#.~");
    let [fine, coarse] = ["", "coarsen = 4"]
        .map(|options| read("m.txt", "....11111111\n".repeat(4), options).unwrap().to_grid().unwrap());
    let through_fine = fine.visibility(Cell::new(0, 0), Cell::new(11, 0));
    let through_coarse = coarse.visibility(Cell::new(0, 0), Cell::new(2, 0));
    assert!((through_fine - through_coarse).abs() < 0.01, "{through_fine} and {through_coarse}");
}

#[test]
fn coarsening_tells_of_a_closed_doorway_even_with_another_way_round() {
    let row = |y| format!("{0}{1}{0}\n", ".".repeat(10), if y == 5 || y >= 30 { '.' } else { '#' });
    let warnings = |text: String| read("m.txt", text, "coarsen = 2").unwrap().warnings;
    let told = warnings((0..40).map(row).collect());
    assert!(told.len() == 1 && told[0].starts_with("coarsening by 2 closes a doorway, at [5."), "{told:?}");
    assert!(warnings((10..40).map(row).collect()).is_empty());
}
