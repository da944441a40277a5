//! `posse map`: shows a map, describes it, or measures a path on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::path::path_length;
use posse_maps::{Format, Inputs, Map, MapOptions};
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_runtime::output::Output;

#[derive(Debug, clap::Args)]
pub(crate) struct MapArgs {
    #[command(subcommand)]
    command: MapCommand,
    #[command(flatten)]
    options: MapOptions,
}

#[derive(Debug, clap::Subcommand)]
enum MapCommand {
    /// Print the grid as a text map, or draw it
    Show {
        file: PathBuf,
        /// Draw it to FILE instead
        #[arg(long, value_name = "FILE")]
        png: Option<PathBuf>,
    },
    /// Print its size, its counts, its connected areas and what marks its walls
    Info { file: PathBuf },
    /// Print the length of the path that a guard would plan between two cells
    #[command(allow_negative_numbers = true)]
    Path {
        file: PathBuf,
        x0: f64,
        y0: f64,
        x1: f64,
        y1: f64,
        /// The places and the length are in metres, in the map's own frame
        #[arg(long)]
        metres: bool,
    },
}

pub(crate) fn map(args: MapArgs) -> anyhow::Result<()> {
    let (MapCommand::Show { file, .. } | MapCommand::Info { file } | MapCommand::Path { file, .. }) =
        &args.command;
    let inputs = Inputs::default();
    let map = Map::read_from(&inputs, file, &args.options).map_err(BadInput::error)?;
    for warning in &map.warnings {
        remark(format!("warning: {}: {warning}", file.display()));
    }
    match args.command {
        MapCommand::Show { ref png, .. } => show(&map, file, &inputs, png.as_deref()),
        MapCommand::Info { .. } => print_line(describe(&map)),
        MapCommand::Path { x0, y0, x1, y1, metres, .. } => path(&map, file, [[x0, y0], [x1, y1]], metres),
    }
}

fn show(map: &Map, file: &Path, inputs: &Inputs, png: Option<&Path>) -> anyhow::Result<()> {
    if matches!(map.format, Format::Tiled | Format::Ldtk) {
        remark(format!("walls: {}", map.walls));
    }
    let Some(png) = png else { return print_line(map) };
    let output = Output::claim(png, posse_viewer::PICTURE, "map", &inputs.paths())?;
    let (width, height) = map.size();
    let caption = format!("{}, {width} x {height}", file.file_name().unwrap_or_default().display());
    let picture = map.to_grid().and_then(|grid| posse_viewer::draw_map(&grid, &caption));
    output.replace(&picture.map_err(|bad| BadInput::in_file(file, bad))?)
}

fn describe(map: &Map) -> String {
    let (width, height) = map.size();
    let grid = map.to_grid().ok();
    let count = |symbols: &str| map.terrain().iter().filter(|cell| symbols.contains(cell.symbol())).count();
    let mut rows = vec![
        ("format", map.format.to_string()),
        ("size", format!("{width} x {height} cells")),
        ("walls", map.walls.clone()),
        ("walkable", format!("{}, of which {} are foliage", count(".123456789"), count("123456789"))),
        ("blocked", format!("{}, of which {} are see-through", count("#~"), count("~"))),
        ("connected areas", grid.as_ref().map_or("0".to_owned(), areas)),
    ];
    rows.extend(play_area(map.clone()).map(|area| ("play area", area)));
    if let Some(grid) = grid {
        rows.push(("revision", format!("{:016x}", grid.revision())));
    }
    if let Some(survey) = map.survey {
        let [x, y, yaw] = survey.origin.map(round_for_display);
        let side = round_for_display(survey.resolution);
        let [across, down] =
            [width, height].map(|cells| round_for_display(f64::from(cells) * survey.resolution));
        rows.push(("resolution", format!("{side} m a cell, so {across} x {down} m")));
        rows.push(("origin", format!("{x}, {y} m, yaw {yaw}")));
    }
    if let Some(drawn) = map.drawn() {
        rows.push(("drawn", drawn));
    }
    rows.extend(map.facts.clone());
    rows.iter().map(|(label, value)| format!("{label:<18} {value}")).collect::<Vec<_>>().join("\n")
}

/// Rounds `value` to nine decimal places, to hide floating-point error.
fn round_for_display(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

/// The play area of a scenario that places nothing.
fn play_area(mut map: Map) -> Option<String> {
    let gaps = if map.close_margin() { ", once the gaps in the outer wall are closed" } else { "" };
    let point = map.play_area()?;
    let grid = map.to_grid().ok()?.with_play_area(&[point.cell()]).ok()?;
    Some(format!("{} cells that connect to {point}{gaps}", grid.play_cells().len()))
}

fn areas(grid: &Grid) -> String {
    let sectors = grid.sectors();
    let mut sizes = BTreeMap::<u32, usize>::new();
    for id in 0..sectors.count() {
        *sizes.entry(sectors.area(id)).or_default() += sectors.cells(id).len();
    }
    format!("{}; the largest has {} cells", sizes.len(), sizes.values().max().unwrap_or(&0))
}

fn path(map: &Map, file: &Path, ends: [[f64; 2]; 2], is_in_metres: bool) -> anyhow::Result<()> {
    let survey = if is_in_metres { map.survey } else { None };
    if is_in_metres && survey.is_none() {
        return Err(BadInput::in_file(file, "--metres needs a map that has a resolution"));
    }
    let [start, goal] = ends.map(|[x, y]| match survey {
        Some(survey) => survey.to_cells([x, y]),
        None => Point::new(x as f32, y as f32),
    });
    let in_file = |bad| BadInput::in_file(file, bad);
    let grid = map.to_grid().map_err(in_file)?;
    grid.check_walkable(start).map_err(in_file)?;
    grid.check_walkable(goal).map_err(in_file)?;
    match path_length(&grid, start.cell(), goal.cell()) {
        Some(length) => print_line(format!("{:.4}", length * survey.map_or(1.0, |survey| survey.resolution))),
        None => anyhow::bail!("{}: no path leads from {start} to {goal}", file.display()),
    }
}
