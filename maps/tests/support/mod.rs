//! Small sample maps, and a temporary folder to write them in. `posse-scenario`'s tests include this file too.
#![allow(dead_code, reason = "each test file uses its own part")]

pub(crate) mod ldtk;

use std::path::PathBuf;

use posse_maps::{Map, MapOptions};
use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes a map file and imports it. `options` is the body of a `[map]` table. The folder's path is removed from
    /// an error.
    pub(crate) fn read(&self, name: &str, content: impl AsRef<[u8]>, options: &str) -> Result<Map, String> {
        let options: MapOptions = toml::from_str(options).unwrap();
        let folder = format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR);
        Map::read(&self.write(name, content), &options)
            .map_err(|error| error.to_string().replace(&folder, ""))
    }
}

/// The map's text rows joined by spaces, or the error message.
pub(crate) fn rows(map: Result<Map, String>) -> String {
    map.map_or_else(|error| error, |map| map.to_string().replace('\n', " "))
}

pub(crate) fn read(name: &str, content: impl AsRef<[u8]>, options: &str) -> Result<Map, String> {
    Folder::new().read(name, content, options)
}

/// A Tiled map of 4 by 2 cells, 10 pixels each.
pub(crate) fn tmx(inside: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<map orientation='orthogonal' width='4' height='2' tilewidth='10' tileheight='10'>\n{inside}\n</map>\n"
    )
}

pub(crate) fn layer(name: &str, csv: &str) -> String {
    format!("<layer name='{name}' width='4' height='2'><data encoding='csv'>\n{csv}\n</data></layer>")
}

/// A PNG image with one row of RGBA pixels.
pub(crate) fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let picture = image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    let mut bytes = Vec::new();
    picture.write_to(&mut std::io::Cursor::new(&mut bytes), image::ImageFormat::Png).unwrap();
    bytes
}

/// One small map in each text-based format: its file name, its content and its expected [`rows`].
pub(crate) fn samples() -> [(&'static str, String, &'static str); 5] {
    [
        ("m.txt", "#.5~\n....\n".to_owned(), "#.5~ ...."),
        ("m.map", MOVING_AI.to_owned(), "...# ##~."),
        ("m.tmx", tmx(&layer("Walls", "1,0,0,0,\n0,0,0,1")), "#... ...#"),
        ("m.ldtk", LDTK.to_owned(), "#~3. ...."),
        ("m.yaml", YAML.to_owned(), "##.. #..#"),
    ]
}

const MOVING_AI: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";

pub(crate) const YAML: &str = "image: m.pgm\nresolution: 0.5\norigin: [-1, 2.0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
pub(crate) const PGM: &str = "P2\n# a comment\n4 2\n255\n0 205 254 255\n128 255 255 0\n";

pub(crate) const LDTK: &str = r#"{
  "jsonVersion": "1.5.3",
  "defs": { "layers": [{ "identifier": "Terrain", "intGridValues": [
    { "value": 1, "identifier": "walls" }, { "value": 2, "identifier": "water" },
    { "value": 3, "identifier": "bush_30" }, { "value": 4, "identifier": "crates" }
  ] }] },
  "levels": [
    { "identifier": "Yard", "pxWid": 32, "pxHei": 16, "layerInstances": [
      { "__identifier": "People", "__type": "Entities", "__cWid": 4, "__cHei": 2, "__gridSize": 8, "entityInstances": [
        { "__identifier": "Guard", "iid": "a", "px": [4, 16], "__pivot": [0.5, 1], "width": 8, "height": 8, "fieldInstances": [
          { "__identifier": "name", "__value": "Zoë" }, { "__identifier": "speed", "__value": 1 },
          { "__identifier": "role", "__value": null }, { "__identifier": "patrol", "__value": [{ "cx": 3, "cy": 1 }] }
        ] }
      ] },
      { "__identifier": "Terrain", "__type": "IntGrid", "__cWid": 4, "__cHei": 2, "__gridSize": 8, "intGridCsv": [1, 2, 3, 4, 0, 0, 0, 0] }
    ] },
    { "identifier": "Cellar", "pxWid": 16, "pxHei": 8, "layerInstances": null, "externalRelPath": "levels/Cellar.ldtkl" }
  ]
}"#;
