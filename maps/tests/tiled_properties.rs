//! Tests of Tiled's custom properties, and of the classes and enums of a project.

mod support;

use posse_maps::{Inputs, Map, MapOptions};
use serde_json::{Value, json};
use support::{Folder, layer, read, rows, tmx};

const NO_WALLS: &str = "walls = 'none'";

fn project(types: Value) -> String {
    json!({ "folders": ["."], "propertyTypes": types }).to_string()
}

fn class(name: &str, members: Value) -> Value {
    json!({ "type": "class", "name": name, "members": members })
}

fn solid_class(name: &str, uses: &[&str]) -> Value {
    let mut class = class(name, json!([{ "name": "collides", "type": "bool", "value": true }]));
    class["useAs"] = json!(uses);
    class
}

fn guard(attributes: &str, properties: &str) -> String {
    tmx(&format!(
        "<objectgroup><object type='guard' {attributes}><properties>{properties}</properties></object></objectgroup>"
    ))
}

fn properties_of(map: Result<Map, String>) -> Value {
    map.unwrap().markers[0].properties.clone().into()
}

#[test]
fn lists_and_classes_read_the_same_from_xml_and_json() {
    let xml = guard(
        "",
        "<property name='Items' type='list'><item value='Rope'/><item>lamp</item></property>\
         <property name='speed' value='0.5 m/s'/><property name='actions' type='list'/>\
         <property name='sensors' type='list'><item type='class' propertytype='Sensor'><properties>\
           <property name='Kind' value='cone'/><property name='range' type='int' value='9'/>\
         </properties></item></property>\
         <property name='Belief' type='class'><properties><property name='Tau' type='float' value='0.25'/>\
           <property name='motion' type='class'><properties><property name='drift' type='list'>\
             <item type='list'><item type='bool' value='true'/></item>\
           </property></properties></property></properties></property>",
    );
    let properties = json!([
        { "name": "Items", "type": "list", "value": [{ "type": "string", "value": "Rope" }, { "type": "string", "value": "lamp" }] },
        { "name": "speed", "type": "string", "value": "0.5 m/s" },
        { "name": "actions", "type": "list", "value": [] },
        { "name": "sensors", "type": "list", "value": [{ "type": "class", "value": { "Kind": "cone", "range": 9 } }] },
        { "name": "Belief", "type": "class", "value": { "Tau": 0.25, "motion": {
            "drift": [{ "type": "list", "value": [{ "type": "bool", "value": true }] }],
        } } },
    ]);
    let json = json!({ "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [
        { "type": "objectgroup", "objects": [{ "type": "guard", "properties": properties }] },
    ] });
    let expected = json!({
        "items": ["Rope", "lamp"], "speed": "0.5 m/s", "actions": [], "sensors": [{ "kind": "cone", "range": 9 }],
        "belief.tau": 0.25, "belief.motion.drift": [[true]],
    });
    for file in [xml, json.to_string()] {
        assert_eq!(properties_of(read("m", file, NO_WALLS)), expected);
    }
}

#[test]
fn a_marker_gets_nested_defaults_and_enum_names_from_a_project_above_it() {
    let folder = Folder::new();
    let number = |name: &str, value: f64| json!({ "name": name, "type": "float", "value": value });
    let types = json!([
        class("guard", json!([
            number("speed", 0.7),
            number("heading", 0.0),
            { "name": "sensor", "type": "string", "value": "" },
            { "name": "buddy", "type": "object", "value": 0 },
            { "name": "role", "type": "int", "propertyType": "Role", "value": 1 },
            { "name": "radio", "type": "class", "propertyType": "Radio", "value": { "loss": 0.5 } },
        ])),
        class("Radio", json!([number("loss", 0.1), number("range", 20.0)])),
        class("Belief", json!([
            number("tau", 1.0),
            { "name": "link", "type": "class", "propertyType": "Radio", "value": { "range": 5.0 } },
        ])),
        { "type": "enum", "name": "Role", "storageType": "int", "values": ["sentry", "dog"] },
        { "type": "enum", "name": "Kit", "storageType": "int", "values": ["key", "map", "torch"], "valuesAsFlags": true },
    ]);
    folder.write("far.tiled-project", "not read");
    folder.write("game/near.tiled-project", project(types));
    let file = guard(
        "rotation='90'",
        "<property name='items' type='int' propertytype='Kit' value='5'/>\
         <property name='belief' type='class' propertytype='Belief'><properties><property name='link' type='class'>\
           <properties><property name='loss' type='float' value='0.3'/></properties></property></properties></property>",
    );
    assert_eq!(
        properties_of(folder.read("game/maps/cave/m.tmx", file, NO_WALLS)),
        json!({
            "speed": 0.7, "heading": 90.0, "role": "dog", "items": "key,torch", "radio.loss": 0.5, "radio.range": 20.0,
            "belief.tau": 1.0, "belief.link.loss": 0.3, "belief.link.range": 5.0,
        })
    );
}

#[test]
fn classes_make_walls_of_tiles_layers_and_objects() {
    let folder = Folder::new();
    let types = json!([
        solid_class("Rock", &["tile"]),
        solid_class("Scenery", &["layer"]),
        solid_class("Box", &["object"]),
        class("Statue", json!([{ "name": "body", "type": "class", "value": { "solid": true } }])),
        class("Pillar", json!([{ "name": "collision", "type": "int", "propertyType": "Kind", "value": 0 }])),
        { "type": "enum", "name": "Kind", "values": ["Solid", "None"] },
    ]);
    folder.write("p.tiled-project", project(types));
    let passable = "<properties><property name='collides' type='bool' value='false'/></properties>";
    folder.write("open.tx", format!("<template><object type='Box'>{passable}</object></template>"));
    let second = layer("Art", "0,1,0,0,0,0,0,0");
    let object = |attributes: &str, inside: &str| {
        format!(
            "<objectgroup><object {attributes} x='10' width='10' height='10'>{inside}</object></objectgroup>"
        )
    };
    let rock =
        |inside: &str| format!("<tileset firstgid='1'><tile id='0' type='Rock'>{inside}</tile></tileset>");
    for (inside, is_wall) in [
        (rock("") + &second, true),
        (rock(passable) + &second, false),
        (rock("") + &object("gid='1' y='10'", ""), true),
        (format!("<group class='Scenery'>{second}</group>"), true),
        (object("type='Box'", ""), true),
        (object("type='Statue'", ""), true),
        (object("type='Pillar'", ""), true),
        (object("type='Box'", passable), false),
        (object("template='open.tx'", ""), false),
        (object("type='Scenery'", ""), false),
    ] {
        let corner = "<objectgroup name='Collision'><object width='10' height='10'/></objectgroup>";
        let expected = if is_wall { "##.. ...." } else { "#... ...." };
        assert_eq!(rows(folder.read("m.tmx", tmx(&format!("{inside}{corner}")), "")), expected, "{inside}");
    }
}

#[test]
fn the_project_is_an_input_and_stays_the_same_over_a_batch() {
    let folder = Folder::new();
    let with_speed =
        |speed: f64| project(json!([class("guard", json!([{ "name": "speed", "value": speed }]))]));
    let first = folder.write("first.tiled-project", with_speed(2.0));
    let path = folder.write("maps/m.tmx", guard("", ""));
    let options: MapOptions = toml::from_str(NO_WALLS).unwrap();
    let speed = |inputs: &Inputs| {
        Map::read_from(inputs, &path, &options).unwrap().markers[0].properties["speed"].clone()
    };
    let inputs = Inputs::default();
    assert_eq!(speed(&inputs), 2.0);
    assert!(inputs.paths().contains(&first.canonicalize().unwrap()));

    folder.write("maps/nearer.tiled-project", with_speed(3.0));
    assert_eq!(speed(&inputs), 2.0);
    assert_eq!(speed(&Inputs::unpack(inputs.pack().as_bytes()).unwrap()), 2.0);
    assert_eq!(speed(&Inputs::default()), 3.0);
}

#[test]
fn a_second_project_in_the_folder_gets_a_warning() {
    let folder = Folder::new();
    folder.write("a.tiled-project", "{}");
    folder.write("b.tiled-project", "{}");
    let warnings = folder.read("m.tmx", tmx(""), NO_WALLS).unwrap().warnings;
    assert!(
        warnings[0].starts_with("one folder has 2 Tiled projects")
            && warnings[0].ends_with("a.tiled-project")
    );
}

#[test]
fn a_broken_or_endless_project_is_refused_with_its_cause() {
    let member = |name: &str, class: &str| json!({ "name": name, "type": "class", "propertyType": class, "value": {} });
    let mut doubling = vec![class("guard", json!([member("a", "0")]))];
    for depth in 0..30 {
        let next = (depth + 1).to_string();
        doubling.push(class(&depth.to_string(), json!([member("a", &next), member("b", &next)])));
    }
    for (content, expected) in [
        ("{".to_owned(), "p.tiled-project: EOF"),
        (
            project(json!([class("guard", json!([member("twin", "guard")]))])),
            "`twin`: a class contains itself",
        ),
        (project(doubling.into()), "`a`: it holds more than 65536 values"),
    ] {
        let folder = Folder::new();
        folder.write("p.tiled-project", content);
        let error = folder.read("m.tmx", guard("", ""), NO_WALLS).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn defaults_that_would_fill_memory_are_refused() {
    let folder = Folder::new();
    let essay = json!([{ "name": "note", "type": "string", "value": "x".repeat(1 << 20) }]);
    folder.write("p.tiled-project", project(json!([class("Sign", essay)])));
    let signs = tmx(&format!("<objectgroup>{}</objectgroup>", "<object type='Sign'/>".repeat(300)));
    let error = folder.read("m.tmx", signs, NO_WALLS).unwrap_err();
    assert!(error.ends_with("the map's properties expand to more than 256 MiB"), "{error}");
}
