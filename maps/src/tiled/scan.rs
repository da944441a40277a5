//! Finds the cells that a shape covers, by scanlines through the centres of the rows and of the columns.
//!
//! A shape covers each cell whose centre it contains. Where it passes between two neighbouring centres and contains
//! neither, it covers the nearer of the two cells. So no step between uncovered cells crosses a shape, and shapes that
//! form a closed ring give a closed ring of cells. A thick shape gains no cell by overlapping one slightly.

use std::ops::Range;

use posse_common::geometry::{Cell, CellBox};
use posse_common::spec::Invalid;

use super::canvas::{Budget, Mark, Side};
use super::shape::{Shape, Xy};

/// The point of a cell that counts as its centre. It is slightly off, by a different amount on each axis, so that it
/// lies on no edge that is drawn at round coordinates. Rounding then cannot open a gap between shapes that abut.
const CENTRE: Xy = [0.500_001_3, 0.500_002_9];
/// The distance, in cells, within which two coordinates are taken to be equal.
const TOLERANCE: f64 = 5e-7;
/// A thin part that reaches less than this far into a cell is a [`Mark::Sliver`].
const SLIVER_DEPTH: f64 = 0.25;
/// The cost of a vertex or a scanline crossing, in units of one painted cell.
const POINT_COST: u64 = 16;

/// The first column (axis 0) or row (axis 1) whose centre is at or past `coordinate`.
pub(super) fn first_centre(coordinate: f64, axis: usize) -> f64 {
    (coordinate - CENTRE[axis]).ceil()
}

/// The cells that `shape`, which is in cells, covers. Scanlines outside `window` are skipped.
pub(super) fn scan(shape: &Shape, window: CellBox, budget: &mut Budget) -> Result<Vec<Mark>, Invalid> {
    budget.spend(POINT_COST * (1 + shape.points.len() as u64))?;
    if shape.points.is_empty() {
        return Ok(Vec::new());
    }
    if [0, 1].into_iter().all(|axis| centres(shape.extent(axis), axis).is_empty()) {
        // No scanline meets so small a shape.
        return Ok(vec![Mark::cell(cell_at(shape.centre()))]);
    }
    let lines = [window.min.y..window.max.y + 1, window.min.x..window.max.x + 1];
    let count =
        |axis: usize| shape.sides().map(|side| crossed(side, axis, &lines[axis]).len() as u64).sum::<u64>();
    budget.spend(POINT_COST * (count(0) + count(1)))?;
    let mut marks = line_ends(shape);
    for (axis, lines) in lines.iter().enumerate() {
        let crossings = crossings(shape, axis, lines);
        marks.extend(spans(&crossings, shape.is_closed).iter().filter_map(|span| span.mark(axis)));
    }
    Ok(marks)
}

/// The columns or rows whose centres lie between two coordinates.
fn centres((min, max): (f64, f64), axis: usize) -> Range<i32> {
    first_centre(min, axis) as i32..first_centre(max, axis) as i32
}

fn cell_at([x, y]: Xy) -> Cell {
    Cell::new((x + TOLERANCE).floor() as i32, (y + TOLERANCE).floor() as i32)
}

/// The cells in whose middle a polyline ends, since it may stop just short of their scanlines.
fn line_ends(shape: &Shape) -> Vec<Mark> {
    let is_central = |end: &&Xy| end.iter().all(|at| (at - at.floor() - 0.5).abs() < 0.5 - SLIVER_DEPTH);
    let ends = [shape.points.first(), shape.points.last()].into_iter().flatten();
    ends.filter(|_| !shape.is_closed).filter(is_central).map(|&end| Mark::cell(cell_at(end))).collect()
}

/// Those of `lines`, the scanlines that run along `axis`, that one side of a shape crosses.
fn crossed((from, to): (Xy, Xy), axis: usize, lines: &Range<i32>) -> Range<i32> {
    let across = 1 - axis;
    let all = centres((from[across].min(to[across]), from[across].max(to[across])), across);
    all.start.max(lines.start)..all.end.min(lines.end)
}

/// Where the outline crosses the scanlines that run along `axis`, as sorted pairs of a scanline and a position on it.
fn crossings(shape: &Shape, axis: usize, lines: &Range<i32>) -> Vec<(i32, f64)> {
    let across = 1 - axis;
    let mut crossings = Vec::new();
    for (from, to) in shape.sides() {
        for line in crossed((from, to), axis, lines) {
            let share = (f64::from(line) + CENTRE[across] - from[across]) / (to[across] - from[across]);
            crossings.push((line, from[axis] + share * (to[axis] - from[axis])));
        }
    }
    crossings.sort_unstable_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
    crossings
}

/// A stretch of a scanline that is inside a shape.
struct Span {
    line: i32,
    start: f64,
    end: f64,
}

/// Pairs a polygon's crossings by the even-odd rule. Each crossing of a polyline is a span of no length.
fn spans(crossings: &[(i32, f64)], is_closed: bool) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for ends in crossings.chunks(if is_closed { 2 } else { 1 }) {
        let (line, start) = ends[0];
        let (_, end) = ends[ends.len() - 1];
        match spans.last_mut() {
            // A polygon with a hole has a seam, which must not split a thick span into thin ones.
            Some(last) if last.line == line && start - last.end < TOLERANCE => last.end = end,
            _ => spans.push(Span { line, start, end }),
        }
    }
    spans
}

impl Span {
    fn mark(&self, axis: usize) -> Option<Mark> {
        let cell = |at: i32| if axis == 0 { Cell::new(at, self.line) } else { Cell::new(self.line, at) };
        let inside = centres((self.start, self.end), axis);
        if !inside.is_empty() {
            // The rows alone find every centre that the shape contains.
            let run = CellBox { min: cell(inside.start), max: cell(inside.end - 1) };
            return (axis == 0).then_some(Mark::Cells(run));
        }
        let border = f64::from(inside.start);
        let (at, depth, side) = if (self.start + self.end) / 2.0 + TOLERANCE >= border {
            (inside.start, self.end - border, [Side::Left, Side::Top][axis])
        } else {
            (inside.start - 1, border - self.start, [Side::Right, Side::Bottom][axis])
        };
        Some(if depth < SLIVER_DEPTH { Mark::Sliver(cell(at), side) } else { Mark::cell(cell(at)) })
    }
}
