//! Imports orthogonal Tiled maps, in XML (TMX) or JSON.
//!
//! The `tiled` crate is not used, because it reads no JSON and puts no limit on decompression.

mod cells;
mod document;
mod layers;
mod rasterize;
mod shape;
mod tilesets;
mod walls;
mod xml;

use std::path::Path;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::{Invalid, count_within, within};

use self::document::{Document, Layer, Object};
use self::layers::FlatLayer;
use self::rasterize::rasterize;
use self::shape::Shape;
use self::tilesets::{Templates, TilesetIndex};
use self::walls::WallRules;
use crate::format::Format;
use crate::inputs::Inputs;
use crate::lenient::Whole;
use crate::map::Map;
use crate::marker::{Marker, Role, misspelling_warnings};
use crate::names;
use crate::raster::{MAX_CELLS, Raster};

/// The mapping from the file's cells and pixels to the output's cells.
struct Layout {
    /// The file's column and row of the output's top-left cell.
    corner: (i64, i64),
    /// The output's width and height, in cells.
    size: (u64, u64),
    /// A tile's width and height, in pixels.
    tile: (f64, f64),
}

/// Imports a Tiled map. `asked` holds the `--walls` names, and is empty if walls are to be detected.
pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, asked: &[String]) -> Result<Map, Invalid> {
    let (layout, layers, tilesets) = read(inputs, text, path)?;
    let missing = (!tilesets.missing.is_empty()).then(|| {
        format!(
            "what these missing tilesets say of walls and foliage is unknown: {}",
            names::join_truncated(tilesets.missing.clone())
        )
    });
    let mut walls = WallRules::choose(asked, &layers, &tilesets).map_err(|bad| match &missing {
        Some(missing) => Invalid::new(format!("{bad}; also, {missing}")),
        None => bad,
    })?;
    let (raster, warnings) = rasterize_with_likely_rules(&layout, &layers, &mut walls, &tilesets)?;

    let mut map = Map::new(Format::Tiled, raster, walls.to_string());
    map.warnings = missing.into_iter().chain(warnings).collect();
    let objects = layers.iter().flat_map(|layer| &layer.objects);
    map.warnings.extend(misspelling_warnings(objects.clone().map(|(object, _)| object.class_or_name())));
    if !walls.skipped.is_empty() {
        map.facts.push((
            "not used as walls",
            names::join_truncated(walls.skipped.iter().map(ToString::to_string)),
        ));
    }
    map.facts.push(("layers", layers.iter().map(describe).collect::<Vec<_>>().join(", ")));
    if layout.corner != (0, 0) {
        map.facts.push(("top-left cell", format!("{}, {} in the editor", layout.corner.0, layout.corner.1)));
    }
    map.markers = objects.filter_map(|(object, shape)| marker(object, shape)).collect();
    Ok(map)
}

/// Rasterises the map, adding the skipped likely rules if the sure rules miss over half of the likely walls.
///
/// Sure rules that cover so little only add to the walls, as a solid crate does to a layer of walls. Otherwise the
/// likely rules match only the artwork.
fn rasterize_with_likely_rules(
    layout: &Layout,
    layers: &[FlatLayer],
    walls: &mut WallRules,
    tilesets: &TilesetIndex,
) -> Result<(Raster, Vec<String>), Invalid> {
    let (raster, mut warnings) = rasterize(layout, layers, walls, tilesets)?;
    let Some(likely) = walls.only_skipped() else { return Ok((raster, warnings)) };
    let (likely_raster, _) = rasterize(layout, layers, &likely, tilesets)?;
    let mut likely_walls = 0_usize;
    let mut uncovered = 0_usize;
    for (by_likely, by_sure) in likely_raster.terrain.iter().zip(&raster.terrain) {
        if !by_likely.is_walkable() {
            likely_walls += 1;
            uncovered += usize::from(by_sure.is_walkable());
        }
    }
    if 2 * uncovered > likely_walls {
        walls.enable_skipped();
        return rasterize(layout, layers, walls, tilesets);
    }
    if uncovered > 0 {
        warnings.push(format!(
            "{uncovered} cells of {likely} are not marked by {walls}, and are floor; --walls can name both"
        ));
    }
    Ok((raster, warnings))
}

/// Parses and checks a map, flattens its layers, and resolves its tilesets and templates.
fn read(inputs: &Inputs, text: &str, path: &Path) -> Result<(Layout, Vec<FlatLayer>, TilesetIndex), Invalid> {
    let mut document: Document = document::from_text(text, "map")?;
    check_header(&document)?;
    let mut layers = layers::flatten(std::mem::take(&mut document.layers));
    check_sizes(&document, &mut layers)?;
    for layer in &mut layers {
        layer.count_tiles()?;
    }
    let layout = Layout::new(&document, &layers)?;
    let tilesets = TilesetIndex::new(inputs, document.tilesets, path)?;
    let mut templates = Templates::default();
    for layer in &mut layers {
        for mut object in std::mem::take(&mut layer.source.objects) {
            let alignment = templates.complete(inputs, &mut object, &tilesets, path)?;
            let shape = Shape::of(&object, alignment.as_deref(), |x, y| {
                layout.to_cells(x + layer.offset.0, y + layer.offset.1)
            });
            layer.objects.push((object, shape));
        }
    }
    Ok((layout, layers, tilesets))
}

fn check_header(document: &Document) -> Result<(), Invalid> {
    if !matches!(document.orientation.as_str(), "" | "orthogonal") {
        let kind = document.orientation.escape_debug();
        return Err(Invalid::new(format!(
            "it is {kind}, and only orthogonal maps have the square cells that Posse needs"
        )));
    }
    within("tilewidth", document.tilewidth.0, 1.0..=1e6)?;
    within("tileheight", document.tileheight.0, 1.0..=1e6)?;
    if document.infinite.0 { Ok(()) } else { Grid::check_size(document.width.size(), document.height.size()) }
}

/// Checks the declared sizes of the tile layers, before any is decoded. A layer with no size gets the map's.
fn check_sizes(document: &Document, layers: &mut [FlatLayer]) -> Result<(), Invalid> {
    let mut cells = 0;
    for layer in layers.iter_mut().filter(|layer| layer.is_tile_layer()) {
        cells += checked_area(document, &mut layer.source).map_err(|bad| layer.locate(bad))?;
    }
    count_within("cells in all layers", cells, 0..=MAX_CELLS)
}

/// The number of cells in a tile layer. In a finite map, the layer must have the map's size and no chunks.
fn checked_area(document: &Document, layer: &mut Layer) -> Result<u64, Invalid> {
    let Whole(width) = *layer.width.get_or_insert(document.width);
    let Whole(height) = *layer.height.get_or_insert(document.height);
    let area = layer.area()?;
    if document.infinite.0 {
        return Ok(area);
    }
    if !layer.chunks.is_empty() {
        return Err(Invalid::new("it has chunks, but the map is not infinite"));
    }
    if width != document.width.0 || height != document.height.0 {
        return Err(Invalid::new(format!("it is {width}x{height}, which is not the map's size")));
    }
    if area == 0 {
        return Err(Invalid::new("it has no data"));
    }
    Ok(area)
}

impl Layout {
    /// Computes the layout. An infinite map is cropped to the bounding box of its tiles.
    fn new(document: &Document, layers: &[FlatLayer]) -> Result<Self, Invalid> {
        let tile_bounds = if document.infinite.0 {
            layers.iter().filter_map(|layer| layer.tiles.bounds).reduce(layers::enclosing)
        } else {
            None
        };
        let [left, top, right, bottom] =
            tile_bounds.unwrap_or([0, 0, document.width.0 - 1, document.height.0 - 1]);
        let size = (Whole(right - left + 1).size(), Whole(bottom - top + 1).size());
        Grid::check_size(size.0, size.1)?;
        Ok(Self { corner: (left, top), size, tile: (document.tilewidth.0, document.tileheight.0) })
    }

    /// Converts pixels to output cells. Each coordinate is clamped to ±10^6, so that sums of points stay finite.
    fn to_cells(&self, x: f64, y: f64) -> Point {
        let along =
            |pixels: f64, tile: f64, corner: i64| (pixels / tile - corner as f64).clamp(-1e6, 1e6) as f32;
        Point::new(along(x, self.tile.0, self.corner.0), along(y, self.tile.1, self.corner.1))
    }
}

fn describe(layer: &FlatLayer) -> String {
    if layer.is_tile_layer() {
        format!("{} ({} tiles)", layer.name(), layer.tiles.by_gid.values().sum::<usize>())
    } else {
        format!("{} ({} objects)", layer.name(), layer.objects.len())
    }
}

/// Converts an object to a marker, if its class names a role. A guard's or device's rotation is its default heading.
fn marker(object: &Object, shape: &Shape) -> Option<Marker> {
    let role = object.role()?;
    let name = object.name.as_deref().unwrap_or_default();
    let is_line = shape.has_listed_vertices || role == Role::Route && shape.points.len() == 4;
    let points =
        if is_line && !shape.points.is_empty() { shape.points.clone() } else { vec![shape.centre()] };
    let mut marker =
        Marker::new(role, name, object.id.0.to_string(), format!("object {}", object.id.0), points);
    marker.properties = object.properties.0.clone();
    if matches!(role, Role::Guard | Role::Device)
        && let Some(rotation) = object.rotation
        && rotation.0 != 0.0
    {
        marker.properties.entry("heading").or_insert(rotation.0.into());
    }
    Some(marker)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the tile and object counts of the public maps, which the public API does not expose.
    #[test]
    #[ignore = "needs POSSE_MAPS"]
    fn public_maps_have_their_published_tiles_and_objects() {
        let maps = std::path::PathBuf::from(std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS"));
        let expected = std::fs::read_to_string(maps.join("expected.tsv")).unwrap();
        let rows: Vec<&str> = expected
            .lines()
            .filter(|row| row.starts_with("tiled/") && !row.contains("expect=refuse"))
            .collect();
        assert!(!rows.is_empty());
        for row in rows {
            let fields: Vec<&str> = row.split('\t').collect();
            let path = maps.join(fields[0]);
            let (layout, layers, tilesets) =
                read(&Inputs::default(), &std::fs::read_to_string(&path).unwrap(), &path).unwrap();
            let mut gid_sum = 0;
            let mut flipped = 0;
            let mut found = Vec::new();
            for (index, layer) in layers.iter().filter(|layer| layer.is_tile_layer()).enumerate() {
                let count = |_, _, number: u32| {
                    gid_sum += number & cells::GID_MASK;
                    flipped += u32::from(number > cells::GID_MASK);
                };
                layer.source.each_tile(count).unwrap();
                found.push(format!(
                    "tiles.{index}.{}={}",
                    layer.name().replace(' ', "%20"),
                    layer.tiles.by_gid.values().sum::<usize>()
                ));
            }
            let objects = |wanted: fn(&Object) -> bool| {
                layers.iter().flat_map(|layer| &layer.objects).filter(|(object, _)| wanted(object)).count()
            };
            found.extend([
                format!("tile_layers={}", found.len()),
                format!("gid_sum={gid_sum}"),
                format!("flipped={flipped}"),
                format!("objects={}", objects(|_| true)),
                format!("polylines={}", objects(|object| object.polyline.is_some())),
                format!("polygons={}", objects(|object| object.polygon.is_some())),
            ]);
            let (left, top) = layout.corner;
            let (width, height) = (layout.size.0 as i64, layout.size.1 as i64);
            if row.contains("infinite=1") {
                found.extend([
                    format!("min_x={left}"),
                    format!("min_y={top}"),
                    format!("max_x={}", left + width - 1),
                    format!("max_y={}", top + height - 1),
                ]);
            } else {
                assert_eq!(format!("{width} {height}"), fields[1..3].join(" "), "{row}");
            }
            assert!(
                tilesets.missing.is_empty() && found.iter().all(|fact| fields.contains(&fact.as_str())),
                "{found:?} for {row}"
            );
        }
    }
}
