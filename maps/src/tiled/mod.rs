//! Tiled's maps. The `tiled` crate reads no JSON and puts no limit on unpacking, so this does not use it.

mod catalogue;
mod cells;
mod document;
mod paint;
mod shape;
mod sheet;
mod walls;
mod xml;

use std::path::Path;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::{Invalid, count_within, within};

use self::catalogue::{Catalogue, Templates};
use self::document::{Document, Object};
use self::shape::Shape;
use self::sheet::Sheet;
use self::walls::Walls;
use super::lenient::Whole;
use super::marker::near_misses;
use super::raster::MAX_CELLS;
use super::{Format, Map, Marker, Role, names};
use crate::inputs::Inputs;

/// How the file's cells and pixels relate to ours.
struct Layout {
    /// The file's column and row of our top-left cell.
    corner: (i64, i64),
    size: (u64, u64),
    /// In pixels.
    tile: (f64, f64),
}

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, asked: &[String]) -> Result<Map, Invalid> {
    let (layout, sheets, catalogue) = read(inputs, text, path)?;
    let missing = (!catalogue.missing.is_empty()).then(|| {
        format!(
            "what these missing tilesets say of walls and foliage is unknown: {}",
            names::listed(catalogue.missing.clone())
        )
    });
    let mut walls = Walls::choose(asked, &sheets, &catalogue).map_err(|bad| match &missing {
        Some(missing) => Invalid::new(format!("{bad}; also, {missing}")),
        None => bad,
    })?;
    let paint = |walls: &Walls| paint::paint(&layout, &sheets, walls, &catalogue);
    let (mut raster, mut warnings) = paint(&walls)?;
    if let Some(others) = walls.runners_up() {
        let theirs = paint(&others)?.0;
        let blocked =
            || theirs.terrain.iter().zip(&raster.terrain).filter(|(theirs, _)| !theirs.is_walkable());
        let (all, open) = (blocked().count(), blocked().filter(|(_, ours)| ours.is_walkable()).count());
        // Sure markers that miss most of those only add to them, as a solid crate does to a layer of walls.
        if 2 * open > all {
            walls.adopt_runners_up();
            (raster, warnings) = paint(&walls)?;
        } else if open > 0 {
            warnings.push(format!(
                "{open} cells of {others} are not marked by {walls}, and are floor; --walls can name both"
            ));
        }
    }

    let mut map = Map::new(Format::Tiled, raster, walls.to_string());
    map.warnings = missing.into_iter().chain(warnings).collect();
    let objects = sheets.iter().flat_map(|sheet| &sheet.objects);
    map.warnings.extend(near_misses(objects.clone().map(|(object, _)| object.sort())));
    if !walls.passed_over.is_empty() {
        map.facts
            .push(("not used as walls", names::listed(walls.passed_over.iter().map(ToString::to_string))));
    }
    map.facts.push(("layers", sheets.iter().map(describe).collect::<Vec<_>>().join(", ")));
    if layout.corner != (0, 0) {
        map.facts.push(("top-left cell", format!("{}, {} in the editor", layout.corner.0, layout.corner.1)));
    }
    map.markers = objects.filter_map(|(object, shape)| marker(object, shape)).collect();
    Ok(map)
}

fn read(inputs: &Inputs, text: &str, path: &Path) -> Result<(Layout, Vec<Sheet>, Catalogue), Invalid> {
    let mut document: Document = document::from_text(text, "map")?;
    check_header(&document)?;
    let mut sheets = sheet::flatten(std::mem::take(&mut document.layers));
    check_sizes(&document, &mut sheets)?;
    sheets.iter_mut().try_for_each(Sheet::count_tiles)?;
    let layout = Layout::new(&document, &sheets)?;
    let (catalogue, mut templates) = (Catalogue::new(inputs, document.tilesets, path)?, Templates::default());
    for sheet in &mut sheets {
        for mut object in std::mem::take(&mut sheet.layer.objects) {
            let alignment = templates.complete(inputs, &mut object, &catalogue, path)?;
            let shape = Shape::of(&object, alignment.as_deref(), |x, y| {
                layout.to_cells(x + sheet.offset.0, y + sheet.offset.1)
            });
            sheet.objects.push((object, shape));
        }
    }
    Ok((layout, sheets, catalogue))
}

fn check_header(document: &Document) -> Result<(), Invalid> {
    if !matches!(document.orientation.as_str(), "" | "orthogonal") {
        let kind = document.orientation.escape_debug();
        return Err(Invalid::new(format!(
            "it is {kind}, and only orthogonal maps have the square cells that Posse needs"
        )));
    }
    within("tilewidth", document.tilewidth.0, 1.0..=1e6).and(within(
        "tileheight",
        document.tileheight.0,
        1.0..=1e6,
    ))?;
    if document.infinite.0 { Ok(()) } else { Grid::check_size(document.width.size(), document.height.size()) }
}

/// Before anything is unpacked.
fn check_sizes(document: &Document, sheets: &mut [Sheet]) -> Result<(), Invalid> {
    let mut cells = 0;
    for sheet in sheets.iter_mut().filter(|sheet| sheet.is_of_tiles()) {
        let size = (
            *sheet.layer.width.get_or_insert(document.width),
            *sheet.layer.height.get_or_insert(document.height),
        );
        let area = sheet.layer.area().map_err(|bad| sheet.blame(bad))?;
        let (Whole(width), Whole(height)) = size;
        let problem = match document.infinite.0 {
            false if !sheet.layer.chunks.is_empty() => {
                "it has chunks, but the map is not infinite".to_owned()
            }
            false if size != (document.width, document.height) => {
                format!("it is {width}x{height}, which is not the map's size")
            }
            false if area == 0 => "it has no data".to_owned(),
            _ => {
                cells += area;
                continue;
            }
        };
        return Err(sheet.blame(Invalid::new(problem)));
    }
    count_within("cells in all layers", cells, 0..=MAX_CELLS)
}

impl Layout {
    /// An infinite map is as large as its tiles reach.
    fn new(document: &Document, sheets: &[Sheet]) -> Result<Self, Invalid> {
        let reach = sheets
            .iter()
            .filter_map(|sheet| sheet.tiles.bounds)
            .reduce(sheet::enclosing)
            .filter(|_| document.infinite.0);
        let [left, top, right, bottom] = reach.unwrap_or([0, 0, document.width.0 - 1, document.height.0 - 1]);
        let size = (Whole(right - left + 1).size(), Whole(bottom - top + 1).size());
        Grid::check_size(size.0, size.1)?;
        Ok(Self { corner: (left, top), size, tile: (document.tilewidth.0, document.tileheight.0) })
    }

    /// Clamped, so that sums of such points stay finite.
    fn to_cells(&self, x: f64, y: f64) -> Point {
        let along =
            |pixels: f64, tile: f64, corner: i64| (pixels / tile - corner as f64).clamp(-1e6, 1e6) as f32;
        Point::new(along(x, self.tile.0, self.corner.0), along(y, self.tile.1, self.corner.1))
    }
}

fn describe(sheet: &Sheet) -> String {
    match sheet.is_of_tiles() {
        true => format!("{} ({} tiles)", sheet.name(), sheet.tiles.by_gid.values().sum::<usize>()),
        false => format!("{} ({} objects)", sheet.name(), sheet.objects.len()),
    }
}

fn marker(object: &Object, shape: &Shape) -> Option<Marker> {
    let (role, name) = (object.role()?, object.name.as_deref().unwrap_or_default());
    let is_line = shape.is_drawn || role == Role::Route && shape.points.len() == 4;
    let points =
        if is_line && !shape.points.is_empty() { shape.points.clone() } else { vec![shape.centre()] };
    let mut marker =
        Marker::new(role, name, object.id.0.to_string(), format!("object {}", object.id.0), points);
    marker.properties = object.properties.0.clone();
    if let Some(rotation) =
        object.rotation.filter(|rotation| rotation.0 != 0.0 && matches!(role, Role::Guard | Role::Device))
    {
        marker.properties.entry("heading").or_insert(rotation.0.into());
    }
    Some(marker)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The facts of the public maps that no command shows.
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
            let (path, fields) =
                (maps.join(row.split('\t').next().unwrap()), row.split('\t').collect::<Vec<_>>());
            let (layout, sheets, catalogue) =
                read(&Inputs::default(), &std::fs::read_to_string(&path).unwrap(), &path).unwrap();
            let (mut gid_sum, mut flipped, mut found) = (0, 0, Vec::new());
            for (index, sheet) in sheets.iter().filter(|sheet| sheet.is_of_tiles()).enumerate() {
                let count = |_, _, number: u32| {
                    (gid_sum, flipped) =
                        (gid_sum + (number & cells::GID_MASK), flipped + u32::from(number > cells::GID_MASK))
                };
                sheet.layer.each_tile(count).unwrap();
                found.push(format!(
                    "tiles.{index}.{}={}",
                    sheet.name().replace(' ', "%20"),
                    sheet.tiles.by_gid.values().sum::<usize>()
                ));
            }
            let objects = |wanted: fn(&Object) -> bool| {
                sheets.iter().flat_map(|sheet| &sheet.objects).filter(|(object, _)| wanted(object)).count()
            };
            found.extend([
                format!("tile_layers={}", found.len()),
                format!("gid_sum={gid_sum}"),
                format!("flipped={flipped}"),
                format!("objects={}", objects(|_| true)),
                format!("polylines={}", objects(|object| object.polyline.is_some())),
                format!("polygons={}", objects(|object| object.polygon.is_some())),
            ]);
            let ((left, top), (width, height)) =
                (layout.corner, (layout.size.0 as i64, layout.size.1 as i64));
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
                catalogue.missing.is_empty() && found.iter().all(|fact| fields.contains(&fact.as_str())),
                "{found:?} for {row}"
            );
        }
    }
}
