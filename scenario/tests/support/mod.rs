//! Small map files in a folder of their own.
#![allow(dead_code, reason = "each test file uses its own part")]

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

    /// `options` is the inside of a `[map]` table. An error comes without the folder's name.
    pub(crate) fn read(&self, name: &str, content: impl AsRef<[u8]>, options: &str) -> Result<Map, String> {
        let options: MapOptions = toml::from_str(options).unwrap();
        let folder = format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR);
        Map::read(&self.write(name, content), &options)
            .map_err(|error| error.to_string().replace(&folder, ""))
    }
}

/// The rows joined by spaces, or the error.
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
